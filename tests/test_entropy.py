"""The maximum-entropy learner, against the program over all orientations and its own conditions."""

import math
import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import brute
import networkx as nx
import numpy as np
import pytest
from leave_one_out import cases, names, text
from scipy.optimize import linprog, minimize
from scipy.special import entr, logsumexp, softmax

import oigsat
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.learners import dual_kernels
from oigsat.questions.learners.hessian import Hessian
from oigsat.questions.learners.prior import find_prior
from oigsat.questions.learners.tiers import find_tiers, unsigned_edges
from oigsat.support.deadline import Deadline

PENDANT = ["00", "01", "10", "11", "20"]


def hidden(key):
    position, shown = key
    return (*text(shown[:position]), None, *text(shown[position:]))


def over_all_orientations(credit, edges, alpha):
    """Prop 5.18 with a variable for each orientation: its entropy and each edge's marginals."""
    orientations = list(product(*edges.values()))
    n = len(next(iter(credit)))
    over = np.array(
        [[n - o.count(v) - credit[v] - float(alpha) for o in orientations] for v in credit]
    )
    # On the cone of feasible weights, min(weight, 1) can be 1 wherever a weight can be positive.
    eye, count = np.eye(len(orientations)), len(orientations)
    widest = linprog(
        [0] * count + [-1] * count,
        np.block([[over, 0 * over], [-eye, eye]]),
        np.zeros(len(over) + count),
        bounds=[(0, None)] * count + [(0, 1)] * count,
    )
    possible = np.flatnonzero(widest.x[count:] > 0.5)
    over = over[:, possible]
    multiplier = minimize(
        lambda x: (logsumexp(-x @ over), -over @ softmax(-x @ over)),
        np.zeros(len(over)),
        jac=True,
        bounds=[(0, None)] * len(over),
        options={"ftol": 0, "gtol": 1e-10},
    ).x
    chances = softmax(-multiplier @ over)
    assert (over @ chances).max() < 1e-6 and abs(multiplier @ over @ chances) < 1e-6
    marginals = {key: dict.fromkeys(edge, 0.0) for key, edge in edges.items()}
    for index, chance in zip(possible, chances, strict=True):
        for key, head in zip(edges, orientations[index], strict=True):
            marginals[key][head] += chance
    return entr(chances).sum(), marginals


def test_tiny_graphs_match_the_program_over_all_orientations():
    compared = tiered = 0
    classes = [(case["rows"], size) for case in brute.KNOWN for size in (None, case["labels"])]
    classes += [(brute.random_rows(seed, points=2, labels=4, rows=10), None) for seed in range(20)]
    for rows, labels in classes:
        if labels and labels ** len(rows[0]) > 4:
            continue
        credit, edges = brute.graph(rows, None, labels)
        if not 1 < brute.orientation_count(edges) <= 200:
            continue
        options = {"agnostic": True, "labels": range(labels)} if labels else {}
        least = brute.fractional_optimum(credit, edges)
        for alpha in {least, least + Fraction(1, 10), math.ceil(least)}:
            result = oigsat.entropy(rows, alpha=alpha, **options)
            entropy, marginals = over_all_orientations(credit, edges, alpha)
            assert result.entropy == pytest.approx(entropy, abs=1e-5)
            for key, marginal in marginals.items():
                expected = {str(v[key[0]]): chance for v, chance in marginal.items()}
                posterior = result.posterior(hidden(key))
                assert posterior == pytest.approx(expected, abs=1e-5)
                assert all((posterior[y] == 0) == (expected[y] == 0) for y in expected)
            compared += 1
            tiered += any(weight.tier for weight in result.prior().values())
    assert compared > 60 and tiered >= 10


@pytest.mark.parametrize("case", brute.KNOWN, ids=lambda case: case["name"])
def test_known_values(case):
    for setting in {"realizable", "agnostic"} & case.keys():
        options = {"agnostic": setting == "agnostic", "labels": range(case["labels"])}
        result = oigsat.entropy(case["rows"], fractional=True, **options)
        assert (result.status, result.alpha) == ("converged", Fraction(case[setting]["frac"]))
        assert result.entropy == pytest.approx(case[setting]["max_entropy"], abs=1e-4)


