"""Asking one sample's question many times: which side constraints clash, and what else is valid."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from oigsat.engine.choice import Engine
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.model.constraints import Groups
from oigsat.questions.sample.predictions import spell_side_constraints
from oigsat.questions.sample.question import Prediction, SampleQuestion
from oigsat.solvers import ilp
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import Run
from oigsat.support.shrinking import shrink


@dataclass(frozen=True)
class Clash:
    """Side constraints that no valid orientation obeys together.

    If ``minimal``, every proper subset can be obeyed; only a time limit makes it False.
    """

    require: tuple[str, ...]
    forbid: tuple[str, ...]
    minimal: bool


@dataclass(frozen=True)
class Listing:
    """``complete`` says that the solver found no further orientation."""

    orientations: list[Orientation[Graph]]
    complete: bool
    cut_short: bool


def find_clash(question: SampleQuestion, alpha: Fraction, run: Run) -> Clash | None:
    """Shrink side constraints that fail at α; None if α fails without any, or may do."""
    free = replace(question, require=(), forbid=()).kernel_bounds(run.deadline)
    if alpha < question.ceiling and (free.upper is None or free.upper > alpha):
        return None

    def only(rules: list[tuple[bool, Prediction]]) -> SampleQuestion:
        require = tuple(each for wanted, each in rules if wanted)
        forbid = tuple(each for wanted, each in rules if not wanted)
        return replace(question, require=require, forbid=forbid)

    def failing_part(rules: list[tuple[bool, Prediction]]) -> list[tuple[bool, Prediction]] | None:
        verdict = engine.answer(only(rules), alpha).verdict(alpha) if rules else "holds"
        if verdict == "unknown":
            raise OutOfTime
        return rules if verdict == "fails" else None

    every = [(True, each) for each in question.require] + [
        (False, each) for each in question.forbid
    ]
    with Engine(run.aside()) as engine:
        kept, minimal = shrink(every, failing_part)
    return Clash(**spell_side_constraints(only(kept)), minimal=minimal)


def list_orientations(
    question: SampleQuestion, alpha: int, first: Orientation[Graph], count: int, run: Run
) -> Listing:
    """``first`` and other valid orientations at α, up to ``count`` in all, no two alike."""
    model = replace(question.model(), constraints=list(question.model().constraints))
    found = [first]
    with SatSolver(run) as sat, suppress(OutOfTime):
        decide = ilp.decide if run.engine == "ilp" else sat.decide
        while len(found) < count:
            heads = np.flatnonzero(found[-1].share) + 1
            model.add_clauses(Groups.of_rows(-heads[None]))
            values = decide(model, alpha, run.deadline)
            if values is None:
                return Listing(found, complete=True, cut_short=False)
            found.append(question.read_orientation(values))
    return Listing(found, complete=False, cut_short=len(found) < count)
