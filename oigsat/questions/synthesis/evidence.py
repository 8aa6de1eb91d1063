"""Learners, which bound α from above, and refutations. Each ``value`` is computed exactly."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import ceil
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.model.constraints import Groups
from oigsat.questions.synthesis.cases import CaseName, Cases, Training
from oigsat.questions.synthesis.choices import Choices
from oigsat.questions.synthesis.kind import Key, Kind
from oigsat.solvers.proofs import Proof
from oigsat.support.arrays import Ints
from oigsat.support.ragged import lengths, owners, pieces, ranges

# The preferred hypotheses under each key.
Picks = dict[Key, list[int]]


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """Predict by the first fitting hypothesis in the key's list, or else in the class.

    A randomized rule draws from the list instead, with the key's ``chances``.
    """

    kind: Kind
    table: Picks
    chances: dict[Key, list[Fraction]] | None = None

    @classmethod
    def stored(cls, kind: Kind, evidence: Mapping[str, Any]) -> "Rule":
        """From a certificate's learner. Other evidence gives the rule that has no preferences."""
        rows = evidence["table"] if evidence.get("type") in ("preferences", "lotteries") else ()
        table = {tuple(row[0]): row[1] for row in rows}
        if evidence.get("type") != "lotteries":
            return cls(kind, table)
        unit = evidence["denominator"]
        return cls(kind, table, {tuple(k): [Fraction(s, unit) for s in by] for k, _, by in rows})

    def to_json(self) -> dict[str, Any]:
        table = [[list(key), listed] for key, listed in sorted(self.table.items())]
        return {"type": "preferences", "table": table}

    def draws(
        self, hypotheses: HypothesisClass, training: Training, test_point: int
    ) -> list[tuple[int, Fraction]]:
        """The hypotheses that it may predict by, each with its probability."""
        key = self.kind.key(training.points, training.labels, test_point)
        if self.chances is None or key not in self.chances:
            return [(self.pick(hypotheses, training, test_point), Fraction(1))]
        first, anyone = int(training.fitting[0]), not self.kind.must_fit
        picks = (each if anyone or each in training.members else first for each in self.table[key])
        return list(zip(picks, self.chances[key], strict=True))

    def pick(self, hypotheses: HypothesisClass, training: Training, test_point: int) -> int:
        for listed in self.table.get(
            self.kind.key(training.points, training.labels, test_point), ()
        ):
            if not self.kind.must_fit or listed in training.members:
                return listed
        return int(training.fitting[0])

    def mistakes(self, cases: Cases) -> int:
        """The most on any of the cases, those that were never made included."""
        return int(self.loads(cases).max(initial=cases.floor))

    def loads(self, cases: Cases) -> Ints:
        """The mistakes on each case."""
        start = cases.starts(self.kind.sees_test_point)
        picked = self._picks(cases, cases.training[start[:-1]]).repeat(lengths(start))
        wrong = cases.hypotheses.columns[cases.point, picked] != cases.label
        return np.bincount(cases.case[wrong], minlength=len(cases))

    def _picks(self, cases: Cases, training: Ints) -> Ints:
        """What ``pick`` gives in each choice."""
        trainings, count = cases.trainings, len(cases.hypotheses)
        first, sizes = trainings.start[training], trainings.size[training]
        picks = trainings.members[first]
        if not self.table:
            return picks
        keys, key_of = cases.keys(self.kind)
        lists = [self.table.get(key, ()) for key in keys]
        listed = np.fromiter(chain.from_iterable(lists), np.int64)
        length = np.fromiter(map(len, lists), np.int64)
        if not self.kind.must_fit:
            picks[length > 0] = listed[(length.cumsum() - length)[length > 0]]
            return picks
        entries = np.append(owners(length) * count + listed, len(keys) * count)
        places = entries.argsort(kind="stable")
        entries = entries[places]
        for piece in pieces(sizes):
            fitting = trainings.members[ranges(first[piece], sizes[piece])]
            wanted = key_of[piece].repeat(sizes[piece]) * count + fitting
            at = entries.searchsorted(wanted)
            place = np.where(entries[at] == wanted, places[at], len(listed))
            best = np.minimum.reduceat(place, sizes[piece].cumsum() - sizes[piece])
            picks[piece][best < len(listed)] = listed[best[best < len(listed)]]
        return picks


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredRule:
    """A rule with the cases that it is measured on."""

    rule: Rule
    cases: Cases

    @cached_property
    def value(self) -> Fraction:
        return Fraction(self.rule.mistakes(self.cases))

    def to_json(self) -> dict[str, Any]:
        return self.rule.to_json()

    def __str__(self) -> str:
        return "a learner, replayed on every sample"


