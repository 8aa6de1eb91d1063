"""What the hierarchy of kinds gives without a solver, cheapest step first."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.contests import Contests, contests_of
from oigsat.questions.synthesis.evidence import Replay, Rule
from oigsat.questions.synthesis.kinds import ACYCLIC, GLOBAL, LOCAL, OPTIMAL, WORST_ERM, Kind
from oigsat.questions.synthesis.uncoupled import AllGraphs, uncoupled_bounds
from oigsat.questions.synthesis.walk import Walk
from oigsat.questions.synthesis.witnesses import best_weights, find_hollow
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime

UNCOUPLED = (OPTIMAL, ACYCLIC, WORST_ERM)

# The walk's steps for each hit: in its first try at an α, and in all.
_FIRST_STEPS, _STEPS = 20, 5000
_MOST_STEPS = 300_000_000
_WEIGHT_ROUNDS = 40


def is_uncoupled(kind: Kind, cases: Cases) -> bool:
    return kind is WORST_ERM or (kind in UNCOUPLED and len(cases) > 0)


def cheap_bounds(kind: Kind, cases: Cases, deadline: Deadline) -> Bounds[Replay]:
    if is_uncoupled(kind, cases):
        return uncoupled_bounds(kind, cases, deadline)
    search = Heuristics(kind, cases, deadline)
    search.finish()
    return search.bounds


class Heuristics:
    """The quick steps are taken at once; the walk goes on when it is asked to."""

    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self.kind, self.cases, self._deadline = kind, cases, deadline
        self.bounds = Bounds.of("first fit", None, Replay(Rule(kind, {}), cases))
        self._walked: Counter[int] = Counter()
        with suppress(OutOfTime):
            if len(cases):
                self._begin()

    def offer(
        self, source: str, refutation: Evidence | None = None, rule: Rule | None = None
    ) -> None:
        learner = None if rule is None else Replay(rule, self.cases)
        self.bounds = self.bounds.tightened(Bounds.of(source, refutation, learner))

    @property
    def _upper(self) -> int:
        return int(self.bounds.upper or 0)

    @property
    def _is_open(self) -> bool:
        self._deadline.check()
        return not self.bounds.closed

    @cached_property
    def _contests(self) -> Contests:
        return contests_of(self.kind, self.cases.binding(int(self.bounds.lower)), self._deadline)

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._contests)

    def _begin(self) -> None:
        kind, cases, deadline = self.kind, self.cases, self._deadline
        # Every kind is at least `optimal`, and `global` is at least `acyclic`, which is more.
        self.offer("flow", AllGraphs(cases, kind is GLOBAL, deadline).witness())
        for rule in _popular_orders(kind, cases.hypotheses) if kind.ordered else ():
            if self._is_open:
                self.offer("popular order", rule=rule)
        if kind is GLOBAL and cases.whole and self._is_open and self._upper == cases.n:
            self.offer("hollow labelling", find_hollow(cases, deadline))
        self._weigh(1)
        if self._is_open:
            self._descend()
        self._weigh(_WEIGHT_ROUNDS)

    def _weigh(self, rounds: int) -> None:
        # A local order's picks, taken as free, are those of `optimal`: nothing new.
        if self.kind is not LOCAL and self._is_open:
            least = int(self.bounds.lower)
            found = best_weights(self._contests, rounds, least, self._upper, self._deadline)
            self.offer("weights", found)

    def _descend(self) -> None:
        """A short try at each α. Only the last learner is measured."""
        walk, upper, rule = self._walk, self._upper, None
        steps = _FIRST_STEPS * walk.size
        while upper > self.bounds.lower and walk.reach(upper - 1, steps, self._deadline):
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
        if reached := self._walk.reach(alpha, steps, self._deadline):
            self.offer("local search", rule=self._walk.rule())
        return reached

    def finish(self) -> None:
        with suppress(OutOfTime):
            while self._is_open and self.walk_to(self._upper - 1):
                pass

    def hardest(self, alpha: int) -> tuple[Cases, Ints]:
        """Those of the walk's cases that could exceed α, with the most troublesome first."""
        cases, order = self._contests.cases, (-self._walk.trouble).argsort(kind="stable")
        return cases, order[cases.slot_count[order] > alpha]


def _popular_orders(kind: Kind, hypotheses: HypothesisClass) -> Iterator[Rule]:
    """Prefer hypotheses with common labels; or those near the one with the commonest."""
    columns = hypotheses.columns
    votes = np.array([np.bincount(column)[column] for column in columns])
    total = votes.sum(axis=0)
    agreement = (columns == columns[:, total.argmax(), None]).sum(axis=0)
    for score in (total, agreement):
        order = np.argsort(-score, kind="stable")
        if kind is GLOBAL:
            yield Rule(kind, {(): order.tolist()})
            continue
        by_label = order[np.argsort(-votes[:, order], axis=1, kind="stable")]
        yield Rule(kind, {(point,): listed for point, listed in enumerate(by_label.tolist())})
        yield Rule(kind, {(point,): order.tolist() for point in range(len(columns))})
