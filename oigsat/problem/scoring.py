"""A class in a setting: which labels can be true, and what each prediction costs."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.graphs.loss import Costs
from oigsat.graphs.setting import PLAIN, Setting
from oigsat.support.arrays import Ints


@dataclass(frozen=True, eq=False, repr=False)
class Scoring:
    """Losses are counted in whole steps. Without a loss, a step is one mistake."""

    hypotheses: HypothesisClass
    setting: Setting = PLAIN

    @cached_property
    def mark(self) -> int | None:
        """The code of an undefined cell. It differs from every truth, so it is a mistake."""
        return self.setting.mark(self.hypotheses)

    @cached_property
    def costs(self) -> Costs | None:
        return self.setting.costs(self.hypotheses)

    @cached_property
    def labels(self) -> Ints:
        """The codes that can be true."""
        return np.flatnonzero(np.arange(len(self.hypotheses.labels)) != self.mark)

    @property
    def list_size(self) -> int:
        return self.setting.list_size

    @property
    def step(self) -> Fraction | int:
        return self.costs.step if self.costs else 1

    @property
    def largest_loss(self) -> int:
        return int(self.costs.steps.max()) if self.costs else 1

    @property
    def one_pick_answers_all(self) -> bool:
        """Whether the best hypothesis for a training set gives the prediction at every point."""
        return self.mark is None and self.list_size == 1

    @property
    def is_plain(self) -> bool:
        """Whether it is realizable, and one label is predicted, which is right or wrong."""
        return self.one_pick_answers_all and not (self.setting.agnostic or self.costs)

    def ceiling(self, n: int) -> Fraction:
        """The α that every learner meets on n points."""
        return Fraction(n * self.largest_loss * self.step)

    def cost(self, said: Ints, truth: Ints) -> Ints:
        """Of each prediction, for its truth."""
        if self.costs:
            return np.asarray(self.costs.steps[said, truth])
        return np.asarray(said != truth).view(np.uint8)

    def worst_cost(self, truth: Ints) -> Ints:
        """The most that any label costs."""
        if self.costs:
            return np.asarray(self.costs.steps.max(axis=0)[truth])
        return np.ones(len(truth), np.uint8)

    def losses(self, columns: Ints, points: Ints, labels: Ints) -> Ints:
        """For each row of labelled points, the total loss of each hypothesis in ``columns``."""
        costs = self.cost(columns[points], labels[:, :, None])
        return np.asarray(costs.sum(axis=1, dtype=np.int32))
