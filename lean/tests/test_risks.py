"""The risk on listed tasks: both checkers accept the same learners, priors and bounds."""

import copy
import json
import random
from collections import Counter
from fractions import Fraction

import pytest
from program import ROOT, run
from test_risk import SETTINGS, listed, random_world
from verdicts import verdict

import oigsat

STORED = sorted(
    set((ROOT / "tests/data/risk").glob("*.json")) - {ROOT / "tests/data/risk/known.json"}
)
UNPROVED = {"any": "a risk over every distribution", "fixed-learners": "the risk of a given rule"}
PICKING = "optimal,proper,erm,first-fit,worst-erm"
SCORING = "global,local,weighted-global,weighted-local"
TINY = Fraction(1, 10**12)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_stored_risk_is_verified_or_its_rule_is_named(path):
    done = run(path)
    assert done.returncode == (3 if path.stem in UNPROVED else 0)
    assert UNPROVED.get(path.stem, "verified:") in done.stdout.splitlines()[0]


def altered(statement, rng):
    """The same evidence for other tasks, or other evidence. Its bound may still hold."""
    statement = copy.deepcopy(statement)
    question, lower, upper = (statement[key] for key in ("question", "lower", "upper"))
    change, entries = rng.randrange(4), [e for e in upper.get("table", []) if len(e[-1]) > 1]
    if change == 0 and "weights" in lower:
        lower["weights"][rng.randrange(len(lower["weights"]))] += rng.randint(1, 9)
    elif change == 1 and entries:
        rng.shuffle(rng.choice(entries)[-1])
    elif change == 2:
        question["m"] += rng.choice([-1, 1])
    else:
        rng.choice(rng.choice(question["tasks"]))[2] += 1
    # Lean searches the rankings by itself, so it needs no parts and may prove more.
    sides = [("lower", "at_least")] + ([] if "parts" in lower else [("upper", "at_most")])
    for key in rng.choice(sides):
        del statement[key]
    return statement


@pytest.mark.parametrize("setting", SETTINGS)
def test_bounds_on_a_risk(setting, tmp_path):
    path, rng, verdicts, options = (
        tmp_path / "c.json",
        random.Random(setting),
        Counter(),
        SETTINGS[setting],
    )
    kinds = PICKING if "list_size" in options else f"{PICKING},majority"
    for seed, more in enumerate([{}, {"mean": True}, {"above": "1/4"}]):
        words, tasks = random_world(seed, options, one_marginal=seed == 1)
        names = kinds if "above" in more else f"{kinds},{SCORING}"
        oigsat.risk(words, 2, names, tasks=listed(tasks), certificate=path, **options, **more)
        document = json.loads(path.read_text())
        assert verdict(document, path) == 0
        for statement in document["statements"]:
            for key, change in ("at_least", TINY), ("at_most", -TINY):
                beyond = statement | {key: str(Fraction(statement[key]) + change)}
                assert verdict(document | {"statements": [beyond]}, path) == 1
            verdicts[verdict(document | {"statements": [altered(statement, rng)]}, path)] += 1
    assert verdicts.keys() == {0, 1}
