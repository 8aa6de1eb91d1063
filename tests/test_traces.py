"""Geometric classes, against linear programs, brute force and known counts."""

import io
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
    assert "a total" in command("traces", "boxes", points, "--names=town", "-o", made).error
    points.write_text("axis,p,q,r\nx,0,1,0\ny,0,0,1\n")
    turned = oigsat.traces("halfspaces", points, names="axis", transpose=True)
    assert (turned.points, len(turned)) == (("p", "q", "r"), 8)


LINE = [[10], [31], [25], [47]]
SPACE = [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4], [1, 1, 1]]
SPACE_TEXT = "0 0 0\n4 0 0\n0 4 0\n0 0 4\n1 1 1\n"
PLANE = [[0.5, 0], [1, 1.25], [1.5, 2.5], [0, 2]]
THIRDS = [[Fraction(k, 3), Fraction(k, 10)] for k in range(5)]


def savetxt(points):
    np.savetxt(text := io.StringIO(), np.array(points, float))
    return text.getvalue()


@pytest.mark.parametrize(
    ("text", "header", "points"),
    [
        ("10\n31\n25\n47\n", None, LINE),
        ("1.5\n3.1\n2.5\n4.7\n", False, LINE),
        ("x\n1,5\n3,1\n2,5\n4\n", True, LINE),
        ("4\n10\n31\n25\n47\n", True, LINE),
        ("5\n" + SPACE_TEXT, None, SPACE),
        ("5\n" + SPACE_TEXT, False, SPACE),
        ("# by me\n5 3\n" + SPACE_TEXT, None, SPACE),
        ("3\n5\n" + SPACE_TEXT, None, SPACE),
        ("5\nx y z\n" + SPACE_TEXT, None, SPACE),
        ("x;y\n0,5;0\n1;1,250\n1,5;2,5\n0;2\n", None, PLANE),
        ("x y\n0,5 0\n1 1,25\n1,5 2,5\n0 2\n", None, PLANE),
        (savetxt(THIRDS), False, THIRDS),
        ("x,y,z\n0,5,1\n1,3,1\n2,4,0\n", None, [[0, 5, 1], [1, 3, 1], [2, 4, 0]]),
        ("1 1 1\n2 4 8\n3 9 27\n4 16 64\n", False, [[t, t**2, t**3] for t in range(1, 5)]),
        ("0.30000000000000004 0\n1 0\n0 1\n", False, [[0.3, 0], [1, 0], [0, 1]]),
    ],
)
def test_points_as_people_save_them(text, header, points):
    for kind in ("halfspaces", "stumps"):
        assert oigsat.traces(kind, io.StringIO(text), header=header) == oigsat.traces(kind, points)


@pytest.mark.parametrize(
    ("text", "header", "cause", "count"),
    [
        ("id,x,y\n7,0,0\n2,4,0\n5,0,4\n4,4,4\n", None, "--names 'id'", 16),
        ("k,x,y\n1,0,0\n2,4,0\n3,0,4\n4,4,4\n", None, "--drop 'k'", 14),
        ("1 0 0\n2 4 0\n3 0 4\n4 1 1\n", False, "--drop 1", 16),
        ("3\n10\n25\n31\n", False, "the number of points", 8),
        ("x,label\n0,0\n1,1\n2,0\n", None, "--drop 'label'", 8),
        ("3 2\n0 0\n3 0\n0 2\n", False, "the number of points", 14),
        (savetxt([[k * 0.1, k] for k in range(1, 4)]), False, "nearly 3/10", 8),
    ],
)
def test_doubtful_points_are_refused_unless_as_written(text, header, cause, count):
    with pytest.raises(oigsat.InputError, match=cause):
        oigsat.traces("halfspaces", io.StringIO(text), header=header)
    made = oigsat.traces("halfspaces", io.StringIO(text), header=header, as_written=True)
    assert len(made) == count


@pytest.mark.parametrize("kind", ["halfspaces", "boxes", "stumps"])
def test_past_the_time_limit_no_class_is_given(kind, command, tmp_path):
    with pytest.raises(oigsat.TimeLimitError):
        oigsat.traces(kind, SPACE, time_limit=0)
    (points := tmp_path / "points.txt").write_text("x y z\n" + SPACE_TEXT)
    outcome = command("traces", kind, points, "-o", tmp_path / "c.csv", "--time-limit=0", "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "unknown")
    assert list(tmp_path.iterdir()) == [points]


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [
        ("town,x\na,1\nb,2\n", "c.csv", "row 2, column 1 ('town') has 'a'"),
        ("x;y\n1,500;1\n2;3\n", "c.csv", "'1,500'"),
        ("3\n10\n25\n31\n", "c.csv", "--no-header"),
        ("x\n1,5\n2,5\n3,1\n", "c.csv", "may be decimal"),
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
