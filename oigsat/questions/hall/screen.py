"""The inner loop of the sweep: pass over samples whose optimum is at most the best so far.

A sample is passed over only on a proof: an orientation of its graph, or of a prefix's graph with
room for the points still to come. Whatever is left goes back to the caller to be solved.
"""

import numpy as np

from oigsat.graphs.kernels.build import count_degrees, grid_distances, grid_members, list_incidences
from oigsat.graphs.kernels.peel import peel_below
from oigsat.graphs.kernels.rebalance import BALANCED, PAUSED, rebalance
from oigsat.graphs.kernels.shares import smooth, split_evenly
from oigsat.questions.hall.cube import MAX_POSITIONS, UNIT, cube_fits
from oigsat.questions.hall.refine import join_siblings, split_edges, split_vertices
from oigsat.questions.hall.samples import FILLED, advance, comes_first, precedes
from oigsat.support.arrays import Ints
from oigsat.support.jit import kernel

# A prefix is worth testing if it stands for at least this many samples.
_WORTHWHILE = 32


@kernel
def fits(
    edge_start: Ints, members: Ints, credit: Ints, allowed: int, unit: int, acyclic: bool
) -> bool:
    """Whether the fractional (or acyclic) optimum is at most ``allowed / unit``."""
    count = len(credit)
    if acyclic:
        margin = count_degrees(members, count)
        vertex_start, incident = list_incidences(edge_start, members, margin)
        live = np.empty(count, np.bool_)
        for vertex in range(count):
            live[vertex] = True
            margin[vertex] -= credit[vertex]
        gone_from, removed = np.zeros(len(edge_start), np.int32), np.empty(count, np.int32)
        threshold = allowed // unit + 1
        peeled, _ = peel_below(
            edge_start, members, vertex_start, incident, margin, live, gone_from, threshold, removed
        )
        return peeled == count
    share, load = split_evenly(edge_start, members, credit, unit)
    if load.sum() > allowed * count:
        return False
    for _ in range(4):
        if load.max() <= allowed:
            return True
        smooth(edge_start, members, share, load, unit, False)
    vertex_start, incident = list_incidences(edge_start, members, count_degrees(members, count))
    height = np.zeros(count, np.int32)
    while True:
        state = rebalance(
            edge_start, members, vertex_start, incident, share, load, allowed, height, len(members)
        )
        if state != PAUSED:
            return state == BALANCED


@kernel
def next_unscreened(
    choice: Ints, stop: Ints, shape: int, symmetries: Ints, twin: Ints, steps: int
) -> bool:
    """Move ``choice`` on to the first of an orbit. False at ``stop`` or out of steps."""
    level = 0
    while precedes(choice, stop) and steps > 0:
        while comes_first(choice, level, shape, symmetries, twin):
            level += 1
            if level == len(choice):
                return True
        steps -= (1 + len(symmetries)) * len(choice)
        level = advance(choice, level, shape, len(twin))
    return False


