"""The kinds that minimize the training loss plus ψ: ``weighted-global`` and ``weighted-local``.

encodings/weighted.md proves the formula right.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from oigsat.errors import LimitError
from oigsat.problem import pools
from oigsat.problem.cases import Cases, Key
from oigsat.problem.choices import Choices
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.duels import BY_DUELS, DuelFormula
from oigsat.problem.family import Family
from oigsat.problem.formula import BY_PICKS, Demands, member_text
from oigsat.problem.kind import Encoder, Kind
from oigsat.problem.kinds.ordered import OrderFormula
from oigsat.problem.layout import Layout
from oigsat.problem.levels import (
    Duels,
    Grid,
    Levels,
    fractional_parts,
    largest_training_loss,
    widened,
)
from oigsat.problem.psi import Psi
from oigsat.problem.raising import AgainstPsi
from oigsat.problem.rules import Rule
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Bools, Floats, Ints
from oigsat.support.deadline import Deadline

# A local search moves ψ through no more levels than this.
_MOST_LEVELS = 100


def _in_row_order(layout: Layout, cases: Cases) -> dict[Key, Floats]:
    rows = len(cases.hypotheses)
    return {key: np.arange(rows) / rows for key in layout.every_key(len(cases.hypotheses.points))}


def _psi(layout: Layout, values: Mapping[Key, Floats], cases: Cases) -> Psi:
    """Where 1 among the values is one step of training loss at the size of these cases."""
    return Psi.of_levels(layout, values, Fraction(cases.scoring.step) / max(cases.n - 1, 1))


class _PsiFormula(OrderFormula):
    """A pick beats its rivals in training loss plus ψ."""

    def __init__(self, layout: Layout, demands: Demands, deadline: Deadline) -> None:
        self._grid = Grid.of(layout, demands)
        self._levels: dict[Key, Levels] = {}
        super().__init__(layout, widened(demands, deadline), deadline)

    def _scale(self, cases: Cases) -> int:
        return self._grid.step_at(cases)

    def _beats(self, key: Key, winner: Ints, rival: Ints, lead: Ints) -> tuple[Ints, Bools]:
        """Literals that imply ψ(winner) < ψ(rival) + lead."""
        cases, count = self._cases, len(self._cases.hypotheses)
        duels, number = Duels(winner, rival, lead).distinct()
        before = self._before(key, duels.winner, duels.rival)
        at = "".join(f" at {cases.hypotheses.points[x]}" for x in key)
        levels = Levels(self.model, self._grid, count, partial(member_text, cases), at)
        levels.fix_one(duels, before)
        won = levels.variables_for(duels)
        levels.enforce(won, duels, before)
        self._levels[key] = levels
        return won[number], np.ones(len(number), np.bool_)

    def rule(self, values: Ints) -> Rule:
        psi = _in_row_order(self._layout, self._cases)
        for key, levels in self._levels.items():
            psi[key] = levels.whole_parts(values) + fractional_parts(self._orders[key], values)
        return Psi.of_levels(self._layout, psi, self._grid.level)


class _Weighted(Kind):
    soft = True

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        """Who competes depends on how far ψ spreads, so each ψ finds its own pools."""
        return cases

    def narrowed(self, cases: Cases, deadline: Deadline) -> Iterator[Cases]:
        """A ψ that spans few levels is a smaller search, and with one level it is an order."""
        deepest = min(largest_training_loss(cases), _MOST_LEVELS)
        with suppress(LimitError):
            for depth in sorted({0, min(1, deepest), deepest}):
                yield pools.by_score(cases, depth, deadline)

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        if scoring.list_size > 1:
            return {BY_PICKS: _PsiFormula}
        return {BY_PICKS: _PsiFormula, BY_DUELS: partial(DuelFormula, Family(soft=True))}

    def first_rule(self, cases: Cases) -> Rule:
        return _psi(self.layout, _in_row_order(self.layout, cases), cases)

    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        return AgainstPsi(wishes, deadline)

    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        key, member = choices.key[choices.entries[0]], choices.picked[choices.entries[0], 0]
        psi = _in_row_order(self.layout, choices.cases)
        for number, each in enumerate(self.layout.keys(choices.cases)):
            psi[each][member[key == number]] = value[key == number]
        return _psi(self.layout, psi, choices.cases)

    def adopted(self, rule: Rule, cases: Cases) -> Rule:
        """An order is a ψ below one step of training loss, at this size and the smaller ones."""
        if isinstance(rule, Psi) and rule.layout == self.layout:
            return rule
        psi, rows = _in_row_order(self.layout, cases), range(len(cases.hypotheses))
        if isinstance(rule, Psi):
            return Psi(
                self.layout, dict.fromkeys(psi, rule.table[()]), denominator=rule.denominator
            )
        for key, values in psi.items():
            listed = rule.table.get(key if rule.layout.sees_test_point else (), [])
            values[list(dict.fromkeys([*listed, *rows]))] = values.copy()
        return _psi(self.layout, psi, cases)


class WeightedGlobal(_Weighted):
    name, layout = "weighted-global", Layout()
    at_least, at_least_by_one_pick = ("weighted-local",), ("proper",)


class WeightedLocal(_Weighted):
    name, layout, at_least = "weighted-local", Layout(sees_test_point=True), ("optimal",)
