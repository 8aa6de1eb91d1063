"""Kernels that run through a DRAT proof and back, for ``trimming``. Nothing here is trusted.

Literal 2v is variable v, and 2v + 1 its negation. Variable 0 is true, and its negation pads every
clause to two literals. A clause is known by its place in the arena, which holds its number, its
length and its literals: the two watched ones first, and the very first is the one it may force.
The *core* is the clauses that some hint names. They are propagated first, to keep the core small.
"""

from typing import NamedTuple

import numpy as np

from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import inline_kernel, lean_kernel

Index = int | np.int64

FALSE = 1
# The entries of ``State.counters``.
TRAIL, STAMP, WORK, STEP, POLICY = range(5)
# Which deletions are carried out.
ALL_BUT_REASONS, ALL, NONE = range(3)
# The bits of ``State.flags``. DONE marks a deletion that was carried out.
ALIVE, CORE, DELETING, DONE = 1, 2, 4, 8


class State(NamedTuple):
    arena: Ints
    # By step, counting the formula's clauses: the clause that is added or deleted, or 0.
    clause_of: Ints
    flags: Ints
    # List 2l + 1 has the core clauses that watch literal l, and list 2l the others. An entry is a
    # clause and one of its literals, which spares a look at the clause while it is true.
    watches: Ints
    list_start: Ints
    list_end: Ints
    true: Bools
    trail: Ints
    # By variable.
    position: Ints
    reason: Ints
    seen: Ints
    stack: Ints
    hints: Ints
    counters: Ints


@lean_kernel
def store(literals: Ints, ends: Ints, tables: tuple[Ints, ...], steps: tuple[int, int]) -> None:
    """Put added clauses into the arena, whose first entry is its length. Find the deleted ones."""
    flags, arena, clause_of, occurrences, marks, buckets, chain = tables
    for step in range(steps[0], steps[1]):
        clause, size, key = np.int64(arena[0]), 0, np.int64(0)
        for signed in literals[ends[step - 1] + 1 : ends[step]]:
            literal = 2 * abs(np.int64(signed)) + (signed < 0)
            if marks[literal] != step:
                marks[literal] = step
                arena[clause + 2 + size] = literal
                size += 1
                mixed = literal * 1_640_531_527 & 0x7FFFFFFF
                key += mixed * mixed >> 28
        marks[FALSE] = step if size < 2 else 0
        while size < 2:
            arena[clause + 2 + size] = FALSE
            size += 1
        key %= len(buckets)
        if not flags[step] & DELETING:
            arena[0], arena[clause], arena[clause + 1] = clause + 2 + size, step, size
            clause_of[step], chain[step], buckets[key] = clause, buckets[key], step
            for at in range(clause + 2, clause + 2 + size):
                occurrences[arena[at]] += 1
            continue
        before, other = 0, buckets[key]
        while other:
            clause, shared = np.int64(clause_of[other]), 0
            for at in range(clause + 2, clause + 2 + arena[clause + 1]):
                shared += 1 if marks[arena[at]] == step else 0
            if shared == size == arena[clause + 1]:
                clause_of[step] = clause
                if before:
                    chain[before] = chain[other]
                else:
                    buckets[key] = chain[other]
                break
            before, other = other, chain[other]


@inline_kernel
def _assign(state: State, literal: Index, reason: Index) -> None:
    state.true[literal] = True
    state.reason[literal >> 1], state.position[literal >> 1] = reason, state.counters[TRAIL]
    state.trail[state.counters[TRAIL]] = literal
    state.counters[TRAIL] += 1


@inline_kernel
def _backtrack(state: State, length: Index) -> None:
    for at in range(length, state.counters[TRAIL]):
        state.true[state.trail[at]] = False
    state.counters[TRAIL] = length


@inline_kernel
def _is_reason(state: State, clause: Index) -> bool:
    first = state.arena[clause + 2]
    return bool(state.true[first] and state.reason[first >> 1] == clause)


