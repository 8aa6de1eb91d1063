"""Regularizers, tested by really minimizing loss + ψ."""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import brute
import numpy as np
import pytest
from leave_one_out import cases, minimizers, names, psi_errors, text

import oigsat
from oigsat.graphs.one_inclusion import build_graph
from oigsat.questions.learners.levels_encoding import levels_model
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import Deadline
from oigsat.support.run import Run

STAR = [(0, 0, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]


def check_psi(result, rows, sample, labels):
    n = len(sample)
    values = {value for position in range(n) for value in result.psi(position).values()}
    assert all(isinstance(value, Fraction) and 0 <= value < Fraction(1, n) for value in values)
    assert len(values) == result.levels
    assert max(psi_errors(result.psi, rows, sample, labels).values()) == result.upper
    for position in range(n):
        psi = result.psi(position)
        for row in psi:
            assert len(minimizers(psi, row[:position] + row[position + 1 :], position)) == 1


def test_psi_makes_the_reported_mistakes(kernel_mode):
    for rows, sample, labels, options in cases(18):
        options = options | {"sample": names(sample)}
        result = oigsat.regularizer(rows, **options)
        assert result.alpha == oigsat.solve(rows, acyclic=True, **options).alpha
        assert result.optimum == oigsat.solve(rows, **options).alpha
        assert result.fractional_optimum == oigsat.solve(rows, fractional=True, **options).alpha
        check_psi(result, rows, sample, labels)


def test_psi_by_test_point_reaches_the_integer_optimum():
    for rows, sample, labels, options in cases(18):
        result = oigsat.regularizer(rows, sample=names(sample), by_test_point=True, **options)
        assert result.alpha == oigsat.solve(rows, sample=names(sample), **options).alpha
        assert set(result.psi(0).values()) <= {0, Fraction(1, 2 * len(sample))}
        check_psi(result, rows, sample, labels)


@pytest.mark.parametrize("engine", ["flow", "sat", "ilp", "all"])
def test_every_engine_gives_the_best_order(engine):
    for seed in range(8):
        rows = brute.random_rows(seed, rows=6)
        result = oigsat.regularizer(rows, engine=engine)
        assert result.alpha == brute.acyclic_optimum(*brute.graph(rows))
        check_psi(result, rows, range(len(rows[0])), None)


@pytest.mark.parametrize("case", brute.KNOWN, ids=lambda case: case["name"])
def test_known_values(case):
    for setting in {"realizable", "agnostic"} & case.keys():
        known, agnostic = case[setting], setting == "agnostic"
        result = oigsat.regularizer(case["rows"], agnostic=agnostic, labels=range(case["labels"]))
        assert (result.alpha, result.optimum) == (known["acyclic"], known["det"])
        assert agnostic or result.alpha <= 2 * Fraction(known["frac"])


def test_the_factor_two_is_tight_on_the_cube():
    result = oigsat.regularizer("cube:4")
    assert (result.alpha, result.optimum, result.fractional_optimum) == (4, 2, 2)
    assert "best deterministic learner: α = 2 (factor 2)" in str(result)


def test_the_factor_two_fails_in_the_agnostic_setting():
    result = oigsat.regularizer(["00000", "11111"], agnostic=True)
    assert (result.alpha, result.optimum, result.fractional_optimum) == (3, 1, Fraction(15, 16))


def test_the_head_has_the_least_psi_and_not_the_most():
    psi = oigsat.regularizer(STAR).psi()
    reverse = {row: max(psi.values()) - value for row, value in psi.items()}
    assert max(psi_errors(lambda _: psi, STAR, range(4), None).values()) == 1
    assert max(psi_errors(lambda _: reverse, STAR, range(4), None).values()) in (3, 4)


def test_only_a_psi_that_sees_the_test_point_orients_the_hexagon_as_a_cycle():
    assert oigsat.regularizer("hexagon").alpha == 2
    assert oigsat.regularizer("hexagon", by_test_point=True).alpha == 1


@pytest.mark.parametrize("engine", ["sat", "ilp"])
def test_a_vertex_is_not_a_cycle_with_itself(engine):
    assert oigsat.check(STAR, 1, acyclic=True, engine=engine).status == "holds"


def test_completing_a_partial_orientation_freely_can_close_a_cycle():
    three_sides = ["?=1,0", "1,?=1", "?=0,1"]
    options = {"acyclic": True, "engine": "sat"}
    assert oigsat.check("cube:2", 2, require=three_sides, **options).status == "holds"
    assert oigsat.check("cube:2", 2, require=[*three_sides, "0,?=0"], **options).status == "fails"


def has_levels(credit, edges, alpha, count):
    """Whether some ψ with that many values has no tie for a head, and meets α."""
    for values in product(range(count), repeat=len(credit)):
        level = dict(zip(credit, values, strict=True))
        lowest = [[v for v in e if level[v] == min(map(level.get, e))] for e in edges.values()]
        untied = all(len(heads) == 1 for heads in lowest)
        if untied and brute.worst_error(credit, edges, [head for (head,) in lowest]) <= alpha:
            return True
    return False


@pytest.mark.parametrize("engine", ["auto", "flow", "sat", "ilp"])
def test_fewest_levels_match_brute_force(engine):
    improved = 0
    for seed in range(18 if engine == "auto" else 4):
        labels = 2 if seed % 3 == 0 else None
        rows = brute.random_rows(seed, labels=labels or 3, rows=3 if labels else 8)
        options = {"agnostic": True, "labels": range(2)} if labels else {}
        result = oigsat.regularizer(rows, fewest_levels=True, engine=engine, **options)
        assert (result.status, result.levels_lower) == ("optimal", result.levels)
        check_psi(result, rows, range(len(rows[0])), labels)
        assert not has_levels(*brute.graph(rows, None, labels), result.alpha, result.levels - 1)
        improved += result.levels < oigsat.regularizer(rows, **options).levels
    assert improved or engine != "auto"


@pytest.mark.parametrize(
    ("family", "levels"), [("cube:4", 2), ("thresholds:8", 5), ("thresholds:9", 6), ("hexagon", 2)]
)
def test_fewest_levels_in_closed_form(family, levels):
    """A bipartite graph at its degree needs two; a path at α = 1 is rooted in its middle."""
    assert oigsat.regularizer(family, fewest_levels=True).levels == levels


def test_the_levels_model_has_exactly_the_rankings_within_its_bound():
    graph = build_graph(oigsat.load("thresholds:4"), range(4))
    with SatSolver(Run()) as solver:
        for ceiling, alpha in product(range(1, 5), range(5)):
            values = solver.decide(levels_model(graph, 1, ceiling, np.arange(5)), alpha, Deadline())
            assert (values is not None) == (min(ceiling, alpha) >= 2)


def test_the_worked_example_of_the_levels_encoding(command):
    page = (Path(__file__).parents[1] / "encodings" / "levels.md").read_text("utf-8")
    arguments, shown = re.search(r"(?s)\$ oigsat ([^\n]*)\n(.*?)```", page).groups()
    assert command(*arguments.split()).out == shown


@pytest.mark.parametrize("fewest_levels", [False, True])
def test_an_agnostic_psi_treats_the_copies_of_a_point_alike(fewest_levels):
    rows, sample = [(0, 0), (1, 0), (1, 1)], [0, 1, 0, 0]
    result = oigsat.regularizer(
        rows, sample=names(sample), agnostic=True, fewest_levels=fewest_levels
    )
    psi = result.psi()
    assert all(psi[a, b, c, d] == psi[c, b, a, d] == psi[d, b, c, a] for a, b, c, d in psi)
    check_psi(result, rows, sample, 2)


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("engine", ["flow", "sat"])
def test_no_time_gives_true_bounds(agnostic, engine):
    result = oigsat.regularizer(
        "cube:3", agnostic=agnostic, engine=engine, fewest_levels=True, time_limit=0
    )
    assert (result.status, result.exit_status) == ("unknown", 3)
    assert result.lower <= 3 <= result.upper
    assert str(result).startswith("unknown")
    assert result.alpha is not None or "factor" not in str(result)
    if result.psi():
        check_psi(result, list(product((0, 1), repeat=3)), range(3), 2 if agnostic else None)


def test_the_command(command, tmp_path):
    certificate = tmp_path / "star.json"
    outcome = command("regularizer", "ball:4,1", "--fewest-levels", "--json")
    assert (outcome.status, outcome.json["alpha"], outcome.json["levels"]) == (0, "1", 2)
    psi = {tuple(row["labels"]): row["value"] for row in outcome.json["psi"]}
    assert psi == {text(row): "1/8" if any(row) else "0" for row in STAR}
    assert command("regularizer", "hexagon", "--certificate", certificate).status == 0
    assert command("verify", certificate, "--class", "hexagon").status == 0
    by_point = command("regularizer", "hexagon", "--by-test-point", "--json").json["psi"]
    assert [(row["position"], row["at"]) for row in by_point] == [(0, "x1")] * 6 + [(1, "x2")] * 6


def test_bad_input(command):
    both = command("regularizer", "hexagon", "--fewest-levels", "--by-test-point")
    assert "clashes" in both.error
    assert "unknown point" in command("regularizer", "hexagon", "--sample", "x3").error
    too_large = command("regularizer", "cube:4", "--fewest-levels", "--max-formula-size", 100)
    assert (
        too_large.status == 2 and "--max-formula-size" in too_large.err and "α = 4" in too_large.out
    )
    with pytest.raises(oigsat.InputError, match="position"):
        oigsat.regularizer("hexagon", by_test_point=True).psi()
