"""One solver's way down to the least α, or to the answer for one α."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Generic, TypeVar

import numpy as np

from oigsat.engine.cubes import Cubes
from oigsat.engine.question import Question
from oigsat.engine.splitting import decided
from oigsat.errors import EngineError
from oigsat.model import linear
from oigsat.solvers import ilp
from oigsat.solvers.proofs import Proof, refute
from oigsat.solvers.sat import SatSolver
from oigsat.support.arrays import Ints
from oigsat.support.bounds import NOT_NEGATIVE, Bound, Bounds, Valued
from oigsat.support.run import Run

Solved = TypeVar("Solved", bound=Valued)

# A "no" is a pigeonhole argument that SAT may never finish. Where a witness already gives it,
# ``all`` allows SAT this many seconds to agree.
_REFUTATION_PATIENCE = 2.0


def descend(first: int, last: int, attempt: Callable[[int], int | None]) -> None:
    """The search between two bounds: try ``first``, then each time just below what was reached.

    ``attempt`` returns a value that it has reached, at most the one asked, or None if it has not.
    A "no" is the costly answer, and this asks for one at most.
    """
    asked = first
    while asked >= last and (reached := attempt(asked)) is not None:
        asked = reached - 1


class Descent(Generic[Solved]):
    """What the solver has shown so far; it survives a time-out. ``known`` is from the kernels.

    An ``alpha`` here is a whole number of the question's steps, as the model takes it.
    """

    def __init__(
        self, question: Question[Solved], goal: Fraction | None, known: Bounds[Solved], run: Run
    ) -> None:
        self._question, self._goal, self._known, self._run = question, goal, known, run
        self._learner: Solved | None = None
        self._stated = Fraction(0)
        self.proof: Proof | None = None

    def bounds(self, solver: str) -> Bounds[Solved]:
        known, asked = self._known, self._run.engine
        below = known.below
        if self._goal is not None and self._stated <= self._goal and asked != "auto":
            # The decision is the solver's to make; a witness only backs a "no" that it gave.
            below = NOT_NEGATIVE
        elif self.proof is not None and self.proof.value > known.lower:
            below = Bound("sat", self.proof)
        elif self._stated > known.lower:
            below = Bound(solver, known.refutation, self._stated)
        if self._learner is not None:
            return Bounds(below, Bound(solver, self._learner))
        return Bounds(below, known.above if asked == "auto" else None)

    def by_sat(self, solver: SatSolver, cubes: Cubes | None = None) -> None:
        question, known, goal, run = self._question, self._known, self._goal, self._run
        alpha = (question.ceiling if goal is None else goal) // question.step
        if goal is None and known.upper is not None:
            alpha = known.upper // question.step
            # Under auto the kernels' learner may stand; otherwise the solver finds its own.
            if run.engine == "auto":
                alpha -= 1

        def attempt(asked: int) -> int | None:
            witnessed = asked * question.step < known.lower and run.proof is None
            deadline = run.deadline
            if witnessed and run.engine == "all":
                deadline = deadline.sooner(_REFUTATION_PATIENCE)
            elif witnessed and (goal is None or run.engine == "auto"):
                return None
            outcome: Ints | Proof | None
            if cubes:
                outcome = decided(question.model(), asked, replace(run, deadline=deadline), cubes)
            else:
                outcome = solver.decide(question.model(), asked, deadline)
            if isinstance(outcome, Proof):
                self.proof = replace(outcome, step=question.step)
            elif outcome is not None:
                return self._found(question.read(outcome), asked)
            elif not witnessed:
                self._prove(asked)
            self._stated = Fraction(asked + 1) * question.step
            return None

        descend(alpha, 0 if goal is None else max(alpha, 0), attempt)

    def by_ilp(self, need_evidence: bool) -> None:
        question, deadline = self._question, self._run.deadline
        alpha = (question.ceiling if self._goal is None else self._goal) // question.step
        if self._goal is None:
            least = ilp.minimize(question.model(), alpha, deadline)
            values, refutes = least.values, least.proved
        else:
            values = ilp.decide(question.model(), alpha, deadline)
            refutes = values is None
        found = alpha + 1 if values is None else self._found(question.read(values), alpha)
        if refutes:
            self._stated = Fraction(found) * question.step
        if need_evidence and self._stated > self._known.lower:
            self._prove(found - 1)

    def by_relaxation(self) -> None:
        # HiGHS is slow to import.
        from oigsat.solvers.highs import LinearProgram

        lowered = linear.lower(self._question.model(), 0, self._run.deadline, minimize=True)
        program = LinearProgram(np.ones(lowered.booleans), self._run.deadline)
        program.add(lowered.blocks)
        columns, _ = program.solve()
        self._run.deadline.check()
        # At a vertex of the polytope all shares are multiples of 1/q, where the least α is p/q.
        unit = self._known.lower.denominator
        shares = np.rint(np.append(0, columns[:-1].clip(0, 1)) * unit).astype(np.int64)
        learner = self._question.read(shares, unit)
        if learner.value != self._known.lower:
            raise EngineError(f"the LP optimum {columns[-1]} is not confirmed; use --engine flow")
        self._learner, self._stated = learner, learner.value

    def _found(self, learner: Solved, alpha: int) -> int:
        if learner.value > (asked := alpha * self._question.step):
            raise EngineError(f"the solver's answer for α = {asked} needs α = {learner.value}")
        self._learner = learner
        return learner.value // self._question.step

    def _prove(self, alpha: int) -> None:
        proof, step = refute(self._question.model(), alpha, self._run), self._question.step
        if proof is None:
            raise EngineError(f"the solvers disagree on whether α = {alpha * step} suffices")
        self.proof = replace(proof, step=step)
