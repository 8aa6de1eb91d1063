"""Sorting a table's rows and merging the repeats."""

import numpy as np

from oigsat.support.arrays import Ints, distinct_rows

# Rows worked on at a time, so that they stay in the processor's cache.
_BLOCK = 1 << 14


def sorted_columns(rows: Ints, labels: int) -> Ints:
    """The distinct rows in lexicographic order, as a column each.

    >>> sorted_columns(np.array([[1, 0], [0, 2], [1, 0]]), 3).tolist()
    [[0, 1], [2, 0]]
    """
    count, width = rows.shape
    bits = max(labels - 1, 1).bit_length()
    if bits * width > 64:
        return distinct_rows(np.ascontiguousarray(rows.T))
    # A row fits in one number, and sorting numbers is much faster than finding their order.
    keys: Ints = np.zeros(count, np.uint32 if bits * width <= 32 else np.uint64)
    for start in range(0, count, _BLOCK):
        some = keys[start : start + _BLOCK]
        for column in rows[start : start + _BLOCK].T.astype(keys.dtype, order="C"):
            some <<= bits
            some |= column
    keys.sort()
    keys = keys[np.concatenate(([True], keys[1:] != keys[:-1]))]
    columns = np.empty((width, len(keys)), rows.dtype)
    for start in range(0, len(keys), _BLOCK):
        some = keys[start : start + _BLOCK]
        for column in columns[::-1, start : start + _BLOCK]:
            column[:] = some
            some >>= bits
    columns &= (1 << bits) - 1
    return columns
