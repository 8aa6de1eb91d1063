"""What the engine needs to know about a question, and the bounds that it gives back."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, Protocol, TypeVar

from oigsat.classes.core import HypothesisClass
from oigsat.model.constraints import Model
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline


class Evidence(Protocol):
    """A learner, which bounds the least α from above, or a refutation, from below."""

    @property
    def value(self) -> Fraction:
        """The bound that this proves, computed exactly from the evidence itself."""

    def to_json(self) -> dict[str, Any]:
        """The evidence as a certificate stores it."""


Learner = TypeVar("Learner", bound=Evidence, covariant=True)


@dataclass(frozen=True)
class Bounds(Generic[Learner]):
    """The least α is at least ``refutation.value`` and at most ``learner.value``."""

    refutation: Evidence | None = None
    learner: Learner | None = None

    @property
    def lower(self) -> Fraction:
        return Fraction(0) if self.refutation is None else max(self.refutation.value, Fraction(0))

    @property
    def upper(self) -> Fraction | None:
        return None if self.learner is None else self.learner.value

    @property
    def closed(self) -> bool:
        return self.lower == self.upper


class Question(Protocol[Learner]):
    """A question of the form "what is the least α such that …"."""

    @property
    def hypotheses(self) -> HypothesisClass: ...

    @property
    def fractional(self) -> bool:
        """Whether the question is the model's linear relaxation."""

    @property
    def ceiling(self) -> int:
        """An α that suffices if any does."""

    @property
    def kernel_decides(self) -> bool:
        """Whether ``kernel_bounds`` always closes the gap, given the time."""

    def to_json(self) -> dict[str, Any]:
        """The question as certificates and exports store it, without the class."""

    def model(self) -> Model: ...

    def read(self, values: Ints, unit: int = 1) -> Learner:
        """The learner in which variable ``i`` of the model has the value ``values[i] / unit``.

        Index 0 is unused. Raises ``EngineError`` if that is no learner of the kind asked for.
        """

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Learner]:
        """What can be proved without a solver. Returns the bounds so far at the deadline."""
