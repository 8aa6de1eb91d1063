"""The peer of the weighted kinds and of other settings: CP-SAT, as one would write it by hand."""

from collections import defaultdict
from functools import cache
from itertools import combinations, product

from ortools.sat.python import cp_model

from benchmarks.plain_cnf import Rows


def least_alpha(
    rows: Rows,
    n: int,
    kind: str,
    agnostic: bool = False,
    list_size: int = 1,
    undefined: str | None = None,
    loss: str | None = None,
) -> int:
    """ψ is an integer. A training mistake counts |H|, so that ψ can order the rows between two."""
    model, unit, everyone = cp_model.CpModel(), len(rows), range(len(rows))
    labels = sorted({label for row in rows for label in row} - {undefined})

    def cost(said: str, truth: str) -> int:
        return abs(int(said) - int(truth)) if loss else int(said != truth)

    most = max(cost(a, b) for a in labels for b in labels)
    top = n * most * unit
    alpha = model.new_int_var(0, n * most, "alpha")

    @cache
    def losses(training: tuple) -> list[int]:
        return [sum(cost(row[x], y) for x, y in training) for row in rows]

    @cache
    def picks(training: tuple) -> dict[int, cp_model.IntVar]:
        least = min(losses(training))
        allowed = [h for h in everyone if kind == "proper" or losses(training)[h] == least]
        picked = {h: model.new_bool_var("") for h in allowed}
        model.add(sum(picked.values()) == min(list_size, len(picked)))
        return picked

    @cache
    def psi(key: int | None) -> list[cp_model.IntVar]:
        return [model.new_int_var(0, top if "weighted" in kind else unit - 1, "") for _ in everyone]

    @cache
    def scores(training: tuple, x: int) -> dict[str, cp_model.IntVar]:
        """Under an order in the realizable setting, only the rows that fit can matter."""
        own, totals = psi(x if kind.endswith("local") else None), defaultdict(list)
        for h, mistakes in enumerate(losses(training)):
            if rows[h][x] != undefined and ("weighted" in kind or agnostic or not mistakes):
                totals[rows[h][x]].append(own[h] + unit * mistakes)
        least = {label: model.new_int_var(0, 2 * top, "") for label in totals}
        for label, each in totals.items():
            model.add_min_equality(least[label], each)
        return least

    @cache
    def paid(training: tuple, x: int, y: str) -> object:
        if kind in ("proper", "erm") and list_size == 1:
            return sum(cost(rows[h][x], y) * pick for h, pick in picks(training).items())
        total = model.new_int_var(0, most, "")
        if kind in ("proper", "erm"):
            model.add(total + sum(p for h, p in picks(training).items() if rows[h][x] == y) >= 1)
            return total
        score, ahead = scores(training, x), {}
        if y not in score:
            return 1
        for label in score.keys() - {y}:
            ahead[label] = model.new_bool_var("")
            rivals = [score[z] for z in score if z != label] if loss else [score[y]]
            best = model.new_int_var(0, 2 * top, "")
            model.add_min_equality(best, rivals)
            model.add(score[label] > best).only_enforce_if(~ahead[label])
            if list_size == 1:
                model.add(total >= cost(label, y) * ahead[label])
        if list_size > 1:
            model.add(sum(ahead.values()) < list_size + len(labels) * total)
        return total

    for sample in combinations(range(len(rows[0])), n):
        shown = {tuple(row[x] for x in sample) for row in rows}
        for truth in product(labels, repeat=n) if agnostic else sorted(shown):
            if undefined not in truth:
                case = tuple(zip(sample, truth, strict=True))
                slots = (paid(case[:i] + case[i + 1 :], *case[i]) for i in range(n))
                model.add(sum(slots) - min(losses(case)) <= alpha)
    model.minimize(alpha)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    if solver.solve(model) != cp_model.OPTIMAL:
        raise SystemExit("CP-SAT found no optimum")
    return solver.value(alpha)
