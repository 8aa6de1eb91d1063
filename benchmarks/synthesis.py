"""Restricted learners, against a plain CNF.

The baseline has all-triples transitivity, pairwise at-most-one and a fresh CaDiCaL for each α from
0 up. It is spared what is obviously needless: training sets that one hypothesis fits, and one
formula for all samples where the kind lets them be solved apart. Each of its runs is stopped after
``CAP`` seconds; a ratio marked ≥ has such a run in it, and is a lower bound.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, count
from pathlib import Path

from pysat.card import CardEnc
from pysat.formula import IDPool
from pysat.solvers import Solver

import oigsat
from benchmarks.harness import Row, agree, capped, seconds, timed, versus
from oigsat.questions.synthesis.kinds import KINDS

CAP = 20
CANTOR_SIZES = (2, 3, 4)
# No witness settles these, so both sides need the SAT solver.
SEARCHED = (
    (Path(__file__).parent.parent / "instances/separations/acyclic-below-local.csv", 2, "local"),
)
LARGEST = (10, 12, 14)

Rows = list[tuple[str, ...]]


def _satisfiable(rows: Rows, samples: list[tuple[int, ...]], kind: str, alpha: int) -> bool:
    pool, chosen, ranked = IDPool(), set(), set()
    everyone = range(len(rows))

    def before(order: object, a: int, b: int) -> int:
        return pool.id((order, a, b)) if a < b else -pool.id((order, b, a))

    def right(sample: tuple[int, ...], truth: int, x: int) -> int | None:
        train = tuple((point, rows[truth][point]) for point in sample if point != x)
        fit = [h for h in everyone if all(rows[h][point] == y for point, y in train)]
        if len(fit) == 1:
            return None
        key = (train, x) if kind in ("optimal", "local", "acyclic") else train
        picks = {h: pool.id((key, h)) for h in (everyone if kind == "proper" else fit)}
        if key not in chosen:
            chosen.add(key)
            solver.add_clause(list(picks.values()))
            solver.append_formula([-a, -b] for a, b in combinations(picks.values(), 2))
            order = ("order", x if kind == "local" else None)
            if kind in ("global", "local", "acyclic"):
                ranked.add(order)
                rivals = ((a, b) for a in fit for b in fit if a != b)
                solver.append_formula([-picks[a], before(order, a, b)] for a, b in rivals)
        literal = pool.id(("right", sample, truth, x))
        solver.add_clause([-literal, *(picks[h] for h in picks if rows[h][x] == rows[truth][x])])
        return literal

    with Solver(name="cadical195") as solver:
        for sample in samples:
            for truth in {tuple(rows[h][x] for x in sample): h for h in everyone}.values():
                wrong = [-slot for x in sample if (slot := right(sample, truth, x))]
                if len(wrong) > alpha:
                    solver.append_formula(CardEnc.atmost(wrong, alpha, vpool=pool).clauses)
        for order in ranked:
            table = [[before(order, a, b) for b in everyone] for a in everyone]
            for a, b, c in combinations(everyone, 3):
                solver.add_clause([table[a][b], table[b][c], table[c][a]])
                solver.add_clause([table[b][a], table[c][b], table[a][c]])
        return bool(solver.solve())


def _baseline(rows: Rows, n: int, kind: str) -> int:
    def least(rows: Rows, samples: list[tuple[int, ...]]) -> int:
        return next(alpha for alpha in count() if _satisfiable(rows, samples, kind, alpha))

    samples = list(combinations(range(len(rows[0])), n))
    if kind not in ("optimal", "acyclic", "worst-erm"):
        return least(rows, samples)
    graphs = [sorted({tuple(row[x] for x in sample) for row in rows}) for sample in samples]
    if kind != "worst-erm":
        return max(least(vertices, [tuple(range(n))]) for vertices in graphs)
    return max(
        sum(any(u != v and u[:i] + u[i + 1 :] == v[:i] + v[i + 1 :] for u in vs) for i in range(n))
        for vs in graphs
        for v in vs
    )


def _compared(
    case: str, source: str | Path, sizes: tuple[int, ...], kind: str
) -> tuple[Row, float, bool]:
    """The row, the baseline's time, and whether it was stopped."""
    ours, result = timed(partial(oigsat.synthesize, source, sizes, kind, size_based=True))
    agree(case, result.status, "optimal")
    hypotheses = oigsat.load(source)
    rows = list(map(hypotheses.row, range(len(hypotheses))))
    runs = [capped(partial(_baseline, rows, n, kind), CAP) for n in sizes]
    for row, (_, alpha) in zip(result.rows, runs, strict=True):
        if alpha is not None:
            agree(case, row.alpha, alpha)
    peer, stopped = sum(took for took, _ in runs), any(alpha is None for _, alpha in runs)
    case += f": α = {', '.join(str(row.alpha) for row in result.rows)}"
    return versus(case, ours, peer, stopped=stopped), peer, stopped


def run() -> Iterator[Row]:
    total, any_stopped = 0.0, False
    for kind in KINDS:
        row, peer, stopped = _compared(
            f"`cantor:8`, n = 2..4, {kind}", "cantor:8", CANTOR_SIZES, kind
        )
        total, any_stopped = total + peer, any_stopped or stopped
        yield row
    ours, _ = timed(partial(oigsat.synthesize, "cantor:8", CANTOR_SIZES, "all", size_based=True))
    yield versus("**`cantor:8`, the whole table**", ours, total, 10, any_stopped)

    for source, n, kind in SEARCHED:
        yield _compared(f"`{Path(source).stem}`, n = {n}, {kind}, by SAT", source, (n,), kind)[0]

    for points in LARGEST:
        sizes = f"2..{points // 2}"
        whole_table = partial(oigsat.synthesize, f"cantor:{points}", sizes, "all", time_limit=120)
        ours, result = timed(whole_table, 1)
        settled = sum(row.status == "optimal" for row in result.rows)
        case = f"`cantor:{points}`, n = {sizes}, all kinds"
        yield Row(case, f"{seconds(ours)}; {settled} of {len(result.rows)} values settled")
