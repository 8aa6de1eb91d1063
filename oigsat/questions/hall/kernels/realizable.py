"""The walk through the tree of realizable samples."""

from typing import NamedTuple

import numpy as np

from oigsat.questions.hall.kernels.bounds import Goal, compressed_fits, peel_cells
from oigsat.questions.hall.kernels.cells import (
    Cells,
    rank_points,
    split,
    start_cells,
    thin,
    whole_cells,
)
from oigsat.questions.hall.kernels.cube import UNIT, cube_fits
from oigsat.questions.hall.kernels.path import (
    BOUNDED,
    CLOSED,
    CURSOR,
    CUT,
    DEPTH,
    DISTINCT,
    FILLERS,
    FIXED,
    NO_SAMPLE,
    PAUSED,
    SOLVED,
    STEPS,
    SUPPLY,
    SUSPECT,
    SYMMETRY,
    TRACED,
    UP_TO,
    Path,
    count_bound,
    earlier_image,
    is_candidate,
    move_on,
    take,
    worth_a_bound,
)
from oigsat.support.arrays import Ints
from oigsat.support.jit import NO, YES, lean_kernel


class Table(NamedTuple):
    """The class, with each point's labels numbered from 0."""

    columns: Ints
    labels: Ints
    # The points with the most labels first.
    by_labels: Ints
    # A random number for each point, to hash rows with.
    salt: Ints
    # The most edges among u corners of a cube.
    harper: Ints


class Scratch(NamedTuple):
    # By level: the candidates in the order of trying, and each row's hash on them.
    queue: Ints
    key: Ints
    # By depth: the level whose queue serves it or −1, the place in that, and its end.
    place: Ints
    most: Ints
    score: Ints
    seen: Ints
    # By cell: what ``rank_points`` says of it, and the most excess within it.
    odd: Ints
    inner: Ints
    # For ``cube_fits``; empty where that does not apply. ``corner`` is by depth.
    corner: Ints
    load: Ints
    tilt: Ints


