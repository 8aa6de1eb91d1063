"""Agnostic credits where a mistake need not cost 1: under a loss, or for a partial class."""

import numpy as np

from oigsat.graphs.kernels import build
from oigsat.support.arrays import Ints, distinct_rows
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within


def least_costs(columns: Ints, cost: Ints, deadline: Deadline) -> Ints:
    """For each labelling y in lexicographic order, the least over rows h of Σ cost[h_i, y_i].

    From the last position back, rows with one prefix merge into a table over y's suffixes.

    >>> least_costs(np.array([[0], [2]]), np.array([[0, 1], [1, 0], [1, 1]]), Deadline()).tolist()
    [1, 1, 2, 2]
    """
    columns = distinct_rows(columns)
    differs_at = build.first_differences.sized(columns.size)(columns)
    cost = cost.astype(np.min_scalar_type(len(columns) * int(cost.max())))
    rows = np.arange(columns.shape[1])
    least = np.zeros((len(rows), 1), cost.dtype)
    for position in reversed(range(len(columns))):
        deadline.check()
        opens = differs_at[rows] < position
        parent, said = np.cumsum(opens) - 1, columns[position, rows]
        shape = int(parent[-1]) + 1, cost.shape[1], least.shape[1]
        require_within("max_graph_size", shape[0] * shape[1] * shape[2], "the table of credits")
        merged = np.full(shape, np.iinfo(cost.dtype).max, cost.dtype)
        for label in np.unique(said):
            # Rows with one prefix differ here, so no parent is named twice.
            some = said == label
            through = least[some, None] + cost[label, :, None]
            merged[parent[some]] = np.minimum(merged[parent[some]], through)
        least, rows = merged.reshape(len(merged), -1), rows[opens]
    return np.asarray(least[0], np.int32)
