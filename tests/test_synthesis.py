"""``synthesize`` against known values and brute force, under every engine."""

import json
import random
from itertools import pairwise, product

import brute
import brute_learners
import pytest
from brute_learners import HIERARCHY, KINDS, SEPARATIONS, least, rows_in, serves, suffices
from outside_tools import drup_accepts, run_tool

import oigsat
from oigsat.problem import clashes
from oigsat.problem.choices import choices_of
from oigsat.problem.kinds import kind_named
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis import search, solving
from oigsat.questions.synthesis.question import Questions
from oigsat.questions.synthesis.walk import Walk
from oigsat.support.deadline import Deadline, OutOfTime

KNOWN = {case["name"]: case for case in brute.KNOWN if case.get("learners")}
# No witness settles `local` at n = 2 here, so the "no" has to be a DRAT proof.
NEEDS_PROOF = KNOWN["hall_beats_local"]["rows"]
# Local orders achieve 1 at n = 2, and others achieve 1 at n = 3, but none do both.
SIZES_CONFLICT = rows_in(SEPARATIONS / "sizes-conflict.csv")


def tiny(seed):
    rng = random.Random(seed)
    points, labels, size = rng.choice([(3, 2, 5), (4, 2, 4), (4, 2, 5), (3, 3, 5), (4, 3, 5)])
    return tuple(sorted(rng.sample(list(product(range(labels), repeat=points)), size)))


def alphas(result):
    assert result.status == "optimal"
    return {(row.learner, row.n): row.alpha for row in result.rows}


def errors(rows, learner, n):
    return oigsat.audit(rows, learner, n=n, distinct=True).error


@pytest.mark.parametrize("name", KNOWN)
def test_known_values(name):
    case = KNOWN[name]
    sizes = list(map(int, case["learners"]))
    found = alphas(oigsat.synthesize(case["rows"], sizes, "all", size_based=True))
    for n, values in case["learners"].items():
        assert {kind: found[kind, int(n)] for kind in values} == values
        if n in case["hall_distinct"]:
            assert found["optimal", int(n)] == case["hall_distinct"][n]


@pytest.mark.parametrize("engine", ["sat", "ilp", "all"])
@pytest.mark.parametrize("name", ["parity3", "hall_beats_local"])
def test_known_values_from_the_solvers(name, engine, tmp_path):
    case, path = KNOWN[name], tmp_path / "c.json"
    result = oigsat.synthesize(case["rows"], 2, "all", engine=engine, certificate=path)
    assert {row.engine for row in result.rows} == {engine}
    assert {kind: alphas(result)[kind, 2] for kind in case["learners"]["2"]} == case["learners"][
        "2"
    ]
    assert [" is exactly " in claim for claim in oigsat.verify(path).claims[1:]] == [True] * 7


@pytest.mark.parametrize("seed", range(20))
def test_tiny_classes_agree_with_brute_force(seed, tmp_path):
    rows, sizes = tiny(seed), range(1, len(tiny(seed)[0]) + 1)
    engine = {0: "sat", 1: "ilp"}.get(seed % 10, "auto")
    path = tmp_path / "c.json"
    result = oigsat.synthesize(rows, sizes, "all", size_based=True, engine=engine, certificate=path)
    found = alphas(result)
    assert found == {(kind, n): least(rows, kind, n) for kind in KINDS for n in sizes}
    for n, chain in product(sizes, HIERARCHY):
        assert all(found[a, n] <= found[b, n] for a, b in pairwise(chain))
    for (kind, n), alpha in found.items():
        assert errors(rows, result.learners[kind], n) == alpha
    assert oigsat.verify(path, rows)


@pytest.mark.parametrize("engine", ["auto", "sat", "ilp"])
@pytest.mark.parametrize("kind", KINDS)
def test_decisions(kind, engine, tmp_path):
    rows, path = tuple(map(tuple, NEEDS_PROOF)), tmp_path / "c.json"
    best = least(rows, kind, 2)
    for alpha, status in ((best - 1, "fails"), (best, "holds"), (10**30, "holds")):
        result = oigsat.synthesize(rows, 2, kind, alpha=alpha, engine=engine, certificate=path)
        assert (result.status, result.exit_status) == (status, int(status == "fails"))
        assert (
            result.learner is None
            if status == "fails"
            else errors(rows, result.learner, 2) <= alpha
        )
        assert ("is more than" in oigsat.verify(path).claims[1]) == (status == "fails")


