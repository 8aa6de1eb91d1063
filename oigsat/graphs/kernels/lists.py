"""The kernels of ``shares`` for lists: an edge hands out ``size · unit``, at most ``unit`` each."""

import numpy as np

from oigsat.graphs.kernels.shares import WHOLE
from oigsat.support.arrays import Ints
from oigsat.support.jit import kernel


@kernel
def drop_small_edges(edge_start: Ints, members: Ints, position_start: Ints, size: int) -> int:
    """Keep, in place, the edges that do not fit in a list; returns their number."""
    kept, end, edge = 0, 0, 0
    for position in range(1, len(position_start)):
        while edge < position_start[position]:
            first, last = np.int64(edge_start[edge]), np.int64(edge_start[edge + 1])
            edge += 1
            if last - first > size:
                edge_start[kept] = end
                kept += 1
                for slot in range(first, last):
                    members[np.uint32(end)] = members[np.uint32(slot)]
                    end += 1
        position_start[position] = kept
    edge_start[kept] = end
    return kept


@kernel
def orient_greedily(
    edge_start: Ints,
    members: Ints,
    degree: Ints,
    credit: Ints,
    priority: Ints,
    alpha: int,
    size: int,
) -> tuple[Ints, Ints]:
    """Shares and loads: each edge lists the members that need most of their remaining edges."""
    share = np.empty(len(members), np.int8)
    state = np.empty((len(degree), 2), np.int32)
    for vertex in range(len(degree)):
        state[vertex, 0] = (degree[vertex] - credit[vertex] - alpha) * WHOLE + priority[vertex]
        state[vertex, 1] = degree[vertex]
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        losers = int(end) - int(first) - size
        if losers == 1:
            pick, least_need, least_left = first, np.int64(1), np.int64(0)
            for slot in range(first, end):
                member = np.uint32(members[slot])
                need, left = np.int64(state[member, 0]), np.int64(state[member, 1])
                state[member, 0], state[member, 1], share[slot] = need - WHOLE, left - 1, 1
                less = need * least_left < least_need * left
                pick = np.uint32(slot) if less else pick
                least_need, least_left = need if less else least_need, left if less else least_left
            share[pick] = 0
            state[np.uint32(members[pick]), 0] += WHOLE
            continue
        # Pick the winners or the losers, whichever are fewer.
        wins = int(size < losers)
        sign = 2 * wins - 1
        for slot in range(first, end):
            share[slot] = 1 - wins
        for _ in range(min(size, losers)):
            pick, most_need, most_left = first, np.int64(-1), np.int64(0)
            for slot in range(first, end):
                member = np.uint32(members[slot])
                need, left = sign * np.int64(state[member, 0]), np.int64(state[member, 1])
                better = (need * most_left > most_need * left) & (share[slot] != wins)
                pick = np.uint32(slot) if better else pick
                most_need, most_left = need if better else most_need, left if better else most_left
            share[pick] = wins
        for slot in range(first, end):
            state[np.uint32(members[slot]), 0] -= WHOLE * np.int32(share[slot])
            state[np.uint32(members[slot]), 1] -= 1
    load = np.empty(len(degree), np.int64)
    for vertex in range(len(degree)):
        load[vertex] = state[vertex, 0] // WHOLE + alpha
    return share, load


@kernel
def split_evenly(
    edge_start: Ints, members: Ints, credit: Ints, unit: int, size: int
) -> tuple[Ints, Ints]:
    """Shares and loads of the orientation that treats all members of an edge alike."""
    share = np.empty(len(members), np.int32)
    load = credit.astype(np.int64) * -unit
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        part, spare = divmod(np.uint64(size * unit), np.uint64(end - first))
        for slot in range(first, end):
            share[slot] = np.int64(part) + (slot < first + spare)
            load[np.uint32(members[slot])] += unit - np.int64(share[slot])
    return share, load


@kernel
def follow_order(edge_start: Ints, members: Ints, rank: Ints, size: int) -> Ints:
    """The shares with which each edge lists its members of least rank."""
    share = np.zeros(len(members), np.int8)
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        for slot in range(first, end):
            own, ahead = rank[np.uint32(members[slot])], 0
            for other in range(first, end):
                ahead += rank[np.uint32(members[other])] < own
                if ahead == size:
                    break
            share[slot] = ahead < size
    return share
