"""The values on which two independent programs agree, and the counterexamples to the paper."""

from fractions import Fraction

import brute
import pytest

import oigsat

each_case = pytest.mark.parametrize("case", brute.KNOWN, ids=lambda case: case["name"])


@each_case
def test_one_sample(case):
    for setting in {"realizable", "agnostic"} & case.keys():
        options = {"agnostic": setting == "agnostic", "labels": range(case["labels"])}
        for key, kind in (
            ("det", {}),
            ("frac", {"fractional": True}),
            ("acyclic", {"acyclic": True}),
        ):
            solution = oigsat.solve(case["rows"], **options, **kind)
            assert solution.alpha == Fraction(case[setting][key])


@each_case
def test_hall(case):
    kinds = {"hall": {}, "hall_distinct": {"distinct": True}, "agnostic_hall": {"agnostic": True}}
    for key in kinds.keys() & case.keys():
        sizes = map(int, case[key])
        table = oigsat.hall(case["rows"], sizes, labels=range(case["labels"]), **kinds[key])
        assert {str(row.n): row.alpha for row in table.results} == case[key]


def test_credits_lower_the_demand():
    assert oigsat.solve([[0]], labels=[0, 1], agnostic=True).alpha == 0


def test_adding_a_point_can_lower_the_optimum():
    rows = [[0, 0], [1, 1]]
    assert (oigsat.solve(rows, sample=["x1"]).alpha, oigsat.solve(rows).alpha) == (1, 0)


def test_cantor_over_subsets():
    table = oigsat.hall("cantor:6", "1..4", distinct=True, fractional=True)
    assert [str(row.alpha) for row in table.results] == ["10/11", "12/13", "9/10", "0"]
