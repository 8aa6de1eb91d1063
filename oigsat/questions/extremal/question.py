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
from oigsat.questions.extremal.encoding import ENCODERS, Style
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import Deadline

Cut = tuple[int, ...]


@dataclass(frozen=True)
class Example:
    """A class that has been measured and meets the conditions."""

    member: Member
    value = Fraction(0)

    def __post_init__(self) -> None:
        if broken := self.member.broken():
            raise EngineError(f"a solution of the formula breaks {broken}, a bug in oigsat")

    def to_json(self) -> dict[str, Any]:
        """As a statement of a certificate. The checker measures all but α by itself."""
        classes = self.member.classes
        statement: dict[str, Any] = {"question": classes.to_json(), "claim": "found"}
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

    ``cube`` says, in 0s and 1s, which of the first labellings the class has. It holds none of the
    ``cuts`` whole: these are sets that are too dense.
    """

    classes: Classes
    style: Style = field(default_factory=Style)
    cube: str = ""
    cuts: tuple[Cut, ...] = ()
    encoder: int = max(ENCODERS)

    fractional = by_lp = kernel_decides = False
    ceiling, step = 0, 1

    @classmethod
    def restored(cls, stored: dict[str, Any], encoder: int) -> Self:
        """From JSON that the checker has accepted. No cut is taken on trust."""
        classes = Classes.of(*(stored[key] for key in ("points", "labels", "list_size", "where")))
        cuts = tuple(map(tuple, stored.get("cuts", ())))
        most = classes.bounds("<").get("alpha")
        if not all(
            cut and most is not None and classes.member(cut)["alpha"] > most for cut in cuts
        ):
            raise InputError("a cut rules out a set that is not too dense")
        style = Style(linear=stored.get("linear", False), lazy="cuts" in stored)
        return cls(classes, style, stored.get("cube", ""), cuts, encoder)

    def to_json(self) -> dict[str, Any]:
        return self.classes.to_json() | ({"linear": True} if self.style.linear else {})

    @property
    def hypotheses(self) -> HypothesisClass:
        """A class that only names the points and labels, for files that must hold one."""
        return self.classes.member([0]).hypotheses

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Evidence]:
        return Bounds()

    def model(self) -> Model:
        return self._model

    @cached_property
    def _model(self) -> Model:
        model = ENCODERS[self.encoder](self.classes, self.style)
        fixed = [[v if bit == "1" else -v] for v, bit in enumerate(self.cube, 1)]
        model.add_clauses(Groups.of([*fixed, *([-1 - v for v in cut] for cut in self.cuts)]))
        return replace(model, encoder=self.encoder, proof_keys=("cube", "cuts"))

    def member(self, values: Ints) -> Member:
        return self.classes.member(np.flatnonzero(values[1 : self.classes.count + 1]))

    def read(self, values: Ints, unit: int = 1) -> Example:
        return Example(self.member(values))


def stored_model(question: dict[str, Any], proof: dict[str, Any]) -> Model:
    """The formula as a reader of the certificate will build it."""
    return Existence.restored(question, proof["encoder"]).model()
