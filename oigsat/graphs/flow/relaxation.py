"""A nearly optimal fractional orientation of a large graph, in floats. No answer rests on it."""

from functools import cached_property

import numpy as np

from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import relax, shares
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline

_MOST_PASSES = 300
# Of the first shares: as fine as a float is.
_UNIT = 1 << 24
# Errors of random sign add up to the root of their number, and a tree can carry off this much.
_CARRIED = 0.04
_MARGIN_OF_ERROR = 0.001


def even_split(graph: Hypergraph, unit: int) -> tuple[Ints, Ints]:
    share, load = np.empty(len(graph.members), np.int32), np.empty(graph.vertex_count, np.int64)
    given = graph.edge_start, graph.members, graph.credit, share, load
    shares.split_evenly.sized(graph.size)(*given, unit, graph.list_size)
    return share, load


class Relaxation:
    """Loads that were smoothed until they ``settled``, or for as long as that is worthwhile."""

    def __init__(self, graph: Hypergraph, deadline: Deadline) -> None:
        self._graph = graph
        self._margin, heads = graph.degree - graph.credit, np.float32(graph.list_size)
        self._slots = np.empty(len(graph.members), np.float32)
        self._share = self._slots[graph.edge_count :] if graph.is_plain else self._slots
        # Loads near 0 keep more digits.
        self._load = np.subtract(self._margin, graph.excess / graph.vertex_count, dtype=np.float32)
        if graph.is_plain:
            self._share.fill(0.5)
            self._load -= np.multiply(graph.degree, 0.5, dtype=np.float32)
        else:
            order = np.empty(graph.edge_count, np.int32)
            relax.pairs_first.sized(graph.size)(order, graph.edge_start)
            self._edges = order, graph.edge_start, graph.members
            share, load = even_split(graph, _UNIT)
            np.divide(share, _UNIT, out=self._share, dtype=np.float32)
            self._load += load / _UNIT - self._margin
        self.settled = False
        for done in range(_MOST_PASSES):
            if self.settled or deadline.expired:
                break
            state, boost = (self._share, self._load), self._boost(done)
            if graph.is_plain:
                moved = relax.smooth_pairs.sized(graph.size)(graph.members, *state, boost)
            else:
                moved = relax.smooth.sized(graph.size)(*self._edges, *state, boost, heads)
            self.settled = moved < _CARRIED * graph.vertex_count**0.5

    def _boost(self, done: int) -> np.float32:
        """Later passes converge sooner if they overshoot: the more, the farther load has to go."""
        graph = self._graph
        spare = 0.45 if len(graph.members) < (graph.list_size + 1.5) * graph.edge_count else 0.75
        return np.float32(2 - spare * min(10 / done, 1) if done else 1)

    @cached_property
    def top(self) -> Bools:
        """The most loaded vertices. Once the loads have settled, that is nearly the densest set."""
        top = self._load[:: len(self._load) // 20_000 + 1]
        for _ in range(20):
            least = float(top.mean(dtype=float)) - _MARGIN_OF_ERROR
            if top.min() >= least:
                break
            top = top[top >= least]
        return np.asarray(self._load >= least)

    def rounded(self, unit: int) -> tuple[Ints, Ints]:
        """Exact shares and loads. They take the memory of the floats."""
        graph, share = self._graph, self._slots.view(np.int32)
        load = np.multiply(self._margin, unit, dtype=np.int64)
        if graph.is_plain:
            relax.round_pairs.sized(graph.size)(graph.members, self._share, share, load, unit)
        else:
            given = *self._edges, self._share, share, load, unit, graph.list_size
            relax.round_shares.sized(graph.size)(*given)
        return share, load
