"""Exports and proofs that encoder 1 wrote. Every later release must open them: never regenerate.

The ``.out`` files are what Debian's cadical, clasp and cbc said.
"""

import json
from pathlib import Path

import formulas
import pytest

import oigsat
from oigsat.support.run import CARDINALITY_ENCODINGS, FORMATS

STORED = Path(__file__).parent / "data" / "exports"
ANSWERS = {
    **{f"yes.{form}": ("holds", 2) for form in FORMATS},
    **{f"{name}.cnf.gz": ("holds", 4) for name in CARDINALITY_ENCODINGS},
    "least.lp": ("holds", 2),
    "agnostic.cnf.gz": ("fails", 0),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_export_decodes(name):
    decoded = oigsat.decode(STORED / name, STORED / f"{name}.out")
    assert (decoded.status, decoded.alpha, decoded.finding) == (*ANSWERS[name], "confirmed")


@pytest.mark.parametrize("name", ["no.drat", "proof.json"])
def test_a_stored_proof_verifies(name):
    claim = oigsat.verify(STORED / name, "hexagon").claims[1]
    assert "is more than 1" in claim and "trusts the encoder" in claim


@pytest.mark.parametrize("name", formulas.QUESTIONS)
def test_encoder_1_writes_the_released_bytes(name):
    assert formulas.hashes(name) == json.loads((STORED.parent / "formulas.json").read_text())[name]
