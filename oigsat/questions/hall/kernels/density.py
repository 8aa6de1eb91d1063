"""A quick lower bound on α for each way of adding a point, to steer the climb."""

import numpy as np

from oigsat.graphs.kernels.peel import measure_subset
from oigsat.questions.hall.kernels.cells import Cells, edges_at, split, whole_cells
from oigsat.support.arrays import Floats, Ints
from oigsat.support.jit import ONE, YES, ZERO, lean_kernel


@lean_kernel
def score_additions(columns: Ints, cells: Cells, taken: Ints, points: Ints, scores: Floats) -> None:
    """For each point: the density of a core of the graph with it, and the entropy of its cells."""
    old, new = whole_cells(cells, columns, taken, ZERO, ONE)
    for index in range(len(points)):
        split(cells, old, new, columns, points[index] + ZERO, YES, YES)
        count, start = int(cells.sizes[new, 0]), cells.start[new]
        edge_start, members = edges_at(cells, new)
        # Both are scratch space between splits.
        inside, margin = cells.label[:count], cells.first_child[:count]
        density = entropy = 0.0
        for cell in range(count):
            share = (start[cell + 1] - start[cell]) / start[count]
            inside[cell], entropy = 1, entropy - share * np.log2(share)
        for _ in range(6 if count else 0):
            for cell in range(len(margin)):
                margin[cell] = 0
            excess = measure_subset(edge_start, members, margin, inside, cells.heads)
            density, before = max(density, excess / count), count
            for cell in range(len(inside)):
                count -= int(inside[cell] & (margin[cell] < density))
                inside[cell] &= margin[cell] >= density
            if count in (before, 0):
                break
        scores[index, 0], scores[index, 1] = density, entropy
