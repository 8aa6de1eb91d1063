"""The maximum-entropy prior, against SciPy's L-BFGS-B on the same dual."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from time import process_time

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array
from scipy.special import entr
from threadpoolctl import threadpool_limits

import oigsat
from benchmarks.harness import agree, timed
from benchmarks.report import Speedup, Table, seconds
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.learners.dual import TOLERANCE
from oigsat.questions.learners.prior import Prior, find_prior
from oigsat.support.arrays import Floats
from oigsat.support.deadline import Deadline

ACCURACY = 1e-5
CAP = 10
# A family, and words for how it is asked. Unless it is `integer`, α is the fractional optimum.
COMPARED = (
    "ball:20,3",
    "ball:14,5",
    "ball:14,5 integer",
    "intervals:70",
    "thresholds:2000",
    "random:12,2,2048,1",
    "random:13,2,4096,1 integer",
    "random:8,3,3280,1",
    "random:5,7,4000,1",
    "thresholds:11 agnostic",
    "random:7,3,20,1 agnostic",
    "random:6,4,30,1 agnostic integer",
    "ball:24,4 shuffled",
    "intervals:120 shuffled",
    "random:16,2,32768,1",
    "random:14,2,3000,1",
    "random:9,3,30,1 agnostic",
)
LARGE = (
    "ball:40,4",
    "intervals:450",
    "random:18,2,131072,1",
    "random:12,3,100000,1",
    "thresholds:17 agnostic",
    "random:11,3,50,1 agnostic",
)


def _instance(case: str) -> tuple[str, Graph, Setting]:
    family, *words = case.split()
    hypotheses = oigsat.load(family)
    if "shuffled" in words:
        generator = np.random.default_rng(1)
        columns = generator.permutation(hypotheses.columns)
        hypotheses = oigsat.load((columns ^ generator.integers(2, size=(len(columns), 1))).T)
    setting = Setting("agnostic" in words, fractional="integer" not in words)
    graph = build_graph(hypotheses, range(len(hypotheses.points)), setting)
    return ", ".join((f"`{family}`", *words)), graph, setting


def _orient(graph: Graph, setting: Setting) -> Orientation[Graph]:
    # A copy has nothing that an earlier run cached.
    return flow.optimize(replace(graph), setting).learner


def _ours(graph: Graph, setting: Setting, *tolerances: tuple[float, float]) -> Prior:
    optimal = _orient(graph, setting)
    return find_prior(optimal, optimal.value, Deadline(), *tolerances)


def _peer(graph: Graph, alpha: Fraction, entropy: float) -> Floats:
    """The multipliers of the first point that is accurate, or else of the last."""
    members, start, stop = graph.members, graph.edge_start, process_time() + CAP
    edges = csr_array((np.ones(len(members)), members, start), (len(start) - 1, len(graph.credit)))
    incident = edges.T.tocsr()
    demand = np.diff(incident.indptr) - graph.credit - float(alpha)

    def dual(multiplier: Floats) -> tuple[float, Floats]:
        if np.abs(multiplier).max() < 600:
            # Much the quicker form, for as long as it cannot overflow.
            weight = np.exp(multiplier)
            total = edges @ weight
            log_total, wins = np.log(total), weight * (incident @ (1 / total))
        else:
            log_total, chance = _softmax(graph, multiplier)
            wins = np.bincount(members, chance, len(demand))
        value, gradient = log_total.sum() - demand @ multiplier, wins - demand
        # The entropy of this point's probabilities is the value less multiplier · gradient.
        distance = abs((value - multiplier @ gradient) / entropy - 1)
        if max(-gradient.min(), distance) <= ACCURACY or process_time() > stop:
            raise StopIteration(multiplier)
        return value, gradient

    options = {"maxcor": 5, "ftol": 0, "gtol": 0, "maxiter": 10**9, "maxfun": 10**9}
    # If the demands use up every edge, all are met exactly, and SciPy is quicker without bounds.
    floor = None if abs(demand.sum() - edges.shape[0]) < 1e-6 else Bounds(0, np.inf)
    try:
        first = np.zeros(len(demand))
        return minimize(dual, first, method="L-BFGS-B", jac=True, bounds=floor, options=options).x
    except StopIteration as stopped:
        return stopped.value


def _softmax(graph: Graph, multiplier: Floats) -> tuple[Floats, Floats]:
    """Each edge's logarithm of its total weight, and each slot's probability."""
    score, first, sizes = (
        multiplier[graph.members],
        graph.edge_start[:-1],
        np.diff(graph.edge_start),
    )
    top = np.maximum.reduceat(score, first)
    weight = np.exp(score - np.repeat(top, sizes))
    total = np.add.reduceat(weight, first)
    return top + np.log(total), weight / np.repeat(total, sizes)


def _violation(graph: Graph, chance: Floats, alpha: Fraction) -> float:
    losses = np.bincount(graph.members, 1 - chance, graph.vertex_count)
    return max(float((losses - graph.credit).max()) - float(alpha), 0.0)


def _error(graph: Graph, chance: Floats, alpha: Fraction, entropy: float) -> float:
    """From the probabilities alone, without either side's arithmetic."""
    return max(_violation(graph, chance, alpha), abs(entr(chance).sum() / entropy - 1))


def _compared() -> Table:
    table = Table("Graph", "Vertices", "oigsat", "Of that, flow", "L-BFGS-B", "Ratio")
    for case in COMPARED:
        name, graph, setting = _instance(case)
        alpha, optimum = _orient(graph, setting).value, _ours(graph, setting)
        agree(f"{name} converges", optimum.converged, True)
        tolerances = ACCURACY, ACCURACY * optimum.entropy
        ours, prior = timed(partial(_ours, graph, setting, tolerances), 5, process_time)
        orienting, _ = timed(partial(_orient, graph, setting), 5, process_time)
        peer, multiplier = timed(partial(_peer, graph, alpha, optimum.entropy), 5, process_time)
        our_error, peer_error = (
            _error(graph, chance, alpha, optimum.entropy)
            for chance in (prior.chance, _softmax(graph, multiplier)[1])
        )
        agree(f"{name} is accurate", our_error <= ACCURACY, True)
        short = not peer_error <= ACCURACY
        table.add(
            name,
            f"{graph.vertex_count:,}",
            seconds(ours),
            f"{orienting / ours:.0%}",
            seconds(peer) + f", stopped at {peer_error:.0e}" * short,
            Speedup(peer / ours, short),
        )
    return table


def _large() -> Table:
    table = Table("Graph", "Vertices", "Time", "Largest violation", "Duality gap")
    for case in LARGE:
        name, graph, setting = _instance(case)
        took, prior = timed(partial(_ours, graph, setting), 1, process_time)
        violation = _violation(graph, prior.chance, _orient(graph, setting).value)
        agree(f"{name} converges", prior.converged and violation <= TOLERANCE, True)
        figures = f"{violation:.0e}", f"{prior.gap:.0e}"
        table.add(name, f"{graph.vertex_count:,}", seconds(took), *figures)
    return table


def run() -> Iterator[Table]:
    with threadpool_limits(1):
        yield _compared()
        yield _large()
