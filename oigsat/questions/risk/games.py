"""The game of a randomized kind on some tasks, and the learner in a solution of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from oigsat.model.game import Game
from oigsat.problem.cases import Key
from oigsat.problem.choices import Choices, choices_of
from oigsat.problem.kind import Kind
from oigsat.problem.tasks import Draws, cases_of
from oigsat.questions.risk.learner import Lottery, lots_of
from oigsat.questions.risk.picks import Picks
from oigsat.questions.risk.question import Question
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import capped_power, require_within


class Posed(NamedTuple):
    """A game with a row for each task, and the way from shares of its options to a learner."""

    game: Game
    lottery: Callable[[Wholes], Lottery]


def choices_for(kind: Kind, draws: Draws, deadline: Deadline) -> Choices:
    is_settled_by_fit = kind.layout.sees_test_point
    cases = kind.posed(cases_of(draws, deadline, contested_only=is_settled_by_fit), deadline)
    return choices_of(kind.layout, cases, deadline)


def lottery_of(draws: Draws, choices: Choices, shares: Wholes) -> Lottery:
    cases, layout, key_of = choices.cases, choices.layout, cache(draws.key)
    first = layout.choice_start(cases)[:-1]
    trainings, points = cases.slots.training[first].tolist(), cases.slots.point[first]
    if not layout.sees_test_point:
        lots = lots_of(choices.start, choices.picked, shares, lambda i: key_of(trainings[i]))
        return Lottery(draws.view, lots, rows=[])

    def key(choice: int) -> Key:
        return *key_of(trainings[choice]), int(points[choice])

    labels = cases.pools.says[points[choices.choice, None], choices.picked]
    return Lottery(draws.view, lots_of(choices.start, labels, shares, key))


def _every_labelling(question: Question) -> Ints:
    """Of the points that the tasks have, a column each."""
    points, labels = np.unique(question.tasks.point), question.scoring.labels
    width = len(question.scoring.hypotheses.points)
    cells = 8 * width * capped_power(len(labels), len(points))
    require_within("max_graph_size", cells, "the set of all predictors, which --above needs,")
    columns = np.full((width, len(labels) ** len(points)), labels[0])
    columns[points] = np.array(list(product(labels.tolist(), repeat=len(points)))).T
    return columns


def posed(kind: Kind, question: Question, draws: Draws, deadline: Deadline) -> Posed:
    layout, scoring = kind.layout, question.scoring
    if layout.sees_test_point and question.above is None:
        choices = choices_for(kind, draws, deadline)
        number, game = choices.cases.number, choices.game
        credit = draws.tasks.credit.astype(object) * draws.tasks.total**draws.m
        credit[number] = game.credit.astype(object)
        game = replace(game, row=number[game.row], credit=credit)
        return Posed(game, partial(lottery_of, draws, choices))
    count, size, further = len(draws.pools.start) - 1, scoring.list_size, list[list[int]]()
    if layout.sees_test_point:
        picks = Picks.free(_every_labelling(question), count, size)
        further = picks.says.T.tolist()
    elif layout.is_free:
        picks = Picks.free(scoring.hypotheses.columns, count, size)
    else:
        picks = Picks.every(draws.pools, size)

    def lottery(shares: Wholes) -> Lottery:
        picked = picks.picked + len(scoring.hypotheses) if further else picks.picked
        occurs = {draws.key(training) for training in np.unique(draws.training).tolist()}
        lots = lots_of(picks.start, picked, shares, draws.key)
        return Lottery(draws.view, {key: lots[key] for key in sorted(occurs)}, further)

    return Posed(picks.game(question, draws, deadline), lottery)
