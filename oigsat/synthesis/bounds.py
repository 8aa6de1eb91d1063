"""What the hierarchy of kinds gives without a solver, cheapest step first."""

from collections.abc import Iterable
from contextlib import suppress

from oigsat.deadline import Deadline, OutOfTime
from oigsat.encodings.cases import Cases
from oigsat.encodings.kinds import ACYCLIC, ERM, GLOBAL, LOCAL, OPTIMAL, PROPER, WORST_ERM, Kind
from oigsat.encodings.learner import contests_of
from oigsat.question import Bounds, Evidence
from oigsat.synthesis.evidence import Replay, Rule
from oigsat.synthesis.hall import AllGraphs, uncoupled_bounds
from oigsat.synthesis.heuristics import Walk, popular_orders
from oigsat.synthesis.witnesses import best_weights, find_hollow

UNCOUPLED = (OPTIMAL, ACYCLIC, WORST_ERM)

_REPAIRS_PER_CONTEST = 60
_WEIGHT_ROUNDS = 40


def tightest(
    refutations: Iterable[Evidence | None], learners: Iterable[Replay | None]
) -> Bounds[Replay]:
    """The best evidence on each side; of equals, the first."""
    return Bounds(
        max(filter(None, refutations), key=lambda each: each.value, default=None),
        min(filter(None, learners), key=lambda each: each.value, default=None),
    )


def cheap_bounds(kind: Kind, cases: Cases, deadline: Deadline) -> Bounds[Replay]:
    if not len(cases) and kind is not WORST_ERM:
        return _idle(kind, cases)
    if kind in UNCOUPLED:
        return uncoupled_bounds(kind, cases, deadline)
    search = _Search(kind, cases, deadline)
    with suppress(OutOfTime):
        search.run()
    return search.bounds


def _idle(kind: Kind, cases: Cases) -> Bounds[Replay]:
    return Bounds(None, Replay(Rule(kind, {}), cases))


class _Search:
    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self._kind, self._cases, self._deadline = kind, cases, deadline
        self.bounds = _idle(kind, cases)

    def _offer(self, refutation: Evidence | None = None, rule: Rule | None = None) -> None:
        learner = None if rule is None else Replay(rule, self._cases)
        self.bounds = tightest((self.bounds.refutation, refutation), (self.bounds.learner, learner))

    @property
    def _open(self) -> bool:
        self._deadline.check()
        return not self.bounds.closed

    def run(self) -> None:
        kind, cases, deadline = self._kind, self._cases, self._deadline
        # Every kind is at least `optimal`, and `global` is at least `acyclic`, which is more.
        self._offer(AllGraphs(cases, kind is GLOBAL, deadline).witness())
        for rule in popular_orders(kind, cases.hypotheses) if kind.ordered else ():
            if self._open:
                self._offer(rule=rule)
        if kind is GLOBAL and cases.whole and self._open and self.bounds.upper == cases.n:
            self._offer(find_hollow(cases, deadline))
        if kind is not LOCAL and self._open:
            self._balance(PROPER if kind is PROPER else ERM)

    def _balance(self, chooser: Kind) -> None:
        """Bounds for one free pick per training set, which also bound `global` from below."""
        deadline, binding = self._deadline, self._cases.binding(int(self.bounds.lower))
        contests = contests_of(chooser, binding, deadline)

        def upper() -> int:
            return int(self.bounds.upper or 0)

        self._offer(best_weights(binding, contests, 0, upper(), deadline))
        if chooser is self._kind:
            walk, steps = Walk(chooser, binding, contests), _REPAIRS_PER_CONTEST * len(contests)
            while self._open and walk.reach(upper() - 1, steps, deadline):
                self._offer(rule=walk.rule())
        if self._open:
            self._offer(best_weights(binding, contests, _WEIGHT_ROUNDS, upper(), deadline))