@lean_kernel
def _watch(state: State, clause: Index, wanted: bool) -> None:
    """Enter the clause in the lists of its first two literals, or take it out of them."""
    arena, watches = state.arena, state.watches
    for slot in range(2):
        literal = np.int64(arena[clause + 2 + slot])
        # Unit clauses need to be found again only if reasons can be deleted.
        if literal == FALSE and state.counters[POLICY] != ALL:
            continue
        watcher = 2 * literal + (1 if state.flags[arena[clause]] & CORE else 0)
        end = state.list_end[watcher]
        if wanted:
            watches[end], watches[end + 1] = clause, arena[clause + 3 - slot]
            state.list_end[watcher] = end + 2
        else:
            at = end - 2
            while watches[at] != clause:
                at -= 2
            watches[at], watches[at + 1] = watches[end - 2], watches[end - 1]
            state.list_end[watcher] = end - 2
            state.counters[WORK] += (end - at) >> 2


@lean_kernel
def _propagate(state: State, head: Index) -> int:
    """Draw the consequences of the trail from ``head`` on. Returns a false clause, or 0."""
    arena, watches, list_end, true = state.arena, state.watches, state.list_end, state.true
    core_head, conflict, work = head, np.int64(0), 0
    while head < state.counters[TRAIL] and not conflict:
        if core_head < state.counters[TRAIL]:
            false, tier = np.int64(state.trail[core_head]) ^ 1, 1
            core_head += 1
        else:
            false, tier = np.int64(state.trail[head]) ^ 1, 0
            head += 1
        at, end = state.list_start[2 * false + tier], list_end[2 * false + tier]
        work += 2 + end - at
        while at < end:
            if true[np.uint32(watches[np.uint64(at + 1)])]:
                at += 2
                continue
            clause = np.int64(np.uint32(watches[np.uint64(at)]))
            other = np.int64(np.uint32(arena[clause + 2] ^ arena[clause + 3] ^ false))
            if true[other]:
                watches[np.uint64(at + 1)] = other
                at += 2
                continue
            arena[clause + 2], arena[clause + 3] = other, false
            place, past = clause + 4, clause + 2 + arena[clause + 1]
            while place < past and true[np.uint32(arena[np.uint64(place)] ^ 1)]:
                place += 1
            work += place - clause
            if place < past:
                free = np.int64(np.uint32(arena[np.uint64(place)]))
                arena[clause + 3], arena[np.uint64(place)] = free, false
                spot = list_end[2 * free + tier]
                watches[spot], watches[spot + 1] = clause, other
                list_end[2 * free + tier] = spot + 2
                end -= 2
                watches[at], watches[at + 1] = watches[end], watches[end + 1]
            elif true[other ^ 1]:
                conflict = clause
                break
            else:
                _assign(state, other, clause)
                at += 2
        list_end[2 * false + tier] = end
    state.counters[WORK] += work
    return int(conflict)


@lean_kernel
def _add(state: State, clause: Index) -> int:
    """Bring a clause to life, and propagate. Returns a false clause, or 0."""
    arena, true = state.arena, state.true
    # False literals are watched only for want of others, and then the latest ones.
    for slot in range(clause + 2, clause + 4):
        for at in range(slot + 1, clause + 2 + arena[clause + 1]):
            held, literal = arena[slot], arena[at]
            if not true[held ^ 1]:
                break
            if not true[literal ^ 1] or state.position[literal >> 1] > state.position[held >> 1]:
                arena[slot], arena[at] = literal, held
    state.flags[arena[clause]] |= ALIVE
    state.counters[WORK] += arena[clause + 1]
    _watch(state, clause, True)
    first = np.int64(arena[clause + 2])
    if true[first ^ 1]:
        return int(clause)
    if true[first] or not true[arena[clause + 3] ^ 1]:
        return 0
    _assign(state, first, clause)
    return _propagate(state, state.counters[TRAIL] - 1)


@lean_kernel
def _remove(state: State, clause: Index) -> None:
    _watch(state, clause, False)
    state.flags[state.arena[clause]] &= ~ALIVE
    if _is_reason(state, clause):
        _backtrack(state, np.int64(state.position[state.arena[clause + 2] >> 1]))
        # Otherwise this is the latest lemma, and the trail is as it was before that.
        if state.counters[POLICY] == ALL:
            _propagate(state, np.int64(0))


