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
# A solution is gone through in several orders, each for some clashes. The smallest are kept.
_ORDERS, _EACH, _KEPT = 3, 100, 15
# About how often raising goes through its wishes.
_PASSES = 10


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


@inline_kernel
def _rises(wish: int, side: Ints, loss: Ints, state: Ints) -> bool:
    """Whether any opponent had to be raised for this wish."""
    psi, reason, best, has_risen = state[0], state[1], _NEVER_LEAST, False
    for h in range(len(psi)):
        if side[wish, h] == _SUPPORTS:
            best = min(best, psi[h] + loss[wish, h])
    for h in range(len(psi)):
        if side[wish, h] == _OPPOSES and psi[h] + loss[wish, h] <= best:
            psi[h], reason[h], has_risen = best + 1 - loss[wish, h], wish, True
    return has_risen


@lean_kernel
def _traps(wishes: Ints, side: Ints, loss: Ints, state: Ints) -> bool:
    """Whether the wishes clash. The rows of ``state`` are ψ, the reasons, and the trapped."""
    while True:
        has_risen = False
        for wish in wishes:
            has_risen |= _rises(wish, side, loss, state)
        if not has_risen or _any_trapped(side, state[1], state[2]):
            return has_risen


@inline_kernel
def _shrink(wishes: Ints, side: Ints, loss: Ints, state: Ints, clash: Ints) -> int:
    """Put a minimal clash among the reasons of the trapped into ``clash``, and give its size."""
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
        state[0, :], state[1, :] = 0, _NO_WISH
        if _traps(clash[: size - 1], side, loss, state):
            size -= 1
    return size


@lean_kernel
def _grant_in_turn(wishes: Ints, side: Ints, loss: Ints, states: Ints, found: Ints) -> int:
    """A wish that cannot join those before it gives a row of ``found``: a size, then a clash."""
    settled, state, granted, count = states[0], states[1], 0, 0
    settled[0, :], settled[1, :] = 0, _NO_WISH
    for at in range(len(wishes)):
        wishes[granted] = wishes[at]
        _copy(settled, state)
        tried = wishes[: granted + 1]
        if _rises(wishes[at], side, loss, state) and _traps(tried, side, loss, state):
            found[count, 0] = _shrink(tried, side, loss, state, found[count, 1:])
            count += 1
            if count == len(found):
                break
        else:
            _copy(state, settled)
            granted += 1
    return count


@inline_kernel
def _copy(source: Ints, target: Ints) -> None:
    for h in range(source.shape[1]):
        target[0, h], target[1, h] = source[0, h], source[1, h]


class AgainstPsi(ClashFinder):
    def __init__(self, wishes: Wishes, deadline: Deadline) -> None:
        super().__init__(wishes, wishes.supporters, wishes.opponents, deadline)
        sizes, count = np.maximum(wishes.training_size, 1), wishes.mistakes.shape[1]
        self.denominator = lcm(*set(sizes.tolist()))
        self._side = np.where(wishes.supporters, _SUPPORTS, -wishes.opponents.astype(np.int8))
        self._loss = wishes.mistakes * (self.denominator // sizes)[:, None]
        # A rise of 1 is then too small to matter, even around a cycle of all the hypotheses.
        self._fine_loss = self._loss * count
        self._random = np.random.default_rng(0)

    def _clashes(self, wishes: Ints) -> Iterator[Key]:
        clashes, count = dict[Key, None](), self._side.shape[1]
        states, found = np.empty((2, 3, count), np.int64), np.zeros((_EACH, count + 1), np.int64)
        for _ in range(_ORDERS):
            self._deadline.check()
            grant = _grant_in_turn.sized(_PASSES * len(wishes) ** 2 * count)
            shuffled = self._random.permutation(wishes)
            rows = found[: grant(shuffled, self._side, self._fine_loss, states, found)].tolist()
            clashes |= {tuple(sorted(clash[:size])): None for size, *clash in rows}
        yield from sorted(clashes, key=len)[:_KEPT]

    def levels(self, clash: Key) -> list[list[int]]:
        """A ψ on the trapped under which each is no worse than the supporters of its wish."""
        wishes = np.array(clash)
        if self.is_hopeless[wishes].any():
            return []
        state = np.full((3, self._side.shape[1]), _NO_WISH)
        state[0] = 0
        _traps.sized(_PASSES * len(clash) * state.size)(wishes, self._side, self._fine_loss, state)
        trapped = np.flatnonzero(state[2] != _NO_WISH)
        square = np.ix_(state[2, trapped], trapped)
        lead = self._loss[square] - self._loss[square].diagonal()[:, None]
        lead[self._side[square] != _SUPPORTS] = _NEVER_LEAST
        # These are shortest paths, and no cycle is negative.
        level = np.zeros(len(trapped), np.int64)
        while ((lowered := (level + lead).min(axis=1)) < level).any():
            level = np.minimum(level, lowered)
        pairs: list[list[int]] = np.column_stack((trapped, level - level.min())).tolist()
        return pairs
