"""Every kind of learner in every setting, against shared values and brute force."""

import json
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import brute_problem
import numpy as np
import pytest
from brute_problem import World, least
from outside_tools import run_tool
from scipy.optimize import linprog

import oigsat
from oigsat.problem.choices import choices_of
from oigsat.problem.formula import BY_PICKS
from oigsat.problem.kinds import KINDS, never_worse
from oigsat.problem.samples import all_cases
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.randomized import randomized_bounds
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import NEVER
from oigsat.support.run import Run

KNOWN = json.loads((Path(__file__).parent / "data/learners.json").read_text())
SETTINGS = {
    "agnostic": {"agnostic": True},
    "lists": {"size": 2},
    "marks": {"marks": True},
    "loss": {"loss": True},
    "agnostic lists": {"agnostic": True, "size": 2},
    "agnostic marks": {"agnostic": True, "marks": True},
    "agnostic loss": {"agnostic": True, "loss": True},
    "lists and marks": {"size": 2, "marks": True},
    "agnostic lists and marks": {"agnostic": True, "size": 2, "marks": True},
}


def tiny(setting, seed, most_rows=4):
    """A world and a sample size, small enough for brute force."""
    rng, asked = random.Random(f"{setting} {seed}"), dict(SETTINGS[setting])
    labels = "012" if "size" in asked or "loss" in asked else "01"
    points = 2 if len(labels) == 3 and ("agnostic" in asked or seed % 2) else 3
    cells = labels * 2 + ("*" if asked.pop("marks", False) else "")
    rows = set()
    while len(rows) < most_rows:
        rows.add("".join(rng.choices(cells, k=points)))
    if "loss" in asked:
        asked["loss"] = tuple(
            tuple(0 if p == y else rng.choice([0, 1, 1, 2]) for y in range(3)) for p in range(3)
        )
    repeats = seed % 3 == 2
    n = 2 if len(labels) == 3 and "agnostic" in asked else rng.choice([2, 3 if repeats else points])
    return World(tuple(sorted(rows)), labels, repeats=repeats, **asked), n


def solved(world, n, kind, **options):
    return oigsat.synthesize(world.rows, n, kind, repeats=world.repeats, **world.options, **options)


def kinds_in(world):
    return [kind for kind in KINDS if not (kind == "acyclic" and world.loss)]


def error_of(world, n, learner):
    return brute_problem.error(
        world, n, lambda train, at, i: learner.predict_proba(train, at, position=i)
    )


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: f"{case['setting']}-{case['rows'][1]}")
def test_known_values(case, tmp_path):
    options = {
        "agnostic": {"agnostic": True},
        "lists": {"list_size": 2},
        "partial": {"undefined": "*"},
        "absolute": {"loss": "absolute"},
    }[case["setting"]] | {"labels": range(case["labels"]), "repeats": case["repeats"]}
    for kind in case.keys() & KINDS.keys():
        path = tmp_path / f"{kind}.json"
        found = oigsat.synthesize(case["rows"], case["n"], kind, certificate=path, **options)
        assert found.alpha == case[kind], kind
        assert f"is exactly {case[kind]}" in oigsat.verify(path).claims[1]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("setting", SETTINGS)
def test_every_kind_agrees_with_brute_force(setting, seed, tmp_path):
    (world, n), values = tiny(setting, seed), {}
    engine = {0: "sat", 5: "sat", 1: "ilp"}.get(seed, "auto")
    for kind in kinds_in(world):
        path, values[kind] = tmp_path / f"{kind}.json", least(world, kind, n)
        result = solved(world, n, kind, engine=engine, certificate=path)
        assert result.alpha == values[kind], kind
        assert f"is exactly {values[kind]}" in oigsat.verify(path).claims[1]
        assert error_of(world, n, result.learner) == values[kind]
        assert error_of(world, n, oigsat.learner_from_certificate(path)) == values[kind]
        assert str(result) and json.dumps(result.to_json())
    one_pick = world.size == 1 and not world.options["undefined"]
    for a, b in product(values, repeat=2):
        assert values[a] <= values[b] or not never_worse(KINDS[a], KINDS[b], one_pick), (a, b)
    hall = oigsat.hall(world.rows, n, distinct=not world.repeats, **world.options)
    assert hall.results[0].alpha == values["optimal"]


