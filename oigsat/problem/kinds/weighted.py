"""The kinds that minimize the training loss plus ψ: ``weighted-global`` and ``weighted-local``.

encodings/weighted.md proves the formula right.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import lcm

import numpy as np

from oigsat.errors import LimitError
from oigsat.model.constraints import Groups
from oigsat.problem import pools
from oigsat.problem.cases import Cases, Key
from oigsat.problem.choices import Choices
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.formula import BY_PICKS, Demands, member_text
from oigsat.problem.kind import Encoder, Kind
from oigsat.problem.kinds.ordered import OrderFormula
from oigsat.problem.layout import Layout
from oigsat.problem.psi import Psi
from oigsat.problem.raising import AgainstPsi
from oigsat.problem.rules import Rule
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Bools, Floats, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# A local search moves ψ through no more levels than this.
_MOST_LEVELS = 100


def _deepest(cases: Cases) -> int:
    """The largest training loss, in steps."""
    return (cases.n - 1) * cases.scoring.largest_loss


def _in_row_order(layout: Layout, cases: Cases) -> dict[Key, Floats]:
    rows = len(cases.hypotheses)
    return {key: np.arange(rows) / rows for key in layout.every_key(len(cases.hypotheses.points))}


def _psi(layout: Layout, values: Mapping[Key, Floats], cases: Cases) -> Psi:
    """Where 1 among the values is one step of training loss at the size of these cases."""
    return Psi.of_levels(layout, values, Fraction(cases.scoring.step) / max(cases.n - 1, 1))


def _windows(layout: Layout, scoring: Scoring) -> int:
    """How many times the largest mean training loss a ψ may need to span."""
    points = 1 if layout.sees_test_point else len(scoring.hypotheses.points)
    if scoring.one_pick_answers_all:
        return 1
    return max(min(points * min(scoring.list_size, 2), len(scoring.hypotheses) - 1), 1)


class _PsiFormula(OrderFormula):
    """ψ is a whole *level* and a fractional part, of which only the order matters."""

    def __init__(self, layout: Layout, demands: Demands, deadline: Deadline) -> None:
        scoring = demands[0][0].scoring
        # The levels in a mean training loss of one step, and in the largest.
        self._unit = lcm(*(max(cases.n - 1, 1) for cases, _ in demands))
        self._reach = self._unit * scoring.largest_loss
        self._top = self._reach * _windows(layout, scoring) + 1
        require_within("max_formula_size", self._top * len(scoring.hypotheses), "the formula")
        self._levels: dict[Key, Ints] = {}
        widened = [(pools.by_score(c, _deepest(c), deadline), bound) for c, bound in demands]
        super().__init__(layout, widened, deadline)

    def _scale(self, cases: Cases) -> int:
        return self._unit // max(cases.n - 1, 1)

    def _beats(self, key: Key, winner: Ints, rival: Ints, lead: Ints) -> tuple[Ints, Bools]:
        """Literals that imply ψ(winner) < ψ(rival) + lead."""
        cases, model, top, reach = self._cases, self.model, self._top, self._reach
        count, at = len(cases.hypotheses), "".join(f" at {cases.hypotheses.points[x]}" for x in key)
        over = Fraction(self._unit, cases.scoring.step)
        first, duel = np.unique((winner * count + rival) * (2 * reach + 1) + lead, True, True)[1:]
        winner, rival, lead = winner[first], rival[first], lead[first]

        def level(index: int) -> str:
            return f"psi of {member_text(cases, index // top)}{at} >= {(index % top + 1) / over}"

        def beats(i: int) -> str:
            one, other = (member_text(cases, each[i]) for each in (winner, rival))
            sign = "-" if lead[i] < 0 else "+"
            return f"psi of {one}{at} < psi of {other} {sign} {abs(int(lead[i])) / over}"

        before = self._before(key, winner, rival)
        levels = model.add_variables(f"levels{at}", count * top, level).reshape(count, top)
        self._levels[key] = levels
        # Adding a constant to ψ changes nothing, so one ψ may be whole, and the least below 1.
        whole = np.bincount(winner).argmax()
        leading = np.union1d(before[winner == whole], -before[rival == whole])
        model.add_clauses(Groups.of_rows(leading[:, None]))
        model.add_clauses(Groups.of_rows(-levels[None, :, 0]))
        rungs = np.stack((-levels[:, 1:], levels[:, :-1]), -1).reshape(-1, 2)
        model.add_clauses(Groups.of_rows(rungs))
        won = model.add_variables(f"beats{at}", len(winner), beats)
        require_within("max_formula_size", 8 * len(won) * (top + 1), "the formula")
        # If the winner has level j, its rival has j − lead; one more if the rival is first.
        padded = np.pad(levels, ((0, 0), (1, 1)))
        each, j, later = np.indices((len(won), top + 1, 2)).reshape(3, -1)
        needed = j - lead[each] + later
        each, j, later, needed = (a[needed > 0] for a in (each, j, later, needed))
        reached = padded[rival[each], np.minimum(needed, top + 1)]
        unless_first = np.where(later, before[each], 0)
        table = np.column_stack((-won[each], -padded[winner[each], j], unless_first, reached))
        model.add_clauses(Groups.of_nonzero(table))
        return won[duel], np.ones(len(duel), np.bool_)

    def rule(self, values: Ints) -> Rule:
        psi = _in_row_order(self._layout, self._cases)
        for key, levels in self._levels.items():
            rank = self._depths(key, values).argsort(kind="stable").argsort()
            psi[key] = (values[levels] != 0).sum(axis=1) + rank / len(rank)
        return Psi.of_levels(self._layout, psi, Fraction(self._cases.scoring.step) / self._unit)


class _Weighted(Kind):
    soft = True

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        """Who competes depends on how far ψ spreads, so each ψ finds its own pools."""
        return cases

    def narrowed(self, cases: Cases, deadline: Deadline) -> Iterator[Cases]:
        """A ψ that spans few levels is a smaller search, and with one level it is an order."""
        deepest = min(_deepest(cases), _MOST_LEVELS)
        with suppress(LimitError):
            for depth in sorted({0, min(1, deepest), deepest}):
                yield pools.by_score(cases, depth, deadline)

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        return {BY_PICKS: _PsiFormula}

    def first_rule(self, cases: Cases) -> Rule:
        return _psi(self.layout, _in_row_order(self.layout, cases), cases)

    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        return AgainstPsi(wishes, deadline)

    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        key, member = choices.key[choices.entries[0]], choices.picked[choices.entries[0], 0]
        psi = _in_row_order(self.layout, choices.cases)
        for number, each in enumerate(self.layout.keys(choices.cases)[0]):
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
