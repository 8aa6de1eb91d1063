"""Orienting one graph."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil

import igraph
import numpy as np
from chszlablib import Graph as HeiGraph
from chszlablib import Orientation as HeiOrient
from scipy.sparse import coo_array

import oigsat
from benchmarks import peers
from benchmarks.harness import agree, capped, timed
from benchmarks.report import Cost, Speedup, Table, seconds
from oigsat.graphs import flow
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting

PLAIN = (
    "ball:24,6",
    "ball:25,8",
    "cube:17",
    "random:18,2,131072,0",
    "random:20,2,524288,0",
    "random:21,2,1048576,0",
    # These are tight, or nearly so.
    "cube:16",
    "cube:18",
    "intervals:700",
    "random:18,2,145000,0",
    "random:20,2,521000,0",
)
OTHER = (
    "cube:11,3",
    "cube:13,3",
    "random:12,3,265720,0",
    "random:13,3,797161,0",
    "thresholds:17 agnostic",
    "intervals:20 agnostic",
    "random:11,3,50,0 agnostic",
    "random:12,3,1000,0 agnostic",
)
TIGHT_OTHER = ("cube:12,3", "random:9,4,100000,1")
FRACTIONS = (*PLAIN[:6], "cube:20", "cube:22", "random:23,2,4194304,0", *OTHER)
SPARSE = ("intervals:450", "random:12,3,100000,1", "random:20,2,200000,1")
# Seconds after which a peer is stopped.
CAP = 20


def graph_of(case):
    family, _, agnostic = case.partition(" ")
    hypotheses = oigsat.load(family)
    graph = build_graph(hypotheses, range(len(hypotheses.points)), Setting(bool(agnostic)))
    return f"`{family}`, agnostic" if agnostic else f"`{family}`", graph


def time_ours(make_graph, repeats=5, **kind):
    """The time to find an orientation and a witness in a new graph; they are rechecked after."""
    duration, bounds = timed(lambda: flow.optimize(make_graph(), Setting(**kind)), repeats)
    agree("our two bounds", bounds.lower, bounds.upper)
    return duration, bounds.lower


def speedup(name, ours, alpha, theirs, their_alpha):
    if their_alpha is not None:
        agree(name, alpha, their_alpha)
    return Speedup(theirs / ours, stopped=their_alpha is None)


def from_edge_list(count, ends):
    edge_start = np.arange(0, ends.size + 1, 2, dtype=np.int32)
    return Hypergraph(np.zeros(count, np.int32), edge_start, ends.ravel())


def heiorient(count, ends, algorithm):
    arcs = np.concatenate((ends, ends[:, ::-1])).T
    matrix = coo_array((np.ones(arcs.shape[1], np.int8), tuple(arcs)), (count, count)).tocsr()
    graph = HeiGraph.from_csr(matrix.indptr.astype(np.int64), matrix.indices)
    return HeiOrient.orient_edges(graph, algorithm=algorithm).max_out_degree


def against_heiorient(name, count, ends):
    ours, alpha = time_ours(partial(from_edge_list, count, ends))
    best = CAP, None
    for algorithm in ("combined", "dfs"):
        run = capped(partial(heiorient, count, ends, algorithm), best[0], 2)
        best = min(best, run, key=lambda each: each[0])
    return ours, speedup(name, ours, alpha, *best)


def plain_graphs() -> Table:
    orders = "As built", "Vertices shuffled", "Edges too"
    table = Table("Graph", "Vertices", "α − α\\*", "oigsat, as built", *orders)
    for case in PLAIN:
        (name, graph), rng = graph_of(case), np.random.default_rng(0)
        count, built = graph.vertex_count, graph.members.reshape(-1, 2)
        renamed = rng.permutation(count).astype(np.int32)[built]
        lists = built, renamed, renamed[rng.permutation(len(renamed))]
        durations, ratios = zip(*(against_heiorient(name, count, e) for e in lists), strict=True)
        fraction = flow.optimize(graph, Setting(fractional=True)).lower
        slack = f"{float(ceil(fraction) - fraction):.3f}"
        table.add(name, f"{count:,}", slack, seconds(durations[0]), *ratios)
    return table


def other_graphs() -> Table:
    table = Table("Graph", "Vertices", "oigsat", "OR-Tools")
    for name, graph in map(graph_of, OTHER + TIGHT_OTHER):
        ours, alpha = time_ours(partial(replace, graph))
        ratio = speedup(name, ours, alpha, *capped(partial(peers.of_graph, graph), CAP, 2))
        table.add(name, f"{graph.vertex_count:,}", seconds(ours), ratio)
    return table


def fractions(cases) -> Table:
    table = Table("Graph", "Vertices", "Integer", "Fraction", "Cost")
    for name, graph in map(graph_of, cases):
        whole, alpha = time_ours(partial(replace, graph), 3)
        exact, fraction = time_ours(partial(replace, graph), 3, fractional=True)
        agree(name, alpha, ceil(fraction))
        figures = seconds(whole), seconds(exact), Cost(exact / whole)
        table.add(name, f"{graph.vertex_count:,}", *figures)
    return table


def degeneracy(count, ends):
    return max(igraph.Graph(count, ends).coreness())


def peeling() -> Table:
    table = Table("Graph", "oigsat", "igraph")
    for name, graph in map(graph_of, ("cube:20", "random:21,2,1048576,0")):
        given = graph.vertex_count, graph.members.reshape(-1, 2)
        ours, alpha = time_ours(partial(from_edge_list, *given), 3, acyclic=True)
        table.add(
            name, seconds(ours), speedup(name, ours, alpha, *timed(partial(degeneracy, *given), 2))
        )
    return table


def run() -> Iterator[Table]:
    yield from (plain_graphs(), other_graphs(), fractions(FRACTIONS), fractions(SPARSE), peeling())