@pytest.mark.parametrize("kind", ["global", "local"])
@pytest.mark.parametrize("seed", [0, *range(2, 7)])
def test_one_regularizer_for_several_sizes(kind, seed, tmp_path):
    rows, path = tiny(seed) if seed else SIZES_CONFLICT, tmp_path / "c.json"
    engine = "all" if seed == 2 else "auto"
    result = oigsat.synthesize(rows, "1..3", kind, engine=engine, certificate=path)
    given = ()
    for row in result.rows:
        assert row.alpha == least(rows, kind, row.n, given) == errors(rows, result.learner, row.n)
        assert row.size_based.alpha == least(rows, kind, row.n)
        given += ((row.n, int(row.alpha)),)
    stored = oigsat.learner_from_certificate(path)
    assert stored.preferences() == result.learner.preferences()
    for asked in ((1, 1), (1, 2), (2, 1)):
        status = oigsat.synthesize(rows, "2..3", kind, alpha=asked, certificate=path).status
        assert (status == "holds") == suffices(rows, kind, zip((2, 3), asked, strict=True))
        assert status != "unknown" and oigsat.verify(path)


def test_size_based_orders_can_do_better():
    rows, kind = SIZES_CONFLICT, "local"
    separate = alphas(oigsat.synthesize(rows, "2..3", kind, size_based=True))
    asked = [separate[kind, 2], separate[kind, 3]]
    assert oigsat.synthesize(rows, "2..3", kind, alpha=asked, size_based=True).status == "holds"
    shared = oigsat.synthesize(rows, "2..3", kind, alpha=asked, explain=True)
    assert (shared.status, shared.learner) == ("fails", None)
    assert_minimal(rows, kind, shared.rows[-1].explanation, {2: asked[0]})


def assert_minimal(rows, kind, explanation, given):
    cases = [
        tuple((int(point[1:]) - 1, int(label)) for point, label in case.items())
        for case in explanation.cases
    ]
    demands = {case: given.get(len(case), explanation.alpha) for case in cases}
    assert explanation.minimal and not serves(rows, kind, demands)
    for dropped in cases:
        assert serves(rows, kind, {case: demands[case] for case in cases if case != dropped})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("name", "n"), [("hall_beats_local", 2), ("acyclic_beats_erm", 3)])
def test_an_explanation_is_minimal(kind, name, n, tmp_path):
    rows, path = tuple(map(tuple, KNOWN[name]["rows"])), tmp_path / "c.json"
    (row,) = oigsat.synthesize(rows, n, kind, explain=True, certificate=path).rows
    assert row.explanation.alpha == row.alpha - 1
    assert_minimal(rows, kind, row.explanation, {})
    assert oigsat.verify(path)


@pytest.mark.parametrize("kind", ["proper", "erm"])
def test_a_proper_learner_answers_with_one_hypothesis(kind):
    rows = KNOWN["parity3"]["rows"]
    learner = oigsat.synthesize(rows, 2, kind).learner
    for ((x, y),) in brute_learners.cases(rows, 1):
        said = {z: int(learner.predict({f"x{x + 1}": y}, f"x{z + 1}")) for z in range(3)}
        assert list(said.values()) in rows
        assert kind == "proper" or said[x] == y


def test_the_listed_orders_are_the_learner():
    result = oigsat.synthesize(NEEDS_PROOF, 3, "local")
    stored = result.to_json()
    orders = {each["at"]: each["hypotheses"] for each in stored["preferences"]["3"]}

    def by_the_listing(train, at):
        ranked = (stored["hypotheses"][h] for h in orders[at])
        pairs = [(int(point[1:]) - 1, label) for point, label in dict(train).items()]
        return next(row for row in ranked if all(row[x] == y for x, y in pairs))[int(at[1:]) - 1]

    assert errors(NEEDS_PROOF, by_the_listing, 3) == result.alpha == 1


