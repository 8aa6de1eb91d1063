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
    images = list(permutations)
    if not images:
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    items = np.tile(np.arange(count), len(images))
    arcs = coo_array((np.ones(len(items), bool), (items, np.concatenate(images))), (count, count))
    component = connected_components(arcs, directed=False)[1]
    first_items = np.unique(component, return_index=True)[1]
    return np.asarray(first_items.argsort().argsort()[component])
