"""What ``synthesize`` knows so far about each kind and size, as a result and as a certificate."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from oigsat.engine.certificates import statements_of, write_certificate
from oigsat.model.constraints import Model
from oigsat.problem.kind import Kind
from oigsat.problem.rules import Rule
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.evidence import Refuted
from oigsat.questions.synthesis.explanation import Explanation
from oigsat.questions.synthesis.learner import learner_of
from oigsat.questions.synthesis.question import Questions, restored_question
from oigsat.questions.synthesis.refutation import Restater
from oigsat.questions.synthesis.results import Row, Synthesis
from oigsat.questions.synthesis.steps import Step
from oigsat.support.bounds import NOT_NEGATIVE, Bounded
from oigsat.support.result import Provenance
from oigsat.support.run import Run

_log = logging.getLogger("oigsat")


def certify_steps(run: Run, scoring: Scoring, steps: Iterable[Step]) -> None:
    def model_of(question: dict[str, Any], proof: dict[str, Any]) -> Model:
        return replace(restored_question(scoring, question), encoder=proof["encoder"]).model()

    statements, by_drat, restricted = [], [], []
    for step in steps if run.certificate is not None else ():
        if step.kind.is_restricted and isinstance(step.answer.refutation, Refuted):
            restricted.append(str(step.n))
            step = replace(step, answer=replace(step.answer, below=NOT_NEGATIVE))
        if step.question is not None:
            statements += statements_of(step.question.to_json(), step.answer, step.asked)
            if isinstance(step.answer.refutation, Refuted) and step.status != "holds":
                by_drat.append(f"{step.kind.name} at n = {step.n}")
    write_certificate(run, scoring.hypotheses, statements, model_of)
    if restricted:
        _log.warning(
            "%s has no lower bound at n = %s, which holds only under --invariant or --levels",
            run.certificate,
            ", ".join(dict.fromkeys(restricted)),
        )
    if by_drat:
        _log.warning(
            "%s has a DRAT proof for %s, since %s; only `oigsat verify` checks it, "
            "and it trusts the encoder",
            run.certificate,
            ", ".join(dict.fromkeys(by_drat)),
            "a loss allows no other" if scoring.costs else "no other refutation was found in time",
        )


def _row(run: Run, step: Step, alone: Step | None = None, why: Explanation | None = None) -> Row:
    answer, fields = step.answer, Bounded.fields_of(step.bounds)
    least = answer.lower if step.is_least else None
    # Where rules and heuristics gave both bounds, no engine may take the credit.
    unaided = answer.engine == "flow" and "flow" not in (fields["lower_from"], fields["upper_from"])
    idle = "none" if run.engine == "auto" else run.engine
    return Row(
        learner=step.kind.name,
        n=step.n,
        status=step.status,
        alpha=least if step.goal is None else step.goal,
        engine=idle if unaided else answer.engine,
        lower_evidence=answer.lower_evidence,
        size_based=_row(run, alone) if alone else None,
        explanation=why,
        **fields,
    )


def _rules(steps: Sequence[Step], shared: bool) -> dict[int, Rule]:
    """The rule for each size, or none at all unless every size has one that does its job."""
    rules = {}
    for step in steps:
        learner = (steps[-1] if shared else step).answer.learner
        if learner is None or (step.goal is not None and step.status != "holds"):
            return {}
        rules[step.n] = learner.rule
    return rules


class Board:
    """It is true at every moment, so another thread may show it when the job is cut off."""

    def __init__(self, questions: Questions, run: Run, unfinished: Provenance) -> None:
        self._questions, self._run, self._unfinished = questions, run, unfinished
        self._first_size = unfinished.conventions["n"][0]
        # The row's step, and where one learner serves all sizes also that of its size alone.
        self._entries: dict[tuple[Kind, int], tuple[Step, Step | None, Explanation | None]] = {}

    def shares(self, kind: Kind) -> bool:
        """Whether one learner of the kind must serve several sizes."""
        asked = self._unfinished.conventions
        return kind.layout.spans_sizes and len(asked["n"]) > 1 and not asked["size_based"]

    def put(self, step: Step, alone: Step | None = None, why: Explanation | None = None) -> None:
        self._entries[step.kind, step.n] = step, alone, why

    def put_alone(self, step: Step) -> None:
        """A learner for one size says nothing of one that also serves the smaller."""
        if not self.shares(step.kind):
            self.put(step)
        elif step.n == self._first_size:
            self.put(step, step)
        else:
            self.put(replace(step, question=None, answer=replace(step.answer, above=None)), step)

    def drop(self, kind: Kind, n: int) -> None:
        del self._entries[kind, n]

    @property
    def steps(self) -> list[tuple[Step, Step | None]]:
        return [(step, alone) for step, alone, _ in list(self._entries.values())]

    def result(self) -> Synthesis:
        entries, learners = list(self._entries.values()), {}
        rows = tuple(_row(self._run, *entry) for entry in entries)
        for kind in dict.fromkeys(step.kind for step, _, _ in entries):
            own = [step for step, _, _ in entries if step.kind is kind]
            if rules := _rules(own, self.shares(kind)):
                scoring, repeats = self._questions.scoring, self._questions.repeats
                learners[kind.name] = learner_of(scoring, kind, rules, repeats)
        statuses = [each.status for row in rows for each in (row, row.size_based) if each]
        is_cut_short = any(row.explanation and row.explanation.minimal is False for row in rows)
        if "unknown" in statuses or is_cut_short:
            return Synthesis(rows, learners, provenance=self._unfinished)
        return Synthesis(rows, learners, provenance=replace(self._unfinished, exactness="exact"))

    def restate(self) -> None:
        """Put refutations that trust no encoder in the place of DRAT proofs."""
        restated = Restater(self._run).restated
        for step, alone, why in list(self._entries.values()):
            self.put(restated(step), alone and restated(alone), why)

    def certify(self) -> None:
        """Of the learners for one size, a reader of the certificate takes the last."""
        ordered = []
        for kind in dict.fromkeys(step.kind for step, _ in self.steps):
            own = [pair for pair in self.steps if pair[0].kind is kind]
            ordered += [alone for _, alone in own[1:] if alone] + [step for step, _ in own]
        certify_steps(self._run, self._questions.scoring, ordered)
