"""The kinds that pick from the training set alone: ``proper``, ``erm``, ``worst-erm``."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from oigsat.model.constraints import Groups
from oigsat.problem import pools
from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices
from oigsat.problem.conflicts import ClashFinder, against_picks
from oigsat.problem.formula import BY_PICKS, PickFormula
from oigsat.problem.kind import Encoder, Kind
from oigsat.problem.layout import Layout
from oigsat.problem.rules import MeasuredRule, Picks, Preferences, Rule, Table
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline


class Picking(Kind):
    """Each choice has a key of its own, so nothing but the cases ties two choices together."""

    randomizes = True

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        return {BY_PICKS: PickFormula}

    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        return against_picks(wishes, deadline)

    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        picked = choices.picked[choices.game.cheapest(value)]
        if picked.shape[1] == 1:
            rows = self.layout.key_rows(choices.cases)[0]
            return Preferences(self.layout, Picks(rows, picked[:, 0]))
        lists = [list(dict.fromkeys(each)) for each in picked.tolist()]
        keys = self.layout.keys(choices.cases)
        return Preferences(self.layout, dict(zip(keys, lists, strict=True)))


class Erm(Picking):
    name, layout = "erm", Layout(by_training=True)
    at_least: tuple[str, ...] = ("proper",)

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        return pools.least_loss(cases, deadline)

    def adopted(self, rule: Rule, cases: Cases) -> Rule:
        if rule.layout == self.layout:
            return rule
        contest, size = rule.contest(cases), cases.scoring.list_size
        counts, members = rule.winners(contest)
        lists = (members[a:b][:size].tolist() for a, b in pairwise(offsets(counts).tolist()))
        keys = self.layout.keys(contest)
        return Preferences(self.layout, dict(zip(keys, lists, strict=True)))


class Proper(Erm):
    name, layout, at_least = "proper", Layout(by_training=True, is_free=True), ("optimal",)

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        return pools.any_row(cases, deadline)


class _EveryChoice(MeasuredRule):
    """No ERM pays more than the stake anywhere; ``rule`` is one that does so on the worst case."""

    @cached_property
    def value(self) -> Fraction:
        return Fraction(int(self.cases.worst_loads.max(initial=0)) * self.cases.scoring.step)

    def to_json(self) -> dict[str, Any]:
        return {"type": "every choice"}

    def __str__(self) -> str:
        return "the worst choice on every sample"


class _WorstFormula(PickFormula):
    def _justify(self, cases: Cases, caps: object, holds: Ints) -> None:
        """Slots of a case that differ have different training sets, so one ERM misses them all."""
        self.model.add_clauses(Groups.of_rows(-holds[:, None]))


class WorstErm(Erm):
    name, at_least, adversarial, randomizes = "worst-erm", ("global", "erm"), True, False

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        return {BY_PICKS: _WorstFormula}

    def first_rule(self, cases: Cases) -> Rule:
        """Pick the costliest hypotheses at each slot of the worst case."""
        slots, own, table = cases.slots, cases.pools, Table()
        for slot in np.flatnonzero(slots.case == cases.worst_loads.argmax()) if len(cases) else ():
            pool = own.members[own.start[slots.pool[slot]] : own.start[slots.pool[slot] + 1]]
            cost = cases.scoring.cost(own.says[slots.point[slot], pool], slots.label[slot])
            worst = pool[(-cost.astype(np.int64)).argsort(kind="stable")]
            key = np.concatenate([each[slots.training[slot]] for each in cases.trainings])
            table[tuple(key.tolist())] = worst[: cases.scoring.list_size].tolist()
        return Preferences(self.layout, table)

    def measured(self, rule: Rule, cases: Cases) -> MeasuredRule:
        return _EveryChoice(self.first_rule(cases), cases)
