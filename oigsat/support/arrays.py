"""Array types and the few array routines that several layers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
# Python integers, which do not overflow.
Wholes = NDArray[Any]


def code_type(count: int) -> np.dtype[Any]:
    """The smallest type that holds the codes ``0 … count − 1``."""
    return np.min_scalar_type(max(count - 1, 0))


def offsets(sizes: Ints | Bools) -> Ints:
    """Where each of consecutive groups starts, then where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def lexicographic_keys(columns: Ints) -> Ints:
    """One integer per row that compares as the rows do. Nothing is hashed, so nothing collides."""
    keys: Ints = np.zeros(columns.shape[1], np.int64)
    span = 1
    for column in columns:
        radix = int(column.max(initial=0)) + 1
        if span * radix >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            span = len(distinct)
            if span == len(keys):
                # No two rows tie, so the other columns change nothing.
                break
        keys *= radix
        keys += column
        span *= radix
    return keys


def distinct_rows(columns: Ints) -> Ints:
    """One copy of each row of a column-major table, in lexicographic order.

    >>> distinct_rows(np.array([[1, 0, 0], [0, 1, 0]])).tolist()
    [[0, 0, 1], [0, 1, 0]]
    """
    keys = lexicographic_keys(columns)
    order = np.argsort(keys)
    keys = keys[order]
    return columns.take(order[np.concatenate(([True], keys[1:] != keys[:-1]))], axis=1)
