"""Many lines of text at once, from arrays of integers.

A *field* has a row of 32-bit words for each record, or one row for all. Its bytes are text padded
with NULs, which ``records`` removes in one pass.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from oigsat.support.arrays import Bools, Ints

Field = NDArray[np.uint32]

_LIMB = 10_000


def _words(texts: Sequence[bytes]) -> Field:
    width = max(-(-max(map(len, texts)) // 4), 1)
    return np.array(texts, f"S{4 * width}").view(np.uint32).reshape(len(texts), width)


@cache
def _limb_words() -> Field:
    """Four digits as a number's first limb (0 is blank), then as a later one, then a lone 0."""
    first = [b"", *(b"%d" % limb for limb in range(1, _LIMB))]
    return _words([*first, *(b"%04d" % limb for limb in range(_LIMB)), b"0"]).ravel()


def choice(index: Ints | Bools, *texts: bytes) -> Field:
    return _words(texts).take(index, axis=0)


def natural(numbers: Ints) -> Field:
    """Numbers that are 0 or more, in decimal."""
    limbs = -(-len(str(numbers.max(initial=0))) // 4)
    field = np.empty((len(numbers), limbs), np.uint32)
    rest = numbers
    for place in reversed(range(1, limbs)):
        higher = rest // _LIMB
        field[:, place] = _limb_words().take(rest - (higher - (higher > 0)) * _LIMB)
        rest = higher
    field[:, 0] = _limb_words().take(rest)
    field[numbers == 0, -1] = _limb_words()[-1]
    return field


def side_by_side(*fields: Field | bytes) -> Field:
    parts = [_words([field]) if isinstance(field, bytes) else field for field in fields]
    count = next(len(field) for field in fields if not isinstance(field, bytes))
    columns = [column for part in parts for column in part.T]
    joined = np.empty((count, len(columns)), np.uint32)
    for index, column in enumerate(columns):
        joined[:, index] = column
    return joined


def integer(numbers: Ints) -> Field:
    return side_by_side(choice(numbers < 0, b"", b"-"), natural(np.abs(numbers)))


def only_at(places: Ints, count: int, *fields: Field | bytes) -> Field:
    """A field of ``count`` records that is blank except at ``places``."""
    content = side_by_side(*fields)
    field = np.zeros((count, content.shape[1]), np.uint32)
    field[places] = content
    return field


def records(*fields: Field | bytes) -> bytes:
    """Each record's fields in turn.

    >>> records(b"x", integer(np.array([0, -70001, 12])), b";")
    b'x0;x-70001;x12;'
    """
    return side_by_side(*fields).tobytes().translate(None, b"\0")
