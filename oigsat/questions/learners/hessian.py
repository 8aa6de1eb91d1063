"""The Hessian of the dual, as the links and hubs that ``dual_kernels`` describes."""

from typing import Self

import numpy as np

from oigsat.questions.learners import dual_kernels
from oigsat.support.arrays import Bools, Floats, Ints

# Links visited in one linear solve at most: about a second, after which the clock is read.
_SOLVE_BUDGET = 500_000_000


class Hessian:
    """With the room to solve a linear system.

    A row of ``links`` has the lower end, by which they are sorted, the upper end, and the places
    of the two chances whose product is its weight. A row of ``hubs`` is a range of ``members``.
    """

    def __init__(self, links: Ints, hubs: Ints, members: Ints, vertex_count: int) -> None:
        self._links, self._hubs, self._members = links, hubs, members
        self._size = max(len(members), len(links)) + vertex_count
        lower, upper = np.empty((2, len(links)), np.uint32)
        diagonal, pivot = np.empty((2, vertex_count))
        self._vectors = np.empty((5, vertex_count))
        self._factor = lower, upper, np.empty(len(links)), diagonal, pivot

    @classmethod
    def of_single_heads(cls, edge_start: Ints, members: Ints, vertex_count: int) -> Self:
        sizes = np.diff(edge_start)
        large = np.flatnonzero(sizes > dual_kernels.LINKED)
        hubs = np.column_stack((edge_start[large], edge_start[large + 1]))
        sizes[large] = 0
        links = np.empty((int((sizes * (sizes - 1)).sum()) // 2, 4), np.uint32)
        dual_kernels.list_links.sized(2 * (len(members) + vertex_count))(
            edge_start, members, np.zeros(vertex_count, np.int64), links
        )
        return cls(links, hubs, members, vertex_count)

    def solve(
        self, chance: Floats, free: Bools, damping: float, target: Floats, reduction: float
    ) -> Floats:
        """The move of the free vertices that changes their gradient by ``target``, used up here."""
        at = self._hubs, self._members, chance, free
        factorize = dual_kernels.factor_hessian.sized(3 * self._size)
        kept = factorize(self._links, at, damping, self._factor)
        lower, upper, ratio, diagonal, pivot = self._factor
        rounds = min(2 * len(free) + 10, _SOLVE_BUDGET // self._size + 20)
        solve = dual_kernels.solve_hessian.sized(20 * self._size)
        factor = lower, upper, ratio[:kept], diagonal, pivot
        solve(factor, at, reduction, rounds, target, self._vectors)
        return np.array(self._vectors[0])
