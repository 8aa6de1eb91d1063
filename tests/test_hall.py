"""The search and each of its pruning rules, against plain enumeration."""

from fractions import Fraction
from itertools import combinations, permutations, product
from math import ceil

import brute
import numpy as np
import pytest

import oigsat
from oigsat.classes import symmetry
from oigsat.engine.choice import Engine
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import branches, root_bounds, search
from oigsat.questions.hall.branches import Branch, Claim, explore
from oigsat.questions.hall.kernels import cube
from oigsat.questions.hall.kernels.path import DISTINCT, UP_TO
from oigsat.questions.hall.space import Sample, Space
from oigsat.support.deadline import NEVER
from oigsat.support.jit import Kernel
from oigsat.support.run import Run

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
    """Small classes then meet what large ones do: climbs, symmetries, and many short slices."""
    monkeypatch.setattr(Kernel, "interpreter_allowance", 0)
    monkeypatch.setattr(Kernel, "patience", 0)
    monkeypatch.setattr(search, "WORTHWHILE", 0)
    monkeypatch.setattr(branches, "SLICE", 3000)


def varied_rows(seed):
    """Dense, sparse, product-like and symmetric classes, some with twin or constant points."""
    rng = np.random.default_rng(seed)
    points, labels = rng.integers(3, 8), rng.choice([2, 2, 3, 4])
    rows = rng.integers(labels, size=(rng.integers(2, 40), points))
    if seed % 5 == 1:
        rows *= rng.random(rows.shape) < rng.random(points)
    elif seed % 5 == 2:
        rows = symmetric_rows(seed, points)
    elif seed % 5 == 3:
        # Further points tell the rows apart, so that π falls again.
        rows[:, 2:] = rows[:, :2] @ rng.integers(1, 5, size=(2, points - 2)) % 7
    elif seed % 5 == 4:
        rows = rows[:, rng.integers(points, size=points)]
    return rows


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("scope", [{}, {"distinct": True}, {"agnostic": True}], ids=str)
def test_the_search_agrees_with_the_exhaustive_one(eager_pruning, monkeypatch, kind, scope):
    falls = 0
    for seed in range(40):
        rows = varied_rows(seed)
        last = 3 if "agnostic" in scope else rows.shape[1] + 2 * (not scope)
        # With no room for levels, a walk has to start again from its path all the time.
        monkeypatch.setattr(branches, "MOST_KEPT", 0 if seed % 3 == 0 else 10**6)
        found, expected = (
            [
                row.alpha
                for row in oigsat.hall(
                    rows, range(1, last + 1), exhaustive=every, **kind, **scope
                ).results
            ]
            for every in (False, True)
        )
        assert found == expected, seed
        falls += expected != sorted(expected)
    assert falls or "agnostic" in scope


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("kind", [{"fractional": True}, {"acyclic": True}], ids=str)
@pytest.mark.parametrize("agnostic", [False, True])
def test_no_bound_closes_a_node_below_its_worst_sample(eager_pruning, kind, agnostic, traced):
    """Compression, peeling, covering and the prefix bound, at nodes all over the tree."""
    cut = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        rows = rng.integers(2 + seed % 2, size=(rng.integers(4, 30), 9))
        rows *= rng.random(rows.shape) < rng.random(9) ** 0.5
        space = Space(oigsat.load(rows), Setting(agnostic, **kind), agnostic, True)
        n, order = min(4, len(space)), rng.permutation(len(space)).tolist()
        taken, dropped, rest = order[: seed % 3], order[seed % 3 : 2], order[2:]
        sizes = [n - len(taken)] if agnostic else range(not taken, n - len(taken) + 1)
        samples = [(*taken, *more) for size in sizes for more in combinations(rest, size)]
        if agnostic and (not samples or len(space) < 9):
            continue
        worst = max(space.solve(Sample(sample), Engine(Run())) for sample in samples)
        moves = (*taken, *(~point for point in dropped))
        for alpha in {worst, max(worst - Fraction(1, 10**6 if "fractional" in kind else 1), 0)}:
            claim = Claim(DISTINCT if agnostic else UP_TO, n, Fraction(alpha))
            waiting, worse = [Branch(moves, len(moves))], None
            while waiting and not worse:
                explored = explore(space, claim, waiting.pop(), traced)
                waiting, worse = waiting + explored.rest, explored.worse
                cut += explored.counts[2]
            assert bool(worse) == (alpha < worst), seed
    assert cut or (agnostic and traced and "acyclic" in kind)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("agnostic", [False, True])
