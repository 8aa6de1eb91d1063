"""A game's exact value. HiGHS suggests a basis of its LP, and both strategies are rebuilt from it.

Where rationals show the basis to be slightly off, the error is magnified and HiGHS goes on from
there (Gleixner, Steffy and Wolter, INFORMS J. Comput. 2016).
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import gcd

import highspy
import numpy as np
from scipy import sparse

from oigsat.model.game import Game, exact_product
from oigsat.solvers.highs import new_highs, run_highs
from oigsat.solvers.rational import System
from oigsat.support.arrays import Floats, Ints, Wholes
from oigsat.support.deadline import Deadline, OutOfTime

# Rounds in a row that may improve neither bound.
_PATIENCE = 5
# Magnified numbers are cut off here, as HiGHS fails on a wider range.
_LARGEST = 10**6
_FLOAT_UNIT = 1 << 40
# The interior-point method, with its crossover, overtakes the simplex method at about this size.
_INTERIOR_ROWS = 1000


@dataclass(frozen=True)
class Strategies:
    """The chance of each option as ``shares / unit``, and a weight for each row."""

    shares: Wholes
    unit: int
    weights: Wholes


def solve_game(game: Game, deadline: Deadline) -> Strategies:
    """Optimal strategies; or the best found, if time runs out or no basis can be made exact."""
    shares, unit = game.distributions(np.zeros(game.option_count, object), 1)
    weights = (game.credit == game.credit.min(initial=2**31 - 1)).astype(int).astype(object)
    if not game.option_count:
        return Strategies(shares, unit, weights)
    lower, upper = game.best_reply(weights), game.worst_row(shares, unit)
    stale = 0
    with suppress(OutOfTime):
        for primal, denominator, dual in _Program(game, deadline).solutions():
            stale += 1
            mixed = game.distributions(primal[: game.option_count], denominator)
            if (value := game.worst_row(*mixed)) < upper:
                (shares, unit), upper, stale = mixed, value, 0
            prior = np.maximum(-dual[: len(weights)], 0)
            if prior.any() and (value := game.best_reply(prior)) > lower:
                weights, lower, stale = prior // gcd(*prior), value, 0
            if max(lower, Fraction(0)) == upper or stale == _PATIENCE:
                break
    return Strategies(shares, unit, weights)


class _Program:
    """Minimize α where ``matrix · z = side`` and z ≥ 0; z is the chances, α and the slacks."""

    def __init__(self, game: Game, deadline: Deadline) -> None:
        rows, options, sizes = len(game.credit), game.option_count, np.diff(game.choice_start)
        every = np.arange(rows)
        choice = rows + np.repeat(np.arange(len(sizes)), sizes)
        row = np.concatenate((game.row, choice, every, every))
        column = (game.option, np.arange(options), np.full(rows, options), options + 1 + every)
        entries = (game.cost, np.repeat([1, -1, 1], [options, rows, rows]))
        self._terms = row, np.concatenate(column), np.concatenate(entries, dtype=np.int64)
        self._matrix = sparse.csc_array((self._terms[2], self._terms[:2]))
        self._side = np.concatenate((game.credit, np.ones_like(sizes)), dtype=np.int64)
        self._cost = np.zeros(options + 1 + rows, np.int64)
        # The duals then average 1, which is the scale that HiGHS's tolerances are meant for.
        self._cost[options] = rows
        self._deadline, self._highs = deadline, new_highs()
        # Primal or dual simplex, by the side on which a basis is already feasible.
        self._highs.setOptionValue("simplex_strategy", 0)

    def solutions(self) -> Iterator[tuple[Wholes, int, Wholes]]:
        """Ever better (z's numerators, their denominator, a positive multiple of the duals)."""
        nothing = np.zeros(len(self._cost))
        method = "ipm" if len(self._side) >= _INTERIOR_ROWS else "simplex"
        self._run(method, self._cost.astype(float), nothing, self._side.astype(float))
        hint = self._highs.getSolution()
        rounded = _wholes(hint.col_value), _FLOAT_UNIT, _wholes(hint.row_dual)
        with suppress(OutOfTime):
            while exact := self._vertex():
                yield exact[:3]
                self._refine(*exact)
        if hint.value_valid:
            yield rounded

    def _run(self, method: str, cost: Floats, least: Floats, side: Floats) -> None:
        highs, matrix, program = self._highs, self._matrix, highspy.HighsLp()
        program.num_row_, program.num_col_ = matrix.shape
        program.col_cost_, program.col_lower_, program.col_upper_ = cost, least, least + np.inf
        program.row_lower_ = program.row_upper_ = side
        stored = program.a_matrix_
        stored.start_, stored.index_, stored.value_ = matrix.indptr, matrix.indices, matrix.data
        basis = highs.getBasis()
        highs.passModel(program)
        if basis.valid:
            highs.setBasis(basis)
        highs.setOptionValue("solver", method)
        run_highs(highs, self._deadline)

    def _vertex(self) -> tuple[Wholes, int, Wholes, int] | None:
        """The primal and the dual solution of HiGHS's basis, each with its denominator."""
        self._deadline.check()
        basis = self._highs.getBasis()
        if not basis.valid:
            return None
        basic = highspy.HighsBasisStatus.kBasic
        columns = np.flatnonzero([status == basic for status in basis.col_status])
        rows = np.flatnonzero([status != basic for status in basis.row_status])
        try:
            system = System(self._matrix[:, columns][rows])
        except (RuntimeError, ValueError):
            return None
        primal = system.solve(self._side[rows], self._deadline)
        dual = primal and system.solve(self._cost[columns], self._deadline, transposed=True)
        if primal is None or dual is None:
            return None
        z, y = _spread(primal[0], columns, self._cost), _spread(dual[0], rows, self._side)
        return z, primal[1], y, dual[1]

    def _refine(self, primal: Wholes, unit: int, dual: Wholes, dual_unit: int) -> None:
        """Solve the same program around this vertex, scaled so that its errors are about 1."""
        row, column, entries = self._terms
        met = exact_product(len(dual), row, column, entries, primal)
        priced = exact_product(len(primal), column, row, entries, dual)
        missing = self._side.astype(object) * unit - met
        reduced = self._cost.astype(object) * dual_unit - priced
        error = max(-primal.min(), np.abs(missing).max()) or unit
        cost = _magnified(reduced, max(-reduced.min(), 0) or dual_unit)
        self._run("simplex", cost, _magnified(-primal, error), _magnified(missing, error))


def _wholes(floats: list[float]) -> Wholes:
    return np.array([int(x) for x in np.nan_to_num(floats).clip(-1e9, 1e9) * _FLOAT_UNIT], object)


def _spread(values: Wholes, places: Ints, like: Ints) -> Wholes:
    spread = np.zeros(len(like), object)
    spread[places] = values
    return spread


def _magnified(values: Wholes, error: int) -> Floats:
    most = _LARGEST * error
    return np.array([max(min(value, most), -most) / error for value in values])
