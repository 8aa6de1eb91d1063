"""``risk``: its command, the files that it reads, and its certificates."""

import copy
import json
import random
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
from documents import damage_evidence

import oigsat
from oigsat import checker
from oigsat.exchange.excerpt import excerpt_for

STORED = {
    path.stem: json.loads(path.read_text())
    for path in sorted((Path(__file__).parent / "data/risk").glob("*.json"))
    if path.stem != "known"
}
ASKED = "risk", "ball:3,1", "-m", 2, "--learner", "worst-erm", "--json"


def risk_of(command, *arguments):
    return command(*ASKED, *arguments).json["results"][0]["risk"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.csv", "point,weight\nx1,3\nx3,1\n"),
        ("w.csv", "\ufeffx3,0.25\r\nx1,0.75\r\nx2,0\r\n"),
        ("w.csv", "x1;0,75\nx3;0,25\n"),
        ("w.csv", "x1,x2,x3\n3,0,1\n"),
        ("w.csv", "x1,x3\n3,1\n"),
        ("w.tsv", "x1\t3/4\nx3\t1/4\n"),
        ("w.txt", "3\n0\n1\n"),
        ("w.json", '{"x1": 0.3, "x3": 0.1}'),
        ("w.json", "[6, 0, 2]"),
    ],
)
def test_a_marginal_is_read_however_it_is_saved(command, tmp_path, name, text):
    """For 000 it errs on whichever point is unseen: 1/16 · 3/4 + 9/16 · 1/4."""
    (tmp_path / name).write_bytes(text.encode())
    assert risk_of(command, "--marginal", tmp_path / name) == "3/16"


