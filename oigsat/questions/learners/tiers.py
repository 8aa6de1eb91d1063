"""The tiers of the maximum-entropy prior, found exactly from any feasible orientation."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.jit import lean_kernel
from oigsat.support.ordering import depths
from oigsat.support.ragged import lengths, owners


@dataclass(frozen=True, eq=False)
class Tiers:
    """In every orientation that meets α, an edge points only into its earliest ``tier``.

    A list takes whole tiers, the earliest first, and draws from the first that does not fit. The
    members that it draws from are in one ``component``, and a tier is a union of components that do
    not compete. The ``slack`` vertices can do better than α; they are the last tier.
    """

    component: Ints
    tier: Ints
    slack: Bools

    @cached_property
    def size(self) -> Ints:
        """For each vertex, that of its component."""
        return np.bincount(self.component).take(self.component)


def find_tiers(feasible: Orientation[Graph], alpha: Fraction) -> Tiers:
    graph = feasible.graph
    count = graph.vertex_count
    if feasible.value < alpha:
        return Tiers(np.zeros(count, np.int32), np.zeros(count, np.int32), np.ones(count, np.bool_))

    # SciPy is slow to import.
    from scipy.sparse import csgraph, csr_array

    start, givers = _givers(feasible) if graph.list_size == 1 else _givers_in_lists(feasible)
    arcs = csr_array((np.ones(len(givers)), givers, start), (count, count), np.float64)
    found, component = csgraph.connected_components(arcs, connection="strong")
    depth, slack = np.zeros(found, np.int32), np.zeros(found, np.bool_)
    slack[component.compress(feasible.load < feasible.load.max(initial=0))] = True
    if found > 1:
        earlier, later = component.take(givers), component.repeat(np.diff(start))
        earlier, later = earlier[earlier != later], later[earlier != later]
        depth[:] = depths(found, earlier, later)
        if slack.any():
            # A component has slack if one that gives to it has.
            gifts = csr_array((np.ones(len(later)), (earlier, later)), (found, found))
            slack = csgraph.dijkstra(gifts, indices=slack.nonzero()[0], min_only=True) < np.inf
    depth[slack] = depth[~slack].max(initial=-1) + 1
    # All slack vertices stand on one floor, which makes them one component.
    merged = np.where(slack, slack.argmax(), np.arange(found))
    return Tiers(merged.take(component), depth.take(component), slack.take(component))


def _givers(feasible: Orientation[Graph]) -> tuple[Ints, Ints]:
    """For each vertex, as a sparse row, enough of the vertices that could give it a share."""
    graph = feasible.graph
    start = offsets(graph.degree).astype(np.int32)
    givers = np.empty(len(graph.members), np.int32)
    _list_givers.sized(graph.size)(*unsigned_edges(graph), feasible.share > 0, start.copy(), givers)
    return start, givers


def _givers_in_lists(feasible: Orientation[Graph]) -> tuple[Ints, Ints]:
    """The same for lists, where a member that is surely on one can take no more of its edge."""
    from scipy.sparse import csr_array

    graph, share = feasible.graph, feasible.share
    edge, shape = owners(lengths(graph.edge_start)), (graph.vertex_count, graph.edge_count)
    takes, gives = (
        csr_array((able[able], (graph.members[able], edge[able])), shape)
        for able in (share < feasible.unit, share > 0)
    )
    arcs = takes @ gives.T
    return arcs.indptr, arcs.indices


def unsigned_edges(graph: Graph) -> tuple[Ints, Ints]:
    """``(edge_start, members)`` in a type that spares numba a test on every read."""
    start, members = (np.asarray(each, np.int32) for each in (graph.edge_start, graph.members))
    return start.view(np.uint32), members.view(np.uint32)


@lean_kernel
def _list_givers(
    edge_start: Ints, members: Ints, has_share: Bools, stop: Ints, givers: Ints
) -> None:
    """A vertex with a share of an edge can give it to any other member.

    Each member lists only the last such vertex before it, round the edge, which links up the rest.
    """
    for edge in range(len(edge_start) - 1):
        giver = members[edge_start[edge]]
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            vertex = members[slot]
            giver = vertex if has_share[slot] else giver
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            vertex = members[slot]
            givers[stop[vertex]] = giver
            stop[vertex] += 1
            giver = vertex if has_share[slot] else giver
