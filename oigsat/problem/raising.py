"""Finding the sets of wishes that no ψ grants together.

Raise ψ from 0 wherever an opponent does not lose, and let each hypothesis remember the wish that
raised it last. Some raised hypotheses are *trapped* if all supporters of their wishes are among
them. Each was then raised to stay behind the others, so those wishes clash.
"""

from collections.abc import Iterator
from math import lcm

import numpy as np

from oigsat.problem.cases import Key
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.jit import inline_kernel, lean_kernel

_SUPPORTS, _OPPOSES, _NO_WISH, _NEVER_LEAST = 1, -1, -1, 1 << 60
# One solution is searched for this many clashes under each key, and the smallest are kept.
_TRIED, _KEPT = 120, 40


@inline_kernel
def _any_trapped(side: Ints, reason: Ints, trapped: Ints) -> bool:
    """``trapped`` becomes ``reason``, but only for the trapped."""
    left = 0
    for hypothesis in range(len(reason)):
        trapped[hypothesis] = reason[hypothesis]
        left += reason[hypothesis] != _NO_WISH
    before = 0
    while left != before:
        before = left
        for hypothesis in range(len(reason)):
            wish = trapped[hypothesis]
            for other in range(0 if wish == _NO_WISH else len(reason)):
                if side[wish, other] == _SUPPORTS and trapped[other] == _NO_WISH:
                    trapped[hypothesis] = _NO_WISH
                    left -= 1
                    break
    return left > 0


@lean_kernel
def _traps(wishes: Ints, side: Ints, loss: Ints, state: Ints) -> bool:
    """Whether the wishes clash. The rows of ``state`` get ψ, the reasons, and the trapped."""
    psi, reason, trapped = state[0], state[1], state[2]
    psi[:], reason[:] = 0, _NO_WISH
    while True:
        has_risen = False
        for wish in wishes:
            best = _NEVER_LEAST
            for h in range(len(psi)):
                if side[wish, h] == _SUPPORTS:
                    best = min(best, psi[h] + loss[wish, h])
            for h in range(len(psi)):
                if side[wish, h] == _OPPOSES and psi[h] + loss[wish, h] <= best:
                    psi[h], reason[h], has_risen = best + 1 - loss[wish, h], wish, True
        if not has_risen or _any_trapped(side, reason, trapped):
            return has_risen


@lean_kernel
def _minimal_clash(wishes: Ints, side: Ints, loss: Ints, state: Ints, clash: Ints) -> int:
    """Put one at the start of ``clash``, and give its size; 0 if there is none."""
    if not _traps(wishes, side, loss, state):
        return 0
    size = 0
    for wish in wishes:
        is_reason = False
        for reason in state[2]:
            is_reason |= reason == wish
        if is_reason:
            clash[size] = wish
            size += 1
    for at in range(size - 1, -1, -1):
        clash[at], clash[size - 1] = clash[size - 1], clash[at]
        if _traps(clash[: size - 1], side, loss, state):
            size -= 1
    return size


class AgainstPsi(ClashFinder):
    def __init__(self, wishes: Wishes, deadline: Deadline) -> None:
        super().__init__(wishes, wishes.supporters, wishes.opponents, deadline)
        sizes, count = np.maximum(wishes.training_size, 1), wishes.mistakes.shape[1]
        self.denominator = lcm(*set(sizes.tolist()))
        self._side = np.where(wishes.supporters, _SUPPORTS, -wishes.opponents.astype(np.int8))
        self._loss = wishes.mistakes * (self.denominator // sizes)[:, None]
        # A rise of 1 is then too small to matter, even around a cycle of all the hypotheses.
        self._fine_loss = self._loss * count
        self._state, self._random = np.empty((3, count), np.int64), np.random.default_rng(0)

    def _clashes(self, wishes: Ints) -> Iterator[Key]:
        found, clash = dict[Key, None](), np.empty(self._state.shape[1], np.int64)
        search = _minimal_clash.sized(20 * _TRIED * len(wishes) * len(clash))
        for _ in range(_TRIED):
            self._deadline.check()
            shuffled = self._random.permutation(wishes)
            size = search(shuffled, self._side, self._fine_loss, self._state, clash)
            if not size:
                break
            found[tuple(sorted(clash[:size].tolist()))] = None
            wishes = wishes[wishes != clash[0]]
        yield from sorted(found, key=len)[:_KEPT]

    def levels(self, clash: Key) -> list[list[int]]:
        """A ψ on the trapped under which each is no worse than the supporters of its wish."""
        wishes = np.array(clash)
        if self.is_hopeless[wishes].any():
            return []
        traps = _traps.sized(20 * len(clash) * self._state.size)
        traps(wishes, self._side, self._fine_loss, self._state)
        trapped = np.flatnonzero(self._state[2] != _NO_WISH)
        square = np.ix_(self._state[2, trapped], trapped)
        lead = self._loss[square] - self._loss[square].diagonal()[:, None]
        lead[self._side[square] != _SUPPORTS] = _NEVER_LEAST
        # These are shortest paths, and no cycle is negative.
        level = np.zeros(len(trapped), np.int64)
        while ((lowered := (level + lead).min(axis=1)) < level).any():
            level = np.minimum(level, lowered)
        pairs: list[list[int]] = np.column_stack((trapped, level - level.min())).tolist()
        return pairs
