"""Sparse integer systems, solved exactly by a floating-point LU (Wan, J. Symb. Comput. 2006).

Each round solves for the residual in floats and keeps the leading bits, so the residual stays a
small integer. Continued fractions then name the rationals, and substitution confirms them.
"""

from fractions import Fraction
from math import log2
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from oigsat.model.game import exact_product
from oigsat.support.arrays import Floats, Ints, Wholes
from oigsat.support.deadline import Deadline

# Python will not print an integer of over 4,300 digits.
MAX_BITS = 12_000
_MOST_BITS_A_ROUND = 40


class Terms(NamedTuple):
    """A sparse matrix of integers. They are Python's own if floats need them divided by a scale."""

    row: Ints
    column: Ints
    entries: Wholes
    scale: int = 1

    def floats(self, values: Wholes) -> Floats:
        return np.asarray(values / self.scale, np.float64)

    def within(self, rows: Ints, columns: Ints) -> "Terms":
        """Those at these increasing rows and columns, numbered anew."""
        kept = np.isin(self.row, rows) & np.isin(self.column, columns)
        places = rows.searchsorted(self.row[kept]), columns.searchsorted(self.column[kept])
        return Terms(*places, self.entries[kept], self.scale)


class System:
    """A square matrix of this size. Raises ``RuntimeError`` if it is singular in floats."""

    def __init__(self, terms: Terms, size: int) -> None:
        self._terms, places = terms, (terms.row, terms.column)
        self._matrix = sparse.csr_array((terms.floats(terms.entries), places), (size, size))
        # The dense column of α fills the factors far less as a row.
        self._factors: Any = splu(self._matrix.T)

    def solve(
        self, side: Wholes, deadline: Deadline, transposed: bool = False
    ) -> tuple[Wholes, int] | None:
        """Numerators and their denominator; None if that is too long, or floats are too coarse."""
        matrix, terms = self._matrix.T if transposed else self._matrix, self._terms
        row, column = (terms.column, terms.row) if transposed else (terms.row, terms.column)
        size = float(np.abs(matrix.data).max())
        residual, scaled = side.astype(terms.entries.dtype), np.zeros(len(side), object)
        bits, next_try = 0, 0
        while next_try <= 3 * MAX_BITS:
            deadline.check()
            wanted = terms.floats(residual)
            guess = self._factors.solve(wanted, "N" if transposed else "T")
            largest, error = np.abs(guess).max() + 1, np.abs(wanted - matrix @ guess).max()
            room = min(2.0**52 / largest, size / (error + 1e-200), 2.0**_MOST_BITS_A_ROUND)
            if not room >= 2:
                return None
            if bits >= next_try:
                found = _rationals(scaled, bits, int(2 * largest))
                if found is not None:
                    product = exact_product(len(side), row, column, terms.entries, found[0])
                    if (product == side.astype(object) * found[1]).all():
                        return found
                next_try = bits + bits // 4 + 1
            shift = int(log2(room))
            digits = np.rint(np.ldexp(guess, shift)).astype(np.int64)
            # The terms may wrap around 2^64, but their small difference is right.
            residual <<= shift
            np.subtract.at(residual, row, terms.entries * digits[column])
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
