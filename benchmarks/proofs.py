"""Checking a refutation, against the time that CaDiCaL takes to find it."""

import time
from collections.abc import Iterator

from pysat.solvers import Solver

import oigsat
from benchmarks.harness import agree
from benchmarks.report import Cost, Table, seconds
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.model.cnf import Cnf
from oigsat.questions.sample.encoding import orientation_model
from oigsat.solvers.proofs import Proof, rejection
from oigsat.support.deadline import NEVER
from oigsat.support.run import SOLVERS

# A class, its setting, an α that is too small, and the solver.
QUESTIONS = (
    ("cube:6", Setting(acyclic=True), 5, "cadical"),
    ("cube:6", Setting(acyclic=True), 5, "cadical3"),
    ("cube:6", Setting(), 2, "cadical"),
    ("cube:4,3", Setting(), 2, "cadical"),
    ("cube:12", Setting(), 2, "cadical"),
    ("ball:13,3", Setting(), 2, "cadical"),
    ("ball:18,4", Setting(), 2, "cadical"),
    ("random:10,2,500,1", Setting(), 2, "cadical"),
    ("thresholds:7", Setting(agnostic=True), 0, "cadical"),
)


def _row(name: str, setting: Setting, alpha: int, solver: str) -> tuple[object, ...]:
    flags = [flag for flag in ("acyclic", "agnostic") if getattr(setting, flag)]
    case = ", ".join((f"`{name}`", *flags, f"α = {alpha}"))
    hypotheses = oigsat.load(name)
    graph = build_graph(hypotheses, hypotheses.sample_indices(None), setting)
    model = orientation_model(graph, setting)
    with Solver(name=SOLVERS[solver], with_proof=True) as peer:
        for table in Cnf.of(model, alpha, "seqcounter", NEVER).tables():
            peer.append_formula(table.tolist())
        began = time.process_time()
        agree(case, False, peer.solve())
        finding = time.process_time() - began
        text = "\n".join([*peer.get_proof(), "0\n"])
    proof, durations = Proof(alpha, "seqcounter", text, model.encoder), []
    for _ in range(3):
        began = time.process_time()
        agree(case, rejection(model, proof, NEVER), None)
        durations.append(time.process_time() - began)
    if solver != "cadical":
        case += f", `{solver}`"
    ours = min(durations)
    return case, f"{len(text) / 1e6:.2g} MB", seconds(ours), seconds(finding), Cost(ours / finding)


def run() -> Iterator[Table]:
    table = Table("Refuted question", "Proof", "The check", "CaDiCaL", "Cost")
    for question in QUESTIONS:
        table.add(*_row(*question))
    yield table
