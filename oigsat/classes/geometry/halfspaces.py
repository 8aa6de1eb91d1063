"""Every way to cut points by a hyperplane, in whole numbers.

A point p is the vector (1, p), and a halfspace is a *cell* of the arrangement of the hyperplanes
that are normal to those vectors. A further hyperplane splits just the cells that it meets, and
those are the cells of an arrangement within it, of one dimension less (Zaslavsky, 1975).
"""

from math import comb

import numpy as np

from oigsat.classes.geometry.row_sets import as_bits, require_room
from oigsat.support.arrays import Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit


def halfspaces(points: Wholes, deadline: Deadline) -> list[int]:
    vectors = np.insert(points, 0, 1, axis=1)
    _require_few_cells(vectors, deadline)
    return _cells(vectors, len(vectors), 1, deadline)[0]


def _within(vectors: Wholes, index: int, divisor: int) -> tuple[Wholes, int]:
    """The arrangement within one vector's hyperplane, and the next divisor (Bareiss, 1968)."""
    normal = vectors[index]
    axis = int(np.flatnonzero(normal)[0])
    rest = np.arange(len(normal)) != axis
    reduced = vectors[:, rest] * normal[axis] - np.outer(vectors[:, axis], normal[rest])
    return reduced // divisor, normal[axis]


def _leading(vectors: Wholes) -> Wholes:
    return np.asarray(vectors[np.arange(len(vectors)), (vectors != 0).argmax(axis=1)])


def _cells(vectors: Wholes, count: int, divisor: int, deadline: Deadline) -> tuple[list[int], int]:
    """The vectors that are positive somewhere in each cell of the first ``count``; the nonzero."""
    leading, first = _leading(vectors), (1 << count) - 1
    positive, nonzero = as_bits(leading > 0), as_bits(leading != 0)
    found, waiting = [positive, nonzero ^ positive], nonzero & first if vectors.shape[1] > 1 else 0
    while waiting:
        deadline.check()
        index = (waiting & -waiting).bit_length() - 1
        smaller, pivot = _within(vectors, index, divisor)
        met, others = _cells(smaller, index, pivot, deadline)
        parallel = nonzero ^ others
        found += [cell | parallel & side for cell in met for side in (positive, ~positive)]
        waiting &= others
    return list({cell & first: cell for cell in found}.values()), nonzero


def _most_cells(hyperplanes: int, rank: int) -> int:
    """In general position (Cover, 1965)."""
    return 2 * sum(comb(hyperplanes - 1, k) for k in range(rank)) if hyperplanes else 1


def _directions(vectors: Wholes) -> int:
    vectors = vectors[(vectors != 0).any(axis=1)]
    scale = abs(np.gcd.reduce(vectors, axis=1, initial=0)) * np.sign(_leading(vectors))
    return len(set(map(tuple, vectors // scale[:, None])))


def _require_few_cells(vectors: Wholes, deadline: Deadline) -> None:
    """The count is exact in the plane, and beyond it knows of collinear points only."""
    points, distinct = len(vectors), np.array(list(set(map(tuple, vectors))), object)
    rank, rest, divisor = 0, distinct, 1
    while len(nonzero := np.flatnonzero((rest != 0).any(axis=1))):
        rest, divisor = _within(rest, int(nonzero[0]), divisor)
        rank += 1
        require_room(max(2**rank, 2 * len(distinct)), points)
    if _most_cells(len(distinct), rank) * points > limit("max_graph_size"):
        most = 2
        for index in range(len(distinct) - 1, 0, -1):
            deadline.check()
            earlier = _within(distinct[: index + 1], index, 1)[0]
            most += _most_cells(_directions(earlier), rank - 1)
            require_room(most, points, is_certain=rank <= 3)
