"""The maximum-entropy learner, against CVXPY with Clarabel.

Both sides start from the graph. Ours then finds the exact fractional optimum and the tiers, solves
the dual and normalizes the prior. The peer is handed α, and solves the program over the edges'
distributions at Clarabel's default accuracy.
"""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import cvxpy
import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

import oigsat
from benchmarks.harness import Row, agree, mean_ratio, seconds, timed, versus
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.learners.prior import Prior, find_prior
from oigsat.support.arrays import Floats
from oigsat.support.deadline import Deadline

# A family, whether the graph is agnostic, and whether α is the fractional optimum or the integer.
COMPARED = (
    ("ball:20,3", False, True),
    ("ball:14,5", False, True),
    ("ball:14,5", False, False),
    ("intervals:70", False, True),
    ("thresholds:2000", False, True),
    ("random:12,2,2048,1", False, True),
    ("random:13,2,4096,1", False, False),
    ("random:8,3,3280,1", False, True),
    ("random:5,7,4000,1", False, True),
    ("thresholds:11", True, True),
    ("random:7,3,20,1", True, True),
    ("random:6,4,30,1", True, False),
)
LARGE = (
    ("ball:40,4", False),
    ("intervals:450", False),
    ("random:18,2,131072,1", False),
    ("random:12,3,100000,1", False),
    ("thresholds:17", True),
    ("random:11,3,50,1", True),
)


def _graph(family: str, agnostic: bool) -> tuple[str, Graph]:
    hypotheses = oigsat.load(family)
    graph = build_graph(hypotheses, range(len(hypotheses.points)), Setting(agnostic))
    return f"`{family}`{', agnostic' * agnostic}, {graph.vertex_count:,} vertices", graph


def _ours(graph: Graph, fractional: bool) -> tuple[Fraction, Prior]:
    # A new object, so that nothing that the last run cached on the graph is reused.
    fresh = Graph(*(getattr(graph, name) for name in Graph.__dataclass_fields__))
    optimal = flow.optimize(fresh, Setting(fractional=fractional)).learner
    assert optimal is not None
    return optimal.value, find_prior(optimal, optimal.value, Deadline())


def _peer(graph: Graph, alpha: Fraction) -> Floats | None:
    """Each slot's probability, or None if Clarabel fails."""
    slots = np.arange(len(graph.members))
    ones = np.ones(len(slots))
    by_edge = csr_array((ones, slots, graph.edge_start))
    by_vertex = csr_array((ones, (graph.members, slots)), (graph.vertex_count, len(slots)))
    chance = cvxpy.Variable(len(slots))
    demand = graph.degree - graph.credit - float(alpha)
    problem = cvxpy.Problem(
        cvxpy.Maximize(cvxpy.sum(cvxpy.entr(chance))),
        [by_edge @ chance == 1, by_vertex @ chance >= demand],
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            problem.solve(solver=cvxpy.CLARABEL)
    except cvxpy.SolverError:
        return None
    solved = problem.status in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE)
    return np.maximum(chance.value, 0) if solved else None


def _violation(graph: Graph, chance: Floats, alpha: Fraction) -> float:
    """Recomputed from the probabilities, without the solver's kernels."""
    losses = np.bincount(graph.members, 1 - chance, graph.vertex_count)
    return max(float((losses - graph.credit).max()) - float(alpha), 0.0)


def run() -> Iterator[Row]:
    ratios = []
    for family, agnostic, fractional in COMPARED:
        case, graph = _graph(family, agnostic)
        _ours(graph, fractional)
        ours, (alpha, prior) = timed(partial(_ours, graph, fractional), 5)
        case += f", α = {alpha}"
        agree(case, prior.converged and _violation(graph, prior.chance, alpha) <= 1e-8, True)
        peer, chance = timed(partial(_peer, graph, alpha), 1)
        if chance is None:
            yield Row(case, seconds(ours), f"fails after {seconds(peer)}; not in the mean")
            continue
        entropy, apart = entr(chance).sum(), np.abs(chance - prior.chance).max()
        # Clarabel may stop short of feasibility, and what it breaks buys it entropy.
        if loose := (broken := _violation(graph, chance, alpha)) > 1e-5:
            case += f"; the peer breaks a bound by {broken:.0e}"
        if abs(entropy - prior.entropy) > (1e-3 if loose else 1e-4) * prior.entropy or apart > 0.1:
            agree(f"{case} (probabilities {apart:.0e} apart)", prior.entropy, entropy)
        ratios.append(peer / ours)
        yield versus(case, ours, peer)
    yield mean_ratio(f"Geometric mean of {len(ratios)}", ratios, 100)

    for family, agnostic in LARGE:
        case, graph = _graph(family, agnostic)
        ours, (alpha, prior) = timed(partial(_ours, graph, True), 1)
        violation = _violation(graph, prior.chance, alpha)
        met = max(violation, prior.gap) <= 1e-8
        reached = f"{seconds(ours)}; violation {violation:.0e}, gap {prior.gap:.0e}"
        yield Row(f"{case}, fractional optimum", reached, target="≤ 1e-8", met=met)
