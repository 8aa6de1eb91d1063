"""Branch and bound on tables, against ``--exhaustive``.

Where the exhaustive search does not finish within its cap, its time is scaled from the samples that
it solved by then. TABLES may name a folder of further tables, with no column of names.
"""

import os
from collections.abc import Iterator
from functools import partial
from math import comb
from pathlib import Path

import numpy as np

import oigsat
from benchmarks.harness import Row, agree, seconds, timed, times

LIMIT, EXHAUSTIVE_CAP = 60, 3


def symptoms(rows=200, points=70, seed=0):
    """Rows near a few prototypes, with many rare points, as in a table of diagnoses."""
    rng = np.random.default_rng(seed)
    rate = 0.5 * rng.random(points) ** 4
    prototypes = rng.random((20, points)) < rate
    noise = rng.random((rows, points)) < rate / 5
    return (prototypes[rng.integers(20, size=rows)] ^ noise).astype(np.int64)


def categories(rows=600, points=35, seed=0):
    """Up to five labels a point, most of them decided by one of 15 groups."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, 6, size=points)
    groups = rng.integers(labels, size=(15, points))[rng.integers(15, size=rows)]
    return np.where(
        rng.random((rows, points)) < 0.06, rng.integers(labels, size=(rows, points)), groups
    )


def models(rows=8, points=5000, seed=0):
    """A few classifiers that mostly agree, on many texts."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(6, size=points)
    return np.where(rng.random((rows, points)) < 0.25, rng.integers(6, size=(rows, points)), truth)


GENERATED = (
    ("symptoms", symptoms, 8, {}),
    ("symptoms", symptoms, 30, {}),
    ("symptoms", symptoms, 6, {"fractional": True}),
    ("symptoms", symptoms, 8, {"acyclic": True}),
    ("categories", categories, 8, {}),
    ("models", models, 5, {"fractional": True}),
    ("`random:16,2,230,1`", lambda: "random:16,2,230,1", 12, {"agnostic": True}),
    ("`random:26,2,200,1`", lambda: "random:26,2,200,1", 8, {"fractional": True, "distinct": True}),
    ("`random:20,3,200,1`", lambda: "random:20,3,200,1", 6, {"fractional": True, "distinct": True}),
)


def _samples(points: int, n: int, options) -> int:
    if options.get("agnostic"):
        return comb(points + n - 1, n)
    filled = sum(comb(points, once) * (points - once) for once in range(min(n - 1, points)))
    return comb(points, n) + filled * (not options.get("distinct"))


def _compared(name: str, source, n: int, options) -> Row:
    hypotheses = oigsat.load(source)
    hall = partial(oigsat.hall, hypotheses, n, **options)
    ours, (row,) = timed(lambda: hall(time_limit=LIMIT).results, 2)
    theirs, (plain,) = timed(lambda: hall(exhaustive=True, time_limit=EXHAUSTIVE_CAP).results, 1)
    agree(name, max(row.lower, plain.lower) <= min(row.upper, plain.upper), True)
    scale = _samples(len(hypotheses.points), n, options) / max(plain.samples_solved, 1)
    scaled = "enumeration" not in plain.upper_rests_on
    theirs *= scale if scaled else 1
    value = f"{row.lower} to {row.upper}" if row.alpha is None else row.alpha
    shape = f"{len(hypotheses):,} × {len(hypotheses.points):,}"
    case = f"{name}, {shape}, n = {n}{''.join(f', {key}' for key in options)}: {value}"
    work = f"{seconds(ours)}, {row.bounds_computed:,} bounds, {row.samples_solved:,} solved"
    ratio = times(theirs / ours) if theirs < 1e5 * ours else f"{theirs / ours:.0e}×"
    return Row(
        case, work, seconds(theirs) + ", scaled" * scaled, ratio if row.alpha is not None else ""
    )


def run() -> Iterator[Row]:
    for name, make, n, options in GENERATED:
        yield _compared(name, make(), n, options)
    folder = os.environ.get("TABLES")
    for path in sorted(Path(folder).glob("*.csv")) if folder else ():
        for n, options in (8, {}), (12, {}), (5, {"fractional": True}), (8, {"acyclic": True}):
            yield _compared(path.name, path, n, options)
