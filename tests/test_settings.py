"""Lists, partial classes and losses on one sample, against the definitions."""

import json
import random
from fractions import Fraction
from itertools import combinations, product
from math import ceil
from pathlib import Path

import brute
import numpy as np
import pytest
from brute_settings import MARK, Sample, random_question
from documents import claim_is_true, damage_evidence

import oigsat
from oigsat import checker
from oigsat.graphs import hypergraph

CASES = json.loads((Path(__file__).parent / "data" / "settings.json").read_text())
KINDS = ("lists", "partial", "both", "numbers", "table")
FLOWING = KINDS[:3]
PARTIAL = ["000", "001", "010", "11*", "1*1"]


@pytest.fixture
def certified(tmp_path):
    """``solve``, where the certificate must say the same."""

    def solve(rows, **options):
        path = tmp_path / "certificate.json"
        found = oigsat.solve(rows, certificate=path, **options)
        assert f"is exactly {found.alpha}" in oigsat.verify(path, rows).claims[1]
        return found

    return solve


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["options"][1])
def test_the_known_values(case, command, tmp_path):
    source, path = tmp_path / "class.json", tmp_path / "certificate.json"
    source.write_text(json.dumps(case["rows"]))
    for optimum, setting in product(("integer", "fractional"), ("solve", "agnostic")):
        flags = [f"--{name}" for name in (optimum, setting) if name in ("fractional", "agnostic")]
        engines = ["ilp", *["sat"] * (optimum == "integer")]
        for engine in ["auto", *engines, *["flow"] * ("--loss" not in case["options"])]:
            asked = *case["options"], *flags, "--engine", engine, "--certificate", path
            assert (
                command("solve", source, *asked, "--json").json["alpha"] == case[optimum][setting]
            )
            assert f"is exactly {case[optimum][setting]}" in command("verify", path).out


