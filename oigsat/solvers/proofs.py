"""DRAT refutations: made by a SAT solver, and checked against a regenerated CNF."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from oigsat.errors import EngineError, InputError, LimitError
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Clauses, Model
from oigsat.model.formats import dimacs
from oigsat.solvers import drat, lrat, other_proofs, trimming
from oigsat.solvers.backends import Embedded, backend
from oigsat.solvers.sprinter.solver import Sprinter
from oigsat.support.arrays import Ints
from oigsat.support.compression import plain_text, read_content, write_pieces
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.files import PathLike, keep_together
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_SOLVER, Run

_PROOF_LOGGERS = ("cadical195", "cadical300", "glucose3", "glucose4", "glucose42", "lingeling")

_KEYS = ("type", "alpha", "encoder", "cardinality", "drat")
# The literals and hints of a sprint. Past this, CaDiCaL's care for its lemmas begins to pay.
_MOST_NUMBERS = 20_000_000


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


# Given a formula and the lines of its checked refutation in LRAT.
Keeper = Callable[[Cnf, Iterator[bytes]], object]


def rejection(
    model: Model, proof: Proof, deadline: Deadline, keep: Keeper | None = None
) -> str | None:
    """Why the proof does not refute the model at its α, or None if it does."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, deadline)
    try:
        lemmas, records = _checked(cnf.tables(), cnf.variable_count, proof.drat, deadline)
    except drat.BadProof as fault:
        return str(fault)
    if keep:
        keep(cnf, other_proofs.lrat_lines(cnf.clause_count, lemmas, records))
    return None


