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
from oigsat.questions.risk.kernels import add_products, enter_spaces, list_members, narrow_spaces
from oigsat.support.arrays import Bools, Ints, Wholes, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.limits import require_within
from oigsat.support.notation import MAX_SAMPLE_SIZE
from oigsat.support.ragged import distinct, lengths, owners, pieces, ranges

# The share of the time for finding the spaces. Using them takes longer.
_EXPLORING = 1 / 8
# The memory of a step of the chain, and of a member of a space, in cells.
_CELLS_PER_STEP, _CELLS_PER_MEMBER = 6, 20
_WHAT = "the set of version spaces, unless a --time-limit allows bounds,"


class Sums(NamedTuple):
    """A sparse matrix of whole numbers, none negative."""

    rows: int
    row: Ints
    column: Ints
    entry: Wholes
    # No row adds up to more.
    reach: int

    @classmethod
    def of(cls, rows: int, row: Ints, column: Ints, entry: Wholes) -> "Sums":
        reach = int(entry.max(initial=0)) * int(np.bincount(row).max(initial=0))
        row, column = row.astype(np.int32, copy=False), column.astype(np.int32, copy=False)
        return cls(rows, row, column, entry.astype(whole_type(reach)), reach)

    def times(self, vector: Wholes) -> Wholes:
        """Exactly. Long numbers are cut into pieces that machine integers can add up."""
        room, bits = 62 - self.reach.bit_length(), int(vector.max(initial=0)).bit_length()
        if bits <= room and self.entry.dtype != object:
            return self._product(vector.astype(np.int64))
        vector = vector.astype(object)
        if room < 8 or len(self.column) < 4 * len(vector):
            return self._product(vector)
        total = np.zeros(self.rows, object)
        for shift in range(0, bits, room):
            piece = (vector >> shift & (1 << room) - 1).astype(np.int64)
            total += self._product(piece).astype(object) << shift
        return total

    def _product(self, vector: Wholes) -> Wholes:
        found = np.zeros(self.rows, vector.dtype)
        if vector.dtype == object:
            np.add.at(found, self.row, vector[self.column] * self.entry)
        else:
            add_products.sized(len(self.row))(self.row, self.column, self.entry, vector, found)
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

    @cached_property
    def pools(self) -> Pools:
        start = offsets(np.bitwise_count(self.spaces).sum(axis=1))
        members = np.empty(start[-1], np.int32)
        list_members.sized(32 * self.spaces.size)(self.spaces, members)
        columns = self.tasks.scoring.hypotheses.columns
        return Pools(columns, start, members, np.zeros_like(members))

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each space with each task whose target it holds."""
        pools, count = self.pools, len(self.tasks.scoring.hypotheses)
        space = owners(lengths(pools.start))
        if np.array_equal(self.target, np.arange(count)):
            return space, pools.members.astype(np.int64)
        first = offsets(np.bincount(self.target, minlength=count))
        tasks = lengths(first)[pools.members]
        space = space.repeat(tasks)
        task = self.target.argsort(kind="stable")[ranges(first[pools.members], tasks)]
        order = np.lexsort((task, space))
        return space[order], task[order]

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
    return explorer.chain()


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
        # For each space whose steps are known, what each example leaves of it.
        self._children: list[Ints] = [np.empty((0, len(self._examples.fits)), np.int32)]

    def explore(self, draws: int) -> None:
        """If it is cut off, the earlier draws still make a chain."""
        while len(self._paths) <= draws and len(self._paths[-1]):
            known = len(self._spaces)
            spaces, child = self._narrowed(known - len(self._paths[-1]))
            self._cells += int(np.bitwise_count(spaces[known:]).sum()) * _CELLS_PER_MEMBER
            require_within("max_graph_size", self._cells, _WHAT)
            self._spaces = spaces.copy()
            self._children.append(child)
            way_in, step = np.empty(len(spaces), np.int64), np.flatnonzero(child >= known)
            way_in[child.ravel()[step]] = step
            parent, example = np.divmod(way_in[known:], child.shape[1])
            self._paths.append(np.column_stack((self._paths[-1][parent], example)))

    def chain(self) -> Chain:
        child, paths, weight = np.concatenate(self._children), self._paths, self._examples.weight
        every, mass = np.arange(len(self._spaces)), np.zeros(len(self._spaces), weight.dtype)
        stays = child == every[: len(child), None]
        mass[: len(child)] = stays @ weight
        step = np.flatnonzero((child >= 0) & ~stays)
        parent, example = np.divmod(step, child.shape[1])
        by_step = (child.ravel()[step], every), (parent, every), (weight[example], mass)
        matrix = Sums.of(len(every), *map(np.concatenate, by_step))
        masses, trainings = np.unique(mass).tolist(), self._trainings(paths)
        served = len(paths) - 1 if len(paths[-1]) else MAX_SAMPLE_SIZE
        parts = self._spaces, matrix, masses, trainings, served
        return Chain(self._tasks, self._target, *parts)

    def _narrowed(self, first: int) -> tuple[Ints, Ints]:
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
