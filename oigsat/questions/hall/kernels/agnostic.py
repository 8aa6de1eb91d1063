"""The walk through the tree of agnostic samples."""

from typing import NamedTuple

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
from oigsat.support.jit import ZERO, kernel


class Grid(NamedTuple):
    """The class, over a number of ``labels`` that does not count the mark."""

    columns: Ints
    labels: int
    # Whether any cell is undefined, and the label that says so at each point, or −1.
    marked: int
    marks: Ints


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
def _credits(grid: Grid, taken: Ints) -> Ints:
    """Distances in the grid where the mark is a label, at the labellings without it."""
    labels = grid.labels
    distance = grid_distances(grid.columns, taken, labels + grid.marked)
    if not grid.marked:
        return distance
    for vertex in range(labels ** len(taken)):
        rest, place, stride = vertex, 0, 1
        for point in taken[::-1]:
            rest, label = divmod(rest, labels)
            place += stride * (label + int(0 <= grid.marks[point] <= label))
            stride *= labels + 1
        distance[vertex] = distance[place]
    return distance[: labels ** len(taken)]


@kernel
def _grid_fits(grid: Grid, taken: Ints, spared: int, goal: Goal) -> bool:
    """Whether the graph on these points keeps α with ``spared / unit`` to spare."""
    labels, allowed = grid.labels, goal.allowed - spared
    if allowed < 0 or float(labels + grid.marked) ** len(taken) * len(taken) > goal.largest:
        return False
    if labels <= goal.heads:
        return True
    credit = _credits(grid, taken)
    members = grid_members(len(taken), labels, np.empty(len(credit) * len(taken), np.int32))
    edge_start, count = np.zeros(len(members) // labels + 1, np.int32), len(credit)
    for edge in range(len(edge_start)):
        edge_start[edge] = edge * labels
    if not goal.acyclic:
        less = Goal(goal.scope, goal.n, allowed, goal.unit, ZERO, goal.heads, ZERO, goal.largest)
        return fits(edge_start, members, credit, less)
    margin, live = count_degrees(members, count), np.zeros(count, np.bool_)
    vertex_start, incident = list_incidences(edge_start, members, margin)
    for vertex in range(count):
        live[vertex] = True
        margin[vertex] -= credit[vertex]
    gone_from = np.full(len(edge_start), goal.heads - 1, np.int32)
    removed = np.zeros(count, np.int32)
    links, threshold = (edge_start, members, vertex_start, incident), allowed // goal.unit + 1
    return peel_below(links, margin, live, gone_from, threshold, removed)[0] == count


@kernel
def walk(grid: Grid, order: Ints, enough: int, path: Path, goal: Goal) -> int:
    """As the realizable walk, with the points in a fixed ``order``.

    α suffices on a sample whose credits sum to ``enough``; with two labels, only on those.
    """
    state, columns, labels = path.state, grid.columns, grid.labels
    covers = not (goal.acyclic or grid.marked)
    by_mean = covers and labels == 2 and goal.heads == 1
    gain = goal.unit if goal.acyclic else max(goal.unit - goal.heads * goal.unit // labels, 0)
    leaf_cost = goal.n * (columns.shape[1] + labels**goal.n * (2 if by_mean else 20))
    dropped, recorded = -1, at.RECORDED_LEAF * columns.shape[1] if len(path.trace) else 0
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
                    else _grid_fits(grid, taken, ZERO, goal)
                ):
                    state[at.CURSOR] = 1
                    return at.SUSPECT
                state[at.SOLVED] += 1
            leaf = at.BOUNDED
        elif dropped < 0 and goal.prunes and labels**depth * goal.n <= goal.largest:
            cost, choices = goal.n * (columns.shape[1] + labels**depth * 3 * goal.n), room - 1
            for point in order:
                choices += is_candidate(path, point)
            if worth_a_bound(path, choices, room, cost, leaf_cost + recorded):
                state[at.STEPS] -= cost
                closed = covers and least_credits(columns, taken, labels, room) >= enough
                # With two labels that is never weaker than the prefix bound.
                if not (closed or by_mean):
                    closed = _grid_fits(grid, taken, room * gain, goal)
                count_bound(path, closed)
                leaf = at.BOUNDED if closed else 0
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
