"""Each rule of ``hall`` and each leaf of the checker, just below the exact value."""

import json
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, islice, product
from pathlib import Path

import numpy as np
import pytest
from test_hall import KINDS, eager_pruning, enumerated, shuffled, varied_rows  # noqa: F401

import oigsat
from oigsat import checker
from oigsat.checks.trees import LEAVES, Leaf, Tree
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import dimension_bounds, search
from oigsat.questions.hall.branches import Branch, Claim, explore
from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.root_bounds import Proved, RootBounds
from oigsat.questions.hall.space import Sample, Space
from oigsat.questions.hall.trees import TreeWriter
from oigsat.support.deadline import NEVER, OutOfTime
from oigsat.support.run import Run

pytestmark = pytest.mark.usefixtures("eager_pruning")
EXTENSIONS = [{}, {"list_size": 2}, {"undefined": "1"}, {"list_size": 2, "undefined": "1"}]


def halfplanes(count):
    return oigsat.traces("halfspaces", [(x, x * x) for x in range(count)])


def skewed_space(seed, **options):
    """Some points split few rows, so that the sparse rule has work."""
    rng, setting = np.random.default_rng(seed), Setting(**options)
    labels = 2 + seed % 2 + len(setting.extensions)
    rows = rng.integers(labels, size=(rng.integers(10, 50 * setting.list_size**2), 7))
    rows *= rng.random(rows.shape) < rng.random(7) ** 0.5
    return Space(setting.load(rows), setting, setting.agnostic, True)


def some_node(space, seed, n):
    """Its moves, and the exact value of its worst sample."""
    order = np.random.default_rng(seed).permutation(len(space)).tolist()
    taken, dropped, rest = order[: seed % 3], order[seed % 3 : 2], order[2:]
    room = n - len(taken)
    sizes = [room] if space.setting.agnostic else range(not taken, room + 1)
    samples = [(*taken, *more) for size in sizes for more in combinations(rest, size)]
    worst = max(space.solve(Sample(sample), Engine(Run())) for sample in samples)
    return (*taken, *(~point for point in dropped)), worst


def just_below(value, options):
    return value - Fraction(1, 10**6 if options.get("fractional") else 1)


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("extension", EXTENSIONS[1:], ids=str)
@pytest.mark.parametrize("agnostic", [False, True])
def test_the_kernels_are_exact_with_lists_and_marks(agnostic, extension, kind, traced, monkeypatch):
    n, handed_back, solve = 4 - agnostic, [], Space.solve
    for seed in range(12):
        space = skewed_space(seed, agnostic=agnostic, **extension, **kind)
        if len(space) < 7:
            continue
        moves, worst = some_node(space, seed, n)
        for alpha in {worst, max(just_below(worst, kind), Fraction(0))}:
            claim = Claim(at.DISTINCT if agnostic else at.UP_TO, n, alpha)
            waiting, worse = [Branch(moves, len(moves))], None
            with monkeypatch.context() as patch:
                patch.setattr(Space, "solve", lambda *a: handed_back.append(a) or solve(*a))
                while waiting and not worse:
                    explored = explore(space, claim, waiting.pop(), traced)
                    waiting, worse = waiting + explored.rest, explored.worse
            assert bool(worse) == (alpha < worst), seed
            # No sample that passes leaves the kernels.
            assert len(handed_back) == bool(worse)
            handed_back.clear()


def checker_accepts(space, claim, moves, leaf, plain=False):
    """One leaf of a tree whose other nodes are not looked at."""
    head = TreeWriter(space, Proved(claim, ()), Engine(Run())).head()
    path = [(space.twins[max(move, ~move)][0], move >= 0) for move in moves]
    with pytest.MonkeyPatch.context() as patch, checker.Work(plain=plain):
        patch.setattr(Tree, "walk", lambda *_: None)
        tree = Tree(checker.Class(space.hypotheses.to_json()), head | {"nodes": []})
        try:
            return LEAVES.apply(Leaf(tree, path), leaf)
        except checker.Invalid:
            return False


def written_leaf(space, claim, moves):
    try:
        return TreeWriter(space, Proved(claim, ()), Engine(Run()))._leaf(at.BOUNDED, list(moves))
    except EngineError:
        return None


