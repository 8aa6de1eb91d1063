"""Upper bounds at the root of the tree, which hold for every sample at once."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import ceil, comb, floor, prod

import numpy as np

from oigsat.questions.hall.branches import Claim
from oigsat.questions.hall.dimension_bounds import Dimension, ladder
from oigsat.questions.hall.kernels.path import UP_TO
from oigsat.questions.hall.space import Space
from oigsat.questions.hall.trace import Trace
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


@dataclass(frozen=True)
class Proved:
    """A claim and what it rests on: one rule at the root, or a tree with ``ENUMERATION`` first."""

    claim: Claim
    rules: tuple[str, ...]
    dimension: Dimension | None = None
    trace: Trace | None = field(default=None, compare=False)


class RootBounds:
    def __init__(self, space: Space) -> None:
        self._space, self._setting = space, space.setting
        self.by_counting = cache(self._by_counting)
        # The least dimension that is not refuted, and whether it is proved.
        self._ladder = ladder(binary=space.table.labels.max() <= 2)
        self._dimension, self._holds = next(self._ladder), False

    def of(self, n: int) -> Proved:
        """The least bound known so far."""
        plain, dimension = self.by_counting(n), self._dimension
        if not self._holds or (alpha := self._by_dimension(n)) >= plain.claim.alpha:
            return plain
        return Proved(Claim(UP_TO, plain.claim.n, alpha), (str(dimension),), dimension)

    def try_to_reach(self, n: int, wanted: Fraction, most_sets: int, deadline: Deadline) -> None:
        """With two labels, find the dimension if it could bound α by ``wanted``, and is cheap."""

        def is_worthwhile() -> bool:
            is_cheap = comb(len(self._space), self._dimension.sets_of) <= most_sets
            return self._dimension.value < n and is_cheap and self._by_dimension(n) <= wanted

        if self._space.table.labels.max() <= 2:
            self._climb(is_worthwhile, deadline)

    def try_to_beat(self, uppers: Mapping[int, Fraction], deadline: Deadline) -> None:
        self._climb(lambda: any(self._by_dimension(n) < uppers[n] for n in uppers), deadline)

    def _climb(self, is_worthwhile: Callable[[], bool], deadline: Deadline) -> None:
        applies = self._space.bounded and self._space.prunes and not self._setting.agnostic
        while applies and not self._holds and is_worthwhile():
            if self._dimension.holds(self._space.columns, deadline):
                self._holds = True
            else:
                self._dimension = next(self._ladder)

    def _by_dimension(self, n: int) -> Fraction:
        return self._rounded(self._dimension.density(min(n, len(self._space))))

    def _by_counting(self, n: int) -> Proved:
        space, acyclic = self._space, self._setting.acyclic
        heads = space.heads
        if self._setting.loss:
            scope, n = (space.scope, n) if self._setting.agnostic else (UP_TO, min(n, len(space)))
            bounds = {LARGEST_LOSS: self._setting.ceiling(space.hypotheses, n)}
        elif self._setting.agnostic:
            k, scope = space.grid.labels, space.scope
            even = Fraction(n * max(k - heads, 0), k)
            varied = n if k > heads else 0
            bounds = {LABEL_COUNT: Fraction(varied) if acyclic else self._rounded(even)}
            if space.covers and k > 1:
                credit = _least_mean_credit(len(space.hypotheses), k, n)
                bounds[COVERING] = self._rounded(Fraction(n * (k - 1), k) - credit / (k - 1))
        else:
            table, n, scope = space.table, min(n, len(space)), UP_TO
            points = Counter(table.labels[table.by_labels[:n]].tolist()).items()
            even = sum((Fraction(times * max(k - heads, 0), k) for k, times in points), Fraction(0))
            varied = sum(times for k, times in points if k > heads)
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


def _least_mean_credit(rows: int, labels: int, n: int) -> Fraction:
    """As if the balls around the rows never overlapped.

    >>> _least_mean_credit(2, 2, 3)
    Fraction(3, 4)
    """
    uncovered, sphere, credits = labels**n, 1, 0
    for distance in range(n):
        uncovered = max(uncovered - rows * sphere, 0)
        credits += uncovered
        sphere = sphere * (n - distance) * (labels - 1) // (distance + 1)
    return Fraction(credits, labels**n)


def _densest(harper: Ints) -> Fraction:
    """The most of ``harper[u] / u``. Floats only make the short list."""
    rough = harper[1:] / np.arange(1, len(harper))
    near = np.flatnonzero(rough >= rough.max() * (1 - 1e-12)) + 1
    return max(Fraction(int(harper[u]), u) for u in near.tolist())
