"""The flow engine: the three optima of one hypergraph, from the kernels."""

import numpy as np

from oigsat.graphs.evidence import On, Orientation
from oigsat.graphs.flow.fractional import fractional_optimum
from oigsat.graphs.flow.integer import integer_optimum
from oigsat.graphs.flow.peeling import acyclic_optimum
from oigsat.graphs.setting import PLAIN, Setting
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import NEVER, Deadline


def optimize(
    graph: On, setting: Setting = PLAIN, deadline: Deadline = NEVER
) -> Bounds[Orientation[On]]:
    """An optimal orientation and the vertex set that shows it; at the deadline, the best so far."""
    assert setting.loss is None, "no flow answers a loss"
    if not graph.vertex_count:
        return Bounds.of("flow", None, Orientation.following(graph, np.zeros(0, np.int32)))
    if setting.acyclic:
        return Bounds.of("flow", *acyclic_optimum(graph, deadline))
    search = fractional_optimum if setting.fractional else integer_optimum
    return Bounds.of("flow", *search(graph, deadline))
