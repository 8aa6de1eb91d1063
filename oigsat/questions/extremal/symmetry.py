"""Renamings of points and labels, each as a list of labellings and the list of their images.

Read a class as a word of bits. The greatest word of an orbit is at least as great on the first
list as on the second. Stored formulas depend on these lists.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

import numpy as np

from oigsat.support.arrays import Ints

# Longer comparisons, or further renamings, cost the solver more than they saved.
_FRONT = 16
# With more labels than this, only neighbours are exchanged.
_FEW_LABELS = 16


def _exchanged(grid: Ints, point: int, one: int, other: int) -> Ints:
    order = np.arange(len(grid))
    order[[one, other]] = other, one
    return grid.take(order, point)


def exchanges(grid: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Of two points, or of two labels of one point. ``grid`` increases along the labellings."""
    labels, points = range(len(grid)), range(grid.ndim)
    pairs = list(combinations(labels, 2) if len(grid) <= _FEW_LABELS else pairwise(labels))
    images = [grid.swapaxes(*pair) for pair in combinations(points, 2)]
    for image in (*images, *(_exchanged(grid, x, *pair) for x in points for pair in pairs)):
        # Each is its own inverse, so the later of two exchanged labellings adds nothing.
        yield grid[grid < image], image[grid < image]


def fronts(grid: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each labelling, a renaming of labels that makes it the first."""
    for front in product(range(len(grid)), repeat=grid.ndim):
        image = grid
        for point, label in enumerate(front):
            image = _exchanged(image, point, 0, label)
        if any(front):
            yield grid.ravel()[:_FRONT].copy(), image.ravel()[:_FRONT].copy()
