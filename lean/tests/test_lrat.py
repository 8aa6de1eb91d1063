"""``verify --lrat`` writes what ``oigsat-check --lrat`` accepts."""

from fractions import Fraction

import pytest
from program import ROOT, run
from test_proof_checking import CUBE, model_of, random_proof

import oigsat
from oigsat.model.formats import dimacs
from oigsat.solvers import proofs
from oigsat.support.deadline import NEVER

STORED = ROOT / "tests/data/stored"


@pytest.mark.parametrize("name", ["learner-proof", "learner-clashes", "release-2/extremal"])
def test_the_refutations_of_a_certificate(name, tmp_path):
    pairs = oigsat.verify(STORED / f"{name}.json", lrat=tmp_path / "no").refutations
    assert pairs and all(run("--lrat", *pair).returncode == 0 for pair in pairs)


def written(clauses, drat, folder):
    """The two files, or None if the proof is wrong."""
    pair = folder / "f.cnf", folder / "p.lrat"

    def keep(cnf, lines):
        pair[0].write_bytes(b"".join(dimacs(cnf)))
        pair[1].write_bytes(b"".join(lines))

    proof = proofs.Proof(0, "totalizer", drat, 1, Fraction(1))
    return None if proofs.rejection(model_of(clauses), proof, NEVER, keep) else pair


def test_random_proofs_with_deletions_and_rat_steps(tmp_path):
    accepted = 0
    for seed in range(400):
        clauses, text, *_ = random_proof(seed, 0)
        if pair := written(clauses, text, tmp_path):
            assert run("--lrat", *pair).returncode == 0, [path.read_text() for path in pair]
            accepted += 1
    assert accepted > 100


def test_a_proof_with_its_own_variable(tmp_path):
    pair = written(CUBE, "-20 1 0\n20 -1 0\n20 2 0\n-20 2 0\n2 0\n1 0\n0\n", tmp_path)
    assert run("--lrat", *pair).returncode == 0


def test_no_proof_refutes_the_formula_without_a_clause(tmp_path):
    formula, proof = written(CUBE, "1 2 0\n1 0\n2 0\n0\n", tmp_path)
    lines = formula.read_text().splitlines()
    for at in range(-8, 0):
        weaker = lines.copy()
        weaker[at] = f"4 {weaker[at]}"
        formula.write_text("\n".join(weaker))
        assert run("--lrat", formula, proof).returncode == 1


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        ("p cnf 1 2\n1 0\n-1 0\n", 0),
        ("\ufeffc note\r\np cnf 1 2\r\n1 0 -1\r\n0", 0),
        ("p cnf 1 1\n1 0\n0\n", 1),
        ("p dnf 1 2\n1 0\n-1 0\n", 1),
        ("p cnf 1 1\n1 0\np cnf 1 1\n-1 0\n", 1),
        ("p cnf 1 2\n1 0-1 0\n", 1),
        ("1 0\n-1 0\n", 1),
    ],
)
def test_only_dimacs_is_read(formula, status, tmp_path):
    (tmp_path / "f.cnf").write_text(formula, "utf-8", newline="")
    (tmp_path / "p.lrat").write_text("7 0 1 2 0")
    assert run("--lrat", tmp_path / "f.cnf", tmp_path / "p.lrat").returncode == status