def test_the_bounds_at_the_root(kind, agnostic):
    rules = set()
    for seed in range(25):
        rows = varied_rows(seed)[: 2 + seed % 9, :5]
        for row in oigsat.hall(rows, "1..3", agnostic=agnostic, time_limit=0, **kind).results:
            assert row.upper >= enumerated(rows, row.n, agnostic=agnostic, **kind)
            rules.add(row.upper_from)
    by_counting = {rule for rule in rules if "dimension" not in rule}
    assert len(by_counting) == 1 + (not (agnostic and "acyclic" in kind))


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("distinct", [False, True])
def test_the_largest_over_all_sizes(eager_pruning, kind, distinct):
    for seed in range(20):
        rows = varied_rows(seed)
        sizes = range(1, rows.shape[1] + 1 + 2 * (not distinct))
        values = [
            r.alpha
            for r in oigsat.hall(rows, sizes, exhaustive=True, distinct=distinct, **kind).results
        ]
        table = oigsat.hall(rows, "all", distinct=distinct, **kind)
        (row,), told = table.results, table.to_json()["largest"]
        assert (row.alpha, row.n) == (max(values), 1 + values.index(max(values)))
        assert (told["status"], told["alpha"], told["n"]) == ("optimal", str(row.alpha), row.n)


def test_a_filler_splits_rows_that_the_candidates_do_not(eager_pruning, monkeypatch):
    monkeypatch.setattr(search, "_SYMMETRY_EFFORT", 0)
    assert_as_enumerated(varied_rows(6)[:14, :5], 4, fractional=True)


def test_few_hypotheses_on_many_points():
    rows = np.random.default_rng(0).integers(4, size=(8, 3000)) // 3
    for options in ({}, {"distinct": True}):
        assert oigsat.hall(rows, 5, fractional=True, **options).results[0].alpha == Fraction(3, 2)


