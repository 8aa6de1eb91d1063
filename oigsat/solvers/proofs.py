"""DRAT refutations: made by a SAT solver, and checked by dratify against a regenerated CNF."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import dratify
import numpy as np

from oigsat.errors import EngineError
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Model, batches
from oigsat.model.formats import dimacs
from oigsat.solvers.backends import Embedded, backend
from oigsat.support.compression import plain_text, read_content, write_pieces
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.files import PathLike
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_SOLVER, Run

_PROOF_LOGGERS = ("cadical195", "cadical300", "glucose3", "glucose4", "glucose42", "lingeling")

_KEYS = ("type", "alpha", "encoder", "cardinality", "drat")

_Step = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Proof:
    """A refutation of the model's CNF at ``alpha``. As evidence it trusts the encoder."""

    alpha: int
    cardinality: str
    drat: str
    encoder: int

    def __str__(self) -> str:
        return "a checked DRAT proof, which trusts the encoder"

    @property
    def value(self) -> Fraction:
        return Fraction(self.alpha + 1)

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "proof",
            "alpha": str(self.alpha),
            "encoder": self.encoder,
            "cardinality": self.cardinality,
            "drat": self.drat,
        }


class _Clauses(list[tuple[int, ...]]):
    """A list that watches the clock while dratify, which has no time limit, goes through it."""

    deadline: Deadline

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        for batch in batches(len(self), 8):
            self.deadline.check()
            yield from self[batch]


def _formula(cnf: Cnf, deadline: Deadline) -> dratify.CNF:
    formula = dratify.CNF(cnf.variable_count)
    formula.clauses = clauses = _Clauses()
    clauses.deadline = deadline
    for table in cnf.tables():
        for clause in (2 * (np.abs(table).astype(np.int64) - 1) + (table < 0)).tolist():
            formula.add(clause)
    return formula


def _steps(drat: str, variable_count: int, deadline: Deadline) -> Iterator[_Step]:
    # The checker allocates up to the highest variable, and a proof has only so many of its own.
    past_last = 2 * (variable_count + len(drat))
    position = 0
    while position < len(drat):
        end = drat.find(" 0\n", position + 100_000)
        end = len(drat) if end < 0 else end + 3
        for kind, literals in dratify.parse_proof(drat[position:end]):
            deadline.check()
            if max(literals, default=-1) >= past_last:
                raise ValueError("a variable is out of range")
            yield kind, literals
        position = end


def rejection(model: Model, proof: Proof, deadline: Deadline) -> str | None:
    """Why the proof does not refute the model at its α, or None if it does."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, deadline)
    formula = _formula(cnf, deadline)
    # dratify keeps a literal true after the clause that forced it is deleted, so deletions and
    # RAT steps together can "refute" a satisfiable formula. Either of them alone is sound.
    for with_rat in (False, True):
        checker = dratify.DRATChecker(formula, check_rat=with_rat, apply_deletions=not with_rat)
        try:
            outcome = checker.check(_steps(proof.drat, cnf.variable_count, deadline))
        except ValueError as error:
            return f"the proof is not DRAT text: {str(error).rpartition(': ')[2][:80]}"
        if outcome.ok:
            return None
        if outcome.failed_step < 0:
            return "the proof ends before it reaches the empty clause"
    return f"step {outcome.failed_step} of the proof does not follow from the formula"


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


def _from_binary(content: bytes) -> Iterator[str]:
    """Binary DRAT: ``a`` or ``d``, literals at seven bits a byte with the sign lowest, then NUL."""
    for step in content.split(b"\0")[:-1]:
        words, number, shift = [{b"a": "", b"d": "d"}.get(step[:1], "?")], 0, 0
        for byte in step[1:]:
            number, shift = number | (byte & 0x7F) << shift, min(shift + 7, 63)
            if byte < 0x80:
                words.append(str(-(number >> 1) if number & 1 else number >> 1))
                number = shift = 0
        yield " ".join([*words, "0\n"]).lstrip()


def read_drat(path: PathLike) -> str:
    """The text of a proof file, which may be in the binary form that CaDiCaL writes by default."""
    content = read_content(path)
    if content.startswith((b"a", b"d")) and b"\0" in content:
        return "".join(_from_binary(content))
    return plain_text(content, path).decode(errors="replace")
