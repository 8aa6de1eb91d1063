"""Choose an engine, optimize or decide, and attach evidence to each bound."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Generic, Literal, Self, TypeVar

import numpy as np

from oigsat.engine.question import Bounds, Evidence, Learner, Question
from oigsat.errors import EngineError, InputError
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import Run

if TYPE_CHECKING:
    from oigsat.solvers.proofs import Proof
    from oigsat.solvers.sat import SatSolver

Found = TypeVar("Found", bound=Evidence)
Verdict = Literal["holds", "fails", "unknown"]

# A "no" is a pigeonhole argument that SAT may never finish. Where a witness already gives the
# lower bound, the solver gets this many seconds to find it too.
_REFUTATION_PATIENCE = 2.0


@dataclass(frozen=True)
class Answer(Generic[Learner]):
    """Bounds on the least α. ``lower`` is past the question's ceiling if no α suffices."""

    engine: str
    bounds: Bounds[Learner]
    # The lower bound that a solver states. It counts only where it passes the refutation's.
    stated: Fraction = Fraction(0)
    proof: "Proof | None" = None
    # Under ``all``, the engines that reached the answer in time.
    agreeing: tuple[str, ...] = ()

    @property
    def lower(self) -> Fraction:
        return max(self.bounds.lower, self.stated)

    @property
    def upper(self) -> Fraction | None:
        return self.bounds.upper

    @property
    def closed(self) -> bool:
        return self.lower == self.upper

    def verdict(self, alpha: Fraction) -> Verdict:
        if self.upper is not None and self.upper <= alpha:
            return "holds"
        return "fails" if self.lower > alpha else "unknown"

    @property
    def lower_evidence(self) -> str:
        """What the lower bound rests on, in words."""
        if self.stated > self.bounds.lower:
            return "none: it is the solver's word"
        if self.lower == 0:
            return "α is never negative"
        if self.bounds.refutation is self.proof:
            return "a checked DRAT proof, which trusts the encoder"
        return "a witness from the flow kernels"


