"""Loss + ψ, and samples with repeats, against known values and brute force."""

import json
import random
from fractions import Fraction
from itertools import product
from operator import ne
from pathlib import Path

import pytest
from brute_learners import KINDS, WEIGHTED, least, serves, suffices
from outside_tools import run_tool

import oigsat
from oigsat.questions.synthesis.walk import Walk

KNOWN = json.loads((Path(__file__).parent / "data/weighted.json").read_text())


def rows_of(*words):
    return tuple(tuple(map(int, word)) for word in words)


# At n = 3 one order errs three times, and one ψ twice.
WEIGHTS_HELP = rows_of("0000", "0001", "0010", "0100", "0111", "1011")
PARITY = rows_of("000", "011", "101", "110")


def tiny(seed):
    rng = random.Random(seed)
    points, labels = rng.choice([(3, 2), (4, 2), (3, 3)])
    return tuple(sorted(rng.sample(list(product(range(labels), repeat=points)), 4)))


def replayed(rows, learner, n, repeats=False):
    """By ``audit``, from the table of ψ alone."""
    return oigsat.audit(rows, learner.psi(n), n=n, distinct=not repeats, soft=True).error


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: "-".join(case["rows"][:3]))
def test_known_values(case, tmp_path):
    rows, n, repeats = rows_of(*case["rows"]), case["n"], case["repeats"]
    for kind in ("global", "local", *WEIGHTED):
        result = oigsat.synthesize(rows, n, kind, repeats=repeats, certificate=tmp_path / "c")
        assert result.alpha == case[kind]
        assert f"is exactly {case[kind]}" in oigsat.verify(tmp_path / "c", rows).claims[1]
        assert kind not in WEIGHTED or replayed(rows, result.learner, n, repeats) == case[kind]


@pytest.mark.parametrize("seed", range(12))
def test_weights_agree_with_brute_force(seed, tmp_path):
    rows, repeats = tiny(seed), seed % 2 == 1
    engine = {0: "ilp", 1: "sat", 2: "sat"}.get(seed % 6, "auto")
    for kind, n in product(WEIGHTED, (1, 2, 3)):
        options = {"repeats": repeats, "engine": engine, "certificate": tmp_path / "c"}
        result = oigsat.synthesize(rows, n, kind, **options)
        assert result.alpha == least(rows, kind, n, (), repeats)
        assert result.alpha == replayed(rows, result.learner, n, repeats)
        assert oigsat.verify(tmp_path / "c", rows)


@pytest.mark.parametrize("seed", range(6))
def test_repeats_agree_with_brute_force(seed, tmp_path):
    rows, path = tiny(seed), tmp_path / "c"
    options = {"size_based": True, "engine": "auto" if seed else "sat", "certificate": path}
    result = oigsat.synthesize(rows, "2..4", "all", repeats=True, **options)
    assert {row.learner for row in result.rows} == set(KINDS)
    for row in result.rows:
        assert row.alpha == least(rows, row.learner, row.n, (), True)
        assert row.alpha == oigsat.audit(rows, result.learners[row.learner], n=row.n).error
        assert row.learner != "optimal" or row.alpha == oigsat.hall(rows, row.n).results[0].alpha
    assert all("with repeats" in claim for claim in oigsat.verify(path, rows).claims[1:])


def test_a_randomized_learner_with_repeats(tmp_path):
    options = {"repeats": True, "fractional": True, "certificate": tmp_path / "c"}
    for rows in map(tiny, range(3)):
        result = oigsat.synthesize(rows, 3, "all", **options)
        assert result.rows[0].alpha == oigsat.hall(rows, 3, fractional=True).results[0].alpha
        for row in result.rows:
            assert row.alpha == oigsat.audit(rows, result.learners[row.learner], n=3).error
        assert oigsat.verify(tmp_path / "c")


@pytest.mark.parametrize("kind", WEIGHTED)
@pytest.mark.parametrize("rows", [PARITY, tiny(1), tiny(5)])
def test_one_psi_for_several_sizes(rows, kind, tmp_path):
    path, given = tmp_path / "c", ()
    result = oigsat.synthesize(rows, "1..3", kind, certificate=path)
    assert result.learner.psi(1) == result.learner.psi(3) and oigsat.verify(path)
    for row in result.rows:
        assert row.alpha == least(rows, kind, row.n, given) == replayed(rows, result.learner, row.n)
        assert row.size_based.alpha == least(rows, kind, row.n)
        given += ((row.n, int(row.alpha)),)
    for asked, engine in product(((1, 1), (1, 2), (2, 1)), ("auto", "sat")):
        found = oigsat.synthesize(rows, "2..3", kind, alpha=asked, engine=engine, certificate=path)
        truth = suffices(rows, kind, zip((2, 3), asked, strict=True))
        assert found.status == ("holds" if truth else "fails") and oigsat.verify(path)


@pytest.mark.parametrize("kind", WEIGHTED)
def test_the_solver_alone_finds_psi(kind, monkeypatch):
    expected = oigsat.synthesize(WEIGHTS_HELP, 3, kind).alpha
    monkeypatch.setattr(Walk, "reach", lambda *_: False)
    result = oigsat.synthesize(WEIGHTS_HELP, 3, kind)
    assert (result.alpha, result.rows[0].upper_from) == (expected, "sat")
    assert replayed(WEIGHTS_HELP, result.learner, 3) == expected


