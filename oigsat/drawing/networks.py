"""A sample's graph with its labellings written out, as drawings and NetworkX want it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, Unpack

import networkx
import numpy as np

from oigsat.classes.core import Labelling
from oigsat.classes.load import Source
from oigsat.graphs.one_inclusion import Edge, build_graph, hide
from oigsat.graphs.setting import PartialOptions, Setting, takes_options
from oigsat.support.limits import require_within


def shared_edges(labellings: Sequence[Labelling]) -> dict[Edge, list[int]]:
    """The edges of two or more vertices, each with its vertices."""
    return {edge: members for edge, members in all_edges(labellings).items() if members[1:]}


def all_edges(labellings: Sequence[Labelling]) -> dict[Edge, list[int]]:
    """Every edge with its vertices, by position. Edges with one vertex are included."""
    edges = defaultdict(list)
    for position in range(len(labellings[0]) if labellings else 0):
        for vertex, labels in enumerate(labellings):
            edges[hide(labels, position)].append(vertex)
    return dict(edges)


@takes_options
def to_networkx(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    bipartite: bool = False,
    **options: Unpack[PartialOptions],
) -> "networkx.Graph[Any]":
    """A sample's graph. Nodes are labellings with a ``credit``; links have ``position``, ``point``.

    An edge of three or more vertices becomes a clique. With ``bipartite`` every edge is a node
    instead: the labelling with None at its position, as in ``Solution.orientation``.

    >>> list(to_networkx("thresholds:1").edges(data="point"))
    [(('0',), ('1',), 'x1')]
    """
    setting = Setting.of(options)
    loaded = setting.load(hypotheses)
    graph = build_graph(loaded, loaded.sample_indices(sample), setting)
    sizes, points = np.diff(graph.edge_start).astype(np.int64), graph.point_names
    links = graph.vertex_count * len(points) if bipartite else int(sizes @ (sizes - 1)) // 2
    require_within("max_graph_size", links * len(points), "the NetworkX graph")

    def where(edge: Edge) -> dict[str, Any]:
        return {"position": edge.index(None), "point": points[edge.index(None)]}

    network: networkx.Graph[Any] = networkx.Graph(sample=points, class_sha256=loaded.digest)
    vertices = graph.labellings()
    for vertex, credit in zip(vertices, graph.credit.tolist(), strict=True):
        network.add_node(vertex, credit=credit, **({"bipartite": 0} if bipartite else {}))
    if bipartite:
        for edge, members in all_edges(vertices).items():
            network.add_node(edge, bipartite=1)
            network.add_edges_from(((edge, vertices[member]) for member in members), **where(edge))
        return network
    for edge, members in shared_edges(vertices).items():
        pairs = combinations((vertices[member] for member in members), 2)
        network.add_edges_from(pairs, **where(edge))
    return network