@pytest.mark.parametrize(
    ("rows", "options", "alpha"),
    [
        ("cube:2,3", {"list_size": 2, "fractional": True}, "2/3"),
        ("cube:2,3", {"list_size": 2, "acyclic": True}, "2"),
        ("cube:2,3", {"list_size": 10**30, "agnostic": True}, "0"),
        ([[0], [4]], {"loss": "absolute"}, "4"),
        ([[0], [4]], {"loss": "absolute", "fractional": True}, "2"),
        ([[0], [4]], {"loss": "absolute", "labels": [0, 2, 4]}, "2"),
        (["00", "20", "02"], {"loss": "absolute", "labels": "012"}, "2"),
        (["00", "20", "02"], {"loss": "squared", "labels": "012"}, "2"),
        (["00", "20", "02"], {"loss": "absolute", "labels": "012", "fractional": True}, "4/3"),
        (["00", "20", "02"], {"loss": "squared", "labels": "012", "fractional": True}, "8/5"),
        (["0*", "*1"], {"undefined": "*"}, "0"),
        (["0*", "*1"], {"undefined": "*", "acyclic": True}, "0"),
        (["0*", "*1"], {"undefined": "*", "fractional": True}, "0"),
        (["0**", "**1"], {"undefined": "*", "agnostic": True, "fractional": True}, "0"),
        (["0**", "**1"], {"undefined": "*", "agnostic": True}, "0"),
        (["00"], {"loss": "squared", "agnostic": True}, "0"),
    ],
)
def test_small_examples_under_every_engine(rows, options, alpha, certified):
    for engine in ("auto", "all"):
        assert certified(rows, engine=engine, **options).alpha == Fraction(alpha)


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_optima_match_brute_force(kind, agnostic, certified):
    values = set()
    for seed in range(0, 24, 1 + agnostic):
        count = 4 if agnostic and kind != "both" else 11
        rows, options = random_question(seed, kind, 2 + (seed % 3 == 0), count)
        sample = random.Random(seed).choices(range(len(rows[0])), k=2) if agnostic else None
        truth = Sample(rows, sample, agnostic=agnostic, **options)
        options |= {"agnostic": agnostic, "sample": sample and [f"x{x + 1}" for x in sample]}
        engine = ["auto", "sat", "ilp"][seed // 2 % 3]
        assert certified(rows, engine=engine, **options).alpha == truth.integer()
        values.add(value := certified(rows, fractional=True, **options).alpha)
        assert float(value) == pytest.approx(truth.fractional(), abs=1e-7)
    assert len(values) > 2


@pytest.mark.parametrize("kind", FLOWING)
def test_acyclic_optima_match_brute_force(kind, certified):
    for seed in range(0, 24, 2):
        rows, options = random_question(seed, kind, points=2, rows=8)
        engine = ["auto", "sat", "ilp"][seed % 3]
        found = certified(rows, acyclic=True, engine=engine, **options)
        assert found.alpha == Sample(rows, **options).acyclic()


@pytest.mark.parametrize("large", [False, True])
def test_the_list_kernels_close_their_bounds(large, kernel_mode, certified, monkeypatch):
    """The checker confirms both bounds, so they are the optimum."""
    monkeypatch.setattr(hypergraph, "LARGE", 0 if large else 10**9)
    for seed in range(12):
        labels = 3 + seed % 4
        options = {"list_size": 2 + seed // 4 % (labels - 2), "agnostic": seed % 3 == 0}
        family = f"random:3,{labels},{labels**3 // (9 if options['agnostic'] else 2)},{seed}"
        fraction = certified(family, fractional=True, **options).alpha
        assert certified(family, **options).alpha == ceil(fraction)
        assert certified(family, acyclic=True, **options).alpha >= fraction


@pytest.mark.parametrize(("n", "labels", "size"), [(7, 4, 2), (6, 5, 4), (2, 90, 40)])
def test_lists_on_a_cube(n, labels, size):
    cube, share = f"cube:{n},{labels}", Fraction(labels - size, labels)
    assert oigsat.solve(cube, list_size=size, fractional=True).alpha == n * share
    assert oigsat.solve(cube, list_size=size).alpha == ceil(n * share)
    assert oigsat.solve(cube, list_size=size, acyclic=True).alpha == n


@pytest.mark.parametrize("case", brute.KNOWN[::4], ids=lambda case: case["name"])
def test_lists_of_one_and_the_table_of_the_plain_loss_change_nothing(case):
    hypotheses = oigsat.load(case["rows"])
    table = {p: {y: int(p != y) for y in hypotheses.labels} for p in hypotheses.labels}
    small = len(hypotheses.labels) ** len(hypotheses.points) <= 64
    for agnostic, fractional in product([False, True][: 1 + small], (False, True)):
        plain = oigsat.solve(hypotheses, agnostic=agnostic, fractional=fractional)
        assert list(plain.provenance.conventions) == ["agnostic", "fractional", "acyclic", "sample"]
        options = {"agnostic": agnostic, "fractional": fractional}
        assert oigsat.solve(hypotheses, list_size=1, **options).to_json() == plain.to_json()
        assert oigsat.solve(hypotheses, loss=table, **options).alpha == plain.alpha


def test_a_loss_above_the_lp_is_refuted_by_a_checked_proof(tmp_path):
    rows, path = ["00", "20", "02"], tmp_path / "certificate.json"
    options = {"loss": "squared", "labels": "02"}
    assert oigsat.solve(rows, fractional=True, **options).alpha == Fraction(8, 3)
    assert oigsat.solve(rows, **options).lower_from == "lp"
    rows, options = [["0"], ["0.5"], ["2"]], {"loss": "absolute"}
    for engine in ("auto", "sat", "ilp", "all"):
        found = oigsat.solve(rows, engine=engine, certificate=path, **options)
        assert (found.alpha, found.lower_from) == (Fraction(3, 2), "sat")
        assert "DRAT" in oigsat.verify(path).claims[1]
    assert "DRAT" in str(oigsat.solve(rows, engine="ilp", **options))
    stored = json.loads(path.read_text())
    stored["statements"][0] |= {"alpha": "2"}
    assert not oigsat.verify(stored)
    assert oigsat.check(rows, "1.49", proof=tmp_path / "p.drat", **options).status == "fails"
    assert "is more than 1;" in oigsat.verify(tmp_path / "p.drat").claims[1]


@pytest.mark.parametrize("kind", KINDS)
def test_check_decides_on_both_sides_of_the_optimum(kind, tmp_path):
    path = tmp_path / "certificate.json"
    for seed, fractional in product(range(4), (False, True)):
        rows, options = random_question(seed, kind, rows=30)
        options |= {"fractional": fractional}
        least = oigsat.solve(rows, **options).alpha
        below = least - (Fraction(1, 1000) if fractional or "loss" in options else 1)
        options |= {"engine": "auto" if fractional else ["auto", "sat", "ilp", "all"][seed]}
        for alpha, status in ((least, "holds"), (below, "fails"), (10**20, "holds")):
            if alpha >= 0:
                assert oigsat.check(rows, alpha, certificate=path, **options).status == status
                assert oigsat.verify(path)


@pytest.mark.parametrize("kind", KINDS)
def test_no_damaged_certificate_proves_a_falsehood(kind, tmp_path):
    path, rng, rejected = tmp_path / "certificate.json", random.Random(kind), 0
    optima = [{}, {"fractional": True}, *[{"acyclic": True}] * (kind in FLOWING)]
    for seed, optimum in product(range(4), optima):
        rows, options = random_question(seed, kind, points=2, rows=12)
        options |= optimum | {"agnostic": seed == 2}
        least = oigsat.solve(rows, certificate=path, **options).alpha
        for _ in range(40):
            stored = json.loads(path.read_text())
            statement = stored["statements"][0]
            if rng.random() < 0.7:
                damage_evidence(statement, rng)
            statement["alpha"] = str(abs(least + rng.choice([0, 1, -1, Fraction(1, 6)])))
            try:
                checker.check(stored)
            except (checker.Invalid, checker.NeedsProofChecker):
                rejected += 1
            else:
                assert claim_is_true(statement, least)
    assert rejected > 200


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({"list_size": 2}, {"list_size": 3}),
        ({"list_size": 2}, {"list_size": 1}),
        ({"list_size": 2}, {"list_size": True}),
        ({"list_size": 2}, {"loss": "absolute"}),
        ({"undefined": "2"}, {"undefined": "5"}),
        ({"undefined": "2"}, {"undefined": 2}),
        ({"loss": "absolute"}, {"loss": "squared"}),
        ({"loss": "absolute"}, {"loss": "cubed"}),
        ({"loss": "absolute"}, {"loss": {"0": {"0": "0"}}}),
        ({"loss": "absolute"}, {"loss": {p: dict.fromkeys("0123", "1") for p in "0123"}}),
        ({"loss": "absolute"}, {"undefined": "2"}),
    ],
)
def test_evidence_counts_only_for_its_own_setting(options, changed, tmp_path):
    path = tmp_path / "certificate.json"
    oigsat.solve("cube:2,4", fractional=True, certificate=path, **options)
    stored = json.loads(path.read_text())
    stored["statements"][0]["question"] |= changed
    assert not oigsat.verify(stored)


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_learners_have_the_error_that_solve_reports(kind, agnostic):
    optima = [{}, {"fractional": True}, *[{"acyclic": True}] * (kind in FLOWING)]
    for seed, optimum in product(range(4), optima):
        rows, options = random_question(seed, kind, rows=5 if agnostic else 25)
        sample = [[0, 1, 2], [0, 1, 1], [0, 2], [1, 1, 2]][seed]
        names, options = [f"x{x + 1}" for x in sample], options | {"agnostic": agnostic}
        name = "acyclic" if "acyclic" in optimum else "optimal"
        learner = oigsat.learner(rows, name, fractional="fractional" in optimum, **options)

        def chances(edge, learner=learner, names=names):
            i = edge.index(None)
            train = [pair for pair in zip(names, edge, strict=True) if pair[1] is not None]
            return learner.predict_proba(train, names[i], position=i)

        least = oigsat.solve(rows, sample=names, **options, **optimum).alpha
        assert Sample(rows, sample, **options).replay(chances) == least


