"""Each lowering has exactly the model's solutions, projected onto the model's variables."""

import math
import random
from itertools import combinations, product

import brute
import models
import numpy as np
import pytest
from pysat.solvers import Solver

import oigsat
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.model import constraints as model_module
from oigsat.model import formats, linear, text
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Groups
from oigsat.model.evaluate import violation
from oigsat.questions.sample.encoding import orientation_model
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_CARDINALITY, FORMATS


def cnf_of(model, alpha=0, cardinality=DEFAULT_CARDINALITY):
    return Cnf.of(model, alpha, cardinality, Deadline())


def clauses_of(cnf):
    """Read back from the text, so that the writer and its header are tested too."""
    header, *lines = b"".join(formats.dimacs(cnf)).decode().splitlines()
    clauses = [[int(word) for word in line.split()] for line in lines]
    assert header == f"p cnf {cnf.variable_count} {len(clauses)}"
    assert all(clause.pop() == 0 and 0 not in clause for clause in clauses)
    assert sum(map(len, clauses)) == cnf.literal_count
    assert all(abs(literal) <= cnf.variable_count for clause in clauses for literal in clause)
    return clauses


def projected(model, alpha=0, cardinality=DEFAULT_CARDINALITY):
    found, variables = set(), range(1, model.variable_count + 1)
    with Solver(name="minisat22") as solver:
        solver.append_formula(clauses_of(cnf_of(model, alpha, cardinality)))
        while solver.solve():
            true = set(solver.get_model())
            found.add((0, *(int(x in true) for x in variables)))
            solver.add_clause([-x if x in true else x for x in variables])
    return found


def counting(size, bound):
    model = models.blank(size)
    model.at_most(Groups.of([range(1, size + 1)]), np.array([bound]), plus_alpha=False)
    return model


@pytest.mark.parametrize("cardinality", CARDINALITY_ENCODINGS)
def test_at_most_has_the_binomial_number_of_models(cardinality):
    for size in range(11):
        for bound in range(-2, size + 2):
            found = projected(counting(size, bound), 0, cardinality)
            assert len(found) == sum(math.comb(size, k) for k in range(bound + 1))
            assert all(sum(values) <= bound for values in found)