def stored_names(names: Iterable[CaseName]) -> list[list[Any]]:
    return [[list(sample), truth] for sample, truth in names]


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    """Some case gets at least the weighted mean of mistakes, which each choice bounds."""

    choices: Choices
    weights: Ints
    fractional: bool = False

    @property
    def cases(self) -> Cases:
        return self.choices.cases

    @cached_property
    def value(self) -> Fraction:
        choices, by_slot = self.choices, self.weights[self.cases.case]
        worth = np.zeros(len(choices.choice), self.weights.dtype)
        np.add.at(worth, choices.option, by_slot[choices.slot])
        saved = int(np.maximum.reduceat(worth, choices.start[:-1]).sum())
        mean = Fraction(int(by_slot.sum()) - saved, int(self.weights.sum()))
        return mean if self.fractional else Fraction(ceil(mean))

    def names(self) -> list[CaseName]:
        return self.cases.only(self.weights > 0).names()

    def to_json(self) -> dict[str, Any]:
        weights = self.weights[self.weights > 0].tolist()
        return {"type": "weights", "cases": stored_names(self.names()), "weights": weights}

    def __str__(self) -> str:
        if self.fractional:
            return "weights on labelled samples, from the LP"
        samples = len(np.unique(self.cases.sample[self.weights > 0]))
        return "a Hall witness" + f" across {samples:,} samples" * (samples > 1)


@dataclass(frozen=True, eq=False, repr=False)
class Core:
    """Cases of one sample. The last in an order loses every edge that holds another of them."""

    cases: Cases

    @cached_property
    def value(self) -> Fraction:
        sizes = lengths(self.cases.starts(by_point=True))
        shared = self.cases.case[np.repeat(sizes > 1, sizes)]
        return Fraction(int(np.bincount(shared, minlength=len(self.cases)).min()))

    def names(self) -> list[CaseName]:
        return self.cases.names()

    def to_json(self) -> dict[str, Any]:
        return {"type": "core", "cases": stored_names(self.names())}

    def __str__(self) -> str:
        return "a core of one sample"


@dataclass(frozen=True, eq=False, repr=False)
class Hollow:
    """Labelled points that no hypothesis fits, though some hypothesis fits any n of them.

    Take the shortest prefix of a global order that no n − 1 of the points rule out. Some n points
    do rule it out, and with any one of them held out the prefix errs on that one.
    """

    cases: Cases
    points: Key
    labels: Key

    @property
    def value(self) -> Fraction:
        return Fraction(self.cases.n)

    def names(self) -> list[CaseName]:
        columns = self.cases.hypotheses.columns
        label_of = dict(zip(self.points, self.labels, strict=True))
        return [
            (sample, truth)
            for sample, truth in self.cases.binding(self.cases.n - 1).names()
            if all(label_of.get(point) == columns[point, truth] for point in sample)
        ]

    def to_json(self) -> dict[str, Any]:
        return {"type": "hollow", "points": list(self.points), "labels": list(self.labels)}

    def __str__(self) -> str:
        return f"a hollow labelling of {len(self.points)} points"


@dataclass(frozen=True, eq=False, repr=False)
class Refuted:
    """A DRAT proof that no learner serves some of the cases, and so that none serves all."""

    proof: Proof
    parts: tuple[Cases, ...]
    # If the model is that of ``clashes``, those that it was given.
    clashes: tuple[Groups, ...] = ()

    @property
    def value(self) -> Fraction:
        return self.proof.value

    def names(self) -> list[CaseName]:
        return [name for cases in self.parts for name in cases.names()]

    def to_json(self) -> dict[str, Any]:
        stored = self.proof.to_json() | {"cases": stored_names(self.names())}
        return stored | ({"clashes": list(chain(*self.clashes))} if self.clashes else {})

    def __str__(self) -> str:
        return str(self.proof)
