"""A finite hypothesis class in canonical form."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from oigsat.classes.sorting import sorted_columns
from oigsat.classes.spelling import canonical_label, tidy
from oigsat.errors import InputError, LimitError
from oigsat.support.arrays import Ints, code_type, lexicographic_keys
from oigsat.support.table import Table

Labelling = tuple[str, ...]

# Each point and label is a Python string, so a cell count alone would not bound the memory.
MAX_NAMES = 4_000_000
_SHOWN = 20


def require_nameable(count: int, kind: str) -> None:
    if count > MAX_NAMES:
        raise LimitError(f"the class is too large: no option allows over {MAX_NAMES:,} {kind}")


def label_order(label: str) -> tuple[int, int, str]:
    """Whole numbers by value, then other text by code point. Stored formats depend on this."""
    return (0, int(label), label) if re.fullmatch(r"-?[0-9]{1,18}", label) else (1, 0, label)


def default_points(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def shown_as(labelling: Labelling) -> str:
    return f"({','.join(labelling)})"


def shortlist(names: Sequence[str], most: int = 8) -> str:
    """A few names, for a one-line message."""
    shown = (repr(name if len(name) <= 60 else f"{name[:59]}…") for name in names[:most])
    return ", ".join(shown) + (", …" if len(names) > most else "")


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisClass:
    """Distinct hypotheses in lexicographic order; ``oigsat.load`` makes one.

    ``columns[x, h]`` is the index in ``labels`` of what hypothesis ``h`` says on point ``x``.
    ``names`` maps each name that the source gave to its hypothesis; repeated rows share one.
    Two classes are equal if their points, labels and rows are.
    """

    points: tuple[str, ...]
    labels: tuple[str, ...]
    columns: Ints
    names: Mapping[str, int] = field(default_factory=dict)
    # The file that it was read from, which no run that is given the class may write over.
    _origin: Path | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def __iter__(self) -> Iterator[Labelling]:
        return map(self.row, range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, HypothesisClass):
            return NotImplemented
        return self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        """The labels as text, or as ``dtype``, with a row for each hypothesis."""
        if copy is False:
            raise ValueError("a class becomes an array only as a copy")
        return np.asarray(np.array(self.labels, dtype)[self.columns.T])

    def __repr__(self) -> str:
        return (
            f"<HypothesisClass: {len(self):,} hypotheses, {len(self.points):,} points, "
            f"{len(self.labels):,} labels>"
        )

    def _repr_html_(self) -> str:
        """The first rows and columns."""
        corner = self.columns[:_SHOWN, :_SHOWN].T.tolist()
        table = Table(self.points[:_SHOWN], tuple(map(self.spell, corner)))
        is_cut = max(self.columns.shape) > _SHOWN
        cut = f"; only the first {_SHOWN} rows and columns" if is_cut else ""
        return f"<p>{repr(self)[1:-1]}{cut}</p>{table.to_html()}"

    @cached_property
    def digest(self) -> str:
        """SHA-256 of points, labels and rows. Row order, repeats and names do not enter it."""
        digest = hashlib.sha256(json.dumps([self.points, self.labels]).encode())
        little_endian = self.columns.dtype.newbyteorder("<")
        digest.update(np.ascontiguousarray(self.columns, little_endian).data)
        return digest.hexdigest()

    def row(self, hypothesis: int) -> tuple[str, ...]:
        """The labels that one hypothesis gives to the points."""
        return self.spell(self.columns[:, hypothesis])

    def spell(self, codes: Iterable[Any]) -> tuple[str, ...]:
        """Label codes as text."""
        return tuple(self.labels[code] for code in codes)

    def point_index(self, point: object) -> int:
        return _look_up(self._point_indices, tidy(str(point)), "point")

    def label_index(self, label: object) -> int:
        return _look_up(self._label_indices, self._label_text(label), "label")

    def sample_indices(self, sample: Iterable[object] | None) -> tuple[int, ...]:
        """The points of a sample by index; None stands for every point once."""
        if sample is None:
            return tuple(range(len(self.points)))
        indices = tuple(map(self.point_index, [sample] if isinstance(sample, str) else sample))
        if not indices:
            raise InputError("the sample has no points")
        return indices

    def with_labels(self, labels: Iterable[object] | None) -> "HypothesisClass":
        """The same hypotheses over a label set that may hold unused labels."""
        if labels is None:
            return self
        wanted = sorted(set(map(self._label_text, labels)), key=label_order)
        if "" in wanted:
            raise InputError("--labels holds an empty label")
        code_of = {label: code for code, label in enumerate(wanted)}
        if tuple(wanted) == self.labels:
            return self
        used = self.spell(np.unique(self.columns))
        if missing := [label for label in used if label not in code_of]:
            raise InputError(f"--labels leaves out {shortlist(missing)}, which the class uses")
        recode = np.array([code_of.get(label, 0) for label in self.labels], code_type(len(wanted)))
        return replace(self, labels=tuple(wanted), columns=recode[self.columns])

    def to_json(self) -> dict[str, Any]:
        """The class as certificates and exports store it."""
        rows = self.columns.T.tolist()
        return {"points": list(self.points), "labels": list(self.labels), "rows": rows}

    def _label_text(self, label: object) -> str:
        """A label as the readers would spell it, so that ``+1`` and ``True`` find ``1``."""
        text = str(int(label) if isinstance(label, bool | np.bool_) else label)
        return text if text in self._label_indices else canonical_label(text)

    @cached_property
    def _point_indices(self) -> dict[str, int]:
        return {point: index for index, point in enumerate(self.points)}

    @cached_property
    def _label_indices(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.labels)}


def _look_up(indices: dict[str, int], name: str, kind: str) -> int:
    if name not in indices:
        raise InputError(f"unknown {kind} {name!r}; the class has {shortlist(list(indices))}")
    return indices[name]


def from_codes(
    rows: Ints,
    labels: Sequence[str],
    points: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> HypothesisClass:
    """The class whose hypothesis ``h`` gives ``labels[rows[h, x]]`` to point ``x``."""
    count, width = rows.shape
    if count == 0 or width == 0:
        raise InputError(f"the class has no {'hypotheses' if count == 0 else 'points'}")
    require_nameable(width, "points")
    if points is None:
        points = default_points(width)
    if len(points) != width:
        raise InputError(f"{len(points)} points are named, but the rows have {width} labels")
    if repeated := [point for point, times in Counter(points).items() if times > 1]:
        raise InputError(f"more than one point is named {repeated[0]!r}")

    ordered = sorted(set(labels), key=label_order)
    if ordered != list(labels):
        code_of = {label: code for code, label in enumerate(ordered)}
        rows = np.array([code_of[label] for label in labels], code_type(len(ordered)))[rows]
    rows = rows.astype(code_type(len(ordered)), copy=False)

    hypothesis_of: dict[str, int] = {}
    if names is not None:
        ranks = np.unique(lexicographic_keys(rows.T), return_inverse=True)[1]
        copies: Counter[str] = Counter()
        for name, rank in dict.fromkeys(zip(names, ranks.tolist(), strict=True)):
            # Real tables reuse a name for different rows; both must stay addressable.
            unique = name
            while hypothesis_of.setdefault(unique, rank) != rank:
                copies[name] += 1
                unique = f"{name} ({copies[name] + 1})"
    columns = sorted_columns(rows, len(ordered))
    return HypothesisClass(tuple(points), tuple(ordered), columns, hypothesis_of)


def from_json(stored: Mapping[str, Any]) -> HypothesisClass:
    """The inverse of ``HypothesisClass.to_json``, for content that the checker has accepted."""
    return from_codes(np.array(stored["rows"], np.int64), stored["labels"], stored["points"])