def check_optimality(result, credit, edges):
    """From the printed prior alone: it meets α, and only a vertex at α is above the floor."""
    prior, alpha = result.prior(), float(result.alpha)
    error, entropy = {text(v): -c for v, c in credit.items()}, 0.0
    for edge in edges.values():
        weights = [prior[text(v)] for v in edge]
        first = min(weight.tier for weight in weights)
        chances = softmax([w.log_weight if w.tier == first else -np.inf for w in weights])
        entropy += entr(chances).sum()
        for v, chance in zip(edge, chances, strict=True):
            error[text(v)] += 1 - chance
    assert result.status == "converged"
    assert max(result.violation, result.gap, max(error.values()) - alpha) <= 1e-8
    assert result.entropy == pytest.approx(entropy, abs=1e-8)
    assert {v: w.expected_error for v, w in prior.items()} == pytest.approx(error, abs=1e-10)
    last = max(weight.tier for weight in prior.values())
    floor = min(weight.log_weight for weight in prior.values() if weight.tier == last)
    for v, weight in prior.items():
        if error[v] < alpha - 1e-6:
            assert (weight.tier, weight.log_weight) == (last, pytest.approx(floor, abs=1e-6))
    for tier in range(last + 1):
        assert logsumexp([w.log_weight for w in prior.values() if w.tier == tier]) == pytest.approx(
            0, abs=1e-9
        )


@pytest.mark.parametrize("fractional", [False, True])
def test_the_prior_meets_the_optimality_conditions(kernel_mode, fractional):
    for rows, sample, labels, options in cases(30, points=4, rows=30):
        options = options | {"sample": names(sample), "fractional": fractional}
        result = oigsat.entropy(rows, **options)
        assert result.alpha == oigsat.solve(rows, **options).alpha
        check_optimality(result, *brute.graph(rows, sample, labels))


@pytest.mark.parametrize(
    ("family", "labels"),
    [("random:9,2,256,1", None), ("random:2,7,11,877", None), ("random:5,3,1,167", 3)],
)
@pytest.mark.parametrize("above", [0, Fraction(1, 10**4), Fraction(1, 10**10), Fraction(1, 10**12)])
def test_it_converges_just_above_the_optimum(family, labels, above):
    hypotheses, agnostic = oigsat.load(family), labels is not None
    alpha = oigsat.solve(hypotheses, fractional=True, agnostic=agnostic).alpha + above
    rows = [tuple(map(int, hypotheses.row(h))) for h in range(len(hypotheses))]
    result = oigsat.entropy(hypotheses, alpha=alpha, agnostic=agnostic)
    check_optimality(result, *brute.graph(rows, None, labels))


# On these, Newton's direction comes to be nearly all a shift of every multiplier.
CREEPING = ["20 11 02 33", "01 10 24 42", "12 22 30 31 32", "01 13 14 21 34 40 41 42"]


@pytest.mark.parametrize("agnostic", [False, True])
def test_it_converges_at_every_distance_above_the_optimum(agnostic):
    classes = [[tuple(map(int, word)) for word in words.split()] for words in CREEPING]
    classes += [brute.random_rows(seed, points=3, labels=4, rows=12) for seed in range(40)]
    for rows in classes:
        labels = 1 + max(map(max, rows)) if agnostic else None
        options = {"agnostic": True, "labels": range(labels)} if agnostic else {}
        least = oigsat.solve(rows, fractional=True, **options).alpha
        graph = brute.graph(rows, None, labels)
        for digits in range(1, 13):
            alpha = least + Fraction(1, 10**digits)
            check_optimality(oigsat.entropy(rows, alpha=alpha, **options), *graph)


