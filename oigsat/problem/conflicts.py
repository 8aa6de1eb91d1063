"""Finding clashes: sets of wishes that no learner of a kind grants together.

Nothing here is trusted, since the checker tests each clash again from the kind's definition.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from math import comb
from operator import or_

import numpy as np

from oigsat.problem.cases import Key
from oigsat.problem.clashes import as_words, clashing_pairs, small_clashes_among
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within


class ClashFinder(ABC):
    """A wish is *sure* if every learner grants it, and *hopeless* if it has no supporter."""

    # What the levels of a clash are counted in.
    denominator = 1

    def __init__(
        self, wishes: Wishes, supporters: Bools, opponents: Bools, deadline: Deadline
    ) -> None:
        self._wishes, self._deadline = wishes, deadline
        self.is_hopeless: Bools = np.asarray(~supporters.any(axis=1))
        self.is_sure = wishes.sure(~self.is_hopeless & ~opponents.any(axis=1))
        # Wishes with few supporters come first, as they start the smallest clashes.
        order = np.lexsort((supporters.sum(axis=1), wishes.key))
        order = order[(opponents.any(axis=1) & ~self.is_hopeless)[order]]
        self._by_key = np.split(order, np.flatnonzero(np.diff(wishes.key[order])) + 1)

    def first_clashes(self) -> Iterator[Key]:
        """Those that are quick to list before any is asked for."""
        yield from ((wish,) for wish in np.flatnonzero(self.is_hopeless).tolist())
        for wishes in self._by_key:
            self._deadline.check()
            yield from map(tuple, self._pairs(wishes).tolist())

    def clashes_in(self, wanted: Bools) -> Iterator[Key]:
        """Some clashes among these wishes; none if a learner grants them all."""
        for wishes in self._by_key:
            self._deadline.check()
            if len(own := wishes[wanted[wishes]]):
                yield from self._clashes(own)

    def levels(self, clash: Key) -> list[list[int]]:
        """What the checker needs besides the clash itself."""
        return []

    def _pairs(self, wishes: Ints) -> Ints:
        return np.empty((0, 2), np.int64)

    @abstractmethod
    def _clashes(self, wishes: Ints) -> Iterator[Key]:
        """Among wishes with one key."""


class _Stuck(ClashFinder):
    """Wishes clash if each supporter of any of them opposes one of them."""

    def __init__(
        self, wishes: Wishes, supporters: Bools, opponents: Bools, deadline: Deadline
    ) -> None:
        super().__init__(wishes, supporters, opponents, deadline)
        self._sides = as_words(supporters), as_words(opponents)

    def _pairs(self, wishes: Ints) -> Ints:
        return clashing_pairs(wishes, *self._sides)

    def _clashes(self, wishes: Ints) -> Iterator[Key]:
        yield from small_clashes_among(wishes, *self._sides)


def against_orders(wishes: Wishes, deadline: Deadline) -> ClashFinder:
    """An order only decides among those that tie in loss with the best supporter."""
    mistakes = wishes.mistakes
    least = np.where(wishes.supporters, mistakes, mistakes.max() + 1).min(axis=1, keepdims=True)
    is_beaten = (wishes.opponents & (mistakes < least)).any(axis=1, keepdims=True)
    ties = (mistakes == least) & ~is_beaten
    return _Stuck(wishes, wishes.supporters & ties, wishes.opponents & ties, deadline)


def against_picks(wishes: Wishes, deadline: Deadline) -> ClashFinder:
    """One pick serves just the wishes that it would serve at the head of an order."""
    may_pick = wishes.mistakes == wishes.mistakes.min(axis=1, keepdims=True)
    may_pick |= wishes.layout.is_free
    finder = _Stuck if wishes.scoring.list_size == 1 else _Uncovered
    return finder(wishes, wishes.supporters & may_pick, wishes.opponents & may_pick, deadline)


class _Uncovered(ClashFinder):
    """Wishes clash if no list of picks has a supporter of each."""

    def __init__(
        self, wishes: Wishes, supporters: Bools, opponents: Bools, deadline: Deadline
    ) -> None:
        super().__init__(wishes, supporters, opponents, deadline)
        self._supporters = supporters

    def _clashes(self, wishes: Ints) -> Iterator[Key]:
        # Sets of these wishes are bits.
        columns = np.packbits(self._supporters[wishes], axis=0, bitorder="little").T
        served = {int.from_bytes(column.tobytes(), "little") for column in columns}
        size = min(self._wishes.scoring.list_size, len(served))
        require_within("max_formula_size", comb(len(served), size) * size, "the refutation")
        covered = {reduce(or_, picks) for picks in combinations(served, size)}

        def is_clash(some: int) -> bool:
            return all(some & ~each for each in covered)

        clash = 2 ** len(wishes) - 1
        if is_clash(clash):
            for bit in reversed(range(len(wishes))):
                if is_clash(clash ^ 1 << bit):
                    clash ^= 1 << bit
            yield tuple(wish for bit, wish in enumerate(wishes.tolist()) if clash >> bit & 1)