def test_the_cantor_class(command):
    printed = command("synthesize", "cantor:8", "-n", "2..4", "--learner", "all", "--json").json
    table = {
        kind: [row["alpha"] for row in printed["results"] if row["learner"] == kind]
        for kind in KINDS
    }
    for kind in ("optimal", "proper", "local", "acyclic"):
        assert table[kind] == ["1", "1", "1"]
    assert table["erm"] == ["2", "2", "4"]
    assert table["global"] == table["worst-erm"] == ["2", "3", "4"]


def test_tripartite_agrees_with_brute_force():
    rows = tuple(product(*[(0, 1), (0, 2), (1, 2)]))
    rows = tuple(zip(*rows, strict=True))
    found = alphas(oigsat.synthesize("tripartite:1", "2..3", "all", size_based=True))
    assert found == {(kind, n): least(rows, kind, n) for kind in KINDS for n in (2, 3)}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("suffix", "tool"), [("cnf", "cadical"), ("opb", "clasp"), ("lp", "cbc")])
def test_outside_solvers(kind, suffix, tool, tmp_path):
    rows, formula, path = tuple(map(tuple, NEEDS_PROOF)), tmp_path / f"f.{suffix}", tmp_path / "c"
    best, proof = least(rows, kind, 2), tmp_path / "p.drat"
    oigsat.export(rows, best, output=formula, n=2, learner=kind)
    assert oigsat.decode(formula, run_tool(tool, formula), certificate=path).status == "holds"
    assert oigsat.verify(path)
    if kind != "worst-erm":
        assert errors(rows, oigsat.learner_from_certificate(path), 2) == best
    oigsat.export(rows, best - 1, output=formula, n=2, learner=kind)
    if suffix == "cnf":
        printed = run_tool(tool, formula, proof)
        assert oigsat.decode(formula, printed, proof=proof, certificate=path).status == "fails"
        assert oigsat.verify(path)
    else:
        assert oigsat.decode(formula, run_tool(tool, formula)).claim == "unsatisfiable"


@pytest.mark.parametrize("kind", KINDS)
def test_proof_files(kind, tmp_path):
    proof = tmp_path / "p.drat"
    alpha = oigsat.synthesize(NEEDS_PROOF, 2, kind, proof=proof).alpha
    assert f"is more than {alpha - 1}" in oigsat.verify(proof).claims[1]
    if kind == "local":
        assert drup_accepts(tmp_path / "p.drat.cnf", proof)


def test_a_proof_about_several_sizes(tmp_path):
    proof = tmp_path / "p.drat"
    oigsat.synthesize(SIZES_CONFLICT, "2..3", "local", alpha=1, proof=proof)
    assert "given alpha <= 1 on 2 points, is more than 1" in oigsat.verify(proof).claims[1]


@pytest.mark.parametrize("alpha", [None, 1])
@pytest.mark.parametrize("checks", [0, 10, 30, 100, 300, 800])
def test_a_time_out_gives_true_bounds(checks, alpha, monkeypatch, tmp_path):
    """The clock runs out at a set look at it, so that each stage gets cut short in turn."""
    looks = iter(range(10**9))
    monkeypatch.setattr(
        Deadline, "expired", property(lambda d: d.at < 1e18 and next(looks) >= checks)
    )
    rows, path = SIZES_CONFLICT, tmp_path / "c.json"
    options = {"alpha": alpha, "explain": True, "certificate": path, "time_limit": 1000}
    result = oigsat.synthesize(rows, "2..3", "all", **options)
    for row in (row.size_based or row for row in result.rows):
        assert row.lower <= least(rows, row.learner, row.n) <= row.upper
    assert checks or (result.status, result.exit_status) == ("unknown", 3)
    assert not path.exists() or oigsat.verify(path)
    assert str(result) and json.dumps(result.to_json())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cantor:4 -n 5 --learner erm", "exceeds the class's 4 points"),
        ("cantor:4 -n 2 --learner best", "is not one of"),
        ("cantor:4 -n 2 --learner erm --alpha 1/2", "not a whole number"),
        ("cantor:4 -n 2..3 --learner erm --alpha 1,1,1", "has 3 numbers"),
        ("cantor:4 -n 2 --learner all --proof p", "one formula"),
        ("cantor:4 -n 2..3 --learner erm --proof p", "one formula"),
        ("thresholds:200 -n 100 --learner local", "--max-graph-size"),
    ],
)
def test_refusals(command, arguments, cause):
    assert cause in command("synthesize", *arguments.split()).error


