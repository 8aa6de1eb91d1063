"""Files as releases wrote them. Later releases must open them: never regenerate."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import oigsat
from oigsat import checker

STORED = Path(__file__).parent / "data" / "stored"
CERTIFICATES = {
    "sample": ("hexagon", ["1"]),
    "side-constraints": ("ball:2,1", ["1"]),
    "hall": ("ball:4,1", ["2/3", "3/4"]),
    "hall-agnostic": ("ball:2,1", ["1"]),
    "learners": ("cantor:4", list("1122112")),
    "learner-proof": (None, list("112")),
    "learner-clashes": (None, ["2"]),
    "release-2/tree": ("random:9,2,24,1", ["2"]),
    "release-2/tree-acyclic": ("random:8,2,12,1", ["2"]),
    "release-2/tree-agnostic": ("random:8,2,6,1", ["2"]),
    "release-2/every-size": ("cantor:6", ["1", "1"]),
    "release-2/vc": ("intervals:9", ["25/16"]),
    "release-2/lists": ("cube:2,3", ["1"]),
    "release-2/loss": ("random:3,3,8,1", ["3/2"]),
    "release-2/partial": (None, ["2/3"]),
    "release-2/lotteries": ("cantor:4", ["4/5", "8/9", "4/3"]),
    "release-2/extremal": (None, ["alpha=10/9", "alpha>10/9"]),
    "release-3/count": (None, ["2"]),
    "release-3/extremal": (None, ["size=4", "size>4"]),
    "release-3/repeats": ("cantor:4", ["1"] * 7),
    "release-3/tree": ("random:12,2,20,1", ["2"]),
    "release-3/weighted": ("random:5,2,8,1", ["3"]),
}


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_stored_certificate_verifies(name):
    hypotheses, values = CERTIFICATES[name]
    claims = oigsat.verify(STORED / f"{name}.json", hypotheses).claims[1:]
    assert [claim.partition(";")[0].split()[-1] for claim in claims] == values


def test_a_stored_export_of_extremal_is_refuted():
    folder = STORED / "release-2"
    assert oigsat.verify(folder / "extremal.cnf", proof=folder / "extremal.drat")


def test_a_stored_checkpoint_with_open_branches_resumes(tmp_path):
    path = shutil.copy(STORED / "release-2" / "checkpoint.json", tmp_path)
    assert json.loads(Path(path).read_text())["open"]
    question = {"n": 8, "distinct": True, "fractional": True, "checkpoint": path}
    assert oigsat.hall("random:23,2,150,7", **question).results[0].alpha == Fraction(126, 55)


def test_a_stored_proof_about_a_psi_verifies():
    assert "is more than 1" in oigsat.verify(STORED / "release-3" / "weighted.drat").claims[1]


def test_a_stored_checkpoint_keeps_its_tree(tmp_path):
    path = shutil.copy(STORED / "release-3" / "checkpoint.json", tmp_path)
    files = {"checkpoint": path, "certificate": tmp_path / "c.json"}
    oigsat.hall("random:16,2,60,3", 6, distinct=True, fractional=True, **files)
    assert "is exactly 101/45" in oigsat.verify(files["certificate"]).claims[1]


def test_a_stored_learner_keeps_its_bound():
    learner = oigsat.learner_from_certificate(STORED / "learners.json", "local")
    assert oigsat.audit("cantor:4", learner, n=2, distinct=True).error == 1


def test_a_stored_checkpoint_resumes(tmp_path):
    path = shutil.copy(STORED / "checkpoint.json", tmp_path)
    (stage,) = json.loads(Path(path).read_text())["stages"]
    question = {"n": 8, "distinct": True, "fractional": True, "checkpoint": path}
    (opened,) = oigsat.hall("random:23,2,150,7", time_limit=0, **question).results
    assert (opened.lower, opened.samples_solved) == (Fraction(stage["value"]), stage["solved"])
    (finished,) = oigsat.hall("random:23,2,150,7", **question).results
    assert finished.alpha == Fraction(126, 55)


@pytest.mark.parametrize(
    ("name", "source", "question", "values"),
    [
        (
            "finished",
            "random:7,2,30,1",
            {"n": "2..9", "fractional": True},
            "1 3/2 2 47/24 28/15 28/15 28/15 28/15",
        ),
        ("agnostic", "predictions.csv", {"n": "4..5", "agnostic": True}, "3 3"),
        ("epsilon", "intervals:6", {"epsilon": "1/3"}, "2"),
    ],
)
def test_a_stored_checkpoint_keeps_its_finished_sizes(tmp_path, name, source, question, values):
    if source.endswith(".csv"):
        source = oigsat.load(STORED.parents[2] / "instances" / source, names="model")
    path = shutil.copy(STORED / f"checkpoint-{name}.json", tmp_path)
    limit = {} if "epsilon" in question else {"time_limit": 0}
    for _ in "as released", "as written again":
        table = oigsat.hall(source, checkpoint=path, **question, **limit)
        assert [str(row.alpha) for row in table.results] == values.split()


def valid_versions(document):
    versions = range(1, checker.VERSION + 1)
    return [version for version in versions if oigsat.verify(document | {"version": version})]


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_stored_certificate_needs_the_version_that_it_states(name):
    document = json.loads((STORED / f"{name}.json").read_text())
    versions = valid_versions(document)
    assert versions[0] == document["version"]
    # These have the leaf that only version 2 allows.
    compresses = name in ("release-2/every-size", "release-2/lists", "release-2/loss")
    assert versions[-1] == (2 if compresses else checker.VERSION)


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("solve cube:2 --fractional", 1),
        ("solve cube:2,3 --list-size 2", 2),
        ("solve cube:2,3 --undefined 2", 2),
        ("solve cube:2,3 --loss squared", 2),
        ("hall cube:3 -n 2", 2),
        ("hall random:12,2,20,1 -n 5", 3),
        ("synthesize cantor:4 -n 2 --learner local", 1),
        ("synthesize cantor:4 -n 2 --learner erm --fractional", 2),
        ("synthesize cantor:4 -n 2 --learner erm --repeats", 3),
        ("synthesize cantor:4 -n 2 --learner weighted-local", 3),
        ("synthesize cube:2 -n 2 --learner erm --agnostic", 4),
        ("extremal --points 2 --labels 2 --where size>=3", 2),
        ("extremal --points 2 --labels 2 --where size>vc", 3),
        ("extremal --points 2 --labels 2 --invariant rotate-points", 3),
        ("extremal --within cube:2 --where size>=3", 3),
    ],
)
def test_evidence_is_held_to_the_stated_version(command, tmp_path, line, first):
    command(*line.split(), "--certificate", str(tmp_path / "c.json"))
    document = json.loads((tmp_path / "c.json").read_text())
    assert document["version"] == checker.VERSION
    assert valid_versions(document) == list(range(first, checker.VERSION + 1))


def test_a_users_words_need_no_version(tmp_path):
    labels = ("type", "psi")
    loss = {p: {y: int(p != y) for y in labels} for p in labels}
    oigsat.solve([["type"], ["psi"]], loss=loss, certificate=tmp_path / "c.json")
    assert valid_versions(json.loads((tmp_path / "c.json").read_text()))[0] == 2
