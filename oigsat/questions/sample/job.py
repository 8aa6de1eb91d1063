"""``solve`` and ``check`` on one sample."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import certify, graph_cells
from oigsat.engine.choice import Answer, Engine, Verdict
from oigsat.engine.formula_file import keep_proof, require_proof_writable
from oigsat.engine.question import Bounds
from oigsat.errors import InputError
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.questions.sample.alternatives import find_clash, list_orientations
from oigsat.questions.sample.predictions import (
    Predictions,
    read_predictions,
    spell_side_constraints,
)
from oigsat.questions.sample.question import SampleQuestion, Setting
from oigsat.questions.sample.results import Decision as Decision
from oigsat.questions.sample.results import Solution
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, require_writable
from oigsat.support.limits import require_within
from oigsat.support.notation import Exact, exact_number
from oigsat.support.result import Provenance
from oigsat.support.run import EngineOptions, Run, start_run

_log = logging.getLogger("oigsat")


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