def test_a_marginal_in_python():
    weights = {"x1": 3, "x3": 1}
    frame = pd.DataFrame({"point": list(weights), "weight": list(weights.values())})
    for marginal in (weights, pd.Series(weights), frame, [0.75, 0, 0.25], "x1=3, x3=1"):
        assert oigsat.risk("ball:3,1", 2, "worst-erm", marginal=marginal).risk == Fraction(3, 16)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "target,point,weight,prior\n100,x1,3,1\n100,x3,1,1\n000,x2,1,3\n"),
        ("t.csv", "Task,Point,Label,Weight,Prior\na,x1,1,3,1\na,x3,0,1,\nb,x2,0,1,3\n"),
        (
            "t.json",
            '[{"target": "1,0,0", "marginal": [3, 0, 1], "prior": 0.25},'
            ' {"distribution": [["x2", 0, 1]], "prior": 0.75}]',
        ),
    ],
)
def test_tasks_are_read(command, tmp_path, name, text):
    """The first task errs on x1 after two draws of x3, and the second never."""
    (tmp_path / name).write_text(text)
    assert risk_of(command, "--tasks", tmp_path / name) == "3/64"
    assert risk_of(command, "--tasks", tmp_path / name, "--mean") == "3/256"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--marginal x1=1,x9=1", "unknown point 'x9'"),
        ("--marginal x1=1,x1=2", "two weights"),
        ("--marginal 1,-1,1", "cannot be negative"),
        ("--marginal 0,0,0", "no positive weight"),
        ("--marginal 1,nan,1", "takes a number"),
        ("--marginal 1,2", "2 weights, for 3 points"),
        ("--marginal missing.csv", "takes any, uniform, a file"),
        ("--target 111", "neither the name nor the labels"),
        ("--learner best", "unknown --learner 'best'"),
        ("--learner local", "needs a --marginal"),
        ("--above 1/4", "needs a --marginal"),
        ("--mean", "--mean needs"),
        ("--marginal uniform --agnostic", "give distributions as --tasks"),
        ("--marginal uniform --tolerance 0.1", "is for --marginal any"),
        ("--tolerance 0", "at least 1e-12"),
        ("--marginal uniform --learner majority --list-size 2", "elects one label"),
        ("--marginal uniform --learner one-inclusion-fractional --above 0", "whole predictors"),
        ("--marginal uniform -m 10000", "out of reach"),
        ("-m 5000", "too large"),
        ("-m 3..1", "-m 3..1 is an empty range"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, cause):
    assert cause in command("risk", "ball:3,1", "-m", 2, *arguments.split()).error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,point,label,weight\na,x1,1,1\na,x2,1,1\n", "--agnostic allows that"),
        ("point,weight\nx1,1\n", "target or label"),
        ("target,point,weight\n", "one or more"),
        ("target,point,weight,prior\n100,x1,1,1\n000,x1,1,\n", "for all, or for none"),
    ],
)
def test_bad_tasks_get_one_line(command, tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    assert cause in command(*ASKED, "--tasks", tmp_path / "t.csv", "--mean").error


def test_no_time_gives_bounds_and_an_input_is_kept(command, tmp_path):
    ran = command(*ASKED, "--marginal", "uniform", "--time-limit", 0)
    (row,) = ran.json["results"]
    assert (ran.status, row["status"], row["risk"]) == (3, "unknown", None)
    assert Fraction(row["lower"]) <= Fraction(risk_of(command, "--marginal", "uniform"))
    assert Fraction(risk_of(command, "--marginal", "uniform")) <= Fraction(row["upper"]) < 1
    (path := tmp_path / "w.json").write_text("[1, 1, 1]")
    assert command(*ASKED, "--marginal", path, "--certificate", path).status == 2
    assert path.read_text() == "[1, 1, 1]"


def test_a_stored_learner_and_a_plot(command, tmp_path):
    path, picture, uniform = tmp_path / "c.json", tmp_path / "p.svg", ("--marginal", "uniform")
    command("synthesize", "ball:3,1", "-n", 3, "--learner", "global", "--certificate", path)
    rows = command(*ASKED, *uniform, "--stored", path, "--plot", picture).json["results"]
    assert [row["learner"] for row in rows] == ["worst-erm", "stored"]
    assert 0 < Fraction(rows[1]["risk"]) <= Fraction(rows[0]["risk"])
    assert all(word in picture.read_text() for word in ("stored", "training size m"))


@pytest.mark.parametrize("name", STORED)
def test_no_mutant_proves_a_false_claim(name):
    certificate, rng = STORED[name], random.Random(name)
    assert len(checker.check(certificate)) == len(certificate["statements"]) + 1
    for original in certificate["statements"]:
        for turn in range(40):
            statement = copy.deepcopy(original)
            # Each side claims a little more than is true, with evidence that may have changed.
            side, other, shift = (
                ("at_least", "at_most", 1) if turn % 2 else ("at_most", "at_least", -1)
            )
            statement[side] = str(Fraction(original[other]) + Fraction(shift, 10**9))
            del statement[other], statement["upper" if turn % 2 else "lower"]
            if turn > 1:
                damage_evidence(statement, rng)
            with pytest.raises(checker.Invalid):
                checker.check(certificate | {"statements": [statement]})


def test_a_version_space_is_no_view_for_several_marginals():
    certificate = copy.deepcopy(STORED["listed-tasks"])
    certificate["statements"][0]["lower"]["sees"] = "version space"
    with pytest.raises(checker.Invalid, match="hides something"):
        checker.check(certificate)


@pytest.mark.parametrize("left_out", [("any", "lists"), ("rankings", "rankings-mean", "lists")])
def test_the_checker_for_a_risk_is_short(left_out):
    statements = [
        s for name, own in STORED.items() if name not in left_out for s in own["statements"]
    ]
    assert excerpt_for(STORED["loss"] | {"statements": statements}).count("\n") <= 1100


def test_a_learner_out_of_reach_leaves_the_others_their_answers(monkeypatch, tmp_path):
    def refuse(*_):
        raise oigsat.LimitError("too large")

    monkeypatch.setattr("oigsat.questions.risk.ranked.contests_of", refuse)
    asked = {"marginal": "uniform", "learner": "local,erm", "certificate": tmp_path / "c.json"}
    with pytest.raises(oigsat.LimitError) as refusal:
        oigsat.risk("cube:2", 1, **asked)
    assert [row["status"] for row in refusal.value.result.to_json()["results"]] == [
        "unknown",
        "exact",
    ]
    assert oigsat.verify(tmp_path / "c.json")
