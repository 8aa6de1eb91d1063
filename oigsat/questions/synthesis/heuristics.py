"""Bounds that need no solver. The kind says which of these steps to take."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np

from oigsat.errors import LimitError
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.choices import Choices, choices_of
from oigsat.questions.synthesis.counting import find_count
from oigsat.questions.synthesis.evidence import MeasuredRule, Rule
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.walk import Walk
from oigsat.questions.synthesis.witnesses import best_weights
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime

# The walk's steps for each hit: in its first try at an α, and in all.
_FIRST_STEPS, _STEPS = 100, 20_000
_LEAST_STEPS, _MOST_STEPS = 2000, 300_000_000
_WEIGHT_ROUNDS = 40


class Heuristics:
    """The quick steps are taken at once; the walk goes on when it is asked to."""

    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self.kind, self.cases, self.deadline = kind, cases, deadline
        self.bounds = Bounds.of("first fit", None, MeasuredRule(kind.first_rule(cases), cases))
        self.walked: Counter[int] = Counter()
        self._made: list[Walk] = []
        self._counted: set[int] = set()
        with suppress(OutOfTime):
            if len(cases) or kind.uncoupled:
                kind.begin(self)

    def offer(
        self, source: str, refutation: Evidence | None = None, rule: Rule | None = None
    ) -> None:
        learner = None if rule is None else MeasuredRule(rule, self.cases)
        self.bounds = self.bounds.tightened(Bounds.of(source, refutation, learner))

    @property
    def upper(self) -> int:
        return int(self.bounds.upper or 0)

    @property
    def is_open(self) -> bool:
        self.deadline.check()
        return not self.bounds.closed

    @cached_property
    def _unwalked(self) -> Iterator[Cases]:
        least = int(self.bounds.lower)
        return filter(len, (each.binding(least) for each in self.kind.to_walk(self.cases)))

    def _walks(self) -> Iterator[Walk]:
        """Each is made when its turn first comes."""
        yield from self._made
        for cases in self._unwalked:
            try:
                self._made.append(Walk(choices_of(self.kind, cases, self.deadline)))
            except LimitError:
                if not self._made:
                    raise
                return
            yield self._made[-1]

    def weigh_and_descend(self) -> None:
        for walk in islice(self._walks(), 1) if self.is_open else ():
            self.weigh(walk.choices, 1)
            self.descend()
            self.weigh(walk.choices)

    def weigh(self, choices: Choices, rounds: int = _WEIGHT_ROUNDS) -> None:
        if self.is_open:
            least = int(self.bounds.lower)
            self.offer("weights", best_weights(choices, rounds, least, self.upper, self.deadline))

    def descend(self) -> None:
        """A short try at each α. Only the last learner is measured."""
        for walk in self._walks() if self.is_open else ():
            upper, rule, steps = self.upper, None, _FIRST_STEPS * walk.size
            while upper > self.least and walk.reach(upper - 1, steps, self.deadline):
                upper, rule = walk.mistakes, walk.rule()
            if rule:
                self.offer("local search", rule=rule)
            if not self.is_open:
                return

    @property
    def least(self) -> int:
        """No learner can be shown to do better than this."""
        return max(int(self.bounds.lower), self.cases.floor)

    @property
    def size(self) -> int:
        return sum(walk.size for walk in self._made)

    def steps_left(self, alpha: int) -> int:
        """Of those that the walks get if no solver is at work beside them."""
        most = min(_LEAST_STEPS + 2 * self.size**2, _STEPS * self.size, _MOST_STEPS)
        return max(most - self.walked[alpha], 0)

    def walk_to(self, alpha: int, steps: int) -> bool:
        """Whether a walk gets down to α in that many more steps."""
        self.walked[alpha] += steps
        for walk in (walks := list(self._walks())):
            if walk.reach(alpha, steps // len(walks), self.deadline):
                self.offer("local search", rule=walk.rule())
                return True
        return False

    def count(self, alpha: int) -> bool:
        """Whether a count of clashes refutes α. It is tried once."""
        if self.kind.counts_clashes and alpha not in self._counted:
            self._counted.add(alpha)
            with suppress(LimitError):
                if found := find_count(self.kind, self.cases, alpha, self.deadline):
                    # In place of a proof of the same, it is the better evidence.
                    counted = Bounds[MeasuredRule].of("counting", found, None)
                    self.bounds = counted.tightened(self.bounds)
                    return True
        return False

    def finish(self) -> None:
        with suppress(OutOfTime):
            while not self.kind.uncoupled and self.is_open and self.upper > self.least:
                if not self.walk_to(self.upper - 1, self.steps_left(self.upper - 1)):
                    return

    def trouble(self, cases: Cases) -> Ints:
        """For some of the cases, how often the walks have failed at each."""
        trouble = np.zeros(len(self.cases), np.int64)
        for walk in self._made[-1:]:
            trouble[self.cases.places(walk.choices.cases)] += walk.trouble
        return trouble[self.cases.places(cases)]
