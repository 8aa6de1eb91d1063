"""The peer of ``synthesize``: the CNF that one would write by hand, in PySAT's CaDiCaL."""

from collections import Counter, defaultdict
from itertools import combinations, count

from pysat.card import CardEnc
from pysat.solvers import Solver

Rows = list[tuple[str, ...]]
Sample = tuple[int, ...]


def _least(rows: Rows, samples: list[Sample], kind: str) -> int:
    """One formula in one solver. An assumption switches on the bound, from α = 0 up."""
    everyone, fresh, clauses = range(len(rows)), count(1), []
    fitting, choices, orders, cases = {}, {}, {}, defaultdict(list)

    def order(key: int | None) -> list[list[int]]:
        if key not in orders:
            before = orders[key] = [[0] * len(rows) for _ in everyone]
            for a, b in combinations(everyone, 2):
                before[a][b] = next(fresh)
                before[b][a] = -before[a][b]
            for a, b, c in combinations(everyone, 3):
                clauses.append([before[a][b], before[b][c], before[c][a]])
                clauses.append([before[b][a], before[c][b], before[a][c]])
        return orders[key]

    def choice(options: list[int], x: int) -> dict[int, int]:
        nonlocal fresh
        picks = {h: next(fresh) for h in options}
        clauses.append(list(picks.values()))
        if kind in ("global", "local", "acyclic"):
            # The order already allows only one pick.
            before = order(x if kind == "local" else None)
            clauses.extend([-picks[a], before[a][b]] for a in options for b in options if a != b)
        elif len(options) <= 8:
            clauses.extend([-a, -b] for a, b in combinations(picks.values(), 2))
        else:
            counter = CardEnc.atmost(list(picks.values()), top_id=max(picks.values()))
            clauses.extend(counter.clauses)
            fresh = count(counter.nv + 1)
        return picks

    for sample in samples:
        for x in sample:
            seen = tuple(point for point in sample if point != x)
            if seen not in fitting:
                fitting[seen] = defaultdict(list)
                for h, row in enumerate(rows):
                    fitting[seen][tuple(row[point] for point in seen)].append(h)
            for labels, fit in fitting[seen].items():
                truths = {rows[h][x]: h for h in fit}
                if len(fit if kind == "proper" else truths) == 1:
                    continue
                key = (seen, labels, x if kind in ("optimal", "local", "acyclic") else None)
                if key not in choices:
                    choices[key] = choice(everyone if kind == "proper" else fit, x)
                for label, truth in truths.items():
                    right = next(fresh)
                    picks = choices[key].items()
                    clauses.append([-right, *(pick for h, pick in picks if rows[h][x] == label)])
                    cases[sample, truth].append(right)

    with Solver(name="cadical195", bootstrap_with=clauses) as solver:
        for alpha in count():
            switch = next(fresh)
            for slots in cases.values():
                for some in combinations(slots, alpha + 1):
                    solver.add_clause([-switch, *some])
            if solver.solve([switch]):
                return alpha
            solver.add_clause([-switch])


def least_alpha(rows: Rows, n: int, kind: str) -> int:
    samples = list(combinations(range(len(rows[0])), n))
    if kind not in ("optimal", "acyclic", "worst-erm"):
        return _least(rows, samples, kind)
    graphs = {tuple(sorted({tuple(row[x] for x in sample) for row in rows})) for sample in samples}
    if kind != "worst-erm":
        return max(_least(vertices, [tuple(range(n))], kind) for vertices in graphs)
    worst = 0
    for vertices in graphs:
        edges = Counter((i, v[:i] + v[i + 1 :]) for v in vertices for i in range(n))
        shared = (sum(edges[i, v[:i] + v[i + 1 :]] > 1 for i in range(n)) for v in vertices)
        worst = max(worst, *shared)
    return worst
