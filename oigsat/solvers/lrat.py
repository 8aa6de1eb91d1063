"""The trusted part of proof checking. It searches for nothing, and only follows hints.

Clauses are numbered from 1: those of the formula, which are alive at first, and then the lemmas.
A record is a clause number, a count, and that many words:

- ``-c 0`` deletes clause c.
- ``c n HINTS`` adds c. With c's literals false, each hint is a live clause with one literal left,
  which becomes true, until a hint has none left.
- ``c n -d HINTS -e HINTS …`` adds c as a RAT on its first literal. d < e < … are all the live
  clauses with the negation of that literal, each with the hints for its resolvent with c.

No record makes a satisfiable formula unsatisfiable, so adding an empty clause refutes it.
"""

from collections.abc import Iterable

import numpy as np

from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.jit import lean_kernel

_WRONG, _UNFINISHED, _REFUTED = range(3)


@lean_kernel
def _implied(
    literals: Ints,
    ends: Ints,
    alive: Bools,
    false: Ints,
    clause: np.int64,
    partner: np.int64,
    hints: Ints,
) -> bool:
    """Whether the hints derive the clause, or its resolvent with a partner other than 0."""
    # A literal is false while its entry equals ``now``. Negative literals index from the end.
    false[0] += 1
    now = false[0]
    for literal in literals[ends[clause - 1] + 1 : ends[clause]]:
        if false[-literal] == now:
            return True
        false[literal] = now
    if partner:
        pivot = literals[ends[clause - 1] + 1]
        for literal in literals[ends[partner - 1] + 1 : ends[partner]]:
            if literal != -pivot:
                if literal == pivot or false[-literal] == now:
                    return True
                false[literal] = now
    for hint in hints:
        if not (0 < hint < len(alive) and alive[hint]):
            return False
        left = 0
        for literal in literals[ends[hint - 1] + 1 : ends[hint]]:
            if false[literal] != now and literal != left:
                if left:
                    return False
                left = literal
        if not left:
            return True
        false[-left] = now
    return False


@lean_kernel
def _replay(
    literals: Ints, ends: Ints, alive: Bools, false: Ints, occurrences: Ints, records: Ints
) -> int:
    while len(records):
        if len(records) < 2 or not 0 <= records[1] <= len(records) - 2:
            return _WRONG
        adding, clause = records[0] > 0, abs(np.int64(records[0]))
        words, records = records[2:][: records[1]], records[2:][records[1] :]
        if not 0 < clause < len(alive):
            return _WRONG
        own = literals[ends[clause - 1] + 1 : ends[clause]]
        if adding and not _implied(literals, ends, alive, false, clause, np.int64(0), words):
            if not len(own):
                return _WRONG
            unmet, previous = occurrences[-own[0]], np.int64(0)
            for at in range(len(words)):
                partner = -np.int64(words[at])
                if partner < 0:
                    continue
                if not (previous < partner < len(alive) and alive[partner]):
                    return _WRONG
                if not _implied(literals, ends, alive, false, clause, partner, words[at + 1 :]):
                    return _WRONG
                for literal in literals[ends[partner - 1] + 1 : ends[partner]]:
                    unmet -= literal == -own[0]
                previous = partner
            if unmet:
                return _WRONG
        if adding and not len(own):
            return _REFUTED
        if alive[clause] != adding:
            alive[clause] = adding
            for literal in own:
                occurrences[literal] += 1 if adding else -1
    return _UNFINISHED


def refutes(formula: Ints, lemmas: Ints, pieces: Iterable[Ints], deadline: Deadline) -> bool:
    """Whether the pieces, each of whole records, show that the formula has no solution.

    The formula and the lemmas are 32-bit literals, with a 0 after each clause. Only the formula
    is believed.
    """
    literals = np.concatenate(([0], formula, lemmas), dtype=np.int32)
    ends = np.flatnonzero(literals == 0)
    alive = (ends > 0) & (ends <= len(formula))
    highest = max(int(literals.max()), -int(literals.min()))
    if highest >= 2**31:
        return False
    false, occurrences = np.zeros((2, 2 * highest + 1), np.int64)
    np.add.at(occurrences, formula, 1)
    for piece in pieces:
        deadline.check()
        records = np.array(piece, np.int32)
        verdict = _replay.sized(8 * len(records))(
            literals, ends, alive, false, occurrences, records
        )
        if verdict != _UNFINISHED:
            return verdict == _REFUTED
    return False
