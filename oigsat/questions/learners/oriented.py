"""The learners that orient the graph of the training points and the test point."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError, InputError
from oigsat.graphs import flow
from oigsat.graphs.evidence import DenseSet
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import LossOptions, Setting, takes_options
from oigsat.questions.learners.base import Chance, Learner, Query, Seed, generator
from oigsat.questions.learners.edges import find_edge
from oigsat.questions.learners.levels import blind_to_copies
from oigsat.questions.learners.prior import Prior, find_prior, infeasible
from oigsat.questions.sample.losses import Predictor
from oigsat.questions.sample.question import SampleLearner, SampleQuestion
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.notation import Exact, exact_number
from oigsat.support.run import Run

KINDS = ("optimal", "acyclic", "entropy")
_GRAPHS_KEPT = 8


class GraphLearner(Learner):
    """Its choice depends only on the sorted sample, so all positions see one orientation."""

    def __init__(
        self, hypotheses: HypothesisClass, kind: str, setting: Setting, alpha: Fraction | None
    ) -> None:
        super().__init__(hypotheses, setting)
        self._kind, self._alpha = kind, alpha
        self._by_position = kind == "optimal" and setting.agnostic
        self._kept = dict[tuple[int, ...], SampleLearner | Prior]()

    def __repr__(self) -> str:
        return f"<Learner: {self._kind} ({self._setting})>"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A worker process gets the learner without its cache."""
        return type(self), (self.hypotheses, self._kind, self._setting, self._alpha)

    def _edge(self, query: Query) -> tuple[SampleLearner | Prior, list[int], slice | None]:
        """The answer on the query's sample, and what ``find_edge`` says of its edge there."""
        deadline = query.deadline
        if not self.agnostic:
            query = _without_third_copies(query)
        sample = query.sample
        if self._by_position:
            query.require_position()
        solved = self._kept.pop(sample, None) or self._solve(sample, deadline)
        self._kept = dict([*self._kept.items(), (sample, solved)][-_GRAPHS_KEPT:])
        shown = [label for _, label in query.train]
        return solved, *find_edge(solved.graph, shown, query.position)

    def _draw(
        self, query: Query, chances: Mapping[str, Chance], seed: Seed
    ) -> str | tuple[str, ...]:
        if self._kind == "entropy" and self._setting.list_size > 1:
            solved, codes, slots = self._edge(query)
            assert isinstance(solved, Prior)
            return solved.draw_list(codes, slots, generator(seed))
        return self._drawn(chances, seed)

    def _chances(self, query: Query) -> Mapping[int, Chance]:
        solved, codes, slots = self._edge(query)
        if slots is None:
            return dict.fromkeys(codes, Fraction(1))
        if isinstance(solved, Prior):
            return dict(zip(codes, solved.chance[slots].tolist(), strict=True))
        if isinstance(solved, Predictor):
            shares = solved.by_edge[solved.graph.edge_start.searchsorted(slots.start)].tolist()
            return {code: Fraction(share, solved.unit) for code, share in enumerate(shares)}
        chances = (Fraction(share, solved.unit) for share in solved.share[slots].tolist())
        return dict(zip(codes, chances, strict=True))

    def _solve(self, sample: tuple[int, ...], deadline: Deadline) -> SampleLearner | Prior:
        setting, alpha = self._setting, self._alpha
        graph = build_graph(self.hypotheses, sample, setting, deadline)
        if setting.loss is not None:
            with Engine(Run(deadline=deadline)) as engine:
                answer = engine.answer(SampleQuestion(graph, setting))
            if not (answer.closed and answer.learner):
                deadline.check()
                raise EngineError("the LP's optimum could not be made exact; `solve` gives bounds")
            return answer.learner
        bounds = flow.optimize(graph, setting, deadline)
        optimal = bounds.learner
        if optimal is None or not bounds.closed:
            raise OutOfTime
        if self._kind != "entropy":
            return blind_to_copies(optimal) if setting.acyclic else optimal
        if alpha is not None and alpha < optimal.value:
            assert isinstance(bounds.refutation, DenseSet)
            raise infeasible(alpha, graph, bounds.refutation)
        prior = find_prior(optimal, optimal.value if alpha is None else alpha, deadline)
        if not prior.converged:
            deadline.check()
            raise EngineError(
                f"the maximum-entropy prior did not converge: violation {prior.violation:.1e}, "
                f"duality gap {prior.gap:.1e}"
            )
        return prior


def _without_third_copies(query: Query) -> Query:
    """A repeated point has no edges in the realizable graph, so two copies stand for any number."""
    copies = Counter(query.sample)
    once = dict(query.train).items()
    twice = [(point, label) for point, label in once if copies[point] > 1 and point != query.at]
    return Query.of([*once, *twice], query.at)


@takes_options
def learner(
    hypotheses: Source,
    kind: str = "optimal",
    *,
    fractional: bool = False,
    alpha: Exact | None = None,
    **options: Unpack[LossOptions],
) -> Learner:
    """A learner for samples of any size: ``optimal``, ``acyclic`` (loss + ψ) or ``entropy``.

    On each sample it has the error that ``solve``, ``regularizer`` or ``entropy`` reports.

    >>> learner("ball:3,1", "acyclic").predict({"x1": 1, "x3": 0}, "x2")
    '0'
    """
    if kind not in KINDS:
        raise InputError(
            f"unknown --learner {kind!r}; use {', '.join(KINDS)}, or synthesize one and give "
            "its certificate as --stored"
        )
    if alpha is not None and kind != "entropy":
        raise InputError("--alpha is for the entropy learner; the others take the least α")
    if fractional and kind == "acyclic":
        raise InputError("--fractional clashes with the acyclic learner, which is deterministic")
    wanted = None if alpha is None else exact_number(alpha, "--alpha")
    setting = Setting.of(
        options, fractional=fractional or alpha is not None, acyclic=kind == "acyclic"
    )
    if kind == "entropy":
        setting.refuse("the entropy learner", "loss")
    return GraphLearner(setting.load(hypotheses), kind, setting, wanted)
