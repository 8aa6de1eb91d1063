"""Arrays that hold many lists end to end."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from oigsat.support.arrays import Bools, Ints, lexicographic_keys, offsets

# Numbers in the arrays of one step: enough to hide Python's overhead, few enough for the cache.
PIECE = 1 << 17
_LONG = 1000
# A table with a cell for each possible key beats sorting, up to this many cells for each key.
_DENSE = 6


def opens(keys: Ints) -> Bools:
    """Where a run of equal keys begins; and one more True, for the end."""
    changes = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    return changes


def lengths(start: Ints) -> Ints:
    return start[1:] - start[:-1]


def owners(sizes: Ints) -> Ints:
    """The number of its list, for each item."""
    return np.arange(len(sizes)).repeat(sizes)


def ranges(first: Ints, sizes: Ints) -> Ints:
    """
    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    shifts: Ints = (first + sizes - sizes.cumsum()).repeat(sizes)
    return shifts + np.arange(len(shifts))


def stable_order(keys: Ints) -> Ints:
    """A stable ``argsort``. NumPy's plain sort is several times as quick, so it does long arrays.

    >>> stable_order(np.array([2, 0, 2, 1] * 999))[[0, 1, -1]].tolist()
    [1, 5, 3994]
    """
    bits = len(keys).bit_length()
    if len(keys) < _LONG or keys.min() < 0 or keys.max() >= 1 << 63 - bits:
        return keys.argsort(kind="stable")
    with_places = keys.astype(np.int64) << bits | np.arange(len(keys))
    with_places.sort()
    return np.asarray(with_places & (1 << bits) - 1)


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The first place of each value, by increasing value; and each key's number among those.

    This is ``np.unique``, which takes several times as long on a short array.
    """
    if (
        len(keys) >= _LONG
        and keys.min() >= 0
        and (span := int(keys.max()) + 1) < _DENSE * len(keys)
    ):
        first = np.full(span, len(keys))
        np.minimum.at(first, keys, np.arange(len(keys)))
        values = (first < len(keys)).nonzero()[0]
        places, first[values] = first[values], np.arange(len(values))
        return places, first[keys]
    order = stable_order(keys)
    new = opens(keys[order])[:-1]
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = new.cumsum() - 1
    return order[new], numbers


def places_in(increasing: Ints, wanted: Ints) -> Ints:
    """``increasing.searchsorted(wanted)``, by a table where that is quicker.

    >>> places_in(np.array([3, 3, 5]), np.arange(2000))[2:7].tolist()
    [0, 0, 2, 2, 3]
    """
    if wanted.size >= _LONG and len(increasing):
        low = int(min(increasing[0], wanted.min()))
        span = int(max(increasing[-1], wanted.max())) - low + 1
        if span + len(increasing) < _DENSE * wanted.size:
            return np.asarray(offsets(np.bincount(increasing - low, minlength=span))[wanted - low])
    return increasing.searchsorted(wanted)


def pieces(costs: Ints) -> Iterator[slice]:
    """Consecutive items that cost about ``PIECE`` together."""
    cuts = opens((costs.cumsum() - costs) // PIECE).nonzero()[0]
    return (slice(*ends) for ends in pairwise(cuts.tolist()))


def by_first_appearance(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and the number of each row among them."""
    if not len(rows):
        return rows, np.empty(0, np.int64)
    first, numbers = distinct(lexicographic_keys(rows.T))
    order = first.argsort()
    return rows[first[order]], order.argsort()[numbers]
