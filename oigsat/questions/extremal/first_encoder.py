"""Encoder 1, which nothing writes any more. Stored exports and proofs that name it need it.

It differs from today's encoder only in what it lacks.
"""

from dataclasses import dataclass

from oigsat.errors import InputError
from oigsat.questions.extremal.encoding import Encoding
from oigsat.questions.extremal.implied import RANGE, Lemmas, Limits
from oigsat.questions.extremal.layout import Row
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.question import Existence
from oigsat.support.arrays import Ints

_MOST_ROWS = 4096


class _FirstEncoding(Encoding):
    @property
    def lemmas(self) -> Lemmas:
        lower, upper = self.classes.bounds(">"), self.classes.bounds("<")
        for name in upper | lower:
            lowest, highest = QUANTITIES[name].extremes(self.universe)
            if lower.get(name, lowest) > upper.get(name, highest):
                return (RANGE,)
        return ()

    def _is_contradictory(self) -> bool:
        return bool(self.lemmas)

    def _upper_bounds(self) -> Limits:
        return self.classes.bounds("<")

    def defers(self, is_large: bool) -> bool:
        return False

    def shadow(self, points: Row) -> Ints:
        return self._new_shadow(points)


@dataclass(frozen=True)
class FirstExistence(Existence):
    encoder, encoding_type = 1, _FirstEncoding

    def __post_init__(self) -> None:
        universe = self.classes.universe
        is_later = self.classes.comparisons or self.classes.measures or self.classes.is_lopsided
        if not universe.is_plain or universe.count > _MOST_ROWS or is_later:
            raise InputError("the encoder does not fit the question")


BY_ENCODER = {each.encoder: each for each in (FirstExistence, Existence)}
