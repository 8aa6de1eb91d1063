"""What ``synthesize`` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from textwrap import shorten
from typing import Any, Self

from oigsat.classes.core import shown_as
from oigsat.errors import InputError
from oigsat.graphs.setting import Setting
from oigsat.problem.kinds import KINDS
from oigsat.questions.learners.base import Learner
from oigsat.questions.synthesis.explanation import Explanation
from oigsat.questions.synthesis.learner import (
    Draw,
    Preference,
    SynthesizedLearner,
    Weighing,
    pairs_text,
)
from oigsat.questions.synthesis.restriction import in_words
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
    rare = {"labels", "position"}
    return {k: v for k, v in vars(each).items() if v is not None or k not in rare} | drawn | psi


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
    def _setting(self) -> str:
        """What is not at its default, each after a comma."""
        asked = self.provenance.conventions
        flags = "".join(f", {flag}" for flag in ("agnostic", "fractional") if flag in asked)
        only = f", only {self.restriction}" if self.restriction else ""
        return flags + Setting.of(asked).extensions_text + only

    @property
    def restriction(self) -> str | None:
        """In words, the learners that the lower bounds are about, unless they are all."""
        return in_words(self.provenance.conventions)

    @property
    def _points(self) -> str:
        return (
            "distinct points" if self.provenance.conventions["distinct"] else "points with repeats"
        )

    @property
    def _scope(self) -> str:
        return f"samples of n {self._points}{self._setting}"

    @property
    def _kinds(self) -> list[str]:
        return list(dict.fromkeys(row.learner for row in self.rows))

    def _json_fields(self) -> dict[str, Any]:
        numbers = {key: exact(getattr(self, key)) for key in ("alpha", "lower", "upper")}
        stored: dict[str, Any] = {"status": self.status, **numbers, "engine": self.engine}
        if self.restriction:
            stored["restriction"] = self.restriction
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

    def _series(self) -> dict[str, list[tuple[int, Fraction, Fraction]]]:
        """For a plot: by kind, each size with its two bounds."""
        series: dict[str, list[tuple[int, Fraction, Fraction]]] = {}
        for row in self.rows:
            if row.upper is not None:
                series.setdefault(row.learner, []).append((row.n, row.lower, row.upper))
        return series

    def _first_rows(self, count: int) -> Self:
        """A part of a learner is no learner."""
        return replace(self, learners={})

    def _details(self) -> Table | None:
        return self.table() if len(self.rows) > 1 else None

    def _summary(self) -> list[str]:
        first = self.rows[0]
        lines = self._one_row(first) if len(self.rows) == 1 else self._many_rows()
        if self.restriction:
            lines.insert(
                1, "a lower bound or a “no” holds only there: other learners may do better"
            )
        for row in self.rows:
            if explanation := row.explanation:
                has_duties = row.size_based and row.n > first.n
                earlier = ", and the bounds before it" if has_duties else ""
                lines += explanation.lines(KINDS[row.learner], f"at n = {row.n}{earlier}")
        return lines

    def _many_rows(self) -> list[str]:
        optimizing = all(row.alpha is None or row.status == "optimal" for row in self.rows)
        asked = "the least α" if optimizing else "whether α suffices"
        lines = [f"{self.status}: {asked}{self._setting}, over samples of n {self._points}"]
        if shared := dict.fromkeys(row.learner for row in self.rows if row.size_based):
            least = (
                "; the bounds are lexicographically least, smallest n first" if optimizing else ""
            )
            serves = "ψ serves" if KINDS[next(iter(shared))].soft else "orders serve"
            lines.append(f"{' and '.join(shared)}: the same {serves} every size{least}")
            lines.append(f"size-based: the {serves.split()[0]} may change with n")
        by_sources: dict[str, dict[str, list[str]]] = {}
        named = [(row.learner, row) for row in self.rows]
        named += [(f"size-based {kind}", row.size_based) for kind, row in named if row.size_based]
        for kind, row in named:
            evidence = f" ({row.lower_evidence})" if row.lower_from in ("sat", "ilp") else ""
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
        where = f"{row.learner}{self._setting}, n = {row.n} {self._points}"
        lines = [f"{row.status}: {value} ({where})"]
        if row.lower > 0:
            lines.append(f"α ≥ {row.lower}: {row.lower_evidence}")
        lines.append(f"engine: {row.engine}; {row._sources_text()}")
        if isinstance(learner := self.learner, SynthesizedLearner):
            lines += _learner_lines(learner, row.upper)
        return lines


def _learner_lines(learner: SynthesizedLearner, upper: Fraction | None) -> list[str]:
    hypotheses, preferences = learner.hypotheses, learner.preferences()
    names = {row: name for name, row in reversed(list(hypotheses.names.items()))}

    def row_text(row: int | tuple[int, ...]) -> str:
        if isinstance(row, tuple):
            return " and ".join(map(row_text, row))
        return names.get(row) or shown_as(hypotheses.row(row))

    def line(each: Preference) -> str:
        where = []
        if each.train is not None:
            where.append(f"after {{{pairs_text(each.train, each.copies)}}}")
        if each.at is not None:
            where.append(f"at {each.at}")
        if each.position is not None:
            where.append(f"in position {each.position + 1}")
        if each.sample:
            where.append(f"on {','.join(each.sample)}")
        labels = [y if isinstance(y, str) else shown_as(y) for y in (each.labels or ())[:99]]
        rows = labels or list(map(row_text, each.hypotheses[:99]))
        if isinstance(each, Draw):
            text = ", ".join(map("{} with {}".format, rows, each.probabilities))
        elif isinstance(each, Weighing):
            text = ", ".join(map("{} {}".format, rows, each.psi))
        else:
            text = (" < " if each.train is None else " and ").join(rows)
        return f"  {' '.join(where) or 'everywhere'}: {shorten(text, 200, placeholder=' …')}"

    rest = len(preferences) - _SHOWN
    kind, subject = KINDS[learner.kind], "this learner"
    is_by_loss = learner.agnostic or learner._setting.loss is not None
    default = "picks the first consistent hypothesis"
    if learner._names_labels or learner._ranks_labellings:
        default = "names the labels that can be true"
    elif is_by_loss:
        default = "picks the first hypothesis of least training loss"
    if not preferences:
        subject = f"the learner that {default}"
    elif kind.soft:
        subject = "the minimizers of the mean training loss plus this ψ"
    elif not (kind.layout.spans_sizes or (kind.orients and learner.agnostic)):
        subject += f", which elsewhere {default}"
    if kind.adversarial:
        subject = f"no {'ERM' if is_by_loss else 'consistent learner'} does worse than {subject}"
    return [
        f"α ≤ {upper}: {subject}",
        *map(line, preferences[:_SHOWN]),
        *([f"  … and {rest:,} more; --json lists them all"] if rest > 0 else []),
    ]
