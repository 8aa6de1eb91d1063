"""A game's exact value. HiGHS suggests a basis of its LP, and both strategies are rebuilt from it.

Where rationals show the basis to be slightly off, the error is magnified and HiGHS goes on from
there (Gleixner, Steffy and Wolter, INFORMS J. Comput. 2016).
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import gcd

import numpy as np
from scipy import sparse

from oigsat.model.game import Game, exact_product
from oigsat.model.linear import Rows
from oigsat.solvers.highs import LinearProgram
from oigsat.solvers.rational import System, Terms
from oigsat.support.arrays import Floats, Ints, Wholes
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.ragged import owners

# Rounds in a row that may improve neither bound.
_PATIENCE = 5
# Magnified numbers are cut off here, as HiGHS fails on a wider range.
_LARGEST = 10**6
_FLOAT_UNIT = 1 << 40


@dataclass(frozen=True)
class Strategies:
    """The chance of each option as ``shares / unit``, and a weight for each row."""

    shares: Wholes
    unit: int
    weights: Wholes


def solve_game(game: Game, deadline: Deadline) -> Strategies:
    """Optimal strategies; or the best found, if time runs out or no basis can be made exact."""
    shares, unit = game.distributions(np.zeros(game.option_count, object), 1)
    weights = (game.credit == min(game.credit.tolist(), default=0)).astype(int).astype(object)
    if not game.option_count:
        return Strategies(shares, unit, weights)
    lower, upper = game.best_reply(weights), game.worst_row(shares, unit)
    stale = 0
    with suppress(OutOfTime):
        for primal, denominator, dual in _Refinement(game, deadline).solutions():
            stale += 1
            mixed = game.distributions(primal, denominator)
            if (value := game.worst_row(*mixed)) < upper:
                (shares, unit), upper, stale = mixed, value, 0
            prior = np.maximum(-dual[: len(weights)], 0)
            if prior.any() and (value := game.best_reply(prior)) > lower:
                weights, lower, stale = prior // gcd(*prior), value, 0
            if max(lower, Fraction(0)) == upper or stale == _PATIENCE:
                break
    return Strategies(shares, unit, weights)


class _Refinement:
    """Minimize α where ``matrix · z = side`` and z ≥ 0; z is the chances, the slacks and α."""

    def __init__(self, game: Game, deadline: Deadline) -> None:
        rows, options, sizes = len(game.credit), game.option_count, np.diff(game.choice_start)
        every, alpha = np.arange(rows), options + rows
        row = np.concatenate((game.row, rows + owners(sizes), every, every))
        column = np.concatenate((game.option, np.arange(alpha), np.full(rows, alpha)))
        cost, one, self._stretch = _scaled(game)
        entries = np.concatenate((cost, one.repeat(alpha), -one.repeat(rows)), dtype=one.dtype)
        self._terms = terms = Terms(row, column, entries, int(one[0]))
        matrix = sparse.csr_array((terms.floats(entries), (row, column)))
        self._side = np.concatenate(
            (game.credit, one // self._stretch[game.choice_start[:-1]]), dtype=one.dtype
        )
        # The duals then average 1, which is the scale that HiGHS's tolerances are meant for.
        self._cost = np.append(np.zeros(alpha, one.dtype), rows * one)
        self._deadline = deadline
        self._program = LinearProgram(np.full(alpha, np.inf), deadline, weight=rows)
        sides = terms.floats(self._side)
        self._program.add([Rows(matrix.indptr, matrix.indices + 1, matrix.data, "=", sides)])

    def solutions(self) -> Iterator[tuple[Wholes, int, Wholes]]:
        """Ever better (numerators of the chances, their unit, a positive multiple of the duals)."""
        (primal, dual), options = self._program.solve(), len(self._stretch)
        with suppress(OutOfTime):
            while exact := self._vertex():
                yield exact[0][:options] * self._stretch, *exact[1:3]
                self._refine(*exact)
        if len(primal) and len(dual):
            yield _wholes(primal[:options]) * self._stretch, _FLOAT_UNIT, _wholes(dual)

    def _vertex(self) -> tuple[Wholes, int, Wholes, int] | None:
        """The primal and the dual solution of HiGHS's basis, each with its denominator."""
        self._deadline.check()
        if (basis := self._program.basis()) is None:
            return None
        rows, columns = basis
        try:
            system = System(self._terms.within(rows, columns), len(rows))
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
        row, column, entries, scale = self._terms
        met = exact_product(len(dual), row, column, entries, primal)
        priced = exact_product(len(primal), column, row, entries, dual)
        missing = self._side.astype(object) * unit - met
        reduced = self._cost.astype(object) * dual_unit - priced
        error = max(-primal.min() * scale, np.abs(missing).max()) or unit * scale
        cost = _magnified(reduced, max(-reduced.min(), 0) or dual_unit * scale)
        self._program.move(cost, _magnified(-primal * scale, error), _magnified(missing, error))
        self._program.solve(by_simplex=True)


def _scaled(game: Game) -> tuple[Wholes, Wholes, Wholes]:
    """The costs, what stands for 1 beside them, and by how much each option's are stretched.

    Long costs, which are Python's integers, can differ in size by more than floats can add. So each
    choice's are stretched to about the largest, and its chances then add up to that much less.
    """
    if game.cost.dtype != object:
        return game.cost, np.ones(1, np.int64), np.ones(game.option_count, np.int64)
    bits = game.choice_bits()
    shifts = np.where(bits > 0, bits.max() - bits, 0).repeat(np.diff(game.choice_start))
    stretch = 1 << shifts.astype(object)
    return game.cost * stretch[game.option], np.array([1 << int(bits.max())], object), stretch


def _wholes(floats: Floats) -> Wholes:
    return np.array([int(x) for x in floats.clip(-1e9, 1e9) * _FLOAT_UNIT], object)


def _spread(values: Wholes, places: Ints, like: Ints) -> Wholes:
    spread = np.zeros(len(like), object)
    spread[places] = values
    return spread


def _magnified(values: Wholes, error: int) -> Floats:
    most = _LARGEST * error
    return np.array([max(min(value, most), -most) / error for value in values])
