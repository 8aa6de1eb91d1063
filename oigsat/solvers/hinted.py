"""Refuting clauses that are found as they are needed, with a trimmed proof that has hints."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import NamedTuple

import numpy as np

from oigsat.solvers import drat, trimming
from oigsat.solvers.backends import sprinter
from oigsat.support.arrays import Ints
from oigsat.support.deadline import NEVER, Deadline

Clause = Sequence[int]
_BRIEF_CONFLICTS = 200


class HintedProof(NamedTuple):
    """Each step is a clause and its hints, which count from 0 through the clauses and the steps."""

    clauses: list[Clause]
    steps: list[tuple[Clause, list[int]]]


def refute_lazily(
    variables: int,
    first: Iterable[Clause],
    broken_by: Callable[[Ints], Iterable[Clause]],
    deadline: Deadline,
) -> HintedProof | None:
    """None if some solution breaks no further clause."""
    clauses = list(first)
    with closing(sprinter()) as solver:
        solver.start(with_proof=True)
        solver.attempt(_tables(clauses), variables, deadline, conflicts=1)
        more: list[Clause] = []
        while True:
            deadline.check()
            # Most rounds are over sooner than a thread to watch the clock could be started.
            decided, values = solver.attempt(_tables(more), variables, NEVER, _BRIEF_CONFLICTS)
            if not decided:
                values = solver.attempt([], variables, deadline)[1]
            if values is None:
                lemmas = drat.parse(solver.proof(deadline), variables, deadline)
                return _trimmed(clauses, lemmas, deadline)
            if not (more := list(broken_by(values))):
                return None
            clauses += more


def _tables(clauses: list[Clause]) -> list[Ints]:
    by_length = defaultdict[int, list[Clause]](list)
    for clause in clauses:
        by_length[len(clause)].append(clause)
    return [np.array(rows, np.int32) for rows in by_length.values()]


def _trimmed(clauses: list[Clause], lemmas: drat.ProofSteps, deadline: Deadline) -> HintedProof:
    formula = np.fromiter(chain.from_iterable((*clause, 0) for clause in clauses), np.int32)
    formula.flags.writeable = False
    derived = dict(trimming.derivations(trimming.hinted(formula, lemmas, deadline)))
    used = np.unique(np.concatenate([list(derived), *derived.values()]))
    renumbered = np.zeros(used[-1] + 1, np.int64)
    renumbered[used] = np.arange(len(used))
    ends = np.concatenate(([-1], np.flatnonzero(lemmas.literals == 0))).tolist()
    steps: list[tuple[Clause, list[int]]] = []
    for number, hints in derived.items():
        lemma = number - len(clauses)
        literals = lemmas.literals[ends[lemma - 1] + 1 : ends[lemma]].tolist()
        steps.append((literals, renumbered[hints].tolist()))
    return HintedProof([clauses[number - 1] for number in used[used <= len(clauses)]], steps)
