"""Writing CNF, against a CardEnc call per vertex with PySAT's writer."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
from pysat.card import CardEnc, EncType
from pysat.formula import CNF

import oigsat
from benchmarks.harness import Row, agree, mean_ratio, peak_memory, timed, versus
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.model.cnf import Cnf
from oigsat.model.formats import dimacs
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.deadline import Deadline

CASES = (("cube:13", 7), ("ball:20,5", 5), ("cube:8,3", 6), ("random:16,2,20000,1", 3))
LARGE = ("cube:17", 9)


def _ours(graph: Graph, alpha: int, path: Path) -> int:
    cnf = Cnf.of(orientation_model(graph, acyclic=False), alpha, "seqcounter", Deadline())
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


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "f.cnf")
        yield from _comparisons(path)
        name, alpha = LARGE
        command = ("-m", "oigsat", "export", name, "--alpha", alpha, "-o", path, "--json")
        memory, printed = peak_memory(*command)
        count = json.loads(printed)["constraints"]
        case = f"Peak memory of `export {name} --alpha {alpha}`, {count:,} clauses"
        met = count >= 10**7 and memory < 1
        yield Row(case, f"{memory:.2f} GB", target="10⁷ clauses in < 1 GB", met=met)
