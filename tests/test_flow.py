"""Graph building and the flow kernels, against the definitions."""

from fractions import Fraction
from math import ceil, comb

import brute
import networkx as nx
import numpy as np
import pytest

from oigsat import load
from oigsat.errors import EngineError
from oigsat.graphs import flow, hypergraph
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.flow import fractional, integer
from oigsat.graphs.flow.relaxation import even_split
from oigsat.graphs.flow.split import Split
from oigsat.graphs.kernels import relax, shares
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.support.deadline import Deadline


def graph_of(source, sample=None, labels=None):
    hypotheses = load(source).with_labels(range(labels) if labels else None)
    return build_graph(hypotheses, sample or range(len(hypotheses.points)), Setting(bool(labels)))


def optimum(graph, **kind):
    bounds = flow.optimize(graph, Setting(**kind))
    assert bounds.lower == bounds.upper
    return bounds.lower


def assert_matches_definition(rows, sample, labels):
    graph = graph_of(rows, sample, labels)
    credit, edges = brute.graph(rows, sample, labels)
    vertices = [tuple(map(int, graph.labelling(v))) for v in range(graph.vertex_count)]
    assert list(zip(vertices, graph.credit, strict=True)) == list(credit.items())
    built = [
        (
            graph.position_start.searchsorted(edge, "right") - 1,
            [vertices[v] for v in graph.edge_members(edge)],
        )
        for edge in range(graph.edge_count)
    ]
    assert built == sorted((key[0], edge) for key, edge in edges.items() if len(edge) > 1)
    codes = graph.codes(np.arange(graph.vertex_count))
    assert [graph.find(row) for row in codes] == list(range(graph.vertex_count))


def test_graphs_match_the_definition(kernel_mode):
    for seed in range(60):
        rows = brute.random_rows(seed, points=6, labels=5, rows=40)
        sample = np.random.default_rng(seed).integers(len(rows[0]), size=3).tolist()
        assert_matches_definition(rows, None, None)
        assert_matches_definition(rows, sample, None)
        assert_matches_definition(rows, sample, 5)


def test_wide_rows_and_many_labels_cannot_collide(kernel_mode):
    rng = np.random.default_rng(0)
    rows = np.tile(rng.integers(1000, size=90), (400, 1))
    rows[np.arange(400), rng.integers(90, size=400)] = np.arange(400)
    assert_matches_definition(rows.tolist(), None, None)


@pytest.mark.parametrize("labels", [None, 3])
def test_optima_match_brute_force(kernel_mode, labels):
    for seed in range(25):
        rows = brute.random_rows(seed, points=2 if labels else 4, rows=6)
        graph, plain = graph_of(rows, None, labels), brute.graph(rows, None, labels)
        assert optimum(graph) == brute.integer_optimum(*plain)
        assert optimum(graph, fractional=True) == brute.fractional_optimum(*plain)
        if not labels:
            assert optimum(graph, acyclic=True) == brute.acyclic_optimum(*plain)


@pytest.mark.parametrize("family", ["random:11,2,900,0", "random:10,2,800,1", "ball:12,4"])
def test_peeling_a_plain_graph_gives_its_degeneracy(kernel_mode, family):
    graph = graph_of(family)
    coreness = nx.core_number(nx.Graph(graph.members.reshape(-1, 2).tolist()))
    assert optimum(graph, acyclic=True) == max(coreness.values())


def feasible_by_networkx(credit, edges, alpha):
    network = nx.DiGraph()
    demand = dict.fromkeys(credit, 0)
    for key, edge in edges.items():
        network.add_edge("source", ("edge", key), capacity=alpha.denominator)
        for vertex in edge:
            network.add_edge(("edge", key), vertex)
            demand[vertex] += 1
    demand = {v: max((d - credit[v] - alpha) * alpha.denominator, 0) for v, d in demand.items()}
    network.add_edges_from((v, "sink", {"capacity": int(d)}) for v, d in demand.items())
    return nx.maximum_flow_value(network, "source", "sink") == sum(demand.values())


