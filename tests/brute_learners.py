"""Restricted learners from their definitions, by trying every order and every choice."""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, compress, permutations, product
from math import lcm
from pathlib import Path

import brute
import numpy as np

SEPARATIONS = Path(__file__).parent.parent / "instances" / "separations"
KINDS = ("optimal", "proper", "erm", "global", "local", "acyclic", "worst-erm")
WEIGHTED = ("weighted-global", "weighted-local")
HIERARCHY = (
    ("optimal", "proper", "erm", "global", "worst-erm"),
    ("optimal", "local", "global"),
    ("optimal", "acyclic", "global"),
)


def rows_in(path):
    return tuple(tuple(map(int, line.split(","))) for line in path.read_text().split()[1:])


def cases(rows, n, repeats=False):
    """Every sample with every realizable labelling, each as a tuple of (point, label)."""
    samples = (combinations_with_replacement if repeats else combinations)(range(len(rows[0])), n)
    return sorted({tuple((x, row[x]) for x in sample) for sample in samples for row in rows})


def _fitting(rows, train):
    return [row for row in rows if all(row[x] == y for x, y in train)]


def _under_every_psi(rows, tests):
    """The cases that each ψ on a grid gets wrong. It has room for every order and tie."""
    unit = lcm(*(max(len(train), 1) for _, train, _, _ in tests))
    psi = np.indices([(unit + 1) * len(rows)] * len(rows), np.int16).reshape(len(rows), -1)
    psi, wrong = psi[:, psi.min(axis=0) == 0], []
    for _, train, x, y in tests:
        mistakes = np.array([sum(row[z] != label for z, label in train) for row in rows], np.int16)
        total = psi + mistakes[:, None] * (unit // max(len(train), 1) * len(rows))
        errs = np.array([row[x] != y for row in rows])
        wrong.append((total[errs] == total.min(axis=0)).any(axis=0))
    patterns = set(map(bytes, np.ascontiguousarray(np.transpose(wrong))))
    return sorted({tuple(compress((test[0] for test in tests), each)) for each in patterns})


def outcomes_of(rows, kind, tests):
    """Of tests (case, training set, point, label) under one key: those that each option misses."""
    if kind in WEIGHTED:
        return _under_every_psi(rows, tests)
    fits = [_fitting(rows, train) for _, train, _, _ in tests]
    if kind in ("global", "local", "acyclic"):
        picks = ([min(fit, key=order.index) for fit in fits] for order in permutations(rows))
    else:
        options = fits[0] if kind in ("erm", "worst-erm") else rows
        picks = ([row] * len(tests) for row in options)
    return sorted(
        {
            tuple(case for row, (case, _, x, y) in zip(pick, tests, strict=True) if row[x] != y)
            for pick in picks
        }
    )


def _choices(rows, kind, demands):
    """For each thing that the learner is free to choose: the cases that each option gets wrong."""
    asked = {}
    for case in demands:
        for i, (x, y) in enumerate(case):
            train = case[:i] + case[i + 1 :]
            key = {
                "optimal": (train, x),
                "global": (),
                "weighted-global": (),
                "local": x,
                "weighted-local": x,
                "acyclic": tuple(point for point, _ in case),
            }.get(kind, train)
            asked.setdefault(key, []).append((case, train, x, y))
    return [outcomes_of(rows, kind, tests) for tests in asked.values()]


def serves(rows, kind, demands):
    """Whether a learner of the kind keeps each case within its bound; for worst-erm, every ERM."""
    choices = [list(map(Counter, options)) for options in _choices(rows, kind, demands)]
    if kind == "worst-erm":
        return all(
            sum(max(wrong[case] for wrong in options) for options in choices) <= bound
            for case, bound in demands.items()
        )

    def extend(choices, room):
        fitting = [
            [wrong for wrong in options if all(room[case] >= k for case, k in wrong.items())]
            for options in choices
        ]
        if not fitting:
            return True
        first, *rest = sorted(fitting, key=len)
        return any(
            extend(rest, room | {case: room[case] - k for case, k in wrong.items()})
            for wrong in first
        )

    # An option that errs wherever another does, and elsewhere too, is never needed.
    return extend([[a for a in each if not any(b < a for b in each)] for each in choices], demands)


def suffices(rows, kind, bounds, repeats=False):
    """``bounds`` holds pairs of a size and its α, which one learner must all keep."""
    demands = {}
    for n, alpha in bounds:
        demands |= {case: min(alpha, demands.get(case, n)) for case in cases(rows, n, repeats)}
    return serves(rows, kind, demands)


@cache
def least(rows, kind, n, given=(), repeats=False):
    """The least α at size n given bounds at other sizes; n + 1 if those cannot be kept."""
    if kind == "optimal":
        # Orientations of different samples are independent, and there are too many to try.
        samples = {tuple(x for x, _ in case) for case in cases(rows, n, repeats)}
        graphs = (brute.graph(rows, sample) for sample in samples)
        return max(-(-brute.fractional_optimum(*graph) // 1) for graph in graphs)
    enough = (a for a in range(n + 1) if suffices(rows, kind, [*given, (n, a)], repeats))
    return next(enough, n + 1)


def renamings(rows, labels):
    """The class under every order of its points and every renaming of each point's labels."""
    width = len(rows[0])
    for names in product(permutations(range(labels)), repeat=width):
        for order in permutations(range(width)):
            yield tuple(sorted(tuple(names[x][row[x]] for x in order) for row in rows))


def every_class(points, labels, size):
    return combinations(product(range(labels), repeat=points), size)