@pytest.mark.parametrize("setting", SETTINGS)
def test_kinds_that_share_bounds_keep_their_own_values(setting, tmp_path):
    world, n = tiny(setting, 3, most_rows=7)
    together = solved(world, n, "all", certificate=tmp_path / "c.json")
    for row in together.rows:
        assert row.alpha == solved(world, n, row.learner, engine="sat").alpha
        assert error_of(world, n, together.learners[row.learner]) == row.alpha
    assert oigsat.verify(tmp_path / "c.json")


def lp_value(world, kind, n):
    cases = world.cases(n, ordered=kind == "optimal")
    every = brute_problem.choices(world, kind, n, cases)
    options = [(i, paid) for i, each in enumerate(every) for paid in each]
    loads = [[paid[case] for _, paid in options] + [-1] for case in cases]
    sums = [[int(i == j) for j, _ in options] + [0] for i in range(len(every))]
    cost = [0] * len(options) + [1]
    return linprog(cost, loads, list(cases.values()), sums, [1] * len(sums)).fun


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("setting", SETTINGS)
def test_randomized_kinds_agree_with_a_plain_lp(setting, seed, tmp_path):
    (world, n), path = tiny(setting, seed, most_rows=6), tmp_path / "c.json"
    result = solved(world, n, "all", fractional=True, certificate=path)
    assert [row.learner for row in result.rows] == ["optimal", "proper", "erm"]
    for row in result.rows:
        assert float(row.alpha) == pytest.approx(lp_value(world, row.learner, n))
        stored = oigsat.learner_from_certificate(path, row.learner)
        assert error_of(world, n, stored) == row.alpha
        assert str(solved(world, n, row.learner, fractional=True))
    assert oigsat.verify(path)


@pytest.mark.parametrize("setting", SETTINGS)
def test_an_explanation_is_minimal(setting, tmp_path):
    world, n = tiny(setting, 2)
    for kind in kinds_in(world):
        (row,) = solved(world, n, kind, explain=True, certificate=tmp_path / "c.json").rows
        assert oigsat.verify(tmp_path / "c.json")
        if row.alpha == 0:
            assert row.explanation is None
            continue
        why, credits, cases = row.explanation, world.cases(n, ordered=True), {}
        for labels, copies in zip(why.cases, why.copies, strict=True):
            each = {x: y if isinstance(y, tuple) else [y] * copies[x] for x, y in labels.items()}
            case = tuple((int(x[1:]) - 1, y) for x, own in each.items() for y in own)
            cases[case] = credits[case]
        assert why.minimal and not next(brute_problem.serves(world, kind, n, cases, [why.alpha]))
        for dropped in cases:
            rest = {case: credit for case, credit in cases.items() if case != dropped}
            assert next(brute_problem.serves(world, kind, n, rest, [why.alpha]))


@pytest.mark.parametrize("setting", SETTINGS)
def test_exports_decode(setting, tmp_path):
    (world, n), formula, proof = tiny(setting, 5), tmp_path / "f.cnf", tmp_path / "p.drat"
    for kind in kinds_in(world):
        best, path = solved(world, n, kind).alpha, tmp_path / f"{kind}.json"
        asked = {"output": formula, "n": n, "learner": kind, "repeats": world.repeats}
        oigsat.export(world.rows, best, **asked, **world.options)
        assert (
            oigsat.decode(formula, run_tool("cadical", formula), certificate=path).status == "holds"
        )
        assert oigsat.verify(path)
        if best:
            oigsat.export(world.rows, best - 1, **asked, **world.options)
            printed = run_tool("cadical", formula, proof)
            assert oigsat.decode(formula, printed, proof=proof, certificate=path).status == "fails"
            assert oigsat.verify(path)


@pytest.mark.parametrize("setting", SETTINGS)
def test_no_learner_or_witness_passes_for_another_value(setting, tmp_path):
    (world, n), path = tiny(setting, 4), tmp_path / "c.json"
    for kind in kinds_in(world):
        solved(world, n, kind, certificate=path)
        stored = json.loads(path.read_text())
        (statement,) = stored["statements"]
        for change in (-1, 1):
            wrong = statement | {"alpha": str(Fraction(statement["alpha"]) + change)}
            assert not oigsat.verify(stored | {"statements": [wrong]})
        # Evidence for one kind may serve another only if the two have the same value.
        for other in kinds_in(world):
            moved = statement | {"question": statement["question"] | {"learner": other}}
            if oigsat.verify(stored | {"statements": [moved]}):
                assert solved(world, n, other).alpha == Fraction(statement["alpha"])


