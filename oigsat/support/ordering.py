"""Topological sorting (Kahn, 1962): for orders, regularizers' levels and priors' tiers."""

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import kernel


def depths(count: int, earlier: Ints, later: Ints) -> Ints:
    """The most arcs on a path that ends at each node; −1 on and behind a cycle. Loops are skipped.

    Arc ``i`` leads from ``earlier[i]`` to ``later[i]``. Sorted by depth, every arc leads forward.
    """
    return _depths.sized(count + 2 * len(earlier))(
        count, earlier.astype(np.int32), later.astype(np.int32)
    )


@kernel
def _depths(count: int, earlier: Ints, later: Ints) -> Ints:
    waiting = np.zeros(count, np.int32)
    first_arc = np.full(count, -1, np.int32)
    next_arc = np.empty(len(earlier), np.int32)
    for arc in range(len(earlier)):
        if earlier[arc] != later[arc]:
            waiting[later[arc]] += 1
            next_arc[arc] = first_arc[earlier[arc]]
            first_arc[earlier[arc]] = arc
    depth = np.full(count, -1, np.int32)
    queue = np.empty(count, np.int32)
    done = queued = 0
    for node in range(count):
        if waiting[node] == 0:
            depth[node], queue[queued] = 0, node
            queued += 1
    # Nodes leave the queue by increasing depth, so the last predecessor is a deepest one.
    while done < queued:
        node = queue[done]
        done += 1
        arc = first_arc[node]
        while arc >= 0:
            waiting[later[arc]] -= 1
            if waiting[later[arc]] == 0:
                depth[later[arc]], queue[queued] = depth[node] + 1, later[arc]
                queued += 1
            arc = next_arc[arc]
    return depth
