"""``verify``: the lone checker, plus DRAT proofs and the comparison with a given class."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass, from_json
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import statements_of
from oigsat.errors import InputError, LimitError
from oigsat.exchange.excerpt import excerpt_for
from oigsat.exchange.reading import read_exported
from oigsat.exchange.stored import stored_class, stored_question
from oigsat.model.cnf import Cnf
from oigsat.model.formats import dimacs
from oigsat.questions.extremal.implied import in_words
from oigsat.questions.extremal.question import Existence, Refutation
from oigsat.solvers import proofs
from oigsat.support.bounds import Bound, Bounds, Evidence
from oigsat.support.compression import content_suffix, write_pieces
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, keep_together, read_bytes, require_writable, write_text
from oigsat.support.finishing import job, saving, so_far
from oigsat.support.limits import limit
from oigsat.support.result import Provenance, Result
from oigsat.support.table import Table
from oigsat.version import __version__


@dataclass(frozen=True)
class Verification(Result):
    """``claims`` are what a valid certificate proves; ``reason`` is why another is not ``valid``.

    After a time-out the status is "unknown", and ``valid`` is False. ``refutations`` are the
    pairs of a CNF and an LRAT file that ``lrat=`` wrote. ``checker`` is the file written.
    """

    valid: bool
    claims: tuple[str, ...] = ()
    reason: str | None = None
    refutations: tuple[tuple[str, str], ...] | None = field(default=None, kw_only=True)
    checker: str | None = field(default=None, kw_only=True)

    def __bool__(self) -> bool:
        return self.valid

    @property
    def status(self) -> str:
        if self.provenance.exactness == "bound":
            return "unknown"
        return "verified" if self.valid else "invalid"

    def _json_fields(self) -> dict[str, Any]:
        fields = {"status": self.status, "claims": list(self.claims), "reason": self.reason}
        if self.checker is not None:
            fields["checker"] = self.checker
        if self.refutations is None:
            return fields
        return fields | {"refutations": [{"cnf": f, "lrat": p} for f, p in self.refutations]}

    def _summary(self) -> list[str]:
        if not self.valid:
            return [f"{self.status}: {self.reason}"]
        written = [f"wrote {formula} and {proof}" for formula, proof in self.refutations or ()]
        if self.refutations == ():
            written = ["wrote no LRAT file: the certificate holds no DRAT proof"]
        if self.checker is not None:
            written.append(f"wrote {self.checker}; run it as python -I -S {self.checker} CERT")
        return ["verified:", *(f"  {claim}" for claim in self.claims), *written]

    def table(self) -> Table:
        lines = self.claims or (self.reason,)
        return Table(("status", "statement"), tuple((self.status, line) for line in lines))


@job
def verify(
    certificate: PathLike | Mapping[str, Any],
    hypotheses: Source | None = None,
    *,
    proof: PathLike | None = None,
    lrat: PathLike | None = None,
    write_checker: PathLike | None = None,
    time_limit: float | None = None,
    progress: Callable[[int], object] | None = None,
) -> Verification:
    """Check a certificate, as a file or as parsed JSON, and that it is about a given class.

    The file may also be either of the two that ``proof=`` wrote, or an exported CNF with any
    solver's DRAT file as ``proof``. ``progress`` is called with the cells checked so far.
    The DRAT proofs that pass are written as ``{lrat}-1.cnf`` and ``{lrat}-1.lrat``, and so on.
    For a valid certificate, ``write_checker`` gets one file of plain Python that checks it.
    """
    written: list[tuple[str, str]] = []
    for path in () if lrat is None else _refutation_files(lrat, 1):
        require_writable(path, "--lrat")
    require_writable(write_checker, "--write-checker")
    deadline, unfinished = Deadline.after(time_limit), Provenance("", __version__, {}, "bound")
    unknown = Verification(False, reason="the time ran out during the check", provenance=unfinished)
    so_far(unknown)

    def watch(cells: int) -> None:
        deadline.check()
        if progress:
            progress(cells)

    # A table that is misread is not the certificate's class, so no doubt needs a refusal here.
    expected = None if hypotheses is None else load(hypotheses, as_written=True)
    try:
        document = _document(certificate, proof)
        check_proof = _proof_checker(document, deadline, lrat, written)
        claims = checker.check(document, limit("max_certificate_size"), check_proof, watch)
        inside = from_json(document["class"])
        if expected is not None:
            _require_same_class(inside, expected)
            # A generator goes by the places of points and labels.
            is_placed = (inside.points, inside.labels) == (expected.points, expected.labels)
            has_group = any(each["question"].get("invariant") for each in document["statements"])
            checker.require(is_placed or not has_group, "its group is for other columns or labels")
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    except OutOfTime:
        return unknown
    except checker.Invalid as complaint:
        return Verification(
            False, reason=str(complaint), provenance=Provenance("", __version__, {}, "exact")
        )
    questions = [statement["question"] for statement in document["statements"]]
    provenance = Provenance.of(inside, "exact", questions=questions)
    refutations = None if lrat is None else tuple(written)
    proved = tuple(_naming_lemmas(claims, document))
    so_far(result := Verification(True, proved, refutations=refutations, provenance=provenance))
    if write_checker is not None:
        with saving():
            write_text(write_checker, excerpt_for(document))
            result = replace(result, checker=str(write_checker))
    return result


def _naming_lemmas(claims: list[str], document: Any) -> Iterator[str]:
    """The proof of a formula that has the empty clause by a lemma shows nothing by itself."""
    statements = document["statements"]
    yield from claims[: -len(statements)]
    for claim, statement in zip(claims[-len(statements) :], statements, strict=True):
        if statement["claim"] == "none":
            hypotheses, encoder = stored_class(document["class"]), statement["proofs"][0]["encoder"]
            question = stored_question(hypotheses, statement["question"], encoder)
            if isinstance(question, Existence) and (lemmas := question.lemmas):
                claim = f"{claim.rpartition('; ')[0]}; this rests on {in_words(lemmas)}"
        yield claim


def _document(certificate: PathLike | Mapping[str, Any], proof: PathLike | None) -> Any:
    if isinstance(certificate, Mapping):
        if proof is not None:
            raise InputError("--proof goes with an exported CNF file, not with a certificate")
        return dict(certificate)
    path = str(certificate)
    if proof is not None:
        return _proof_document(path, proof)
    content = read_bytes(path)
    if not content.lstrip().startswith(b"{"):
        if Path(f"{path}.cnf").exists():
            return _proof_document(f"{path}.cnf", path)
        if path.endswith(".cnf") and Path(path.removesuffix(".cnf")).is_file():
            return _proof_document(path, path.removesuffix(".cnf"))
        if content_suffix(path) in ("cnf", "drat"):
            raise InputError(f"{path} is no certificate; use `verify FORMULA.cnf --proof PROOF`")
    return checker.parse(content)


def _proof_document(formula: PathLike, drat: PathLike) -> dict[str, Any]:
    """The certificate that a CNF and its proof amount to."""
    exported = read_exported(formula)
    checker.require(exported.form == "cnf", "a DRAT proof needs a formula in CNF")
    proof = exported.proof(drat)
    bounds = Bounds[Evidence](Bound("sat", proof))
    statements = statements_of(
        exported.question.to_json(), bounds, Fraction(exported.greatest_alpha)
    )
    if isinstance(exported.question, Existence):
        statements = [Refutation(exported.question.classes, (proof.to_json(),)).to_json()]
    stored = exported.question.hypotheses.to_json()
    head = {"format": checker.FORMAT, "version": checker.VERSION}
    return {**head, "class": stored, "statements": statements}


def _refutation_files(stem: PathLike, number: int) -> tuple[str, str]:
    return f"{stem}-{number}.cnf", f"{stem}-{number}.lrat"


def _proof_checker(
    document: Any, deadline: Deadline, lrat: PathLike | None, written: list[tuple[str, str]]
) -> checker.ProofChecker:
    def check_proof(question: dict[str, Any], evidence: dict[str, Any]) -> str | None:
        def keep(stem: PathLike, cnf: Cnf, lines: Iterator[bytes]) -> None:
            formula, proof = _refutation_files(stem, len(written) + 1)
            keep_together(formula, proof)
            about = f"the formula at alpha = {evidence['alpha']} of {json.dumps(question)}"
            write_pieces(formula, dimacs(cnf, [about]))
            write_pieces(proof, lines)
            written.append((formula, proof))

        try:
            hypotheses = stored_class(document["class"])
            model = stored_question(hypotheses, question, evidence.get("encoder")).model()
        except LimitError:
            raise
        except InputError as error:
            return str(error)
        keeper = None if lrat is None else partial(keep, lrat)
        return proofs.check_proof(model, evidence, deadline, keeper)

    return check_proof


def _require_same_class(inside: HypothesisClass, expected: HypothesisClass) -> None:
    """The same rows on the same points. Column order and unused labels may differ."""
    if inside.digest == expected.digest:
        return
    checker.require(
        set(inside.points) == set(expected.points), "it is about a class with other points"
    )
    columns = [expected.point_index(point) for point in inside.points]
    theirs = {expected.spell(row) for row in expected.columns[columns].T}
    ours = {inside.spell(row) for row in inside.columns.T}
    checker.require(ours == theirs, "it is about a class with other hypotheses")
