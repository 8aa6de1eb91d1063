"""A tabu search for a large class of bounded Natarajan dimension. It proves nothing by itself."""

import math
import random
from itertools import combinations

import numpy as np

from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.layout import products
from oigsat.support.deadline import Deadline

_MOST_CORNERS, _MOST_ROWS = 300_000, 100_000
_MOVES_PER_LABELLING = 4
# Entries of arrays that all moves together may visit: a few seconds' worth.
_MOST_WORK = 10**9


def large_class(classes: Classes, deadline: Deadline) -> Member | None:
    """Add labellings while any fits; then drop one, which stays out for a few moves."""
    upper, count = classes.bounds("<"), classes.universe.count
    points = int(min(upper.get(name, classes.points) for name in ("natarajan", "ds"))) + 1
    width = classes.list_size + 1
    each = (math.comb(classes.labels, width) * width) ** points
    corners = math.comb(classes.points, points) * each
    if not (classes.universe.is_plain and 0 < corners <= _MOST_CORNERS and count <= _MOST_ROWS):
        return None
    # The labellings of all projections are numbered in one run: the cells.
    sets = combinations(range(classes.points), points)
    members = np.concatenate([classes.universe.layout.project(some)[1] for some in sets])
    cells = (members.ravel().argsort(kind="stable") // members.shape[1]).reshape(count, -1)
    firsts = np.arange(0, len(members), classes.labels**points)[:, None, None]
    boxes = (firsts + products(classes.labels, width, points)).reshape(-1, width**points)
    boxes_of = (boxes.ravel().argsort(kind="stable") // boxes.shape[1]).reshape(len(members), -1)

    load, missing = np.zeros(len(members), int), np.full(len(boxes), boxes.shape[1])
    free_from, chosen, best = np.zeros(count), list[int](), [0]
    choose = random.Random(0)
    for move in range(min(_MOVES_PER_LABELLING * count, _MOST_WORK // (cells.size + boxes.size))):
        if deadline.expired:
            break
        last = np.zeros(len(members), bool)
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
        missing[boxes_of[cells[v][load[cells[v]] == (change > 0)]]] -= change
        best = max(best, chosen, key=len).copy()
    return classes.member(best)
