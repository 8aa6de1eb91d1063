"""Kernels that make and measure orientations.

Each edge hands out ``unit`` among its members: ``share[slot]`` is what one member gets, so with
unit 1 it marks the head. ``load[v]`` is ``unit · (out(v) − credit(v))``.
"""

from typing import Any

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel, kernel, lean_kernel, prefetch

# Priorities are below this. A need is counted in units of WHOLE, so they only break ties.
PRIORITIES = 1 << 10
WHOLE = 1 << 14
LOW, _WON = (1 << 32) - 1, WHOLE << 32
# Slots by which a pass looks ahead, to fetch their vertices.
AHEAD = 64


@kernel
def _loads_from(credit: Ints, unit: int) -> Ints:
    load = np.empty(len(credit), np.int64)
    for vertex in range(len(credit)):
        load[vertex] = -unit * int(credit[vertex])
    return load


@kernel
def measure_loads(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, unit: int, heads: int
) -> tuple[Ints, bool]:
    """The loads from scratch, and whether the shares of every edge add up to its ``heads``."""
    load = _loads_from(credit, unit)
    # Negative once any share is outside 0 … unit.
    valid, signs = True, np.int64(0)
    for edge in range(len(edge_start) - 1):
        total = np.int64(0)
        for slot in range(np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])):
            part = np.int64(share[slot])
            signs |= part | (unit - part)
            total += part
            load[np.uint32(members[slot])] += unit - part
        valid &= bool(total == heads * unit)
    return load, valid and bool(signs >= 0)


@inline_kernel
def _orient_pair(members: Ints, share: Ints, state: Ints, first: Any) -> None:
    second = first + np.uint32(1)
    one, two = np.uint32(members[first]), np.uint32(members[second])
    mine, theirs = state[one], state[two]
    wins = int((mine >> 32) * (theirs & LOW) >= (theirs >> 32) * (mine & LOW))
    share[first], share[second] = wins, 1 - wins
    state[one], state[two] = mine - 1 - _WON * wins, theirs - 1 - _WON * (1 - wins)


