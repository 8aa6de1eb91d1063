"""A set of labellings, with its projections, edges, boxes and cores. Tables are padded with −1."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

import numpy as np

from oigsat.support.arrays import Bools, Ints, lexicographic_keys
from oigsat.support.deadline import Deadline

Row = tuple[int, ...]


def subsets(count: int, size: int) -> Ints:
    return np.array(list(combinations(range(count), size)), np.intp).reshape(-1, size)


def products(labels: int, width: int, points: int) -> Ints:
    """For each choice of ``width`` labels at every point, the labellings in their product."""
    choices, table = subsets(labels, width), np.zeros((1, 1), np.intp)
    for _ in range(points):
        table = table[:, None, :, None] * labels + choices[None, :, None, :]
        table = table.reshape(table.shape[0] * table.shape[1], -1)
    return table


def products_through(rows: Ints, labels: int, width: int) -> Ints:
    """The same, for the products that hold one of these rows."""
    others, table = subsets(labels - 1, width - 1), np.zeros((len(rows), 1, 1), np.intp)
    for own in rows.T[:, :, None, None].astype(np.intp):
        besides = np.where(others < own, others, others + 1)
        choices = np.concatenate((own.repeat(len(others), 1), besides), 2)
        table = table[:, :, None, :, None] * labels + choices[:, None, :, None, :]
        table = table.reshape(len(rows), table.shape[1] * len(others), -1)
    return table.reshape(-1, table.shape[2])


def by_key(keys: Ints, items: Ints, count: int) -> Ints:
    """A row for each key below ``count``, with its items in their order."""
    order, sizes = np.argsort(keys, kind="stable"), np.bincount(keys, minlength=count)
    table = np.full((count, sizes.max(initial=0)), -1)
    table[np.arange(table.shape[1]) < sizes[:, None]] = items[order]
    return table


def _sides(rows: set[Row], width: int, deadline: Deadline) -> Iterator[tuple[Row, ...]]:
    """The products of sets of that many labels that the rows hold."""
    if () in rows:
        yield ()
        return
    tails = defaultdict[int, set[Row]](set)
    for row in rows:
        tails[row[0]].add(row[1:])
    labels, needed = sorted(tails), width ** (len(min(rows)) - 1)

    def extended(chosen: Row, shared: set[Row], start: int) -> Iterator[tuple[Row, ...]]:
        deadline.check()
        if len(chosen) == width:
            yield from ((chosen, *rest) for rest in _sides(shared, width, deadline))
            return
        for after, label in enumerate(labels[start:], start + 1):
            if len(left := shared & tails[label] if chosen else tails[label]) >= needed:
                yield from extended((*chosen, label), left, after)

    yield from extended((), set(), 0)


def _as_bytes(rows: Ints) -> Ints:
    """A value for each row along the last axis, which compares as the row does."""
    return np.ascontiguousarray(rows, ">u4").view(f"V{4 * rows.shape[-1]}")[..., 0]


class Layout:
    """Distinct rows in lexicographic order. An edge has more members than ``heads``."""

    def __init__(self, rows: Ints, labels: int, heads: int) -> None:
        self.rows, self.labels, self.heads = rows, labels, heads
        self.points = int(rows.shape[1])
        self.is_grid = len(rows) == labels ** min(self.points, 64)
        self._projections: dict[Row, tuple[Layout, Ints]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Ints | Bools) -> "Layout":
        return Layout(self.rows[kept], self.labels, self.heads)

    def _cells(self, points: Row) -> tuple[Ints, Ints]:
        """The first row with each labelling of the points, and the labelling of each row."""
        keys = lexicographic_keys(self.rows.T[list(points)])
        _, firsts, cell_of = np.unique(keys, return_index=True, return_inverse=True)
        return firsts, cell_of

    def project(self, points: Row) -> tuple["Layout", Ints]:
        """The projection, and for each of its labellings the rows that extend it."""
        if len(points) == self.points:
            return self, np.arange(len(self))[:, None]
        if points not in self._projections:
            firsts, cell_of = self._cells(points)
            cells = Layout(self.rows[firsts][:, points], self.labels, self.heads)
            self._projections[points] = cells, by_key(cell_of, np.arange(len(self)), len(firsts))
        return self._projections[points]

    @cached_property
    def edges(self) -> Ints:
        """By position, then by the other labels: a row of members each."""
        keys, members, count = [], [], 0
        for x in range(self.points):
            _, edge_of = self._cells((*range(x), *range(x + 1, self.points)))
            is_large = np.bincount(edge_of) > self.heads
            members.append(np.flatnonzero(is_large[edge_of]))
            keys.append(count + np.cumsum(is_large)[edge_of[members[-1]]] - 1)
            count += int(is_large.sum())
        table = by_key(np.concatenate(keys), np.concatenate(members), count)
        return table if count else np.empty((0, self.heads + 1), int)

    @cached_property
    def slots(self) -> Ints:
        """For each row, its places in the flattened ``edges``."""
        places = np.flatnonzero(self.edges >= 0)
        return by_key(self.edges.ravel()[places], places, len(self))

    def core(self, margin: int, among: Bools | None = None) -> Bools:
        """The largest set in which each member lies in that many edges of the set."""
        inside = np.append(np.ones(len(self), bool) if among is None else among, False)
        while True:
            present = inside[self.edges]
            crowded = self.edges[present & (present.sum(1) > self.heads)[:, None]]
            left = np.bincount(crowded, minlength=len(inside)) >= margin
            if left.sum() == inside.sum():
                return left[:-1]
            inside = left

    def minimal_core(self, margin: int, core: Bools, deadline: Deadline) -> Bools:
        """Within one that is not empty. Large parts go first, which saves most of the peeling."""
        part = int(core.sum())
        while part > 1:
            part, members = (part + 1) // 2, np.flatnonzero(core)
            for start in range(0, len(members), part):
                deadline.check()
                trial = core.copy()
                trial[members[start : start + part]] = False
                if trial.sum() < core.sum() and (smaller := self.core(margin, trial)).any():
                    core = smaller
        return core

    def find(self, rows: Ints) -> Ints:
        """The number of each row along the last axis, or −1."""
        if self.is_grid:
            return np.asarray(rows @ self.labels ** np.arange(self.points)[::-1])
        wanted = _as_bytes(rows)
        places = self._keys.searchsorted(wanted) % len(self)
        return np.where(self._keys[places] == wanted, places, -1)

    @cached_property
    def _keys(self) -> Ints:
        return _as_bytes(self.rows)

    def boxes(self, deadline: Deadline) -> Iterator[list[int]]:
        """The corners of each product of sets of one label more than an edge has heads."""
        numbers = {tuple(row): v for v, row in enumerate(self.rows.tolist())}
        for sides in _sides(set(numbers), self.heads + 1, deadline):
            yield [numbers[corner] for corner in product(*sides)]