@inline_kernel
def _join_core(state: State, clause: Index) -> None:
    if not state.flags[state.arena[clause]] & CORE:
        _watch(state, clause, False)
        state.flags[state.arena[clause]] |= CORE
        _watch(state, clause, True)


@lean_kernel
def explain(state: State, conflict: Index) -> int:
    """Fill ``hints`` with the reasons for a false clause, and then itself. Returns their number."""
    arena, stack, stamp = state.arena, state.stack, state.counters[STAMP]
    clause, at, depth, count = np.int64(conflict), np.int64(conflict + 2), 0, 0
    while depth >= 0:
        if at < clause + 2 + arena[clause + 1]:
            variable = arena[at] >> 1
            at += 1
            if state.seen[variable] != stamp and state.reason[variable]:
                state.seen[variable] = stamp
                stack[depth], stack[depth + 1] = clause, at
                clause = np.int64(state.reason[variable])
                at, depth = clause + 2, depth + 2
        else:
            _join_core(state, clause)
            state.hints[count] = arena[clause]
            state.counters[WORK] += at - clause
            count, depth = count + 1, depth - 2
            clause, at = np.int64(stack[depth]), np.int64(stack[depth + 1])
    return count


@lean_kernel
def derive(state: State, lemma: Index, partner: Index, pivot: Index) -> int:
    """The number of ``hints`` for a lemma, or for its resolvent with a partner. -1 if none do."""
    arena, length = state.arena, state.counters[TRAIL]
    state.counters[STAMP] += 1
    if partner:
        _join_core(state, partner)
    settled, conflict = False, np.int64(0)
    for side in range(2 if partner else 1):
        clause = partner if side else lemma
        for at in range(clause + 2, clause + 2 + arena[clause + 1]):
            literal = np.int64(arena[at])
            if settled or (side and literal == pivot ^ 1):
                continue
            state.seen[literal >> 1] = state.counters[STAMP]
            if side and literal == pivot:
                settled = True
            elif state.true[literal]:
                settled, conflict = True, np.int64(state.reason[literal >> 1])
            elif not state.true[literal ^ 1]:
                _assign(state, literal ^ 1, np.int64(0))
    if not settled:
        conflict = np.int64(_propagate(state, length))
    count = explain(state, conflict) if conflict else 0 if settled else -1
    _backtrack(state, length)
    return count


@lean_kernel
def forward(state: State, last: int, budget: int) -> int:
    """Take steps before ``last`` unchecked, until one gives a false clause. Returns it, or 0."""
    counters = state.counters
    counters[WORK] = 0
    while counters[STEP] + 1 < last and counters[WORK] < budget:
        counters[STEP] += 1
        counters[WORK] += 10
        step, policy = counters[STEP], counters[POLICY]
        clause = np.int64(state.clause_of[step])
        if not state.flags[step] & DELETING:
            conflict = _add(state, clause)
            if conflict:
                return conflict
        elif clause and policy != NONE and (policy == ALL or not _is_reason(state, clause)):
            state.flags[step] |= DONE
            _remove(state, clause)
    return 0


@lean_kernel
def backward(state: State, given: int, budget: int, records: Ints) -> tuple[int, bool]:
    """Undo steps, and fill ``records`` from the end with those that the refutation needs.

    Returns where they begin, and whether it stopped at a lemma that propagation does not give.
    """
    counters, begin = state.counters, len(records)
    counters[WORK] = 0
    while counters[STEP] > given and counters[WORK] < budget and begin >= len(state.hints) + 2:
        step = counters[STEP]
        counters[STEP] -= 1
        counters[WORK] += 10
        clause = np.int64(state.clause_of[step])
        if state.flags[step] & DONE:
            _add(state, clause)
            begin -= 2
            records[begin], records[begin + 1] = -state.arena[clause], 0
        elif not state.flags[step] & DELETING:
            _remove(state, clause)
            if state.flags[step] & CORE:
                count = derive(state, clause, np.int64(0), np.int64(0))
                if count < 0:
                    return begin, True
                begin -= 2 + count
                records[begin], records[begin + 1] = step, count
                for at in range(count):
                    records[begin + 2 + at] = state.hints[at]
    return begin, False
