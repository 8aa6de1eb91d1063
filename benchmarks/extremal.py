"""Questions about every class, against a plain CP-SAT model.

The model has a variable for each labelling and no symmetry breaking of its own. Both sides get one
thread, and the times are processor time, child processes included. A peer's run is stopped after
``CAP`` seconds of it; its ratio is then marked ≥.
"""

import resource
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, product

from ortools.sat.python import cp_model

import oigsat
from benchmarks.harness import Row, agree, capped, mean_ratio, timed, versus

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


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _plain(n: int, k: int, d: int, goal: str) -> Fraction | str:
    resource.setrlimit(resource.RLIMIT_CPU, (CAP, CAP))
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


def _ours(n: int, k: int, d: int, goal: str) -> Fraction | str:
    where = [f"natarajan<={d}"]
    if goal.isalpha():
        return oigsat.extremal(points=n, labels=k, where=where, maximize=goal).value
    return oigsat.extremal(points=n, labels=k, where=[*where, goal]).status


def run() -> Iterator[Row]:
    ratios = []
    for question in QUESTIONS:
        ours, answer = timed(partial(_ours, *question), clock=_processor_time)
        peer, theirs = CAP, None
        # The kernel ends the peer at its cap, which closes the pipe.
        with suppress(EOFError):
            peer, theirs = capped(partial(_plain, *question), 100 * CAP, clock=_processor_time)
        case = "N = {}, K = {}, Natarajan ≤ {}: {}".format(*question) + f" ({answer})"
        if theirs is not None:
            agree(case, answer, theirs)
        ratios.append(peer / ours)
        yield versus(case, ours, peer, stopped=theirs is None)
    yield mean_ratio("Geometric mean", ratios, 10)
