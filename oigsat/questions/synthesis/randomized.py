"""Restricted learners that draw their hypothesis at random: a game between choices and cases."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.model.game import Game, require_solvable
from oigsat.questions.synthesis.choices import Choices, choices_of
from oigsat.questions.synthesis.enumeration import build_cases
from oigsat.questions.synthesis.evidence import Rule, Weights
from oigsat.questions.synthesis.kind import Kind
from oigsat.support.arrays import Wholes
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline, OutOfTime


def _game(choices: Choices) -> Game:
    """A case starts with a mistake in each slot, and an option that hits one takes it back."""
    cases, row = choices.cases, choices.cases.case[choices.slot]
    return Game(choices.start, row, choices.option, np.full(len(row), -1), -cases.slot_count)


@dataclass(frozen=True, eq=False, repr=False)
class Lotteries:
    """Each choice picks an option with the probability ``shares / unit``."""

    on: Choices
    game: Game
    shares: Wholes
    unit: int

    @cached_property
    def value(self) -> Fraction:
        return self.game.worst_row(self.shares, self.unit)

    def to_json(self) -> dict[str, Any]:
        table = []
        keys = self.on.cases.keys(self.on.kind)[0]
        for key, (first, end) in zip(keys, pairwise(self.on.start.tolist()), strict=True):
            drawn = first + np.flatnonzero(self.shares[first:end])
            table.append([list(key), self.on.hypothesis[drawn].tolist(), list(self.shares[drawn])])
        return {"type": "lotteries", "denominator": self.unit, "table": table}

    @property
    def rule(self) -> Rule:
        return Rule.stored(self.on.kind, self.to_json())


def randomized_bounds(
    hypotheses: HypothesisClass, kind: Kind, n: int, repeats: bool, deadline: Deadline
) -> Bounds[Lotteries]:
    # SciPy and HiGHS are slow to import.
    from oigsat.solvers.games import solve_game

    with suppress(OutOfTime):
        cases = build_cases(hypotheses, n, deadline, repeats).for_kind(kind)
        on = choices_of(kind, cases, deadline)
        require_solvable(len(on.slot) + len(on.choice))
        found = solve_game(game := _game(on), deadline)
        prior = Weights(on, found.weights, fractional=True) if len(cases) else None
        return Bounds.of("lp", prior, Lotteries(on, game, found.shares, found.unit))
    return Bounds()
