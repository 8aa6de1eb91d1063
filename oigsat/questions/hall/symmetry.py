"""Points that act alike, and permutations of the points that map the class onto itself.

Both allow a renaming of labels at each point, which changes no graph.
"""

import random

import numpy as np

from oigsat.support.arrays import Ints, code_type, offsets

# Testing a sample against a symmetry costs time too. Any subset of the group is sound.
_MOST_SYMMETRIES = 1000


def renamed_columns(columns: Ints) -> Ints:
    """Each point's labels numbered as they first occur, so that twin points get equal columns."""
    renamed = np.empty_like(columns)
    for point, column in enumerate(columns):
        _, first, codes = np.unique(column, return_index=True, return_inverse=True)
        renamed[point] = np.argsort(np.argsort(first))[codes]
    return renamed.astype(code_type(int(renamed.max()) + 1))


def earlier_twins(renamed: Ints) -> Ints:
    """For each point, the last earlier one with the same column, or −1."""
    latest: dict[bytes, int] = {}
    twin = np.empty(len(renamed), np.int64)
    for point, column in enumerate(renamed):
        twin[point] = latest.get(column.tobytes(), -1)
        latest[column.tobytes()] = point
    return twin


def no_symmetries(points: int) -> Ints:
    return np.empty((0, 2, points), np.int64)


def symmetries(renamed: Ints) -> Ints:
    """Automorphisms of the class, each beside its inverse."""
    chain = _transversals(_generators(renamed), len(renamed))
    pairs = [(forward, np.argsort(forward)) for forward in chain[:_MOST_SYMMETRIES]]
    return np.array(pairs, np.int64) if pairs else no_symmetries(len(renamed))


def _generators(renamed: Ints) -> list[Ints]:
    """From BLISS, on the graph that joins each (point, label) to its point and to its rows."""
    import igraph

    points, rows = renamed.shape
    labels = renamed.max(axis=1).astype(np.int64) + 1
    cell_start = points + offsets(labels)
    cells = np.arange(points, cell_start[-1])
    row_nodes = np.tile(np.arange(rows) + cell_start[-1], points)
    links = np.concatenate(
        (
            np.column_stack((np.repeat(np.arange(points), labels), cells)),
            np.column_stack(((renamed + cell_start[:-1, None]).ravel(), row_nodes)),
        )
    )
    colours = np.repeat([0, 1, 2], [points, len(cells), rows]).tolist()
    graph = igraph.Graph(len(colours), links.tolist())
    return [np.array(image[:points]) for image in graph.automorphism_group("fsm", color=colours)]


def _transversals(generators: list[Ints], points: int) -> list[Ints]:
    """For points i < j, where one turns up: an element that fixes all before i and takes j to i.

    Those are the elements that make a sample earlier; the generators alone rarely do. They are
    found by sifting random products, as in the Schreier–Sims method.
    """
    if not generators:
        return []
    identity, rng = np.arange(points), random.Random(0)
    table: dict[tuple[int, int], Ints] = {}
    product: Ints = identity
    pool, fruitless = list(generators), 0
    while fruitless < 20 * points and len(table) < 2 * _MOST_SYMMETRIES:
        product = product[rng.choice(pool)]
        element, fruitless = product, fruitless + 1
        while len(moved := np.flatnonzero(element != identity)):
            key = int(moved[0]), int(element[moved[0]])
            if key not in table:
                table[key], fruitless = np.argsort(element), 0
                pool.append(element)
            element = table[key][element]
    return [table[key] for key in sorted(table)]
