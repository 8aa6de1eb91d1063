"""Sparse integer systems, solved exactly by a floating-point LU (Wan, J. Symb. Comput. 2006).

Each round solves for the residual in floats and keeps the leading bits, so the residual stays a
small integer. Continued fractions then name the rationals, and substitution confirms them.
"""

from fractions import Fraction
from math import log2
from typing import Any

import numpy as np
from scipy.sparse.linalg import splu

from oigsat.model.game import exact_product
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.deadline import Deadline

# Python will not print an integer of over 4,300 digits.
MAX_BITS = 12_000
_MOST_BITS_A_ROUND = 40


class System:
    """A square sparse matrix of integers. Raises ``RuntimeError`` if it is singular in floats."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix
        # The dense column of α fills the factors far less as a row.
        self._factors: Any = splu(matrix.T.astype(np.float64).tocsc())

    def solve(
        self, side: Ints, deadline: Deadline, transposed: bool = False
    ) -> tuple[Wholes, int] | None:
        """Numerators and their denominator; None if that is too long, or floats are too coarse."""
        matrix = (self._matrix.T if transposed else self._matrix).tocoo()
        size = float(np.abs(matrix.data).max())
        residual, scaled = side.astype(np.int64), np.zeros(len(side), object)
        bits, next_try = 0, 0
        while next_try <= 3 * MAX_BITS:
            deadline.check()
            guess = self._factors.solve(residual.astype(np.float64), "N" if transposed else "T")
            largest, error = np.abs(guess).max() + 1, np.abs(residual - matrix @ guess).max()
            room = min(2.0**52 / largest, size / (error + 1e-200), 2.0**_MOST_BITS_A_ROUND)
            if not room >= 2:
                return None
            if bits >= next_try:
                found = _rationals(scaled, bits, int(2 * largest))
                if found is not None:
                    product = exact_product(
                        len(side), matrix.row, matrix.col, matrix.data, found[0]
                    )
                    if (product == side.astype(object) * found[1]).all():
                        return found
                next_try = bits + bits // 4 + 1
            shift = int(log2(room))
            digits = np.rint(np.ldexp(guess, shift)).astype(np.int64)
            # The terms may wrap around 2^64, but their small difference is right.
            residual = (residual << shift) - matrix @ digits
            scaled, bits = (scaled << shift) + digits.astype(object), bits + shift
        return None


def _rationals(scaled: Wholes, bits: int, error: int) -> tuple[Wholes, int] | None:
    """The fractions of one small denominator that lie within ``error / 2^bits`` of the values."""
    one, denominator = 1 << bits, 1
    most = 1 << max(min((bits - error.bit_length()) // 2 - 2, MAX_BITS), 0)
    for value in scaled:
        rest = value * denominator & one - 1
        if min(rest, one - rest) > error * denominator:
            factor = Fraction(rest, one).limit_denominator(most // denominator).denominator
            denominator, rest = denominator * factor, rest * factor & one - 1
            if min(rest, one - rest) > error * denominator:
                return None
    return (scaled * denominator + one // 2) >> bits, denominator
