"""Putting the questions about one class to the engine, one kind and size at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from oigsat.engine.choice import Answer, Engine
from oigsat.problem.choices import choices_of
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import never_worse
from oigsat.problem.rules import MeasuredRule
from oigsat.questions.synthesis.question import LearnerQuestion, Questions
from oigsat.questions.synthesis.randomized import randomized_bounds
from oigsat.questions.synthesis.search import Search, needs_no_search
from oigsat.questions.synthesis.turns import close_gap, order_for
from oigsat.solvers.proofs import Proof
from oigsat.support.bounds import Bound, Bounds, Verdict
from oigsat.support.deadline import OutOfTime


@dataclass(frozen=True)
class Step:
    """The answer at one size. There is no question if time ran out while it was being built."""

    kind: Kind
    n: int
    ceiling: Fraction
    goal: Fraction | None = None
    question: LearnerQuestion | None = None
    answer: Answer[MeasuredRule] = Answer()  # noqa: RUF009
    # A smaller size may have a better bound than this step was given, and then its learner is out.
    provisional: bool = False

    @property
    def asked(self) -> Fraction | None:
        """The goal, though no more than every learner meets."""
        return None if self.goal is None else min(self.goal, self.ceiling)

    @property
    def bounds(self) -> Bounds[MeasuredRule]:
        if self.provisional:
            return Bounds[MeasuredRule](self.answer.below).at_most(self.ceiling)
        has_duties = self.question and self.question.given
        return self.answer if has_duties else self.answer.at_most(self.ceiling)

    @property
    def is_least(self) -> bool:
        return self.answer.closed and self.bounds.closed

    @property
    def status(self) -> Verdict | str:
        if self.asked is None:
            return "optimal" if self.is_least else "unknown"
        return self.answer.verdict(self.asked)


class Stepper:
    """``watch`` gets each size's own step whenever its bounds improve."""

    def __init__(
        self, questions: Questions, engine: Engine, watch: Callable[[Step], object] = lambda _: None
    ) -> None:
        self._questions, self._engine, self._watch = questions, engine, watch
        self._scoring, self._deadline = questions.scoring, engine.run.deadline
        self._is_auto = engine.run.engine == "auto"
        self._begun: dict[tuple[Kind, int], tuple[LearnerQuestion, Search]] = {}
        self._order: Bound[MeasuredRule] | None = None

    def blank(self, kind: Kind, n: int, goal: Fraction | None) -> Step:
        return Step(kind, n, self._scoring.ceiling(n), goal)

    def randomized(self, kind: Kind, n: int, goal: Fraction | None, share: float) -> Step:
        """The LP, with this share of the time that is left."""
        step, deadline = self.blank(kind, n, goal), self._deadline.share(share)
        with suppress(OutOfTime):
            question = self._questions.about(kind, n)
            found = randomized_bounds(choices_of(kind.layout, question.cases, deadline), deadline)
            return replace(step, question=question, answer=Answer(found.below, found.above, "ilp"))
        return replace(step, answer=Answer(engine="ilp"))

    def begin(self, kind: Kind, n: int, goal: Fraction | None = None, floor: int = 0) -> Step:
        """The first bounds at one size. No α below ``floor`` is to be asked there."""
        if (kind, n) not in self._begun:
            with suppress(OutOfTime):
                self._deadline.check()
                question = self._questions.about(kind, n, floor)
                self._begun[kind, n] = question, (search := question.search(self._deadline))
                search.watch = lambda: self._watch(self._so_far(kind, n, goal))
                search.begin()
        return self._so_far(kind, n, goal)

    def try_quickly(self) -> None:
        """The cheap steps of every row that has begun."""
        with suppress(OutOfTime):
            for _, search in self._begun.values():
                search.try_quickly()

    def _so_far(self, kind: Kind, n: int, goal: Fraction | None) -> Step:
        if (kind, n) not in self._begun:
            return self.blank(kind, n, goal)
        question, search = self._begun[kind, n]
        below, above = search.bounds.below, search.bounds.above
        by_sat = "sat" in (below.source, above and above.source)
        answer = Answer(below, above, "sat" if by_sat else "flow")
        return replace(self.blank(kind, n, goal), question=question, answer=answer)

    def alone(self, kind: Kind, n: int, goal: Fraction | None = None) -> Step:
        step = self.begin(kind, n, goal)
        if step.question is None:
            return step
        search = self._begun[kind, n][1]
        if not self._is_auto:
            with suppress(OutOfTime):
                search.go_on()
            return self._ask(step, replace(step.question, known=search.bounds))
        if not needs_no_search(kind, self._scoring):
            self._borrow(kind, n)
            others = [other for _, other in self._begun.values() if other is not search]
            steps = None if step.asked is None else int(step.asked // self._scoring.step)
            close_gap(search, steps, self._engine, others)
        return self._so_far(kind, n, goal)

    def share(self) -> None:
        """Let every row have the bounds that the others now give it."""
        for kind, n in self._begun if self._is_auto else ():
            self._borrow(kind, n)

    def _borrow(self, kind: Kind, n: int) -> None:
        """A refutation holds for every kind above its own, and a learner for every kind below."""
        (question, search), one_pick = self._begun[kind, n], self._scoring.one_pick_answers_all
        for (other, size), (_, theirs) in self._begun.items():
            alike = size == n and self._questions.by_position(other) == self._questions.by_position(
                kind
            )
            if other is kind or not alike or other.adversarial or kind.adversarial:
                continue
            if never_worse(other, kind, one_pick) and theirs.lower > search.lower:
                search.tighten(Bounds(theirs.bounds.below))
            if (
                never_worse(kind, other, one_pick)
                and theirs.upper < search.upper
                and not kind.orients
            ):
                search.tighten(question.admitted(theirs.bounds.above))

    def together(self, separate: Sequence[Step]) -> Iterator[Step]:
        """One learner for these sizes: each step keeps the bounds of the steps before it.

        It ends at a size that fails, since no learner is then left for the larger ones.
        """
        last = separate[0]
        yield last
        for alone in separate[1:]:
            if last.status == "fails":
                return
            bound = last.bounds.upper if last.asked is None else last.asked
            if last.question is None or alone.question is None or bound is None:
                last = replace(alone, question=None, answer=Answer(alone.answer.below))
            else:
                duty = last.question.cases, int(bound // self._scoring.step)
                question = replace(alone.question, given=(*last.question.given, duty), focus=None)
                known = Bounds[MeasuredRule](alone.answer.below)
                for above in (alone.answer.above, last.answer.above, self._order):
                    known = known.tightened(question.admitted(above))
                wanted = known.lower if alone.asked is None else alone.asked
                if self._is_auto and known.verdict(wanted) == "unknown":
                    known = known.tightened(self._by_an_order(question, wanted))
                provisional = last.provisional or (last.goal is None and not last.is_least)
                last = self._ask(alone, replace(question, known=known))
                last = replace(last, provisional=provisional)
            yield last

    def _by_an_order(self, question: LearnerQuestion, alpha: Fraction) -> Bounds[MeasuredRule]:
        """A ψ for many sizes needs a fine grid of levels, and an order needs none."""
        if (kind := order_for(question.kind)) is None:
            return Bounds()
        deadline = self._deadline.share(1 / 2)
        with (
            suppress(OutOfTime),
            Engine(replace(self._engine.run.aside(), deadline=deadline)) as engine,
        ):
            given = tuple((kind.posed(cases, deadline), bound) for cases, bound in question.given)
            cases = kind.posed(question.unposed, deadline)
            orders = replace(question, kind=kind, cases=cases, given=given, known=Bounds())
            self._order = engine.answer(orders.from_alpha(int(alpha // orders.step)), alpha).above
        return question.admitted(self._order)

    def _ask(self, step: Step, question: LearnerQuestion) -> Step:
        """Under ``auto``, the model leaves out the cases that cannot matter at the α in doubt."""
        known = question.kernel_bounds(self._deadline)
        if self._is_auto and not known.closed:
            least = known.lower if step.asked is None else step.asked
            question = question.from_alpha(int(least // question.step))
        answer = self._engine.answer(question, step.asked)
        if isinstance(answer.refutation, Proof):
            answer = replace(answer, below=Bound("sat", question.refuted_by(answer.refutation)))
        return replace(step, question=question, answer=answer)
