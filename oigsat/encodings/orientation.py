"""α-coorientability of one graph, acyclic or not, as a model.

Variable ``slot + 1`` says that the member in that slot is the head of its edge. Then:

1. every edge has exactly one head;
2. every vertex v fails to be the head of at most α + credit(v) of its edges;
3. if acyclic: in one order of the vertices, each head precedes the other members of its edge.
"""

import numpy as np

from oigsat.arrays import Ints, offsets
from oigsat.encodings.model import Groups, Model
from oigsat.graph import Graph
from oigsat.sizes import require_within


def vertex_name(graph: Graph, vertex: int) -> str:
    return f"({','.join(graph.labelling(vertex))})"


def orientation_model(graph: Graph, acyclic: bool) -> Model:
    def meaning(slot: int) -> str:
        position = graph.position_of(int(graph.edge_start.searchsorted(slot, side="right")) - 1)
        head = vertex_name(graph, int(graph.members[slot]))
        return f"position {position + 1} ({graph.point_names[position]}) points at {head}"

    model = Model()
    head = model.add_variables("head", len(graph.members), meaning)
    model.exactly_one(Groups(graph.edge_start, head))
    by_vertex = np.argsort(graph.members, kind="stable")
    model.at_most(Groups(offsets(graph.degree), -head[by_vertex]), graph.credit, plus_alpha=True)
    if acyclic:
        slot, rival = _rivals(graph)
        before = model.order(
            "before",
            graph.vertex_count,
            graph.members[slot],
            graph.members[rival],
            lambda vertex: vertex_name(graph, vertex),
        )
        model.add_clauses(Groups.of_rows(np.column_stack((-head[slot], before))))
    return model


def _rivals(graph: Graph) -> tuple[Ints, Ints]:
    """Every ordered pair of different slots in one edge."""
    sizes = np.diff(graph.edge_start).astype(np.int64)
    require_within("max_formula_size", 2 * int(sizes @ (sizes - 1)), "the formula")
    edge_size = np.repeat(sizes, sizes)
    slot = np.repeat(np.arange(len(graph.members)), edge_size)
    edge_first = np.repeat(graph.edge_start[:-1], sizes)
    rival = np.arange(len(slot)) + (edge_first - offsets(edge_size)[:-1])[slot]
    return slot[slot != rival], rival[slot != rival]
