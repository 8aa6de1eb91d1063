"""DRAT proofs: ours pass an outside checker, and no damaged or foreign one passes ours."""

import json
import subprocess
import sys
from pathlib import Path

import models
import pytest
from hypothesis import given
from hypothesis import strategies as st
from outside_tools import drup_accepts, program, run_tool

import oigsat
from oigsat.model.constraints import Groups
from oigsat.solvers import proofs
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import CARDINALITY_ENCODINGS, SOLVERS, Run

PIGEONS = models.pigeons(7, 3)


@pytest.fixture(scope="module")
def stored():
    return proofs.refute(PIGEONS, 2, Run()).to_json()


@pytest.fixture
def kept(tmp_path):
    """The proof that cube:4 is not 1-coorientable, and its CNF."""
    path = tmp_path / "no.drat"
    assert oigsat.check("cube:4", 1, proof=path).status == "fails"
    return path, Path(f"{path}.cnf")


@pytest.mark.parametrize(
    ("solver", "cardinality"), list(zip(SOLVERS, CARDINALITY_ENCODINGS * 2, strict=False))
)
def test_every_solver_and_encoding_leads_to_a_proof_that_drup_accepts(
    solver, cardinality, tmp_path
):
    proof = proofs.refute(PIGEONS, 2, Run(solver=solver, cardinality=cardinality))
    assert proof.value == 3
    assert proof.drat.splitlines().index("0") == len(proof.drat.splitlines()) - 1
    assert proofs.check_proof(PIGEONS, proof.to_json()) is None
    proofs.write_proof(tmp_path / "p", PIGEONS, proof, ["pigeons"])
    assert drup_accepts(tmp_path / "p.cnf", tmp_path / "p")


def test_a_satisfiable_model_has_no_proof():
    assert proofs.refute(PIGEONS, 3, Run()) is None


def test_an_empty_clause_is_its_own_proof():
    model = models.blank(1)
    model.add_clauses(Groups.of([[]]))
    assert proofs.refute(model, 0, Run()).drat == "0\n"


def test_making_and_checking_obey_the_deadline(stored):
    with pytest.raises(OutOfTime):
        proofs.refute(models.pigeons(41, 20), 2, Run(deadline=Deadline.after(0.3)))
    endless = proofs.Proof(2, stored["cardinality"], "1 2 3 0\n" * 5_000_000, 1)
    with pytest.raises(OutOfTime):
        proofs.rejection(PIGEONS, endless, Deadline.after(0.2))


def test_deleting_the_reason_for_a_unit_does_not_refute_a_satisfiable_formula(stored):
    model = models.blank(2)
    model.add_clauses(Groups.of([[1], [-1, 2]]))
    assert "does not follow" in proofs.check_proof(model, stored | {"drat": "d -1 2 0\n-2 0\n0\n"})


def test_a_proof_may_define_variables_of_its_own(stored):
    defined = stored | {"drat": "300 -1 -2 0\n-300 1 0\n-300 2 0\n" + stored["drat"]}
    assert proofs.check_proof(PIGEONS, defined) is None


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": "3"},
        {"note": "mine"},
        {"cases": []},
        {"alpha": 2},
        {"alpha": "-1"},
        {"alpha": "9" * 5000},
        {"encoder": 2},
        {"encoder": True},
        {"cardinality": ["seqcounter"]},
        {"type": "heads"},
        {"drat": None},
        {"drat": ""},
        {"drat": "0\n"},
        {"drat": "1 2"},
        {"drat": "words\n"},
        {"drat": "99999999999999 0\n"},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_changed_proof_is_rejected(stored, change):
    assert isinstance(proofs.check_proof(PIGEONS, stored | change), str)


_STEPS = st.tuples(
    st.sampled_from(["", "d "]), st.lists(st.integers(-6, 6).filter(bool), max_size=3)
)


@given(st.lists(_STEPS, max_size=12), st.text(max_size=8))
def test_nothing_refutes_a_satisfiable_formula(stored, steps, tail):
    model = models.blank(4)
    model.add_clauses(Groups.of([[1], [-1, 2], [-2, 3, 4], [-3, -4]]))
    drat = "".join(f"{kind}{' '.join(map(str, clause))} 0\n" for kind, clause in steps)
    assert proofs.check_proof(model, stored | {"drat": f"{drat}{tail}\n0\n"})


def test_verify_takes_either_file_of_the_pair(kept, command):
    proof, formula = kept
    assert drup_accepts(formula, proof)
    for arguments in ([proof], [formula], [formula, "--proof", proof, "--class", "cube:4"]):
        outcome = command("verify", *arguments)
        assert outcome.status == 0
        assert "is more than 1" in outcome.out and "trusts the encoder" in outcome.out
    assert command("verify", proof, "--class", "ball:4,2").status == 1


@pytest.mark.parametrize("extra", [{"note": 1}, {"cases": [[[0], 0]]}], ids=str)
def test_a_certificate_whose_proof_has_an_unknown_key_is_invalid(extra):
    document = json.loads((Path(__file__).parent / "data/exports/proof.json").read_text())
    assert oigsat.verify(document)
    document["statements"][0]["lower"] |= extra
    assert "unknown key" in oigsat.verify(document).reason


def test_the_kept_formula_is_the_export(kept, tmp_path, command):
    oigsat.export("cube:4", 1, output=tmp_path / "f.cnf")
    assert (tmp_path / "f.cnf").read_bytes() == kept[1].read_bytes()
    assert "--proof" in command("verify", tmp_path / "f.cnf").error


