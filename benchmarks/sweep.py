"""The maximum over samples.

The loop is ``peers.sweep``. Where it would take many minutes, it is timed on random samples and
scaled, starting from the true maximum, which is its best case. It must then agree on our worst
sample and find none worse; on the smaller case it runs to the end.
"""

import random
import subprocess
import sys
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
from benchmarks.harness import Row, agree, seconds, timed, versus

TIMED_SAMPLES = 20_000
STRUCTURED = ("intervals:40", "ball:30,3", "cantor:12")
MOST_SOLVED = 100_000


def sparse_rows(points):
    return (np.random.default_rng(0).random((200, points)) < 0.3).astype(np.int64)


def worst_row(rows, n, **options):
    (row,) = oigsat.hall(rows, n, distinct=True, fractional=True, **options).results
    return row


def in_full():
    rows, n = sparse_rows(18), 8
    ours, row = timed(partial(worst_row, rows, n))
    samples = map(list, combinations(range(18), n))
    theirs, alpha = timed(partial(peers.sweep, rows, samples, fractional=True), 1)
    agree("18 points", row.alpha, alpha)
    return versus(f"200 random rows on 18 points, n = 8: {comb(18, n):,} samples", ours, theirs, 30)


def scaled():
    rows, n, rng = sparse_rows(30), 8, random.Random(0)
    ours, row = timed(partial(worst_row, rows, n))
    worst = [int(point[1:]) - 1 for point in row.sample]
    agree("the worst sample", row.alpha, peers.sweep(rows, [worst], fractional=True))
    samples = [sorted(rng.sample(range(30), n)) for _ in range(TIMED_SAMPLES)]
    took, alpha = timed(partial(peers.sweep, rows, [worst, *samples], fractional=True), 1)
    agree("30 points", row.alpha, alpha)
    each = took / TIMED_SAMPLES
    theirs = each * comb(30, n)
    case = f"on 30 points: {comb(30, n):,} samples, the loop at {each * 1e6:.0f} µs each"
    yield versus(case, ours, theirs, 300)
    yield versus("the same on one thread", timed(partial(worst_row, rows, n, threads=1))[0], theirs)
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "rows.npy"), rows)
        command = [
            sys.executable,
            "-m",
            "oigsat",
            "hall",
            path,
            "-n8",
            "--distinct",
            "--fractional",
        ]
        whole, _ = timed(partial(subprocess.run, command, check=True, capture_output=True))
    yield versus("the same as a command, with start-up", whole, theirs, 300)


def shuffled(family):
    rng, columns = np.random.default_rng(0), oigsat.load(family).columns
    return rng.permutation(rng.permutation(columns).T)


def values(table) -> list[Fraction]:
    return [row.alpha for row in table.results]


def run() -> Iterator[Row]:
    yield in_full()
    yield from scaled()
    for family in STRUCTURED:
        for fractional in (False, True):
            hall = partial(oigsat.hall, n="1..12", fractional=fractional)
            took, table = timed(partial(hall, shuffled(family)), 1)
            agree(family, values(table), values(hall(family)))
            most = max(row.samples_solved for row in table.results)
            case = f"`{family}` shuffled, n = 1..12{', fractional' * fractional}"
            ours = f"{seconds(took)}; at most {most:,} samples solved"
            yield Row(case, ours, target=f"< {MOST_SOLVED:,}", met=most < MOST_SOLVED)
