"""Restricted learners that draw their hypothesis at random: a game between contests and cases."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.model.game import Game, Wholes
from oigsat.questions.synthesis.cases import build_cases
from oigsat.questions.synthesis.contests import Contests, contests_of
from oigsat.questions.synthesis.evidence import Rule, stored_names
from oigsat.questions.synthesis.kinds import ERM, OPTIMAL, PROPER, Kind
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline, OutOfTime

RANDOMIZED_KINDS = (OPTIMAL, PROPER, ERM)


def _game(contests: Contests) -> Game:
    """A case starts with a mistake in each slot, and an option that hits one takes it back."""
    cases, row = contests.cases, contests.cases.case[contests.slot]
    return Game(contests.start, row, contests.option, np.full(len(row), -1), -cases.slot_count)


@dataclass(frozen=True, eq=False, repr=False)
class Lotteries:
    """Each contest picks an option with the probability ``shares / unit``."""

    on: Contests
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


@dataclass(frozen=True, eq=False, repr=False)
class CasePrior:
    """Some case gets at least the weighted mean of mistakes, whatever each contest draws."""

    on: Contests
    game: Game
    weights: Wholes

    @cached_property
    def value(self) -> Fraction:
        return self.game.best_reply(self.weights)

    def to_json(self) -> dict[str, Any]:
        used = self.weights != 0
        cases = stored_names(self.on.cases.only(used).names())
        return {"type": "weights", "cases": cases, "weights": self.weights[used].tolist()}

    def __str__(self) -> str:
        return "weights on labelled samples, from the LP"


def randomized_bounds(
    hypotheses: HypothesisClass, kind: Kind, n: int, deadline: Deadline
) -> Bounds[Lotteries]:
    # SciPy and HiGHS are slow to import.
    from oigsat.solvers.games import solve_game

    with suppress(OutOfTime):
        cases = build_cases(hypotheses, n, deadline).for_kind(kind)
        on = contests_of(kind, cases, deadline)
        found = solve_game(game := _game(on), deadline)
        prior = CasePrior(on, game, found.weights) if len(cases) else None
        return Bounds.of("lp", prior, Lotteries(on, game, found.shares, found.unit))
    return Bounds()
