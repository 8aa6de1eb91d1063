"""A hypothesis as a whole number, whose bit i is its label at point i."""

import numpy as np

from oigsat.errors import LimitError
from oigsat.support.arrays import Bools, Ints
from oigsat.support.limits import require_within


def as_bits(labels: Bools) -> int:
    return int.from_bytes(np.packbits(labels, bitorder="little").tobytes(), "little")


def as_rows(hypotheses: list[int], points: int) -> Ints:
    width = (points + 7) // 8
    content = b"".join(each.to_bytes(width, "little") for each in hypotheses)
    packed = np.frombuffer(content, np.uint8).reshape(-1, width)
    return np.unpackbits(packed, axis=1, count=points, bitorder="little")


def require_room(hypotheses: int, points: int, is_certain: bool = True) -> None:
    try:
        require_within("max_graph_size", hypotheses * points, "the class")
    except LimitError as error:
        if is_certain:
            raise
        raise LimitError(f"by an estimate, {error}") from None
