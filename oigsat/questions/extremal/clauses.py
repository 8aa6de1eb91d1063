"""Tables of clauses, with the counters and comparisons that the encoding is made of."""

from math import comb, prod

import numpy as np

from oigsat.model.constraints import Groups, Model
from oigsat.questions.extremal.layout import subsets
from oigsat.support.arrays import Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# A literal that is always true. It pads tables, and never reaches the model.
TRUE = 1 << 30
# Up to this many subsets, "at least" is a clause for each.
_MOST_SUBSETS = 130


def at(literals: Ints, table: Ints) -> Ints:
    """The literal at each index of the table, and false at −1."""
    return np.append(literals, np.int32(-TRUE))[table]


def padded(digits: Ints, width: int = 0) -> Ints:
    """Unary numbers in which column j says "at least j", from 0 to past the last digit."""
    table = np.full((*digits.shape[:-1], max(digits.shape[-1] + 2, width)), -TRUE, np.int32)
    table[..., 0], table[..., 1 : digits.shape[-1] + 1] = TRUE, digits
    return table


class Draft:
    """A model under construction. Literals come in arrays, so one call serves many groups.

    Under a group many of those are the same, and it ``merges`` them.
    """

    def __init__(self, merges: bool, deadline: Deadline) -> None:
        self.model, self.merges, self.deadline = Model(), merges, deadline
        self._defined: dict[tuple[str, bytes], int] = {}
        self._sizes: list[Ints] = []
        self._literals: list[Ints] = []
        self._written = 0

    def expect(self, literals: int) -> None:
        """Stop before this many more are made, if there is no room or no time for them."""
        require_within("max_formula_size", self._written + literals, "the formula")
        self.deadline.check()

    def fresh(self, name: str, *shape: int) -> Ints:
        return self.model.add_variables(name, prod(shape), lambda i: f"{name} {i}").reshape(shape)

    def distinct(self, groups: Ints) -> tuple[Ints, Ints]:
        """The first of the groups with the same literals, and for each group which that is."""
        if not (self.merges and groups.size):
            return np.arange(len(groups)), np.arange(len(groups))
        numbered = np.where(groups < 0, -2 * groups - 1, 2 * groups)
        numbered[groups == -TRUE] = 0
        keys = lexicographic_keys(np.sort(numbered).T)
        _, firsts, same_as = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, same_as

    def defined(self, name: str, groups: Ints) -> tuple[Ints, Ints]:
        """A variable for each group, and the groups that have yet to define theirs."""
        firsts, same_as = self.distinct(groups)
        if not self.merges:
            return self.fresh(name, len(groups)), firsts
        keys = [(name, group.tobytes()) for group in np.sort(groups[firsts])]
        new = [i for i, key in enumerate(keys) if key not in self._defined]
        variables = self.fresh(name, len(new)).tolist()
        self._defined.update(zip((keys[i] for i in new), variables, strict=True))
        return np.array([self._defined[key] for key in keys], np.int32)[same_as], firsts[new]

    def add(self, *columns: Ints | int, rest: Ints | None = None) -> None:
        """A clause for each place in the broadcast columns, with the last axis of ``rest``."""
        parts: list[Ints] = [np.asarray(column, np.int32)[..., None] for column in columns]
        parts += [] if rest is None else [rest]
        shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
        width = sum(part.shape[-1] for part in parts)
        self.expect(prod(shape) * width)
        whole = [np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts]
        table = np.concatenate(whole, -1, dtype=np.int32).reshape(prod(shape), width)
        table = table[(table != TRUE).all(1)]
        if self.merges:
            table = np.sort(table)
            table[:, 1:][table[:, 1:] == table[:, :-1]] = -TRUE
            table = table[self.distinct(table)[0]]
        self._sizes.append((table != -TRUE).sum(1))
        self._literals.append(table[table != -TRUE])
        self._written += len(self._literals[-1])

    def at_most(self, groups: Ints, bound: int) -> None:
        """A group is a run along the last axis."""
        rows = groups.reshape(prod(groups.shape[:-1]), groups.shape[-1])
        real = rows != -TRUE
        if real.any():
            kept = Groups(offsets(real.sum(1)[real.any(1)]), rows[real])
            self.model.at_most(kept, np.full(len(kept), bound), plus_alpha=False)

    def weighs_at_most(self, literals: Ints, weights: Ints, bound: int) -> None:
        group, weights = Groups.of_rows(literals[None, weights > 0]), weights[weights > 0]
        self.model.weighted_sum(group, weights, np.ones(len(weights), bool), np.array([bound]))

    def at_least(self, premises: Ints, groups: Ints, bound: int) -> None:
        """Each true premise has that many true literals in its group; ``bound`` fits in one."""
        size = groups.shape[-1]
        if comb(size, bound - 1) <= _MOST_SUBSETS:
            self.add(-premises[..., None], rest=groups[..., subsets(size, size - bound + 1)])
        else:
            missed = self.fresh("missed", *groups.shape)
            self.add(-premises[..., None], groups, missed)
            self.at_most(missed, size - bound)

    def plus(self, left: Ints, right: Ints, cap: int) -> Ints:
        """The sums of unary numbers, a row each, exact up to ``cap``."""
        total = self.fresh("digit", len(left), min(left.shape[1] + right.shape[1], cap))
        self.expect(len(left) * left.shape[1] * right.shape[1] * 3)
        i, j = np.indices((left.shape[1] + 1, right.shape[1] + 1)).reshape(2, -1)
        left, right, digits = padded(left), padded(right), padded(total)
        a, b = i[i + j <= cap], j[i + j <= cap]
        self.add(-left[:, a], -right[:, b], digits[:, a + b])
        a, b = i[i + j < cap], j[i + j < cap]
        self.add(left[:, a + 1], right[:, b + 1], -digits[:, a + b + 1])
        return total

    def total(self, numbers: Ints, cap: int) -> Ints:
        """The sums along the middle axis of three."""
        half = numbers.shape[1] // 2
        if not half:
            return numbers[:, 0, :cap]
        left, right = self.total(numbers[:, :half], cap), self.total(numbers[:, half:], cap)
        return self.plus(left, right, cap)

    def not_less(self, words: list[tuple[Ints, Ints]]) -> None:
        """The first word of each pair is lexicographically at least the second."""
        if not words:
            return
        kept = [(one[one != other], other[one != other]) for one, other in words]
        first, second = map(np.concatenate, zip(*kept, strict=True))
        ends = np.cumsum([len(one) for one, _ in kept])
        tied = self.fresh("tied", len(first))
        before = np.roll(tied, 1)
        before[0] = before[ends[ends < len(first)]] = TRUE
        self.add(-before, first, -second)
        self.add(-before, first, tied)
        self.add(-before, -second, tied)

    def finish(self) -> Model:
        sizes, literals = np.concatenate(self._sizes), np.concatenate(self._literals)
        self._sizes, self._literals = [], []
        self.model.add_clauses(Groups(offsets(sizes), literals))
        return self.model
