"""Refuting clauses that are found as they are needed, with a trimmed proof that has hints."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from oigsat.errors import LimitError
from oigsat.solvers.sprinter.solver import Sprinter
from oigsat.solvers.trimming import derivations
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit

Clause = Sequence[int]
# In memory. A stored refutation is smaller than the search for it, but takes more bytes a number.
_BYTES_PER_NUMBER = 4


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
    clauses = sorted(first, key=len)
    solver, most_size = Sprinter(variables, deadline), limit("max_file_size") // _BYTES_PER_NUMBER
    solver.add(_tables(clauses))
    while is_satisfiable := solver.solve(None, most_size):
        if not (more := sorted(broken_by(solver.solution()), key=len)):
            return None
        solver.add(_tables(more))
        clauses += more
    if is_satisfiable is None:
        raise LimitError("the refutation would be too large to store")
    return _trimmed(clauses, *solver.refutation())


def _tables(clauses: list[Clause]) -> list[Ints]:
    """In their own order, by which the solver numbers them."""
    return [np.array(list(rows), np.int32) for _, rows in groupby(clauses, len)]


def _trimmed(clauses: list[Clause], lemmas: Ints, records: Ints) -> HintedProof:
    derived = dict(derivations([records]))
    used = np.unique(np.concatenate([list(derived), *derived.values()]))
    renumbered = np.zeros(used[-1] + 1, np.int64)
    renumbered[used] = np.arange(len(used))
    ends = np.concatenate(([-1], np.flatnonzero(lemmas == 0))).tolist()
    steps: list[tuple[Clause, list[int]]] = []
    for number, hints in derived.items():
        lemma = number - len(clauses)
        literals = lemmas[ends[lemma - 1] + 1 : ends[lemma]].tolist()
        steps.append((literals, renumbered[hints].tolist()))
    return HintedProof([clauses[number - 1] for number in used[used <= len(clauses)]], steps)
