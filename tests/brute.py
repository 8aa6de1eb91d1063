"""The definitions, coded as plainly as possible and sharing nothing with the package."""

import json
import math
import random
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from pathlib import Path

KNOWN = json.loads((Path(__file__).parent / "data" / "known.json").read_text())


def graph(rows, sample=None, labels=None):
    """``(credit, edges)``, agnostic if a number of labels is given. Edges include singletons."""
    sample = range(len(rows[0])) if sample is None else sample
    seen = {tuple(row[point] for point in sample) for row in rows}
    vertices = sorted(seen if labels is None else product(range(labels), repeat=len(sample)))
    credit = {
        v: min(sum(a != b for a, b in zip(v, h, strict=True)) for h in seen) if labels else 0
        for v in vertices
    }
    edges = defaultdict(list)
    for position in range(len(sample)):
        for v in vertices:
            edges[position, v[:position] + v[position + 1 :]].append(v)
    return credit, dict(edges)


def worst_error(credit, edges, heads):
    """The largest out-degree less credit, with one head for each of ``edges.values()``."""
    out = dict.fromkeys(credit, 0)
    for edge, head in zip(edges.values(), heads, strict=True):
        for v in edge:
            out[v] += v != head
    return max(out[v] - credit[v] for v in credit)


def integer_optimum(credit, edges):
    return min(worst_error(credit, edges, heads) for heads in product(*edges.values()))


def density(credit, edges, subset):
    subset = set(subset)
    inside = sum(max(len(subset.intersection(edge)) - 1, 0) for edge in edges.values())
    return Fraction(inside - sum(credit[v] for v in subset), len(subset))


def fractional_optimum(credit, edges):
    subsets = (u for size in range(1, len(credit) + 1) for u in combinations(credit, size))
    return max(density(credit, edges, subset) for subset in subsets)


def acyclic_optimum(credit, edges):
    return min(
        worst_error(credit, edges, [min(edge, key=order.index) for edge in edges.values()])
        for order in permutations(credit)
    )


def orientation_count(edges):
    return math.prod(map(len, edges.values()))


def samples(points, n, distinct=False):
    """Every sample up to order."""
    return (combinations if distinct else combinations_with_replacement)(range(points), n)


def random_rows(seed, points=3, labels=3, rows=7):
    """A class with at most that many of each; labels are 0, 1, … and some may go unused."""
    rng = random.Random(seed)
    width, radix = rng.randint(min(2, points), points), rng.randint(2, labels)
    count = rng.randint((rows + 1) // 2, rows)
    return sorted({tuple(rng.randrange(radix) for _ in range(width)) for _ in range(count)})
