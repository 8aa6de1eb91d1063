"""The one-file checkers that ``verify --write-checker`` makes."""

import builtins
import json
import subprocess
import symtable
import sys
from collections import Counter
from functools import partial
from importlib import import_module
from inspect import getsource
from pathlib import Path

import pytest

import oigsat
from oigsat.checks import PARTS
from oigsat.exchange.excerpt import definitions_in, excerpt_for

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
STORED = [
    *(f"stored/{name}" for name in ("side-constraints", "hall", "learners", "learner-proof")),
    *(f"stored/release-2/{name}" for name in ("tree", "lotteries", "extremal")),
    *(f"stored/release-3/{name}" for name in ("tree", "count")),
    "refutations/weighted-global-lists",
]
LONGEST = {"sample": 450, "hall": 1100, "learner": 1100, "risk": 1100}
WRITERS = [
    *(
        partial(oigsat.solve, "cube:2,4", agnostic=True, **options)
        for options in (
            {},
            {"fractional": True},
            {"acyclic": True, "list_size": 2, "undefined": "3"},
            {"loss": "squared"},
            {"loss": "absolute", "fractional": True},
        )
    ),
    partial(oigsat.hall, "cantor:6", "1..4"),
    partial(oigsat.hall, "random:5,3,12,1", "1..3", loss="absolute"),
    partial(oigsat.risk, "ball:2,1", 1),
    partial(oigsat.risk, "ball:2,1", 2, ["proper", "local", "weighted-global"], marginal="uniform"),
    partial(oigsat.synthesize, ROOT / "instances/separations/sizes-conflict.csv", "2..3", "all"),
]


def run(script, certificate):
    arguments = [sys.executable, "-I", "-S", script, certificate]
    ran = subprocess.run(arguments, capture_output=True, text=True)
    return ran.returncode, ran.stdout + ran.stderr


def undefined_names(text):
    """A name that was left out would only fail on the path that uses it."""
    top = symtable.symtable(text, "check.py", "exec")
    known = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [top]
    for scope in scopes:
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return used - known - set(dir(builtins))


@pytest.mark.parametrize("name", STORED)
def test_it_says_what_the_whole_checker_says(name, tmp_path):
    path = DATA / f"{name}.json"
    text = excerpt_for(json.loads(path.read_text()))
    (tmp_path / "check.py").write_text(text)
    assert not undefined_names(text)
    status, said = run(tmp_path / "check.py", path)
    assert status in (0, 3) and (status, said) == run(ROOT / "oigsat/checker.py", path)


@pytest.mark.parametrize("write", WRITERS)
def test_it_is_short(write, tmp_path):
    path, script = tmp_path / "c.json", tmp_path / "check.py"
    write(certificate=path)
    result = oigsat.verify(path, write_checker=script)
    assert run(script, path) == (0, "\n  ".join(("verified:", *result.claims)) + "\n")
    kind = json.loads(path.read_text())["statements"][0]["question"]["kind"]
    assert len(script.read_text().splitlines()) <= LONGEST[kind]
    assert not undefined_names(script.read_text())


def test_it_rejects_a_false_claim_and_refuses_what_it_has_no_part_for(command, tmp_path):
    path, script = tmp_path / "c.json", tmp_path / "check.py"
    oigsat.solve("cube:3", certificate=path)
    assert command("verify", path, "--write-checker", script, "--json").json["checker"] == str(
        script
    )
    path.write_text(path.read_text().replace('"alpha":"2"', '"alpha":"1"'))
    assert run(script, path) == (1, "invalid: the learner needs alpha = 2, more than 1\n")
    for write in (
        partial(oigsat.solve, "cube:3", fractional=True),
        partial(oigsat.solve, "cube:2,3", list_size=2),
        partial(oigsat.solve, "cube:2,3", loss="absolute"),
        partial(oigsat.hall, "cube:3", 2),
        partial(oigsat.synthesize, "cube:3", 2, "erm"),
    ):
        write(certificate=path)
        status, said = run(script, path)
        assert status == 2 and "has no part for" in said
    status, said = run(script, DATA / "stored/side-constraints.json")
    assert status == 2 and "has no part for" in said


def test_none_is_written_for_an_invalid_certificate_or_over_one(command, tmp_path):
    path, script = tmp_path / "c.json", tmp_path / "check.py"
    oigsat.solve("cube:3", certificate=path)
    written = path.read_text()
    assert command("verify", path, "--write-checker", path).error and path.read_text() == written
    path.write_text(written.replace('"alpha":"2"', '"alpha":"1"'))
    assert command("verify", path, "--write-checker", script).status == 1 and not script.exists()


def test_the_parts_can_share_one_file():
    files = {path.stem for path in (ROOT / "oigsat/checks").glob("*.py")}
    assert files == {"__init__", *PARTS}
    sources = [getsource(import_module(f"oigsat.checks.{part}")) for part in PARTS]
    definitions = [each for source in sources for each in definitions_in("", source)]
    times = Counter(name for each in definitions for name in each.defines)
    assert [name for name in times if times[name] > 1] == []
