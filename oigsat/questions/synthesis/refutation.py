"""Restating a DRAT proof about a learner as a refutation that trusts no encoder.

Its clauses hold by the definition of the kind: a case keeps to its bound, and a clash is not all
right. A solver proposes slots to get right, and is told of clashes among them until none is left.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from oigsat.errors import EngineError, LimitError
from oigsat.problem.cases import CaseName, Key
from oigsat.problem.clashes import BY_CLASHES
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.formula import Demands, LoadFormula
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS
from oigsat.problem.wishes import NO_RIVAL, Wishes, wishes_of
from oigsat.questions.synthesis.evidence import Refuted, stored_names
from oigsat.questions.synthesis.steps import Step
from oigsat.solvers.hinted import Clause, HintedProof, refute_lazily
from oigsat.solvers.proofs import variables_used
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline, OutOfTime, clock
from oigsat.support.limits import require_within
from oigsat.support.run import Run

# All refutations together may take this many times as long as the search, or this many seconds.
_TIMES_THE_SEARCH, _LEAST_SECONDS = 5, 6.0
# About what a hint takes in the file, and of the checker's limit on its work.
_BYTES_PER_HINT, _CELLS_PER_HINT = 8, 2


@dataclass(frozen=True, eq=False, repr=False)
class Refutation:
    """docs/certificates.md describes what is ``stored``."""

    stored: dict[str, Any]

    @property
    def value(self) -> Fraction:
        return Fraction(self.stored["alpha"] + 1)

    def to_json(self) -> dict[str, Any]:
        return self.stored

    def __str__(self) -> str:
        return "a refutation from the definition of the kind"


class Restater:
    """Make it when the search is over, as it takes its time from that."""

    def __init__(self, run: Run) -> None:
        seconds = max(_TIMES_THE_SEARCH * (clock.now() - run.began), _LEAST_SECONDS)
        # The rest of a time limit is for writing and checking the certificate.
        self._deadline = run.deadline.share(1 / 3).sooner(seconds)
        # Several rows may rest on one proof.
        self._cores: dict[Refuted, Refuted] = {}
        self._found: dict[tuple[Refuted, Kind], HintedProof] = {}

    def restated(self, step: Step) -> Step:
        """The step as it is, unless it rests on a DRAT proof and a refutation is found in time."""
        below = step.answer.below
        if step.kind.is_restricted:
            return step
        if isinstance(below.evidence, Refuted) and not below.evidence.cases.scoring.costs:
            with suppress(OutOfTime, LimitError):
                below = replace(below, evidence=self.refutation(below.evidence, step.kind))
        return replace(step, answer=replace(step.answer, below=below))

    def refutation(self, refuted: Refuted, kind: Kind) -> Refutation:
        """A clash for a freer kind is one for this kind too. Only a ψ's may hide an order's."""
        freer = KINDS[refuted.learner]
        if freer.soft and not kind.soft:
            freer = kind
        if refuted not in self._cores:
            self._cores[refuted] = _core(refuted, self._deadline)
        refuted = self._cores[refuted]
        wishes, finder = self._posed(refuted, freer)
        if (refuted, freer) not in self._found:
            self._found[refuted, freer] = _proof(wishes, finder, self._deadline)
        proof = self._found[refuted, freer]
        if kind.soft and not freer.soft:
            finder = self._posed(refuted, kind)[1]
        levels = []
        for clause in proof.clauses if kind.soft else ():
            self._deadline.check()
            is_clash = max(clause) < 0
            levels.append(finder.levels(tuple(-v - 1 for v in clause)) if is_clash else [])
        stored = {"type": "refutation", "alpha": refuted.proof.alpha}
        stored |= _renumbered(proof, wishes, refuted.names())
        return Refutation(stored | {"denominator": finder.denominator, "levels": levels})

    def _posed(self, refuted: Refuted, kind: Kind) -> tuple[Wishes, ClashFinder]:
        wishes = wishes_of(kind.layout, _demands(refuted), refuted.proof.alpha, self._deadline)
        return wishes, kind.clash_finder(wishes, self._deadline)


def _demands(refuted: Refuted) -> Demands:
    bounds = [bound for _, bound in refuted.given]
    return [*zip(refuted.smaller, bounds, strict=True), (refuted.cases, None)]


def _core(refuted: Refuted, deadline: Deadline) -> Refuted:
    """With just the cases that its proof needs, among which there are far fewer clashes."""
    deadline.check()
    if refuted.proof.encoder == BY_CLASHES:
        return refuted
    kind = KINDS[refuted.learner]
    encoder = kind.encoders(refuted.cases.scoring)[refuted.proof.encoder]
    formula = encoder(kind.layout, _demands(refuted), deadline)
    assert isinstance(formula, LoadFormula)
    used = variables_used(formula.model, refuted.proof, deadline)
    *smaller, cases = (formula.touched(each, used) for each in (*refuted.smaller, refuted.cases))
    return replace(refuted, cases=cases, smaller=tuple(smaller))


def _proof(wishes: Wishes, finder: ClashFinder, deadline: Deadline) -> HintedProof:
    def forbidden(clashes: Iterable[Key]) -> Iterator[Clause]:
        return ([-wish - 1 for wish in clash] for clash in clashes)

    def broken_by(values: Ints) -> Iterator[Clause]:
        return forbidden(finder.clashes_in(values[1:] != 0))

    first = chain(wishes.demands(finder.is_sure, deadline), forbidden(finder.first_clashes()))
    try:
        proof = refute_lazily(len(wishes), first, broken_by, deadline)
    except (EngineError, MemoryError) as failure:
        # The answer does not depend on this solver, and the DRAT proof still stands.
        raise LimitError(str(failure)) from None
    if proof is None:
        raise EngineError("a learner serves the cases that a DRAT proof refutes")
    hints = sum(len(hints) for _, hints in proof.steps)
    require_within("max_file_size", hints * _BYTES_PER_HINT, "the refutation")
    require_within("max_certificate_size", hints * _CELLS_PER_HINT, "the refutation")
    return proof


def _renumbered(proof: HintedProof, wishes: Wishes, names: list[CaseName]) -> dict[str, Any]:
    """With just the cases and the duels that the proof uses, and the checker's variables."""
    every_clause = chain(proof.clauses, (clause for clause, _ in proof.steps))
    used = np.unique(np.abs(np.fromiter(chain.from_iterable(every_clause), np.int64))) - 1
    cases, duels = np.unique(wishes.case[used]), used[wishes.rival[used] != NO_RIVAL]
    sizes = np.zeros(len(names), np.int64)
    sizes[cases] = [len(names[case][0]) for case in cases]
    slot = (sizes.cumsum() - sizes)[wishes.case] + wishes.position + 1
    variable = slot.copy()
    variable[duels] = sizes.sum() + 1 + np.arange(len(duels))
    # A negative literal indexes from the end.
    literal = np.concatenate(([0], variable, -variable[::-1])).tolist()

    def spelled(clause: Clause) -> list[int]:
        return [literal[each] for each in clause]

    return {
        "cases": stored_names(names[case] for case in cases),
        "duels": np.column_stack((slot[duels], wishes.rival[duels])).tolist(),
        "clauses": list(map(spelled, proof.clauses)),
        "steps": [[spelled(clause), hints] for clause, hints in proof.steps],
    }
