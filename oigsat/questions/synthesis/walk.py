"""Local search for a learner. It only proposes: what it achieves is measured afterwards.

Each key of the learner's table has an *entry* for each hypothesis, with a value ψ, and each choice
picks the option of least loss + ψ. A move takes a costly slot of an overloaded case, and one entry
that saves on it or is picked there. It weighs every value that this entry could have, in one sweep.

One walker takes the best value, and cases that it cannot mend weigh more and more (Morris's
breakout method, 1993). On a long search a second draws the value at a fixed temperature, which
suits classes in which all cases are alike.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oigsat.problem.choices import Choices
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.jit import NO, YES, inline_kernel, lean_kernel
from oigsat.support.ragged import stable_order

# Inner-loop steps between two looks at the clock. Short at first, as most walks end early.
_FIRST_SLICE, _LONGEST_SLICE = 10_000, 20_000_000
_COLD, _WARM = 0.01, 0.36
# Values that come closer than this are spread out again before they could tie.
_CROWDED = 1e-9
_PRIME = 2147483647


class _Lists(NamedTuple):
    """List ``i`` is ``items[start[i] : start[i + 1]]``."""

    start: Ints
    items: Ints

    @classmethod
    def of(cls, owners: Ints, items: Ints, count: int) -> "_Lists":
        start = offsets(np.bincount(owners, minlength=count)).astype(np.uint32)
        return cls(start, items[stable_order(owners)].astype(np.uint32))


class _Index(NamedTuple):
    slots: _Lists  # of each case
    supporters: _Lists  # the options that save on each slot
    options: _Lists  # of each entry
    hits: _Lists  # the slots that each option saves on
    saving: Ints  # by hit
    case_of: Ints  # by hit
    first_option: Ints  # by choice
    choice_of: Ints  # by option
    entry_of: Ints  # by option
    loss: Ints  # by option
    stake: Ints  # by slot
    credit: Ints  # by case


class _Walker(NamedTuple):
    psi: Floats  # by entry, from 0 to the depth + 1
    pick: Ints  # by choice
    saved: Ints  # by slot
    load: Ints  # by case
    weight: Ints  # by case
    overloaded: Ints  # these cases, after their number
    place: Ints  # of each among those
    luck: Ints


class _Sweep(NamedTuple):
    """A *bar* is a rival entry with a difference in loss. Passing below it has a ``gain``."""

    rival: Ints  # by option of the moving entry
    gain: Ints  # by bar, and 0 between moves
    bars: Ints
    heights: Floats


@inline_kernel
def _draw(luck: Ints, count: int) -> int:
    luck[0] = luck[0] * 48271 % _PRIME
    return int(luck[0] % count)


@inline_kernel
def _worth(index: _Index, walker: _Walker, option: int, alpha: int) -> int:
    """The weight of the cases that the option keeps from an overload, or from a worse one."""
    worth = 0
    for hit in range(index.hits.start[option], index.hits.start[option + 1]):
        slot = index.hits.items[hit]
        case = index.case_of[hit]
        overload = int(walker.load[case]) + int(walker.saved[slot]) - alpha
        worth += int(walker.weight[case]) * max(min(overload, int(index.saving[hit])), 0)
    return worth


@inline_kernel
def _mark(index: _Index, walker: _Walker, option: int, picked: bool, alpha: int) -> None:
    """Take up the option's savings or give them back, and keep the list of overloaded cases."""
    load, overloaded, place = walker.load, walker.overloaded, walker.place
    for hit in range(index.hits.start[option], index.hits.start[option + 1]):
        slot = index.hits.items[hit]
        case = index.case_of[hit]
        before, saving = int(load[case]), int(index.saving[hit])
        walker.saved[slot] = saving if picked else 0
        load[case] = before - saving if picked else before + saving
        if load[case] <= alpha < before:
            last = overloaded[overloaded[0]]
            overloaded[place[case]], place[last] = last, place[case]
            overloaded[0] -= 1
        elif before <= alpha < load[case]:
            overloaded[0] += 1
            overloaded[overloaded[0]], place[case] = case, overloaded[0]


