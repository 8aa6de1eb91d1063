"""Everything that one learner must serve at once.

A *decision* is a labelled training set with a test point. A *slot* is a decision with a true label
and a weight. A *case* is a set of slots with a credit, and its *load* is the weighted cost of the
predictions at its slots, less that credit. The learner is judged by the largest load.

The slots of one decision form an *edge*. Hypotheses compete for the prediction at a slot: they are
its *pool*, and the most that they can cost there is its *stake*.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.model.constraints import Groups
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Bools, Ints, offsets
from oigsat.support.ragged import lengths, opens, places_in, stable_order

Key = tuple[int, ...]
# A sample with its labels if agnostic, and otherwise with the first hypothesis that gives them.
CaseName = tuple[Key, int | Key]


class Trainings(NamedTuple):
    """A row of points and a row of labels for each."""

    points: Ints
    labels: Ints


class Slots(NamedTuple):
    """An entry for each slot, in the order of their training set, test and label."""

    training: Ints
    # A point that the sample repeats has a test for each copy.
    test: Ints
    point: Ints
    # The place of the test point in its sample.
    position: Ints
    label: Ints
    weight: Ints
    case: Ints
    # Whether its decision has more possible truths than a prediction has labels.
    contested: Bools
    pool: Ints
    stake: Ints


class Pools(NamedTuple):
    """Pool ``i`` is ``members[start[i] : start[i + 1]]``, each with its training loss.

    Member h predicts ``says[x, h]`` at the point x, or ``by_position`` at the position x.
    """

    says: Ints
    start: Ints
    members: Ints
    loss: Ints
    # How far the loss of a member may be above the least that could win.
    depth: int = 0
    # Whether each edge has a pool, and not each training set.
    by_edge: bool = False
    by_position: bool = False
    # Whether the members are labels, which predict themselves.
    of_labels: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """The labelled samples that cases stand for, by the ``number`` of the case."""

    points: Ints
    sample: Ints
    # If agnostic, a column of ``labellings``; otherwise a hypothesis.
    truth: Ints
    labellings: Ints | None
    repeats: bool


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    scoring: Scoring
    trainings: Trainings
    slots: Slots
    pools: Pools
    # By case: its credit, and its number before any were left out.
    credit: Ints
    number: Ints
    samples: Samples
    # Cases whose load cannot exceed this were never made.
    floor: int = 0
    # Whether no other case has been left out.
    whole: bool = True
    # What has been worked out from these cases, for those who will want it again.
    derived: dict[object, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.number)

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.scoring.hypotheses

    @property
    def n(self) -> int:
        """The size of a training set with its test point."""
        return int(self.trainings.points.shape[1]) + 1

    @property
    def slot_count(self) -> int:
        return len(self.slots.case)

    @cached_property
    def edge_start(self) -> Ints:
        """Where the slots of each edge begin; then the end."""
        return (opens(self.slots.training) | opens(self.slots.test)).nonzero()[0]

    @cached_property
    def training_start(self) -> Ints:
        return opens(self.slots.training).nonzero()[0]

    @property
    def place(self) -> Ints:
        """By slot, its row of ``pools.says``."""
        return self.slots.position if self.pools.by_position else self.slots.point

    @cached_property
    def pool_size(self) -> Ints:
        return lengths(self.pools.start)

    def loads(self, paid: Ints | Bools) -> Ints:
        """By case, if each slot costs this much."""
        weighted = paid * self.slots.weight.astype(self.credit.dtype)
        totals = np.zeros(len(self), weighted.dtype)
        np.add.at(totals, self.slots.case, weighted)
        return np.asarray(totals - self.credit)

    @cached_property
    def slots_by_case(self) -> Groups:
        sizes = np.bincount(self.slots.case, minlength=len(self))
        return Groups(offsets(sizes), stable_order(self.slots.case))

    @cached_property
    def worst_loads(self) -> Ints:
        return self.loads(self.slots.stake)

    def among(self, rows: Ints) -> "Cases":
        """With other rows to predict by, a column each. The truths and credits stay as they are."""
        return replace(self, pools=self.pools._replace(says=rows))

    def places(self, some: "Cases") -> Ints:
        """Where the cases of a part of these are."""
        return places_in(self.number, some.number)

    def only(self, kept: Bools) -> "Cases":
        return replace(self.with_slots(kept[self.slots.case]), whole=False)

    def binding(self, alpha: int) -> "Cases":
        """The cases whose load could exceed α."""
        return self.only(self.worst_loads > alpha)

    def with_slots(self, kept: Bools) -> "Cases":
        """Without the other slots, and without the cases that then have none."""
        if kept.all():
            return self
        places, is_left = kept.nonzero()[0], np.zeros(len(self), np.bool_)
        slots = Slots._make(each.take(places) for each in self.slots)
        is_left[slots.case] = True
        slots = slots._replace(case=(is_left.cumsum(dtype=np.int32) - 1)[slots.case])
        return replace(self, slots=slots, credit=self.credit[is_left], number=self.number[is_left])

    @cached_property
    def contested(self) -> "Cases":
        """Without the decisions at which one prediction covers every possible truth."""
        return self.with_slots(self.slots.contested)

    @property
    def sample(self) -> Ints:
        """By case, the number of its sample."""
        return np.asarray(self.samples.sample[self.number])

    @property
    def truth(self) -> Ints:
        return np.asarray(self.samples.truth[self.number])

    def labelled(self) -> tuple[Ints, Ints]:
        """A row of points and a row of labels for each case."""
        points = self.samples.points[self.sample]
        if self.samples.labellings is None:
            return points, self.hypotheses.columns[points, self.truth[:, None]]
        return points, self.samples.labellings.T[self.truth]

    def names(self) -> list[CaseName]:
        points, labels = self.labelled()
        is_agnostic = self.scoring.setting.agnostic
        truths = map(tuple, labels.tolist()) if is_agnostic else self.truth.tolist()
        return list(zip(map(tuple, points.tolist()), truths, strict=True))

    def named(self, names: Iterable[CaseName]) -> "Cases":
        wanted = set(names)
        return self.only(np.array([name in wanted for name in self.names()], np.bool_))
