"""``--invariant`` and ``--levels``, and the searches that ``auto`` adds on slow questions."""

import json
import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from brute_problem import World, least, least_restricted

import oigsat
from oigsat import checker
from oigsat.problem.kinds import KINDS
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis import narrower, search, solving, sweep
from oigsat.questions.synthesis.question import Questions
from oigsat.questions.synthesis.walk import Walk
from oigsat.support.deadline import NEVER
from oigsat.support.run import Run

WITH_TABLES = ["global", "local", "weighted-global", "weighted-local"]
ABSOLUTE = ((0, 1, 2), (1, 0, 1), (2, 1, 0))
SETTINGS = [{}, {"agnostic": True}, {"repeats": True}]
# Each with a renaming of its points and labels that leaves at most four orbits of entries.
SYMMETRIC = [
    (World(("000", "001", "010", "100"), "01"), ((1, 2, 0), "01")),
    (World(("011", "101", "110", "000"), "01"), ((1, 2, 0), "01")),
    (World(("00", "01", "10", "11"), "01"), ((1, 0), "01")),
    (World(("00", "01", "10", "11"), "01"), ((1, 0), "10")),
    (World(("0011", "0110", "1100", "1001"), "01"), ((1, 2, 3, 0), "01")),
    (World(("01*", "*01", "1*0", "111"), "01"), ((1, 2, 0), "01")),
    (World(("02", "12", "01"), "012", loss=ABSOLUTE), ((1, 0), "210")),
]


def asked(world, n, kind, **options):
    rows = list(map(list, world.rows))
    return oigsat.synthesize(rows, n, kind, repeats=world.repeats, **world.options, **options)


def random_world(seed, rows):
    rng, labels = random.Random(seed), "012" if seed % 3 else "01"
    cells = labels + "*" * (seed % 4 == 3)
    drawn = {"".join(rng.choices(cells, k=3)) for _ in range(rows)}
    loss = ABSOLUTE if seed % 6 == 2 else None
    return World(tuple(sorted(drawn)), labels, loss=loss, **rng.choice(SETTINGS))


def generator(world, renaming):
    points, labels = renaming
    mark = ["*"] * any("*" in row for row in world.rows)
    return {"points": [f"x{x + 1}" for x in points], "labels": [*labels, *mark]}


@pytest.mark.parametrize("kind", WITH_TABLES)
@pytest.mark.parametrize(("world", "renaming"), SYMMETRIC)
def test_the_best_invariant_table_is_that_of_brute_force(world, renaming, kind):
    n, group = min(len(world.rows[0]), 3), generator(world, renaming)
    for setting, engine in zip(SETTINGS, ("auto", "sat", "auto"), strict=True):
        own = replace(world, **setting)
        for levels in (None, 2):
            found = asked(own, n, kind, invariant=group, levels=levels, engine=engine)
            assert found.alpha == least_restricted(own, kind, n, renaming, levels)


@pytest.mark.parametrize("kind", WITH_TABLES)
def test_the_best_table_of_few_values_is_that_of_brute_force(kind):
    matters = False
    for seed in range(12):
        world = random_world(seed, 3 if kind.endswith("local") else 5)
        most = 2 if kind.endswith("local") else 3
        found = [asked(world, 3, kind, levels=levels).alpha for levels in range(1, most + 1)]
        assert found == [least_restricted(world, kind, 3, None, k + 1) for k in range(most)]
        matters |= found[-1] < found[0]
    assert matters


@pytest.mark.parametrize("kind", WITH_TABLES)
def test_the_formula_of_duels_agrees_with_brute_force(kind, monkeypatch):
    monkeypatch.setattr(solving, "_FIRST_CASES", 2)
    for seed in range(12):
        world = random_world(seed, 4 if "weighted" not in kind else 3)
        assert asked(world, 3, kind, levels=99, engine="sat").alpha == least(world, kind, 3)
        assert asked(world, 3, kind, levels=99).alpha == least(world, kind, 3)


def test_a_psi_keeps_to_its_family():
    psi = oigsat.synthesize("cube:3", 3, "weighted-local", levels=3).learner.psi()
    assert len({value for table in psi.values() for value in table.values()}) <= 3
    psi = oigsat.synthesize("cube:3", 2, "weighted-local", invariant="rotate-points").learner.psi()
    assert len(set(psi["x1"].values())) > 1
    for row, value in psi["x1"].items():
        assert psi["x2"][(row[2], *row[:2])] == value


