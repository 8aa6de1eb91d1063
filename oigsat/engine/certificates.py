"""Writing certificates. Each one passes the checker before it reaches the disk."""

import json
import logging
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass
from oigsat.engine.question import StoredQuestion
from oigsat.errors import EngineError, LimitError
from oigsat.solvers.proofs import check_proof
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.files import PathLike, write_text
from oigsat.support.limits import limit
from oigsat.version import __version__

Statement = dict[str, Any]

_log = logging.getLogger("oigsat")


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

    # What a source only states is left out.
    bounds = Bounds.of("", bounds.refutation, bounds.learner)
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
    proof_checker: checker.ProofChecker | None = None,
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
        checker.check(certificate, limit("max_certificate_size"), proof_checker)
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    except checker.Invalid as complaint:
        raise EngineError(f"the checker rejects our own certificate: {complaint}") from None
    write_text(path, json.dumps(certificate, separators=(",", ":")) + "\n")


def certify(
    path: PathLike, question: StoredQuestion, bounds: Bounds[Evidence], alpha: Fraction | None
) -> None:
    """Write what ``bounds`` prove about one question."""
    statements = statements_of(question.to_json(), bounds, alpha)
    write_certificate(
        path, question.hypotheses, statements, lambda _, proof: check_proof(question.model(), proof)
    )
