"""A regularizer with few levels, as a model. Its α is the highest level, counted from 0.

The heads and the bound on mistakes are those of the orientation model, at a fixed bound. Then:

1. an edge is at least as high as its head;
2. every other member is higher than the edge, and no vertex is higher than ``ceiling``;
3. at most α of the levels 1 … ``ceiling`` are reached.

Heights are written in unary, so once the heads are chosen, unit propagation finds them all.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from oigsat.graphs.one_inclusion import Graph
from oigsat.model.constraints import AtMost, Groups, Model
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.arrays import Ints
from oigsat.support.limits import require_within


def levels_model(graph: Graph, mistakes: int, ceiling: int, orbit: Ints) -> Model:
    """Vertices with the same ``orbit`` number share a level. ``ceiling`` is at least 1."""
    slots, orbits = len(graph.members), int(orbit.max()) + 1
    require_within("max_formula_size", (6 * slots + 4 * orbits) * ceiling, "the formula")
    model = orientation_model(graph)
    model.constraints = [
        replace(each, bounds=each.bounds_at(mistakes), plus_alpha=False)
        if isinstance(each, AtMost)
        else each
        for each in model.constraints
    ]
    named = np.unique(orbit, return_index=True)[1]

    def height(name: str, count: int, subject: Callable[[int], str]) -> Ints:
        """Column k says: on level k + 1 or higher."""

        def meaning(index: int) -> str:
            return f"{subject(index // ceiling)} is on level {index % ceiling + 1} or higher"

        return model.add_variables(name, count * ceiling, meaning).reshape(count, ceiling)

    def add(*columns: Ints) -> None:
        literals = np.stack(np.broadcast_arrays(*columns), axis=-1)
        model.add_clauses(Groups.of_rows(literals.reshape(-1, len(columns))))

    vertex = height("vertex level", orbits, lambda each: ",".join(graph.labelling(named[each])))
    edge = height("edge level", graph.edge_count, lambda each: f"the head of edge {each + 1}")
    reached = height("reached", 1, lambda _: "some vertex")

    head = np.arange(1, slots + 1, dtype=np.int32)[:, None]
    member, own_edge = vertex[orbit[graph.members]], edge.repeat(np.diff(graph.edge_start), axis=0)
    add(-head, -member, own_edge)
    add(head, member[:, :1])
    add(head, -own_edge[:, :-1], member[:, 1:])
    add(-edge[:, -1])
    add(-vertex, reached)
    for unary in (vertex, reached):
        add(-unary[:, 1:], unary[:, :-1])
    model.at_most(Groups.of_rows(reached), np.zeros(1, np.int64), plus_alpha=True)
    return model
