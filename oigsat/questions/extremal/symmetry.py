"""Renamings of points and labels, each as a list of labellings and the list of their images.

Read a class as a word of bits. The greatest word of an orbit is at least as great on the first
list as on the second. Stored formulas depend on these lists.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from oigsat.classes.renamings import cycles
from oigsat.questions.extremal.groups import multiples, units
from oigsat.questions.extremal.own import Own
from oigsat.questions.extremal.universe import Universe
from oigsat.support.arrays import Ints
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.orbits import orbit_numbers

# Longer comparisons, or further renamings, cost the solver more than they saved.
_FRONT, _LONGEST, _MOST_FRONTS, _FEW_LABELLINGS = 16, 200, 500, 4096
# With more labels than this, only neighbours are exchanged.
_FEW_LABELS = 16
# A wide table has too many renamings to try: only those of its first points, or none.
_FEW_POINTS, _MOST_PARTS = 24, 1024

Pair = tuple[Ints, Ints]
Comparisons = tuple[Ints, list[Pair], list[Pair]]

# A search asks many questions about one universe.
_known = WeakKeyDictionary[Universe, dict[Own, Comparisons]]()


def _exchanged(grid: Ints, point: int, one: int, other: int) -> Ints:
    order = np.arange(len(grid))
    order[[one, other]] = other, one
    return grid.take(order, point)


def exchanges(grid: Ints) -> Iterator[Pair]:
    """Of two points, or of two labels of one point. ``grid`` increases along the labellings."""
    labels, points = range(len(grid)), range(grid.ndim)
    pairs = list(combinations(labels, 2) if len(grid) <= _FEW_LABELS else pairwise(labels))
    images = [grid.swapaxes(*pair) for pair in combinations(points, 2)]
    for image in chain(images, (_exchanged(grid, x, *pair) for x in points for pair in pairs)):
        # Each is its own inverse, so the later of two exchanged labellings adds nothing.
        yield grid[grid < image], image[grid < image]


def fronts(grid: Ints) -> Iterator[Pair]:
    """For each labelling, a renaming of labels that makes it the first."""
    own = np.arange(min(_FRONT, grid.size))
    rows = np.column_stack(np.unravel_index(own, grid.shape))
    for front in np.column_stack(np.unravel_index(np.arange(1, grid.size), grid.shape)):
        images = np.where(rows == 0, front, np.where(rows == front, 0, rows))
        yield own, np.ravel_multi_index(tuple(images.T), grid.shape)


def _candidates(n: int, k: int) -> tuple[Ints, Ints]:
    """Renamings that may keep a universe and its orbits: the points, and the labels, of each."""

    def exchanged(count: int, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
        return [[{a: b, b: a}.get(i, i) for i in range(count)] for a, b in pairs]

    some = range(min(n, _FEW_POINTS))
    turns = [*exchanged(n, combinations(some, 2)), cycles(n, n)]
    turns += [multiples(n, factor) for factor in units(n)[:_FEW_POINTS]]
    names = exchanged(k, combinations(range(k), 2) if k <= _FEW_LABELS else pairwise(range(k)))
    names += [cycles(k, k), *(multiples(k, factor) for factor in units(k))]
    where = np.vstack((np.eye(len(some), n, dtype=bool), np.ones(n, bool)))[None, :, :, None]
    labels = np.where(where, np.array(names)[:, None, None], np.arange(k)).reshape(-1, n, k)
    points = np.vstack((turns, np.tile(np.arange(n), (len(labels), 1))))
    return points, np.vstack((np.tile(np.arange(k), (len(turns), n, 1)), labels))


def orbit_permutations(universe: Universe, deadline: Deadline = NEVER) -> Ints:
    """Those that the candidates make, if they take the rows to rows and the orbits to orbits."""
    layout, orbit, count = universe.layout, universe.orbit, len(universe.firsts)
    if universe.points * universe.labels > _MOST_PARTS:
        return np.empty((0, count), np.intp)
    points, labels = _candidates(universe.points, universe.labels)

    def moved(which: Ints, numbers: Ints) -> Ints:
        """The orbit of each of those rows under each of those candidates, or −1."""
        renamed = labels[which][:, np.arange(layout.points), layout.rows[numbers]]
        images = np.take_along_axis(renamed, points[which].argsort()[:, None], 2)
        return np.append(orbit, -1)[layout.find(images)]

    # A few rows rule out most candidates.
    sample = np.linspace(0, len(layout) - 1, 6).astype(int)
    table = np.vstack((sample, universe.images[:, sample]))
    seen = moved(np.arange(len(points)), table.ravel()).reshape(len(points), *table.shape)
    found = {np.arange(count).tobytes(): np.arange(count)}
    for which in np.flatnonzero(((seen == seen[:, :1]) & (seen >= 0)).all((1, 2))):
        deadline.check()
        (images,) = moved(np.array([which]), np.arange(len(layout)))
        if images.min() >= 0 and np.array_equal(images, images[universe.firsts][orbit]):
            found.setdefault(images[universe.firsts].tobytes(), images[universe.firsts])
    return np.array(list(found.values()))[1:]


def _products(permutations: Ints) -> Iterator[Pair]:
    """For each orbit that they can make the first, a product of them that does."""
    own = np.arange(min(_FRONT, permutations.shape[1]))
    reached, queue = {0}, [own]
    for images in islice(queue, _MOST_FRONTS):
        for further in permutations[:, images]:
            if further[0] not in reached and len(queue) < _MOST_FRONTS:
                reached.add(further[0])
                queue.append(further)
                yield own, further


def keeping(universe: Universe, own: Own, deadline: Deadline = NEVER) -> Ints:
    """Those of the ``orbit_permutations`` that keep the user's conditions."""
    permutations = orbit_permutations(universe, deadline)
    if not own:
        return permutations
    on_orbits, kept = own.on_orbits(universe.orbit) if universe.group else own, []
    for permutation in permutations:
        deadline.check()
        kept.append(on_orbits.is_kept_by(permutation))
    return permutations.compress(kept, axis=0)


def comparisons(universe: Universe, own: Own, deadline: Deadline = NEVER) -> Comparisons:
    """Orbits of which the greatest word has one; whole comparisons; and those of a first few."""
    known = _known.setdefault(universe, {})
    if own not in known and universe.is_plain and not own:
        known[own] = _on_a_grid(universe, deadline)
    elif own not in known:
        known[own] = _under(keeping(universe, own, deadline))
    return known[own]


def _on_a_grid(universe: Universe, deadline: Deadline) -> Comparisons:
    grid = np.arange(universe.count).reshape((universe.labels,) * universe.points)
    longest, pairs = None if grid.size <= _FEW_LABELLINGS else _LONGEST, []
    for one, other in exchanges(grid):
        deadline.check()
        pairs.append((one[:longest].copy(), other[:longest].copy()))
    return np.zeros(1, int), pairs, list(islice(fronts(grid), _FEW_LABELLINGS))


def _under(permutations: Ints) -> Comparisons:
    own, pairs = np.arange(permutations.shape[1]), []
    for image in permutations:
        places = own[own < image if np.array_equal(image[image], own) else own != image][:_LONGEST]
        pairs.append((places, image[places]))
    is_transitive = not orbit_numbers(len(own), permutations).any()
    return own[: 1 if is_transitive else None], pairs, list(_products(permutations))
