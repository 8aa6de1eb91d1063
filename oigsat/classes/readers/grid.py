"""A table as a reader found it, before anything is taken as a header or a label."""

import math
import sys
from array import array
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from typing import Any, cast

import numpy as np

from oigsat.classes.core import require_nameable, shortlist
from oigsat.classes.spelling import tidy
from oigsat.errors import InputError
from oigsat.support.arrays import Ints, code_type
from oigsat.support.limits import require_within

_BLOCK = 1 << 16


@dataclass(frozen=True)
class Grid:
    """Cell ``(r, c)`` holds ``texts[cells[r, c]]``; the empty text is a missing value."""

    cells: Ints
    texts: Sequence[str]
    column_names: Sequence[str] | None = None
    row_names: Sequence[str] | None = None
    # The label set, where the source states one.
    labels: Sequence[str] | None = None
    # Each row's line in the file, for messages.
    lines: Sequence[int] | None = None
    # Each column's place in the file, from 0, once some are set aside.
    places: Sequence[int] | None = None
    # Whether the format's first row normally names the columns.
    expects_header: bool = False
    # Whether people type or edit such a source, so that it may hold more than its author meant.
    by_hand: bool = False
    notes: Sequence[str] = ()
    # The titles and comments that were passed over.
    skipped: Sequence[str] = ()
    # A sheet's merged ranges, each as its name, its lines and its columns.
    merged: Sequence[tuple[str, range, range]] = ()
    # The labels that each column may hold, and the texts that are words though they look numeric.
    declared: Sequence[Collection[str]] = ()
    verbatim: Collection[str] = ()
    # A data frame's index, even if it only numbers the rows, and its axes' names as rows\columns.
    index: Iterable[Any] | None = None
    corner: str = ""

    def spell(self, codes: Ints) -> list[str]:
        return [self.texts[code] for code in codes.tolist()]

    def line(self, row: int) -> int:
        return row + 1 if self.lines is None else self.lines[row]

    def column_number(self, column: int) -> int:
        return 1 + (column if self.places is None else self.places[column])

    def cell_with(self, text: str) -> str:
        """Where a text first stands, for a message."""
        found = self.cells == self.texts.index(text)
        if not found.any():
            return f"the file declares {shortlist([text])}"
        row, column = divmod(int(found.argmax()), self.cells.shape[1])
        name = self.column_names and self.column_names[column]
        place = f"row {self.line(row)}, column {self.column_number(column)}"
        place += f" ({name!r})" if name else ""
        return f"{place} has {shortlist([text])}" if text else f"{place} is empty"


def require_room(rows: int, columns: int) -> None:
    require_within("max_graph_size", rows * columns, "the class")
    require_nameable(columns, "points")


def is_array(value: object) -> bool:
    # Whoever holds a sparse matrix has imported SciPy already.
    sparse = sys.modules.get("scipy.sparse")
    dense = hasattr(value, "__array__") and not isinstance(value, np.generic)
    return dense or bool(sparse and sparse.issparse(value))


def as_array(value: Any) -> np.ndarray[Any, Any]:
    """A sparse or lazy array may be far larger than what holds it, so its shape comes first."""
    known = [int(size) for size in getattr(value, "shape", ()) if isinstance(size, Integral)]
    require_within("max_graph_size", math.prod(known), "the array")
    try:
        dense: object = value if hasattr(value, "__array__") else value.toarray()
        return np.asanyarray(dense)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the {type(value).__name__} gives no array: {error!r}") from None


def value_text(value: Any) -> str:
    """A Python value as the text of a cell. Truth values are 1 and 0, as they are in Python."""
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if not isinstance(value, str | int):
        if value is not np.ma.masked and is_array(value):
            values = as_array(value)
            return str(values) if values.ndim else value_text(values[()])
        # NaN and NaT differ from themselves. Comparing pandas' NA, or a mask, gives it back.
        if value is None or any((value == value) is x for x in (False, np.False_, value)):
            return ""
    try:
        text = value.decode() if isinstance(value, bytes) else str(value)
        text.encode()
    except ValueError as error:
        raise InputError(f"a label or name cannot be written as text: {error}") from None
    return tidy(text)


def ragged(line: int, length: int, first_line: int, width: int) -> str:
    return (
        f"row {line} has {length} {'cell' if length == 1 else 'cells'}, but row {first_line} has "
        f"{width}: column {min(length, width) + 1} is {'missing' if length < width else 'extra'}"
    ) + "; if each line lists a set, give --input-format sets"


