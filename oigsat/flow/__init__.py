"""The flow engine: the three optima of one graph, from the kernels."""

from oigsat.deadline import Deadline
from oigsat.flow.fractional import fractional_optimum
from oigsat.flow.integer import integer_optimum
from oigsat.flow.peeling import acyclic_optimum
from oigsat.graph import Graph
from oigsat.orientation import Orientation
from oigsat.question import Bounds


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
