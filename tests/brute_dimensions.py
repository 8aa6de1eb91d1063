"""The dimensions of ``info --measure``, from their definitions. A class is a set of rows."""

from functools import cache
from itertools import combinations, count


def point_sets(rows, size):
    return combinations(range(len(min(rows))), size)


def agree(points, one, other):
    return all(one[x] == other[x] for x in points)


def smallest_teaching_set(row, rows):
    for size in count():
        for points in point_sets(rows, size):
            if sum(agree(points, row, other) for other in rows) == 1:
                return size


def teaching(rows):
    return max(smallest_teaching_set(row, rows) for row in rows)


@cache
def rtd(rows):
    """A subclass with an easy member has no harder subclass that keeps that member."""
    size, easiest = min((smallest_teaching_set(row, rows), row) for row in rows)
    return max(size, rtd(rows - {easiest})) if len(rows) > 1 else 0


def nctd(rows):
    def completes(options):
        if not options:
            return True
        row = min(options, key=lambda each: len(options[each]))
        return any(
            completes(
                {
                    other: [each for each in theirs if not agree(own + each, row, other)]
                    for other, theirs in options.items()
                    if other != row
                }
            )
            for own in options[row]
        )

    for size in count():
        sets = list(point_sets(rows, size))
        samples = {(points, tuple(row[x] for x in points)) for row in rows for points in sets}
        if len(samples) >= len(rows) and completes(dict.fromkeys(rows, sets)):
            return size


@cache
def littlestone(rows):
    best = 0
    for (x,) in point_sets(rows, 1):
        for labels in combinations({row[x] for row in rows}, 2):
            parts = (frozenset(row for row in rows if row[x] == y) for y in labels)
            best = max(best, 1 + min(map(littlestone, parts)))
    return best


def graph(rows):
    return max(
        size
        for size in range(len(min(rows)) + 1)
        for points in point_sets(rows, size)
        for centre in rows
        if len({tuple(row[x] == centre[x] for x in points) for row in rows}) == 2**size
    )


def dimensions(rows):
    rows = frozenset(map(tuple, rows))
    return {each.__name__: each(rows) for each in (teaching, rtd, nctd, littlestone, graph)}
