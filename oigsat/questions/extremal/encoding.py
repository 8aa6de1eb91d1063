"""Whether some class meets the conditions, as a model. encodings/extremal.md has the proofs.

Variable 1 + v says that orbit v is in the class. A set of labellings is a layout, with a literal
for each of its rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

import numpy as np

from oigsat.model.constraints import Model
from oigsat.questions.extremal.clauses import TRUE, at
from oigsat.questions.extremal.conditions import Classes, Comparison
from oigsat.questions.extremal.counts import Counting
from oigsat.questions.extremal.cuts import Cut, Deferred
from oigsat.questions.extremal.implied import Limits, contradict
from oigsat.questions.extremal.layout import Layout, Row, products, products_through, subsets
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.symmetry import comparisons
from oigsat.support.arrays import Ints

ENCODERS = (1, 2)
# Encoder 1 knows no more labellings than this.
FIRST_ENCODER_COUNT = 4096
# Rows compare classes as binary numbers, which must stay small.
_BITS_IN_A_ROW = 6
# Past these, a lazy formula leaves boxes and orders to cuts.
_MOST_CORNERS, _MOST_ORDERED = 4_000_000, 256

Part = tuple[Layout, Ints]


@dataclass(frozen=True)
class Style:
    """``linear`` counts in rows, for MIP and pseudo-Boolean solvers. ``lazy`` leaves some upper
    bounds to cuts. ``every`` keeps a solution for each class, and not just for some class.
    ``counted`` has literals for every size, so that one solver can be asked for more and more."""

    linear: bool = False
    lazy: bool = False
    every: bool = False
    counted: bool = False


class Encoding(Counting):
    """The constraints are about the set ``has``, and bind where ``premise`` is true."""

    def __init__(self, classes: Classes, style: Style, version: int) -> None:
        self.universe = universe = classes.universe
        super().__init__(bool(universe.group), style.linear, universe.is_plain)
        self.classes, self.style, self.version = classes, style, version
        self.heads, self.premise = classes.list_size, TRUE
        self.deferred: list[Deferred] = []
        self.sizes: Ints | None = None
        self._shadows: dict[Row, Ints] = {}

        def meaning(v: int) -> str:
            (row,) = universe.rows([universe.firsts[v]])
            return f"the class has {'the orbit of ' * self.merges}({','.join(map(str, row))})"

        self.variables = self.model.add_variables("class", len(universe.firsts), meaning)
        self.has = self.variables[universe.orbit]

    @property
    def whole(self) -> Part:
        return self.universe.layout, self.has

    def build(self) -> Model:
        classes = self.classes
        upper, lower = classes.bounds("<"), classes.bounds(">")
        if self._cross(lower, upper):
            self.add(-TRUE)
            return self.finish()
        if self.version > 1 and upper.get("ds", math.inf) < upper.get("natarajan", math.inf):
            # A box is the pseudo-cube that propagation finds soonest.
            upper["natarajan"] = upper["ds"]
        for quantity, bound in upper.items():
            QUANTITIES[quantity].at_most(self, bound)
        for quantity, bound in lower.items():
            QUANTITIES[quantity].at_least(self, bound)
        for comparison in classes.comparisons:
            self._compare(comparison, lower, upper)
        if self.style.counted:
            self.sizes = self.size_digits(self.has)
        self._break_symmetry()
        return self.finish()

    def _cross(self, lower: Limits, upper: Limits) -> bool:
        if self.version > 1:
            return contradict(self.classes, lower, upper)
        ends = {name: QUANTITIES[name].extremes(self.classes) for name in upper | lower}
        return any(lower.get(name, a) > upper.get(name, b) for name, (a, b) in ends.items())

    def _compare(self, comparison: Comparison, lower: Limits, upper: Limits) -> None:
        """Some number lies between the two. Each has a copy of the class, empty unless chosen."""
        greater, smaller, gap = comparison
        low, high = (QUANTITIES[name].extremes(self.classes) for name in (greater, smaller))
        has, chosen = self.has, []
        for between in map(Fraction, range(int(high[0]), int(min(high[1], low[1] - gap)) + 1)):
            above = lower | {greater: max(between + gap, lower.get(greater, low[0]))}
            if contradict(
                self.classes, above, upper | {smaller: min(between, upper.get(smaller, between))}
            ):
                continue
            self.premise, copy = (
                int(self.fresh("between", 1)[0]),
                self.fresh("copy", len(self.variables)),
            )
            self.add(-self.premise, -self.variables, copy)
            self.add(-copy, self.variables)
            self.add(-copy, self.premise)
            self.has = copy[self.universe.orbit]
            chosen.append(self.premise)
            if between < high[1]:
                QUANTITIES[smaller].at_most(self, between)
            if between + gap > low[0]:
                QUANTITIES[greater].at_least(self, between + gap)
        self.has, self.premise = has, TRUE
        self.add(rest=np.array(chosen, np.int32))

    def _break_symmetry(self) -> None:
        leading, exchanges, fronts = comparisons(self.universe)
        self.add(rest=self.variables[leading])
        if not self.linear:
            self.not_less([(one + 1, other + 1) for one, other in (*exchanges, *fronts)])
            return
        for one, other in exchanges:
            one, other = one[:_BITS_IN_A_ROW] + 1, other[:_BITS_IN_A_ROW] + 1
            powers = 2 ** np.arange(len(one))[::-1]
            # A variable may stand on both sides, which one row of a file cannot say.
            if not np.intersect1d(one, other).size:
                self.weighs_at_most(np.append(-one, other), np.tile(powers, 2), int(powers.sum()))

    def _defers(self, is_large: bool) -> bool:
        return is_large and self.style.lazy and self.version > 1 and self.premise == TRUE

    def projections(self, count: int) -> Iterator[tuple[Row, Layout]]:
        self.expect(math.comb(self.universe.points, count) * len(self.has))
        for points in self.universe.point_sets(count):
            yield points, self.universe.layout.project(points)[0]

    def shadow(self, points: Row) -> Ints:
        """A superset of the projection on those points."""
        is_shared = self.version > 1 and self.premise == TRUE
        if is_shared and points in self._shadows:
            return self._shadows[points]
        fibres = at(self.has, self.universe.layout.project(points)[1])
        if fibres.shape[1] == 1:
            shadow = fibres.ravel()
        else:
            shadow, new = self.defined("shadow", fibres)
            if len(new):
                self.add(-fibres[new], shadow[new, None])
        if is_shared:
            self._shadows[points] = shadow
        return shadow

    def clause(self, cut: Cut) -> list[int]:
        """The class does not have all the cut's rows, or their labels on the cut's points."""
        literals = self.has[list(cut.rows)]
        if cut.points in self._shadows:
            cells = self.universe.layout.project(cut.points)[0]
            literals = self._shadows[cut.points][
                cells.find(self.universe.rows(cut.rows)[:, cut.points])
            ]
        return list(dict.fromkeys((-literals).tolist()))

    def no_box(self, count: int) -> None:
        """On that many points, each product of sets of one label more than a list has a hole."""
        width, labels = self.heads + 1, self.universe.labels
        corners = (
            math.comb(self.universe.points, count) * (math.comb(labels, width) * width) ** count
        )
        # On all points, the group takes each product to one through the first row of an orbit.
        firsts, through = self.universe.firsts, (math.comb(labels - 1, width - 1) * width) ** count
        by_orbits = count == self.universe.points and len(firsts) * through < corners
        corners = len(firsts) * through if by_orbits else corners
        defers = self._defers(corners > _MOST_CORNERS)
        self.expect(0 if defers or self.universe.within else corners)
        tables = []
        for points, cells in self.projections(count):
            if not cells.is_grid and next(cells.boxes(), None) is None:
                continue
            shadow = self.shadow(points)
            if defers:
                self.deferred.append(Deferred(points, None))
            elif cells.is_grid and by_orbits:
                self.expect(corners)
                tables.append(-shadow[products_through(cells.rows[firsts], labels, width)])
            elif cells.is_grid:
                self.expect((math.comb(labels, width) * width) ** count)
                tables.append(-shadow[products(labels, width, count)])
            else:
                boxes = cells.boxes()
                while some := list(islice(boxes, 1 << 16)):
                    tables.append(-shadow[some])
                    self.expect(sum(table.size for table in tables))
            # A group repeats clauses from one set of points to the next, so those go in together.
            if tables and (not self.merges or sum(table.size for table in tables) > _MOST_CORNERS):
                self.add(rest=np.concatenate(tables))
                tables = []
        if tables:
            self.add(rest=np.concatenate(tables))

    def no_core(self, count: int, most: int) -> None:
        """On that many points, no set has margins above ``most``."""
        for points, cells in self.projections(count):
            core = np.ones(len(cells), bool) if cells.is_grid else cells.core(most + 1)
            if not core.any():
                continue
            shadow = self.shadow(points)
            if self._defers(self.merges or core.sum() > _MOST_ORDERED):
                self.deferred.append(Deferred(points, most + 1))
            else:
                self._ordered(cells.only(core), shadow[core], most)

    def _ordered(self, layout: Layout, literals: Ints, most: int) -> None:
        """In some order, no member comes after a full list in more than ``most`` of its edges."""
        members, width, heads = at(literals, layout.edges), layout.edges.shape[1], self.heads
        self.expect(members.size * math.comb(width - 1, heads) * (2 * heads + 2))
        others = np.nonzero(~np.eye(width, dtype=bool))[1].reshape(width, -1)
        earlier, later = np.broadcast_arrays(layout.edges[:, others], layout.edges[..., None])
        before, real = np.full(earlier.shape, -TRUE), (earlier >= 0) & (later >= 0)
        before[real] = self.model.order(
            "order", len(layout), earlier[real], later[real], "labelling {}".format
        )
        loses, lists = self.fresh("loses", *members.shape), subsets(width - 1, heads)
        ahead = np.concatenate((members[:, others][..., lists], before[..., lists]), -1)
        self.add(-members[..., None], loses[..., None], rest=-ahead)
        self.at_most(at(loses.ravel(), layout.slots), most)

    def oriented(self, alpha: Fraction) -> None:
        """Each edge hands out its heads in shares of 1/q, and no member lacks over p of them."""
        layout, (p, q) = self.universe.layout, alpha.as_integer_ratio()
        members = at(self.has, layout.edges)
        gets, lacks = self.fresh("gets", *members.shape, q), self.fresh("lacks", *members.shape, q)
        self.add(-members[..., None], gets, lacks)
        self.add(-gets[..., 1:], gets[..., :-1])
        self.at_most(gets.reshape(len(members), members.shape[1] * q), self.heads * q)
        self.at_most(np.hstack([at(lacks[..., i].ravel(), layout.slots) for i in range(q)]), p)

    def witnesses(self, count: int) -> list[Part]:
        """Subsets of the projections on that many points, not all of them empty."""
        is_whole, demands = count == self.universe.points, self.classes.bounds(">")
        # A lone witness meets the upper bounds too, so it may as well be the whole class.
        is_lone = len(demands) + len(self.classes.comparisons) == 1
        if is_whole and is_lone and not (self.style.every or self.style.counted):
            return [self.whole]
        found = []
        for points, cells in self.projections(count):
            fibres = at(self.has, self.universe.layout.project(points)[1])
            if is_whole:
                witness = self.fresh("witness", len(self.variables))[self.universe.orbit]
            else:
                witness = self.fresh("witness", len(cells))
            self.add(-witness, rest=fibres)
            found.append((cells, witness))
        self.add(-self.premise, rest=np.concatenate([witness for _, witness in found]))
        return found

    def box(self, layout: Layout, witness: Ints) -> None:
        """It is empty, or holds a product of sets of one label more than a list has."""
        used = self.fresh("used", 1)
        own = [np.unique(column, return_inverse=True) for column in layout.rows.T]
        shape = (max(self.heads + 1, *(len(labels) for labels, _ in own)),) * layout.points
        self.expect(math.prod(shape))
        chosen, grid = self.fresh("chosen", layout.points, shape[0]), np.full(shape, -TRUE)
        grid[tuple(places for _, places in own)] = witness
        self.add(-witness, used)
        self.at_least(used, chosen, self.heads + 1)
        self.add(grid, *np.meshgrid(*-chosen, indexing="ij"))

    def core(self, layout: Layout, witness: Ints, margin: int) -> None:
        """Each member lies in that many edges that have more members than heads."""
        members = at(witness, layout.edges)
        crowded, new = self.defined("crowded", members)
        self.at_least(crowded[new], members[new], self.heads + 1)
        slots = at(np.repeat(crowded, members.shape[1]), layout.slots)
        slots = np.hstack((slots, np.full((len(slots), max(margin - slots.shape[1], 0)), -TRUE)))
        kept = np.unique(witness, return_index=True)[1]
        self.at_least(witness[kept], slots[kept], margin)
