"""DRAT refutations: made by a SAT solver, and checked against a regenerated CNF."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from oigsat.errors import EngineError
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Model
from oigsat.model.formats import dimacs
from oigsat.solvers import drat, lrat, trimming
from oigsat.solvers.backends import Embedded, backend
from oigsat.support.arrays import Ints
from oigsat.support.compression import plain_text, read_content, write_pieces
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.files import PathLike
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_SOLVER, Run

_PROOF_LOGGERS = ("cadical195", "cadical300", "glucose3", "glucose4", "glucose42", "lingeling")

_KEYS = ("type", "alpha", "encoder", "cardinality", "drat")


@dataclass(frozen=True)
class Proof:
    """A refutation of the model's CNF at ``alpha`` steps. As evidence it trusts the encoder."""

    alpha: int
    cardinality: str
    drat: str
    encoder: int
    step: Fraction | int = 1

    def __str__(self) -> str:
        return "a checked DRAT proof, which trusts the encoder"

    @property
    def value(self) -> Fraction:
        return Fraction(self.alpha + 1) * self.step

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "proof",
            "alpha": str(self.alpha),
            "encoder": self.encoder,
            "cardinality": self.cardinality,
            "drat": self.drat,
        }


def rejection(model: Model, proof: Proof, deadline: Deadline) -> str | None:
    """Why the proof does not refute the model at its α, or None if it does."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, deadline)
    ended = (np.pad(table, ((0, 0), (0, 1))).ravel() for table in cnf.tables())
    formula = np.concatenate([np.empty(0, np.int32), *ended])
    formula.flags.writeable = False
    reason = _fault(formula, cnf.variable_count, proof.drat, deadline)
    # Where propagation alone refutes the formula, a solver may write no steps at all.
    return reason if reason and _fault(formula, cnf.variable_count, "0", deadline) else None


def _fault(formula: Ints, variable_count: int, text: str, deadline: Deadline) -> str | None:
    try:
        steps = drat.parse(text, variable_count, deadline)
        records = trimming.hinted(formula, steps, deadline)
    except drat.BadProof as fault:
        return str(fault)
    if lrat.refutes(formula, steps.literals, records, deadline):
        return None
    return "the hints that were found for the proof are wrong, which is a bug in oigsat"


def refute(model: Model, alpha: int, run: Run) -> Proof | None:
    """A checked proof that the model has no solution at α, or None if it has one."""
    name = backend(run.solver).name
    cnf = Cnf.of(model, alpha, run.cardinality, run.deadline)
    with closing(Embedded(name if name in _PROOF_LOGGERS else DEFAULT_SOLVER)) as solver:
        solver.start(with_proof=True)
        if solver.solve(cnf, 0, run.deadline) is not None:
            return None
        proof = Proof(alpha, run.cardinality, solver.proof(run.deadline), model.encoder)
    if reason := rejection(model, proof, run.deadline):
        raise EngineError(f"the solver {solver.name} wrote a proof that fails: {reason}")
    return proof


def check_proof(model: Model, stored: dict[str, Any], deadline: Deadline = NEVER) -> str | None:
    """Why a stored proof does not refute the model, or None if it does."""
    if not isinstance(stored, dict) or stored.get("type") != "proof":
        return "the evidence is not a proof"
    if unknown := stored.keys() - {*_KEYS, *model.proof_keys}:
        return f"the proof has the unknown key {min(map(str, unknown))[:40]!r}"
    alpha, encoder = stored.get("alpha"), stored.get("encoder")
    if type(encoder) is not int or encoder != model.encoder:
        return f"the proof is not for encoder {model.encoder} of this question"
    if not isinstance(alpha, str) or not re.fullmatch(r"[0-9]{1,999}", alpha):
        return "the proof's α is not a whole number written as text"
    if stored.get("cardinality") not in CARDINALITY_ENCODINGS:
        return "the proof names no known cardinality encoding"
    if not isinstance(stored.get("drat"), str):
        return "the proof has no DRAT text"
    proof = Proof(int(alpha), stored["cardinality"], stored["drat"], encoder)
    return rejection(model, proof, deadline)


def write_proof(path: PathLike, model: Model, proof: Proof, comments: Iterable[str]) -> None:
    """Write the DRAT text to ``path``, and its CNF under the comments to ``path + ".cnf"``."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, Deadline())
    write_pieces(f"{path}.cnf", dimacs(cnf, comments))
    write_pieces(path, [proof.drat.encode()])


def read_drat(path: PathLike) -> str:
    """The text of a proof file, which may be in the binary form that CaDiCaL writes by default."""
    content = read_content(path)
    if content.startswith((b"a", b"d")) and b"\0" in content:
        return drat.from_binary(content)
    return plain_text(content, path).decode(errors="replace")
