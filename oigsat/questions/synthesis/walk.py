"""Local search for a learner. It only proposes: what it achieves is measured afterwards.

Each key of the learner's table has a list of *entries*, one for each hypothesis, and each choice
picks the option whose entry comes first. A repair makes a slot of an overloaded case right, by
moving an entry to just before the one that is picked there. Cases that keep needing repairs weigh
more and more, which pushes the walk out of local minima (Morris's breakout method, 1993).
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oigsat.questions.synthesis.choices import Choices
from oigsat.questions.synthesis.evidence import Rule
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.jit import inline_kernel, lean_kernel
from oigsat.support.ragged import distinct

# Inner-loop steps between two looks at the clock. Short at first, as most walks end early.
_FIRST_SLICE, _LONGEST_SLICE = 10_000, 20_000_000


class _Lists(NamedTuple):
    """List ``i`` is ``items[start[i] : start[i + 1]]``."""

    start: Ints
    items: Ints

    @classmethod
    def of(cls, owners: Ints, items: Ints, count: int) -> "_Lists":
        sizes = np.bincount(owners, minlength=count)
        return cls(offsets(sizes), items[np.argsort(owners, kind="stable")].astype(np.int64))


class _Index(NamedTuple):
    slots: _Lists  # of each case
    supporters: _Lists  # the options that are right on each slot
    options: _Lists  # of each entry
    hits: _Lists  # the slots that each option gets right


class _Ranking(NamedTuple):
    """The entries of a key are consecutive, and so are their ranks."""

    choice_of: Ints  # by option
    entry_of: Ints  # by option
    rank_of: Ints  # by entry
    ranked: Ints  # by rank
    pick: Ints  # by choice


class _Score(NamedTuple):
    case_of: Ints  # by slot
    right: Bools  # by slot
    load: Ints  # by case
    weight: Ints  # by case


@inline_kernel
def _worth(hits: _Lists, option: int, score: _Score, alpha: int) -> int:
    """The weight of the cases that the option keeps from an overload, or from a worse one."""
    case_of, right, load, weight = score
    worth = 0
    for hit in range(hits.start[option], hits.start[option + 1]):
        slot = hits.items[hit]
        worth += weight[case_of[slot]] * (load[case_of[slot]] + right[slot] > alpha)
    return worth


@lean_kernel
def _best_move(
    case: int, lists: _Index, learner: _Ranking, score: _Score, alpha: int, luck: int
) -> tuple[int, int, int]:
    """The option that best repairs the case, its gain, and the steps taken to find it."""
    slots, supporters, options, hits = lists
    choice_of, entry_of, rank_of, _, pick = learner
    best, best_gain, ties, steps = 0, 0, 0, 0
    for slot in slots.items[slots.start[case] : slots.start[case + 1]]:
        if score.right[slot]:
            continue
        for option in supporters.items[supporters.start[slot] : supporters.start[slot + 1]]:
            entry, rank, gain = entry_of[option], rank_of[entry_of[pick[choice_of[option]]]], 0
            for index in range(options.start[entry], options.start[entry + 1]):
                new = options.items[index]
                old = pick[choice_of[new]]
                steps += 1 + hits.start[new + 1] - hits.start[new]
                if rank_of[entry_of[old]] >= rank:
                    gain += _worth(hits, new, score, alpha) - _worth(hits, old, score, alpha)
            if not ties or gain >= best_gain:
                ties = ties + 1 if gain == best_gain else 1
                if luck % ties == 0:
                    best, best_gain = option, gain
    return best, best_gain, steps


@lean_kernel
def _promote(option: int, options: _Lists, hits: _Lists, learner: _Ranking, score: _Score) -> None:
    """Move the option's entry to just before the pick of its choice."""
    choice_of, entry_of, rank_of, ranked, pick = learner
    case_of, right, load, _ = score
    entry, rank = entry_of[option], rank_of[entry_of[pick[choice_of[option]]]]
    for index in range(options.start[entry], options.start[entry + 1]):
        new = options.items[index]
        old = pick[choice_of[new]]
        if rank_of[entry_of[old]] >= rank:
            pick[choice_of[new]] = new
            for hit in range(hits.start[old], hits.start[old + 1]):
                right[hits.items[hit]] = False
                load[case_of[hits.items[hit]]] += 1
            for hit in range(hits.start[new], hits.start[new + 1]):
                right[hits.items[hit]] = True
                load[case_of[hits.items[hit]]] -= 1
    for later in range(rank_of[entry], rank, -1):
        ranked[later] = ranked[later - 1]
        rank_of[ranked[later]] = later
    ranked[rank], rank_of[entry] = entry, rank


