"""Questions about every class, against a plain CP-SAT model."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product

from ortools.sat.python import cp_model

import oigsat
from benchmarks.harness import agree, capped, timed
from benchmarks.report import Speedup, Table, seconds

CAP = 15
# Points, labels, the most Natarajan dimension, and the quantity to maximize.
QUESTIONS = (
    *((2, labels, 1, "size") for labels in (5, 6, 7, 8)),
    (3, 3, 1, "size"),
    (3, 4, 1, "size"),
    (2, 4, 1, "alpha"),
    (5, 2, 2, "alpha"),
    (6, 2, 2, "acyclic"),
    (6, 2, 3, "acyclic"),
    (3, 5, 1, "ds>=3"),
    (3, 6, 1, "ds>=3"),
)
ASKED = {"size": "most size", "alpha": "most α\\*", "acyclic": "most acyclic α", "ds>=3": "DS ≥ 3"}
ENGINES = ("auto", "sat", "ilp")
BY_ENGINE = ((2, 5, 1, "size"), (3, 3, 1, "size"), (2, 4, 1, "alpha"))


def _plain(n: int, k: int, d: int, goal: str) -> Fraction | str:
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    has = {row: model.new_bool_var("") for row in product(range(k), repeat=n)}
    size = sum(has.values())
    model.add(size >= 1)
    for points in combinations(range(n), d + 1):
        seen = {part: model.new_bool_var("") for part in product(range(k), repeat=d + 1)}
        for row, variable in has.items():
            model.add_implication(variable, seen[tuple(row[x] for x in points)])
        for pairs in product(combinations(range(k), 2), repeat=d + 1):
            model.add_bool_or([~seen[corner] for corner in product(*pairs)])

    def edge(row: tuple[int, ...], x: int) -> list[cp_model.IntVar]:
        return [has[(*row[:x], y, *row[x + 1 :])] for y in range(k)]

    if goal == "alpha":
        firsts = [(row, x) for row in has for x in range(n) if row[x] == 0]
        met = [model.new_bool_var("") for _ in firsts]
        for variable, first in zip(met, firsts, strict=True):
            model.add_max_equality(variable, edge(*first))
        excess, alpha = n * size - sum(met), Fraction(0)
        while True:
            model.maximize(alpha.denominator * excess - alpha.numerator * size)
            solver.solve(model)
            if solver.objective_value < 0.5:
                return alpha
            alpha = Fraction(solver.value(excess), solver.value(size))
    if goal == "size":
        model.maximize(size)
    else:
        margin = model.new_int_var(0 if goal == "acyclic" else n, n, "")
        for row, variable in has.items():
            crowded = [model.new_bool_var("") for _ in range(n)]
            for x, each in enumerate(crowded):
                model.add_bool_or([~each, *(v for v in edge(row, x) if v is not variable)])
            model.add(sum(crowded) >= margin).only_enforce_if(variable)
        model.maximize(margin)
    infeasible = solver.solve(model) == cp_model.INFEASIBLE
    return "none" if infeasible else Fraction(round(solver.objective_value))


def _ours(n: int, k: int, d: int, goal: str, **options) -> Fraction | str:
    where = [f"natarajan<={d}"]
    if goal.isalpha():
        return oigsat.extremal(points=n, labels=k, where=where, maximize=goal, **options).value
    return oigsat.extremal(points=n, labels=k, where=[*where, goal], **options).status


def run() -> Iterator[Table]:
    columns = "N", "K", "Natarajan at most", "Question", "Answer"
    table = Table(*columns, "oigsat", "CP-SAT", "Ratio")
    for question in QUESTIONS:
        ours, answer = timed(partial(_ours, *question))
        peer, theirs = capped(partial(_plain, *question), CAP)
        if not (stopped := theirs is None):
            agree(str(question), answer, theirs)
        figures = seconds(ours), "≥ " * stopped + seconds(peer), Speedup(peer / ours, stopped)
        table.add(*question[:3], ASKED[question[3]], answer, *figures)
    yield table
    table = Table(*columns, *(f"`{engine}`" for engine in ENGINES))
    for question in BY_ENGINE:
        runs = [timed(partial(_ours, *question, engine=engine), 1) for engine in ENGINES]
        agree(str(question), len({answer for _, answer in runs}), 1)
        table.add(*question[:3], ASKED[question[3]], runs[0][1], *(seconds(t) for t, _ in runs))
    yield table
