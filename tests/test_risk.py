"""``risk`` against known values, closed forms and the definition."""

import json
import random
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from brute_risk import World

import oigsat
from oigsat import checker
from oigsat.checks import rankings
from oigsat.questions.risk import exclusion, ranked
from oigsat.questions.risk.contests import Contest, Decision
from oigsat.questions.risk.sweep import Search
from oigsat.solvers import blocks
from oigsat.support.deadline import NEVER

KNOWN = json.loads((Path(__file__).parent / "data/risk/known.json").read_text())
SETTINGS = {
    "plain": {},
    "agnostic": {"agnostic": True},
    "lists": {"list_size": 2},
    "marks": {"undefined": "*"},
    "loss": {"loss": "absolute"},
    "agnostic lists with marks": {"agnostic": True, "list_size": 2, "undefined": "*"},
    "agnostic loss": {"agnostic": True, "loss": "absolute"},
}


def random_world(seed, setting, rows=4, points=3, one_marginal=False):
    """Some rows, and tasks for them."""
    rng, mark = random.Random(seed), setting.get("undefined", "")
    while True:
        words = sorted(map("".join, rng.sample(list(product("012" + mark, repeat=points)), rows)))
        if set("".join(words)) == set("012" + mark) and sum("*" not in w for w in words) > 1:
            break
    marginal, tasks = [rng.randint(1, 3) for _ in range(points)], []
    for word in words:
        if setting.get("agnostic"):
            examples = rng.sample(list(product(range(points), "012")), 3)
            tasks.append({example: rng.randint(1, 3) for example in examples})
        elif "*" not in word or not one_marginal:
            weights = marginal if one_marginal else [rng.randint(1, 3) for _ in word]
            tasks.append(
                {e: w for e, w in zip(enumerate(word), weights, strict=True) if e[1] != "*"}
            )
    return words, list(filter(None, tasks))


def listed(tasks):
    return [{"distribution": [[f"x{x + 1}", y, w] for (x, y), w in t.items()]} for t in tasks]


