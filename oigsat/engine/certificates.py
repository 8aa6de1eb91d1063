"""Writing certificates. One that the checker rejects never reaches the disk."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import IO, Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass
from oigsat.engine.question import StoredQuestion
from oigsat.engine.shared_check import check_in_shares
from oigsat.errors import EngineError, LimitError
from oigsat.model.constraints import Model
from oigsat.solvers.proofs import check_proof
from oigsat.support import backstop
from oigsat.support.bounds import Bounds, Evidence
from oigsat.support.deadline import OutOfTime
from oigsat.support.files import PathLike, atomic_writer, never_replace
from oigsat.support.finishing import was_interrupted, winding_up
from oigsat.support.limits import require_within
from oigsat.support.run import Run
from oigsat.version import __version__

Statement = dict[str, Any]

_ENCODER = json.JSONEncoder(separators=(",", ":"))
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


def _compact(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def spool_tree(head: dict[str, Any], nodes: Iterable[object]) -> IO[bytes]:
    """A search tree as JSON in a temporary file, a node a line."""
    spool = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
    try:
        size = spool.write(_compact(head)[:-1] + b',"nodes":[')
        for done, node in enumerate(nodes):
            size += spool.write((b",\n" if done else b"\n") + _compact(node))
            require_within("max_file_size", size, "the certificate")
        spool.write(b"\n]}")
    except BaseException:
        spool.close()
        raise
    return spool


def _may_lack_a_bound(statements: Sequence[Statement], run: Run) -> bool:
    """An answer can be exact although the evidence for one side was not gathered in time."""
    claims = {statement["claim"] for statement in statements}
    is_one_sided = "holds" in claims or "found" in claims
    return "at least" in claims or (is_one_sided and run.deadline.expired)


def _keep_unchecked(path: PathLike, by_signal: bool) -> None:
    _log.warning(
        "%s while the certificate was being checked; `oigsat verify` checks it",
        "a signal came" if by_signal else "the time ran out",
    )
    never_replace(path)


def write_certificate(
    run: Run,
    hypotheses: HypothesisClass,
    statements: Sequence[Statement],
    model_of: Callable[[Statement, Statement], Model] | None = None,
    trees: Sequence[IO[bytes]] = (),
    cores: int = 1,
) -> None:
    """Write to the run's file, if any. If the time or a signal ends the check, a warning says so.

    ``model_of`` gives the model that a stored proof of a stored question must refute. The leaves of
    large ``trees`` are checked on that many ``cores``.
    """
    if run.certificate is None:
        return
    if not statements:
        _log.warning("nothing was proved, so %s was not written", run.certificate)
        return
    certificate = {
        "format": checker.FORMAT,
        "version": checker.VERSION,
        "writer": f"oigsat {__version__}",
        "class": hypotheses.to_json(),
        "statements": list(statements),
    }
    texts = []
    for tree in trees:
        tree.seek(0)
        texts.append(tree.read())
    if _may_lack_a_bound(statements, run):
        never_replace(run.certificate)
    # A small certificate is checked even when the time is up.
    deadline = winding_up(run.deadline)

    def proof_checker(question: Statement, proof: Statement) -> str | None:
        assert model_of is not None
        return check_proof(model_of(question, proof), proof, deadline)

    trees_text = (b',"trees":[', b",".join(texts), b"]") if texts else ()
    text = _compact(certificate)[:-1], *trees_text, b"}\n"
    signal = None
    with atomic_writer(run.certificate) as stream:
        stream.writelines(text)
        try:
            whole = certificate | {"trees": list(map(json.loads, texts))}
            check_in_shares(whole, text, cores if texts else 1, proof_checker, deadline)
        except OutOfTime:
            _keep_unchecked(run.certificate, by_signal=was_interrupted())
        except KeyboardInterrupt as interrupt:
            if was_interrupted():
                raise
            # The first signal ends only the check. The job ends once the file is in its place.
            backstop.hold_off()
            _keep_unchecked(run.certificate, by_signal=True)
            signal = interrupt
        except checker.Refused as refusal:
            raise LimitError(str(refusal)) from None
        except checker.Invalid as complaint:
            raise EngineError(f"the checker rejects our own certificate: {complaint}") from None
    if signal:
        raise signal


def certify(
    run: Run, question: StoredQuestion, bounds: Bounds[Evidence], alpha: Fraction | None
) -> None:
    """Write what ``bounds`` prove about one question."""
    if run.certificate is not None:
        statements = statements_of(question.to_json(), bounds, alpha)
        write_certificate(run, question.hypotheses, statements, lambda *_: question.model())
