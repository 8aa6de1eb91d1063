"""``audit``: the exact transductive error of a user's learner or regularizer."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice, permutations, product
from math import perm
from typing import Any, Unpack

import numpy as np

from oigsat.classes.load import Source, load
from oigsat.engine.certificates import write_certificate
from oigsat.errors import InputError
from oigsat.graphs.setting import LossOptions, Setting, takes_options
from oigsat.problem.cases import Cases, Key
from oigsat.problem.samples import cases_on, sample_count
from oigsat.problem.scoring import Scoring
from oigsat.questions.hall.job import hall
from oigsat.questions.learners.audit_result import Audit
from oigsat.questions.learners.base import Learner
from oigsat.questions.learners.representation import Representation
from oigsat.questions.learners.subjects import Asked, Play, PsiTable, Regularized, Subject, asking
from oigsat.questions.sample.job import solve
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, saving, so_far
from oigsat.support.limits import capped_power, require_within
from oigsat.support.notation import Exact, exact_number, sample_sizes
from oigsat.support.ragged import PIECE
from oigsat.support.result import Exactness, Provenance
from oigsat.support.run import start_run

_TIES_ONLY = "ψ only chooses among the rows of least training loss"
_ADDED = "ψ is added to the mean training loss"


@dataclass
class _Tally:
    """How one subject has fared on the samples of one size so far."""

    subject: Subject
    rule: str | None = None
    audited: int = 0
    is_numerical: bool = False
    most: Any = None
    worst: tuple[Cases, Play, int] | None = None

    def add(self, cases: Cases, count: int, deadline: Deadline) -> None:
        play = self.subject.play(cases, deadline)
        self.audited += count
        self.is_numerical |= any(isinstance(load, float) for load in play.loads)
        if play.loads and (self.most is None or max(play.loads) > self.most):
            self.most = max(play.loads)
            self.worst = cases, play, cases.sample[play.loads.index(self.most)]

    @property
    def error(self) -> Any:
        """In steps. As α is, it is never below 0."""
        return max(self.most or 0, 0)


def _samples(points: int, n: int, distinct: bool, every_order: bool) -> tuple[Iterator[Key], int]:
    """They, and their number."""
    every = range(points)
    if distinct and n > points:
        raise InputError(f"no sample has {n} distinct points: the class has {points}")
    if not every_order:
        in_order = combinations if distinct else combinations_with_replacement
        return in_order(every, n), sample_count(points, n, not distinct)
    if distinct:
        return permutations(every, n), perm(points, n)
    return product(every, repeat=n), capped_power(points, n)


def _tallies(
    scoring: Scoring,
    learner: object,
    psi: object,
    soft: bool | None,
    factor: Exact | None,
    kept: bool,
) -> list[_Tally]:
    """One for each reading of what is audited."""
    if (learner is None) == (psi is None):
        raise InputError("audit takes a learner or psi=, and not both")
    if psi is None and not hasattr(learner, "items"):
        if soft or factor is not None:
            raise InputError(f"{'soft' if soft else 'factor'} is for a regularizer, not a learner")
        return [_Tally(Asked(asking(learner, scoring), kept))]
    scale = Fraction(1) if factor is None else exact_number(factor, "factor")
    table = PsiTable(learner if psi is None else psi, scoring, scale)
    # A factor changes nothing where ψ only breaks ties.
    readings = [bool(soft)] if soft is not None else [True] if factor is not None else [False, True]
    return [
        _Tally(Regularized(table, scoring, each), _ADDED if each else _TIES_ONLY)
        for each in readings
    ]


def _play(
    scoring: Scoring, tallies: list[_Tally], samples: Iterator[Key], n: int, deadline: Deadline
) -> bool:
    """Whether all samples were played in time."""
    labellings = capped_power(len(scoring.labels), n) if scoring.setting.agnostic else 1
    batch = max(PIECE // (n * n * len(scoring.hypotheses) * labellings), 1)
    if deadline.remaining is not None and isinstance(tallies[0].subject, Asked):
        # The user's function may be slow, and a batch that is cut off counts for nothing.
        batch = 1
    with suppress(OutOfTime):
        while some := list(islice(samples, batch)):
            cases = cases_on(scoring, np.array(some, np.int32), deadline)
            for tally in tallies:
                tally.add(cases, len(some), deadline)
        return True
    return False


def _one_reading(tallies: list[_Tally], step: Fraction | int, is_complete: bool) -> _Tally:
    if len(tallies) == 1:
        return tallies[0]
    hard, soft = tallies
    if not is_complete:
        return replace(min(tallies, key=lambda each: each.error), rule="either reading of ψ")
    if hard.error != soft.error:
        raise InputError(
            f"ψ has two readings here: the error is {hard.error * step} if {_TIES_ONLY} "
            f"(soft=False), and {soft.error * step} if {_ADDED} (soft=True)"
        )
    return replace(hard, rule=f"{_TIES_ONLY}; added to that loss, it has the same error")


def _audit_of(scoring: Scoring, tally: _Tally, is_complete: bool, asked: dict[str, Any]) -> Audit:
    exactness: Exactness = "numerical" if tally.is_numerical else "exact"
    provenance = Provenance.of(scoring.hypotheses, exactness if is_complete else "bound", **asked)
    status: Any = "complete" if is_complete else "unknown"
    audit = Audit(status, tally.audited, rule=tally.rule, provenance=provenance)
    number = float if tally.is_numerical else Fraction
    if tally.audited:
        audit = replace(audit, error=number(tally.error * scoring.step))
    if tally.worst is None:
        return audit
    every, play, sample = tally.worst
    cases, hypotheses = every.only(every.sample == sample), scoring.hypotheses
    points, labels = cases.labelled()
    loads = (play.loads[case] for case in every.places(cases))
    by_labels = sorted(zip(labels.tolist(), loads, strict=True))
    errors = {hypotheses.spell(row): number(load * scoring.step) for row, load in by_labels}
    return replace(
        audit,
        randomized=tally.subject.is_randomized,
        sample=tuple(hypotheses.points[x] for x in points[0]),
        labelling=max(errors, key=errors.__getitem__),
        _errors=errors,
        _worst=Representation(cases, play.answers()),
    )


def _with_optimum(audit: Audit, scoring: Scoring, points: Key | None, deadline: Deadline) -> Audit:
    hypotheses, asked = scoring.hypotheses, audit.provenance.conventions
    options = vars(replace(scoring.setting, fractional=audit.randomized))
    options["time_limit"] = deadline.remaining
    if points is not None:
        found = solve(hypotheses, sample=[hypotheses.points[x] for x in points], **options)
        return replace(audit, optimum=found.alpha)
    table = hall(hypotheses, asked["n"], distinct=asked["distinct"], **options)
    return replace(audit, optimum=table.results[0].alpha)


def _all_sizes(audits: list[Audit], size_count: int) -> Audit:
    if size_count == 1:
        return audits[0]
    worst = max(audits, key=lambda each: -1 if each.error is None else each.error)
    if len(audits) < size_count or any(each.status == "unknown" for each in audits):
        unfinished = replace(worst.provenance, exactness="bound")
        worst = replace(worst, status="unknown", provenance=unfinished)
    return replace(worst, results=tuple(audits))


@takes_options
@job
def audit(
    hypotheses: Source,
    learner: Learner
    | Callable[[list[tuple[str, str]], str], Any]
    | Mapping[Any, Any]
    | None = None,
    *,
    psi: Callable[..., Any] | Mapping[Any, Any] | None = None,
    sample: Iterable[object] | None = None,
    n: int | str | Iterable[int] | None = None,
    distinct: bool = False,
    every_order: bool | None = None,
    soft: bool | None = None,
    factor: Exact | None = None,
    certificate: PathLike | None = None,
    time_limit: float | None = None,
    **options: Unpack[LossOptions],
) -> Audit:
    """The transductive error of ``learner`` on one sample, or on all samples of each size ``n``.

    ``learner`` is a ``Learner``; or a function of ``(train, at)`` that returns a label, or labels
    with their probabilities; or a table from hypotheses to ψ, perhaps one for each test point.
    ``psi`` gives ψ as a function of a row, or of a row and a test point; ``factor`` multiplies it.

    >>> audit("ball:3,1", lambda train, at: "1").error
    Fraction(3, 1)
    >>> audit("ball:3,1", psi=lambda row: row.count("1"), factor="1/10", n="1..3").error
    Fraction(1, 1)
    """
    run, setting = start_run({"time_limit": time_limit}, certificate), Setting.of(options)
    scoring = Scoring(setting.load(hypotheses), setting)
    if isinstance(learner, Learner):
        # This keeps the file that the learner came from safe from the certificate.
        load(learner.hypotheses)
    subjects = _tallies(scoring, learner, psi, soft, factor, certificate is not None)
    questions: list[tuple[dict[str, Any], Iterator[Key], Key | None]] = []
    if n is None:
        if distinct or every_order:
            raise InputError(f"{'distinct' if distinct else 'every_order'} needs n")
        points = scoring.hypotheses.sample_indices(sample)
        questions.append(({"sample": list(points)}, iter([points]), points))
    elif sample is not None:
        raise InputError("an audit is about one sample, or about all of size n")
    if every_order is None:
        # Only a user's function can tell the orders of a sample apart.
        every_order = callable(learner) and not hasattr(learner, "items")
    for size in () if n is None else sample_sizes(n):
        samples, count = _samples(len(scoring.hypotheses.points), size, distinct, every_order)
        if time_limit is None:
            what = "the set of all samples" + (", unless every_order=False," if every_order else "")
            require_within("max_graph_size", count * size * len(scoring.hypotheses), what)
        asked: dict[str, Any] = {
            "n": size,
            "distinct": bool(distinct),
            "every_order": bool(every_order),
        }
        questions.append((asked, samples, None))

    audits, statements = list[Audit](), []
    for asked, samples, one in questions:
        size, tallies = asked.get("n") or len(asked["sample"]), [replace(each) for each in subjects]
        is_complete = _play(scoring, tallies, samples, size, run.deadline)
        tally = _one_reading(tallies, scoring.step, is_complete)
        conventions = asked | {"agnostic": setting.agnostic, "soft": tally.rule == _ADDED}
        audits.append(_audit_of(scoring, tally, is_complete, conventions | setting.extensions))
        so_far(_all_sizes(audits, len(questions)))
        if is_complete and certificate is not None:
            question = {"kind": "audit", **asked, **setting.in_use}
            claim = {"claim": "errs", "alpha": str(audits[-1].error)}
            statements.append(
                {"question": question, **claim, "learner": tally.subject.to_json(size)}
            )
        if is_complete:
            audits[-1] = _with_optimum(audits[-1], scoring, one, run.deadline)
    so_far(result := _all_sizes(audits, len(questions)))
    with saving():
        write_certificate(run, scoring.hypotheses, statements)
    return result
