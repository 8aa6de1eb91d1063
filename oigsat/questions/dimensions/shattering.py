"""The search for a largest shattered set of points, in the senses of Natarajan and of DS.

Subsets of a shattered set are shattered, so sets grow a point at a time, and a point that cannot
join a set is not tried with that set's extensions.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self, TypeVar

import numpy as np

from oigsat.questions.dimensions import kernels
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline, OutOfTime

# Steps of a kernel between two looks at the clock.
_STRIDE = 1 << 22


@dataclass(frozen=True, eq=False)
class _Grouping(ABC):
    """The rows of a class, grouped by their labels on ``points``; see ``kernels``."""

    columns: Ints
    points: tuple[int, ...]
    rows: Ints
    starts: Ints
    tally: Ints
    found: Ints
    width: int
    mark: int

    @abstractmethod
    def joinable(self, points: Ints, need: int, deadline: Deadline) -> Ints:
        """The points that can join this set and leave ``need`` rows in every group."""

    @abstractmethod
    def extensions(self, point: int, need: int) -> Iterator[Self]:
        """The ways in which a joinable point does so."""

    @property
    def _scratch(self) -> kernels.Scratch:
        return self.tally, self.found, self.width, self.mark

    @staticmethod
    def _of_all(columns: Ints) -> tuple[Ints, tuple[int, ...], Ints, Ints, Ints, Ints]:
        count, (tally, found) = columns.shape[1], np.zeros((2, int(columns.max()) + 1), np.int32)
        rows, starts = np.arange(count, dtype=np.int32), np.array([0, count], np.int32)
        return columns, (), rows, starts, tally, found

    def labellings(self, groups: slice) -> Ints:
        """The label codes that some groups have on the points, a row each."""
        members = self.rows[self.starts[:-1][groups]]
        return np.asarray(self.columns[np.ix_(np.array(self.points, np.intp), members)].T)


@dataclass(frozen=True, eq=False)
class Cube(_Grouping):
    """``width`` labels for each point, such that the class has every choice between them."""

    @classmethod
    def empty(cls, columns: Ints, width: int = 2, mark: int = -1) -> Self:
        return cls(*cls._of_all(columns), width, mark)

    def joinable(self, points: Ints, need: int, deadline: Deadline) -> Ints:
        step, kept = max(_STRIDE // len(self.rows), 1), [points[:0]]
        for start in range(0, len(points), step):
            deadline.check()
            some = points[start : start + step]
            splits = kernels.points_that_split.sized(len(some) * len(self.rows))(
                self.columns, some, self.rows, self.starts, need, self._scratch
            )
            kept.append(some[splits])
        return np.concatenate(kept)

    def extensions(self, point: int, need: int) -> Iterator[Self]:
        column, steps = self.columns[point], 2 * len(self.rows)
        count = kernels.labels_in_every_group.sized(steps)(
            column, self.rows, self.starts, need, self._scratch
        )
        for labels in combinations(sorted(self.found[:count].tolist()), self.width):
            split = kernels.split_by_chosen.sized(steps)
            rows, starts = split(column, self.rows, self.starts, np.array(labels))
            yield replace(self, points=(*self.points, point), rows=rows, starts=starts)


@dataclass(frozen=True, eq=False)
class PseudoCube(_Grouping):
    """Labellings of which each is, at every point, among ``width`` that differ just there."""

    edges: Ints

    @classmethod
    def empty(cls, columns: Ints, width: int = 2, mark: int = -1) -> Self:
        return cls(*cls._of_all(columns), width, mark, np.empty((0, 1), np.int32))

    def joinable(self, points: Ints, need: int, deadline: Deadline) -> Ints:
        kept = []
        for point in points.tolist():
            deadline.check()
            kept.append(len(self._extended(point, need)[0]) > 0)
        return points[np.array(kept, np.bool_)]

    def extensions(self, point: int, need: int) -> Iterator[Self]:
        rows, starts, edges = self._extended(point, need)
        yield replace(self, points=(*self.points, point), rows=rows, starts=starts, edges=edges)

    def _extended(self, point: int, need: int) -> tuple[Ints, Ints, Ints]:
        extend = kernels.extend_pseudo_cube.sized(len(self.rows) * (4 + 4 * len(self.points)))
        return extend(self.columns[point], self.rows, self.starts, self.edges, need, self._scratch)


Shattered = TypeVar("Shattered", bound=_Grouping)


def _reach(chosen: Shattered, points: Ints, size: int, deadline: Deadline) -> Iterator[Shattered]:
    """A set of ``size`` points if there is one, then ever larger ones that extend it greedily."""
    missing = size - len(chosen.points)
    if missing <= 0:
        yield chosen
    missing = max(missing, 1)
    need = chosen.width ** (missing - 1)
    points = chosen.joinable(points, need, deadline)
    for index in range(len(points) - missing + 1):
        for larger in chosen.extensions(int(points[index]), need):
            deadline.check()
            reached = False
            for found in _reach(larger, points[index + 1 :], size, deadline):
                reached = True
                yield found
            if reached:
                return


def shatters(empty: Shattered, size: int, deadline: Deadline) -> bool:
    """Whether some set of that many points is shattered."""
    return any(_reach(empty, np.arange(len(empty.columns)), size, deadline))


def half_shatters(columns: Ints, size: int, deadline: Deadline) -> bool:
    """Whether the rows with one label at one point shatter that many others, at least one."""
    everywhere = np.arange(len(columns))

    def extends(chosen: Cube, points: Ints) -> bool:
        missing = size - len(chosen.points)
        if not missing:
            return len(replace(chosen, width=1).joinable(everywhere, 1, deadline)) > 0
        need = 2 ** (missing - 1)
        points = chosen.joinable(points, need, deadline)
        return any(
            extends(larger, points[index + 1 :])
            for index in range(len(points) - missing + 1)
            for larger in chosen.extensions(int(points[index]), need)
        )

    return extends(Cube.empty(columns), everywhere)


def largest_shattered(
    empty: Shattered, points: Ints, known: int, most: int, deadline: Deadline
) -> tuple[Shattered, int]:
    """The largest set found of more than ``known`` points, or ``empty``; and an upper bound."""
    best = empty
    # Sizes far above the truth are refuted fast, so the last of the time goes to those.
    for until, from_below in ((deadline.share(0.8), True), (deadline, False)):
        with suppress(OutOfTime):
            while known < most:
                size = known + 1 if from_below else most
                for best in _reach(empty, points, size, until):
                    known = len(best.points)
                if known < size:
                    most = size - 1
    return best, most
