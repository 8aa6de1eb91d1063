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
from benchmarks import peers
from benchmarks.harness import agree, peak_memory, timed
from benchmarks.report import Speedup, Table, seconds
from oigsat.graphs.one_inclusion import build_graph
from oigsat.model import linear
from oigsat.model.formats import mps
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.deadline import Deadline

CASES = (("cube:13", 7), ("ball:20,5", 5), ("cube:8,3", 6), ("random:16,2,20000,1", 3))
PROGRAMS = (("cube:7", 3), ("ball:20,4", 3), ("cube:11", 5))
LARGE = ("cube:17", 9)


def _peer(rows, alpha: int, path: Path) -> int:
    count, edge, vertex = peers.incidences(rows)
    clauses: list[list[int]] = []
    for first, last in pairwise([0, *np.cumsum(np.bincount(edge)).tolist()]):
        heads = range(first + 1, last + 1)
        clauses.append(list(heads))
        clauses += ([-one, -other] for one, other in combinations(heads, 2))
    losses = (-1 - np.argsort(vertex, kind="stable")).tolist()
    top, first = len(losses), 0
    for degree in np.bincount(vertex, minlength=count).tolist():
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


def _formulas(path: Path) -> Table:
    table = Table("Question", "Clauses", "oigsat", "The script", "Ratio")
    for name, alpha in CASES:
        rows = oigsat.load(name).columns.T.astype(np.int64)
        ours, written = timed(partial(oigsat.export, rows, alpha, output=path))
        peer, count = timed(partial(_peer, rows, alpha, path), 2)
        # Both are the same counter, so they have the same number of clauses.
        agree(name, written.constraints, count)
        figures = seconds(ours), seconds(peer), Speedup(peer / ours)
        table.add(f"`{name}`, α = {alpha}", f"{count:,}", *figures)
    return table


def _memory(path: Path) -> Table:
    table, (name, alpha) = Table("Question", "Clauses", "Peak memory"), LARGE
    memory, printed = peak_memory(
        "-m", "oigsat", "export", name, "--alpha", alpha, "-o", path, "--json"
    )
    table.add(
        f"`{name}`, α = {alpha}", f"{json.loads(printed)['constraints']:,}", f"{memory:.2f} GB"
    )
    return table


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


def _programs(path: Path) -> Table:
    table = Table("Question", "Our writer", "PuLP", "Ratio", "All of `check --engine ilp`")
    for name, alpha in PROGRAMS:
        hypotheses = oigsat.load(name)
        model = orientation_model(build_graph(hypotheses, hypotheses.sample_indices(None)))
        ours, peer = (timed(partial(w, model, alpha, path))[0] for w in (_our_mps, _pulp_mps))
        whole, _ = timed(partial(oigsat.check, hypotheses, alpha, engine="ilp"), 2)
        figures = seconds(ours), seconds(peer), Speedup(peer / ours), seconds(whole)
        table.add(f"`{name}`, α = {alpha}", *figures)
    return table


def run() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "f.cnf")
        yield from (_formulas(path), _memory(path), _programs(path.with_suffix(".mps")))