def test_a_randomized_list_names_each_label_with_its_probability():
    learner = oigsat.learner("cube:2,5", list_size=3, fractional=True)
    chances, rng = learner.predict_proba({"x1": 0}, "x2"), np.random.default_rng(0)
    drawn = [learner.predict({"x1": 0}, "x2", seed=rng) for _ in range(600)]
    assert {len(set(each)) for each in drawn} == {3}
    for label, chance in chances.items():
        assert sum(label in each for each in drawn) / 600 == pytest.approx(chance, abs=0.07)


@pytest.mark.parametrize("by_test_point", [False, True])
@pytest.mark.parametrize("kind", FLOWING)
def test_the_least_psi_gives_the_regularizers_error(kind, by_test_point):
    for seed in range(6):
        rows, options = random_question(seed, kind, rows=40)
        options |= {"agnostic": seed % 3 == 0}
        truth = Sample(rows, **options)
        found = oigsat.regularizer(rows, by_test_point=by_test_point, **options)
        psi = [found.psi(position) for position in range(3)]

        def chances(edge, truth=truth, psi=psi):
            i, size = edge.index(None), truth.list_size
            ranked = sorted(truth.edges[edge], key=psi[i].get)
            assert len(ranked) <= size or psi[i][ranked[size - 1]] < psi[i][ranked[size]]
            return {v[i]: 1 for v in ranked[:size]}

        assert truth.replay(chances) == found.alpha
        assert found.alpha == oigsat.solve(rows, acyclic=not by_test_point, **options).alpha


