"""The ERMs that are given by name: ``first-fit``, ``worst-erm`` and the ``majority`` of three."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import numpy as np

from oigsat.errors import InputError
from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import Draws, Example, InOrder, Multiset, draws_of, for_least_loss
from oigsat.questions.learners.subjects import Answer, Asked
from oigsat.questions.risk.exclusion import ever_closer
from oigsat.questions.risk.forms import forms_of_play, forms_of_worst
from oigsat.questions.risk.kernels import worst_members
from oigsat.questions.risk.picks import Picks
from oigsat.questions.risk.question import Entrant, Found, Question
from oigsat.questions.risk.subdivision import bounds_on_fixed
from oigsat.questions.risk.version_spaces import Chain, Sums
from oigsat.support.arrays import Ints, Wholes, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import lengths, pieces

_PLAIN, _CHAIN = "every training set", "version spaces"


def _row_scores(question: Question, deadline: Deadline) -> Wholes:
    """By hypothesis and task."""
    columns = question.scoring.hypotheses.columns
    everyone = np.arange(columns.shape[1])[:, None]
    return question.scores(question.tasks.errors(everyone, columns, deadline))


def _first_fits(scoring: Scoring, train: Sequence[Example]) -> Ints:
    """The rows of least training loss."""
    points, labels = np.array(train, np.int64).reshape(1, -1, 2).transpose(2, 0, 1)
    loss = scoring.losses(scoring.hypotheses.columns, points, labels)[0]
    return np.flatnonzero(loss == loss.min())


class _Erm(Entrant):
    """Its picks are on offer at each training set, and the worst of them is paid for."""

    is_consistent = True

    @abstractmethod
    def _picks(self, draws: Draws) -> Picks: ...

    @abstractmethod
    def _scores(
        self, question: Question, chain: Chain, scores: Wholes, deadline: Deadline
    ) -> Wholes:
        """For each pair of the chain, from the scores by hypothesis and task."""

    @abstractmethod
    def _rivals(self, scores: Wholes, target: int) -> list[int]:
        """The hypotheses that it tries before this target, in order."""

    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        if question.has_one_chain and question.scoring.list_size == 1:
            yield from self._on_chains(question, sizes, deadline)
            return
        for draws in question.draws(sizes, for_least_loss(question.scoring), deadline):
            pair, _, score = self._picks(draws).scored(question, draws, deadline)
            least = draws.by_task(np.maximum.reduceat(score, offsets(np.bincount(pair))[:-1]))
            yield question.of_fixed_learner(draws.m, _PLAIN, least)

    def _on_chains(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        tasks, scores = question.tasks, _row_scores(question, deadline)
        chain = question.chain(sizes[-1], deadline)
        if reached := chain.served(sizes):
            (space, task), paid = chain.pairs, self._scores(question, chain, scores, deadline)
            sums = Sums.of(len(tasks), *(each[paid != 0] for each in (task, space, paid)))
            for m, loads in chain.curve(sums, reached, deadline).items():
                yield question.of_fixed_learner(m, _CHAIN, loads)
        if beyond := sizes[len(reached) :]:
            orders = [
                self._rivals(scores[:, t], own) for t, own in enumerate(chain.target.tolist())
            ]
            for least, most in ever_closer(tasks, orders, scores, beyond, deadline):
                for m, *bounds in zip(beyond, least, most, strict=True):
                    yield question.of_fixed_learner(m, "inclusion and exclusion", *bounds)


class FirstFit(_Erm):
    name = "first-fit"

    def _picks(self, draws: Draws) -> Picks:
        return Picks.first(draws.pools, draws.tasks.scoring.list_size)

    def _rivals(self, scores: Wholes, target: int) -> list[int]:
        return list(range(target))

    def _scores(
        self, question: Question, chain: Chain, scores: Wholes, deadline: Deadline
    ) -> Wholes:
        (space, task), pools = chain.pairs, chain.pools
        return np.asarray(scores[pools.members[pools.start[:-1]][space], task])

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        scoring = question.scoring

        def ask(train: list[Example], at: int, _position: int) -> Answer:
            picked = _first_fits(scoring, train)[: scoring.list_size]
            return dict.fromkeys(scoring.hypotheses.columns[at, picked].tolist(), Fraction(1))

        draws = draws_of(question.tasks, m, Multiset(scoring), deadline)
        forms = forms_of_play(draws, Asked(ask, recorded=False), deadline)
        return bounds_on_fixed(question, m, forms, deadline)


class WorstErm(_Erm):
    name = "worst-erm"

    def improves(self, question: Question) -> bool:
        """A version space only shrinks."""
        return not question.scoring.setting.agnostic

    def _picks(self, draws: Draws) -> Picks:
        return Picks.every(draws.pools, draws.tasks.scoring.list_size)

    def _rivals(self, scores: Wholes, target: int) -> list[int]:
        return [h for h in (-scores).argsort(kind="stable").tolist() if scores[h]]

    def _scores(
        self, question: Question, chain: Chain, scores: Wholes, deadline: Deadline
    ) -> Wholes:
        (space, task), pools = chain.pairs, chain.pools
        values, rank = np.unique(scores, return_inverse=True)
        by_task = np.ascontiguousarray(rank.reshape(scores.shape).T, np.int32)
        worst, sizes = np.empty(len(space), np.int64), lengths(pools.start)[space]
        kernel = worst_members.sized(int(sizes.sum()))

        def work(piece: slice) -> None:
            deadline.check()
            kernel(pools.start, pools.members, space[piece], task[piece], by_task, worst[piece])

        with ThreadPoolExecutor(question.threads) as threads:
            list(threads.map(work, pieces(sizes // 32 + 1)))
        return np.asarray(values[worst])

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        draws = draws_of(question.tasks, m, Multiset(question.scoring), deadline)
        forms = forms_of_worst(draws, self._picks(draws), deadline)
        return bounds_on_fixed(question, m, forms, deadline)


def _thirds(m: int) -> tuple[int, int, int]:
    return (m + 2) // 3, (m + 1) // 3, m // 3


class Majority(Entrant):
    """Where the second and the third ERM agree they decide, and elsewhere the first does."""

    name = "majority"

    def require_meaning(self, question: Question) -> None:
        if question.scoring.list_size > 1:
            raise InputError("--learner majority has no --list-size: a vote elects one label")

    def later_bound(self, question: Question, m: int) -> Fraction | None:
        """It errs only where the first or the second ERM does."""
        one = FirstFit().later_bound(question, m // 3)
        return None if one is None else 2 * one

    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        parts = sorted({part for m in sizes for part in _thirds(m)})
        vote = _expected_vote if question.above is None else _vote_above
        tasks, source = question.tasks, _CHAIN if question.has_one_chain else _PLAIN
        picks = _chances_of_picks(question, parts, deadline)
        for m in sizes:
            if not all(part in picks for part in _thirds(m)):
                return
            one, two, three = (picks[part] for part in _thirds(m))
            loads = np.zeros(len(tasks), object)
            for task in range(len(tasks)):
                loads[task] = vote(question, task, one[task], two[task], three[task], deadline)
            yield question.of_fixed_learner(m, source, loads)

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        ask = partial(_ask_majority, question.scoring)
        draws = draws_of(question.tasks, m, InOrder(question.scoring), deadline)
        forms = forms_of_play(draws, Asked(ask, recorded=False), deadline)
        return bounds_on_fixed(question, m, forms, deadline)


def _ask_majority(scoring: Scoring, train: list[Example], at: int, _position: int) -> Answer:
    one, two, _ = _thirds(len(train))
    parts = train[:one], train[one : one + two], train[one + two :]
    said = scoring.hypotheses.columns[at]
    first, second, third = (int(said[_first_fits(scoring, part)[0]]) for part in parts)
    return {second if second == third else first: Fraction(1)}


def _chances_of_picks(
    question: Question, sizes: Sequence[int], deadline: Deadline
) -> dict[int, Wholes]:
    """For each size, the chance by task and hypothesis that it is the first fit."""
    shape = len(question.tasks), len(question.scoring.hypotheses)
    require_within("max_graph_size", 20 * len(sizes) * shape[0] * shape[1], "the table of picks")
    if question.has_one_chain:
        chain = question.chain(sizes[-1], deadline)
        (space, task), pools = chain.pairs, chain.pools
        row = task * shape[1] + pools.members[pools.start[space]]
        sums = Sums.of(shape[0] * shape[1], row, space, np.ones_like(row))
        curve = chain.curve(sums, chain.served(sizes) or [0], deadline)
        return {m: own.reshape(shape) for m, own in curve.items()}
    found = {}
    for draws in question.draws(sizes, for_least_loss(question.scoring), deadline):
        first = draws.pools.members[draws.pools.start[draws.training]]
        found[draws.m] = np.zeros(shape, object)
        np.add.at(found[draws.m], (draws.task, first), draws.chance.astype(object))
    return found


def _expected_vote(
    question: Question, task: int, one: Wholes, two: Wholes, three: Wholes, deadline: Deadline
) -> int:
    """The three are independent, so each test example needs only the chance of each label."""
    deadline.check()
    tasks, scoring = question.tasks, question.scoring
    own, labels = slice(*tasks.start[task : task + 2]), np.arange(len(scoring.hypotheses.labels))
    says, example = scoring.hypotheses.columns[tasks.point[own]], np.arange(own.stop - own.start)

    def by_label(chances: Wholes) -> Wholes:
        found, used = np.zeros((len(example), len(labels)), object), np.flatnonzero(chances)
        np.add.at(found, (example[:, None], says[:, used]), chances[used])
        return found

    agreed = by_label(two) * by_label(three)
    split = two.sum() * three.sum() - agreed.sum(axis=1, keepdims=True)
    elected = agreed * one.sum() + by_label(one) * split
    cost = scoring.cost(labels, tasks.label[own, None]) * tasks.weight[own, None]
    credit = int(tasks.credit[task]) * one.sum() * two.sum() * three.sum()
    return int((elected * cost.astype(object)).sum() - credit)


def _vote_above(
    question: Question, task: int, one: Wholes, two: Wholes, three: Wholes, deadline: Deadline
) -> int:
    tasks, scoring = question.tasks, question.scoring
    own = slice(*tasks.start[task : task + 2])
    says = scoring.hypotheses.columns[tasks.point[own]].T
    firsts, seconds, thirds = (np.flatnonzero(each) for each in (one, two, three))
    require_within("max_graph_size", len(seconds) * len(thirds) * says.shape[1], "the vote")
    agree, total = says[seconds, None] == says[thirds], 0
    for first in firsts:
        deadline.check()
        elected = np.where(agree, says[seconds, None], says[first])
        errors = (scoring.cost(elected, tasks.label[own]) * tasks.weight[own]).sum(axis=2)
        total += one[first] * (two[seconds] @ question.scores(errors, task) @ three[thirds])
    return int(total)
