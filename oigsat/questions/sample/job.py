"""``solve`` and ``check`` on one sample."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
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
from oigsat.questions.sample.question import SampleLearner, SampleQuestion
from oigsat.questions.sample.results import Decision, Solution
from oigsat.support.bounds import Bounded
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far, then_saving
from oigsat.support.limits import require_within
from oigsat.support.result import Exactness, Provenance
from oigsat.support.run import Run, start_run

# CBC's tolerances could hide one step of a loss that has more.
_MOST_ILP_STEPS = 10**6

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
    if graph.vertex_count == 0:
        _log.warning("no hypothesis is defined on all of this sample, so α is 0")
    elif graph.edge_count == 0 and graph.vertex_count > 1 and setting.list_size == 1:
        _log.warning(
            "this sample's graph has no edges, so α is 0: no two hypotheses differ at just one "
            "point. `hall` looks at all samples"
        )
    return graph


def sample_engines(hypotheses: HypothesisClass, setting: Setting, run: Run) -> tuple[str, ...]:
    """The engines for a sample without side constraints; refuses one that does not apply."""
    costs = setting.costs(hypotheses)
    names = engines_for(run, setting.fractional, setting.fractional or not costs, bool(costs))
    if costs and "ilp" in names and not setting.fractional and costs.steps.max() > _MOST_ILP_STEPS:
        raise InputError("the losses are too fine for the ilp engine; use --engine sat")
    return names


@dataclass(frozen=True)
class SampleJob:
    """One sample of a loaded class, and what is wanted of it. ``count`` is ``enumerate``.

    ``watch`` gets the result so far before each step that may be long.
    """

    hypotheses: HypothesisClass
    sample: tuple[int, ...]
    setting: Setting
    run: Run
    require: Predictions | None = None
    forbid: Predictions | None = None
    count: int | None = None
    watch: Callable[[Solution | Decision], None] = so_far

    def __post_init__(self) -> None:
        if self.require or self.forbid:
            self.setting.refuse("--require" if self.require else "--forbid", "list_size", "loss")
        if self.count is None:
            return
        self.setting.refuse("--enumerate", "list_size", "loss")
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
        result = self._run(None)
        assert isinstance(result, Solution)
        return result

    def check(self, alpha: Fraction) -> Decision:
        result = self._run(alpha)
        assert isinstance(result, Decision)
        return result

    def _asked(self, alpha: Fraction | None) -> Fraction:
        """No vertex exceeds the ceiling, so for ``solve`` this is whether any α suffices."""
        most = self.setting.ceiling(self.hypotheses, len(self.sample))
        return most if alpha is None else min(alpha, most)

    def _run(self, alpha: Fraction | None) -> Solution | Decision:
        run, asked = self.run, self._asked(alpha)
        if run.certificate is not None:
            cells = graph_cells(self.hypotheses, len(self.sample), self.setting)
            require_within("max_certificate_size", cells, "the certificate")
        names = sample_engines(self.hypotheses, self.setting, run)
        result = self._result(alpha, None, Answer(engine=names[0] if len(names) == 1 else "all"))
        self.watch(result)
        try:
            question = self.question()
        except OutOfTime:
            return result
        answer = Answer[SampleLearner]()

        def offer(known: Answer[SampleLearner]) -> None:
            nonlocal answer, result
            answer, result = known, self._result(alpha, question, known)
            self.watch(result)

        files = (
            lambda: certify(run, question, answer, alpha),
            lambda: keep_proof(run.proof, question, answer.proof),
        )
        with then_saving(*files), Engine(run) as engine:
            offer(engine.answer(question, None if alpha is None else asked, offer))

        clash = listing = None
        if answer.verdict(asked) == "fails" and (question.require or question.forbid):
            clash = find_clash(question, asked, run)
        if self.count and result.provenance.exactness == "exact" and (first := answer.learner):
            allowed = int(answer.lower if alpha is None else asked)
            if isinstance(first, Orientation) and first.value <= allowed:
                listing = list_orientations(question, allowed, first, self.count, run)
        return replace(result, clash=clash, _listing=listing)

    def _result(
        self,
        alpha: Fraction | None,
        question: SampleQuestion | None,
        answer: Answer[SampleLearner],
    ) -> Solution | Decision:
        """The question is None until its graph is built."""
        most, given = self._asked(None), question or self
        free = not (given.require or given.forbid)
        bounds = answer.at_most(most) if free else answer
        verdict = answer.verdict(self._asked(alpha))
        closed = bounds.lower in (bounds.upper, most + 1)
        settled = closed if alpha is None else verdict != "unknown"
        points = tuple(self.hypotheses.points[point] for point in self.sample)
        conventions: dict[str, Any] = {**self.setting.to_json(), "sample": points}
        if question and not free:
            conventions |= spell_side_constraints(question)
        exactness: Exactness = "exact" if settled else "bound"
        fields = {
            **Bounded.fields_of(bounds),
            "engine": answer.engine,
            "sample": points,
            "clash": None,
            "_question": question,
            "_setting": self.setting,
            "_listing": None,
            "_answer": answer,
            "provenance": Provenance.of(self.hypotheses, exactness, **conventions),
        }
        if alpha is None:
            return Solution(**fields)
        return Decision(alpha=alpha, status=verdict, **fields)


@takes_options
@job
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
