"""The main loop: propagate, and then learn from the conflict or decide a variable."""

import numpy as np

from oigsat.solvers.sprinter.learning import learn
from oigsat.solvers.sprinter.state import (
    CLAUSES,
    CONFLICTS,
    LEVEL,
    NEXT_RESTART,
    RESTARTS,
    TRAIL,
    WORK,
    State,
    Store,
)
from oigsat.solvers.sprinter.trail import assign, backtrack, most_active, propagate
from oigsat.support.jit import inline_kernel, lean_kernel

UNDECIDED, SATISFIED, REFUTED = range(3)
# The conflicts in the shortest run between restarts.
RESTART = 100
# The bump grows by this factor at each conflict, so that old conflicts fade.
GROWTH = 1.015


@inline_kernel
def _restart(state: State) -> None:
    """The runs last 1, 2, 1, 4, 1, 2, 1, 8, … units, so that each length gets the same time."""
    counters = state.counters
    counters[RESTARTS] += 1
    units = counters[RESTARTS] & -counters[RESTARTS]
    counters[NEXT_RESTART] = counters[CONFLICTS] + units * RESTART
    backtrack(state, np.int64(0))


@lean_kernel
def search(state: State, store: Store, last_conflict: int, budget: int) -> int:
    """Until that conflict, or that much work, or until there may be no room for another lemma."""
    counters, variables = state.counters, len(state.activity)
    counters[WORK] = 0
    while counters[CONFLICTS] < last_conflict and counters[WORK] < budget:
        new = counters[CLAUSES] + 1
        room = min(len(store.literals) - store.start[new], len(store.hints) - store.hint_start[new])
        if room <= variables:
            break
        conflict = np.int64(propagate(state, store))
        if conflict:
            is_last = counters[LEVEL] == 0
            learn(state, store, conflict)
            if is_last:
                return REFUTED
            counters[CONFLICTS] += 1
            state.bump[0] *= GROWTH
            if counters[CONFLICTS] >= counters[NEXT_RESTART]:
                _restart(state)
        elif counters[TRAIL] == variables:
            return SATISFIED
        else:
            variable = most_active(state)
            state.level_start[counters[LEVEL]] = counters[TRAIL]
            counters[LEVEL] += 1
            assign(state, 2 * variable + state.was_false[variable], np.int64(0))
    return UNDECIDED
