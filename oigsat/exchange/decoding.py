"""``decode``: what another solver printed, as an answer that does not rest on its word."""

import logging
import sys
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

import numpy as np

from oigsat import checker
from oigsat.engine.certificates import certify, write_certificate
from oigsat.engine.formula_file import FormulaFile
from oigsat.errors import EngineError, InputError, LimitError
from oigsat.exchange.reading import read_exported
from oigsat.model.cnf import Cnf
from oigsat.model.evaluate import violation
from oigsat.questions.extremal.question import Example, Existence, Refutation, stored_with
from oigsat.questions.extremal.results import Extremal, grounds
from oigsat.solvers import proofs
from oigsat.solvers.outputs import MipReport, NoSolution, Report, read_report
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds, Evidence, Verdict
from oigsat.support.compression import plain_text, read_content
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, note_input, read_stream, require_writable
from oigsat.support.finishing import job, saving, so_far
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import Run
from oigsat.support.table import Table

Claim = Literal["satisfiable", "optimal", "unsatisfiable", "unknown"]
Finding = Literal["confirmed", "unconfirmed", "contradicted"]

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Decoding(Result):
    """What is proved about ``alpha``, and how the solver's ``claim`` stands against that.

    For a minimization, ``alpha`` is that of the solver's solution, or None if it has none.
    """

    status: Verdict
    alpha: Fraction | None
    claim: Claim
    finding: Finding
    _bounds: Bounds[Evidence] = field(repr=False)

    @property
    def lower(self) -> Fraction:
        return self._bounds.lower

    @property
    def upper(self) -> Fraction | None:
        return self._bounds.upper

    def _json_fields(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "alpha": exact(self.alpha),
            "claim": self.claim,
            "finding": self.finding,
            "lower": exact(self.lower),
            "upper": exact(self.upper),
            "lower_evidence": self._bounds.lower_evidence,
        }

    def _summary(self) -> list[str]:
        subject = "some α" if self.alpha is None else f"α = {self.alpha}"
        headline = {
            "holds": f"{subject} suffices",
            "fails": "no α suffices" if self.alpha is None else f"{subject} does not suffice",
            "unknown": f"{subject} may or may not suffice",
        }[self.status]
        said = f'the solver says "{self.claim}": {self.finding}'
        lines = [
            f"{self.status}: {headline}",
            "the solver's output holds no answer" if self.claim == "unknown" else said,
        ]
        if self.upper is not None:
            lines.append(f"α ≤ {self.upper}: a learner, rechecked exactly")
        if self.lower > 0:
            lines.append(f"α ≥ {self.lower}: {self._bounds.lower_evidence}")
        return lines

    def table(self) -> Table:
        row = (self.alpha, self.status, self.claim, self.finding)
        return Table(("alpha", "status", "solver's claim", "finding"), (row,))


def _cnf_assignment(exported: FormulaFile, report: Report) -> Ints:
    """An assignment that is checked against the file's own clauses, auxiliary variables and all."""
    model = exported.question.model()
    cnf = Cnf.of(model, exported.steps, exported.cardinality, Deadline())
    last_used = max((int(np.abs(table).max(initial=0)) for table in cnf.tables()), default=0)
    values = report.assignment(cnf.variable_count, cnf.variable_count, last_used)
    for table in cnf.tables():
        if not (values[np.abs(table)] == (table > 0)).any(axis=1).all():
            raise InputError("it leaves a clause false, so it is wrong or for another formula")
    return values[: model.variable_count + 1]


def _learner(exported: FormulaFile, report: Report | MipReport) -> Evidence:
    model, total = exported.question.model(), exported.formula.variable_count
    if isinstance(report, MipReport):
        values = report.assignment(model.variable_count, total, exported.formula.columns_in_order)
    elif exported.form == "cnf":
        values = _cnf_assignment(exported, report)
    else:
        values = report.assignment(model.variable_count, total, total)
    if reason := violation(model, values, exported.steps):
        raise NoSolution(f"{reason}, so it is wrong, cut short or for another formula")
    learner = exported.question.read(values)
    if learner.value > exported.greatest_alpha:
        raise EngineError(f"a solution of the formula needs α = {learner.value}, a bug in oigsat")
    return learner


def _sat_claim(exported: FormulaFile, report: Report, name: str) -> tuple[Claim, Evidence | None]:
    if report.style is None:
        _log.warning("%s holds no answer in the form of any solver that oigsat knows", name)
    elif exported.form in ("lp", "mps"):
        raise InputError(f"it is not what a solver of {exported.form.upper()} files writes")
    if report.status != "satisfiable":
        return report.status, None
    if report.style == "competition" and not report.lines and exported.formula.variable_count:
        _log.warning("%s has no values to check; give the solver's 'v' lines or result file", name)
        return "satisfiable", None
    return "satisfiable", _learner(exported, report)


def _mip_claim(
    exported: FormulaFile, report: MipReport, name: str
) -> tuple[Claim, Evidence | None]:
    # SCIP reads OPB too.
    if exported.form == "cnf" or (exported.form == "opb" and report.by_place):
        raise InputError(f"it is not what a solver of {exported.form.upper()} files writes")
    if report.status != "satisfiable":
        return report.status, None
    try:
        learner = _learner(exported, report)
    except NoSolution:
        if not report.stopped:
            raise
        _log.warning("the solver stopped early, and the values in %s are no solution", name)
        return "unknown", None
    return "optimal" if report.optimal and exported.alpha is None else "satisfiable", learner


