"""The best order or ψ for some tasks: ``global``, ``local`` and the two weighted kinds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from oigsat.errors import EngineError, InputError, LimitError
from oigsat.problem import pools
from oigsat.problem.cases import Key
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS
from oigsat.problem.psi import Psi
from oigsat.problem.rules import Preferences, Rule, Table
from oigsat.problem.tasks import Draws, Losses, VersionSpace, cases_of, for_least_loss
from oigsat.questions.risk.alike import alike_points
from oigsat.questions.risk.contests import Ranking, contests_of
from oigsat.questions.risk.question import Entrant, Found, Json, Question, Side
from oigsat.questions.risk.randomized import BestRandomized, exactly_or_roughly
from oigsat.questions.risk.sweep import Search
from oigsat.questions.synthesis.learner import learner_of
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.limits import limit, require_within

# The states that each search opens in its first turn, and for each round of local search.
_FIRST_STEPS, _STEPS_PER_ROUND = 500, 150
# A number in a search takes about as much memory as this many cells.
_CELLS_PER_NUMBER = 2


class BestRanked(Entrant):
    is_consistent = is_searched = True

    def __init__(self, kind: Kind) -> None:
        self.kind, self.name = kind, kind.name

    def require_meaning(self, question: Question) -> None:
        if question.is_any:
            raise InputError(f"--learner {self.name} needs a --marginal other than any, or --tasks")
        if question.above is not None:
            raise InputError(f"--learner {self.name} has no --above; optimal, proper and erm do")

    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        exactly = self._searched(question, sizes, deadline)
        return exactly_or_roughly(question, sizes, deadline, exactly)

    def _searched(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        scoring, splits = question.scoring, self.kind.layout.sees_test_point
        alike = alike_points(question.tasks, deadline) if splits else {}
        view = Losses(scoring) if self.kind.soft else for_least_loss(scoring)
        for done, draws in enumerate(question.draws(sizes, view, deadline)):
            rankings = _Rankings(self.kind, question, draws, alike, deadline)
            yield rankings.found()
            share, turn = deadline.share(1 / (len(sizes) - done)), 0
            while rankings.open and not share.expired:
                rankings.require_room()
                if turn == 1 and question.has_one_chain:
                    yield from _relaxed(question, draws.m, share.share(1 / 2))
                with suppress(OutOfTime):
                    rankings.go_on(_FIRST_STEPS << turn, share)
                yield rankings.found()
                turn += 1


def _relaxed(question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
    """No learner does better than the best of all."""
    optimal = BestRandomized(KINDS["optimal"])
    with suppress(LimitError, OutOfTime):
        for draws in question.draws([m], VersionSpace(question.scoring), deadline):
            yield optimal.solved(question, draws, deadline)._replace(upper=None)


class _Rankings:
    """The searches at one size. A mean has one for each key, and the worst task one for all."""

    def __init__(
        self,
        kind: Kind,
        question: Question,
        draws: Draws,
        alike: dict[int, tuple[int, list[int]]],
        deadline: Deadline,
    ) -> None:
        self._kind, self._question, self._m, self._alike = kind, question, draws.m, alike
        tasks, scoring, layout = question.tasks, question.scoring, kind.layout
        self._times = np.ones(len(scoring.hypotheses.points), np.int64)
        for first, copies in Counter(first for first, _ in alike.values()).items():
            self._times[first] += copies
        self._times[list(alike)] = 0
        # A point that stands for others is searched with its own weights, and replayed with theirs.
        is_tested, depth = np.minimum(self._times, 1), draws.m * scoring.largest_loss
        own = cases_of(draws, deadline, times=is_tested if alike else None)
        self._cases = cases_of(draws, deadline, times=self._times) if alike else own
        self._cases = kind.posed(self._cases, deadline)
        posed = pools.by_score(own, depth if kind.soft else 0, deadline)
        weights = (
            np.eye(len(tasks), dtype=int) if tasks.prior is None else [[w] for w in tasks.prior]
        )
        weights = np.array(weights, object)
        contests = contests_of(layout, posed, weights, kind.soft, deadline)
        self._credit = tasks.credit.astype(object) * tasks.total**draws.m
        self._base, self._unit = tuple(-self._credit @ weights), question.unit(draws.m)
        if tasks.prior is None:
            self._searches = [Search(contests, self._base, deadline)]
        else:
            self._searches = [Search([each], (0,), deadline) for each in contests]
            self._unit /= sum(tasks.prior)
        self._rng = np.random.default_rng(0)

    @property
    def open(self) -> list[Search]:
        return [search for search in self._searches if search.lower < search.upper]

    def go_on(self, steps: int, deadline: Deadline) -> None:
        for search in self.open:
            search.go_on(steps // 2, deadline)
            if search.lower < search.upper:
                search.improve(min(steps // _STEPS_PER_ROUND, 100), self._rng, deadline)
                search.go_on(steps // 2, deadline)
            if self._cells() > limit("max_graph_size"):
                return

    def _cells(self) -> int:
        return _CELLS_PER_NUMBER * sum(search.size for search in self.open)

    def require_room(self) -> None:
        require_within(
            "max_graph_size", self._cells(), f"the search for the best {self._kind.name} learner"
        )

    def _total(self, values: list[int]) -> Fraction:
        if self._question.tasks.prior is None:
            return values[0] * self._unit
        keys = (search.contests[0].key for search in self._searches)
        times = (int(self._times[key[0]]) if key else 1 for key in keys)
        return Fraction(self._base[0] + sum(map(int.__mul__, times, values))) * self._unit

    def _rule(self) -> Rule:
        scoring, layout = self._question.scoring, self._kind.layout
        count = len(scoring.hypotheses)
        in_order = [Fraction(h, count) for h in range(count)]
        searched = layout.every_key(len(self._times))
        searched = [key for key in searched if not (key and key[0] in self._alike)]
        table: dict[Key, Ranking] = dict.fromkeys(searched, in_order)
        for search in self._searches:
            table |= zip((each.key for each in search.contests), search.rankings, strict=True)
        if not self._kind.soft:
            orders = {key: sorted(range(count), key=own.__getitem__) for key, own in table.items()}
            for point, (first, names) in self._alike.items():
                orders[point,] = [names[h] for h in orders[first,]]
            return Preferences(layout, orders)
        values = {key: np.array(own, object) for key, own in table.items()}
        psi = Psi.of_levels(layout, values, Fraction(scoring.step) / max(self._m, 1))
        copies: Table = {
            (point,): [value for _, value in sorted(zip(names, psi.table[first,], strict=True))]
            for point, (first, names) in self._alike.items()
        }
        return replace(psi, table={**psi.table, **copies})

    def found(self) -> Found:
        question, rule, m = self._question, self._rule(), self._m
        loads = -self._credit
        loads[self._cases.number] = rule.loads(self._cases).astype(object)
        least, most = self._total([s.lower for s in self._searches]), question.objective(loads, m)
        if most < least:
            raise EngineError("a learner does better than the search allows")
        lowers = {
            search.contests[0].key if search.contests else (): search.lower
            for search in self._searches
        }
        learner = partial(learner_of, question.scoring, self._kind, {m + 1: rule}, repeats=True)
        stored: Json = {"rows": []} if self._kind.soft else {}
        upper = Side(most, "a search", lambda: rule.to_json() | stored, learner)
        return Found(m, Side(least, "a search", lambda: self._evidence(lowers)), upper)

    def _evidence(self, lowers: dict[Key, int]) -> Json:
        if self._question.tasks.prior is None:
            return {
                "type": "every ranking",
                "parts": [str(each * self._unit) for each in lowers.values()],
            }
        keys = self._kind.layout.every_key(len(self._times))
        parts: list[object] = [str(lowers.get(key, 0) * self._unit) for key in keys]
        for point, renaming in self._alike.items():
            parts[point] = list(renaming)
        return {"type": "every ranking", "parts": parts}
