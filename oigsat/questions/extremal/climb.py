"""A tabu search for a large class of bounded Natarajan dimension. It proves nothing by itself."""

import math
import random
from functools import partial
from itertools import combinations

import numpy as np

from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.layout import products
from oigsat.questions.extremal.universe import Universe
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.waiting import wait_for

_MOST_CORNERS, _MOST_ROWS, _MOST_CELLS = 300_000, 100_000, 20_000_000
_MOVES_PER_LABELLING = 4
# Entries of arrays that all moves together may visit: a few seconds' worth.
_MOST_WORK = 10**9


def _tables(universe: Universe, points: int) -> tuple[Ints, Ints, Ints]:
    """The cells of each row, the cells of each box, and the boxes of each cell.

    A *cell* is a labelling of a set of that many points. Those of all sets are numbered in one run.
    """
    width, per_set = universe.list_size + 1, universe.labels**points
    sets = np.array(list(combinations(range(universe.points), points)))
    firsts = np.arange(len(sets)) * per_set
    cells = np.zeros((universe.count, len(sets)), np.int32)
    for point in sets.T:
        cells *= universe.labels
        cells += universe.layout.rows[:, point]
    boxes = firsts[:, None, None] + products(universe.labels, width, points)
    boxes = boxes.reshape(-1, width**points)
    boxes_of = boxes.ravel().argsort(kind="stable") // boxes.shape[1]
    return cells + firsts, boxes, boxes_of.reshape(len(sets) * per_set, -1)


def large_class(classes: Classes, deadline: Deadline) -> Member | None:
    """Add labellings while any fits; then drop one, which stays out for a few moves."""
    upper, count = classes.bounds("<"), classes.universe.count
    points = int(min(upper.get(name, classes.points) for name in ("natarajan", "ds"))) + 1
    width = classes.list_size + 1
    each = (math.comb(classes.labels, width) * width) ** points
    sets = math.comb(classes.points, points)
    is_small = count <= _MOST_ROWS and sets * each <= _MOST_CORNERS and sets * count <= _MOST_CELLS
    if not (classes.universe.is_plain and is_small and sets and each):
        return None
    try:
        cells, boxes, boxes_of = wait_for(partial(_tables, classes.universe, points), deadline)
    except OutOfTime:
        return classes.member([0])

    load, missing = np.zeros(len(boxes_of), int), np.full(len(boxes), boxes.shape[1])
    free_from, chosen, best = np.zeros(count), list[int](), [0]
    choose = random.Random(0)
    for move in range(min(_MOVES_PER_LABELLING * count, _MOST_WORK // (cells.size + boxes.size))):
        if deadline.expired:
            break
        last = np.zeros(len(boxes_of), bool)
        last[boxes[missing == 1]] = True
        fitting = np.flatnonzero(~(last & (load == 0))[cells].any(1) & (free_from <= move))
        if len(fitting):
            v, change = int(choose.choice(fitting)), 1
            chosen.append(v)
            free_from[v] = math.inf
        elif chosen:
            v, change = chosen.pop(choose.randrange(len(chosen))), -1
            free_from[v] = move + choose.randint(2, 8)
        else:
            continue
        load[cells[v]] += change
        # The cells that this move has filled or emptied.
        flipped = cells[v][load[cells[v]] == max(change, 0)]
        missing[boxes_of[flipped]] -= change
        best = max(best, chosen, key=len).copy()
    return classes.member(best)
