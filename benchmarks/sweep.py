"""The maximum over samples, against a loop with NumPy and OR-Tools."""

import json
import random
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import comb
from pathlib import Path

import numpy as np

import oigsat
from benchmarks import peers
from benchmarks.harness import agree, printed_by, timed
from benchmarks.report import Speedup, Table, seconds
from benchmarks.tables import categories, models, symptoms

TIMED_SAMPLES = 10_000
STRUCTURED = ("intervals:40", "ball:30,3", "cantor:12")


def sparse_rows(points):
    return (np.random.default_rng(0).random((200, points)) < 0.3).astype(np.int64)


def family_rows(family):
    return oigsat.load(family).columns.T.astype(np.int64)


IN_FULL = (
    ("symptoms", symptoms(), 3),
    ("categories", categories(), 4),
    ("classifiers", models(points=25), 5),
    ("random, 2 labels", sparse_rows(18), 8),
    ("random, 3 labels", family_rows("random:20,3,200,1"), 6),
)
SCALED = (("symptoms", symptoms(), 5), ("random, 2 labels", sparse_rows(30), 8))


def worst_row(rows, n):
    (row,) = oigsat.hall(rows, n, distinct=True, fractional=True, threads=1).results
    return row


def described(name, rows, n):
    return f"{name}, {len(rows)} × {rows.shape[1]}", n, f"{comb(rows.shape[1], n):,}"


def in_full() -> Table:
    table = Table("Table", "n", "Samples", "oigsat", "The loop", "Ratio", "As commands")
    start_up, _ = timed(partial(printed_by, "-c", "import numpy, ortools.graph.python.max_flow"))
    for name, rows, n in IN_FULL:
        ours, row = timed(partial(worst_row, rows, n))
        samples = map(list, combinations(range(rows.shape[1]), n))
        theirs, alpha = timed(partial(peers.sweep, rows, samples, fractional=True), 1)
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "rows.npy"), rows)
            flags = "--distinct", "--fractional", "--threads=1", "--json"
            whole, printed = timed(
                partial(printed_by, "-m", "oigsat", "hall", path, "-n", n, *flags)
            )
        agree(name, {row.alpha, Fraction(json.loads(printed)["results"][0]["alpha"])}, {alpha})
        ratios = Speedup(theirs / ours), Speedup((theirs + start_up) / whole)
        table.add(*described(name, rows, n), seconds(ours), seconds(theirs), *ratios)
    return table


def scaled() -> Table:
    table = Table("Table", "n", "Samples", "oigsat", "The loop, scaled", "Ratio", summarized=False)
    for name, rows, n in SCALED:
        rng, points = random.Random(0), range(rows.shape[1])
        ours, row = timed(partial(worst_row, rows, n), 2)
        worst = [int(point[1:]) - 1 for point in row.sample]
        samples = [worst, *(sorted(rng.sample(points, n)) for _ in range(TIMED_SAMPLES))]
        took, alpha = timed(partial(peers.sweep, rows, samples, fractional=True), 1)
        agree(name, row.alpha, alpha)
        theirs = took / len(samples) * comb(len(points), n)
        table.add(*described(name, rows, n), seconds(ours), seconds(theirs), Speedup(theirs / ours))
    return table


def structured() -> Table:
    table = Table("Class", "Time", "Most samples solved for one n")
    hall, rng = (
        partial(oigsat.hall, n="1..12", fractional=True, threads=1),
        np.random.default_rng(0),
    )
    for family in STRUCTURED:
        shuffled = rng.permutation(rng.permutation(oigsat.load(family).columns).T)
        expected = [row.alpha for row in hall(family).results]
        took, rows = timed(lambda rows=shuffled: hall(rows).results, 2)
        agree(family, [row.alpha for row in rows], expected)
        table.add(f"`{family}`", seconds(took), f"{max(row.samples_solved for row in rows):,}")
    return table


def run() -> Iterator[Table]:
    yield from (in_full(), scaled(), structured())
