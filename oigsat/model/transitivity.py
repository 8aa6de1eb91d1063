"""An order as clauses: no directed triangle in a chordal completion of its pairs.

A shortest directed cycle in a chordal graph is a triangle, since a chord would shorten any other.
This is the sparse transitivity encoding of Bryant and Velev (2002).
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from math import comb

import numpy as np

from oigsat.model.constraints import Order, batches
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within


def _eliminate(order: Order, deadline: Deadline) -> Iterator[list[int]]:
    """Each item, then its remaining neighbours: fewest neighbours first, ties to the smallest."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for batch in batches(len(order.pairs), 2):
        deadline.check()
        for low, high in order.pairs[batch].tolist():
            neighbours[low].add(high)
            neighbours[high].add(low)
    queue = sorted((len(around), item) for item, around in neighbours.items())
    triangles = 0
    while queue:
        degree, item = heapq.heappop(queue)
        if item not in neighbours or len(neighbours[item]) != degree:
            continue
        deadline.check()
        # The item and its neighbours become a clique, and each triangle takes six literals.
        require_within("max_formula_size", 6 * (triangles + comb(degree + 1, 3)), "the formula")
        if degree == len(neighbours) - 1:
            clique = sorted(neighbours)
            yield from (clique[first:] for first in range(len(clique)))
            return
        triangles += comb(degree, 2)
        around = neighbours.pop(item)
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {item, other}
            heapq.heappush(queue, (len(neighbours[other]), other))
        yield [item, *sorted(around)]


class Triangles:
    """The clauses of one order. Pairs that the completion adds get variables after ``used``."""

    def __init__(self, order: Order, used: int, deadline: Deadline) -> None:
        by_length = defaultdict(list)
        for star in _eliminate(order, deadline):
            by_length[len(star)].append(star)
        self._size = order.size
        every_star = [np.array(by_length[length]) for length in sorted(by_length)]
        self._stars = [stars for stars in every_star if stars.shape[1] > 2]
        given = self._key(order.pairs[:, 0], order.pairs[:, 1])
        spokes = (self._key(stars[:, :1], stars[:, 1:]).ravel() for stars in every_star)
        self._keys = np.unique(np.concatenate([given, *spokes]))
        self._variables = np.zeros(len(self._keys), np.int32)
        self._variables[np.searchsorted(self._keys, given)] = order.variables
        self.fresh = len(self._keys) - len(given)
        self._variables[self._variables == 0] = used + 1 + np.arange(self.fresh)
        self.clause_count = sum(2 * len(s) * comb(s.shape[1] - 1, 2) for s in self._stars)
        self.literal_count = 3 * self.clause_count

    def _key(self, one: Ints, other: Ints) -> Ints:
        keys: Ints = np.minimum(one, other).astype(np.int64) * self._size + np.maximum(one, other)
        return keys

    def _before(self, one: Ints, other: Ints) -> Ints:
        variables = self._variables[np.searchsorted(self._keys, self._key(one, other))]
        return np.where(one < other, variables, -variables)

    def tables(self) -> Iterator[Ints]:
        for stars in self._stars:
            places = np.arange(stars.shape[1] - 1)
            first, second = (places[:, None] < places).nonzero()
            for batch in batches(len(stars), 6 * len(first)):
                around = stars[batch, 1:]
                spokes = self._before(stars[batch, :1], around)
                rims = self._before(around[:, first], around[:, second])
                cycles = np.stack((spokes[:, first], rims, -spokes[:, second]), axis=-1)
                yield np.concatenate((-cycles, cycles), axis=-1).reshape(-1, 3)
