"""The step that makes an answer exact: push-relabel, until it succeeds or finds a denser set."""

from fractions import Fraction

import numpy as np

from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import rebalance
from oigsat.graphs.kernels.shares import State
from oigsat.support.arrays import Bools
from oigsat.support.deadline import Deadline


def denser_set(
    graph: Hypergraph, state: State, deadline: Deadline, nearby: bool = True
) -> tuple[Bools, Fraction] | None:
    """Bring all loads down to ``allowed``, or find the set that prevents it, and its density.

    If there is room ``nearby``, a first round that just tries the neighbours may save the search.
    """
    _, load, allowed, unit = state
    height = np.zeros(graph.vertex_count, np.int32)
    steps = min(1000 * int(np.count_nonzero(load > allowed)), graph.size) if nearby else 0
    while load.max() > allowed and not deadline.expired:
        outcome = rebalance.rebalance.sized(4 * graph.size)(graph.links, state, height, steps)
        steps = graph.size // 2
        if outcome == rebalance.STUCK:
            inside = height == graph.vertex_count
            return inside, Fraction(int(load[inside].sum()), unit * int(np.count_nonzero(inside)))
    return None
