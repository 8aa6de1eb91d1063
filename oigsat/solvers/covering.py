"""An LP in floats that grows by rows: cover some sets so that the largest load is least."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from oigsat.solvers.highs import new_highs, run_highs
from oigsat.support.arrays import Floats, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.ragged import owners


class Covering:
    """A set or a load is a list of variables, in which one may stand several times."""

    def __init__(self, count: int, loads: Sequence[Ints], deadline: Deadline) -> None:
        self._highs, self._count, self._loads = new_highs(), count, len(loads)
        self._deadline = deadline
        self._highs.addVars(count + 1, np.zeros(count + 1), np.full(count + 1, np.inf))
        self._highs.changeColCost(count, 1)
        # The last variable is the largest load.
        rows = -self._matrix(loads) + self._matrix([np.array([count])] * len(loads))
        self._at_least(rows, np.zeros(len(loads)))

    def _matrix(self, lists: Sequence[Ints]) -> csr_array:
        places = owners(np.array(list(map(len, lists)))), np.concatenate(lists)
        return csr_array((np.ones(len(places[0])), places), (len(lists), self._count + 1))

    def _at_least(self, rows: csr_array, least: Floats | Ints) -> None:
        bounds = least.astype(float), np.full(len(least), np.inf)
        self._highs.addRows(len(least), *bounds, rows.nnz, rows.indptr, rows.indices, rows.data)

    def cover(self, sets: Sequence[Ints], least: Ints) -> None:
        self._at_least(self._matrix(sets), least)

    def solve(self) -> tuple[float, Floats, Floats]:
        """The least load, the variables, and the dual weight of each set."""
        run_highs(self._highs, self._deadline)
        self._deadline.check()
        solution = self._highs.getSolution()
        values = np.array(solution.col_value)
        return values[-1], values[:-1], np.array(solution.row_dual[self._loads :])
