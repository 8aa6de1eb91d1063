"""The arrays that the kernels share.

Literal 2v is variable v, and 2v + 1 its negation. Variable 0 is true, and its negation pads every
clause to two literals. Clauses are numbered from 1, and the reason of a decision is 0.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oigsat.support.arrays import Bools, Floats, Ints, offsets
from oigsat.support.ragged import stable_order

Index = int | np.int64

FALSE = 1
# The values of a literal. Two of them add up to UNIT if one is open and the other false.
IS_FALSE, IS_OPEN, IS_TRUE = -1, 0, 2
UNIT = IS_FALSE + IS_OPEN
# The entries of ``State.counters``. HEAD is the part of the trail that has been propagated.
CLAUSES, TRAIL, HEAD, LEVEL, CONFLICTS, RESTARTS, NEXT_RESTART, STAMP, WORK = range(9)
# The expiry of a clause that is listed in ``State.short``, and of any other that must stay.
UNWATCHED, FOR_GOOD = 0, 2**32 - 1
LEAST_ACTIVITY = 1e-100


class Store(NamedTuple):
    """The formula's clauses and the lemmas, as they came. Each array has room to spare."""

    # A clause's two watched literals come first.
    start: Ints
    literals: Ints
    # A lemma's hints are the clauses from which it follows by propagation, in order.
    hint_start: Ints
    hints: Ints
    # By clause, the count of conflicts from which it need not be watched.
    expiry: Ints
    # Clause c has the watches 2c and 2c + 1. Each row has the next watch on the same literal, and
    # a further literal of the clause, which spares a look at the clause while it is true.
    watches: Ints


class State(NamedTuple):
    # Clauses of two or three literals need no watches, as each of their literals lists them. A row
    # of ``short`` has the other two literals and the clause.
    short_start: Ints
    short: Ints
    # By literal.
    first_watch: Ints
    value: Ints
    # By variable. One is *marked* while its mark is at least the STAMP.
    level: Ints
    reason: Ints
    was_false: Bools
    activity: Floats
    mark: Ints
    # A binary tree in which each node is the greater of its children. The second half is the
    # leaves, which have the activity of each variable that may be open, and otherwise 0.
    queue: Floats
    # The true literals in order, and where each decision stands among them.
    trail: Ints
    level_start: Ints
    stack: Ints
    # One number: what a conflict adds to an activity.
    bump: Floats
    counters: Ints


def coded(table: Ints) -> Ints:
    """Clauses of signed literals in the literals of the kernels, and at least two wide."""
    clauses = np.full((len(table), max(table.shape[1], 2)), FALSE, np.uint32)
    clauses[:, : table.shape[1]] = 2 * np.abs(table) + (table < 0)
    return clauses


def short_rows(clauses: Ints, numbers: Ints) -> Iterator[Ints]:
    """For each literal of each clause: it, the two others, and the clause's number."""
    width = clauses.shape[1]
    for first in range(width):
        rows = np.full((len(clauses), 4), FALSE, np.uint32)
        rows[:, :width] = clauses[:, np.arange(first - width, first)]
        rows[:, 3] = numbers
        yield rows


def empty_store() -> Store:
    start, literals, hint_start, hints, expiry = np.zeros((5, 2), np.uint32)
    return Store(start, literals, hint_start, hints, expiry, np.zeros((2, 2), np.uint32))


def _grown(array: Ints, length: int) -> Ints:
    if length <= len(array):
        return array
    grown = np.empty((2 * length, *array.shape[1:]), np.uint32)
    grown[: len(array)] = array
    return grown


def with_room(store: Store, count: int, clauses: int, literals: int) -> Store:
    """After its ``count`` clauses, for this many more, with this many literals or hints in all."""
    new = count + 1
    return Store(
        start=_grown(store.start, new + clauses + 1),
        literals=_grown(store.literals, int(store.start[new]) + literals),
        hint_start=_grown(store.hint_start, new + clauses + 1),
        hints=_grown(store.hints, int(store.hint_start[new]) + literals),
        expiry=_grown(store.expiry, new + clauses),
        watches=_grown(store.watches, 2 * (new + clauses)),
    )


def first_state(variables: int, short: Ints) -> State:
    """``short`` has the ``short_rows``."""
    count = variables + 1
    level, reason, trail, level_start = np.zeros((4, count), np.uint32)
    state = State(
        short_start=offsets(np.bincount(short[:, 0], minlength=2 * count)).astype(np.uint32),
        short=short[:, 1:].take(stable_order(short[:, 0]), axis=0),
        first_watch=np.zeros(2 * count, np.uint32),
        value=np.zeros(2 * count, np.int8),
        level=level,
        reason=reason,
        was_false=np.ones(count, np.bool_),
        activity=np.full(count, LEAST_ACTIVITY),
        mark=np.zeros(count, np.int64),
        queue=np.full(2 * count, LEAST_ACTIVITY),
        trail=trail,
        level_start=level_start,
        stack=np.zeros((count, 2), np.uint32),
        bump=np.ones(1),
        counters=np.zeros(WORK + 1, np.int64),
    )
    # Variable 0 is always on the trail. It needs no reason, so it is always marked too.
    state.counters[TRAIL] = 1
    state.value[:2] = IS_TRUE, IS_FALSE
    state.mark[0] = np.iinfo(np.int64).max
    return state
