"""Questions about every class, against a plain CP-SAT model."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, combinations_with_replacement, product
from operator import ne, or_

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
# The universe, the group, and the most Natarajan dimension.
STRUCTURED = (
    ("slice:6,3", None, 2),
    ("slice:7,3", None, 2),
    ("slice:8,3", None, 2),
    ("ball:6,3", None, 2),
    ("intervals:9", None, 1),
    ("random:8,3,60,1", None, 1),
    ("slice:8,4", "rotate-points", 3),
    ("slice:9,4", "rotate-points", 3),
    ("slice:10,5", "rotate-points", 4),
    ("slice:11,4", "rotate-points", 3),
    ("slice:13,3", "rotate-points", 2),
    ("cube:2,13", "rotate-labels", 1),
    ("cube:2,21", "rotate-labels", 1),
    ("cube:2,28", "rotate-labels", 1),
    ("cube:2,35", "rotate-labels", 1),
    ("cube:2,40", "rotate-labels", 1),
    ("cube:3,7", "rotate-labels", 1),
    ("cube:3,8", "rotate-labels", 1),
    ("cube:3,11", "rotate-labels", 1),
    ("cube:3,13", "rotate-labels", 1),
    ("cube:4,5", "rotate-labels", 1),
    ("cube:4,7", "rotate-labels", 1),
    ("cube:3,5", "rotate-labels", 2),
    ("cube:3,6", "rotate-points", 1),
    ("cube:4,4", "rotate-points", 1),
    ("cube:7,2", "rotate-points", 3),
)
ROTATED = {
    None: lambda row, k: row,
    "rotate-points": lambda row, k: row[-1:] + row[:-1],
    "rotate-labels": lambda row, k: tuple((y + 1) % k for y in row),
}
# Points, labels, the most Natarajan dimension, the least rtd, and what to do with the size.
TEACHING = (
    (4, 2, 2, 3, "minimize"),
    (5, 2, 2, 3, "minimize"),
    (5, 2, 2, 3, "maximize"),
    (5, 2, 3, 4, "minimize"),
    (6, 2, 2, 3, "minimize"),
    (6, 2, 2, 4, "minimize"),
    (6, 2, 3, 5, "minimize"),
    (3, 4, 1, 2, "maximize"),
    (3, 4, 1, 3, "minimize"),
)
# The same, with the user's clauses in place of rtd. The size is maximized.
CLAUSES = (
    (4, 2, 1, "union-closed"),
    (5, 2, 2, "union-closed"),
    (6, 2, 1, "union-closed"),
    (6, 2, 2, "union-closed"),
    (5, 2, 2, "no neighbours"),
    (6, 2, 2, "no neighbours"),
    (6, 2, 2, "antichain"),
    (6, 2, 2, "intersecting"),
    (2, 6, 1, "empty diagonal"),
    (2, 7, 1, "empty diagonal"),
)
# For two rows, the rows of which the class must then have one; or None if they need none.
PAIRS = {
    "union-closed": lambda a, b: [tuple(map(max, a, b))],
    "no neighbours": lambda a, b: [] if sum(map(ne, a, b)) == 1 else None,
    "antichain": lambda a, b: [] if a != b == tuple(map(max, a, b)) else None,
    "intersecting": lambda a, b: None if any(map(min, a, b)) else [],
    "empty diagonal": lambda a, b: [] if a == b == a[::-1] else None,
}
ENGINES = ("auto", "sat", "ilp")
BY_ENGINE = ((2, 5, 1, "size"), (3, 3, 1, "size"), (2, 4, 1, "alpha"))


def _bounded(n: int, k: int, d: int) -> tuple[cp_model.CpModel, cp_model.CpSolver, dict]:
    """A class of Natarajan dimension at most d."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    has = {row: model.new_bool_var("") for row in product(range(k), repeat=n)}
    model.add(sum(has.values()) >= 1)
    for points in combinations(range(n), d + 1):
        seen = {part: model.new_bool_var("") for part in product(range(k), repeat=d + 1)}
        for row, variable in has.items():
            model.add_implication(variable, seen[tuple(row[x] for x in points)])
        for pairs in product(combinations(range(k), 2), repeat=d + 1):
            model.add_bool_or([~seen[corner] for corner in product(*pairs)])
    return model, solver, has


def _plain(n: int, k: int, d: int, goal: str) -> Fraction | str:
    model, solver, has = _bounded(n, k, d)
    size = sum(has.values())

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


def _plain_structured(universe: str, group: str | None, d: int) -> int:
    """The most rows, with a variable for each orbit and each clause written once."""
    hypotheses = oigsat.load(universe)
    rows, k = list(map(tuple, hypotheses.columns.T.tolist())), len(hypotheses.labels)
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    has: dict[tuple[int, ...], cp_model.IntVar] = {}
    for row in (row for row in rows if row not in has):
        variable = model.new_bool_var("")
        while row not in has:
            has[row] = variable
            row = ROTATED[group](row, k)
    shadows, clauses = {}, set()
    for points in combinations(range(len(rows[0])), d + 1):
        fibres = defaultdict(set)
        for row, variable in has.items():
            fibres[tuple(row[x] for x in points)].add(variable.index)
        for fibre in set(map(frozenset, fibres.values())) - shadows.keys():
            members = list(map(model.get_bool_var_from_proto_index, fibre))
            shadows[fibre] = members[0] if len(members) == 1 else model.new_bool_var("")
            for member in members if len(members) > 1 else ():
                model.add_implication(member, shadows[fibre])
        seen = {part: shadows[frozenset(fibre)].index for part, fibre in fibres.items()}
        for pairs in product(combinations(range(k), 2), repeat=d + 1):
            clauses.add(frozenset(map(seen.get, product(*pairs))))
    for clause in (clause for clause in clauses if None not in clause):
        model.add_bool_or([~model.get_bool_var_from_proto_index(i) for i in clause])
    model.maximize(sum(has.values()))
    solver.solve(model)
    return round(solver.objective_value)


