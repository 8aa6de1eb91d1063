"""The model evaluated exactly, so that no solver's assignment is taken on trust."""

import numpy as np

from oigsat.model.constraints import AtMost, Clauses, Groups, Model, Order, WeightedSum
from oigsat.support.arrays import Ints, offsets


def _true_counts(groups: Groups, values: Ints, weights: Ints | None) -> Ints:
    truth = (values[np.abs(groups.literals)] != 0) == (groups.literals > 0)
    return np.diff(offsets(truth if weights is None else truth * weights)[groups.start])


def violation(model: Model, values: Ints, alpha: int) -> str | None:
    """What a 0/1 assignment (index 0 unused) does wrong at α, or None if it is a solution."""
    for constraint in model.constraints:
        if isinstance(constraint, Order):
            if (constraint.depths(values) < 0).any():
                return "its order has a cycle"
            continue
        weights = constraint.weights if isinstance(constraint, WeightedSum) else None
        counts = _true_counts(constraint.groups, values, weights)
        if isinstance(constraint, AtMost):
            if (counts > constraint.bounds_at(alpha)).any():
                return "it breaks an at-most constraint"
        elif isinstance(constraint, Clauses):
            if not counts.all():
                return "it leaves a clause false"
        elif (counts != 1).any():
            return "it breaks an exactly-one constraint"
    return None
