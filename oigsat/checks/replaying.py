"""Learners that are stored as tables, and replayed on every case."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from .learners import GUARANTEES, REFUTATIONS, Learner, chooses
from .predicting import Prediction, Regularizer, Training
from .shapes import listed, positive, require, weighting


@GUARANTEES.add(
    "preferences", when=lambda q: chooses(q) and not (q.setting.fractional or q.kind.soft)
)
@REFUTATIONS.add("preferences", when=lambda q: not chooses(q))
def preferences(question: Learner, table: Any) -> Fraction:
    lists = {key: question.places(entry) for key, (entry,) in question.table(table, 2).items()}

    def says(training: Training, x: int, i: int) -> Prediction:
        return [(1, question.by_list(lists.get(question.key(training, x, i), {}), training, x, i))]

    return question.replay_all(says, lambda _: () if question.kind.must_fit else lists)


@GUARANTEES.add("lotteries", when=lambda q: q.setting.fractional)
def lotteries(question: Learner, denominator: Any, table: Any) -> Fraction:
    """The learner draws one of several lists. A list of one may be written as that one."""
    unit, draws = positive(denominator, "the denominator"), {}
    for key, (drawn, shares) in question.table(table, 3).items():
        lists = [each if isinstance(each, list) else [each] for each in listed(drawn, "a lottery")]
        require(sum(weighting(shares, len(lists))) == unit, "a lottery is no distribution")
        draws[key] = list(zip(shares, map(question.places, lists), strict=True))

    def says(training: Training, x: int, i: int) -> Prediction:
        drawn = draws.get(question.key(training, x, i), [(unit, {})])
        return [(share, question.by_list(place, training, x, i)) for share, place in drawn]

    return question.replay(question.n, says, unit, () if question.kind.must_fit else draws)


@GUARANTEES.add("psi", when=lambda q: q.kind.soft)
def loss_plus_psi(question: Learner, denominator: Any, table: Any) -> Fraction:
    psi = Regularizer(question, question.rows, denominator, table)
    require(psi.is_local == question.kind.sees_x, "psi does not have the keys of that kind")
    return question.replay_all(psi.says, lambda n: () if psi.only_breaks_ties(n - 1) else None)


@GUARANTEES.add("every choice", when=lambda q: not chooses(q))
def every_choice(question: Learner) -> Fraction:
    """Any row of least training loss may be picked. A list has as many of them as it can hold."""

    def says(training: Training, x: int, _position: int) -> Prediction:
        labels, size = [question.rows[h][x] for h in question.best(training)], question.setting.size
        if size == 1:
            return [(1, set(labels))]
        return [(1, {y for y in labels if len(labels) - labels.count(y) < min(size, len(labels))})]

    return question.replay(question.n, says)