def compare(tmp_path, words, tasks, m, names, **options):
    path = tmp_path / "c.json"
    result = oigsat.risk(words, m, names, tasks=listed(tasks), certificate=path, **options)
    world = World(words, tasks, m, **options)
    for row in result.results:
        expected = world.value(row.name)
        assert row.risk == (
            pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected
        ), row
    statements = json.loads(path.read_text())["statements"]
    assert [(s["at_least"], s["at_most"]) for s in statements] == [
        (str(r.risk),) * 2 for r in result.results
    ]
    return result


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: ",".join(case["rows"]))
def test_known_values(case):
    asked = {"hypotheses": case["rows"], "m": case["m"], "marginal": case["weights"]}
    result = oigsat.risk(asked.pop("hypotheses"), learner="worst-erm,first-fit,optimal", **asked)
    worst, first, optimal = (row.risk for row in result.results)
    assert (str(worst), str(first)) == (case["worst-erm"], case["first fit"])
    assert optimal == pytest.approx(case["optimal"], abs=1e-9)
    tail = oigsat.risk(case["rows"], learner="worst-erm", above="1/4", **asked)
    assert str(tail.risk) == case["worst-erm, chance of error above 1/4"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", SETTINGS)
def test_given_and_randomized_learners_match_the_definition(tmp_path, name, seed):
    setting = SETTINGS[name]
    words, tasks = random_world(seed, setting, one_marginal=seed % 2 == 0)
    names = ["first-fit", "worst-erm", "optimal", "proper", "erm"]
    for m, mean, above in ((2, False, None), (1, True, None), (2, seed % 2 == 1, Fraction(1, 4))):
        compare(tmp_path, words, tasks, m, names, mean=mean, above=above, **setting)
        if "list_size" not in setting:
            compare(tmp_path, words, tasks, m + 2, "majority", mean=mean, above=above, **setting)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", SETTINGS)
def test_orders_and_weights_match_the_definition(tmp_path, name, seed):
    setting, mean = SETTINGS[name], seed % 2 == 0
    words, tasks = random_world(seed, setting, points=2, one_marginal=seed % 4 == 1)
    compare(tmp_path, words, tasks, 2, "global,local", mean=mean, **setting)
    words, tasks = random_world(seed, setting, rows=3, points=2)
    compare(tmp_path, words, tasks, 1, "weighted-global,weighted-local", mean=mean, **setting)


def test_a_curve_follows_its_closed_form(kernel_mode):
    """On the cube, first fit errs at the unseen ones of the target, and no learner on half."""
    weights = [Fraction(w, 7) for w in (1, 2, 4)]
    result = oigsat.risk("cube:3", [0, 1, 9, 60], "first-fit,worst-erm,optimal", marginal="1,2,4")
    for row in result.results:
        unseen = sum(p * (1 - p) ** row.m for p in weights)
        assert row.risk == (unseen / 2 if row.name == "optimal" else unseen)


@pytest.mark.parametrize("m", [3, 25])
def test_a_game_in_blocks_has_the_value_of_the_whole_lp(m, monkeypatch, tmp_path):
    asked = {"marginal": [1, 2, 3, 4, 5], "certificate": tmp_path / "c.json"}
    monkeypatch.setattr(blocks, "_OPTIONS_PER_ROW", 0)
    in_blocks = oigsat.risk("random:5,2,9,1", m, **asked).risk
    monkeypatch.setattr(blocks, "_OPTIONS_PER_ROW", 10**6)
    assert in_blocks is not None and in_blocks == oigsat.risk("random:5,2,9,1", m, **asked).risk


@pytest.mark.parametrize("options", [{}, {"mean": True}, {"above": "1/5"}], ids=str)
def test_bounds_hold_the_value_where_the_chain_is_too_large(options, monkeypatch):
    asked = "random:7,2,14,3", [2, 6, 30], "first-fit,worst-erm,erm"
    options |= {"marginal": [1, 1, 2, 2, 3, 1, 1]}
    exact = {(row.name, row.m): row.risk for row in oigsat.risk(*asked, **options).results}
    monkeypatch.setattr(exclusion, "_FIRST_TERMS", 2)
    monkeypatch.setattr(exclusion, "_CELLS_PER_TERM", 2000)
    with oigsat.limits(max_graph_size=5000):
        with pytest.raises(oigsat.LimitError, match="--time-limit"):
            oigsat.risk(*asked, **options)
        rough = oigsat.risk(*asked, time_limit=1000, **options)
    assert rough.status == "unknown"
    for row in rough.results:
        assert row.lower <= exact[row.name, row.m] <= row.upper
        assert row.lower > 0 or "above" in options


@pytest.mark.parametrize("case", KNOWN[:3], ids=lambda case: ",".join(case["rows"]))
def test_known_intervals(case):
    result, (least, most) = oigsat.risk(case["rows"], case["m"]), case["optimal, any marginal"]
    assert result.status == "within tolerance" and result.upper - result.lower <= 1e-4
    assert least <= result.upper and result.lower <= most


@pytest.mark.parametrize(
    ("source", "m", "value", "rate"),
    [("cube:2", 1, "1/4", "1/2"), ("cube:2", 2, "1/8", "1/6"), ("ball:2,1", 1, "1/6", "1/3")],
)
def test_closed_forms_over_every_marginal(source, m, value, rate):
    row = oigsat.risk(source, m, tolerance="1e-6").row()
    assert row.lower <= Fraction(value) <= row.upper <= row.lower + Fraction(1, 10**6)
    assert row.transductive == Fraction(rate)


@pytest.mark.parametrize("name", ["plain", "agnostic", "lists", "marks", "loss"])
def test_an_interval_holds_the_worst_of_a_grid_and_is_met_by_its_tasks(tmp_path, name):
    setting, m = SETTINGS[name], 2
    words = ["00", "01", "11"] if name == "agnostic" else random_world(3, setting, points=2)[0]
    supports = [[e for e in enumerate(word) if e[1] != "*"] for word in words]
    if name == "agnostic":
        supports = [list(product(range(2), "01"))]
    grid = [
        {example: w for example, w in zip(own, weights, strict=True) if w}
        for own in supports
        for weights in product(range(6), repeat=len(own))
        if sum(weights) == 5
    ]
    names = ["first-fit", "worst-erm", "optimal", "erm"] + ([] if name == "lists" else ["majority"])
    path = tmp_path / "c.json"
    for row in oigsat.risk(words, m, names, tolerance="1/200", certificate=path, **setting).results:
        assert row.status != "unknown"
        assert World(words, grid, m, **setting).value(row.name) <= row.upper + Fraction(1, 10**9)
        tasks = [
            {(int(x[1:]) - 1, y): p for (x, y), p in task.distribution.items()}
            for task in row.hardest
        ]
        assert World(words, tasks, m, **setting).value(row.name) >= row.lower - Fraction(1, 10**9)


def replayed(learner, words, tasks, m):
    """The worst risk of a learner's own predictions."""
    world = World(words, tasks, m)
    return max(
        sum(
            chance * p * (1 - learner.predict_proba(named, f"x{x + 1}").get(y, 0))
            for train, chance in world.draws(task)
            for named in [[(f"x{point + 1}", label) for point, label in train]]
            for (x, y), p in task.items()
        )
        for task in world.tasks
    )


@pytest.mark.parametrize("kind", ["optimal", "proper", "erm", "local", "weighted-global"])
def test_the_best_learner_comes_back_and_is_stored(kind, tmp_path):
    (words, tasks), path = random_world(4, {}, one_marginal=kind != "erm"), tmp_path / "c.json"
    result = oigsat.risk(words, "1..2", kind, tasks=listed(tasks), certificate=path)
    stored = oigsat.learner_from_certificate(path)
    for row in result.results:
        assert replayed(row.learner, words, tasks, row.m) == row.risk
        assert oigsat.risk(words, row.m, stored, tasks=listed(tasks)).risk == row.risk


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("one-inclusion", "optimal", {}),
        ("one-inclusion-fractional", "optimal", {"fractional": True}),
        ("one-inclusion-acyclic", "acyclic", {}),
    ],
)
def test_the_learners_of_predict(name, kind, options, tmp_path):
    words, tasks = random_world(1, {})
    expected = replayed(oigsat.learner(words, kind, **options), words, tasks, 3)
    assert oigsat.risk(words, 3, name, tasks=listed(tasks)).risk == expected
    certified = oigsat.risk(words, 3, name, tasks=listed(tasks), certificate=tmp_path / "c.json")
    assert certified.risk == expected


