"""Learners that draw their pick at random: a game between the choices and the cases."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from oigsat.model.game import require_solvable
from oigsat.problem.choices import Choices
from oigsat.problem.rules import Lotteries, MeasuredRule
from oigsat.questions.synthesis.evidence import Weights
from oigsat.support.arrays import Wholes
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline


@dataclass(frozen=True, eq=False, repr=False)
class _MeasuredLotteries(MeasuredRule):
    expected: Fraction

    @property
    def value(self) -> Fraction:
        return self.expected


def _lotteries(choices: Choices, shares: Wholes, unit: int) -> Lotteries:
    lots, keys = {}, choices.layout.keys(choices.cases)
    for key, (first, end) in zip(keys, pairwise(choices.start.tolist()), strict=True):
        drawn = first + np.flatnonzero(shares[first:end])
        lists = [list(dict.fromkeys(each)) for each in choices.picked[drawn].tolist()]
        lots[key] = lists, shares[drawn].tolist()
    return Lotteries(choices.layout, {}, lots=lots, unit=unit)


def _solved(choices: Choices, deadline: Deadline) -> tuple[Wholes, int, Weights | None]:
    # SciPy and HiGHS are slow to import.
    from oigsat.solvers.games import solve_game

    require_solvable(len(choices.slot) + len(choices.choice))
    found, cases = solve_game(choices.game, deadline), choices.cases
    return found.shares, found.unit, Weights(cases, choices, found.weights) if len(cases) else None


def best_prior(choices: Choices, deadline: Deadline) -> Weights | None:
    """The weights on the cases that bound every learner best."""
    return _solved(choices, deadline)[2]


def randomized_bounds(choices: Choices, deadline: Deadline) -> Bounds[MeasuredRule]:
    shares, unit, prior = _solved(choices, deadline)
    expected = choices.game.worst_row(shares, unit) * choices.cases.scoring.step
    learner = _MeasuredLotteries(_lotteries(choices, shares, unit), choices.cases, expected)
    return Bounds.of("lp", prior, learner)
