"""The kinds that no sample couples to another: ``optimal``, ``acyclic`` and ``worst-erm``."""

from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from oigsat.graphs import flow
from oigsat.graphs.evidence import VertexSet
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.setting import Setting
from oigsat.model.constraints import Groups
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.choices import choices_of
from oigsat.questions.synthesis.encoding import BY_PICKS, PICKS_ONLY, LearnerModel
from oigsat.questions.synthesis.evidence import Core, MeasuredRule, Picks, Rule, Weights
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.kinds.ranking import Ranking
from oigsat.questions.synthesis.turns import by_picks
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline
from oigsat.support.ragged import lengths


class AllGraphs:
    """The graphs of all samples side by side, so that one flow or peeling solves them all."""

    def __init__(self, cases: Cases, acyclic: bool, deadline: Deadline) -> None:
        self._cases, self._acyclic = cases, acyclic
        self._sizes = lengths(cases.starts(by_point=True))
        self._shared = np.repeat(self._sizes > 1, self._sizes)
        edge_start = offsets(self._sizes[self._sizes > 1]).astype(np.int32)
        members = cases.case[self._shared].astype(np.int32)
        graph = Hypergraph(np.zeros(len(cases), np.int32), edge_start, members)
        self._found = flow.optimize(graph, Setting(acyclic=acyclic), deadline)

    def witness(self) -> Weights | Core | None:
        """The part of the kernels' vertex set that lies on its worst sample."""
        cases, found = self._cases, self._found.refutation
        if not isinstance(found, VertexSet) or not found.value:
            return None
        worst = (
            cases.sample[found.inside.argmax()] if self._acyclic else self._densest(found.inside)
        )
        part = cases.only(found.inside & (cases.sample == worst))
        if self._acyclic:
            return Core(part)
        return Weights(choices_of(Optimal(), part, Deadline()), np.ones(len(part), np.int64))

    def _densest(self, inside: Bools) -> int:
        part = self._cases.only(inside)
        starts = part.starts(by_point=True)
        vertices = np.bincount(part.sample)
        excess = np.bincount(part.sample[part.case[starts[:-1]]], lengths(starts) - 1)
        return int((excess / np.maximum(vertices, 1)).argmax())

    def rule(self, kind: Kind) -> Rule:
        cases, orientation = self._cases, self._found.learner
        assert orientation is not None
        table: Picks = {}
        if orientation.order is not None:
            names = cases.names()
            for case in orientation.order.tolist():
                table.setdefault(names[case][0], []).append(names[case][1])
            return Rule(kind, table)
        heads: Ints = cases.case[cases.starts(by_point=True)[:-1]]
        heads[self._sizes > 1] = orientation.heads
        picks = cases.truth[heads, None].tolist()
        return Rule(kind, dict(zip(cases.keys(kind)[0], picks, strict=True)))


class _ByFlow(Ranking):
    encoders, uncoupled, sees_test_point, must_fit = PICKS_ONLY, True, True, True
    turns = staticmethod(by_picks)

    def begin(self, search: Heuristics) -> None:
        if len(search.cases):
            graphs = AllGraphs(search.cases, self.by_sample, search.deadline)
            learner = MeasuredRule(graphs.rule(self), search.cases)
            search.bounds = Bounds.of("flow", graphs.witness(), learner)


class Optimal(_ByFlow):
    name, by_training, randomizes, is_hall = "optimal", True, True, True


class Acyclic(_ByFlow):
    name, at_least, by_sample = "acyclic", ("optimal",), True


class EveryChoice(MeasuredRule):
    """No consistent learner misses an uncontested slot; ``rule`` is the worst one."""

    @cached_property
    def value(self) -> Fraction:
        return Fraction(int(self.cases.slot_count.max(initial=0)))

    def to_json(self) -> dict[str, Any]:
        return {"type": "every choice"}

    def __str__(self) -> str:
        return "the worst choice on every sample"


def _worst(kind: Kind, cases: Cases) -> EveryChoice:
    """Pick a wrong hypothesis at each slot of the case that has the most."""
    table: Picks = {}
    for slot in np.flatnonzero(cases.case == cases.slot_count.argmax()) if len(cases) else ():
        training, point = cases.trainings[cases.training[slot]], int(cases.point[slot])
        wrong = cases.hypotheses.columns[point, training.fitting] != cases.label[slot]
        key = kind.key(training.points, training.labels, point)
        table[key] = [int(training.fitting[wrong.argmax()])]
    return EveryChoice(Rule(kind, table), cases)


class _WorstModel(LearnerModel):
    def _pick(self, cases: Cases, right: Ints) -> None:
        """A case's slots have different training sets, so one learner misses them all."""
        self.model.add_clauses(Groups.of_rows(-right[:, None]))

    def learner(self, values: Ints, cases: Cases) -> MeasuredRule:
        return _worst(self._kind, cases)


class WorstErm(Ranking):
    name, at_least, encoders = "worst-erm", ("global",), MappingProxyType({BY_PICKS: _WorstModel})
    by_training, sees_test_point, must_fit, uncoupled = True, False, True, True
    # The worst learner is what bounds this kind from below.
    stored_side, no_words = "lower", "some ERM fails"
    learner_words = "no consistent learner does worse than {}"
    turns = staticmethod(by_picks)

    def begin(self, search: Heuristics) -> None:
        every = _worst(self, search.cases)
        search.bounds = Bounds.of("worst choice", MeasuredRule(every.rule, search.cases), every)
