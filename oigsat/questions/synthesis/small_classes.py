"""Every class of a given size, once, up to the renamings that the setting allows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement as multisets
from itertools import permutations, product
from math import factorial, prod

from oigsat.classes.canonical import Rows, canonical
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# A class held as tuples takes about this many times the memory of a graph's cells.
_CELL_COST = 8


@dataclass(frozen=True)
class Naming:
    """Points may always be renamed. Each point's labels may be too, unless a loss tells them apart.

    With a mark, the code after the labels stands for it, and is never renamed.
    """

    points: int
    labels: int
    has_mark: bool = False
    labels_are_alike: bool = True

    @property
    def codes(self) -> int:
        return self.labels + 1 if self.has_mark else self.labels

    def canonical(self, rows: Rows) -> Rows:
        if self.labels_are_alike and not self.has_mark:
            return canonical(rows)
        if self.labels_are_alike:
            return self._keeping_the_mark(rows)
        require_within("max_graph_size", 1000 * factorial(self.points), "the set of renamings")
        orders = permutations(zip(*rows, strict=True))
        return min(tuple(sorted(zip(*columns, strict=True))) for columns in orders)

    def _keeping_the_mark(self, rows: Rows) -> Rows:
        """Two more rows of marks alone are the only repeat, so they show where the mark went."""
        form = list(canonical((*rows, *[(self.labels,) * self.points] * 2)))
        marks = max(form, key=form.count)
        form.remove(marks)
        form.remove(marks)

        def code(label: int, mark: int) -> int:
            return self.labels if label == mark else label - 1 if label > mark else label

        return tuple(sorted(tuple(map(code, row, marks)) for row in form))

    def next_codes(self, used: Iterable[int]) -> list[int]:
        """At one point. One unused label is as good as another, if labels are alike."""
        if not self.labels_are_alike:
            return list(range(self.labels))
        count = min(len(set(used) - {self.labels}) + 1, self.labels)
        return [*range(count), *range(self.labels, self.codes)]

    def single_rows(self) -> list[Rows]:
        rows = multisets(self.next_codes(()), self.points)
        return list(dict.fromkeys(self.canonical((row,)) for row in rows))


def grown(smaller: Iterable[Rows], naming: Naming, deadline: Deadline) -> Iterator[Rows]:
    """The classes with one more row, given all the canonical ones of some size."""
    seen: set[Rows] = set()
    for rows in smaller:
        counts = [Counter(column) for column in zip(*rows, strict=True)]
        choices = list(map(naming.next_codes, counts))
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
            if (form := naming.canonical((*rows, new))) not in seen:
                seen.add(form)
                cells = _CELL_COST * len(seen) * len(form) * len(new)
                require_within("max_graph_size", cells, f"the list of classes of {len(form)} rows")
                yield form
