"""Bounds on an ERM with too many version spaces, by inclusion and exclusion.

For one target, the ERM takes the first *rival* in some order that fits the training set. A rival
fits if all draws fall where it agrees with the target. So "no rival so far fits" is a signed sum of
*terms*, each saying that all draws fall in one set, and a term's chance is its mass to the power m.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import accumulate

import numpy as np

from oigsat.problem.tasks import Tasks
from oigsat.support.arrays import Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit

# The terms that each target may have at first, and how they grow from round to round.
_FIRST_TERMS, _GROWTH = 8, 4
# A term takes about as much memory as this many cells.
_CELLS_PER_TERM = 500

# The coefficient of each mass.
Powers = Counter[int]


class _Target:
    def __init__(self, tasks: Tasks, task: int, rivals: list[int], scores: list[int]) -> None:
        own, columns = slice(*tasks.start[task : task + 2]), tasks.scoring.hypotheses.columns
        agrees = columns[tasks.point[own]].T[rivals] == tasks.label[own]
        packed = np.packbits(agrees, axis=1, bitorder="little")
        self._sets = [int.from_bytes(row.tobytes(), "little") for row in packed]
        self._scores, self._everywhere = scores, (1 << agrees.shape[1]) - 1
        self._most_later = list(accumulate(scores[::-1], max, initial=0))[::-1]
        self._by_weight = Counter[int]()
        for place, weight in enumerate(tasks.weight[own].tolist()):
            self._by_weight[weight] |= 1 << place

    def _mass(self, points: int) -> int:
        return sum(weight * (points & own).bit_count() for weight, own in self._by_weight.items())

    def bounds(self, most_terms: int, deadline: Deadline) -> Iterator[tuple[Powers, Powers]]:
        """Pairs of a lower and an upper bound. Past ``most_terms``, the lightest terms are dropped.

        What a dropped term would have added lies between 0 and its chance times the largest score
        to come. For small m that is much, so it also gives the bounds from before any were dropped.
        """
        terms, mass = {self._everywhere: 1}, cache(self._mass)
        found, below, above, is_exact = Powers(), Powers(), Powers(), True
        for place, (agreed, score) in enumerate(zip(self._sets, self._scores, strict=True)):
            deadline.check()
            for points, times in list(terms.items()):
                found[mass(both := points & agreed)] += score * times
                terms[both] = terms.get(both, 0) - times
            terms = {points: times for points, times in terms.items() if times}
            if len(terms) <= most_terms:
                continue
            later = self._most_later[place + 1]
            if is_exact:
                rest = Powers()
                for points, times in terms.items():
                    rest[mass(points)] += later * times
                yield found.copy(), _added(found, rest)
                is_exact = False
            kept = {points: terms.pop(points) for points in nlargest(most_terms, terms, key=mass)}
            for points, times in terms.items():
                (above if times > 0 else below)[mass(points)] += later * times
            terms = kept
        yield _added(found, below), _added(found, above)

    def each_alone(self) -> Powers:
        """A rival is taken only if it fits."""
        found = Powers()
        for agreed, score in zip(self._sets, self._scores, strict=True):
            found[self._mass(agreed)] += score
        return found

    def unbeaten(self) -> list[Powers]:
        """Lower bounds: whenever a rival fits, it or an earlier one is taken."""
        least_so_far, best = accumulate(self._scores, min), Powers()
        for agreed, score in zip(self._sets, least_so_far, strict=True):
            mass = self._mass(agreed)
            best[mass] = max(best[mass], score)
        return [Powers({mass: score}) for mass, score in best.items()]


def _added(one: Powers, other: Powers) -> Powers:
    total = one.copy()
    total.update(other)
    return total


def ever_closer(
    tasks: Tasks, orders: list[list[int]], scores: Wholes, sizes: Sequence[int], deadline: Deadline
) -> Iterator[tuple[Wholes, Wholes]]:
    """Two bounds on the loads, by size and task. ``orders`` has each task's rivals."""
    powers = cache(lambda mass: np.array([mass**m for m in sizes], object))

    def values(sum_of: Powers) -> Wholes:
        terms = (times * powers(mass) for mass, times in sum_of.items() if times)
        return sum(terms, np.zeros(len(sizes), object))

    targets, least = [], np.zeros((len(sizes), len(tasks)), object)
    for task, rivals in enumerate(orders):
        deadline.check()
        targets.append(_Target(tasks, task, rivals, scores[rivals, task].tolist()))
        for lower in targets[task].unbeaten():
            least[:, task] = np.maximum(least[:, task], values(lower))
    most, terms = np.array([values(each.each_alone()) for each in targets]).T, _FIRST_TERMS
    most = np.minimum(most, np.outer(powers(tasks.total), scores.max(axis=0).astype(object)))
    yield least, most
    while terms * _CELLS_PER_TERM < limit("max_graph_size") and (least < most).any():
        for task in most[0].argsort()[::-1]:
            # For the worst target, only those matter that may still be it.
            bar = least.max(axis=1) if tasks.prior is None else least[:, task]
            if (most[:, task] > bar).any():
                for lower, upper in targets[task].bounds(terms, deadline):
                    least[:, task] = np.maximum(least[:, task], values(lower))
                    most[:, task] = np.minimum(most[:, task], values(upper))
                if terms > _FIRST_TERMS:
                    yield least, most
        yield least, most
        terms *= _GROWTH
