"""What ``risk`` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from oigsat.errors import InputError
from oigsat.questions.learners.base import Learner
from oigsat.support.result import UNDECIDED, Result, exact
from oigsat.support.table import Cell, Table

Status = Literal["exact", "within tolerance", "numerical", "unknown"]

# Text has room for a fraction of this many characters, and for this many of the hardest tasks.
_LONGEST, _TASKS_SHOWN = 100, 6
_DIGITS = 6


def decimal(value: Fraction, rounding: str = ROUND_HALF_EVEN, digits: int = _DIGITS) -> str:
    """
    >>> decimal(Fraction(2, 3)), decimal(Fraction(2, 3), ROUND_FLOOR), decimal(Fraction(1, 4))
    ('0.666667', '0.666666', '0.25')
    """
    context = Context(digits, rounding)
    return format(context.divide(Decimal(value.numerator), Decimal(value.denominator)), "g")


@dataclass(frozen=True)
class HardTask:
    """``distribution`` gives the chance of each (point, label). ``weight`` is the task's own."""

    weight: Fraction
    target: str | None
    distribution: dict[tuple[str, str], Fraction]

    def to_json(self) -> dict[str, Any]:
        examples = [[*example, str(chance)] for example, chance in self.distribution.items()]
        return {"weight": str(self.weight), "target": self.target, "distribution": examples}

    def __str__(self) -> str:
        chances = (f"{x}={y} {decimal(p, digits=3)}" for (x, y), p in self.distribution.items())
        target = "" if self.target is None else f"target {self.target}, "
        return f"weight {decimal(self.weight, digits=3)}: {target}{', '.join(chances)}"


@dataclass(frozen=True)
class RiskRow:
    """The risk of one learner, or the least of one kind, at one training size; or bounds on it.

    ``transductive`` is the optimal leave-one-out error rate on m + 1 points, where it was found.
    """

    name: str
    m: int
    status: Status
    lower: Fraction
    upper: Fraction
    lower_from: str
    upper_from: str
    transductive: Fraction | None
    _hardest: Callable[[], tuple[HardTask, ...]] = field(repr=False, compare=False)
    _learner: Callable[[], Learner] | None = field(repr=False, compare=False)

    @property
    def risk(self) -> Fraction | None:
        return self.lower if self.lower == self.upper else None

    @cached_property
    def hardest(self) -> tuple[HardTask, ...]:
        """The worst task of a given learner; for a kind, the prior that bounds it from below."""
        return self._hardest()

    @cached_property
    def learner(self) -> Learner | None:
        """For a kind, the learner that has the risk ``upper``."""
        return self._learner() if self._learner else None

    def _number(self, value: Fraction | None) -> Any:
        return float(value) if value is not None and self.status == "numerical" else exact(value)

    def to_json(self, is_any: bool) -> dict[str, Any]:
        numbers = {key: self._number(getattr(self, key)) for key in ("lower", "upper", "risk")}
        stored = {"learner": self.name, "m": self.m, "status": self.status, **numbers}
        stored |= {"lower_from": self.lower_from, "upper_from": self.upper_from}
        if is_any:
            stored["transductive"] = exact(self.transductive)
            stored["hardest"] = [task.to_json() for task in self.hardest]
        return stored

    def _decimals(self) -> str:
        """Bounds are rounded outward, with the digits that it takes to tell them apart."""
        if self.risk is not None:
            return decimal(self.risk)
        digits = _DIGITS
        while digits < 15 and decimal(self.lower, digits=digits) == decimal(
            self.upper, digits=digits
        ):
            digits += 1
        lower = decimal(self.lower, ROUND_FLOOR, digits)
        return f"{lower} to {decimal(self.upper, ROUND_CEILING, digits)}"

    def _fraction(self) -> str:
        if self.status != "exact":
            return self.status
        text = str(self.risk)
        return text if len(text) <= _LONGEST else f"{len(text):,} characters; see --json"


@dataclass(frozen=True)
class RiskComplexity:
    """Bounds on the least m from which the risk is never above ε. ``upper`` may be unknown."""

    name: str
    lower: int
    upper: int | None

    @property
    def value(self) -> int | None:
        return self.lower if self.lower == self.upper else None

    def to_json(self) -> dict[str, Any]:
        return {"learner": self.name, "lower": self.lower, "upper": self.upper, "value": self.value}

    def __str__(self) -> str:
        if self.value is not None:
            return f"{self.name}: m = {self.value}"
        if self.upper is None:
            return f"{self.name}: m is at least {self.lower}"
        return f"{self.name}: m is from {self.lower} to {self.upper}"


