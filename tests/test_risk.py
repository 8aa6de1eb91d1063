"""``risk`` against known values, closed forms and the definition."""

import json
import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from brute_risk import World

import oigsat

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
