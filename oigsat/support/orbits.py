"""The orbits of a group that is given by its generators."""

from collections.abc import Iterable

import numpy as np

from oigsat.support.arrays import Ints


def orbit_numbers(count: int, permutations: Iterable[Ints]) -> Ints:
    """The orbit of each of ``count`` items. A permutation lists the image of each item.

    Orbits are numbered from 0 in the order of their first items. Stored formulas depend on that.

    >>> orbit_numbers(5, [np.array([3, 1, 4, 0, 2])]).tolist()
    [0, 1, 2, 0, 2]
    """
    # SciPy's components would do, but take longer to import than most of our searches run.
    images, first = list(permutations), np.arange(count)
    while apart := [image for image in images if not np.array_equal(first[image], first)]:
        for image in apart:
            # Where two parts of an orbit touch, the later one's first item points to the earlier.
            here, there = first.copy(), first[image]
            np.minimum.at(first, np.maximum(here, there), np.minimum(here, there))
            while not np.array_equal(further := first[first], first):
                first = further
    return np.asarray(np.cumsum(first == np.arange(count))[first] - 1)
