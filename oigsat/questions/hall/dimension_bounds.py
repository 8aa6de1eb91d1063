"""The bounds on a realizable class that come from what it does not shatter."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from math import comb

from oigsat.questions.dimensions.shattering import Cube, PseudoCube, half_shatters, shatters
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline


def ball_density(n: int, dimension: int) -> Fraction:
    """The most that a two-label class of this VC dimension needs on n points.

    >>> ball_density(3, 1)
    Fraction(3, 4)
    """
    edges = n * sum(comb(n - 1, ones) for ones in range(dimension))
    return Fraction(edges, sum(comb(n, ones) for ones in range(dimension + 1)))


@dataclass(frozen=True)
class Dimension:
    """The claim that no set of more than ``value`` points is shattered; by the VC dimension."""

    value: int
    kind = "vc"
    name = "the VC bound"

    def __str__(self) -> str:
        return f"{self.name} (dimension {self.value})"

    @property
    def sets_of(self) -> int:
        """How many points a counterexample has."""
        return self.value + 1

    def holds(self, columns: Ints, deadline: Deadline) -> bool:
        return not shatters(Cube.empty(columns), self.sets_of, deadline)

    def density(self, n: int) -> Fraction:
        """The most that randomized learners then need on up to n points."""
        return ball_density(n, self.value)

    def work(self, columns: Ints) -> int:
        """About what the checker counts towards its limit."""
        points, rows = len(columns), len(columns[0])
        return comb(points, self.sets_of) * (1 + rows // 2000 << self.value) // 20


@dataclass(frozen=True)
class Halves(Dimension):
    """By the VC dimension of the rows with one label at one point."""

    kind = "halves"
    name = "the bound on halves"
    _densities: list[Fraction] = field(default_factory=lambda: [Fraction(1, 2)], compare=False)

    @property
    def sets_of(self) -> int:
        return self.value + 2

    def holds(self, columns: Ints, deadline: Deadline) -> bool:
        return not half_shatters(columns, self.value + 1, deadline)

    def density(self, n: int) -> Fraction:
        known = self._densities
        for m in range(len(known) + 1, n + 1):
            known.append(max(known[-1], ball_density(m - 1, self.value) * m / (m - 1)))
        return known[n - 1]

    def work(self, columns: Ints) -> int:
        return 2 * self.sets_of * super().work(columns)


@dataclass(frozen=True)
class Ds(Dimension):
    kind = "ds"
    name = "the DS bound"

    def holds(self, columns: Ints, deadline: Deadline) -> bool:
        return not shatters(PseudoCube.empty(columns), self.sets_of, deadline)

    def density(self, n: int) -> Fraction:
        return Fraction(self.value)

    def work(self, columns: Ints) -> int:
        points, rows = len(columns), len(columns[0])
        return comb(points, self.sets_of) * (5 + rows * self.sets_of // 5)


def ladder(binary: bool) -> Iterator[Dimension]:
    """Ever weaker claims, each of which follows from the one before."""
    for value in count():
        yield from (Dimension(value), Halves(value)) if binary else (Ds(value),)
