"""One entry point for every way of giving a class."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.families import build_family, is_family
from oigsat.classes.labels import encode_integers
from oigsat.errors import InputError

Source: TypeAlias = HypothesisClass | str | os.PathLike[str] | Iterable[Any]


def load(
    source: Source,
    *,
    names: str | None = None,
    drop: Sequence[str] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    input_format: str | None = None,
    points: Sequence[Any] | None = None,
) -> HypothesisClass:
    """The class that a family, Python rows or an array stands for."""
    if isinstance(source, HypothesisClass):
        return source
    if isinstance(source, str) and is_family(source):
        return build_family(source)
    if isinstance(source, str | os.PathLike):
        raise InputError(f"{source} is no family")
    cells = source if isinstance(source, np.ndarray) else np.array([list(row) for row in source])
    named = None if points is None else list(map(str, points))
    if cells.dtype.kind in "iu":
        return from_codes(*encode_integers(cells), named)
    labels, codes = np.unique(cells.astype(str), return_inverse=True)
    return from_codes(codes.reshape(cells.shape), labels.tolist(), named)
