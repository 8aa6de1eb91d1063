"""Kernels that make and measure orientations.

Each edge hands out ``unit`` among its members: ``share[slot]`` is what one member gets, so with
unit 1 it marks the head. ``load[v]`` is ``unit · (out(v) − credit(v))``.
"""

import numpy as np

from oigsat.arrays import Ints
from oigsat.kernels.jit import inline_kernel, kernel


@kernel
def measure_loads(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, unit: int
) -> tuple[Ints, bool]:
    """The loads from scratch, and whether the shares of every edge are a distribution."""
    load = credit.astype(np.int64) * -unit
    valid = True
    for edge in range(len(edge_start) - 1):
        total = np.int64(0)
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            part = np.int64(share[slot])
            valid &= bool(part >= 0)
            total += part
            load[members[slot]] += unit - part
        valid &= bool(total == unit)
    return load, valid


@kernel
def orient_greedily(
    edge_start: Ints, members: Ints, degree: Ints, credit: Ints, alpha: int
) -> tuple[Ints, Ints]:
    """Shares and loads: each edge goes to the member that needs most of its remaining edges."""
    share = np.zeros(len(members), np.int8)
    # Side by side, so that a vertex costs one cache line.
    state = np.empty((len(degree), 2), np.int32)
    for vertex in range(len(degree)):
        state[vertex, 0] = degree[vertex] - credit[vertex] - alpha
        state[vertex, 1] = degree[vertex]
    for edge in range(len(edge_start) - 1):
        head = edge_start[edge]
        vertex = members[head]
        most_need, most_left = np.int64(state[vertex, 0]), np.int64(state[vertex, 1])
        state[vertex, 1] -= 1
        for slot in range(head + 1, edge_start[edge + 1]):
            vertex = members[slot]
            need, left = np.int64(state[vertex, 0]), np.int64(state[vertex, 1])
            state[vertex, 1] -= 1
            if need * most_left > most_need * left:
                head, most_need, most_left = slot, need, left
        share[head] = 1
        state[members[head], 0] -= 1
    return share, state[:, 0].astype(np.int64) + alpha


@kernel
def split_evenly(edge_start: Ints, members: Ints, credit: Ints, unit: int) -> tuple[Ints, Ints]:
    """Shares and loads of the orientation that treats all members of an edge alike."""
    share = np.empty(len(members), np.int32)
    load = credit.astype(np.int64) * -unit
    size, part = 1, unit
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        if end - first != size:
            size = int(end - first)
            part = unit // size
        for slot in range(first, end):
            share[slot] = part + (slot - first < unit - part * size)
            load[members[slot]] += unit - share[slot]
    return share, load


@kernel
def change_unit(edge_start: Ints, share: Ints, old_unit: int, unit: int) -> None:
    """Round the shares to a new unit. A zero share stays zero."""
    ratio = unit / old_unit
    for edge in range(len(edge_start) - 1):
        largest, left = edge_start[edge], unit
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            share[slot] = int(share[slot] * ratio)
            left -= int(share[slot])
            if share[slot] > share[largest]:
                largest = slot
        share[largest] += left


@inline_kernel
def _level_edge(first: int, end: int, members: Ints, share: Ints, load: Ints, unit: int) -> None:
    """Hand one edge out afresh, so that the loads of all who get a share are equal."""
    total = np.int64(0)
    for slot in range(first, end):
        load[members[slot]] += share[slot]
        total += load[members[slot]]
    takers = end - first
    while True:
        level = (total - unit) // takers
        total, still_taking = np.int64(0), 0
        for slot in range(first, end):
            if load[members[slot]] > level:
                total += load[members[slot]]
                still_taking += 1
        if still_taking >= takers:
            break
        takers = still_taking
    too_much = total - takers * level - unit
    for slot in range(first, end):
        part = max(load[members[slot]] - level, 0)
        if part > 0 and too_much > 0:
            part -= 1
            too_much -= 1
        share[slot] = part
        load[members[slot]] -= part


@kernel
def smooth(edge_start: Ints, members: Ints, share: Ints, load: Ints, unit: int) -> None:
    """One pass that evens out the loads within each edge in turn."""
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        if end - first == 2:
            left, right = members[first], members[first + 1]
            moved = (load[left] - load[right]) >> 1
            moved = max(min(moved, np.int64(share[first + 1])), -np.int64(share[first]))
            share[first] += moved
            share[first + 1] -= moved
            load[left] -= moved
            load[right] += moved
        else:
            _level_edge(first, end, members, share, load, unit)


@kernel
def follow_order(edge_start: Ints, members: Ints, rank: Ints) -> Ints:
    """The shares with which each edge points at its member of least rank."""
    share = np.zeros(len(members), np.int8)
    for edge in range(len(edge_start) - 1):
        head = edge_start[edge]
        for slot in range(head + 1, edge_start[edge + 1]):
            if rank[members[slot]] < rank[members[head]]:
                head = slot
        share[head] = 1
    return share
