"""Maximum entropy with lists and partial classes, against a program over all lists."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from brute_settings import Sample, random_question
from scipy.linalg import orth
from scipy.optimize import linprog, minimize
from scipy.special import entr, softmax

import oigsat
from oigsat.questions.learners.conditional_poisson import ConditionalPoisson


def over_all_lists(sample, alpha):
    """The primal, with a variable for each list of each edge: its entropy, and their chances."""
    size = sample.list_size
    edges = {edge: members for edge, members in sample.edges.items() if len(members) > size}
    lists = [(edge, some) for edge in edges for some in combinations(edges[edge], size)]
    if not lists:
        return 0, {}
    sums = np.array([[edge == own for own, _ in lists] for edge in edges], float)
    losses = np.array(
        [[v in edges[edge] and v not in some for edge, some in lists] for v in sample.credit], float
    )
    allowed = np.array([float(alpha) + credit for credit in sample.credit.values()])
    # The mean of these solutions has every list, and every slack, that any solution has.
    aims = np.vstack((-np.eye(len(lists)), losses))
    inner = np.mean([linprog(c, losses, allowed, sums, np.ones(len(sums))).x for c in aims], axis=0)
    used, tight = inner > 1e-9, losses @ inner > allowed - 1e-9
    fixed = orth(np.vstack((sums, losses[tight]))[:, used].T).T
    loose, room = losses[~tight][:, used], allowed[~tight]
    best = minimize(
        lambda p: (-entr(p).sum(), np.log(p) + 1),
        inner[used],
        jac=True,
        method="SLSQP",
        bounds=[(1e-12, None)] * used.sum(),
        constraints=[
            {"type": "eq", "fun": lambda p: fixed @ (p - inner[used]), "jac": lambda _: fixed},
            {"type": "ineq", "fun": lambda p: room - loose @ p, "jac": lambda _: -loose},
        ],
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    chances = np.zeros(len(lists))
    chances[used] = best.x
    return -best.fun, dict(zip(lists, chances, strict=True))


def compare_with_the_primal(rows, options, **bound):
    result, sample = oigsat.entropy(rows, **options, **bound), Sample(rows, **options)
    entropy, chances = over_all_lists(sample, result.alpha)
    assert (result.status, result.entropy) == ("converged", pytest.approx(entropy, abs=1e-5))
    for edge, members in sample.edges.items():
        own = {some: chance for (at, some), chance in chances.items() if at == edge}
        own = own or {tuple(members): 1}
        for v in members:
            found = result.posterior(edge)[v[edge.index(None)]]
            expected = sum(chance for some, chance in own.items() if v in some)
            assert found == pytest.approx(expected, abs=1e-4)
            # The tiers are exact, so what is impossible or certain is exactly that.
            assert (found == 0) == (expected == 0)
            assert (found == 1) == all(v in some for some in own if own[some])
    for v, weight in result.prior().items():
        edges = [edge for edge, members in sample.edges.items() if v in members]
        lost = sum(1 - result.posterior(edge)[v[edge.index(None)]] for edge in edges)
        assert weight.expected_error == pytest.approx(lost - sample.credit[v], abs=1e-9)
    return result


@pytest.mark.parametrize("fractional", [False, True])
@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("kind", ["lists", "partial", "both"])
def test_small_graphs_match_the_program_over_all_lists(kind, agnostic, fractional):
    for seed in range(5):
        rows, options = random_question(seed, kind, points=2, rows=3 if agnostic else 16)
        compare_with_the_primal(rows, options | {"agnostic": agnostic}, fractional=fractional)


def test_a_list_takes_a_whole_tier_and_draws_the_rest_from_the_next():
    square = [(a, b, "0") for a in "01234" for b in "01234"]
    rows = [*square, ("0", "0", "1"), ("0", "0", "2"), ("5", "0", "0")]
    options = {"labels": list("012345"), "list_size": 2}
    result = compare_with_the_primal(rows, options, fractional=True)
    assert result.alpha == Fraction(6, 5)
    assert {row for row, weight in result.prior().items() if weight.tier == 0} == set(square)
    assert result.posterior([0, 0, None]) == pytest.approx({"0": 1, "1": 1 / 2, "2": 1 / 2})
    assert result.posterior([None, 0, 0])["5"] == 0


def test_many_tiers_match_the_program_over_all_lists():
    tiers = []
    for seed in range(8):
        rows = list(map(oigsat.load(f"random:3,4,24,{seed}").row, range(24)))
        result = compare_with_the_primal(rows, {"labels": "0123", "list_size": 2}, fractional=True)
        tiers.append(max(weight.tier for weight in result.prior().values()) + 1)
    assert max(tiers) > 1


def test_the_sets_of_an_edge_against_all_of_them():
    log_weight = np.random.default_rng(0).normal(size=6) * [1, 1, 1, 1, 1, 800]
    for count in range(1, 6):
        sets = np.array([np.isin(range(6), some) for some in combinations(range(6), count)])
        chance, found = softmax(sets @ log_weight), ConditionalPoisson(log_weight[None], count)
        assert found.chances()[0] == pytest.approx(chance @ sets)
        assert found.entropy() == pytest.approx(entr(chance).sum(), abs=1e-9)
        covariance = np.cov(sets.T, aweights=chance, ddof=0)[np.tril_indices(6, -1)]
        assert found.repulsions()[0] == pytest.approx(-covariance, abs=1e-12)


def test_every_way_of_drawing_gives_every_list():
    """Laying four equal chances end to end would never put neighbours on one list."""
    result = oigsat.entropy("cube:1,4", list_size=2)
    learner = oigsat.learner("cube:1,4", "entropy", list_size=2)
    assert result.entropy == pytest.approx(math.log(6))
    for draw in (
        lambda seed: result.draw_prediction([None], seed),
        lambda seed: result.draw_orientation(seed)[None,],
        lambda seed: learner.predict({}, "x1", seed=seed),
    ):
        counts = Counter(map(draw, range(300)))
        assert set(counts) == set(combinations("0123", 2)) and max(counts.values()) < 75
        assert draw(5) == draw(5)


@pytest.mark.parametrize("kind", ["lists", "partial", "both"])
def test_the_learner_the_certificate_and_every_engine_have_the_same_prior(kind, tmp_path):
    rows, options = random_question(1, kind, points=3, rows=60)
    result = oigsat.entropy(rows, **options, certificate=tmp_path / "c.json")
    assert f"exactly {result.alpha}" in str(oigsat.verify(tmp_path / "c.json"))
    by_sat = oigsat.entropy(rows, **options, engine="sat").prior()
    assert np.allclose(list(by_sat.values()), list(result.prior().values()), atol=1e-6)
    learner = oigsat.learner(rows, "entropy", **options)
    for edge in Sample(rows, **options).edges:
        train = {f"x{i + 1}": label for i, label in enumerate(edge) if label is not None}
        expected = {label: p for label, p in result.posterior(edge).items() if p}
        found = learner.predict_proba(train, f"x{edge.index(None) + 1}")
        assert found == pytest.approx(expected, abs=1e-6)


def test_a_sample_on_which_no_hypothesis_is_defined():
    rows = [["0", "*"], ["*", "1"]]
    empty = oigsat.entropy(rows, undefined="*")
    assert (empty.status, empty.entropy, empty.prior()) == ("converged", 0, {})
    assert "tiers: 0" in str(empty) and empty.draw_orientation() == {}
    # Every credit is positive here, so every vertex can do better than α = 0.
    options = {"undefined": "*", "agnostic": True, "labels": ["0", "1"]}
    compare_with_the_primal([["0", "*", "*"]], options, fractional=True)
    compare_with_the_primal([["0", "*"], ["1", "*"]], options, fractional=True)


def test_lists_have_no_regularizer_on_vertices():
    with pytest.raises(oigsat.InputError, match="a list is no vertex"):
        oigsat.entropy("cube:1,4", list_size=2).psi({("0",): 1})
