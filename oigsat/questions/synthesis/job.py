"""``synthesize``: the best learner of a restricted kind, over all samples of a size."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, Unpack

from oigsat.classes.load import Source
from oigsat.classes.renamings import Generator
from oigsat.engine.choice import Engine, engines_for
from oigsat.engine.cubes import start_cubes
from oigsat.engine.formula_file import keep_proof
from oigsat.errors import InputError, LimitError
from oigsat.graphs.setting import LearnerOptions, Setting, takes_options
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS, kind_named
from oigsat.problem.samples import require_enumerable, sample_count, training_rows
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.board import Board
from oigsat.questions.synthesis.by_search import optimal_by_search
from oigsat.questions.synthesis.explain import explained
from oigsat.questions.synthesis.question import Alphas, Questions, Sizes, alphas_by_size
from oigsat.questions.synthesis.restriction import Restriction
from oigsat.questions.synthesis.results import Synthesis
from oigsat.questions.synthesis.steps import Stepper
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far, then_saving
from oigsat.support.limits import require_within
from oigsat.support.notation import sample_sizes
from oigsat.support.result import Provenance
from oigsat.support.run import Run, start_run

Goals = Mapping[int, Fraction | None]

# Up to this many rows in all training sets, the table of picks is quicker than a search.
_QUICKLY_LISTED = 300_000
# Past this many rows in all samples, the cases that cannot exceed --alpha are never made.
_QUICKLY_BUILT = 1_000_000


def _kinds_asked(learner: str, setting: Setting) -> list[Kind]:
    if learner == "all":
        return [kind for kind in KINDS.values() if not (kind.soft or kind.refusal(setting))]
    if reason := kind_named(learner).refusal(setting):
        raise InputError(reason)
    return [kind_named(learner)]


@takes_options
@job
def synthesize(
    hypotheses: Source,
    n: Sizes,
    learner: str,
    *,
    alpha: Alphas | None = None,
    repeats: bool = False,
    size_based: bool = False,
    invariant: Generator | Iterable[Generator] = (),
    levels: int | None = None,
    explain: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[LearnerOptions],
) -> Synthesis:
    """The fewest mistakes that a learner of one kind can guarantee on all sets of n points.

    With ``alpha``, whether that many suffice; with ``repeats``, on all multisets. ``learner`` may
    be ``"all"``. With ``fractional`` an ``optimal``, ``proper`` or ``erm`` learner may draw its
    choices at random. ``invariant`` and ``levels`` keep to some of the kind's learners, and a "no"
    then holds only for those.

    >>> synthesize("cantor:6", 3, "erm").alpha
    Fraction(3, 1)
    >>> synthesize("cantor:6", 3, "local").learner.predict({"x1": "*", "x2": "*"}, "x3")
    '*'
    """
    run, sizes = start_run(options, certificate, proof), sample_sizes(n)
    setting = Setting.of(options)
    kinds = _kinds_asked(learner, setting)
    if setting.fractional and explain:
        raise InputError("--explain has no --fractional: the LP's weights are the explanation")
    if setting.fractional and size_based:
        raise InputError("--size-based has no --fractional: randomized kinds serve one size each")
    one_table = len(sizes) == 1 or (kinds[0].layout.spans_sizes and not size_based)
    if proof is not None and not (len(kinds) == 1 and one_table):
        raise InputError(
            "--proof keeps one formula, so give it one kind and one size; --certificate keeps many"
        )
    scoring = Scoring(setting.load(hypotheses), setting)
    questions = Questions(scoring, repeats, run.deadline)
    goals: Goals = dict.fromkeys(sizes) if alpha is None else alphas_by_size(alpha, sizes, scoring)
    asked = {"learner": learner, "n": sizes, "distinct": not repeats, "size_based": size_based}
    if restriction := Restriction.of(scoring, invariant, levels):
        restriction.refuse(learner, setting, explain=explain, proof=proof is not None)
        kinds, asked = [restriction.applied(kinds[0], scoring)], asked | restriction.to_json()
    unfinished = Provenance.of(scoring.hypotheses, "bound", **asked, **setting.in_use)
    with (
        start_cubes(threads, scheduler, client) as cubes,
        Engine(run, need_evidence=explain, cubes=cubes) as engine,
    ):
        return _synthesized(questions, kinds, goals, engine, explain, unfinished)


def _synthesized(
    questions: Questions,
    kinds: Sequence[Kind],
    goals: Goals,
    engine: Engine,
    explain: bool,
    unfinished: Provenance,
) -> Synthesis:
    scoring, repeats, run = questions.scoring, questions.repeats, engine.run
    by_position = any(map(questions.by_position, kinds))
    rows = sum(training_rows(scoring, size, repeats, by_position) for size in goals)
    is_hall, searched = kinds == [KINDS["optimal"]], None
    is_long = rows > _QUICKLY_LISTED and not explain and run.proof is None
    if is_hall and (is_long or (scoring.setting.fractional and run.engine == "flow")):
        searched = optimal_by_search(scoring, goals, run, unfinished)
        if scoring.setting.fractional:
            return searched
    try:
        for size in goals:
            require_enumerable(scoring, size, repeats, by_position)
        # A "no" may need no replay.
        if run.certificate is not None and (None in goals.values() or is_hall):
            require_within("max_certificate_size", len(kinds) * rows, "the certificate")
        # A table of the learner's picks says more, if there is the time and the room for one.
        board = Board(questions, run, unfinished)
        return _by_table(board, questions, kinds, goals, engine, explain, searched)
    except LimitError:
        if searched is None:
            raise
        return searched


def _by_table(
    board: Board,
    questions: Questions,
    kinds: Sequence[Kind],
    goals: Goals,
    engine: Engine,
    explain: bool,
    searched: Synthesis | None,
) -> Synthesis:
    run = engine.run

    def result() -> Synthesis:
        own = board.result()
        return searched if searched and own.provenance.exactness == "bound" else own

    def certify() -> None:
        if run.certificate is not None and result() is not searched:
            board.certify()

    def write_proof() -> None:
        if question := (last := board.steps[-1][0]).question:
            keep_proof(run.proof, question, last.answer.proof)

    stepper, rows = Stepper(questions, engine, board.put_alone), list(product(kinds, goals))
    for kind, n in rows:
        board.put_alone(stepper.blank(kind, n, goals[n]))
    if questions.scoring.setting.fractional:
        engines_for(run, fractional=True, by_lp=True)
    so_far(result)
    with then_saving(certify, write_proof):
        if questions.scoring.setting.fractional:
            for done, (kind, n) in enumerate(rows):
                board.put(stepper.randomized(kind, n, goals[n], 1 / (len(rows) - done)))
        else:
            _settle(board, stepper, questions, kinds, goals, run)
        for step, alone in board.steps if explain else ():
            shrunk, explanation = explained(step, run)
            board.put(shrunk, alone, explanation)
        if run.certificate is not None:
            board.restate()
    return result()


def _floor(questions: Questions, kind: Kind, n: int, goal: Fraction | None, run: Run) -> int:
    """Cases with no more contested slots than this are of no use to ``auto``, and cost memory."""
    hypotheses = questions.scoring.hypotheses
    rows = sample_count(len(hypotheses.points), n, questions.repeats) * len(hypotheses)
    keeps_to_fit = not (kind.soft or kind.layout.is_free or kind.orients or kind.adversarial)
    if goal and keeps_to_fit and questions.scoring.is_plain and run.engine == "auto":
        return min(int(goal), n) if rows > _QUICKLY_BUILT else 0
    return 0


def _settle(
    board: Board,
    stepper: Stepper,
    questions: Questions,
    kinds: Sequence[Kind],
    goals: Goals,
    run: Run,
) -> None:
    # Cheap bounds for every row come first, so that one hard row cannot take all the time.
    for n, kind in product(goals, kinds):
        stepper.begin(kind, n, goals[n], _floor(questions, kind, n, goals[n], run))
    stepper.try_quickly()
    for kind, n in product(kinds, goals):
        board.put_alone(stepper.alone(kind, n, goals[n]))
    stepper.share()
    for kind in filter(board.shares, kinds):
        separate = [alone for step, alone in board.steps if step.kind is kind and alone]
        reached = 0
        for step, alone in zip(stepper.together(separate), separate, strict=False):
            board.put(step, alone)
            reached += 1
        # After a size that fails, no learner is left for the larger ones.
        for alone in separate[reached:]:
            board.drop(kind, alone.n)
