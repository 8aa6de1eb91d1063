"""The agnostic sample complexity, and the bounds for every n on which it rests."""

from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, log, sqrt

import numpy as np
import pytest
from brute_settings import random_question

import oigsat
from oigsat.graphs.setting import Setting
from oigsat.questions.hall.growth import Growth
from oigsat.questions.hall.kernels.agnostic import least_credits
from oigsat.questions.hall.root_bounds import _least_mean_credit
from oigsat.questions.hall.space import Space

OPTIMA = [{}, {"fractional": True}, {"acyclic": True}]
SETTINGS = [(kind, optimum) for kind in ("plain", "lists", "partial", "both") for optimum in OPTIMA]
SETTINGS += [(kind, optimum) for kind in ("numbers", "table") for optimum in OPTIMA[:2]]


def growth_of(source, **options):
    setting = Setting.of(options, agnostic=True)
    return Growth(Space(setting.load(source), setting, False, True))


def complexity(rows, n, options):
    """Every sample is solved by itself, with none of the rules of ``hall``."""
    loaded = oigsat.load(rows)
    samples = combinations_with_replacement(loaded.points, n)
    return max(
        oigsat.solve(loaded, sample=each, agnostic=True, **options).alpha for each in samples
    )


@pytest.mark.parametrize(("kind", "optimum"), SETTINGS, ids=str)
def test_the_exact_values_lie_between_the_bounds(kind, optimum):
    for seed in range(6):
        rows, options = random_question(seed, kind, points=2, rows=1 + seed)
        growth, most = growth_of(rows, **options, **optimum), 16 if "loss" in options else 300
        for n in range(1, 9):
            if len(options["labels"]) ** n <= most:
                exact = complexity(rows, n, options | optimum)
                assert growth.at_least(n) <= exact <= growth.at_most(n), (seed, n)


@pytest.mark.parametrize("size", [1, 2])
def test_an_order_never_gets_its_error_rate_below_one_over_the_labels_it_must_tell_apart(size):
    options = {"acyclic": True, "list_size": size}
    for n in range(1, 7):
        exact = complexity("cube:1,3", n, options)
        assert Fraction(n, size + 1) <= exact <= growth_of("cube:1,3", **options).at_most(n)
    with pytest.raises(oigsat.InputError, match=f"at least 1/{size + 1} at every n"):
        oigsat.hall("cube:1,3", epsilon=Fraction(1, size + 1), agnostic=True, **options)


@pytest.mark.parametrize(("kind", "optimum"), SETTINGS, ids=str)
def test_no_size_past_the_last_in_doubt_can_fail(kind, optimum):
    rows, options = random_question(3, kind)
    growth = growth_of(rows, **options, **optimum)
    for epsilon in map(Fraction, ["3/5", "2"] if "acyclic" in optimum else ["1/30", "1/4", "1"]):
        last = growth.last_in_doubt(epsilon)
        assert all(growth.at_most(n) < epsilon * n for n in range(last + 1, last + 300))
        assert growth.at_most(last) >= epsilon * last
        failing = growth.surely_failing(epsilon)
        assert growth.at_least(failing) >= epsilon * failing


def test_the_regret_bound_is_rounded_up_by_next_to_nothing():
    bound = growth_of("intervals:4", fractional=True).at_most(50)
    assert 0 < bound - Fraction(sqrt(50 * log(11) / 2) - 1e-14) < 1e-9


def test_the_covering_bound_at_the_root_is_that_of_the_tree():
    for rows, labels, n in (1, 2, 5), (7, 2, 9), (40, 2, 4), (5, 3, 6):
        credits = least_credits(np.zeros((1, rows), np.uint8), np.empty(0, np.int32), labels, n)
        assert _least_mean_credit(rows, labels, n) == Fraction(int(credits), labels**n)


@pytest.mark.parametrize("epsilon", ["1/2", "1/4", "3/16", "1/10", "1/25"])
def test_two_constants_have_the_mean_deviation_of_a_fair_coin(epsilon):
    def rate(n):
        return Fraction(sum(comb(n, j) * abs(2 * j - n) for j in range(n + 1)), 2 ** (n + 1) * n)

    table = oigsat.hall(["00", "11"], epsilon=epsilon, agnostic=True, fractional=True)
    expected = 1 + max(n for n in range(1, 200) if rate(n) >= Fraction(epsilon))
    assert (table.sample_complexity.value, table.exit_status) == (expected, 0)


@pytest.mark.parametrize(
    ("source", "epsilon", "options"),
    [
        ("thresholds:3", "1/3", {}),
        ("thresholds:3", "5/16", {"fractional": True}),
        ("thresholds:3", "3/8", {"fractional": True}),
        ("cube:2", "1/3", {"engine": "sat"}),
        ("cube:2", "4/5", {"acyclic": True}),
        ("cube:2", "3/4", {"loss": "absolute"}),
        ("cube:2,3", "1/2", {"list_size": 2}),
        ([["0", "*"], ["1", "0"], ["*", "1"]], "1/3", {"undefined": "*", "fractional": True}),
    ],
)
def test_the_sample_complexity_is_one_past_the_last_size_that_fails(source, epsilon, options):
    found = oigsat.hall(source, epsilon=epsilon, agnostic=True, time_limit=1000, **options)
    plain, epsilon = {k: v for k, v in options.items() if k != "engine"}, Fraction(epsilon)
    sizes = range(1, growth_of(source, **plain).last_in_doubt(epsilon) + 2)
    failing = [n for n in sizes if complexity(source, n, plain) >= epsilon * n]
    assert (found.sample_complexity.value, found.exit_status) == (max(failing) + 1, 0)


def test_sizes_out_of_reach_give_bounds_and_their_grounds(command):
    told = command("hall", "intervals:8", "--agnostic", "--fractional", "--epsilon=1/200", "--json")
    bounds = told.json["sample_complexity"]
    assert (told.status, bounds["status"], bounds["value"]) == (3, "unknown", None)
    assert (bounds["lower"], bounds["upper"]) == ("5001", str(int(log(37) * 200**2 / 2) + 1))
    assert bounds["lower_from"] == "the repeated-point bound"
    assert bounds["upper_rests_on"] == ["the regret bound"]


def test_a_time_limit_gives_bounds_and_a_certificate_covers_the_rows(tmp_path):
    question = {"epsilon": "1/4", "agnostic": True, "fractional": True}
    table = oigsat.hall("thresholds:3", **question, certificate=tmp_path / "c.json")
    early = oigsat.hall("thresholds:3", **question, time_limit=0).sample_complexity
    assert early.lower < table.sample_complexity.value < early.upper
    assert table.results[0].n == table.sample_complexity.value - 1
    assert oigsat.verify(tmp_path / "c.json", "thresholds:3")


@pytest.mark.parametrize("optimum", OPTIMA, ids=str)
def test_a_list_with_room_for_all_that_the_class_says_never_fails(optimum):
    options = {"list_size": 2, "labels": "012"} | optimum
    table = oigsat.hall("cube:2", epsilon="1e-9", agnostic=True, **options)
    assert table.sample_complexity.value == 1 and complexity("cube:2", 3, options) == 0


def test_what_a_checkpoint_or_a_row_has_settled_counts(tmp_path):
    question = {"epsilon": "1/4", "agnostic": True}
    for limit in (None, 0):
        table = oigsat.hall("thresholds:3", **question, checkpoint=tmp_path / "c", time_limit=limit)
        assert table.sample_complexity.value == 9
    assert oigsat.hall("thresholds:3", "11..12", **question).sample_complexity.value == 9
