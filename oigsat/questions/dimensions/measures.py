"""The list of dimensions that ``info --measure`` gives and ``extremal`` takes as conditions."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.dimensions.graph import GRAPH
from oigsat.questions.dimensions.littlestone import LITTLESTONE
from oigsat.questions.dimensions.measuring import Measure, Measuring, Witness
from oigsat.questions.dimensions.no_clash import NCTD
from oigsat.questions.dimensions.teaching import RTD, TEACHING
from oigsat.support.bounds import Bound, Counted, Evidence
from oigsat.support.deadline import OutOfTime
from oigsat.support.notation import split_list
from oigsat.support.run import Run

MEASURES = {each.name: each for each in (TEACHING, RTD, NCTD, LITTLESTONE, GRAPH)}
_ALWAYS_GIVEN = ("size", "vc", "natarajan", "ds")


def chosen_measures(given: str | Iterable[str]) -> list[Measure]:
    names = split_list(given) if isinstance(given, str) else list(map(str, given))
    for name in names:
        if name not in (*MEASURES, "all", *_ALWAYS_GIVEN):
            raise InputError(f"--measure takes {', '.join(MEASURES)} or all, not {name[:40]!r}")
    return [measure for name, measure in MEASURES.items() if name in names or "all" in names]


def begun(measure: Measure, hypotheses: HypothesisClass, run: Run) -> Measuring:
    most = measure.most(len(hypotheses.points), len(hypotheses))
    return Measuring(hypotheses, most, run)


def measured(measure: Measure, hypotheses: HypothesisClass, run: Run) -> Measuring:
    """With the bounds so far, if the time runs out."""
    measuring = begun(measure, hypotheses, run)
    with suppress(OutOfTime):
        measure.search(measuring)
    return measuring


def evidence_of(measuring: Measuring) -> dict[str, Any]:
    """For a certificate. A side without evidence has the bound that every class meets."""
    sides = {"lower": measuring.bounds.refutation, "upper": measuring.bounds.learner}
    return {side: None if each is None else each.to_json() for side, each in sides.items()}


def statement_of(measure: Measure, measuring: Measuring) -> dict[str, Any]:
    """What a solver only states is left out."""
    below = measuring.bounds.refutation
    question = {"kind": "measure", "measure": measure.name}
    between = [0 if below is None else int(below.value), measuring.upper]
    return {"question": question, "claim": "between", "values": between, **evidence_of(measuring)}


def _named(bound: Bound[Evidence] | None) -> dict[str, Any] | None:
    if bound is None or bound.stated is not None or not isinstance(bound.evidence, Witness):
        return None
    return bound.evidence.named or None


@dataclass(frozen=True)
class Measured(Counted):
    """Bounds on a dimension, each with who found it, its reason in words, and any witness."""

    lower: int
    upper: int
    lower_from: str
    upper_from: str
    lower_evidence: str
    upper_evidence: str
    lower_witness: dict[str, Any] | None
    upper_witness: dict[str, Any] | None

    @classmethod
    def of(cls, measuring: Measuring) -> Self:
        bounds = measuring.bounds
        assert bounds.above is not None
        return cls(
            measuring.lower,
            measuring.upper,
            bounds.below.source,
            bounds.above.source,
            bounds.lower_evidence if measuring.lower else "it is never negative",
            str(bounds.learner or "no class with so few rows and points has more"),
            _named(bounds.below),
            _named(bounds.above),
        )