@lean_kernel
def _passes(
    table: Table,
    cells: Cells,
    level: int,
    scratch: Scratch,
    room: int,
    sparse: bool,
    path: Path,
    goal: Goal,
) -> bool:
    """Whether α suffices with up to ``room`` further candidates. If not, ``most`` is filled in.

    If ``sparse``, it starts from that ``most``, and uses what ``rank_points`` has found since.
    """
    start, count, edges = cells.start[level], cells.sizes[level, 0], cells.sizes[level, 1]
    most, odd, inner = scratch.most, scratch.odd, scratch.inner
    # The candidates with the most labels limit how far a cell can split.
    patterns, gain, further = 1, 0, 0
    for point in table.by_labels:
        if further == room:
            break
        if is_candidate(path, point):
            labels = int(table.labels[point])
            patterns, further = min(patterns * labels, len(most)), further + 1
            gain += goal.unit - (0 if goal.acyclic else goal.unit // labels)
    # A certificate has the compression bound, which knows nothing of the gain.
    gain = gain if goal.acyclic or len(path.trace) == 0 else 32 * goal.unit
    is_sharper = not sparse
    for cell in range(count):
        if sparse:
            more = int(odd[cell, 1]) * (room > 1) + int(odd[cell, 2]) * max(further - 2, 0)
            inner[cell] = int(odd[cell, 0]) + more
            is_sharper |= bool(inner[cell] < table.harper[most[cell]])
            most[cell] = min(most[cell], inner[cell] + 1)
        else:
            most[cell], inner[cell] = min(start[cell + 1] - start[cell], patterns), table.harper[-1]
    if not is_sharper:
        return False
    edge_start = cells.edge_start[level][: edges + 1]
    members = cells.members[level][: edge_start[edges]]
    left = peel_cells(edge_start, members, most[:count], table.harper, inner, gain, goal)
    path.state[STEPS] -= 10 * (start[count] + len(members)) + 100 * left + 500
    if left == 0 or goal.acyclic:
        return left == 0
    return compressed_fits(edge_start, members, most[:count], table.harper, goal)


@lean_kernel
def _line_up(
    table: Table, cells: Cells, level: int, path: Path, scratch: Scratch, ranked: bool
) -> None:
    """Give this node a queue of its own. If ``ranked`` it is sorted, and the rows are hashed."""
    queue, key, count = scratch.queue[level], scratch.key[level], 0
    for point in range(len(queue)):
        if is_candidate(path, point):
            queue[count] = point
            count += 1
    place = scratch.place[path.state[DEPTH]]
    place[0], place[1], place[2], place[3] = level, 0, count, ranked
    path.state[STEPS] -= len(queue)
    if ranked:
        rank_points(
            cells, level, scratch.most, table.columns, queue[:count], scratch.score, scratch.odd
        )
        rows = cells.rows[level][: cells.start[level, cells.sizes[level, 0]]]
        for row in rows:
            key[row] = 0
        for point in queue[:count]:
            for row in rows:
                key[row] += table.salt[point] * table.columns[point, row]
        path.state[STEPS] -= 5 * count * len(rows)


@lean_kernel
def walk(table: Table, cells: Cells, path: Path, scratch: Scratch, goal: Goal) -> int:
    """Close nodes until none is left, the steps run out, or a suspect is reached.

    The suspect is the points taken, with the filler ``CURSOR − 1`` if the scope calls for one.
    Depth d has the level d modulo their number, and the walk pauses before it would reuse one.
    """
    state, taken, columns, most = path.state, path.taken, table.columns, scratch.most
    levels, (points, rows) = len(cells.sizes), columns.shape
    shallowest = 0
    for move in path.moves[: state[FIXED]]:
        shallowest += int(move >= 0)
    start_cells(cells, 0)
    # The depths up to which levels and corners are valid; the point last dropped, or −1 going down.
    built, cornered, dropped = 0, 0, -1
    while state[STEPS] > 0 and state[TRACED] + 2 < max(len(path.trace), 3):
        depth = state[DEPTH]
        level, room, place = depth % levels, goal.n - depth, scratch.place[depth]
        if depth - shallowest + 2 > levels:
            break
        image = earlier_image(path) if dropped < 0 else -1
        state[STEPS] -= 20
        is_last = room == 0 or state[SUPPLY] == 0
        is_sample = room == 0 or goal.scope == UP_TO
        leaf = 0
        if (goal.scope == DISTINCT and state[SUPPLY] < room) or (
            is_last and room == 1 and not is_sample
        ):
            leaf = NO_SAMPLE
        elif image >= 0:
            leaf = SYMMETRY - image
        elif is_last and is_sample and state[CURSOR]:
            leaf = BOUNDED

        alive = cells.start[built % levels, cells.sizes[built % levels, 0]]
        on_cube = 0 < scratch.load.shape[1] <= 32 * alive
        if leaf == 0 and room == 0 and on_cube:
            for old in range(cornered, depth):
                before, after, column = (
                    scratch.corner[old],
                    scratch.corner[old + 1],
                    columns[taken[old]],
                )
                for row in range(rows):
                    after[row] = 2 * before[row] + np.uint16(column[row])
            cornered = depth
            state[STEPS] -= rows + scratch.load.shape[1]
            if cube_fits(
                scratch.corner[depth], goal.allowed * UNIT // goal.unit, scratch.load, scratch.tilt
            ):
                leaf = BOUNDED
                state[SOLVED] += 1

        tested = leaf == 0 and is_last and (is_sample or (goal.prunes and state[CURSOR] == 0))
        if leaf == 0 and not is_last and goal.prunes:
            leaf_cost = rows + scratch.load.shape[1] if on_cube else 30 * alive
            cost = (100 + 3 * min(state[SUPPLY], points)) * alive
            choices = state[SUPPLY] + (0 if goal.scope == DISTINCT else room)
            tested = worth_a_bound(path, choices, room, cost, leaf_cost)
        is_ranked = dropped >= 0 and place[0] == level and place[3]
        if is_ranked and path.times[dropped] == 0:
            key = scratch.key[level]
            for row in cells.rows[level][: cells.start[level, cells.sizes[level, 0]]]:
                key[row] -= table.salt[dropped] * columns[dropped, row]
        if tested or (leaf == 0 and is_last):
            while built < depth:
                split(
                    cells,
                    built % levels,
                    (built + 1) % levels,
                    columns[taken[built]],
                    YES,
                )
                built += 1
        if tested and is_ranked and not is_last:
            for cell in range(cells.sizes[level, 0]):
                most[cell] = 1
            state[STEPS] -= 10 * alive
            # With the same rows, the bound would seldom be any lower than it was.
            merged = thin(cells, level, most, columns, path, scratch.key[level], scratch.seen)
            tested = merged > 0 or len(path.trace) > 0
        if tested:
            leaf = BOUNDED * _passes(
                table, cells, level, scratch, 0 if is_last else room, NO, path, goal
            )
            if not is_last:
                count_bound(path, leaf != 0)
            elif leaf:
                state[SOLVED] += 1
            elif is_sample:
                state[CURSOR] = 1
                return SUSPECT
            if leaf == 0 and not is_last:
                # The checker peels all cells, so it might not confirm a bound on the live ones.
                for cell in range(cells.sizes[level, 0] if goal.acyclic and len(path.trace) else 0):
                    most[cell] = max(most[cell], 1)
                if not is_ranked:
                    _line_up(table, cells, level, path, scratch, YES)
                    if len(path.trace) == 0:
                        leaf = BOUNDED * _passes(
                            table, cells, level, scratch, room, YES, path, goal
                        )
                        state[CUT] += leaf != 0
                thin(cells, level, most, columns, path, scratch.key[level], scratch.seen)

        if leaf == 0 and is_last:
            # A filler may be a point that was dropped, and then tells merged rows apart again.
            level, filled = whole_cells(cells, columns, taken[:depth], level, (depth + 1) % levels)
            state[STEPS] -= 10 * rows * depth
            while state[CURSOR] < points:
                filler = state[CURSOR]
                state[CURSOR] += 1
                if path.times[filler] == 0:
                    split(cells, level, filled, columns[filler], NO)
                    if not _passes(table, cells, filled, scratch, room - room, NO, path, goal):
                        return SUSPECT
                    state[SOLVED] += 1
                    if state[STEPS] <= 0:
                        return PAUSED
            leaf = FILLERS
        if leaf:
            dropped = move_on(path, leaf)
            if dropped < 0:
                return CLOSED
            built, cornered = min(built, state[DEPTH]), min(cornered, state[DEPTH])
            continue

        if place[0] < 0:
            _line_up(table, cells, level, path, scratch, NO)
        while not is_candidate(path, scratch.queue[place[0], place[1]]):
            place[1] += 1
        below = scratch.place[depth + 1]
        below[0], below[1], below[2], below[3] = place[0], place[1], place[2], 0
        take(path, scratch.queue[place[0], place[1]])
        dropped = -1
    return PAUSED
