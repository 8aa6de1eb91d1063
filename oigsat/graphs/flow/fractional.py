"""The fractional optimum, by Newton's method on the density (Dinkelbach, 1967).

At the optimum every load in the densest set is exactly α. Push-relabel is slow to get there from
afar, so on a large graph streaming passes first do nearly all of the work. They only move shares:
what is returned does not rest on how well they do.
"""

from fractions import Fraction
from functools import cached_property
from math import ceil

import numpy as np

from oigsat.graphs.evidence import DenseSet, On, Orientation
from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.pushing import denser_set
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import lists, pour, shares
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline

# Smaller graphs keep the denominator of α, which people can read.
LARGE = 20_000
_FINE_UNIT = 1 << 30
_MOST_PASSES = 60


class _Split:
    """Shares and loads, in a unit in which ``alpha`` is a whole number."""

    def __init__(self, graph: Hypergraph, alpha: Fraction) -> None:
        self.graph, self.alpha = graph, alpha
        self._edges = graph.edge_start, graph.members
        given = *self._edges, graph.credit, self.unit
        if graph.list_size == 1:
            self.share, self.load = shares.split_evenly.sized(graph.size)(*given)
        else:
            self.share, self.load = lists.split_evenly.sized(graph.size)(*given, graph.list_size)

    @property
    def unit(self) -> int:
        parts = self.alpha.denominator
        return parts * max(_FINE_UNIT // parts, 1) if self.graph.size >= LARGE else parts

    @property
    def allowed(self) -> int:
        return int(self.alpha * self.unit)

    @property
    def balanced(self) -> bool:
        return bool(self.load.max() <= self.allowed)

    def aim_at(self, alpha: Fraction) -> None:
        old_unit, self.alpha = self.unit, alpha
        self.load = shares.change_unit.sized(self.graph.size)(
            *self._edges, self.graph.credit, self.share, old_unit, self.unit
        )

    def smooth(self, passes: int, deadline: Deadline) -> None:
        for done in range(passes):
            if self.balanced or deadline.expired:
                return
            state = *self._edges, self.share, self.load, self.unit
            if self.graph.list_size == 1:
                # The first pass is exact on a cube. Later ones converge sooner if they overshoot.
                moved = shares.smooth.sized(self.graph.size)(*state, done > 0)
            else:
                moved = lists.smooth.sized(self.graph.size)(*state)
            if moved < 4 * self.unit:
                return

    def pour_inwards(self, peeling: Peeling) -> None:
        """If peeling at ⌈α⌉ removes everything, as in a maximum class, follow that order."""
        graph = self.graph
        peeling.remove_below(ceil(self.alpha) + 1)
        if not peeling.left:
            pour.pour_along_order.sized(graph.size)(
                *self._edges,
                *graph.incidences,
                self.share,
                self.load,
                self.allowed,
                self.unit,
                peeling.removed,
                peeling.margin + graph.credit,
            )

    @cached_property
    def _tree(self) -> tuple[Bools, Ints]:
        joined = np.zeros(len(self.load), np.bool_)
        joined[self.load.argmax()] = True
        grow = pour.grow_tree.sized(self.graph.size)
        return joined, grow(*self._edges, self.share, self.unit, joined)

    def pour_to_root(self) -> None:
        """Level the vertices around the most loaded one, leaving what is over at that root."""
        graph, share, load, allowed = self.graph, self.share, self.load, self.allowed
        (joined, links), unit = self._tree, self.unit
        for sign in (1, -1):
            pour.pour_into_tree.sized(graph.size)(
                *self._edges, *graph.incidences, share, load, allowed, unit, joined, sign
            )
        pour.pour_along_tree.sized(len(links))(graph.members, share, load, allowed, unit, links)


def fractional_optimum(graph: On, deadline: Deadline) -> tuple[DenseSet, Orientation[On]]:
    core = Peeling(graph)
    core.remove_sparse()
    inside, split = core.live.copy(), _Split(graph, core.density)
    large = graph.size >= LARGE
    if large and not split.balanced and graph.list_size == 1:
        split.pour_inwards(core)
    split.smooth(_MOST_PASSES if large else 4, deadline)
    while not split.balanced and not deadline.expired:
        if large:
            split.pour_to_root()
        state = split.share, split.load, split.allowed, split.unit
        if found := denser_set(graph, *state, deadline, nearby=not large):
            inside, alpha = found
            split.aim_at(alpha)
    orientation = Orientation(graph, split.share, split.unit)
    return DenseSet(graph, inside, fractional=True), orientation