@lean_kernel
def _repair(
    lists: _Index, learner: _Ranking, score: _Score, alpha: int, luck: int, steps: int
) -> int:
    """Go round the cases until none is overloaded or no step is left. Returns the new luck."""
    case, quiet, count = luck % len(score.load), 0, len(score.load)
    while quiet < count and steps > 0:
        case, quiet = (case + 1) % count, quiet + 1
        if score.load[case] <= alpha:
            continue
        luck = luck * 48271 % 2147483647
        option, gain, taken = _best_move(case, lists, learner, score, alpha, luck)
        quiet, steps = 0, steps - taken - quiet
        if gain <= 0:
            score.weight[case] += 1
        if gain >= 0:
            _promote(option, lists.options, lists.hits, learner, score)
    return luck


class Walk:
    """A learner for the choices that improves on request. ``size`` counts their right answers."""

    def __init__(self, choices: Choices) -> None:
        cases, choice, option, slot = choices.cases, choices.choice, choices.option, choices.slot
        self._choices, self._luck, first_option = choices, 1, choices.start
        # Without orders, each choice has a key of its own.
        key = cases.keys(choices.kind)[1][choice] if choices.kind.ordered else choice
        names, entry = distinct(key * len(cases.hypotheses) + choices.hypothesis)
        self._key, self._hypothesis = key[names], choices.hypothesis[names]
        self.size = len(slot)

        # At first, the hypotheses that are right most often come first.
        ranked = np.lexsort((-np.bincount(entry[option], minlength=len(names)), self._key))
        rank = np.argsort(ranked)
        pick = np.minimum.reduceat(
            rank[entry] * len(entry) + np.arange(len(entry)), first_option[:-1]
        )
        pick %= len(entry)
        right = np.zeros(len(cases.case), np.bool_)
        right[slot[pick[choice[option]] == option]] = True
        load = np.bincount(cases.case[~right], minlength=len(cases))
        self._learner = _Ranking(choice, entry, rank, ranked, pick)
        self._score = _Score(cases.case.astype(np.int64), right, load, np.ones_like(load))
        self._lists = _Index(
            _Lists.of(cases.case, np.arange(len(right)), len(cases)),
            _Lists.of(slot, option, len(right)),
            _Lists.of(entry, np.arange(len(entry)), len(names)),
            _Lists.of(option, slot, len(entry)),
        )

    @property
    def trouble(self) -> Ints:
        """By case, a number that grows when a repair gains nothing."""
        return self._score.weight

    @property
    def mistakes(self) -> int:
        return int(self._score.load.max())

    def rule(self) -> Rule:
        kind, ranked = self._choices.kind, self._hypothesis[self._learner.ranked]
        start = offsets(np.bincount(self._key))
        if kind.ordered:
            lists = [ranked[first:end].tolist() for first, end in pairwise(start.tolist())]
        else:
            lists = ranked[start[:-1], None].tolist()
        return Rule(kind, dict(zip(self._choices.cases.keys(kind)[0], lists, strict=True)))

    def reach(self, alpha: int, steps: int, deadline: Deadline) -> bool:
        """Whether no case has more than α mistakes within about that many inner-loop steps."""
        score, length = self._score, _FIRST_SLICE
        while self.mistakes > alpha and steps > 0 and not deadline.expired:
            length = min(2 * length, steps, _LONGEST_SLICE)
            repair = _repair.sized(length)
            self._luck = repair(self._lists, self._learner, score, alpha, self._luck, length)
            steps -= length
        return self.mistakes <= alpha
