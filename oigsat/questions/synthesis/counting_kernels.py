"""Kernels that find and confirm clashes: sets of slots that no learner of a kind gets all right."""

from typing import NamedTuple

from oigsat.questions.synthesis.cases import Options
from oigsat.questions.synthesis.psi import least_totals
from oigsat.support.arrays import Floats, Ints
from oigsat.support.jit import ONE, inline_kernel, lean_kernel

# A clash must cost less than this to be of use to the LP.
CHEAP = 1 - 1e-6


class Opposers(NamedTuple):
    """The slots that hypothesis h opposes under key k are list ``k · |H| + h``."""

    key: Ints
    start: Ints
    slots: Ints


@inline_kernel
def _oppose(options: Options, slot: int, opposed: Ints, change: int) -> None:
    training = options.training[slot]
    for hypothesis in options.members[options.start[training] : options.start[training + 1]]:
        if options.columns[options.point[slot], hypothesis] != options.label[slot]:
            opposed[hypothesis] += change


@inline_kernel
def _unopposed(options: Options, slots: Ints, opposed: Ints) -> int:
    """A hypothesis that supports one of the slots and opposes none, or −1."""
    for slot in slots:
        training = options.training[slot]
        for hypothesis in options.members[options.start[training] : options.start[training + 1]]:
            is_right = options.columns[options.point[slot], hypothesis] == options.label[slot]
            if is_right and not opposed[hypothesis]:
                return int(hypothesis)
    return -1


@lean_kernel
def defeats_orders(options: Options, slots: Ints, opposed: Ints) -> bool:
    """Whether each supporter of any of the slots opposes one. ``opposed`` is and stays zero."""
    for slot in slots:
        _oppose(options, int(slot), opposed, ONE)
    clashes = _unopposed(options, slots, opposed) < 0
    for slot in slots:
        _oppose(options, int(slot), opposed, -ONE)
    return clashes


@lean_kernel
def defeats_weights(options: Options, slots: Ints, psi: Ints) -> bool:
    """Raise ψ from 0, in steps of 1/|H| mistakes, as far as the slots force it.

    If any ψ gets them all right, the least one does, and that has a 0.
    """
    for hypothesis in range(len(psi)):
        psi[hypothesis] = 0
    unraised, changed = len(psi), True
    while changed and unraised:
        changed = False
        for slot in slots:
            right, wrong = least_totals(options, int(slot), psi, len(psi))
            training = options.training[slot]
            if wrong > right:
                continue
            for option in range(options.start[training], options.start[training + 1]):
                hypothesis = options.members[option]
                least = right + 1 - len(psi) * int(options.loss[option])
                errs = options.columns[options.point[slot], hypothesis] != options.label[slot]
                if errs and psi[hypothesis] < least:
                    unraised -= int(psi[hypothesis] == 0)
                    psi[hypothesis], changed = least, True
    return not unraised


@lean_kernel
def all_clash(options: Options, start: Ints, slots: Ints, soft: bool, scratch: Ints) -> bool:
    for clash in range(len(start) - 1):
        own = slots[start[clash] : start[clash + 1]]
        if soft and not defeats_weights(options, own, scratch):
            return False
        if not (soft or defeats_orders(options, own, scratch)):
            return False
    return True


@lean_kernel
def cheap_clashes(
    options: Options, opposers: Opposers, cost: Floats, found: Ints, opposed: Ints, tries: int
) -> None:
    """Grow each row of ``found`` from its first slot into a cheap clash for orders, ended by −1.

    The search goes deeper and deeper. It adds, in turn, each slot that a free supporter opposes.
    A row's second half is its scratch space. If it runs out of ``tries``, the row becomes empty.
    """
    longest = found.shape[1] // 2
    for row in range(len(found)):
        clash, cursor, left = found[row, :longest], found[row, longest:], tries
        lists, size, most = opposers.key[clash[0]] * len(opposed), 1, 2
        _oppose(options, int(clash[0]), opposed, ONE)
        paid, cursor[1] = cost[clash[0]], 0
        while True:
            free = _unopposed(options, clash[:size], opposed)
            if free < 0 or not left or most == longest:
                break
            at = opposers.start[lists + free] + cursor[size]
            cursor[size] += 1
            if size < most and at < opposers.start[lists + free + 1]:
                if paid + cost[opposers.slots[at]] < CHEAP:
                    clash[size], cursor[size + 1] = opposers.slots[at], 0
                    _oppose(options, int(clash[size]), opposed, ONE)
                    paid, size = paid + cost[clash[size]], size + 1
                left -= 1
            elif size > 1:
                size -= 1
                _oppose(options, int(clash[size]), opposed, -ONE)
                paid -= cost[clash[size]]
            else:
                most, cursor[1] = most + 1, 0
        for slot in clash[:size]:
            _oppose(options, int(slot), opposed, -ONE)
        for place in range(0 if free >= 0 else size, longest):
            clash[place] = -1