def test_the_upper_bound_falls_while_the_tree_is_open(eager_pruning, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_BETWEEN_REPORTS", 0)
    seen = []
    rows = np.random.default_rng(0).random((60, 16)) < 0.15
    (row,) = oigsat.hall(
        rows, 7, fractional=True, progress=lambda _, share: seen.append(share)
    ).results
    uppers = [share.upper for share in seen]
    assert uppers == sorted(uppers, reverse=True) and len(set(uppers)) > 3
    assert all(share.lower <= row.alpha <= share.upper for share in seen)
    assert seen == sorted(seen) and 0 <= seen[0] < seen[-1] <= 1


def test_synthesize_searches_where_it_cannot_list(tmp_path):
    path = tmp_path / "c.json"
    found = oigsat.synthesize("intervals:40", 12, "optimal", certificate=path)
    assert (found.alpha, "is exactly 2" in oigsat.verify(path).claims[1]) == (2, True)
    assert found.learner.predict({"x3": 1, "x9": 1}, "x5") == "1"
    assert [
        row.status
        for row in oigsat.synthesize("intervals:40", "11..12", "optimal", alpha="2,1").rows
    ] == ["holds", "fails"]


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


def test_graphs_too_large_for_the_walk(monkeypatch, eager_pruning):
    monkeypatch.setattr(branches, "LARGEST_SLOTS", 0)
    for source in ("random:5,3,20,1", "cantor:4"):
        assert_as_enumerated(source, "1..5", fractional=True)
        assert_as_enumerated(source, "1..2", agnostic=True)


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
    assert root_bounds.AUTOMORPHISMS in rules


def test_every_symmetry_found_is_one():
    for seed in range(12):
        renamed = symmetry.renamed_columns(oigsat.load(symmetric_rows(seed, 5)).columns)
        renamed = np.unique(renamed, axis=0)
        points, rows = len(renamed), {tuple(row) for row in renamed.T}
        for forward in symmetry.symmetries(renamed, np.ones(points, int), 5, 10**7, NEVER)[
            :, :points
        ]:
            assert sorted(forward) == list(range(points))
            tops = renamed.max(axis=1)[forward]
            assert any(
                {
                    tuple(name[row[x]] for name, x in zip(names, forward, strict=True))
                    for row in rows
                }
                == rows
                for names in product(*(permutations(range(top + 1)) for top in tops))
            )


def test_the_full_symmetric_group_leaves_few_samples(eager_pruning):
    (row,) = oigsat.hall(shuffled("cantor:8"), 3, distinct=True, fractional=True).results
    assert row.samples_solved < 56 // 4


@pytest.mark.parametrize("options", [{}, {"distinct": True}, {"agnostic": True}], ids=str)
@pytest.mark.parametrize("with_automorphisms", [False, True])
def test_duplicate_points(monkeypatch, options, with_automorphisms):
    monkeypatch.setattr(search, "WORTHWHILE", 0 if with_automorphisms else 10**18)
    for seed in range(6):
        rng = np.random.default_rng(seed)
        rows = (
            rng.integers(3, size=(12, 4))[:, rng.integers(4, size=6)] + rng.integers(3, size=6)
        ) % 3
        assert root_bounds.TWINS in assert_as_enumerated(rows, "1..4", fractional=True, **options)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_the_vc_bound(kind):
    rules = set()
    for seed, source in product(range(3), ["thresholds:7", "intervals:7", "ball:7,2"]):
        rows = shuffled(source, seed)[2 * seed :] ^ (np.arange(7) % 2)
        rules |= assert_as_enumerated(rows, "3..4", **kind)
    assert "the VC bound" in rules or "acyclic" in kind


def test_exhaustive_solves_every_sample():
    (row,) = oigsat.hall("ball:9,2", 4, distinct=True, exhaustive=True).results
    assert (row.samples_solved, row.upper_rests_on) == (126, (root_bounds.ENUMERATION,))


@pytest.mark.parametrize("source", ["intervals:40", "ball:30,3", "cantor:10"])
def test_structure_is_found_in_a_shuffled_table(source):
    table = oigsat.hall(shuffled(source), "1..12", fractional=True)
    assert max(row.samples_solved for row in table.results) < 10**5
    if source == "cantor:10":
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


@pytest.mark.parametrize("exhaustive", [False, True])
def test_check_far_above_the_optimum(exhaustive):
    for source, n in ("hexagon", 2), ("thresholds:4", 3):
        assert oigsat.check(source, 3, n=n, exhaustive=exhaustive).status == "holds"


@pytest.mark.parametrize("n", [1, "all"])
def test_a_solver_settles_the_sample_complexity_beside_other_sizes(n):
    found = oigsat.hall("cube:2,3", n, epsilon="1/2", engine="sat").sample_complexity
    assert (found.status, found.value) == ("optimal", 3)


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
            assert not screen(corner, False, 0, least - 1, *scratch)
            passed += screen(corner, False, 0, least + cube.UNIT // 4, *scratch)
            order = int(oigsat.solve(rows, acyclic=True).alpha) * cube.UNIT
            assert not (order and screen(corner, False, 1, order - cube.UNIT, *scratch))
            assert screen(corner, False, 1, order + cube.UNIT, *scratch)
    assert passed == 20


def test_an_exhaustive_check_of_more_than_the_root_bound():
    assert oigsat.check("cube:2,3", 2, n=2, fractional=True, exhaustive=True).status == "holds"


def test_a_range_of_sizes_seeks_symmetries_as_hard_as_its_largest_alone(monkeypatch):
    efforts, seek = [], search.symmetries
    monkeypatch.setattr(
        search, "symmetries", lambda *given: efforts.append(given[3]) or seek(*given)
    )
    monkeypatch.setattr(search, "WORTHWHILE", 0)
    monkeypatch.setattr(search, "_SYMMETRY_EFFORT", 100_000)
    for sizes in (5, "2..5"):
        oigsat.hall(shuffled("cantor:8"), sizes, fractional=True)
    assert efforts == [efforts[0]] * 2
