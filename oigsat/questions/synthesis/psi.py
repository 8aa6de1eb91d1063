"""A regularizer that is added to the training loss (the paper's Definitions 2.3, 5.3 and 5.7)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd
from typing import Any, Self

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.questions.synthesis.cases import Cases, Options, Training
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kind import Key, Kind
from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import inline_kernel, lean_kernel

NEVER_LEAST = 1 << 62


@inline_kernel
def least_totals(options: Options, slot: int, psi: Ints, mistake: int) -> tuple[int, int]:
    """The least loss + ψ among the options that are right on the slot, and among the others."""
    training, says, label = options.training[slot], options.point[slot], options.label[slot]
    right = wrong = NEVER_LEAST
    for option in range(options.start[training], options.start[training + 1]):
        hypothesis = options.members[option]
        total = int(psi[hypothesis]) + mistake * int(options.loss[option])
        if options.columns[says, hypothesis] == label:
            right = min(right, total)
        else:
            wrong = min(wrong, total)
    return right, wrong


@lean_kernel
def _find_wrong(options: Options, psi: Ints, mistake: int, wrong: Bools) -> None:
    """``psi`` has a row for each point, or one for all."""
    for slot in range(len(wrong)):
        own = psi[options.point[slot] % len(psi)]
        right, rival = least_totals(options, slot, own, mistake)
        wrong[slot] = rival <= right


@dataclass(frozen=True, eq=False, repr=False)
class Psi(Rule):
    """Under each key, ψ of every hypothesis as a numerator. A tie counts as a mistake."""

    denominator: int = field(kw_only=True)

    @classmethod
    def of_levels(cls, kind: Kind, values: Mapping[Key, Any], unit: int) -> Self:
        """The ψ that compares as these numbers do, if the whole training loss is ``unit``.

        Only their whole parts and the order of their fractional parts matter.
        """
        table = {}
        for key, own in values.items():
            level, rank = own.astype(np.int64), (own % 1).argsort(kind="stable").argsort()
            table[key] = (numerators := level * len(own) + rank) - numerators.min()
        denominator = max(unit, 1) * len(own)
        common = gcd(denominator, *np.concatenate(list(table.values())).tolist())
        lists = {key: (each // common).tolist() for key, each in table.items()}
        return cls(kind, lists, denominator=denominator // common)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"type": "psi", "denominator": self.denominator}

    def values(self, key: Key) -> list[Fraction]:
        return [Fraction(each, self.denominator) for each in self.table[key]]

    def pick(self, hypotheses: HypothesisClass, training: Training, test_point: int) -> int:
        """Of several minimizers, the first."""
        seen = hypotheses.columns[list(training.points)].T
        mistakes = (seen != np.array(training.labels, np.int64)).sum(axis=1).tolist()
        psi, size = self.values(self.kind.key((), (), test_point)), max(len(training.points), 1)
        return min(range(len(psi)), key=lambda h: Fraction(mistakes[h], size) + psi[h])

    def loads(self, cases: Cases) -> Ints:
        psi = np.array([self.table[key] for key in sorted(self.table)]) * max(cases.n - 1, 1)
        # A hypothesis that errs more often than this loses to one that fits.
        near = cases.widened(int(np.ptp(psi, axis=1).max()) // self.denominator)
        wrong = np.empty(len(near.case), np.bool_)
        _find_wrong.sized(near.option_count)(near.options, psi, self.denominator, wrong)
        return np.bincount(cases.places(near)[near.case[wrong]], minlength=len(cases))


def stored_rule(kind: Kind, evidence: Mapping[str, Any]) -> Rule:
    """From a certificate's learner."""
    if evidence.get("type") != "psi":
        return Rule.stored(kind, evidence)
    table = {tuple(key): values for key, values in evidence["table"]}
    return Psi(kind, table, denominator=evidence["denominator"])
