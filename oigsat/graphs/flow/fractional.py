"""The fractional optimum, by Newton's method on the density (Dinkelbach, 1967).

At the optimum every load in the densest set is exactly α. Push-relabel is slow to get there from
afar, so on a large graph streaming passes first do nearly all of the work. They only move shares:
what is returned does not rest on how well they do.
"""

from fractions import Fraction
from math import ceil

import numpy as np

from oigsat.graphs.evidence import DenseSet, On, Orientation
from oigsat.graphs.flow.peeling import Peeling
from oigsat.graphs.flow.pushing import denser_set
from oigsat.graphs.flow.relaxation import Relaxation
from oigsat.graphs.flow.split import SpanningTree, Split
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline

# Where peeling removes more than this part of the vertices, it pays to do without them.
_SPARSE = 1 / 8

# A dense set, shares that nearly meet its density, and the top level if that is known.
_Guess = tuple[DenseSet, Split, Bools | None]


def fractional_optimum(graph: On, deadline: Deadline) -> tuple[DenseSet, Orientation[On]]:
    mean, margin = ceil(Fraction(graph.excess, graph.vertex_count)), graph.degree - graph.credit
    if graph.is_large and np.count_nonzero(margin <= mean) > _SPARSE * len(margin):
        peeling = Peeling(graph)
        peeling.remove_sparse()
        if peeling.left < (1 - _SPARSE) * len(margin):
            return _within_core(graph, peeling, deadline)
    return _optimum(graph, _first_guess(graph, deadline), deadline)


def _within_core(
    graph: On, peeling: Peeling, deadline: Deadline
) -> tuple[DenseSet, Orientation[On]]:
    """A peeled vertex can lose all the edges that it has left, which is less than the density."""
    core, slots = graph.induced(peeling.live)
    dense, inner = _optimum(core, _smoothed(core, deadline), deadline)
    share = Orientation.following(graph, peeling.order).share * np.int32(inner.unit)
    share[slots] = inner.share
    inside = peeling.live.copy()
    inside[peeling.live] = dense.inside
    return DenseSet(graph, inside, fractional=True), Orientation(graph, share, inner.unit)


def _optimum(graph: On, guess: _Guess, deadline: Deadline) -> tuple[DenseSet, Orientation[On]]:
    dense, split, level = guess
    spans = graph.is_large and not (split.balanced or deadline.expired or graph.has_wide_edges)
    tree = SpanningTree(split, level) if spans else None
    while not split.balanced and not deadline.expired:
        if tree and 4 * len(tree.links) > np.count_nonzero(dense.inside):
            dense = _levelled_along(tree, split, dense, deadline)
        if found := denser_set(graph, split.state, deadline, nearby=not graph.is_large):
            dense = DenseSet(graph, found[0], fractional=True)
            split.aim_at(found[1])
    return dense, Orientation(graph, split.share, split.unit)


def _levelled_along(
    tree: SpanningTree, split: Split, dense: DenseSet, deadline: Deadline
) -> DenseSet:
    """Level the loads along the tree. The vertices that this can fill may be a denser set."""
    for _ in range(3):
        full = DenseSet(split.graph, tree.level_others(), fractional=True)
        if not np.array_equal(full.inside, dense.inside) and full.density > split.alpha:
            dense = full
            split.aim_at(full.density)
            tree.level_others()
        tree.level_to_root()
        if split.balanced or deadline.expired or not tree.prunes():
            break
    return dense


def _peeled(graph: Hypergraph) -> tuple[Peeling, DenseSet]:
    core = Peeling(graph)
    core.remove_sparse()
    return core, DenseSet(graph, core.live.copy(), fractional=True)


def _levelled_inwards(graph: Hypergraph, margin: Ints) -> Split | None:
    """A maximum class is slow to smooth. It has no sparse vertex, and yet is peeled whole."""
    mean = Fraction(graph.excess, graph.vertex_count)
    if graph.list_size > 1 or margin.min() != ceil(mean) or graph.has_wide_edges:
        return None
    split = Split(graph, mean)
    if graph.is_plain and graph.is_large:
        split.level_layers()
    if not split.balanced and (core := Peeling(graph)).empties_at(ceil(mean)):
        split.level_inwards(core)
    return split if split.balanced else None


def _first_guess(graph: Hypergraph, deadline: Deadline) -> _Guess:
    margin = graph.degree - graph.credit
    # One exact pass levels a cube, with any credits, and an even split a regular graph.
    is_regular = not np.ptp(graph.degree if graph.is_plain else margin)
    if not is_regular and (split := _levelled_inwards(graph, margin)):
        return DenseSet(graph, np.ones(len(margin), np.bool_), fractional=True), split, None
    if is_regular or not graph.is_large:
        core, dense = _peeled(graph)
        split = Split(graph, core.density)
        split.smooth(4)
        return dense, split, None
    return _smoothed(graph, deadline)


def _smoothed(graph: Hypergraph, deadline: Deadline) -> _Guess:
    relaxed = Relaxation(graph, deadline)
    dense = DenseSet(graph, relaxed.top, fractional=True)
    if not relaxed.settled:
        dense = max(dense, _peeled(graph)[1], key=lambda each: each.density)
    return dense, Split(graph, dense.density, relaxed), relaxed.top if relaxed.settled else None
