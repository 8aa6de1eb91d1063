"""The two checkers give the same verdict on certificates, and on their mutants."""

import copy
import json
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from brute_settings import random_question
from documents import places
from program import ROOT
from test_hall import KINDS, eager_pruning, varied_rows  # noqa: F401
from test_problem import SETTINGS as WORLDS
from test_problem import kinds_in, solved, tiny
from verdicts import verdict

import oigsat
from oigsat import checker
from oigsat.checks.learners import KINDS as LEARNERS

SETTINGS = ("lists", "partial", "both", "numbers", "table")
SCOPES = [{}, {"distinct": True}, {"agnostic": True}, {"agnostic": True, "distinct": True}]
BARE = ("no sample", "largest loss", "label count", "covering", "peeling", "sparse peeling")
LEAVES = [{"type": name} for name in BARE] + [{"type": "symmetry", "index": 0}]
LEAVES += [{"type": name, "dimension": d} for name in ("vc", "halves") for d in range(4)]


def changed(value, rng):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + rng.choice([-1, 1])
    if isinstance(value, list) and value:
        return rng.choice([rng.sample(value, len(value)), value[1:], [*value, value[0]]])
    if isinstance(value, str) and re.fullmatch("[0-9a-z]+", value):
        at = rng.randrange(len(value))
        return value[:at] + rng.choice(["", "0", "1", "2"]) + value[at + 1 :]
    return rng.choice([None, 0, [], {}, "1", 1.0])


def mutate(document, rng):
    """Most mutants keep their form, so that the mathematics has to decide."""
    (statement,), trees = document["statements"], document.get("trees", [])
    claims, match = [statement, *trees], rng.randrange(8)
    if match == 0:
        step = Fraction(rng.choice([-1, -1, 1]), rng.choice([1, 1, 6, 60]))
        statement.pop("lower", None)
        statement["claim"] = "holds"
        for each in claims:
            each["alpha"] = str(max(Fraction(each["alpha"]) + step, 0))
    elif match == 1:
        statement.pop("upper", None)
        statement["claim"] = rng.choice(["fails", "at least"])
        statement["alpha"] = str(Fraction(statement["alpha"]) + rng.choice([-1, 0, 1]))
    elif match == 2:
        row = rng.choice(document["class"]["rows"])
        row[rng.randrange(len(row))] = rng.randrange(len(document["class"]["labels"]))
    elif match == 3:
        key, value = rng.choice([("n", rng.randint(1, 5)), ("list_size", 2), ("fractional", True)])
        for each in (statement["question"], *trees):
            each[key] = value
    elif match == 4 and trees:
        nodes = rng.choice(trees)["nodes"]
        at = rng.choice([i for i, node in enumerate(nodes) if isinstance(node, dict)])
        leaf = rng.choice(LEAVES)
        point = rng.randrange(len(document["class"]["points"]))
        nodes[at : at + 1] = rng.choice([[leaf], [point, leaf, leaf], [point, leaf, nodes[at]]])
        if rng.random() < 0.3:
            nodes[:] = [leaf]
    else:
        holder, key = rng.choice(list(places(rng.choice([document, *claims, *claims]))))
        if rng.random() < 0.1:
            del holder[key]
        else:
            holder[key] = changed(holder[key], rng)


def alone(document, statement):
    """The certificate of one statement."""
    part = copy.deepcopy(document | {"statements": [statement]})
    upper = part["statements"][0].get("upper") or {}
    if upper.get("type") == "tree":
        part["trees"], upper["index"] = [part["trees"][upper["index"]]], 0
    else:
        part.pop("trees", None)
    return part


def small_class(seed):
    return random_question(seed, "table", rows=5 + seed)[0]


def of_samples(path):
    for seed, kind, agnostic in product(range(8), KINDS, (False, True)):
        sample = random.Random(seed).choices(["x1", "x2", "x3"], k=seed % 5) or None
        oigsat.solve(small_class(seed), sample=sample, agnostic=agnostic, certificate=path, **kind)
        yield


