"""The realizable transductive sample complexity (the paper's Definition 3.4)."""

from collections.abc import Callable
from fractions import Fraction

from oigsat.questions.hall.results import SampleComplexity
from oigsat.questions.hall.search import Search


def _last_size(search: Search) -> int:
    """The Hall complexity is constant from here on."""
    return len(search.sweep.points) + 1


def settle_sample_complexity(search: Search, epsilon: Fraction, settled: list[int]) -> None:
    """Settle sizes from the top down to the last at which the error rate is ``epsilon`` or more."""
    for n in range(_last_size(search), 0, -1):
        if search.upper(n) >= epsilon * n:
            settled.append(n)
            search.settle(n)
            if search.lower(n) >= epsilon * n:
                return


def sample_complexity(search: Search, epsilon: Fraction) -> SampleComplexity:
    last = _last_size(search)

    def beyond_failures(complexity: Callable[[int], Fraction]) -> int:
        if complexity(last) >= epsilon * last:
            return complexity(last) // epsilon + 1
        return 1 + next((n for n in range(last, 0, -1) if complexity(n) >= epsilon * n), 0)

    return SampleComplexity(epsilon, beyond_failures(search.lower), beyond_failures(search.upper))
