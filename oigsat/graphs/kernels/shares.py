"""Kernels that make and measure orientations.

Each edge hands out ``unit`` for each of its ``heads``. ``share[slot]`` is what one member gets, at
most ``unit``, so with unit 1 it marks a head. ``load[v]`` is ``unit · (out(v) − credit(v))``.
The caller makes the large arrays, since NumPy asks the system for huge pages and numba does not.
"""

from typing import Any

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import NO, YES, inline_kernel, lean_kernel, prefetch

# Shares, loads, the load that is allowed, and the unit.
State = tuple[Ints, Ints, int, int]

# Priorities are below this. A need is counted in units of WHOLE, so they only break ties.
PRIORITIES = 1 << 10
WHOLE = 1 << 14
LOW, WON = (1 << 32) - 1, WHOLE << 32
# Slots by which a pass looks ahead, to fetch their vertices.
AHEAD = 64


@inline_kernel
def _start_loads(load: Ints, credit: Ints, unit: int) -> None:
    for vertex in range(len(credit)):
        load[vertex] = -unit * int(credit[vertex])


@lean_kernel
def measure_loads(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, load: Ints, unit: int, heads: int
) -> bool:
    """Fill in the loads, and say whether the shares of every edge add up to its ``heads``."""
    _start_loads(load, credit, unit)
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
    return valid and bool(signs >= 0)


@inline_kernel
def _orient_pair(members: Ints, share: Ints, state: Ints, first: Any) -> None:
    second = first + np.uint32(1)
    one, two = np.uint32(members[first]), np.uint32(members[second])
    mine, theirs = state[one], state[two]
    wins = int((mine >> 32) * (theirs & LOW) >= (theirs >> 32) * (mine & LOW))
    share[first], share[second] = wins, 1 - wins
    state[one], state[two] = mine - 1 - WON * wins, theirs - 1 - WON * (1 - wins)


@inline_kernel
def _pick(
    members: Ints, share: Ints, state: Ints, first: Any, end: Any, wins: bool, fresh: bool
) -> None:
    """Pick the neediest member as a head if it ``wins``, or else the least needy as a loser.

    An edge's ``fresh`` round first gives every member the other outcome.
    """
    sign, charge = 1 if wins else -1, 1 if wins else 1 + WON
    pick, most_need, most_left = first, np.int64(-1), np.int64(0)
    for slot in range(first, end):
        member = np.uint32(members[slot])
        if fresh:
            share[slot] = not wins
            state[member] -= charge
        need, left = sign * ((state[member] + charge) >> 32), (state[member] + charge) & LOW
        better = (need * most_left > most_need * left) & (fresh or share[slot] != wins)
        pick = np.uint32(slot) if better else pick
        most_need, most_left = need if better else most_need, left if better else most_left
    share[pick] = wins
    state[np.uint32(members[pick])] -= sign * WON


@lean_kernel
def orient_greedily(edge_start: Ints, members: Ints, share: Ints, state: Ints, heads: int) -> None:
    """Each edge goes to the members that need most of their remaining edges.

    A ``state`` has the need in its high half and the edges left in its low, to make it one access.
    """
    pairs = len(members) == 2 * (len(edge_start) - 1)
    for edge in range(len(edge_start) - 1 if pairs else 0):
        if 2 * edge + AHEAD + 1 < len(members):
            prefetch(state, members[np.uint64(2 * edge + AHEAD)])
            prefetch(state, members[np.uint64(2 * edge + AHEAD + 1)])
        _orient_pair(members, share, state, np.uint32(2 * edge))
    for edge in range(0 if pairs or heads > 1 else len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            _orient_pair(members, share, state, first)
        else:
            _pick(members, share, state, first, end, YES, YES)
    # Lists have a loop of their own, which keeps the one above fast.
    for edge in range(len(edge_start) - 1 if heads > 1 else 0):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        losers = int(end) - int(first) - heads
        if losers <= heads:
            _pick(members, share, state, first, end, NO, YES)
            for _ in range(losers - 1):
                _pick(members, share, state, first, end, NO, NO)
        else:
            _pick(members, share, state, first, end, YES, YES)
            for _ in range(heads - 1):
                _pick(members, share, state, first, end, YES, NO)


@lean_kernel
def start_needs(state: Ints, degree: Ints, credit: Ints, priority: Ints, alpha: int) -> None:
    for vertex in range(len(degree)):
        need = (int(degree[vertex]) - int(credit[vertex]) - alpha) * WHOLE + int(priority[vertex])
        state[vertex] = need << 32 | int(degree[vertex])


@lean_kernel
def split_evenly(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, load: Ints, unit: int, heads: int
) -> None:
    """Fill in the shares and loads of the orientation that treats all members of an edge alike."""
    _start_loads(load, credit, unit)
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second, half = first + np.uint32(1), unit >> 1
            share[first], share[second] = unit - half, half
            load[np.uint32(members[first])] += half
            load[np.uint32(members[second])] += unit - half
            continue
        part, spare = divmod(np.uint64(heads * unit), np.uint64(end - first))
        for slot in range(first, end):
            share[slot] = int(part) + (slot < first + spare)
            load[np.uint32(members[slot])] += unit - int(share[slot])


@lean_kernel
def change_unit(
    edge_start: Ints, members: Ints, credit: Ints, share: Ints, load: Ints, old_unit: int, unit: int
) -> None:
    """Round the shares to a new unit, and fill in the loads. A zero share stays zero."""
    _start_loads(load, credit, unit)
    ratio = unit / old_unit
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


@lean_kernel
def follow_order(edge_start: Ints, members: Ints, rank: Ints, share: Ints, heads: int) -> None:
    """Point each edge at its members of least rank. ``share`` starts as zeros."""
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end - first == 2:
            second = first + np.uint32(1)
            wins = rank[np.uint32(members[first])] < rank[np.uint32(members[second])]
            share[first], share[second] = wins, not wins
            continue
        taken = -1
        for _ in range(heads):
            head, least = first, len(rank)
            for slot in range(first, end):
                own = int(rank[np.uint32(members[slot])])
                better = (taken < own) & (own < least)
                head, least = np.uint32(slot) if better else head, own if better else least
            share[head], taken = 1, least
