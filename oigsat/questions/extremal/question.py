"""One formula: is there a class that meets the conditions?"""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.classes.renamings import Renaming
from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import Groups, Model
from oigsat.questions.dimensions.measures import MEASURES, evidence_of, measured
from oigsat.questions.dimensions.no_clash import NoClash
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.cuts import CUT_KEYS, AnyCut, restored_cuts
from oigsat.questions.extremal.encoding import Encoding
from oigsat.questions.extremal.implied import Lemmas
from oigsat.questions.extremal.own import Own
from oigsat.questions.extremal.quantities import optimum
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.run import Run
from oigsat.support.waiting import wait_for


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
        """As a statement of a certificate. α and the measures come with their evidence."""
        classes = self.member.classes
        statement: dict[str, Any] = {"question": classes.to_json(), "claim": "found"}
        if classes.universe.within is not None:
            statement["rows"] = list(self.member.labellings)
        if "alpha" in classes.quantities:
            alpha = optimum(self.member.hypotheses, classes.list_size, False, NEVER)
            for side, evidence in (("lower", alpha.refutation), ("upper", alpha.learner)):
                statement[side] = None if evidence is None else evidence.to_json()
        if classes.measures:
            statement["measures"] = {
                name: evidence_of(measured(MEASURES[name], self.member.hypotheses, Run()))
                for name in classes.measures
            }
        return statement


@dataclass(frozen=True)
class Refutation:
    """No class meets the conditions. ``proofs`` has one for each cube, or none at all.

    With ``lemmas``, those are the reason, and a proof only points to the empty clause.
    With ``relaxed``, no class meets even those fewer conditions, and the proofs are about them.
    """

    classes: Classes
    proofs: tuple[dict[str, Any], ...] = ()
    lemmas: Lemmas = ()
    relaxed: Classes | None = None

    def to_json(self) -> dict[str, Any]:
        """As a statement of a certificate."""
        proofs = sorted(self.proofs, key=lambda proof: proof.get("cube", ""))
        refuted = self.relaxed or self.classes
        return {"question": refuted.to_json(), "claim": "none", "proofs": proofs}


@dataclass(frozen=True)
class Existence:
    """To the engine's files this is a question whose least α is 0 if there is such a class.

    ``cube`` says, in 0s and 1s, which of the first orbits the class has. It holds none of the
    ``cuts`` whole.
    """

    classes: Classes
    style: Style = field(default_factory=Style)
    cube: str = ""
    cuts: tuple[AnyCut, ...] = ()

    encoder: ClassVar[int] = 2
    encoding_type: ClassVar[type[Encoding]] = Encoding
    fractional = by_lp = kernel_decides = False
    ceiling, step = 0, 1

    @classmethod
    def restored(cls, hypotheses: HypothesisClass, stored: dict[str, Any]) -> Self:
        """From JSON that the checker has accepted. No cut is taken on trust."""
        shape = stored["points"], stored["labels"]
        within = hypotheses if "within" in stored else None
        n, k = shape if within is None else (None, None)
        classes = Classes.of(n, k, stored["list_size"], stored["where"], within)
        universe = replace(classes.universe, name=stored.get("within", ""))
        if group := tuple(Renaming.restored(each, *shape) for each in stored.get("invariant", ())):
            universe = universe.under(group)
        own, cube = Own.restored(stored), stored.get("cube", "")
        classes = Classes(universe, classes.where, own, stored.get("symmetry_breaking", True))
        if len(cube) > len(universe.firsts):
            raise InputError("the cube does not fit the question")
        style = Style(linear=stored.get("linear", False), lazy="cuts" in stored)
        return cls(classes, style, cube, restored_cuts(classes, stored))

    @classmethod
    def stored_model(
        cls, hypotheses: HypothesisClass, question: dict[str, Any], proof: object
    ) -> Model:
        """The formula as a reader of the certificate of that class will build it."""
        if question["kind"] == "measure":
            return NoClash.stored_model(hypotheses, question, proof)
        return cls.restored(hypotheses, question).model()

    def to_json(self) -> dict[str, Any]:
        return self.classes.to_json() | ({"linear": True} if self.style.linear else {})

    @property
    def hypotheses(self) -> HypothesisClass:
        return stored_with(self.classes, None)

    def kernel_bounds(self, deadline: Deadline) -> Bounds[Evidence]:
        return Bounds()

    @property
    def lemmas(self) -> Lemmas:
        return self.encoding_type(self.classes, self.style).lemmas

    def encoded(self, deadline: Deadline) -> Encoding:
        """A new encoding, whose ``model`` is complete. Raises ``OutOfTime`` at the deadline."""

        def build() -> Encoding:
            encoding = self.encoding_type(self.classes, self.style, deadline)
            model = encoding.build()
            if not self.style.lazy and (encoding.needs_tests or encoding.unteachable):
                raise InputError(
                    "no formula can be exported for a function or a lower bound on nctd, "
                    "as those are tested on each class that the solver proposes"
                )
            fixed = [[v if bit == "1" else -v] for v, bit in enumerate(self.cube, 1)]
            cuts = [clause for cut in self.cuts for clause in encoding.clauses(cut)]
            model.add_clauses(Groups.of([*fixed, *cuts]))
            model.encoder, model.proof_keys = self.encoder, ("cube", *CUT_KEYS)
            return encoding

        return wait_for(build, deadline)

    def model(self) -> Model:
        return self._model

    @cached_property
    def _model(self) -> Model:
        return self.encoded(NEVER).model

    def member(self, values: Ints) -> Member:
        return self.classes.member(np.flatnonzero(values[1 + self.classes.universe.orbit]))

    def read(self, values: Ints, unit: int = 1) -> Example:
        return Example(self.member(values))


def stored_with(classes: Classes, found: HypothesisClass | None) -> HypothesisClass:
    """The class that a file holds: the universe, the one found, or one that only names labels."""
    return classes.universe.within or found or classes.member([0]).hypotheses
