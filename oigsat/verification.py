"""``verify``: the lone checker, plus DRAT proofs and the comparison with a given class."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass, from_json
from oigsat.classes.load import Source, load
from oigsat.errors import InputError, LimitError
from oigsat.files import PathLike, read_bytes
from oigsat.result import Provenance, Result
from oigsat.sizes import limit
from oigsat.table import Table
from oigsat.version import __version__


@dataclass(frozen=True)
class Verification(Result):
    """``claims`` are what a valid certificate proves; ``reason`` is why another is invalid."""

    valid: bool
    claims: tuple[str, ...] = ()
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.valid

    @property
    def status(self) -> str:
        return "verified" if self.valid else "invalid"

    @property
    def exit_status(self) -> int:
        return 0 if self.valid else 1

    def _json_fields(self) -> dict[str, Any]:
        return {"status": self.status, "claims": list(self.claims), "reason": self.reason}

    def _summary(self) -> list[str]:
        if not self.valid:
            return [f"invalid: {self.reason}"]
        return ["verified:", *(f"  {claim}" for claim in self.claims)]

    def _details(self) -> None:
        return None

    def table(self) -> Table:
        lines = self.claims or (self.reason,)
        return Table(("status", "statement"), tuple((self.status, line) for line in lines))


def verify(
    certificate: PathLike | Mapping[str, Any], hypotheses: Source | None = None
) -> Verification:
    """Check a certificate, as a file or as parsed JSON, and that it is about a given class."""
    expected = None if hypotheses is None else load(hypotheses)
    try:
        if isinstance(certificate, Mapping):
            document = dict(certificate)
        else:
            document = checker.parse(read_bytes(certificate))
        claims = checker.check(document, limit("max_certificate_size"), _proof_checker(document))
        inside = from_json(document["class"])
        if expected is not None:
            _require_same_class(inside, expected)
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    except checker.Invalid as complaint:
        return Verification(
            False, reason=str(complaint), provenance=Provenance("", __version__, {}, "exact")
        )
    questions = [statement["question"] for statement in document["statements"]]
    provenance = Provenance.of(inside, "exact", questions=questions)
    return Verification(True, tuple(claims), provenance=provenance)


def _proof_checker(document: Any) -> checker.ProofChecker:
    def check_proof(question: dict[str, Any], evidence: dict[str, Any]) -> str | None:
        from oigsat.solvers import proofs
        from oigsat.stored import stored_class, stored_question

        try:
            model = stored_question(stored_class(document["class"]), question).model()
        except LimitError:
            raise
        except InputError as error:
            return str(error)
        return proofs.check_proof(model, evidence)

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
