"""The cases of expected error: a task has a slot for each training set and each test example.

A *task* is a distribution on *examples*, which are labelled points. A learner's *view* of a
training set is all that its kind can make use of, so one training set stands for all that look
alike. Weights are whole numbers, over one denominator for all tasks.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import gcd, lcm
from operator import add
from typing import Any

import numpy as np

from oigsat.problem.cases import Cases, Key, Pools, Samples, Slots, Trainings
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Bools, Ints, Wholes, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import lengths, owners, pieces, ranges

Example = tuple[int, int]

# A slot, and a training set in a dictionary, take about as much memory as this many cells.
_CELLS_PER_SLOT, _CELLS_PER_TRAINING = 40, 100


def whole_type(largest: int) -> np.dtype[Any]:
    """Machine integers if they hold this with room to spare, and otherwise Python's."""
    return np.dtype(np.int64 if largest < 2**61 else object)


@dataclass(frozen=True, eq=False, repr=False)
class Tasks:
    """Task t has the examples ``start[t] : start[t + 1]``, whose weights add up to ``total``.

    With a ``prior`` their mean is asked for, and otherwise the worst.
    """

    scoring: Scoring
    start: Ints
    point: Ints
    label: Ints
    weight: Wholes
    total: int
    prior: tuple[int, ...] | None = None

    @classmethod
    def of(
        cls,
        scoring: Scoring,
        tasks: Sequence[Mapping[Example, int]],
        prior: tuple[int, ...] | None = None,
    ) -> "Tasks":
        """From positive weights, on any scale."""
        total = lcm(*(sum(task.values()) // gcd(*task.values()) for task in tasks))
        weights, examples = [], list[Example]()
        for task in tasks:
            own_total = sum(task.values())
            examples += (ordered := sorted(task))
            weights += [task[example] * total // own_total for example in ordered]
        start, (point, label) = offsets(np.array(list(map(len, tasks)))), np.array(examples).T
        weight = np.array(weights, whole_type(total * scoring.largest_loss))
        return cls(scoring, start, point, label, weight, total, prior)

    @classmethod
    def alike(cls, scoring: Scoring, points: Ints, weights: list[int], rows: Ints) -> "Tasks":
        """A task for each row of labels on these increasing points, all with one marginal."""
        start, total = np.arange(len(rows) + 1) * len(points), sum(weights)
        weight = np.tile(np.array(weights, whole_type(total * scoring.largest_loss)), len(rows))
        labels = rows.ravel().astype(np.int64)
        return cls(scoring, start, np.tile(points, len(rows)), labels, weight, total)

    def __len__(self) -> int:
        return len(self.start) - 1

    def __getitem__(self, task: int) -> dict[Example, int]:
        own = slice(self.start[task], self.start[task + 1])
        examples = zip(self.point[own].tolist(), self.label[own].tolist(), strict=True)
        return dict(zip(examples, self.weight[own].tolist(), strict=True))

    def to_json(self) -> list[list[list[int]]]:
        return [[[*example, w] for example, w in self[t].items()] for t in range(len(self))]

    def errors(self, picks: Ints, columns: Ints, deadline: Deadline) -> Wholes:
        """By pick and task, the weighted loss. A pick lists columns, and pays for its best."""
        require_within("max_graph_size", 4 * len(picks) * len(self), "the table of true errors")
        found = np.empty((len(picks), len(self)), self.weight.dtype)
        for piece in pieces(np.full(len(picks), len(self.point) * picks.shape[1])):
            deadline.check()
            said = columns.T[picks[piece]][:, :, self.point]
            paid = self.scoring.cost(said, self.label).min(axis=1) * self.weight
            found[piece] = np.add.reduceat(paid, self.start[:-1], axis=1)
        return found

    @cached_property
    def credit(self) -> Wholes:
        """By task, the weighted loss of the best hypothesis."""
        if not self.scoring.setting.agnostic:
            return np.zeros(len(self), self.weight.dtype)
        columns = self.scoring.hypotheses.columns
        everyone = np.arange(columns.shape[1])[:, None]
        return np.asarray(self.errors(everyone, columns, Deadline()).min(axis=0))

    def load_type(self, m: int) -> np.dtype[Any]:
        """What holds a loss on m + 1 draws."""
        return whole_type(self.total ** (m + 1) * max(self.scoring.largest_loss, 1))


class View(ABC):
    """A summary of a training set. From ``start``, it is joined with each example's ``trace``."""

    name: str
    start: Any = ()

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring

    def trace(self, example: Example) -> Hashable:
        return (example,)

    @abstractmethod
    def join(self, seen: Any, trace: Any) -> Hashable: ...

    def key(self, seen: Any) -> Key:
        """As a learner's table has it."""
        return tuple(chain(*seen))

    def key_of(self, examples: Iterable[Example]) -> Key:
        seen = self.start
        for example in examples:
            seen = self.join(seen, self.trace(example))
        return self.key(seen)


class InOrder(View):
    name = "sequence"

    def join(self, seen: Any, trace: Any) -> Hashable:
        return (*seen, *trace)


class Multiset(View):
    name = "multiset"

    def join(self, seen: Any, trace: Any) -> Hashable:
        return tuple(sorted(seen + trace))


class UpToTwoCopies(Multiset):
    """A third copy of a point does not change its realizable graph."""

    def join(self, seen: Any, trace: Any) -> Hashable:
        return tuple(seen) if seen.count(*trace) == 2 else super().join(seen, trace)


class Losses(View):
    """The training loss of each hypothesis."""

    name = "losses"

    def __init__(self, scoring: Scoring) -> None:
        super().__init__(scoring)
        self.start = (0,) * len(scoring.hypotheses)

    def trace(self, example: Example) -> Hashable:
        point, label = example
        said = self.scoring.hypotheses.columns[point]
        return tuple(self.scoring.cost(said, np.array(label)).tolist())

    def join(self, seen: Any, trace: Any) -> Hashable:
        return tuple(map(add, seen, trace))

    def key(self, seen: Any) -> Key:
        return tuple(seen)


class VersionSpace(View):
    """The hypotheses without a training loss, as bits."""

    name = "version space"

    def __init__(self, scoring: Scoring) -> None:
        super().__init__(scoring)
        self.start = (1 << len(scoring.hypotheses)) - 1

    def trace(self, example: Example) -> int:
        point, label = example
        fits = self.scoring.cost(self.scoring.hypotheses.columns[point], np.array(label)) == 0
        return int.from_bytes(np.packbits(fits, bitorder="little").tobytes(), "little")

    def join(self, seen: Any, trace: Any) -> Hashable:
        return int(seen & trace)

    def key(self, seen: Any) -> Key:
        return tuple(h for h in range(seen.bit_length()) if seen >> h & 1)


def for_least_loss(scoring: Scoring) -> View:
    """Enough for a learner that never prefers a hypothesis to one of less training loss."""
    return Losses(scoring) if scoring.setting.agnostic else VersionSpace(scoring)


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """The training sets of size m, one for each summary, and how each task leads to them.

    A *pair* is a training set with a task that can give it; they are in that order.
    """

    tasks: Tasks
    m: int
    view: View
    trainings: Trainings
    # The hypotheses of least loss on each training set.
    pools: Pools
    key: Callable[[int], Key]
    # By pair. A chance is over ``tasks.total ** m``.
    training: Ints
    task: Ints
    chance: Wholes

    def by_task(self, values: Wholes) -> Wholes:
        """The sum over each task's pairs of the chance times the value."""
        sums = np.zeros(len(self.tasks), object)
        np.add.at(sums, self.task, self.chance.astype(object) * values.astype(object))
        return sums


def draws_of(tasks: Tasks, m: int, view: View, deadline: Deadline) -> Draws:
    """The plain form: each task's summaries, one draw after the other."""
    sources = defaultdict[Hashable, list[tuple[int, int]]](list)
    witnesses: dict[Hashable, tuple[Example, ...]] = {}
    traces: dict[Example, Hashable] = {}
    pair_count, what = 0, f"the set of all training sets of size {m}"
    for task in range(len(tasks)):
        weights, example_of = Counter[Hashable](), {}
        for example, weight in tasks[task].items():
            if example not in traces:
                traces[example] = view.trace(example)
            weights[traces[example]] += weight
            example_of[traces[example]] = example
        reached: dict[Hashable, list[Any]] = {view.start: [1, ()]}
        for _ in range(m):
            before, reached = reached, {}
            for seen, (chance, examples) in before.items():
                deadline.check()
                for trace, weight in weights.items():
                    if (after := view.join(seen, trace)) not in reached:
                        reached[after] = [0, (*examples, example_of[trace])]
                    reached[after][0] += chance * weight
                # The other tasks are taken to have as many.
                expected = pair_count + len(reached) * (len(tasks) - task)
                require_within("max_graph_size", expected * (_CELLS_PER_TRAINING + 2 * m), what)
        pair_count += len(reached)
        for seen, (chance, examples) in reached.items():
            sources[seen].append((task, chance))
            witnesses.setdefault(seen, examples)
    summaries = list(sources)
    table = np.array([witnesses[seen] for seen in summaries], np.int32).reshape(len(sources), m, 2)
    trainings = Trainings(table[:, :, 0], table[:, :, 1])
    task_of, chances = zip(*chain(*sources.values()), strict=True)
    training = owners(np.array(list(map(len, sources.values()))))
    by_pair = training, np.array(task_of), np.array(chances, tasks.load_type(m))
    pools = _least_rows(tasks.scoring, trainings, deadline)
    return Draws(tasks, m, view, trainings, pools, lambda i: view.key(summaries[i]), *by_pair)


def _least_rows(scoring: Scoring, trainings: Trainings, deadline: Deadline) -> Pools:
    columns, (count, width) = scoring.hypotheses.columns, trainings.points.shape
    require_within("max_graph_size", count * columns.shape[1], "the table of training losses")
    sizes, members = [], []
    for piece in pieces(np.full(count, (width + 1) * columns.shape[1])):
        deadline.check()
        loss = scoring.losses(columns, trainings.points[piece], trainings.labels[piece])
        is_least = loss == loss.min(axis=1, keepdims=True)
        sizes.append(is_least.sum(axis=1))
        members.append(is_least.nonzero()[1])
    start = offsets(np.concatenate(sizes))
    return Pools(columns, start, np.concatenate(members), np.zeros(start[-1], np.int32))


def _contested(draws: Draws, points: Ints, deadline: Deadline) -> Bools:
    """By training set and each of these points: whether more labels fit than a prediction has."""
    scoring, pools = draws.tasks.scoring, draws.pools
    sizes, radix = lengths(pools.start), len(scoring.hypotheses.labels)
    require_within("max_graph_size", len(sizes) * len(points), "the set of all predictions")
    found = np.full((len(sizes), len(points)), len(scoring.labels) > scoring.list_size)
    rows = np.ascontiguousarray(pools.says[points].T)
    for piece in () if scoring.setting.agnostic else pieces(sizes * len(points)):
        deadline.check()
        said = rows[pools.members[pools.start[piece.start] : pools.start[piece.stop]]]
        if scoring.one_pick_answers_all:
            first = offsets(sizes[piece])[:-1]
            found[piece] = np.minimum.reduceat(said, first) < np.maximum.reduceat(said, first)
        else:
            decision = owners(sizes[piece])[:, None] * len(points) + np.arange(len(points))
            labels = np.unique((decision * radix + said)[said != scoring.mark])
            counts = np.bincount(labels // radix, minlength=found[piece].size)
            found[piece] = counts.reshape(-1, len(points)) > scoring.list_size
    return found


def cases_of(
    draws: Draws, deadline: Deadline, *, contested_only: bool = False, times: Ints | None = None
) -> Cases:
    """A case for each task, whose load is its risk in steps, over ``tasks.total ** (m + 1)``.

    With ``times``, each test point counts that often.
    """
    tasks, scoring = draws.tasks, draws.tasks.scoring
    dtype, tested = tasks.load_type(draws.m), np.arange(len(tasks.point))
    weight = tasks.weight.astype(dtype)
    if times is not None:
        tested, weight = np.flatnonzero(times[tasks.point]), weight.astype(object)
        weight, dtype = weight * times[tasks.point], np.dtype(object)
    start, points = tested.searchsorted(tasks.start), np.unique(tasks.point[tested])
    is_contested, place = _contested(draws, points, deadline), points.searchsorted(tasks.point)
    counts, kept = lengths(start)[draws.task], [np.empty((2, 0), np.int64)]
    most = (
        np.minimum(counts, is_contested.sum(axis=1)[draws.training]) if contested_only else counts
    )
    require_within(
        "max_graph_size", int(most.sum()) * _CELLS_PER_SLOT, "the set of all predictions"
    )
    for piece in pieces(counts):
        deadline.check()
        pair = owners(counts[piece]) + piece.start
        example = tested[ranges(start[draws.task[piece]], counts[piece])]
        if contested_only:
            is_kept = is_contested[draws.training[pair], place[example]]
            pair, example = pair[is_kept], example[is_kept]
        kept.append(np.array((pair, example)))
    pair, example = np.concatenate(kept, axis=1)
    key = draws.training[pair] * len(points) + place[example]
    order = (key * len(scoring.hypotheses.labels) + tasks.label[example]).argsort(kind="stable")
    pair, example = pair[order], example[order]
    training, point, label = draws.training[pair], tasks.point[example], tasks.label[example]
    slots = Slots(
        training=training,
        test=point,
        point=point,
        position=np.full(len(pair), draws.m, np.int32),
        label=label,
        weight=draws.chance.astype(dtype)[pair] * weight[example],
        case=draws.task[pair],
        contested=is_contested[training, place[example]],
        pool=training,
        stake=scoring.worst_cost(label),
    )
    credit, number = tasks.credit.astype(dtype) * tasks.total**draws.m, np.arange(len(tasks))
    # All tasks share one "sample": the points that are tested.
    samples = Samples(points[None], np.zeros_like(number), number, None, repeats=False)
    return Cases(scoring, draws.trainings, slots, draws.pools, credit, number, samples)


def slot_by_slot(cases: Cases) -> Cases:
    """Each slot as a case of its own, so that a replay tells what each prediction costs."""
    number = np.arange(cases.slot_count)
    slots = cases.slots._replace(case=number, weight=np.ones(len(number), np.uint8))
    return replace(cases, slots=slots, credit=np.zeros_like(number), number=number)