def _read_result(exported: FormulaFile, result: PathLike) -> tuple[Claim, Evidence | None]:
    name = "standard input" if result == "-" else str(result)
    content = read_stream(sys.stdin.buffer, name) if result == "-" else read_content(result)
    content = plain_text(content, name)
    try:
        report = read_report(content)
        if isinstance(report, MipReport):
            return _mip_claim(exported, report, name)
        return _sat_claim(exported, report, name)
    except LimitError:
        raise
    except InputError as error:
        raise InputError(f"{name} is refused: {error}") from None


def _checked_proof(
    exported: FormulaFile, path: PathLike, deadline: Deadline
) -> proofs.Proof | None:
    """None if the time ran out."""
    proof = exported.proof(path)
    try:
        reason = proofs.rejection(exported.question.model(), proof, deadline)
    except OutOfTime:
        _log.warning("the time ran out before %s was checked", path)
        return None
    if reason:
        raise InputError(f"{path} is refused: {reason}")
    return proof


def _judge_denial(
    exported: FormulaFile, denied: Fraction, learner: Evidence | None, deadline: Deadline
) -> tuple[Finding, Bounds[Evidence]]:
    """Hold the claim that α = ``denied`` does not suffice against what the kernels can show."""
    known = exported.question.kernel_bounds(deadline)
    if known.upper is not None and known.upper <= denied:
        _log.warning("the solver is wrong: α = %s suffices", known.upper)
        return "contradicted", known
    finding: Finding = "confirmed" if known.lower > denied else "unconfirmed"
    return finding, replace(Bounds.of("outside", None, learner), below=known.below)


def _decoded_class(
    exported: FormulaFile, claim: Claim, found: Evidence | None, proof: PathLike | None, run: Run
) -> Extremal:
    """For a formula whose unknown is the class."""
    assert isinstance(exported.question, Existence)
    classes, statements = exported.question.classes, []
    answer = Extremal.of("unknown", classes, None)
    so_far(answer)
    if isinstance(found, Example):
        answer = Extremal.of("found", classes, found.member.hypotheses)
        statements = [found.to_json()]
    elif proof is not None and (checked := _checked_proof(exported, proof, run.deadline)):
        refutation = Refutation(classes, (checked.to_json(),), exported.question.lemmas)
        answer = Extremal.of("none", classes, None, **grounds(refutation))
        statements = [refutation.to_json()]
    elif claim == "unsatisfiable":
        _log.warning("the solver says that there is no such class; only a DRAT proof confirms that")
    so_far(answer)
    with saving():
        hypotheses = stored_with(classes, answer.hypotheses)
        write_certificate(
            run, hypotheses, statements, partial(exported.question.stored_model, hypotheses)
        )
    return answer


@job
def decode(
    formula: PathLike,
    result: PathLike,
    *,
    proof: PathLike | None = None,
    certificate: PathLike | None = None,
    time_limit: float | None = None,
) -> Decoding | Extremal:
    """Check a solver's ``result`` (a file, or ``"-"``) for a ``formula`` that ``export`` wrote.

    "Unsatisfiable" counts only if a witness confirms it, or the DRAT file ``proof`` does.
    """
    deadline = Deadline.after(time_limit)
    require_writable(certificate, "--certificate")
    for source in (formula, result, proof):
        note_input(source)
    run = Run(deadline=deadline, certificate=certificate)
    try:
        exported = read_exported(formula)
    except checker.Invalid as complaint:
        raise InputError(f"{formula} is refused: {complaint}") from None
    if proof is not None and exported.form != "cnf":
        raise InputError(f"--proof is for CNF, and {formula} is {exported.form.upper()}")
    claim, learner = _read_result(exported, result)
    if isinstance(exported.question, Existence):
        return _decoded_class(exported, claim, learner, proof, run)
    alpha = Fraction(exported.greatest_alpha)
    if learner is not None and exported.alpha is None:
        alpha = learner.value

    question = exported.question

    def offered(finding: Finding, bounds: Bounds[Evidence]) -> Decoding:
        status = bounds.verdict(alpha)
        provenance = Provenance.of(
            question.hypotheses,
            "bound" if status == "unknown" else "exact",
            question=question.to_json(),
        )
        shown = alpha if exported.alpha is not None or learner is not None else None
        decoding = Decoding(status, shown, claim, finding, bounds, provenance=provenance)
        so_far(decoding)
        return decoding

    offered("unconfirmed", Bounds.of("outside", None, learner))
    checked = None
    if proof is not None and learner is None:
        checked = _checked_proof(exported, proof, deadline)
    finding: Finding = "confirmed"
    if claim == "unknown":
        finding = "unconfirmed"
    elif claim == "satisfiable" and learner is None:
        finding = "unconfirmed" if checked is None else "contradicted"
    bounds = Bounds.of("outside", checked, learner)
    if claim == "optimal":
        finding, bounds = _judge_denial(exported, alpha - question.step, learner, deadline)
    elif claim == "unsatisfiable" and checked is None:
        finding, bounds = _judge_denial(exported, alpha, None, deadline)

    decoding = offered(finding, bounds)
    with saving():
        certify(run, question, bounds, None if exported.alpha is None else alpha)
    return decoding
