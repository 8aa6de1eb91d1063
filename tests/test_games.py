"""The exact LP, and the randomized restricted learners that rest on it."""

import json
import random
from fractions import Fraction
from itertools import product

import brute
import numpy as np
import pytest
from brute_settings import randomized_learner
from documents import claim_is_true, damage_evidence

import oigsat
from oigsat import checker
from oigsat.model.constraints import Groups
from oigsat.model.linear import counting_rows
from oigsat.solvers import rational
from oigsat.solvers.highs import LinearProgram
from oigsat.support.deadline import NEVER

KINDS = ("optimal", "proper", "erm")


@pytest.mark.parametrize(("size", "largest"), [(1, 7), (6, 2**30), (40, 3), (120, 1000)])
def test_systems_are_solved_exactly(size, largest):
    rng = np.random.default_rng(size)
    matrix, side = rng.integers(1, largest, (size, size)), rng.integers(largest, size=size)
    row, column = matrix.nonzero()
    system = rational.System(rational.Terms(row, column, matrix[row, column]), size)
    for transposed in (False, True):
        numerators, denominator = system.solve(side, NEVER, transposed)
        product = (matrix.T if transposed else matrix).astype(object) @ numerators
        assert product.tolist() == [each * denominator for each in side.tolist()]


def test_a_program_goes_on_as_it_gets_rows():
    """Each column is at most α, so three terms need a third of their sum."""
    program = LinearProgram(np.ones(3), NEVER)
    program.add(counting_rows(Groups.of([[1], [2], [3]]), "<=", 0, slack=4))
    for least, row in ((1, [1, 2, 3]), (2, [1, 1, 2])):
        program.add(counting_rows(Groups.of([row]), ">=", least))
        columns, duals = program.solve(by_simplex=True)
        assert (columns[-1], duals[-1]) == pytest.approx((least / 3, 1 / 3))


def test_a_relaxation_that_is_cut_short_gives_true_bounds():
    found = oigsat.solve("intervals:48", fractional=True, engine="ilp", time_limit=0.2)
    assert found.lower <= Fraction(2304, 1177) <= found.upper


def staircase(n):
    """A path, on which it costs 3 to predict 0 wrongly and 1 to predict 1 wrongly."""
    return {"hypotheses": f"thresholds:{n}", "loss": {0: {0: 0, 1: 3}, 1: {0: 1, 1: 0}}}


@pytest.mark.parametrize("n", [3, 30, 100])
def test_a_prior_far_below_the_precision_of_floats(n, tmp_path):
    """Each edge must be indifferent, so the weights fall by a factor of 3 at every step."""
    found = oigsat.solve(**staircase(n), fractional=True, certificate=tmp_path / "c.json")
    assert found.alpha == 1 - Fraction(2, 3 ** (n + 1) - 1)
    assert f"is exactly {found.alpha}" in oigsat.verify(tmp_path / "c.json").claims[1]


def test_a_long_denominator(tmp_path):
    options = {"loss": "squared", "fractional": True, "certificate": tmp_path / "c.json"}
    found = oigsat.solve("random:4,5,300,3", **options)
    assert found.alpha.denominator > 2**53
    assert f"is exactly {found.alpha}" in oigsat.verify(tmp_path / "c.json").claims[1]


def test_where_no_rationals_are_found_the_bounds_are_true(tmp_path, monkeypatch):
    options = {"loss": "squared", "fractional": True, "certificate": tmp_path / "c.json"}
    least = oigsat.solve("random:4,5,300,1", **options).alpha
    monkeypatch.setattr(rational, "MAX_BITS", 8)
    found = oigsat.solve("random:4,5,300,1", **options)
    assert found.status == "unknown" and found.exit_status == 3
    assert least - Fraction(1, 10**5) < found.lower <= least <= found.upper < least + 1e-5
    assert len(oigsat.verify(tmp_path / "new-c.json").claims) == 3


@pytest.mark.parametrize("fractional", [False, True])
def test_no_time_gives_true_bounds(fractional):
    options = {"loss": "squared", "fractional": fractional, "agnostic": True}
    found = oigsat.solve("hexagon", time_limit=0, **options)
    assert found.status == "unknown"
    assert found.lower <= oigsat.solve("hexagon", **options).alpha <= found.upper
    found = oigsat.synthesize("cantor:4", 2, "erm", fractional=True, time_limit=0)
    assert (found.status, found.lower, found.upper) == ("unknown", 0, 2)


def test_known_randomized_learners():
    def values(source):
        return [row.alpha for row in oigsat.synthesize(source, 2, "all", fractional=True).rows]

    assert values("cantor:4")[1:] == [Fraction(8, 9), Fraction(4, 3)]
    assert values(["001", "010", "100", "111"])[1:] == [1, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_randomized_learners_match_brute_force(kind, tmp_path):
    path = tmp_path / "c.json"
    for seed in range(20):
        rows = brute.random_rows(seed, points=4, rows=10)
        n = 1 + seed % len(rows[0])
        found = oigsat.synthesize(rows, n, kind, fractional=True, certificate=path)
        assert float(found.alpha) == pytest.approx(randomized_learner(rows, n, kind), abs=1e-7)
        assert f"is exactly {found.alpha}" in oigsat.verify(path).claims[1]
        for learner in (found.learner, oigsat.learner_from_certificate(path)):
            assert oigsat.audit(rows, learner, n=n, distinct=True).error == found.alpha
        assert json.dumps(found.to_json()) and "fractional" in str(found)


def test_the_randomized_optimum_is_the_same_by_flow():
    by_flow = oigsat.synthesize("cantor:6", "1..4", "optimal", fractional=True, engine="flow")
    by_lp = oigsat.synthesize("cantor:6", "1..4", "optimal", fractional=True)
    for found in (by_flow, by_lp):
        assert [str(row.alpha) for row in found.rows] == ["10/11", "12/13", "9/10", "0"]


def test_a_randomized_learner_is_decided_at_each_size(tmp_path):
    options = {"fractional": True, "certificate": tmp_path / "c.json"}
    found = oigsat.synthesize("cantor:4", "2..3", "proper", alpha="0.88,3", **options)
    assert [row.status for row in found.rows] == ["fails", "holds"] and found.learner is None
    assert len(oigsat.verify(tmp_path / "c.json").claims) == 3
    assert oigsat.synthesize("cantor:4", 2, "proper", alpha="8/9", **options).status == "holds"


def test_no_damaged_certificate_proves_a_falsehood(tmp_path):
    path, rng = tmp_path / "c.json", random.Random(0)
    options = {"fractional": True, "certificate": path}
    least = {kind: oigsat.synthesize("cantor:4", 2, kind, **options).alpha for kind in KINDS}
    for kind, claimed in product(KINDS, KINDS):
        oigsat.synthesize("cantor:4", 2, kind, **options)
        for trial in range(40):
            stored = json.loads(path.read_text())
            statement = stored["statements"][0]
            statement["question"]["learner"] = claimed
            if trial:
                damage_evidence(statement, rng)
            if trial % 2:
                statement["alpha"] = str(least[kind] + Fraction(rng.choice([-1, 1]), 9))
            try:
                checker.check(stored)
            except checker.Invalid:
                assert trial or kind != claimed
            else:
                assert claim_is_true(statement, least[claimed])
