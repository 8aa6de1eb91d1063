"""Shrinking a "no" to a minimal set of cases that no learner of the kind serves together."""

from contextlib import suppress
from dataclasses import dataclass, replace

from oigsat.errors import EngineError
from oigsat.questions.synthesis.cases import CaseName
from oigsat.questions.synthesis.counting import Count
from oigsat.questions.synthesis.evidence import Core, Hollow, Refuted, Weights
from oigsat.questions.synthesis.question import LearnerQuestion
from oigsat.solvers.proofs import refute
from oigsat.solvers.sat import SatSolver
from oigsat.support.bounds import Bound, Evidence
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import Run
from oigsat.support.shrinking import shrink


@dataclass(frozen=True)
class Obstruction:
    """``below`` refutes α on these cases. Only a time limit makes ``minimal`` False."""

    names: list[CaseName]
    below: Bound[Evidence]
    minimal: bool = False


def _resting_on(below: Bound[Evidence], question: LearnerQuestion, alpha: int) -> Obstruction:
    names = [name for part in question.from_alpha(alpha).parts for name in part.names()]
    if isinstance(below.evidence, Weights | Core | Hollow | Refuted | Count):
        used = set(below.evidence.names())
        names = [name for name in names if name in used]
    return Obstruction(names, below)


def obstruction(
    question: LearnerQuestion, alpha: int, below: Bound[Evidence], run: Run
) -> Obstruction:
    """Drop cases while α still fails."""
    proved = _resting_on(below, question, alpha)
    # The other half of the time is for the proof of what is left.
    question, deadline = question.within(proved.names), run.deadline.share(1 / 2)

    def failing_part(names: list[CaseName]) -> list[CaseName] | None:
        nonlocal proved
        deadline.check()
        smaller = question.within(names)
        bounds = smaller.kernel_bounds(deadline)
        if bounds.lower > alpha:
            proved = _resting_on(bounds.below, smaller, alpha)
            return proved.names
        served = bounds.verdict(alpha) == "holds"
        return (
            names
            if not served and solver.decide(smaller.model(), alpha, deadline) is None
            else None
        )

    with SatSolver(run) as solver:
        kept, minimal = shrink(proved.names, failing_part)
    with suppress(OutOfTime):
        if kept != proved.names:
            smallest = question.within(kept)
            proof = refute(smallest.model(), alpha, run)
            if proof is None:
                raise EngineError(f"the solvers disagree on whether α = {alpha} suffices")
            proved = Obstruction(kept, Bound("sat", Refuted(proof, smallest.parts)))
        return replace(proved, minimal=minimal)
    return proved
