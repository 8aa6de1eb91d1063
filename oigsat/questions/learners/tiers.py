"""The tiers of the maximum-entropy prior, found exactly from any feasible orientation."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.arrays import Bools, Ints
from oigsat.support.ordering import depths


@dataclass(frozen=True, eq=False)
class Tiers:
    """In every orientation that meets α, an edge points only into its earliest ``tier``.

    Those members are in one ``component``, and a tier is a union of components that do not compete.
    The ``slack`` vertices can do better than α; they are the last tier.
    """

    component: Ints
    tier: Ints
    slack: Bools


def find_tiers(feasible: Orientation[Graph], alpha: Fraction) -> Tiers:
    graph = feasible.graph
    count = graph.vertex_count
    if feasible.value < alpha:
        return Tiers(np.zeros(count, np.int32), np.zeros(count, np.int32), np.ones(count, np.bool_))

    # A vertex with a share of an edge can pass it to any other member. One of them, the edge's
    # keeper, stands for the edge, so that the arcs are no more than twice the slots.
    members, has_share = graph.members, feasible.share > 0
    sizes = np.diff(graph.edge_start)
    keeper = np.repeat(np.maximum.reduceat(members * has_share, graph.edge_start[:-1]), sizes)
    other = keeper != members
    keeper, members, has_share = keeper[other], members[other], has_share[other]
    # The node after the vertices stands for the spare wins.
    spare = np.flatnonzero(feasible.load < feasible.load.max())
    tails = (keeper, members[has_share], np.full(len(spare), count), np.arange(count))
    heads = (members, keeper[has_share], spare, np.full(count, count))
    earlier, later = np.concatenate(tails, dtype=np.int32), np.concatenate(heads, dtype=np.int32)

    components, component = _strong_components(count + 1, earlier, later)
    depth = depths(components, component[earlier], component[later])
    return Tiers(component[:-1], depth[component[:-1]], component[:-1] == component[-1])


def _strong_components(count: int, earlier: Ints, later: Ints) -> tuple[int, Ints]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    arcs = csr_array((np.ones(len(earlier)), (earlier, later)), shape=(count, count))
    return connected_components(arcs, connection="strong")
