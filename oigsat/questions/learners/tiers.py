"""The tiers of the maximum-entropy prior, found exactly from any feasible orientation."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.jit import lean_kernel


@dataclass(frozen=True, eq=False)
class Tiers:
    """In every orientation that meets α, an edge points only into its earliest ``tier``.

    Those members are in one ``component``, and a tier is a union of components that do not compete.
    The ``slack`` vertices can do better than α; they are the last tier.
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

    start = offsets(graph.degree).astype(np.uint32)
    stop, givers = start.copy(), np.empty(len(graph.members), np.uint32)
    _list_givers.sized(graph.size)(*unsigned_edges(graph), feasible.share > 0, stop, givers)
    component, order, stack, path, number, low = np.zeros((6, count), np.uint32)
    found = _strong_components.sized(2 * graph.size)(
        start.copy(), stop, givers, component, order, stack, path, number, low
    )
    depth, slack = np.zeros(found, np.int32), np.zeros(found, np.bool_)
    slack[component.compress(feasible.load < feasible.load.max())] = True
    if found > 1:
        _pass_down.sized(graph.size)(start, stop, givers, component, order, depth, slack)
    depth[slack] = depth[~slack].max(initial=-1) + 1
    # All slack vertices stand on one floor, which makes them one component.
    merged = np.where(slack, slack.argmax(), np.arange(found))
    return Tiers(merged.take(component), depth.take(component), slack.take(component))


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
            stop[vertex] += giver != vertex
            giver = vertex if has_share[slot] else giver


@lean_kernel
def _strong_components(
    next_arc: Ints,
    stop: Ints,
    givers: Ints,
    component: Ints,
    order: Ints,
    stack: Ints,
    path: Ints,
    number: Ints,
    low: Ints,
) -> int:
    """Count them (Tarjan, 1972), and ``order`` the vertices by component, those that give first."""
    count = len(component)
    found = stacked = placed = 0
    for root in range(count):
        depth = -1 if number[root] else 0
        path[0] = root
        while depth >= 0:
            vertex = path[depth]
            if not number[vertex]:
                stack[stacked] = vertex
                stacked += 1
                number[vertex] = low[vertex] = stacked
            arc, least = np.int64(next_arc[vertex]), low[vertex]
            while arc < stop[vertex] and number[givers[arc]]:
                least = low[givers[arc]] if low[givers[arc]] < least else least
                arc += 1
            # An arc to a new vertex is read again on the way back, for that vertex's final `low`.
            next_arc[vertex], low[vertex] = arc, least
            if arc < stop[vertex]:
                depth += 1
                path[depth] = givers[arc]
                continue
            depth -= 1
            if least == number[vertex]:
                while stacked >= least:
                    stacked -= 1
                    member = order[placed] = stack[stacked]
                    component[member], low[member] = found, count
                    placed += 1
                found += 1
    return found


@lean_kernel
def _pass_down(
    start: Ints, stop: Ints, givers: Ints, component: Ints, order: Ints, depth: Ints, slack: Bools
) -> None:
    """A component is deeper than those that give to it, and has slack if one of them has."""
    for vertex in order:
        later = component[vertex]
        for arc in range(start[vertex], stop[vertex]):
            earlier = component[givers[arc]]
            if earlier != later:
                depth[later] = max(depth[later], depth[earlier] + 1)
                slack[later] |= slack[earlier]
