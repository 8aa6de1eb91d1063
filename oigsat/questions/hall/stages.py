"""The samples that a Hall complexity ranges over, in stages that can be cut up by rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from math import comb

from oigsat.questions.hall.samples import FILLED, MULTISET, SUBSET

Choice = tuple[int, ...]


@dataclass(frozen=True)
class Stage:
    """Samples of one shape: ``size`` points out of ``points``, and a filler if it is FILLED.

    The filler takes all positions that the others leave, at least two. How many does not change
    the graph, so a FILLED stage serves every n from ``size + 2`` on.
    """

    shape: int
    size: int
    points: int

    @property
    def depth(self) -> int:
        """The length of a choice."""
        return self.size + (self.shape == FILLED)

    @property
    def count(self) -> int:
        """The number of samples."""
        if self.shape == FILLED:
            return self.points * comb(self.points - 1, self.size)
        return self.ranks

    @property
    def ranks(self) -> int:
        """The number of choices, with those that name the filler twice and are passed over."""
        return comb(self._spread, self.size) * (self.points if self.shape == FILLED else 1)

    @property
    def _spread(self) -> int:
        # Adding its index to each point turns a multiset into a subset of this many.
        return self.points + (self.size - 1 if self.shape == MULTISET else 0)

    def choices(self) -> Iterator[Choice]:
        points = range(self.points)
        if self.shape == FILLED:
            for filler in points:
                others = (point for point in points if point != filler)
                yield from ((filler, *once) for once in combinations(others, self.size))
        else:
            pick = combinations if self.shape == SUBSET else combinations_with_replacement
            yield from pick(points, self.size)

    def sample(self, choice: Choice, n: int | None = None) -> tuple[int, ...]:
        """The sorted sample of size n, by default the shortest, that a choice stands for."""
        if self.shape != FILLED:
            return choice
        return tuple(sorted(choice[1:] + choice[:1] * (2 if n is None else n - self.size)))

    def rank(self, choice: Sequence[int]) -> int:
        """How many choices come earlier."""
        if choice[0] == self.points:
            return self.ranks
        block = comb(self._spread, self.size)
        filler, rest = (choice[0], choice[1:]) if self.shape == FILLED else (0, choice)
        later = sum(
            comb(self._spread - 1 - point - i * (self.shape == MULTISET), self.size - i)
            for i, point in enumerate(rest)
        )
        return (filler + 1) * block - 1 - later

    def unrank(self, rank: int) -> Choice:
        if rank >= self.ranks:
            return (self.points,) + (0,) * (self.depth - 1)
        filler, rank = divmod(rank, comb(self._spread, self.size))
        choice, point = [], 0
        for i in range(self.size):
            while rank >= (starting_here := comb(self._spread - 1 - point, self.size - 1 - i)):
                rank, point = rank - starting_here, point + 1
            choice.append(point - i * (self.shape == MULTISET))
            point += 1
        return (filler, *choice) if self.shape == FILLED else tuple(choice)


def stages_of(n: int, points: int, distinct: bool, agnostic: bool) -> list[Stage]:
    """Stages whose samples between them attain the maximum over all samples of size n."""
    if agnostic and not distinct:
        return [Stage(MULTISET, n, points)]
    subsets = [Stage(SUBSET, n, points)] if n <= points else []
    sizes = () if distinct else reversed(range(min(n - 1, points)))
    return subsets + [Stage(FILLED, size, points) for size in sizes]
