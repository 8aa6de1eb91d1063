"""What the hierarchy of kinds gives without a solver, cheapest step first."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.encoding import contests_of
from oigsat.questions.synthesis.evidence import Replay, Rule
from oigsat.questions.synthesis.kinds import ACYCLIC, GLOBAL, LOCAL, OPTIMAL, WORST_ERM, Kind
from oigsat.questions.synthesis.uncoupled import AllGraphs, uncoupled_bounds
from oigsat.questions.synthesis.walk import Walk
from oigsat.questions.synthesis.witnesses import best_weights, find_hollow
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime

UNCOUPLED = (OPTIMAL, ACYCLIC, WORST_ERM)

# The effort of a walk that fails is wasted, so it stays near what the solver would need to start.
_STEPS_PER_HIT = 5000
_MOST_STEPS = 300_000_000
_WEIGHT_ROUNDS = 40


def cheap_bounds(kind: Kind, cases: Cases, deadline: Deadline) -> Bounds[Replay]:
    if kind is WORST_ERM or (kind in UNCOUPLED and len(cases)):
        return uncoupled_bounds(kind, cases, deadline)
    search = _Heuristics(kind, cases, deadline)
    with suppress(OutOfTime):
        if len(cases):
            search.run()
    return search.bounds


class _Heuristics:
    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self._kind, self._cases, self._deadline = kind, cases, deadline
        self.bounds = Bounds.of("first fit", None, Replay(Rule(kind, {}), cases))

    def _offer(
        self, source: str, refutation: Evidence | None = None, rule: Rule | None = None
    ) -> None:
        learner = None if rule is None else Replay(rule, self._cases)
        self.bounds = self.bounds.tightened(Bounds.of(source, refutation, learner))

    @property
    def _upper(self) -> int:
        return int(self.bounds.upper or 0)

    @property
    def _open(self) -> bool:
        self._deadline.check()
        return not self.bounds.closed

    def run(self) -> None:
        kind, cases, deadline = self._kind, self._cases, self._deadline
        # Every kind is at least `optimal`, and `global` is at least `acyclic`, which is more.
        self._offer("flow", AllGraphs(cases, kind is GLOBAL, deadline).witness())
        for rule in _popular_orders(kind, cases.hypotheses) if kind.ordered else ():
            if self._open:
                self._offer("popular order", rule=rule)
        if kind is GLOBAL and cases.whole and self._open and self.bounds.upper == cases.n:
            self._offer("hollow labelling", find_hollow(cases, deadline))
        if self._open:
            self._improve()

    def _improve(self) -> None:
        """Turns at each bound, the cheap turns first."""
        kind, deadline = self._kind, self._deadline
        binding = self._cases.binding(int(self.bounds.lower))
        contests = contests_of(kind, binding, deadline)

        def weigh(rounds: int) -> None:
            # A local order's picks, taken as free, are those of `optimal`: nothing new.
            if kind is not LOCAL and self._open:
                self._offer(
                    "weights", best_weights(binding, contests, rounds, self._upper, deadline)
                )

        def descend(share: int) -> None:
            steps = min(2 * walk.size**2, _STEPS_PER_HIT * walk.size, _MOST_STEPS) // share
            while self._open and walk.reach(self._upper - 1, steps, deadline):
                self._offer("local search", rule=walk.rule())

        weigh(0)
        if self._open:
            walk = Walk(kind, binding, contests)
            descend(30)
            weigh(_WEIGHT_ROUNDS)
            descend(1)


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
