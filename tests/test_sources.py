"""Each bound names who found it, and a solver that is named really did the work."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import oigsat
from oigsat.errors import EngineError
from oigsat.questions.sample.encoding import ENCODERS
from oigsat.solvers import ilp
from oigsat.solvers.sat import SatSolver

QUESTIONS = [
    "solve cube:3",
    "check cube:3 --alpha 2",
    "check cube:3 --alpha 1",
    "check cube:3 --alpha 1 -n 2",
    "hall cube:3 -n 2",
    "hall random:5,2,12,1 -n 3 --agnostic",
    "synthesize cantor:4 -n 2 --learner optimal",
    "synthesize cantor:4 -n 2 --learner erm",
]


def sources(told):
    row = told.get("results", [told])[0]
    return row["lower_from"], row["upper_from"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("solve cube:3", ("flow", "flow")),
        ("solve cube:7 --engine sat", ("flow", "sat")),
        ("solve cube:3 --engine ilp", ("flow", "ilp")),
        ("solve cube:3 --engine sat --time-limit 0", ("trivial", "trivial")),
        ("check cube:3 --alpha 2 --engine sat", ("trivial", "sat")),
        ("check cube:3 --alpha 1 --engine ilp", ("flow", "trivial")),
        ("solve ball:2,1 --require ?=1,0 --require 0,?=1", ("sat", "sat")),
        ("solve ball:2,1 --require ?=1,0 --require 0,?=1 --engine ilp", ("ilp", "ilp")),
        ("hall cube:3 -n 2", ("flow", "the label-count bound")),
        ("synthesize cantor:4 -n 2 --learner optimal", ("flow", "flow")),
        ("synthesize cantor:4 -n 2 --learner worst-erm", ("worst choice", "worst choice")),
        ("synthesize cantor:6 -n 3 --learner erm", ("weights", "first fit")),
        ("synthesize cantor:4 -n 2 --learner proper --engine sat", ("flow", "sat")),
    ],
)
def test_who_found_each_bound(command, line, expected):
    assert sources(command(*line.split(), "--json").json) == expected
    assert all(name in command(*line.split()).out for name in expected)


def test_synthesize_credits_no_flow_that_gave_nothing(command):
    line = ["synthesize", "cantor:6", "-n3", "--learner=erm", "--json"]
    assert command(*line).json["engine"] == "none"
    assert command(*line, "--engine=flow").json["alpha"] == "3"


def test_a_size_based_value_names_its_sources_too(command):
    told = command("synthesize", "cantor:6", "-n2..3", "--learner=global").out
    assert "size-based global at 2" in told


def test_flow_alone_gives_bounds_where_a_solver_is_needed():
    source = Path(__file__).parent.parent / "instances/separations/acyclic-below-local.csv"
    (row,) = oigsat.synthesize(source, 2, "local", engine="flow").rows
    assert (row.status, row.lower, row.upper) == ("unknown", 1, 2)


@pytest.mark.parametrize("engine", ["sat", "ilp"])
@pytest.mark.parametrize("line", QUESTIONS)
def test_the_command_fails_with_its_solver(command, monkeypatch, line, engine):
    def broken(*_, **__):
        raise EngineError("the solver is broken")

    monkeypatch.setattr(SatSolver, "decide", broken)
    monkeypatch.setattr(ilp, "_run", broken)
    assert "the solver is broken" in command(*line.split(), "--engine", engine).error


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_a_hall_certificate_holds_the_solvers_orientations(tmp_path, engine):
    texts = []
    for name in ("flow", engine):
        path = tmp_path / f"{name}.json"
        oigsat.hall("random:6,2,30,1", 5, exhaustive=True, engine=name, certificate=path)
        texts.append(path.read_bytes())
        assert "is exactly 2" in oigsat.verify(path).claims[1]
    assert b'"packed"' in texts[1] and b'"packed"' not in texts[0].partition(b'"fillers"')[0]


def test_a_stored_file_keeps_its_encoder_when_there_is_a_later_one(tmp_path, monkeypatch):
    def padded(*arguments):
        model = ENCODERS[1](*arguments)
        return replace(model, variable_count=model.variable_count + 1)

    path = tmp_path / "c.json"
    oigsat.check("ball:2,1", 1, require=["?=1,0", "0,?=1"], certificate=path)
    later = json.loads(path.read_text().replace('"encoder":1', '"encoder":2'))
    with pytest.raises(oigsat.LimitError, match="upgrade"):
        oigsat.verify(later)
    used = []
    monkeypatch.setitem(ENCODERS, 2, lambda *arguments: used.append(2) or padded(*arguments))
    assert oigsat.verify(path) and not used
    assert oigsat.verify(later) and used
