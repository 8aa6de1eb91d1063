"""What ``synthesize`` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from textwrap import shorten
from typing import Any, Self

from oigsat.errors import InputError
from oigsat.questions.learners.base import Learner
from oigsat.questions.synthesis.explanation import Explanation
from oigsat.questions.synthesis.kinds import KINDS
from oigsat.questions.synthesis.learner import (
    Draw,
    Preference,
    SynthesizedLearner,
    Weighing,
    WeightedLearner,
    pairs_text,
)
from oigsat.support.bounds import Bounded
from oigsat.support.result import Result, exact
from oigsat.support.table import Cell, Table

_SHOWN = 12


@dataclass(frozen=True)
class Row(Bounded):
    """One kind at one size. ``alpha`` is the least, or the one asked about; None if unknown.

    Where one learner serves all sizes, the row is about the learners that keep the bounds of the
    rows before it, and ``size_based`` is the same size with no such duty.
    """

    learner: str
    n: int
    status: str
    alpha: Fraction | None
    engine: str
    lower_evidence: str
    size_based: "Row | None" = None
    explanation: Explanation | None = None

    def to_json(self) -> dict[str, Any]:
        stored = asdict(self)
        stored |= {key: exact(stored[key]) for key in ("alpha", "lower", "upper")}
        if self.explanation:
            stored["explanation"]["alpha"] = exact(self.explanation.alpha)
        return stored | {"size_based": self.size_based and self.size_based.to_json()}

    def cell(self) -> Cell:
        if self.status == "optimal":
            return self.alpha
        if self.alpha is not None:
            return self.status
        return f"{self.lower}..{'' if self.upper is None else self.upper}"


def _most(numbers: Iterable[Fraction | None]) -> Fraction | None:
    listed = list(numbers)
    known = [number for number in listed if number is not None]
    return max(known) if len(known) == len(listed) else None


def _preference_json(each: Preference) -> dict[str, Any]:
    drawn = (
        {"probabilities": list(map(exact, each.probabilities))} if isinstance(each, Draw) else {}
    )
    psi = {"psi": list(map(exact, each.psi))} if isinstance(each, Weighing) else {}
    return vars(each) | drawn | psi


@dataclass(frozen=True)
class Synthesis(Result):
    """A row for each kind and size. ``alpha``, ``lower`` and ``upper`` are the largest of them."""

    rows: tuple[Row, ...]
    # By kind; a kind is missing if it fails, or if time ran out before any learner was found.
    learners: Mapping[str, Learner] = field(repr=False)

    @property
    def status(self) -> str:
        statuses = {row.status for row in self.rows}
        return next(each for each in ("fails", "unknown", "holds", "optimal") if each in statuses)

    @property
    def alpha(self) -> Fraction | None:
        return _most(row.alpha for row in self.rows)

    @property
    def lower(self) -> Fraction:
        return max(row.lower for row in self.rows)

    @property
    def upper(self) -> Fraction | None:
        return _most(row.upper for row in self.rows)

    @property
    def engine(self) -> str:
        """The solver, if any row needed one."""
        return max(
            (row.engine for row in self.rows), key=lambda name: (name != "none", name != "flow")
        )

    @property
    def learner(self) -> Learner | None:
        if len(self._kinds) > 1:
            raise InputError("this result has several kinds of learner; use .learners[kind]")
        return self.learners.get(self._kinds[0])

    @property
    def _fractional(self) -> str:
        return ", fractional" * ("fractional" in self.provenance.conventions)

    @property
    def _points(self) -> str:
        return (
            "distinct points" if self.provenance.conventions["distinct"] else "points with repeats"
        )

    @property
    def _kinds(self) -> list[str]:
        return list(dict.fromkeys(row.learner for row in self.rows))

    def _json_fields(self) -> dict[str, Any]:
        numbers = {key: exact(getattr(self, key)) for key in ("alpha", "lower", "upper")}
        stored: dict[str, Any] = {"status": self.status, **numbers, "engine": self.engine}
        stored["results"] = [row.to_json() for row in self.rows]
        if len(self._kinds) == 1 and isinstance(learner := self.learner, SynthesizedLearner):
            stored["hypotheses"] = list(map(learner.hypotheses.row, range(len(learner.hypotheses))))
            stored["preferences"] = {
                str(n): list(map(_preference_json, learner.preferences(n))) for n in learner.sizes
            }
        return stored

    def table(self) -> Table:
        """A line for each size, and a column for each kind."""
        columns: dict[str, dict[int, Cell]] = {}
        for row in self.rows:
            if row.alpha is not None and row.status != "optimal":
                columns.setdefault("alpha", {})[row.n] = row.alpha
            columns.setdefault(row.learner, {})[row.n] = row.cell()
            if row.size_based:
                columns.setdefault(f"{row.learner}, size-based", {})[row.n] = row.size_based.cell()
        sizes = sorted({row.n for row in self.rows})
        lines = ((n, *(column.get(n) for column in columns.values())) for n in sizes)
        return Table(("n", *columns), tuple(lines))

    def _first_rows(self, count: int) -> Self:
        """A part of a learner is no learner."""
        return replace(self, learners={})

    def _details(self) -> Table | None:
        return self.table() if len(self.rows) > 1 else None

    def _summary(self) -> list[str]:
        first = self.rows[0]
        lines = self._one_row(first) if len(self.rows) == 1 else self._many_rows()
        for row in self.rows:
            if explanation := row.explanation:
                earlier = ", and the bounds before it" * (bool(row.size_based) and row.n > first.n)
                lines += explanation.lines(KINDS[row.learner], f"at n = {row.n}{earlier}")
        return lines

    def _many_rows(self) -> list[str]:
        optimizing = all(row.alpha is None or row.status == "optimal" for row in self.rows)
        asked = "the least α" if optimizing else "whether α suffices"
        lines = [f"{self.status}: {asked}{self._fractional}, over samples of n {self._points}"]
        if shared := dict.fromkeys(row.learner for row in self.rows if row.size_based):
            least = "; the bounds are lexicographically least, smallest n first" * optimizing
            serves = KINDS[next(iter(shared))].table_words
            lines.append(f"{' and '.join(shared)}: the same {serves} every size{least}")
            lines.append(f"size-based: the {serves.split()[0]} may change with n")
        by_sources: dict[str, dict[str, list[str]]] = {}
        named = [(row.learner, row) for row in self.rows]
        named += [(f"size-based {kind}", row.size_based) for kind, row in named if row.size_based]
        for kind, row in named:
            evidence = f" ({row.lower_evidence})" * (row.lower_from in ("sat", "ilp"))
            kinds = by_sources.setdefault(row._sources_text() + evidence, {})
            kinds.setdefault(kind, []).append(str(row.n))
        for sources, kinds in by_sources.items():
            where = (f"{kind} at {','.join(sizes)}" for kind, sizes in kinds.items())
            lines.append(f"{sources}: {'; '.join(where)}")
        return lines

    def _one_row(self, row: Row) -> list[str]:
        verb = {"holds": "suffices", "fails": "does not suffice", "unknown": "may or may not do"}
        if row.status == "optimal":
            value = f"α = {row.alpha}, error rate {row.lower / row.n}"
        elif row.alpha is None:
            value = f"{row.lower} ≤ α ≤ {row.upper}"
        else:
            value = f"α = {row.alpha} {verb[row.status]}"
        where = f"{row.learner}{self._fractional}, n = {row.n} {self._points}"
        lines = [f"{row.status}: {value} ({where})"]
        if row.lower > 0:
            lines.append(f"α ≥ {min(row.lower, row.n)}: {row.lower_evidence}")
        lines.append(f"engine: {row.engine}; {row._sources_text()}")
        if isinstance(learner := self.learner, SynthesizedLearner):
            lines += _learner_lines(learner, row.upper)
        return lines


def _learner_lines(learner: SynthesizedLearner, upper: Fraction | None) -> list[str]:
    hypotheses, preferences = learner.hypotheses, learner.preferences()
    names = {row: name for name, row in reversed(list(hypotheses.names.items()))}

    def line(each: Preference) -> str:
        where = [
            *(
                [f"after {{{pairs_text(each.train, each.copies)}}}"]
                if each.train is not None
                else []
            ),
            *([f"at {each.at}"] if each.at is not None else []),
            *([f"on {','.join(each.sample)}"] if each.sample else []),
        ]
        rows = (names.get(h) or f"({','.join(hypotheses.row(h))})" for h in each.hypotheses[:99])
        if isinstance(each, Draw):
            text = ", ".join(map("{} with {}".format, rows, each.probabilities))
        elif isinstance(each, Weighing):
            text = ", ".join(map("{} {}".format, rows, each.psi))
        else:
            text = " < ".join(rows)
        listed = shorten(text, 200, placeholder=" …")
        return f"  {' '.join(where) or 'everywhere'}: {listed}"

    rest = len(preferences) - _SHOWN
    subject = "this learner"
    if not preferences:
        subject = "the learner that picks the first consistent hypothesis"
    elif isinstance(learner, WeightedLearner):
        subject = "the minimizers of the mean training loss plus this ψ"
    elif not KINDS[learner.kind].spans_sizes:
        subject += ", which elsewhere picks the first consistent hypothesis"
    return [
        f"α ≤ {upper}: {KINDS[learner.kind].learner_words.format(subject)}",
        *map(line, preferences[:_SHOWN]),
        *([f"  … and {rest:,} more; --json lists them all"] if rest > 0 else []),
    ]
