"""The teaching dimension, and the recursive one.

A *teaching set* of a hypothesis is a set of points on which none of its rivals agrees with it.
"""

import numpy as np

from oigsat.classes.readers.notices import counted
from oigsat.questions.dimensions.measuring import (
    Measure,
    Measuring,
    Witness,
    as_set,
    first_few,
    members,
)

_MANY = 1000


class _Pupil:
    """One hypothesis, and those among which it is to be taught."""

    def __init__(self, measuring: Measuring, hypothesis: int, among: int) -> None:
        self._measuring, self._rivals = measuring, among & ~(1 << hypothesis)
        self._own = measuring.hypotheses.columns[:, hypothesis]
        labels = self._own.tolist()
        self._agreeing = [having[y] for having, y in zip(measuring.having, labels, strict=True)]

    def greedy_set(self) -> list[int]:
        rivals, chosen = self._rivals, []
        while rivals:
            self._measuring.deadline.check()
            left = [(rivals & agreeing).bit_count() for agreeing in self._agreeing]
            chosen.append(left.index(min(left)))
            rivals &= self._agreeing[chosen[-1]]
        return chosen

    def teaching_set(self, size: int) -> list[int] | None:
        """One of at most that size. It has a point at which the nearest rival differs."""
        if not (size and self._rivals):
            self._measuring.deadline.check()
            return None if self._rivals else []
        differs = self._measuring.hypotheses.columns != self._own[:, None]
        distances = differs.sum(0)
        shells = [as_set(distances == distance) for distance in np.unique(distances)]
        # The points chosen, the rivals left, and the points that other branches have covered.
        waiting = [(list[int](), self._rivals, 0)]
        while waiting:
            self._measuring.deadline.check()
            chosen, rivals, covered = waiting.pop()
            if not rivals:
                return chosen
            if len(chosen) == size:
                continue
            nearest = next(filter(None, (rivals & shell for shell in shells))).bit_length() - 1
            for x in np.flatnonzero(differs[:, nearest]).tolist():
                left = rivals & self._agreeing[x]
                is_hopeless = left and len(chosen) + 1 == size
                if not (covered >> x & 1 or is_hopeless):
                    waiting.append(([*chosen, x], left, covered))
                covered |= 1 << x
        return None


def _shortened(measuring: Measuring, hypothesis: int, known: list[int]) -> list[int]:
    """A teaching set within the lower bound, which is raised until there is one."""
    while (size := measuring.lower) < len(known):
        pupil = _Pupil(measuring, hypothesis, measuring.everyone)
        if (smaller := pupil.teaching_set(size)) is not None:
            return smaller
        name = measuring.called(hypothesis)
        stored = {"type": "hard hypothesis", "hypothesis": hypothesis, "needs": size + 1}
        words = f"{name} has no teaching set of {counted(size, 'point')}"
        measuring.at_least(Witness(size + 1, stored, {"hypothesis": name}, words))
    return known


def _teaching(measuring: Measuring) -> None:
    """Greedy sets come first. Only those above the lower bound are then searched."""
    everyone, sets = measuring.everyone, dict[int, list[int]]()
    for h in range(len(measuring.hypotheses)):
        sets[h] = _Pupil(measuring, h, everyone).greedy_set()
        # A class that is too large to finish should still get a lower bound.
        if h == _MANY:
            sets[h] = _shortened(measuring, h, sets[h])
    try:
        for h in sorted(sets, key=lambda h: -len(sets[h])):
            sets[h] = _shortened(measuring, h, sets[h])
    finally:
        measuring.at_most(measuring.with_sets(sets, {"type": "teaching sets"}, "teach"))


def _hard_subclass(measuring: Measuring, rows: list[int], size: int) -> Witness:
    names = list(map(measuring.called, rows))
    words = f"none has a teaching set of {counted(size, 'point')} among {first_few(names)}"
    stored = {"type": "hard subclass", "rows": rows, "needs": size + 1}
    return Witness(size + 1, stored, {"subclass": names}, words)


def _recursive(measuring: Measuring) -> None:
    """Peel off what can be taught with ``lower`` points; where nothing can, raise that bound."""
    left, sets = measuring.everyone, dict[int, list[int]]()
    while left:
        before, size = left, measuring.lower
        for h in members(before):
            if (found := _Pupil(measuring, h, left).teaching_set(size)) is not None:
                sets[h] = found
                left &= ~(1 << h)
        if left == before:
            measuring.at_least(_hard_subclass(measuring, list(members(left)), size))
    stored = {"type": "teaching order", "order": list(sets)}
    measuring.at_most(measuring.with_sets(sets, stored, "teach and remove in turn"))


TEACHING = Measure(
    "teaching", "teaching dimension", _teaching, lambda points, rows: min(points, rows - 1)
)
RTD = Measure("rtd", "recursive teaching dimension", _recursive)
