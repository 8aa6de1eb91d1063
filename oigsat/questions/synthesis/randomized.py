"""Restricted learners that draw their hypothesis at random: a game between contests and cases."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.model.game import Game, Wholes
from oigsat.questions.synthesis.cases import Cases, build_cases
from oigsat.questions.synthesis.encoding import Contest, contests_of
from oigsat.questions.synthesis.evidence import Rule, stored_names
from oigsat.questions.synthesis.kinds import ERM, OPTIMAL, PROPER, Kind
from oigsat.support.arrays import offsets
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline, OutOfTime

RANDOMIZED_KINDS = (OPTIMAL, PROPER, ERM)


@dataclass(frozen=True, eq=False, repr=False)
class _Contests:
    kind: Kind
    cases: Cases
    contests: list[Contest]

    @cached_property
    def game(self) -> Game:
        """A case starts with a mistake in each slot, and an option that hits one takes it back."""
        start = offsets(np.array([len(contest.options) for contest in self.contests], np.int64))
        terms = [np.empty((2, 0), np.int64)]
        for contest, first in zip(self.contests, start, strict=False):
            option, slot = np.nonzero(contest.hits)
            terms.append(np.array([self.cases.case[contest.slots][slot], first + option]))
        row, option = np.concatenate(terms, axis=1)
        return Game(start, row, option, np.full(len(row), -1), -self.cases.slot_count)


@dataclass(frozen=True, eq=False, repr=False)
class Lotteries:
    """Each contest picks an option with the probability ``shares / unit``."""

    on: _Contests
    shares: Wholes
    unit: int

    @cached_property
    def value(self) -> Fraction:
        return self.on.game.worst_row(self.shares, self.unit)

    def to_json(self) -> dict[str, Any]:
        table = []
        for contest, first in zip(self.on.contests, self.on.game.choice_start, strict=False):
            shares = self.shares[first : first + len(contest.options)]
            drawn = np.flatnonzero(shares)
            table.append([list(contest.key), contest.options[drawn].tolist(), list(shares[drawn])])
        return {"type": "lotteries", "denominator": self.unit, "table": table}

    @property
    def rule(self) -> Rule:
        return Rule.stored(self.on.kind, self.to_json())


@dataclass(frozen=True, eq=False, repr=False)
class CasePrior:
    """Some case gets at least the weighted mean of mistakes, whatever each contest draws."""

    on: _Contests
    weights: Wholes

    @cached_property
    def value(self) -> Fraction:
        return self.on.game.best_reply(self.weights)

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
        on = _Contests(kind, cases, contests_of(kind, cases, deadline))
        found = solve_game(on.game, deadline)
        prior = CasePrior(on, found.weights) if len(cases) else None
        return Bounds.of("lp", prior, Lotteries(on, found.shares, found.unit))
    return Bounds()
