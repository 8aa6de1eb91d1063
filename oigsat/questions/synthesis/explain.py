"""Shrinking a "no" to a minimal set of cases that no learner of the kind serves together."""

from contextlib import suppress
from dataclasses import dataclass, replace

from oigsat.errors import EngineError
from oigsat.problem.cases import CaseName
from oigsat.questions.synthesis.counting import Count
from oigsat.questions.synthesis.evidence import OnCases
from oigsat.questions.synthesis.explanation import Counting, Explanation
from oigsat.questions.synthesis.question import LearnerQuestion
from oigsat.questions.synthesis.steps import Step
from oigsat.solvers.proofs import refute
from oigsat.solvers.sat import SatSolver
from oigsat.support.bounds import Bound, Evidence
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import Run
from oigsat.support.shrinking import shrink

# A count on more cases than this is its own explanation.
_MOST_SHRUNK = 300


@dataclass(frozen=True)
class _Obstruction:
    """``below`` refutes α on these cases. Only a time limit makes ``minimal`` False."""

    names: list[CaseName]
    below: Bound[Evidence]
    minimal: bool = False


def explained(step: Step, run: Run) -> tuple[Step, Explanation | None]:
    """The step, with its "no" resting on the explanation's cases only."""
    question, bounds = step.question, step.answer
    if question is None or bounds.refutation is None:
        return step, None
    alpha = bounds.lower - question.step if step.asked is None else step.asked
    if not 0 <= alpha < bounds.lower:
        return step, None
    counting = Counting.of(bounds.refutation) if isinstance(bounds.refutation, Count) else None
    if counting and counting.samples > _MOST_SHRUNK:
        return step, Explanation.of(question.cases, alpha, [], None, counting)
    found = _obstruction(question, int(alpha // question.step), bounds.below, run)
    if found.below.value >= bounds.lower and not counting:
        is_by_sat = found.below.source == "sat" and run.engine == "auto"
        engine = "sat" if is_by_sat else bounds.engine
        step = replace(step, answer=replace(bounds, below=found.below, engine=engine))
    return step, Explanation.of(question.cases, alpha, found.names, found.minimal, counting)


def _resting_on(below: Bound[Evidence], question: LearnerQuestion, alpha: int) -> _Obstruction:
    names = [name for part in question.from_alpha(alpha).parts for name in part.names()]
    if isinstance(below.evidence, OnCases):
        used = set(below.evidence.names())
        names = [name for name in names if name in used]
    return _Obstruction(names, below)


def _obstruction(
    question: LearnerQuestion, alpha: int, below: Bound[Evidence], run: Run
) -> _Obstruction:
    """Drop cases while α, in steps, still fails."""
    proved = _resting_on(below, question, alpha)
    # The other half of the time is for the proof of what is left.
    question, deadline = question.within(proved.names), run.deadline.share(1 / 2)

    def failing_part(names: list[CaseName]) -> list[CaseName] | None:
        nonlocal proved
        deadline.check()
        smaller = question.within(names)
        bounds = smaller.kernel_bounds(deadline)
        verdict = bounds.verdict(alpha * question.step)
        if verdict == "fails":
            proved = _resting_on(bounds.below, smaller, alpha)
            return proved.names
        if verdict == "unknown" and solver.decide(smaller.model(), alpha, deadline) is None:
            return names
        return None

    with SatSolver(run) as solver:
        kept, minimal = shrink(proved.names, failing_part)
    with suppress(OutOfTime):
        if kept != proved.names:
            smallest = question.within(kept)
            proof = refute(smallest.model(), alpha, run)
            if proof is None:
                raise EngineError("the solvers disagree on whether some cases can be served")
            proved = _Obstruction(kept, Bound("sat", smallest.refuted_by(proof)))
        return replace(proved, minimal=minimal)
    return proved
