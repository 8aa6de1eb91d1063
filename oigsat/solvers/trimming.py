"""From DRAT steps to the records that ``lrat`` checks. Nothing here is trusted.

The steps are taken unchecked until propagation gives a conflict, and then undone from the last.
Only lemmas that the conflict rests on are derived, which yields their hints.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from oigsat.errors import LimitError
from oigsat.solvers import propagation
from oigsat.solvers.drat import BadProof, ProofSteps
from oigsat.solvers.propagation import ALIVE, DELETING, STEP, WORK, State
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline

# The inner-loop steps between two looks at the clock.
_PAUSE = 1 << 22
# What one of them costs the interpreter, in the steps that ``sized`` counts.
_COST = 3


class _Trimmer:
    def __init__(self, formula: Ints, steps: ProofSteps, deadline: Deadline) -> None:
        self._deadline = deadline
        self._literals = literals = np.concatenate(([0], formula, steps.literals), dtype=np.int32)
        self._ends = ends = np.flatnonzero(literals == 0)
        self._given = len(ends) - 1 - len(steps.deleting)
        self._variables = int(np.abs(literals).max()) + 1
        room = len(literals) + 3 * len(ends)
        if max(room, 2 * self._variables) >= 2**31:
            raise LimitError("the proof is too large: no option allows 2^31 numbers or more")
        self._flags = np.zeros(len(ends), np.int8)
        self._flags[self._given + 1 :][steps.deleting] = DELETING
        self._arena = np.empty(room, np.int32)
        self._arena[0] = 1
        self._clause_of, buckets, chain = np.zeros((3, len(ends)), np.int32)
        occurrences, marks = np.zeros((2, 2 * self._variables), np.int32)
        tables = (self._flags, self._arena, self._clause_of, occurrences, marks, buckets, chain)
        cuts = np.searchsorted(ends, range(1, len(literals), _PAUSE)).tolist()
        for first, past in pairwise([*cuts, len(ends)]):
            deadline.check()
            store = propagation.store.sized(3 * (ends[past - 1] - ends[first - 1]))
            store(literals, ends, tables, (first, past))
        # Each list has room for every clause with its literal. Most of that is never touched.
        self._list_start = offsets(2 * np.repeat(occurrences.astype(np.int64), 2))

    def _fresh_state(self, policy: int) -> State:
        count = self._variables
        trail, position, reason, hints = np.zeros((4, count + 1), np.int32)
        state = State(
            arena=self._arena,
            clause_of=self._clause_of,
            flags=self._flags.copy(),
            watches=np.empty(self._list_start[-1], np.int32),
            list_start=self._list_start,
            list_end=self._list_start.copy(),
            true=np.arange(2 * count) == 0,
            trail=trail,
            position=position,
            reason=reason,
            seen=np.zeros(count, np.int64),
            stack=np.zeros(2 * count, np.int32),
            hints=hints,
            counters=np.zeros(5, np.int64),
        )
        state.counters[[propagation.TRAIL, propagation.STAMP, propagation.POLICY]] = 1, 1, policy
        return state

    def _budgets(self) -> Iterator[int]:
        """Small at first, so that a small proof is over before it would be compiled."""
        budget = len(self._literals)
        while True:
            self._deadline.check()
            budget = min(budget + budget // 4 + 1, _PAUSE)
            yield budget

    def _failure(self, step: int) -> BadProof:
        return BadProof(f"step {step - self._given} of the proof does not follow from the formula")

    def records(self, policy: int) -> list[Ints]:
        state, last = self._fresh_state(policy), len(self._ends) - 1
        budgets, conflict = self._budgets(), 0
        while not conflict:
            if state.counters[STEP] + 1 == last:
                raise self._failure(last)
            budget = next(budgets)
            conflict = propagation.forward.sized(_COST * budget)(state, last, budget)
        count = propagation.explain.sized(state.counters[propagation.TRAIL])(state, conflict)
        pieces: list[Ints] = [np.concatenate(([last, count], state.hints[:count]), dtype=np.int32)]
        records = np.empty(len(state.hints) + _PAUSE // 8, np.int32)
        budget = next(budgets)
        while state.counters[STEP] > self._given:
            begin, stuck = propagation.backward.sized(_COST * budget)(
                state, self._given, budget, records
            )
            pieces.append(records[begin:].copy())
            if stuck:
                pieces.append(self._rat_record(state, int(state.counters[STEP]) + 1))
            else:
                budget = next(budgets)
        return pieces[::-1]

    @cached_property
    def _by_literal(self) -> tuple[Ints, Ints]:
        """The literals of all added clauses in increasing order, and the step of each."""
        steps = np.repeat(np.arange(1, len(self._ends), dtype=np.int32), np.diff(self._ends))
        added = self._flags[steps] != DELETING
        keys = (self._literals[1:][added].astype(np.int64) << 32) + steps[added]
        keys.sort()
        return keys >> 32, keys.astype(np.int32)

    def _rat_record(self, state: State, step: int) -> Ints:
        self._deadline.check()
        pivot = int(self._literals[self._ends[step - 1] + 1])
        literals, steps = self._by_literal
        partners = steps[slice(*np.searchsorted(literals, [-pivot, 1 - pivot]))]
        lemma, code = int(state.clause_of[step]), 2 * abs(pivot) + (pivot < 0)
        words = []
        for partner in dict.fromkeys(partners[state.flags[partners] & ALIVE > 0].tolist()):
            self._deadline.check()
            # The work on the one before is the best guess of the work on this one.
            derive = propagation.derive.sized(_COST * state.counters[WORK])
            state.counters[WORK] = 0
            count = derive(state, lemma, int(state.clause_of[partner]), code)
            if count < 0:
                raise self._failure(step)
            words += [-partner, *state.hints[:count].tolist()]
        return np.array([step, len(words), *words], np.int32)


def hinted(formula: Ints, steps: ProofSteps, deadline: Deadline) -> list[Ints]:
    """Pieces of records that refute the formula, with the steps as lemmas. Or ``BadProof``."""
    trimmer = _Trimmer(formula, steps, deadline)
    # Solvers delete reasons and still rely on what those forced, so the first policy is the usual
    # one. The second is DRAT to the letter. Each is sound, as the records list what was deleted.
    policies = (propagation.ALL_BUT_REASONS, propagation.ALL, propagation.NONE)
    failures = []
    for policy in policies if steps.deleting.any() else policies[:1]:
        try:
            return trimmer.records(policy)
        except BadProof as failure:
            failures.append(str(failure))
    raise BadProof(failures[0])


def derivations(pieces: list[Ints]) -> Iterator[tuple[int, Ints]]:
    """From those records, each lemma's number, and its hints."""
    for records in pieces:
        at = 0
        while at < len(records):
            number, end = int(records[at]), at + 2 + int(records[at + 1])
            if number > 0:
                yield number, records[at + 2 : end]
            at = end