@pytest.mark.parametrize("options", [{}, {"agnostic": True}, {"list_size": 2}], ids=str)
def test_a_one_inclusion_learner_keeps_the_transductive_rate(options, tmp_path):
    source = "cube:2,3" if "list_size" in options else "ball:2,1"
    options |= {"tolerance": "1/50", "certificate": tmp_path / "c.json"}
    row = oigsat.risk(source, 1, "one-inclusion-fractional", **options).row()
    assert 0 < row.lower <= row.upper <= row.transductive


def test_a_function_is_asked_about_every_order():
    def last_label(train, at):
        return train[-1][1]

    words, tasks = random_world(2, {})
    expected = World(words, tasks, 3).risk(lambda train: [[{train[-1][1]}] * 3])
    assert oigsat.risk(words, 3, last_label, tasks=listed(tasks)).risk == expected


@pytest.mark.parametrize("soft", [False, True])
def test_a_given_psi(soft, tmp_path):
    words, tasks = random_world(5, {})
    psi = dict(zip(words, map(Fraction, ("7/5", "0", "3/4", "1/7")), strict=True))
    world, scale = World(words, tasks, 2), 2 if soft else Fraction(1, 2)
    scaled = {word: value * scale for word, value in psi.items()}
    expected = world.risk(lambda train: world.ranked(train, lambda _: scaled))
    asked = {"tasks": listed(tasks), "soft": soft, "certificate": tmp_path / "c.json"}
    assert oigsat.risk(words, 2, psi, **asked).risk == expected