class Engine:
    """Answers questions under one set of options; use it in a ``with`` block.

    With ``need_proof`` a "no" gets a DRAT proof even where a witness would do. With
    ``need_evidence`` a "no" from the ILP that has no witness gets one too.
    """

    def __init__(self, run: Run, *, need_proof: bool = False, need_evidence: bool = False) -> None:
        if need_proof and run.engine in ("flow", "ilp"):
            raise InputError(
                f"--proof is for the sat engine, so it clashes with --engine {run.engine}"
            )
        self._run = replace(run, engine="sat") if need_proof and run.engine == "auto" else run
        self._need_proof = need_proof
        self._need_evidence = need_evidence
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def optimize(self, question: Question[Learner]) -> Answer[Learner]:
        """The least α, or bounds on it at the deadline."""
        return self._answer(question, None)

    def decide(self, question: Question[Learner], alpha: Fraction) -> Answer[Learner]:
        """Bounds that settle whether ``alpha`` suffices, unless the deadline comes first.

        ``alpha`` is at most the question's ceiling; a larger one has the same answer as that.
        """
        return self._answer(question, alpha)

    def names(self, fractional: bool, kernel_decides: bool = True) -> tuple[str, ...]:
        """The engines that will run on such a question."""
        asked = self._run.engine
        if fractional and not kernel_decides:
            raise InputError("--fractional clashes with side constraints: no exact engine has both")
        if fractional and (asked == "sat" or self._need_proof):
            raise InputError("--fractional clashes with the sat engine; use --engine flow or ilp")
        if asked == "flow" and not kernel_decides:
            raise InputError("the flow engine cannot answer this question; use --engine sat or ilp")
        if asked == "auto":
            return ("flow",) if kernel_decides else ("sat",)
        if asked == "all":
            return ("flow",) * kernel_decides + ("ilp",) + ("sat",) * (not fractional)
        return (asked,)

    @property
    def _deadline(self) -> Deadline:
        return self._run.deadline

    @cached_property
    def _sat(self) -> "SatSolver":
        from oigsat.solvers.sat import SatSolver

        return self._resources.enter_context(SatSolver(self._run))

    def _answer(self, question: Question[Learner], goal: Fraction | None) -> Answer[Learner]:
        def settled(answer: Answer[Learner]) -> bool:
            if goal is not None:
                return answer.verdict(goal) != "unknown"
            return answer.closed or answer.lower > question.ceiling

        names = self.names(question.fractional, question.kernel_decides)
        known = Answer("flow", question.kernel_bounds(self._deadline))
        if self._run.engine == "auto" and settled(known):
            names = ("flow",)
        answers = [
            known if name == "flow" else self._by_solver(name, question, goal, known.bounds)
            for name in names
        ]
        _require_agreement([known, *answers])
        return answers[0] if len(answers) == 1 else _merged(answers, settled)

    def _by_solver(
        self, name: str, question: Question[Learner], goal: Fraction | None, known: Bounds[Learner]
    ) -> Answer[Learner]:
        search = _Search(question, known)
        with suppress(OutOfTime):
            self._deadline.check()
            if name == "sat":
                self._by_sat(search, goal)
            elif question.fractional:
                self._by_relaxation(search)
            else:
                self._by_ilp(search, goal)
            wanted = self._need_evidence and search.stated > known.lower
            if name == "ilp" and wanted:
                self._prove(search, int(search.stated) - 1)
        refutation: Evidence | None = known.refutation
        if search.proof is not None and search.proof.value > known.lower:
            refutation = search.proof
        if goal is not None and search.stated <= goal and self._run.engine != "auto":
            # The decision is the solver's to make; a witness only backs a "no" that it gave.
            refutation = None
        learner = search.learner
        if learner is None and goal is None and not question.kernel_decides:
            learner = known.learner
        return Answer(name, Bounds(refutation, learner), search.stated, search.proof)

    def _by_sat(self, search: "_Search[Learner]", goal: Fraction | None) -> None:
        question, known = search.question, search.known
        alpha = question.ceiling if goal is None else int(goal)
        if goal is None and known.upper is not None:
            # Under auto the kernels' learner may stand; otherwise the solver finds its own.
            alpha = int(known.upper) - (self._run.engine == "auto")
        model = question.model()
        while alpha >= 0:
            witnessed = alpha < known.lower and not self._need_proof
            if witnessed and self._run.engine == "auto":
                return
            hurry = witnessed and (goal is None or self._run.engine == "all")
            deadline = self._deadline.sooner(_REFUTATION_PATIENCE) if hurry else self._deadline
            values = self._sat.decide(model, alpha, deadline)
            if values is None:
                if not witnessed:
                    self._prove(search, alpha)
                search.refuted(alpha)
                return
            found = search.found(question.read(values), alpha)
            alpha = int(found) - 1 if goal is None else -1

    def _prove(self, search: "_Search[Learner]", alpha: int) -> None:
        from oigsat.solvers.proofs import refute

        search.proof = refute(search.question.model(), alpha, self._run)
        if search.proof is None:
            raise EngineError(f"the solvers disagree on whether α = {alpha} suffices")

    def _by_ilp(self, search: "_Search[Learner]", goal: Fraction | None) -> None:
        from oigsat.solvers import ilp

        question = search.question
        if goal is not None:
            alpha = int(goal)
            values = ilp.decide(question.model(), alpha, self._deadline)
            if values is None:
                search.refuted(alpha)
            else:
                search.found(question.read(values), alpha)
            return
        least = ilp.minimize(question.model(), question.ceiling, self._deadline)
        found = question.ceiling + 1
        if least.values is not None:
            found = int(search.found(question.read(least.values), question.ceiling))
        if least.proved:
            search.refuted(found - 1)

    def _by_relaxation(self, search: "_Search[Learner]") -> None:
        from oigsat.solvers import ilp

        relaxed = ilp.relax(search.question.model(), self._deadline)
        if relaxed is None:
            raise EngineError("CBC calls the linear relaxation infeasible, which it never is")
        estimate, values = relaxed
        # At a vertex of the polytope, α and all shares are multiples of one fraction 1/q. CBC's
        # digits name q when it is small; beyond that the witness suggests it.
        simplest = Fraction(estimate).limit_denominator(1000)
        for alpha in (simplest, search.known.lower):
            scaled = np.rint(values * alpha.denominator).astype(np.int64)
            with suppress(EngineError):
                learner = search.question.read(scaled, alpha.denominator)
                if learner.value == search.known.lower:
                    search.learner, search.stated = learner, learner.value
                    return
        self._deadline.check()
        raise EngineError(f"the LP optimum {estimate} could not be confirmed; use --engine flow")


@dataclass
class _Search(Generic[Found]):
    """What one solver has shown so far; it survives a time-out."""

    question: Question[Found]
    known: Bounds[Found]
    learner: Found | None = None
    stated: Fraction = Fraction(0)
    proof: "Proof | None" = None

    def found(self, learner: Found, alpha: int) -> Fraction:
        if learner.value > alpha:
            raise EngineError(f"the solver's answer for α = {alpha} needs α = {learner.value}")
        self.learner = learner
        return learner.value

    def refuted(self, alpha: int) -> None:
        self.stated = Fraction(alpha + 1)


def _require_agreement(answers: list[Answer[Learner]]) -> None:
    highest = max(answers, key=lambda answer: answer.lower)
    for answer in answers:
        if answer.upper is not None and answer.upper < highest.lower:
            raise EngineError(
                f"the engines disagree: {highest.engine} says α ≥ {highest.lower}, "
                f"and {answer.engine} says α ≤ {answer.upper}"
            )


def _merged(
    answers: list[Answer[Learner]], settled: Callable[[Answer[Learner]], bool]
) -> Answer[Learner]:
    refutation = max(answers, key=lambda answer: answer.bounds.lower).bounds.refutation
    learners = [a.bounds.learner for a in answers if a.bounds.learner is not None]
    return Answer(
        "all",
        Bounds(refutation, min(learners, key=lambda learner: learner.value, default=None)),
        max(answer.stated for answer in answers),
        next((answer.proof for answer in reversed(answers) if answer.proof), None),
        tuple(answer.engine for answer in answers if settled(answer)),
    )
