"""The leaves of a tree that rest on a bound."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, chain, combinations, islice, product
from typing import Any

from .graphs import Graph, Labels, Setting, edges_of
from .packed import MISFIT, in_base_36
from .sample import LEARNERS, margins
from .shapes import boolean, index, require
from .trees import LEAVES, Leaf, Tree
from .work import quickly, spend


def even_cost(setting: Setting, k: int) -> Fraction:
    """What a vertex loses at a point with k labels, by an even split or by any order."""
    return Fraction(k > setting.size) if setting.acyclic else Fraction(max(k - setting.size, 0), k)


@LEAVES.add("label count", when=lambda leaf: not leaf.setting.loss or leaf.plain_bounds)
def label_count(leaf: Leaf) -> bool:
    leaf.relies_on("the label-count bound")
    tree, setting = leaf.tree, leaf.setting
    most = sorted(tree.labels.values())[-tree.n :] if leaf.realizable else [len(setting.labels)]
    lost = sum(even_cost(setting, k) for k in most)
    return lost * (1 if leaf.realizable else tree.n) <= tree.alpha


@LEAVES.add("prefix", when=lambda leaf: leaf.taken and not (leaf.realizable or leaf.setting.loss))
def prefix(leaf: Leaf, evidence: Any) -> bool:
    """Further points lower no credit, so a learner for the taken ones serves their edges still."""
    leaf.relies_on("the prefix bound")
    setting = replace(leaf.setting, fractional=not leaf.setting.acyclic)
    error = LEARNERS.apply(leaf.tree.hypotheses.graph(leaf.taken, setting, briefly=True), evidence)
    return bool(error + leaf.room * even_cost(setting, len(setting.labels)) <= leaf.tree.alpha)


def ball_density(n: int, d: int) -> Fraction:
    """That of the binary rows on n points with at most d ones."""
    edges = n * sum(math.comb(n - 1, ones) for ones in range(d))
    return Fraction(edges, sum(math.comb(n, ones) for ones in range(d + 1)))


def has_cells(leaf: Leaf) -> bool:
    return leaf.plain_bounds and leaf.realizable


def has_two_labels(leaf: Leaf) -> bool:
    return has_cells(leaf) and max(leaf.tree.labels.values()) <= 2


@LEAVES.add("vc", when=has_two_labels)
def vc_bound(leaf: Leaf, dimension: Any) -> bool:
    """With two labels at each point and VC dimension d, no class needs more than a ball does."""
    leaf.relies_on("the VC bound of Rubinstein, Bartlett and Rubinstein")
    tree, d = leaf.tree, index(dimension, "dimension", 64)
    return leaf.within(ball_density(tree.n, d)) and not tree.once(quickly(shatters), d + 1, None)


@LEAVES.add("halves", when=has_two_labels)
def halves(leaf: Leaf, dimension: Any) -> bool:
    """Each edge among m points lies within a half at m - 1 of them, where the VC bound holds."""
    leaf.relies_on("the bound on halves")
    leaf.relies_on("the VC bound of Rubinstein, Bartlett and Rubinstein")
    tree, d = leaf.tree, index(dimension, "dimension", 64)
    sizes = range(2, min(tree.n, len(tree.copies)) + 1)
    spend(len(sizes) * d + len(tree.copies))
    bound = max([Fraction(1, 2), *(ball_density(m - 1, d) * m / (m - 1) for m in sizes)])
    sides = product(tree.copies, (False, True))
    return leaf.within(bound) and not any(tree.once(quickly(shatters), d + 1, s) for s in sides)


def shatters(tree: Tree, count: int, half: tuple[int, bool] | None) -> bool:
    """Whether the rows give all labellings to some set of that many points.

    A ``half`` keeps only the rows that agree, or disagree, with the first at one point.
    """
    rows = [r for r in tree.rows if not half or (r[half[0]] == tree.rows[0][half[0]]) == half[1]]
    sets = combinations(tree.copies, count)
    return any(len({tuple([row[x] for x in some]) for row in rows}) == 2**count for some in sets)


@LEAVES.add("ds", when=has_cells)
def ds_bound(leaf: Leaf, dimension: Any) -> bool:
    """Randomized learners need no more than the DS dimension."""
    leaf.relies_on("the DS bound of Pabbaraju")
    d = index(dimension, "dimension", 64)
    return leaf.within(Fraction(d)) and not leaf.tree.once(has_pseudo_cube, d + 1)


def has_pseudo_cube(tree: Tree, count: int) -> bool:
    """That is a set of labellings of that many points in which every margin is full."""
    sets = map(list, combinations(tree.copies, count))
    graphs = (tree.hypotheses.graph(some, tree.plain, briefly=True) for some in sets)
    return any(acyclic_alpha(graph) == count for graph in graphs)


def acyclic_alpha(graph: Graph) -> int:
    """The greatest least margin of any set, by peeling."""
    live, most = set(range(len(graph.vertices))), 0
    while margin := margins(graph, live):
        spend(sum(map(len, graph.edges)), briefly=True)
        most = max(most, min(margin.values()))
        live = {v for v in live if margin[v] > most}
    return most


class Cells:
    """The graph of a realizable leaf's taken points, and what a sample can make of each vertex.

    Cell c becomes at most ``most[c]`` vertices. Any u of those have an excess of at most
    ``inner[c]``, and at most ``harper[u]``, on the edges at further points.
    """

    def __init__(self, leaf: Leaf, sparse: bool) -> None:
        tree, size, counts = leaf.tree, leaf.setting.size, leaf.label_counts()
        sizes, self.edges = quickly(cell_graph)(leaf)
        passes = 2 if sparse else 1
        spend(len(tree.rows) * passes + len(sizes) * len(leaf.taken), briefly=True)
        patterns = math.prod(counts)
        self.most = [rows if rows < patterns else patterns for rows in sizes]
        evenly = {m: sum(m * (k - size) // k for k in counts if k > size) for m in set(self.most)}
        self.inner = [evenly[m] for m in self.most]
        self.harper = [0, *accumulate(map(int.bit_count, range(max(self.most, default=0))))]
        for c, rows in enumerate(leaf.rows_by_cell(leaf.setting.mark).values() if sparse else ()):
            if self.inner[c]:
                # An edge's excess is at most its members that lack the commonest labels.
                offs = (off for off, x in tree.split_off(tuple(rows)) if x in leaf.candidates)
                off = sum(islice(offs, leaf.room))
                self.inner[c] = min(self.inner[c], off)
                self.most[c] = min(self.most[c], off + 1) if size == 1 else self.most[c]
        if any(self.inner):
            leaf.relies_on("Harper's inequality")


def cell_graph(leaf: Leaf) -> tuple[list[int], list[list[int]]]:
    """The number of rows in each cell, and the edges."""
    cells = leaf.rows_by_cell(leaf.setting.mark)
    edges = chain.from_iterable(edges_of(list(cells)))
    return list(map(len, cells.values())), [edge for edge in edges if len(edge) > leaf.setting.size]


@LEAVES.add("layers", when=lambda leaf: has_cells(leaf) and not leaf.setting.acyclic)
def layers(leaf: Leaf, sparse: Any, denominator: Any, digits: Any) -> bool:
    """Layer j has the cells with more than j vertices, and each layer is oriented.

    A vertex set with u vertices in a cell has no more excess at the taken points than the first u
    layers of each such cell lose.
    """
    cells = Cells(leaf, boolean(sparse, "sparse"))
    unit, shares = in_base_36(leaf.setting, denominator, digits)
    allowed, harper = math.floor(leaf.tree.alpha * unit), [unit * f for f in cells.harper]
    if len(harper) > 2:
        leaf.relies_on("the compression bound")
    losses = quickly(layer_losses)(cells.most, cells.edges, leaf.setting.size, unit, shares)
    for lost, inner in zip(losses, cells.inner, strict=True):
        spare = u = 0
        for loss in lost:
            spare, u = spare + allowed - loss, u + 1
            if spare < harper[u] and spare < unit * inner:
                return False
    return True


def layer_losses(
    most: list[int], edges: list[list[int]], size: int, unit: int, shares: list[int]
) -> list[list[int]]:
    """The shares come by edge, then by layer. The last member there gets what the others leave."""
    lost, used = [[0] * m for m in most], 0
    for edge in edges:
        for layer in range(sorted(most[c] for c in edge)[-size - 1]):
            members = [c for c in edge if most[c] > layer]
            given = shares[used : (used := used + len(members) - 1)]
            rest = size * unit - sum(given)
            require(0 <= rest <= unit and used <= len(shares), MISFIT)
            for c, share in zip(members, [*given, rest], strict=True):
                lost[c][layer] += unit - share
    require(used == len(shares), MISFIT)
    return lost


@LEAVES.add("peeling, sparse peeling", when=lambda leaf: has_cells(leaf) and leaf.setting.acyclic)
def peeling(leaf: Leaf, type: str) -> bool:
    """A core with margins above alpha has none of the sizes in a cell that this rules out.

    With lists of k, the margins of u vertices in a cell sum to at most min(2 harper[u],
    (k + 1) inner, u for each further point) within it. Along an edge they sum to at most
    min(u, the vertices in the other cells / k).
    """
    leaf.relies_on("the peeling of cells")
    cells, k = Cells(leaf, type == "sparse peeling"), leaf.setting.size
    size, before, more = cells.most, None, sum(count > k for count in leaf.label_counts())
    while size != before:
        spend(sum(size) * (len(leaf.taken) + 1), briefly=True)
        before, beside = size.copy(), [list[int]() for _ in size]
        for edge in cells.edges:
            total = sum(size[cell] for cell in edge)
            for cell in edge:
                beside[cell].append((total - size[cell]) // k)
        for cell, others in enumerate(beside):
            while u := size[cell]:
                within = min(2 * cells.harper[u], (k + 1) * cells.inner[cell], more * u)
                if within + sum(min(u, m) for m in others) >= (int(leaf.tree.alpha) + 1) * u:
                    break
                size[cell] -= 1
    return not any(size)


@LEAVES.add("covering", when=lambda leaf: leaf.plain_bounds and leaf.setting.agnostic)
def covering(leaf: Leaf) -> bool:
    """Cover's learner needs n(k - 1)/k - (the mean credit)/(k - 1). It is not acyclic."""
    leaf.relies_on("the covering bound (Cover's learner)")
    k, n, taken = len(leaf.tree.hypotheses.labels), leaf.tree.n, len(leaf.taken)
    spend(n * n * k.bit_length() + 2 * n * k ** min(taken, 64), briefly=True)
    credits = quickly(least_credits)(leaf.cells(), k, taken, leaf.room)
    bound = Fraction(n * (k - 1), k) - Fraction(credits, k**n * max(k - 1, 1))
    return not leaf.setting.acyclic and bound <= leaf.tree.alpha


def least_credits(cells: dict[Labels, int], k: int, taken: int, room: int) -> int:
    """A labelling's credit counts the radii at which no ball around a row covers it."""
    ball = list(accumulate(math.comb(room, j) * (k - 1) ** j for j in range(room + 1)))
    credits = 0
    for labels, radius in product(product(range(k), repeat=taken), range(taken + room)):
        left = ((radius - sum(map(int.__ne__, cell, labels)), m) for cell, m in cells.items())
        credits += max(k**room - sum(m * ball[min(j, room)] for j, m in left if j >= 0), 0)
    return credits
