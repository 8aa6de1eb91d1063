"""The question about one sample: the least α at which its graph is α-coorientable."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.engine.question import Bounds
from oigsat.errors import EngineError, InputError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.model.constraints import Groups, Model
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline


@dataclass(frozen=True)
class Setting:
    """Which graph is meant, and which of its three optima."""

    agnostic: bool = False
    fractional: bool = False
    acyclic: bool = False

    def __post_init__(self) -> None:
        if self.fractional and self.acyclic:
            raise InputError("--fractional and --acyclic clash: one order makes no random choices")

    def to_json(self) -> dict[str, bool]:
        return {name: bool(value) for name, value in vars(self).items()}

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}"


@dataclass(frozen=True, order=True)
class Prediction:
    """The edge of ``vertex`` at ``position`` points at that vertex."""

    position: int
    vertex: int


@dataclass(frozen=True, eq=False)
class SampleQuestion:
    graph: Graph
    fractional: bool = False
    acyclic: bool = False
    require: tuple[Prediction, ...] = ()
    forbid: tuple[Prediction, ...] = ()

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.graph.hypotheses

    @property
    def setting(self) -> Setting:
        return Setting(self.graph.agnostic, self.fractional, self.acyclic)

    @property
    def ceiling(self) -> int:
        return len(self.graph.sample)

    @property
    def kernel_decides(self) -> bool:
        return not (self.require or self.forbid)

    def to_json(self) -> dict[str, Any]:
        stored = {"kind": "sample", "sample": list(self.graph.sample), **self.setting.to_json()}
        for name, predictions in (("require", self.require), ("forbid", self.forbid)):
            if predictions:
                stored[name] = [[each.position, each.vertex] for each in predictions]
        return stored

    def model(self) -> Model:
        return self._model

    @cached_property
    def _model(self) -> Model:
        model = orientation_model(self.graph, self.acyclic)
        # A vertex alone in its edge is the head: requiring that is empty, forbidding it false.
        clauses = [[slot + 1] for each in self.require for slot in self._slots(each)]
        clauses += [[-slot - 1 for slot in self._slots(each)] for each in self.forbid]
        if clauses:
            model.add_clauses(Groups.of(clauses))
        return model

    def _slots(self, prediction: Prediction) -> list[int]:
        """The slot that a prediction is about; none if its vertex is alone in that edge."""
        edge = self.graph.edge_at(prediction.vertex, prediction.position)
        if edge is None:
            return []
        index = self.graph.edge_members(edge).searchsorted(prediction.vertex)
        return [int(self.graph.edge_start[edge] + index)]

    def read(self, values: Ints, unit: int = 1) -> Orientation:
        share = values[1 : len(self.graph.members) + 1].astype(np.int32)
        orientation = Orientation(self.graph, share, unit)
        orientation.validate()
        if not self._obeyed_by(orientation):
            raise EngineError("the solver's orientation breaks a required or forbidden prediction")
        return orientation.with_order() if self.acyclic else orientation

    def _obeyed_by(self, orientation: Orientation) -> bool:
        def share(prediction: Prediction) -> int:
            slots = self._slots(prediction)
            return int(orientation.share[slots[0]]) if slots else orientation.unit

        required = all(share(each) == orientation.unit for each in self.require)
        return required and not any(share(each) for each in self.forbid)

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Orientation]:
        bounds = flow.optimize(
            self.graph, fractional=self.fractional, acyclic=self.acyclic, deadline=deadline
        )
        # Side constraints only raise the optimum, so the vertex set still bounds it.
        return bounds if self.kernel_decides else Bounds(bounds.refutation)