@pytest.mark.parametrize("cardinality", CARDINALITY_ENCODINGS)
def test_long_groups_are_counted_exactly(cardinality):
    rng = random.Random(0)
    for size in (17, 26, 37, 64, 81):
        for bound in (1, 2, 9, size // 2, size - 2):
            clauses = clauses_of(cnf_of(counting(size, bound), 0, cardinality))
            with Solver(name="minisat22", bootstrap_with=clauses) as solver:
                for count in (bound, bound + 1, rng.randint(0, size)) * 15:
                    true = rng.sample(range(1, size + 1), count)
                    assert solver.solve(true) == (count <= bound)


@pytest.mark.parametrize("seed", range(60))
def test_cnf_and_evaluation_agree_with_brute_force(seed):
    model, alpha = models.random_model(seed), seed % 4
    expected = models.solutions(model, alpha)
    assert projected(model, alpha, CARDINALITY_ENCODINGS[seed % 6]) == expected
    for bits in product((0, 1), repeat=model.variable_count):
        accepted = violation(model, np.array((0, *bits)), alpha) is None
        assert accepted == ((0, *bits) in expected)


def linear_solutions(program, primary):
    """By brute force over every column. Whole levels are enough, as their rows are differences."""
    alpha = [] if program.ceiling is None else [program.ceiling]
    tops = [0, *[1] * program.booleans, *program.level_tops, *alpha]
    points = np.indices([top + 1 for top in tops], np.int8).reshape(len(tops), -1)
    for rows in program.blocks:
        for first, last, side in zip(rows.start, rows.start[1:], rows.sides, strict=False):
            columns = rows.columns[first:last]
            assert len(set(columns)) == len(columns) > 0
            total = rows.coefficients[first:last] @ points[columns]
            kept = {"<=": total <= side, ">=": total >= side, "=": total == side}[rows.sense]
            points = points[:, kept]
    return points[: primary + 1], points[-1]


@pytest.mark.parametrize("seed", range(40))
def test_linear_rows_agree_with_brute_force(seed):
    model, alpha = models.random_model(seed), seed % 4
    expected = models.solutions(model, alpha)
    fixed, _ = linear_solutions(linear.lower(model, alpha, Deadline()), model.variable_count)
    assert set(map(tuple, fixed.T.tolist())) == expected
    program = linear.lower(model, 3, Deadline(), minimize=True)
    free, alphas = linear_solutions(program, model.variable_count)
    assert set(map(tuple, free[:, alphas == alpha].T.tolist())) == expected


@pytest.mark.parametrize(
    ("size", "pairs", "acyclic_orientations"),
    [
        (6, None, math.factorial(6)),
        (9, [(i, (i + 1) % 9) for i in range(9)], 2**9 - 2),
        (6, list(product(range(3), range(3, 6))), 230),
        (8, [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1], 1862),
        (50, [(0, 49), (7, 3)], 4),
    ],
)
def test_an_order_has_one_model_per_acyclic_orientation(size, pairs, acyclic_orientations):
    assert len(projected(models.ordered(size, pairs))) == acyclic_orientations


def test_transitivity_follows_an_elimination_and_not_all_triples():
    ring = models.ordered(1000, [(i, (i + 1) % 1000) for i in range(1000)])
    assert cnf_of(ring).clause_count == 2 * 998
    assert cnf_of(models.ordered(40)).clause_count == 2 * math.comb(40, 3)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("agnostic", [False, True])
def test_the_projected_models_are_the_valid_orientations(seed, agnostic):
    rows = brute.random_rows(seed, labels=2) if agnostic else brute.random_rows(seed, rows=9)
    hypotheses = oigsat.load(rows).with_labels("01" if agnostic else None)
    credit, edges = brute.graph(rows, labels=2 if agnostic else None)
    graph = build_graph(hypotheses, range(len(rows[0])), Setting(agnostic))
    alpha = seed % 2 + 1
    choices = product(*edges.values())
    valid = sum(brute.worst_error(credit, edges, heads) <= alpha for heads in choices)
    assert len(projected(orientation_model(graph), alpha)) == valid


@pytest.mark.parametrize("form", FORMATS)
def test_the_bytes_do_not_depend_on_the_size_of_a_batch(form, monkeypatch):
    model = orientation_model(build_graph(oigsat.load("ball:7,2"), range(7)), Setting(acyclic=True))

    def written():
        return b"".join(formats.formula(model, form, 3, "totalizer", False).text(()))

    whole = written()
    for batch in (1, 7, 100):
        monkeypatch.setattr(model_module, "BATCH", batch)
        assert written() == whole


def test_numbers_of_every_length_are_written_as_python_writes_them():
    numbers = [sign * (10**k + d) for k in range(18) for d in (-1, 0, 1) for sign in (1, -1)]
    for some in (numbers, numbers[:20], []):
        written = text.records(text.integer(np.array(some, np.int64)), b" ")
        assert written.decode() == "".join(f"{number} " for number in some)


def test_a_huge_alpha_does_not_overflow():
    assert len(projected(models.pigeons(3, 2), 10**40)) == 8


@pytest.mark.parametrize("form", FORMATS)
def test_a_formula_past_the_limit_is_refused(form):
    model = models.pigeons(30, 30)
    with oigsat.limits(max_formula_size=1000), pytest.raises(oigsat.LimitError, match="formula"):
        formats.formula(model, form, 3, DEFAULT_CARDINALITY, False)


@pytest.mark.parametrize(
    "model", [lambda: counting(100_000, 50_000), lambda: models.ordered(600)], ids=["sum", "order"]
)
def test_an_enormous_formula_is_refused_before_it_is_built(model):
    with pytest.raises(oigsat.LimitError, match="--max-formula-size"):
        cnf_of(model(), 0, "seqcounter")


def test_lowering_stops_at_the_deadline():
    with pytest.raises(OutOfTime):
        Cnf.of(counting(9000, 4000), 0, "totalizer", Deadline.after(0.05))
    with pytest.raises(OutOfTime):
        linear.lower(models.pigeons(3, 3), 1, Deadline.after(0))


@pytest.mark.parametrize("seed", range(40))
def test_weighted_sums_agree_with_brute_force(seed):
    rng, model, alpha = random.Random(seed), models.blank(9), seed % 4
    choices = [[1, 2, 3], [-4, 5], [6], [-7, -8, 9]]
    model.at_most(Groups.of(choices), np.ones(4, int), plus_alpha=False)
    largest = rng.choice([2, 6, 10**8])
    sums = [rng.sample(choices, rng.randint(0, 4)) for _ in range(2)] * 2
    weights = [{x: rng.randint(1, largest) for choice in each for x in choice} for each in sums[:2]]
    bounds = [rng.randint(-2, 3 * largest) for _ in sums]
    weights *= 2
    flat = np.array([weight for each in weights for weight in each.values()], int)
    opens = np.array([x == choice[0] for each in sums for choice in each for x in choice], bool)
    free = models.solutions(model, 0)
    model.weighted_sum(Groups.of(map(list, weights)), flat, opens, np.array(bounds))

    def weighs(values, each):
        return sum(weight for x, weight in each.items() if values[abs(x)] == (x > 0))

    pairs = list(zip(weights, bounds, strict=True))
    expected = {v for v in free if all(weighs(v, each) <= bound + alpha for each, bound in pairs)}
    assert projected(model, alpha) == expected
    assert {v for v in free if violation(model, np.array(v), alpha) is None} == expected
    fixed, _ = linear_solutions(linear.lower(model, alpha, Deadline()), model.variable_count)
    assert set(map(tuple, fixed.T.tolist())) == expected
