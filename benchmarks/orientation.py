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
from benchmarks.harness import Row, agree, capped, mean_ratio, seconds, timed, times, versus
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting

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
# Seconds after which a peer is stopped; its ratio is then a lower bound.
CAP = 30


def graph_of(case):
    family, _, agnostic = case.partition(" ")
    hypotheses = oigsat.load(family)
    graph = build_graph(hypotheses, range(len(hypotheses.points)), Setting(bool(agnostic)))
    # "Graph in hand" means both directions of the incidence relation, as the peers get it.
    _ = graph.incidences
    return graph


def time_ours(graph, **kind):
    """The time to find an optimal orientation and its witness; both are rechecked afterwards."""
    duration, bounds = timed(lambda: flow.optimize(graph, Setting(**kind)))
    agree("our two bounds", bounds.lower, bounds.upper)
    return duration, bounds.lower


def time_heiorient(graph):
    ends = graph.members.reshape(-1, 2)
    arcs = np.concatenate((ends, ends[:, ::-1])).T
    matrix = coo_array((np.ones(arcs.shape[1], np.int8), tuple(arcs))).tocsr()
    theirs = HeiGraph.from_csr(matrix.indptr.astype(np.int64), matrix.indices)

    def orient(algorithm):
        return HeiOrient.orient_edges(theirs, algorithm=algorithm).max_out_degree

    runs = [capped(partial(orient, algorithm), CAP, 3) for algorithm in ("combined", "dfs")]
    return min(runs, key=lambda run: run[0])


def time_ortools(graph):
    edge = np.repeat(np.arange(graph.edge_count, dtype=np.int32), np.diff(graph.edge_start))
    arguments = graph.vertex_count, edge, graph.members, graph.credit
    return capped(partial(peers.least_alpha, *arguments), CAP, 3)


def compared(case, ours, alpha, peer_run, at_least):
    theirs, their_alpha = peer_run
    if their_alpha is not None:
        agree(case, alpha, their_alpha)
    return versus(case, ours, theirs, at_least, stopped=their_alpha is None)


def run() -> Iterator[Row]:
    against_hei, against_ortools, fraction_costs, later_rows = [], [], [], []
    for case in PLAIN + OTHER:
        graph = graph_of(case)
        name = f"`{case}`, {graph.vertex_count:,} vertices"
        ours, alpha = time_ours(graph)
        if case in PLAIN:
            peer_run = time_heiorient(graph)
            against_hei.append(peer_run[0] / ours)
            yield compared(f"{name}: HeiOrient", ours, alpha, peer_run, 1)
        if case in OTHER or graph.vertex_count <= BOTH_PEERS_UP_TO:
            peer_run = time_ortools(graph)
            against_ortools += [peer_run[0] / ours] * (case in OTHER)
            yield compared(f"{name}: OR-Tools", ours, alpha, peer_run, 25 if case in OTHER else 10)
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
