"""The rows from which a class is made, and the group that must map it to itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from oigsat.classes.core import HypothesisClass, default_points, from_codes
from oigsat.classes.load import Source, load
from oigsat.classes.renamings import Generator, Renaming, read_group
from oigsat.errors import InputError
from oigsat.questions.extremal.layout import Layout, Row
from oigsat.support.arrays import Ints, code_type
from oigsat.support.limits import capped_power, require_within
from oigsat.support.orbits import orbit_numbers


@dataclass(frozen=True)
class Universe:
    """All labellings, or the rows of the class ``within``. A row goes by its number."""

    points: int
    labels: int
    list_size: int = 1
    within: HypothesisClass | None = None
    name: str = field(default="", compare=False)
    group: tuple[Renaming, ...] = ()

    @classmethod
    def of(
        cls,
        points: Any,
        labels: Any,
        list_size: int,
        within: Source | None,
        invariant: Generator | Iterable[Generator],
        as_written: bool,
    ) -> Self:
        if within is not None:
            if (points, labels) != (None, None):
                raise InputError("--within clashes with --points and --labels")
            name = Path(within).name if isinstance(within, str | PathLike) else ""
            rows = load(within, as_written=as_written)
            universe = cls(len(rows.points), len(rows.labels), list_size, rows, name)
        elif points is None or labels is None:
            raise InputError("give --points and --labels, or --within")
        else:
            for option, count, least in (("--points", points, 1), ("--labels", labels, 2)):
                if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < least:
                    raise InputError(
                        f"{option} takes a whole number, {least} or more, not {count!r}"
                    )
            universe = cls(int(points), int(labels), list_size)
            cells = capped_power(universe.labels, universe.points) * universe.points
            require_within("max_formula_size", cells, "the formula")
        return universe.under(read_group(invariant, *universe.names)) if invariant else universe

    def under(self, more: tuple[Renaming, ...]) -> Self:
        universe = replace(self, group=(*self.group, *more))
        vars(universe)["layout"] = self.layout
        if universe.images.min(initial=0) < 0:
            raise InputError("--invariant takes a row of --within to one that is not there")
        return universe

    @property
    def count(self) -> int:
        return int(self.labels**self.points) if self.within is None else len(self.within)

    @property
    def is_plain(self) -> bool:
        return self.within is None and not self.group

    @cached_property
    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Of the points, and of the labels."""
        if self.within is not None:
            return self.within.points, self.within.labels
        return tuple(default_points(self.points)), tuple(map(str, range(self.labels)))

    def rows(self, numbers: Iterable[int]) -> Ints:
        chosen = np.fromiter(numbers, np.intp)
        if self.within is not None:
            return self.within.columns[:, chosen].T
        return np.column_stack(np.unravel_index(chosen, (self.labels,) * self.points))

    def hypotheses(self, numbers: Iterable[int]) -> HypothesisClass:
        return from_codes(self.rows(numbers), self.names[1], self.names[0])

    @cached_property
    def layout(self) -> Layout:
        if self.within is not None:
            return Layout(self.within.columns.T, self.labels, self.list_size)
        grid = np.indices((self.labels,) * self.points, code_type(self.labels))
        return Layout(grid.reshape(self.points, -1).T, self.labels, self.list_size)

    @cached_property
    def images(self) -> Ints:
        """Where each generator takes each row."""
        found = [self.layout.find(each.apply(self.layout.rows)) for each in self.group]
        return np.array(found, np.intp).reshape(-1, self.count)

    @cached_property
    def orbit(self) -> Ints:
        """Of each row. A class is a union of orbits."""
        return orbit_numbers(self.count, self.images)

    @cached_property
    def firsts(self) -> Ints:
        """The first row of each orbit."""
        return np.unique(self.orbit, return_index=True)[1] if self.group else self.orbit

    def point_sets(self, count: int) -> Iterator[Row]:
        """The first of each orbit of sets of that many points. The others project alike."""
        sets = combinations(range(self.points), count)
        if not self.group:
            return sets
        listed = Layout(np.array(list(sets)), self.points, 0)
        images = (np.sort(np.array(each.points)[listed.rows]) for each in self.group)
        orbit = orbit_numbers(len(listed), map(listed.find, images))
        return map(tuple, listed.rows[np.unique(orbit, return_index=True)[1]].tolist())

    def to_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"points": self.points, "labels": self.labels}
        stored["list_size"] = self.list_size
        if self.within is not None:
            stored["within"] = self.name
        if self.group:
            stored["invariant"] = [each.to_json() for each in self.group]
        return stored
