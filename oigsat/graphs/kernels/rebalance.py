"""Push-relabel (Goldberg and Tarjan, 1988): move overload along edges to vertices with room.

A vertex sheds load by taking a share of one of its edges from a member that holds it, until
it has a whole ``unit`` there. The shares are a valid orientation at every moment, so the search
can pause and resume.
"""

import numpy as np

from oigsat.graphs.kernels.build import Links
from oigsat.graphs.kernels.shares import State
from oigsat.support.arrays import Ints
from oigsat.support.jit import kernel

BALANCED, STUCK, PAUSED = 0, 1, 2


@kernel
def measure_heights(links: Links, state: State, height: Ints) -> None:
    """Each vertex's distance from room, or the number of vertices if it can reach none.

    Once all overloaded vertices are reached, the remaining ones get a lower bound instead. No
    height falls, which is why push-relabel ends.
    """
    edge_start, members, vertex_start, incident = links
    share, load, allowed, unit = state
    count = len(load)
    # One spare place, since sorting a level writes ahead of itself.
    queue, before = np.empty(count + 1, np.int32), np.empty(count, np.int32)
    spent = np.zeros(len(edge_start), np.bool_)
    back = unreached = 0
    for vertex in range(count):
        before[vertex], height[vertex] = height[vertex], count
        unreached += int(load[vertex] > allowed)
        if load[vertex] < allowed:
            height[vertex] = 0
            queue[back] = vertex
            back += 1
    front, level_end = 0, back
    while front < back < count:
        if front == level_end:
            level_end = back
            if back - front > count // 64:
                # In the order of their numbers, the vertices' edges lie close together in memory.
                level, place = height[queue[front]], front
                for vertex in range(count):
                    queue[place] = vertex
                    place += height[vertex] == level
        holder = np.uint32(queue[front])
        front, unreached = front + 1, unreached - int(load[holder] > allowed)
        if not unreached:
            beyond = height[holder] + 1
            for vertex in range(count):
                height[vertex] = max(min(height[vertex], beyond), before[vertex])
            return
        for index in range(np.uint32(vertex_start[holder]), np.uint32(vertex_start[holder + 1])):
            edge = np.uint32(incident[index])
            first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
            if end - first == 2:
                other = np.uint32(members[first] ^ members[first + 1] ^ holder)
                if height[other] == count and share[first + (members[first] == other)] > 0:
                    height[other], queue[back] = height[holder] + 1, other
                    back += 1
                continue
            if spent[edge]:
                continue
            own = np.int64(first)
            while members[own] != holder:
                own += 1
            if share[own] == 0:
                continue
            spent[edge] = True
            for slot in range(first, end):
                if height[members[slot]] == count and share[slot] < unit:
                    height[members[slot]], queue[back] = height[holder] + 1, members[slot]
                    back += 1


@kernel
def drain(links: Links, state: State, height: Ints, steps: int) -> None:
    """Push overload downhill for about ``steps`` steps."""
    edge_start, members, vertex_start, incident = links
    share, load, allowed, unit = state
    count = len(load)
    # A ring: a vertex is in it at most once, because it enters only as it becomes overloaded.
    queue = np.empty(count + 1, np.int32)
    front, back = 0, 0
    for vertex in range(count):
        if load[vertex] > allowed and height[vertex] < count:
            queue[back] = vertex
            back += 1
    while front != back and steps > 0:
        taker = queue[front]
        front = 0 if front == count else front + 1
        while load[taker] > allowed and height[taker] < count:
            lowest = count
            for index in range(vertex_start[taker], vertex_start[taker + 1]):
                edge = incident[index]
                own = edge_start[edge]
                while members[own] != taker:
                    own += 1
                steps -= int(edge_start[edge + 1] - edge_start[edge])
                for slot in range(edge_start[edge], edge_start[edge + 1]):
                    if share[slot] == 0 or slot == own or share[own] == unit:
                        continue
                    holder = members[slot]
                    if height[holder] >= height[taker]:
                        lowest = min(lowest, int(height[holder]))
                        continue
                    moved = min(np.int64(share[slot]), load[taker] - allowed)
                    moved = min(moved, unit - np.int64(share[own]))
                    share[slot] -= moved
                    share[own] += moved
                    load[taker] -= moved
                    load[holder] += moved
                    if allowed < load[holder] <= allowed + moved:
                        queue[back] = holder
                        back = 0 if back == count else back + 1
                if load[taker] == allowed:
                    break
            else:
                height[taker] = min(lowest + 1, count)


@kernel
def rebalance(links: Links, state: State, height: Ints, steps: int) -> int:
    """One round towards loads of at most ``allowed``; start with zero heights, repeat if PAUSED.

    If STUCK, the vertices whose height is the vertex count hold all that they can of every edge
    and still have too much load: they are a set denser than ``allowed``.
    """
    _, load, allowed, _ = state
    drain(links, state, height, steps)
    overloaded = False
    for each in load:
        overloaded |= each > allowed
    if not overloaded:
        return BALANCED
    measure_heights(links, state, height)
    for vertex in range(len(load)):
        if load[vertex] > allowed and height[vertex] < len(load):
            return PAUSED
    return STUCK
