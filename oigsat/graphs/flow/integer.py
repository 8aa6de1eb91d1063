"""The integer optimum: a greedy orientation at a lower bound, then repairs."""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.engine.question import Bounds
from oigsat.graphs.evidence import DenseSet, Orientation
from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.pushing import denser_set
from oigsat.graphs.kernels import shares
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

# A repair jumps about in memory, and so costs as much as this many steps of a pass.
_REPAIR_STEPS = 3000


def integer_optimum(graph: Graph, deadline: Deadline) -> Bounds[Orientation]:
    priority = _priorities(graph)

    def greedy(alpha: int) -> tuple[Ints, Ints]:
        return shares.orient_greedily.sized(graph.size)(
            graph.edge_start, graph.members, graph.degree, graph.credit, priority, alpha
        )

    inside = np.ones(graph.vertex_count, np.bool_)
    alpha = ceil(Fraction(graph.excess, graph.vertex_count))
    share, load = greedy(alpha)
    if load.max() > alpha and not deadline.expired:
        core = Peeling(graph)
        core.remove_sparse()
        if core.density > alpha:
            inside, alpha = core.live, ceil(core.density)
            share, load = greedy(alpha)
    _thin_overload(graph, share, load, alpha, deadline)
    while found := denser_set(graph, share, load, alpha, 1, deadline):
        inside, alpha = found[0], ceil(found[1])
    return Bounds(DenseSet(graph, inside, fractional=False), Orientation(graph, share))


def _thin_overload(graph: Graph, share: Ints, load: Ints, alpha: int, deadline: Deadline) -> None:
    """Passes over the edges, for as long as they are cheaper than a repair for each vertex."""
    worthwhile = graph.size // _REPAIR_STEPS
    before, overloaded = 2 * graph.vertex_count, int(np.count_nonzero(load > alpha))
    while worthwhile < overloaded <= before // 2 and not deadline.expired:
        shares.pass_on_overload.sized(graph.size)(
            graph.edge_start, graph.members, share, load, alpha
        )
        before, overloaded = overloaded, int(np.count_nonzero(load > alpha))


def _priorities(graph: Graph) -> Ints:
    """The sum of a vertex's labels, modulo their number: it differs within every edge.

    In a regular graph the members of an edge tie. Breaking ties by this makes them take turns;
    by their numbers, the same vertices would always win.
    """
    labels = len(graph.hypotheses.labels)
    if graph.columns is not None:
        sums = graph.columns.sum(axis=0, dtype=np.uint16)
    elif labels == 2 and graph.sample:
        # The credits follow the parity too, so that it would heap the overload in one region.
        rng = np.random.default_rng(0)
        return rng.integers(shares.PRIORITIES, size=graph.vertex_count, dtype=np.uint16)
    else:
        # A graph with no sample is several graphs side by side, and has no labels to go by.
        sums = np.zeros(1 if graph.sample else graph.vertex_count, np.uint16)
        for _ in graph.sample:
            sums = np.add.outer(np.arange(labels, dtype=np.uint16), sums).ravel()
    modulus = min(labels, shares.PRIORITIES)
    return np.asarray(sums - sums // modulus * modulus)
