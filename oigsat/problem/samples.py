"""The cases of leave-one-out error: each labelled sample has a slot for each of its points."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations, groupby, islice, product
from itertools import combinations_with_replacement as multisets
from math import comb
from typing import NamedTuple

import numpy as np

from oigsat.errors import InputError
from oigsat.problem.cases import Cases, Key, Pools, Samples, Slots, Trainings
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Ints, code_type, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import capped_power, require_within
from oigsat.support.ragged import (
    PIECE,
    by_first_appearance,
    distinct,
    lengths,
    opens,
    owners,
    pieces,
)

# A slot takes about as much memory as this many cells of a graph.
_CELLS_PER_SLOT = 16


def sample_count(points: int, n: int, repeats: bool) -> int:
    return comb(points + n - 1 if repeats else points, n)


def training_rows(scoring: Scoring, n: int, repeats: bool, by_position: bool) -> int:
    """The rows of the class over all training sets, which is about the work of listing them."""
    points, labels = len(scoring.hypotheses.points), len(scoring.labels)
    count = sample_count(points, n - 1, repeats)
    if scoring.setting.agnostic and repeats and not by_position:
        count = sample_count(points * labels, n - 1, repeats)
    elif scoring.setting.agnostic:
        count *= capped_power(labels, n - 1)
    return count * len(scoring.hypotheses)


def require_enumerable(scoring: Scoring, n: int, repeats: bool, by_position: bool) -> None:
    points, rows = len(scoring.hypotheses.points), training_rows(scoring, n, repeats, by_position)
    if n > points and not repeats:
        raise InputError(
            f"-n {n} exceeds the class's {points} points, and samples are subsets without --repeats"
        )
    slots = sample_count(points, n, repeats) * n
    if scoring.setting.agnostic:
        tests = points + n - 1 if repeats else points - n + 1
        slots = rows // len(scoring.hypotheses) * tests * len(scoring.labels)
    cells = rows * max(n - 1, 1) + slots * _CELLS_PER_SLOT
    require_within("max_graph_size", cells, f"the set of all samples of {n} points")


class _Subsets(NamedTuple):
    """A row for each list of training points: they, its test points, and where each test stands."""

    seen: Ints
    tests: Ints
    positions: Ints

    @property
    def samples(self) -> Ints:
        """For each test of each subset."""
        seen = self.seen.repeat(self.tests.shape[1], axis=0)
        return _inserted(seen, self.tests.ravel(), self.positions.ravel())


class _Batch(NamedTuple):
    """Labelled training sets on some subsets, with the hypotheses that fit each, end to end."""

    subsets: _Subsets
    subset: Ints
    labels: Ints
    size: Ints
    fitting: Ints


def _inserted(rows: Ints, values: Ints, positions: Ints) -> Ints:
    """Each row with one more value, at its position."""
    is_new = np.arange(rows.shape[1] + 1) == positions[:, None]
    longer = np.empty(is_new.shape, rows.dtype)
    longer[is_new], longer[~is_new] = values, rows.ravel()
    return longer


def _every_subset(scoring: Scoring, n: int, repeats: bool) -> Iterator[_Subsets]:
    count = len(scoring.hypotheses.points)
    subsets = (multisets if repeats else combinations)(range(count), n - 1)
    while some := list(islice(subsets, max(PIECE // (len(scoring.hypotheses) * count), 1))):
        seen = np.fromiter(chain.from_iterable(some), np.int32).reshape(len(some), n - 1)
        tests = np.tile(np.arange(count, dtype=np.int32), (len(seen), 1))
        if repeats:
            # Each copy of a point in the sample is held out in its turn.
            tests = np.sort(np.hstack((tests, seen)))
            yield _Subsets(seen, tests, np.arange(count + n - 1) - tests)
        else:
            tests[np.arange(len(seen))[:, None], seen] = -1
            tests = tests[tests >= 0].reshape(-1, count - n + 1)
            yield _Subsets(seen, tests, tests - np.arange(count - n + 1))


def _realizable_batch(scoring: Scoring, subsets: _Subsets, lone: bool) -> _Batch:
    """Hypotheses that agree on a subset, and are defined there, make a training set."""
    labels = scoring.hypotheses.columns[subsets.seen.T]
    width, count, rows = labels.shape
    keys = lexicographic_keys(labels.reshape(width, count * rows)).reshape(count, rows)
    order = keys.argsort(kind="stable")
    is_new = opens(keys[np.arange(count)[:, None], order].ravel())
    is_new[::rows] = True
    start = is_new.nonzero()[0]
    size, subset = lengths(start), start[:-1] // rows
    own = labels[:, subset, order.ravel()[start[:-1]]].T
    kept = (size > 1) | lone
    if scoring.mark is not None:
        kept &= (own != scoring.mark).all(axis=1)
    # From here on, only the subsets that have such a training set.
    is_first = opens(subset[kept])[:-1]
    left = _Subsets(*(each[subset[kept][is_first]] for each in subsets))
    fitting = order.ravel()[kept.repeat(size)]
    return _Batch(left, is_first.cumsum() - 1, own[kept], size[kept], fitting)


def _realizable_slots(scoring: Scoring, batch: _Batch) -> Ints:
    """Rows for their training set, test, point, position, label, contest and truth."""
    hypotheses, (_, tests, positions) = scoring.hypotheses, batch.subsets
    group, width, radix = owners(batch.size), tests.shape[1], len(hypotheses.labels)
    labels = hypotheses.columns[tests[batch.subset[group]], batch.fitting[:, None]]
    first = distinct(((group[:, None] * width + np.arange(width)) * radix + labels).ravel())[0]
    if scoring.mark is not None:
        first = first[labels.ravel()[first] != scoring.mark]
    member, test = np.divmod(first, width)
    group = group[member]
    truths = lengths(opens(group * width + test).nonzero()[0])
    test += batch.subset[group] * width
    by_test = tests.ravel()[test], positions.ravel()[test]
    contested = (truths > scoring.list_size).repeat(truths)
    found = group, test, *by_test, labels.ravel()[first], contested, batch.fitting[member]
    return np.array(found, np.int32)


def _agnostic_batch(scoring: Scoring, subsets: _Subsets, by_position: bool) -> _Batch:
    """Unless ``by_position``, the labels on the copies of a point are in increasing order."""

    @cache
    def labellings(runs: Key) -> Ints:
        parts = product(*(multisets(scoring.labels.tolist(), run) for run in runs))
        return np.array([list(chain(*each)) for each in parts], scoring.hypotheses.columns.dtype)

    tables = []
    for seen in subsets.seen.tolist():
        runs = [1] * len(seen) if by_position else [len(list(run)) for _, run in groupby(seen)]
        tables.append(labellings(tuple(runs)))
    subset = owners(np.array(list(map(len, tables))))
    return _Batch(subsets, subset, np.concatenate(tables), np.zeros_like(subset), subset[:0])


def _agnostic_slots(scoring: Scoring, batch: _Batch, by_position: bool) -> Ints:
    """As ``_realizable_slots``, but the truths are numbered later."""
    (seen, tests, positions), count = batch.subsets, len(scoring.labels)
    group, test, index = np.indices((len(batch.subset), tests.shape[1], count)).reshape(3, -1)
    test += batch.subset[group] * tests.shape[1]
    point, position, label = tests.ravel()[test], positions.ravel()[test], scoring.labels[index]
    kept = np.ones(len(group), np.bool_)
    if not by_position:
        # The test counts among the copies of the point that have its label.
        points, labels = seen[batch.subset[group]], batch.labels[group]
        copy = position - (points < point[:, None]).sum(axis=1)
        is_copy = points == point[:, None]
        kept = copy <= (is_copy & (labels == label[:, None])).sum(axis=1)
        position = position + (is_copy & (labels < label[:, None])).sum(axis=1)
    contested = np.full(len(group), count > scoring.list_size)
    found = group, test, point, position, label, contested, np.zeros_like(group)
    return np.array(found, np.int32)[:, kept]


def _cases(
    scoring: Scoring,
    every: Iterable[_Subsets],
    deadline: Deadline,
    repeats: bool,
    by_position: bool,
    lone: bool,
    floor: int,
) -> Cases:
    agnostic, rows, batches = scoring.setting.agnostic, len(scoring.hypotheses), []
    for subsets in every:
        deadline.check()
        if agnostic:
            batches.append(_agnostic_batch(scoring, subsets, by_position))
        else:
            batches.append(_realizable_batch(scoring, subsets, lone))
    points, sample_of = by_first_appearance(np.concatenate([b.subsets.samples for b in batches]))

    def slots() -> Iterator[Ints]:
        """Each batch's, numbered throughout."""
        trainings = tests = 0
        for batch in batches:
            deadline.check()
            if agnostic:
                found = _agnostic_slots(scoring, batch, by_position)
            else:
                found = _realizable_slots(scoring, batch)
            found[:2] += np.array([[trainings], [tests]], np.int32)
            yield found
            trainings, tests = trainings + len(batch.subset), tests + batch.subsets.tests.size

    def contested_slots() -> Iterator[tuple[Ints, Ints]]:
        """Each with a key for its case."""
        for found in slots():
            found = found[:, found[5] > 0]
            yield found, sample_of[found[1]] * rows + found[6]

    def slots_above_floor() -> Iterator[Ints]:
        require_within("max_graph_size", len(points) * rows, "the set of all labelled samples")
        counts = np.zeros(len(points) * rows, code_type(points.shape[1] + 1))
        for _, key in contested_slots():
            np.add.at(counts, key, 1)
        return (found[:, counts[key] > floor] for found, key in contested_slots())

    kept, total = [], 0
    for found in slots_above_floor() if floor else slots():
        kept.append(found)
        total += found.shape[1]
        require_within("max_graph_size", total * _CELLS_PER_SLOT, "the set of all predictions")
    training, test, point, position, label, contested, truth = np.concatenate(kept, axis=1)
    trainings = Trainings(
        np.concatenate([batch.subsets.seen[batch.subset] for batch in batches]),
        np.concatenate([batch.labels for batch in batches]),
    )
    labellings = None
    if agnostic:
        labels = _inserted(trainings.labels[training], label, position)
        first, truth = distinct(lexicographic_keys(labels.T))
        labellings = labels[first].T
    first, case = distinct(sample_of[test] * (int(truth.max(initial=0)) + 1) + truth)
    samples = Samples(points, sample_of[test[first]], truth[first], labellings, repeats)

    weight, stake = np.ones(len(case), np.uint8), scoring.worst_cost(label)
    by_slot = training, test, point, position, label, weight, case, contested > 0, training, stake
    fitting = np.concatenate([batch.fitting for batch in batches])
    start = offsets(np.concatenate([batch.size for batch in batches]))
    pools = Pools(scoring.hypotheses.columns, start, fitting, np.zeros(len(fitting), np.int32))
    credit, number = _credits(scoring, samples, deadline), np.arange(len(first))
    return Cases(scoring, trainings, Slots(*by_slot), pools, credit, number, samples, floor)


