"""The one linear program, in floats on HiGHS. Its callers make its answers exact."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import highspy
import numpy as np

from oigsat.model.linear import Rows, Sense
from oigsat.support.arrays import Floats, Ints
from oigsat.support.deadline import Deadline

# The interior-point method, with its crossover, overtakes the simplex method at about this size.
_INTERIOR_ROWS = 1000


def dense_rows(table: Floats, sense: Sense, sides: Floats) -> Rows:
    """A row for each of the table's, which may leave out the last columns."""
    row, column = table.nonzero()
    start = row.searchsorted(np.arange(len(table) + 1))
    return Rows(start, column + 1, table[row, column], sense, sides)


class LinearProgram:
    """Minimize ``weight`` times α, over columns from 0 to ``most`` and a last column α ≥ 0.

    After a change it goes on from its last basis. Rows count the columns from 1.
    """

    def __init__(self, most: Floats, deadline: Deadline, weight: int = 1) -> None:
        self._deadline, self._highs = deadline, highspy.Highs()
        self._highs.silent()
        self._highs.HandleUserInterrupt = True
        # Primal or dual simplex, by the side on which a basis is already feasible.
        self._highs.setOptionValue("simplex_strategy", 0)
        self._highs.addVars(len(most) + 1, np.zeros(len(most) + 1), np.append(most, np.inf))
        self._highs.changeColCost(len(most), weight)

    def add(self, blocks: Iterable[Rows]) -> None:
        for rows in blocks:
            least = np.where(rows.sense == "<=", -np.inf, rows.sides)
            most = np.where(rows.sense == ">=", np.inf, rows.sides)
            terms = rows.start, rows.columns - 1, rows.coefficients
            self._highs.addRows(len(rows), least, most, len(rows.columns), *terms)

    def move(self, cost: Floats, least: Floats, sides: Floats) -> None:
        """Give the columns other costs and lower bounds, and make each row equal to its side."""
        columns = np.arange(len(cost))
        self._highs.changeColsCost(len(cost), columns, cost)
        self._highs.changeColsBounds(len(cost), columns, least, least + np.inf)
        self._highs.changeRowsBounds(len(sides), np.arange(len(sides)), sides, sides)

    def solve(self, *, by_simplex: bool = False) -> tuple[Floats, Floats]:
        """The columns, and the dual value of each row. At the deadline they are not optimal."""
        highs, deadline = self._highs, self._deadline
        deadline.check()
        is_small = highs.getNumRow() < _INTERIOR_ROWS
        highs.setOptionValue("solver", "simplex" if by_simplex or is_small else "ipm")
        if deadline.remaining is not None:
            highs.setOptionValue("time_limit", highs.getRunTime() + deadline.remaining)
        # In a thread of its own, so that Ctrl-C reaches this one.
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(self._run)
            try:
                running.result()
            finally:
                # Python aborts if it exits while HiGHS runs, so a second Ctrl-C must wait too.
                while not running.done():
                    with suppress(KeyboardInterrupt):
                        highs.cancelSolve()
                        wait([running])
        solution = highs.getSolution()
        return np.nan_to_num(solution.col_value), np.nan_to_num(solution.row_dual)

    def _run(self) -> None:
        self._highs.run()
        # On Windows, a thread that ends with its scheduler still set may deadlock.
        self._highs.resetThreadScheduler(False)

    def basis(self) -> tuple[Ints, Ints] | None:
        """The rows and the columns, from 0, of the square system that gives the last solution."""
        basis, basic = self._highs.getBasis(), highspy.HighsBasisStatus.kBasic
        if not basis.valid:
            return None
        rows = np.flatnonzero([status != basic for status in basis.row_status])
        return rows, np.flatnonzero([status == basic for status in basis.col_status])