@kernel
def orient_greedily(
    edge_start: Ints, members: Ints, degree: Ints, credit: Ints, priority: Ints, alpha: int
) -> tuple[Ints, Ints]:
    """Shares and loads: each edge goes to the member that needs most of its remaining edges."""
    share = np.empty(len(members), np.int8)
    # The need in the high half and the edges left in the low, so that a vertex is one access.
    state = np.empty(len(degree), np.int64)
    for vertex in range(len(degree)):
        need = (int(degree[vertex]) - int(credit[vertex]) - alpha) * WHOLE + int(priority[vertex])
        state[vertex] = need << 32 | int(degree[vertex])
    pairs = len(members) == 2 * (len(edge_start) - 1)
    for edge in range(len(edge_start) - 1 if pairs else 0):
        if 2 * edge + AHEAD + 1 < len(members):
            prefetch(state, members[np.uint64(2 * edge + AHEAD)])
            prefetch(state, members[np.uint64(2 * edge + AHEAD + 1)])
        _orient_pair(members, share, state, np.uint32(2 * edge))
    for edge in range(0 if pairs else len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            _orient_pair(members, share, state, first)
            continue
        head, most_need, most_left = first, np.int64(-1), np.int64(0)
        for slot in range(first, end):
            member = np.uint32(members[slot])
            need, left = state[member] >> 32, state[member] & LOW
            state[member] -= 1
            share[slot] = 0
            better = need * most_left > most_need * left
            head = np.uint32(slot) if better else head
            most_need, most_left = need if better else most_need, left if better else most_left
        share[head] = 1
        state[np.uint32(members[head])] -= _WON
    for vertex in range(len(degree)):
        state[vertex] = state[vertex] // _WON + alpha
    return share, state


@kernel
def split_evenly(edge_start: Ints, members: Ints, credit: Ints, unit: int) -> tuple[Ints, Ints]:
    """Shares and loads of the orientation that treats all members of an edge alike."""
    share = np.empty(len(members), np.int32)
    load = _loads_from(credit, unit)
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second, half = first + np.uint32(1), unit >> 1
            share[first], share[second] = unit - half, half
            load[np.uint32(members[first])] += half
            load[np.uint32(members[second])] += unit - half
            continue
        part, spare = divmod(np.uint32(unit), np.uint32(end - first))
        for slot in range(first, end):
            share[slot] = part + (slot < first + spare)
            load[np.uint32(members[slot])] += unit - share[slot]
    return share, load


@kernel
def change_unit(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, old_unit: int, unit: int
) -> Ints:
    """Round the shares to a new unit, and return the loads. A zero share stays zero."""
    load, ratio = _loads_from(credit, unit), unit / old_unit
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second = first + np.uint32(1)
            part = unit if share[first] == old_unit else int(share[first] * ratio)
            share[first], share[second] = part, unit - part
            load[np.uint32(members[first])] += unit - part
            load[np.uint32(members[second])] += part
            continue
        # Rounding the running total keeps the sum; carrying whole units keeps a share within one.
        old_total, total = 0, 0
        for slot in range(first, end):
            old_total += int(share[slot])
            carry = int(old_total >= old_unit)
            old_total, total = old_total - carry * old_unit, total - carry * unit
            part = int(old_total * ratio) - total
            total += part
            share[slot] = part
            load[np.uint32(members[slot])] += unit - part
    return load


@inline_kernel
def _level_edge(first: Any, end: Any, members: Ints, share: Ints, load: Ints, unit: int) -> int:
    """Hand one edge out afresh, so that the loads of all who get a share are equal."""
    total, lowest = np.int64(-unit), np.int64(2**62)
    for slot in range(first, end):
        without = load[np.uint32(members[slot])] + share[slot]
        total, lowest = total + without, min(lowest, without)
    takers = np.int64(end - first)
    level = total // takers
    # Every taker must end above the level, so that each has a unit to give back in rounding.
    while lowest <= level:
        total, lowest, takers = np.int64(-unit), np.int64(2**62), np.int64(0)
        for slot in range(first, end):
            without = load[np.uint32(members[slot])] + share[slot]
            if without > level:
                total, lowest, takers = total + without, min(lowest, without), takers + 1
        level = total // takers
    too_much, moved = total - takers * level, 0
    for slot in range(first, end):
        member = np.uint32(members[slot])
        part = max(load[member] + share[slot] - level, 0)
        rounded_down = (part > 0) & (too_much > 0)
        too_much -= rounded_down
        change = part - rounded_down - share[slot]
        share[slot] += change
        load[member] -= change
        moved += max(change, 0)
    return moved


@lean_kernel
def smooth(
    edge_start: Ints, members: Ints, share: Ints, load: Ints, unit: int, overshoot: bool
) -> int:
    """One pass that evens out the loads within each edge in turn; returns how much it moved."""
    sixteenths, total = 11 if overshoot else 8, np.int64(0)
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second = first + np.uint32(1)
            one, two = np.uint32(members[first]), np.uint32(members[second])
            moved = (load[one] - load[two]) * sixteenths >> 4
            moved = max(min(moved, np.int64(share[second])), -np.int64(share[first]))
            share[first] += moved
            share[second] -= moved
            load[one] -= moved
            load[two] += moved
            total += abs(moved)
        else:
            total += _level_edge(first, end, members, share, load, unit)
    return int(total)


@kernel
def follow_order(edge_start: Ints, members: Ints, rank: Ints) -> Ints:
    """The shares with which each edge points at its member of least rank."""
    share = np.zeros(len(members), np.int8)
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second = first + np.uint32(1)
            wins = rank[np.uint32(members[first])] < rank[np.uint32(members[second])]
            share[first], share[second] = wins, not wins
            continue
        head = int(first)
        for slot in range(head + 1, edge_start[edge + 1]):
            if rank[members[slot]] < rank[members[head]]:
                head = slot
        share[head] = 1
    return share
