"""The transductive sample complexity (the paper's Definitions 3.4 and 6.13).

A size *fails* if its error rate is ``epsilon`` or more. The answer is one above the last that does.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import ceil

from oigsat.errors import LimitError
from oigsat.questions.hall.growth import REGRET, REPEATED_POINT, Growth
from oigsat.questions.hall.kernels.path import REPEATS
from oigsat.questions.hall.ledger import Ledger
from oigsat.questions.hall.results import HallRow, SampleComplexity, rules_of
from oigsat.questions.hall.search import Search
from oigsat.support.bounds import TRIVIAL

# Up to this size, the agnostic bounds are worked out for each size by itself.
_MOST_SCANNED = 1000
# The largest graph, in cells, that gets a glance; under a loss it takes an LP or SAT.
_GLANCE, _GLANCE_UNDER_A_LOSS = 5_000_000, 500
# A fractional claim is a multiple of this, which keeps the kernels' numbers small.
_FINE_STEP = Fraction(1, 1024)

RowOf = Callable[[int], HallRow]


class Threshold(ABC):
    def __init__(self, ledger: Ledger, epsilon: Fraction) -> None:
        self._ledger, self._epsilon = ledger, epsilon

    @abstractmethod
    def settle(self, search: Search) -> None: ...

    @abstractmethod
    def result(self, row_of: RowOf) -> SampleComplexity:
        """From the bounds so far."""

    @abstractmethod
    def needed(self) -> Sequence[int]:
        """The sizes on whose upper bounds in the ledger the result may rest."""

    @abstractmethod
    def shown(self) -> Sequence[int]:
        """The sizes that get a row."""

    def _may_fail(self, n: int) -> bool:
        return self._ledger.upper(REPEATS, n).claim.alpha >= self._epsilon * n

    def _fails(self, n: int) -> bool:
        return self._ledger.lower(REPEATS, n) >= self._epsilon * n


class RealizableThreshold(Threshold):
    """π is constant from one more than the number of points on."""

    def __init__(self, ledger: Ledger, epsilon: Fraction) -> None:
        super().__init__(ledger, epsilon)
        self._settled: list[int] = []

    def shown(self) -> Sequence[int]:
        return sorted(self._settled)

    def needed(self) -> Sequence[int]:
        return range(1, len(self._ledger.space) + 2)

    def settle(self, search: Search) -> None:
        for n in reversed(self.needed()):
            if self._may_fail(n):
                self._settled.append(n)
                search.settle(n)
                if self._fails(n):
                    return

    def result(self, row_of: RowOf) -> SampleComplexity:
        epsilon, last = self._epsilon, self.needed()[-1]

        def last_failure(complexity: Callable[[int], Fraction]) -> int:
            if complexity(last) >= epsilon * last:
                return complexity(last) // epsilon
            return next((n for n in range(last, 0, -1) if complexity(n) >= epsilon * n), 0)

        failing = last_failure(lambda n: row_of(n).lower)
        doubtful = last_failure(lambda n: row_of(n).upper)
        rules = rules_of(map(row_of, range(min(doubtful + 1, last), last + 1)))
        source = row_of(min(failing, last)).lower_from if failing else TRIVIAL
        return SampleComplexity(epsilon, failing + 1, doubtful + 1, rules, source)


class AgnosticThreshold(Threshold):
    """π may grow for ever, so all but finitely many sizes are left to the regret bound."""

    def __init__(self, ledger: Ledger, epsilon: Fraction) -> None:
        super().__init__(ledger, epsilon)
        growth = Growth(ledger.space)
        growth.require_reachable(epsilon)
        # The last size that the regret bound leaves open, and the last that a repeated point fails.
        self._top = growth.last_in_doubt(epsilon)
        scanned = range(min(self._top, _MOST_SCANNED), 0, -1)
        exactly = next((n for n in scanned if growth.at_least(n) >= epsilon * n), 0)
        self._bottom = max(exactly, growth.surely_failing(epsilon))

    def needed(self) -> Sequence[int]:
        return self.shown()

    def shown(self) -> Sequence[int]:
        """Sizes below one that fails say nothing."""
        failing = self._last_failure()
        return [n for n in sorted(self._searched()) if n >= failing]

    def settle(self, search: Search) -> None:
        """First look for failures from below, where sizes are cheap. Then decide from the top."""
        space = self._ledger.space
        most_cells = _GLANCE_UNDER_A_LOSS if space.setting.loss else _GLANCE
        for n in range(max(self._bottom, 1), self._top + 1):
            if space.cells(n) > most_cells or not self._is_feasible(n):
                break
            if self._may_fail(n):
                search.glance(n, self._just_below(n))
        while (n := self._last_doubt(self._may_fail)) > self._last_failure():
            if not self._is_feasible(n):
                return
            search.settle(n, self._just_below(n))
            if self._may_fail(n) and not self._fails(n):
                search.settle(n)

    def result(self, row_of: RowOf) -> SampleComplexity:
        searched = self._searched()

        def upper_of(n: int) -> tuple[Fraction, tuple[str, ...]]:
            if n in searched:
                return row_of(n).upper, row_of(n).upper_rests_on
            proved = self._ledger.root_bounds.of(n)
            return proved.claim.alpha, proved.rules

        failing = self._last_failure()
        doubtful = self._last_doubt(lambda n: upper_of(n)[0] >= self._epsilon * n)
        rules = [rule for n in range(doubtful + 1, self._top + 1) for rule in upper_of(n)[1]]
        source = REPEATED_POINT if failing else TRIVIAL
        if failing > self._bottom:
            source = row_of(failing).lower_from
        rests_on = (*dict.fromkeys(rules), REGRET)
        return SampleComplexity(self._epsilon, failing + 1, doubtful + 1, rests_on, source)

    def _searched(self) -> set[int]:
        """The sizes of which the ledger knows something, perhaps from a checkpoint or a row."""
        with_a_sample = {size for size, _ in tuple(self._ledger.samples)}
        return with_a_sample | {each.claim.n for each in self._ledger.proved}

    def _last_failure(self) -> int:
        return max([self._bottom, *filter(self._fails, self._searched())])

    def _last_doubt(self, may_fail: Callable[[int], bool]) -> int:
        if self._top > _MOST_SCANNED:
            return self._top
        return next(filter(may_fail, range(self._top, 0, -1)), 0)

    def _just_below(self, n: int) -> Fraction:
        """If this α suffices, the size does not fail. Unless fractional, the converse holds."""
        space = self._ledger.space
        costs = space.setting.costs(space.hypotheses)
        step = _FINE_STEP if space.setting.fractional else costs.step if costs else Fraction(1)
        return (ceil(self._epsilon * n / step) - 1) * step

    def _is_feasible(self, n: int) -> bool:
        try:
            self._ledger.space.require_feasible(n)
        except LimitError:
            return False
        return n <= _MOST_SCANNED