@dataclass(frozen=True)
class Risk(Result):
    """A row for each learner and training size. ``risk``, ``lower``, ``upper``, ``hardest`` and
    ``learner`` are those of the one row, if there is only one.
    """

    results: tuple[RiskRow, ...]
    epsilon: Fraction | None
    sample_complexity: tuple[RiskComplexity, ...]
    _measure: str = field(repr=False)
    _scope: str = field(repr=False)
    _is_any: bool = field(repr=False)

    @property
    def status(self) -> Status:
        if self.epsilon is not None and any(each.value is None for each in self.sample_complexity):
            return "unknown"
        found = {row.status for row in self.results}
        order: tuple[Status, ...] = ("unknown", "numerical", "within tolerance")
        return next((status for status in order if status in found), "exact")

    @property
    def exit_status(self) -> int:
        return UNDECIDED if self.status == "unknown" else 0

    @property
    def _says_something(self) -> bool:
        return any(row.status != "unknown" or row.lower > 0 for row in self.results)

    def row(self, learner: str | None = None, m: int | None = None) -> RiskRow:
        """The one row of this learner at this size. What there is only one of needs no naming."""
        rows = [row for row in self.results if learner in (None, row.name) and m in (None, row.m)]
        if len(rows) != 1:
            raise InputError(f"{len(rows)} rows match; name one learner and one m with row()")
        return rows[0]

    @property
    def risk(self) -> Fraction | None:
        return self.row().risk

    @property
    def lower(self) -> Fraction:
        return self.row().lower

    @property
    def upper(self) -> Fraction:
        return self.row().upper

    @property
    def hardest(self) -> tuple[HardTask, ...]:
        return self.row().hardest

    @property
    def learner(self) -> Learner | None:
        return self.row().learner

    def _series(self) -> dict[str, list[tuple[int, Fraction, Fraction]]]:
        """For a plot, in which a narrow interval is a point."""
        curves: dict[str, list[tuple[int, Fraction, Fraction]]] = {}
        for row in self.results:
            lower = row.lower if row.status == "unknown" else row.upper
            curves.setdefault(row.name, []).append((row.m, lower, row.upper))
        if rates := {
            row.m: row.transductive for row in self.results if row.transductive is not None
        }:
            curves["transductive"] = [(m, rate, rate) for m, rate in sorted(rates.items())]
        return curves

    def _json_fields(self) -> dict[str, Any]:
        stored = {
            "status": self.status,
            "results": [row.to_json(self._is_any) for row in self.results],
        }
        if self.epsilon is None:
            return stored
        complexities = [each.to_json() for each in self.sample_complexity]
        return stored | {"epsilon": str(self.epsilon), "sample_complexity": complexities}

    def _summary(self) -> list[str]:
        lines = [f"{self._measure}, {self._scope}"]
        if self.epsilon is not None:
            lines.append(f"the size from which it is at most {self.epsilon}:")
            lines += [f"  {each}" for each in self.sample_complexity]
        if self._is_any and len(self.results) == 1 and (tasks := self.hardest):
            heaviest = sorted(tasks, key=lambda task: -task.weight)
            lines += [
                "the hardest tasks found:",
                *(f"  {task}" for task in heaviest[:_TASKS_SHOWN]),
            ]
            if len(tasks) > _TASKS_SHOWN:
                lines.append(f"  and {len(tasks) - _TASKS_SHOWN} more, which --json lists")
        return lines

    def _with_rate(
        self, header: tuple[str, ...], cells: Callable[[RiskRow], tuple[Cell, ...]]
    ) -> Table:
        if not self._is_any:
            return Table(header, tuple(map(cells, self.results)))
        rows = tuple((*cells(row), row.transductive) for row in self.results)
        return Table((*header, "transductive"), rows)

    def _details(self) -> Table:
        header = "learner", "m", "risk", "exactly"
        return self._with_rate(
            header, lambda row: (row.name, row.m, row._decimals(), row._fraction())
        )

    def table(self) -> Table:
        def cells(row: RiskRow) -> tuple[Cell, ...]:
            rounded = None if row.risk is None else float(row.risk)
            if row.status == "numerical":
                return row.name, row.m, row.status, float(row.lower), float(row.upper), rounded
            return row.name, row.m, row.status, row.lower, row.upper, rounded

        return self._with_rate(("learner", "m", "status", "lower", "upper", "decimal"), cells)
