"""The peer of the weighted kinds: an integer ψ in CP-SAT, as one would write it by hand."""

from collections import defaultdict
from functools import cache
from itertools import combinations

from ortools.sat.python import cp_model

from benchmarks.plain_cnf import Rows


def least_alpha(rows: Rows, n: int, kind: str) -> int:
    """A training mistake counts |H|, so that ψ can order the hypotheses between two losses."""
    model, unit, everyone = cp_model.CpModel(), len(rows), range(len(rows))
    alpha, cases = model.new_int_var(0, n, "alpha"), defaultdict(list)

    @cache
    def psi(key: int | None) -> list[cp_model.IntVar]:
        return [model.new_int_var(0, n * unit, "") for _ in everyone]

    @cache
    def totals(training: tuple, key: int | None) -> tuple[cp_model.IntVar, list]:
        losses = (sum(row[x] != y for x, y in training) for row in rows)
        each = [own + unit * loss for own, loss in zip(psi(key), losses, strict=True)]
        least = model.new_int_var(0, n * unit, "")
        model.add_min_equality(least, each)
        return least, each

    for sample in combinations(range(len(rows[0])), n):
        for case in sorted({tuple((x, row[x]) for x in sample) for row in rows}):
            for i, (x, y) in enumerate(case):
                key = x if kind == "weighted-local" else None
                least, each = totals(case[:i] + case[i + 1 :], key)
                cases[case].append(wrong := model.new_bool_var(""))
                for h in everyone:
                    if rows[h][x] != y:
                        model.add(each[h] > least).only_enforce_if(~wrong)
    for mistakes in cases.values():
        model.add(sum(mistakes) <= alpha)
    model.minimize(alpha)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    if solver.solve(model) != cp_model.OPTIMAL:
        raise SystemExit("CP-SAT found no optimum")
    return solver.value(alpha)
