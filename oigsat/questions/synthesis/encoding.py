"""A restricted learner on all samples at once, as a model.

1. At each *choice*, a training set with or without the test point, exactly one option is picked.
2. A slot is right only if the picked hypothesis gives its label.
3. Every case has at most α slots that are not right, or at most a given number.
4. For an ordered kind, the pick precedes its rivals in the order that serves the choice.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Protocol

import numpy as np

from oigsat.classes.core import HypothesisClass, shown_as
from oigsat.errors import EngineError
from oigsat.model.constraints import Groups, Model, Order
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.choices import Choices, choices_of
from oigsat.questions.synthesis.evidence import MeasuredRule, Picks, Rule
from oigsat.questions.synthesis.kind import Key, Kind
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import lengths, pieces, ranges


class Encoding(Protocol):
    model: Model

    def learner(self, values: Ints, cases: Cases) -> MeasuredRule:
        """The one in an assignment of the variables (index 0 is unused), on these cases."""


class LearnerModel:
    """``demands`` pairs the cases of each size with their bound; None stands for α."""

    def __init__(
        self, kind: Kind, demands: Sequence[tuple[Cases, int | None]], deadline: Deadline
    ) -> None:
        self.model, self._kind, self._deadline = Model(proof_keys=("cases",)), kind, deadline
        self._hypotheses = demands[0][0].hypotheses
        self._picks: list[tuple[Choices, Ints]] = []
        self._orders: dict[Key, Order] = {}
        for cases, bound in demands:
            if len(cases):
                self._pick(cases, self._count_mistakes(cases, bound))
        if kind.ordered:
            self._rank()

    def _count_mistakes(self, cases: Cases, bound: int | None) -> Ints:
        hypotheses, after = self._hypotheses, _after(cases)

        def meaning(slot: int) -> str:
            answer = _pairs(hypotheses, [cases.point[slot]], [cases.label[slot]])
            return f"{after(cases.training[slot])} predicts {answer}"

        right = self.model.add_variables(f"right at n={cases.n}", len(cases.case), meaning)
        by_case = Groups(offsets(cases.slot_count), -right[np.argsort(cases.case, kind="stable")])
        self.model.at_most(by_case, np.full(len(cases), bound or 0), plus_alpha=bound is None)
        return right

    def _pick(self, cases: Cases, right: Ints) -> None:
        hypotheses, after = self._hypotheses, _after(cases)
        choices = choices_of(self._kind, cases, self._deadline)

        def meaning(index: int) -> str:
            slot = cases.starts(self._kind.sees_test_point)[choices.choice[index]]
            at = f" at {hypotheses.points[cases.point[slot]]}" * self._kind.sees_test_point
            option = row_text(hypotheses, int(choices.hypothesis[index]))
            return f"{after(cases.training[slot])}{at} picks {option}"

        pick = self.model.add_variables(f"pick at n={cases.n}", len(choices.choice), meaning)
        self.model.exactly_one(Groups(choices.start, pick))
        self._picks.append((choices, pick))
        slot = np.concatenate((np.arange(len(right)), choices.slot))
        literals = np.concatenate((-right, pick[choices.option]))[slot.argsort(kind="stable")]
        self.model.add_clauses(Groups(offsets(np.bincount(slot)), literals))

    def _rank(self) -> None:
        pairs = sum(int((lengths(choices.start) ** 2).sum()) for choices, _ in self._picks)
        require_within("max_formula_size", 2 * pairs, "the formula")
        duels = defaultdict(list)
        for choices, variables in self._picks:
            keys, key_of = choices.cases.keys(self._kind)
            rivals, key_of = lengths(choices.start)[choices.choice], key_of[choices.choice]
            by_key = np.split(key_of.argsort(kind="stable"), np.bincount(key_of).cumsum()[:-1])
            items = choices.hypothesis.astype(np.int32)
            for key, own in zip(keys, by_key, strict=True):
                for options in (own[piece] for piece in pieces(rivals[own])):
                    self._deadline.check()
                    winner = options.repeat(rivals[options])
                    rival = ranges(choices.start[choices.choice[options]], rivals[options])
                    differ = choices.effect[winner] != choices.effect[rival]
                    winner, rival = winner[differ], rival[differ]
                    lead = (choices.loss[rival] - choices.loss[winner]) * self._loss_unit(
                        choices.cases
                    )
                    duels[key].append((variables[winner], items[winner], items[rival], lead))
        clauses = [np.empty((0, 2), np.int32)]
        for key, parts in duels.items():
            self._deadline.check()
            pick, earlier, later, lead = np.concatenate(parts, axis=1)
            clauses.append(np.column_stack((-pick, self._beats(key, earlier, later, lead))))
        self.model.add_clauses(Groups.of_rows(np.concatenate(clauses).astype(np.int32)))

    def _loss_unit(self, cases: Cases) -> int:
        return 1

    def _beats(self, key: Key, winner: Ints, rival: Ints, lead: Ints) -> Ints:
        """Literals that put each winner before its rival, whose loss is higher by ``lead``."""
        hypotheses = self._hypotheses
        name = " ".join(["order", *(hypotheses.points[point] for point in key)])
        before = self.model.order(
            name, len(hypotheses), winner, rival, partial(row_text, hypotheses)
        )
        order = self.model.constraints[-1]
        assert isinstance(order, Order)
        self._orders[key] = order
        return before

    def _depths(self, key: Key, values: Ints) -> Ints:
        if (depth := self._orders[key].depths(values)).min() < 0:
            raise EngineError("the solver's order of the hypotheses has a cycle")
        return depth

    def learner(self, values: Ints, cases: Cases) -> MeasuredRule:
        table: Picks = {}
        for choices, variables in self._picks:
            picked = values[variables] != 0
            keys, key_of = choices.cases.keys(self._kind)
            if not np.array_equal(choices.choice[picked], np.arange(len(key_of))):
                raise EngineError("the solver's learner does not pick exactly one hypothesis")
            for key, pick in zip(key_of.tolist(), choices.hypothesis[picked].tolist(), strict=True):
                table.setdefault(keys[key], []).append(pick)
        for key, order in self._orders.items():
            depth = self._depths(key, values)
            table[key] = sorted({*table[key], *order.pairs.ravel().tolist()}, key=depth.__getitem__)
        return MeasuredRule(Rule(self._kind, table), cases)


def row_text(hypotheses: HypothesisClass, hypothesis: int) -> str:
    return shown_as(hypotheses.row(hypothesis))


def _pairs(hypotheses: HypothesisClass, points: Sequence[int], labels: Sequence[int]) -> str:
    spelled = zip(points, hypotheses.spell(labels), strict=True)
    return ",".join(f"{hypotheses.points[point]}={label}" for point, label in spelled)


def _after(cases: Cases) -> Callable[[int], str]:
    """Puts a training set, given by its number, into words."""

    @cache
    def words(number: int) -> str:
        training = cases.trainings[number]
        return f"after {{{_pairs(cases.hypotheses, training.points, training.labels)}}}"

    return words


BY_PICKS = 1
PICKS_ONLY: Mapping[int, Callable[..., Encoding]] = {BY_PICKS: LearnerModel}
