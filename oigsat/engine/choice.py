"""Choose the engines for a question, and hold their answers against each other."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

from oigsat.engine.cubes import Cubes
from oigsat.engine.descent import Descent, Solved
from oigsat.engine.question import Question
from oigsat.errors import EngineError, InputError
from oigsat.solvers.proofs import Proof
from oigsat.solvers.sat import SatSolver
from oigsat.support.bounds import Bounds, Found
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import Run


@dataclass(frozen=True)
class Answer(Bounds[Found]):
    """``lower`` is past the question's ceiling if no α suffices."""

    engine: str = "flow"
    proof: Proof | None = None
    # Under ``all``, the engines that reached the answer in time.
    agreeing: tuple[str, ...] = ()


def engines_for(
    run: Run, fractional: bool, kernel_decides: bool = True, by_lp: bool = False
) -> tuple[str, ...]:
    """The engines that will run on such a question."""
    if fractional and run.proof is not None:
        raise InputError("--proof clashes with --fractional: DRAT says nothing about fractions")
    if by_lp and (run.engine == "flow" or (fractional and run.engine == "sat")):
        others = "ilp" if fractional else "sat or ilp"
        raise InputError(
            f"the {run.engine} engine cannot answer this question; use --engine {others}"
        )
    if by_lp and fractional:
        return ("ilp",)
    if fractional and not kernel_decides:
        raise InputError("--fractional clashes with side constraints: no exact engine has both")
    if fractional and run.engine == "sat":
        raise InputError("--fractional clashes with the sat engine; use --engine flow or ilp")
    if run.engine == "auto":
        return ("flow",) if kernel_decides else ("sat",)
    if run.engine == "all":
        solvers = ("ilp",) if fractional else ("ilp", "sat")
        return ("flow", *solvers) if kernel_decides else solvers
    return (run.engine,)


class Engine(ExitStack):
    """Answers questions within one run; use it in a ``with`` block.

    A "no" from the ILP that has no witness gets a DRAT proof for a certificate or a loss, or on
    request. With ``cubes``, those take the place of the one SAT solver.
    """

    def __init__(
        self, run: Run, *, need_evidence: bool = False, cubes: Cubes | None = None
    ) -> None:
        super().__init__()
        self.run, self.need_evidence = run, need_evidence or run.certificate is not None
        self.cubes = cubes

    def answer(
        self,
        question: Question[Solved],
        goal: Fraction | None = None,
        watch: Callable[[Answer[Solved]], None] | None = None,
    ) -> Answer[Solved]:
        """The least α; or bounds that settle whether ``goal``, at most the ceiling, suffices.

        At the deadline, the bounds so far. ``watch`` gets those from before any solver runs.
        """

        def settled(bounds: Bounds[Solved]) -> bool:
            if goal is not None:
                return bounds.verdict(goal) != "unknown"
            return bounds.closed or bounds.lower > question.ceiling

        names = engines_for(self.run, question.fractional, question.kernel_decides, question.by_lp)
        known = question.kernel_bounds(self.run.deadline)
        direct = Answer(known.below, known.above, "ilp" if question.by_lp else "flow")
        if (self.run.engine == "auto" and settled(known)) or (
            question.by_lp and question.fractional
        ):
            return direct
        if watch and names != ("flow",):
            before = Descent(question, goal, known, self.run).bounds(names[0])
            watch(Answer(before.below, before.above, names[0] if len(names) == 1 else "all"))
        answers = [
            direct if name == "flow" else self._by_solver(name, question, goal, known)
            for name in names
        ]
        _require_agreement([direct, *answers])
        if len(answers) == 1:
            return answers[0]
        proof = next((answer.proof for answer in reversed(answers) if answer.proof), None)
        # Of equal lower bounds, one with evidence is to come first.
        by_evidence = sorted(answers, key=lambda answer: answer.below.stated is not None)
        best = reduce(Bounds.tightened, by_evidence, Bounds[Solved]())
        agreeing = tuple(answer.engine for answer in answers if settled(answer))
        return Answer(best.below, best.above, "all", proof, agreeing)

    @cached_property
    def _sat(self) -> SatSolver:
        return self.enter_context(SatSolver(self.run))

    def _by_solver(
        self, name: str, question: Question[Solved], goal: Fraction | None, known: Bounds[Solved]
    ) -> Answer[Solved]:
        descent = Descent(question, goal, known, self.run)
        with suppress(OutOfTime):
            self.run.deadline.check()
            if name == "sat":
                descent.by_sat(self._sat, self.cubes)
            elif question.fractional:
                descent.by_relaxation()
            else:
                descent.by_ilp(self.need_evidence or question.by_lp)
        bounds = descent.bounds(name)
        return Answer(bounds.below, bounds.above, name, descent.proof)


def _require_agreement(answers: list[Answer[Solved]]) -> None:
    highest = max(answers, key=lambda answer: answer.lower)
    for answer in answers:
        if answer.upper is not None and answer.upper < highest.lower:
            raise EngineError(
                f"the engines disagree: {highest.engine} says α ≥ {highest.lower}, "
                f"and {answer.engine} says α ≤ {answer.upper}"
            )