@pytest.mark.parametrize("large", [0, hypergraph.LARGE])
@pytest.mark.parametrize("seed", range(8))
def test_larger_graphs_match_networkx(kernel_mode, monkeypatch, seed, large):
    monkeypatch.setattr(hypergraph, "LARGE", large)
    rows = brute.random_rows(seed, points=5, labels=4, rows=150)
    labels = 4 if seed % 2 and len(rows[0]) < 5 else None
    graph, plain = graph_of(rows, None, labels), brute.graph(rows, None, labels)
    alpha = optimum(graph, fractional=True)
    assert feasible_by_networkx(*plain, alpha)
    assert not feasible_by_networkx(*plain, alpha - Fraction(1, 10**6))
    assert optimum(graph) == ceil(alpha)


def varied_graph(seed):
    """Sparse or dense, with lists or credits, and if plain perhaps in a random order."""
    rng = np.random.default_rng(seed)
    labels, points = [(2, 8), (3, 5), (4, 4), (7, 3)][seed % 4]
    agnostic, size = seed % 3 == 0, int(rng.integers(1, labels))
    rows = 1 + int(labels**points * rng.random() ** (4 if agnostic else 1))
    hypotheses = load(f"random:{points},{labels},{rows},{seed}").with_labels(range(labels))
    graph = build_graph(hypotheses, range(points), Setting(agnostic, list_size=size))
    if seed % 8:
        return graph
    name = rng.permutation(graph.vertex_count).astype(np.int32)
    members = rng.permutation(name[graph.members].reshape(-1, 2)).ravel()
    return hypergraph.Hypergraph(graph.credit[name.argsort()], graph.edge_start, members)


def test_the_heuristics_for_large_graphs_change_no_optimum(kernel_mode, monkeypatch):
    for seed in range(48):
        graph, found = varied_graph(seed), []
        for large in (0, 10**9):
            monkeypatch.setattr(hypergraph, "LARGE", large)
            found.append((optimum(graph), optimum(graph, fractional=True)))
        assert found[0] == found[1], seed


def test_the_core_alone_has_the_fraction(monkeypatch):
    sparse = [graph_of(f"random:9,{2 + seed % 2},{3 + 9 * seed},{seed}") for seed in range(16)]
    graphs = [*sparse, *map(varied_graph, range(48))]
    expected = [optimum(graph, fractional=True) for graph in graphs]
    monkeypatch.setattr(hypergraph, "LARGE", 0)
    monkeypatch.setattr(fractional, "_SPARSE", -1)
    assert [optimum(graph, fractional=True) for graph in graphs] == expected


@pytest.mark.parametrize("searches", [True, False])
def test_repairs_keep_an_orientation_and_its_loads(kernel_mode, monkeypatch, searches):
    monkeypatch.setattr(integer, "_ROOM_FOR_SEARCH", 0 if searches else 10**9)
    before = after = 0
    for seed in range(48):
        graph = varied_graph(seed)
        alpha, edges = int(optimum(graph)), (graph.edge_start, graph.members)
        # Wrong degrees make the greedy pass leave something to repair.
        degree = graph.degree + np.arange(graph.vertex_count, dtype=np.int32) % 3
        share, state = np.empty(len(graph.members), np.int8), np.empty(len(degree), np.int64)
        shares.start_needs.sized(1)(state, degree, graph.credit, graph.tie_breaks(), alpha)
        shares.orient_greedily.sized(1)(*edges, share, state, graph.list_size)
        loads = Orientation(graph, share).load.copy()
        before += np.maximum(loads - alpha, 0).sum()
        integer._repair(graph, share, loads, alpha, Deadline())
        assert Orientation(graph, share).load.tolist() == loads.tolist()
        after += np.maximum(loads - alpha, 0).sum()
    assert after < before / 2


def test_any_floats_round_to_an_orientation(kernel_mode):
    for seed in range(24):
        graph, unit = varied_graph(seed), 3 << 28
        rough = np.random.default_rng(seed).normal(0.5, 1, len(graph.members)).astype(np.float32)
        share, loads = rough.view(np.int32), (graph.degree - graph.credit).astype(np.int64) * unit
        if graph.is_plain:
            relax.round_pairs.sized(1)(graph.members, rough[graph.edge_count :], share, loads, unit)
        else:
            order = np.empty(graph.edge_count, np.int32)
            relax.pairs_first.sized(1)(order, graph.edge_start)
            edges = order, graph.edge_start, graph.members
            relax.round_shares.sized(1)(*edges, rough, share, loads, unit, graph.list_size)
        assert Orientation(graph, share, unit).load.tolist() == loads.tolist()


