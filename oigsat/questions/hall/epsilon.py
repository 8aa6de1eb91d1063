"""The realizable transductive sample complexity (the paper's Definition 3.4)."""

from collections.abc import Callable
from fractions import Fraction

from oigsat.questions.hall.kernels.path import REPEATS
from oigsat.questions.hall.results import SampleComplexity
from oigsat.questions.hall.search import Search


def settle_sample_complexity(search: Search, epsilon: Fraction, settled: list[int]) -> None:
    """Settle sizes from the top down to the last at which the error rate is ``epsilon`` or more."""
    ledger = search.ledger
    for n in range(len(ledger.space) + 1, 0, -1):
        if ledger.upper(REPEATS, n).claim.alpha >= epsilon * n:
            settled.append(n)
            search.settle(n)
            if ledger.lower(REPEATS, n) >= epsilon * n:
                return


def sample_complexity(
    lower: Callable[[int], Fraction], upper: Callable[[int], Fraction], last: int, epsilon: Fraction
) -> SampleComplexity:
    """From bounds on the Hall complexity, which is constant from ``last`` on."""

    def beyond_failures(complexity: Callable[[int], Fraction]) -> int:
        if complexity(last) >= epsilon * last:
            return complexity(last) // epsilon + 1
        return 1 + next((n for n in range(last, 0, -1) if complexity(n) >= epsilon * n), 0)

    return SampleComplexity(epsilon, beyond_failures(lower), beyond_failures(upper))
