"""The expected error, against an enumeration of the training multisets in NumPy, with HiGHS."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, islice
from math import comb, isclose
from time import process_time

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import gammaln
from threadpoolctl import threadpool_limits

import oigsat
from benchmarks.harness import agree, timed
from benchmarks.report import Speedup, Table, seconds
from benchmarks.tables import categories, symptoms

TABLES = {"categories": partial(categories, 60, 14), "symptoms": partial(symptoms, 80, 20)}
# The sizes are those at which the peer takes one to three seconds. The marginal is uniform.
COMPARED = (
    ("categories", "first-fit", 9),
    ("categories", "worst-erm", 8),
    ("symptoms", "first-fit", 7),
    ("symptoms", "worst-erm", 6),
    ("intervals:10", "first-fit", 12),
    ("ball:9,2", "worst-erm", 13),
    ("random:12,2,100,1", "first-fit", 9),
    ("thresholds:10", "optimal", 8),
    ("intervals:7", "optimal", 11),
    ("ball:6,2", "optimal", 15),
    ("random:6,3,30,1", "optimal", 15),
    ("categories", "optimal", 3),
)
CURVES = (("categories", "worst-erm", "1..200"), ("intervals:8", "optimal", "1..20"))


def _multisets(points: int, m: int, batch: int):
    """In batches: which points each has, as bits, and its chance."""
    every = combinations_with_replacement(range(points), m)
    while some := list(islice(every, batch)):
        counts = (np.array(some)[:, :, None] == np.arange(points)).sum(axis=1)
        logs = gammaln(m + 1) - gammaln(counts + 1).sum(axis=1) - m * np.log(points)
        yield (counts > 0) @ (1 << np.arange(points)), np.exp(logs)


def _fits(rows, m: int):
    """By multiset, target and hypothesis."""
    differs = (rows[:, None] != rows) @ (1 << np.arange(rows.shape[1]))
    for seen, chance in _multisets(rows.shape[1], m, 10**6 // differs.size + 1):
        yield differs & seen[:, None, None] == 0, chance


def _erm(rows, m: int, is_worst: bool) -> float:
    error, risks = (rows[:, None] != rows).mean(axis=2), np.zeros(len(rows))
    for fits, chance in _fits(rows, m):
        if is_worst:
            risks += chance @ (fits * error).max(axis=2)
        else:
            risks += chance @ error[np.arange(len(rows)), fits.argmax(axis=2)]
    return risks.max()


def _optimal(rows, m: int) -> float:
    """A variable for each training set, test point and label, where the rows that fit disagree."""
    (count, points), labels = rows.shape, int(rows.max()) + 1
    firsts, chances = zip(*((fits.argmax(axis=2), p) for fits, p in _fits(rows, m)), strict=True)
    training = np.vstack(firsts) + count * np.arange(sum(map(len, firsts)))[:, None]
    answer = (training[:, :, None] * points + np.arange(points)) * labels + rows
    answers, variable = np.unique(answer, return_inverse=True)
    _, decision, sizes = np.unique(answers // labels, return_inverse=True, return_counts=True)
    is_open = sizes[decision] > 1
    multiset, target, point = is_open[variable.reshape(answer.shape)].nonzero()
    column = (is_open.cumsum() - 1)[variable.reshape(answer.shape)[multiset, target, point]]
    right = sparse.csr_array((np.concatenate(chances)[multiset] / points, (target, column)))
    choice, total = np.unique(decision[is_open], return_inverse=True)[1], is_open.sum()
    sums = sparse.csr_array(
        (np.ones(total), (choice, np.arange(total))), (choice[-1] + 1, total + 1)
    )
    # HiGHS drops tiny coefficients, and the chances are tiny.
    scale = 1 / np.median(right.data)
    bounds = sparse.hstack((-scale * right, -np.ones((count, 1))))
    cost = np.append(np.zeros(total), 1)
    sides = -scale * right.sum(axis=1), sums, np.ones(sums.shape[0])
    return linprog(cost, bounds, *sides, method="highs-ipm").fun / scale


def _loaded(name: str):
    hypotheses = oigsat.load(TABLES[name]() if name in TABLES else name)
    shape = f"{len(hypotheses)} × {len(hypotheses.points)}"
    return hypotheses, f"{name}, {shape}" if name in TABLES else f"`{name}`"


def _ours(hypotheses, learner: str, m):
    return oigsat.risk(hypotheses, m, learner, marginal="uniform", threads=1)


def run() -> Iterator[Table]:
    table = Table("Class", "Learner", "m", "Multisets", "oigsat", "The peer", "Ratio")
    with threadpool_limits(1):
        for name, learner, m in COMPARED:
            hypotheses, shown = _loaded(name)
            rows = hypotheses.columns.T.astype(np.int64)
            ours, result = timed(partial(_ours, hypotheses, learner, m), 2, process_time)
            peer = (
                _optimal if learner == "optimal" else partial(_erm, is_worst=learner == "worst-erm")
            )
            theirs, value = timed(partial(peer, rows, m), 1, process_time)
            agree(f"{name}, {learner}", isclose(result.risk, value, rel_tol=1e-5), True)
            multisets = f"{comb(rows.shape[1] + m - 1, m):,}"
            ratio = Speedup(theirs / ours) if theirs > 1 else ""
            table.add(shown, f"`{learner}`", m, multisets, seconds(ours), seconds(theirs), ratio)
    yield table
    table = Table("Class", "Learner", "m", "Status", "oigsat")
    for name, learner, sizes in CURVES:
        hypotheses, shown = _loaded(name)
        ours, result = timed(partial(_ours, hypotheses, learner, sizes), 1, process_time)
        table.add(shown, f"`{learner}`", sizes, result.status, seconds(ours))
    yield table
