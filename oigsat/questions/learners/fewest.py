"""The search for a regularizer with the fewest levels."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.model.constraints import Model
from oigsat.questions.learners.levels import orbits
from oigsat.questions.learners.levels_encoding import levels_model
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bound, Bounds
from oigsat.support.deadline import Deadline
from oigsat.support.run import Run


@dataclass(frozen=True, eq=False)
class Ranking:
    """An acyclic orientation, valued by its highest level."""

    orientation: Orientation[Graph]

    @property
    def value(self) -> Fraction:
        return Fraction(int(self.orientation.levels.max()))


@dataclass(frozen=True, eq=False)
class LevelsQuestion:
    """The least highest level of a regularizer that makes no more mistakes than ``known``."""

    known: Ranking
    fractional: bool = False
    kernel_decides: bool = False
    by_lp: bool = False
    step: int = 1

    @property
    def ceiling(self) -> int:
        return int(self.known.value)

    def model(self) -> Model:
        return self._model

    @cached_property
    def _model(self) -> Model:
        known = self.known.orientation
        return levels_model(known.graph, int(known.value), self.ceiling, orbits(known.graph))

    def read(self, values: Ints, unit: int = 1) -> Ranking:
        graph = self.known.orientation.graph
        orientation = Orientation(graph, values[1 : len(graph.members) + 1].astype(np.int32))
        if orientation.value > self.known.orientation.value:
            raise EngineError("the solver's regularizer makes too many mistakes")
        if orientation.levels.min() < 0:
            raise EngineError("the solver's regularizer has a cycle")
        return Ranking(orientation)

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Ranking]:
        return Bounds(Bound("an edge", stated=Fraction(1)), Bound("flow", self.known))


def fewest_levels(known: Ranking, run: Run) -> tuple[Ranking, int, str]:
    """The best ranking found, a lower bound on the number of levels, and what that rests on."""
    if known.value == 0:
        return known, 1, "there are no edges"
    # The kernels have no answer to this question, so under flow it goes to SAT as under auto.
    searching = replace(run, engine="auto") if run.engine == "flow" else run
    with Engine(searching.aside(), need_evidence=True) as engine:
        answer = engine.answer(LevelsQuestion(known))
    reason = (
        answer.lower_evidence if answer.lower > 1 else "an edge's head is below its other members"
    )
    return answer.learner or known, int(answer.lower) + 1, reason