def _credits(scoring: Scoring, samples: Samples, deadline: Deadline) -> Ints:
    """If agnostic, the least loss of a hypothesis on each case."""
    credit, columns = np.zeros(len(samples.truth), np.int64), scoring.hypotheses.columns
    if samples.labellings is not None:
        for piece in pieces(np.full(len(credit), len(samples.labellings) * columns.shape[1])):
            deadline.check()
            labels = samples.labellings.T[samples.truth[piece]]
            points = samples.points[samples.sample[piece]]
            credit[piece] = scoring.losses(columns, points, labels).min(axis=1)
    return credit


def all_cases(
    scoring: Scoring,
    n: int,
    deadline: Deadline,
    *,
    repeats: bool = False,
    by_position: bool = False,
    lone: bool = True,
    floor: int = 0,
) -> Cases:
    """Every labelled sample of n points in increasing order. Its pools are the rows that fit.

    ``by_position`` tells the copies of a point apart, which matters if they can differ in label.
    Without ``lone``, a realizable training set is left out if just one hypothesis fits it.
    With a ``floor``, only contested slots are made, of realizable cases with more than that many.
    """
    require_enumerable(scoring, n, repeats, by_position)
    subsets = _every_subset(scoring, n, repeats)
    return _cases(scoring, subsets, deadline, repeats, by_position, lone, floor)


def cases_on(scoring: Scoring, samples: Ints, deadline: Deadline) -> Cases:
    """Every labelling of these samples, a row each, with their points in the order given."""
    count, n = samples.shape
    labellings = capped_power(len(scoring.labels), n) if scoring.setting.agnostic else 1
    require_within("max_graph_size", count * labellings * n * n, "the set of all predictions")
    sample, position = np.indices((count, n)).reshape(2, -1)
    is_seen = np.arange(n) != position[:, None]
    seen = samples[sample][is_seen].reshape(len(sample), n - 1)
    whole = _Subsets(seen, samples.reshape(-1, 1), position[:, None])
    costs = np.full(len(seen), n * len(scoring.hypotheses))
    subsets = (_Subsets(*(each[piece] for each in whole)) for piece in pieces(costs))
    return _cases(scoring, subsets, deadline, repeats=True, by_position=True, lone=True, floor=0)
