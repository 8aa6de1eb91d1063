"""Shrinking a "no" to a minimal set of cases that no learner of the kind serves together."""

from contextlib import suppress
from dataclasses import dataclass, replace

from oigsat.engine.question import Evidence
from oigsat.errors import EngineError
from oigsat.questions.synthesis.cases import CaseName
from oigsat.questions.synthesis.evidence import Core, Hollow, Refuted, Weights
from oigsat.questions.synthesis.question import LearnerQuestion
from oigsat.solvers.proofs import refute
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import Run


@dataclass(frozen=True)
class Obstruction:
    """``evidence`` refutes α on these cases. Only a time limit makes ``minimal`` False."""

    names: list[CaseName]
    evidence: Evidence
    minimal: bool = False


def _resting_on(evidence: Evidence, question: LearnerQuestion, alpha: int) -> Obstruction:
    names = [name for part in question.from_alpha(alpha).parts for name in part.names()]
    if isinstance(evidence, Weights | Core | Hollow | Refuted):
        used = set(evidence.names())
        names = [name for name in names if name in used]
    return Obstruction(names, evidence)


def shrink(question: LearnerQuestion, alpha: int, evidence: Evidence, run: Run) -> Obstruction:
    """Drop runs of cases while α still fails; a run that cannot go is halved."""
    proved = _resting_on(evidence, question, alpha)
    kept, pending = proved.names, [proved.names]
    # The other half of the time is for the proof of what is left.
    seconds = run.deadline.remaining
    deadline = Deadline() if seconds is None else run.deadline.sooner(seconds / 2)
    question = question.within(kept)
    with SatSolver(run) as solver, suppress(OutOfTime):
        while pending:
            deadline.check()
            tried = set(pending[-1]).intersection(kept)
            rest = [name for name in kept if name not in tried]
            halves = []
            if tried:
                smaller = question.within(rest)
                bounds = smaller.kernel_bounds(deadline)
                served = bounds.upper is not None and bounds.upper <= alpha
                if bounds.refutation is not None and bounds.lower > alpha:
                    proved = _resting_on(bounds.refutation, smaller, alpha)
                    kept = proved.names
                elif not served and solver.decide(smaller.model(), alpha, deadline) is None:
                    kept = rest
                elif len(tried) > 1:
                    ordered = sorted(tried)
                    halves = [ordered[: len(tried) // 2], ordered[len(tried) // 2 :]]
            pending[-1:] = halves
    with suppress(OutOfTime):
        if kept != proved.names:
            smallest = question.within(kept)
            proof = refute(smallest.model(), alpha, run)
            if proof is None:
                raise EngineError(f"the solvers disagree on whether α = {alpha} suffices")
            proved = Obstruction(kept, Refuted(proof, smallest.parts))
        return replace(proved, minimal=not pending)
    return proved