def test_one_restricted_table_serves_several_sizes():
    for kind in WITH_TABLES:
        rows = oigsat.synthesize("ball:4,1", "2..3", kind, levels=1).rows
        assert [row.alpha for row in rows] == [2, 3]
        rows = oigsat.synthesize("ball:4,1", "2..3", kind, levels=2).rows
        assert [row.alpha for row in rows] == [1, 1]


def test_a_restricted_no_says_so_and_enters_no_certificate(command, tmp_path):
    path, question = tmp_path / "c.json", ("synthesize", "cube:2", "-n", 2, "--learner", "local")
    assert command(*question, "--alpha", 1).status == 0
    refused = command(*question, "--alpha", 1, "--levels", 1, "--certificate", path)
    assert refused.status == 1
    assert "only ψ with at most 1 level" in refused.out
    assert "holds only there" in refused.out
    assert "has no lower bound" in refused.err
    stored = json.loads(path.read_text())
    assert [each["claim"] for each in stored["statements"]] == ["holds"]
    assert checker.check(stored)
    printed = command(*question, "--invariant", "rotate-points", "--json").json
    assert (printed["alpha"], printed["restriction"]) == ("2", "ψ invariant under rotate-points")
    assert printed["provenance"]["conventions"]["invariant"] == ["rotate-points"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("thresholds:3 --learner local --invariant rotate-points", "not its own image"),
        ("cube:2,3 --learner local --invariant rotate-labels --loss absolute", "loss changes"),
        ("cube:2,3 --learner local --invariant rotate-labels --undefined 2", "mark changes"),
        ("cube:2 --learner local --invariant nothing.json", "there is no"),
        ("cube:2 --learner erm --levels 2", "kinds with a ψ"),
        ("cube:2 --learner all --invariant rotate-points", "kinds with a ψ"),
        ("cube:2 --learner local --levels 0", "1 or more"),
        ("cube:2,3 --learner local --levels 2 --list-size 2", "--list-size"),
        ("cube:2 --learner local --levels 2 --explain", "--explain"),
    ],
)
def test_a_restriction_without_a_meaning_is_refused(command, words, reason):
    assert reason in command("synthesize", "-n", 2, *words.split()).error


def begun(source, kind, n):
    found = Questions(Scoring(oigsat.load(source)), False).about(KINDS[kind], n).search(NEVER)
    found.begin()
    return found


@pytest.mark.parametrize("kind", ["local", "weighted-local"])
@pytest.mark.parametrize(
    ("aid", "source"),
    [
        (narrower.under_groups, "symmetric search"),
        (sweep.by_sweeps, "local search"),
        (lambda *given: narrower.with_few_values(*given, Run()), "few levels"),
    ],
)
def test_each_aid_finds_a_learner_by_itself(aid, source, kind):
    found = begun("cantor:6", kind, 3) if "symmetric" in source else begun("cube:3", kind, 3)
    least_alpha = found.lower
    assert found.upper > least_alpha
    list(islice(aid(found, least_alpha), 2000))
    assert (found.upper, found.bounds.above.source) == (least_alpha, source)


def test_the_sweeps_mean_the_same_interpreted(kernel_mode):
    found = begun("cube:2", "weighted-local", 2)
    list(islice(sweep.by_sweeps(found, 1), 20))
    assert found.upper == 1


def test_aids_that_find_nothing_leave_the_answer_to_the_solver(monkeypatch):
    monkeypatch.setattr("oigsat.questions.synthesis.turns._SLOW", 1)
    monkeypatch.setattr(Walk, "reach", lambda *_, **__: False)
    monkeypatch.setattr(search, "_popular_orders", lambda *_: ())
    for seed in range(12):
        world = random_world(seed, 3)
        for kind in WITH_TABLES:
            assert asked(world, 3, kind).alpha == least(world, kind, 3)


def test_the_shuffled_pad_has_a_local_psi():
    rng, pad = np.random.default_rng(1), np.array(oigsat.load("pad:6"))
    codes = np.unique(pad, return_inverse=True)[1].reshape(pad.shape)
    codes = np.column_stack([rng.permutation(128)[column] for column in codes.T])
    shuffled = rng.permutation(rng.permutation(codes), axis=1)
    (row,) = oigsat.synthesize(shuffled, 3, "weighted-local").rows
    assert (row.alpha, row.upper_from) == (1, "symmetric search")
