"""Listing the cases of a size, some subsets of the points at a time."""

from collections.abc import Iterator
from itertools import chain, combinations, combinations_with_replacement, islice
from math import comb
from typing import NamedTuple

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.synthesis.cases import CELLS_PER_SLOT, Cases, Trainings, by_first_appearance
from oigsat.support.arrays import Ints, code_type, lexicographic_keys
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import PIECE, distinct, lengths, opens, owners


def sample_count(hypotheses: HypothesisClass, n: int, repeats: bool) -> int:
    return comb(len(hypotheses.points) + (n - 1) * repeats, n)


def require_enumerable(hypotheses: HypothesisClass, n: int, repeats: bool = False) -> None:
    if n > (points := len(hypotheses.points)) and not repeats:
        raise InputError(
            f"-n {n} exceeds the class's {points} points, and samples are subsets without --repeats"
        )
    cells = sample_count(hypotheses, n - 1, repeats) * len(hypotheses) * max(n - 1, 1)
    cells += sample_count(hypotheses, n, repeats) * n * CELLS_PER_SLOT
    require_within("max_graph_size", cells, f"the set of all samples of {n} points")


class _Batch(NamedTuple):
    """Some training sets, with the ``subset`` of each; and the points and tests of each subset."""

    trainings: Trainings
    subset: Ints
    seen: Ints
    tests: Ints

    @property
    def samples(self) -> Ints:
        """For each test of each subset."""
        seen = self.seen.repeat(self.tests.shape[1], axis=0)
        return np.sort(np.hstack((seen, self.tests.reshape(-1, 1))))

    def slots(self, hypotheses: HypothesisClass) -> Ints:
        """Rows for their training set, test, point, label, contest and truth."""
        members, group = self.trainings.members, owners(self.trainings.size)
        width, radix = self.tests.shape[1], len(hypotheses.labels)
        labels = hypotheses.columns[self.tests[self.subset[group]], members[:, None]]
        first = distinct(((group[:, None] * width + np.arange(width)) * radix + labels).ravel())[0]
        member, test = np.divmod(first, width)
        group = group[member]
        new_edge = opens(group * width + test)
        test += self.subset[group] * width
        contested = ~(new_edge[1:] & new_edge[:-1])
        point, label = self.tests.ravel()[test], labels.ravel()[first]
        return np.array((group, test, point, label, contested, members[member]), np.int32)


def _batches(
    hypotheses: HypothesisClass, n: int, repeats: bool, lone: bool, deadline: Deadline
) -> Iterator[_Batch]:
    columns, count = hypotheses.columns, len(hypotheses.points)
    subsets = (combinations_with_replacement if repeats else combinations)(range(count), n - 1)
    while batch := list(islice(subsets, max(PIECE // (len(hypotheses) * count), 1))):
        deadline.check()
        seen = np.fromiter(chain.from_iterable(batch), np.int32).reshape(len(batch), n - 1)
        subset, size, members = _alike(columns[seen.T], lone)
        # From here on, only the subsets that have such a training set.
        is_new = opens(subset)[:-1]
        seen, subset = seen[subset[is_new]], is_new.cumsum() - 1
        tests = np.tile(np.arange(count, dtype=np.int32), (len(seen), 1))
        if repeats:
            # Each copy of a point in the sample is held out in its turn.
            tests = np.sort(np.hstack((tests, seen)))
        else:
            tests[np.arange(len(seen))[:, None], seen] = -1
            tests = tests[tests >= 0].reshape(-1, count - n + 1)
        labels = columns[seen[subset], members[size.cumsum() - size, None]]
        trainings = Trainings(seen[subset], labels, size, members, np.zeros(len(members), np.uint8))
        yield _Batch(trainings, subset, seen, tests)


def build_cases(
    hypotheses: HypothesisClass,
    n: int,
    deadline: Deadline,
    repeats: bool = False,
    lone: bool = False,
    floor: int = 0,
) -> Cases:
    """Only with ``lone`` does it keep the training sets that just one hypothesis fits.

    With a ``floor`` it keeps only contested slots, of cases that have more than that many.
    """
    require_enumerable(hypotheses, n, repeats)
    batches = list(_batches(hypotheses, n, repeats, lone, deadline))
    samples, sample_of = by_first_appearance(np.concatenate([each.samples for each in batches]))

    def slots() -> Iterator[tuple[Ints, Ints]]:
        """Each batch's, numbered throughout; and a key for their cases."""
        trainings = tests = 0
        for batch in batches:
            deadline.check()
            found = batch.slots(hypotheses)
            found = found[:, found[4] > 0] if floor else found
            found[:2] += np.array([[trainings], [tests]], np.int32)
            yield found, sample_of[found[1]] * len(hypotheses) + found[5]
            trainings, tests = trainings + len(batch.subset), tests + batch.tests.size

    size = len(samples) * len(hypotheses) * bool(floor)
    require_within("max_graph_size", size, f"the set of all labelled samples of {n} points")
    counts = np.zeros(size, code_type(n + 1))
    for _, key in slots() if floor else ():
        np.add.at(counts, key, 1)
    kept, total = [], 0
    for found, key in slots():
        kept.append(found[:, counts[key] > floor] if floor else found)
        total += kept[-1].shape[1]
        require_within("max_graph_size", total * CELLS_PER_SLOT, "the set of all predictions")
    training, test, point, label, contested, truth = np.concatenate(kept, axis=1)
    first, case = distinct(sample_of[test] * len(hypotheses) + truth)
    parts = zip(*(each.trainings.arrays for each in batches), strict=True)
    by_slot = training, test, point, label, contested > 0, case
    by_case = sample_of[test[first]], truth[first], np.arange(len(first))
    every = Trainings(*map(np.concatenate, parts))
    return Cases(hypotheses, n, every, samples, *by_slot, *by_case, repeats, floor)


def _alike(labels: Ints, lone: bool) -> tuple[Ints, Ints, Ints]:
    """The sets of hypotheses that agree on a subset: its number, their size, and they.

    ``labels`` is indexed by a position in the subset, the subset and the hypothesis.
    """
    width, subsets, count = labels.shape
    keys = lexicographic_keys(labels.reshape(width, subsets * count)).reshape(subsets, count)
    order = keys.argsort(kind="stable")
    new = opens(keys[np.arange(subsets)[:, None], order].ravel())
    new[::count] = True
    start = new.nonzero()[0]
    size = lengths(start)
    kept = (size > 1) | lone
    return start[:-1][kept] // count, size[kept], order.ravel()[kept.repeat(size)]
