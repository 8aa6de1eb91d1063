"""One formula: is there a class that meets the conditions?"""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import Groups, Model
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.cuts import Cut, restored_cuts
from oigsat.questions.extremal.encoding import ENCODERS, FIRST_ENCODER_COUNT, Encoding, Style
from oigsat.questions.extremal.groups import Renaming
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline


@dataclass(frozen=True)
class Example:
    """A class that was measured and meets the conditions. A further ``group`` led to it."""

    member: Member
    group: tuple[Renaming, ...] = ()
    value = Fraction(0)

    def __post_init__(self) -> None:
        if broken := self.member.broken():
            raise EngineError(f"a solution of the formula breaks {broken}, a bug in oigsat")

    def to_json(self) -> dict[str, Any]:
        """As a statement of a certificate. The checker measures all but α by itself."""
        classes = self.member.classes
        statement: dict[str, Any] = {"question": classes.to_json(), "claim": "found"}
        if classes.universe.within is not None:
            statement["rows"] = list(self.member.labellings)
        if any(condition.quantity == "alpha" for condition in classes.where):
            optimum = self.member.optimum(acyclic=False)
            for side, evidence in (("lower", optimum.refutation), ("upper", optimum.learner)):
                statement[side] = None if evidence is None else evidence.to_json()
        return statement


@dataclass(frozen=True)
class Refutation:
    """No class meets the conditions. ``proofs`` has one for each cube, if they were asked for."""

    classes: Classes
    proofs: tuple[dict[str, Any], ...] = ()

    def to_json(self) -> dict[str, Any]:
        """As a statement of a certificate."""
        proofs = sorted(self.proofs, key=lambda proof: proof.get("cube", ""))
        return {"question": self.classes.to_json(), "claim": "none", "proofs": proofs}


@dataclass(frozen=True)
class Existence:
    """To the engine's files this is a question whose least α is 0 if there is such a class.

    ``cube`` says, in 0s and 1s, which of the first orbits the class has. It holds none of the
    ``cuts`` whole.
    """

    classes: Classes
    style: Style = field(default_factory=Style)
    cube: str = ""
    cuts: tuple[Cut, ...] = ()
    encoder: int = max(ENCODERS)

    fractional = by_lp = kernel_decides = False
    ceiling, step = 0, 1

    @classmethod
    def exported(cls, classes: Classes, linear: bool) -> Self:
        """With the first encoder that knows the question, so that its formula keeps its bytes."""
        universe = classes.universe
        is_old = universe.is_plain and universe.count <= FIRST_ENCODER_COUNT
        encoder = 1 if is_old and not classes.comparisons else max(ENCODERS)
        return cls(classes, Style(linear=linear), encoder=encoder)

    @classmethod
    def restored(cls, hypotheses: HypothesisClass, stored: dict[str, Any], encoder: int) -> Self:
        """From JSON that the checker has accepted. No cut is taken on trust."""
        shape = stored["points"], stored["labels"]
        within = hypotheses if "within" in stored else None
        n, k = shape if within is None else (None, None)
        classes = Classes.of(n, k, stored["list_size"], stored["where"], within)
        universe = replace(classes.universe, name=stored.get("within", ""))
        if group := tuple(Renaming.restored(each, *shape) for each in stored.get("invariant", ())):
            universe = universe.under(group)
        classes, cube = replace(classes, universe=universe), stored.get("cube", "")
        if encoder < cls.exported(classes, False).encoder or len(cube) > len(universe.firsts):
            raise InputError("the encoder or the cube does not fit the question")
        style = Style(linear=stored.get("linear", False), lazy="cuts" in stored)
        return cls(classes, style, cube, restored_cuts(classes, stored), encoder)

    def to_json(self) -> dict[str, Any]:
        return self.classes.to_json() | ({"linear": True} if self.style.linear else {})

    @property
    def hypotheses(self) -> HypothesisClass:
        return stored_with(self.classes, None)

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Evidence]:
        return Bounds()

    def model(self) -> Model:
        return self._model

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.classes, self.style, self.encoder)

    @cached_property
    def _model(self) -> Model:
        model = self.encoding.build()
        fixed = [[v if bit == "1" else -v] for v, bit in enumerate(self.cube, 1)]
        model.add_clauses(Groups.of([*fixed, *map(self.encoding.clause, self.cuts)]))
        return replace(model, encoder=self.encoder, proof_keys=("cube", "cuts", "shadow_cuts"))

    def member(self, values: Ints) -> Member:
        return self.classes.member(np.flatnonzero(values[1 + self.classes.universe.orbit]))

    def read(self, values: Ints, unit: int = 1) -> Example:
        return Example(self.member(values))


def stored_with(classes: Classes, found: HypothesisClass | None) -> HypothesisClass:
    """The class that a file holds: the universe, the one found, or one that only names labels."""
    return classes.universe.within or found or classes.member([0]).hypotheses


def stored_model(classes: Classes, question: dict[str, Any], proof: dict[str, Any]) -> Model:
    """The formula as a reader of the certificate will build it."""
    return Existence.restored(stored_with(classes, None), question, proof["encoder"]).model()
