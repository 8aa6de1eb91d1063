"""The sweep and each of its pruning rules, against plain enumeration."""

from fractions import Fraction
from itertools import permutations, product
from math import ceil

import brute
import numpy as np
import pytest

import oigsat
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import cube, scan, search, symmetry
from oigsat.questions.hall.samples import FILLED, MULTISET, SUBSET, advance
from oigsat.questions.hall.stages import Stage

KINDS = [{}, {"fractional": True}, {"acyclic": True}]


def enumerated(source, n, distinct=False, agnostic=False, **kind):
    """Every multiset or subset, one graph at a time."""
    hypotheses = oigsat.load(source)
    return max(
        flow.optimize(build_graph(hypotheses, sample, Setting(agnostic)), Setting(**kind)).upper
        for sample in brute.samples(len(hypotheses.points), n, distinct)
    )


def assert_as_enumerated(rows, sizes, **options):
    table = oigsat.hall(rows, sizes, **options)
    options.pop("exhaustive", None)
    for row in table.results:
        assert row.alpha == enumerated(rows, row.n, **options), (rows, row.n, options)
        one = {key: value for key, value in options.items() if key != "distinct"}
        assert len(row.sample) == row.n
        assert oigsat.solve(rows, sample=row.sample, **one).alpha == row.alpha
    return {rule.split(" (")[0] for row in table.results for rule in row.upper_rests_on}


def shuffled(source, seed=0):
    rng = np.random.default_rng(seed)
    return rng.permutation(rng.permutation(oigsat.load(source).columns), axis=1).T


@pytest.fixture
def eager_pruning(monkeypatch):
    monkeypatch.setattr(search, "SYMMETRY_FROM", 0)
    monkeypatch.setattr(search, "SAMPLES_PER_CLIMBING_STEP", 10)


@pytest.mark.parametrize("shape", [SUBSET, FILLED, MULTISET])
def test_ranks_follow_the_walk(shape):
    for points, size in product(range(1, 6), range(shape != FILLED, 5)):
        if size <= points - (shape == FILLED) or shape == MULTISET:
            stage = Stage(shape, size, points)
            choice, walked = np.array(stage.unrank(0)), []
            while choice[0] < points:
                walked.append(tuple(choice.tolist()))
                advance(choice, stage.depth - 1, shape, points)
            assert walked == [stage.unrank(rank) for rank in range(stage.ranks)]
            assert [stage.rank(each) for each in walked] == list(range(stage.ranks))
            valid = [each for each in walked if shape != FILLED or each[0] not in each[1:]]
            assert valid == list(stage.choices())
            assert len(valid) == stage.count


def test_the_definition_over_all_sequences():
    for seed in range(10):
        rows = brute.random_rows(seed, points=3, rows=6)
        for row in oigsat.hall(rows, "1..4", fractional=True).results:
            sequences = product(range(len(rows[0])), repeat=row.n)
            assert row.alpha == max(
                brute.fractional_optimum(*brute.graph(rows, s)) for s in sequences
            )


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_random_classes(kernel_mode, kind):
    for seed in range(10):
        rows = brute.random_rows(seed, points=5, labels=2 + seed % 3, rows=24)
        exhaustive = seed % 2 == 0
        assert_as_enumerated(rows, "1..4", exhaustive=exhaustive, **kind)
        assert_as_enumerated(rows, range(1, len(rows[0]) + 1), distinct=True, **kind)
        assert_as_enumerated(rows, "1..2", agnostic=True, exhaustive=exhaustive, **kind)


def test_graphs_too_large_for_the_screen(monkeypatch, eager_pruning):
    monkeypatch.setattr(scan, "_LARGEST_SCREENED", 0)
    for source in ("random:5,3,20,1", "cantor:4"):
        assert_as_enumerated(source, "1..5", fractional=True)


def symmetric_rows(seed, points=6):
    """Random rows, closed under a random permutation of the points."""
    rng = np.random.default_rng(seed)
    rows, moved = [rng.integers(2 + seed % 2, size=(4, points))], rng.permutation(points)
    for _ in range(12):
        rows.append(rows[-1][:, moved])
    return np.concatenate(rows)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_automorphisms(eager_pruning, kind):
    rules = set()
    for seed in range(8):
        rows = symmetric_rows(seed)
        rules |= assert_as_enumerated(rows, "2..5", **kind)
        rules |= assert_as_enumerated(rows, "2..4", distinct=True, **kind)
        rules |= assert_as_enumerated(rows, 3, agnostic=True, **kind)
    assert search.AUTOMORPHISMS in rules


def test_every_symmetry_found_is_one():
    for seed in range(12):
        renamed = symmetry.renamed_columns(oigsat.load(symmetric_rows(seed, 5)).columns)
        rows = {tuple(row) for row in renamed.T}
        for forward, backward in symmetry.symmetries(renamed):
            assert backward[forward].tolist() == list(range(5))
            renamings = product(
                *(permutations(range(top + 1)) for top in renamed.max(axis=1)[forward])
            )
            assert any(
                {
                    tuple(name[row[x]] for name, x in zip(names, forward, strict=True))
                    for row in rows
                }
                == rows
                for names in renamings
            )


def test_the_full_symmetric_group_leaves_one_sample(eager_pruning, monkeypatch):
    monkeypatch.setattr(search, "SAMPLES_PER_CLIMBING_STEP", 10**9)
    (row,) = oigsat.hall(shuffled("cantor:8"), 3, distinct=True, fractional=True).results
    assert row.samples_solved <= 2


