"""The fast path for realizable tasks with one marginal: a Markov chain on version spaces.

Every target that fits a training set gave it the same chance, so one chain serves all targets.
A space stays as it is with the weight of the points on which it agrees, its *mass*, and any other
step leads to a larger mass. So a space's chance is a sum of m-th powers of masses, and whatever is
linear in the chances follows the recurrence that has the masses as its roots.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oigsat.errors import LimitError
from oigsat.problem.cases import Key, Pools, Trainings
from oigsat.problem.tasks import Draws, Tasks, VersionSpace, whole_type
from oigsat.questions.risk.kernels import enter_spaces, narrow_spaces
from oigsat.support.arrays import Bools, Ints, Wholes, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.limits import require_within
from oigsat.support.notation import MAX_SAMPLE_SIZE
from oigsat.support.ragged import distinct, lengths, pieces

# The share of the time for finding the spaces. Using them takes longer.
_EXPLORING = 1 / 8
# The memory of a step of the chain, and of a member of a space, in cells.
_CELLS_PER_STEP, _CELLS_PER_MEMBER = 6, 20
_WHAT = "the set of version spaces, unless a --time-limit allows bounds,"


class Sums(NamedTuple):
    """A sparse matrix of whole numbers, none negative. Row i has ``start[i] : start[i + 1]``."""

    start: Ints
    column: Ints
    entry: Wholes
    # The largest sum of a row.
    reach: int

    @classmethod
    def of(cls, count: int, row: Ints, column: Ints, entry: Wholes) -> "Sums":
        order = row.argsort(kind="stable")
        start = offsets(np.bincount(row, minlength=count))
        reach = int(entry.max(initial=0)) * int(lengths(start).max(initial=0))
        return cls(start, column[order], entry[order].astype(whole_type(reach)), reach)

    def times(self, vector: Wholes) -> Wholes:
        """Exactly. Long numbers are cut into pieces that machine integers can add up."""
        room, bits = 62 - self.reach.bit_length(), int(vector.max(initial=0)).bit_length()
        if bits <= room:
            return self._product(vector.astype(np.int64))
        vector = vector.astype(object)
        if room < 8 or len(self.column) < 4 * len(vector):
            return self._product(vector)
        total = np.zeros(len(self.start) - 1, object)
        for shift in range(0, bits, room):
            piece = (vector >> shift & (1 << room) - 1).astype(np.int64)
            total += self._product(piece).astype(object) << shift
        return total

    def _product(self, vector: Wholes) -> Wholes:
        found, is_used = np.zeros(len(self.start) - 1, vector.dtype), lengths(self.start) > 0
        if is_used.any():
            terms = vector[self.column] * self.entry
            found[is_used] = np.add.reduceat(terms, self.start[:-1][is_used])
        return found


def has_one_chain(tasks: Tasks) -> bool:
    """Whether the tasks are realizable with one marginal, and only the truth has no loss."""
    costs, sizes = tasks.scoring.costs, lengths(tasks.start)
    if tasks.scoring.setting.agnostic or (sizes != sizes[0]).any():
        return False
    if costs and np.count_nonzero(costs.steps == 0) > len(costs.steps):
        return False
    tables = (each.reshape(len(tasks), -1) for each in (tasks.point, tasks.weight))
    return all((table == table[0]).all() for table in tables)


def _packed(rows: Bools) -> Ints:
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 32)))
    return np.packbits(padded, axis=1, bitorder="little").view("<u4")


def _unpacked(spaces: Ints) -> Bools:
    return np.unpackbits(spaces.view(np.uint8), axis=1, bitorder="little").view(np.bool_)


class _Examples(NamedTuple):
    """Those of any task. Of examples that the same hypotheses fit, one has the weight of all."""

    point: Ints
    label: Ints
    weight: Wholes
    fits: Ints

    @classmethod
    def of(cls, tasks: Tasks) -> "_Examples":
        hypotheses = tasks.scoring.hypotheses
        first = distinct(tasks.point * len(hypotheses.labels) + tasks.label)[0]
        require_within("max_graph_size", len(first) * len(hypotheses), _WHAT)
        point, label = tasks.point[first], tasks.label[first]
        fits = _packed(hypotheses.columns[point] == label[:, None])
        one, alike = distinct(lexicographic_keys(fits.T))
        weight = np.zeros(len(one), tasks.weight.dtype)
        np.add.at(weight, alike, tasks.weight[first])
        return cls(point[one], label[one], weight, fits[one])


def _targets(tasks: Tasks) -> Ints:
    """By task, the first hypothesis that gives its labels."""
    labels = tasks.label.reshape(len(tasks), -1)
    rows = tasks.scoring.hypotheses.columns[tasks.point[: labels.shape[1]]].T
    first = {row.tobytes(): h for h, row in reversed(list(enumerate(rows)))}
    return np.array([first[row.tobytes()] for row in labels.astype(rows.dtype)])


@dataclass(frozen=True, eq=False, repr=False)
class Chain:
    """The spaces that some number of draws reach. The first has all."""

    tasks: Tasks
    target: Ints
    spaces: Ints
    steps: Sums
    masses: list[int]
    # For each space, a training set that leads to it.
    trainings: Trainings
    draws_served: int
    # For listing the members of the spaces.
    deadline: Deadline

    @cached_property
    def pools(self) -> Pools:
        sizes, members = [], []
        for piece in pieces(np.full(len(self.spaces), 8 * self.spaces.shape[1])):
            self.deadline.check()
            space, member = _unpacked(self.spaces[piece]).nonzero()
            sizes.append(np.bincount(space))
            members.append(member)
        start, columns = offsets(np.concatenate(sizes)), self.tasks.scoring.hypotheses.columns
        return Pools(columns, start, np.concatenate(members), np.zeros(start[-1], np.int32))

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each space with each task whose target it holds."""
        found = [np.empty((2, 0), np.int64)]
        for piece in pieces(np.full(len(self.spaces), len(self.target) // 4 + 1)):
            self.deadline.check()
            space, task = _unpacked(self.spaces[piece])[:, self.target].nonzero()
            found.append(np.array((space + piece.start, task)))
        space, task = np.concatenate(found, axis=1)
        return space, task

    def served(self, sizes: Sequence[int]) -> list[int]:
        return [m for m in sizes if m <= self.draws_served]

    def chances(self, deadline: Deadline) -> Iterator[Wholes]:
        """Of each space, after 0, 1, 2 … draws."""
        chance: Wholes = (np.arange(len(self.spaces)) == 0).astype(np.int64)
        while True:
            yield chance
            deadline.check()
            chance = self.steps.times(chance)

    def curve(self, sums: Sums, sizes: Sequence[int], deadline: Deadline) -> dict[int, Wholes]:
        """The product of the matrix and the chances, for each size."""
        order, wanted, chances = len(self.masses), set(sizes), self.chances(deadline)
        recurs, values = max(sizes) > order, dict[int, Wholes]()
        for m in range(order if recurs else max(sizes) + 1):
            chance = next(chances)
            if recurs or m in wanted:
                values[m] = sums.times(chance).astype(object)
        factors = np.ones(1, object)
        for mass in self.masses if recurs else ():
            factors = np.append(0, factors) - mass * np.append(factors, 0)
        for m in range(order, max(sizes) + 1) if recurs else ():
            deadline.check()
            values[m] = -factors[:-1] @ np.array([values[m - order + i] for i in range(order)])
            if m - order not in wanted:
                del values[m - order]
        return {m: values[m] for m in sizes}

    def draws(self, sizes: Sequence[int], deadline: Deadline) -> Iterator[Draws]:
        """For each of these increasing sizes."""
        (space, task), pools, view = self.pairs, self.pools, VersionSpace(self.tasks.scoring)

        def key(number: int) -> Key:
            return tuple(pools.members[pools.start[number] : pools.start[number + 1]].tolist())

        for m, chance in zip(
            range(max(sizes, default=-1) + 1), self.chances(deadline), strict=False
        ):
            if m in sizes:
                occurs, chance = (chance > 0)[space], chance.astype(self.tasks.load_type(m))
                by_pair = space[occurs], task[occurs], chance[space[occurs]]
                yield Draws(self.tasks, m, view, self.trainings, pools, key, *by_pair)


def whole_chain(tasks: Tasks, draws: int, deadline: Deadline) -> Chain:
    """Under a time limit it may serve fewer draws: as many as there is room and some time for."""
    explorer = _Explorer(tasks, deadline.share(_EXPLORING))
    try:
        explorer.explore(draws)
    except (LimitError, OutOfTime):
        if deadline.remaining is None:
            raise
    return explorer.chain(deadline)


class _Explorer:
    """It finds the spaces breadth first."""

    def __init__(self, tasks: Tasks, deadline: Deadline) -> None:
        self._tasks, self._deadline, self._cells = tasks, deadline, 0
        self._examples, self._target = _Examples.of(tasks), _targets(tasks)
        everyone = np.arange(len(tasks.scoring.hypotheses))
        self._targets = _packed(np.isin(everyone, self._target)[None])[0]
        self._spaces = _packed(np.ones((1, len(everyone)), np.bool_))
        # By the number of draws that first gives a space, the examples that do.
        self._paths: list[Ints] = [np.empty((1, 0), np.int32)]
        # Rows for the space that a step leads to, the one that it leaves, and its example.
        self._steps = [np.empty((3, 0), np.int64)]

    def explore(self, draws: int) -> None:
        """If it is cut off, the earlier draws still make a chain."""
        while len(self._paths) <= draws and len(self._paths[-1]):
            known = len(self._spaces)
            spaces, child = self._children(first := known - len(self._paths[-1]))
            self._cells += int(np.bitwise_count(spaces[known:]).sum()) * _CELLS_PER_MEMBER
            require_within("max_graph_size", self._cells, _WHAT)
            parent, example = (child >= 0).nonzero()
            self._spaces, space = spaces.copy(), child[parent, example]
            self._steps.append(np.array((space, parent + first, example)))
            way_in = np.empty(len(self._spaces), np.int64)
            way_in[space] = np.arange(len(space))
            last = way_in[known:]
            self._paths.append(np.column_stack((self._paths[-1][parent[last]], example[last])))

    def chain(self, deadline: Deadline) -> Chain:
        (space, parent, example), paths = np.concatenate(self._steps, axis=1), self._paths
        weight, total = self._examples.weight[example], len(self._spaces)
        mass = np.zeros(total, weight.dtype)
        np.add.at(mass, space[space == parent], weight[space == parent])
        moves = space != parent
        every = np.arange(total)
        by_step = (space[moves], every), (parent[moves], every), (weight[moves], mass)
        matrix = Sums.of(total, *map(np.concatenate, by_step))
        masses, trainings = np.unique(mass).tolist(), self._trainings(paths)
        served = len(paths) - 1 if len(paths[-1]) else MAX_SAMPLE_SIZE
        parts = self._spaces, matrix, masses, trainings, served, deadline
        return Chain(self._tasks, self._target, *parts)

    def _children(self, first: int) -> tuple[Ints, Ints]:
        """All spaces with the new ones; and what each example leaves of those from ``first`` on."""
        count, fits = len(self._spaces), self._examples.fits
        most = count + (count - first) * len(fits) + 1
        self._cells += (count - first) * len(fits) * _CELLS_PER_STEP
        require_within("max_graph_size", self._cells + most * fits.shape[1], _WHAT)
        spaces, child = (
            np.empty((most, fits.shape[1]), np.uint32),
            np.empty((count - first, len(fits)), np.int32),
        )
        spaces[:count], buckets = self._spaces, np.zeros(2 << most.bit_length() - 1, np.int32)
        enter_spaces.sized(8 * count * fits.shape[1])(spaces, count, buckets)
        narrow = narrow_spaces.sized(8 * child.size * fits.shape[1])
        for piece in pieces(np.full(len(child), len(fits))):
            self._deadline.check()
            begin = first + piece.start
            count = narrow(spaces, count, buckets, begin, fits, self._targets, child[piece])
        return spaces[:count], child

    def _trainings(self, paths: list[Ints]) -> Trainings:
        """A short path repeats its last example. The first space has one that all fit, if any."""
        examples, width = self._examples, len(paths) - 1
        idle = (examples.fits == self._spaces[0]).all(axis=1).argmax()
        table = np.full((len(self._spaces), width), idle, np.int32)
        for (begin, end), own in zip(
            pairwise(offsets(np.array(list(map(len, paths))))), paths, strict=True
        ):
            if own.shape[1]:
                table[begin:end] = own[:, np.minimum(np.arange(width), own.shape[1] - 1)]
        return Trainings(
            examples.point.astype(np.int32)[table], examples.label.astype(np.int32)[table]
        )
