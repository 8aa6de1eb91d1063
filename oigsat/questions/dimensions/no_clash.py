"""No-clash teaching: each hypothesis gets some points, and no two agree on the points of both."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

import numpy as np

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.readers.notices import counted
from oigsat.errors import EngineError
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.model.constraints import Groups, Model
from oigsat.questions.dimensions.measuring import (
    Measure,
    Measuring,
    Witness,
    first_few,
)
from oigsat.questions.dimensions.teaching import RTD
from oigsat.support.arrays import Bools, Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.limits import require_within
from oigsat.support.run import Run

ENCODERS = (1,)


def clashes(rows: Ints, chosen: Bools) -> Bools:
    """Which two rows agree on the chosen points of both."""
    fits = np.array([(rows[:, own] == rows[h, own]).all(1) for h, own in enumerate(chosen)])
    return np.asarray(fits & fits.T & ~np.eye(len(rows), dtype=bool))


@dataclass(frozen=True)
class NoClash:
    """To the engine, the least α is the least size of the sets."""

    measuring: Measuring

    fractional = by_lp = kernel_decides = False
    step = 1

    @classmethod
    def restored(cls, hypotheses: HypothesisClass, stored: dict[str, Any]) -> Self:
        """From JSON that the checker has accepted. With ``rows`` it is about that subclass."""
        rows = hypotheses.columns.T[stored.get("rows", slice(None))]
        subclass = from_codes(rows, hypotheses.labels, hypotheses.points)
        return cls(Measuring(subclass, len(subclass.points), Run()))

    @classmethod
    def stored_model(
        cls, hypotheses: HypothesisClass, question: dict[str, Any], _proof: object
    ) -> Model:
        """The formula as a reader of the certificate will build it."""
        return cls.restored(hypotheses, question).model()

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.measuring.hypotheses

    @property
    def ceiling(self) -> int:
        return self.measuring.most

    def to_json(self) -> dict[str, Any]:
        return {"kind": "measure", "measure": "nctd"}

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Evidence]:
        known = self.measuring.bounds
        return known if known.learner else Bounds(known.below)

    def model(self) -> Model:
        return self._model

    @cached_property
    def _model(self) -> Model:
        """Of two hypotheses, one has a point at which they differ."""
        rows, model = self.hypotheses.columns.T, Model()
        count, points = rows.shape
        agreements = sum(int((np.bincount(column) ** 2).sum()) for column in rows.T)
        require_within("max_formula_size", count * count * points - agreements, "the formula")
        uses = model.add_variables(
            "uses", rows.size, lambda i: "hypothesis {} has point {}".format(*divmod(i, points))
        ).reshape(rows.shape)
        model.at_most(Groups.of_rows(uses), np.zeros(count, int), plus_alpha=True)
        tables = []
        for h in range(count):
            self.measuring.deadline.check()
            differs = rows[:h] != rows[h]
            tables.append(
                np.hstack((np.where(differs, uses[:h], 0), np.where(differs, uses[h], 0)))
            )
        model.add_clauses(Groups.of_nonzero(np.vstack(tables)))
        return model

    def chosen(self, values: Ints) -> Bools:
        rows = self.hypotheses.columns.T
        chosen = np.asarray(values[1 : 1 + rows.size].reshape(rows.shape) != 0)
        if clashes(rows, chosen).any():
            raise EngineError("two of the solver's teaching sets clash")
        return chosen

    def read(self, values: Ints, unit: int = 1) -> Witness:
        sets = {h: np.flatnonzero(own).tolist() for h, own in enumerate(self.chosen(values))}
        return self.measuring.with_sets(sets, {"type": "no clash"}, "teach")


def _by_counting(measuring: Measuring) -> None:
    """Sets can be filled up to one size, and then no two hypotheses have the same labelled set."""
    count = len(measuring.hypotheses)
    samples = [1] + [0] * measuring.most
    for column in measuring.hypotheses.columns:
        measuring.deadline.check()
        labels = len(np.unique(column))
        samples = [1] + [
            now + labels * fewer for now, fewer in zip(samples[1:], samples, strict=False)
        ]
    for size in takewhile(lambda size: samples[size] < count, range(measuring.most)):
        words = (
            f"there are only {counted(samples[size], 'labelled set')} of {counted(size, 'point')}"
        )
        stored = {"type": "few samples", "size": size}
        measuring.at_least(Witness(size + 1, stored, {"labelled_sets": samples[size]}, words))


def _by_density(measuring: Measuring) -> None:
    """All but one member of an edge must have its position, so the sets are an orientation."""
    from oigsat.graphs import flow

    hypotheses, setting = measuring.hypotheses, Setting(fractional=True)
    graph = build_graph(hypotheses, hypotheses.sample_indices(None), setting, measuring.deadline)
    dense: Any = flow.optimize(graph, setting, measuring.deadline).refutation
    if dense is not None and (least := math.ceil(dense.value)) > measuring.lower:
        rows = dense.vertices.tolist()
        names = list(map(measuring.called, rows))
        words = f"α* is at least {dense.value}, the density of {first_few(names)}"
        witness = Witness(
            least, {"type": "dense subclass", "rows": rows}, {"subclass": names}, words
        )
        measuring.learn(Bounds.of("flow", witness, None))


def _by_peeling(measuring: Measuring) -> None:
    """The sets of a teaching order do not clash."""
    run = replace(measuring.run, deadline=measuring.deadline.share(1 / 3))
    peeling = Measuring(measuring.hypotheses, measuring.most, run)
    with suppress(OutOfTime):
        RTD.search(peeling)
    if order := peeling.bounds.learner:
        sets = dict(enumerate(order.to_json()["sets"]))
        measuring.at_most(measuring.with_sets(sets, {"type": "no clash"}, "teach"))


def _search(measuring: Measuring) -> None:
    # A plain info does without the solvers and the flow, which are slow to import.
    from oigsat.engine.choice import Engine

    _by_counting(measuring)
    _by_density(measuring)
    _by_peeling(measuring)
    with Engine(measuring.run) as engine:
        answer = engine.answer(NoClash(measuring))
    measuring.learn(Bounds(answer.below, answer.above))


NCTD = Measure("nctd", "no-clash teaching dimension", _search, needs_a_solver=True)
