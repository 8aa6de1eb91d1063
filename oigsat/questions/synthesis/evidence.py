"""Refutations, which bound α from below. Each ``value`` is computed exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import ceil
from typing import Any

import numpy as np

from oigsat.model.constraints import Groups
from oigsat.problem.cases import CaseName, Cases, Key
from oigsat.problem.choices import Choices
from oigsat.solvers.proofs import Proof
from oigsat.support.arrays import Ints
from oigsat.support.ragged import lengths


def stored_names(names: Iterable[CaseName]) -> list[list[Any]]:
    return [[list(at), list(by) if isinstance(by, tuple) else by] for at, by in names]


@dataclass(frozen=True, eq=False, repr=False)
class OnCases:
    cases: Cases

    def names(self) -> list[CaseName]:
        """The cases that it needs."""
        return self.cases.names()

    def _edge_losers(self) -> Ints:
        """By edge, how many of its slots do not fit in one prediction."""
        return np.maximum(lengths(self.cases.edge_start) - self.cases.scoring.list_size, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Weights(OnCases):
    """Some case has at least the weighted mean load, which the best reply to the weights bounds."""

    choices: Choices
    weights: Ints

    @cached_property
    def value(self) -> Fraction:
        mean, scoring = (
            self.choices.game.best_reply(self.weights.astype(object)),
            self.cases.scoring,
        )
        return Fraction(mean if scoring.setting.fractional else ceil(mean)) * scoring.step

    def names(self) -> list[CaseName]:
        return self.cases.only(self.weights > 0).names()

    def to_json(self) -> dict[str, Any]:
        weights = self.weights[self.weights > 0].tolist()
        return {"type": "weights", "cases": stored_names(self.names()), "weights": weights}

    def __str__(self) -> str:
        if self.cases.scoring.setting.fractional:
            return "weights on labelled samples, from the LP"
        if self.cases.scoring.costs:
            return "weights on labelled samples"
        samples = len(np.unique(self.cases.sample[self.weights > 0]))
        return f"a Hall witness across {samples:,} samples" if samples > 1 else "a Hall witness"


class DenseCases(OnCases):
    """Cases of one sample, whose edges force more mistakes than they have credit."""

    @cached_property
    def value(self) -> Fraction:
        excess = int(self._edge_losers().sum() - self.cases.credit.sum())
        return Fraction(ceil(Fraction(excess, len(self.cases))))

    def to_json(self) -> dict[str, Any]:
        weights = [1] * len(self.cases)
        return {"type": "weights", "cases": stored_names(self.names()), "weights": weights}

    def __str__(self) -> str:
        return "a Hall witness"


class Core(OnCases):
    """Cases of one sample. The last in an order loses every edge that the others can fill."""

    @cached_property
    def value(self) -> Fraction:
        is_full = (self._edge_losers() > 0).repeat(lengths(self.cases.edge_start))
        return Fraction(int(self.cases.loads(is_full).min()))

    def to_json(self) -> dict[str, Any]:
        return {"type": "core", "cases": stored_names(self.names())}

    def __str__(self) -> str:
        return "a core of one sample"


@dataclass(frozen=True, eq=False, repr=False)
class Hollow(OnCases):
    """Labelled points that no hypothesis fits, though some hypothesis fits any n of them.

    Take the shortest prefix of a global order that no n − 1 of the points rule out. Some n points
    do rule it out, and with any one of them held out the prefix errs on that one.
    """

    points: Key
    labels: Key

    @property
    def value(self) -> Fraction:
        return Fraction(self.cases.n)

    def names(self) -> list[CaseName]:
        full, label_of = (
            self.cases.binding(self.cases.n - 1),
            np.full(len(self.cases.pools.says), -1),
        )
        label_of[list(self.points)] = self.labels
        points, labels = full.labelled()
        return full.only((label_of[points] == labels).all(axis=1)).names()

    def to_json(self) -> dict[str, Any]:
        return {"type": "hollow", "points": list(self.points), "labels": list(self.labels)}

    def __str__(self) -> str:
        return f"a hollow labelling of {len(self.points)} points"


@dataclass(frozen=True, eq=False, repr=False)
class Refuted(OnCases):
    """A DRAT proof that no learner serves some of the cases, and so that none serves all.

    It names its own kind and ``given`` bounds, so it serves every question that is harder.
    """

    proof: Proof
    learner: str
    # The cases of the smaller sizes, and the stored form of their bounds.
    smaller: tuple[Cases, ...] = ()
    given: tuple[list[Any], ...] = ()
    # If the formula is that of ``clashes``, those that it was given.
    clashes: tuple[Groups, ...] = ()

    @property
    def value(self) -> Fraction:
        return Fraction(self.proof.alpha + 1) * self.cases.scoring.step

    def names(self) -> list[CaseName]:
        return [name for cases in (*self.smaller, self.cases) for name in cases.names()]

    def to_json(self) -> dict[str, Any]:
        stored = self.proof.to_json() | {"cases": stored_names(self.names())}
        stored |= {"learner": self.learner, "given": list(self.given)}
        return stored | ({"clashes": list(chain(*self.clashes))} if self.clashes else {})

    def __str__(self) -> str:
        return str(self.proof)
