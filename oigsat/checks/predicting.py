"""What a prediction from a training set costs, and the learner that minimizes loss + psi."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .graphs import Class, Labels, Setting
from .shapes import Json, indices, listed, positive, require
from .work import spend


class Training(NamedTuple):
    """Labelled points, perhaps repeated. Unless agnostic, also the hypotheses that fit them."""

    points: Labels
    labels: Labels
    fit: list[int]


# Sets of labels, each with its share. A set is a list; or, for one label, those that tie.
Prediction = list[tuple[int, set[int]]]


class Predicting:
    """What a prediction costs. Losses are counted in steps."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        self.hypotheses, self.rows = hypotheses, hypotheses.rows
        self.setting = setting = Setting.of(hypotheses, question)
        self.one_pick = setting.size == 1 and setting.mark is None
        # Whether the hypotheses of least training loss are those that fit.
        self.fit_is_best = not (setting.agnostic or setting.loss)
        self.is_plain = self.one_pick and self.fit_is_best

    def loss(self, said: int, truth: int) -> int:
        return self.setting.loss[said][truth] if self.setting.loss else int(said != truth)

    def cost(self, said: set[int], truth: int) -> int:
        """A list is right if it has the truth. Of labels that tie, the worst is paid for."""
        if self.setting.size > 1:
            return int(truth not in said)
        return max([self.loss(label, truth) for label in said], default=1)

    def losses(self, points: Labels, labels: Labels, rows: list[Labels]) -> list[int]:
        """The total loss of each row. An undefined cell is a mistake."""
        spend(len(rows) * len(self.hypotheses.points), briefly=True)
        pairs = list(zip(points, labels, strict=True))
        return [sum([self.loss(row[x], y) for x, y in pairs]) for row in rows]

    def credit(self, sample: Labels, labels: Labels) -> int:
        return min(self.losses(sample, labels, self.rows)) if self.setting.agnostic else 0

    def by_scores(self, scored: Iterable[tuple[Any, int]]) -> set[int]:
        """A label's score is the least of the rows that give it. The least scores are predicted.

        A label is in a list if fewer other labels than the list holds score as low.
        """
        least = {y: score for score, y in sorted(scored, reverse=True) if y != self.setting.mark}
        scores, size = sorted(least.values()), self.setting.size
        if size == 1:
            return {y for y, score in least.items() if score == scores[0]}
        return {y for y, score in least.items() if len(scores) <= size or score < scores[size]}


class Regularizer:
    """A label's score is the least mean training loss plus psi of the rows that give it."""

    def __init__(self, on: Predicting, rows: list[Labels], denominator: Any, table: Any) -> None:
        self.on, self.rows, self.psi = on, rows, dict[Labels, list[int]]()
        self.unit, points = positive(denominator, "the denominator"), len(on.hypotheses.points)
        for entry in listed(table, "the table"):
            require(len(listed(entry, "an entry")) == 2, "an entry has the wrong length")
            self.psi[tuple(indices(entry[0], "a key", points))] = indices(entry[1], "psi", 10**4000)
        self.is_local = () not in self.psi
        keys = [(x,) for x in range(points)] if self.is_local else [()]
        whole = len(table) == len(keys) and all(len(self.psi.get(k, ())) == len(rows) for k in keys)
        require(whole, "psi does not have one value for each hypothesis under each key")
        self.largest = max(map(max, self.psi.values()))
        self.losses = lru_cache(1)(partial(on.losses, rows=rows))

    def only_breaks_ties(self, size: int) -> bool:
        """If psi stays below the loss of one mistake, no row that errs beats the truth."""
        return self.on.fit_is_best and self.largest * size < self.unit

    def says(self, training: Training, x: int, _position: int) -> Prediction:
        psi, size = self.psi[(x,) if self.is_local else ()], max(len(training.points), 1)
        losses: Iterable[tuple[int, int]] = dict.fromkeys(training.fit, 0).items()
        if not (training.fit and self.only_breaks_ties(size)):
            losses = enumerate(self.losses(training.points, training.labels))
        over, under = self.on.setting.step.as_integer_ratio()
        totals = ((loss * over * self.unit + psi[h] * size * under, h) for h, loss in losses)
        return [(1, self.on.by_scores((total, self.rows[h][x]) for total, h in totals))]
