"""Everything that one learner must serve at once: all samples of n distinct points.

A *case* is a sample with a realizable labelling. A *slot* is a case with one point held out: a
training set, a test point and the right label. Training sets that only one hypothesis fits are
left out, because every kind of learner can answer with that hypothesis.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from math import comb

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.synthesis.kinds import PROPER, Key, Kind
from oigsat.support.arrays import Bools, Ints, lexicographic_keys
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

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
class Cases:
    """Slots in the order of their training set, test point and label; and the cases they serve."""

    hypotheses: HypothesisClass
    n: int
    trainings: list[Training]
    samples: list[Key]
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

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def slot_count(self) -> Ints:
        """The most mistakes that each case can get."""
        return np.bincount(self.case, minlength=len(self))

    def starts(self, by_point: bool) -> Ints:
        """Where the slots of each training set begin; or those of each edge. Then the end."""
        keys = self.training.astype(np.int64) * len(self.hypotheses.points)
        changes = np.diff(keys + self.point * by_point, prepend=-1)
        return np.append(np.flatnonzero(changes), len(keys))

    def runs(self, by_point: bool) -> Iterator[tuple[Training, int, slice]]:
        """Each training set, or each edge, with its first test point and its slots."""
        for first, end in pairwise(self.starts(by_point).tolist()):
            yield self.trainings[self.training[first]], int(self.point[first]), slice(first, end)

    def for_kind(self, kind: Kind) -> "Cases":
        """Only a learner that may pick an inconsistent hypothesis can miss an uncontested slot."""
        return self if kind is PROPER else self._contested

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
        samples = (self.samples[sample] for sample in self.sample.tolist())
        return list(zip(samples, self.truth.tolist(), strict=True))

    def _with_slots(self, kept: Bools) -> "Cases":
        cases, renumbered = np.unique(self.case[kept], return_inverse=True)
        return replace(
            self,
            training=self.training[kept],
            point=self.point[kept],
            label=self.label[kept],
            contested=self.contested[kept],
            case=renumbered,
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
    columns, every_point = hypotheses.columns, range(len(hypotheses.points))
    radix = len(hypotheses.labels)
    trainings: list[Training] = []
    samples: dict[Key, int] = {}
    parts, slots = [np.empty((5, 0), np.int32)], 0
    for points in combinations(every_point, n - 1):
        deadline.check()
        groups = _ambiguous(columns[list(points)])
        if not groups:
            continue
        tests = np.array([point for point in every_point if point not in points])
        joined = (tuple(sorted((*points, test))) for test in tests.tolist())
        sample_of = np.array([samples.setdefault(sample, len(samples)) for sample in joined])
        members = np.concatenate(groups)
        group_of = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        edges = group_of * len(tests) + np.arange(len(tests))[:, None]
        keys, first = np.unique(edges * radix + columns[tests[:, None], members], return_index=True)
        group, test = np.divmod(keys // radix, len(tests))
        slots += len(keys)
        require_within("max_graph_size", slots * _CELLS_PER_SLOT, "the set of all predictions")
        truth = members[first % len(members)]
        fields = (group + len(trainings), tests[test], keys % radix, sample_of[test], truth)
        parts.append(np.array(fields, np.int32))
        for fitting in groups:
            labels = tuple(columns[list(points), fitting[0]].tolist())
            trainings.append(Training(points, labels, fitting))
    training, point, label, sample, truth = np.concatenate(parts, axis=1)
    names, case = np.unique(sample.astype(np.int64) * len(hypotheses) + truth, return_inverse=True)
    contested = np.zeros(slots, np.bool_)
    same_edge = (np.diff(training) == 0) & (np.diff(point) == 0)
    contested[1:] |= same_edge
    contested[:-1] |= same_edge
    by_slot = (training, point, label, contested, case)
    return Cases(
        hypotheses, n, trainings, list(samples), *by_slot, *np.divmod(names, len(hypotheses))
    )


def _ambiguous(columns: Ints) -> list[Ints]:
    """The sets of two or more hypotheses that agree on these columns."""
    keys = lexicographic_keys(columns)
    order = np.argsort(keys, kind="stable")
    starts = np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys))
    return [order[starts[i] : starts[i + 1]].copy() for i in np.flatnonzero(np.diff(starts) > 1)]