@pytest.mark.parametrize("kind", ["global", "local", "weighted-global", "weighted-local"])
@pytest.mark.parametrize("setting", ["agnostic", "lists and marks", "loss"])
def test_one_regularizer_for_several_sizes(setting, kind, tmp_path):
    world = replace(tiny(setting, 0, most_rows=5)[0], repeats=True)
    result = solved(world, "1..3", kind, certificate=tmp_path / "c.json")
    by_solver = solved(world, "1..3", kind, engine="sat")
    for row, same in zip(result.rows, by_solver.rows, strict=True):
        assert row.size_based.alpha <= row.alpha == same.alpha
        assert error_of(world, row.n, result.learner) <= row.alpha
    assert oigsat.verify(tmp_path / "c.json")


def test_a_loss_counts_in_its_own_steps(tmp_path):
    rows, path = [["0", "0"], ["0.5", "0"], ["2", "0.5"], ["0", "2"]], tmp_path / "c.json"
    doubled = [[str(2 * Fraction(y)) for y in row] for row in rows]
    for kind in ("optimal", "erm", "local", "weighted-global"):
        found = oigsat.synthesize(rows, "1..2", kind, loss="absolute", certificate=path)
        twice = oigsat.synthesize(doubled, "1..2", kind, loss="absolute")
        assert [2 * row.alpha for row in found.rows] == [row.alpha for row in twice.rows]
        assert oigsat.verify(path)
        best = found.rows[0].alpha
        assert oigsat.synthesize(rows, 1, kind, loss="absolute", alpha=best).status == "holds"
        below = best - Fraction(1, 7)
        assert oigsat.synthesize(rows, 1, kind, loss="absolute", alpha=below).status == "fails"


def test_an_order_settles_the_weighted_kind_on_many_sizes():
    result = oigsat.synthesize("cantor:4", "2..12", "weighted-local", repeats=True)
    assert [row.alpha for row in result.rows] == [1] * 11
    psi = result.learner.psi()
    assert oigsat.audit("cantor:4", psi, n="2..7", soft=True).error == 1


def test_weights_beat_every_local_order_on_three_agnostic_rows():
    kept = oigsat.load(Path(__file__).parents[1] / "instances/separations/agnostic-weights.csv")
    world = World(tuple(map("".join, kept)), "01", agnostic=True)
    assert (least(world, "local", 3), least(world, "weighted-local", 3)) == (2, 1)


def test_a_weighted_kind_where_no_decision_is_contested():
    world = World(("01", "12"), "012", loss=((0, 0, 0), (0, 0, 1), (3, 1, 0)))
    assert solved(world, 2, "weighted-local").alpha == least(world, "weighted-local", 2)


def test_a_list_longer_than_all_labels_is_always_right():
    for kind in KINDS.keys() - {"worst-erm"}:
        assert oigsat.synthesize("cube:2,3", 2, kind, list_size=10**11, agnostic=True).alpha == 0


def test_other_kinds_settle_a_psi_whose_formula_is_too_large(tmp_path):
    rows = [[0, 0, 1], [1, 10**6, 0], [10**6, 1, 1], [1, 1, 10**6], [10**6, 10**6, 10**6]]
    asked = {"loss": "absolute", "certificate": tmp_path / "c.json"}
    least, most = (oigsat.synthesize(rows, 2, kind, **asked).alpha for kind in ("proper", "global"))
    for alpha, status in ((least - 1, "fails"), (most, "holds")):
        assert oigsat.synthesize(rows, 2, "weighted-global", alpha=alpha, **asked).status == status
        assert oigsat.verify(tmp_path / "c.json")


def test_a_size_limit_keeps_the_evidence_so_far(tmp_path):
    path, rows = tmp_path / "c.json", "random:6,2,12,1"
    with oigsat.limits(max_formula_size=50), pytest.raises(oigsat.LimitError) as refusal:
        oigsat.synthesize(rows, 3, "weighted-global", certificate=path)
    found = refusal.value.result
    assert found.lower < found.upper
    assert f"is at least {found.lower}" in oigsat.verify(path).claims[1]