@pytest.mark.parametrize("options", [{}, {"distinct": True}, {"agnostic": True}], ids=str)
@pytest.mark.parametrize("with_automorphisms", [False, True])
def test_duplicate_points(monkeypatch, options, with_automorphisms):
    monkeypatch.setattr(search, "SYMMETRY_FROM", 0 if with_automorphisms else 10**18)
    for seed in range(6):
        rng = np.random.default_rng(seed)
        rows = (
            rng.integers(3, size=(12, 4))[:, rng.integers(4, size=6)] + rng.integers(3, size=6)
        ) % 3
        assert search.TWINS in assert_as_enumerated(rows, "1..4", fractional=True, **options)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_the_vc_bound(kind):
    rules = set()
    for seed, source in product(range(3), ["thresholds:7", "intervals:7", "ball:7,2"]):
        rows = shuffled(source, seed)[2 * seed :] ^ (np.arange(7) % 2)
        rules |= assert_as_enumerated(rows, "3..4", **kind)
    assert "the VC bound" in rules


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_the_prefix_bound(eager_pruning, kind):
    rules = set()
    for seed in range(3):
        rng = np.random.default_rng(seed)
        # Dull points first, so that their prefixes fall short of what the lively ones reach.
        dull = np.eye(40, 6, dtype=int)
        rows = np.hstack((dull, rng.integers(2 + seed % 2, size=(40, 7))))
        rules |= assert_as_enumerated(rows, 5, distinct=True, **kind)
    assert search.PREFIX_BOUND in rules


def test_exhaustive_solves_every_sample():
    (row,) = oigsat.hall("ball:9,2", 4, distinct=True, exhaustive=True).results
    assert (row.samples_solved, row.upper_rests_on) == (126, (search.ENUMERATION,))


@pytest.mark.parametrize("source", ["intervals:40", "ball:30,3", "cantor:12"])
def test_structure_is_found_in_a_shuffled_table(source):
    table = oigsat.hall(shuffled(source), "1..12", fractional=True)
    assert max(row.samples_solved for row in table.results) < 10**5
    if source == "cantor:12":
        expected = [
            r.alpha for r in oigsat.hall(source, "1..12", fractional=True, exhaustive=True).results
        ]
    else:
        family = "intervals:{}" if source == "intervals:40" else "ball:{0},{1}"
        expected = [
            oigsat.solve(family.format(n, min(n, 3)), fractional=True).alpha for n in range(1, 13)
        ]
    assert [row.alpha for row in table.results] == expected


@pytest.mark.parametrize("engine", ["sat", "ilp", "all"])
def test_every_engine(engine):
    rows = brute.random_rows(2, points=3, rows=10)
    for options in ({}, {"agnostic": True}, {"acyclic": True}, {"fractional": engine != "sat"}):
        table = oigsat.hall(rows, "2..3", engine=engine, **options)
        assert table.engine == engine
        assert [r.alpha for r in table.results] == [enumerated(rows, n, **options) for n in (2, 3)]


@pytest.mark.parametrize("engine", ["flow", "sat"])
def test_check_every_sample(engine):
    for seed in range(5):
        rows = brute.random_rows(seed, points=4, rows=14)
        alpha = enumerated(rows, 3)
        assert oigsat.check(rows, alpha, n=3, engine=engine).status == "holds"
        refuted = oigsat.check(rows, alpha - 1, n=3, engine=engine)
        assert (refuted.status, refuted.exit_status) == ("fails", 1)
        assert oigsat.solve(rows, sample=refuted.sample).alpha == alpha


def test_check_is_exact_beside_the_optimum():
    alpha, tiny = enumerated("random:7,2,40,1", 4, fractional=True), Fraction(1, 10**15)
    for claimed, status in (alpha + tiny, "holds"), (alpha, "holds"), (alpha - tiny, "fails"):
        assert oigsat.check("random:7,2,40,1", claimed, n=4, fractional=True).status == status


@pytest.mark.parametrize("fractional", [False, True])
def test_sample_complexity(fractional):
    for seed in range(8):
        rows = brute.random_rows(seed, points=3, rows=12)
        values = [enumerated(rows, n, fractional=fractional) for n in range(1, 7)]
        for epsilon in map(Fraction, ["2", "1", "2/3", "1/2", "1/3", "1/4", "1/100"]):
            failing = [
                n for n in range(1, ceil(3 / epsilon) + 1) if values[min(n, 6) - 1] >= epsilon * n
            ]
            found = oigsat.hall(rows, epsilon=epsilon, fractional=fractional).sample_complexity
            assert found.value == max(failing, default=0) + 1


def test_no_time_gives_intervals():
    table = oigsat.hall("random:9,2,60,0", "4..5", epsilon="1/2", fractional=True, time_limit=0)
    truth = oigsat.hall("random:9,2,60,0", "4..5", epsilon="1/2", fractional=True)
    assert table.exit_status == 3
    for row, true_row in zip(table.results, truth.results, strict=True):
        assert row.status == "unknown"
        assert row.lower <= true_row.alpha <= row.upper
    bounds = table.sample_complexity
    assert bounds.lower <= truth.sample_complexity.value <= bounds.upper


def test_the_cube_screen_passes_only_what_fits(kernel_mode):
    rng, passed = np.random.default_rng(0), 0
    for positions in (1, 2, 3, 5, 7):
        corners = 1 << positions
        scratch = np.empty((2, corners), np.int16), np.empty((positions, corners // 2), np.int16)
        for _ in range(4):
            corner = rng.integers(corners, size=corners).astype(np.uint16)
            rows = corner[:, None] >> np.arange(positions) & 1
            least = ceil(oigsat.solve(rows, fractional=True).alpha * cube.UNIT)
            screen = cube.cube_fits.sized(1)
            assert not screen(corner, False, least - 1, *scratch)
            passed += screen(corner, False, least + cube.UNIT // 4, *scratch)
    assert passed == 20