@pytest.mark.parametrize("unit", [1, 2, 3, 7, 1024])
def test_smoothing_keeps_an_orientation_and_its_loads(kernel_mode, unit):
    """The sweep passes over samples on these loads, without measuring them again."""
    for seed in range(20):
        graph = graph_of(brute.random_rows(seed, points=3, labels=6, rows=60), None, seed % 2 * 6)
        edges = graph.edge_start, graph.members
        share, load = even_split(graph, unit)
        for overshoot in (False, True, True):
            shares.smooth.sized(1)(*edges, share, load, unit, overshoot)
            assert Orientation(graph, share, unit).load.tolist() == load.tolist()


def ball(n, d):
    return Fraction(
        n * sum(comb(n - 1, k) for k in range(d)), sum(comb(n, k) for k in range(d + 1))
    )


@pytest.mark.parametrize(
    ("family", "alpha"),
    [
        ("cube:13", Fraction(13, 2)),
        ("cube:7,3", Fraction(14, 3)),
        ("cube:1,5000", Fraction(4999, 5000)),
        ("ball:18,5", ball(18, 5)),
        ("thresholds:500", Fraction(500, 501)),
        ("intervals:90", Fraction(2 * 90**2, 90**2 + 92)),
        ("hexagon", Fraction(1)),
    ],
)
def test_closed_forms(family, alpha):
    graph = graph_of(family)
    assert optimum(graph, fractional=True) == alpha
    assert optimum(graph) == ceil(alpha)


@pytest.mark.parametrize(("points", "radius"), [(9, 1), (10, 3), (13, 4), (11, 5)])
def test_pouring_by_layers_levels_a_ball(kernel_mode, monkeypatch, points, radius):
    monkeypatch.setattr(hypergraph, "LARGE", 0)
    graph, sizes = graph_of(f"ball:{points},{radius}"), [comb(points, k) for k in range(radius + 1)]
    alpha = Fraction(sum(ones * size for ones, size in enumerate(sizes)), sum(sizes))
    split = Split(graph, alpha)
    split.level_layers()
    levelled = Orientation(graph, split.share, split.unit)
    levelled.validate()
    assert levelled.load.tolist() == split.load.tolist()
    # Only rounding is left.
    assert split.load.max() - split.allowed < graph.vertex_count
    assert optimum(graph, fractional=True) == alpha


def test_one_very_wide_edge_with_a_pendant(monkeypatch):
    monkeypatch.setattr(hypergraph, "LARGE", 0)
    graph = graph_of([[label, 0] for label in range(3000)] + [[0, 1]])
    assert optimum(graph, fractional=True) == Fraction(3000, 3001)


@pytest.mark.parametrize("source", ["thresholds:12", "random:13,2,40,1"])
def test_binary_agnostic_optimum_is_half_less_the_mean_credit(source):
    graph = graph_of(source, None, 2)
    mean_credit = Fraction(int(graph.credit.sum()), graph.vertex_count)
    assert optimum(graph, fractional=True) == Fraction(len(graph.sample), 2) - mean_credit


@pytest.mark.parametrize(
    "source", ["random:16,2,20000,1", "random:9,3,5000,2", "random:4,20,9000,3"]
)
def test_bounds_meet_on_large_random_graphs(source):
    graph = graph_of(source)
    assert ceil(optimum(graph, fractional=True)) == optimum(graph) <= optimum(graph, acyclic=True)


@pytest.mark.parametrize("kind", [{}, {"fractional": True}, {"acyclic": True}])
def test_a_passed_deadline_still_gives_true_bounds(kind):
    graph = graph_of("random:9,2,200,5")
    early = flow.optimize(graph, Setting(**kind), Deadline.after(0))
    assert early.lower <= optimum(graph, **kind) <= early.upper


def test_false_evidence_is_caught():
    square = graph_of("cube:2")
    with pytest.raises(EngineError, match="exactly one head"):
        Orientation(square, np.ones(8, np.int8)).validate()
    with pytest.raises(EngineError, match="cycle"):
        flow.optimize(square).learner.with_order()
    with pytest.raises(EngineError, match="each vertex once"):
        Orientation.following(square, np.array([0, 1, 1, 3]))
