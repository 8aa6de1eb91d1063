"""α-coorientability of one graph, acyclic or not, as a model (the paper's Appendix A.3).

Variable ``slot + 1`` says that the member in that slot is a head of its edge. Then:

1. every edge has exactly one head, or as many as a list holds;
2. every vertex v fails to be the head of at most α + credit(v) of its edges;
3. if acyclic: in one order of the vertices, each head precedes the losers of its edge.

Under a loss an edge has a variable for each label instead, and 2 is a weighted sum.
"""

from functools import cached_property

import numpy as np

from oigsat.classes.core import shown_as
from oigsat.graphs.one_inclusion import Graph
from oigsat.graphs.setting import PLAIN, Setting
from oigsat.model.constraints import Groups, Model
from oigsat.questions.sample.losses import LossGraph
from oigsat.support.arrays import Ints, offsets
from oigsat.support.limits import require_within
from oigsat.support.ragged import owners, ranges


class _Names:
    """What the variables mean. An export asks for every one, so the parts are made all at once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _vertices(self) -> list[str]:
        return list(map(shown_as, self._graph.labellings()))

    @cached_property
    def _slots(self) -> tuple[list[str], list[str]]:
        """The beginning and the end of each slot's sentence."""
        graph = self._graph
        openings = [f"position {i} ({x}) points at " for i, x in enumerate(graph.point_names, 1)]
        counts = np.diff(graph.edge_start[graph.position_start])
        heads = np.array(self._vertices, object)[graph.members]
        return np.repeat(np.array(openings, object), counts).tolist(), heads.tolist()

    def vertex(self, vertex: int) -> str:
        return self._vertices[vertex]

    def head(self, slot: int) -> str:
        openings, heads = self._slots
        return openings[slot] + heads[slot]


def orientation_model(graph: Graph, setting: Setting = PLAIN) -> Model:
    if costs := setting.costs(graph.hypotheses):
        return _loss_model(LossGraph(graph, costs))
    model, names, size = Model(), _Names(graph), graph.list_size
    head = model.add_variables("head", len(graph.members), names.head)
    if size == 1:
        model.exactly_one(Groups(graph.edge_start, head))
    else:
        sizes = np.diff(graph.edge_start)
        model.at_most(Groups(graph.edge_start, head), np.full_like(sizes, size), plus_alpha=False)
        model.at_most(Groups(graph.edge_start, -head), sizes - size, plus_alpha=False)
    by_vertex = np.argsort(graph.members, kind="stable")
    model.at_most(Groups(offsets(graph.degree), -head[by_vertex]), graph.credit, plus_alpha=True)
    if setting.acyclic:
        slot, rival = _rivals(graph)
        before = model.order(
            "before",
            graph.vertex_count,
            graph.members[slot],
            graph.members[rival],
            names.vertex,
        )
        unless = () if size == 1 else (head[rival],)
        model.add_clauses(Groups.of_rows(np.column_stack((-head[slot], *unless, before))))
    return model


def _loss_model(losses: LossGraph) -> Model:
    model, graph, game = Model(), losses.graph, losses.game
    labels = graph.hypotheses.labels

    def meaning(option: int) -> str:
        edge, label = divmod(option, len(labels))
        seen = tuple("?" if each is None else each for each in losses.edges[edge])
        return f"position {losses.positions[edge] + 1} of {shown_as(seen)} is {labels[label]}"

    predicts = model.add_variables("predicts", game.option_count, meaning)
    model.exactly_one(Groups(game.choice_start, predicts))
    by_vertex = offsets(np.bincount(game.row, minlength=graph.vertex_count))
    new_edge = np.diff(game.option // len(labels), prepend=-1) != 0
    opens = new_edge | (np.diff(game.row, prepend=-1) != 0)
    model.weighted_sum(Groups(by_vertex, predicts[game.option]), game.cost, opens, game.credit)
    return model


def _rivals(graph: Graph) -> tuple[Ints, Ints]:
    """Every ordered pair of different slots in one edge."""
    sizes = np.diff(graph.edge_start).astype(np.int64)
    require_within("max_formula_size", 2 * int(sizes @ (sizes - 1)), "the formula")
    edge_size = np.repeat(sizes, sizes)
    slot, rival = owners(edge_size), ranges(np.repeat(graph.edge_start[:-1], sizes), edge_size)
    return slot[slot != rival], rival[slot != rival]


# Every released version stays, since stored proofs and exports name theirs.
ENCODERS = {1: orientation_model}
