"""The least worst risk of a randomized kind over every distribution, by cutting planes.

An LP in floats finds the best learner for the tasks so far, and a climb finds tasks on which that
learner does worse. Floats only suggest. The lower bound is the exact best reply to the LP's prior,
and the upper bound is an exact subdivision for its learner.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import comb

import numpy as np
from scipy import sparse

from oigsat.model.game import exact_product
from oigsat.model.linear import Rows
from oigsat.problem.choices import Choices
from oigsat.problem.kind import Kind
from oigsat.problem.tasks import Draws, Example, Multiset, Tasks, draws_of
from oigsat.questions.risk.forms import credit_vectors, forms_of_paid, monomials, slot_terms
from oigsat.questions.risk.games import choices_for, lottery_of, posed
from oigsat.questions.risk.learner import RiskLearner
from oigsat.questions.risk.question import Found, Question, Side
from oigsat.questions.risk.subdivision import Subdivision, hard_tasks
from oigsat.solvers.highs import LinearProgram, dense_rows
from oigsat.support.arrays import Floats, Ints, Wholes
from oigsat.support.deadline import Deadline, OutOfTime

# The weights of a task add up to this. Its many divisors keep simple distributions exact.
_TOTAL = 55_440
# Climbs start from a grid of at most this many distributions, and this many go on each round.
_GRID_POINTS, _CLIMBERS = 300, 12
# Chances are rounded to fractions with a denominator up to the first, or else to the second.
_SIMPLE, _FINE = 1000, 1 << 30
_MOST_ROUNDS = 2000
# HiGHS's tolerances are absolute, so risks are multiplied by this.
_MAGNIFIED = 1000


class _Support:
    """The distributions on the examples of one task, each as a row of whole weights."""

    def __init__(self, draws: Draws, choices: Choices, task: int) -> None:
        self.examples, cases = list(draws.tasks[task]), choices.cases
        count, largest = len(self.examples), max(draws.tasks.scoring.largest_loss, 1)
        own, monomial, ways = slot_terms(draws, cases, task)
        self._powers = monomials(count, draws.m + 1).powers.astype(np.float64)
        terms = np.asarray(ways / largest, np.float64), (monomial, own)
        by_slot = sparse.csr_array(terms, (len(self._powers), cases.slot_count))
        hits = choices.saving.astype(np.float64), (choices.slot, choices.option)
        # The coefficients of the risk: at worst, and what each option takes off.
        self._worst = by_slot @ cases.slots.stake.astype(np.float64)
        self._saved = by_slot @ sparse.csr_array(hits, (cases.slot_count, len(choices.choice)))
        self._credits = np.asarray(credit_vectors(draws.tasks, task) / largest, np.float64)
        degree = max(d for d in range(1, 13) if d == 1 or comb(count + d - 1, d) <= _GRID_POINTS)
        self.grid = monomials(count, degree).powers * (_TOTAL // degree)
        self.grid[:, 0] += _TOTAL - self.grid.sum(axis=1)
        self._climbers = self.grid[:0]
        self._moves = np.zeros((1 + count * (count - 1), count), np.int64)
        for move, pair in zip(self._moves[1:], permutations(range(count), 2), strict=True):
            move[list(pair)] = 1, -1

    def _monomials(self, weights: Ints) -> Floats:
        return np.asarray(np.exp(np.log(np.maximum(weights / _TOTAL, 1e-300)) @ self._powers.T))

    def _credit(self, weights: Ints) -> Floats:
        if not len(self._credits):
            return np.zeros(len(weights))
        return np.asarray((weights / _TOTAL @ self._credits.T).max(axis=1))

    def rows(self, weights: Ints) -> tuple[Floats, Floats]:
        """For each distribution, its risk at worst and what each option takes off."""
        values = self._monomials(weights)
        return values @ self._worst + self._credit(weights), np.asarray(values @ self._saved)

    def peaks(self, chances: Floats, deadline: Deadline) -> tuple[Ints, Floats]:
        """Distributions that no small move makes harder for this learner, and its risk on them."""
        form = self._worst - self._saved @ chances

        def risks(weights: Ints) -> Floats:
            flat = weights.reshape(-1, weights.shape[-1])
            found = self._monomials(flat) @ form + self._credit(flat)
            return np.where(flat.min(axis=1) < 0, -np.inf, found).reshape(weights.shape[:-1])

        fresh = self.grid[np.argsort(-risks(self.grid))[:_CLIMBERS]]
        at, stride = np.vstack((self._climbers, fresh)), _TOTAL // 8
        while stride:
            deadline.check()
            for _ in range(2):
                # A move takes what is left of an example, if that is less than the stride.
                room = np.where(self._moves < 0, at[:, None], stride).min(axis=2, keepdims=True)
                tried = at[:, None] + np.minimum(room, stride) * self._moves
                at = np.unique(tried[np.arange(len(at)), risks(tried).argmax(axis=1)], axis=0)
            stride //= 2
        at = at[np.argsort(-risks(at))]
        # Climbers that have met count once.
        is_apart = np.abs(at[:, None] - at).sum(axis=2) > _TOTAL // 200
        self._climbers = at[(is_apart | np.tri(len(at), dtype=np.bool_).T).all(axis=1)][:_CLIMBERS]
        return self._climbers, risks(self._climbers)


def _wholes(chances: Floats) -> tuple[Wholes, int]:
    """Simple fractions if the floats are those, and their denominator."""
    simple = [Fraction(each).limit_denominator(_SIMPLE) for each in chances.tolist()]
    unit = int(np.lcm.reduce(np.array([1, *(each.denominator for each in simple)], object)))
    if unit <= _FINE and np.allclose(np.array(simple, float), chances, 0, 1e-9):
        return np.array([int(each * unit) for each in simple], object), unit
    return np.rint(chances * _FINE).astype(np.int64).astype(object), _FINE


class Minimax:
    def __init__(self, kind: Kind, question: Question, m: int, deadline: Deadline) -> None:
        self._kind, self._question, self._m, self._deadline = kind, question, m, deadline
        self._draws = draws = draws_of(question.tasks, m, Multiset(question.scoring), deadline)
        self._choices = choices = choices_for(kind, draws, deadline)
        self._supports = [_Support(draws, choices, task) for task in range(len(draws.tasks))]
        options, start = len(choices.choice), choices.start
        self._program = LinearProgram(np.ones(options), deadline)
        ones = np.ones(options), np.ones(len(start) - 1)
        self._program.add([Rows(start, np.arange(options) + 1, ones[0], "=", ones[1])])
        # The task of each further row of the LP.
        self._tasks: list[dict[Example, int]] = []
        self._known: set[tuple[int, bytes]] = set()
        self._ceiling = question.scoring.ceiling(1) or Fraction(1)

    def _add(self, number: int, weights: Ints) -> int:
        """α is 1 more than the risk, which can be below 0. Returns how many tasks are new."""
        support = self._supports[number]
        weights = weights[[(number, row.tobytes()) not in self._known for row in weights]]
        self._known.update((number, row.tobytes()) for row in weights)
        worst, saved = support.rows(weights)
        table = np.column_stack((saved * _MAGNIFIED, np.ones(len(weights))))
        self._program.add([dense_rows(table, ">=", (worst + 1) * _MAGNIFIED)])
        for row in weights.tolist():
            self._tasks.append({e: w for e, w in zip(support.examples, row, strict=True) if w})
        return len(weights)

    def _round(self, slack: float, deadline: Deadline) -> bool:
        """Solve the LP. Returns whether new tasks exceed its value by the slack."""
        primal, dual = self._program.solve(by_simplex=True)
        self._deadline.check()
        self._chances, value, added = primal[:-1], primal[-1] / _MAGNIFIED - 1, 0
        self._prior = np.abs(dual[len(self._choices.start) - 1 :])
        for number, support in enumerate(self._supports):
            peaks, risks = support.peaks(self._chances, deadline)
            added += self._add(number, peaks[risks > value + slack])
        return added > 0

    def bounds(self) -> Iterator[Found]:
        tolerance, deadline = self._question.tolerance, self._deadline
        for number, support in enumerate(self._supports):
            self._add(number, support.grid[:: len(support.grid) // 30 + 1])
        searching, is_open = deadline.share(2 / 3), True
        self._round(0, deadline)
        for done in range(_MOST_ROUNDS):
            with suppress(OutOfTime):
                is_open = self._round(float(tolerance / self._ceiling) / 3, searching)
            if is_open and not searching.expired and done + 1 < _MOST_ROUNDS:
                continue
            yield Found(self._m, lower := self._lower(), None)
            subdivision, upper = self._upper(lower.value, searching.expired)
            yield Found(self._m, None, upper)
            if upper.value - lower.value <= tolerance or searching.expired or subdivision.is_full:
                return
            if not self._add_missed(subdivision.worst):
                yield Found(self._m, None, self._upper(lower.value, is_last=True)[1])
                return

    def _add_missed(self, task: dict[Example, int]) -> int:
        """A task that the climbs did not find."""
        number, support = next(
            each for each in enumerate(self._supports) if set(task) <= set(each[1].examples)
        )
        total = sum(task.values())
        weights = np.array([task.get(each, 0) * _TOTAL // total for each in support.examples])
        weights[weights.argmax()] += _TOTAL - weights.sum()
        return self._add(number, weights[None])

    def _lower(self) -> Side:
        weights = _wholes(self._prior / self._prior.sum())[0]
        used = np.flatnonzero(weights).tolist()
        tasks = Tasks.of(self._question.scoring, [self._tasks[i] for i in used])
        some, deadline = self._question.on(tasks), self._deadline.with_grace()
        draws = draws_of(tasks, self._m, Multiset(tasks.scoring), deadline)
        value = posed(self._kind, some, draws, deadline).game.best_reply(weights[used])
        prior = {"type": "prior", "sees": draws.view.name, "weights": weights[used].tolist()}
        return Side(
            value * some.unit(self._m),
            "a prior on hard tasks",
            lambda: hard_tasks(tasks, prior),
            hardest=some.hardest(weights[used].tolist()),
        )

    def _upper(self, lower: Fraction, is_last: bool) -> tuple[Subdivision, Side]:
        """Unless it is the last, it stops at a task that shows the learner to be too poor."""
        choices, question, cases = self._choices, self._question, self._choices.cases
        shares, unit = choices.game.distributions(*_wholes(self._chances))
        saved = exact_product(
            cases.slot_count, choices.slot, choices.option, choices.saving, shares
        )
        paid = cases.slots.stake.astype(object) * unit - saved
        subdivision = Subdivision(question, forms_of_paid(self._draws, cases, paid, unit))
        with suppress(OutOfTime):
            subdivision.narrow(self._deadline, lower + question.tolerance * Fraction(99, 100))
            if is_last:
                subdivision.narrow(self._deadline)
        lottery = cache(lambda: lottery_of(self._draws, choices, shares))
        upper = subdivision.upper("a subdivision", lambda: lottery().to_json(), lower)

        def learner() -> RiskLearner:
            return RiskLearner(question.scoring, self._kind.name, {self._m: lottery()})

        return subdivision, replace(upper, learner=learner)
