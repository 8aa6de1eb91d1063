"""The model as CNF. Its size is known first; its clauses then come a table at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from oigsat.errors import LimitError
from oigsat.model import cardinality
from oigsat.model.constraints import (
    AtMost,
    Constraint,
    ExactlyOne,
    Groups,
    Model,
    Order,
    WeightedSum,
    batches,
)
from oigsat.model.transitivity import Triangles
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# Up to here, forbidding each excess takes at most 35 clauses.
_DIRECT_SIZE = 7


@dataclass(frozen=True)
class _Stamps:
    """One template on the groups that begin at ``starts``, with fresh variables after ``used``."""

    template: cardinality.Template
    literals: Ints
    starts: Ints
    size: int
    used: int

    @property
    def fresh(self) -> int:
        return len(self.starts) * self.template.fresh

    @property
    def clause_count(self) -> int:
        return len(self.starts) * sum(map(len, self.template.tables))

    @property
    def literal_count(self) -> int:
        return len(self.starts) * sum(table.size for table in self.template.tables)

    def tables(self) -> Iterator[Ints]:
        size, fresh = self.size, self.template.fresh
        for table in self.template.tables:
            for batch in batches(len(self.starts), table.size):
                count = batch.stop - batch.start
                first = self.used + 1 + batch.start * fresh
                meaning = np.empty((count, size + fresh), np.int32)
                meaning[:, :size] = self.literals[self.starts[batch, None] + np.arange(size)]
                meaning[:, size:] = np.arange(first, first + count * fresh).reshape(count, fresh)
                # Only a batch of one group can be cut here, so the order does not depend on it.
                for rows in batches(*table.shape):
                    part = table[rows]
                    stamped = meaning.take(np.abs(part) - 1, axis=1) * np.sign(part)
                    yield stamped.reshape(count * len(part), part.shape[1])


@dataclass(frozen=True)
class _Copies:
    """The groups that begin at ``starts``, each as a clause."""

    literals: Ints
    starts: Ints
    size: int
    fresh = 0

    @property
    def clause_count(self) -> int:
        return len(self.starts)

    @property
    def literal_count(self) -> int:
        return len(self.starts) * self.size

    def tables(self) -> Iterator[Ints]:
        for batch in batches(len(self.starts), self.size):
            table = self.literals[self.starts[batch, None] + np.arange(self.size)]
            yield table.astype(np.int32, copy=False)


def _alike(keys: Ints) -> Iterator[Ints]:
    """The indices of each key, by increasing key."""
    order = keys.argsort(kind="stable")
    if len(order):
        keys = keys[order]
        cuts = ((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()
        yield from (order[first:end] for first, end in pairwise([0, *cuts, len(order)]))


class Cnf:
    """The clauses of some constraints at one α, with fresh variables numbered after ``used``."""

    def __init__(
        self,
        constraints: Iterable[Constraint],
        used: int,
        alpha: int,
        encoding: str,
        deadline: Deadline,
    ) -> None:
        self.variable_count = used
        self.clause_count = self.literal_count = 0
        self._deadline = deadline
        self._parts: list[_Stamps | _Copies | Triangles] = []
        deadline.check()
        for constraint in constraints:
            if isinstance(constraint, Order):
                self._append(Triangles(constraint, self.variable_count, deadline))
            elif isinstance(constraint, WeightedSum):
                self._weighted(constraint, alpha)
            elif isinstance(constraint, AtMost):
                self._at_most(
                    constraint.groups, constraint.bounds_at(alpha), encoding, constraint.direct
                )
            else:
                groups = constraint.groups
                sizes = groups.sizes
                for chosen in _alike(sizes):
                    size = int(sizes[chosen[0]])
                    self._append(_Copies(groups.literals, groups.start[chosen], size))
                if isinstance(constraint, ExactlyOne):
                    self._at_most(groups, np.ones_like(sizes), encoding)

    @classmethod
    def of(cls, model: Model, alpha: int, encoding: str, deadline: Deadline) -> "Cnf":
        return cls(model.constraints, model.variable_count, alpha, encoding, deadline)

    def _at_most(self, groups: Groups, bounds: Ints, encoding: str, direct: bool = False) -> None:
        sizes = groups.sizes.astype(np.int64)
        bounds = np.minimum(np.maximum(bounds, -1), sizes)
        for chosen in _alike((sizes << 32) + bounds):
            size, bound = int(sizes[chosen[0]]), int(bounds[chosen[0]])
            name = "direct" if direct and size <= _DIRECT_SIZE else encoding
            self._stamp(cardinality.at_most(size, bound, name, self._deadline), groups, chosen)

    def _weighted(self, sums: WeightedSum, alpha: int) -> None:
        # Groups share a template if their weights, choices and bounds agree.
        marked = np.where(sums.opens, -sums.weights, sums.weights).tolist()
        ends, bounds = pairwise(sums.groups.start.tolist()), sums.bounds_at(alpha).tolist()
        alike: dict[tuple[int, ...], list[int]] = {}
        for group, ((first, end), bound) in enumerate(zip(ends, bounds, strict=True)):
            alike.setdefault((bound, *marked[first:end]), []).append(group)
        for (bound, *weights), chosen in alike.items():
            choices: list[list[int]] = []
            for weight in weights:
                choices += [[]] if weight < 0 else []
                choices[-1].append(abs(weight))
            template = cardinality.weighs_at_most(choices, bound, self._deadline)
            self._stamp(template, sums.groups, np.array(chosen))

    def _stamp(self, template: cardinality.Template, groups: Groups, chosen: Ints) -> None:
        starts = groups.start[chosen]
        size = int(groups.start[chosen[0] + 1] - starts[0])
        self._append(_Stamps(template, groups.literals, starts, size, self.variable_count))

    def _append(self, part: _Stamps | _Copies | Triangles) -> None:
        self._deadline.check()
        self._parts.append(part)
        self.variable_count += part.fresh
        self.clause_count += part.clause_count
        self.literal_count += part.literal_count
        require_within("max_formula_size", self.literal_count, "the formula")
        if self.variable_count >= 2**31:
            raise LimitError("the formula is too large: no option allows 2^31 variables or more")

    def tables(self) -> Iterator[Ints]:
        """Arrays of 32-bit literals, a clause to a row. The empty clause is a row of no columns."""
        for part in self._parts:
            for table in part.tables():
                self._deadline.check()
                yield table
