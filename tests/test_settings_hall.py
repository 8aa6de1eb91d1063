"""The Hall complexity with lists, undefined cells and losses, against every multiset."""

import json
import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import brute
import pytest
from brute_settings import Sample, random_question
from documents import claim_is_true, damage_evidence

import oigsat
from oigsat.engine.choice import Engine
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import search
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.run import Run

CASES = json.loads((Path(__file__).parent / "data" / "settings.json").read_text())
KINDS = ("lists", "partial", "both", "numbers", "table")
FLOWING = KINDS[:3]


@pytest.fixture
def engine():
    """One SAT process for all the samples of a test."""
    with Engine(Run()) as shared:
        yield shared


def values(table):
    return [row.alpha for row in table.results]


def proved(path):
    verification = oigsat.verify(path)
    assert verification and all("is exactly" in claim for claim in verification.claims[1:])
    return [Fraction(each["alpha"]) for each in json.loads(path.read_text())["statements"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["options"][1])
def test_the_known_values(case, command, tmp_path):
    source, path = tmp_path / "class.json", tmp_path / "certificate.json"
    source.write_text(json.dumps(case["rows"]))
    for optimum, engine in (("integer", "auto"), ("integer", "all"), ("fractional", "all")):
        flags = *case["options"], *["--fractional"] * (optimum == "fractional"), "--engine", engine
        found = command("hall", source, "-n", "1..4", *flags, "--certificate", path, "--json").json
        assert [row["alpha"] for row in found["results"]] == case[optimum]["hall"]
        assert list(map(str, proved(path))) == case[optimum]["hall"]


def test_a_mark_is_no_label():
    rows, options = ["000", "001", "010", "11*", "1*1"], {"n": "1..3", "fractional": True}
    assert list(map(str, values(oigsat.hall(rows, **options)))) == ["2/3", "4/5", "2/3"]
    found = oigsat.hall(rows, undefined="*", **options)
    assert list(map(str, values(found))) == ["1/2", "2/3", "2/3"]


def with_look_alikes(seed, kind, agnostic):
    """Among the points are a copy of another, and one that only splits the rows as another does."""
    rows, options = random_question(seed, kind, 2 if agnostic else 3, 4 if agnostic else 16)
    cells = sorted({*options["labels"], *(row[0] for row in rows)})
    renamed = dict(zip(cells, [*cells[1:], cells[0]], strict=True))
    return [(renamed[row[0]], *row, *row[-1:] * (seed % 2)) for row in rows], options


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_no_pruning_misses_a_sample(kind, agnostic, tmp_path, monkeypatch, engine):
    monkeypatch.setattr(search, "WORTHWHILE", 0)
    path, sizes = tmp_path / "certificate.json", range(1, 4 if agnostic else 5 + (kind in FLOWING))
    optima = [{"fractional": True}, {}, *[{"acyclic": True}] * (kind in FLOWING)]
    for seed in range(6) if kind in FLOWING else [[0, 3], [1, 4]][kind == "table"]:
        rows, options = with_look_alikes(seed, kind, agnostic)
        options |= optima[seed % len(optima)] | {"agnostic": agnostic}
        setting = Setting.of(options)
        hypotheses, points, distinct = setting.load(rows), len(rows[0]), seed in (3, 4)

        def least(sample, hypotheses=hypotheses, setting=setting):
            graph = build_graph(hypotheses, sample, setting)
            return engine.answer(SampleQuestion(graph, setting)).lower

        wanted = sizes[:points] if distinct else sizes
        expected = [max(map(least, brute.samples(points, n, distinct))) for n in wanted]
        options = options | {"distinct": distinct, "certificate": path}
        assert values(oigsat.hall(rows, wanted, exhaustive=seed == 5, **options)) == expected
        assert proved(path) == expected
        assert oigsat.check(rows, expected[1], n=2, **options).status == "holds"
        assert oigsat.verify(path)
        if below := expected[1] and expected[1] - Fraction(1, expected[1].denominator):
            assert oigsat.check(rows, below, n=2, **options).status == "fails"
            assert oigsat.verify(path)


@pytest.mark.parametrize("kind", KINDS)
def test_the_largest_value_is_that_of_the_definition(kind):
    for seed in range(3):
        rows, options = random_question(seed, kind, points=3, rows=14)
        samples = (sample for n in range(1, 6) for sample in brute.samples(3, n))
        expected = max(Sample(rows, sample, **options).fractional() for sample in samples)
        (found,) = values(oigsat.hall(rows, "all", fractional=True, **options))
        assert float(found) == pytest.approx(expected, abs=1e-7)


def test_the_plain_bounds_prune_for_a_partial_class(tmp_path):
    rng, path = random.Random(0), tmp_path / "certificate.json"
    rows = [[rng.choice("0000011111*") for _ in range(30)] for _ in range(12)]
    (row,) = oigsat.hall(rows, 6, undefined="*", certificate=path).results
    assert [row.alpha] == proved(path) and row.samples_solved < 10_000


def test_a_worst_sample_may_rest_on_a_proof(tmp_path):
    path = tmp_path / "certificate.json"
    oigsat.hall([["0", "0"], ["0", "0.5"], ["0", "2"]], "1..3", loss="absolute", certificate=path)
    assert proved(path) == [Fraction(3, 2)] * 3 and "DRAT" in oigsat.verify(path).claims[1]
    stored = json.loads(path.read_text())
    stored["statements"][0]["lower"]["sample"] = [0]
    assert not oigsat.verify(stored)


@pytest.mark.parametrize("kind", KINDS)
def test_no_damaged_certificate_proves_a_falsehood(kind, tmp_path):
    path, rng = tmp_path / "certificate.json", random.Random(kind)
    for seed, agnostic in product(range(2), (False, True)):
        rows, options = with_look_alikes(seed, kind, agnostic)
        options |= {"agnostic": agnostic, "fractional": True, "certificate": path}
        (least,) = values(oigsat.hall(rows, 3, **options))
        for _ in range(40):
            stored = json.loads(path.read_text())
            statement, tree = stored["statements"][0], stored["trees"][0]
            damage_evidence({"upper": tree}, rng)
            del statement["lower"]
            statement["claim"], statement["alpha"] = "holds", str(least * rng.choice([0, 1]))
            tree["alpha"] = statement["alpha"]
            assert not oigsat.verify(stored) or claim_is_true(statement, least)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        # The first point splits the rows as the second does, and is the easier.
        ([["0", "0"], ["1", "9"]], {"loss": "absolute"}),
        ([["0", "0"], ["*", "1"]], {"undefined": "*"}),
    ],
)
def test_the_checker_takes_no_plain_rule_that_fails_in_the_setting(rows, options, tmp_path):
    path = tmp_path / "certificate.json"
    (least,) = values(oigsat.hall(rows, 1, fractional=True, certificate=path, **options))
    easier = oigsat.solve(rows, sample="x1", fractional=True, **options)
    oriented = easier._answer.learner.to_json()
    packed = {"type": "packed", "denominator": 2, "digits": "1"}
    for nodes in ([0, oriented, {"type": "no sample"}], [{"type": "label count"}], [packed]):
        stored = json.loads(path.read_text())
        statement, tree = stored["statements"][0], stored["trees"][0]
        del statement["lower"]
        statement |= {"claim": "holds", "alpha": str(easier.alpha)}
        tree |= {"alpha": str(easier.alpha), "kind": "distinct", "nodes": nodes}
        statement["question"]["distinct"] = True
        assert easier.alpha < least and not oigsat.verify(stored)
