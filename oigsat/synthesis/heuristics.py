"""Cheap learners. They only propose: what they achieve is measured afterwards."""

import random
from collections.abc import Iterator

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.deadline import Deadline
from oigsat.encodings.cases import Cases
from oigsat.encodings.kinds import GLOBAL, Kind
from oigsat.encodings.learner import Contest
from oigsat.synthesis.evidence import Rule

# The share of repairs that ignore their cost, so that the walk cannot get stuck.
_NOISE = 0.02


def popular_orders(kind: Kind, hypotheses: HypothesisClass) -> Iterator[Rule]:
    """Prefer hypotheses with common labels; or those near the one with the commonest."""
    columns = hypotheses.columns
    votes = np.array([np.bincount(column)[column] for column in columns])
    total = votes.sum(axis=0)
    agreement = (columns == columns[:, total.argmax(), None]).sum(axis=0)
    for score in (total, agreement):
        order = np.argsort(-score, kind="stable")
        if kind is GLOBAL:
            yield Rule(kind, {(): order.tolist()})
            continue
        by_label = order[np.argsort(-votes[:, order], axis=1, kind="stable")]
        yield Rule(kind, {(point,): listed for point, listed in enumerate(by_label.tolist())})
        yield Rule(kind, {(point,): order.tolist() for point in range(len(columns))})


class Walk:
    """Local search over the picks: repair a slot of an overloaded case at the least cost."""

    def __init__(self, kind: Kind, cases: Cases, contests: list[Contest]) -> None:
        self._kind, self._cases, self._contests = kind, cases, contests
        self._random = random.Random(0)
        self._picks = [int(each.hits.sum(axis=1).argmax()) for each in contests]
        self._right = np.concatenate(
            [each.hits[pick] for each, pick in zip(contests, self._picks, strict=True)]
        )
        self._load = np.bincount(cases.case[~self._right], minlength=len(cases))
        sizes = [each.slots.stop - each.slots.start for each in contests]
        self._contest_of = np.repeat(np.arange(len(contests)), sizes)
        by_case = np.argsort(cases.case, kind="stable")
        self._slots_of = np.split(by_case, np.cumsum(cases.slot_count)[:-1])

    def rule(self) -> Rule:
        picks = zip(self._contests, self._picks, strict=True)
        return Rule(self._kind, {each.key: [int(each.options[pick])] for each, pick in picks})

    def reach(self, alpha: int, steps: int, deadline: Deadline) -> bool:
        """Whether no case has more than α mistakes within that many repairs."""
        suspects = np.flatnonzero(self._load > alpha).tolist()
        while suspects and steps and not deadline.expired:
            index = self._random.randrange(len(suspects))
            suspects[index], suspects[-1] = suspects[-1], suspects[index]
            if self._load[suspects[-1]] <= alpha:
                suspects.pop()
                continue
            slots = self._slots_of[suspects[-1]]
            suspects += self._repair(self._random.choice(slots[~self._right[slots]]), alpha)
            steps -= 1
        return bool(self._load.max() <= alpha)

    def _repair(self, slot: int, alpha: int) -> list[int]:
        """Make the slot right; return the cases that this overloads."""
        number = self._contest_of[slot]
        contest = self._contests[number]
        cases, was_right = self._cases.case[contest.slots], self._right[contest.slots].copy()
        elsewhere = self._load[cases] - ~was_right
        options = np.flatnonzero(contest.hits[:, slot - contest.slots.start])
        if self._random.random() > _NOISE:
            gain = contest.hits[options] @ np.maximum(elsewhere - alpha + 1, 0)
            options = options[gain == gain.max()]
        self._picks[number] = pick = self._random.choice(options)
        self._right[contest.slots] = right = contest.hits[pick]
        self._load[cases] = elsewhere + ~right
        overloaded: list[int] = cases[was_right & ~right & (elsewhere == alpha)].tolist()
        return overloaded
