"""``solve`` and ``check`` on one sample."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Unpack

from oigsat.certificate import certify, graph_cells
from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.deadline import Deadline, OutOfTime
from oigsat.engine import Answer, Engine, Verdict
from oigsat.errors import InputError
from oigsat.files import PathLike, require_writable
from oigsat.graph import Graph, build_graph
from oigsat.options import EngineOptions, Run, start_run
from oigsat.orientation import Orientation, VertexSet
from oigsat.question import Bounds
from oigsat.result import Provenance, Result, exact
from oigsat.sample import SampleQuestion, Setting
from oigsat.sizes import require_within
from oigsat.table import Table
from oigsat.words import Exact, exact_number

Labelling = tuple[str, ...]

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _SampleResult(Result):
    """Bounds on the least α of one sample, with their evidence."""

    lower: Fraction
    upper: Fraction
    engine: str
    sample: tuple[str, ...]
    _setting: Setting = field(repr=False)
    _answer: Answer[Orientation] = field(repr=False)

    def orientation(self) -> dict[tuple[str | None, ...], dict[str, Fraction]] | None:
        """The learner behind ``upper``: for each edge with a choice, each label's probability.

        An edge is a labelling of the sample with None at the hidden position.
        """
        learner = self._answer.bounds.learner
        return None if learner is None else learner.predictions()

    def witness(self) -> list[Labelling] | None:
        """The vertex set behind ``lower``, if that is what it rests on."""
        refutation = self._answer.bounds.refutation
        if not isinstance(refutation, VertexSet):
            return None
        return [refutation.graph.labelling(vertex) for vertex in refutation.vertices]

    def _bounds_json(self) -> dict[str, Any]:
        return {
            "lower": exact(self.lower),
            "upper": exact(self.upper),
            "engine": self.engine,
            "agreeing": list(self._answer.agreeing),
            "lower_evidence": self._answer.lower_evidence,
            "sample": list(self.sample),
        }

    def _evidence_lines(self) -> list[str]:
        answer, lines = self._answer, []
        learner, refutation = answer.bounds.learner, answer.bounds.refutation
        if learner is not None:
            graph = learner.graph
            lines.append(
                f"α ≤ {self.upper}: an orientation of {graph.edge_count:,} edges "
                f"on {graph.vertex_count:,} vertices"
            )
        if self.lower > 0:
            size = ""
            if isinstance(refutation, VertexSet) and refutation.value == self.lower:
                size = f", {len(refutation.vertices):,} vertices"
            lines.append(f"α ≥ {self.lower}: {answer.lower_evidence}{size}")
        agreeing = f" ({', '.join(answer.agreeing)} finished and agree)" if answer.agreeing else ""
        return [*lines, f"engine: {self.engine}{agreeing}"]

    def _details(self) -> Table | None:
        return None


@dataclass(frozen=True)
class Solution(_SampleResult):
    """The least α on one sample. If the bounds differ, ``alpha`` is None."""

    @property
    def alpha(self) -> Fraction | None:
        return self.lower if self.lower == self.upper else None

    @property
    def status(self) -> Literal["optimal", "unknown"]:
        return "unknown" if self.alpha is None else "optimal"

    @property
    def error_rate(self) -> Fraction | None:
        return None if self.alpha is None else self.alpha / len(self.sample)

    def _json_fields(self) -> dict[str, Any]:
        numbers = {"alpha": exact(self.alpha), "error_rate": exact(self.error_rate)}
        return {"status": self.status, **numbers, **self._bounds_json()}

    def _summary(self) -> list[str]:
        value = f"α = {self.alpha}, error rate {self.error_rate}"
        if self.alpha is None:
            value = f"{self.lower} ≤ α ≤ {self.upper}"
        where = f"({self._setting}, n = {len(self.sample)})"
        return [f"{self.status}: {value} {where}", *self._evidence_lines()]

    def table(self) -> Table:
        row = (len(self.sample), self.status, self.alpha, self.error_rate, self.lower, self.upper)
        return Table(("n", "status", "alpha", "error rate", "lower", "upper"), (row,))


@dataclass(frozen=True)
class Decision(_SampleResult):
    """Whether one sample's graph is ``alpha``-coorientable."""

    alpha: Fraction
    status: Verdict

    @property
    def exit_status(self) -> int:
        return {"holds": 0, "fails": 1, "unknown": 3}[self.status]

    def _json_fields(self) -> dict[str, Any]:
        return {"status": self.status, "alpha": exact(self.alpha), **self._bounds_json()}

    def _summary(self) -> list[str]:
        verb = {"holds": "is", "fails": "is not", "unknown": "may or may not be"}[self.status]
        where = f"({self._setting}, n = {len(self.sample)})"
        headline = f"{self.status}: the graph {verb} {self.alpha}-coorientable {where}"
        return [headline, *self._evidence_lines()]

    def table(self) -> Table:
        return Table(("n", "alpha", "status"), ((len(self.sample), self.alpha, self.status),))


