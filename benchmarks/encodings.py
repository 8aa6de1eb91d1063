"""Cardinality encodings and solvers against the defaults, and where each engine stops.

The time of a setting is the geometric mean over the questions, with a time-out counted twice.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

import oigsat
from benchmarks.harness import Row, agree, seconds, times
from oigsat.deadline import Deadline, OutOfTime
from oigsat.encodings.model import Groups, Model
from oigsat.encodings.orientation import orientation_model
from oigsat.graph import build_graph
from oigsat.options import CARDINALITY_ENCODINGS, SOLVERS, Run
from oigsat.solvers import ilp
from oigsat.solvers.sat import SatSolver

# A class, whether agnostic, whether acyclic, and whether to ask at the optimum or just below it.
QUESTIONS = (
    ("cube:8", False, False, True),
    ("cube:5,3", False, False, True),
    ("ball:14,4", False, False, True),
    ("intervals:60", False, False, True),
    ("thresholds:10", True, False, True),
    ("ball:9,3", False, True, True),
    ("cube:6", False, False, False),
    ("cube:4,3", False, False, False),
    ("ball:10,3", False, False, False),
    ("random:10,2,500,1", False, False, False),
    ("thresholds:7", True, False, False),
    ("thresholds:6", True, True, False),
)
LIMIT = 1.0
# Each family with its first N; the ladder goes up by one until the engine needs over this long.
LADDERS = (("cube:{}", False, 5), ("ball:{},4", False, 8), ("cube:{}", True, 4))
LADDER_LIMIT = 2.0
LADDER_STEPS = 12


def _question(name: str, agnostic: bool, acyclic: bool, holds: bool) -> tuple[Model, int]:
    hypotheses = oigsat.load(name)
    least = oigsat.solve(hypotheses, agnostic=agnostic, acyclic=acyclic, engine="flow").lower
    graph = build_graph(hypotheses, hypotheses.sample_indices(None), agnostic)
    return orientation_model(graph, acyclic), int(least) - (not holds)


def _start(solver: SatSolver) -> None:
    """So that starting the child process, after a time-out too, is not timed."""
    model = Model()
    model.add_clauses(Groups.of([model.add_variables("x", 1, str).tolist()]))
    solver.decide(model, 0, Deadline())


def _duration(
    solver: SatSolver | None, model: Model, alpha: int, holds: bool, limit: float
) -> float | None:
    """The time of SAT, or of the ILP if there is no solver; None at the limit."""
    if solver:
        _start(solver)
    began = time.perf_counter()
    try:
        values = (solver or ilp).decide(model, alpha, Deadline.after(limit))
    except OutOfTime:
        return None
    agree(f"α = {alpha}", values is not None, holds)
    return time.perf_counter() - began


def settings() -> Iterator[Row]:
    questions = [(*_question(*question), question[-1]) for question in QUESTIONS]

    def score(run: Run) -> tuple[float, str]:
        with SatSolver(run) as solver:
            durations = [_duration(solver, *question, LIMIT) for question in questions]
        mean = geometric_mean(duration or 2 * LIMIT for duration in durations)
        decided = len(durations) - durations.count(None)
        return mean, f"{seconds(mean)}, {decided} of {len(durations)} decided"

    default = Run()
    ours, shown = score(default)
    others = [replace(default, cardinality=name) for name in CARDINALITY_ENCODINGS]
    others += [replace(default, solver=name) for name in SOLVERS.values()]
    for run in (run for run in others if run != default):
        peer, theirs = score(run)
        yield Row(
            f"Defaults against {run.solver}, {run.cardinality}", shown, theirs, times(peer / ours)
        )


def frontiers() -> Iterator[Row]:
    def reach(solver: SatSolver | None, family: str, acyclic: bool, first: int, holds: bool) -> str:
        for size in range(first, first + LADDER_STEPS):
            question = _question(family.format(size), False, acyclic, holds)
            if _duration(solver, *question, holds, LADDER_LIMIT) is None:
                return f"stops at N = {size}"
        return f"passes N = {size}"

    with SatSolver(Run()) as solver:
        for family, acyclic, first in LADDERS:
            for holds in (True, False):
                asked = f"{'acyclic ' * acyclic}`{family.format('N')}`, {'yes' if holds else 'no'}"
                by_sat, by_ilp = (reach(s, family, acyclic, first, holds) for s in (solver, None))
                yield Row(f"Within {LADDER_LIMIT:g} s: {asked}", f"SAT {by_sat}", f"ILP {by_ilp}")


def run() -> Iterator[Row]:
    yield from settings()
    yield from frontiers()
