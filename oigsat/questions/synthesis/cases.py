"""Everything that one learner must serve at once: all samples of n points.

A *case* is a sample with a realizable labelling. A *slot* is a case with one point held out: a
training set, a test point and the right label. The *options* of a training set are the hypotheses
that fit it, until they are ``widened``. ``enumeration`` makes the cases.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.questions.synthesis.kind import Key, Kind
from oigsat.support.arrays import Bools, Ints, code_type, lexicographic_keys, offsets
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, opens, pieces

# A sample, and the first hypothesis that labels it as the case does.
CaseName = tuple[Key, int]

# A slot takes about as much memory as this many cells of a graph.
CELLS_PER_SLOT = 16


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
    """A row of points and labels for each, and their options end to end, each with its mistakes."""

    points: Ints
    labels: Ints
    size: Ints
    members: Ints
    loss: Ints

    @property
    def arrays(self) -> tuple[Ints, ...]:
        return self.points, self.labels, self.size, self.members, self.loss

    @cached_property
    def start(self) -> Ints:
        return offsets(self.size)

    def __getitem__(self, index: int) -> Training:
        points, labels = self.points[index].tolist(), self.labels[index].tolist()
        fitting = self.members[self.start[index] : self.start[index + 1]]
        return Training(tuple(points), tuple(labels), fitting)


class Options(NamedTuple):
    """For kernels: the class; then by slot; then as ``Trainings`` has them."""

    columns: Ints
    training: Ints
    point: Ints
    label: Ints
    start: Ints
    members: Ints
    loss: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Slots in the order of their training set, test point and label; and the cases they serve."""

    hypotheses: HypothesisClass
    n: int
    trainings: Trainings
    # A row of points for each.
    samples: Ints
    # By slot. A slot is contested if a fitting hypothesis gets it wrong. Those of an edge have one
    # test; a point that the sample repeats has a test for each copy.
    training: Ints
    test: Ints
    point: Ints
    label: Ints
    contested: Bools
    case: Ints
    # By case.
    sample: Ints
    truth: Ints
    # Its number before any were left out.
    number: Ints
    repeats: bool
    # Cases that can get at most this many mistakes were never made.
    floor: int
    # Whether no other case of this size has been left out.
    whole: bool = True
    # The most training mistakes that an option has.
    depth: int = 0
    _widened: dict[int, "Cases"] = field(default_factory=dict, init=False)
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
        return new_training.nonzero()[0], (new_training | opens(self.test)).nonzero()[0]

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
                rows, numbers = by_first_appearance(rows)
            self._keys[kind] = list(map(tuple, rows.tolist())), numbers
        return self._keys[kind]

    def for_kind(self, kind: Kind) -> "Cases":
        """Only a learner that may pick an inconsistent hypothesis can miss an uncontested slot."""
        return self._contested if kind.must_fit else self

    @cached_property
    def _contested(self) -> "Cases":
        return self._with_slots(self.contested)

    @property
    def copies(self) -> Ints:
        """By slot, which copy of its point it holds out, from 0."""
        start = (opens(self.training) | opens(self.point))[:-1]
        copies: Ints = self.test - self.test[start][start.cumsum() - 1]
        return copies

    @cached_property
    def options(self) -> Options:
        own, arrays = self.trainings, (self.training, self.point, self.label)
        training, point, label = (each.astype(np.int32) for each in arrays)
        columns, loss = self.hypotheses.columns, own.loss.astype(np.int16)
        return Options(columns, training, point, label, own.start, own.members, loss)

    @cached_property
    def option_count(self) -> int:
        """Over all slots."""
        return int(self.trainings.size[self.training].sum())

    def places(self, some: "Cases") -> Ints:
        """Where the cases of a part of these are."""
        return self.number.searchsorted(some.number)

    def widened(self, depth: int) -> "Cases":
        """With the options that err at most that often, and the slots on which any of them errs."""
        if not (depth := min(depth, self.n - 1)):
            return self._contested
        if depth not in self._widened:
            self._widened[depth] = self._widen(depth)
        return self._widened[depth]

    def _widen(self, depth: int) -> "Cases":
        columns, old, start = self.hypotheses.columns, self.trainings, self.starts(by_point=False)
        used, slots = self.training[start[:-1]], start[1:] - start[:-1]
        cells = (len(used) * self.n + len(self.case)) * columns.shape[1]
        require_within("max_graph_size", cells, "the table of every hypothesis's training loss")
        size, contested = np.zeros_like(old.size), np.empty(len(self.case), np.bool_)
        members, losses = [old.members[:0]], [np.empty(0, code_type(self.n))]
        for piece in pieces(columns.shape[1] * (slots + self.n)):
            wrong = columns[old.points[used[piece]]] != old.labels[used[piece], :, None]
            loss = wrong.sum(axis=1, dtype=losses[0].dtype)
            near, own = loss <= depth, slice(start[piece.start], start[piece.stop])
            errs = columns[self.point[own]] != self.label[own, None]
            contested[own] = (errs & near.repeat(slots[piece], axis=0)).any(axis=1)
            size[used[piece]] = near.sum(axis=1)
            members.append(near.nonzero()[1])
            losses.append(loss[near])
        new = Trainings(old.points, old.labels, size, *map(np.concatenate, (members, losses)))
        return replace(self._with_slots(contested), trainings=new, depth=depth)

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
            test=self.test[kept],
            point=self.point[kept],
            label=self.label[kept],
            contested=self.contested[kept],
            case=(cases.cumsum() - 1)[case],
            sample=self.sample[cases],
            truth=self.truth[cases],
            number=self.number[cases],
        )


def by_first_appearance(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, and the number of each row among them."""
    if not len(rows):
        return rows, np.empty(0, np.int64)
    first, numbers = distinct(lexicographic_keys(rows.T))
    order = first.argsort()
    return rows[first[order]], order.argsort()[numbers]