def test_no_leaf_is_accepted_just_below_the_truth():
    """The leaves are those that the writer makes for any α, and all that need no evidence."""
    bare = ("no sample", "largest loss", "label count", "covering", "peeling", "sparse peeling")
    dimensions = product(("vc", "halves", "ds"), range(4))
    fixed = [{"type": name} for name in bare] + [{"type": t, "dimension": d} for t, d in dimensions]
    fixed += [{"type": "symmetry", "index": 0}, {"type": "fillers", "orientations": []}]
    accepted = Counter()
    for seed, kind, extension, agnostic in product(range(6), KINDS, EXTENSIONS, (False, True)):
        space = skewed_space(seed, agnostic=agnostic, **extension, **kind)
        n, scope = 2 + seed % 2, at.DISTINCT if agnostic else at.UP_TO
        moves, worst = some_node(space, seed, n)
        steps = [0, Fraction(1, 6), Fraction(1, 2), 1, 3] if "fractional" in kind else [0, 1, 3]
        claims = [Claim(scope, n, worst + step) for step in steps]
        leaves = fixed + [leaf for claim in claims if (leaf := written_leaf(space, claim, moves))]
        below = Claim(scope, n, just_below(worst, kind))
        for leaf in leaves:
            accepted[leaf["type"]] += checker_accepts(space, claims[-1], moves, leaf)
            assert not (worst and checker_accepts(space, below, moves, leaf)), (seed, leaf)
    always = {"layers", "prefix", "packed", "order", "vc", "halves", "ds", *bare[1:]}
    assert {name for name in accepted if accepted[name]} == always


@pytest.mark.parametrize("extension", EXTENSIONS, ids=str)
def test_the_kernel_and_the_checker_close_the_same_layers(extension):
    sparse = 0
    for seed in range(20):
        space = skewed_space(seed, fractional=True, **extension)
        moves, worst = some_node(space, seed, 4)
        claims = (Claim(at.UP_TO, 4, worst + Fraction(step, 12)) for step in range(60))
        claim, leaf = next((c, leaf) for c in claims if (leaf := written_leaf(space, c, moves)))
        assert all(checker_accepts(space, claim, moves, leaf, plain) for plain in (False, True))
        sparse += leaf["sparse"]
        for digits in (leaf["digits"] + "0", leaf["digits"][:-1] or "00"):
            assert not checker_accepts(space, claim, moves, leaf | {"digits": digits})
    assert sparse


def refused_just_below(document):
    """Lower the α of an exact value's tree. Returns the types of its leaves."""
    (statement,), (tree,) = document["statements"], document["trees"]
    del statement["lower"]
    statement["claim"] = "holds"
    statement["alpha"] = tree["alpha"] = str(just_below(Fraction(tree["alpha"]), tree))
    with pytest.raises(checker.Invalid, match="does not bound"):
        checker.check(document)
    return {node["type"] for node in tree["nodes"] if isinstance(node, dict)}


@pytest.mark.parametrize("extension", EXTENSIONS[::2], ids=str)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_whole_tree_is_refused_just_below_the_truth(kind, extension, tmp_path):
    path, types = tmp_path / "c.json", set()
    for seed, scope in product(range(10), ({}, {"distinct": True}, {"agnostic": True})):
        rows = varied_rows(seed)
        n = 3 if scope else 5
        (row,) = oigsat.hall(rows, n, certificate=path, **kind, **scope, **extension).results
        if row.alpha:
            types |= refused_just_below(json.loads(path.read_text()))
    assert types >= {"no sample", "fillers"}


def test_symmetries_and_released_leaves_are_refused_just_below_the_truth(tmp_path):
    oigsat.hall(shuffled("cantor:6"), 3, fractional=True, certificate=tmp_path / "c.json")
    assert "symmetry" in refused_just_below(json.loads((tmp_path / "c.json").read_text()))
    released = Path(__file__).parent / "data" / "stored" / "release-2"
    names = "tree", "tree-acyclic", "tree-agnostic", "vc", "lists", "loss", "partial"
    documents = (json.loads((released / f"{name}.json").read_text()) for name in names)
    types = set().union(*(refused_just_below(each) for each in documents if each.get("trees")))
    assert types >= {"packed", "peeling", "vc"}


