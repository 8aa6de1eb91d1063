"""``solve`` and ``check`` on one sample."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from numbers import Integral
from typing import Any, Literal, Unpack

from oigsat.alternatives import Clash, Listing, find_clash, list_orientations
from oigsat.certificate import certify, graph_cells
from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.deadline import Deadline, OutOfTime
from oigsat.engine import Answer, Engine, Verdict
from oigsat.errors import InputError
from oigsat.exported import keep_proof, require_proof_writable
from oigsat.files import PathLike, require_writable
from oigsat.graph import Graph, build_graph
from oigsat.options import EngineOptions, Run, start_run
from oigsat.orientation import Orientation, VertexSet
from oigsat.predictions import Predictions, read_predictions, spell, spell_side_constraints
from oigsat.question import Bounds
from oigsat.result import Provenance, Result, exact
from oigsat.sample import SampleQuestion, Setting
from oigsat.sizes import require_within
from oigsat.table import Table
from oigsat.words import Exact, exact_number

Labelling = tuple[str, ...]
Edge = tuple[str | None, ...]

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _SampleResult(Result):
    """Bounds on the least α of one sample, with their evidence.

    ``upper`` is None only under side constraints, if no orientation that obeys them was found.
    ``clash`` names the side constraints to blame, if the answer is "no" because of them.
    """

    lower: Fraction
    upper: Fraction | None
    engine: str
    sample: tuple[str, ...]
    clash: Clash | None
    _setting: Setting = field(repr=False)
    _listing: Listing | None = field(repr=False)
    _answer: Answer[Orientation] = field(repr=False)

    def orientation(self) -> dict[Edge, dict[str, Fraction]] | None:
        """The learner behind ``upper``: for each edge with a choice, each label's probability.

        An edge is a labelling of the sample with None at the hidden position.
        """
        learner = self._answer.bounds.learner
        return None if learner is None else learner.predictions()

    def orientations(self) -> list[dict[Edge, str]]:
        """The distinct valid orientations that ``enumerate`` asked for: a label for each edge."""
        listed = self._listing.orientations if self._listing else []
        return [{edge: label for edge, (label,) in each.predictions().items()} for each in listed]

    @property
    def enumerated_all(self) -> bool:
        """Whether the solver found that there are no more than ``orientations()``."""
        return self._listing is not None and self._listing.complete

    def _spelt_orientations(self) -> list[list[str]]:
        return [[spell(*pair) for pair in each.items()] for each in self.orientations()]

    def witness(self) -> list[Labelling] | None:
        """The vertex set behind ``lower``, if that is what it rests on."""
        refutation = self._answer.bounds.refutation
        if not isinstance(refutation, VertexSet):
            return None
        return [refutation.graph.labelling(vertex) for vertex in refutation.vertices]

    def _bounds_json(self) -> dict[str, Any]:
        listing = {
            "orientations": self._spelt_orientations(),
            "enumerated_all": self.enumerated_all,
        }
        return {
            "lower": exact(self.lower),
            "upper": exact(self.upper),
            "engine": self.engine,
            "agreeing": list(self._answer.agreeing),
            "lower_evidence": self._answer.lower_evidence,
            "sample": list(self.sample),
            **({"clash": asdict(self.clash)} if self.clash else {}),
            **(listing if self._listing else {}),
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
        if self.lower > len(self.sample):
            lines.append(f"evidence: {answer.lower_evidence}")
        elif self.lower > 0:
            size = ""
            if isinstance(refutation, VertexSet) and refutation.value == self.lower:
                size = f", {len(refutation.vertices):,} vertices"
            lines.append(f"α ≥ {self.lower}: {answer.lower_evidence}{size}")
        agreeing = f" ({', '.join(answer.agreeing)} finished and agree)" if answer.agreeing else ""
        return [*lines, f"engine: {self.engine}{agreeing}", *self._alternative_lines()]

    def _alternative_lines(self) -> list[str]:
        if clash := self.clash:
            size = "none can be left out" if clash.minimal else "time ran out while shrinking them"
            return [
                f"these side constraints clash ({size}):",
                *(f"  --require {text}" for text in clash.require),
                *(f"  --forbid {text}" for text in clash.forbid),
            ]
        if not (listing := self._listing):
            return []
        rest = "time ran out" if listing.cut_short else "there may be more"
        rest = "the solver finds no more" if listing.complete else rest
        rows = ("  " + " ".join(texts) for texts in self._spelt_orientations())
        return [f"valid orientations: {len(listing.orientations):,} ({rest})", *rows]

    @property
    def exit_status(self) -> int:
        return 3 if self._listing and self._listing.cut_short else super().exit_status

    def _details(self) -> Table | None:
        return None


@dataclass(frozen=True)
class Solution(_SampleResult):
    """The least α on one sample. If the bounds differ, ``alpha`` is None.

    The status is "infeasible" if side constraints leave no orientation at any α.
    """

    @property
    def alpha(self) -> Fraction | None:
        return self.lower if self.lower == self.upper else None

    @property
    def status(self) -> Literal["optimal", "unknown", "infeasible"]:
        if self.lower > len(self.sample):
            return "infeasible"
        return "unknown" if self.alpha is None else "optimal"

    @property
    def exit_status(self) -> int:
        return 1 if self.status == "infeasible" else super().exit_status

    @property
    def error_rate(self) -> Fraction | None:
        return None if self.alpha is None else self.alpha / len(self.sample)

    def _json_fields(self) -> dict[str, Any]:
        numbers = {"alpha": exact(self.alpha), "error_rate": exact(self.error_rate)}
        return {"status": self.status, **numbers, **self._bounds_json()}

    def _summary(self) -> list[str]:
        value = f"α = {self.alpha}, error rate {self.error_rate}"
        if self.status == "infeasible":
            value = "no orientation obeys the side constraints"
        elif self.alpha is None:
            value = f"{self.lower} ≤ α" + ("" if self.upper is None else f" ≤ {self.upper}")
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
        return 1 if self.status == "fails" else super().exit_status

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


def sample_question(
    hypotheses: HypothesisClass,
    sample: tuple[int, ...],
    setting: Setting,
    require: Predictions | None,
    forbid: Predictions | None,
    deadline: Deadline,
) -> SampleQuestion:
    graph = sample_graph(hypotheses, sample, setting.agnostic, deadline)
    required = read_predictions(graph, require, "--require")
    forbidden = read_predictions(graph, forbid, "--forbid")
    return SampleQuestion(graph, setting.fractional, setting.acyclic, required, forbidden)


@dataclass(frozen=True)
class _Job:
    """One call of ``solve`` or, with an ``alpha``, of ``check``."""

    run: Run
    setting: Setting
    alpha: Fraction | None
    require: Predictions | None
    forbid: Predictions | None
    count: int | None
    certificate: PathLike | None
    proof: PathLike | None

    def __post_init__(self) -> None:
        require_writable(self.certificate)
        require_proof_writable(self.proof, self.certificate)
        if self.count is None:
            return
        if not isinstance(self.count, Integral) or self.count < 1:
            raise InputError(f"--enumerate takes a whole number, 1 or more, not {self.count!r}")
        if self.setting.fractional:
            raise InputError("--enumerate lists single orientations, so --fractional clashes")
        if self.run.engine == "flow":
            raise InputError("the flow engine cannot --enumerate; use --engine sat or ilp")

    def result_fields(
        self, hypotheses: HypothesisClass, sample: tuple[int, ...]
    ) -> tuple[Verdict, dict[str, Any]]:
        """The verdict on ``alpha`` (for ``solve``, on whether any α suffices), and the fields."""
        # No vertex has more than n edges.
        n = Fraction(len(sample))
        goal = None if self.alpha is None else min(self.alpha, n)
        question, answer = self._answer(hypotheses, sample, goal)
        free = question.kernel_decides if question else not (self.require or self.forbid)
        upper = n if answer.upper is None and free else answer.upper
        asked = n if goal is None else goal
        verdict = answer.verdict(asked)
        settled = answer.lower in (upper, n + 1) if goal is None else verdict != "unknown"

        clash = listing = None
        if question and verdict == "fails" and not free:
            clash = find_clash(question, asked, self.run)
        if question and self.count and settled and (first := answer.bounds.learner):
            alpha = int(answer.lower if goal is None else goal)
            if first.value <= alpha:
                listing = list_orientations(question, alpha, first, self.count, self.run)

        points = tuple(hypotheses.points[point] for point in sample)
        conventions: dict[str, Any] = {**self.setting.to_json(), "sample": points}
        if question and not free:
            conventions |= spell_side_constraints(question)
        return verdict, {
            "lower": answer.lower,
            "upper": upper,
            "engine": answer.engine,
            "sample": points,
            "clash": clash,
            "_setting": self.setting,
            "_listing": listing,
            "_answer": answer,
            "provenance": Provenance.of(hypotheses, "exact" if settled else "bound", **conventions),
        }

    def _answer(
        self, hypotheses: HypothesisClass, sample: tuple[int, ...], goal: Fraction | None
    ) -> tuple[SampleQuestion | None, Answer[Orientation]]:
        """The question is None if the time ran out while its graph was built."""
        run, certifies = self.run, self.certificate is not None
        if certifies:
            cells = graph_cells(hypotheses, len(sample), self.setting.agnostic)
            require_within("max_certificate_size", cells, "the certificate")
        with Engine(run, need_proof=self.proof is not None, need_evidence=certifies) as engine:
            names = engine.names(self.setting.fractional)
            try:
                question = sample_question(
                    hypotheses, sample, self.setting, self.require, self.forbid, run.deadline
                )
            except OutOfTime:
                return None, Answer(names[0] if len(names) == 1 else "all", Bounds())
            answer = engine.optimize(question) if goal is None else engine.decide(question, goal)
        if self.certificate is not None:
            certify(self.certificate, question, answer.bounds, self.alpha)
        if self.proof is not None:
            keep_proof(self.proof, question, answer.proof)
        return question, answer


def solve(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    enumerate: int | None = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Solution:
    """The least α such that some orientation has out(v) ≤ α + credit(v) at every vertex.

    >>> solve([[0, 0, 0], [1, 0, 0], [0, 1, 0]], fractional=True).alpha
    Fraction(2, 3)
    >>> solve([[0, 0, 0], [1, 0, 0], [0, 1, 0]], require=["?=1,0,0", "0,?=1,0"]).alpha
    Fraction(2, 1)
    """
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    job = _Job(run, setting, None, require, forbid, enumerate, certificate, proof)
    loaded = load(hypotheses).with_labels(labels)
    return Solution(**job.result_fields(loaded, loaded.sample_indices(sample))[1])


def check_sample(
    hypotheses: Source,
    alpha: Exact,
    *,
    sample: Iterable[object] | None = None,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    enumerate: int | None = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Decision:
    """``check`` without ``n``."""
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    claimed = checked_alpha(alpha, fractional)
    job = _Job(run, setting, claimed, require, forbid, enumerate, certificate, proof)
    loaded = load(hypotheses).with_labels(labels)
    status, fields = job.result_fields(loaded, loaded.sample_indices(sample))
    return Decision(alpha=claimed, status=status, **fields)
