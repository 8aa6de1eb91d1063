"""Every class of a given size, once, up to renaming points and each point's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

Rows = tuple[tuple[int, ...], ...]

# A class held as tuples takes about this many times the memory of a graph's cells.
_CELL_COST = 8


def canonical(rows: Rows) -> Rows:
    """The same rows for all classes that renaming turns into one another.

    >>> canonical(((0, 1), (0, 2))) == canonical(((1, 5), (0, 5)))
    True
    """
    import igraph

    points = range(len(rows[0]))
    # The vertices are the points, then the rows, then the labels in use at each point.
    first_label = len(points) + len(rows)
    cells: dict[tuple[int, int], int] = {}
    edges = [
        (len(points) + number, cells.setdefault(cell, first_label + len(cells)))
        for number, row in enumerate(rows)
        for cell in enumerate(row)
    ]
    edges += [(point, vertex) for (point, _), vertex in cells.items()]
    graph = igraph.Graph(first_label + len(cells), edges)
    graph.vs["was"] = range(graph.vcount())
    colours = [0] * len(points) + [1] * len(rows) + [2] * len(cells)
    # Releases of igraph differ on the permutation's direction, but not on this round trip.
    order = graph.permute_vertices(graph.canonical_permutation(color=colours)).vs["was"]
    cell_at, renamed, used = list(cells), {}, [0] * len(points)
    for point, label in (
        cell_at[vertex - first_label] for vertex in order if vertex >= first_label
    ):
        renamed[point, label] = used[point]
        used[point] += 1
    new_points = [vertex for vertex in order if vertex < len(points)]
    return tuple(sorted(tuple(renamed[x, row[x]] for x in new_points) for row in rows))


def grown(smaller: Iterable[Rows], labels: int, deadline: Deadline) -> Iterator[Rows]:
    """The classes with one more row, given all the canonical ones of some size."""
    seen: set[Rows] = set()
    for rows in smaller:
        counts = [Counter(column) for column in zip(*rows, strict=True)]
        # At each point, one unused label is as good as another.
        choices = [range(min(len(count) + 1, labels)) for count in counts]
        require_within("max_graph_size", prod(map(len, choices)), "the set of possible rows")
        agreement = [sum(map(Counter.__getitem__, counts, row)) for row in rows]
        for new in product(*choices):
            deadline.check()
            # Any class arises by adding last a row that agrees most with the others.
            own = sum(map(Counter.__getitem__, counts, new)) + len(new)
            if new in rows or any(
                before + sum(map(int.__eq__, row, new)) > own
                for row, before in zip(rows, agreement, strict=True)
            ):
                continue
            if (form := canonical((*rows, new))) not in seen:
                seen.add(form)
                cells = _CELL_COST * len(seen) * len(form) * len(new)
                require_within("max_graph_size", cells, f"the list of classes of {len(form)} rows")
                yield form