def test_a_stored_learner_knows_its_mark(command, tmp_path):
    path, table = tmp_path / "c.json", Path(__file__).parents[1] / "instances/classes/partial.csv"
    oigsat.synthesize(table, 2, "local", undefined="*", certificate=path)
    assert command("predict", table, "--stored", path, "--train", "x1=1", "--at", "x2").out == "1\n"


def test_a_proof_for_one_size_serves_several(tmp_path):
    path, rows = tmp_path / "c.json", ["000", "001", "010", "011"]
    result = oigsat.synthesize(rows, "3..4", "weighted-global", repeats=True, certificate=path)
    assert (result.status, oigsat.verify(path).status) == ("optimal", "verified")


def test_a_proof_serves_only_harder_questions(tmp_path, drat_only):
    path = tmp_path / "c.json"
    rows = oigsat.load(Path(__file__).parents[1] / "instances/separations/optimal-below-local.csv")
    oigsat.synthesize(rows, 2, "local", alpha=1, certificate=path)
    stored = json.loads(path.read_text())
    (statement,) = stored["statements"]
    assert statement["lower"]["type"] == "proof"
    for kind in KINDS:
        statement["question"]["learner"] = kind
        assert bool(oigsat.verify(stored)) == (kind in ("local", "global"))
    statement["question"]["learner"], statement["lower"]["given"] = "local", [[1, 0]]
    assert "not easier" in oigsat.verify(stored).reason


def test_slots_may_have_weights_and_one_case_may_be_a_mean():
    """The problem needs no more than that to ask for an expected error."""
    cases = all_cases(Scoring(oigsat.load("ball:2,1")), 2, NEVER)
    chance = np.array([3, 2, 1])[cases.truth[cases.slots.case]]
    slots = cases.slots._replace(weight=chance, case=np.zeros_like(cases.slots.case))
    mean = replace(cases, slots=slots, credit=cases.credit[:1], number=cases.number[:1])
    # At each point the row 00 meets one other row, and the lighter one loses.
    for name in ("optimal", "local"):
        kind = KINDS[name]
        posed = kind.posed(mean, NEVER)
        formula = kind.encoders(posed.scoring)[BY_PICKS](kind.layout, [(posed, None)], NEVER)
        with SatSolver(Run()) as solver:
            assert formula.rule(solver.decide(formula.model, 3, NEVER)).worst_load(posed) == 3
            assert solver.decide(formula.model, 2, NEVER) is None
    optimal = KINDS["optimal"]
    choices = choices_of(optimal.layout, optimal.posed(mean, NEVER), NEVER)
    assert randomized_bounds(choices, NEVER).lower == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--learner acyclic --loss absolute", "does not weigh errors"),
        ("--learner local --fractional", "no random choices"),
        ("--learner erm --fractional --explain", "the LP's weights"),
        ("--learner erm --loss absolute --list-size 2", "--list-size does not work with --loss"),
    ],
)
def test_a_combination_without_a_meaning_says_why(command, arguments, cause):
    assert cause in command("synthesize", "cube:2", "-n", 2, *arguments.split()).error


def test_a_stored_learner_takes_its_own_setting(command, tmp_path):
    path, asked = tmp_path / "c.json", ["--agnostic", "--labels", "0,1,2", "--list-size", 2]
    command("synthesize", "ball:2,1", "-n", 2, "--learner", "local", *asked, "--certificate", path)
    predict = ["predict", "ball:2,1", "--stored", path, "--train", "x1=2", "--at", "x2", "--json"]
    assert (
        command(*predict).json["prediction"]
        == command(*predict, *asked).json["prediction"]
        == ["0", "1"]
    )
    assert "--list-size" in command(*predict, "--list-size", 3).error
    assert "other labels" in command(*predict, "--labels", "0,1").error


def test_a_plot_has_a_curve_for_each_kind(command, tmp_path):
    path = tmp_path / "p.svg"
    assert (
        command("synthesize", "cantor:4", "-n", "1..3", "--learner", "all", "--plot", path).status
        == 0
    )
    assert all(kind in path.read_text() for kind in ("worst-erm", "acyclic", "error rate"))
