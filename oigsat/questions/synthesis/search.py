"""The bounds on one kind at one size that need no SAT solver, cheapest first."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from oigsat.engine.descent import descend
from oigsat.errors import LimitError
from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices, choices_of
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS, never_worse
from oigsat.problem.rules import MeasuredRule, Preferences, Rule
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.counting import find_count
from oigsat.questions.synthesis.graphs import AllGraphs
from oigsat.questions.synthesis.randomized import best_prior
from oigsat.questions.synthesis.walk import Walk
from oigsat.questions.synthesis.witnesses import best_weights, find_hollow
from oigsat.support.arrays import Floats, Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.ragged import stable_order

# The walk's steps for each hit: in a glance, in its first try at an α, and in all. A short first
# try is made at once, and of a long one only a glance, in case the solver has a quick "no".
_GLANCE, _FIRST_STEPS, _STEPS = 20, 100, 20_000
_SHORT_TRY = 300_000
_LEAST_STEPS, _MOST_STEPS = 2000, 300_000_000
_STEPS_TO_LIST, _QUICKLY_LISTED = 20, 100_000_000
_WEIGHT_ROUNDS = 40
# A witness often lies among this many cases that the walk finds hardest. So few get a round each.
_HARDEST = 300
# With more hits than this, an exact LP would take longer than it is likely to save.
_MOST_LP_HITS = 200_000


def needs_no_search(kind: Kind, scoring: Scoring) -> bool:
    """Whether ``Search.begin`` always settles it."""
    return kind.adversarial or (kind.orients and not scoring.costs)


def _popular_orders(kind: Kind, columns: Ints) -> Iterator[Rule]:
    """Prefer hypotheses with common labels; or those near the one with the commonest."""
    votes = np.array([np.bincount(column)[column] for column in columns])
    total, keys = votes.sum(axis=0), kind.layout.every_key(len(columns))
    for score in (total, (columns == columns[:, total.argmax(), None]).sum(axis=0)):
        order = np.argsort(-score, kind="stable")
        if kind.layout.sees_test_point:
            by_label = order[np.argsort(-votes[:, order], axis=1, kind="stable")]
            yield Preferences(kind.layout, dict(zip(keys, by_label.tolist(), strict=True)))
        yield Preferences(kind.layout, dict.fromkeys(keys, order.tolist()))


def _steps_at_once(walk: Walk) -> int:
    """Of its first try."""
    return max(_GLANCE * walk.size, min(_FIRST_STEPS * walk.size, _SHORT_TRY))


class Search:
    """``cases`` are the ``unposed`` as the kind poses them. Each α here counts steps of the loss.

    ``watch`` hears of every better bound at once, so that none is lost if the job is cut off.
    """

    def __init__(self, kind: Kind, unposed: Cases, cases: Cases, deadline: Deadline) -> None:
        self.kind, self.unposed, self.cases, self.deadline = kind, unposed, cases, deadline
        self.bounds = Bounds[MeasuredRule]()
        self.watch: Callable[[], object] = lambda: None
        self._has_tried = False
        self.walked: Counter[int] = Counter()
        self._scoring, self._made, self._counted = cases.scoring, list[Walk](), set[int]()

    def tighten(self, bounds: Bounds[MeasuredRule]) -> None:
        self.bounds = self.bounds.tightened(bounds)
        self.watch()

    def offer(self, source: str, below: Evidence | None = None, rule: Rule | None = None) -> None:
        learner = None if rule is None else self.kind.measured(rule, self.cases)
        self.tighten(Bounds.of(source, below, learner))

    @property
    def lower(self) -> int:
        return int(self.bounds.lower // self._scoring.step)

    @property
    def upper(self) -> int:
        if self.bounds.upper is None:
            return self.cases.n * self._scoring.largest_loss + 1
        return int(self.bounds.upper // self._scoring.step)

    @property
    def least(self) -> int:
        """No learner can be shown to do better than this."""
        return max(self.lower, self.cases.floor)

    def settles(self, alpha: int) -> bool:
        return not self.lower <= alpha < self.upper

    @property
    def is_open(self) -> bool:
        self.deadline.check()
        return not self.bounds.closed

    def begin(self) -> None:
        """A first learner, and what the samples' graphs show."""
        kind, cases, scoring = self.kind, self.cases, self._scoring
        if kind.adversarial:
            worst = kind.first_rule(cases)
            self.offer("worst choice", MeasuredRule(worst, cases), worst)
        elif kind.orients and not scoring.costs:
            graphs = AllGraphs.of(self.unposed, kind.layout.ranks, self.deadline)
            self.offer("flow", graphs.witness(), graphs.rule(kind.layout))
        else:
            self.offer("first fit", rule=kind.first_rule(cases))
        if not (self.bounds.closed or scoring.costs or kind.orients):
            # A core needs the copies of a point told apart, if they can differ.
            copies_differ = scoring.setting.agnostic and cases.samples.repeats
            acyclic = self._is_at_least("acyclic") and not copies_differ
            self.offer("flow", AllGraphs.of(self.unposed, acyclic, self.deadline).witness())

    def try_quickly(self) -> None:
        """Heuristics and witnesses, once. The walks go on when they are asked to."""
        kind, cases, scoring = self.kind, self.cases, self._scoring
        if self._has_tried or needs_no_search(kind, scoring):
            return
        self._has_tried = True
        if self.is_open and kind.layout.spans_sizes and not (kind.soft or kind.is_restricted):
            for rule in _popular_orders(kind, cases.pools.says):
                if self.is_open:
                    self.offer("popular order", rule=rule)
        may_be_hollow = scoring.is_plain and cases.whole and self._is_at_least("acyclic")
        if self.is_open and may_be_hollow and self.upper == cases.n:
            self.offer("hollow labelling", find_hollow(cases, self.deadline))
        if not kind.soft:
            self._weigh(1)
        self._descend()
        rounds = _WEIGHT_ROUNDS
        if not kind.soft and self.is_open and (free := self._relaxed):
            if len(free.cases) > _HARDEST:
                self._weigh_hardest(free)
            else:
                rounds = max(rounds, len(free.cases))
        self._weigh(rounds)

    def _is_at_least(self, name: str) -> bool:
        return never_worse(KINDS[name], self.kind, self._scoring.one_pick_answers_all)

    @cached_property
    def _relaxed(self) -> Choices | None:
        """Choices that no ranking ties together, unless the flow has shown all that they can."""
        kind, scoring = self.kind, self._scoring
        if kind.is_restricted:
            return None
        with suppress(LimitError):
            if not kind.soft:
                if not (scoring.is_plain and kind.layout.sees_test_point):
                    return next((walk.choices for walk in self._walks()), None)
            elif self._is_at_least("proper") or scoring.costs:
                freer = KINDS["proper" if self._is_at_least("proper") else "optimal"]
                cases = freer.posed(self.unposed, self.deadline)
                return choices_of(freer.layout, cases, self.deadline) if len(cases) else None
        return None

    def _weigh(self, rounds: int) -> None:
        if self.is_open and self._relaxed:
            found = best_weights(self._relaxed, rounds, self.lower, self.upper, self.deadline)
            self.offer("weights", found)

    def _weigh_hardest(self, free: Choices) -> None:
        if len(cases := free.cases.binding(alpha := self.upper - 1)):
            kept = np.zeros(len(cases), np.bool_)
            kept[self.hardest_first(cases)[:_HARDEST]] = True
            choices = choices_of(free.layout, cases.only(kept), self.deadline)
            found = best_weights(choices, _HARDEST, alpha, self.upper, self.deadline)
            self.offer("weights", found)

    @cached_property
    def _unwalked(self) -> Iterator[Cases]:
        if self.kind.layout.ranks and self._scoring.list_size > 1:
            # A walk knows one winner at each choice.
            return iter(())
        least, every = self.lower, self.kind.narrowed(self.cases, self.deadline)
        return filter(len, (each.binding(least) for each in every))

    @property
    def widest_pools(self) -> int:
        """The steps that it takes to list every hypothesis at every slot."""
        return _STEPS_TO_LIST * self.cases.slot_count * len(self.cases.hypotheses)

    def _walks(self) -> Iterator[Walk]:
        """Each is made when its turn first comes. A ψ's wider ones wait until that is worth it."""
        yield from self._made
        while not self._made or self.widest_pools <= max(self.walked.total(), _QUICKLY_LISTED):
            if (cases := next(self._unwalked, None)) is None:
                return
            try:
                self._made.append(Walk(self.kind.choices(cases, self.deadline)))
            except LimitError:
                if not self._made:
                    raise
                return
            yield self._made[-1]

    @property
    def walks(self) -> list[Walk]:
        return list(self._walks())

    def _offer_walk(self, walk: Walk, values: Floats) -> None:
        self.offer("local search", rule=self.kind.rule_of(walk.choices, values))

    def _descend(self) -> None:
        for walk in self._walks() if self.is_open else ():
            self._try_briefly(walk)
            if not self.is_open:
                return

    def _try_briefly(self, walk: Walk) -> None:
        """At each α in turn. Only the last learner is measured."""
        reached = []

        def attempt(alpha: int) -> int | None:
            if not walk.reach(alpha, _steps_at_once(walk), self.deadline):
                return None
            reached.append(walk.values.copy())
            return walk.worst_load

        descend(self.upper - 1, self.least, attempt)
        if reached:
            self._offer_walk(walk, reached[-1])

    def finish_first_try(self, alpha: int) -> None:
        for walk in self._made:
            rest = _FIRST_STEPS * walk.size - _steps_at_once(walk)
            if rest and not self.settles(alpha) and walk.reach(alpha, rest, self.deadline):
                self._offer_walk(walk, walk.values)

    def steps_left(self, alpha: int) -> int:
        """Of those that the walks get if no solver is at work beside them."""
        size = sum(walk.size for walk in self._made)
        most = min(_LEAST_STEPS + 2 * size**2, _STEPS * size, _MOST_STEPS)
        return max(most - self.walked[alpha], 0)

    def walk_to(self, alpha: int, steps: int) -> int | None:
        """The α that a walk reaches in that many more steps, if it gets down to this one."""
        self.walked[alpha] += steps
        for walk in (walks := self.walks):
            if walk.reach(alpha, steps // len(walks), self.deadline):
                self._offer_walk(walk, walk.values)
                return self.upper
        return None

    def finish_walking(self) -> None:
        with suppress(OutOfTime):
            self.deadline.check()
            descend(self.upper - 1, self.least, lambda a: self.walk_to(a, self.steps_left(a)))

    def go_on(self) -> None:
        """All that can be done without a SAT solver."""
        self.try_quickly()
        self.finish_walking()
        while self.cases.whole and self.is_open and self.count(self.lower):
            pass

    def count(self, alpha: int) -> bool:
        """Whether an LP refutes α, by counting clashes or weighing cases. It is tried once."""
        if alpha in self._counted:
            return False
        self._counted.add(alpha)
        found: Evidence | None = None
        with suppress(LimitError):
            if self._scoring.is_plain and self.kind.layout.spans_sizes:
                source, found = "counting", find_count(self.kind, self.cases, alpha, self.deadline)
            elif not self._scoring.is_plain and (free := self._relaxed):
                is_small, deadline = len(free.slot) <= _MOST_LP_HITS, self.deadline.share(1 / 2)
                source, found = "lp", best_prior(free, deadline) if is_small else None
        if found is None or found.value <= alpha * self._scoring.step:
            return False
        # In place of a proof of the same, it is the better evidence.
        self.bounds = Bounds[MeasuredRule].of(source, found, None).tightened(self.bounds)
        self.watch()
        return True

    def hardest_first(self, cases: Cases) -> Ints:
        """An order of some cases: by how often the walks have failed at each, or else by load."""
        if not self._made and self.bounds.learner:
            return (-self.bounds.learner.rule.loads(cases)).argsort(kind="stable")
        trouble = np.zeros(len(self.cases), np.int64)
        for walk in self._made[-1:]:
            trouble[self.cases.places(walk.choices.cases)] += walk.trouble
        return stable_order(trouble.max(initial=0) - trouble[self.cases.places(cases)])