def variables_used(model: Model, proof: Proof, deadline: Deadline) -> Ints:
    """Those of the formula's clauses that the proof needs."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, deadline)
    records = _checked(cnf.tables(), cnf.variable_count, proof.drat, deadline)[1]
    hints = np.concatenate([hints for _, hints in trimming.derivations(records)])
    is_needed = np.isin(np.arange(1, cnf.clause_count + 1), hints)
    used: list[Ints] = [np.empty(0, np.int32)]
    for table in cnf.tables():
        used.append(table[is_needed[: len(table)]].ravel())
        is_needed = is_needed[len(table) :]
    return np.unique(np.abs(np.concatenate(used)))


def _flat(tables: Iterable[Ints]) -> Ints:
    """With a 0 after each clause."""
    ended = [np.empty(0, np.int32)]
    for table in tables:
        padded = np.zeros((len(table), table.shape[1] + 1), np.int32)
        padded[:, :-1] = table
        ended.append(padded.ravel())
    formula = np.concatenate(ended)
    formula.flags.writeable = False
    return formula


def _checked(
    tables: Iterable[Ints], variables: int, text: str, deadline: Deadline
) -> tuple[Ints, list[Ints]]:
    """The lemmas and their records, which ``lrat`` has accepted. Or ``BadProof``."""
    formula = _flat(tables)

    def replayed(text: str) -> tuple[Ints, list[Ints]]:
        steps = drat.parse(text, variables, deadline)
        records = trimming.hinted(formula, steps, deadline)
        if lrat.refutes(formula, steps.literals, records, deadline):
            return steps.literals, records
        raise drat.BadProof(
            "the hints that were found for the proof are wrong, which is a bug in oigsat"
        )

    try:
        return replayed(text)
    except drat.BadProof:
        # Where propagation alone refutes the formula, a solver may write no steps at all.
        with suppress(drat.BadProof):
            return replayed("0")
        raise


class Prover:
    """One search that ends in a solution of the model at α, or in a checked proof. ``close`` it.

    With ``sprint``, a ``Sprinter`` searches first. If its proof grows long, the ``solver`` starts
    afresh on the clauses so far.
    """

    def __init__(
        self, model: Model, alpha: int, run: Run, solver: Embedded, sprint: bool = False
    ) -> None:
        self._model, self._alpha, self._run, self._solver = model, alpha, run, solver
        self._unsent = [Cnf.of(model, alpha, run.cardinality, run.deadline)]
        self._variables = self._unsent[0].variable_count
        self._sent: list[Ints] = []
        sprints = sprint and self.unsent < _MOST_NUMBERS
        self._sprinter = Sprinter(self._variables, run.deadline) if sprints else None
        self._started = False

    @property
    def unsent(self) -> int:
        """The literals that the next ``solve`` will have to pass to the solver."""
        return sum(cnf.literal_count for cnf in self._unsent)

    @property
    def primary(self) -> int:
        """How many variables the model itself has."""
        return self._model.variable_count

    @property
    def tables(self) -> list[Ints]:
        """All the clauses so far."""
        return self._sent + [table for cnf in self._unsent for table in cnf.tables()]

    def add(self, clauses: Clauses) -> None:
        run = self._run
        self._unsent.append(Cnf([clauses], self._variables, 0, run.cardinality, run.deadline))

    def solve(self, conflicts: int | None = None) -> Ints | Proof | None:
        """None if that many more conflicts did not decide it."""
        solver, deadline = self._solver, self._run.deadline
        known, self._sent, self._unsent = len(self._sent), self.tables, []
        if self._sprinter:
            self._sprinter.add(self._sent[known:])
            if (is_satisfiable := self._sprinter.solve(conflicts, _MOST_NUMBERS)) is not None:
                return self._sprinted(self._sprinter, is_satisfiable)
            if self._sprinter.size < _MOST_NUMBERS:
                return None
            self._sprinter = None
        if not self._started:
            solver.start(with_proof=True)
            self._started, known = True, 0
        decided, values = solver.attempt(self._sent[known:], self.primary, deadline, conflicts)
        if not decided or values is not None:
            return values
        text = solver.proof(deadline)
        self.close()
        return self.accepted(text)

    def _sprinted(self, sprinter: Sprinter, is_satisfiable: bool) -> Ints | Proof:
        if is_satisfiable:
            return sprinter.solution()[: self.primary + 1]
        lemmas, records = sprinter.refutation()
        if not lrat.refutes(_flat(self._sent), lemmas, [records], self._run.deadline):
            raise EngineError("the hints of a proof are wrong, which is a bug in oigsat")
        return self._proof(drat.as_text(lemmas))

    def _proof(self, text: str) -> Proof:
        return Proof(self._alpha, self._run.cardinality, text, self._model.encoder)

    def accepted(self, text: str) -> Proof:
        """A DRAT refutation of the clauses so far, once it has been checked."""
        try:
            _checked(self.tables, self._variables, text, self._run.deadline)
        except drat.BadProof as why:
            name = self._solver.name
            raise EngineError(f"the solver {name} wrote a proof that fails: {why}") from None
        return self._proof(text)

    def close(self) -> None:
        self._sprinter = None
        self._solver.close()


def refute(model: Model, alpha: int, run: Run) -> Proof | None:
    """A checked proof that the model has no solution at α, or None if it has one."""
    name = backend(run.solver).name
    solver = Embedded(name if name in _PROOF_LOGGERS else DEFAULT_SOLVER)
    with closing(Prover(model, alpha, run, solver)) as prover:
        outcome = prover.solve()
    return outcome if isinstance(outcome, Proof) else None


def check_proof(
    model: Model, stored: dict[str, Any], deadline: Deadline = NEVER, keep: Keeper | None = None
) -> str | None:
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
    try:
        model = model.completed(stored) if model.completed else model
    except LimitError:
        raise
    except InputError as error:
        return str(error)
    proof = Proof(int(alpha), stored["cardinality"], stored["drat"], encoder)
    return rejection(model, proof, deadline, keep)


def write_proof(path: PathLike, model: Model, proof: Proof, comments: Iterable[str]) -> None:
    """Write the DRAT text to ``path``, and its CNF under the comments to ``path + ".cnf"``."""
    cnf = Cnf.of(model, proof.alpha, proof.cardinality, Deadline())
    keep_together(path, f"{path}.cnf")
    write_pieces(f"{path}.cnf", dimacs(cnf, comments))
    write_pieces(path, [proof.drat.encode()])


def read_proof(path: PathLike, cnf: Cnf) -> str:
    """A proof file as DRAT text. It may be LRAT, and binary, as CaDiCaL writes by default."""
    content = read_content(path)
    content = content.removeprefix(preamble := other_proofs.preamble(content))
    other_proofs.refuse_unread(content, path)
    if other_proofs.is_lrat(content, cnf.clause_count):
        clauses = dict(enumerate(chain.from_iterable(t.tolist() for t in cnf.tables()), 1))
        return other_proofs.lrat_as_drat(content, clauses.get)
    if content.startswith((b"a", b"d")) and b"\0" in content:
        return drat.from_binary(content)
    # The line breaks stay, so that a complaint has the right line.
    return "\n" * preamble.count(b"\n") + plain_text(content, path).decode(errors="replace")
