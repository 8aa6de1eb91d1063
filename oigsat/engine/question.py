"""What the engine needs to know about a question."""

from fractions import Fraction
from typing import Any, Protocol

from oigsat.classes.core import HypothesisClass
from oigsat.model.constraints import Model
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence, Found
from oigsat.support.deadline import Deadline


class Question(Protocol[Found]):
    """A question of the form "what is the least α such that …"."""

    @property
    def fractional(self) -> bool:
        """Whether the question is the model's linear relaxation."""

    @property
    def ceiling(self) -> Fraction | int:
        """An α that suffices if any does."""

    @property
    def step(self) -> Fraction | int:
        """The model counts α in whole steps of this size."""

    @property
    def by_lp(self) -> bool:
        """Whether ``kernel_bounds`` come from an exact LP, as no flow applies."""

    @property
    def kernel_decides(self) -> bool:
        """Whether ``kernel_bounds`` always closes the gap, given the time."""

    def model(self) -> Model: ...

    def read(self, values: Ints, unit: int = 1) -> Found:
        """The learner in which variable ``i`` of the model has the value ``values[i] / unit``.

        Index 0 is unused. Raises ``EngineError`` if that is no learner of the kind asked for.
        """

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Found]:
        """What can be proved without a search. Returns the bounds so far at the deadline."""


class StoredQuestion(Question[Evidence], Protocol):
    """A question that certificates and exports can hold."""

    @property
    def hypotheses(self) -> HypothesisClass: ...

    def to_json(self) -> dict[str, Any]:
        """The question without its class."""
