"""The integer optimum: a greedy orientation at a lower bound, then repairs, the cheapest first."""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.graphs.evidence import DenseSet, On, Orientation
from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.pushing import denser_set
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import evict, shares
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline

# With fewer vertices with room for each loss too many, the searches would visit most of the graph.
_ROOM_FOR_SEARCH = 4


def integer_optimum(graph: On, deadline: Deadline) -> tuple[DenseSet, Orientation[On]]:
    priority = graph.tie_breaks()
    if graph.is_large:
        # A vertex that needs no more edges should still win against one that has some to spare.
        priority += shares.WHOLE // 6

    def attempt(alpha: int) -> tuple[Ints, Ints]:
        share, load = np.empty(len(graph.members), np.int8), np.empty(graph.vertex_count, np.int64)
        shares.start_needs.sized(len(load))(load, graph.degree, graph.credit, priority, alpha)
        orient = shares.orient_greedily.sized(graph.size)
        orient(graph.edge_start, graph.members, share, load, graph.list_size)
        load //= shares.WON
        load += alpha
        if graph.is_large:
            _repair(graph, share, load, alpha, deadline)
        return share, load

    inside, alpha = _bound_by_margins(graph)
    share, load = attempt(alpha)
    if load.max() > alpha and not deadline.expired:
        core = Peeling(graph)
        core.remove_sparse()
        denser = core.density > alpha
        if denser:
            inside, alpha = core.live.copy(), ceil(core.density)
        if graph.is_large and core.empties_at(alpha):
            share = Orientation.following(graph, core.order).share
            return DenseSet(graph, inside, fractional=False), Orientation(graph, share)
        if denser:
            share, load = attempt(alpha)
    while found := denser_set(graph, (share, load, alpha, 1), deadline):
        inside, alpha = found[0], ceil(found[1])
    return DenseSet(graph, inside, fractional=False), Orientation(graph, share)


def _bound_by_margins(graph: Hypergraph) -> tuple[Bools, int]:
    """All vertices, or else those of large margin: the others take at most their margins along."""
    alpha = ceil(Fraction(graph.excess, graph.vertex_count))
    if graph.is_large:
        margin = graph.degree - graph.credit
        if (alpha - margin[margin < alpha]).sum() > alpha * graph.vertex_count - graph.excess:
            return margin >= alpha, alpha + 1
    return np.ones(graph.vertex_count, np.bool_), alpha


def _repair(graph: Hypergraph, share: Ints, load: Ints, alpha: int, deadline: Deadline) -> None:
    """Remove what overload can be removed without the vertices' lists of edges."""
    edges = graph.edge_start, graph.members, share
    overload, roomy = evict.survey.sized(len(load))(load, alpha)
    if not overload or alpha < 0:
        return
    before = 2 * overload
    while (
        0 < 2 * overload <= before and overload * _ROOM_FOR_SEARCH < roomy and not deadline.expired
    ):
        evict.search_by_passes.sized(graph.size)(*edges, load, alpha)
        before, (overload, roomy) = overload, evict.survey.sized(len(load))(load, alpha)
    # Much overload means that α is too low.
    if not 0 < overload < graph.vertex_count // 4 or deadline.expired:
        return
    # In a one-inclusion graph α and the credits are at most log₂ of its size, so a byte will do.
    lost = np.empty((graph.vertex_count, alpha + int(graph.credit.max())), np.int64)
    level, loose = (-alpha - graph.credit).astype(np.int8), np.empty((overload, 2), np.int64)
    evict.file_losses.sized(graph.size)(*edges, lost, level, loose)
    left = evict.evict.sized(graph.size)(
        *edges, graph.credit, alpha, lost, level, loose, graph.size // 2
    )
    np.minimum(level, 0, out=load)
    load += alpha
    np.add.at(load, loose[:left, 0], 1)