def _ours_structured(universe: str, group: str | None, d: int) -> Fraction:
    asked = {"within": universe}
    if universe.startswith("cube"):
        asked = dict(zip(("points", "labels"), map(int, universe[5:].split(",")), strict=True))
    asked |= {"invariant": group or (), "where": f"natarajan<={d}", "maximize": "size"}
    return oigsat.extremal(**asked).value


def _plain_teaching(n: int, k: int, d: int, rtd: int, sense: str) -> int | str:
    """The smallest such class is its own witness, and the peer is told so."""
    model, solver, has = _bounded(n, k, d)
    hard = has if sense == "minimize" else {row: model.new_bool_var("") for row in has}
    model.add_bool_or(hard.values())
    for row, variable in hard.items():
        model.add_implication(variable, has[row])
        for points in combinations(range(n), rtd - 1):
            alike = (other for other in has if all(other[x] == row[x] for x in points))
            model.add_bool_or([~variable, *(hard[other] for other in alike if other != row)])
    getattr(model, sense)(sum(has.values()))
    infeasible = solver.solve(model) == cp_model.INFEASIBLE
    return "none" if infeasible else round(solver.objective_value)


def _ours_teaching(n: int, k: int, d: int, rtd: int, sense: str) -> Fraction | str:
    where = [f"natarajan<={d}", f"rtd>={rtd}"]
    found = oigsat.extremal(points=n, labels=k, where=where, **{sense: "size"})
    return found.value or found.status


def _clauses(n: int, k: int, name: str) -> Iterator[tuple[tuple, tuple, list]]:
    for a, b in combinations_with_replacement(product(range(k), repeat=n), 2):
        if (needed := PAIRS[name](a, b)) is not None and not {a, b} & set(needed):
            yield a, b, needed


def _plain_clauses(n: int, k: int, d: int, name: str) -> int:
    model, solver, has = _bounded(n, k, d)
    for a, b, needed in _clauses(n, k, name):
        model.add_bool_or([~has[a], ~has[b], *map(has.get, needed)])
    model.maximize(sum(has.values()))
    solver.solve(model)
    return round(solver.objective_value)


def _ours_clauses(n: int, k: int, d: int, name: str) -> Fraction:
    has, where = oigsat.has, [f"natarajan<={d}"]
    for a, b, needed in _clauses(n, k, name):
        where.append(reduce(or_, map(has, needed), ~has(a) | ~has(b)))
    return oigsat.extremal(points=n, labels=k, where=where, maximize="size").value


def with_conditions() -> Iterator[Table]:
    shape, figures = ("N", "K", "Natarajan at most"), ("oigsat", "CP-SAT", "Ratio")
    table = Table(*shape, "rtd at least", "Question", "Answer", *figures)
    for question in TEACHING:
        asked = "least size" if question[4] == "minimize" else "most size"
        table.add(*question[:4], asked, *_against(_ours_teaching, _plain_teaching, question))
    yield table
    table = Table(*shape, "Clauses", "Most size", *figures)
    for question in CLAUSES:
        table.add(*question, *_against(_ours_clauses, _plain_clauses, question))
    yield table


def _against(ours, peer, question) -> tuple[object, ...]:
    time, answer = timed(partial(ours, *question))
    peers_time, theirs = capped(partial(peer, *question), CAP)
    if not (stopped := theirs is None):
        agree(str(question), answer, theirs)
    ratio = Speedup(peers_time / time, stopped)
    return answer, seconds(time), "≥ " * stopped + seconds(peers_time), ratio


def run() -> Iterator[Table]:
    columns = "N", "K", "Natarajan at most", "Question", "Answer"
    table = Table(*columns, "oigsat", "CP-SAT", "Ratio")
    for question in QUESTIONS:
        table.add(*question[:3], ASKED[question[3]], *_against(_ours, _plain, question))
    yield table
    table = Table("Universe", "Group", columns[2], "Most size", "oigsat", "CP-SAT", "Ratio")
    for question in STRUCTURED:
        figures = _against(_ours_structured, _plain_structured, question)
        table.add(f"`{question[0]}`", question[1] or "", question[2], *figures)
    yield table
    yield from with_conditions()
    table = Table(*columns, *(f"`{engine}`" for engine in ENGINES))
    for question in BY_ENGINE:
        runs = [timed(partial(_ours, *question, engine=engine), 1) for engine in ENGINES]
        agree(str(question), len({answer for _, answer in runs}), 1)
        table.add(*question[:3], ASKED[question[3]], runs[0][1], *(seconds(t) for t, _ in runs))
    yield table
