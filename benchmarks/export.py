"""Writing formulas, against a CardEnc call per vertex with PySAT's writer, and against PuLP."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pulp
from pysat.card import CardEnc, EncType
from pysat.formula import CNF

import oigsat
from benchmarks.harness import Row, agree, mean_ratio, peak_memory, seconds, timed, versus
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.model import linear
from oigsat.model.cnf import Cnf
from oigsat.model.formats import dimacs, mps
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.deadline import Deadline

CASES = (("cube:13", 7), ("ball:20,5", 5), ("cube:8,3", 6), ("random:16,2,20000,1", 3))
PROGRAMS = (("cube:7", 3), ("ball:20,4", 3), ("cube:11", 5))
LARGE = ("cube:17", 9)


def _ours(graph: Graph, alpha: int, path: Path) -> int:
    cnf = Cnf.of(orientation_model(graph), alpha, "seqcounter", Deadline())
    with path.open("wb") as stream:
        stream.writelines(dimacs(cnf))
    return cnf.clause_count


def _peer(graph: Graph, alpha: int, path: Path) -> int:
    clauses: list[list[int]] = []
    starts = graph.edge_start.tolist()
    for first, last in pairwise(starts):
        heads = range(first + 1, last + 1)
        clauses.append(list(heads))
        clauses += ([-one, -other] for one, other in combinations(heads, 2))
    losses = (-1 - np.argsort(graph.members, kind="stable")).tolist()
    top, first = len(losses), 0
    for degree in graph.degree.tolist():
        if degree > alpha:
            group = losses[first : first + degree]
            counter = CardEnc.atmost(group, alpha, top_id=top, encoding=EncType.seqcounter)
            top = max(top, counter.nv)
            clauses += counter.clauses
        first += degree
    formula = CNF()
    formula.clauses, formula.nv = clauses, top
    formula.to_file(str(path))
    return len(clauses)


def _comparisons(path: Path) -> Iterator[Row]:
    ratios = []
    for name, alpha in CASES:
        hypotheses = oigsat.load(name)
        graph = build_graph(hypotheses, hypotheses.sample_indices(None))
        ours, count = timed(partial(_ours, graph, alpha, path))
        peer, theirs = timed(partial(_peer, graph, alpha, path))
        # Both are the same counter, so they have the same number of clauses.
        agree(name, count, theirs)
        ratios.append(peer / ours)
        yield versus(f"`{name}`, α = {alpha}, {count:,} clauses", ours, peer, 5)
        whole, _ = timed(partial(oigsat.export, hypotheses, alpha, output=path))
        yield versus("… all of `export`: graph, class and variable map too", whole, peer)
    yield mean_ratio("Geometric mean, clauses only", ratios, 5)


def _our_mps(model, alpha: int, path: Path) -> None:
    with path.open("wb") as stream:
        stream.writelines(mps(linear.lower(model, alpha, Deadline())))


def _pulp_mps(model, alpha: int, path: Path) -> None:
    program, problem = linear.lower(model, alpha, Deadline()), pulp.LpProblem("oigsat")
    x = [problem.add_variable(f"x{i}", cat="Binary") for i in range(program.column_count + 1)]
    for rows in program.blocks:
        terms = list(
            zip(map(x.__getitem__, rows.columns.tolist()), rows.coefficients.tolist(), strict=True)
        )
        sense = {"<=": -1, "=": 0, ">=": 1}[rows.sense]
        for (first, end), side in zip(
            pairwise(rows.start.tolist()), rows.sides.tolist(), strict=True
        ):
            problem += pulp.LpConstraint(pulp.LpAffineExpression(terms[first:end]), sense, rhs=side)
    problem.writeMPS(str(path))


def _programs(path: Path) -> Iterator[Row]:
    """What the ilp engine would pay for letting PuLP build and write its file."""
    for name, alpha in PROGRAMS:
        hypotheses = oigsat.load(name)
        model = orientation_model(build_graph(hypotheses, hypotheses.sample_indices(None)))
        ours, peer = (
            timed(partial(write, model, alpha, path))[0] for write in (_our_mps, _pulp_mps)
        )
        whole, _ = timed(partial(oigsat.check, hypotheses, alpha, engine="ilp"), 1)
        yield versus(
            f"MPS of `{name}`, α = {alpha}; the whole check takes {seconds(whole)}", ours, peer
        )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "f.cnf")
        yield from _comparisons(path)
        yield from _programs(path.with_suffix(".mps"))
        name, alpha = LARGE
        command = ("-m", "oigsat", "export", name, "--alpha", alpha, "-o", path, "--json")
        memory, printed = peak_memory(*command)
        count = json.loads(printed)["constraints"]
        case = f"Peak memory of `export {name} --alpha {alpha}`, {count:,} clauses"
        met = count >= 10**7 and memory < 1
        yield Row(case, f"{memory:.2f} GB", target="10⁷ clauses in < 1 GB", met=met)
