"""Evening out the loads of a large graph in single precision, which halves the memory traffic.

Here an edge's shares add up to its number of ``heads``. A pass moves them by ``boost`` times the
members' loads, and projects them back; with a boost of 1 that levels the members.
"""

from typing import Any

import numpy as np

from oigsat.support.arrays import Ints, Singles
from oigsat.support.jit import inline_kernel, lean_kernel

# With Python's numbers, numba would widen the arithmetic.
_0, _1, _2, _HALF, _THIRD, _TINY, _HUGE = np.array([0, 1, 2, 1 / 2, 1 / 3, 2e-6, 1e30], np.float32)
_NEXT = np.uint32(1)
_BLOCK = 4096


@lean_kernel
def pairs_first(order: Ints, edge_start: Ints) -> None:
    """Sort each block of edges, so that a pass in that ``order`` can predict its branches."""
    for start in range(0, len(order), _BLOCK):
        front, back = start, min(start + _BLOCK, len(order)) - 1
        for edge in range(np.uint32(front), np.uint32(back + 1)):
            order[np.uint32(front)] = order[np.uint32(back)] = edge
            is_pair = int(edge_start[edge + _NEXT] - edge_start[edge] == 2)
            front, back = front + is_pair, back + is_pair - 1


@inline_kernel
def _slots(order: Ints, edge_start: Ints, index: int) -> tuple[Any, Any]:
    edge = np.uint32(order[index])
    return np.uint32(edge_start[edge]), np.uint32(edge_start[edge + _NEXT])


@lean_kernel
def smooth_pairs(members: Ints, share: Singles, load: Singles, boost: Any) -> Any:
    """``smooth`` where every edge is a pair, and ``share`` has only its first member's."""
    total, step = _0, boost * _HALF
    for edge in range(len(share)):
        one, two = np.uint32(members[2 * edge]), np.uint32(members[2 * edge + 1])
        old, mine, theirs = share[edge], load[one], load[two]
        share[edge] = new = max(min(old + step * (mine - theirs), _1), _0)
        load[one], load[two] = mine - (new - old), theirs + (new - old)
        total += abs(new - old)
    return total


@inline_kernel
def _smooth_two(first: Any, members: Ints, share: Singles, load: Singles, boost: Any) -> Any:
    second = first + _NEXT
    u, v = np.uint32(members[first]), np.uint32(members[second])
    old, load_u, load_v = share[first], load[u], load[v]
    new = max(min(old + boost * _HALF * (load_u - load_v), _1), _0)
    share[first], load[u] = new, load_u - (new - old)
    share[second], load[v] = _1 - new, load_v + (new - old)
    return abs(new - old)


@inline_kernel
def _smooth_three(first: Any, members: Ints, share: Singles, load: Singles, boost: Any) -> Any:
    """For one head."""
    second, third = first + _NEXT, first + np.uint32(2)
    u, v, w = np.uint32(members[first]), np.uint32(members[second]), np.uint32(members[third])
    old_a, old_b, old_c = share[first], share[second], share[third]
    load_u, load_v, load_w = load[u], load[v], load[w]
    a, b, c = old_a + boost * load_u, old_b + boost * load_v, old_c + boost * load_w
    high, low = max(a, b), min(a, b)
    level = max(max(high, c) - _1, (high + max(low, c) - _1) * _HALF)
    level = max(level, (a + b + c - _1) * _THIRD)
    a, b, c = max(a - level, _0), max(b - level, _0), max(c - level, _0)
    share[first], load[u] = a, load_u + old_a - a
    share[second], load[v] = b, load_v + old_b - b
    share[third], load[w] = c, load_w + old_c - c
    return abs(a - old_a)


@inline_kernel
def _smooth_any(
    first: Any, end: Any, members: Ints, share: Singles, load: Singles, boost: Any, heads: Any
) -> Any:
    """The projection of Bitran and Hax (1981): each round fixes some shares at 0 or at 1."""
    below, above, level, moved = -_HUGE, _HUGE, _0, _0
    for _ in range(first, end):
        total, free = -heads, _0
        for slot in range(first, end):
            wish = share[slot] + boost * load[np.uint32(members[slot])]
            is_full, is_free = wish >= above + _1, (wish > below) & (wish < above + _1)
            total += wish if is_free else (_1 if is_full else _0)
            free += _1 if is_free else _0
        if free == 0:
            break
        level, surplus = total / free, -heads
        for slot in range(first, end):
            surplus += max(
                min(share[slot] + boost * load[np.uint32(members[slot])] - level, _1), _0
            )
        if abs(surplus) < _TINY:
            break
        below, above = level if surplus > 0 else below, above if surplus > 0 else level
    for slot in range(first, end):
        member, old = np.uint32(members[slot]), share[slot]
        share[slot] = new = max(min(old + boost * load[member] - level, _1), _0)
        load[member] -= new - old
        moved += abs(new - old)
    return moved * _HALF


@lean_kernel
def smooth(
    order: Ints,
    edge_start: Ints,
    members: Ints,
    share: Singles,
    load: Singles,
    boost: Any,
    heads: Any,
) -> Any:
    """One pass over the edges; returns about how much it moved."""
    total, three = _0, 3 if heads == 1 else 0
    for index in range(len(order)):
        first, end = _slots(order, edge_start, index)
        if end - first == 2:
            total += _smooth_two(first, members, share, load, boost)
        elif int(end - first) == three:
            total += _smooth_three(first, members, share, load, boost)
        else:
            total += _smooth_any(first, end, members, share, load, boost, heads)
    return total


@lean_kernel
def round_pairs(members: Ints, rough: Singles, share: Ints, load: Ints, unit: int) -> None:
    """``round_shares`` after ``smooth_pairs``. ``rough`` may be the second half of ``share``."""
    for edge in range(len(rough)):
        part = max(min(int(np.float64(rough[edge]) * unit), unit), 0)
        share[2 * edge], share[2 * edge + 1] = part, unit - part
        load[np.uint32(members[2 * edge])] -= part
        load[np.uint32(members[2 * edge + 1])] -= unit - part


@lean_kernel
def round_shares(
    order: Ints,
    edge_start: Ints,
    members: Ints,
    rough: Singles,
    share: Ints,
    load: Ints,
    unit: int,
    heads: int,
) -> None:
    """Whole shares that add up, whatever ``rough`` is; the two may be the same memory.

    ``load`` starts as ``unit`` times the margins.
    """
    for index in range(len(order)):
        first, end = _slots(order, edge_start, index)
        if end - first == 2:
            second = first + _NEXT
            part = max(min(int(np.float64(rough[first]) * unit), unit), 0)
            part = unit if rough[second] == 0 else part
            share[first], share[second] = part, unit - part
            load[np.uint32(members[first])] -= part
            load[np.uint32(members[second])] -= unit - part
            continue
        # What is left over goes to the share that is farthest from 0 and 1, so that those stay.
        left, slot, most = heads * unit, first, -1
        for each in range(first, end):
            part = max(min(int(np.float64(rough[each]) * unit), unit), 0)
            share[each], left, room = part, left - part, min(part, unit - part)
            slot, most = np.uint32(each) if room > most else slot, max(room, most)
            load[np.uint32(members[each])] -= part
        while left:
            part = max(min(left, unit - int(share[slot])), -int(share[slot]))
            share[slot] += part
            load[np.uint32(members[slot])] -= part
            left, slot = left - part, np.uint32(slot + _NEXT) if slot + _NEXT < end else first
