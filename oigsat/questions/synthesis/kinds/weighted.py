"""The kinds that minimize loss + ψ over the whole class: ``weighted-global`` and ``-local``.

Counted in units of the loss, a ψ is a whole *level* for each hypothesis, and an order of their
fractional parts. encodings/weighted.md has the proofs.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import lcm
from types import MappingProxyType

import numpy as np

from oigsat.errors import LimitError
from oigsat.model.constraints import Groups
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.choices import choices_of
from oigsat.questions.synthesis.encoding import BY_PICKS, LearnerModel, row_text
from oigsat.questions.synthesis.evidence import MeasuredRule, Rule
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kind import Key
from oigsat.questions.synthesis.kinds.picking import Proper
from oigsat.questions.synthesis.kinds.ranking import Ranking
from oigsat.questions.synthesis.kinds.uncoupled import AllGraphs
from oigsat.questions.synthesis.psi import Psi
from oigsat.questions.synthesis.turns import by_picks
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within


class _PsiModel(LearnerModel):
    def __init__(
        self, kind: "_Weighted", demands: Sequence[tuple[Cases, int | None]], deadline: Deadline
    ) -> None:
        self._unit = lcm(*(max(cases.n - 1, 1) for cases, _ in demands))
        require_within(
            "max_formula_size", self._unit * len(demands[0][0].hypotheses), "the formula"
        )
        self._levels: dict[Key, Ints] = {}
        widened = [(cases.widened(cases.n - 1), bound) for cases, bound in demands]
        super().__init__(kind, widened, deadline)

    def _beats(self, key: Key, winner: Ints, rival: Ints, lead: Ints) -> Ints:
        """Literals that imply ψ(winner) < ψ(rival) + lead."""
        hypotheses, model, unit = self._hypotheses, self.model, self._unit
        count, at = len(hypotheses), "".join(f" at {hypotheses.points[x]}" for x in key)
        top = unit + 1
        names, duel = np.unique(
            (winner * count + rival) * (2 * unit + 1) + lead + unit, True, True
        )[1:]
        winner, rival, lead = winner[names], rival[names], lead[names]

        def level(index: int) -> str:
            return f"psi of {row_text(hypotheses, index // top)}{at} >= {index % top + 1}/{unit}"

        def beats(i: int) -> str:
            one, other = (row_text(hypotheses, each[i]) for each in (winner, rival))
            return f"psi of {one}{at} < psi of {other}{lead[i]:+}/{unit}"

        before = super()._beats(key, winner, rival, lead)
        levels = model.add_variables(f"levels{at}", count * top, level).reshape(count, top)
        self._levels[key] = levels
        # Adding a constant to ψ changes nothing, so one ψ may be whole, and the least below 1.
        whole = np.bincount(winner).argmax()
        first = np.union1d(before[winner == whole], -before[rival == whole])
        model.add_clauses(Groups.of_rows(first[:, None]))
        model.add_clauses(Groups.of_rows(-levels[None, :, 0]))
        model.add_clauses(
            Groups.of_rows(np.stack((-levels[:, 1:], levels[:, :-1]), -1).reshape(-1, 2))
        )
        won = model.add_variables(f"beats{at}", len(winner), beats)
        require_within("max_formula_size", 8 * len(won) * (top + 1), "the formula")
        # If the winner has level j, its rival has j − lead; one more if the rival is first.
        padded = np.pad(levels, ((0, 0), (1, 1)))
        each, j, later = np.indices((len(won), top + 1, 2)).reshape(3, -1)
        needed = j - lead[each] + later
        each, j, later, needed = (a[needed > 0] for a in (each, j, later, needed))
        reached = padded[rival[each], np.minimum(needed, top + 1)]
        table = np.column_stack(
            (-won[each], -padded[winner[each], j], before[each] * later, reached)
        )
        model.add_clauses(Groups(offsets((table != 0).sum(axis=1)), table[table != 0]))
        return won[duel]

    def _loss_unit(self, cases: Cases) -> int:
        return self._unit // max(cases.n - 1, 1)

    def learner(self, values: Ints, cases: Cases) -> MeasuredRule:
        count = len(self._hypotheses)
        psi = {key: np.arange(count) / count for key in self._kind.every_key(self._hypotheses)}
        for key, levels in self._levels.items():
            rank = self._depths(key, values).argsort(kind="stable").argsort()
            psi[key] = (values[levels] != 0).sum(axis=1) + rank / count
        return MeasuredRule(Psi.of_levels(self._kind, psi, self._unit), cases)


class _Weighted(Ranking):
    must_fit, soft, in_all, counts_clashes, table_words = False, True, False, True, "ψ serves"
    encoders = MappingProxyType({BY_PICKS: _PsiModel})
    turns = staticmethod(by_picks)

    def first_rule(self, cases: Cases) -> Rule:
        return self.rule_of(cases, np.arange(0), np.arange(0), np.empty(0))

    def rule_of(self, cases: Cases, key: Ints, hypothesis: Ints, value: Floats) -> Rule:
        count = len(cases.hypotheses)
        psi = {each: np.arange(count) / count for each in self.every_key(cases.hypotheses)}
        for number, each in enumerate(cases.keys(self)[0] if len(key) else ()):
            psi[each][hypothesis[key == number]] = value[key == number]
        return Psi.of_levels(self, psi, cases.n - 1)

    def to_walk(self, cases: Cases) -> Iterator[Cases]:
        """A ψ that spans few levels is a smaller search, and with one level it is an order."""
        with suppress(LimitError):
            yield from map(cases.widened, sorted({0, min(1, cases.n - 1), cases.n - 1}))


class WeightedGlobal(_Weighted):
    name, at_least, at_most = "weighted-global", ("proper", "weighted-local"), ("global",)
    sees_test_point = False

    def begin(self, search: Heuristics) -> None:
        search.offer("flow", AllGraphs(search.cases.widened(0), False, search.deadline).witness())
        search.descend()
        with suppress(LimitError):
            if search.is_open:
                search.weigh(choices_of(Proper(), search.cases, search.deadline))


class WeightedLocal(_Weighted):
    name, at_least, at_most, sees_test_point = "weighted-local", ("optimal",), ("local",), True

    def begin(self, search: Heuristics) -> None:
        search.offer("flow", AllGraphs(search.cases.widened(0), False, search.deadline).witness())
        search.descend()
