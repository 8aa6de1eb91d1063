"""The flow engine: the three optima of one graph, from the kernels."""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.arrays import Bools, Ints
from oigsat.deadline import Deadline
from oigsat.graph import Graph
from oigsat.kernels import peel, rebalance, shares
from oigsat.orientation import Core, DenseSet, Orientation
from oigsat.question import Bounds


def optimize(
    graph: Graph,
    *,
    fractional: bool = False,
    acyclic: bool = False,
    deadline: Deadline | None = None,
) -> Bounds[Orientation]:
    """An optimal orientation and the vertex set that shows it; at the deadline, the best so far."""
    search = _acyclic if acyclic else _fractional if fractional else _integer
    return search(graph, deadline or Deadline())


class _Peeling:
    """The vertices that are left as those of small margin are removed."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._gone_from = np.zeros(graph.edge_count, np.int32)
        self.margin = graph.degree - graph.credit
        self.live = np.ones(graph.vertex_count, np.bool_)
        self.removed = np.empty(graph.vertex_count, np.int32)
        self.left = graph.vertex_count
        self.excess = graph.excess

    def remove_below(self, threshold: int) -> int:
        graph = self._graph
        count, lost = peel.peel_below.sized(graph.size)(
            graph.edge_start,
            graph.members,
            *graph.incidences,
            self.margin,
            self.live,
            self._gone_from,
            threshold,
            self.removed[graph.vertex_count - self.left :],
        )
        self.left -= count
        self.excess -= lost
        return count


def _acyclic(graph: Graph, deadline: Deadline) -> Bounds[Orientation]:
    peeling = _Peeling(graph)
    core, alpha = None, 0
    while peeling.left and not deadline.expired:
        # Every live margin is now at least alpha.
        core = Core(graph, peeling.live.copy()) if alpha else None
        alpha += 1
        peeling.remove_below(alpha)
    peeled = peeling.removed[: graph.vertex_count - peeling.left]
    order = np.concatenate((np.flatnonzero(peeling.live).astype(np.int32), peeled[::-1]))
    return Bounds(core, Orientation.following(graph, order))


def _dense_core(graph: Graph) -> tuple[Bools, Fraction]:
    """Drop the vertices that lower the density. What is left is often the densest set."""
    peeling = _Peeling(graph)
    threshold = ceil(Fraction(peeling.excess, peeling.left))
    if peeling.margin.min() < threshold:
        while peeling.remove_below(threshold):
            threshold = ceil(Fraction(peeling.excess, peeling.left))
    return peeling.live, Fraction(peeling.excess, peeling.left)


def _denser_set(
    graph: Graph, share: Ints, load: Ints, allowed: int, deadline: Deadline
) -> Bools | None:
    """Bring all loads down to ``allowed``, or find the set that prevents it before the deadline."""
    height = np.zeros(graph.vertex_count, np.int32)
    while load.max() > allowed and not deadline.expired:
        outcome = rebalance.rebalance.sized(4 * graph.size)(
            graph.edge_start, graph.members, *graph.incidences, share, load, allowed, height
        )
        if outcome == rebalance.STUCK:
            return np.asarray(height == graph.vertex_count)
    return None


def _integer(graph: Graph, deadline: Deadline) -> Bounds[Orientation]:
    def greedy(alpha: int) -> tuple[Ints, Ints]:
        return shares.orient_greedily.sized(graph.size)(
            graph.edge_start, graph.members, graph.degree, graph.credit, alpha
        )

    inside = np.ones(graph.vertex_count, np.bool_)
    alpha = ceil(Fraction(graph.excess, graph.vertex_count))
    share, load = greedy(alpha)
    if load.max() > alpha and not deadline.expired:
        core, density = _dense_core(graph)
        if density > alpha:
            inside, alpha = core, ceil(density)
            share, load = greedy(alpha)
    while (denser := _denser_set(graph, share, load, alpha, deadline)) is not None:
        inside, alpha = denser, ceil(_mean(load[denser], 1))
    return Bounds(DenseSet(graph, inside, fractional=False), Orientation(graph, share))


def _mean(loads: Ints, unit: int) -> Fraction:
    return Fraction(int(loads.sum()), unit * len(loads))


def _fractional(graph: Graph, deadline: Deadline) -> Bounds[Orientation]:
    edges = graph.edge_start, graph.members
    inside, alpha = _dense_core(graph)
    unit = alpha.denominator
    share, load = shares.split_evenly.sized(graph.size)(*edges, graph.credit, unit)
    for _ in range(4):
        shares.smooth.sized(graph.size)(*edges, share, load, unit)
    while (denser := _denser_set(graph, share, load, int(alpha * unit), deadline)) is not None:
        inside, alpha = denser, _mean(load[denser], unit)
        shares.change_unit.sized(graph.size)(graph.edge_start, share, unit, alpha.denominator)
        unit = alpha.denominator
        load, _ = shares.measure_loads.sized(graph.size)(*edges, graph.credit, share, unit)
    return Bounds(DenseSet(graph, inside, fractional=True), Orientation(graph, share, unit))
