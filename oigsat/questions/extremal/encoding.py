"""Whether some class meets the conditions, as a model. encodings/extremal.md has the proofs.

Variable 1 + v says that labelling v is in the class. An array of variables has an axis per point.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from oigsat.model.constraints import Model
from oigsat.questions.extremal.clauses import TRUE, Draft, padded, subsets
from oigsat.questions.extremal.conditions import Classes
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.symmetry import exchanges, fronts
from oigsat.support.arrays import Ints

# Rows compare classes as binary numbers, which must stay small.
_BITS_IN_A_ROW = 6


@dataclass(frozen=True)
class Style:
    """``linear`` counts in rows, for MIP and pseudo-Boolean solvers. ``lazy`` leaves an upper
    bound on α to cuts. ``every`` keeps a solution for each class, and not just for some class."""

    linear: bool = False
    lazy: bool = False
    every: bool = False


def lines(grid: Ints) -> Ints:
    """The edges: by position, then by the other labels, a row of members each."""
    return np.stack([np.moveaxis(grid, x, -1).reshape(-1, len(grid)) for x in range(grid.ndim)])


def by_vertex(slots: Ints) -> Ints:
    """From an entry for each member of ``lines``, to a row of positions for each labelling."""
    shape = (slots.shape[-1],) * len(slots)
    return np.stack([np.moveaxis(s.reshape(shape), -1, x).ravel() for x, s in enumerate(slots)], -1)


def products(labels: int, width: int, points: int) -> Ints:
    """For each choice of ``width`` labels at every point, the labellings in their product."""
    choices, table = subsets(labels, width), np.zeros((1, 1), np.intp)
    for _ in range(points):
        table = table[:, None, :, None] * labels + choices[None, :, None, :]
        table = table.reshape(table.shape[0] * table.shape[1], -1)
    return table


def fibres(grid: Ints, count: int) -> Iterator[Ints]:
    """For each set of that many points: a row for each labelling of it, with its extensions."""
    for points in combinations(range(grid.ndim), count):
        yield np.moveaxis(grid, points, range(count)).reshape(len(grid) ** count, -1)


class Encoding(Draft):
    def __init__(self, classes: Classes, style: Style) -> None:
        super().__init__()
        self.classes, self.style = classes, style
        self.labels, self.heads = classes.labels, classes.list_size

        def meaning(v: int) -> str:
            return f"the class has ({','.join(map(str, np.unravel_index(v, classes.shape)))})"

        self.has = self.model.add_variables("class", classes.count, meaning).reshape(classes.shape)

    def build(self) -> Model:
        classes = self.classes
        upper, lower = classes.bounds("<"), classes.bounds(">")
        for quantity in upper | lower:
            least, most = QUANTITIES[quantity].extremes(classes)
            if lower.get(quantity, least) > upper.get(quantity, most):
                self.add(-TRUE)
                return self.finish()
        for quantity, bound in upper.items():
            QUANTITIES[quantity].at_most(self, bound)
        for quantity, bound in lower.items():
            QUANTITIES[quantity].at_least(self, bound)
        self.break_symmetry()
        return self.finish()

    def break_symmetry(self) -> None:
        self.add(self.has.ravel()[0])
        if not self.style.linear:
            self.not_less([*exchanges(self.has), *fronts(self.has)])
            return
        for one, other in exchanges(self.has):
            one, other = one[:_BITS_IN_A_ROW], other[:_BITS_IN_A_ROW]
            powers = 2 ** np.arange(len(one))[::-1]
            self.weighs_at_most(np.append(-one, other), np.tile(powers, 2), int(powers.sum()))

    def no_box(self, count: int) -> None:
        """On that many points, each product of sets of one label more than a list has a hole."""
        width = self.heads + 1
        each = (math.comb(self.labels, width) * width) ** count
        self.expect(math.comb(self.has.ndim, count) * each)
        corners = products(self.labels, width, count)
        for shadow in self.shadows(count):
            self.add(rest=-shadow.ravel()[corners])

    def shadows(self, count: int) -> Iterator[Ints]:
        """Supersets of the projections on that many points."""
        for fibre in fibres(self.has, count):
            shadow = fibre if fibre.shape[1] == 1 else self.fresh("shadow", len(fibre), 1)
            if shadow is not fibre:
                self.add(-fibre, shadow)
            yield shadow.reshape((self.labels,) * count)

    def witnesses(self, count: int) -> list[Ints]:
        """Subsets of the projections on that many points, not all of them empty."""
        # A lone witness meets the upper bounds too, so it may as well be the whole class.
        if len(self.classes.bounds(">")) == 1 and not self.style.every and count == self.has.ndim:
            return [self.has]
        self.expect(math.comb(self.has.ndim, count) * self.has.size)
        found = []
        for fibre in fibres(self.has, count):
            found.append(self.fresh("witness", *(self.labels,) * count))
            self.add(-found[-1].ravel(), rest=fibre)
        self.add(rest=np.ravel(found))
        return found

    def box(self, witnesses: list[Ints]) -> None:
        """Each witness is empty, or holds a product of sets of one label more than a list has."""
        for witness in witnesses:
            used, chosen = self.fresh("used", 1), self.fresh("chosen", witness.ndim, self.labels)
            self.add(-witness.ravel(), used)
            self.at_least(used, chosen, self.heads + 1)
            self.add(witness, *np.meshgrid(*-chosen, indexing="ij"))

    def core(self, witness: Ints, margin: int) -> None:
        """Each member lies in that many edges that have more members than heads."""
        members = lines(witness)
        crowded = self.fresh("crowded", *members.shape[:2])
        self.at_least(crowded, members, self.heads + 1)
        slots = np.broadcast_to(crowded[..., None], members.shape)
        self.at_least(witness.ravel(), by_vertex(slots), margin)

    def ordered(self, grid: Ints, most: int) -> None:
        """In some order, no member comes after a full list in more than ``most`` of its edges."""
        members, labels, heads = lines(grid), self.labels, self.heads
        self.expect(members.size * math.comb(labels - 1, heads) * (2 * heads + 2))
        others = np.nonzero(~np.eye(labels, dtype=bool))[1].reshape(labels, -1)
        items = lines(np.arange(grid.size).reshape(grid.shape))
        earlier, later = np.broadcast_arrays(items[..., others], items[..., None])
        before = self.model.order(
            "order", grid.size, earlier.ravel(), later.ravel(), "labelling {}".format
        ).reshape(earlier.shape)
        loses, lists = self.fresh("loses", *members.shape), subsets(labels - 1, heads)
        ahead = np.concatenate((members[..., others][..., lists], before[..., lists]), -1)
        self.add(-members[..., None], loses[..., None], rest=-ahead)
        self.at_most(by_vertex(loses), most)

    def oriented(self, alpha: Fraction) -> None:
        """Each edge hands out its heads in shares of 1/q, and no member lacks over p of them."""
        members, (p, q) = lines(self.has), alpha.as_integer_ratio()
        gets, lacks = self.fresh("gets", *members.shape, q), self.fresh("lacks", *members.shape, q)
        self.add(-members[..., None], gets, lacks)
        self.add(-gets[..., 1:], gets[..., :-1])
        self.at_most(gets.reshape(*members.shape[:2], -1), self.heads * q)
        self.at_most(np.hstack([by_vertex(lacks[..., share]) for share in range(q)]), p)

    def size(self, grid: Ints, cap: int) -> Ints:
        """The number of members in unary. Each slice has a count of its own to learn bounds on."""
        digits = grid.reshape(-1, 1)
        while len(digits) > 1:
            digits = self.total(digits.reshape(-1, self.labels, digits.shape[1]), cap)
        return digits.ravel()

    def density(self, grid: Ints, alpha: Fraction, at_least: bool) -> None:
        """The excess of the whole set is at least, or at most, α times its size."""
        labels, (p, q) = self.labels, alpha.as_integer_ratio()
        cap = p * grid.size // q + 1
        self.expect(0 if self.style.linear else cap * cap)
        spare = self.total(lines(grid).reshape(-1, labels, 1), labels)[:, self.heads :]
        if self.style.linear:
            literals = np.concatenate((-spare.ravel(), grid.ravel())) * (1 if at_least else -1)
            weights = np.repeat([q, p], [spare.size, grid.size])
            self.weighs_at_most(literals, weights, q * spare.size if at_least else p * grid.size)
            return
        # The excess of a slice is that of its own slices, and of the edges across them.
        across = spare.reshape(grid.ndim, -1, spare.shape[1])
        excess = across[-1, :, :cap]
        for x in reversed(range(grid.ndim - 1)):
            inside = self.total(excess.reshape(labels**x, labels, -1), cap)
            between = self.total(across[x].reshape(labels**x, -1, spare.shape[1]), cap)
            excess = self.plus(inside, between, cap)
        excess, size = padded(excess[0], cap + 1), padded(self.size(grid, grid.size))
        counts = np.arange(1, grid.size + 1)
        if at_least:
            self.add(-size[counts], excess[-(-counts * p // q)])
        else:
            self.add(size[counts + 1], -excess[counts * p // q + 1])


ENCODERS: dict[int, Callable[[Classes, Style], Model]] = {
    1: lambda classes, style: Encoding(classes, style).build()
}