def test_a_sample_on_which_no_hypothesis_is_defined_has_an_empty_regularizer():
    found = oigsat.regularizer(["0*", "*1"], undefined="*", fewest_levels=True)
    assert (found.status, found.alpha, found.psi(), found.to_json()["psi"]) == (
        "optimal",
        0,
        {},
        [],
    )
    assert "'*' undefined" in str(found)


def has_product(labellings, size):
    labels = [sorted(set(column)) for column in zip(*labellings, strict=True)]
    choices = product(*(combinations(each, size + 1) for each in labels))
    return labellings and any(labellings.issuperset(product(*each)) for each in choices)


def pseudo_cube(labellings, size):
    def line(f, i):
        return sum(g[:i] + g[i + 1 :] == f[:i] + f[i + 1 :] for g in labellings)

    kept = {f for f in labellings if all(line(f, i) > size for i in range(len(f)))}
    return kept if kept == labellings else pseudo_cube(kept, size)


@pytest.mark.parametrize("kind", FLOWING)
def test_dimensions_match_brute_force(kind, kernel_mode):
    seen = set()
    for seed in range(40):
        rows, options = random_question(seed, kind, points=3, rows=[6, 14, 30, 120][seed // 2 % 4])
        size, _ = options.get("list_size", 1), options.pop("labels")
        found = oigsat.info(rows, **options)

        def on(points, rows=rows):
            return {v for v in (tuple(row[x] for x in points) for row in rows) if MARK not in v}

        subsets = [s for count in (1, 2, 3) for s in combinations(range(3), count)]
        for each, shatters in ((found.natarajan, has_product), (found.ds, pseudo_cube)):
            assert each.value == max((len(s) for s in subsets if shatters(on(s), size)), default=0)
            witness = set(each.pseudo_cube or product(*zip(*each.pair, strict=True)))
            assert witness <= on([int(point[1:]) - 1 for point in each.points])
            assert pseudo_cube(witness, size) == witness and len(each.points) == each.value
            seen.add(each.value)
    assert {1, 2, 3} <= seen


def test_known_dimensions():
    assert oigsat.info(["00", "0*", "*0", "**"], undefined="*").vc.value == 0
    assert oigsat.info(PARTIAL, undefined="*").vc.value == 1
    unequal = oigsat.info([[a, b] for a in range(4) for b in range(4) if a != b], list_size=2)
    assert (unequal.vc, unequal.natarajan.value, unequal.ds.value) == (None, 1, 2)


def test_drawings_show_lists_and_leave_out_undefined_rows():
    picture = oigsat.draw("cube:2,3", list_size=2, fractional=True, witness=True, orientation=True)
    assert picture.alpha == Fraction(2, 3) and "2/3" in picture._repr_svg_()
    assert oigsat.draw("cube:2,3", list_size=2, levels=True).alpha == 2
    assert oigsat.draw("cube:2", list_size=2, orientation=True).edges == 4
    assert oigsat.draw(PARTIAL, undefined="*").vertices == 3
    network = oigsat.to_networkx(PARTIAL, undefined="*", agnostic=True)
    truth = Sample(PARTIAL, labels="01", agnostic=True)
    assert dict(network.nodes(data="credit")) == truth.credit
    assert not oigsat.to_networkx(["0*", "*1"], undefined="*", bipartite=True)
