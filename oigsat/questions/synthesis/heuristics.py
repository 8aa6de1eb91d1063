"""Bounds that need no solver. The kind says which of these steps to take."""

from collections import Counter
from contextlib import suppress
from functools import cached_property

from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.choices import Choices, choices_of
from oigsat.questions.synthesis.evidence import MeasuredRule, Rule
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.walk import Walk
from oigsat.questions.synthesis.witnesses import best_weights
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime

# The walk's steps for each hit: in its first try at an α, and in all.
_FIRST_STEPS, _STEPS = 20, 5000
_MOST_STEPS = 300_000_000
_WEIGHT_ROUNDS = 40


class Heuristics:
    """The quick steps are taken at once; the walk goes on when it is asked to."""

    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self.kind, self.cases, self.deadline = kind, cases, deadline
        self.bounds = Bounds.of("first fit", None, MeasuredRule(Rule(kind, {}), cases))
        self._walked: Counter[int] = Counter()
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
    def _choices(self) -> Choices:
        return choices_of(self.kind, self.cases.binding(int(self.bounds.lower)), self.deadline)

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._choices)

    def weigh_and_descend(self) -> None:
        self._weigh(1)
        self.descend()
        self._weigh(_WEIGHT_ROUNDS)

    def _weigh(self, rounds: int) -> None:
        if self.is_open:
            least = int(self.bounds.lower)
            found = best_weights(self._choices, rounds, least, self.upper, self.deadline)
            self.offer("weights", found)

    def descend(self) -> None:
        """A short try at each α. Only the last learner is measured."""
        if not self.is_open:
            return
        walk, upper, rule = self._walk, self.upper, None
        steps = _FIRST_STEPS * walk.size
        while upper > self.bounds.lower and walk.reach(upper - 1, steps, self.deadline):
            upper, rule = walk.mistakes, walk.rule()
        if rule:
            self.offer("local search", rule=rule)

    def _steps_left(self, alpha: int) -> int:
        size = self._walk.size
        return min(2 * size**2, _STEPS * size, _MOST_STEPS) - self._walked[alpha]

    def has_given_up(self, alpha: int) -> bool:
        return not self._steps_left(alpha)

    def walk_to(self, alpha: int, steps: int = _MOST_STEPS) -> bool:
        """Whether the walk gets down to α in that many more steps, if it has them left."""
        steps = min(steps, self._steps_left(alpha))
        self._walked[alpha] += steps
        if reached := self._walk.reach(alpha, steps, self.deadline):
            self.offer("local search", rule=self._walk.rule())
        return reached

    def finish(self) -> None:
        with suppress(OutOfTime):
            while self.is_open and not self.kind.uncoupled and self.walk_to(self.upper - 1):
                pass

    def hardest(self, alpha: int) -> tuple[Cases, Ints]:
        """Those of the walk's cases that could exceed α, with the most troublesome first."""
        cases, order = self._choices.cases, (-self._walk.trouble).argsort(kind="stable")
        return cases, order[cases.slot_count[order] > alpha]
