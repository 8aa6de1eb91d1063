"""Easier questions, which bound every kind of learner from below where it is out of reach."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import Tasks
from oigsat.questions.risk.question import Question
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

# Each subclass has this many times the targets of the last.
_GROWTH = 1.4


def ever_more_targets(
    question: Question, targets: Ints, m: int, deadline: Deadline
) -> Iterator[tuple[Question, Fraction]]:
    """The question on classes of a few of the targets; each with its tasks' share of the prior.

    The tasks have one marginal. Those are taken first that m draws confuse at the most cost.
    """
    tasks, hypotheses = question.tasks, question.scoring.hypotheses
    labels = tasks.label.reshape(len(tasks), -1)
    points, weights = tasks.point[: labels.shape[1]], tasks.weight[: labels.shape[1]].tolist()
    chances = np.array([weight / tasks.total for weight in weights])
    confusion, taken, size = np.zeros(len(tasks)), [len(tasks) // 2], 1
    while size < len(tasks):
        size = min(int(size * _GROWTH) + 1, len(tasks))
        while len(taken) < size:
            deadline.check()
            apart = (labels != labels[taken[-1]]) @ chances
            confusion += apart * np.maximum(1 - apart, 0) ** m
            confusion[taken] = -np.inf
            taken.append(int(confusion.argmax()))
        some = replace(
            hypotheses, columns=hypotheses.columns[:, np.unique(targets[taken])], names={}
        )
        easier = Tasks.alike(Scoring(some, tasks.scoring.setting), points, weights, labels[taken])
        if tasks.prior is None:
            yield question.on(easier), Fraction(1)
        else:
            prior = tuple(tasks.prior[task] for task in taken)
            yield question.on(replace(easier, prior=prior)), Fraction(sum(prior), sum(tasks.prior))
