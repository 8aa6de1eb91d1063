"""The question about one sample: the least α at which its graph is α-coorientable."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import EngineError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.graphs.setting import Setting
from oigsat.model.constraints import Groups, Model
from oigsat.questions.sample.encoding import ENCODERS
from oigsat.questions.sample.losses import LossGraph, Predictor
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline

SampleLearner: TypeAlias = Orientation[Graph] | Predictor


@dataclass(frozen=True, order=True)
class Prediction:
    """The edge of ``vertex`` at ``position`` points at that vertex."""

    position: int
    vertex: int


@dataclass(frozen=True, eq=False)
class SampleQuestion:
    graph: Graph
    setting: Setting
    require: tuple[Prediction, ...] = ()
    forbid: tuple[Prediction, ...] = ()
    encoder: int = max(ENCODERS)

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.graph.hypotheses

    @property
    def fractional(self) -> bool:
        return self.setting.fractional

    @property
    def ceiling(self) -> Fraction:
        return self.setting.ceiling(self.hypotheses, len(self.graph.sample))

    @cached_property
    def _losses(self) -> LossGraph | None:
        costs = self.setting.costs(self.hypotheses)
        return None if costs is None else LossGraph(self.graph, costs)

    @property
    def step(self) -> Fraction | int:
        return self._losses.costs.step if self._losses else 1

    @property
    def by_lp(self) -> bool:
        return self._losses is not None

    @property
    def kernel_decides(self) -> bool:
        return self.fractional if self.by_lp else not (self.require or self.forbid)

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
        model = replace(ENCODERS[self.encoder](self.graph, self.setting), encoder=self.encoder)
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

    def read(self, values: Ints, unit: int = 1) -> SampleLearner:
        if losses := self._losses:
            chosen = values[1 : losses.game.option_count + 1].reshape(-1, self.graph.label_count)
            return losses.predicting(chosen.argmax(axis=1))
        return self.read_orientation(values, unit)

    def read_orientation(self, values: Ints, unit: int = 1) -> Orientation[Graph]:
        share = values[1 : len(self.graph.members) + 1].astype(np.int32)
        orientation = Orientation(self.graph, share, unit)
        orientation.validate()
        if not self._obeyed_by(orientation):
            raise EngineError("the solver's orientation breaks a required or forbidden prediction")
        return orientation.with_order() if self.setting.acyclic else orientation

    def _obeyed_by(self, orientation: Orientation[Graph]) -> bool:
        def share(prediction: Prediction) -> int:
            slots = self._slots(prediction)
            return int(orientation.share[slots[0]]) if slots else orientation.unit

        required = all(share(each) == orientation.unit for each in self.require)
        return required and not any(share(each) for each in self.forbid)

    def quick_learner(self, alpha: Fraction) -> Predictor | None:
        """Under a loss, a learner that keeps α and needs no LP, if one turns up."""
        if not (losses := self._losses):
            return None
        shares = losses.game.hedged(float(alpha / self.step), self.fractional)
        learner = Predictor(losses, *shares)
        return learner if learner.value <= alpha else None

    def kernel_bounds(self, deadline: Deadline) -> Bounds[SampleLearner]:
        if self._losses:
            return self._losses.relaxed_bounds(self.fractional, deadline)
        bounds = flow.optimize(self.graph, self.setting, deadline)
        # Side constraints only raise the optimum, so the vertex set still bounds it.
        return bounds if self.kernel_decides else Bounds(bounds.below)
