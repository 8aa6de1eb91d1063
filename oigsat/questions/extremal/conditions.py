"""Conditions on a class, the bounds that they amount to, and the measuring of a class."""

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.errors import InputError, LimitError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.job import Info, info
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.support.bounds import Bounds
from oigsat.support.limits import capped_power
from oigsat.support.notation import exact_number

MAX_LABELLINGS = 4096

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


@dataclass(frozen=True)
class Condition:
    quantity: str
    comparison: str
    value: Fraction

    @classmethod
    def of(cls, text: str) -> Self:
        """
        >>> str(Condition.of("alpha > 1.25"))
        'alpha>5/4'
        """
        match = re.fullmatch(r"([a-z]+) *([<>]=?|=) *([0-9./]+)", str(text).strip())
        if not match:
            raise InputError(f"--where takes a condition such as 'ds<=2', not {str(text)[:60]!r}")
        value = exact_number(match[3], "a condition")
        if max(value.as_integer_ratio()) >= 10**100:
            raise InputError("the number in a condition may have at most 100 digits")
        return cls(match[1], match[2], value)

    def __str__(self) -> str:
        return f"{self.quantity}{self.comparison}{self.value}"


@dataclass(frozen=True)
class Classes:
    """The classes on these points and labels that meet the conditions. None of them is empty.

    A labelling goes by its number in lexicographic order.
    """

    points: int
    labels: int
    list_size: int = 1
    where: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, points: Any, labels: Any, list_size: int, where: str | Iterable[str]) -> Self:
        for option, count, least in (("--points", points, 1), ("--labels", labels, 2)):
            if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < least:
                raise InputError(f"{option} takes a whole number, {least} or more, not {count!r}")
        if capped_power(int(labels), int(points)) > MAX_LABELLINGS:
            raise LimitError(
                f"the question is too large: no option allows over {MAX_LABELLINGS:,} labellings"
            )
        classes = cls(int(points), int(labels), Setting(list_size=list_size).list_size)
        return classes.given(*map(Condition.of, [where] if isinstance(where, str) else where))

    def given(self, *conditions: Condition) -> Self:
        for condition in conditions:
            self.require_known(condition.quantity)
        return replace(self, where=(*self.where, *conditions))

    def require_known(self, quantity: str) -> None:
        if quantity not in QUANTITIES:
            raise InputError(f"unknown quantity {quantity[:40]!r}; use {', '.join(QUANTITIES)}")
        QUANTITIES[quantity].encoded_as(self)

    @property
    def count(self) -> int:
        """The number of labellings."""
        return int(self.labels**self.points)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.labels,) * self.points

    def nearest(self, quantity: str, comparison: str, value: Fraction) -> Fraction:
        """The closest number on that side of ``value`` whose denominator the quantity can have."""
        sign = -1 if ">" in comparison else 1
        whole = math.floor if "=" in comparison else lambda number: math.ceil(number) - 1
        sizes = range(1, 2 if QUANTITIES[quantity].is_whole else self.count + 1)
        return sign * max(Fraction(whole(sign * value * size), size) for size in sizes)

    def bounds(self, side: str) -> dict[str, Fraction]:
        """What the conditions demand beyond ``extremes``: from above for "<", below for ">"."""
        sign, found = (1 if side == "<" else -1), dict[str, Fraction]()
        for condition in self.where:
            quantity = QUANTITIES[condition.quantity].encoded_as(self)
            extreme, comparison = (
                QUANTITIES[quantity].extremes(self)[side == "<"],
                condition.comparison,
            )
            if comparison[0] not in (side, "="):
                continue
            bound = self.nearest(quantity, side + "=" * ("=" in comparison), condition.value)
            if sign * bound < sign * found.get(quantity, extreme):
                found[quantity] = bound
        return dict(sorted(found.items()))

    def member(self, labellings: Iterable[int]) -> "Member":
        return Member(self, tuple(sorted(set(map(int, labellings)))))

    def to_json(self) -> dict[str, Any]:
        sizes = {"points": self.points, "labels": self.labels, "list_size": self.list_size}
        return {"kind": "extremal", **sizes, "where": list(map(str, self.where))}


@dataclass(frozen=True)
class Member:
    """A class, as ``solve`` and ``info`` measure it. They know nothing of the encoding."""

    classes: Classes
    labellings: tuple[int, ...]
    _measured: dict[str, Fraction] = field(default_factory=dict, compare=False)

    @cached_property
    def hypotheses(self) -> HypothesisClass:
        rows = np.column_stack(np.unravel_index(self.labellings, self.classes.shape))
        return from_codes(rows, [str(label) for label in range(self.classes.labels)])

    @cached_property
    def dimensions(self) -> Info:
        return info(self.hypotheses, time_limit=None, list_size=self.classes.list_size)

    def optimum(self, acyclic: bool) -> Bounds[Orientation[Graph]]:
        """Fractional unless acyclic. The graph's vertices are the labellings, in order."""
        setting = Setting(fractional=not acyclic, acyclic=acyclic, list_size=self.classes.list_size)
        graph = build_graph(self.hypotheses, self.hypotheses.sample_indices(None), setting)
        return flow.optimize(graph, setting)

    def __getitem__(self, quantity: str) -> Fraction:
        if quantity not in self._measured:
            self._measured[quantity] = Fraction(QUANTITIES[quantity].measure(self))
        return self._measured[quantity]

    def broken(self) -> Condition | None:
        """A condition that the class does not meet."""
        where = self.classes.where
        return next(
            (c for c in where if not _COMPARISONS[c.comparison](self[c.quantity], c.value)), None
        )