def test_it_converges_when_a_long_path_is_lifted_one_vertex_at_a_time():
    path = [(step // 2 + 1, (step + 1) // 2 + 1) for step in range(2500)]
    rows = [(0, 0), (0, 1), (1, 0), *path]
    check_optimality(oigsat.entropy(rows, alpha="1.00001"), *brute.graph(rows))


@pytest.mark.parametrize("digits", [12, 30])
def test_it_converges_when_the_weights_span_thousands_of_nats(digits):
    path = [(step // 2 + 1, (step + 1) // 2 + 1) for step in range(300)]
    rows = [(0, 0), (0, 1), (1, 0), *path]
    check_optimality(oigsat.entropy(rows, alpha=1 + Fraction(1, 10**digits)), *brute.graph(rows))


@pytest.mark.parametrize("leaves", [300, 900, 2000])
def test_it_converges_on_a_vertex_of_high_degree(leaves):
    """At α = 1 the centre of a star loses each of its edges with probability 1/leaves."""
    result = oigsat.entropy(f"ball:{leaves},1")
    assert result.status == "converged"
    expected = leaves * entr([1 / leaves, 1 - 1 / leaves]).sum()
    assert result.entropy == pytest.approx(expected, abs=1e-7)


def test_rounding_does_not_pile_up_over_equal_edges():
    prior = oigsat.entropy("ball:32,4", fractional=True)._prior
    assert prior.entropy == pytest.approx(math.fsum(entr(prior.chance)), abs=2e-10)


@pytest.mark.parametrize("label_count", [2, 3, 5])
def test_posteriors_survive_weights_that_underflow(kernel_mode, label_count):
    graph = build_graph(oigsat.load(f"cube:3,{label_count}"), range(3))
    rng = np.random.default_rng(label_count)
    multiplier = rng.normal(size=graph.vertex_count) - 370 * graph.columns[0].astype(int) ** 2
    multiplier[0] += 400
    chance, gradient = np.empty(len(graph.members)), np.zeros(graph.vertex_count)
    entropy = dual_kernels.posteriors.sized(1)(
        *unsigned_edges(graph), multiplier, np.exp(multiplier - multiplier.max()), chance, gradient
    )
    expected = softmax(multiplier[graph.members].reshape(-1, label_count), axis=1).ravel()
    assert chance == pytest.approx(expected, abs=1e-12)
    assert gradient == pytest.approx(np.bincount(graph.members, expected - 1), abs=1e-12)
    assert entropy == pytest.approx(entr(expected).sum(), abs=1e-10)


@pytest.mark.parametrize("seed", range(5))
def test_a_linear_solve_matches_the_dense_hessian(kernel_mode, seed):
    graph, rng = (
        build_graph(oigsat.load(f"random:3,6,90,{seed}"), range(3)),
        np.random.default_rng(0),
    )
    count, sizes = graph.vertex_count, np.diff(graph.edge_start)
    assert {2, 3, 4} <= set(sizes)
    chances, dense = [rng.dirichlet(np.ones(size)) for size in sizes], 1e-3 * np.eye(count)
    for edge, p in enumerate(chances):
        dense[np.ix_(*[graph.edge_members(edge)] * 2)] += np.diag(p) - np.outer(p, p)
    free, target = rng.random(count) < 0.8, rng.normal(size=count)
    expected = np.zeros(count)
    expected[free] = np.linalg.solve(dense[np.ix_(free, free)], target[free])
    hessian = Hessian.of_single_heads(*unsigned_edges(graph), count)
    found = hessian.solve(np.concatenate(chances), free, 1e-3, target * free, 1e-13)
    assert found == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("fractional", [False, True])
def test_tiers_are_the_generations_of_the_strong_components(kernel_mode, fractional):
    most = 0
    for seed in range(24):
        family, agnostic = [("8,2,60", False), ("3,7,70", False), ("4,3,2", True), ("5,2,1", True)][
            seed % 4
        ]
        hypotheses = oigsat.load(f"random:{family},{seed}")
        graph = build_graph(hypotheses, range(len(hypotheses.points)), Setting(agnostic))
        feasible = flow.optimize(graph, Setting(fractional=fractional)).learner
        spare = np.flatnonzero(feasible.load < feasible.load.max())
        arcs = nx.DiGraph([(v, "s") for v in range(graph.vertex_count)] + [("s", v) for v in spare])
        for edge, shares in enumerate(np.split(feasible.share, graph.edge_start[1:-1])):
            members = graph.edge_members(edge)
            arcs.add_edges_from(product(members[shares > 0], members))
        condensed, tiers = nx.condensation(arcs), find_tiers(feasible, feasible.value)
        for tier, generation in enumerate(nx.topological_generations(condensed)):
            for members in (condensed.nodes[each]["members"] for each in generation):
                for v in members - {"s"}:
                    assert (tiers.tier[v], tiers.slack[v]) == (tier, "s" in members)
                    together = np.flatnonzero(tiers.component == tiers.component[v])
                    assert set(together) == members - {"s"}
        most = max(most, tiers.tier.max())
    assert most >= 3


def test_the_pendant_gets_an_exact_zero_and_still_wins_its_own_edge():
    result = oigsat.entropy(PENDANT)
    assert result.posterior([None, 0]) == {"0": 0.5, "1": 0.5, "2": 0.0}
    assert result.posterior([2, None]) == {"0": 1.0}
    assert [weight.tier for weight in result.prior().values()] == [0, 0, 0, 0, 1]


def test_multipliers_are_not_negative():
    """Without the sign constraint, a loose α would be met with equality."""
    result = oigsat.entropy("ball:3,1", alpha=2)
    assert result.entropy == pytest.approx(3 * math.log(2))
    assert [w.expected_error for w in result.prior().values()] == pytest.approx([1.5, *[0.5] * 3])


def test_the_agnostic_prior_is_on_all_labellings():
    result = oigsat.entropy(["00"], agnostic=True, labels=[0, 1])
    tiers = {"".join(labels): weight.tier for labels, weight in result.prior().items()}
    assert tiers == {"00": 0, "01": 1, "10": 1, "11": 2}
    assert result.posterior([1, None]) == {"0": 1.0, "1": 0.0}


def test_randomized_learners_beat_the_hall_complexity():
    result = oigsat.entropy(["000", "100", "010"], fractional=True)
    assert (result.alpha, oigsat.entropy(["000", "100", "010"]).alpha) == (Fraction(2, 3), 1)
    assert result.posterior([None, 0, 0]) == pytest.approx({"0": 2 / 3, "1": 1 / 3})


@pytest.mark.parametrize(
    "options", [{"engine": "sat"}, {"engine": "ilp"}, {"engine": "ilp", "fractional": True}]
)
def test_the_prior_does_not_depend_on_the_orientation_found(options):
    for rows, sample, _, setting in cases(6):
        asked = {"sample": names(sample), **setting, **options}
        ours, theirs = (
            oigsat.entropy(rows, **asked | {"engine": "flow"}),
            oigsat.entropy(rows, **asked),
        )
        assert np.allclose(list(ours.prior().values()), list(theirs.prior().values()), atol=1e-7)


def test_the_prior_does_not_depend_on_the_unit():
    graph = build_graph(oigsat.load("random:7,2,50,1"), range(7))
    found = flow.optimize(graph, Setting(fractional=True)).learner
    factor = (2**31 - 1) // found.unit
    finer = Orientation(graph, found.share.astype(np.int32) * factor, found.unit * factor)
    coarse, fine = (find_prior(each, found.value, Deadline()) for each in (found, finer))
    assert coarse.tier.max() > 0
    assert (coarse.tier == fine.tier).all() and np.allclose(coarse.log_weight, fine.log_weight)


def test_an_infeasible_alpha_is_refused_with_a_dense_set():
    for rows, sample, labels, options in cases(12):
        options = options | {"sample": names(sample)}
        least = oigsat.solve(rows, fractional=True, **options).alpha
        for alpha in {least * Fraction(99, 100), math.ceil(least) - 1} if least else ():
            with pytest.raises(oigsat.InfeasibleError) as refusal:
                oigsat.entropy(rows, alpha=alpha, **options)
            # A worker process must be able to send it back.
            error = pickle.loads(pickle.dumps(refusal.value))
            witness = [tuple(map(int, row)) for row in error.witness]
            assert brute.density(*brute.graph(rows, sample, labels), witness) > alpha


def test_draws_follow_the_posterior_and_the_seed():
    result, rng = oigsat.entropy([*PENDANT, "21"], fractional=True), np.random.default_rng(1)
    assert result.draw_orientation(7) == result.draw_orientation(7)
    drawn = [result.draw_orientation(rng) for _ in range(1500)]
    for edge in drawn[0]:
        for draws in ([o[edge] for o in drawn], [result.draw_prediction(edge, rng) for _ in drawn]):
            shares = {label: count / len(draws) for label, count in Counter(draws).items()}
            assert shares == pytest.approx(result.posterior(edge), abs=0.05)
    assert len({tuple(o.values()) for o in drawn}) == 3 * 3 * 2 * 2 * 2


def test_draws_are_biased_as_the_prior_is_and_never_from_a_later_tier():
    star, pendant = oigsat.entropy("ball:4,1", fractional=True), oigsat.entropy(PENDANT)
    heads = [label for seed in range(300) for label in star.draw_orientation(seed).values()]
    assert heads.count("0") / len(heads) == pytest.approx(4 / 5, abs=0.04)
    assert {pendant.draw_orientation(seed)[None, "0"] for seed in range(50)} == {"0", "1"}
    assert {pendant.draw_prediction([None, 0], seed) for seed in range(50)} == {"0", "1"}


def test_the_posterior_minimizes_the_relative_entropy_regularizer():
    rng = random.Random(0)
    for rows, sample, labels, options in cases(9):
        result = oigsat.entropy(rows, sample=names(sample), fractional=True, **options)
        for key, edge in brute.graph(rows, sample, labels)[1].items():
            posterior = result.posterior(hidden(key))
            least = result.psi({v: posterior[str(v[key[0]])] for v in edge})
            other = softmax([rng.gauss(0, 2) for _ in edge])
            assert result.psi(dict(zip(edge, other, strict=True))) >= least - 1e-12


def test_with_one_tier_the_regularizer_is_the_papers():
    result = oigsat.entropy("cube:2")
    assert result.psi({"00": 0.5, "01": 0.5}, scale=4) == pytest.approx(math.atan(math.log(2)) / 4)


def test_no_time_gives_bounds(command):
    outcome = command("entropy", "ball:6,2", "--fractional", "--time-limit", 0, "--json")
    assert (outcome.status, outcome.json["status"], outcome.json["prior"]) == (3, "unknown", [])
    assert Fraction(outcome.json["lower"]) <= Fraction(18, 11) <= Fraction(outcome.json["upper"])
    with pytest.raises(oigsat.OigsatError, match="time ran out"):
        oigsat.entropy("ball:6,2", time_limit=0).posterior([None, 0, 0, 0, 0, 0])


def test_a_time_limit_among_the_weights_is_not_called_a_failure_to_converge(command, monkeypatch):
    def late(feasible, alpha, deadline):
        object.__setattr__(deadline, "at", 0)
        return find_prior(feasible, alpha, deadline)

    monkeypatch.setattr("oigsat.questions.learners.maximum_entropy.find_prior", late)
    line = "entropy", "ball:6,2", "--fractional", "--time-limit", 1000
    assert command(*line).out.startswith("unknown: the time ran out; the last prior has entropy")
    stopped = command(*line, "--json")
    assert (stopped.status, stopped.json["status"]) == (3, "unknown")
    assert stopped.json["alpha"] == "18/11" and len(stopped.json["prior"]) == 22


def test_a_solver_that_stops_early_says_so(command, monkeypatch):
    monkeypatch.setattr("oigsat.questions.learners.dual._PATIENCE", -1)
    outcome = command("entropy", "ball:6,2", "--fractional")
    assert (outcome.status, outcome.out.split(":")[0]) == (3, "did not converge")
    with pytest.raises(oigsat.EngineError, match="did not converge"):
        oigsat.learner("ball:3,1", "entropy").predict({"x1": 0, "x2": 0}, "x3")


def test_the_command(command, tmp_path):
    found = command("entropy", "ball:2,1", "--fractional", "--json").json
    assert (found["alpha"], found["provenance"]["exactness"]) == ("2/3", "numerical")
    assert found["prior"][0] == {
        "labels": ["0", "0"],
        "tier": 0,
        "log_weight": pytest.approx(math.log(1 / 2)),
        "expected_error": pytest.approx(2 / 3),
    }
    certificate = tmp_path / "no.json"
    refusal = command("entropy", "ball:2,1", "--alpha", "1/2", "--certificate", certificate)
    assert "at least 2/3 on these 3 vertices: (0,0) (0,1) (1,0)" in refusal.error
    assert command("verify", certificate).status == 0
    assert command("entropy", "ball:2,1", "--alpha", "1e400").status == 0
    assert "negative" in command("entropy", "ball:2,1", "--alpha", "-1").error
    assert "whole" in command("entropy", "ball:2,1", "--alpha", "3/2", "--engine", "sat").error


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.posterior([0, 0]), "hidden one is None"),
        (lambda result: result.posterior([None]), "has 2 labels"),
        (lambda result: result.posterior([None, 2]), "--agnostic"),
        (lambda result: result.psi({"00": 0.5}), "sum to 1"),
        (lambda result: result.psi({"22": 1}), "not a vertex"),
        (lambda result: result.psi({"00": 1}, scale=0), "above 0"),
        (lambda result: result.draw_orientation("x"), "--seed"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(oigsat.InputError, match=message):
        call(oigsat.entropy(PENDANT))
