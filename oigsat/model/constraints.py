"""A question as a small symbolic model, from which the CNF and the ILP are both made.

Variables are Boolean and numbered from 1; a literal is a variable or its negative. The model
leaves one number open, α, which ``at_most`` rows may add to their bound.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.limits import require_within
from oigsat.support.ordering import depths

# Numbers in one piece of a lowering: enough to hide Python's overhead, few enough for the cache.
BATCH = 1 << 16


def batches(count: int, cost: int = 1) -> Iterator[slice]:
    """Slices of ``count`` things of ``cost`` numbers each, about ``BATCH`` numbers at a time."""
    step = max(BATCH // max(cost, 1), 1)
    return (slice(first, min(first + step, count)) for first in range(0, count, step))


@dataclass(frozen=True)
class Groups:
    """Lists of literals, end to end: list ``i`` is ``literals[start[i] : start[i + 1]]``."""

    start: Ints
    literals: Ints

    @classmethod
    def of(cls, lists: Iterable[Sequence[int]]) -> "Groups":
        lists = list(lists)
        sizes = np.array([len(group) for group in lists], np.int64)
        return cls(offsets(sizes), np.fromiter(chain.from_iterable(lists), np.int32))

    @classmethod
    def of_rows(cls, table: Ints) -> "Groups":
        """One list per row of a two-dimensional array."""
        return cls(np.arange(len(table) + 1) * table.shape[1], table.ravel())

    @classmethod
    def of_nonzero(cls, table: Ints) -> "Groups":
        """The same, without the entries that are 0."""
        return cls(offsets(np.count_nonzero(table, axis=1)), table[table != 0])

    @property
    def sizes(self) -> Ints:
        return self.start[1:] - self.start[:-1]

    def __len__(self) -> int:
        return len(self.start) - 1

    def __iter__(self) -> Iterator[list[int]]:
        for index in range(len(self)):
            yield self.literals[self.start[index] : self.start[index + 1]].tolist()


@dataclass(frozen=True)
class Block:
    """Consecutive variables; ``meaning(i)`` says in words what the ``i``-th stands for."""

    name: str
    first: int
    count: int
    meaning: Callable[[int], str]


@dataclass(frozen=True)
class Clauses:
    """Each group has a true literal."""

    groups: Groups


@dataclass(frozen=True)
class ExactlyOne:
    """Each group has exactly one true literal."""

    groups: Groups


@dataclass(frozen=True)
class AtMost:
    """Group ``i`` has at most ``bounds[i]`` true literals, plus α if ``plus_alpha``."""

    groups: Groups
    bounds: Ints
    plus_alpha: bool
    # Whether a CNF may simply forbid each excess of a small group, whatever the encoding.
    direct: bool = field(default=False, kw_only=True)

    def bounds_at(self, alpha: int) -> Ints:
        # No group counts as much as the cap, and a larger α would overflow.
        return self.bounds.astype(np.int64) + (min(alpha, 2**31) if self.plus_alpha else 0)


@dataclass(frozen=True)
class WeightedSum(AtMost):
    """The same, where each true literal counts as its entry in ``weights``, which is positive.

    A group is a series of *choices*: runs of literals of which other constraints let at most one
    be true. ``opens`` marks the first literal of each.
    """

    weights: Ints
    opens: Bools


@dataclass(frozen=True)
class Order:
    """Some linear order of ``size`` items agrees with all of ``variables``.

    ``variables[i]`` is true if ``pairs[i, 0]`` comes before ``pairs[i, 1]``, and false if it comes
    after. Each pair is listed once, the smaller item first.
    """

    size: int
    pairs: Ints
    variables: Ints

    def depths(self, values: Ints) -> Ints:
        """Numbers by which to sort the items under an assignment; some are −1 if it has a cycle."""
        arcs = np.where(values[self.variables, None] != 0, self.pairs, self.pairs[:, ::-1])
        return depths(self.size, *arcs.T)


Constraint = Clauses | ExactlyOne | AtMost | Order


@dataclass
class Model:
    blocks: list[Block] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    variable_count: int = 0
    # The version of the question's encoding. Proofs and exports store it.
    encoder: int = 1
    # Keys of its own that the question may store in a proof.
    proof_keys: tuple[str, ...] = ()
    # Gives the model with the constraints that a stored proof adds, or raises ``InputError``.
    completed: Callable[[dict[str, Any]], "Model"] | None = None

    def add_variables(self, name: str, count: int, meaning: Callable[[int], str]) -> Ints:
        first = self.variable_count + 1
        require_within("max_formula_size", self.variable_count + count, "the formula")
        self.blocks.append(Block(name, first, count, meaning))
        self.variable_count += count
        return np.arange(first, first + count, dtype=np.int32)

    def add_clauses(self, groups: Groups) -> None:
        self.constraints.append(Clauses(groups))

    def exactly_one(self, groups: Groups) -> None:
        self.constraints.append(ExactlyOne(groups))

    def at_most(self, groups: Groups, bounds: Ints, *, plus_alpha: bool) -> None:
        self.constraints.append(AtMost(groups, bounds, plus_alpha))

    def weighted_sum(self, groups: Groups, weights: Ints, opens: Bools, bounds: Ints) -> None:
        """The true literals of group ``i`` weigh at most ``bounds[i]`` plus α."""
        self.constraints.append(WeightedSum(groups, bounds, True, weights, opens))

    def order(
        self, name: str, size: int, earlier: Ints, later: Ints, item: Callable[[int], str]
    ) -> Ints:
        """Literals that say ``earlier[i]`` precedes ``later[i]`` in one new order of the items.

        The two items of a pair differ. ``item(i)`` names an item, for the map of variables.
        """
        low, high = np.minimum(earlier, later), np.maximum(earlier, later)
        keys, pair_of = np.unique(low.astype(np.int64) * size + high, return_inverse=True)
        pairs = np.column_stack(np.divmod(keys, size))
        variables = self.add_variables(
            name, len(pairs), lambda i: f"{item(pairs[i, 0])} before {item(pairs[i, 1])}"
        )
        self.constraints.append(Order(size, pairs, variables))
        return np.where(earlier < later, variables[pair_of], -variables[pair_of])
