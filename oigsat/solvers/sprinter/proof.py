"""The lemmas that a refutation needs, as ``lrat`` takes them."""

from typing import NamedTuple

import numpy as np

from oigsat.solvers.sprinter.state import (
    FALSE,
    Store,
)
from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import lean_kernel
from oigsat.support.ragged import lengths, ranges


class Refutation(NamedTuple):
    """The formula's clauses are numbered from 1 as they were added, and the lemmas after them."""

    # Signed literals, with a 0 after each lemma.
    lemmas: Ints
    records: Ints


@lean_kernel
def _mark_needed(store: Store, is_needed: Bools) -> None:
    """The last lemma, and all that it rests on."""
    is_needed[-1] = True
    for clause in range(len(is_needed) - 1, 0, -1):
        if is_needed[clause]:
            for hint in store.hints[store.hint_start[clause] : store.hint_start[clause + 1]]:
                is_needed[hint] = True


@lean_kernel
def _write_records(store: Store, lemmas: Ints, number: Ints, records: Ints) -> None:
    """Each clause has this new ``number`` in them."""
    at = 0
    for lemma in lemmas:
        hints = store.hints[store.hint_start[lemma] : store.hint_start[lemma + 1]]
        records[at], records[at + 1] = number[lemma], len(hints)
        at += 2
        for hint in hints:
            records[at] = number[hint]
            at += 1


def trimmed(store: Store, count: int) -> Refutation:
    """The last of the store's ``count`` clauses is the empty lemma."""
    hint_counts = lengths(store.hint_start[: count + 2])
    is_needed = np.zeros(count + 1, np.bool_)
    _mark_needed.sized(count + int(hint_counts.sum()))(store, is_needed)
    # Only a lemma has hints.
    lemmas = (is_needed & (hint_counts > 0)).nonzero()[0]
    number = (hint_counts == 0).cumsum(dtype=np.int32) - 1
    number[lemmas] = number[-1] + 1 + np.arange(len(lemmas))
    records = np.empty(2 * len(lemmas) + int(hint_counts[lemmas].sum()), np.int32)
    _write_records.sized(2 * len(records))(store, lemmas, number, records)

    sizes = lengths(store.start[: count + 2])[lemmas].astype(np.int64)
    literals = store.literals[ranges(store.start[lemmas], sizes)].astype(np.int32)
    ended = np.insert(literals, sizes.cumsum(), 0)
    ended = ended[ended != FALSE]
    return Refutation(np.where(ended & 1, -(ended >> 1), ended >> 1), records)
