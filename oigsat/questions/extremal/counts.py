"""The size and the density of a set of labellings, as constraints."""

from fractions import Fraction

import numpy as np

from oigsat.questions.extremal.clauses import TRUE, Draft, at, padded
from oigsat.questions.extremal.layout import Layout
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline


class Counting(Draft):
    """A set has a literal for each row of a layout. With ``slices`` the layouts are whole grids."""

    def __init__(self, merges: bool, linear: bool, slices: bool, deadline: Deadline) -> None:
        super().__init__(merges, deadline)
        self.linear, self._slices = linear, slices

    def size_at_most(self, layout: Layout, literals: Ints, bound: int) -> None:
        if self._slices and self.linear:
            self.at_most(literals, bound)
        elif self._slices:
            self.add(-self._size_by_slices(layout, literals, bound + 1)[bound])
        else:
            self._true_at_most(literals, bound, TRUE)

    def size_at_least(self, layout: Layout, literals: Ints, bound: int, premise: int) -> None:
        if self._slices and self.linear and premise == TRUE:
            self.at_most(-literals, len(literals) - bound)
        elif self._slices:
            self.add(-premise, self._size_by_slices(layout, literals, bound)[bound - 1])
        else:
            self._true_at_most(-literals, len(literals) - bound, premise)

    def size_digits(self, literals: Ints) -> Ints:
        """Entry s says that the set has at least s rows, from 0 to one past them all."""
        distinct, weights = np.unique(literals, return_counts=True)
        unit = int(np.gcd.reduce(weights))
        digits = self._weighted(distinct[:, None], weights // unit, len(literals) // unit + 1)
        return digits[-(-np.arange(len(literals) + 2) // unit)]

    def enough(self, literals: Ints, weights: Ints, least: int, premise: int) -> None:
        """If the premise holds, the true literals weigh at least that much."""
        unit = int(np.gcd.reduce(weights))
        self.expect(int(weights.sum()) // unit)
        repeated = np.repeat(-literals, weights // unit)
        self._true_at_most(repeated, (int(weights.sum()) - least) // unit, premise)

    def _true_at_most(self, literals: Ints, bound: int, premise: int) -> None:
        distinct, weights = np.unique(literals, return_counts=True)
        unit = int(np.gcd.reduce(weights))
        weights, bound, whole = weights // unit, bound // unit, len(literals) // unit
        if self.linear and premise == TRUE:
            self.weighs_at_most(distinct, weights, bound)
        elif 2 * bound <= whole:
            self.add(-premise, -self._weighted(distinct[:, None], weights, bound + 1)[bound + 1])
        else:
            # It is cheaper to count those that are false.
            rest = whole - bound
            self.add(-premise, self._weighted(-distinct[:, None], weights, rest)[rest])

    def _size_by_slices(self, layout: Layout, literals: Ints, cap: int) -> Ints:
        """In unary. Each slice has a count of its own to learn bounds on."""
        digits = literals.reshape(-1, 1)
        while len(digits) > 1:
            digits = self.total(digits.reshape(-1, layout.labels, digits.shape[1]), cap)
        return digits.ravel()

    def _in_pairs(self, numbers: Ints, cap: int) -> Ints:
        """As ``total``, with one table of clauses for each level."""
        while numbers.shape[1] > 1:
            if numbers.shape[1] % 2:
                numbers = np.hstack((numbers, np.full_like(numbers[:, :1], -TRUE)))
            pairs = numbers.reshape(-1, 2, numbers.shape[2])
            sums = self.plus(pairs[:, 0], pairs[:, 1], cap)
            numbers = sums.reshape(len(numbers), -1, sums.shape[1])
        return numbers[:, 0, :cap]

    def _weighted(self, numbers: Ints, weights: Ints, cap: int) -> Ints:
        """The weighted sum of unary numbers, padded."""
        total: Ints = np.empty((1, 0), np.int32)
        for weight in np.unique(weights).tolist():
            alike = self._in_pairs(numbers[None, weights == weight], -(-cap // weight))
            scaled = np.repeat(alike, weight, axis=1)[:, :cap]
            total = self.plus(total, scaled, cap) if total.size else scaled
        return padded(total[0], cap + 1)

    def density(self, layout: Layout, literals: Ints, alpha: Fraction, at_least: bool) -> None:
        """The excess of the whole set is at least, or at most, α times its size."""
        (p, q), members = alpha.as_integer_ratio(), at(literals, layout.edges)
        kept, edge_of = self.distinct(members)
        distinct, sizes = np.unique(literals, return_counts=True)
        times = np.bincount(edge_of, minlength=len(kept))
        unit = np.gcd.reduce(np.append(times, sizes))
        times, sizes, whole = times // unit, sizes // unit, len(literals) // int(unit)
        cap, width = p * whole // q + 1, members.shape[1]
        self.expect(0 if self.linear else cap * cap)
        add_up = self.total if self._slices else self._in_pairs
        spare = add_up(members[kept, :, None], width) if len(kept) else members
        spare = spare[:, layout.heads :]
        if self.linear:
            signed = np.concatenate((-spare.ravel(), distinct)) * (1 if at_least else -1)
            weights = np.append(q * np.repeat(times, spare.shape[1]), p * sizes)
            bound = weights[: spare.size].sum() if at_least else p * whole
            self.weighs_at_most(signed, weights, int(bound))
            return
        if self._slices:
            excess = padded(self._excess_by_slices(layout, spare, cap), cap + 1)
            size = padded(self._size_by_slices(layout, literals, whole))
        else:
            excess = self._weighted(spare, times, cap)
            size = self._weighted(distinct[:, None], sizes, whole + 1)
        counts = np.arange(1, whole + 1)
        if at_least:
            self.add(-size[counts], excess[-(-counts * p // q)])
        else:
            self.add(size[counts + 1], -excess[counts * p // q + 1])

    def _excess_by_slices(self, layout: Layout, spare: Ints, cap: int) -> Ints:
        """The excess of a slice is that of its own slices, and of the edges across them."""
        across, labels = spare.reshape(layout.points, -1, spare.shape[1]), layout.labels
        excess = across[-1, :, :cap]
        for x in reversed(range(layout.points - 1)):
            inside = self.total(excess.reshape(labels**x, labels, -1), cap)
            between = self.total(across[x].reshape(labels**x, -1, spare.shape[1]), cap)
            excess = self.plus(inside, between, cap)
        return excess.ravel()
