"""The command: released certificates, exit statuses, and files as people save them."""

import json
import re

import pytest
from program import ROOT, run, sentences

import oigsat
from oigsat.checks.versions import ADDED_IN

STORED = ROOT / "tests/data/stored"
UNPROVED = {
    "learner-clashes": "a DRAT proof",
    "learner-proof": "a DRAT proof",
    "weighted": "a DRAT proof",
    "extremal": "the kind extremal",
}


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(STORED.rglob("*.json")) if "checkpoint" not in path.name],
    ids=lambda path: path.stem,
)
def test_a_released_certificate_is_verified_or_its_rule_is_named(path):
    done = run(path)
    assert done.returncode == 3 * (path.stem in UNPROVED)
    assert UNPROVED.get(path.stem, "verified:") in done.stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("table", "reading", "sizes", "options", "value"),
    [
        ("symptoms", {}, [8, 30], {}, "3"),
        ("predictions", {"names": "model"}, [4], {"fractional": True}, "53/23"),
    ],
)
def test_the_certificates_of_the_readme(table, reading, sizes, options, value, tmp_path):
    hypotheses = oigsat.load(ROOT / f"instances/{table}.csv", **reading)
    oigsat.hall(hypotheses, sizes, certificate=tmp_path / "c.json", **options)
    done = run(tmp_path / "c.json")
    assert done.returncode == 0
    claims = [sentence.split(") at ")[1] for sentence in sentences(done)[1:]]
    assert claims == [f"n = {n} is exactly {value}" for n in sizes]


@pytest.fixture
def document(tmp_path):
    oigsat.hall("intervals:6", 3, certificate=tmp_path / "c.json")
    return json.loads((tmp_path / "c.json").read_text())


def test_a_rule_without_a_proof_is_named_and_the_other_half_is_verified(document, tmp_path):
    document["trees"][0]["nodes"] = [{"type": "ds", "dimension": 2}]
    (tmp_path / "c.json").write_text(json.dumps(document))
    done = run(tmp_path / "c.json")
    assert done.returncode == 3 and "no proof for the DS bound" in done.stdout
    assert sentences(done)[1].endswith("is at least 2 (a lower bound only)")


@pytest.mark.parametrize(
    "path",
    sorted((ROOT / "instances/separations").glob("*-below-*.json")),
    ids=lambda path: path.stem,
)
def test_a_stored_separation_is_verified(path):
    assert run(path).returncode == 0


@pytest.mark.parametrize(
    ("kind", "write"),
    [
        ("audit", lambda **to: oigsat.audit("thresholds:3", lambda train, at: "0", n=2, **to)),
        ("measure", lambda **to: oigsat.info("thresholds:3", measure="rtd", **to)),
    ],
)
def test_a_kind_without_a_specification_is_named(kind, write, tmp_path):
    write(certificate=tmp_path / "c.json")
    done = run(tmp_path / "c.json")
    assert done.returncode == 3 and f"no proof for the kind {kind}" in done.stdout


def test_both_checkers_know_the_same_versions():
    """But for two rules on the conditions of `extremal`, which Lean does not read."""
    source = (ROOT / "lean/Oigsat/Read/Versions.lean").read_text("utf-8")
    lines = re.findall(r"\((\d+), \[(.*?)\]\)", source, re.DOTALL)
    unread = {"comparison", "later condition"}
    assert {int(version): set(re.findall('"(.*?)"', terms)) for version, terms in lines} == {
        version: set(terms.split(", ")) - unread for version, terms in ADDED_IN.items()
    }


def test_the_way_of_saving_changes_nothing(tmp_path):
    path, names = tmp_path / "c.json", ['a"\\', "é\n😀", "\x1b[2K"]
    oigsat.solve([[0, 0, 0], [0, 1, 0], [1, 0, 0]], fractional=True, certificate=path)
    document = json.loads(path.read_text("utf-8"))
    document["class"]["points"] = names
    expected = list(oigsat.verify(document).claims)
    for encoding, escaped, ending in ("utf-8", True, "\n"), ("utf-8-sig", False, "\r\n"):
        text = json.dumps(document, indent="\t", sort_keys=True, ensure_ascii=escaped)
        path.write_text(text + "\n", encoding, newline=ending)
        assert sentences(run(path)) == expected
    path.write_text(text, "utf-16")
    assert "save it as UTF-8" in run(path).stderr


@pytest.mark.parametrize(
    ("damage", "status", "reason"),
    [
        (lambda text: "", 1, "not JSON"),
        (lambda text: text[:-9], 1, "not JSON"),
        (lambda text: text + text, 1, "not JSON"),
        (lambda text: "[" * 100_000, 1, "nested too deeply"),
        (lambda text: text.replace('"claim"', '"alpha": "0", "claim"'), 1, "a key twice"),
        (lambda text: text.replace('"claim"', '"note": 1, "claim"'), 1, '"note" is unknown'),
        (lambda text: re.sub(r'"version": \d+', '"version": 99', text), 2, "upgrade oigsat"),
        (lambda text: re.sub(r'"version": \d+', '"version": 1', text), 1, "states version 1"),
        (lambda text: text.replace('"n": 3', '"n": 99999999999'), 2, "too large"),
    ],
)
def test_a_bad_file_gets_one_line(damage, status, reason, document, tmp_path):
    (tmp_path / "c.json").write_text(damage(json.dumps(document)))
    done = run(tmp_path / "c.json")
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode == status and reason in line


def test_a_missing_file_gets_one_line(tmp_path):
    done = run(tmp_path / "none.json")
    assert done.returncode == 2 and re.fullmatch("error: .*none.json\n", done.stderr)


def test_the_source_has_no_way_around_the_kernel():
    words = r"sorry|\baxiom\b|native_decide|\+native|implemented_by|unsafe|extern|csimp|^partial"
    for path in [ROOT / "lean/Main.lean", *(ROOT / "lean/Oigsat").rglob("*.lean")]:
        assert not re.search(words, path.read_text("utf-8"), re.MULTILINE), path


def test_the_manual_names_lemmas_that_exist():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "lean/Oigsat").rglob("*.lean"))
    page = (ROOT / "docs/hall-bounds.md").read_text("utf-8")
    names = re.findall(r"`([\w.]+)`(?=, `\w+` \|$| \|$)", page, re.MULTILINE)
    assert len(names) > 8
    assert [name for name in names if f"theorem {name} " not in source] == []


def test_an_invalid_witness_ends_the_run_while_its_tree_is_being_checked(tmp_path):
    oigsat.hall("random:12,2,20,1", 5, certificate=(path := tmp_path / "c.json"))
    document = json.loads(path.read_text())
    document["statements"][0]["lower"] = None
    path.write_text(json.dumps(document))
    assert {run(path).returncode for _ in range(50)} == {1}
