"""Upper bounds at the root of the tree, which hold for every sample at once."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import ceil, comb, floor, prod

import numpy as np

from oigsat.questions.dimensions.shattering import shatters
from oigsat.questions.hall.branches import Claim
from oigsat.questions.hall.kernels.agnostic import least_credits
from oigsat.questions.hall.kernels.path import UP_TO
from oigsat.questions.hall.space import Space
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

ENUMERATION = "enumeration"
TWINS = "duplicate points"
AUTOMORPHISMS = "automorphisms"
LABEL_COUNT = "the label-count bound"
COMPRESSION = "the compression bound"
PEELING = "the peeling of cells"
COVERING = "the covering bound"
LARGEST_LOSS = "the largest loss"
PREFIX = "the prefix bound"

# Sets of points that one test of the VC dimension may have to try.
_MOST_SHATTER_TESTS = 3_000_000


@dataclass(frozen=True)
class Proved:
    """A claim and what it rests on: one rule at the root, or a tree with ``ENUMERATION`` first."""

    claim: Claim
    rules: tuple[str, ...]
    vc_dimension: int | None = None


def ball_density(n: int, dimension: int) -> Fraction:
    """The most that a two-label class of this VC dimension needs on n points.

    >>> ball_density(3, 1)
    Fraction(3, 4)
    """
    edges = n * sum(comb(n - 1, ones) for ones in range(dimension))
    return Fraction(edges, sum(comb(n, ones) for ones in range(dimension + 1)))


class RootBounds:
    def __init__(self, space: Space) -> None:
        self._space, self._setting = space, space.setting
        self._shattered = 0
        self._vc_dimension: int | None = None
        self._plain = cache(self._by_counting)

    def of(self, n: int) -> Proved:
        """The least bound known so far."""
        plain, d = self._plain(n), self._vc_dimension
        if d is None or (by_vc := self._by_vc(n, d)) >= plain.claim.alpha:
            return plain
        return Proved(Claim(UP_TO, plain.claim.n, by_vc), (f"the VC bound (dimension {d})",), d)

    def try_vc(self, n: int, wanted: Fraction, samples: int, deadline: Deadline) -> None:
        """Find the VC dimension if it could be small enough to bound α by ``wanted``."""
        space = self._space
        if self._setting.agnostic or not space.bounded or space.table.labels.max() > 2:
            return
        while (
            self._vc_dimension is None
            and self._shattered < n
            and self._by_vc(n, self._shattered) <= wanted
            and comb(len(space), self._shattered + 1) <= min(samples, _MOST_SHATTER_TESTS)
        ):
            if shatters(space.columns, self._shattered + 1, deadline):
                self._shattered += 1
            else:
                self._vc_dimension = self._shattered

    def _by_vc(self, n: int, dimension: int) -> Fraction:
        return self._rounded(ball_density(min(n, len(self._space)), dimension))

    def _by_counting(self, n: int) -> Proved:
        space, acyclic = self._space, self._setting.acyclic
        if not space.bounded:
            scope, n = (space.scope, n) if self._setting.agnostic else (UP_TO, min(n, len(space)))
            bounds = {LARGEST_LOSS: self._setting.ceiling(space.hypotheses, n)}
        elif self._setting.agnostic:
            k = len(space.hypotheses.labels)
            even, scope = Fraction(n * (k - 1), k), space.scope
            bounds = {LABEL_COUNT: Fraction(n * (k > 1)) if acyclic else self._rounded(even)}
            if not acyclic and k > 1:
                kernel = least_credits.sized(len(space.hypotheses))
                credits = int(kernel(space.columns, np.empty(0, np.int32), k, n))
                bounds[COVERING] = self._rounded(even - Fraction(credits, k**n * (k - 1)))
        else:
            table, n, scope = space.table, min(n, len(space)), UP_TO
            points = Counter(table.labels[table.by_labels[:n]].tolist()).items()
            even = sum((Fraction(times * (k - 1), k) for k, times in points), Fraction(0))
            varied = sum(times for k, times in points if k > 1)
            rows = min(len(space.hypotheses), prod(k ** min(times, 64) for k, times in points))
            bounds = {LABEL_COUNT: Fraction(varied) if acyclic else self._rounded(even)}
            bounds[PEELING if acyclic else COMPRESSION] = self._rounded(
                _densest(table.harper[: rows + 1])
            )
        rule = min(bounds, key=bounds.__getitem__)
        return Proved(Claim(scope, n, bounds[rule]), (rule,))

    def _rounded(self, fractional: Fraction) -> Fraction:
        """A realizable bound on the fractional optimum as one on the optimum that is asked for."""
        if self._setting.acyclic:
            return Fraction(floor(2 * fractional))
        return fractional if self._setting.fractional else Fraction(ceil(fractional))


def _densest(harper: Ints) -> Fraction:
    """The most of ``harper[u] / u``. Floats only make the short list."""
    rough = harper[1:] / np.arange(1, len(harper))
    near = np.flatnonzero(rough >= rough.max() * (1 - 1e-12)) + 1
    return max(Fraction(int(harper[u]), u) for u in near.tolist())
