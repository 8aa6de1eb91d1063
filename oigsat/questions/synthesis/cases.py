"""Everything that one learner must serve at once: all samples of n distinct points.

A *case* is a sample with a realizable labelling. A *slot* is a case with one point held out: a
training set, a test point and the right label. Training sets that only one hypothesis fits are
left out, because every kind of learner can answer with that hypothesis.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, combinations, islice
from math import comb

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.synthesis.kind import Key, Kind
from oigsat.support.arrays import Bools, Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import PIECE, distinct, lengths, opens, owners

# A sample, and the first hypothesis that labels it as the case does.
CaseName = tuple[Key, int]

# A slot takes about as much memory as this many cells of a graph.
_CELLS_PER_SLOT = 16


@dataclass(frozen=True, eq=False)
class Training:
    """A labelled training set, and the hypotheses that fit it in increasing order."""

    points: Key
    labels: Key
    fitting: Ints

    @cached_property
    def members(self) -> frozenset[int]:
        return frozenset(self.fitting.tolist())


@dataclass(frozen=True, eq=False, repr=False)
class Trainings:
    """A row of points and labels for each, and the hypotheses that fit, end to end."""

    points: Ints
    labels: Ints
    size: Ints
    members: Ints

    @cached_property
    def start(self) -> Ints:
        return offsets(self.size)

    def __getitem__(self, index: int) -> Training:
        points, labels = self.points[index].tolist(), self.labels[index].tolist()
        fitting = self.members[self.start[index] : self.start[index + 1]]
        return Training(tuple(points), tuple(labels), fitting)


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Slots in the order of their training set, test point and label; and the cases they serve."""

    hypotheses: HypothesisClass
    n: int
    trainings: Trainings
    # A row of points for each.
    samples: Ints
    # By slot. A slot is contested if a fitting hypothesis gets it wrong.
    training: Ints
    point: Ints
    label: Ints
    contested: Bools
    case: Ints
    # By case.
    sample: Ints
    truth: Ints
    # Whether no case of this size has been left out.
    whole: bool = True
    _keys: dict[Kind, tuple[list[Key], Ints]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def slot_count(self) -> Ints:
        """The most mistakes that each case can get."""
        return np.bincount(self.case, minlength=len(self))

    def starts(self, by_point: bool) -> Ints:
        """Where the slots of each training set begin; or those of each edge. Then the end."""
        return self._starts[by_point]

    @cached_property
    def _starts(self) -> tuple[Ints, Ints]:
        new_training = opens(self.training)
        return new_training.nonzero()[0], (new_training | opens(self.point)).nonzero()[0]

    def keys(self, kind: Kind) -> tuple[list[Key], Ints]:
        """The keys of the kind's table, as they first appear; and the one for each choice."""
        if kind not in self._keys:
            first = self.starts(kind.sees_test_point)[:-1]
            training, point = self.training[first], self.point[first, None]
            if kind.by_sample:
                rows = self.samples[self.sample[self.case[first]]]
            else:
                known = [self.trainings.points[training], self.trainings.labels[training]]
                rows = np.hstack(known * kind.by_training + [point[:, : kind.sees_test_point]])
            numbers: Ints = np.arange(len(rows))
            if kind.ordered:
                rows, numbers = _by_first_appearance(rows)
            self._keys[kind] = list(map(tuple, rows.tolist())), numbers
        return self._keys[kind]

    def for_kind(self, kind: Kind) -> "Cases":
        """Only a learner that may pick an inconsistent hypothesis can miss an uncontested slot."""
        return self._contested if kind.must_fit else self

    @cached_property
    def _contested(self) -> "Cases":
        return self._with_slots(self.contested)

    def only(self, kept: Bools) -> "Cases":
        return replace(self._with_slots(kept[self.case]), whole=False)

    def binding(self, alpha: int) -> "Cases":
        """The cases that could get more than α mistakes."""
        return self.only(self.slot_count > alpha)

    def named(self, names: Iterable[CaseName]) -> "Cases":
        wanted = set(names)
        return self.only(np.array([name in wanted for name in self.names()], np.bool_))

    def names(self) -> list[CaseName]:
        samples = map(tuple, self.samples[self.sample].tolist())
        return list(zip(samples, self.truth.tolist(), strict=True))

    def _with_slots(self, kept: Bools) -> "Cases":
        case, cases = self.case[kept], np.zeros(len(self), np.bool_)
        cases[case] = True
        return replace(
            self,
            training=self.training[kept],
            point=self.point[kept],
            label=self.label[kept],
            contested=self.contested[kept],
            case=(cases.cumsum() - 1)[case],
            sample=self.sample[cases],
            truth=self.truth[cases],
        )


def require_enumerable(hypotheses: HypothesisClass, n: int) -> None:
    points = len(hypotheses.points)
    if n > points:
        raise InputError(f"-n {n} exceeds the class's {points} points, and samples are subsets")
    cells = comb(points, n - 1) * len(hypotheses) * n + comb(points, n) * n * _CELLS_PER_SLOT
    require_within("max_graph_size", cells, f"the set of all samples of {n} points")


def build_cases(hypotheses: HypothesisClass, n: int, deadline: Deadline) -> Cases:
    """Raises ``OutOfTime`` at the deadline."""
    require_enumerable(hypotheses, n)
    columns, radix = hypotheses.columns, len(hypotheses.labels)
    point_count, test_count = len(columns), len(columns) - n + 1
    subsets = combinations(range(point_count), n - 1)
    trainings, slots, samples = [], [], []
    training_count = slot_count = sample_count = 0
    while batch := list(islice(subsets, max(PIECE // (len(hypotheses) * point_count), 1))):
        deadline.check()
        seen = np.fromiter(chain.from_iterable(batch), np.int32).reshape(len(batch), n - 1)
        subset, size, members = _ambiguous(columns[seen.T])
        # From here on, only the subsets that have such a training set.
        is_new = opens(subset)[:-1]
        seen, subset = seen[subset[is_new]], is_new.cumsum() - 1
        unseen = np.ones((len(seen), point_count), np.bool_)
        unseen[np.arange(len(seen))[:, None], seen] = False
        tests = unseen.nonzero()[1].astype(np.int32).reshape(-1, test_count)
        joined = np.hstack((seen.repeat(test_count, axis=0), tests.reshape(-1, 1)))
        samples.append(np.sort(joined))

        group = owners(size)
        labels = columns[tests[subset[group]], members[:, None]]
        keys = ((group[:, None] * test_count + np.arange(test_count)) * radix + labels).ravel()
        first = distinct(keys)[0]
        slot_count += len(first)
        require_within("max_graph_size", slot_count * _CELLS_PER_SLOT, "the set of all predictions")
        member, test = np.divmod(first, test_count)
        group, label = group[member], labels.ravel()[first]
        place = subset[group] * test_count + test
        fields = (group + training_count, tests.ravel()[place], label, place + sample_count)
        slots.append(np.array((*fields, members[member]), np.int32))
        points = seen[subset]
        trainings.append(
            (points, columns[points, members[size.cumsum() - size, None]], size, members)
        )
        training_count, sample_count = training_count + len(size), sample_count + len(joined)
    training, point, label, place, truth = np.concatenate(slots, axis=1)
    rows, sample_at = _by_first_appearance(np.concatenate(samples))
    sample = sample_at[place]
    first, case = distinct(sample * len(hypotheses) + truth)
    new_edge = opens(training) | opens(point)
    by_slot = (training, point, label, ~(new_edge[1:] & new_edge[:-1]), case)
    every = Trainings(*map(np.concatenate, zip(*trainings, strict=True)))
    return Cases(hypotheses, n, every, rows, *by_slot, sample[first], truth[first])


def _ambiguous(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The sets of two or more hypotheses that agree on a subset: its number, their size, and they.

    ``labels`` is indexed by a position in the subset, the subset and the hypothesis.
    """
    width, subsets, count = labels.shape
    keys = lexicographic_keys(labels.reshape(width, subsets * count)).reshape(subsets, count)
    order = keys.argsort(kind="stable")
    new = opens(keys[np.arange(subsets)[:, None], order].ravel())
    new[::count] = True
    start = new.nonzero()[0]
    size = lengths(start)
    return start[:-1][size > 1] // count, size[size > 1], order.ravel()[~(new[1:] & new[:-1])]


def _by_first_appearance(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and the number of each row among them."""
    if not len(rows):
        return rows, np.empty(0, np.int64)
    first, numbers = distinct(lexicographic_keys(rows.T))
    order = first.argsort()
    return rows[first[order]], order.argsort()[numbers]