def test_a_stored_psi_predicts_by_its_minimizer(command, tmp_path):
    path = tmp_path / "c.json"
    assert oigsat.synthesize(WEIGHTS_HELP, 3, "global").alpha == 3
    psi = oigsat.synthesize(WEIGHTS_HELP, 3, "weighted-global", certificate=path).learner.psi()
    stored, strays = oigsat.learner_from_certificate(path), 0
    assert stored.psi() == psi and all(type(value) is Fraction for value in psi.values())
    for truth, (a, b, at) in product(psi, [(0, 1, 2), (0, 2, 3), (1, 2, 3), (1, 3, 0), (2, 3, 1)]):
        loss = {row: Fraction((row[a] != truth[a]) + (row[b] != truth[b]), 2) for row in psi}
        best = min(psi, key=lambda row: loss[row] + psi[row])
        train = {f"x{a + 1}": truth[a], f"x{b + 1}": truth[b]}
        assert stored.predict(train, f"x{at + 1}") == best[at]
        strays += loss[best] > 0
    assert strays
    (tmp_path / "h.txt").write_text("x1,x2,x3,x4\n" + "".join(",".join(row) + "\n" for row in psi))
    asked = ("--stored", path, "--train", "x1=0,x2=1", "--at", "x3")
    said = command("predict", tmp_path / "h.txt", *asked).out
    assert said.strip() == stored.predict({"x1": 0, "x2": 1}, "x3")


def test_a_tie_counts_against_a_stored_psi(tmp_path):
    oigsat.synthesize("thresholds:3", 2, "weighted-global", certificate=tmp_path / "c")
    stored = json.loads((tmp_path / "c").read_text())
    assert oigsat.verify(stored)
    stored["statements"][0]["upper"]["table"] = [[[], [0] * 4]]
    assert not oigsat.verify(stored)


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("kind", WEIGHTED)
@pytest.mark.parametrize(
    ("suffix", "tool"), [("cnf", "cadical"), ("opb", "clasp"), ("lp", "cbc"), ("mps", "cbc")]
)
def test_outside_solvers(kind, suffix, tool, repeats, tmp_path):
    formula, path, proof = tmp_path / f"f.{suffix}", tmp_path / "c", tmp_path / "p.drat"
    best, asked = least(PARITY, kind, 2, (), repeats), {"learner": kind, "repeats": repeats}
    oigsat.export(PARITY, best, output=formula, n=2, **asked)
    assert oigsat.decode(formula, run_tool(tool, formula), certificate=path).status == "holds"
    assert replayed(PARITY, oigsat.learner_from_certificate(path), 2, repeats) == best
    assert oigsat.verify(path)
    oigsat.export(PARITY, best - 1, output=formula, n=2, **asked)
    if suffix == "cnf":
        printed = run_tool(tool, formula, proof)
        assert oigsat.decode(formula, printed, proof=proof, certificate=path).status == "fails"
        assert oigsat.verify(path)
    else:
        assert oigsat.decode(formula, run_tool(tool, formula)).claim == "unsatisfiable"


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("kind", [*WEIGHTED, "global"])
def test_an_explanation_is_minimal(kind, repeats, tmp_path):
    options = {"repeats": repeats, "explain": True, "certificate": tmp_path / "c"}
    why = oigsat.synthesize(PARITY, 3 if repeats else 2, kind, **options).rows[0].explanation
    cases = [
        tuple((int(x[1:]) - 1, int(y)) for x, y in case.items() for _ in range(copies.get(x, 1)))
        for case, copies in zip(why.cases, why.copies or [{}] * len(why.cases), strict=True)
    ]
    assert why.minimal and not serves(PARITY, kind, dict.fromkeys(cases, why.alpha))
    for dropped in cases:
        assert serves(PARITY, kind, {case: why.alpha for case in cases if case != dropped})
    assert oigsat.verify(tmp_path / "c")


def test_search_compares_weighted_kinds(tmp_path):
    gap = "weighted-global,weighted-local"
    found = oigsat.search(points=3, labels=2, gap=gap, n=2, certificate=tmp_path / "c")
    rows = rows_of(*map(found.hypotheses.row, range(len(found.hypotheses))))
    assert found.alphas == tuple(least(rows, kind, 2) for kind in WEIGHTED) == (2, 1)
    assert oigsat.verify(tmp_path / "c")
    with pytest.raises(oigsat.InputError, match="never worse"):
        oigsat.search(points=3, labels=2, gap="weighted-local,global", n=2)


def test_only_a_psi_answers_where_nothing_fits():
    train = {"x1": 1, "x2": 1, "x3": 0}
    learner = oigsat.synthesize(WEIGHTS_HELP, 4, "weighted-global").learner
    psi = learner.psi()
    best = min(psi, key=lambda row: psi[row] + Fraction(sum(map(ne, row, "110")), 3))
    assert learner.predict(train, "x4") == best[3]
    with pytest.raises(oigsat.InputError, match=r"global needs one$"):
        oigsat.synthesize(WEIGHTS_HELP, 4, "global").learner.predict(train, "x4")