@lean_kernel
def _list_bars(
    index: _Index, walker: _Walker, sweep: _Sweep, entry: int, depth: int, alpha: int
) -> tuple[int, int]:
    """The number of the entry's bars, which come highest first; and the steps taken."""
    psi, entry_of, loss, first = walker.psi, index.entry_of, index.loss, index.options.start[entry]
    count = steps = 0
    for at in range(first, index.options.start[entry + 1]):
        option = int(index.options.items[at])
        choice = index.choice_of[option]
        rival, least = int(walker.pick[choice]), math.inf
        if rival == option:
            for other in range(index.first_option[choice], index.first_option[choice + 1]):
                total = psi[entry_of[other]] + loss[other] if other != option else math.inf
                rival, least = int(other) if total < least else rival, min(total, least)
                steps += 1
        sweep.rival[at - first], ahead = rival, int(loss[rival]) - int(loss[option])
        steps += 2 + 2 * int(index.hits.start[option + 1] - index.hits.start[option])
        height = psi[entry_of[rival]] + ahead
        bar = int(entry_of[rival]) * (2 * depth + 1) + depth + ahead
        if rival == option or not 0 < height < depth + 1:
            continue
        if not sweep.gain[bar]:
            place, count = count, count + 1
            while place and sweep.heights[place - 1] < height:
                sweep.heights[place] = sweep.heights[place - 1]
                sweep.bars[place] = sweep.bars[place - 1]
                place -= 1
            sweep.heights[place], sweep.bars[place], sweep.gain[bar] = height, bar, 1
        gain = _worth(index, walker, option, alpha) - _worth(index, walker, rival, alpha)
        # The lowest bit says that the bar is listed.
        sweep.gain[bar] += 2 * gain
    return count, steps


@inline_kernel
def _pick_again(index: _Index, walker: _Walker, sweep: _Sweep, entry: int, alpha: int) -> None:
    """At each choice of an entry that has moved."""
    psi, first = walker.psi, index.options.start[entry]
    for place in range(int(index.options.start[entry + 1] - first)):
        option, rival = int(index.options.items[int(first) + place]), int(sweep.rival[place])
        ahead = int(index.loss[rival]) - int(index.loss[option])
        new = option if psi[entry] < psi[index.entry_of[rival]] + ahead else rival
        old = int(walker.pick[index.choice_of[option]])
        if old != new:
            walker.pick[index.choice_of[option]] = new
            _mark(index, walker, old, NO, alpha)
            _mark(index, walker, new, YES, alpha)


@lean_kernel
def _repair(
    index: _Index, walker: _Walker, sweep: _Sweep, depth: int, alpha: int, heat: float, steps: int
) -> int:
    """Move until no case is overloaded, no step is left, or values crowd. Returns the rest."""
    psi, luck, slots, supporters = walker.psi, walker.luck, index.slots, index.supporters
    while walker.overloaded[0] and steps > 0:
        case = walker.overloaded[1 + _draw(luck, int(walker.overloaded[0]))]
        at = int(slots.start[case]) - 1
        skipped = _draw(luck, int(walker.load[case] + index.credit[case]))
        while skipped >= 0:
            at += 1
            skipped -= int(index.stake[slots.items[at]]) - int(walker.saved[slots.items[at]])
        first, end = supporters.start[slots.items[at]], supporters.start[slots.items[at] + 1]
        if first == end:
            # No option helps at this slot.
            steps -= 20
            continue
        option = int(supporters.items[first + _draw(luck, int(end - first))])
        option = int(walker.pick[index.choice_of[option]]) if _draw(luck, 2) else option
        entry = int(index.entry_of[option])
        count, taken = _list_bars(index, walker, sweep, entry, depth, alpha)
        steps -= taken + 8 * count + 20

        high, worth, now, best = depth + 1.0, 0, 0, -math.inf
        chosen, bottom, top = 0, 0.0, 0.0
        for place in range(count + 1):
            low = sweep.heights[place] if place < count else 0.0
            # With Gumbel's noise, the greatest is a draw from the Gibbs distribution.
            score = worth - heat * math.log(-math.log((_draw(luck, _PRIME) + 0.5) / _PRIME))
            now = worth if low < psi[entry] < high else now
            if score > best:
                best, chosen, bottom, top = score, worth, low, high
            if place < count:
                worth += int(sweep.gain[sweep.bars[place]]) >> 1
                sweep.gain[sweep.bars[place]] = 0
            high = low
        if top - bottom < _CROWDED:
            break
        psi[entry] = bottom + (top - bottom) * (0.1 + 0.8 * _draw(luck, _PRIME) / _PRIME)
        _pick_again(index, walker, sweep, entry, alpha)
        if heat == _COLD and chosen <= now and walker.load[case] > alpha:
            walker.weight[case] += 1
    return steps