def encode_rows(rows: Iterable[tuple[int, Sequence[Any]]]) -> Grid:
    """The grid of some rows of hashable values, each with its line number."""
    code_of: defaultdict[Any, int] = defaultdict(count().__next__)
    codes, lines, width = array("I"), array("q"), 0
    for line, row in rows:
        if not lines:
            width = len(row)
        elif len(row) != width:
            raise InputError(ragged(line, len(row), lines[0], width))
        lines.append(line)
        if len(lines) % 1024 == 1 or width > 1024:
            require_room(len(lines), max(width, 1))
            require_nameable(len(code_of), "labels")
        try:
            codes.extend(map(code_of.__getitem__, row))
        except TypeError:
            codes.extend(code_of[_scalar(row, x, line)] for x in range(len(codes) % width, width))
    require_room(len(lines), width)
    texts: defaultdict[str, int] = defaultdict(count().__next__)
    merged = np.array([texts[_label(value)] for value in code_of], code_type(len(code_of)))
    return Grid(merged[np.asarray(codes)].reshape(len(lines), width), list(texts), lines=lines)


def _scalar(row: Sequence[Any], column: int, line: int) -> Hashable:
    """An array of no dimensions cannot be hashed, but is one label."""
    value = row[column]
    with suppress(TypeError):
        hash(value := value_text(value) if getattr(value, "shape", None) == () else value)
        return cast(Hashable, value)
    raise InputError(
        f"row {line}, column {column + 1} is nested too deeply: a label is text or a number"
    )


def _label(value: Any) -> str:
    if not isinstance(value, str) and is_array(value) and (shape := as_array(value).shape):
        raise InputError(f"a label is text or a number, not an array of shape {shape}")
    return value_text(value)


def encode_array(values: np.ndarray[Any, Any]) -> Grid:
    require_table_shape(values.shape)
    if np.ma.is_masked(values):
        # ``tolist`` would widen float32, whose 0.1 would then be another label.
        return encode_rows(enumerate(map(list, values), 1))
    if values.dtype.kind in "OT":
        return encode_rows(enumerate(values.tolist(), 1))
    if values.dtype.kind not in "biufSU":
        raise InputError(f"the array holds {values.dtype}; labels are numbers or text")
    values = np.asarray(values)
    if values.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            whole = values.astype(np.int16)
            values = whole if np.array_equal(whole, values) else values
    codes, distinct = renumber(values)
    return Grid(codes, list(map(value_text, distinct)))


def require_table_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 0:
        raise InputError(f"a class is a 2-D array with a row per hypothesis, not of shape {shape}")
    require_room(*shape)


def renumber(values: np.ndarray[Any, Any]) -> tuple[Ints, Sequence[Any]]:
    """Codes 0, 1, … in place of a table's values, and the value of each code.

    >>> codes, values = renumber(np.array([[-1, 5], [5, 0]]))
    >>> codes.tolist(), values
    ([[0, 2], [2, 1]], [-1, 0, 5])
    """
    if values.size and values.dtype.kind in "biu":
        low, high, lowest_bytes = _survey(values)
        if high - low < _BLOCK:
            return _renumber_range(lowest_bytes if high - low < 256 else values, low, high)
    distinct, codes = np.unique(values, return_inverse=True)
    require_nameable(len(distinct), "labels")
    return codes.reshape(values.shape), list(distinct)


def _survey(values: Ints) -> tuple[int, int, Ints]:
    """The least value, the greatest, and values that agree in their lowest byte.

    A wide array takes longer to fetch from memory than to work on, so it is fetched just once.
    """
    if values.itemsize == 1 or not values.flags.c_contiguous:
        return int(values.min()), int(values.max()), values
    lowest_bytes = np.empty(values.shape, np.uint8)
    source, target = values.ravel(), lowest_bytes.ravel()
    ends = []
    for start in range(0, source.size, _BLOCK):
        target[start : start + _BLOCK] = block = source[start : start + _BLOCK]
        ends += [int(block.min()), int(block.max())]
    return min(ends), max(ends), lowest_bytes


def _renumber_range(values: Ints, low: int, high: int) -> tuple[Ints, list[int]]:
    """``renumber`` without sorting; for labels 0, 1, … it reads only until it has seen each."""
    # Both the cast and the subtraction wrap around, and the true difference fits.
    narrow = code_type(high - low + 1)
    codes = values.astype(narrow, copy=False)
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
    return codes, [low + offset for offset in np.flatnonzero(seen).tolist()]
