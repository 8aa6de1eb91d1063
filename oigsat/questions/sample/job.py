"""``solve`` and ``check`` on one sample."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.engine.certificates import certify
from oigsat.engine.choice import Answer, Engine, engines_for
from oigsat.engine.formula_file import keep_proof
from oigsat.errors import InputError
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph, graph_cells
from oigsat.graphs.setting import Options, Setting, takes_options
from oigsat.questions.sample.alternatives import find_clash, list_orientations
from oigsat.questions.sample.predictions import (
    Predictions,
    read_predictions,
    spell_side_constraints,
)
from oigsat.questions.sample.question import SampleQuestion
from oigsat.questions.sample.results import Decision, Solution
from oigsat.support.bounds import Bounded, Verdict
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.limits import require_within
from oigsat.support.result import Exactness, Provenance
from oigsat.support.run import Run, start_run

_log = logging.getLogger("oigsat")


def refuse_with(other: str, **one_sample: object) -> None:
    """Refuse options about one sample, where the ``other`` asks about all."""
    if clashing := [name for name, given in one_sample.items() if given is not None]:
        raise InputError(f"--{clashing[0]} is about one sample, so it clashes with {other}")


def sample_graph(
    hypotheses: HypothesisClass, sample: tuple[int, ...], setting: Setting, deadline: Deadline
) -> Graph:
    """The graph of a sample that a user named, with a warning if there is nothing in it."""
    graph = build_graph(hypotheses, sample, setting, deadline)
    if graph.edge_count == 0 and graph.vertex_count > 1:
        _log.warning(
            "this sample's graph has no edges, so α is 0: no two hypotheses differ at just one "
            "point. `hall` looks at all samples; --names and --drop leave a column out"
        )
    return graph


@dataclass(frozen=True)
class SampleJob:
    """One sample of a loaded class, and what is wanted of it. ``count`` is ``enumerate``."""

    hypotheses: HypothesisClass
    sample: tuple[int, ...]
    setting: Setting
    run: Run
    require: Predictions | None = None
    forbid: Predictions | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        if self.count is None:
            return
        if not isinstance(self.count, Integral) or self.count < 1:
            raise InputError(f"--enumerate takes a whole number, 1 or more, not {self.count!r}")
        if self.setting.fractional:
            raise InputError("--enumerate lists single orientations, so --fractional clashes")
        if self.run.engine == "flow":
            raise InputError("the flow engine cannot --enumerate; use --engine sat or ilp")

    def question(self) -> SampleQuestion:
        graph = sample_graph(self.hypotheses, self.sample, self.setting, self.run.deadline)
        required = read_predictions(graph, self.require, "--require")
        forbidden = read_predictions(graph, self.forbid, "--forbid")
        if (required or forbidden) and self.run.engine == "flow":
            raise InputError("the flow engine cannot answer this question; use --engine sat or ilp")
        return SampleQuestion(graph, self.setting, required, forbidden)

    def solve(self) -> Solution:
        return Solution(**self._result_fields(None)[1])

    def check(self, alpha: Fraction) -> Decision:
        status, fields = self._result_fields(alpha)
        return Decision(alpha=alpha, status=status, **fields)

    def _result_fields(self, alpha: Fraction | None) -> tuple[Verdict, dict[str, Any]]:
        """The verdict on ``alpha`` (for ``solve``, on whether any α suffices), and the fields."""
        # No vertex has more than n edges.
        n = len(self.sample)
        asked = Fraction(n) if alpha is None else min(alpha, Fraction(n))
        question, answer = self._answer(alpha, asked)
        free = question.kernel_decides if question else not (self.require or self.forbid)
        bounds, verdict = answer.at_most(n) if free else answer, answer.verdict(asked)
        settled = bounds.lower in (bounds.upper, n + 1) if alpha is None else verdict != "unknown"

        clash = listing = None
        if question and verdict == "fails" and not free:
            clash = find_clash(question, asked, self.run)
        if question and self.count and settled and (first := answer.learner):
            allowed = int(answer.lower if alpha is None else asked)
            if first.value <= allowed:
                listing = list_orientations(question, allowed, first, self.count, self.run)

        points = tuple(self.hypotheses.points[point] for point in self.sample)
        conventions: dict[str, Any] = {**self.setting.to_json(), "sample": points}
        if question and not free:
            conventions |= spell_side_constraints(question)
        exactness: Exactness = "exact" if settled else "bound"
        return verdict, {
            **Bounded.fields_of(bounds),
            "engine": answer.engine,
            "sample": points,
            "clash": clash,
            "_question": question,
            "_setting": self.setting,
            "_listing": listing,
            "_answer": answer,
            "provenance": Provenance.of(self.hypotheses, exactness, **conventions),
        }

    def _answer(
        self, alpha: Fraction | None, asked: Fraction
    ) -> tuple[SampleQuestion | None, Answer[Orientation[Graph]]]:
        """The question is None if the time ran out while its graph was built."""
        run = self.run
        if run.certificate is not None:
            cells = graph_cells(self.hypotheses, len(self.sample), self.setting)
            require_within("max_certificate_size", cells, "the certificate")
        names = engines_for(run, self.setting.fractional)
        try:
            question = self.question()
        except OutOfTime:
            return None, Answer(engine=names[0] if len(names) == 1 else "all")
        with Engine(run) as engine:
            answer = engine.answer(question, None if alpha is None else asked)
        if run.certificate is not None:
            certify(run.certificate, question, answer, alpha)
        if run.proof is not None:
            keep_proof(run.proof, question, answer.proof)
        return question, answer


@takes_options
def solve(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    enumerate: int | None = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[Options],
) -> Solution:
    """The least α such that some orientation has out(v) ≤ α + credit(v) at every vertex.

    >>> solve([[0, 0, 0], [1, 0, 0], [0, 1, 0]], fractional=True).alpha
    Fraction(2, 3)
    >>> solve([[0, 0, 0], [1, 0, 0], [0, 1, 0]], require=["?=1,0,0", "0,?=1,0"]).alpha
    Fraction(2, 1)
    """
    run, setting = start_run(options, certificate, proof), Setting.of(options)
    loaded = setting.load(hypotheses)
    points = loaded.sample_indices(sample)
    return SampleJob(loaded, points, setting, run, require, forbid, enumerate).solve()
