"""A regularizer that is added to the training loss (the paper's Definitions 2.3, 5.3 and 5.7)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

import numpy as np

from oigsat.problem import pools
from oigsat.problem.cases import Cases, Key
from oigsat.problem.layout import Layout
from oigsat.problem.rules import Rule, Scorer
from oigsat.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class Psi(Rule):
    """Under each key, ψ of every hypothesis as a numerator. Ties count against it."""

    denominator: int = field(kw_only=True)

    @classmethod
    def of_levels(cls, layout: Layout, values: Mapping[Key, Floats], level: Fraction) -> Self:
        """The ψ that compares as these numbers do, if 1 among them is a mean loss of ``level``.

        Only their whole parts and the order of their fractional parts matter.
        """
        rows = np.array(list(values.values()))
        rank = (rows % 1).argsort(kind="stable").argsort()
        numerators = rows.astype(np.int64) * rows.shape[1] + rank
        numerators -= numerators.min(axis=1, keepdims=True)
        return cls._in_lowest_terms(layout, list(values), numerators, level / rows.shape[1])

    @classmethod
    def with_ties(cls, layout: Layout, keys: list[Key], rows: Floats, level: Fraction) -> Self:
        """The same from a row for each key, in which equal numbers stay equal, even across keys."""
        parts, rank = np.unique(rows % 1, return_inverse=True)
        numerators = rows.astype(np.int64) * len(parts) + rank.reshape(rows.shape)
        return cls._in_lowest_terms(layout, keys, numerators - numerators.min(), level / len(parts))

    @classmethod
    def _in_lowest_terms(cls, layout: Layout, keys: list[Key], rows: Ints, unit: Fraction) -> Self:
        common = int(np.gcd.reduce(rows, axis=None)) or 1
        step = unit * common
        whole = ((rows // common).astype(object) * step.numerator).tolist()
        return cls(layout, dict(zip(keys, whole, strict=True)), denominator=step.denominator)

    def to_json(self) -> dict[str, Any]:
        table = [[list(key), listed] for key, listed in sorted(self.table.items())]
        return {"type": "psi", "table": table, "denominator": self.denominator}

    def values(self, key: Key) -> list[Fraction]:
        return [Fraction(each, self.denominator) for each in self.table[key]]

    def ranked(self, key: Key, members: list[int], loss: list[Fraction]) -> list[int]:
        psi = self.values(key)
        return sorted(members, key=lambda h: loss[h] + psi[h])

    def _scales(self, cases: Cases) -> tuple[int, int]:
        """Whole numbers for one numerator of ψ and for one step of training loss, to scale."""
        step = Fraction(cases.scoring.step)
        return max(cases.n - 1, 1) * step.denominator, self.denominator * step.numerator

    def contest(self, cases: Cases) -> Cases:
        of_psi, of_loss = self._scales(cases)
        spread = max(max(own) - min(own) for own in self.table.values())
        return pools.by_score(cases, spread * of_psi // of_loss)

    def _scorer(self, cases: Cases) -> Scorer:
        of_psi, of_loss = self._scales(cases)
        largest = max(map(max, self.table.values())) * of_psi + of_psi
        largest += of_loss * cases.n * (cases.scoring.largest_loss + 1)
        dtype = np.int64 if largest < 2**62 else object
        psi = np.array([self.table[key] for key in self.layout.keys(cases)], dtype) * of_psi

        def score(key: Ints, member: Ints, loss: Ints) -> Ints:
            return np.asarray(psi[key, member] + loss.astype(dtype) * of_loss)

        return score