def of_trees(path):
    for seed, kind, scope in product(range(10), KINDS, SCOPES):
        rows = varied_rows(seed)
        last = 3 if "agnostic" in scope else rows.shape[1] + 2 * (not scope)
        sizes = "all" if seed == 9 and not scope else sorted({2, last // 2 + 1, last})
        oigsat.hall(rows, sizes, exhaustive=seed == 6, certificate=path, **kind, **scope)
        yield
    for source, kind in product(("intervals:9", "cantor:8", "random:12,2,20,1"), KINDS):
        oigsat.hall(source, 5, certificate=path, **kind)
        yield


def of_settings(path):
    for name, seed, kind, agnostic in product(SETTINGS, range(2), KINDS, (False, True)):
        rows, options = random_question(seed, name, points=4, rows=12 + 20 * seed)
        hypotheses = oigsat.load(rows).with_labels(
            [*options.pop("labels"), *([options["undefined"]] if "undefined" in options else [])]
        )
        if "loss" not in options or "acyclic" not in kind:
            options |= kind | {"agnostic": agnostic, "certificate": path}
            oigsat.solve(hypotheses, sample=["x1", "x2", "x4"], **options)
            yield
            oigsat.hall(hypotheses, 2 if agnostic else 3, **options)
            yield


def of_learners(path):
    tables = sorted((ROOT / "instances/separations").glob("*-below-*.csv"))[::2]
    for source in [*tables, *map(small_class, range(3))]:
        for kind in LEARNERS:
            oigsat.synthesize(
                source, min(len(oigsat.load(source).points), 3), kind, certificate=path
            )
            yield
    for seed, kind in product(range(3), ("optimal", "proper", "erm", "acyclic", "weighted-global")):
        options = {"fractional": LEARNERS[kind].randomizes, "repeats": seed > 0}
        oigsat.synthesize(small_class(seed), 3, kind, certificate=path, **options)
        yield


def of_learners_in_settings(path):
    for seed, setting in enumerate(WORLDS):
        world, n = tiny(setting, seed, most_rows=5)
        for kind in kinds_in(world):
            solved(world, f"1..{n}" if kind.endswith("local") else n, kind, certificate=path)
            yield
        solved(world, n, "all", fractional=True, certificate=path)
        yield


def of_releases(path):
    for stored in sorted((ROOT / "tests/data/stored").rglob("*.json")):
        if not stored.name.startswith(("checkpoint", "extremal")):
            path.write_bytes(stored.read_bytes())
            yield


@pytest.mark.usefixtures("eager_pruning")
@pytest.mark.parametrize(
    ("write", "mutants", "types"),
    [
        (of_trees, 6, "layers,sparse peeling,prefix,covering,fillers,symmetry,no sample,vc"),
        (of_samples, 25, "heads,shares,order,dense set,core"),
        (of_settings, 12, "predictions,distributions,prior,layers,sparse peeling"),
        (of_learners, 12, "preferences,lotteries,psi,every choice,weights,core,clashes"),
        (of_learners_in_settings, 4, "preferences,lotteries,psi,every choice,weights,core"),
        (of_releases, 30, "every sample,packed,peeling,hollow"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_checkers_agree(write, mutants, types, tmp_path):
    path, rng = tmp_path / "c.json", random.Random(write.__name__)
    verdicts, verified = Counter(), set()
    for _ in write(path):
        document = json.loads(path.read_text())
        for statement in document["statements"]:
            original = alone(document, statement)
            status = verdict(original, path)
            assert status in (0, 3)
            if status == 0:
                verified.update(re.findall(r'"type": "([^"]*)"', json.dumps(original)))
            for version in range(1, checker.VERSION + 1) if status == 0 else ():
                verdicts[verdict(original | {"version": version}, path)] += 1
            for _ in range(mutants * (status == 0)):
                mutate(mutant := copy.deepcopy(original), rng)
                verdicts[verdict(mutant, path)] += 1
    assert verified >= set(types.split(","))
    assert verdicts[0] > 100 and verdicts[1] > 500
