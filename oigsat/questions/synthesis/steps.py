"""Putting the questions about one class to the engine, one kind and size at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from oigsat.classes.core import HypothesisClass
from oigsat.engine.choice import Answer, Engine
from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.enumeration import build_cases
from oigsat.questions.synthesis.evidence import MeasuredRule, Refuted
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.question import LearnerQuestion
from oigsat.questions.synthesis.turns import close_gap
from oigsat.solvers.proofs import Proof
from oigsat.support.bounds import Bound, Bounds, Verdict
from oigsat.support.deadline import OutOfTime


@dataclass(frozen=True)
class Step:
    """The answer at one size. There is no question if time ran out while it was being built."""

    kind: Kind
    n: int
    goal: int | None
    question: LearnerQuestion | None
    answer: Answer[MeasuredRule]
    # A smaller size may have a better bound than this step was given, and then its learner is out.
    provisional: bool = False

    @property
    def bounds(self) -> Bounds[MeasuredRule]:
        if self.provisional:
            return Bounds[MeasuredRule](self.answer.below).at_most(self.n)
        return self.answer if self.question and self.question.given else self.answer.at_most(self.n)

    @property
    def is_least(self) -> bool:
        return self.answer.closed and self.bounds.closed

    @property
    def status(self) -> Verdict | str:
        if self.goal is None:
            return "optimal" if self.is_least else "unknown"
        return self.answer.verdict(min(self.goal, self.n))


class Stepper:
    """Under ``auto``, models leave out the cases that cannot matter at the α still in doubt."""

    def __init__(self, hypotheses: HypothesisClass, engine: Engine, repeats: bool) -> None:
        self._hypotheses, self._engine, self._deadline = hypotheses, engine, engine.run.deadline
        self._repeats, self._cases = repeats, dict[tuple[int, bool, int], Cases]()
        self._questions: dict[tuple[Kind, int], LearnerQuestion] = {}
        self._unfinished: dict[tuple[Kind, int], Heuristics] = {}

    def prepare(self, kind: Kind, n: int, floor: int = 0) -> LearnerQuestion | None:
        """The question at one size with its cheap bounds, unless the time has run out.

        It is to be asked at no α below ``floor``.
        """
        if (kind, n) not in self._questions:
            with suppress(OutOfTime):
                floor *= kind.must_fit and not kind.uncoupled and self._engine.run.engine == "auto"
                if (key := (n, kind.soft, floor)) not in self._cases:
                    self._cases[key] = build_cases(
                        self._hypotheses, n, self._deadline, self._repeats, kind.soft, floor
                    )
                cases = self._cases[key].for_kind(kind)
                question = LearnerQuestion(kind, cases, deadline=self._deadline)
                if self._engine.run.engine != "auto" or kind.uncoupled:
                    known = question.kernel_bounds(self._deadline)
                else:
                    search = Heuristics(kind, cases, self._deadline)
                    if not (known := search.bounds).closed:
                        self._unfinished[kind, n] = search
                self._questions[kind, n] = replace(question, known=known)
        return self._questions.get((kind, n))

    def alone(self, kind: Kind, n: int, goal: int | None = None) -> Step:
        question = self.prepare(kind, n)
        if question is None:
            return Step(kind, n, goal, None, Answer())
        if (search := self._unfinished.get((kind, n))) is None:
            return self._ask(question, goal)
        others = [other for other in self._unfinished.values() if other is not search]
        close_gap(
            search,
            None if goal is None else min(goal, n),
            self._engine.run,
            others,
            self._engine.need_evidence,
        )
        below, above = search.bounds.below, search.bounds.above
        by_sat = "sat" in (below.source, above and above.source)
        answer = Answer(below, above, "sat" if by_sat else "flow")
        return Step(kind, n, goal, replace(question, known=search.bounds), answer)

    def together(self, separate: Sequence[Step]) -> Iterator[Step]:
        """One learner for these sizes: each step keeps the bounds of the steps before it.

        It ends at a size that fails, since no learner is then left for the larger ones.
        """
        last = separate[0]
        yield last
        for alone in separate[1:]:
            if last.status == "fails":
                return
            bound = last.bounds.upper if last.goal is None else min(last.goal, last.n)
            if last.question is None or alone.question is None or bound is None:
                last = replace(alone, question=None, answer=Answer())
            else:
                given = (*last.question.given, (last.question.cases, int(bound)))
                question = replace(alone.question, given=given, focus=None)
                known = Bounds(alone.answer.below, question.admitted(alone.answer.above))
                known = known.tightened(Bounds(above=question.admitted(last.answer.above)))
                provisional = last.provisional or (last.goal is None and not last.is_least)
                last = self._ask(replace(question, known=known), alone.goal)
                last = replace(last, provisional=provisional)
            yield last

    def _ask(self, question: LearnerQuestion, goal: int | None) -> Step:
        known = question.kernel_bounds(self._deadline)
        alpha = None if goal is None else min(goal, question.ceiling)
        if self._engine.run.engine == "auto" and not known.closed:
            question = question.from_alpha(int(known.lower) if alpha is None else alpha)
        answer = self._engine.answer(question, None if alpha is None else Fraction(alpha))
        if isinstance(answer.refutation, Proof):
            answer = replace(answer, below=Bound("sat", Refuted(answer.refutation, question.parts)))
        return Step(question.kind, question.ceiling, goal, question, answer)


def steps_of(
    steps: Stepper, kind: Kind, goals: Mapping[int, int | None], shared: bool
) -> list[tuple[Step, Step | None]]:
    """Each size's step; where one learner serves all sizes, also the step of that size alone."""
    separate = [steps.alone(kind, n, goal) for n, goal in goals.items()]
    if shared and kind.spans_sizes and len(separate) > 1:
        return list(zip(steps.together(separate), separate, strict=False))
    return [(step, None) for step in separate]
