"""Conditions on a class, the bounds that they amount to, and the measuring of a class."""

import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.load import Source
from oigsat.classes.renamings import Generator
from oigsat.errors import InputError
from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.measures import MEASURES
from oigsat.questions.extremal.own import Own, Test, name_of, passes
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.spelling import Constraint, Sum, own_conditions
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
_MIRRORED = str.maketrans("<>", "><")
_NUMBER = "[0-9./]+"
_SIDE = re.compile(
    rf"(?:(?P<times>{_NUMBER}) *\* *)?(?P<name>[a-z]+)"
    rf"(?: *(?P<scaled>[*/]) *(?P<by>[0-9.]+))?(?: *(?P<sign>[-+]) *(?P<plus>{_NUMBER}))?"
)

Given = str | Constraint | Test
Where = Given | Iterable["Where"]
Files = str | PathLike[str] | Iterable[str | PathLike[str]]


def _side(text: str) -> tuple[Fraction, str | None, Fraction] | None:
    """The factor, the quantity and the constant of one side of a condition."""
    if re.fullmatch(_NUMBER, text):
        return Fraction(1), None, exact_number(text, "a condition")
    if not (match := _SIDE.fullmatch(text)):
        return None
    times, by = (exact_number(match[key] or 1, "a condition") for key in ("times", "by"))
    if not (times and by):
        raise InputError("a factor in a condition must be above 0")
    plus = exact_number(match["plus"] or 0, "a condition")
    factor = times / by if match["scaled"] == "/" else times * by
    return factor, match["name"], -plus if match["sign"] == "-" else plus


@dataclass(frozen=True)
class Condition:
    """``value`` is a number; or another quantity, times ``factor`` and plus ``constant``."""

    quantity: str
    comparison: str
    value: Fraction | str
    factor: Fraction = Fraction(1)
    constant: Fraction = Fraction(0)

    @classmethod
    def of(cls, text: str) -> Self:
        """
        >>> str(Condition.of("alpha > 1.25")), str(Condition.of("2*alpha <= ds - 1"))
        ('alpha>5/4', 'alpha<=1/2*ds-1/2')
        """
        parts = [part.strip() for part in re.split("([<>]=?|=)", text)]
        left, right = map(_side, parts[::2]) if len(parts) == 3 else (None, None)
        if left is None or right is None or not (left[1] or right[1]):
            raise InputError(
                f"--where takes a condition such as 'ds<=2' or 'rtd>2*vc+1', not {text[:60]!r}"
            )
        comparison = parts[1]
        if left[1] is None:
            left, right, comparison = right, left, comparison.translate(_MIRRORED)
        factor, constant = right[0] / left[0], (right[2] - left[2]) / left[0]
        if max(map(abs, (*factor.as_integer_ratio(), *constant.as_integer_ratio()))) >= 10**100:
            raise InputError("the number in a condition may have at most 100 digits")
        if right[1] is not None:
            return cls(str(left[1]), comparison, right[1], factor, constant)
        if constant < 0:
            raise InputError(f"{text[:60]!r} compares {left[1]} with a negative number")
        return cls(str(left[1]), comparison, constant)

    @property
    def quantities(self) -> tuple[str, ...]:
        return (self.quantity, self.value) if isinstance(self.value, str) else (self.quantity,)

    def __str__(self) -> str:
        times = "" if self.factor == 1 else f"{self.factor}*"
        plus = f"+{self.constant}" if self.constant > 0 else str(self.constant or "")
        return f"{self.quantity}{self.comparison}{times}{self.value}{plus}"


class Comparison(NamedTuple):
    """One quantity is above, or unless ``strict`` equal to, ``factor`` · another + ``constant``."""

    greater: str
    smaller: str
    factor: Fraction
    constant: Fraction
    strict: bool


