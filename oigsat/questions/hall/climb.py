"""Heuristics for bad samples. They only propose: what they find is solved exactly afterwards."""

from collections.abc import Iterator

import numpy as np

from oigsat.questions.hall.kernels.agnostic import total_credit
from oigsat.questions.hall.kernels.density import score_additions
from oigsat.questions.hall.space import Space
from oigsat.support.arrays import Floats, Ints
from oigsat.support.deadline import Deadline

Points = tuple[int, ...]

# Steps between two looks at the clock.
_STRIDE = 30_000_000
# A beam stops once its density has not risen for this many further points.
_PATIENCE = 4
# In turn, the places of a beam go by density alone and by density plus this much of the entropy.
_FORESIGHT = (0.001, 0.1, 0.4)


class Climber:
    """Its estimates are densities of vertex sets, so they are at most the fractional optimum."""

    def __init__(self, space: Space, n: int, deadline: Deadline) -> None:
        self._space, self._n, self._deadline = space, n, deadline
        self._copies = space.copies(space.scope, n)
        self._cells = space.empty_cells(2, n)

    def cost(self, size: int) -> int:
        """The steps that scoring one sample takes."""
        space = self._space
        return (
            2 * space.cells(size) + 2000
            if space.setting.agnostic
            else 30 * len(space.hypotheses) + 300
        )

    def _additions(self, points: Points) -> tuple[Ints, Floats]:
        """The points that may be added, each with a density and an entropy."""
        space, size, taken = self._space, len(points) + 1, np.array(points, np.int32)
        free = np.flatnonzero(np.bincount(taken, minlength=len(space)) < self._copies).astype(
            np.int32
        )
        scores, cost = np.zeros((len(free), 2)), self.cost(size)
        step = 1 if space.setting.agnostic else max(_STRIDE // cost, 1)
        for first in range(0, len(free), step):
            self._deadline.check()
            some = free[first : first + step]
            if space.setting.agnostic:
                k = len(space.hypotheses.labels)
                credit = total_credit.sized(cost)(space.columns, np.append(taken, some), k)
                scores[first, 0] = size * (k - 1) / k - credit / k**size
            else:
                score = score_additions.sized(cost * (len(some) + size))
                score(space.columns, self._cells, taken, some, scores[first : first + step])
        return free, scores

    def grow(self, width: int) -> Iterator[tuple[Points, float]]:
        """A beam search: the best set of each size in turn, with its estimate."""
        beam: list[Points] = [()]
        peak, stale = -1.0, 0
        while beam and len(beam[0]) < self._n and (stale < _PATIENCE or not self._space.fills):
            added, scored = zip(*map(self._additions, beam), strict=True)
            parents = np.repeat(np.arange(len(beam)), list(map(len, added)))
            points, scores = np.concatenate(added), np.concatenate(scored)
            rankings = [np.argsort(-scores @ (1, each), kind="stable") for each in _FORESIGHT]
            kept: dict[Points, float] = {}
            for index in np.column_stack(rankings).flat:
                kept[tuple(sorted((*beam[parents[index]], int(points[index]))))] = scores[index, 0]
                if len(kept) >= (width if stale < _PATIENCE else 1):
                    break
            beam = list(kept)
            if beam:
                yield beam[0], kept[beam[0]]
                stale = stale + 1 if kept[beam[0]] <= peak else 0
                peak = max(peak, kept[beam[0]])

    def polish(self, points: Points, rounds: int) -> tuple[Points, float]:
        """Swap one point at a time, while that helps."""
        estimate, idle = -1.0, 0
        for _ in range(rounds * len(points)):
            free, scores = self._additions(points[1:])
            best = int((scores @ (1, _FORESIGHT[0])).argmax())
            if scores[best, 0] > estimate:
                points, estimate, idle = (*points[1:], int(free[best])), scores[best, 0], 1
            else:
                points, idle = (*points[1:], points[0]), idle + 1
            if idle >= len(points):
                break
        return tuple(sorted(points)), estimate
