"""Giving values to variables, drawing their consequences, and taking them back.

An index is cast to an unsigned type where that spares numba its test for a negative one.
"""

import numpy as np

from oigsat.solvers.sprinter.state import (
    HEAD,
    IS_FALSE,
    IS_OPEN,
    IS_TRUE,
    LEVEL,
    TRAIL,
    UNIT,
    WORK,
    Index,
    State,
    Store,
)
from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel, lean_kernel


@inline_kernel
def assign(state: State, literal: Index, reason: Index) -> None:
    state.value[literal], state.value[literal ^ 1] = IS_TRUE, IS_FALSE
    state.reason[literal >> 1], state.level[literal >> 1] = reason, state.counters[LEVEL]
    state.trail[np.uint32(state.counters[TRAIL])] = literal
    state.counters[TRAIL] += 1


@inline_kernel
def add_watch(state: State, store: Store, watch: Index, literal: Index, other: Index) -> None:
    store.watches[watch, 0], store.watches[watch, 1] = state.first_watch[literal], other
    state.first_watch[literal] = watch


@inline_kernel
def _visit_short(state: State, false: Index) -> Index:
    """Each short clause with this literal may force another. Returns a false one, or 0."""
    value, short = state.value, state.short
    for row in range(state.short_start[false], state.short_start[false + 1]):
        one, other = np.int64(short[row, 0]), np.int64(short[row, 1])
        total = value[one] + value[other]
        if total < UNIT:
            return np.int64(short[row, 2])
        if total == UNIT:
            assign(state, other if value[one] else one, np.int64(short[row, 2]))
    return 0


@inline_kernel
def _visit_watches(state: State, store: Store, false: Index) -> Index:
    """Each clause that watches this literal finds another, or forces one, or is returned."""
    value, literals, watches = state.value, store.literals, store.watches
    before, watch = np.int64(0), np.int64(state.first_watch[false])
    while watch:
        following, clause = np.int64(watches[watch, 0]), watch >> 1
        if value[watches[watch, 1]] != IS_TRUE:
            first, past = np.int64(store.start[clause]), np.int64(store.start[clause + 1])
            other = np.int64(literals[first + 1] if literals[first] == false else literals[first])
            watches[watch, 1] = other
            if value[other] != IS_TRUE:
                at = first + 2
                while at < past and value[literals[np.uint32(at)]] == IS_FALSE:
                    at += 1
                state.counters[WORK] += at - first
                if at < past:
                    free = np.int64(literals[at])
                    literals[first], literals[first + 1], literals[at] = other, free, false
                    if before:
                        watches[before, 0] = following
                    else:
                        state.first_watch[false] = following
                    add_watch(state, store, watch, free, other)
                    # It has left this list.
                    watch = before
                elif value[other] == IS_FALSE:
                    return clause
                else:
                    assign(state, other, clause)
        before, watch = watch, following
    return 0


@lean_kernel
def propagate(state: State, store: Store) -> Index:
    """Draw the consequences of the trail, by short clauses first. Returns a false clause, or 0."""
    counters, conflict = state.counters, np.int64(0)
    head = short_head = counters[HEAD]
    while head < counters[TRAIL] and not conflict:
        if short_head < counters[TRAIL]:
            conflict = np.int64(_visit_short(state, state.trail[np.uint32(short_head)] ^ 1))
            short_head += 1
        else:
            conflict = np.int64(_visit_watches(state, store, state.trail[np.uint32(head)] ^ 1))
            head += 1
    counters[WORK] += 10 * (short_head - counters[HEAD])
    counters[HEAD] = head
    return conflict


@inline_kernel
def _enqueue(state: State, variable: Index) -> None:
    node = len(state.activity) + variable
    while node and state.queue[node] < state.activity[variable]:
        state.queue[node] = state.activity[variable]
        node >>= 1


@inline_kernel
def most_active(state: State) -> Index:
    """Of the open variables. Those before it that have a value leave the queue."""
    queue, leaves = state.queue, len(state.activity)
    while True:
        node = 1
        while node < leaves:
            node = 2 * node + (queue[2 * node + 1] > queue[2 * node])
        if state.value[2 * (node - leaves)] == IS_OPEN:
            return node - leaves
        state.counters[WORK] += 20
        queue[node] = 0
        while node > 1:
            queue[node >> 1] = max(queue[node], queue[node ^ 1])
            node >>= 1


@lean_kernel
def backtrack(state: State, level: Index) -> None:
    counters = state.counters
    if level < counters[LEVEL]:
        for literal in state.trail[state.level_start[level] : counters[TRAIL]]:
            state.value[literal] = state.value[literal ^ 1] = IS_OPEN
            state.was_false[literal >> 1] = literal & 1
            _enqueue(state, np.int64(literal >> 1))
        counters[TRAIL] = counters[HEAD] = state.level_start[level]
        counters[LEVEL] = level


@lean_kernel
def watch_afresh(state: State, store: Store, clauses: Ints) -> None:
    """Take back every value, and watch just these clauses."""
    # As if a first decision stood right after variable 0, whose watches are then visited again.
    state.counters[LEVEL], state.level_start[0] = 1, 1
    backtrack(state, np.int64(0))
    state.counters[HEAD] = 0
    state.first_watch[:] = 0
    for clause in clauses:
        first = np.int64(store.start[clause])
        one, other = np.int64(store.literals[first]), np.int64(store.literals[first + 1])
        add_watch(state, store, 2 * clause, one, other)
        add_watch(state, store, 2 * clause + 1, other, one)
