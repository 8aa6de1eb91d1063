"""DRAT proofs, which only ``oigsat verify`` can check."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from .alpha import Bound
from .graphs import Setting
from .rules import OPTIONS
from .shapes import Json, number, require

# Given a question and the evidence of type "proof": why the proof is wrong, or None if it is right.
ProofChecker = Callable[[Json, Json], str | None]
PROOF_CHECKER: ContextVar[ProofChecker | None] = ContextVar("proof checker", default=None)


class NeedsProofChecker(Exception):
    """The evidence includes a DRAT proof. What needs none has been ``verified``."""

    verified: tuple[str, ...] = ()


@OPTIONS.add("proof")
def by_proof(question: Json, setting: Setting, proof: Json) -> Bound:
    """It refutes a formula that has a solution if its alpha, counted in steps, suffices."""
    require(not setting.fractional, "a DRAT proof says nothing about fractions")
    refuted, check_proof = number(proof.get("alpha")), PROOF_CHECKER.get()
    if check_proof is None:
        raise NeedsProofChecker("the evidence includes a DRAT proof; use `oigsat verify`")
    complaint = check_proof(question, proof)
    require(complaint is None, f"the DRAT proof fails: {complaint}")
    trusted = "; the lower bound is a DRAT proof, and this evidence trusts the encoder"
    return (refuted + 1) * setting.step, trusted
