"""``risk``: the expected error on independent draws."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

from oigsat.classes.core import shown_as
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import write_certificate
from oigsat.engine.workers import usable_cores
from oigsat.errors import InputError, LimitError
from oigsat.graphs.setting import LossOptions, Setting, takes_options
from oigsat.problem.scoring import Scoring
from oigsat.questions.learners.base import Learner
from oigsat.questions.risk.board import Board, Progress
from oigsat.questions.risk.entrants import Reading, entrants_of
from oigsat.questions.risk.epsilon import Complexity
from oigsat.questions.risk.forms import require_forms
from oigsat.questions.risk.question import Entrant, Question
from oigsat.questions.risk.reading import (
    every_support,
    read_marginal,
    read_target,
    read_tasks,
    tasks_under,
)
from oigsat.questions.risk.results import Risk
from oigsat.support.files import PathLike, never_replace
from oigsat.support.finishing import job, so_far, then_saving
from oigsat.support.notation import Exact, exact_number, sample_sizes
from oigsat.support.result import Exactness, Provenance
from oigsat.support.run import start_run

_TOLERANCE, _LEAST_TOLERANCE = Fraction(1, 10**4), Fraction(1, 10**12)


def _question(
    scoring: Scoring, marginal: Any, target: Any, tasks: Any, mean: bool
) -> tuple[Question, str, dict[str, Any]]:
    """The question, its tasks in words, and the same for the provenance."""
    hypotheses, is_agnostic = scoring.hypotheses, scoring.setting.agnostic
    if tasks is not None:
        if marginal is not None or target is not None:
            raise InputError("--tasks has its own targets and marginals, so it takes no others")
        listed = read_tasks(scoring, tasks, mean)
        words = f"{'the mean' if mean else 'the worst'} of {len(listed):,} tasks"
        return Question(listed), words, {"tasks": len(listed), "mean": bool(mean)}
    is_any = marginal is None or (isinstance(marginal, str) and marginal == "any")
    if is_agnostic and not (is_any and target is None):
        raise InputError(
            "--agnostic has no target or marginal alone; give distributions as --tasks"
        )
    if mean and (is_any or target is not None):
        raise InputError("--mean needs --tasks, or a marginal and no --target")
    own = None if target is None else read_target(hypotheses, target)
    asked: dict[str, Any] = {"target": None if own is None else hypotheses.row(own)}
    words = "the mean over the targets" if mean else "the worst target"
    if own is not None:
        name = target if str(target) in hypotheses.names else shown_as(hypotheses.row(own))
        words = f"the target {name}"
    if is_any:
        words = "the worst distribution" if is_agnostic else f"{words} and the worst marginal"
        return Question(every_support(scoring, own), True, own), words, asked | {"marginal": "any"}
    weights = read_marginal(hypotheses, marginal)
    listed = tasks_under(scoring, weights, own)
    listed = replace(listed, prior=(1,) * len(listed)) if mean else listed
    is_uniform = len(weights) == sum(weights.values()) == len(hypotheses.points)
    named = {hypotheses.points[x]: weight for x, weight in sorted(weights.items())}
    asked |= {"marginal": "uniform" if is_uniform else named, "mean": bool(mean)}
    words += f" under the {'uniform' if is_uniform else 'given'} marginal"
    return Question(listed, target=own), words, asked


def _tolerance(question: Question, given: Exact | float | None) -> Fraction:
    if given is not None and not question.is_any:
        raise InputError("--tolerance is for --marginal any; other answers are exact")
    tolerance = _TOLERANCE if given is None else exact_number(given, "--tolerance")
    if tolerance < _LEAST_TOLERANCE:
        raise InputError("--tolerance must be at least 1e-12, as the value can be irrational")
    return tolerance


@takes_options
@job
def risk(
    hypotheses: Source,
    m: int | str | Iterable[int] | None = None,
    learner: Any = None,
    *,
    marginal: Any = None,
    target: Any = None,
    tasks: Any = None,
    mean: bool = False,
    above: Exact | float | None = None,
    epsilon: Exact | float | None = None,
    tolerance: Exact | float | None = None,
    psi: Any = None,
    soft: bool | None = None,
    factor: Exact | None = None,
    every_order: bool | None = None,
    certificate: PathLike | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[LossOptions],
) -> Risk:
    """The expected loss on a new point after m independent draws; if agnostic, the excess.

    ``learner`` is a name, whatever ``audit`` takes, or a list of these; by default ``"optimal"``.
    ``marginal`` is ``"uniform"`` or weights; by default the answer is for the worst of all.

    >>> risk("cube:2", 2, "first-fit", marginal="uniform").risk
    Fraction(1, 4)
    >>> round(float(risk("ball:2,1", 1).upper), 3)
    0.167
    """
    run, setting = start_run({"time_limit": time_limit}, certificate), Setting.of(options)
    if m is None and epsilon is None:
        raise InputError("give -m, the training size, or --epsilon")
    if threads is not None and not 1 <= threads <= 4096:
        raise InputError(f"--threads must be from 1 to 4096, not {threads}")
    sizes = () if m is None else sample_sizes(m, "-m", least=0)
    goal = None if epsilon is None else exact_number(epsilon, "--epsilon")
    scoring = Scoring(setting.load(hypotheses), setting)
    question, scope, asked = _question(scoring, marginal, target, tasks, mean)
    if above is not None and question.is_any:
        raise InputError("--above needs a --marginal other than any, or --tasks")
    question = replace(
        question,
        above=None if above is None else exact_number(above, "--above"),
        tolerance=_tolerance(question, tolerance),
        is_certified=certificate is not None,
        threads=threads or usable_cores(),
    )
    question.require_printable(max(sizes, default=0))
    if question.is_any and time_limit is None:
        require_forms(question.tasks, max(sizes, default=0))
    entrants = entrants_of(learner, psi, Reading(every_order, soft, factor), question)
    for each in learner if isinstance(learner, list | tuple) else [learner]:
        if isinstance(each, Learner):
            # This keeps the file that the learner came from safe from the certificate.
            load(each.hypotheses)
    board = Board(question, progress)
    complexities = {each: Complexity(board, each, goal) for each in entrants if goal is not None}
    for entrant, complexity in complexities.items():
        if complexity.needs_sizes and not sizes:
            raise InputError(
                f"nothing shows from where on {entrant.name} stays below --epsilon; with -m, the "
                "sizes that you name give a lower bound"
            )
    asked |= {"m": sizes, "above": None if above is None else str(question.above)}
    asked |= {"agnostic": setting.agnostic, **setting.extensions}
    measure = "excess risk" if setting.agnostic else "expected error"
    if above is not None:
        error = "an excess error" if setting.agnostic else "a true error"
        measure = f"chance of {error} above {question.above}"

    def shown() -> list[tuple[Entrant, int]]:
        near = {each: own.deciding_sizes() for each, own in complexities.items()}
        return [(each, m) for each in entrants for m in sorted({*sizes, *near.get(each, ())})]

    def result() -> Risk:
        rows = tuple(board.row(*each) for each in shown())
        found = tuple(each.bounds() for each in complexities.values())
        statuses = {row.status for row in rows}
        exactness: Exactness = "numerical" if "numerical" in statuses else "exact"
        if any(row.risk is None for row in rows) or any(each.value is None for each in found):
            exactness = "bound"
        provenance = Provenance.of(scoring.hypotheses, exactness, **asked)
        words = measure, scope + setting.extensions_text, question.is_any
        return Risk(rows, goal, found, *words, provenance=provenance)

    def certify() -> None:
        if certificate is not None:
            statements = [board.statement(*each) for each in shown()]
            if not all(each and "lower" in each and "upper" in each for each in statements):
                never_replace(certificate)
            write_certificate(run, scoring.hypotheses, list(filter(None, statements)))

    for entrant in entrants:
        board.open(entrant, sizes)
    so_far(result)
    too_large: list[LimitError] = []
    with then_saving(certify):
        # A certificate is checked before it is kept, which can take as long as its search.
        deadline = run.deadline if certificate is None else run.deadline.share(1 / 2)
        searching = deadline.share(5 / 6) if question.is_any else deadline
        for done, entrant in enumerate(sorted(entrants, key=lambda each: each.is_searched)):
            share = searching.share(1 / (len(entrants) - done))
            try:
                if sizes:
                    board.work(entrant, sizes, share.share(1 / 2) if complexities else share)
                if complexities:
                    complexities[entrant].search(share)
            except LimitError as error:
                # The other learners still get their answers, and their evidence.
                too_large.append(error)
        if question.is_any:
            board.find_rates(sorted({m for _, m in shown()}), deadline)
    if too_large:
        raise too_large[0]
    return result()