def test_a_learner_refuses_a_size_that_it_was_not_made_for():
    learner = oigsat.synthesize("cantor:6", 3, "proper").learner
    with pytest.raises(oigsat.InputError, match="made for n = 3"):
        learner.predict({"x1": "*"}, "x2")


@pytest.mark.parametrize("kind", ["proper", "erm", "global", "local"])
def test_the_walk_achieves_what_it_says(kind, kernel_mode):
    for rows, n in product(map(tiny, range(6)), (2, 3)):
        cases = Questions(Scoring(oigsat.load(rows)), False).about(kind_named(kind), n).cases
        if best := least(rows, kind, n):
            walk = Walk(choices_of(kind_named(kind).layout, cases, Deadline()))
            assert not walk.reach(best - 1, 500, Deadline())
            assert walk.reach(best, 100_000, Deadline())
            assert kind_named(kind).rule_of(walk.choices, walk.values).worst_load(cases) == best


def unaided(monkeypatch):
    """Leave every gap to the solver."""
    monkeypatch.setattr(Walk, "reach", lambda *_: False)
    monkeypatch.setattr(search, "_popular_orders", lambda *_: ())
    monkeypatch.setattr(search.AllGraphs, "witness", lambda _: None)
    monkeypatch.setattr(search, "best_weights", lambda *_: None)
    monkeypatch.setattr(search, "find_hollow", lambda *_: None)


@pytest.mark.parametrize("kind", ["proper", "erm", "global", "local"])
def test_the_race_agrees_with_brute_force(kind, kernel_mode, monkeypatch, tmp_path):
    unaided(monkeypatch)
    monkeypatch.setattr(solving, "_FIRST_CASES", 2)
    monkeypatch.setattr(solving, "_FIRST_CONFLICTS", 1)
    monkeypatch.setattr(clashes, "_PAIR_STEPS", 0)
    path, sources = tmp_path / "c.json", set()
    for rows, n in product([*map(tiny, range(8)), tuple(map(tuple, NEEDS_PROOF))], (2, 3)):
        result = oigsat.synthesize(rows, n, kind, certificate=path)
        assert result.alpha == least(rows, kind, n) == errors(rows, result.learner, n)
        assert oigsat.verify(path, rows)
        sources.add(result.rows[0].lower_from)
    assert "sat" in sources


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        *(("random:6,2,16,1", kind) for kind in ("proper", "erm", "local")),
        ("random:6,2,10,2", "global"),
        ("random:5,3,24,2", "local"),
        ("random:5,4,70,3", "local"),
    ],
)
def test_the_race_finds_what_the_exported_formula_does(source, kind, monkeypatch, tmp_path):
    expected = oigsat.synthesize(source, 4, kind, engine="sat").alpha
    unaided(monkeypatch)
    monkeypatch.setattr(solving, "_FIRST_CASES", 2)
    result = oigsat.synthesize(source, 4, kind, alpha=expected, certificate=tmp_path / "c.json")
    assert (result.status, result.rows[0].upper_from) == ("holds", "sat")
    assert oigsat.verify(tmp_path / "c.json")


