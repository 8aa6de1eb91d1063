"""The graphs of all samples side by side, so that one flow or peeling solves them all."""

from itertools import pairwise

import numpy as np

from oigsat.graphs import flow
from oigsat.graphs.evidence import VertexSet
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.setting import Setting
from oigsat.problem.cases import Cases
from oigsat.problem.layout import Layout
from oigsat.problem.rules import Preferences, Rule, Table
from oigsat.questions.synthesis.evidence import Core, DenseCases
from oigsat.support.arrays import Bools, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.ragged import lengths


class AllGraphs:
    """A vertex for each case. It is for any setting without a loss."""

    def __init__(self, cases: Cases, acyclic: bool, deadline: Deadline) -> None:
        self._cases, self._acyclic, self._size = cases, acyclic, cases.scoring.list_size
        sizes = lengths(cases.edge_start)
        self._in_graph = np.repeat(sizes > self._size, sizes)
        edge_start = offsets(sizes[sizes > self._size]).astype(np.int32)
        members = cases.slots.case[self._in_graph].astype(np.int32)
        graph = Hypergraph(cases.credit.astype(np.int32), edge_start, members, list_size=self._size)
        self._found = flow.optimize(graph, Setting(acyclic=acyclic), deadline)

    @classmethod
    def of(cls, cases: Cases, acyclic: bool, deadline: Deadline) -> "AllGraphs":
        """One solution serves every kind."""
        if (cls, acyclic) not in cases.derived:
            cases.derived[cls, acyclic] = cls(cases.contested, acyclic, deadline)
        found: AllGraphs = cases.derived[cls, acyclic]
        return found

    def witness(self) -> DenseCases | Core | None:
        """The part of the kernels' vertex set that lies on its worst sample."""
        cases, found = self._cases, self._found.refutation
        if not isinstance(found, VertexSet) or found.value <= 0:
            return None
        if self._acyclic:
            return Core(cases.only(found.inside & (cases.sample == cases.sample[found.inside][0])))
        return DenseCases(cases.only(found.inside & (cases.sample == self._densest(found.inside))))

    def _densest(self, inside: Bools) -> int:
        part = self._cases.only(inside)
        sample, losers = part.sample, np.maximum(lengths(part.edge_start) - self._size, 0)
        excess = np.bincount(sample[part.slots.case[part.edge_start[:-1]]], losers)
        excess -= np.bincount(sample, part.credit)
        return int((excess / np.maximum(np.bincount(sample), 1)).argmax())

    def rule(self, layout: Layout) -> Rule:
        cases, orientation = self._cases, self._found.learner
        assert orientation is not None
        if orientation.order is not None:
            samples = cases.samples.points[cases.sample[orientation.order]].tolist()
            table: Table = {}
            for sample, truth in zip(samples, cases.truth[orientation.order].tolist(), strict=True):
                table.setdefault(tuple(sample), []).append(truth)
            return Preferences(layout, table)
        is_head = ~self._in_graph
        is_head[self._in_graph] = orientation.share > 0
        member = cases.truth[cases.slots.case] if cases.scoring.is_plain else cases.slots.label
        heads, ends = member[is_head].tolist(), offsets(is_head)[cases.edge_start].tolist()
        lists = (heads[first:end] for first, end in pairwise(ends))
        return Preferences(layout, dict(zip(layout.keys(cases), lists, strict=True)))
