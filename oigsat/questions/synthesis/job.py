"""``synthesize``: the best learner of a restricted kind, over all samples of a size."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import Statement, statements_of, write_certificate
from oigsat.engine.choice import Answer, Engine, engines_for
from oigsat.engine.formula_file import keep_proof
from oigsat.errors import InputError, LimitError
from oigsat.graphs.setting import PLAIN, Setting, takes_options
from oigsat.model.constraints import Model
from oigsat.questions.synthesis.by_search import optimal_by_search
from oigsat.questions.synthesis.counting import Count
from oigsat.questions.synthesis.enumeration import require_enumerable, sample_count
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.explain import obstruction
from oigsat.questions.synthesis.explanation import Counting, Explanation
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.kinds import KINDS, kind_named
from oigsat.questions.synthesis.learner import SynthesizedLearner, copies_in, labelled, learner_of
from oigsat.questions.synthesis.question import (
    Alphas,
    Sizes,
    bounds_by_size,
    numbers_by_size,
    restored_question,
    stored_form,
)
from oigsat.questions.synthesis.randomized import Lotteries, randomized_bounds
from oigsat.questions.synthesis.results import Row, Synthesis
from oigsat.questions.synthesis.steps import Step, Stepper, steps_of
from oigsat.support.bounds import Bounded, Bounds
from oigsat.support.files import PathLike
from oigsat.support.finishing import (
    job,
    so_far,
    then_saving,
)
from oigsat.support.limits import require_within
from oigsat.support.notation import sample_sizes
from oigsat.support.result import Provenance
from oigsat.support.run import EngineOptions, Run, start_run

# Up to this many rows in all training sets, the table of picks is quicker than a search.
_QUICKLY_LISTED = 300_000
# Past this many rows in all samples, the cases that cannot exceed --alpha are never made.
_QUICKLY_BUILT = 1_000_000
# A count on more cases than this is its own explanation.
_MOST_SHRUNK = 300


def certify_steps(run: Run, hypotheses: HypothesisClass, steps: Iterable[Step]) -> None:
    def model_of(question: dict[str, Any], proof: dict[str, Any]) -> Model:
        return replace(restored_question(hypotheses, question), encoder=proof["encoder"]).model()

    statements = []
    for step in steps if run.certificate is not None else ():
        if step.question is not None:
            alpha = None if step.goal is None else Fraction(min(step.goal, step.n))
            statements += statements_of(step.question.to_json(), step.answer, alpha)
    write_certificate(run, hypotheses, statements, model_of)


def _row(step: Step, run: Run) -> Row:
    answer, fields = step.answer, Bounded.fields_of(step.bounds)
    least = answer.lower if step.is_least else None
    # Where rules and heuristics gave both bounds, no engine may take the credit.
    unaided = answer.engine == "flow" and "flow" not in (fields["lower_from"], fields["upper_from"])
    idle = "none" if run.engine == "auto" else run.engine
    return Row(
        learner=step.kind.name,
        n=step.n,
        status=step.status,
        alpha=least if step.goal is None else Fraction(step.goal),
        engine=idle if unaided else answer.engine,
        lower_evidence=answer.lower_evidence,
        **fields,
    )


def _explained(step: Step, run: Run) -> tuple[Step, Explanation | None]:
    """The step, with its "no" resting on the explanation's cases only."""
    question, bounds = step.question, step.answer
    alpha = int(bounds.lower) - 1 if step.goal is None else min(step.goal, step.n)
    if question is None or bounds.refutation is None or not 0 <= alpha < bounds.lower:
        return step, None
    count = bounds.refutation if isinstance(bounds.refutation, Count) else None
    counting = None if count is None else Counting.of(count)
    if counting and counting.samples > _MOST_SHRUNK:
        return step, Explanation(alpha, (), None, counting=counting)
    found, hypotheses = obstruction(question, alpha, bounds.below, run), question.hypotheses
    names = sorted(found.names, key=lambda name: (len(name[0]), name))
    cases = tuple(
        labelled(hypotheses, sample, hypotheses.columns[sample, truth]) for sample, truth in names
    )
    copies = tuple(copies_in(hypotheses, sample) for sample, _ in names)
    below = found.below if found.below.value >= bounds.lower and not count else bounds.below
    shrunk = replace(step, answer=replace(bounds, below=below))
    more = copies if question.cases.repeats else None
    return shrunk, Explanation(alpha, cases, found.minimal, more, counting)


