"""Branch and bound over the samples: what to try next, until the two bounds meet."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor

from oigsat.classes.symmetry import symmetries
from oigsat.engine.choice import Engine
from oigsat.engine.workers import Workers
from oigsat.errors import EngineError
from oigsat.questions.hall.attempt import Attempt
from oigsat.questions.hall.branches import Branch, Claim, Explored, explore
from oigsat.questions.hall.checkpoint import Checkpoint
from oigsat.questions.hall.climb import Climber, Points
from oigsat.questions.hall.kernels.path import DISTINCT, REPEATS, UP_TO
from oigsat.questions.hall.ledger import Ledger
from oigsat.questions.hall.root_bounds import ENUMERATION
from oigsat.questions.hall.space import Sample
from oigsat.support.deadline import Deadline
from oigsat.support.run import Run

# From this many rows in all samples together, it pays to climb and to look for symmetries.
WORTHWHILE = 1_000_000
# The most steps for the first climb, and cells for the symmetries.
_FIRST_CLIMB, _SYMMETRY_EFFORT = 100_000_000, 20_000_000
# The sets of points that a test of a dimension may try at first, and the steps that one takes.
_FIRST_SETS, _STEPS_A_SET = 3_000_000, 500
# One step in this many goes to an easier claim, and as much to climbing, for a time-out's sake.
_ASIDE = 32
_SECONDS_BETWEEN_REPORTS = 0.1


class Share(float):
    """The share of the tree that is closed, with the bounds at that moment."""

    lower: Fraction
    upper: Fraction


# Called with n and a ``Share``.
Progress = Callable[[int, Share], None]


class Search:
    """It writes what it finds into the ledger. Each method raises ``OutOfTime`` at the deadline."""

    def __init__(
        self,
        ledger: Ledger,
        workers: Workers,
        checkpoint: Checkpoint,
        deadline: Deadline,
        progress: Progress | None,
    ) -> None:
        self.ledger, self._space, self._workers = ledger, ledger.space, workers
        self._checkpoint, self._progress = checkpoint, progress
        self._deadline, self._last_third = deadline, deadline.share(2 / 3)
        self._wanted: Sequence[int] = ()
        self._climbed, self._reported_at = 0, 0.0
        self._has_symmetries = self._has_tightened = False

    def settle_sizes(self, sizes: Sequence[int]) -> None:
        """Where the value seems to stay, one tree is tried for ever more sizes at once."""
        ledger, scope = self.ledger, self._space.scope
        self._wanted = sizes = sorted(set(map(self._space.size, sizes)))
        stride = 1
        for index, n in enumerate(sizes):
            self._deadline.check()
            if self._is_open(scope, n, None):
                level = ledger.lower(scope, n)
                stride = (
                    2 * stride if index and ledger.lower(scope, sizes[index - 1]) == level else 1
                )
                alike = [
                    m for m in sizes[index + 1 : index + stride] if ledger.lower(scope, m) == level
                ]
                if alike and self._may_share(alike[-1], level):
                    self.settle(alike[-1], shared=True)
            self.settle(n)

    def settle_largest(self) -> int:
        """Settle the largest value over all sizes, and return the least size that has it."""
        n = len(self._space)
        self._wanted = range(1, n + 1)
        self.settle(n, scope=UP_TO)
        largest = self.ledger.lower(UP_TO, n)
        while n and self.ledger.lower(UP_TO, n) == largest:
            worst = self.ledger.worst(UP_TO, n)
            if n := worst[0].least_size - 1 if worst and largest else 0:
                self.settle(n, scope=UP_TO)
        return n + 1

    def settle(
        self, n: int, goal: Fraction | None = None, scope: int | None = None, shared: bool = False
    ) -> None:
        """Close the bounds, or with a ``goal`` go on until one of them is on its side of it."""
        space, ledger = self._space, self.ledger
        n, scope = space.size(n), space.scope if scope is None else scope
        if not self._prepare(scope, n, goal):
            return

        def target() -> Fraction:
            if goal is None:
                return ledger.lower(scope, n)
            # An exhaustive tree counts only if it is as good as the rule at the root.
            return min(goal, ledger.root_bounds.of(n).claim.alpha)

        # A claim about all smaller sets too is hardly more work, where it is true.
        wide = scope == UP_TO or ((space.fills or shared) and self._may_share(n, target()))
        claim = Claim(UP_TO, min(n, len(space)), target()) if wide else Claim(scope, n, target())
        main = self._checkpoint.attempt(n, claim)
        easier, spent, spare, next_climb = None, 0, 0, 2 * _ASIDE * _FIRST_CLIMB
        try:
            while self._is_open(scope, n, goal):
                main.weaken(alpha=target())
                if main.claim.scope == UP_TO and ledger.lower(UP_TO, main.claim.n) > target():
                    if scope == DISTINCT:
                        # This tree takes twins one by one, so the branches so far do not fit it.
                        main.cancel()
                        main = self._checkpoint.attempt(n, Claim(scope, n, target()), fresh=True)
                    main.weaken(scope=scope, n=n)
                    easier = None
                explored = self._advance(main, scope, n)
                ledger.spent(n).solved += explored.counts[0]
                ledger.spent(n).bounds += explored.counts[1]
                steps = explored.steps
                spent += steps
                spare += steps if self._last_third.expired else steps // _ASIDE
                while (
                    spare > steps
                    and not main.proved
                    and (easier := self._easier(easier, main, scope, n))
                ):
                    spare -= self._advance(easier, scope, n).steps
                if spent >= next_climb and space.prunes and space.bounded and not main.proved:
                    self._climb(n, spent // _ASIDE)
                    ledger.root_bounds.try_to_reach(
                        n, target(), spent // _STEPS_A_SET, self._deadline
                    )
                    next_climb = 2 * spent
                if self._last_third.expired and not self._has_tightened:
                    self._has_tightened = True
                    ledger.tighten([n, *self._wanted], self._deadline.share(1 / 4))
                self._checkpoint.save_if_due()
                self._report(scope, n, main)
        finally:
            for attempt in filter(None, (main, easier)):
                attempt.cancel()

    def glance(self, n: int, goal: Fraction) -> None:
        """Try the cheap ways to decide the goal, and a tree only if that is small."""
        scope = self._space.scope
        if self._prepare(scope, n, goal) and self._samples_and_work(scope, n)[1] < WORTHWHILE:
            self.settle(n, goal)

    def record(self, scope: int, n: int) -> None:
        """Search again for a tree that a checkpoint holds without its nodes."""
        proved = self.ledger.upper(scope, n)
        if ENUMERATION not in proved.rules or proved.trace:
            return
        attempt = self._checkpoint.attempt(n, proved.claim)
        if not attempt.trace or attempt.claim != proved.claim:
            attempt = self._checkpoint.attempt(n, proved.claim, fresh=True)
        try:
            while attempt.trace and attempt.trace.is_whole and not attempt.proved:
                if worse := self._advance(attempt, scope, n).worse:
                    raise EngineError(f"the search missed a sample with α = {worse[1]}")
                self._checkpoint.save_if_due()
        finally:
            attempt.cancel()

    def _is_open(self, scope: int, n: int, goal: Fraction | None) -> bool:
        lower, proved = self.ledger.lower(scope, n), self.ledger.upper(scope, n)
        if goal is not None and lower > goal:
            return False
        exhausted = self._space.prunes or proved in self.ledger.proved
        return proved.claim.alpha > (lower if goal is None else goal) or not exhausted

    def _may_share(self, n: int, alpha: Fraction) -> bool:
        space = self._space
        return space.prunes and not space.setting.agnostic and self.ledger.lower(UP_TO, n) <= alpha

    def _samples_and_work(self, scope: int, n: int) -> tuple[int, int]:
        count = Branch().weight(self._space, Claim(scope, n, Fraction(0)))
        return count, count * self._space.cells(n) // n

    def _prepare(self, scope: int, n: int, goal: Fraction | None) -> bool:
        """Try the cheap ways first, in the order of their cost; say whether a tree is needed."""
        space, ledger = self._space, self.ledger
        if not space.prunes or not self._is_open(scope, n, goal):
            return self._is_open(scope, n, goal)

        samples, work = self._samples_and_work(scope, n)

        def by_vc() -> None:
            wanted = ledger.lower(scope, n) if goal is None else goal
            ledger.root_bounds.try_to_reach(n, wanted, min(samples, _FIRST_SETS), self._deadline)

        def first_sample() -> None:
            if ledger.worst(scope, n) is None:
                self._solve(space.first_sample(n), n)

        def climb() -> None:
            if work >= WORTHWHILE and self._climbed < n and space.bounded:
                self._climbed = max([n, *self._wanted])
                self._climb(self._climbed, min(work // 40, _FIRST_CLIMB))

        def find_symmetries() -> None:
            if work >= WORTHWHILE and not self._has_symmetries and space.renames:
                self._has_symmetries = True
                copies, depth = space.copies(space.scope, 1), max([n, *self._wanted])
                # They are sought once, so the largest size decides what they are worth.
                worth = max(work, self._samples_and_work(scope, depth)[1], _SYMMETRY_EFFORT // 20)
                effort = min(worth, _SYMMETRY_EFFORT)
                space.use_symmetries(
                    symmetries(space.columns, copies, depth, effort, self._deadline)
                )

        for step in (first_sample, by_vc, climb, by_vc, find_symmetries):
            self._deadline.check()
            step()
            if not self._is_open(scope, n, goal):
                return False
        return True

    def _advance(self, attempt: Attempt, scope: int, n: int) -> Explored:
        explored = attempt.advance(self._workers, self._deadline)
        if proved := attempt.proved:
            self.ledger.proved.append(proved)
        if explored.worse:
            sample, value = explored.worse
            self.ledger.offer(sample, value)
            if value > self.ledger.lower(scope, n):
                self._pad(sample.points, n)
        return explored

    def _easier(self, last: Attempt | None, main: Attempt, scope: int, n: int) -> Attempt | None:
        """An attempt at a claim a little below the upper bound, if there is room for one."""
        lower = max(main.claim.alpha, self.ledger.lower(main.claim.scope, main.claim.n))
        if last and not last.proved and last.claim.alpha > lower:
            return last
        upper = self.ledger.upper(scope, n).claim.alpha
        unit = 24 if self._space.setting.fractional else 1
        alpha = Fraction(min(floor((3 * upper + lower) / 4 * unit), ceil(upper * unit) - 1), unit)
        if alpha <= lower or not self._space.prunes or self._space.setting.loss:
            return None
        return Attempt(self._space, replace(main.claim, alpha=alpha), trace=self.ledger.new_trace())

    def _solve(self, sample: Sample, n: int) -> None:
        with Engine(Run(deadline=self._deadline)) as engine:
            self.ledger.offer(sample, self._space.solve(sample, engine))
        self.ledger.spent(n).solved += 1

    def _pad(self, points: Points, n: int) -> None:
        """Find the best filler for these points, if that beats the worst sample of size n."""
        space, size = self._space, len(points) + 2
        moves = (*points, *(~point for point in sorted({*range(len(space))} - {*points})))
        rest = [Branch(moves, len(moves))] if space.fills and size <= n else []
        while rest:
            self._deadline.check()
            claim = Claim(REPEATS, size, self.ledger.lower(REPEATS, n))
            explored = explore(space, claim, rest[0], deadline=self._deadline)
            rest = explored.rest
            if explored.worse:
                self.ledger.offer(*explored.worse)

    def _climb(self, n: int, steps: int) -> None:
        """Look for dense sets of every size up to n, and solve those that promise something."""
        space, ledger, setting = self._space, self.ledger, self._space.setting
        climber = Climber(space, min(n, len(space)) if space.fills else n, self._deadline)
        width = max(steps // (2 * len(space) * sum(map(climber.cost, range(1, min(n, 30) + 1)))), 1)
        wanted, found = sorted({n, *self._wanted}), []

        def consider(points: Points, estimate: float) -> None:
            def promises(size: int) -> bool:
                hope = (2 * estimate if setting.acyclic else estimate) - 1e-9
                lower = ledger.lower(space.scope, size)
                return lower < ledger.upper(space.scope, size).claim.alpha and (
                    hope > lower or (setting.acyclic and setting.agnostic)
                )

            if len(points) in wanted and promises(len(points)):
                self._solve(Sample(points), len(points))
            for size in [size for size in wanted if size >= len(points) + 2][:1]:
                if promises(size):
                    self._pad(points, size)

        for points, estimate in climber.grow(width):
            consider(points, estimate)
            found.append((estimate, points))
        for _, points in {found[-1], *sorted(found)[-2:]}:
            if len(points) <= 30:
                consider(*climber.polish(points, width))

    def _report(self, scope: int, n: int, main: Attempt) -> None:
        if self._progress and time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            share, self._reported_at = Share(main.share_closed), time.monotonic()
            share.lower = self.ledger.lower(scope, n)
            share.upper = self.ledger.upper(scope, n).claim.alpha
            self._progress(n, share)
