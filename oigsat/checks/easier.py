"""DRAT proofs about a kind of learner."""

from __future__ import annotations

from .alpha import Bound
from .drat import by_proof
from .learners import LEARNER_PROOFS, Learner
from .shapes import Json, require

# The kinds that can copy every learner of a kind. An order is a small psi, and a global order or
# psi is a local one. If one pick answers at all points, it is the best row for the training set.
COPIED_BY = {
    "erm": "proper optimal",
    "proper": "optimal",
    "global": "local weighted-global weighted-local optimal",
    "local": "weighted-local optimal",
    "weighted-global": "weighted-local optimal",
    "weighted-local": "optimal",
}
COPIED_BY_ONE_PICK = {"global": "erm proper", "weighted-global": "proper"}


@LEARNER_PROOFS.add("proof")
def by_easier_proof(question: Learner, proof: Json) -> Bound:
    """It may refute an easier question: a freer kind, fewer bounds, or some of the cases."""
    own = {key: proof[key] for key in ("learner", "given") if key in proof}
    easier = Learner(question.hypotheses, question.stored | own)
    freer = [question.name, *COPIED_BY.get(question.name, "").split()]
    if question.one_pick:
        freer += COPIED_BY_ONE_PICK.get(question.name, "").split()
    is_easier = easier.name in freer and set(easier.given) <= set(question.given)
    require(is_easier, "the proof is about a question that is not easier than this one")
    part = {"cases": proof["cases"]} if "cases" in proof else {}
    easier.cases(part.get("cases", []), [question.n, *(n for n, _ in easier.given)])
    return by_proof(easier.stored | part, question.setting, proof)
