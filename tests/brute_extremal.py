"""Every class on up to 16 labellings, measured from the definitions. A class is a mask of bits."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import numpy as np


def labellings(n, k):
    return list(product(range(k), repeat=n))


@cache
def renamings(n, k):
    """The whole group, a row each: where every labelling goes."""
    number = {row: v for v, row in enumerate(labellings(n, k))}
    return np.array(
        [
            [number[tuple(names[x][row[x]] for x in order)] for row in number]
            for order in permutations(range(n))
            for names in product(permutations(range(k)), repeat=n)
        ]
    )


@cache
def orbits(n, k):
    """For each mask, the least mask that renaming makes of it."""
    masks = np.arange(2 ** (k**n))
    if n == 1:
        return 2 ** np.bitwise_count(masks).astype(int) - 1
    least, moved = np.zeros_like(masks), 2 ** renamings(n, k)
    for mask in masks[1:]:
        if not least[mask]:
            least[moved @ (mask >> np.arange(k**n) & 1)] = mask
    return least


def most_over_subsets(values):
    values = values.copy()
    for bit in range(len(values).bit_length() - 1):
        halves = values.reshape(-1, 2, 2**bit)
        halves[:, 1] = np.maximum(halves[:, 0], halves[:, 1])
    return values


def dimension(rows, n, shattered):
    sets = (points for d in range(1, n + 1) for points in combinations(range(n), d))
    views = ((len(s), {tuple(row[x] for x in s) for row in rows}) for s in sets)
    return max((d for d, view in views if shattered(view, d)), default=0)


@cache
def measured(n, k, heads):
    """All quantities, for one mask of each orbit."""
    rows, masks = labellings(n, k), np.arange(2 ** (k**n))
    size, excess = np.bitwise_count(masks).astype(int), np.zeros_like(masks)
    margins = np.zeros((len(rows), len(masks)), int)
    for x, first in product(range(n), rows):
        if first[x] == 0:
            edge = [rows.index((*first[:x], y, *first[x + 1 :])) for y in range(k)]
            inside = size[masks & sum(1 << v for v in edge)]
            excess += np.maximum(inside - heads, 0)
            margins[edge] += inside > heads
    # Every size up to 16 divides this.
    unit = 720720
    alpha = most_over_subsets(excess * unit // np.maximum(size, 1))
    has = masks >> np.arange(len(rows))[:, None] & 1
    acyclic = most_over_subsets(np.where(has, margins, n).min(0) * (size > 0))

    def box(view, d):
        sides = product(combinations(range(k), heads + 1), repeat=d)
        return any(view.issuperset(product(*each)) for each in sides)

    def pseudo_cube(view, d):
        def crowded(a, x):
            return sum((*a[:x], y, *a[x + 1 :]) in view for y in range(k)) > heads

        while thin := {a for a in view if not all(crowded(a, x) for x in range(d))}:
            view = view - thin
        return bool(view)

    found = {}
    for mask in np.unique(orbits(n, k))[1:].tolist():
        members = [row for v, row in enumerate(rows) if mask >> v & 1]
        found[mask] = {
            "size": len(members),
            "natarajan": dimension(members, n, box),
            "ds": dimension(members, n, pseudo_cube),
            "alpha": Fraction(int(alpha[mask]), unit),
            "acyclic": int(acyclic[mask]),
        }
        if (k, heads) == (2, 1):
            found[mask]["vc"] = dimension(members, n, lambda view, d: len(view) == 2**d)
    return found
