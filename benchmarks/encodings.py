"""Cardinality encodings and solvers against the defaults, and where each engine stops."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import oigsat
from benchmarks.harness import agree
from benchmarks.report import Table, seconds, times
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.model.constraints import Groups, Model
from oigsat.problem.scoring import Scoring
from oigsat.questions.sample.encoding import orientation_model
from oigsat.questions.synthesis.question import learner_question
from oigsat.solvers import ilp
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import CARDINALITY_ENCODINGS, SOLVERS, Run

# A class, whether agnostic, whether acyclic, and whether to ask at the optimum or just below it.
SAMPLES = (
    ("cube:8", False, False, True),
    ("cube:6,3", False, False, True),
    ("ball:14,4", False, False, True),
    ("intervals:60", False, False, True),
    ("thresholds:10", True, False, True),
    ("ball:9,3", False, True, True),
    ("cube:6", False, False, False),
    ("ball:13,3", False, False, False),
    ("random:10,2,500,1", False, False, False),
    ("thresholds:7", True, False, False),
    ("thresholds:6", True, True, False),
)
# A class, a kind of learner, n and α. These are the questions that `auto` gives to SAT.
LEARNERS = (
    ("random:8,2,30,1", "local", 4, 2),
    ("random:8,2,20,2", "local", 4, 2),
    ("random:8,2,24,1", "proper", 4, 2),
    ("random:8,2,14,3", "global", 4, 2),
    ("random:9,2,30,1", "erm", 5, 2),
    ("intervals:9", "global", 5, 2),
)
LIMIT = 1.5
# A family, whether acyclic, and the values of N to try until one takes too long.
LADDERS = (
    ("cube:{}", False, range(4, 17)),
    ("ball:{},4", False, range(8, 44, 4)),
    ("cube:{}", True, range(3, 13)),
)
LADDER_LIMIT = 2.0


@dataclass
class _Question:
    """``holds`` comes from the flow engine, or else from the first solver to finish."""

    name: str
    model: Model
    alpha: int
    holds: bool | None

    def duration(self, solver: SatSolver | None, limit: float) -> float | None:
        """The time of SAT, or of the ILP if there is no solver; None at the limit."""
        if solver:
            _start(solver)
        began = time.perf_counter()
        try:
            values = (solver or ilp).decide(self.model, self.alpha, Deadline.after(limit))
        except OutOfTime:
            return None
        holds = values is not None
        self.holds = holds if self.holds is None else self.holds
        agree(f"{self.name} at α = {self.alpha}", holds, self.holds)
        return time.perf_counter() - began


def _sample(name: str, agnostic: bool, acyclic: bool, holds: bool) -> _Question:
    hypotheses = oigsat.load(name)
    least = oigsat.solve(hypotheses, agnostic=agnostic, acyclic=acyclic, engine="flow").lower
    graph = build_graph(hypotheses, hypotheses.sample_indices(None), Setting(agnostic))
    return _Question(
        name, orientation_model(graph, Setting(acyclic=acyclic)), int(least) - (not holds), holds
    )


def _learner(name: str, kind: str, n: int, alpha: int) -> _Question:
    question, _ = learner_question(Scoring(oigsat.load(name)), kind, n, alpha)
    return _Question(f"{name}, {kind}", question.model(), alpha, None)


def _start(solver: SatSolver) -> None:
    """So that starting the child process, after a time-out too, is not timed."""
    model = Model()
    model.add_clauses(Groups.of([model.add_variables("x", 1, str).tolist()]))
    solver.decide(model, 0, Deadline())


def settings() -> Iterator[Table]:
    questions = [_sample(*row) for row in SAMPLES] + [_learner(*row) for row in LEARNERS]

    @cache
    def score(**setting: str) -> tuple[float, int]:
        with SatSolver(Run(**setting)) as solver:
            durations = [question.duration(solver, LIMIT) for question in questions]
        return sum(each or 2 * LIMIT for each in durations), len(durations) - durations.count(None)

    default = {"cardinality": Run().cardinality, "solver": Run().solver}
    for heading, field, choices in (
        ("Encoding", "cardinality", {name: name for name in CARDINALITY_ENCODINGS}),
        ("Solver", "solver", SOLVERS),
    ):
        table = Table(heading, "Total", "Decided", "Against the default")
        scores = [(*score(**default | {field: value}), name) for name, value in choices.items()]
        for total, decided, name in sorted(scores):
            is_default = choices[name] == default[field]
            ratio = "the default" if is_default else times(total / score(**default)[0])
            table.add(f"`{name}`", seconds(total), decided, ratio)
        yield table


def frontiers() -> Table:
    def reach(
        solver: SatSolver | None, holds: bool, family: str, acyclic: bool, sizes: range
    ) -> str:
        for size in sizes:
            question = _sample(family.format(size), False, acyclic, holds)
            if question.duration(solver, LADDER_LIMIT) is None:
                return str(size)
        return f"over {sizes[-1]}"

    table = Table("Family", "`sat`, yes", "`sat`, no", "`ilp`, yes", "`ilp`, no")
    with SatSolver(Run()) as solver:
        for family, acyclic, sizes in LADDERS:
            asked = product((solver, None), (True, False))
            stops = [reach(*each, family, acyclic, sizes) for each in asked]
            table.add(f"`{family.format('N')}`{', acyclic' if acyclic else ''}", *stops)
    return table


def run() -> Iterator[Table]:
    yield from (*settings(), frontiers())
