"""The learners of a kind with a table that belong to a family: ``--invariant`` and ``--levels``."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial

import numpy as np

from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices, with_ties
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.duels import BY_DUELS, DuelFormula
from oigsat.problem.family import Family
from oigsat.problem.group import Group
from oigsat.problem.kind import Encoder, Kind
from oigsat.problem.rules import Rule
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Floats
from oigsat.support.deadline import Deadline


class Restricted(Kind):
    """Its learners are learners of the ``whole`` kind. Its refutations say nothing of that."""

    is_restricted = True

    def __init__(self, whole: Kind, group: Group, most_values: int | None = None) -> None:
        self._whole, self._family = whole, Family(whole.soft, group, most_values)
        self.name, self.layout, self.soft = whole.name, whole.layout, whole.soft
        self.at_least = (whole.name,)

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        return self._whole.posed(cases, deadline)

    def narrowed(self, cases: Cases, deadline: Deadline) -> Iterator[Cases]:
        """A local search cannot keep to few values."""
        if self._family.most_values is None:
            yield from self._whole.narrowed(cases, deadline)

    def choices(self, cases: Cases, deadline: Deadline) -> Choices:
        group = self._family.group
        apart = self._whole.choices(group.representatives(cases), deadline)
        return with_ties(apart, group.entries(self.layout, cases.scoring))

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        return {BY_DUELS: partial(DuelFormula, self._family)}

    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        return self._whole.clash_finder(wishes, deadline)

    def first_rule(self, cases: Cases) -> Rule:
        """A table with one value is in every family."""
        keys = self.layout.every_key(len(cases.hypotheses.points))
        return self._rule(np.zeros((len(keys), len(cases.hypotheses))), cases)

    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        assert choices.shared is not None
        entries = self._family.group.entries(self.layout, choices.cases.scoring)
        by_entry = np.zeros(entries.max() + 1)
        by_entry[choices.shared[choices.entries[0]]] = value
        return self._rule(by_entry[entries], choices.cases)

    def _rule(self, table: Floats, cases: Cases) -> Rule:
        level = Fraction(cases.scoring.step) / max(cases.n - 1, 1)
        return self._family.rule(self.layout, table, cases, level)
