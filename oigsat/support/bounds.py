"""Bounds on a least α: each is a number, who found it, and its evidence."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeVar

from oigsat.support.result import exact

Verdict = Literal["holds", "fails", "unknown"]

# The source of 0 ≤ α ≤ n, which nobody had to find.
TRIVIAL = "trivial"


class Valued(Protocol):
    @property
    def value(self) -> Fraction:
        """The bound that this proves, computed exactly from the evidence itself."""


class Evidence(Valued, Protocol):
    """A learner, which bounds the least α from above, or a refutation, from below."""

    def to_json(self) -> dict[str, Any]:
        """The evidence as a certificate stores it."""


Found = TypeVar("Found", bound=Valued, covariant=True)


@dataclass(frozen=True)
class Bound(Generic[Found]):
    """``source`` is an engine, a rule or a heuristic.

    ``stated`` is what the source says beyond its evidence, or without any.
    """

    source: str
    evidence: Found | None = None
    stated: Fraction | None = None

    @cached_property
    def value(self) -> Fraction:
        if self.stated is not None:
            return self.stated
        return Fraction(0) if self.evidence is None else max(self.evidence.value, Fraction(0))


NOT_NEGATIVE: Bound[Evidence] = Bound(TRIVIAL)


@dataclass(frozen=True)
class Bounds(Generic[Found]):
    """The least α is at least ``below`` and, if any α is known to suffice, at most ``above``."""

    below: Bound[Evidence] = NOT_NEGATIVE
    above: Bound[Found] | None = None

    @classmethod
    def of(cls, source: str, refutation: Evidence | None, learner: Found | None) -> "Bounds[Found]":
        below = NOT_NEGATIVE if refutation is None else Bound(source, refutation)
        return Bounds(below, None if learner is None else Bound(source, learner))

    @property
    def lower(self) -> Fraction:
        return self.below.value

    @property
    def upper(self) -> Fraction | None:
        return self.above.value if self.above else None

    @property
    def refutation(self) -> Evidence | None:
        return self.below.evidence

    @property
    def learner(self) -> Found | None:
        return self.above.evidence if self.above else None

    @property
    def closed(self) -> bool:
        return self.lower == self.upper

    @property
    def lower_evidence(self) -> str:
        """What the lower bound rests on, in words."""
        if self.below.stated is not None:
            return "none: it is the solver's word"
        return str(self.refutation) if self.lower else "α is never negative"

    def verdict(self, alpha: Fraction | int) -> Verdict:
        if self.upper is not None and self.upper <= alpha:
            return "holds"
        return "fails" if self.lower > alpha else "unknown"

    def tightened(self, other: "Bounds[Found]") -> "Bounds[Found]":
        """The better bound on each side; of equals, this one's."""
        below = max(self.below, other.below, key=lambda bound: bound.value)
        uppers = filter(None, (self.above, other.above))
        return Bounds(below, min(uppers, key=lambda bound: bound.value, default=None))

    def at_most(self, n: Fraction | int) -> "Bounds[Found]":
        """With the bound n, which every learner meets, if there is no other."""
        return Bounds(self.below, self.above or Bound(TRIVIAL, stated=Fraction(n)))


class Least:
    """For a result that seeks the least α, and has it once its bounds meet."""

    lower: Fraction
    upper: Fraction | None

    @property
    def alpha(self) -> Fraction | None:
        return self.lower if self.lower == self.upper else None


class Counted:
    """The same for a whole number."""

    lower: int
    upper: int

    @property
    def value(self) -> int | None:
        return self.lower if self.lower == self.upper else None

    @property
    def status(self) -> Literal["optimal", "unknown"]:
        return "unknown" if self.value is None else "optimal"


@dataclass(frozen=True, kw_only=True)
class Bounded:
    """The part of a result that gives two bounds, and who found each."""

    lower: Fraction
    upper: Fraction | None
    lower_from: str
    upper_from: str | None

    @staticmethod
    def fields_of(bounds: Bounds[Valued]) -> dict[str, Any]:
        sources = {
            "lower_from": bounds.below.source,
            "upper_from": bounds.above and bounds.above.source,
        }
        return {"lower": bounds.lower, "upper": bounds.upper, **sources}

    def _bounds(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Bounded)}

    def _bounds_json(self) -> dict[str, Any]:
        return self._bounds() | {"lower": exact(self.lower), "upper": exact(self.upper)}

    def _sources_text(self) -> str:
        text = f"lower from {self.lower_from}"
        return f"{text}, upper from {self.upper_from}" if self.upper_from else text
