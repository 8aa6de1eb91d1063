"""Conditions on a class, the bounds that they amount to, and the measuring of a class."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.load import Source
from oigsat.errors import InputError
from oigsat.graphs.setting import Setting
from oigsat.questions.extremal.groups import Generator
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.universe import Universe
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.notation import exact_number

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


@dataclass(frozen=True)
class Condition:
    """``value`` is a number, or the name of another quantity."""

    quantity: str
    comparison: str
    value: Fraction | str

    @classmethod
    def of(cls, text: str) -> Self:
        """
        >>> str(Condition.of("alpha > 1.25"))
        'alpha>5/4'
        """
        match = re.fullmatch(r"([a-z]+) *([<>]=?|=) *([0-9./]+|[a-z]+)", str(text).strip())
        if not match:
            raise InputError(f"--where takes a condition such as 'ds<=2', not {str(text)[:60]!r}")
        if match[3].isalpha():
            return cls(*match.groups())
        value = exact_number(match[3], "a condition")
        if max(value.as_integer_ratio()) >= 10**100:
            raise InputError("the number in a condition may have at most 100 digits")
        return cls(match[1], match[2], value)

    def __str__(self) -> str:
        return f"{self.quantity}{self.comparison}{self.value}"


class Comparison(NamedTuple):
    """One quantity is at least another plus the ``gap``."""

    greater: str
    smaller: str
    gap: int


def _fraction_below(value: Fraction, most: int, strictly: bool) -> Fraction:
    """The greatest one with a denominator up to ``most``."""
    near = value.limit_denominator(most)
    if near < value or (near == value and not strictly):
        return near
    # Its neighbour in the Farey sequence.
    a, b = near.as_integer_ratio()
    under = most - (most - pow(a, -1, b)) % b
    return Fraction((a * under - 1) // b, under)


@dataclass(frozen=True)
class Classes:
    """The classes of a universe that meet the conditions. None of them is empty."""

    universe: Universe
    where: tuple[Condition, ...] = ()

    @classmethod
    def of(
        cls,
        points: Any,
        labels: Any,
        list_size: int,
        where: str | Iterable[str],
        within: Source | None = None,
        invariant: Generator | Iterable[Generator] = (),
        as_written: bool = False,
    ) -> Self:
        list_size = Setting(list_size=list_size).list_size
        classes = cls(Universe.of(points, labels, list_size, within, invariant, as_written))
        return classes.given(*map(Condition.of, [where] if isinstance(where, str) else where))

    def given(self, *conditions: Condition) -> Self:
        for condition in conditions:
            self.require_known(condition.quantity)
            if isinstance(other := condition.value, str):
                self.require_known(other)
                if not (QUANTITIES[other].is_whole and QUANTITIES[condition.quantity].is_whole):
                    raise InputError(f"{condition}: alpha is compared only with a number")
                if other == condition.quantity:
                    raise InputError(f"{condition} compares a quantity with itself")
        return replace(self, where=(*self.where, *conditions))

    def require_known(self, quantity: str) -> None:
        if quantity not in QUANTITIES:
            raise InputError(f"unknown quantity {quantity[:40]!r}; use {', '.join(QUANTITIES)}")
        QUANTITIES[quantity].encoded_as(self.universe)

    @property
    def points(self) -> int:
        return self.universe.points

    @property
    def labels(self) -> int:
        return self.universe.labels

    @property
    def list_size(self) -> int:
        return self.universe.list_size

    def nearest(self, quantity: str, comparison: str, value: Fraction) -> Fraction:
        """The closest number on that side of ``value`` whose denominator the quantity can have."""
        sign = -1 if ">" in comparison else 1
        most = 1 if QUANTITIES[quantity].is_whole else self.universe.count
        return sign * _fraction_below(sign * value, most, strictly="=" not in comparison)

    @property
    def comparisons(self) -> list[Comparison]:
        found = []
        for condition in self.where:
            if isinstance(condition.value, str):
                pair = condition.quantity, condition.value
                left, right = (QUANTITIES[name].encoded_as(self.universe) for name in pair)
                gap = 0 if "=" in condition.comparison else 1
                if condition.comparison[0] in ">=":
                    found.append(Comparison(left, right, gap))
                if condition.comparison[0] in "<=":
                    found.append(Comparison(right, left, gap))
        return found

    def extreme(self, quantity: str, highest: bool) -> Fraction:
        extremes = QUANTITIES[quantity].extremes(self.universe)
        return extremes.highest if highest else extremes.lowest

    def bounds(self, side: str) -> dict[str, Fraction]:
        """What the conditions demand beyond ``extremes``: from above for "<", below for ">"."""
        found = dict[str, Fraction]()
        for condition in self.where:
            if condition.comparison[0] not in (side, "=") or isinstance(condition.value, str):
                continue
            quantity = QUANTITIES[condition.quantity].encoded_as(self.universe)
            comparison = f"{side}=" if "=" in condition.comparison else side
            bound = self.nearest(quantity, comparison, condition.value)
            if _COMPARISONS[side](bound, found.get(quantity, self.extreme(quantity, side == "<"))):
                found[quantity] = bound
        return dict(sorted(found.items()))

    def member(self, labellings: Iterable[int]) -> "Member":
        return Member(self, tuple(sorted(set(map(int, labellings)))))

    def to_json(self) -> dict[str, Any]:
        return {"kind": "extremal", **self.universe.to_json(), "where": list(map(str, self.where))}


@dataclass(frozen=True)
class Member:
    """A class of the universe. It remembers the quantities that have been measured."""

    classes: Classes
    labellings: tuple[int, ...]
    _measured: dict[str, Fraction] = field(default_factory=dict, compare=False)

    @cached_property
    def hypotheses(self) -> HypothesisClass:
        return self.classes.universe.hypotheses(self.labellings)

    def on(self, points: tuple[int, ...]) -> "Member":
        """Its projection."""
        rows = from_codes(self.hypotheses.columns[list(points)].T, self.hypotheses.labels)
        return Classes.of(None, None, self.classes.list_size, (), rows).member(range(len(rows)))

    def measure(self, quantity: str, deadline: Deadline = NEVER) -> Fraction:
        if quantity not in self._measured:
            value = QUANTITIES[quantity].measure(self.hypotheses, self.classes.list_size, deadline)
            if value is None:
                raise OutOfTime
            self._measured[quantity] = Fraction(value)
        return self._measured[quantity]

    def broken(self, deadline: Deadline = NEVER) -> Condition | None:
        """A condition that the class does not meet."""
        for each in self.classes.where:
            other = each.value
            value = self.measure(other, deadline) if isinstance(other, str) else other
            if not _COMPARISONS[each.comparison](self.measure(each.quantity, deadline), value):
                return each
        return None