def closed_under_complement(seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((rng.integers(1, 14), 6)) < rng.random()
    return np.concatenate((rows, ~rows[: None if seed % 3 else 2])).astype(int)


@pytest.mark.parametrize("seed", range(30))
def test_every_dimension_that_holds_bounds_every_sample(seed):
    rows = closed_under_complement(seed) if seed % 2 else varied_rows(seed)[:25, :5]
    space = Space(oigsat.load(rows), Setting(), False, True)
    values = [enumerated(rows, n, fractional=True) for n in range(1, 6)]
    rungs = list(islice(dimension_bounds.ladder(space.table.labels.max() <= 2), 10))
    holds = [rung.holds(space.columns, NEVER) for rung in rungs]
    assert holds == sorted(holds)
    for rung, does in zip(rungs, holds, strict=True):
        assert not does or all(rung.density(n) >= value for n, value in enumerate(values, 1))
        leaf, claim = {"type": rung.kind, "dimension": rung.value}, Claim(at.UP_TO, 5, Fraction(99))
        assert all(checker_accepts(space, claim, (), leaf, plain) == does for plain in (0, 1))


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("extension", EXTENSIONS, ids=str)
def test_the_dimensions_bound_every_setting_that_uses_them(extension, kind):
    sources = [halfplanes(6), shuffled("intervals:6"), shuffled("cantor:6")]
    sources += [varied_rows(seed)[:25, :5] for seed in range(4)]
    setting, used = Setting(**extension, **kind), set()
    for source in sources:
        space = Space(setting.load(source), setting, False, True)
        bounds = RootBounds(space)
        bounds.try_to_beat({6: Fraction(99)}, NEVER)
        for row in oigsat.hall(source, "1..6", exhaustive=True, **extension, **kind).results:
            assert bounds._by_dimension(row.n) >= row.alpha
        used.add(bounds._dimension.kind)
    assert used == {"vc", "halves", "ds"}


def test_a_weaker_dimension_never_gives_a_lower_bound():
    for n in range(1, 40):
        bounds = [rung.density(n) for rung in islice(dimension_bounds.ladder(True), 20)]
        assert bounds == sorted(bounds)


def test_halfplanes_are_certified_at_every_size(tmp_path):
    path = tmp_path / "c.json"
    # With room to test the dimension once, and not at each size.
    with oigsat.limits(max_certificate_size=30_000):
        table = oigsat.hall(halfplanes(14), "2..14", fractional=True, certificate=path)
    assert [row.alpha for row in table.results] == [
        Fraction(2 * n * (n - 1), n * n - n + 2) for n in range(2, 15)
    ]
    assert table.results[-1].upper_from == "the bound on halves (dimension 2)"
    assert "exactly 91/46; the upper bound relies on the bound on halves" in str(
        oigsat.verify(path)
    )


@pytest.mark.parametrize("stop", [KeyboardInterrupt, OutOfTime])
@pytest.mark.parametrize(
    ("source", "rule", "upper"),
    [
        (shuffled("ball:12,2")[1:], "the VC bound (dimension 2)", Fraction(100, 56)),
        (shuffled("cantor:8"), "the DS bound (dimension 1)", 1),
    ],
    ids=["vc", "ds"],
)
def test_an_early_stop_has_the_bound_of_a_dimension(
    source, rule, upper, stop, monkeypatch, tmp_path
):
    def stopped(searching, _):
        searching._solve(Sample((0,)), 1)
        raise stop

    monkeypatch.setattr(search.Search, "settle_sizes", stopped)
    monkeypatch.setattr("oigsat.questions.hall.job.GRACE", 600)
    try:
        table = oigsat.hall(source, [1, 10], fractional=True, certificate=tmp_path / "c.json")
    except KeyboardInterrupt as interruption:
        table = interruption.result
    assert (table.results[1].upper, table.results[1].upper_from) == (upper, rule)
    assert f"is at most {upper}" in oigsat.verify(tmp_path / "c.json").claims[-1]


class Enough(Exception):
    pass


@pytest.mark.parametrize("recorded_at_first", [False, True])
@pytest.mark.parametrize("source", ["random:11,2,40,1", "cantor:8"])
def test_a_certificate_survives_many_checkpoints(source, recorded_at_first, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_BETWEEN_REPORTS", 0)
    rng, path, stops = random.Random(0), tmp_path / "c.json", 0
    question = {"n": 5, "fractional": True, "checkpoint": tmp_path / "run.json", "threads": 3}

    def now_and_then(*_):
        if rng.random() < 0.2:
            raise Enough

    while True:
        try:
            certificate = path if recorded_at_first else None
            oigsat.hall(source, certificate=certificate, progress=now_and_then, **question)
            break
        except Enough:
            stops += 1
    if recorded_at_first:
        monkeypatch.setattr(search.Search, "_advance", None)
    oigsat.hall(source, certificate=path, **question)
    assert stops and f"exactly {enumerated(source, 5, fractional=True)};" in str(
        oigsat.verify(path)
    )


def test_equal_graphs_under_a_loss_share_their_work(monkeypatch):
    rows = [row for row in product(range(3), repeat=6) if list(row) == sorted(row)]
    question, answers, answer = {"loss": "absolute", "fractional": True}, [], Engine.answer
    expected = max(
        oigsat.solve(rows, sample=[f"x{x}" for x in sample], **question).alpha
        for sample in product(range(1, 5), repeat=4)
        if list(sample) == sorted(sample)
    )
    monkeypatch.setattr(Engine, "answer", lambda *given: answers.append(0) or answer(*given))
    (row,) = oigsat.hall(rows, 4, **question).results
    assert row.alpha == expected and 4 * len(answers) < row.samples_solved
