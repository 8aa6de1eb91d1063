"""The model as linear rows with integer coefficients."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from oigsat.model.constraints import AtMost, Clauses, ExactlyOne, Groups, Model, Order, WeightedSum
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

Sense = Literal["<=", ">=", "="]
# Whole numbers in a model's rows, and floats in those that only go to an LP.
Numbers = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """Row ``i`` has the terms ``start[i] : start[i + 1]``: at least one, and no column twice."""

    start: Ints
    columns: Ints
    coefficients: Numbers
    sense: Sense
    sides: Numbers

    def __len__(self) -> int:
        return len(self.sides)


@dataclass(frozen=True)
class Program:
    """Columns count from 1: ``booleans`` 0/1 ones, then the levels, then α if it is minimized.

    A level is a real number from 0 to its entry in ``level_tops``; α is an integer from 0 to
    ``ceiling``. There is always a column and a row, because some readers insist.
    """

    booleans: int
    level_tops: Ints
    ceiling: int | None
    blocks: list[Rows]

    @property
    def column_count(self) -> int:
        count = self.booleans + len(self.level_tops)
        # A minimization has α as its last column.
        return count if self.ceiling is None else count + 1

    @property
    def row_count(self) -> int:
        return sum(map(len, self.blocks))


def first_column_at_least(side: int) -> Rows:
    """A row that is always true (at 0) or never (at 2), for formats with no empty sum."""
    return Rows(np.array([0, 1]), np.array([1]), np.array([1]), ">=", np.array([side]))


def counting_rows(
    groups: Groups, sense: Sense, sides: Ints | int, slack: int = 0, weights: Ints | None = None
) -> list[Rows]:
    """Rows that compare each group's true literals, less the column ``slack``, with its side."""
    count, literals = len(groups), groups.literals
    rows = np.repeat(np.arange(count), groups.sizes)
    terms = np.sign(literals) if weights is None else np.sign(literals) * weights
    sides = sides + np.diff(offsets(np.minimum(terms, 0))[groups.start])
    if slack:
        rows = np.concatenate((rows, np.arange(count)))
        literals = np.concatenate((literals, np.full(count, slack)))
        terms = np.concatenate((terms, np.full(count, -1, terms.dtype)))
    keys = (rows << 32) + np.abs(literals)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    coefficients = np.diff(offsets(terms[order])[np.append(firsts, len(keys))])
    keys, coefficients = keys[firsts][coefficients != 0], coefficients[coefficients != 0]
    sizes = np.bincount(keys >> 32, minlength=count)
    kept, constants = sizes > 0, sides[sizes == 0]
    columns = (keys & 0xFFFFFFFF).astype(np.int32)
    blocks = [Rows(offsets(sizes[kept]), columns, coefficients, sense, sides[kept])]
    if (sense != "<=" and (constants > 0).any()) or (sense != ">=" and (constants < 0).any()):
        blocks.append(first_column_at_least(2))
    return [block for block in blocks if len(block)]


def boolean_rows(
    constraint: Clauses | ExactlyOne | AtMost, alpha: int, slack: int = 0
) -> list[Rows]:
    if isinstance(constraint, AtMost):
        weights = constraint.weights if isinstance(constraint, WeightedSum) else None
        return counting_rows(constraint.groups, "<=", constraint.bounds_at(alpha), slack, weights)
    return counting_rows(constraint.groups, ">=" if isinstance(constraint, Clauses) else "=", 1)


def _level_rows(order: Order, first_level: int) -> list[Rows]:
    """The later item of a pair is at least a level higher (Miller, Tucker and Zemlin, 1960)."""
    count, size = len(order.pairs), order.size
    start = np.arange(count + 1) * 3
    columns = np.column_stack((order.variables, first_level + order.pairs)).ravel()
    coefficients = np.tile([size, 1, -1], count)
    return [
        Rows(start, columns, coefficients, "<=", np.full(count, size - 1)),
        Rows(start, columns, coefficients, ">=", np.full(count, 1)),
    ]


def require_linear_size(model: Model) -> None:
    terms = sum(
        6 * len(c.pairs) if isinstance(c, Order) else len(c.groups.literals)
        for c in model.constraints
    )
    require_within("max_formula_size", terms, "the formula")


def lower(model: Model, alpha: int, deadline: Deadline, *, minimize: bool = False) -> Program:
    """The program at α; or, with ``minimize``, with α as a column that goes up to that value."""
    require_linear_size(model)
    booleans = max(model.variable_count, 1)
    sizes = [c.size for c in model.constraints if isinstance(c, Order) and len(c.pairs)]
    first_level, alpha_column = booleans + 1, booleans + sum(sizes) + 1
    blocks: list[Rows] = []
    for constraint in model.constraints:
        deadline.check()
        if isinstance(constraint, Order):
            if len(constraint.pairs):
                blocks += _level_rows(constraint, first_level)
                first_level += constraint.size
        elif minimize and isinstance(constraint, AtMost) and constraint.plus_alpha:
            blocks += boolean_rows(constraint, 0, alpha_column)
        else:
            blocks += boolean_rows(constraint, alpha)
    level_tops = np.repeat(np.array(sizes, np.int64) - 1, sizes)
    ceiling = alpha if minimize else None
    return Program(booleans, level_tops, ceiling, blocks or [first_column_at_least(0)])
