"""Every class of a given size, once, up to renaming points and each point's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from oigsat.classes.canonical import Rows, canonical
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# A class held as tuples takes about this many times the memory of a graph's cells.
_CELL_COST = 8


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