def test_a_truncated_proof_is_rejected(tmp_path):
    # Not α = 1: there one lemma is often enough, and any part of a proof that has it is a proof.
    proof, formula = tmp_path / "p", tmp_path / "p.cnf"
    oigsat.check("cube:5", 2, proof=proof)
    lines = proof.read_text().splitlines(keepends=True)
    for count in (len(lines) // 2, 0, 50):
        proof.write_text("".join(lines[:count]) + "0\n")
        assert "does not follow" in oigsat.verify(proof).reason
    assert not drup_accepts(formula, proof)
    proof.write_text("".join(lines[:-1]))
    assert "ends before" in oigsat.verify(proof).reason


def test_a_foreign_proof_is_rejected(kept, tmp_path):
    for source, alpha in (("cube:4", 2), ("cube:7", 3)):
        oigsat.export(source, alpha, output=tmp_path / "other.cnf")
        assert "DRAT proof fails" in oigsat.verify(tmp_path / "other.cnf", proof=kept[0]).reason
        assert not drup_accepts(tmp_path / "other.cnf", kept[0])


def test_a_proof_as_windows_saves_it(kept, command):
    proof, _ = kept
    text = proof.read_text()
    proof.write_text(text, "utf-8-sig", newline="\r\n")
    assert oigsat.verify(proof)
    proof.write_text(text, "utf-16")
    assert "UTF-16" in command("verify", proof).error


def test_half_a_pair_is_not_called_an_invalid_certificate(kept, command):
    proof, formula = kept
    moved = formula.rename(formula.with_name("f.cnf.gz"))
    for half in (proof, moved):
        assert "--proof" in command("verify", half).error


def test_a_formula_edited_to_fit_its_proof_is_rejected(tmp_path):
    formula, proof = tmp_path / "p.cnf", tmp_path / "p"
    oigsat.export("cube:3", 2, output=formula)
    *head, _, _ = formula.read_text().splitlines()
    formula.write_text("\n".join([*head, "1 0", "-1 0", ""]))
    proof.write_text("0\n")
    assert "edited" in oigsat.verify(proof).reason


@pytest.mark.parametrize("options", [[], ["--no-binary"]], ids=["binary", "text"])
def test_debians_cadical_writes_proofs_that_we_accept(options, tmp_path):
    formula, proof, certificate = tmp_path / "f.cnf", tmp_path / "p.drat", tmp_path / "c.json"
    oigsat.export("cube:4", 1, output=formula)
    result = run_tool("cadical", formula, proof, *options)
    assert (b"\0" in proof.read_bytes()) == (not options)
    decoded = oigsat.decode(formula, result, proof=proof, certificate=certificate)
    assert decoded.status == "fails" and "DRAT" in str(decoded)
    assert oigsat.verify(certificate) and oigsat.verify(formula, proof=proof)


def test_an_outside_solver_gets_its_proof_from_cadical(tmp_path):
    oigsat.solve("cube:4", solver=program("minisat"), proof=tmp_path / "p.gz")
    assert "is more than 1" in oigsat.verify(tmp_path / "p.gz").claims[1]


def test_a_yes_leaves_no_proof(tmp_path, command):
    outcome = command("check", "cube:3", "--alpha", 2, "--proof", tmp_path / "p")
    assert outcome.status == 0 and "not written" in outcome.err
    assert not list(tmp_path.iterdir())


def test_proof_options_that_clash(tmp_path, command):
    check = ("check", "cube:3", "--alpha", 1, "--proof", tmp_path / "p")
    assert "--engine ilp" in command(*check, "--engine", "ilp").error
    assert "--fractional" in command(*check, "--fractional").error
    assert "-n" in command(*check, "-n", 2).error
    assert "both write" in command(*check, "--certificate", tmp_path / "p.cnf").error


def test_verifying_a_proof_imports_neither_numba_nor_a_solver(kept):
    code = "import sys, oigsat; print(oigsat.verify(sys.argv[1]).valid, *sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code, kept[0]], capture_output=True, text=True)
    valid, *loaded = printed.stdout.split()
    assert valid == "True" and not {"numba", "pysat", "pulp"} & set(loaded)


def test_verify_writes_each_refutation_as_lrat(command, tmp_path):
    stored, stem = Path(__file__).parent / "data/stored", tmp_path / "no"
    (pair,) = command("verify", stored / "learner-proof.json", "--lrat", stem, "--json").json[
        "refutations"
    ]
    assert pair == {"cnf": f"{stem}-1.cnf", "lrat": f"{stem}-1.lrat"}
    lines = Path(pair["cnf"]).read_text().splitlines()
    clauses = [set(map(int, line.split()[:-1])) for line in lines if line[0] not in "cp"]
    known = dict(enumerate(clauses, 1))
    for line in Path(pair["lrat"]).read_text().splitlines():
        if " d " not in line:
            number, *words = map(int, line.split())
            known[number] = set(words[: words.index(0)])
            false = set(known[number])
            *units, conflict = words[words.index(0) + 1 : -1]
            for hint in units:
                (left,) = known[hint] - false
                false.add(-left)
            assert known[conflict] <= false
    assert known[number] == set()
    assert "wrote no LRAT" in command("verify", stored / "sample.json", "--lrat", stem).out
    assert "folder" in command("verify", stored / "sample.json", "--lrat", stem / "x").error
