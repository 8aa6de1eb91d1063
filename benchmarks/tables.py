"""Branch and bound on tables, against ``--exhaustive``."""

import os
from collections.abc import Iterator
from functools import partial
from math import comb
from pathlib import Path

import numpy as np

import oigsat
from benchmarks.harness import agree, timed
from benchmarks.report import Speedup, Table, seconds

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
    ("classifiers", models, 5, {"fractional": True}),
    ("`random:16,2,230,1`", lambda: "random:16,2,230,1", 12, {"agnostic": True}),
    ("`random:26,2,200,1`", lambda: "random:26,2,200,1", 8, {"fractional": True, "distinct": True}),
    ("`random:20,3,200,1`", lambda: "random:20,3,200,1", 6, {"fractional": True, "distinct": True}),
)


def _samples(points: int, n: int, options) -> int:
    if options.get("agnostic"):
        return comb(points + n - 1, n)
    filled = sum(comb(points, once) * (points - once) for once in range(min(n - 1, points)))
    return comb(points, n) + filled * (not options.get("distinct"))


def further_tables() -> list[Path]:
    folder = os.environ.get("TABLES")
    return sorted(Path(folder).glob("*.csv")) if folder else []


def _compared(name: str, source, n: int, options) -> tuple[object, ...]:
    hypotheses = oigsat.load(source)
    hall = partial(oigsat.hall, hypotheses, n, threads=1, **options)
    ours, (row,) = timed(lambda: hall(time_limit=LIMIT).results, 2)
    theirs, (plain,) = timed(lambda: hall(exhaustive=True, time_limit=EXHAUSTIVE_CAP).results, 1)
    agree(name, max(row.lower, plain.lower) <= min(row.upper, plain.upper), True)
    scaled = "enumeration" not in plain.upper_rests_on
    if scaled:
        theirs *= _samples(len(hypotheses.points), n, options) / max(plain.samples_solved, 1)
    return (
        f"{name}, {len(hypotheses):,} × {len(hypotheses.points):,}",
        ", ".join((f"n = {n}", *options)),
        f"{row.lower} to {row.upper}" if row.alpha is None else row.alpha,
        seconds(ours),
        f"{row.bounds_computed:,}",
        f"{row.samples_solved:,}",
        "" if row.alpha is None else f"{Speedup(theirs / ours)}{', scaled' if scaled else ''}",
    )


def run() -> Iterator[Table]:
    table = Table("Table", "Question", "π", "oigsat", "Bounds", "Solved", "`--exhaustive`")
    for name, make, n, options in GENERATED:
        table.add(*_compared(name, make(), n, options))
    for path in further_tables():
        for n, options in (8, {}), (12, {}), (5, {"fractional": True}), (8, {"acyclic": True}):
            table.add(*_compared(path.name, path, n, options))
    yield table
