"""The largest risk of one learner over every distribution, by halving simplices.

On a simplex, a form is a weighted mean of its Bernstein coefficients, so the largest bounds it.
The coefficient at a corner is the value there. Halving the simplex with the largest coefficient
brings the two together. All of it is in whole numbers.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from math import ceil, factorial, gcd
from typing import Any

import numpy as np

from oigsat.problem.tasks import Example, Tasks
from oigsat.questions.risk.forms import Forms, monomials
from oigsat.questions.risk.question import Found, Json, Question, Side
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.limits import limit

# A coefficient takes about as much memory as this many cells.
_CELLS_PER_COEFFICIENT = 20
# A long bound is rounded up to a multiple of one over this, or of less if the tolerance is less.
_GRID = 10**9


@lru_cache(8)
def _raised(variables: int, degree: int) -> Ints:
    """For each variable, where multiplying by it takes each monomial."""
    powers, higher = monomials(variables, degree).powers, monomials(variables, degree + 1)
    return np.array([higher.numbers(powers + unit) for unit in np.eye(variables, dtype=np.int64)])


@dataclass(eq=False)
class _Simplex:
    """A corner is a row of weights that add up to 2 ** depth. Once split, only its tree stays."""

    forms: Forms
    corners: Wholes
    depth: int
    tree: list[Any] = field(default_factory=list)

    def coefficients(self) -> tuple[Wholes, int]:
        """Bernstein's, and their denominator. A largest product is convex, so corners bound it."""
        forms, variables = self.forms, len(self.corners)
        total = forms.linear.copy()
        if forms.vectors:
            largest = np.array([(each @ self.corners.T).max(axis=0) for each in forms.vectors])
            np.add.at(total, _raised(variables, forms.m), largest.T @ forms.convex)
        scale = factorial(forms.m + 1) * forms.denominator << self.depth * (forms.m + 1)
        return total * monomials(variables, forms.m + 1).factorials, scale

    def half(self, i: int, j: int) -> "_Simplex":
        forms, variables, corners = self.forms, len(self.corners), 2 * self.corners
        corners[i] = self.corners[i] + self.corners[j]
        linear = monomials(variables, forms.m + 1).halved(forms.linear, i, j)
        convex = monomials(variables, forms.m).halved(forms.convex, i, j)
        return _Simplex(forms._replace(linear=linear, convex=convex), corners, self.depth + 1)

    def longest_edge(self, among: Ints) -> tuple[int, int]:
        corners = np.asarray(self.corners[among] / (1 << self.depth), np.float64)
        lengths = ((corners[:, None] - corners) ** 2).sum(axis=2)
        i, j = divmod(int(lengths.argmax()), len(among))
        return int(among[i]), int(among[j])


class Subdivision:
    """``upper`` bounds the risk everywhere, and the task ``worst`` has the risk ``lower``."""

    def __init__(self, question: Question, every: list[Forms]) -> None:
        self._step, self._tolerance = question.scoring.step, question.tolerance
        self._heap: list[tuple[float, int, Fraction, Ints, _Simplex]] = []
        self._order, self._trees, self._cells = count(), [], 0
        self.lower = -question.scoring.ceiling(1) - 1
        self.worst: dict[Example, int] = {}
        for forms in every:
            root = _Simplex(forms, np.eye(len(forms.examples), dtype=int).astype(object), 0)
            self._trees.append(root.tree)
            self._enter(root)

    def _enter(self, simplex: _Simplex) -> None:
        coefficients, scale = simplex.coefficients()
        basis = monomials(len(simplex.corners), simplex.forms.m + 1)
        at_corners = coefficients[basis.powers.argmax(axis=0)]
        if (value := Fraction(at_corners.max(), scale) * self._step) > self.lower:
            weights = simplex.corners[at_corners.argmax()]
            pairs = zip(simplex.forms.examples, weights // gcd(*weights), strict=True)
            self.lower, self.worst = value, {example: w for example, w in pairs if w}
        top = coefficients.argmax()
        bound = Fraction(coefficients[top], scale) * self._step
        # Only the corners that go into the largest coefficient can lower it.
        among = np.flatnonzero(basis.powers[top])
        heappush(self._heap, (-float(bound), next(self._order), bound, among, simplex))
        self._cells += (len(coefficients) + simplex.forms.convex.size) * _CELLS_PER_COEFFICIENT

    @property
    def is_full(self) -> bool:
        return self._cells >= limit("max_graph_size")

    def narrow(self, deadline: Deadline, enough: Fraction | None = None) -> None:
        """Until the bounds are close, or there is no room.

        With ``enough``, until the risk is known to be at most that, or more.
        """
        while not self.is_full:
            _, _, bound, among, simplex = self._heap[0]
            goal = self.lower + self._tolerance * Fraction(99, 100) if enough is None else enough
            if bound <= goal or self.lower > goal or len(among) == 1:
                return
            deadline.check()
            i, j = simplex.longest_edge(among)
            halves = simplex.half(i, j), simplex.half(j, i)
            heappop(self._heap)
            simplex.tree += [[i, j], *(half.tree for half in halves)]
            for half in halves:
                self._enter(half)

    def upper(self, source: str, learner: Any, lower: Fraction) -> Side:
        """``learner`` gives the stored form of the learner."""
        value = max(bound for _, _, bound, _, _ in self._heap)
        grid = max(_GRID, ceil(1000 / self._tolerance))
        if value != lower and value.denominator > grid:
            value = Fraction(ceil(value * grid), grid)
        splits, waiting = [], self._trees[::-1]
        while waiting:
            split, *halves = waiting.pop() or [[]]
            splits.append(split)
            waiting += halves[::-1]

        def evidence() -> Json:
            stored = {"learner": learner(), "bound": str(value), "splits": splits}
            return {"type": "subdivision", **stored}

        return Side(value, source, evidence)


def hard_tasks(tasks: Tasks, evidence: Json) -> Json:
    return {"type": "hard tasks", "tasks": tasks.to_json(), "evidence": evidence}


def bounds_on_fixed(
    question: Question, m: int, every: list[Forms], deadline: Deadline
) -> Iterator[Found]:
    subdivision, replay = Subdivision(question, every), {"type": "replay"}
    with suppress(OutOfTime):
        subdivision.narrow(deadline)
    worst = Tasks.of(question.scoring, [subdivision.worst])
    lower = Side(
        subdivision.lower,
        "a hard task",
        lambda: hard_tasks(worst, replay),
        hardest=lambda: [(subdivision.worst, 1)],
        is_numerical=every[0].is_numerical,
    )
    yield Found(m, lower, subdivision.upper("a subdivision", replay.copy, lower.value))