class Walk:
    """A learner for the choices that improves on request. ``size`` counts their hits."""

    def __init__(self, choices: Choices) -> None:
        cases, option, slot = choices.cases, choices.option, choices.slot
        self.choices, self.size, self._walked = choices, len(slot), 0
        (names, entry), slots = choices.entries, cases.slots
        stake = slots.stake.astype(np.int64) * slots.weight
        # The walk waits on memory, so the usual small costs get a small type.
        cost_type = np.uint8 if stake.max(initial=0) < 256 else np.int32
        self._index = _Index(
            _Lists.of(slots.case, np.arange(cases.slot_count), len(cases)),
            _Lists.of(slot, option, cases.slot_count),
            _Lists.of(entry, np.arange(len(entry)), len(names)),
            _Lists.of(option, slot, len(entry)),
            (choices.saving * slots.weight[slot]).astype(cost_type),
            slots.case[slot].astype(np.uint32),
            choices.start.astype(np.uint32),
            choices.choice.astype(np.uint32),
            entry.astype(np.uint32),
            choices.loss.astype(np.int32),
            stake.astype(cost_type),
            cases.credit.astype(np.int32),
        )
        most, bars = int(np.bincount(entry).max()), len(names) * (2 * cases.pools.depth + 1)
        rival, listed = np.empty((2, most), np.int64)
        self._sweep = _Sweep(rival, np.zeros(bars, np.int64), listed, np.empty(most))
        # At first, the hypotheses that are right most often come first.
        self._first = _spread(-np.bincount(entry[option], minlength=len(names)))
        self._cold = self._best = self._walker()

    def _walker(self) -> _Walker:
        choices, cases, psi = self.choices, self.choices.cases, self._first.copy()
        total = psi[self._index.entry_of] + choices.loss
        least = np.minimum.reduceat(total, choices.start[:-1])
        pick = np.flatnonzero(total == least[choices.choice]).astype(np.uint32)
        saved = np.zeros_like(self._index.stake)
        is_picked = pick[choices.choice[choices.option]] == choices.option
        saved[choices.slot[is_picked]] = self._index.saving[is_picked]
        load = (cases.worst_loads - np.bincount(cases.slots.case, saved)).astype(np.int32)
        overloaded, place = np.empty((2, len(cases) + 1), np.int32)
        luck = np.ones(1, np.int64)
        return _Walker(psi, pick, saved, load, np.ones_like(load), overloaded, place, luck)

    @cached_property
    def _warm(self) -> _Walker:
        return self._walker()

    @property
    def trouble(self) -> Ints:
        """By case, a number that grows when a move gains nothing."""
        return self._cold.weight

    @property
    def worst_load(self) -> int:
        return int(self._best.load.max(initial=0))

    @property
    def values(self) -> Floats:
        """By entry."""
        return self._best.psi

    def reach(self, alpha: int, steps: int, deadline: Deadline, only_warm: bool = False) -> bool:
        """Whether every load is down to α within about that many inner-loop steps."""
        length = max(_FIRST_SLICE, self.size)
        while self.worst_load > alpha and steps > 0 and not deadline.expired:
            length = min(2 * length, steps, _LONGEST_SLICE)
            is_warm = only_warm or self._walked // _LONGEST_SLICE % 4 == 3
            walker = self._best = self._warm if is_warm else self._cold
            overloaded = np.flatnonzero(walker.load > alpha)
            walker.overloaded[: len(overloaded) + 1] = np.append(len(overloaded), overloaded)
            walker.place[overloaded] = np.arange(len(overloaded)) + 1
            given = self.choices.cases.pools.depth, alpha, _WARM if is_warm else _COLD, length
            left = _repair.sized(length)(self._index, walker, self._sweep, *given)
            if left > 0 and walker.overloaded[0]:
                level = np.floor(walker.psi)
                walker.psi[:] = level + _spread(walker.psi - level)
            steps, self._walked = steps - length + left, self._walked + length - left
        return self.worst_load <= alpha


def _spread(values: Floats | Ints) -> Floats:
    """Evenly spaced between 0 and 1, in the same order."""
    spread = np.empty(len(values))
    spread[values.argsort(kind="stable")] = (np.arange(len(values)) + 0.5) / len(values)
    return spread
