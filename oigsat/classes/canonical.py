"""One form for all small classes that differ only in the names of points and labels.

``symmetry`` refines in the same way on large tables. On a dozen rows its arrays would take several
times as long as these lists.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise

from oigsat.support.deadline import NEVER, Deadline

Column = tuple[int, ...]
Rows = tuple[tuple[int, ...], ...]


def canonical(rows: Rows, deadline: Deadline = NEVER) -> Rows:
    """The same rows for all classes that renaming turns into one another.

    >>> canonical(((0, 1), (0, 2))) == canonical(((1, 5), (0, 5)))
    True
    """
    columns = list(zip(*rows, strict=True))
    return tuple(sorted(zip(*min(_forms(columns, [0] * len(rows), deadline)), strict=True)))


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
        in_order = sorted(keys)
        before, places = places, [bisect_left(in_order, key) for key in keys]
        if places == before:
            break
    return places


def _forms(
    columns: list[Column], places: list[int], deadline: Deadline
) -> Iterator[tuple[Column, ...]]:
    """The columns under each order of the rows that refining and breaking ties leads to.

    This is individualization and refinement (McKay, 1981). Renaming does not change the set.
    """
    deadline.check()
    places = _refined(columns, places)
    tied = min((a for a, b in pairwise(sorted(places)) if a == b), default=None)
    if tied is None:
        order = sorted(range(len(places)), key=places.__getitem__)
        yield tuple(sorted(_renamed(column[row] for row in order) for column in columns))
        return
    first_of: dict[tuple[Column, ...], int] = {}
    for first in (row for row, place in enumerate(places) if place == tied):
        broken = [tied + 1 if place == tied else place for place in places]
        broken[first] = tied
        for form in _forms(columns, broken, deadline):
            # A symmetry then takes an earlier choice to this one, which has nothing new.
            if first_of.setdefault(form, first) != first:
                break
            yield form


def _renamed(labels: Iterable[int]) -> Column:
    """Labels numbered as they first appear."""
    numbers: dict[int, int] = {}
    return tuple([numbers.setdefault(label, len(numbers)) for label in labels])
