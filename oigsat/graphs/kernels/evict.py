"""Quick repairs of an integer orientation that is nearly good enough. They may leave some overload.

A vertex above ``alpha`` takes an edge from one of its heads, who may then be above it in turn.
"""

import numpy as np

from oigsat.graphs.kernels.build import edge_of, next_marked
from oigsat.graphs.kernels.shares import AHEAD, LOW
from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import ZERO, inline_kernel, kernel, lean_kernel, prefetch

# A loss that has climbed this high is far from any room, and is left to the exact search.
_HIGHEST = 12
_MOST_PASSES = 4
_BLOCK = 256


@lean_kernel
def survey(load: Ints, alpha: int) -> tuple[int, int]:
    """The total overload, and the number of vertices with room."""
    overload = roomy = 0
    for vertex in range(len(load)):
        overload += max(load[vertex] - alpha, 0)
        roomy += int(load[vertex] < alpha)
    return overload, roomy


@inline_kernel
def _marked_losses(members: Ints, share: Ints, marked: Bools, start: int, found: Ints) -> int:
    """List and count the slots at which a marked vertex loses, in the block from ``start``.

    With no branch to mispredict, this is quicker than finding them one by one if there are many.
    """
    count = ZERO
    for slot in range(np.uint32(start), np.uint32(min(start + len(found), len(members)))):
        found[np.uint32(count)] = slot
        count += int(int(marked[np.uint32(members[slot])]) > share[slot])
    return count


@kernel
def search_by_passes(edge_start: Ints, members: Ints, share: Ints, load: Ints, alpha: int) -> None:
    """Grow a tree from each overloaded vertex, in passes over the slots, until it reaches room.

    A vertex is in one growing tree at most, so the path to a root stays as it was found.
    """
    marked, roomy = np.empty(len(load), np.bool_), np.empty(len(load), np.bool_)
    growing, node_of = np.empty(len(load), np.bool_), np.empty(len(load), np.int32)
    # A node's root and parent, then the parent's slot and its own in the edge between them.
    # They are numbered as they are made, which keeps them close together in memory.
    tree, made = np.empty((len(load) + _BLOCK, 4), np.int32), ZERO
    for vertex in range(len(load)):
        marked[vertex], roomy[vertex] = load[vertex] > alpha, load[vertex] < alpha
        tree[made, 0], tree[made, 3], node_of[vertex] = made, vertex, made
        growing[made] = True
        made += int(marked[vertex])
    found, left = np.empty(_BLOCK, np.int32), made
    passes = edge = start = ZERO
    while left and passes < _MOST_PASSES and made <= len(load):
        start = next_marked(members, marked, start)
        if start >= len(members):
            passes, edge, start = passes + 1, 0, 0
            continue
        count, start = _marked_losses(members, share, marked, start, found), start + _BLOCK
        for index in range(count):
            prefetch(tree, node_of[members[found[index]]])
        for index in range(count):
            own = int(found[index])
            parent = node_of[members[own]]
            root = tree[parent, 0]
            marked[members[own]] = growing[root]
            if share[own] or not growing[root]:
                continue
            edge = edge_of(edge_start, members, own, edge)
            for head in range(edge_start[edge], edge_start[edge + 1]):
                holder = members[head]
                if not share[head] or (marked[holder] and growing[tree[node_of[holder], 0]]):
                    continue
                tree[made, 0], tree[made, 1], tree[made, 2], tree[made, 3] = root, parent, own, head
                node = node_of[holder] = made
                marked[holder], made = not roomy[holder], made + 1
                if roomy[holder]:
                    load[holder] += 1
                    load[tree[root, 3]] -= 1
                    roomy[holder], growing[root], left = load[holder] < alpha, False, left - 1
                    while node != root:
                        share[tree[node, 2]], share[tree[node, 3]] = 1, 0
                        node = int(tree[node, 1])
                break


@inline_kernel
def _file(lost: Ints, level: Ints, vertex: int, loss: int, loose: Ints, count: int) -> int:
    """Put a loss in the vertex's row, or if that is full among the ``count`` loose ones."""
    room = -int(level[np.uint32(vertex)])
    if room > 0:
        lost[np.uint32(vertex), np.uint32(room - 1)] = loss
        level[np.uint32(vertex)] = 1 - room
        return count
    loose[count, 0], loose[count, 1] = vertex, loss
    return count + 1


@lean_kernel
def file_losses(
    edge_start: Ints, members: Ints, share: Ints, lost: Ints, level: Ints, loose: Ints
) -> None:
    """List the edges that each vertex loses: the edge in a number's high half, a head in its low.

    ``level`` starts as minus the losses that each vertex is allowed.
    """
    count = ZERO
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        if end + AHEAD < len(members):
            later = np.uint32(first + AHEAD)
            loser = members[np.uint32(later + share[later])]
            prefetch(lost, loser)
            prefetch(level, loser)
        if end - first == 2:
            one, two = int(members[first]), int(members[first + np.uint32(1)])
            swap = (one ^ two) * int(share[first])
            count = _file(lost, level, one ^ swap, edge << 32 | two ^ swap, loose, count)
            continue
        head = ZERO
        for slot in range(first, end):
            head = int(members[slot]) if share[slot] else head
        for slot in range(first, end):
            if not share[slot]:
                count = _file(lost, level, int(members[slot]), edge << 32 | head, loose, count)


@lean_kernel
def evict(
    edge_start: Ints,
    members: Ints,
    share: Ints,
    credit: Ints,
    alpha: int,
    lost: Ints,
    level: Ints,
    loose: Ints,
    steps: int,
) -> int:
    """Place the loose losses as in cuckoo hashing (Khosla, 2013); returns how many are left.

    A full vertex wins back the loss whose head has the least ``level``, an estimate of its distance
    from room. The vertex's row has all that this choice needs, so a step is one jump in memory.
    """
    count, pairs = len(loose), len(members) == 2 * (len(edge_start) - 1)
    credited, moving = lost.shape[1] > alpha, True
    while moving and steps > 0:
        waiting, count, moving = count, ZERO, False
        steps -= waiting
        for index in range(waiting):
            taker, loss = loose[index, 0], loose[index, 1]
            if index + 8 < waiting:
                prefetch(lost, loose[index + 8, 0])
            if level[taker] < _HIGHEST:
                row, moving = lost[np.uint32(taker)], True
                best, least, second = -1, int(level[loss & LOW]), _HIGHEST
                for place in range(alpha + (int(credit[taker]) if credited else 0)):
                    height = int(level[row[place] & LOW])
                    best = place if height < least else best
                    least, second = min(least, height), min(second, max(least, height))
                if best >= 0:
                    loss, row[best] = row[best], loss
                level[taker] = max(second + 1, 0)
                edge, holder = loss >> 32, loss & LOW
                if pairs:
                    share[2 * edge] ^= 1
                    share[2 * edge + 1] ^= 1
                else:
                    # A third member may have taken the edge since the loss was filed.
                    own = head = -1
                    for slot in range(edge_start[edge], edge_start[edge + 1]):
                        own = slot if members[slot] == taker else own
                        if share[slot] and (head < 0 or level[members[slot]] < level[holder]):
                            head, holder = slot, int(members[slot])
                    share[own], share[head] = 1, 0
                taker, loss = holder, edge << 32 | taker
            count = _file(lost, level, taker, loss, loose, count)
    return count
