"""The kinds that no sample couples to another: ``optimal``, ``acyclic`` and ``worst-erm``."""

import numpy as np

from oigsat.graphs import flow
from oigsat.graphs.evidence import VertexSet
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.setting import Setting
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.contests import contests_of
from oigsat.questions.synthesis.encoding import Picks
from oigsat.questions.synthesis.evidence import Core, EveryChoice, Replay, Rule, Weights
from oigsat.questions.synthesis.kinds import ACYCLIC, OPTIMAL, WORST_ERM, Kind
from oigsat.questions.synthesis.runs import lengths
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline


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
        return Weights(contests_of(OPTIMAL, part, Deadline()), np.ones(len(part), np.int64))

    def _densest(self, inside: Bools) -> int:
        part = self._cases.only(inside)
        starts = part.starts(by_point=True)
        vertices = np.bincount(part.sample)
        excess = np.bincount(part.sample[part.case[starts[:-1]]], lengths(starts) - 1)
        return int((excess / np.maximum(vertices, 1)).argmax())

    def rule(self) -> Rule:
        cases, orientation = self._cases, self._found.learner
        assert orientation is not None
        table: Picks = {}
        if orientation.order is not None:
            names = cases.names()
            for case in orientation.order.tolist():
                table.setdefault(names[case][0], []).append(names[case][1])
            return Rule(ACYCLIC, table)
        heads: Ints = cases.case[cases.starts(by_point=True)[:-1]]
        heads[self._sizes > 1] = orientation.heads
        picks = cases.truth[heads, None].tolist()
        return Rule(OPTIMAL, dict(zip(cases.keys(OPTIMAL)[0], picks, strict=True)))


def worst_erm(cases: Cases) -> EveryChoice:
    """Pick a wrong hypothesis at each slot of the case that has the most."""
    table: Picks = {}
    for slot in np.flatnonzero(cases.case == cases.slot_count.argmax()) if len(cases) else ():
        training, point = cases.trainings[cases.training[slot]], int(cases.point[slot])
        wrong = cases.hypotheses.columns[point, training.fitting] != cases.label[slot]
        key = WORST_ERM.key(training.points, training.labels, point)
        table[key] = [int(training.fitting[wrong.argmax()])]
    return EveryChoice(Rule(WORST_ERM, table), cases)


def uncoupled_bounds(kind: Kind, cases: Cases, deadline: Deadline) -> Bounds[Replay]:
    if kind is WORST_ERM:
        every = worst_erm(cases)
        return Bounds.of("worst choice", Replay(every.rule, cases), every)
    graphs = AllGraphs(cases, kind is ACYCLIC, deadline)
    return Bounds.of("flow", graphs.witness(), Replay(graphs.rule(), cases))