@kernel
def screen_agnostic(
    choice: Ints,
    stop: Ints,
    shape: int,
    symmetries: Ints,
    twin: Ints,
    steps: int,
    columns: Ints,
    labels: int,
    allowed: int,
    unit: int,
    acyclic: bool,
) -> tuple[bool, int]:
    """Move ``choice`` on to a sample above ``allowed / unit``. Returns whether one was found
    before ``stop`` and within ``steps``, and how many samples were passed over on their graphs."""
    members = grid_members(len(choice), labels)
    edge_start = np.empty(len(members) // labels + 1, np.int32)
    for edge in range(len(edge_start)):
        edge_start[edge] = edge * labels
    passed = 0
    while next_unscreened(choice, stop, shape, symmetries, twin, steps):
        credit = grid_distances(columns, choice, labels)
        if not fits(edge_start, members, credit, allowed, unit, acyclic):
            return True, passed
        passed += 1
        steps -= 4 * len(members) + columns.shape[1] * len(choice)
        advance(choice, len(choice) - 1, shape, len(twin))
    return False, passed


@kernel
def _many_completions(free_points: int, missing: int) -> bool:
    completions = 1.0
    for taken in range(min(missing, free_points - missing)):
        completions *= (free_points - taken) / (taken + 1)
        if completions >= _WORTHWHILE:
            return True
    return False


@kernel
def screen_realizable(
    choice: Ints,
    stop: Ints,
    shape: int,
    symmetries: Ints,
    twin: Ints,
    steps: int,
    columns: Ints,
    by_label: Ints,
    labels: int,
    allowed: int,
    unit: int,
    acyclic: bool,
    by_prefix: bool,
) -> tuple[bool, int, int]:
    """As ``screen_agnostic``; it also returns how many prefixes ruled out all their samples.

    A further point cuts the graph into parts of the prefix's graph, one per label, and joins them
    by edges of at most ``labels`` members. So it adds at most (labels − 1) / labels to the
    fractional optimum, and at most 1 to the acyclic one.
    """
    depth, (points, rows) = len(choice), columns.shape
    # Row d of these is about the first d points of the choice.
    vertex_of = np.zeros((depth + 1, rows), np.int32)
    corner = np.zeros((depth + 1, rows), np.uint16)
    vertices, edges = np.zeros(depth + 1, np.int64), np.zeros(depth + 1, np.int64)
    edge_start = np.empty((depth + 1, rows * depth // 2 + 1), np.int32)
    members = np.empty((depth + 1, rows * depth), np.int32)
    vertices[0], edge_start[0, 0] = 1, 0
    family, tally = np.empty((3, rows), np.int32), np.zeros((2, labels), np.int32)
    no_credit = np.zeros(rows, np.int32)

    on_cube = labels == 2 and not acyclic and depth <= MAX_POSITIONS and 1 << depth <= 32 * rows
    corners = 1 << depth if on_cube else 2
    load, tilt = np.empty((2, corners), np.int16), np.empty((depth, corners // 2), np.int16)
    gain = unit if acyclic else unit - unit // labels

    level, built, passed, cut = 0, 0, 0, 0
    while precedes(choice, stop) and steps > 0:
        steps -= (1 + len(symmetries)) * (level + 1)
        point, missing = choice[level], depth - 1 - level
        room = allowed - missing * gain
        done_with_prefix = not comes_first(choice, level, shape, symmetries, twin)
        if on_cube and not done_with_prefix:
            for row in range(rows):
                corner[level + 1, row] = 2 * corner[level, row] + np.uint16(columns[point, row])
            if missing == 0:
                steps -= rows + corners
                bound = allowed * UNIT // unit
                done_with_prefix = cube_fits(corner[depth], shape == FILLED, bound, load, tilt)
                passed += done_with_prefix
        free_points = points if shape == FILLED and level == 0 else points - 1 - point
        if not done_with_prefix and (
            missing == 0 or (by_prefix and room >= 0 and _many_completions(free_points, missing))
        ):
            for old in range(built, level + 1):
                added, new = choice[old], old + 1
                vertices[new] = split_vertices(
                    columns[added],
                    by_label[added],
                    vertex_of[old],
                    vertices[old],
                    vertex_of[new],
                    family,
                )
                edges[new] = split_edges(
                    edge_start[old, : edges[old] + 1],
                    members[old],
                    family,
                    tally,
                    edge_start[new],
                    members[new],
                )
                if shape != FILLED or old > 0:
                    edges[new] = join_siblings(
                        family, vertices[old], edges[new], edge_start[new], members[new]
                    )
            built = level + 1
            slots = edge_start[built, edges[built]]
            steps -= 8 * (rows + int(slots))
            done_with_prefix = fits(
                edge_start[built, : edges[built] + 1],
                members[built, :slots],
                no_credit[: vertices[built]],
                room,
                unit,
                acyclic,
            )
            if missing == 0 and not done_with_prefix:
                return True, passed, cut
            passed += done_with_prefix
            cut += done_with_prefix and missing > 0
        if done_with_prefix:
            level = advance(choice, level, shape, points)
            built = min(built, level)
        else:
            level += 1
    return False, passed, cut