def test_floats_give_a_numerical_answer():
    result = oigsat.risk("cube:1", 0, lambda train, at: {"0": 0.25, "1": 0.75}, marginal="uniform")
    assert (result.status, result.to_json()["results"][0]["risk"]) == ("numerical", 0.75)


@pytest.mark.parametrize("kind", ["local", "weighted-local"])
def test_alike_points_are_searched_once(kind, tmp_path, monkeypatch):
    edges, path = oigsat.load("tripartite:1"), tmp_path / "c.json"
    tasks = [
        {"target": name, "marginal": [int(head == end) for head in edges.row(edge)]}
        for name, edge in edges.names.items()
        for end in name.split("-")
    ]
    value = oigsat.risk(edges, 2, kind, tasks=tasks, mean=True, certificate=path).risk
    parts = json.loads(path.read_text())["statements"][0]["lower"]["parts"]
    assert sum(isinstance(part, str) for part in parts) == 2
    monkeypatch.setattr(ranked, "alike_points", lambda *_: {})
    assert 0 < value == oigsat.risk(edges, 2, kind, tasks=tasks, mean=True).risk


@pytest.mark.parametrize("options", [{}, {"above": "1/4"}], ids=str)
def test_the_sample_complexity_is_where_the_curve_stays_down(options):
    asked = {"marginal": [1, 2, 5], "learner": "first-fit,worst-erm,majority,proper", **options}
    curves = oigsat.risk("random:3,2,5,2", "0..30", **asked).results
    for found in oigsat.risk("random:3,2,5,2", epsilon="1/20", **asked).sample_complexity:
        above = [row.m for row in curves if row.name == found.name and row.risk > Fraction(1, 20)]
        assert found.value == max(above) + 1 < 30


def test_a_function_has_only_a_lower_bound_on_its_sample_complexity():
    result = oigsat.risk("cube:1", "1..2", lambda *_: "0", marginal="uniform", epsilon="1/2")
    assert result.to_json()["sample_complexity"][0] == {
        "learner": "lambda",
        "lower": 3,
        "upper": None,
        "value": None,
    }


@pytest.mark.parametrize("seed", range(4))
def test_a_sweep_misses_no_psi(seed):
    """Random decisions, with more hypotheses and larger lags than small classes give."""
    rng, count, decisions = np.random.default_rng(seed), 5, 14
    lags, offers = (
        rng.integers(3, size=(decisions, count)),
        rng.integers(2, size=(decisions, count)),
    )
    lags, offers[:, :2] = lags - lags.min(axis=1, keepdims=True), [0, 1]
    costs = np.column_stack((np.zeros(decisions, int), rng.integers(1, 30, decisions)))
    costs = rng.permuted(costs, axis=1)
    levels = np.array([each for each in product(range(4), repeat=count) if min(each) == 0])
    every = (levels[:, None] * count + list(permutations(range(count)))).reshape(-1, count)
    least = sum(
        own[offer[(every + lag * count).argmin(axis=1)]]
        for lag, offer, own in zip(lags, offers, costs, strict=True)
    ).min()

    rows = list(zip(lags.tolist(), offers.tolist(), costs[:, :, None].tolist(), strict=True))
    own = [
        Decision([*range(count)], lag, by, list(map(tuple, paid)), (0,)) for lag, by, paid in rows
    ]
    search = Search([contest := Contest((), own, (0,), count, 1, is_soft=True)], (0,), NEVER)
    search.go_on(10**6, NEVER)
    assert (search.lower, contest.regrets(search.rankings[0])) == (least, (least,))

    stored = Counter(
        tuple(
            (tuple(paid[y]), tuple((h, lag[h]) for h in range(count) if by[h] == y)) for y in (0, 1)
        )
        for lag, by, paid in rows
    )
    question = SimpleNamespace(setting=SimpleNamespace(size=1), kind="weighted-local")
    with checker.Work():
        sweeps = [rankings.Sweep(question, stored)]
        assert rankings.always_reaches(sweeps, (0,), least)
        assert not rankings.always_reaches(sweeps, (0,), least + 1)
