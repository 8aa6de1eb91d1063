"""What ``hall`` and ``check -n`` return."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from typing import Any, Literal, Self

from oigsat.questions.hall.growth import REPEATED_POINT
from oigsat.support.bounds import Bounded, Counted, Least, Verdict
from oigsat.support.result import Result, exact
from oigsat.support.table import Cell, Table


@dataclass(frozen=True)
class HallRow(Bounded, Least):
    """The Hall complexity at one n, or bounds on it. ``sample`` needs at least ``lower``."""

    n: int
    upper: Fraction = field(kw_only=True)
    samples_solved: int
    bounds_computed: int
    upper_rests_on: tuple[str, ...]
    # How often the sample has each of its points.
    _copies: dict[str, int] = field(repr=False, hash=False)

    @property
    def sample(self) -> tuple[str, ...]:
        return tuple(chain.from_iterable([point] * k for point, k in self._copies.items()))

    @property
    def status(self) -> Literal["optimal", "unknown"]:
        return "unknown" if self.alpha is None else "optimal"

    @property
    def error_rate(self) -> Fraction | None:
        return None if self.alpha is None else self.alpha / self.n

    def _bounds_json(self) -> dict[str, Any]:
        return {
            "n": self.n,
            **super()._bounds_json(),
            "sample": list(self.sample),
            "samples_solved": self.samples_solved,
            "bounds_computed": self.bounds_computed,
            "upper_rests_on": list(self.upper_rests_on),
        }

    def verdict(self, alpha: Fraction | int) -> Verdict:
        return "holds" if self.upper <= alpha else "fails" if self.lower > alpha else "unknown"

    def _sample_text(self) -> str:
        return ", ".join(point if k == 1 else f"{point} ×{k}" for point, k in self._copies.items())


def rules_of(rows: Iterable[HallRow]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(rule for row in rows for rule in row.upper_rests_on))


@dataclass(frozen=True)
class SampleComplexity(Counted):
    """The least m such that the error rate is below ``epsilon`` at every n from m on."""

    epsilon: Fraction
    lower: int
    upper: int
    upper_rests_on: tuple[str, ...]
    lower_from: str


@dataclass(frozen=True)
class Largest(Bounded, Least):
    """The largest Hall complexity over all sizes. Size ``n`` reaches ``lower``."""

    n: int
    n_is_least: bool
    upper_rests_on: tuple[str, ...]

    @property
    def status(self) -> Literal["optimal", "unknown"]:
        return "optimal" if self.alpha is not None and self.n_is_least else "unknown"

    def __str__(self) -> str:
        if self.alpha is None:
            return f"unknown, from {self.lower} to {self.upper}"
        return f"{self.alpha}, " + (
            f"first at n = {self.n}" if self.n_is_least else f"at n = {self.n} and perhaps before"
        )


@dataclass(frozen=True)
class HallTable(Result):
    results: tuple[HallRow, ...]
    engine: str
    sample_complexity: SampleComplexity | None
    largest: Largest | None
    _scope: str = field(repr=False)

    @property
    def _says_something(self) -> bool:
        if self.sample_complexity is not None and self.sample_complexity.lower > 1:
            return True
        return any(row.samples_solved or row.status == "optimal" for row in self.results)

    def _json_fields(self) -> dict[str, Any]:
        rows = [
            {"status": row.status, "alpha": exact(row.alpha), "error_rate": exact(row.error_rate)}
            | row._bounds_json()
            for row in self.results
        ]
        fields: dict[str, Any] = {"results": rows, "engine": self.engine}
        if (m := self.sample_complexity) is not None:
            fields["sample_complexity"] = {
                "status": m.status,
                **{key: exact(getattr(m, key)) for key in ("epsilon", "value", "lower", "upper")},
                "lower_from": m.lower_from,
                "upper_rests_on": list(m.upper_rests_on),
            }
        if (top := self.largest) is not None:
            where = {
                "n": top.n,
                "n_is_least": top.n_is_least,
                "upper_rests_on": list(top.upper_rests_on),
            }
            fields["largest"] = {
                "status": top.status,
                "alpha": exact(top.alpha),
                **where,
                **top._bounds_json(),
            }
        return fields

    def _summary(self) -> list[str]:
        lines = [f"Hall complexity ({self._scope}); engine: {self.engine}"]
        if (m := self.sample_complexity) is not None:
            value = f"unknown, from {m.lower} to {m.upper}" if m.value is None else m.value
            lines.append(f"sample complexity for an error rate below {m.epsilon}: {value}")
            if m.lower_from == REPEATED_POINT:
                lines.append(f"its lower bound rests on: {m.lower_from}")
        if self.largest is not None:
            lines.append(f"largest over all sizes: {self.largest}")
        parts = (*self.results, self.largest, self.sample_complexity)
        grounds = dict.fromkeys(rule for part in parts if part for rule in part.upper_rests_on)
        return lines + ([f"upper bounds rest on: {', '.join(grounds)}"] if grounds else [])

    def _first_rows(self, count: int) -> Self:
        """What can be long here is the samples."""
        if sum(row.n for row in self.results) < 100_000:
            return self
        return replace(self, results=tuple(replace(row, _copies={}) for row in self.results))

    def _details(self) -> Table | None:
        def cells(row: HallRow) -> tuple[Cell, ...]:
            alpha = f"unknown: {row.lower} to {row.upper}" if row.alpha is None else row.alpha
            sources = row.lower_from, row.upper_from
            return row.n, alpha, row.error_rate, *sources, row.samples_solved, row._sample_text()

        header = ("n", "α", "error rate", "lower from", "upper from", "solved", "worst sample")
        return Table(header, tuple(map(cells, self.results))) if self.results else None

    def table(self) -> Table:
        rows = tuple(
            (row.n, row.status, row.alpha, row.error_rate, row.lower, row.upper, row._sample_text())
            for row in self.results
        )
        return Table(("n", "status", "alpha", "error rate", "lower", "upper", "worst sample"), rows)


@dataclass(frozen=True)
class HallDecision(Result):
    """Whether every sample of size n is ``alpha``-coorientable; if not, ``sample`` is one."""

    alpha: Fraction
    engine: str
    _row: HallRow = field(repr=False)
    _scope: str = field(repr=False)

    @property
    def status(self) -> Verdict:
        return self._row.verdict(self.alpha)

    @property
    def lower_from(self) -> str:
        return self._row.lower_from

    @property
    def upper_from(self) -> str | None:
        return self._row.upper_from

    @property
    def sample(self) -> tuple[str, ...] | None:
        return self._row.sample if self.status == "fails" else None

    @property
    def _says_something(self) -> bool:
        return self.status != "unknown" or self._row.samples_solved > 0

    def _json_fields(self) -> dict[str, Any]:
        decision = {"status": self.status, "alpha": exact(self.alpha), "engine": self.engine}
        return decision | self._row._bounds_json() | {"sample": self.sample}

    def _summary(self) -> list[str]:
        row = self._row
        claim = f"every sample of size {row.n} is {self.alpha}-coorientable ({self._scope})"
        reason = {
            "holds": f"this rests on: {', '.join(row.upper_rests_on)}",
            "fails": f"the sample {row._sample_text()} needs α = {row.lower}",
            "unknown": f"so far {row.lower} ≤ π({row.n}) ≤ {row.upper}",
        }[self.status]
        lead = {"holds": "", "fails": "not ", "unknown": "whether "}[self.status]
        return [
            f"{self.status}: {lead}{claim}",
            reason,
            f"engine: {self.engine}; {row._sources_text()}",
        ]

    def table(self) -> Table:
        return Table(("n", "alpha", "status"), ((self._row.n, self.alpha, self.status),))
