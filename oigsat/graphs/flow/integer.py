"""The integer optimum: a greedy orientation at a lower bound, then repairs."""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.graphs.evidence import DenseSet, On, Orientation
from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.pushing import denser_set
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import lists, shares
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

# A repair jumps about in memory, and so costs as much as this many steps of a pass.
_REPAIR_STEPS = 3000


def integer_optimum(graph: On, deadline: Deadline) -> tuple[DenseSet, Orientation[On]]:
    priority = graph.tie_breaks()

    def greedy(alpha: int) -> tuple[Ints, Ints]:
        given = graph.edge_start, graph.members, graph.degree, graph.credit, priority, alpha
        if graph.list_size == 1:
            return shares.orient_greedily.sized(graph.size)(*given)
        return lists.orient_greedily.sized(graph.size)(*given, graph.list_size)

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
    return DenseSet(graph, inside, fractional=False), Orientation(graph, share)


def _thin_overload(
    graph: Hypergraph, share: Ints, load: Ints, alpha: int, deadline: Deadline
) -> None:
    """Passes over the edges, for as long as they are cheaper than a repair for each vertex."""
    worthwhile = graph.size // _REPAIR_STEPS
    before, overloaded = 2 * graph.vertex_count, int(np.count_nonzero(load > alpha))
    while worthwhile < overloaded <= before // 2 and not deadline.expired:
        shares.pass_on_overload.sized(graph.size)(
            graph.edge_start, graph.members, share, load, alpha
        )
        before, overloaded = overloaded, int(np.count_nonzero(load > alpha))
