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
from oigsat.questions.dimensions.job import info
from oigsat.support.bounds import Bounds
from oigsat.support.limits import capped_power
from oigsat.support.notation import exact_number

QUANTITIES = ("size", "vc", "natarajan", "ds", "alpha", "acyclic")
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
        if quantity == "vc" and (self.labels, self.list_size) != (2, 1):
            raise InputError("vc is for two labels and no lists; use natarajan or ds")

    @property
    def count(self) -> int:
        """The number of labellings."""
        return int(self.labels**self.points)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.labels,) * self.points

    def extremes(self, quantity: str) -> tuple[Fraction, Fraction]:
        """The values for one labelling, and for all of them."""
        if quantity == "size":
            return Fraction(1), Fraction(self.count)
        spare = max(self.labels - self.list_size, 0)
        share = Fraction(spare, self.labels) if quantity == "alpha" else Fraction(spare > 0)
        return Fraction(0), self.points * share

    def nearest(self, quantity: str, comparison: str, value: Fraction) -> Fraction:
        """The closest number on that side of ``value`` whose denominator the quantity can have."""
        sign = -1 if ">" in comparison else 1
        whole = math.floor if "=" in comparison else lambda number: math.ceil(number) - 1
        sizes = range(1, self.count + 1 if quantity == "alpha" else 2)
        return sign * max(Fraction(whole(sign * value * size), size) for size in sizes)

    def bounds(self, side: str) -> dict[str, Fraction]:
        """What the conditions demand beyond ``extremes``: from above for "<", below for ">"."""
        sign, found = (1 if side == "<" else -1), dict[str, Fraction]()
        for condition in self.where:
            quantity, comparison = condition.quantity, condition.comparison
            if comparison[0] not in (side, "="):
                continue
            # With one label to spare, the only pseudo-cube is the cube.
            if quantity in ("vc", "ds") and self.labels == self.list_size + 1:
                quantity = "natarajan"
            bound = self.nearest(quantity, side + "=" * ("=" in comparison), condition.value)
            if sign * bound < sign * found.get(quantity, self.extremes(quantity)[side == "<"]):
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

    def optimum(self, quantity: str) -> Bounds[Orientation[Graph]]:
        """For ``alpha`` or ``acyclic``. The graph's vertices are the labellings, in order."""
        acyclic, size = quantity == "acyclic", self.classes.list_size
        setting = Setting(fractional=not acyclic, acyclic=acyclic, list_size=size)
        graph = build_graph(self.hypotheses, self.hypotheses.sample_indices(None), setting)
        return flow.optimize(graph, setting)

    def __getitem__(self, quantity: str) -> Fraction:
        if quantity == "size":
            return Fraction(len(self.hypotheses))
        if quantity not in self._measured:
            if quantity in ("alpha", "acyclic"):
                self._measured[quantity] = self.optimum(quantity).lower
            else:
                found = info(self.hypotheses, time_limit=None, list_size=self.classes.list_size)
                natarajan, ds = Fraction(found.natarajan.lower), Fraction(found.ds.lower)
                self._measured.update(vc=natarajan, natarajan=natarajan, ds=ds)
        return self._measured[quantity]

    def broken(self) -> Condition | None:
        """A condition that the class does not meet."""
        where = self.classes.where
        return next(
            (c for c in where if not _COMPARISONS[c.comparison](self[c.quantity], c.value)), None
        )