def _rules(steps: Sequence[Step], shared: bool) -> dict[int, Rule]:
    """The rule for each size, or none at all unless every size has one that does its job."""
    rules = {}
    for step in steps:
        learner = (steps[-1] if shared else step).answer.learner
        if learner is None or (step.goal is not None and step.status != "holds"):
            return {}
        rules[step.n] = learner.rule
    return rules


def _randomized(
    hypotheses: HypothesisClass,
    kinds: Sequence[Kind],
    goals: Mapping[int, Fraction | None],
    run: Run,
    unfinished: Provenance,
) -> Synthesis:
    (engine,) = engines_for(run, fractional=True, by_lp=True)
    repeats = not unfinished.conventions["distinct"]
    found = {(kind, n): Bounds[Lotteries]() for kind in kinds for n in goals}

    def row(kind: Kind, n: int) -> Row:
        bounds, goal = found[kind, n].at_most(n), goals[n]
        least, optimum = (bounds.lower, "optimal") if bounds.closed else (None, "unknown")
        status, shown = (optimum, least) if goal is None else (bounds.verdict(goal), goal)
        sources = Bounded.fields_of(bounds)
        return Row(kind.name, n, status, shown, engine, bounds.lower_evidence, **sources)

    def result(learners: dict[str, SynthesizedLearner]) -> Synthesis:
        rows = tuple(row(*each) for each in found)
        undecided = any(each.status == "unknown" for each in rows)
        provenance = unfinished if undecided else replace(unfinished, exactness="exact")
        return Synthesis(rows, learners, provenance=provenance)

    rules: dict[Kind, dict[int, Rule]] = {kind: {} for kind in kinds}
    statements: list[Statement] = []
    with then_saving(lambda: write_certificate(run, hypotheses, statements)):
        so_far(lambda: result({}))
        for done, (kind, n) in enumerate(found):
            deadline = run.deadline.share(1 / (len(found) - done))
            bounds = found[kind, n] = randomized_bounds(hypotheses, kind, n, repeats, deadline)
            if bounds.learner and (goals[n] is None or row(kind, n).status == "holds"):
                rules[kind][n] = bounds.learner.rule
            if run.certificate is not None:
                question = stored_form(kind, n, repeats)
                statements += statements_of(question | {"fractional": True}, bounds, goals[n])
    served = (kind for kind in kinds if len(rules[kind]) == len(goals))
    return result({kind.name: learner_of(hypotheses, rules[kind], repeats) for kind in served})


