"""Renamings of the points and labels, as ``--invariant`` gives them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from oigsat.errors import InputError
from oigsat.support.arrays import Ints
from oigsat.support.files import read_json

ROTATIONS = ("rotate-points", "rotate-labels")
Generator = str | PathLike[str] | Mapping[str, Any]


def cycles(count: int, length: int, moved: int | None = None) -> list[int]:
    """The permutation with as many cycles of that length as fit among the first ``moved``.

    >>> cycles(7, 3)
    [1, 2, 0, 4, 5, 3, 6]
    """
    moved = (count if moved is None else moved) // length * length
    return [i - i % length + (i + 1) % length if i < moved else i for i in range(count)]


@dataclass(frozen=True)
class Renaming:
    """Label y at point x becomes ``labels[x][y]`` at point ``points[x]``."""

    points: tuple[int, ...]
    labels: tuple[tuple[int, ...], ...]
    name: str = field(default="", compare=False)

    @classmethod
    def alike(cls, points: Iterable[int], labels: Iterable[int], name: str = "") -> Self:
        """With one permutation for the labels of all points."""
        points = tuple(points)
        return cls(points, (tuple(labels),) * len(points), name)

    @classmethod
    def restored(cls, stored: Any, n: int, k: int) -> Self:
        """From JSON that the checker has accepted."""
        if stored == "rotate-points":
            return cls.alike(cycles(n, n), range(k), stored)
        if stored == "rotate-labels":
            return cls.alike(range(n), cycles(k, k), stored)
        return cls(tuple(stored["points"]), tuple(map(tuple, stored["labels"])), "a generator")

    def to_json(self) -> Any:
        listed = {"points": list(self.points), "labels": list(map(list, self.labels))}
        return self.name if self.name in ROTATIONS else listed

    def apply(self, rows: Ints) -> Ints:
        images = np.empty_like(rows)
        images[..., self.points] = np.array(self.labels)[np.arange(len(self.points)), rows]
        return images


def _permutation(given: Any, names: Sequence[str], what: str) -> tuple[int, ...]:
    if not isinstance(given, list | tuple) or sorted(map(str, given)) != sorted(names):
        shown = ", ".join(names if len(names) <= 8 else [*names[:8], "…"])
        raise InputError(f"a generator's {what} must list each of {shown} once")
    place = {name: i for i, name in enumerate(names)}
    return tuple(place[str(name)] for name in given)


def _written(given: Any, points: Sequence[str], labels: Sequence[str], name: str) -> Renaming:
    if given in ROTATIONS:
        return Renaming.restored(given, len(points), len(labels))
    if not isinstance(given, Mapping) or not given or given.keys() - {"points", "labels"}:
        raise InputError('a generator is an object with "points", "labels" or both')
    images = given.get("labels", labels)
    if not (isinstance(images, list | tuple) and all(isinstance(i, list | tuple) for i in images)):
        images = [images] * len(points)
    if len(images) != len(points):
        raise InputError("a generator's labels must be one list, or a list for each point")
    renamed = tuple(_permutation(own, labels, "labels") for own in images)
    return Renaming(_permutation(given.get("points", points), points, "points"), renamed, name)


def read_group(
    given: Generator | Iterable[Generator], points: Sequence[str], labels: Sequence[str]
) -> tuple[Renaming, ...]:
    """Each is the name of a rotation, a generator, or a JSON file of generators."""
    group = []
    for each in [given] if isinstance(given, str | PathLike | Mapping) else given:
        if each in ROTATIONS or not isinstance(each, str | PathLike):
            group.append(_written(each, points, labels, "a generator"))
        elif Path(each).exists():
            listed, name = read_json(each), f"the generators in {Path(each).name}"
            listed = listed if isinstance(listed, list) and listed else [listed]
            group += [_written(one, points, labels, name) for one in listed]
        else:
            known = ", ".join(ROTATIONS)
            raise InputError(f"--invariant takes {known} or a file, and there is no {str(each)!r}")
    return tuple(dict.fromkeys(group))
