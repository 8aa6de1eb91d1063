"""Upper bounds that hold for every sample of a stage, so that reaching one ends the search."""

from fractions import Fraction
from math import ceil, comb, floor

import numpy as np

from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.shattering import shatters
from oigsat.questions.hall.stages import Stage
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

LABEL_BOUND = "the label-count bound"

# Sets of points that one test of the VC dimension may have to try.
_MOST_SHATTER_TESTS = 3_000_000


def ball_density(n: int, dimension: int) -> Fraction:
    """The most that a two-label class of this VC dimension needs on n points.

    >>> ball_density(3, 1)
    Fraction(3, 4)
    """
    edges = n * sum(comb(n - 1, ones) for ones in range(dimension))
    return Fraction(edges, sum(comb(n, ones) for ones in range(dimension + 1)))


class Ceilings:
    def __init__(self, renamed: Ints, labels: int, setting: Setting) -> None:
        self._renamed, self._setting = renamed, setting
        self._labels = labels
        used = (renamed.max(axis=1).astype(np.int64) + 1).tolist()
        self._label_counts = sorted(used, reverse=True)
        self._shattered = 0
        self._vc_dimension: int | None = None

    def of(self, stage: Stage) -> tuple[Fraction, str]:
        """The least bound known so far, and its name."""
        # Splitting an edge of k members evenly costs each of them (k − 1)/k.
        if self._setting.agnostic:
            counts = [self._labels] * stage.size
        else:
            counts = self._label_counts[: stage.size]
        if self._setting.acyclic:
            bounds = [(Fraction(sum(k > 1 for k in counts)), LABEL_BOUND)]
        else:
            bounds = [(self._rounded(sum(Fraction(k - 1, k) for k in counts)), LABEL_BOUND)]
        if self._vc_dimension is not None and stage.size:
            by_vc = self._rounded(ball_density(stage.size, self._vc_dimension))
            bounds.append((by_vc, f"the VC bound (dimension {self._vc_dimension})"))
        return min(bounds, key=lambda bound: bound[0])

    def try_vc(self, stage: Stage, wanted: Fraction, deadline: Deadline) -> None:
        """Find the VC dimension if it could be small enough to bound the stage by ``wanted``."""
        if self._setting.agnostic or self._label_counts[0] > 2:
            return
        while (
            self._vc_dimension is None
            and self._shattered < stage.size
            and self._rounded(ball_density(stage.size, self._shattered)) <= wanted
            and comb(stage.points, self._shattered + 1) <= min(stage.count, _MOST_SHATTER_TESTS)
        ):
            if shatters(self._renamed, self._shattered + 1, deadline):
                self._shattered += 1
            else:
                self._vc_dimension = self._shattered

    def _rounded(self, fractional: Fraction | int) -> Fraction:
        """A bound on the fractional optimum as one on the optimum that is asked for."""
        if self._setting.acyclic:
            return Fraction(floor(2 * fractional))
        return Fraction(fractional if self._setting.fractional else ceil(fractional))
