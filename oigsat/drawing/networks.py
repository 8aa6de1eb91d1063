"""A sample's graph with its labellings written out, as drawings and NetworkX want it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from oigsat.classes.load import Source, load
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.questions.sample.results import Edge, Labelling
from oigsat.support.limits import require_within

if TYPE_CHECKING:
    import networkx


def labellings_of(graph: Graph) -> list[Labelling]:
    return list(map(graph.hypotheses.spell, graph.codes(np.arange(graph.vertex_count)).tolist()))


def _hide(labels: Labelling, position: int) -> Edge:
    return (*labels[:position], None, *labels[position + 1 :])


def shared_edges(graph: Graph, labellings: Sequence[Labelling]) -> dict[Edge, list[int]]:
    """The edges of two or more vertices, each with its vertices."""
    members = (graph.edge_members(edge).tolist() for edge in range(graph.edge_count))
    return {_hide(labellings[own[0]], graph.position_of(e)): own for e, own in enumerate(members)}


def all_edges(labellings: Sequence[Labelling]) -> dict[Edge, list[int]]:
    """Every edge with its vertices, by position. Edges with one vertex are included."""
    edges = defaultdict(list)
    for position in range(len(labellings[0])):
        for vertex, labels in enumerate(labellings):
            edges[_hide(labels, position)].append(vertex)
    return dict(edges)


def to_networkx(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    bipartite: bool = False,
) -> "networkx.Graph[Any]":
    """A sample's graph. Nodes are labellings with a ``credit``; links have ``position``, ``point``.

    An edge of three or more vertices becomes a clique. With ``bipartite`` every edge is a node
    instead: the labelling with None at its position, as in ``Solution.orientation``.

    >>> list(to_networkx("thresholds:1").edges(data="point"))
    [(('0',), ('1',), 'x1')]
    """
    import networkx

    loaded = load(hypotheses).with_labels(labels)
    graph = build_graph(loaded, loaded.sample_indices(sample), agnostic)
    sizes, points = np.diff(graph.edge_start).astype(np.int64), graph.point_names
    links = graph.vertex_count * len(points) if bipartite else int(sizes @ (sizes - 1)) // 2
    require_within("max_graph_size", links * len(points), "the NetworkX graph")

    def where(edge: Edge) -> dict[str, Any]:
        return {"position": edge.index(None), "point": points[edge.index(None)]}

    network: networkx.Graph[Any] = networkx.Graph(sample=points, class_sha256=loaded.digest)
    vertices = labellings_of(graph)
    for vertex, credit in zip(vertices, graph.credit.tolist(), strict=True):
        network.add_node(vertex, credit=credit, **({"bipartite": 0} if bipartite else {}))
    if bipartite:
        for edge, members in all_edges(vertices).items():
            network.add_node(edge, bipartite=1)
            network.add_edges_from(((edge, vertices[member]) for member in members), **where(edge))
        return network
    for edge, members in shared_edges(graph, vertices).items():
        pairs = combinations((vertices[member] for member in members), 2)
        network.add_edges_from(pairs, **where(edge))
    return network
