"""Sets that break an upper bound. The engines forbid each only when a solution holds it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from oigsat.errors import InputError
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.constraints import Deferred
from oigsat.questions.extremal.layout import Layout, Row
from oigsat.questions.extremal.quantities import QUANTITIES, optimum
from oigsat.support.deadline import NEVER, Deadline

# From one projection of one solution.
_MOST_BOXES, _MOST_CORES = 2000, 8


class Cut(NamedTuple):
    """These rows break a bound; with ``points``, their labels there break one on a dimension."""

    rows: Row
    points: Row = ()


def _cores(cells: Layout, margin: int, deadline: Deadline) -> Iterator[list[int]]:
    core = cells.core(margin)
    while core.any():
        yield (found := np.flatnonzero(cells.minimal_core(margin, core, deadline)).tolist())
        core[found[0]] = False
        core = cells.core(margin, core)


def cuts_in(member: Member, deferred: list[Deferred], deadline: Deadline) -> Iterator[Cut]:
    """Some, if the class breaks a bound that the formula leaves out."""
    numbers, classes = np.array(member.labellings), member.classes
    layout, any_found = classes.universe.layout.only(numbers) if deferred else None, False
    for points, margin in deferred:
        assert layout is not None
        deadline.check()
        cells, fibres = layout.project(points)
        sets = cells.boxes(deadline) if margin is None else _cores(cells, margin, deadline)
        for broken in islice(sets, _MOST_BOXES if margin is None else _MOST_CORES):
            any_found, rows = True, tuple(numbers[fibres[broken, 0]].tolist())
            yield Cut(rows, points if len(points) < classes.points else ())
    most = classes.bounds("<").get("alpha")
    if not any_found and most is not None and member.measure("alpha", deadline) > most:
        dense: Any = optimum(member.hypotheses, classes.list_size, False, NEVER).refutation
        yield Cut(tuple(member.labellings[v] for v in dense.vertices))


def cuts_to_json(cuts: Iterable[Cut]) -> dict[str, Any]:
    stored: dict[str, Any] = {"cuts": []}
    for rows, points in cuts:
        entry = [list(points), list(rows)] if points else list(rows)
        stored.setdefault("shadow_cuts" if points else "cuts", []).append(entry)
    return stored


def restored_cuts(classes: Classes, stored: dict[str, Any]) -> tuple[Cut, ...]:
    """From JSON that the checker has accepted. Each is measured again."""
    cuts = [Cut(tuple(rows)) for rows in stored.get("cuts", ())]
    cuts += [Cut(tuple(rows), tuple(points)) for points, rows in stored.get("shadow_cuts", ())]
    upper = classes.bounds("<")
    for rows, points in cuts:
        names = [name for name in upper if not points or QUANTITIES[name].is_dimension]
        member = rows and (classes.member(rows).on(points) if points else classes.member(rows))
        if not member or all(member.measure(name) <= upper[name] for name in names):
            raise InputError("a cut rules out a set that is not too dense")
    return tuple(cuts)
