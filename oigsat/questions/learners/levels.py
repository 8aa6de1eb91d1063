"""From an acyclic orientation to the levels and values of its regularizer."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.support.arrays import Ints
from oigsat.support.orbits import orbit_numbers


def psi_values(level: Ints, n: int, first: int | None = None) -> list[Fraction]:
    """ψ for each vertex, or for the ``first`` so many: the levels, evenly spaced in [0, 1/n)."""
    count = int(level.max()) + 1
    values = [Fraction(step, count * n) for step in range(count)]
    return [values[step] for step in level[:first].tolist()]


def orbits(graph: Graph) -> Ints:
    """A number for each vertex, shared by labellings that differ by swapping copies of a point."""
    vertices = np.arange(graph.vertex_count)
    if not graph.agnostic or graph.label_count == 1:
        return vertices
    grid, sample = vertices.reshape((graph.label_count,) * len(graph.sample)), graph.sample
    by_point = sorted(range(len(sample)), key=sample.__getitem__)
    swaps = [grid.swapaxes(i, j).ravel() for i, j in pairwise(by_point) if sample[i] == sample[j]]
    return orbit_numbers(len(vertices), swaps)


def blind_to_copies(orientation: Orientation[Graph]) -> Orientation[Graph]:
    """An acyclic orientation that is no worse, and treats the copies of a point alike.

    Each orbit moves back to the place of its last member. That member then loses no more edges
    than before, and as no edge holds two vertices of one orbit, the others fare as it does.
    """
    graph, order = orientation.graph, orientation.order
    assert order is not None
    orbit = orbits(graph)
    if orbit.max() + 1 == graph.vertex_count:
        return orientation
    last_place = np.zeros(orbit.max() + 1, np.int64)
    np.maximum.at(last_place, orbit[order], np.arange(len(order)))
    return Orientation.following(graph, np.argsort(last_place[orbit], kind="stable"))
