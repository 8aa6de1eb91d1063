"""``info --measure``, against known values and brute force, with its certificates."""

import json
import random
from copy import deepcopy
from itertools import product
from pathlib import Path

import pytest
from brute_dimensions import dimensions
from test_excerpts import run, undefined_names

import oigsat
from oigsat import checker
from oigsat.checks.measures import TITLES
from oigsat.exchange.excerpt import excerpt_for
from oigsat.questions.dimensions.measures import MEASURES

DATA = Path(__file__).parent / "data"
KNOWN = json.loads((DATA / "dimensions.json").read_text())
WARMUTH = KNOWN[0]["rows"]


def loaded(rows):
    return oigsat.load([list(row) for row in rows], as_written=True)


def values(info):
    return {name: found.value for name, found in info.measures.items()}


@pytest.mark.parametrize("case", KNOWN)
def test_known_values(case):
    expected = {name: case[name] for name in MEASURES}
    assert values(oigsat.info(loaded(case["rows"]), measure="all")) == expected
    assert dimensions(case["rows"]) == expected


def test_random_classes_and_their_certificates(tmp_path):
    choose, path, types = random.Random(1), tmp_path / "c.json", set()
    for _ in range(40):
        universe = list(product(range(choose.randint(2, 3)), repeat=choose.randint(1, 4)))
        rows = choose.sample(universe, choose.randint(1, min(len(universe), 11)))
        expected = dimensions(rows)
        assert values(oigsat.info(loaded(rows), measure="all", certificate=path)) == expected
        claims = oigsat.verify(path, loaded(rows)).claims[1:]
        assert [int(claim.partition("exactly ")[2][0]) for claim in claims] == [*expected.values()]
        for statement in json.loads(path.read_text())["statements"]:
            types |= {statement[side]["type"] for side in ("lower", "upper") if statement[side]}
    assert {"few samples", "no agreement", "no mistake tree"} <= types


@pytest.mark.parametrize("engine", ["sat", "ilp", "all"])
def test_each_engine_gives_nctd(engine):
    assert oigsat.info(loaded(WARMUTH), measure="nctd", engine=engine).nctd.value == 2


def test_a_dense_subclass_bounds_nctd(tmp_path):
    """Spare points leave so many labelled sets that counting says too little."""
    rows = [(*row, 0, 0, 0, 0, 0) for row in product((0, 1), repeat=3)] + [(1,) * 8]
    found = oigsat.info(loaded(rows), measure="nctd", certificate=tmp_path / "c.json").nctd
    assert (found.value, found.lower_from) == (2, "flow") and oigsat.verify(tmp_path / "c.json")


def test_a_witness_goes_by_names(command, tmp_path):
    (tmp_path / "c.csv").write_text("who,p,q\nann,0,0\nbob,0,1\ncy,1,0\n")
    said = command("info", tmp_path / "c.csv", "--names", "who", "--measure", "teaching", "--json")
    found = said.json["teaching"]
    assert (found["value"], found["lower_witness"]) == (2, {"hypothesis": "ann"})
    assert {"hypothesis": "bob", "points": ["q"]} in found["upper_witness"]["sets"]
    assert "rtd" not in said.json and oigsat.info("cube:2").rtd is None


def test_no_time_gives_bounds_that_are_certified(tmp_path):
    path = tmp_path / "c.json"
    found = oigsat.info(loaded(WARMUTH), measure="all", time_limit=0, certificate=path)
    assert found.exit_status == 3 and oigsat.verify(path)
    assert all(each.lower <= KNOWN[0][name] <= each.upper for name, each in found.measures.items())


def test_a_formula_past_the_limit_leaves_bounds(caplog):
    with oigsat.limits(max_formula_size=10):
        found = oigsat.info(loaded(WARMUTH), measure="rtd,nctd")
    assert (found.rtd.value, found.nctd.value, found.nctd.upper) == (3, None, 3)
    assert "nctd has only bounds" in caplog.text


def test_a_long_teaching_set():
    rows = [[int(x == h) for x in range(80)] for h in range(81)]
    assert values(oigsat.info(loaded(rows), measure="teaching,rtd")) == {"teaching": 80, "rtd": 1}


@pytest.mark.parametrize(
    "options",
    [
        ["--measure", "rdt"],
        ["--measure", "rtd", "--list-size", "2"],
        ["--measure", "rtd", "--undefined", "1"],
        ["--measure", "nctd", "--engine", "flow"],
        ["--certificate", "c.json"],
    ],
)
def test_refusals(command, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("info", "cube:2,3", *options).error


def changed(value):
    """Each copy with one number raised or lowered, or one list cut short."""
    if isinstance(value, int):
        yield from (value + 1, value - 1)
    elif isinstance(value, list | dict):
        if isinstance(value, list) and value:
            yield value[:-1]
        for key in value if isinstance(value, dict) else range(len(value)):
            for other in changed(value[key]):
                copy = deepcopy(value)
                copy[key] = other
                yield copy


@pytest.mark.parametrize("name", ["warmuth", "three-labels"])
def test_no_changed_evidence_proves_a_false_value(name):
    certificate = json.loads((DATA / f"measures/{name}.json").read_text())
    truth, refused = dimensions(certificate["class"]["rows"]), 0
    for statement in certificate["statements"]:
        value = truth[statement["question"]["measure"]]
        for side in "lower", "upper":
            if statement[side] and statement[side]["type"] == "proof":
                statement["lower"] = None
            false = [value + 1, value] if side == "lower" else [value, value - 1]
            for evidence in [statement[side], *changed(statement[side])]:
                forged = statement | {side: evidence, "values": false}
                with pytest.raises(checker.Invalid):
                    checker.check(certificate | {"statements": [forged]})
                refused += 1
    assert refused > 100


@pytest.mark.parametrize("path", sorted((DATA / "measures").glob("*.json")), ids=lambda p: p.stem)
def test_a_stored_certificate_verifies_and_has_its_own_checker(path, tmp_path):
    certificate = json.loads(path.read_text())
    assert oigsat.verify(path) and not oigsat.verify(certificate | {"version": 3})
    (tmp_path / "check.py").write_text(text := excerpt_for(certificate))
    assert not undefined_names(text)
    assert run(tmp_path / "check.py", path)[0] == (3 if '"drat"' in path.read_text() else 0)


def test_the_checker_knows_each_measure():
    assert {name: measure.title for name, measure in MEASURES.items()} == TITLES
