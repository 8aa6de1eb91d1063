"""What a lazy formula leaves out. The engines add each only when a solution calls for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from oigsat.errors import InputError
from oigsat.questions.dimensions.measures import MEASURES, begun, measured
from oigsat.questions.dimensions.no_clash import NoClash
from oigsat.questions.extremal.clauses import TRUE
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.constraints import Constraints, Deferred
from oigsat.questions.extremal.layout import Layout, Row
from oigsat.questions.extremal.quantities import QUANTITIES, optimum
from oigsat.solvers.sat import SatSolver
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.run import Run

# From one projection of one solution.
_MOST_BOXES, _MOST_CORES = 2000, 8
CUT_KEYS = ("cuts", "shadow_cuts", "teachers", "rejected")


class Cut(NamedTuple):
    """These rows break a bound; with ``points``, their labels there break one on a dimension."""

    rows: Row
    points: Row = ()


@dataclass(frozen=True)
class Teacher:
    """Some points for each row of the universe. They teach any class in which no two clash."""

    sets: tuple[Row, ...]

    def chosen(self, points: int) -> Bools:
        table = np.zeros((len(self.sets), points), bool)
        for row, own in enumerate(self.sets):
            table[row, list(own)] = True
        return table


@dataclass(frozen=True)
class Rejected:
    """The class with just these rows has failed a test."""

    rows: Row


AnyCut = Cut | Teacher | Rejected


def _cores(cells: Layout, margin: int, deadline: Deadline) -> Iterator[list[int]]:
    core = cells.core(margin)
    while core.any():
        yield (found := np.flatnonzero(cells.minimal_core(margin, core, deadline)).tolist())
        core[found[0]] = False
        core = cells.core(margin, core)


def _too_rich(member: Member, deferred: list[Deferred], deadline: Deadline) -> Iterator[Cut]:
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


def _hard_to_teach(member: Member, deadline: Deadline) -> Iterator[Cut]:
    """A subclass whose rtd is too high. It is made minimal, as a short clause cuts off more."""
    most = member.classes.bounds("<")["rtd"]

    def hard_part(rows: Row) -> Row:
        hypotheses = member.classes.member(rows).hypotheses
        measuring = measured(MEASURES["rtd"], hypotheses, Run(deadline=deadline))
        if measuring.lower <= most < measuring.upper:
            raise OutOfTime
        if measuring.lower <= most:
            return ()
        assert measuring.bounds.refutation is not None
        return tuple(rows[h] for h in measuring.bounds.refutation.to_json()["rows"])

    hard = hard_part(member.labellings)
    for row in hard:
        if row in hard:
            hard = hard_part(tuple(other for other in hard if other != row)) or hard
    if hard:
        yield Cut(hard)


def _for_all_rows(rows: Ints, chosen: Bools, known: Row, size: int) -> Teacher:
    """Each set is filled up greedily, so as to clash with few of those that are already there."""
    is_done = np.zeros(len(rows), bool)
    is_done[list(known)] = True
    for row in [*known, *np.flatnonzero(~is_done).tolist()]:
        differs = rows != rows[row]
        clashing = is_done & ~(differs & (chosen | chosen[row])).any(1)
        while chosen[row].sum() < size:
            point = np.where(chosen[row], -1, differs[clashing].sum(0)).argmax()
            chosen[row, point] = True
            clashing &= ~differs[:, point]
        is_done[row] = True
    return Teacher(tuple(tuple(np.flatnonzero(own).tolist()) for own in chosen))


def _teachers(member: Member, size: int, deadline: Deadline) -> Iterator[Teacher]:
    """One whose sets of that size do not clash within the class, if there is one."""
    run, rows = Run(deadline=deadline), member.classes.universe.layout.rows
    question = NoClash(begun(MEASURES["nctd"], member.hypotheses, run))
    with SatSolver(run) as solver:
        values = solver.decide(question.model(), size, deadline)
    if values is not None:
        chosen = np.zeros(rows.shape, bool)
        chosen[list(member.labellings)] = question.chosen(values)
        yield _for_all_rows(rows, chosen, member.labellings, size)


def cuts_in(
    member: Member, encoding: Constraints, values: Ints, deadline: Deadline
) -> list[AnyCut]:
    """Some, if the class of a solution breaks a condition that the formula leaves out."""
    found: list[AnyCut] = [*_too_rich(member, encoding.deferred, deadline)]
    if not found and encoding.defers_rtd:
        found += _hard_to_teach(member, deadline)
    for premise, bound, _ in encoding.unteachable:
        if not found and (premise == TRUE or values[premise]):
            found += _teachers(member, bound - 1, deadline)
    if not found and encoding.needs_tests and member.broken(deadline):
        found.append(Rejected(member.labellings))
    return found


def in_stored_order(cuts: Iterable[AnyCut]) -> tuple[AnyCut, ...]:
    """As a reader will restore them."""
    return tuple(sorted(cuts, key=lambda cut: CUT_KEYS.index(_stored(cut)[0])))


def _stored(cut: AnyCut) -> tuple[str, list[Any]]:
    if isinstance(cut, Teacher):
        return "teachers", list(map(list, cut.sets))
    if isinstance(cut, Rejected):
        return "rejected", list(cut.rows)
    if cut.points:
        return "shadow_cuts", [list(cut.points), list(cut.rows)]
    return "cuts", list(cut.rows)


def cuts_to_json(cuts: Iterable[AnyCut]) -> dict[str, Any]:
    stored: dict[str, Any] = {"cuts": []}
    for key, entry in map(_stored, cuts):
        stored.setdefault(key, []).append(entry)
    return stored


def restored_cuts(classes: Classes, stored: dict[str, Any]) -> tuple[AnyCut, ...]:
    """From JSON that the checker has accepted. Each is measured again; any teacher is sound."""
    cuts = [Cut(tuple(rows)) for rows in stored.get("cuts", ())]
    cuts += [Cut(tuple(rows), tuple(points)) for points, rows in stored.get("shadow_cuts", ())]
    upper = classes.bounds("<")
    for rows, points in cuts:
        names = [name for name in upper if not points or QUANTITIES[name].is_dimension]
        member = rows and (classes.member(rows).on(points) if points else classes.member(rows))
        if not member or all(member.measure(name) <= upper[name] for name in names):
            raise InputError("a cut rules out a set that is not too dense")
    teachers = [Teacher(tuple(map(tuple, sets))) for sets in stored.get("teachers", ())]
    rejected = [Rejected(tuple(rows)) for rows in stored.get("rejected", ())]
    orbit = classes.universe.orbit
    for each in rejected:
        if np.isin(orbit, orbit[list(each.rows)]).sum() != len(set(each.rows)):
            raise InputError("a rejected class is not invariant")
        # Without symmetry breaking, the checker's verdict names these classes as exceptions.
        if classes.symmetry_breaking and not classes.member(each.rows).broken():
            raise InputError("a rejected class meets the conditions")
    return (*cuts, *teachers, *rejected)
