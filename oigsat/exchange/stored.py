"""From a stored question, in a certificate or an export, back to one that has a model."""

from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.classes.core import from_json as class_from_json
from oigsat.engine.question import Evidence, Question
from oigsat.errors import InputError
from oigsat.graphs.one_inclusion import build_graph
from oigsat.questions.sample.question import Prediction, SampleQuestion
from oigsat.questions.synthesis.question import restored_question


def stored_class(stored: dict[str, Any]) -> HypothesisClass:
    """A class that the checker has accepted, if it numbers labels and rows as we do."""
    hypotheses = class_from_json(stored)
    if hypotheses.to_json() != stored:
        # The stored vertex and hypothesis numbers would mean something else to the encoder.
        raise InputError("the stored class does not have its labels and rows in canonical order")
    return hypotheses


def stored_question(hypotheses: HypothesisClass, stored: dict[str, Any]) -> Question[Evidence]:
    """A question that ``checker.read_question`` has accepted."""
    if stored["kind"] == "learner":
        return restored_question(hypotheses, stored)
    if stored["kind"] != "sample":
        raise InputError(f"a question of the kind {stored['kind']!r} has no single formula")
    graph = build_graph(hypotheses, stored["sample"], stored["agnostic"])
    require, forbid = (
        tuple(Prediction(*pair) for pair in stored.get(key, ())) for key in ("require", "forbid")
    )
    return SampleQuestion(graph, stored["fractional"], stored["acyclic"], require, forbid)
