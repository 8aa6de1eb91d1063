"""The kernel that finds cheap clashes for orders."""

from typing import NamedTuple

from oigsat.problem.contest import Contest, oppose, unopposed
from oigsat.support.arrays import Floats, Ints
from oigsat.support.jit import ONE, lean_kernel

# A clash must cost less than this to be of use to the LP.
CHEAP = 1 - 1e-6


class Opposers(NamedTuple):
    """The slots that hypothesis h opposes under key k are list ``k · |H| + h``."""

    key: Ints
    start: Ints
    slots: Ints


@lean_kernel
def cheap_clashes(
    contest: Contest, opposers: Opposers, cost: Floats, found: Ints, opposed: Ints, tries: int
) -> None:
    """Grow each row of ``found`` from its first slot into a cheap clash for orders, ended by −1.

    The search goes deeper and deeper. It adds, in turn, each slot that a free supporter opposes.
    A row's second half is its scratch space. If it runs out of ``tries``, the row becomes empty.
    """
    longest = found.shape[1] // 2
    for row in range(len(found)):
        clash, cursor, left = found[row, :longest], found[row, longest:], tries
        lists, size, most = opposers.key[clash[0]] * len(opposed), 1, 2
        oppose(contest, int(clash[0]), opposed, ONE)
        paid, cursor[1] = cost[clash[0]], 0
        while True:
            free = unopposed(contest, clash[:size], opposed)
            if free < 0 or not left or most == longest:
                break
            at = opposers.start[lists + free] + cursor[size]
            cursor[size] += 1
            if size < most and at < opposers.start[lists + free + 1]:
                if paid + cost[opposers.slots[at]] < CHEAP:
                    clash[size], cursor[size + 1] = opposers.slots[at], 0
                    oppose(contest, int(clash[size]), opposed, ONE)
                    paid, size = paid + cost[clash[size]], size + 1
                left -= 1
            elif size > 1:
                size -= 1
                oppose(contest, int(clash[size]), opposed, -ONE)
                paid -= cost[clash[size]]
            else:
                most, cursor[1] = most + 1, 0
        for slot in clash[:size]:
            oppose(contest, int(slot), opposed, -ONE)
        for place in range(0 if free >= 0 else size, longest):
            clash[place] = -1
