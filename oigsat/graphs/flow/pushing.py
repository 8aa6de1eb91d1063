"""The step that makes an answer exact: push-relabel, until it succeeds or finds a denser set."""

from fractions import Fraction

import numpy as np

from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import rebalance
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline


def denser_set(
    graph: Hypergraph,
    share: Ints,
    load: Ints,
    allowed: int,
    unit: int,
    deadline: Deadline,
    nearby: bool = True,
) -> tuple[Bools, Fraction] | None:
    """Bring all loads down to ``allowed``, or find the set that prevents it, and its density.

    If there is room ``nearby``, a first round that just tries the neighbours may save the search.
    """
    height = np.zeros(graph.vertex_count, np.int32)
    steps = min(1000 * int(np.count_nonzero(load > allowed)), graph.size) if nearby else 0
    while load.max() > allowed and not deadline.expired:
        links = graph.edge_start, graph.members, *graph.incidences
        outcome = rebalance.rebalance.sized(4 * graph.size)(
            *links, share, load, allowed, height, steps, unit
        )
        steps = graph.size // 2
        if outcome == rebalance.STUCK:
            inside = height == graph.vertex_count
            return inside, Fraction(int(load[inside].sum()), unit * int(np.count_nonzero(inside)))
    return None
