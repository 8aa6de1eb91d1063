"""Learners that pick a whole predictor from the training set, and what each pick scores."""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from oigsat.model.game import Game
from oigsat.problem.cases import Pools
from oigsat.problem.tasks import Draws
from oigsat.questions.risk.question import Question
from oigsat.support.arrays import Ints, Wholes, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import by_first_appearance, lengths, owners, ranges

_WHAT = "the table of the learner's options"


class Picks(NamedTuple):
    """The options of training set i are ``start[i] : start[i + 1]``. Each is a row of members."""

    start: Ints
    picked: Ints
    # What each member predicts, a column each.
    says: Ints

    @classmethod
    def first(cls, pools: Pools, size: int) -> "Picks":
        """The first members of each pool. A short pool repeats its last."""
        places = np.minimum(pools.start[:-1, None] + np.arange(size), pools.start[1:, None] - 1)
        return cls(np.arange(len(pools.start)), pools.members[places], pools.says)

    @classmethod
    def every(cls, pools: Pools, size: int) -> "Picks":
        """Each set of that many members of each pool."""
        if size == 1:
            return cls(pools.start, pools.members[:, None], pools.says)
        sizes = lengths(pools.start).tolist()
        counts = [max(comb(count, size), 1) for count in sizes]
        require_within("max_graph_size", 8 * size * sum(counts), _WHAT)
        subsets = {
            count: np.array(list(combinations(range(count), size)) or [np.arange(size) % count])
            for count in set(sizes)
        }
        places = np.concatenate([subsets[count] for count in sizes])
        places += pools.start[:-1].repeat(counts)[:, None]
        return cls(offsets(np.array(counts)), pools.members[places], pools.says)

    @classmethod
    def free(cls, says: Ints, trainings: int, size: int) -> "Picks":
        """Any of these columns, whatever the training set."""
        count = says.shape[1]
        require_within("max_graph_size", 8 * trainings * count, _WHAT)
        members = np.tile(np.arange(count), trainings)
        start = np.arange(trainings + 1) * count
        return cls.every(Pools(says, start, members, np.zeros_like(members)), size)

    def scored(
        self, question: Question, draws: Draws, deadline: Deadline
    ) -> tuple[Ints, Ints, Wholes]:
        """For each pair of the draws with each option there: the pair, the option, its score."""
        counts = lengths(self.start)[draws.training]
        require_within("max_graph_size", 12 * int(counts.sum()), _WHAT)
        pair, option = owners(counts), ranges(self.start[draws.training], counts)
        distinct, number = by_first_appearance(self.picked)
        scores = question.scores(question.tasks.errors(distinct, self.says, deadline))
        return pair, option, scores[number[option], draws.task[pair]]

    def game(self, question: Question, draws: Draws, deadline: Deadline) -> Game:
        pair, option, score = self.scored(question, draws, deadline)
        pair, option, score = (each[score != 0] for each in (pair, option, score))
        cost = draws.chance[pair] * score.astype(draws.chance.dtype)
        return Game(self.start, draws.task[pair], option, cost, np.zeros(len(draws.tasks), object))
