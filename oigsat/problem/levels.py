"""ψ in a model: a whole *level*, and a fractional part of which only the order matters.

encodings/weighted.md proves that this loses nothing.
"""

from collections.abc import Callable
from fractions import Fraction
from math import lcm
from typing import NamedTuple, Self

import numpy as np

from oigsat.errors import EngineError
from oigsat.model.constraints import Groups, Model, Order
from oigsat.problem import pools
from oigsat.problem.cases import Cases
from oigsat.problem.formula import Demands
from oigsat.problem.layout import Layout
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Floats, Ints, lexicographic_keys
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct


def largest_training_loss(cases: Cases) -> int:
    """In steps."""
    return (cases.n - 1) * cases.scoring.largest_loss


def widened(demands: Demands, deadline: Deadline) -> Demands:
    """With pools that hold every row which some ψ lets win."""
    return [
        (pools.by_score(cases, largest_training_loss(cases), deadline), bound)
        for cases, bound in demands
    ]


def _windows(layout: Layout, scoring: Scoring) -> int:
    """How many times the largest mean training loss a ψ may need to span."""
    points = 1 if layout.sees_test_point else len(scoring.hypotheses.points)
    if scoring.one_pick_answers_all:
        return 1
    return max(min(points * min(scoring.list_size, 2), len(scoring.hypotheses) - 1), 1)


class Grid(NamedTuple):
    """A mean training loss of one step is ``unit`` levels, each worth ``level``."""

    unit: int
    level: Fraction
    # The highest level that is needed.
    top: int

    @classmethod
    def of(cls, layout: Layout, demands: Demands, windows: int | None = None) -> Self:
        scoring = demands[0][0].scoring
        unit = lcm(*(max(cases.n - 1, 1) for cases, _ in demands))
        windows = _windows(layout, scoring) if windows is None else windows
        top = unit * scoring.largest_loss * windows + 1
        require_within("max_formula_size", top * len(scoring.hypotheses), "the formula")
        return cls(unit, Fraction(scoring.step) / unit, top)

    def step_at(self, cases: Cases) -> int:
        """The levels in one step of total training loss at this size."""
        return self.unit // max(cases.n - 1, 1)


class Duels(NamedTuple):
    """Each claims that ψ(winner) < ψ(rival) + lead, in levels."""

    winner: Ints
    rival: Ints
    lead: Ints

    def take(self, places: Ints) -> "Duels":
        return Duels(*(each[places] for each in self))

    def distinct(self) -> tuple["Duels", Ints]:
        """Each once, in increasing order; and the place of each of these among those."""
        columns = np.array((self.winner, self.rival, self.lead - self.lead.min()))
        first, number = distinct(lexicographic_keys(columns))
        return self.take(first), number

    def reversed(self) -> "Duels":
        """Their negations, if nothing ties."""
        return Duels(self.rival, self.winner, -self.lead)


def rungs(ladders: Ints) -> Groups:
    """Clauses by which each variable in a row implies the one before it."""
    return Groups.of_rows(np.stack((-ladders[:, 1:], ladders[:, :-1]), -1).reshape(-1, 2))


class Levels:
    """The levels of some items. ``before`` says of a duel that its winner has the smaller part."""

    def __init__(
        self, model: Model, grid: Grid, count: int, item: Callable[[int], str], at: str
    ) -> None:
        self._model, self._grid, self._item, self._at, top = model, grid, item, at, grid.top

        def meaning(index: int) -> str:
            return f"psi of {item(index // top)}{at} >= {(index % top + 1) * grid.level}"

        self._reached = model.add_variables(f"levels{at}", count * top, meaning).reshape(count, top)

    def fix_one(self, duels: Duels, before: Ints) -> None:
        """Adding a constant to ψ changes nothing, so one ψ may be whole, and the least below 1."""
        model, reached, whole = self._model, self._reached, np.bincount(duels.winner).argmax()
        leading = np.union1d(before[duels.winner == whole], -before[duels.rival == whole])
        model.add_clauses(Groups.of_rows(leading[:, None]))
        model.add_clauses(Groups.of_rows(-reached[None, :, 0]))
        model.add_clauses(rungs(reached))

    def fix_least(self, duels: Duels, before: Ints) -> None:
        """In place of ``fix_one``: the least ψ is 0. A solver then needs fewer conflicts."""
        model, reached = self._model, self._reached
        least = model.add_variables("least", len(reached), lambda i: f"psi of {self._item(i)} is 0")
        model.add_clauses(Groups.of_rows(least[None]))
        first = distinct(before)[0]
        winner, rival, before = duels.winner[first], duels.rival[first], before[first]
        for pair in ((least, -reached[:, 0]), (least[winner], before), (least[rival], -before)):
            model.add_clauses(Groups.of_rows(np.column_stack((-pair[0], pair[1]))))
        model.add_clauses(rungs(reached))

    def variables_for(self, duels: Duels) -> Ints:
        def meaning(i: int) -> str:
            one, other, lead = (
                self._item(duels.winner[i]),
                self._item(duels.rival[i]),
                duels.lead[i],
            )
            margin = f"{'-' if lead < 0 else '+'} {abs(int(lead)) * self._grid.level}"
            return f"psi of {one}{self._at} < psi of {other} {margin}"

        return self._model.add_variables(f"beats{self._at}", len(duels.lead), meaning)

    def enforce(self, won: Ints, duels: Duels, before: Ints) -> None:
        """Each literal of ``won`` implies its duel."""
        (winner, rival, lead), top = duels, self._grid.top
        require_within("max_formula_size", 8 * len(won) * (top + 1), "the formula")
        # If the winner has level j, its rival has j − lead; one more if the rival is first.
        padded = np.pad(self._reached, ((0, 0), (1, 1)))
        each, j, later = np.indices((len(won), top + 1, 2)).reshape(3, -1)
        needed = j - lead[each] + later
        each, j, later, needed = (a[needed > 0] for a in (each, j, later, needed))
        reached = padded[rival[each], np.minimum(needed, top + 1)]
        unless_first = np.where(later, before[each], 0)
        table = np.column_stack((-won[each], -padded[winner[each], j], unless_first, reached))
        self._model.add_clauses(Groups.of_nonzero(table))

    def whole_parts(self, values: Ints) -> Ints:
        return np.asarray((values[self._reached] != 0).sum(axis=1))


def fractional_parts(order: Order, values: Ints) -> Floats:
    """Distinct numbers in [0, 1) that are in the order of a solution."""
    if (depth := order.depths(values)).min() < 0:
        raise EngineError("the solver's order of the hypotheses has a cycle")
    return np.asarray(depth.argsort(kind="stable").argsort() / len(depth))
