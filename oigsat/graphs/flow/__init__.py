"""The flow engine: the three optima of one graph, from the kernels."""

from oigsat.engine.question import Bounds
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.flow.fractional import fractional_optimum
from oigsat.graphs.flow.integer import integer_optimum
from oigsat.graphs.flow.peeling import acyclic_optimum
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.deadline import Deadline


def optimize(
    graph: Graph,
    *,
    fractional: bool = False,
    acyclic: bool = False,
    deadline: Deadline | None = None,
) -> Bounds[Orientation]:
    """An optimal orientation and the vertex set that shows it; at the deadline, the best so far."""
    search = acyclic_optimum if acyclic else fractional_optimum if fractional else integer_optimum
    return search(graph, deadline or Deadline())
