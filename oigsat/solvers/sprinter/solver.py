"""The solver as its callers see it. Between two calls of the search it makes room and tidies up."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from oigsat.solvers.sprinter.learning import LEASE
from oigsat.solvers.sprinter.proof import Refutation, trimmed
from oigsat.solvers.sprinter.search import SATISFIED, UNDECIDED, search
from oigsat.solvers.sprinter.state import (
    CLAUSES,
    CONFLICTS,
    FOR_GOOD,
    IS_TRUE,
    LEAST_ACTIVITY,
    UNWATCHED,
    State,
    coded,
    empty_store,
    first_state,
    short_rows,
    with_room,
)
from oigsat.solvers.sprinter.trail import watch_afresh
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

# The steps between two looks at the clock. The first are few, so that a small formula is decided
# before the search would be compiled.
_FIRST_PAUSE, _PAUSE = 5000, 1 << 22
# Places in the store have 32 bits.
_MOST_SIZE = 2**31
# Activities are scaled down before they overflow, but never to 0.
_MOST_ACTIVITY = 1e100


class Sprinter:
    """A clause is a row of a table. More may be added after any ``solve``."""

    def __init__(self, variables: int, deadline: Deadline) -> None:
        self._variables, self._deadline = variables, deadline
        self._store, self._count = empty_store(), 0
        self._next_round, self._pause = 0, _FIRST_PAUSE
        # Only the clauses that come before the first ``solve`` can be listed as short.
        self._short: list[Ints] | None = [np.empty((0, 4), np.uint32)]

    @cached_property
    def _state(self) -> State:
        assert self._short is not None
        short, self._short = np.concatenate(self._short), None
        return first_state(self._variables, short)

    @property
    def size(self) -> int:
        """The literals and hints that it holds. It frees none, as its proof may need them."""
        end = self._count + 1
        return int(self._store.start[end]) + int(self._store.hint_start[end])

    def add(self, tables: Iterable[Ints]) -> None:
        for table in tables:
            self._deadline.check()
            clauses = coded(table)
            if self._short is not None and table.shape[1] in (2, 3):
                self._short += short_rows(clauses, self._append(clauses, UNWATCHED))
            else:
                self._append(clauses, FOR_GOOD)
            self._next_round = 0

    def _append(self, clauses: Ints, expiry: int) -> Ints:
        """Returns their numbers."""
        self._store = store = with_room(self._store, self._count, len(clauses), clauses.size)
        new = self._count + 1
        self._count += len(clauses)
        first, numbers = int(store.start[new]), np.arange(new, self._count + 1)
        store.literals[first : first + clauses.size] = clauses.ravel()
        store.start[numbers + 1] = first + clauses.shape[1] * (numbers + 1 - new)
        store.hint_start[numbers + 1] = store.hint_start[new]
        store.expiry[numbers] = expiry
        return numbers

    def _begin_round(self) -> None:
        """Take in the new clauses, and forget the lemmas that have not been used of late."""
        state, store = self._state, self._store
        conflicts = int(state.counters[CONFLICTS])
        watched = (store.expiry[: self._count + 1] > conflicts).nonzero()[0]
        watch_afresh.sized(5 * len(watched) + self._variables)(state, store, watched)
        self._next_round = conflicts + LEASE
        if state.bump[0] > _MOST_ACTIVITY:
            for each in (state.activity, state.queue, state.bump):
                np.maximum(each / _MOST_ACTIVITY, LEAST_ACTIVITY, out=each)

    def solve(self, conflicts: int | None, most_size: int) -> bool | None:
        """Whether there is a solution. None after that many more conflicts, or at that size."""
        counters = self._state.counters
        last = FOR_GOOD if conflicts is None else int(counters[CONFLICTS]) + conflicts
        while counters[CONFLICTS] < last and self.size < min(most_size, _MOST_SIZE):
            self._deadline.check()
            if counters[CONFLICTS] >= self._next_round:
                self._begin_round()
            self._store = with_room(self._store, self._count, LEASE + 1, 2 * self._variables + 4)
            counters[CLAUSES] = self._count
            until = min(last, self._next_round)
            verdict = search.sized(self._pause)(self._state, self._store, until, self._pause)
            self._count = int(counters[CLAUSES])
            if verdict != UNDECIDED:
                return verdict == SATISFIED
            self._pause = min(self._pause + self._pause // 2, _PAUSE)
        return None

    def solution(self) -> Ints:
        """After a "yes": 1 or 0, by variable."""
        return np.asarray(self._state.value[::2] == IS_TRUE, np.int8)

    def refutation(self) -> Refutation:
        """After a "no"."""
        return trimmed(self._store, self._count)