@pytest.mark.parametrize(("source", "n"), [("random:7,2,20,1", 4), ("random:8,3,40,1", 4)])
def test_a_narrow_witness_is_found_among_the_hardest_cases(source, n, monkeypatch, tmp_path):
    (row,) = oigsat.synthesize(source, n, "erm", certificate=tmp_path / "c.json").rows
    assert row.lower_from == "weights" and oigsat.verify(tmp_path / "c.json")
    monkeypatch.setattr(search.Search, "_weigh_hardest", lambda *_: None)
    (without,) = oigsat.synthesize(source, n, "erm").rows
    assert (without.alpha, without.lower_from) == (row.alpha, "sat")


def test_a_proof_is_only_as_good_as_its_clashes(tmp_path, drat_only):
    oigsat.synthesize(NEEDS_PROOF, "1..2", "local", certificate=tmp_path / "c.json")
    assert "given alpha <= 1" in oigsat.verify(tmp_path / "c.json").claims[-1]
    oigsat.synthesize(NEEDS_PROOF, 2, "local", certificate=tmp_path / "c.json")
    stored = json.loads((tmp_path / "c.json").read_text())
    assert oigsat.verify(stored)
    statement = stored["statements"][0]
    true = statement["lower"]["clashes"]
    for wrong, reason in [
        ([*true, [0]], "do not clash"),
        ([*true, list(range(max(map(max, true))))], "do not clash"),
        ([], "proof"),
        *((each, "not lists of slots") for each in (None, [[]], [[-1]], [[10**30]], [["0"]], [0])),
    ]:
        statement["lower"]["clashes"] = wrong
        assert reason in oigsat.verify(stored).reason
    statement["lower"] |= {"clashes": [], "cases": []}
    assert "proof fails" in oigsat.verify(stored).reason
    statement["question"]["learner"] = statement["lower"]["learner"] = "optimal"
    statement |= {"claim": "at least"}
    del statement["upper"]
    assert "not for optimal learners" in oigsat.verify(stored).reason


def test_a_hard_row_leaves_the_others_their_walks(monkeypatch):
    def undecided(_prover, conflicts):
        if conflicts > 10**6:
            monkeypatch.setattr(Deadline, "expired", True)
            raise OutOfTime

    walked = oigsat.synthesize("random:7,2,20,1", 5, "erm", engine="flow")
    monkeypatch.setattr(solving.Prover, "solve", undecided)
    monkeypatch.setattr(search.Search, "_descend", lambda _: None)
    rows = oigsat.synthesize("random:7,2,20,1", "4..5", "erm").rows
    assert (rows[0].status, rows[1].upper) == ("unknown", walked.upper)


def test_the_size_of_a_piece_changes_no_formula(monkeypatch, tmp_path):
    def exported():
        for kind in KINDS:
            oigsat.export("random:5,3,14,1", 1, output=tmp_path / "f.cnf", n=3, learner=kind)
            yield (tmp_path / "f.cnf").read_bytes()

    whole = list(exported())
    for module in ("support.ragged", "problem.samples"):
        monkeypatch.setattr(f"oigsat.{module}.PIECE", 7)
    assert list(exported()) == whole


@pytest.mark.parametrize("source", ["random:5,3,10,344", "random:5,2,8,612", "random:5,2,7,876"])
def test_an_undecided_size_leaves_the_larger_ones_undecided(source, tmp_path):
    exact = oigsat.synthesize(source, "2..5", "local")
    bounded = oigsat.synthesize(source, "2..5", "local", engine="flow", certificate=tmp_path / "c")
    assert (exact.status, bounded.status) == ("optimal", "unknown")
    for truth, row in zip(exact.rows, bounded.rows, strict=True):
        assert row.lower <= truth.alpha <= row.upper and row.alpha in (None, truth.alpha)
        assert (row.status == "optimal") == (row.alpha is not None)
    assert oigsat.verify(tmp_path / "c")


def test_a_failed_range_does_not_pass_for_one_learner(caplog, tmp_path):
    for alpha, is_size_based in ((1, True), (2, False)):
        caplog.clear()
        oigsat.synthesize(SIZES_CONFLICT, "2..3", "local", alpha=alpha, certificate=tmp_path / "c")
        oigsat.learner_from_certificate(tmp_path / "c")
        assert ("size-based" in caplog.text) == is_size_based
