"""What the dimensions of ``info --measure`` share: sets of hypotheses, and the bounds so far."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass, shown_as
from oigsat.support.arrays import Bools
from oigsat.support.bounds import TRIVIAL, Bound, Bounds, Evidence
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.run import Run

MOST_SHOWN = 12
SEARCH = "search"


@dataclass(frozen=True)
class Witness:
    """Evidence for one bound: as a certificate stores it, by names, and as a phrase."""

    bound: int
    stored: dict[str, Any]
    named: dict[str, Any]
    words: str

    @property
    def value(self) -> Fraction:
        return Fraction(self.bound)

    def to_json(self) -> dict[str, Any]:
        return self.stored

    def __str__(self) -> str:
        return self.words


def as_set(chosen: Bools) -> int:
    """A set of hypotheses is a number with a bit for each."""
    return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")


def members(chosen: int) -> Iterator[int]:
    return (h for h, bit in enumerate(reversed(f"{chosen:b}")) if bit == "1")


def first_few(items: Sequence[str], separator: str = ", ") -> str:
    more = len(items) - MOST_SHOWN
    return separator.join([*items[:MOST_SHOWN], *([f"and {more:,} more"] if more > 0 else [])])


class Measuring:
    """One dimension of one class. A search tightens ``bounds``, which are true at every moment."""

    def __init__(self, hypotheses: HypothesisClass, most: int, run: Run) -> None:
        self.hypotheses, self.run = hypotheses, run
        self.everyone = (1 << len(hypotheses)) - 1
        self.most = most
        self.bounds = Bounds[Evidence](above=Bound(TRIVIAL, stated=Fraction(most)))

    @property
    def deadline(self) -> Deadline:
        return self.run.deadline

    @property
    def lower(self) -> int:
        return int(self.bounds.lower)

    @property
    def upper(self) -> int:
        return self.most if self.bounds.upper is None else int(self.bounds.upper)

    def learn(self, bounds: Bounds[Evidence]) -> None:
        """Of equal bounds the new one is kept, since the first have no witness."""
        self.bounds = bounds.tightened(self.bounds)

    def at_least(self, witness: Witness) -> None:
        self.bounds = Bounds(Bound(SEARCH, witness), self.bounds.above)

    def at_most(self, witness: Witness) -> None:
        if witness.bound <= self.upper:
            self.bounds = Bounds(self.bounds.below, Bound(SEARCH, witness))

    @cached_property
    def having(self) -> list[dict[int, int]]:
        """For each point and each label that is used there, the hypotheses that have it."""
        found, size = [], 0
        for column in self.hypotheses.columns:
            self.deadline.check()
            labels = np.unique(column).tolist()
            size += len(labels) * len(column) // 8
            require_within("max_graph_size", size, "the table of who has which label")
            found.append({label: as_set(column == label) for label in labels})
        return found

    @cached_property
    def _given_names(self) -> dict[int, str]:
        return {h: name for name, h in reversed(list(self.hypotheses.names.items()))}

    def called(self, hypothesis: int) -> str:
        """By the name that the source gave it, or by its labels."""
        return self._given_names.get(hypothesis) or shown_as(self.hypotheses.row(hypothesis))

    def point_names(self, points: Iterable[int]) -> list[str]:
        return [self.hypotheses.points[x] for x in points]

    def with_sets(self, sets: dict[int, list[int]], stored: dict[str, Any], lead: str) -> Witness:
        """The witness that gives each hypothesis some points. It names them in the given order."""
        named = [
            {"hypothesis": self.called(h), "points": self.point_names(sorted(points))}
            for h, points in sets.items()
        ]
        phrases = [f"{each['hypothesis']} by {{{', '.join(each['points'])}}}" for each in named]
        stored = stored | {"sets": [sorted(sets[h]) for h in range(len(sets))]}
        largest = max(map(len, sets.values()))
        return Witness(largest, stored, {"sets": named}, f"{lead} {first_few(phrases, '; ')}")


def by_halving(points: int, rows: int) -> int:
    """The rarest label at a point that splits some rows keeps at most half of them."""
    return min(points, rows.bit_length() - 1)


@dataclass(frozen=True)
class Measure:
    """A dimension that can only fall in a subclass, and that no renaming changes.

    ``most`` bounds it for every class with that many points and rows, or fewer.
    """

    name: str
    title: str
    search: Callable[[Measuring], None]
    most: Callable[[int, int], int] = by_halving
    needs_a_solver: bool = False