def checked_alpha(alpha: Exact, fractional: bool) -> Fraction:
    value = exact_number(alpha, "--alpha")
    if value.denominator != 1 and not fractional:
        raise InputError(f"--alpha {value} is not a whole number, so it needs --fractional")
    return value


def sample_graph(
    hypotheses: HypothesisClass, sample: tuple[int, ...], agnostic: bool, deadline: Deadline
) -> Graph:
    """The graph of a sample that a user named, with a warning if there is nothing in it."""
    graph = build_graph(hypotheses, sample, agnostic, deadline)
    if graph.edge_count == 0 and graph.vertex_count > 1:
        _log.warning(
            "this sample's graph has no edges, so α is 0: no two hypotheses differ at just one "
            "point. `hall` looks at all samples; --names and --drop leave a column out"
        )
    return graph


def _answer(
    hypotheses: HypothesisClass,
    sample: tuple[int, ...],
    setting: Setting,
    run: Run,
    alpha: Fraction | None,
    certificate: PathLike | None,
) -> Answer[Orientation]:
    require_writable(certificate)
    if certificate is not None:
        cells = graph_cells(hypotheses, len(sample), setting.agnostic)
        require_within("max_certificate_size", cells, "the certificate")
    with Engine(run, need_evidence=certificate is not None) as engine:
        names = engine.names(setting.fractional)
        try:
            graph = sample_graph(hypotheses, sample, setting.agnostic, run.deadline)
        except OutOfTime:
            return Answer(names[0] if len(names) == 1 else "all", Bounds())
        question = SampleQuestion(graph, setting.fractional, setting.acyclic)
        if alpha is None:
            answer = engine.optimize(question)
        else:
            answer = engine.decide(question, min(alpha, Fraction(question.ceiling)))
    if certificate is not None:
        certify(certificate, question, answer.bounds, alpha)
    return answer


def _result_fields(
    hypotheses: HypothesisClass,
    sample: tuple[int, ...],
    setting: Setting,
    answer: Answer[Orientation],
    settled: bool,
) -> dict[str, Any]:
    points = tuple(hypotheses.points[point] for point in sample)
    exactness: Literal["exact", "bound"] = "exact" if settled else "bound"
    return {
        "lower": answer.lower,
        # No vertex has more than n edges.
        "upper": Fraction(len(sample)) if answer.upper is None else answer.upper,
        "engine": answer.engine,
        "sample": points,
        "_setting": setting,
        "_answer": answer,
        "provenance": Provenance.of(hypotheses, exactness, **setting.to_json(), sample=points),
    }


def solve(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    certificate: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Solution:
    """The least α such that some orientation has out(v) ≤ α + credit(v) at every vertex.

    >>> solve([[0, 0, 0], [1, 0, 0], [0, 1, 0]], fractional=True).alpha
    Fraction(2, 3)
    """
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    loaded = load(hypotheses).with_labels(labels)
    points = loaded.sample_indices(sample)
    answer = _answer(loaded, points, setting, run, None, certificate)
    settled = answer.closed or answer.lower == len(points)
    return Solution(**_result_fields(loaded, points, setting, answer, settled))


def check_sample(
    hypotheses: Source,
    alpha: Exact,
    *,
    sample: Iterable[object] | None = None,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    certificate: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Decision:
    """``check`` without ``n``."""
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    claimed = checked_alpha(alpha, fractional)
    loaded = load(hypotheses).with_labels(labels)
    points = loaded.sample_indices(sample)
    answer = _answer(loaded, points, setting, run, claimed, certificate)
    status = answer.verdict(min(claimed, Fraction(len(points))))
    fields = _result_fields(loaded, points, setting, answer, status != "unknown")
    return Decision(alpha=claimed, status=status, **fields)
