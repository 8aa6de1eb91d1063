"""Geometric classes, against linear programs, brute force and known counts."""

from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest
from scipy.optimize import linprog

import oigsat


def rows_of(hypotheses):
    return set(map(tuple, hypotheses.columns.T.tolist()))


def crowded_points(seed):
    """So few places that many points are collinear or equal."""
    rng = np.random.default_rng(seed)
    return rng.integers(-1, 2 + seed % 2, size=(rng.integers(1, 8), 1 + seed % 4))


def is_separable(points, labels):
    signed = np.insert(points, 0, 1, axis=1) * (1 - 2 * np.array(labels))[:, None]
    goal = np.zeros(signed.shape[1])
    return linprog(goal, signed, -np.ones(len(points)), bounds=(None, None)).success


@pytest.mark.parametrize("seed", range(24))
def test_halfspaces_are_what_a_linear_program_separates(seed):
    points = crowded_points(seed)
    expected = {y for y in product((0, 1), repeat=len(points)) if is_separable(points, y)}
    assert rows_of(oigsat.traces("halfspaces", points)) == expected


@pytest.mark.parametrize("seed", range(24))
def test_boxes_and_stumps_are_all_there_are(seed):
    points, cuts = crowded_points(seed), range(-1, 4)
    sides = [{tuple((low <= x) & (x < high)) for low in cuts for high in cuts} for x in points.T]
    assert rows_of(oigsat.traces("boxes", points)) == {
        tuple(np.all(some, axis=0)) for some in product(*sides)
    }
    assert rows_of(oigsat.traces("stumps", points)) == {
        tuple((x < cut) ^ flip) for x in points.T for cut in cuts for flip in (False, True)
    }


def test_known_counts():
    cubes = [list(product((0, 1), repeat=d)) for d in range(1, 5)]
    assert [len(oigsat.traces("halfspaces", corners)) for corners in cubes] == [4, 14, 104, 1882]
    for d in range(1, 5):
        curve = [[t**k for k in range(1, d + 1)] for t in range(13)]
        assert len(oigsat.traces("halfspaces", curve)) == 2 * sum(comb(12, k) for k in range(d + 1))


def test_the_arithmetic_is_exact():
    line = [("0.1", "0.3"), ("0.2", "0.6"), ("1/3", "1")]
    bent = [*line[:2], (Fraction(1, 3), 1 + Fraction(1, 10**40))]
    assert [len(oigsat.traces("halfspaces", points)) for points in (line, bent)] == [6, 8]


def test_many_collinear_points_are_within_the_limit():
    with oigsat.limits(max_graph_size=100_000):
        assert len(oigsat.traces("halfspaces", [(0, 1), *((x, 0) for x in range(100))])) == 400


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("halfspaces", (2000, 2)),
        ("halfspaces", (60, 12)),
        ("halfspaces", (200, 200)),
        ("boxes", (400, 2)),
        ("boxes", (40, 30)),
        ("stumps", (20_000, 1)),
    ],
)
def test_too_large_a_class_is_refused(kind, shape):
    with pytest.raises(oigsat.LimitError, match="--max-graph-size"):
        oigsat.traces(kind, np.random.default_rng(0).integers(10**6, size=shape))


def test_the_command_keeps_names_order_and_repeats(command, tmp_path):
    points, made = tmp_path / "points.csv", tmp_path / "class.csv"
    points.write_text('town;x\n"b, c";2.5\na;-1\nd;2.50\n')
    outcome = command("traces", "stumps", points, "--names", "town", "-o", made, "--json")
    assert (outcome.json["hypotheses"], outcome.json["points"]) == (4, 3)
    assert made.read_text() == '"b, c",a,d\n0,0,0\n0,1,0\n1,0,1\n1,1,1\n'
    assert oigsat.load(made).digest == outcome.json["provenance"]["class_sha256"]
    points.write_text("town,x\na,1\nb,2\nTotal,3\n")
    assert (
        "looks like a total" in command("traces", "boxes", points, "--names=town", "-o", made).err
    )
    points.write_text("axis,p,q,r\nx,0,1,0\ny,0,0,1\n")
    turned = oigsat.traces("halfspaces", points, names="axis", transpose=True)
    assert (turned.points, len(turned)) == (("p", "q", "r"), 8)


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [
        ("town,x\na,1\nb,2\n", "c.csv", "row 2 has 'a' in column 'town'"),
        ("x;y\n0,5;1\n2;3\n", "c.csv", "0.5"),
        ("x,y\n1,nan\n2,3\n", "c.csv", "'nan'"),
        ("x,y\n1,1/0\n2,3\n", "c.csv", "'1/0'"),
        ("7,8,9\n0,0,1\n0,1,0\n1,0,0\n", "c.csv", "--no-header"),
        ("1/2,1/3\n1,0\n0,1\n1,1\n", "c.csv", "--no-header"),
        ("0,0\n0,1\n1,0\n", "c.csv", "--no-header if it holds numbers"),
        ("x,y\n1,\n2,3\n", "c.csv", "give it a number"),
        ("x,y\n0,1\n", "c.npy", "CSV"),
        ("x,y\n0,1\n", "points.csv", "overwrite"),
    ],
)
def test_a_refusal_names_its_cause(command, tmp_path, text, output, cause):
    (points := tmp_path / "points.csv").write_text(text)
    assert cause in command("traces", "boxes", points, "-o", tmp_path / output).error
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
