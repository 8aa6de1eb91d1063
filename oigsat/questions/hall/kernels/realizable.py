"""The walk through the tree of realizable samples."""

from typing import NamedTuple

import numpy as np

from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.kernels.bounds import Goal, cells_fit, peel_cells
from oigsat.questions.hall.kernels.cells import (
    Cells,
    edges_at,
    rank_points,
    split,
    start_cells,
    thin,
    whole_cells,
)
from oigsat.questions.hall.kernels.cube import UNIT, cube_fits
from oigsat.questions.hall.kernels.path import (
    Path,
    count_bound,
    earlier_image,
    is_candidate,
    move_on,
    take,
    worth_a_bound,
)
from oigsat.support.arrays import Ints
from oigsat.support.jit import NO, ONE, YES, ZERO, inline_kernel, lean_kernel, merged_kernel

_FAILED, _PASSED, _ORIENT_CELLS, _ORIENT_COMPRESSED = range(4)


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
    no_credit: Ints


class CubeScratch(NamedTuple):
    """For ``cube_fits``, with no room if n is too large. ``corner`` is by depth."""

    corner: Ints
    load: Ints
    tilt: Ints


@lean_kernel
def _peel_level(
    table: Table,
    cells: Cells,
    level: int,
    scratch: Scratch,
    room: int,
    sparse: bool,
    path: Path,
    goal: Goal,
) -> int:
    """The part of ``_passes`` that needs no orientation. Returns its verdict, or what to orient."""
    start, count = cells.start[level], cells.sizes[level, 0]
    edge_start, members = edges_at(cells, level)
    if room == 0 and not goal.acyclic and len(members) <= goal.largest:
        path.state[at.STEPS] -= 10 * (start[count] + len(members)) + 100
        return _ORIENT_CELLS
    most, odd, inner = scratch.most, scratch.odd, scratch.inner
    # The candidates with the most labels limit how far a cell can split.
    patterns, gain, further = 1, 0, 0
    for point in table.by_labels:
        if further == room:
            break
        if is_candidate(path, point):
            labels = int(table.labels[point])
            patterns, further = min(patterns * labels, len(most)), further + 1
            even = goal.unit - (0 if goal.acyclic else goal.heads * goal.unit // labels)
            gain += even * (labels > goal.heads)
    is_sharper = not sparse
    for cell in range(count):
        if sparse:
            more = int(odd[cell, 1]) * (room > 1) + int(odd[cell, 2]) * max(further - 2, 0)
            off = int(odd[cell, 0]) + more
            is_sharper |= bool(off < min(inner[cell], table.harper[most[cell]]))
            inner[cell] = min(inner[cell], off)
            most[cell] = min(most[cell], off + 1) if goal.heads == 1 else most[cell]
        else:
            most[cell] = min(start[cell + 1] - start[cell], patterns)
            inner[cell] = gain * int(most[cell]) // goal.unit
    if not is_sharper:
        return _FAILED
    # A certificate's layers know the gain only through ``inner``.
    gain = gain if goal.acyclic or len(path.trace) == 0 else 32 * goal.unit
    left = peel_cells(edge_start, members, most[:count], table.harper, inner, gain, goal)
    path.state[at.STEPS] -= 10 * (start[count] + len(members)) + 100 * left + 500
    if left == 0:
        return _PASSED
    return _FAILED if goal.acyclic else _ORIENT_COMPRESSED


@merged_kernel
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
    verdict = _peel_level(table, cells, level, scratch, room, sparse, path, goal)
    if verdict <= _PASSED:
        return verdict == _PASSED
    edge_start, members = edges_at(cells, level)
    count, compress = cells.sizes[level, 0], verdict == _ORIENT_COMPRESSED
    credit, most = scratch.no_credit[:count], scratch.most[:count]
    return cells_fit(edge_start, members, credit, most, table.harper, scratch.inner, compress, goal)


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
    place = scratch.place[path.state[at.DEPTH]]
    place[0], place[1], place[2], place[3] = level, 0, count, ranked
    path.state[at.STEPS] -= len(queue)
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
        path.state[at.STEPS] -= 5 * count * len(rows)


@inline_kernel
def _ring(depth: int, levels: int) -> int:
    """The remainder, which seldom needs a division."""
    return depth if depth < levels else depth % levels


@inline_kernel
def _add_corner(column: Ints, cube: CubeScratch, depth: int, path: Path) -> None:
    before, after = cube.corner[depth], cube.corner[depth + 1]
    path.state[at.STEPS] -= len(column) + cube.load.shape[1]
    for row in range(len(column)):
        after[row] = 2 * before[row] + np.uint16(column[row])


@merged_kernel
def _on_cube(cube: CubeScratch, depth: int, filled: bool, goal: Goal) -> bool:
    allowed = goal.allowed * UNIT // goal.unit
    return cube_fits(cube.corner[depth], filled, goal.acyclic, allowed, cube.load, cube.tilt)


@merged_kernel
def _bound(
    table: Table, cells: Cells, level: int, scratch: Scratch, dropped: int, path: Path, goal: Goal
) -> bool:
    """Whether a bound closes this node. If not, its rows are thinned and its points ranked."""
    most, key, place = scratch.most, scratch.key[level], scratch.place[path.state[at.DEPTH]]
    room, count, traced = goal.n - path.state[at.DEPTH], cells.sizes[level, 0], len(path.trace) > 0
    is_ranked = dropped >= 0 and place[0] == level and place[3]
    if is_ranked:
        for cell in range(count):
            most[cell] = 1
        path.state[at.STEPS] -= 10 * cells.start[level, count]
        # With the same rows, the bound would seldom be any lower than it was.
        if not (thin(cells, level, most, table.columns, path, key, scratch.seen) or traced):
            return False
    closed = _passes(table, cells, level, scratch, room, NO, path, goal)
    if not (closed or is_ranked):
        _line_up(table, cells, level, path, scratch, YES)
        closed = _passes(table, cells, level, scratch, room, YES, path, goal)
    count_bound(path, closed)
    if not closed:
        # The checker has all cells, so it might not confirm a bound on the live ones.
        for cell in range(count if traced else 0):
            most[cell] = 1
        thin(cells, level, most, table.columns, path, key, scratch.seen)
    return closed


@merged_kernel
def _fill(
    table: Table,
    cells: Cells,
    scratch: Scratch,
    cube: CubeScratch | None,
    on_cube: bool,
    path: Path,
    goal: Goal,
) -> int:
    """Try the fillers from the cursor on, until all pass, one is suspect, or the steps run out."""
    state, columns, depth = path.state, table.columns, path.state[at.DEPTH]
    level, spare, built = depth % len(cells.sizes), (depth + 1) % len(cells.sizes), False
    while state[at.CURSOR] < len(columns):
        filler = state[at.CURSOR]
        state[at.CURSOR] += 1
        if path.times[filler]:
            continue
        passed = False
        if cube is not None and on_cube:
            _add_corner(columns[filler], cube, depth, path)
            passed = _on_cube(cube, depth + 1, YES, goal)
        if not passed:
            if not built:
                # A filler may be a point that was dropped, and then tells merged rows apart again.
                level, spare = whole_cells(cells, columns, path.taken[:depth], level, spare)
                state[at.STEPS] -= 10 * columns.shape[1] * depth
                built = True
            split(cells, level, spare, columns, filler, NO, NO)
            if not _passes(table, cells, spare, scratch, ZERO, NO, path, goal):
                return at.SUSPECT
        state[at.SOLVED] += 1
        if state[at.STEPS] <= 0:
            return at.PAUSED
    return at.CLOSED


@lean_kernel
def walk(
    table: Table, cells: Cells, path: Path, scratch: Scratch, cube: CubeScratch | None, goal: Goal
) -> int:
    """Close nodes until none is left, the steps run out, or a suspect is reached.

    The suspect is the points taken, with the filler ``CURSOR − 1`` if the scope calls for one.
    Depth d has the level d modulo their number, and the walk pauses before it would reuse one.
    With more than two labels there is no ``cube``, and its code is then not compiled.
    """
    state, taken, columns = path.state, path.taken, table.columns
    levels, (points, rows), corners = len(cells.sizes), columns.shape, 0
    if cube is not None:
        corners = cube.load.shape[1]
    shallowest = 0
    for move in path.moves[: state[at.FIXED]]:
        shallowest += int(move >= 0)
    start_cells(cells, ZERO)
    # The depths up to which levels and corners are valid; the point last dropped, or −1 going down.
    built, cornered, dropped = ZERO, ZERO, -ONE
    while state[at.STEPS] > 0 and state[at.TRACED] + 2 < max(len(path.trace), 3):
        depth = state[at.DEPTH]
        if depth - shallowest + 2 > levels:
            break
        level, room, place = _ring(depth, levels), goal.n - depth, scratch.place[depth]
        image = earlier_image(path) if dropped < 0 and len(path.symmetries) else -1
        state[at.STEPS] -= 20
        is_last = room == 0 or state[at.SUPPLY] == 0
        is_sample = room == 0 or goal.scope == at.UP_TO
        leaf = 0
        if state[at.SUPPLY] < room and (goal.scope == at.DISTINCT or (room == 1 and not is_sample)):
            leaf = at.NO_SAMPLE
        elif image >= 0:
            leaf = at.SYMMETRY - image
        elif is_last and is_sample and state[at.CURSOR]:
            leaf = at.BOUNDED

        alive = cells.start[_ring(built, levels), cells.sizes[_ring(built, levels), 0]]
        on_cube, tested = 0 < corners <= 32 * alive, False
        if leaf == 0 and is_last:
            # A set that needs no more than α spares its fillers.
            tested = is_sample or (goal.prunes > 0 and state[at.CURSOR] == 0)
            if cube is not None and on_cube:
                while cornered < depth:
                    _add_corner(columns[taken[cornered]], cube, cornered, path)
                    cornered += 1
                if tested and _on_cube(cube, depth, NO, goal):
                    leaf, tested = at.BOUNDED, False
                    state[at.SOLVED] += 1
            # Where the cube takes the fillers, they cost less than the graph of the set.
            tested = tested and (is_sample or not on_cube or len(path.trace) > 0)
        elif leaf == 0 and goal.prunes:
            if dropped >= 0 and place[0] == level and place[3] and path.times[dropped] == 0:
                for row in cells.rows[level][: cells.start[level, cells.sizes[level, 0]]]:
                    scratch.key[level, row] -= table.salt[dropped] * columns[dropped, row]
            cost = (200 + 6 * min(state[at.SUPPLY], points)) * alive
            choices = state[at.SUPPLY] + (0 if goal.scope == at.DISTINCT else room)
            leaf_cost = rows + corners if on_cube else 30 * alive
            if len(path.trace):
                leaf_cost += at.RECORDED_LEAF * rows
            tested = worth_a_bound(path, choices, room, cost, leaf_cost)

        while built < (depth if tested else shallowest):
            old, new, point = _ring(built, levels), _ring(built + 1, levels), taken[built] + ZERO
            built += 1
            split(cells, old, new, columns, point, YES, built < goal.n)
        if tested and not is_last:
            leaf = at.BOUNDED * _bound(table, cells, level, scratch, dropped, path, goal)
        elif tested and _passes(table, cells, level, scratch, ZERO, NO, path, goal):
            leaf = at.BOUNDED
            state[at.SOLVED] += 1
        elif leaf == 0 and is_last and is_sample:
            state[at.CURSOR] = 1
            return at.SUSPECT
        if leaf == 0 and is_last:
            ending = _fill(table, cells, scratch, cube, on_cube, path, goal)
            if ending != at.CLOSED:
                return ending
            leaf = at.FILLERS

        if leaf:
            dropped = move_on(path, leaf)
            if dropped < 0:
                return at.CLOSED
            built, cornered = min(built, state[at.DEPTH]), min(cornered, state[at.DEPTH])
            continue
        if place[0] < 0:
            _line_up(table, cells, level, path, scratch, NO)
        while not is_candidate(path, scratch.queue[place[0], place[1]]):
            place[1] += 1
        below = scratch.place[depth + 1]
        below[0], below[1], below[2], below[3] = place[0], place[1], place[2], 0
        take(path, scratch.queue[place[0], place[1]])
        dropped = -1
    return at.PAUSED
