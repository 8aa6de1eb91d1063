"""The constraints that bound a quantity of the unknown class. encodings/extremal.md has proofs.

Variable 1 + v says that orbit v is in the class. A set of labellings is a layout, with a literal
for each of its rows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from oigsat.questions.extremal.clauses import TRUE, at
from oigsat.questions.extremal.counts import Counting
from oigsat.questions.extremal.layout import Layout, Row, products, products_through, subsets
from oigsat.questions.extremal.universe import Universe
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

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


class Deferred(NamedTuple):
    """These points must have no core of that margin, or without a margin no box."""

    points: Row
    margin: int | None


class Unteachable(NamedTuple):
    """If ``premise`` holds, any sets of under ``bound`` points clash on two orbits of a witness.

    ``both`` has a literal for each pair of orbits, which says that the witness has both.
    """

    premise: int
    bound: int
    both: Ints


class Constraints(Counting):
    """They are about the set ``has``, and bind where ``premise`` is true.

    With ``lone`` the class has just one lower bound or comparison to meet, and all else that is
    asked of it holds in its subclasses too.
    """

    def __init__(self, universe: Universe, style: Style, lone: bool, deadline: Deadline) -> None:
        super().__init__(bool(universe.group), style.linear, universe.is_plain, deadline)
        self.universe, self.style, self._lone = universe, style, lone
        self.heads, self.premise = universe.list_size, TRUE
        self.deferred: list[Deferred] = []
        self.unteachable: list[Unteachable] = []
        self.defers_rtd = False
        # Whether the formula leaves some condition wholly to a test of each solution.
        self.needs_tests = False
        self._shadows: dict[Row, Ints] = {}

        def meaning(v: int) -> str:
            (row,) = universe.rows([universe.firsts[v]])
            labelling = f"({','.join(map(str, row))})"
            if universe.group:
                return f"the class has the orbit of {labelling}"
            return f"the class has {labelling}"

        self.variables = self.model.add_variables("class", len(universe.firsts), meaning)
        self.has = self.variables[universe.orbit]

    @property
    def whole(self) -> Part:
        return self.universe.layout, self.has

    def defers(self, is_large: bool) -> bool:
        """Whether an upper bound is left to cuts."""
        return is_large and self.style.lazy and self.premise == TRUE

    def projections(self, count: int) -> Iterator[tuple[Row, Layout]]:
        self.expect(math.comb(self.universe.points, count) * len(self.has))
        for points in self.universe.point_sets(count):
            self.deadline.check()
            yield points, self.universe.layout.project(points)[0]

    def shadow(self, points: Row) -> Ints:
        """A superset of the projection on those points."""
        if self.premise != TRUE:
            return self._new_shadow(points)
        if points not in self._shadows:
            self._shadows[points] = self._new_shadow(points)
        return self._shadows[points]

    def _new_shadow(self, points: Row) -> Ints:
        fibres = at(self.has, self.universe.layout.project(points)[1])
        if fibres.shape[1] == 1:
            return fibres.ravel()
        shadow, new = self.defined("shadow", fibres)
        if len(new):
            self.add(-fibres[new], shadow[new, None])
        return shadow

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
        defers = self.defers(corners > _MOST_CORNERS)
        self.expect(0 if defers or self.universe.within else corners)
        tables = []
        for points, cells in self.projections(count):
            if not cells.is_grid and next(cells.boxes(self.deadline), None) is None:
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
                boxes = cells.boxes(self.deadline)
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
            if self.defers(self.merges or core.sum() > _MOST_ORDERED):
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
        is_whole = count == self.universe.points
        # A lone witness meets the upper bounds too, so it may as well be the whole class.
        if is_whole and self._lone and not (self.style.every or self.style.counted):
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
