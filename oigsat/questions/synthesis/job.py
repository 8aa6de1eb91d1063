"""``synthesize``: the best learner of a restricted kind, over all samples of a size."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import statements_of, write_certificate
from oigsat.engine.choice import Engine
from oigsat.engine.formula_file import keep_proof, require_proof_writable
from oigsat.errors import InputError
from oigsat.questions.synthesis.bounds import UNCOUPLED, tightest
from oigsat.questions.synthesis.cases import require_enumerable
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kinds import KINDS, kind_named
from oigsat.questions.synthesis.learner import SynthesizedLearner
from oigsat.questions.synthesis.question import Alphas, Sizes, bounds_by_size, restored_question
from oigsat.questions.synthesis.results import Explanation, Row, Synthesis
from oigsat.questions.synthesis.steps import Step, Steps, steps_of
from oigsat.support.files import PathLike, require_writable
from oigsat.support.limits import require_within
from oigsat.support.notation import sample_sizes
from oigsat.support.result import Provenance
from oigsat.support.run import EngineOptions, Run, start_run


def certify_steps(path: PathLike, hypotheses: HypothesisClass, steps: Iterable[Step]) -> None:
    def check_proof(question: dict[str, Any], evidence: dict[str, Any]) -> str | None:
        from oigsat.solvers import proofs

        return proofs.check_proof(restored_question(hypotheses, question).model(), evidence)

    statements = []
    for step in steps:
        if step.question is not None:
            alpha = None if step.goal is None else Fraction(min(step.goal, step.n))
            statements += statements_of(step.question.to_json(), step.answer.bounds, alpha)
    write_certificate(path, hypotheses, statements, check_proof)


def _row(step: Step) -> Row:
    answer = step.answer
    witnessed = answer.lower > 0 and answer.bounds.lower == answer.lower
    least = answer.lower if answer.closed else None
    return Row(
        learner=step.kind.name,
        n=step.n,
        status=step.status,
        alpha=least if step.goal is None else Fraction(step.goal),
        lower=answer.lower,
        upper=step.upper,
        engine=answer.engine,
        lower_evidence=str(answer.bounds.refutation) if witnessed else answer.lower_evidence,
    )


def _explained(step: Step, run: Run) -> tuple[Step, Explanation | None]:
    """The step, with its "no" resting on the explanation's cases only."""
    from oigsat.questions.synthesis.explain import shrink

    question, bounds = step.question, step.answer.bounds
    alpha = int(bounds.lower) - 1 if step.goal is None else min(step.goal, step.n)
    if question is None or bounds.refutation is None or not 0 <= alpha < bounds.lower:
        return step, None
    found, hypotheses = shrink(question, alpha, bounds.refutation, run), question.hypotheses
    cases = tuple(
        {hypotheses.points[x]: hypotheses.labels[hypotheses.columns[x, truth]] for x in sample}
        for sample, truth in sorted(found.names, key=lambda name: (len(name[0]), name))
    )
    bounds = tightest((found.evidence, bounds.refutation), [bounds.learner])
    shrunk = replace(step, answer=replace(step.answer, bounds=bounds))
    return shrunk, Explanation(alpha, cases, found.minimal)


def _rules(steps: Sequence[Step], shared: bool) -> dict[int, Rule]:
    """The rule for each size, or none at all unless every size has one that does its job."""
    rules = {}
    for step in steps:
        learner = (steps[-1] if shared else step).answer.bounds.learner
        if learner is None or (step.goal is not None and step.status != "holds"):
            return {}
        rules[step.n] = learner.rule
    return rules


def synthesize(
    hypotheses: Source,
    n: Sizes,
    learner: str,
    *,
    alpha: Alphas | None = None,
    size_based: bool = False,
    explain: bool = False,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> Synthesis:
    """The fewest mistakes that a learner of one kind can guarantee on all sets of n points.

    With ``alpha``, whether that many suffice. ``learner`` may be ``"all"``.

    >>> synthesize("cantor:6", 3, "erm").alpha
    Fraction(3, 1)
    >>> synthesize("cantor:6", 3, "local").learner.predict({"x1": "*", "x2": "*"}, "x3")
    '*'
    """
    run, sizes = start_run(**options), sample_sizes(n)
    kinds = list(KINDS.values()) if learner == "all" else [kind_named(learner)]
    goals = dict.fromkeys(sizes) if alpha is None else bounds_by_size(alpha, sizes)
    one_table = len(sizes) == 1 or (kinds[0].spans_sizes and not size_based)
    if proof is not None and not (len(kinds) == 1 and one_table):
        raise InputError(
            "--proof keeps one formula, so give it one kind and one size; --certificate keeps many"
        )
    require_writable(certificate)
    require_proof_writable(proof, certificate)
    loaded = load(hypotheses)
    for size in sizes:
        require_enumerable(loaded, size)
    if certificate is not None:
        replayed = len(kinds) * sum(comb(len(loaded.points), size - 1) for size in sizes)
        require_within("max_certificate_size", replayed * len(loaded), "the certificate")

    need_evidence = explain or certificate is not None
    with Engine(run, need_proof=proof is not None, need_evidence=need_evidence) as engine:
        engine.names(fractional=False, kernel_decides=set(kinds) <= set(UNCOUPLED))
        steps = Steps(loaded, engine, run.deadline, lean=run.engine == "auto" and proof is None)
        # Cheap bounds for every row come first, so that one hard row cannot take all the time.
        for size in sizes:
            for kind in kinds:
                steps.prepare(kind, size)
        by_kind = {kind: steps_of(steps, kind, goals, not size_based) for kind in kinds}

    rows, learners, proved = [], {}, []
    for kind, pairs in by_kind.items():
        # These go first: of the learners for one size, a reader of the certificate takes the last.
        proved += [alone for _, alone in pairs[1:] if alone]
        for step, alone in pairs:
            step, explanation = _explained(step, run) if explain else (step, None)
            separate = _row(alone) if alone else None
            rows.append(replace(_row(step), size_based=separate, explanation=explanation))
            proved.append(step)
        if rules := _rules([step for step, _ in pairs], shared=pairs[0][1] is not None):
            learners[kind.name] = SynthesizedLearner(loaded, rules)
    if certificate is not None:
        certify_steps(certificate, loaded, proved)
    if proof is not None and proved[-1].question is not None:
        keep_proof(proof, proved[-1].question, proved[-1].answer.proof)

    undecided = any(step.status == "unknown" for step in proved) or any(
        row.explanation and not row.explanation.minimal for row in rows
    )
    conventions = {"learner": learner, "n": sizes, "distinct": True, "size_based": size_based}
    provenance = Provenance.of(loaded, "bound" if undecided else "exact", **conventions)
    return Synthesis(tuple(rows), learners, provenance=provenance)
