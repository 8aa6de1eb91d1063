"""instances/: every certificate, the manifest, and the scripts that write them."""

import csv
import hashlib
import re
import runpy
from fractions import Fraction
from pathlib import Path

import pytest
from brute_learners import SEPARATIONS
from outside_tools import run_tool

import oigsat

INSTANCES = Path(__file__).parents[1] / "instances"
DIMACS = INSTANCES / "dimacs"
SCRIPT = runpy.run_path(str(INSTANCES / "make_certified.py"))
MANIFEST = {
    row["file"]: row for row in csv.DictReader((DIMACS / "manifest.csv").read_text().splitlines())
}
COMMITTED = [name for name in MANIFEST if not name.startswith("large/")]


def certified(certificate, hypotheses, setting):
    """The least α that a certificate proves for that class, on all its points."""
    verification = oigsat.verify(certificate, hypotheses)
    (question,) = verification.provenance.conventions["questions"]
    assert {key for key, value in question.items() if value is True} == {*SCRIPT["flags"](setting)}
    assert question["sample"] == list(range(len(oigsat.load(hypotheses).points)))
    return Fraction(verification.claims[1].rpartition("is exactly ")[2])


def test_the_readme_lists_what_each_certificate_proves():
    rows = re.findall(
        r"(?m)^\| `(\S+\.csv)` \|.*\| (.*) \|$", (INSTANCES / "README.md").read_text()
    )
    seen = set()
    for name, values in rows:
        for setting, value in re.findall(r"`([a-z-]+)` ([\d/]+)", values):
            path = INSTANCES / "certificates" / f"{Path(name).stem}.{setting}.json"
            assert certified(path, INSTANCES / name, setting) == Fraction(value)
            seen.add(path)
    assert seen == set((INSTANCES / "certificates").iterdir())


@pytest.mark.parametrize("name", COMMITTED)
def test_a_committed_formula_has_its_certified_answer(name):
    row = MANIFEST[name]
    assert hashlib.sha256((DIMACS / name).read_bytes()).hexdigest() == row["sha256"]
    least = certified(DIMACS / row["certificate"], row["class"], row["setting"])
    assert row["answer"] == ("SAT" if int(row["alpha"]) >= least else "UNSAT")


@pytest.mark.parametrize("name", [name for name in COMMITTED if MANIFEST[name]["grade"] == "easy"])
def test_cadical_gives_the_answer_in_the_manifest(name, tmp_path):
    (tmp_path / "f.cnf").symlink_to(DIMACS / name)
    said = run_tool("cadical", tmp_path / "f.cnf").read_text()
    assert said.startswith(f"s {MANIFEST[name]['answer']}ISFIABLE")


def test_the_script_regenerates_the_manifest(tmp_path):
    rows = [row for pair in SCRIPT["PAIRS"] for row in SCRIPT["write_pair"](pair, tmp_path)]
    assert [{key: str(value) for key, value in row.items()} for row in rows] == [*MANIFEST.values()]
    assert {path.name for path in DIMACS.glob("*.cnf")} == set(COMMITTED)


def test_the_real_table_is_as_the_readme_describes_it():
    hypotheses = oigsat.load(INSTANCES / "predictions.csv", names="model")
    assert (len(hypotheses), len(hypotheses.points), len(hypotheses.labels)) == (230, 10, 3)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weighted-global-below-global", ["3", "2"]),
        ("weighted-local-below-local", ["2", "1"]),
        ("agnostic-weights", ["2", "1"]),
        ("halfplanes-12", ["2"]),
        ("pad-6", ["1"]),
        ("random-8-2-27", ["2"]),
    ],
)
def test_a_kept_separation_is_certified(name, values):
    families = {"pad-6": "pad:6", "random-8-2-27": "random:8,2,27,8"}
    source = families.get(name, SEPARATIONS / f"{name}.csv")
    claims = oigsat.verify(SEPARATIONS / f"{name}.json", source).claims[1:]
    assert [claim.partition("is exactly ")[2][:1] for claim in claims] == values


def test_the_orders_for_the_pad_solve_its_formula():
    wrong, clauses = runpy.run_path(str(SEPARATIONS / "pad_clashes.py"))["formula"](6)
    learner, true = oigsat.learner_from_certificate(SEPARATIONS / "pad-6.json"), set()
    for (a, b, x), variable in wrong.items():
        side = [y for y in range(6) if (a ^ b) >> y & 1 == (a ^ b) >> x & 1]
        label = f"b{b:06b}" if (a ^ b) >> x & 1 else f"a{a:06b}"
        said = learner.predict({f"x{6 - y}": label for y in side if y != x}, f"x{6 - x}")
        true.add(variable if said != label else -variable)
    assert clauses and all(true.intersection(clause) for clause in clauses)
