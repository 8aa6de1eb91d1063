"""Orienting one graph."""

from collections.abc import Iterator
from functools import partial

import igraph
import numpy as np
from chszlablib import Graph as HeiGraph
from chszlablib import Orientation as HeiOrient
from scipy.sparse import coo_array

import oigsat
from benchmarks import peers
from benchmarks.harness import Row, agree, mean_ratio, seconds, timed, times, versus
from oigsat import flow
from oigsat.graph import build_graph

PLAIN = (
    "ball:24,6",
    "ball:25,8",
    "cube:17",
    "cube:20",
    "cube:22",
    "random:18,2,131072,0",
    "random:20,2,524288,0",
    "random:21,2,1048576,0",
    "random:23,2,4194304,0",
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
# OR-Tools also runs on the plain graphs up to this many vertices.
BOTH_PEERS_UP_TO = 1_100_000


def graph_of(case):
    family, _, agnostic = case.partition(" ")
    hypotheses = oigsat.load(family)
    graph = build_graph(hypotheses, range(len(hypotheses.points)), bool(agnostic))
    # "Graph in hand" means both directions of the incidence relation, as the peers get it.
    _ = graph.incidences
    return graph


def time_ours(graph, **kind):
    """The time to find an optimal orientation and its witness; both are rechecked afterwards."""
    duration, bounds = timed(lambda: flow.optimize(graph, **kind))
    agree("our two bounds", bounds.lower, bounds.upper)
    return duration, bounds.lower


def time_heiorient(graph):
    ends = graph.members.reshape(-1, 2)
    arcs = np.concatenate((ends, ends[:, ::-1])).T
    matrix = coo_array((np.ones(arcs.shape[1], np.int8), tuple(arcs))).tocsr()
    theirs = HeiGraph.from_csr(matrix.indptr.astype(np.int64), matrix.indices)
    runs = [
        timed(partial(HeiOrient.orient_edges, theirs, algorithm=algorithm), repeats=2)
        for algorithm in ("combined", "dfs")
    ]
    duration, result = min(runs, key=lambda run: run[0])
    return duration, result.max_out_degree


def time_ortools(graph):
    edge = np.repeat(np.arange(graph.edge_count, dtype=np.int32), np.diff(graph.edge_start))
    arguments = graph.vertex_count, edge, graph.members, graph.credit
    return timed(lambda: peers.least_alpha(*arguments), repeats=1)


def run() -> Iterator[Row]:
    against_hei, against_ortools, fraction_costs, later_rows = [], [], [], []
    for case in PLAIN + OTHER:
        graph = graph_of(case)
        name = f"`{case}`, {graph.vertex_count:,} vertices"
        ours, alpha = time_ours(graph)
        if case in PLAIN:
            theirs, their_alpha = time_heiorient(graph)
            agree(case, alpha, their_alpha)
            against_hei.append(theirs / ours)
            yield versus(f"{name}: HeiOrient", ours, theirs, 1)
        if case in OTHER or graph.vertex_count <= BOTH_PEERS_UP_TO:
            theirs, their_alpha = time_ortools(graph)
            agree(case, alpha, their_alpha)
            against_ortools += [theirs / ours] * (case in OTHER)
            yield versus(f"{name}: OR-Tools", ours, theirs, 25 if case in OTHER else 10)
        fractional, fraction = time_ours(graph, fractional=True)
        agree(case, alpha, -(-fraction // 1))
        fraction_costs.append(cost := fractional / ours)
        label = f"`{case}`: the fraction {fraction} against our integer"
        later_rows.append(
            Row(label, seconds(fractional), seconds(ours), times(cost), "≤ 5×", cost <= 5)
        )
    yield mean_ratio("HeiOrient on plain graphs, geometric mean", against_hei, 3)
    yield mean_ratio("OR-Tools on the others, geometric mean", against_ortools, 25)
    yield from later_rows
    cost = float(np.exp(np.mean(np.log(fraction_costs))))
    yield Row("**Cost of the fraction, geometric mean**", "", "", times(cost), "≤ 5×", cost <= 5)

    for case in ("cube:20", "random:21,2,1048576,0"):
        graph = graph_of(case)
        network = igraph.Graph(graph.vertex_count, graph.members.reshape(-1, 2))
        ours, alpha = time_ours(graph, acyclic=True)
        theirs, coreness = timed(network.coreness)
        agree(case, alpha, max(coreness))
        yield versus(f"`{case}`: peeling against igraph's coreness", ours, theirs, 1)