@takes_options
@job
def synthesize(
    hypotheses: Source,
    n: Sizes,
    learner: str,
    *,
    alpha: Alphas | None = None,
    repeats: bool = False,
    fractional: bool = False,
    size_based: bool = False,
    explain: bool = False,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Synthesis:
    """The fewest mistakes that a learner of one kind can guarantee on all sets of n points.

    With ``alpha``, whether that many suffice; with ``repeats``, on all multisets. ``learner`` may
    be ``"all"``. With ``fractional`` an ``optimal``, ``proper`` or ``erm`` learner may draw its
    choices at random.

    >>> synthesize("cantor:6", 3, "erm").alpha
    Fraction(3, 1)
    >>> synthesize("cantor:6", 3, "local").learner.predict({"x1": "*", "x2": "*"}, "x3")
    '*'
    """
    run, sizes = start_run(options, certificate, proof), sample_sizes(n)
    kinds = [k for k in KINDS.values() if k.in_all] if learner == "all" else [kind_named(learner)]
    if fractional:
        kinds = [kind for kind in kinds if kind.randomizes or learner != "all"]
        given = {f"--learner {learner}": not kinds[0].randomizes, "--explain": explain}
        for option, clashes in (given | {"--size-based": size_based}).items():
            if clashes:
                raise InputError(f"{option} does not work with --fractional")
    one_table = len(sizes) == 1 or (kinds[0].spans_sizes and not size_based)
    if proof is not None and not (len(kinds) == 1 and one_table):
        raise InputError(
            "--proof keeps one formula, so give it one kind and one size; --certificate keeps many"
        )
    loaded = load(hypotheses)
    conventions = {
        "learner": learner,
        "n": sizes,
        "distinct": not repeats,
        "size_based": size_based,
    }
    conventions |= {"fractional": True} if fractional else {}
    unfinished = Provenance.of(loaded, "bound", **conventions)
    rows_listed = sum(sample_count(loaded, size - 1, repeats) for size in sizes) * len(loaded)
    is_long, is_hall = rows_listed > _QUICKLY_LISTED, all(kind.is_hall for kind in kinds)

    def require_listable() -> None:
        for size in sizes:
            require_enumerable(loaded, size, repeats)
        # A "no" may need no replay.
        if certificate is not None and (alpha is None or is_hall):
            require_within("max_certificate_size", len(kinds) * rows_listed, "the certificate")

    if fractional:
        wanted = dict.fromkeys(sizes) if alpha is None else numbers_by_size(alpha, sizes)
        if is_hall and (is_long or run.engine == "flow"):
            return optimal_by_search(loaded, wanted, Setting(fractional=True), run, unfinished)
        require_listable()
        return _randomized(loaded, kinds, wanted, run, unfinished)

    goals = dict.fromkeys(sizes) if alpha is None else bounds_by_size(alpha, sizes)
    searched = None
    if is_hall and not explain and proof is None and is_long:
        searched = optimal_by_search(loaded, goals, PLAIN, run, unfinished)
    try:
        require_listable()
        # A table of the learner's picks says more, if there is the time and the room for one.
        return _by_table(loaded, kinds, goals, run, size_based, explain, unfinished, searched)
    except LimitError:
        if searched is None:
            raise
        return searched


def _by_table(
    loaded: HypothesisClass,
    kinds: Sequence[Kind],
    goals: Mapping[int, int | None],
    run: Run,
    size_based: bool,
    explain: bool,
    unfinished: Provenance,
    searched: Synthesis | None,
) -> Synthesis:
    repeats = not unfinished.conventions["distinct"]
    sizes, shown = list(goals), dict[tuple[str, int], Row]()
    # By kind and size, and whether it is the row's own step and not the size-based one.
    proved: dict[tuple[str, int, bool], Step] = {}

    def offer(step: Step, alone: Step | None = None, why: Explanation | None = None) -> None:
        name, separate = (step.kind.name, step.n), _row(alone, run) if alone else None
        shown[name] = replace(_row(step, run), size_based=separate, explanation=why)
        if alone and step.n != sizes[0]:
            proved[*name, False] = alone
        proved[*name, True] = step

    def result() -> Synthesis:
        steps = dict(proved)
        undecided = any(step.status == "unknown" for step in steps.values())
        if searched and undecided:
            return searched
        rows, learners = tuple(shown.values()), {}
        for kind in kinds:
            own = [step for key, step in steps.items() if step.kind is kind and key[2]]
            if rules := _rules(own, shared=kind.spans_sizes and not size_based):
                learners[kind.name] = learner_of(loaded, rules, repeats)
        undecided |= any(row.explanation and row.explanation.minimal is False for row in rows)
        provenance = unfinished if undecided else replace(unfinished, exactness="exact")
        return Synthesis(rows, learners, provenance=provenance)

    def certify() -> None:
        if result() is not searched:
            certify_steps(run, loaded, [proved[key] for key in sorted(proved, key=place)])

    def place(key: tuple[str, int, bool]) -> tuple[int, bool, int]:
        """Of the learners for one size, a reader of the certificate takes the last."""
        return list(KINDS).index(key[0]), key[2], key[1]

    def write_proof() -> None:
        if question := (last := proved[*list(shown)[-1], True]).question:
            keep_proof(run.proof, question, last.answer.proof)

    for kind, size in product(kinds, sizes):
        offer(Step(kind, size, goals[size], None, Answer()))
    so_far(result)
    with then_saving(certify, write_proof), Engine(run, need_evidence=explain) as engine:
        steps = Stepper(loaded, engine, repeats)
        # Cheap bounds for every row come first, so that one hard row cannot take all the time.
        for size, kind in product(sizes, kinds):
            is_vast = sample_count(loaded, size, repeats) * len(loaded) > _QUICKLY_BUILT
            floor = min(goals[size] or 0, size) * is_vast
            if (question := steps.prepare(kind, size, floor)) and (known := question.known):
                # A learner for one size says nothing of one that also serves the smaller.
                shared = kind.spans_sizes and not size_based and size != sizes[0]
                answer = Answer(known.below, None if shared else known.above)
                offer(Step(kind, size, goals[size], question, answer))
        reached = []
        for kind in kinds:
            reached += (pairs := steps_of(steps, kind, goals, not size_based))
            # After a size that fails, no learner is left for the larger ones.
            for size in sizes[len(pairs) :]:
                del shown[kind.name, size], proved[kind.name, size, True]
            for step, alone in pairs:
                offer(step, alone)
        for step, alone in reached if explain else ():
            step, explanation = _explained(step, run)
            offer(step, alone, explanation)
    return result()
