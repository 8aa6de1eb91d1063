"""The risk of a learner that is handed over: an object, a function, or a regularizer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from oigsat.errors import InputError
from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import (
    Example,
    InOrder,
    Losses,
    Multiset,
    UpToTwoCopies,
    View,
    cases_of,
    draws_of,
)
from oigsat.questions.learners.base import Learner
from oigsat.questions.learners.oriented import GraphLearner
from oigsat.questions.learners.subjects import Answer, Asked, PsiTable, Regularized, Subject, asking
from oigsat.questions.risk.forms import forms_of_play, paid_in_play
from oigsat.questions.risk.learner import Lots, Lottery
from oigsat.questions.risk.question import Entrant, Found, Json, Question
from oigsat.questions.risk.subdivision import bounds_on_fixed
from oigsat.support.deadline import Deadline


class _Given(Entrant):
    """Its ``subject`` is replayed on one training set for each summary of its ``view``."""

    subject: Subject

    def view(self, question: Question) -> View:
        return Multiset(question.scoring)

    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        tasks = question.tasks
        for draws in question.draws(sizes, self.view(question), deadline):
            cases = cases_of(draws, deadline)
            paid, unit, is_numerical = paid_in_play(self.subject, cases, deadline)
            if question.above is not None and self.subject.is_randomized:
                raise InputError(
                    f"--above needs whole predictors, and {self.name} draws each label by itself"
                )
            slots, errors = cases.slots, np.zeros(len(draws.task), object)
            pairs = draws.training * len(tasks) + draws.task
            pair = pairs.searchsorted(slots.training * len(tasks) + slots.case)
            np.add.at(errors, pair, paid * (slots.weight // draws.chance[pair]).astype(object))
            scores = question.scores(
                errors if unit == 1 else errors * Fraction(1, unit), draws.task
            )
            found = question.of_fixed_learner(draws.m, "every training set", draws.by_task(scores))
            assert found.lower is not None
            side = replace(found.lower, is_numerical=is_numerical)
            yield Found(draws.m, side, side)

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        draws = draws_of(question.tasks, m, self.view(question), deadline)
        return bounds_on_fixed(question, m, forms_of_play(draws, self.subject, deadline), deadline)


class GivenLearner(_Given):
    """An agnostic learner that is told where the test point stands gets each place alike."""

    def __init__(
        self, name: str, learner: object, question: Question, every_order: bool | None
    ) -> None:
        scoring = question.scoring
        self.name, self._ask = name, asking(learner, scoring)
        self._is_placed = isinstance(learner, Learner) and learner._by_position
        # Only a user's function can tell the orders of a training set apart.
        is_function = not isinstance(learner, Learner)
        self._in_order = self._is_placed or (is_function if every_order is None else every_order)
        self.is_consistent = isinstance(learner, GraphLearner) and not learner.agnostic
        self._answers: dict[tuple[tuple[Example, ...], int], Answer] = {}
        self._is_recorded, self._scoring = question.is_certified, scoring
        self.subject = Asked(self._answer, recorded=False)

    def view(self, question: Question) -> View:
        if self._in_order:
            return InOrder(question.scoring)
        if self.is_consistent and not (question.is_any or question.is_certified):
            return UpToTwoCopies(question.scoring)
        return Multiset(question.scoring)

    def _answer(self, train: list[Example], at: int, _position: int) -> Answer:
        if not self._in_order:
            train = sorted(train)
        if self.is_consistent:
            train = [
                each
                for i, each in enumerate(train)
                if i < 2 or each != train[i - 2] or self._is_recorded
            ]
        if (known := self._answers.get((tuple(train), at))) is not None:
            return known
        places = range(len(train) + 1) if self._is_placed else [len(train)]
        answer: dict[int, Any] = {}
        for place in places:
            for label, chance in self._ask(train, at, place).items():
                answer[label] = answer.get(label, 0) + chance / len(places)
        if self._is_recorded and any(isinstance(chance, float) for chance in answer.values()):
            raise InputError("a certificate needs exact probabilities, and these are floats")
        if self._is_recorded or self.is_consistent:
            self._answers[tuple(train), at] = answer
        return answer

    def to_json(self, m: int) -> Json:
        view = InOrder(self._scoring) if self._in_order else Multiset(self._scoring)
        lots: Lots = {
            (*view.key(train), at): _lists(answer)
            for (train, at), answer in self._answers.items()
            if len(train) == m
        }
        return {"learner": "given", "rule": Lottery(view, lots).to_json()}


def _lists(answer: Answer) -> tuple[list[list[int]], list[int]]:
    """Lay the chances end to end. Each list is those that a comb of teeth 1 apart falls on."""
    unit = lcm(*(Fraction(chance).denominator for chance in answer.values()))
    ends = np.cumsum([0, *(int(chance * unit) for chance in answer.values())], dtype=object)
    shifts = sorted({end % unit for end in ends})
    teeth = (np.diff((ends - shift - 1) // unit) for shift in shifts)
    lists = [[label for label, hit in zip(answer, own, strict=True) if hit] for own in teeth]
    return lists, np.diff(np.array([*shifts, unit], object)).tolist()


class GivenPsi(_Given):
    """If ``soft``, ψ is added to the mean training loss; otherwise it only breaks its ties."""

    def __init__(self, name: str, table: PsiTable, scoring: Scoring, soft: bool) -> None:
        self.name, self.subject = name, Regularized(table, scoring, soft)
        self._has_other_rows = len(table.rows) > len(scoring.hypotheses)

    def view(self, question: Question) -> View:
        if question.is_any or self._has_other_rows:
            return Multiset(question.scoring)
        return Losses(question.scoring)

    def to_json(self, m: int) -> Json:
        return {"learner": "given", "rule": self.subject.to_json(m + 1)}
