"""From a stored question, in a certificate or an export, back to one that has a model."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass
from oigsat.classes.core import from_json as class_from_json
from oigsat.engine.question import StoredQuestion
from oigsat.errors import InputError, LimitError
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.problem.clashes import BY_CLASHES, BY_CLASHES_PER_EDGE
from oigsat.problem.duels import BY_DUELS
from oigsat.problem.formula import BY_PICKS
from oigsat.problem.scoring import Scoring
from oigsat.questions.dimensions import no_clash
from oigsat.questions.extremal.first_encoder import BY_ENCODER
from oigsat.questions.sample import encoding as sample
from oigsat.questions.sample.question import Prediction, SampleQuestion
from oigsat.questions.synthesis.question import restored_question

_ENCODERS: dict[str, Collection[int]] = {
    "sample": sample.ENCODERS,
    "learner": (BY_PICKS, BY_CLASHES_PER_EDGE, BY_DUELS, BY_CLASHES),
    "extremal": BY_ENCODER,
    "measure": no_clash.ENCODERS,
}


def stored_class(stored: dict[str, Any]) -> HypothesisClass:
    """A class that the checker has accepted, if it numbers labels and rows as we do."""
    hypotheses = class_from_json(stored)
    if hypotheses.to_json() != stored:
        # The stored vertex and hypothesis numbers would mean something else to the encoder.
        raise InputError("the stored class does not have its labels and rows in canonical order")
    return hypotheses


def stored_setting(question: dict[str, Any]) -> Setting:
    setting = Setting.of(question)
    if setting.undefined != question.get("undefined"):
        # The checker takes the mark as written, so this would be another question.
        raise InputError("the stored undefined mark is not in canonical form")
    return setting


def stored_question(
    hypotheses: HypothesisClass, stored: dict[str, Any], encoder: Any
) -> StoredQuestion:
    """A question that ``checker.read_question`` has accepted, to be encoded as it was then."""
    kind = stored["kind"]
    if kind not in _ENCODERS:
        raise InputError(f"a question of the kind {kind!r} has no single formula")
    if checker.positive(encoder, "the encoder") not in _ENCODERS[kind]:
        raise LimitError(f"the encoder is later than {max(_ENCODERS[kind])}; upgrade oigsat")
    if kind == "extremal":
        return BY_ENCODER[encoder].restored(hypotheses, stored)
    if kind == "measure":
        return no_clash.NoClash.restored(hypotheses, stored)
    setting = stored_setting(stored)
    if kind == "learner":
        return replace(restored_question(Scoring(hypotheses, setting), stored), encoder=encoder)
    require, forbid = (
        tuple(Prediction(*pair) for pair in stored.get(key, ())) for key in ("require", "forbid")
    )
    graph = build_graph(hypotheses, stored["sample"], setting)
    return SampleQuestion(graph, setting, require, forbid, encoder)
