"""From a false clause to a lemma and its hints."""

import numpy as np

from oigsat.solvers.sprinter.state import (
    CLAUSES,
    CONFLICTS,
    FALSE,
    FOR_GOOD,
    LEVEL,
    STAMP,
    TRAIL,
    UNWATCHED,
    WORK,
    Index,
    State,
    Store,
)
from oigsat.solvers.sprinter.trail import add_watch, assign, backtrack
from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel, lean_kernel

# A lemma of at most this many literals is never forgotten.
SHORT_LEMMA = 8
# A longer one is watched for this many conflicts after each use.
LEASE = 1000
# The part of a bump that goes to the variables that forced a lemma's own.
SIDE_BUMP = 0.2


@inline_kernel
def _unmark_all(state: State) -> None:
    """The number just below the stamp is left free, for ``_trace``."""
    state.counters[STAMP] += 2


@inline_kernel
def _resolve(state: State, store: Store, conflict: Index, lemma: Ints) -> int:
    """Resolve until one literal of this level is left, which comes first. Returns the length."""
    counters, mark, stamp = state.counters, state.mark, state.counters[STAMP]
    clause, place, length, unresolved = conflict, counters[TRAIL], 1, 0
    while True:
        for literal in store.literals[store.start[clause] : store.start[clause + 1]]:
            variable = literal >> 1
            if mark[variable] != stamp and state.level[variable]:
                mark[variable] = stamp
                state.activity[variable] += state.bump[0]
                if state.level[variable] == counters[LEVEL]:
                    unresolved += 1
                else:
                    lemma[length] = literal
                    length += 1
        place -= 1
        while mark[state.trail[np.uint32(place)] >> 1] != stamp:
            place -= 1
        unresolved -= 1
        if not unresolved:
            lemma[0] = state.trail[place] ^ 1
            return length
        clause = np.int64(state.reason[state.trail[place] >> 1])


@lean_kernel
def _trace(state: State, store: Store, clause: Index, hints: Ints) -> int:
    """List the reasons that lead from marked variables to this clause, and mark what they force.

    Returns their number, with the clause as the last; or 0 if an unmarked decision is needed.
    """
    mark, stack, stamp = state.mark, state.stack, state.counters[STAMP]
    needs_decision = stamp - 1
    at, depth, count = np.int64(store.start[clause]), 0, 0
    while True:
        past = store.start[clause + 1]
        while at < past and mark[store.literals[np.uint32(at)] >> 1] >= stamp:
            at += 1
        if at == past:
            hints[count] = clause
            count += 1
            if not depth:
                return count
            depth -= 1
            clause, at = np.int64(stack[depth, 0]), np.int64(stack[depth, 1])
            continue
        variable = store.literals[at] >> 1
        if mark[variable] == needs_decision or not state.reason[variable]:
            for place in stack[:depth, 1]:
                mark[store.literals[place] >> 1] = needs_decision
            return 0
        mark[variable] = stamp
        stack[depth, 0], stack[depth, 1] = clause, at
        depth += 1
        clause = np.int64(state.reason[variable])
        at = np.int64(store.start[clause])


@inline_kernel
def _shorten(state: State, store: Store, lemma: Ints, scratch: Ints) -> int:
    """Leave out the literals that the others force. The latest of the rest comes second."""
    length = 1
    for literal in lemma[1:]:
        reason = np.int64(state.reason[literal >> 1])
        if not (reason and _trace(state, store, reason, scratch)):
            lemma[length] = literal
            if state.level[literal >> 1] > state.level[lemma[1] >> 1]:
                lemma[length], lemma[1] = lemma[1], literal
            length += 1
            if reason:
                for cause in store.literals[store.start[reason] : store.start[reason + 1]]:
                    state.activity[cause >> 1] += SIDE_BUMP * state.bump[0]
    return length


@lean_kernel
def learn(state: State, store: Store, conflict: Index) -> None:
    """Store a lemma, and go back to where it forces a literal. At level 0 it is empty."""
    counters, new = state.counters, state.counters[CLAUSES] + 1
    lemma, hints = store.literals[store.start[new] :], store.hints[store.hint_start[new] :]
    length = 0
    if counters[LEVEL]:
        _unmark_all(state)
        length = _resolve(state, store, conflict, lemma)
        length = _shorten(state, store, lemma[:length], hints)
    for padding in range(length, 2):
        lemma[padding] = FALSE
    _unmark_all(state)
    for literal in lemma[:length]:
        state.mark[literal >> 1] = counters[STAMP]
    count = _trace(state, store, conflict, hints)
    lease = counters[CONFLICTS] + LEASE
    for hint in hints[:count]:
        if UNWATCHED < store.expiry[hint] < lease:
            store.expiry[hint] = lease
    counters[CLAUSES] = new
    counters[WORK] += 10 * count
    store.start[new + 1] = store.start[new] + max(length, 2)
    store.hint_start[new + 1] = store.hint_start[new] + count
    store.expiry[new] = FOR_GOOD if length <= SHORT_LEMMA else lease
    if length:
        forced, other = np.int64(lemma[0]), np.int64(lemma[1])
        backtrack(state, np.int64(state.level[other >> 1]))
        add_watch(state, store, 2 * new, forced, other)
        add_watch(state, store, 2 * new + 1, other, forced)
        assign(state, forced, new)
