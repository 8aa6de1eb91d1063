"""Writing certificates. Each one passes the checker before it reaches the disk."""

import json
import logging
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass
from oigsat.engine.question import Bounds, Evidence, Question
from oigsat.errors import EngineError, LimitError
from oigsat.support.files import PathLike, write_text
from oigsat.support.limits import capped_power, limit
from oigsat.version import __version__

Statement = dict[str, Any]

_log = logging.getLogger("oigsat")


def graph_cells(hypotheses: HypothesisClass, n: int, agnostic: bool) -> int:
    """What one graph counts towards ``max_certificate_size``."""
    return n * max(len(hypotheses), capped_power(len(hypotheses.labels), n) if agnostic else 0)


def statements_of(
    question: dict[str, Any], bounds: Bounds[Evidence], alpha: Fraction | None = None
) -> list[Statement]:
    """What the evidence proves: about ``alpha`` if it settles that, otherwise about the optimum."""

    def statement(claim: str, value: Fraction, *sides: str) -> Statement:
        evidence = {"lower": bounds.refutation, "upper": bounds.learner}
        stated: Statement = {"question": question, "claim": claim, "alpha": str(value)}
        for side in sides:
            stated[side] = None if (given := evidence[side]) is None else given.to_json()
        return stated

    lower, upper = bounds.lower, bounds.upper
    if alpha is not None and upper is not None and upper <= alpha:
        return [statement("holds", alpha, "upper")]
    if alpha is not None and lower > alpha:
        return [statement("fails", alpha, "lower")]
    if bounds.closed:
        return [statement("optimal", lower, "lower", "upper")]
    at_least = [statement("at least", lower, "lower")] if bounds.refutation else []
    return at_least + ([] if upper is None else [statement("holds", upper, "upper")])


def write_certificate(
    path: PathLike,
    hypotheses: HypothesisClass,
    statements: Sequence[Statement],
    check_proof: checker.ProofChecker | None = None,
) -> None:
    if not statements:
        _log.warning("nothing was proved, so %s was not written", path)
        return
    certificate = {
        "format": checker.FORMAT,
        "version": checker.VERSION,
        "writer": f"oigsat {__version__}",
        "class": hypotheses.to_json(),
        "statements": list(statements),
    }
    try:
        checker.check(certificate, limit("max_certificate_size"), check_proof)
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    except checker.Invalid as complaint:
        raise EngineError(f"the checker rejects our own certificate: {complaint}") from None
    write_text(path, json.dumps(certificate, separators=(",", ":")) + "\n")


def certify(
    path: PathLike,
    question: Question[Evidence],
    bounds: Bounds[Evidence],
    alpha: Fraction | None = None,
) -> None:
    """Write what ``bounds`` prove about one question."""

    def check_proof(_stored: dict[str, Any], evidence: dict[str, Any]) -> str | None:
        from oigsat.solvers import proofs

        return proofs.check_proof(question.model(), evidence)

    statements = statements_of(question.to_json(), bounds, alpha)
    write_certificate(path, question.hypotheses, statements, check_proof)