def _flattened(where: Where) -> Iterator[Given]:
    if isinstance(where, str | Constraint) or callable(where):
        yield where
    elif isinstance(where, Iterable) and not isinstance(where, bytes):
        for each in where:
            yield from _flattened(each)
    elif isinstance(where, Sum):
        raise InputError("a sum of rows is no condition until it is compared with something")
    else:
        raise InputError(f"where takes texts, constraints and functions, not {where!r:.60}")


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
    """The classes of a universe that meet the conditions. None of them is empty.

    Without ``symmetry_breaking`` the formula has a solution for each of them.
    """

    universe: Universe
    where: tuple[Condition, ...] = ()
    own: Own = field(default_factory=Own)
    symmetry_breaking: bool = True

    @classmethod
    def of(
        cls,
        points: Any,
        labels: Any,
        list_size: int,
        where: Where,
        within: Source | None = None,
        invariant: Generator | Iterable[Generator] = (),
        as_written: bool = False,
        clauses: Files = (),
        symmetry_breaking: bool = True,
    ) -> Self:
        list_size = Setting(list_size=list_size).list_size
        universe = Universe.of(points, labels, list_size, within, invariant, as_written)
        given = list(_flattened(where))
        constraints = [each for each in given if isinstance(each, Constraint)]
        files = [clauses] if isinstance(clauses, str | PathLike) else list(clauses)
        own = own_conditions(universe, constraints, files, [e for e in given if callable(e)])
        # A function may tell any two classes apart.
        classes = cls(universe, (), own, bool(symmetry_breaking) and not own.tests)
        return classes.given(*(Condition.of(each) for each in given if isinstance(each, str)))

    def given(self, *conditions: Condition) -> Self:
        for condition in conditions:
            for quantity in condition.quantities:
                self.require_known(quantity)
            if condition.value == condition.quantity:
                raise InputError(f"{condition} compares a quantity with itself")
        return replace(self, where=(*self.where, *conditions))

    @property
    def is_lopsided(self) -> bool:
        """Whether a subclass or a renaming of a class may not stand in for it."""
        return bool(self.own) or not self.symmetry_breaking

    @property
    def quantities(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.where for name in each.quantities))

    @property
    def measures(self) -> list[str]:
        return [name for name in self.quantities if name in MEASURES]

    @property
    def in_words(self) -> str:
        return " and ".join([*map(str, self.where), *self.own.phrases])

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
                factor, constant = condition.factor, condition.constant
                strict = "=" not in condition.comparison
                if condition.comparison[0] in ">=":
                    found.append(Comparison(left, right, factor, constant, strict))
                if condition.comparison[0] in "<=":
                    found.append(Comparison(right, left, 1 / factor, -constant / factor, strict))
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

    @property
    def demands(self) -> int:
        """How many lower bounds and comparisons there are. A subclass may fail each of them."""
        return len(self.bounds(">")) + len(self.comparisons)

    def member(self, labellings: Iterable[int]) -> "Member":
        return Member(self, tuple(sorted(set(map(int, labellings)))))

    def to_json(self) -> dict[str, Any]:
        stored = {
            "kind": "extremal",
            **self.universe.to_json(),
            "where": list(map(str, self.where)),
        }
        unbroken = {} if self.symmetry_breaking else {"symmetry_breaking": False}
        return stored | self.own.to_json() | unbroken


@dataclass(frozen=True)
class Member:
    """A class of the universe. It remembers what has been measured and tested."""

    classes: Classes
    labellings: tuple[int, ...]
    _measured: dict[str, Fraction] = field(default_factory=dict, compare=False)
    _passed: dict[int, bool] = field(default_factory=dict, compare=False)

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

    def broken(self, deadline: Deadline = NEVER) -> str | None:
        """A condition that the class does not meet."""
        if not self.classes.own.allows(self.labellings):
            return "a constraint on its rows"
        for each in self.classes.where:
            value = each.value
            if isinstance(value, str):
                value = each.factor * self.measure(value, deadline) + each.constant
            if not _COMPARISONS[each.comparison](self.measure(each.quantity, deadline), value):
                return str(each)
        return self.failed_test()

    def failed_test(self) -> str | None:
        for number, test in enumerate(self.classes.own.tests):
            if number not in self._passed:
                self._passed[number] = passes(test, self.hypotheses)
            if not self._passed[number]:
                return name_of(test)
        return None
