"""Case splits that cover every sample, and the leaves that need no theorem."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain
from typing import Any, cast

from .graphs import EXTENSIONS, FLAGS, Class, Labels, Setting
from .rules import OPTIONS, Rules
from .sample import LEARNERS
from .shapes import (
    Invalid,
    Item,
    Refused,
    boolean,
    chosen,
    fields,
    listed,
    number,
    positive,
    ranks,
    require,
)
from .work import quickly, spend

# If oigsat checks on k cores, process i has the share (i, k): the i-th of every k turns of nodes.
SHARE, TURN = ContextVar("share", default=(0, 1)), 500


@OPTIONS.add("trees")
class Tree:
    """A case split which shows that no sample needs more than ``alpha``.

    A branch on a point has two sides: the samples with a further copy of it, then those with none.
    Realizable with repeats, it splits on the points that a sample has just once, since the
    sample's graph is a subgraph of theirs.
    """

    def __init__(self, hypotheses: Class, stored: Any) -> None:
        fields(stored, "a tree", f"kind {FLAGS} n twins alpha symmetries nodes", EXTENSIONS)
        self.hypotheses, self.rows, self.kind = hypotheses, hypotheses.rows, stored["kind"]
        self.known: dict[object, Any] = hypotheses.trees[0].known if hypotheses.trees else {}
        self.setting = setting = Setting.of(hypotheses, stored)
        self.plain = Setting(False, setting.fractional, setting.acyclic, [])
        self.n, self.alpha = positive(stored["n"], "n"), number(stored["alpha"])
        kinds = ("repeats", "distinct") if setting.agnostic else ("repeats", "distinct", "up to")
        require(self.kind in kinds, "the tree is of no known kind")
        require(setting.allows(self.alpha), "alpha must be whole here")
        if setting.agnostic and len(setting.labels) > 1 and self.n > 64:
            raise Refused("an agnostic tree is too large beyond n = 64")
        self.has_fillers = self.kind == "repeats" and not setting.agnostic
        symmetries = listed(stored["symmetries"], "symmetries")

        # Points with one pattern give the same graphs, so the first stands for them all.
        spend(len(self.rows) * len(hypotheses.points) + self.n, briefly=True)
        patterns = [self.pattern(column) for column in zip(*self.rows, strict=True)]
        self.first = {pattern: x for x, pattern in reversed(list(enumerate(patterns)))}
        twins = boolean(stored["twins"], "twins")
        self.copies = Counter(self.first[each] if twins else x for x, each in enumerate(patterns))
        if self.kind != "distinct":
            self.copies = Counter(dict.fromkeys(self.copies, self.n if setting.agnostic else 1))
        self.theorems = {"duplicate points": None} if len(self.copies) < len(patterns) else {}
        self.labels = {x: len(set(patterns[x])) for x in self.copies}
        self.symmetries = list(map(self.symmetry, symmetries))
        self.split_off = lru_cache(100_000)(partial(quickly(split_off), self))
        self.walk(listed(stored["nodes"], "nodes"))

    def once(self, function: Callable[..., Item], *given: Any) -> Item:
        """The function's value, which must depend only on the class and the tree's points."""
        key = function, given, tuple(self.copies)
        if key not in self.known:
            self.known[key] = function(self, *given)
        return cast(Item, self.known[key])

    def pattern(self, column: Iterable[int]) -> Labels:
        """What matters about a point: how it splits the rows, where it is undefined, its losses."""
        if self.setting.loss:
            return tuple(column)
        seen = {} if self.setting.mark is None else {self.setting.mark: -1}
        return tuple([seen.setdefault(label, len(seen)) for label in column])

    def symmetry(self, stored: Any) -> dict[int, int]:
        """The permutation of the points that goes with one of the rows, if there is one."""
        rows = [self.rows[h] for h in ranks(stored, "a symmetry", len(self.rows))]
        require(len(rows) == len(self.rows), "a symmetry does not permute the rows")
        spend(len(rows) * len(self.copies), briefly=True)
        image = {x: self.first.get(self.pattern(row[x] for row in rows), -1) for x in self.copies}
        kept = all(self.copies[x] == self.copies[y] for x, y in image.items())
        require(kept and set(image.values()) == set(image), "a symmetry does not keep the class")
        return image

    def walk(self, nodes: list[Any]) -> None:
        """Nodes come in preorder. ``path`` has each branch above, and whether it took its point."""
        path: list[tuple[int, bool]] = []
        share, shares = SHARE.get()
        for done, node in enumerate(nodes, 1):
            if type(node) is int:
                require(node in self.copies, "the tree branches on no point, or on a later twin")
                path.append((node, True))
                continue
            closed = done // TURN % shares != share or LEAVES.apply(Leaf(self, path), node)
            require(closed, f"node {done} of the tree does not bound its samples by alpha")
            while path and not path[-1][1]:
                path.pop()
            if not path:
                require(done == len(nodes), "the tree goes on after its last leaf")
                return
            path[-1] = path[-1][0], False
        raise Invalid("the tree ends before it covers every sample")


class Leaf:
    """The samples with the ``taken`` points, and up to ``room`` more from the ``candidates``."""

    def __init__(self, tree: Tree, path: list[tuple[int, bool]]) -> None:
        spend(len(path) + len(tree.copies), briefly=True)
        self.tree, self.path, self.setting = tree, path, tree.setting
        self.taken = [x for x, taken in path if taken]
        self.room = tree.n - len(self.taken)
        require(self.room >= 0, "the tree takes more than n points")
        self.candidates = dict(tree.copies)
        for x, taken in path:
            if not taken or self.candidates.get(x, 1) == 1:
                self.candidates.pop(x, None)
            else:
                self.candidates[x] -= 1
        self.realizable = not self.setting.agnostic
        # If it is last, every sample here has a subgraph of the graph on the taken points.
        self.is_last = not self.room or (self.realizable and not self.candidates)
        # Lists and realizable marks only make a sample easier than the plain question does.
        harder = self.setting.loss or (self.setting.agnostic and self.setting.mark is not None)
        self.plain_bounds = not harder or (self.is_last and not self.taken)

    def relies_on(self, theorem: str) -> None:
        self.tree.theorems[theorem] = None

    def keeps_alpha(self, sample: list[int], learner: Any) -> bool:
        graph = self.tree.hypotheses.graph(sample, self.setting, briefly=True)
        return bool(LEARNERS.apply(graph, learner) <= self.tree.alpha)

    def within(self, fractional: Fraction) -> bool:
        """Whether alpha suffices for a realizable class in which randomized learners reach this."""
        if self.setting.acyclic:
            self.relies_on("the factor 2 for orders (Theorem 5.14)")
            return math.floor(2 * fractional) <= self.tree.alpha
        return fractional <= self.tree.alpha

    def label_counts(self) -> list[int]:
        """The largest that the further points of a sample can have."""
        return sorted(map(self.tree.labels.__getitem__, self.candidates), reverse=True)[: self.room]

    def cells(self) -> dict[Labels, int]:
        """For each labelling of the taken points, the most ways in which a sample extends it."""
        tree = self.tree
        spend(len(tree.rows) * (len(self.taken) + 1 + len(tree.copies) // 500), briefly=True)
        most = math.prod(self.label_counts())
        return {cell: min(len(rows), most) for cell, rows in self.rows_by_cell(None).items()}

    def rows_by_cell(self, mark: int | None) -> dict[Labels, list[int]]:
        """The rows that a sample can tell apart, by their taken labels, unless one is the mark."""
        rows, cells = self.tree.rows, defaultdict(list)
        for h in quickly(distinct_rows)(self.tree, [*self.taken, *self.candidates]):
            cells[tuple([rows[h][x] for x in self.taken])].append(h)
        return {cell: own for cell, own in cells.items() if mark not in cell}


def distinct_rows(tree: Tree, points: list[int]) -> Iterable[int]:
    """One row for each labelling of the points."""
    return {tuple([row[x] for x in points]): h for h, row in enumerate(tree.rows)}.values()


def split_off(tree: Tree, cell: Labels) -> list[tuple[int, int]]:
    """Each point with the defined rows of a cell that lack its commonest labels; most first."""
    offs = []
    for x in tree.copies:
        times = Counter(y for h in cell if (y := tree.rows[h][x]) != tree.setting.mark)
        offs.append((sum(sorted(times.values())[: -tree.setting.size]), x))
    return sorted((each for each in offs if each[0]), reverse=True)


# Each rule says whether no sample of the leaf needs more than the tree's alpha.
LEAVES, A_LEARNER = Rules("leaf"), "heads, order, shares, packed, predictions, distributions"


@LEAVES.add(A_LEARNER, when=lambda leaf: leaf.is_last and leaf.taken)
def solved(leaf: Leaf, /, **learner: Any) -> bool:
    """A learner for a graph serves its subgraphs."""
    return leaf.keeps_alpha(leaf.taken, learner)


@LEAVES.add("fillers", when=lambda leaf: leaf.tree.has_fillers and not leaf.candidates)
def fillers(leaf: Leaf, orientations: Any) -> bool:
    """Some other point fills the room, and two copies of it give the graph that more do."""
    others = sorted(leaf.tree.copies.keys() - leaf.taken)
    require(len(listed(orientations, "orientations")) == len(others), "a filler has no orientation")
    samples = ([*leaf.taken, x, x] for x in others)
    return leaf.room > 1 and all(map(leaf.keeps_alpha, samples, orientations))


@LEAVES.add("no sample", when=lambda leaf: leaf.tree.kind != "up to")
def no_sample(leaf: Leaf) -> bool:
    """Too few candidates are left; a filler would need two positions."""
    too_few = sum(leaf.candidates.values()) < leaf.room
    return too_few and (leaf.room == 1 or not leaf.tree.has_fillers)


@LEAVES.add("symmetry")
def mirrored(leaf: Leaf, index: Any) -> bool:
    """The images of these samples have the same graphs, and go to leaves before this one."""
    leaf.relies_on("symmetries of the class")
    image = Counter(map(chosen(index, "index", leaf.tree.symmetries).get, leaf.taken))
    for point, taken in leaf.path:
        if taken != (image[point] > 0):
            return not taken
        if taken:
            image[point] -= 1
    return False


@LEAVES.add("largest loss")
def largest_loss(leaf: Leaf) -> bool:
    """A vertex pays it at most once at each position."""
    largest = max(chain(*leaf.setting.loss or [[1]])) * leaf.setting.step
    return leaf.tree.n * largest <= leaf.tree.alpha
