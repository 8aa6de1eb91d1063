"""Permutations of the points that map the class onto itself, up to each point's labels.

They are found by individualization and refinement (McKay, 1981) with a bounded effort. Any subset
of the group prunes soundly, and each permutation is confirmed on the table itself.
"""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from oigsat.support.arrays import Ints, code_type, offsets
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.orbits import orbit_numbers

Colours = NDArray[np.uint64]

# Testing a node against a symmetry costs time too.
_MOST_SYMMETRIES = 1000
# A round of refinement costs as much as this many cells, however small the table is.
_LEAST_CELLS = 3000
# Of a search that calls itself.
_MOST_LEVELS = 100


def renamed_columns(columns: Ints) -> Ints:
    """Each point's labels numbered as they first occur, so that twin points get equal columns."""
    (points, rows), labels = columns.shape, int(columns.max()) + 1
    if labels <= 2:
        return np.asarray(columns ^ columns[:, :1], np.uint8)
    renamed, step = np.empty_like(columns), max((1 << 20) // max(rows, labels), 1)
    for start in range(0, points, step):
        some = columns[start : start + step]
        first, own = np.full((len(some), labels), rows), np.arange(len(some))[:, None]
        np.minimum.at(first, (own, some), np.arange(rows))
        renamed[start : start + step] = first.argsort(axis=1).argsort(axis=1)[own, some]
    return renamed.astype(code_type(int(renamed.max()) + 1))


def _scrambled(colours: Colours) -> Colours:
    colours = (colours ^ colours >> 31) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.asarray(colours ^ colours >> 29)


class _Refiner:
    """Colours for the *parts*, each a point with a label, that no symmetry can mix."""

    def __init__(self, renamed: Ints, copies: Ints, effort: int, deadline: Deadline) -> None:
        self._renamed, self._copies = renamed, copies
        self._effort, self._deadline = effort, deadline
        labels = renamed.max(axis=1).astype(np.int64) + 1
        self._first = offsets(labels)[:-1]
        self._point = np.repeat(np.arange(len(renamed)), labels)
        self._part = renamed + self._first[:, None]
        self._number = {column.tobytes(): point for point, column in enumerate(renamed)}

    def _spend(self) -> None:
        self._deadline.check()
        self._effort -= self._renamed.size + _LEAST_CELLS
        if self._effort < 0:
            raise OutOfTime

    def _rows(self, parts: Colours) -> Colours:
        return _scrambled(parts[self._part].sum(axis=0))

    def _refined(self, parts: Colours, marked: int | None = None) -> Colours:
        parts, before = parts.copy(), 0
        if marked is not None:
            parts[marked : marked + 1] += 1
        while before < (before := len(np.unique(parts))):
            self._spend()
            parts = _scrambled(parts)
            mixed = _scrambled(_scrambled(np.add.reduceat(parts, self._first))[self._point] + parts)
            np.add.at(mixed, self._part.ravel(), np.tile(self._rows(parts), len(self._part)))
            parts = mixed
        return parts

    def _open_part(self, parts: Colours) -> int | None:
        """The smallest of the first point's parts that still share their colour."""
        _, kind, counts = np.unique(parts, return_inverse=True, return_counts=True)
        shared = np.flatnonzero(counts[kind] > 1)
        own = shared[self._point[shared] == self._point[shared[:1]]] if len(shared) else shared
        return int(own[counts[kind[own]].argmin()]) if len(own) else None

    def _match(self, left: Colours, right: Colours) -> Ints | None:
        """A symmetry that takes the one colouring to the other, on the points and then the rows."""
        if not np.array_equal(np.sort(left), np.sort(right)):
            return None
        self._spend()
        # Parts of one colour are paired in their order, which often spares the rest of the search.
        names = np.empty((2, len(left)), np.uint64)
        for side, colours in enumerate((left, right)):
            names[side, colours.argsort(kind="stable")] = _scrambled(
                np.arange(len(left), dtype=np.uint64)
            )
        rows = np.empty(self._renamed.shape[1], np.int64)
        rows[self._rows(names[1]).argsort()] = self._rows(names[0]).argsort()
        points = [
            self._number.get(each.tobytes(), -1) for each in renamed_columns(self._renamed[:, rows])
        ]
        if min(points) >= 0 and np.array_equal(self._copies[points], self._copies):
            return np.concatenate((points, len(points) + np.argsort(rows)))
        if (part := self._open_part(left)) is None:
            return None
        marked = self._refined(left, part)
        tries = (
            self._match(marked, self._refined(right, each))
            for each in np.flatnonzero(right == left[part]).tolist()
        )
        return next((found for found in tries if found is not None), None)

    def at_random(self) -> Iterator[tuple[Ints, Ints]]:
        """Random symmetries, on the points and on the rows, while they are easy to find."""
        rng, marks = np.random.default_rng(0), []
        lefts = [self._refined(np.zeros(len(self._point), np.uint64))]
        while (part := self._open_part(lefts[-1])) is not None:
            lefts.append(self._refined(lefts[-1], part))
            marks.append(part)

        def match(right: Colours, level: int) -> tuple[Ints, Ints] | None:
            if not np.array_equal(np.sort(lefts[level]), np.sort(right)):
                return None
            if level == len(marks):
                return self._between(lefts[level], right)
            alike = rng.permutation(np.flatnonzero(right == lefts[level][marks[level]])).tolist()
            tries = (match(self._refined(right, each), level + 1) for each in alike)
            return next(filter(None, tries), None)

        while 0 < len(marks) < _MOST_LEVELS and (found := match(lefts[0], 0)):
            yield found

    def _between(self, left: Colours, right: Colours) -> tuple[Ints, Ints] | None:
        """The symmetry that takes one colouring without ties to another, if it is one."""
        parts = right.argsort()[left.argsort().argsort()]
        rows = self._rows(right).argsort()[self._rows(left).argsort().argsort()]
        points = self._point[parts[self._first]]
        is_kept = np.array_equal(parts[self._part], self._part[points][:, rows])
        return (points, rows) if is_kept else None

    def generators(self, depth: int) -> Iterator[Ints]:
        """For each of the first points in turn, symmetries that move it and fix those before it."""
        parts = self._refined(self._copies[self._point].astype(np.uint64))
        fixed: set[int] = set()
        while len(fixed) < depth and (part := self._open_part(parts)) is not None:
            marked, found = self._refined(parts, part), []
            points = len(self._renamed)
            orbit: Ints = np.arange(points)
            for other in np.flatnonzero(parts == parts[part])[::-1]:
                if orbit[self._point[other]] == orbit[self._point[part]]:
                    continue
                if (match := self._match(marked, self._refined(parts, other))) is not None:
                    yield match
                    found.append(match[:points])
                    orbit = orbit_numbers(points, found)
            parts = marked
            fixed.add(int(self._point[part]))


def random_symmetries(
    renamed: Ints, passes: int, deadline: Deadline
) -> Iterator[tuple[Ints, Ints]]:
    """Where each takes the points and the rows. A few of them nearly always generate the group."""
    with suppress(OutOfTime):
        deadline.check()
        effort = passes * (renamed.size + _LEAST_CELLS)
        yield from _Refiner(renamed, np.ones(len(renamed), int), effort, deadline).at_random()


def symmetries(renamed: Ints, copies: Ints, depth: int, effort: int, deadline: Deadline) -> Ints:
    """Permutations of the points and then of the rows, for about ``effort`` cells of work.

    For points i < j, where one turns up: an element that fixes all before i and takes j to i.
    Those are the elements that make a sample earlier; the generators alone rarely do. They are
    found by sifting random products, as in the Schreier–Sims method.
    """
    pool: list[Ints] = []
    with suppress(OutOfTime):
        pool.extend(_Refiner(renamed, copies, effort, deadline).generators(depth))
    points, identity, rng = len(renamed), np.arange(sum(renamed.shape)), random.Random(0)
    most = min(_MOST_SYMMETRIES, 20_000_000 // len(identity))
    table: dict[tuple[int, int], Ints] = {}
    product: Ints = identity
    fruitless = 0
    while pool and fruitless < 200 and len(table) < most and not deadline.expired:
        product = product[rng.choice(pool)]
        element, fruitless = product, fruitless + 1
        while (
            len(moved := np.flatnonzero(element[:points] != identity[:points]))
            and moved[0] < 2 * depth + 50
        ):
            key = int(moved[0]), int(element[moved[0]])
            if key not in table:
                table[key], fruitless = np.argsort(element), 0
                pool.append(element)
            element = table[key][element]
    return np.array([table[key] for key in sorted(table)], np.int32).reshape(-1, len(identity))
