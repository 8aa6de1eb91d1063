"""How the agnostic Hall complexity grows: bounds for every n. docs/hall-bounds.md has proofs."""

from decimal import Context
from fractions import Fraction
from math import ceil, comb, floor, isqrt

import numpy as np

from oigsat.errors import InputError
from oigsat.questions.hall.space import Space

REGRET, REPEATED_POINT = "the regret bound", "the repeated-point bound"


def _log_above(number: int) -> Fraction:
    """``decimal`` rounds a logarithm correctly, so its next number is above the true one."""
    context = Context(prec=20)
    return Fraction(context.next_plus(context.ln(number))) if number > 1 else Fraction(0)


def _root_above(number: Fraction) -> Fraction:
    scale = 10**12 * number.denominator
    return Fraction(isqrt(ceil(number * scale**2)) + 1, scale) if number else number


class Growth:
    """π(n) is at most slope·n + √(spread·n) + constant, rounded up for an integer α."""

    def __init__(self, space: Space) -> None:
        setting, k = space.setting, space.setting.list_size
        log_size = _log_above(len(space.hypotheses))
        labels_at_a_point = np.where(space.marks < 0, space.table.labels, space.table.labels - 1)
        self._slope = self._spread = self._constant = Fraction(0)
        self._rounds_up = not (setting.fractional or setting.acyclic or setting.loss)
        self._has_repeated_point_bound = False
        if setting.loss:
            largest = setting.ceiling(space.hypotheses, 1)
            self._spread = largest**2 * log_size / 2
            if not setting.fractional:
                self._constant = largest * setting.label_count(space.hypotheses)
        elif labels_at_a_point.max() <= k:
            # The learner names all that the class says at the test point, so π is 0.
            return
        elif setting.acyclic:
            self._slope, self._spread = Fraction(1, k + 1), log_size / 2
        elif k > 1:
            self._constant = log_size * 4 / 5
        else:
            self._spread, self._has_repeated_point_bound = log_size / 2, True

    def require_reachable(self, epsilon: Fraction) -> None:
        if epsilon <= self._slope:
            raise InputError(
                f"with --agnostic and --acyclic this class's error rate is at least {self._slope} "
                f"at every n, so no sample size brings it below --epsilon {epsilon}"
            )

    def at_most(self, n: int) -> Fraction:
        """The regret bound, which does not fall as n grows."""
        bound = self._slope * n + _root_above(self._spread * n) + self._constant
        return Fraction(ceil(bound)) if self._rounds_up else bound

    def at_least(self, n: int) -> Fraction:
        """The repeated-point bound, or 0 where that does not apply."""
        if not self._has_repeated_point_bound:
            return Fraction(0)
        half = (n + 1) // 2
        bound = Fraction(half * comb(2 * half, half), 4**half)
        return Fraction(ceil(bound)) if self._rounds_up else bound

    def last_in_doubt(self, epsilon: Fraction) -> int:
        """At every greater n, the regret bound puts the error rate below ``epsilon``."""
        margin = epsilon - self._slope
        constant = self._constant + 1 if self._rounds_up else self._constant
        # The root of margin·n = √(spread·n) + constant, which is quadratic in √n.
        root = _root_above(self._spread) + _root_above(self._spread + 4 * margin * constant)
        n = floor((root / (2 * margin)) ** 2)
        while self._rounds_up and self.at_most(n) < epsilon * n:
            n = floor(self.at_most(n) / epsilon)
        return n

    def surely_failing(self, epsilon: Fraction) -> int:
        """A size whose error rate is at least ``epsilon``, or 0. That bound is at least √(n/8)."""
        return floor(1 / (8 * epsilon**2)) if self._has_repeated_point_bound else 0
