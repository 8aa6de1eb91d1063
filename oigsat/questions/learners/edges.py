"""From the labels that a learner sees to the edge that it must orient."""

from collections.abc import Sequence

from oigsat.errors import InputError
from oigsat.graphs.one_inclusion import Graph


def find_edge(graph: Graph, shown: Sequence[int], position: int) -> tuple[list[int], slice | None]:
    """The label codes that complete ``shown`` at a position, and their slots if they compete."""
    codes = []
    for code in range(len(graph.hypotheses.labels)):
        vertex = graph.find([*shown[:position], code, *shown[position:]])
        if vertex is None:
            continue
        edge = graph.edge_at(vertex, position)
        if edge is not None:
            slots = slice(graph.edge_start[edge], graph.edge_start[edge + 1])
            return graph.codes(graph.members[slots])[:, position].tolist(), slots
        codes.append(code)
        if len(codes) == graph.list_size:
            break
    if codes:
        return codes, None
    if graph.mark is not None:
        raise InputError("no hypothesis that fits these labels is defined at the test point")
    raise InputError("no hypothesis fits these labels; --agnostic allows that")
