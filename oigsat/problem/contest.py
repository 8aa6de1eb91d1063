"""The test for a clash: a set of slots under one key that no order, or no ψ, gets all right.

It is for one label that is right or wrong. A slot's *supporters* are the members of its pool that
give its label, and its *opponents* are the others.
"""

from typing import NamedTuple

import numpy as np

from oigsat.problem.cases import Cases
from oigsat.support.arrays import Ints
from oigsat.support.jit import ONE, inline_kernel, lean_kernel

_NEVER_LEAST = 1 << 60


class Contest(NamedTuple):
    """Slots and their pools, in the types that the kernels are compiled for."""

    says: Ints
    pool: Ints
    point: Ints
    label: Ints
    start: Ints
    members: Ints
    loss: Ints

    @classmethod
    def of(cls, cases: Cases) -> "Contest":
        slots, pools = cases.slots, cases.pools
        pool, point, label = (a.astype(np.int32) for a in (slots.pool, slots.point, slots.label))
        return cls(pools.says, pool, point, label, pools.start, pools.members, pools.loss)


@inline_kernel
def _least_totals(contest: Contest, slot: int, psi: Ints, mistake: int) -> tuple[int, int]:
    """The least loss + ψ among the slot's supporters, and among its opponents."""
    pool, point, label = contest.pool[slot], contest.point[slot], contest.label[slot]
    right = wrong = _NEVER_LEAST
    for option in range(contest.start[pool], contest.start[pool + 1]):
        hypothesis = contest.members[option]
        total = int(psi[hypothesis]) + mistake * int(contest.loss[option])
        if contest.says[point, hypothesis] == label:
            right = min(right, total)
        else:
            wrong = min(wrong, total)
    return right, wrong


@inline_kernel
def oppose(contest: Contest, slot: int, opposed: Ints, change: int) -> None:
    pool = contest.pool[slot]
    for hypothesis in contest.members[contest.start[pool] : contest.start[pool + 1]]:
        if contest.says[contest.point[slot], hypothesis] != contest.label[slot]:
            opposed[hypothesis] += change


@inline_kernel
def unopposed(contest: Contest, slots: Ints, opposed: Ints) -> int:
    """A hypothesis that supports one of the slots and opposes none, or −1."""
    for slot in slots:
        pool = contest.pool[slot]
        for hypothesis in contest.members[contest.start[pool] : contest.start[pool + 1]]:
            is_right = contest.says[contest.point[slot], hypothesis] == contest.label[slot]
            if is_right and not opposed[hypothesis]:
                return int(hypothesis)
    return -1


@lean_kernel
def defeats_orders(contest: Contest, slots: Ints, opposed: Ints) -> bool:
    """Whether each supporter of any of the slots opposes one. ``opposed`` is and stays zero."""
    for slot in slots:
        oppose(contest, int(slot), opposed, ONE)
    clashes = unopposed(contest, slots, opposed) < 0
    for slot in slots:
        oppose(contest, int(slot), opposed, -ONE)
    return clashes


@lean_kernel
def defeats_weights(contest: Contest, slots: Ints, psi: Ints) -> bool:
    """Raise ψ from 0, in steps of 1/|H| mistakes, as far as the slots force it.

    If any ψ gets them all right, the least one does, and that has a 0.
    """
    for hypothesis in range(len(psi)):
        psi[hypothesis] = 0
    unraised, changed = len(psi), True
    while changed and unraised:
        changed = False
        for slot in slots:
            right, wrong = _least_totals(contest, int(slot), psi, len(psi))
            pool = contest.pool[slot]
            if wrong > right:
                continue
            for option in range(contest.start[pool], contest.start[pool + 1]):
                hypothesis = contest.members[option]
                least = right + 1 - len(psi) * int(contest.loss[option])
                errs = contest.says[contest.point[slot], hypothesis] != contest.label[slot]
                if errs and psi[hypothesis] < least:
                    unraised -= int(psi[hypothesis] == 0)
                    psi[hypothesis], changed = least, True
    return not unraised


@lean_kernel
def all_clash(contest: Contest, start: Ints, slots: Ints, soft: bool, scratch: Ints) -> bool:
    for clash in range(len(start) - 1):
        own = slots[start[clash] : start[clash + 1]]
        if soft and not defeats_weights(contest, own, scratch):
            return False
        if not (soft or defeats_orders(contest, own, scratch)):
            return False
    return True
