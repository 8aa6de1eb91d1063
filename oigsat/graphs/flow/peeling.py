"""Peeling (Matula and Beck, 1983): the acyclic optimum, and a first dense set for the other two."""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.graphs.evidence import Core, On, Orientation
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import peel
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline


class Peeling:
    """The vertices that are left as those of small margin are removed."""

    def __init__(self, graph: Hypergraph) -> None:
        self._graph = graph
        self._gone_from = np.zeros(graph.edge_count, np.int32)
        if graph.list_size > 1:
            self._gone_from += graph.list_size - 1
        self.margin = graph.degree - graph.credit
        self.live = np.ones(graph.vertex_count, np.bool_)
        self.removed = np.empty(graph.vertex_count, np.int32)
        self.left = graph.vertex_count
        self._excess = graph.excess

    @property
    def density(self) -> Fraction:
        return Fraction(self._excess, self.left)

    def remove_below(self, threshold: int) -> int:
        if self.margin.min() >= threshold:
            return 0
        graph, removed = self._graph, self.removed[len(self.live) - self.left :]
        given = graph.links, self.margin, self.live, self._gone_from, threshold, removed
        count, lost = peel.peel_below.sized(graph.size)(*given)
        self.left -= count
        self._excess -= lost
        return count

    def remove_sparse(self) -> None:
        """Drop the vertices that lower the density. What is left is often the densest set."""
        threshold = None
        while threshold != (threshold := ceil(self.density)):
            self.remove_below(threshold)

    def empties_at(self, alpha: int) -> bool:
        """Remove all that an order can with at most α losses each, and say if that was all."""
        if self.left:
            self.remove_below(alpha + 1)
        return not self.left

    @property
    def order(self) -> Ints:
        """Those that are left, then the others from the last removed to the first."""
        peeled = self.removed[: len(self.live) - self.left]
        return np.concatenate((np.flatnonzero(self.live).astype(np.int32), peeled[::-1]))


def acyclic_optimum(graph: On, deadline: Deadline) -> tuple[Core | None, Orientation[On]]:
    peeling = Peeling(graph)
    core, alpha = None, 0
    while peeling.left and not deadline.expired:
        # Every live margin is now at least alpha.
        core = Core(graph, peeling.live.copy()) if alpha else None
        alpha += 1
        peeling.remove_below(alpha)
    return core, Orientation.following(graph, peeling.order)
