"""Exact shares of the edges, and the passes that move them towards loads of α."""

from fractions import Fraction
from math import ceil, inf

import numpy as np

from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.relaxation import Relaxation, even_split
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import levelling, shares
from oigsat.support.arrays import Bools

_FINE_UNIT = 1 << 30
_MOST_STUCK = 100


class Split:
    """Shares and loads, in a unit in which ``alpha`` is a whole number."""

    def __init__(self, graph: Hypergraph, alpha: Fraction, start: Relaxation | None = None) -> None:
        self.graph, self.alpha = graph, alpha
        self._edges = graph.edge_start, graph.members
        self.share, self.load = start.rounded(self.unit) if start else even_split(graph, self.unit)

    @property
    def unit(self) -> int:
        # Small graphs keep the denominator of α, which people can read.
        parts = self.alpha.denominator
        return parts * max(_FINE_UNIT // parts, 1) if self.graph.is_large else parts

    @property
    def allowed(self) -> int:
        return int(self.alpha * self.unit)

    @property
    def state(self) -> shares.State:
        return self.share, self.load, self.allowed, self.unit

    @property
    def balanced(self) -> bool:
        return bool(self.load.max() <= self.allowed)

    def aim_at(self, alpha: Fraction) -> None:
        old_unit, self.alpha = self.unit, alpha
        given = *self._edges, self.graph.credit, self.share, self.load
        shares.change_unit.sized(self.graph.size)(*given, old_unit, self.unit)

    def smooth(self, passes: int) -> None:
        for done in range(passes if self.graph.list_size == 1 else 0):
            if self.balanced:
                return
            # The first pass is exact on a cube. Later ones converge sooner if they overshoot.
            state = *self._edges, self.share, self.load, self.unit
            if shares.smooth.sized(self.graph.size)(*state, done > 0) < 4 * self.unit:
                return

    def level_layers(self) -> None:
        """Peel and level in one, with no lists of incidences, while the layers are thick."""
        graph = self.graph
        edges, open_edges = np.arange(graph.edge_count, dtype=np.int32), graph.degree.copy()
        most, before = graph.credit + ceil(self.alpha), inf
        while 0 < len(edges) < before * 7 / 8:
            before, given = len(edges), (open_edges <= most, open_edges, edges)
            edges = edges[
                : levelling.level_layer.sized(graph.size)(graph.members, self.state, *given)
            ]

    def level_inwards(self, peeling: Peeling) -> None:
        """Follow the order of a peeling that has removed everything."""
        graph, level = self.graph, levelling.level_along_order.sized(self.graph.size)
        level(graph.links, self.state, peeling.removed, peeling.margin + graph.credit)


class SpanningTree:
    """Links along which loads can be levelled exactly, in one sweep."""

    def __init__(self, split: Split, level: Bools | None) -> None:
        """It grows within the ``level`` set if there is one, else from the most loaded vertex."""
        graph, self._split = split.graph, split
        if level is None:
            level, root = np.ones(graph.vertex_count, np.bool_), split.load.argmax()
        else:
            # A typical vertex has the most to give in both directions.
            some = np.flatnonzero(level)[:: len(level) // 1000 + 1]
            root = some[np.argsort(graph.degree[some] - graph.credit[some])[len(some) // 2]]
        state = level.astype(np.int8)
        state[root] = levelling.JOINED
        given = graph.edge_start, graph.members, split.share, split.unit
        self.links = levelling.grow_tree.sized(graph.size)(
            *given, state, int(np.count_nonzero(level))
        )
        self._joined = state == levelling.JOINED
        self._others = graph.links_of(~self._joined)

    def level_others(self) -> Bools:
        """Level the other vertices at the tree's cost. Returns all that could be filled."""
        level = levelling.level_others.sized(self._split.graph.size)
        level(self._others, self._split.state, self._joined, 1)
        return ~level(self._others, self._split.state, self._joined, -1)

    def level_to_root(self) -> None:
        level = levelling.level_along_tree.sized(len(self.links))
        level(self._split.graph.members, self._split.state, self.links)

    def prunes(self) -> bool:
        """If narrow links left a few vertices unlevelled, cut them off with their children."""
        graph, stuck = self._split.graph, self._joined & (self._split.load != self._split.allowed)
        if not 1 < np.count_nonzero(stuck) < _MOST_STUCK:
            return False
        levelling.cut_off.sized(len(self.links))(graph.members, self.links, stuck, self._joined)
        self._others = graph.links_of(~self._joined)
        return True
