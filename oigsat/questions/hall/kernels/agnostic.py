"""The walk through the tree of agnostic samples."""

import numpy as np

from oigsat.graphs.kernels.build import count_degrees, grid_distances, grid_members, list_incidences
from oigsat.graphs.kernels.peel import peel_below
from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.kernels.bounds import Goal, fits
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
from oigsat.support.jit import kernel


@kernel
def least_credits(columns: Ints, taken: Ints, labels: int, room: int) -> int:
    """At most the sum of all credits, whichever ``room`` points join the ones taken."""
    count, words, width = labels ** len(taken), labels**room, len(taken) + room + 1
    # The rows at each distance from each labelling.
    near, line = np.zeros((count, width), np.int64), np.zeros(width, np.int64)
    for row in range(columns.shape[1]):
        cell = 0
        for point in taken:
            cell = cell * labels + int(columns[point, row])
        near[cell, 0] = min(near[cell, 0] + 1, words)
    stride = count
    for done in range(len(taken)):
        stride //= labels
        for block in range(0, count, stride * labels):
            for first in range(block, block + stride):
                for distance in range(done + 1):
                    line[distance] = 0
                    for cell in range(first, first + stride * labels, stride):
                        line[distance] += near[cell, distance]
                for cell in range(first, first + stride * labels, stride):
                    for distance in range(done, -1, -1):
                        near[cell, distance + 1] += line[distance] - near[cell, distance]
    credits = 0
    for cell in range(count):
        for _ in range(room):
            for distance in range(width - 1, 0, -1):
                near[cell, distance] += (labels - 1) * near[cell, distance - 1]
        uncovered = words
        for distance in range(width):
            uncovered -= int(near[cell, distance])
            credits += max(uncovered, 0)
    return credits


@kernel
def total_credit(columns: Ints, taken: Ints, labels: int) -> int:
    total = 0
    for credit in grid_distances(columns, taken, labels):
        total += int(credit)
    return total


@kernel
def _grid_fits(columns: Ints, taken: Ints, labels: int, allowed: int, goal: Goal) -> bool:
    if allowed < 0 or labels ** len(taken) * len(taken) > goal.largest:
        return False
    credit = grid_distances(columns, taken, labels)
    members = grid_members(len(taken), labels, np.empty(len(credit) * len(taken), np.int32))
    edge_start, count = np.zeros(len(members) // labels + 1, np.int32), len(credit)
    for edge in range(len(edge_start)):
        edge_start[edge] = edge * labels
    if not goal.acyclic:
        return fits(edge_start, members, credit, allowed, goal.unit)
    margin, live = count_degrees(members, count), np.zeros(count, np.bool_)
    vertex_start, incident = list_incidences(edge_start, members, margin)
    for vertex in range(count):
        live[vertex] = True
        margin[vertex] -= credit[vertex]
    gone_from, removed = np.zeros(len(edge_start), np.int32), np.zeros(count, np.int32)
    links, threshold = (edge_start, members, vertex_start, incident), allowed // goal.unit + 1
    return peel_below(links, margin, live, gone_from, threshold, removed)[0] == count


@kernel
def walk(columns: Ints, order: Ints, labels: int, enough: int, path: Path, goal: Goal) -> int:
    """As the realizable walk, with the points in a fixed ``order``.

    α suffices on a sample whose credits sum to ``enough``; with two labels, only on those.
    """
    state, by_mean = path.state, labels == 2 and not goal.acyclic
    gain = goal.unit if goal.acyclic else goal.unit - goal.unit // labels
    leaf_cost = goal.n * (columns.shape[1] + labels**goal.n * (2 if by_mean else 20))
    dropped = -1
    while state[at.STEPS] > 0 and state[at.TRACED] + 2 < max(len(path.trace), 3):
        depth = state[at.DEPTH]
        taken, room, leaf = path.taken[:depth], goal.n - depth, 0
        image = earlier_image(path) if dropped < 0 else -1
        state[at.STEPS] -= 20 + len(order)
        if state[at.SUPPLY] < room:
            leaf = at.NO_SAMPLE
        elif image >= 0:
            leaf = at.SYMMETRY - image
        elif room == 0:
            if not state[at.CURSOR]:
                state[at.STEPS] -= leaf_cost
                if not (
                    total_credit(columns, taken, labels) >= enough
                    if by_mean
                    else _grid_fits(columns, taken, labels, goal.allowed, goal)
                ):
                    state[at.CURSOR] = 1
                    return at.SUSPECT
                state[at.SOLVED] += 1
            leaf = at.BOUNDED
        elif dropped < 0 and goal.prunes and labels**depth * goal.n <= goal.largest:
            cost, choices = goal.n * (columns.shape[1] + labels**depth * 3 * goal.n), room - 1
            for point in order:
                choices += is_candidate(path, point)
            if worth_a_bound(path, choices, room, cost, leaf_cost):
                state[at.STEPS] -= cost
                closed = not goal.acyclic and least_credits(columns, taken, labels, room) >= enough
                # With two labels that is never weaker than the prefix bound; certificates have it.
                if not (closed or by_mean or len(path.trace)):
                    closed = _grid_fits(columns, taken, labels, goal.allowed - room * gain, goal)
                count_bound(path, closed)
                leaf = at.BOUNDED * closed
        if leaf:
            dropped = move_on(path, leaf)
            if dropped < 0:
                return at.CLOSED
            continue
        for point in order:
            if is_candidate(path, point):
                take(path, point)
                break
        dropped = -1
    return at.PAUSED
