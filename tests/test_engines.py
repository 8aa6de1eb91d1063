"""Brute force = flow = SAT = ILP, and an engine that lies is caught."""

from fractions import Fraction
from itertools import product

import brute
import numpy as np
import pytest
from pysat.solvers import Solver

import oigsat
from oigsat.solvers import ilp


def small_cases(count):
    for seed in range(count):
        labels = 3 if seed % 3 == 0 else None
        rows = brute.random_rows(seed, points=2 if labels else 3, rows=6)
        options = {"agnostic": True, "labels": range(labels)} if labels else {}
        yield rows, options, brute.graph(rows, None, labels)


@pytest.mark.parametrize("engine", ["flow", "sat", "ilp"])
def test_integer_optimum(engine):
    for rows, options, plain in small_cases(15):
        alpha = brute.integer_optimum(*plain)
        solution = oigsat.solve(rows, engine=engine, **options)
        assert (solution.alpha, solution.engine) == (alpha, engine)
        assert oigsat.check(rows, alpha, engine=engine, **options).status == "holds"
        if alpha:
            assert oigsat.check(rows, alpha - 1, engine=engine, **options).status == "fails"


@pytest.mark.parametrize("engine", ["flow", "ilp"])
def test_fractional_optimum(engine):
    for rows, options, plain in small_cases(15):
        alpha = brute.fractional_optimum(*plain)
        options |= {"engine": engine, "fractional": True}
        assert oigsat.solve(rows, **options).alpha == alpha
        assert oigsat.check(rows, alpha, **options).status == "holds"
        if alpha:
            assert oigsat.check(rows, alpha - Fraction(1, 10**12), **options).status == "fails"


def test_the_relaxation_recovers_a_large_denominator():
    assert oigsat.solve("ball:19,3", fractional=True, engine="ilp").alpha == Fraction(817, 290)
    assert oigsat.solve("intervals:48", fractional=True, engine="ilp").alpha == Fraction(2304, 1177)


@pytest.mark.parametrize("engine", ["flow", "sat", "ilp"])
def test_acyclic_optimum(engine):
    for seed in range(15):
        labels = 2 if seed % 3 == 0 else None
        rows = brute.random_rows(seed, points=2 if labels else 3, labels=labels or 3, rows=7)
        options = {"agnostic": True, "labels": range(labels)} if labels else {}
        alpha = brute.acyclic_optimum(*brute.graph(rows, None, labels))
        assert oigsat.solve(rows, acyclic=True, engine=engine, **options).alpha == alpha
        if alpha:
            decision = oigsat.check(rows, alpha - 1, acyclic=True, engine=engine, **options)
            assert decision.status == "fails"


def test_projected_models_are_the_valid_orientations(command, tmp_path):
    for seed, alpha in product(range(12), range(3)):
        rows = brute.random_rows(seed, points=3, rows=8)
        credit, edges = brute.graph(rows)
        edges = {key: edge for key, edge in edges.items() if len(edge) > 1}
        slots = [
            (key, v) for key in sorted(edges, key=lambda k: (k[0], edges[k])) for v in edges[key]
        ]
        valid = {
            frozenset(zip(edges, heads, strict=True))
            for heads in product(*edges.values())
            if brute.worst_error(credit, edges, heads) <= alpha
        }
        np.save(tmp_path / "class.npy", rows)
        command("export", tmp_path / "class.npy", "--alpha", alpha, "-o", tmp_path / "f.cnf")
        lines = (tmp_path / "f.cnf").read_text().splitlines()
        clauses = [list(map(int, line.split()[:-1])) for line in lines if line[0] not in "cp"]
        found = set()
        with Solver(name="minisat22", bootstrap_with=clauses) as solver:
            while solver.solve():
                true = [literal for literal in solver.get_model() if 0 < literal <= len(slots)]
                found.add(frozenset(slots[variable - 1] for variable in true))
                solver.add_clause([-variable for variable in true])
        assert found == valid


def test_the_returned_orientation_and_witness_are_what_they_claim():
    rows = brute.random_rows(4, points=3, rows=14)
    credit, edges = brute.graph(rows)
    solution = oigsat.solve(rows, fractional=True)
    out = dict.fromkeys(credit, 0)
    for edge, chances in solution.orientation().items():
        i = edge.index(None)
        for v in edges[i, tuple(int(label) for label in edge if label is not None)]:
            out[v] += 1 - chances.get(str(v[i]), 0)
    witness = [tuple(map(int, labelling)) for labelling in solution.witness()]
    assert max(out.values()) == solution.alpha == brute.density(credit, edges, witness)


def test_all_names_the_engines_that_agree():
    assert oigsat.solve("cube:3", engine="all").to_json()["agreeing"] == ["flow", "ilp", "sat"]


def test_a_false_no_is_an_error(monkeypatch):
    monkeypatch.setattr(ilp, "decide", lambda *_: None)
    with pytest.raises(oigsat.EngineError, match="disagree"):
        oigsat.check("cube:3", 2, engine="ilp")


def test_a_false_yes_is_an_error(monkeypatch):
    honest = ilp.decide
    monkeypatch.setattr(ilp, "decide", lambda model, _, deadline: honest(model, 3, deadline))
    with pytest.raises(oigsat.EngineError, match="needs α"):
        oigsat.check("cube:3", 1, engine="ilp")


@pytest.mark.parametrize("engine", ["auto", "ilp"])
def test_the_pigeonhole_is_refuted(engine):
    assert oigsat.check("cube:7", 3, engine=engine, time_limit=60).status == "fails"


def test_sat_says_unknown_on_the_pigeonhole(command):
    outcome = command("check", "cube:7", "--alpha=3", "--engine=sat", "--time-limit=1", "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "unknown")


@pytest.mark.parametrize("engine", ["flow", "sat", "ilp", "all"])
def test_no_time_gives_true_bounds(engine):
    solution = oigsat.solve("ball:7,3", engine=engine, time_limit=0)
    assert (solution.status, solution.alpha, solution.exit_status) == ("unknown", None, 3)
    assert solution.lower <= 3 <= solution.upper
