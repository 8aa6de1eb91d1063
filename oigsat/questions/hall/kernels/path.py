"""A place in the search tree, and the steps from it.

A branch on point x has two sides: the samples with a further copy of x, then those with none. A
*move* is ``x`` for the first and ``~x`` for the second.
"""

from typing import NamedTuple

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel

# The samples of n distinct points, of n points with repeats, or of any size up to n.
DISTINCT, REPEATS, UP_TO = 0, 1, 2
# How a walk ends. A suspect is a sample that the kernels could not pass.
CLOSED, PAUSED, SUSPECT = 0, 1, 2
# Leaves in a trace; symmetry g is SYMMETRY − g.
BOUNDED, NO_SAMPLE, FILLERS, SYMMETRY = -1, -2, -3, -4
# The entries of ``Path.state``. The first FIXED moves are never undone. CURSOR is the next filler
# of a leaf, and CUT and MIRRORED count the inner nodes that a bound or a symmetry closed.
MOVES, FIXED, DEPTH, SUPPLY, CURSOR, STEPS, TRACED, SOLVED, BOUNDS, CUT, MIRRORED = range(11)
# What a leaf of a certificate costs to write and to check, in steps for each row or vertex.
RECORDED_LEAF = 2000


class Path(NamedTuple):
    state: Ints
    moves: Ints
    taken: Ints
    # By point: the copies that a sample may have, those taken, and the depth of a drop or −1.
    copies: Ints
    times: Ints
    dropped_at: Ints
    # ``symmetries[g]`` holds a permutation of the points, and its inverse.
    symmetries: Ints
    # The nodes in preorder; empty if they are not wanted.
    trace: Ints
    # By depth: how often a bound was tried, and how often it closed the node.
    luck: Ints


@inline_kernel
def note(path: Path, node: int) -> None:
    if len(path.trace):
        path.trace[path.state[TRACED]] = node
        path.state[TRACED] += 1


@inline_kernel
def take(path: Path, point: int) -> None:
    state = path.state
    note(path, int(point))
    path.moves[state[MOVES]] = path.taken[state[DEPTH]] = point
    path.times[point] += 1
    state[MOVES] += 1
    state[DEPTH] += 1
    state[SUPPLY] -= 1


@inline_kernel
def move_on(path: Path, leaf: int) -> int:
    """Close this node, and go to the next open one. Returns the point dropped, or −1 at the end."""
    state = path.state
    note(path, leaf)
    state[CURSOR] = 0
    while state[MOVES] > state[FIXED]:
        move = path.moves[state[MOVES] - 1]
        if move >= 0:
            path.moves[state[MOVES] - 1] = ~move
            state[DEPTH] -= 1
            path.times[move] -= 1
            path.dropped_at[move] = state[DEPTH]
            state[SUPPLY] -= path.copies[move] - path.times[move] - 1
            return int(move)
        path.dropped_at[~move] = -1
        state[SUPPLY] += path.copies[~move] - path.times[~move]
        state[MOVES] -= 1
    return -1


@inline_kernel
def is_candidate(path: Path, point: int) -> bool:
    return bool(path.dropped_at[point] < 0 and path.times[point] < path.copies[point])


@inline_kernel
def earlier_image(path: Path) -> int:
    """A symmetry that maps the samples of this node to earlier ones, or −1.

    The image must have a point that was dropped, and all that were taken before that drop.
    """
    taken, count, symmetries, depth = path.taken, path.times, path.symmetries, path.state[DEPTH]
    path.state[STEPS] -= len(symmetries) * depth
    for g in range(len(symmetries)):
        first = depth
        for i in range(depth):
            image = symmetries[g, 0, taken[i]]
            if 0 <= path.dropped_at[image] < first and count[taken[i]] > count[image]:
                first = path.dropped_at[image]
        kept = 0
        while kept < first < depth and count[symmetries[g, 1, taken[kept]]] >= count[taken[kept]]:
            kept += 1
        if kept == first < depth:
            path.state[MIRRORED] += 1
            return g
    return -1


@inline_kernel
def worth_a_bound(path: Path, choices: int, room: int, bound_cost: float, leaf_cost: float) -> bool:
    """Whether, by the luck so far at this depth, a bound saves more leaves than it costs."""
    depth = path.state[DEPTH]
    needed = bound_cost * min((4 * path.luck[depth, 0] + 1) / (4 * path.luck[depth, 1] + 1), 400.0)
    saved = leaf_cost
    for picked in range(min(room, choices - room)):
        if saved >= needed:
            break
        saved *= (choices - picked) / (picked + 1)
    return bool(saved >= needed)


@inline_kernel
def count_bound(path: Path, closed: bool) -> None:
    path.state[BOUNDS] += 1
    path.state[CUT] += closed
    path.luck[path.state[DEPTH], 0] += 1
    path.luck[path.state[DEPTH], 1] += closed
