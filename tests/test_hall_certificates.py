"""Search trees: the checker accepts ours, and none that would prove something false."""

import copy
import json
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from documents import claim_is_true, places
from test_hall import KINDS, eager_pruning, enumerated, shuffled, varied_rows  # noqa: F401

import oigsat
from oigsat import checker
from oigsat.checks.twins import prefixes

SCOPES = [{}, {"distinct": True}, {"agnostic": True}, {"agnostic": True, "distinct": True}]
pytestmark = pytest.mark.usefixtures("eager_pruning")


@pytest.fixture
def certified(tmp_path):
    def make(source, n, **options):
        table = oigsat.hall(source, n, certificate=tmp_path / "c.json", **options)
        return table, json.loads((tmp_path / "c.json").read_text())

    return make


def leaf_types(document):
    return {n["type"] for tree in document["trees"] for n in tree["nodes"] if isinstance(n, dict)}


def true_value(document, statement):
    question, stored = statement["question"], document["class"]
    hypotheses = oigsat.load(stored["rows"]).with_labels(range(len(stored["labels"])))
    options = {key: question[key] for key in ("distinct", "agnostic", "fractional", "acyclic")}
    sizes = range(1, question["n"] + 1) if question.get("up_to") else [question["n"]]
    return max(enumerated(hypotheses, n, **options) for n in sizes)


def test_every_value_is_certified_exactly(certified):
    types = set()
    for seed, kind, scope in product(range(10), KINDS, SCOPES):
        rows = varied_rows(seed)
        last = 3 if "agnostic" in scope else rows.shape[1] + 2 * (not scope)
        table, document = certified(rows, range(1, last + 1), exhaustive=seed == 6, **kind, **scope)
        for row, claim in zip(table.results, checker.check(document)[1:], strict=True):
            assert f"n = {row.n} is exactly {row.alpha}" in claim
        assert checker.check(document, plain=True) == checker.check(document)
        types |= leaf_types(document)
    assert types >= {
        "packed",
        "order",
        "peeling",
        "covering",
        "label count",
        "no sample",
        "fillers",
        "symmetry",
    }


def test_the_verdict_names_its_theorems(certified):
    for source, options, theorem in (
        ("intervals:12", {"fractional": True}, "VC bound"),
        ("random:12,2,20,1", {}, "compression bound"),
        ("random:12,2,12,1", {"acyclic": True}, "peeling"),
        ("random:12,2,6,1", {"agnostic": True}, "covering bound"),
        ("random:12,2,6,1", {}, "duplicate points"),
        ("random:12,2,20,1", {}, "one filler"),
        ("cantor:8", {"fractional": True}, "symmetries"),
    ):
        assert theorem in checker.check(certified(source, 6, **options)[1])[1]


def test_one_tree_serves_many_sizes(certified):
    _, document = certified(np.random.default_rng(1).random((60, 20)) < 0.1, "6..40")
    assert len(document["trees"]) <= 3
    assert all("is exactly 2" in claim for claim in checker.check(document)[1:])


def test_the_largest_value_and_its_least_size(certified):
    claims = checker.check(certified("cube:2,3", "all")[1])[1:]
    ends = ["at n = 2 is exactly 2", "for all n is exactly 2", "for n <= 1 is exactly 1"]
    assert [end in claim for end, claim in zip(ends, claims, strict=True)] == [True] * 3


def test_a_tree_with_a_branch_removed_is_refused(certified):
    _, document = certified("random:8,2,20,1", 4, fractional=True)
    nodes = document["trees"][0]["nodes"]
    for first in range(len(nodes)):
        end, missing = first, 1
        while missing:
            end, missing = end + 1, missing + (1 if isinstance(nodes[end], int) else -1)
        document["trees"][0]["nodes"] = nodes[:first] + nodes[end:]
        with pytest.raises(checker.Invalid):
            checker.check(document)
    assert len(nodes) > 20


def test_a_false_symmetry_or_dimension_is_refused(certified):
    _, document = certified(shuffled("cantor:6"), 3, fractional=True)
    order = document["trees"][0]["symmetries"][0]
    order[:2] = order[1::-1]
    with pytest.raises(checker.Invalid, match="does not keep the class"):
        checker.check(document)
    _, document = certified("intervals:9", 5, fractional=True)
    document["trees"][0]["nodes"][0]["dimension"] = 1
    with pytest.raises(checker.Invalid, match="does not bound"):
        checker.check(document)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("scope", SCOPES, ids=str)
def test_no_change_proves_a_false_bound(certified, kind, scope):
    """The class, the claim and the tree are changed at random; what is accepted must be true."""
    rng, refused = random.Random(0), 0
    for seed in range(8):
        rows = varied_rows(seed)[:14, :5]
        n = 2 + seed % 2 if scope else 2 + seed % 4
        _, original = certified(rows, n, **kind, **scope)
        (statement,) = original["statements"]
        del statement["lower"]
        statement["claim"] = "holds"
        for _ in range(60):
            document = copy.deepcopy(original)
            (statement,), (tree,), stored = (
                document["statements"],
                document["trees"],
                document["class"],
            )
            question, way = statement["question"], rng.randrange(4)
            if way == 0:
                stored["rows"].append(
                    [rng.randrange(len(stored["labels"])) for _ in stored["points"]]
                )
            elif way == 1:
                question["n"] = rng.randint(1, 3 if scope else 6)
                question["distinct"] = rng.random() < 0.3
                tree["n"] = rng.choice([tree["n"], question["n"]])
            else:
                less = max(
                    Fraction(tree["alpha"]) - Fraction(1, 50 if "fractional" in kind else 1), 0
                )
                statement["alpha"] = tree["alpha"] = str(less)
            for _ in range(rng.randrange(3)):
                holder, key = rng.choice(list(places(tree)))
                leaves = [
                    {"type": name} for name in ("no sample", "peeling", "covering", "label count")
                ]
                others = [{"type": "symmetry", "index": 0}, {"type": "fillers", "orientations": []}]
                holder[key] = rng.choice(
                    [0, 1, 2, True, "up to", "distinct", "repeats", *leaves, *others]
                )
            try:
                checker.check(document)
            except checker.Invalid:
                refused += 1
            else:
                assert claim_is_true(statement, true_value(document, statement)), document
    assert refused > 100


def test_a_huge_agnostic_tree_is_refused_at_once(certified):
    _, document = certified("random:12,2,6,1", 6, agnostic=True)
    document["trees"][0]["n"] = 500
    with pytest.raises(checker.Refused, match="n = 64"):
        checker.check(document)


def test_verify_has_a_time_limit(certified, tmp_path, command):
    certified("random:8,2,20,1", 4)
    outcome = command("verify", tmp_path / "c.json", "--time-limit=0", "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "unknown")
    work = []
    assert oigsat.verify(tmp_path / "c.json", progress=work.append) and work == sorted(work) != []


def test_the_checker_s_numbers_stay_small_on_many_points():
    columns = [(0, 1, 1)] * 1000
    assert max(map(max, prefixes(columns))) < 3**17
