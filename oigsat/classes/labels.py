"""From the cells of a table to label codes."""

import numpy as np

from oigsat.arrays import Ints, code_type
from oigsat.classes.core import require_nameable

_BLOCK = 1 << 16


def encode_integers(cells: Ints) -> tuple[Ints, list[str]]:
    """Codes for a table of integers, and the decimal text of each code."""
    if cells.size == 0:
        return cells, []
    low, high = int(cells.min()), int(cells.max())
    if high - low >= _BLOCK:
        values, codes = np.unique(cells, return_inverse=True)
        require_nameable(len(values), "labels")
        return codes.reshape(cells.shape), list(map(str, values.tolist()))
    # Both the cast and the subtraction wrap around, and the true difference fits.
    narrow = code_type(high - low + 1)
    codes = cells.astype(narrow, copy=False)
    if low:
        codes = codes - narrow.type(low % 256**narrow.itemsize)
    seen = np.zeros(high - low + 1, np.bool_)
    seen[[0, -1]] = True
    flat = codes.ravel(order="K")
    for start in range(0, flat.size, _BLOCK):
        if seen.all():
            break
        seen[flat[start : start + _BLOCK]] = True
    if not seen.all():
        codes = (np.cumsum(seen) - 1).astype(narrow)[codes]
    return codes, [str(low + offset) for offset in np.flatnonzero(seen).tolist()]
