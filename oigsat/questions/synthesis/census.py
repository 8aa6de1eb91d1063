"""Every class of a given size, once, up to renaming points and each point's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

Column = tuple[int, ...]
Rows = tuple[tuple[int, ...], ...]

# A class held as tuples takes about this many times the memory of a graph's cells.
_CELL_COST = 8


def canonical(rows: Rows) -> Rows:
    """The same rows for all classes that renaming turns into one another.

    >>> canonical(((0, 1), (0, 2))) == canonical(((1, 5), (0, 5)))
    True
    """
    columns = list(zip(*rows, strict=True))
    return tuple(sorted(zip(*min(_forms(columns, [0] * len(rows))), strict=True)))


def _refined(columns: list[Column], places: list[int]) -> list[int]:
    """Split rows that share a place by the rows that they agree with, until none split.

    A row's place is the number of rows before its group. Hashes that collide only split less.
    """
    while len(set(places)) < len(places):
        weights = [hash((place, 0)) ** 2 for place in places]
        marks = [0] * len(places)
        for column in columns:
            by_label = dict.fromkeys(column, 0)
            for label, weight in zip(column, weights, strict=True):
                by_label[label] += weight
            whole = hash(tuple(sorted(by_label.values())))
            by_label = {label: hash((whole, own)) ** 2 for label, own in by_label.items()}
            marks = [mark + by_label[label] for mark, label in zip(marks, column, strict=True)]
        keys = list(zip(places, marks, strict=True))
        before, places = places, list(map(sorted(keys).index, keys))
        if places == before:
            break
    return places


def _forms(columns: list[Column], places: list[int]) -> Iterator[tuple[Column, ...]]:
    """The columns under each order of the rows that refining and breaking ties leads to.

    This is individualization and refinement (McKay, 1981). Renaming does not change the set.
    """
    places = _refined(columns, places)
    tied = min((place for place in places if places.count(place) > 1), default=None)
    if tied is None:
        order = sorted(range(len(places)), key=places.__getitem__)
        yield tuple(sorted(_renamed(column[row] for row in order) for column in columns))
        return
    first_of: dict[tuple[Column, ...], int] = {}
    for first in (row for row, place in enumerate(places) if place == tied):
        broken = [place + (place == tied and row != first) for row, place in enumerate(places)]
        for form in _forms(columns, broken):
            # A symmetry then takes an earlier choice to this one, which has nothing new.
            if first_of.setdefault(form, first) != first:
                break
            yield form


def _renamed(labels: Iterable[int]) -> Column:
    """Labels numbered as they first appear."""
    numbers: dict[int, int] = {}
    return tuple([numbers.setdefault(label, len(numbers)) for label in labels])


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
