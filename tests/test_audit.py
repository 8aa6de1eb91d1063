"""Audits of a user's learner or regularizer, against plain leave-one-out."""

import json
import random
from fractions import Fraction
from itertools import pairwise, product

import brute
import brute_problem
import numpy as np
import pandas as pd
import pytest
from leave_one_out import cases, errors, minimizers, names, psi_errors, text
from test_problem import SETTINGS, tiny

import oigsat


def arbitrary(rows, labels, seed):
    """A learner that depends on the order of its training set; it fits that set if it must."""

    def predict(train, at):
        fitting = [r for r in rows if all(str(r[int(x[1:]) - 1]) == y for x, y in train)]
        choices = range(labels) if labels else sorted({r[int(at[1:]) - 1] for r in fitting})
        return random.Random(repr((seed, train, at))).choice(choices)

    return predict


def test_a_function_has_its_leave_one_out_errors_and_a_psi_or_a_cycle():
    explained = cycles = 0
    for seed, (rows, sample, labels, options) in enumerate(cases(40, rows=14)):
        predict, points = arbitrary(rows, labels, seed), names(sample)

        def says(vertex, i, predict=predict, points=points):
            train = list(zip(points, vertex, strict=True))
            return str(predict(train[:i] + train[i + 1 :], points[i]))

        def mistake(train, at, _, truth, predict=predict):
            return str(predict(train, at)) != truth

        audit = oigsat.audit(rows, predict, sample=points, **options)
        expected = errors(mistake, rows, sample, labels, shuffled=False)
        assert audit.errors() == expected
        assert audit.error == expected[audit.labelling] == max(expected.values())
        assert audit.distance == audit.error - oigsat.solve(rows, sample=points, **options).alpha
        psi, cycle = audit.psi(), audit.cycle()
        assert (psi is None) != (cycle is None)
        if psi:
            explained += 1
            for vertex, i in product(psi, range(len(sample))):
                assert minimizers(psi, vertex[:i] + vertex[i + 1 :], i) == {says(vertex, i)}
        else:
            cycles += 1
            for winner, loser in pairwise((*cycle, cycle[0])):
                (i,) = (i for i in range(len(sample)) if winner[i] != loser[i])
                assert says(loser, i) == winner[i]
        assert json.loads(json.dumps(audit.to_json()))["error"] == str(audit.error)
    assert min(explained, cycles) >= 5


@pytest.mark.parametrize(("distinct", "every_order"), list(product([False, True], repeat=2)))
def test_the_worst_sample_of_a_size(distinct, every_order):
    for seed in range(8):
        rows = brute.random_rows(seed, rows=10)
        predict = arbitrary(rows, None, seed)

        def worst(sample, predict=predict, rows=rows):
            def mistake(train, at, _, truth):
                return str(predict(train, at)) != truth

            return max(errors(mistake, rows, sample, None, shuffled=False).values())

        samples = [
            (a, b)
            for a, b in product(range(len(rows[0])), repeat=2)
            if (every_order or a <= b) and not (distinct and a == b)
        ]
        audit = oigsat.audit(rows, predict, n=2, distinct=distinct, every_order=every_order)
        assert (audit.error, audit.samples_audited) == (max(map(worst, samples)), len(samples))
        assert worst([int(point[1:]) - 1 for point in audit.sample]) == audit.error
        optima = (brute.fractional_optimum(*brute.graph(rows, sample)) for sample in samples)
        assert audit.optimum == -(-max(optima) // 1)


@pytest.mark.parametrize("agnostic", [False, True])
@pytest.mark.parametrize(
    ("kind", "fractional"), [("optimal", False), ("optimal", True), ("entropy", True)]
)
def test_our_optimal_learners_are_at_distance_zero(agnostic, kind, fractional):
    rows = ["000", "100", "010", "011"]
    learner = oigsat.learner(rows, kind, agnostic=agnostic, fractional=fractional)
    audit = oigsat.audit(rows, learner, n=3, agnostic=agnostic)
    assert audit.randomized == fractional
    assert audit.distance == (pytest.approx(0, abs=1e-8) if kind == "entropy" else 0)
    assert audit.provenance.exactness == ("numerical" if kind == "entropy" else "exact")


@pytest.mark.parametrize("agnostic", [False, True])
def test_our_regularizers_have_their_reported_error(agnostic):
    for seed in range(6):
        rows = brute.random_rows(seed, rows=10)
        symmetric = oigsat.regularizer(rows, agnostic=agnostic)
        local = oigsat.regularizer(rows, agnostic=agnostic, by_test_point=True)
        by_point = {point: local.psi(i) for i, point in enumerate(local.sample)}
        for soft in (False, True):
            audit = oigsat.audit(rows, symmetric.psi(), agnostic=agnostic, soft=soft)
            assert (audit.error, audit.psi()) == (symmetric.alpha, symmetric.psi())
            assert oigsat.audit(rows, by_point, agnostic=agnostic, soft=soft).distance == 0


@pytest.mark.parametrize("soft", [False, True])
def test_a_table_is_minimized_with_ties_against_it(soft):
    for seed, (rows, sample, labels, options) in enumerate(cases(24)):
        rng = random.Random(seed)
        table = {row: Fraction(rng.randrange(4), 3) for row in rows}
        # On the sample, a labelling has the least ψ of its hypotheses. Shrunk, ψ only breaks ties.
        psi = {}
        for row in sorted(rows, key=table.get, reverse=True):
            psi[text(row[point] for point in sample)] = table[row] / (1 if soft else 100)
        audit = oigsat.audit(rows, table, sample=names(sample), soft=soft, **options)
        assert audit.errors() == psi_errors(lambda _, psi=psi: psi, rows, sample, labels)


def test_a_function_is_tried_in_every_order_by_default():
    def by_order(train, _at):
        return train[0][1] if train == sorted(train) else 1 - int(train[0][1])

    assert oigsat.audit(["000", "111"], by_order, n=3).error == 3
    assert oigsat.audit(["000", "111"], by_order, n=3, every_order=False).error == 0
    with pytest.raises(oigsat.LimitError, match="every_order=False"):
        oigsat.audit("thresholds:30", by_order, n=12)


def test_two_readings_of_a_psi_that_differ_are_refused():
    rows, psi = ["00", "11"], {"00": 0, "11": 5}
    with pytest.raises(oigsat.InputError, match=r"is 0 if .*soft=False.* 2 if .*soft=True"):
        oigsat.audit(rows, psi, n=2)
    hard, soft = (oigsat.audit(rows, psi, n=2, soft=each) for each in (False, True))
    assert (hard.error, soft.error) == (0, 2)
    assert "rule: ψ only chooses" in str(hard) and "rule: ψ is added" in str(soft)
    assert "same error" in str(oigsat.audit(rows, {"00": 0, "11": "1/2"}, n=2))
    assert [oigsat.audit(rows, psi, n=2, factor=f).error for f in ("1/6", "1/5")] == [0, 2]


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_psi_in_every_setting_and_its_certificate(setting, tmp_path):
    for seed, is_local, soft in product((2, 3), (False, True), (False, True)):
        (world, n), path = tiny(setting, seed, most_rows=5), tmp_path / "c.json"

        def psi(row, at="x1", seed=seed):
            return random.Random(repr((seed, row, at))).randrange(5)

        def expected(size, world=world, is_local=is_local, soft=soft):
            def cost(train, x, y):
                values = [[psi(tuple(row), f"x{x + 1 if is_local else 1}")] for row in world.rows]
                scale = max(size - 1, 1), 3 if soft else 100
                return brute_problem.by_psi(
                    world, np.array(values) * scale[0], scale[1], train, x, y
                )[0]

            loads = (
                sum(cost(case[:i] + case[i + 1 :], *case[i]) for i in range(size)) - credit
                for case, credit in world.cases(size).items()
            )
            return max([0, *loads])

        given = (lambda row, at: psi(row, at)) if is_local else (lambda row: psi(row))
        asked = {"soft": soft, "factor": "1/3", "distinct": not world.repeats, "certificate": path}
        audit = oigsat.audit(world.rows, psi=given, n=f"1..{n}", **asked, **world.options)
        assert [each.error for each in audit.results] == list(map(expected, range(1, n + 1)))
        assert audit.error == max(each.error for each in audit.results) and str(audit)
        assert all(each.distance >= 0 for each in audit.results)
        assert_certified_exactly(path, audit.results[-1].error)


def assert_certified_exactly(path, error):
    assert oigsat.verify(path).claims[-1].endswith(f"is exactly {error}")
    stored = json.loads(path.read_text())
    for wrong in (error + 1, error - 1):
        stored["statements"][-1]["alpha"] = str(wrong)
        assert not oigsat.verify(stored)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_function_in_every_setting_and_its_certificate(setting, tmp_path):
    for seed in (2, 3, 4):
        (world, n), path = tiny(setting, seed), tmp_path / "c.json"

        def chances(train, at, _=None, world=world):
            first, *rest = random.Random(repr((train, at))).sample(world.labels, world.size + 1)
            return {first: Fraction(1, 3), rest[0]: Fraction(2, 3)} | dict.fromkeys(rest[1:], 1)

        asked = {"n": n, "distinct": not world.repeats, "every_order": False, "certificate": path}
        audit = oigsat.audit(world.rows, chances, **asked, **world.options)
        assert audit.error == brute_problem.error(world, n, chances)
        assert_certified_exactly(path, audit.error)


def test_a_certificate_needs_every_answer_and_no_floats(tmp_path):
    path = tmp_path / "c.json"
    oigsat.audit("cube:2,3", lambda *_: ["0", "1"], list_size=2, n=2, certificate=path)
    stored = json.loads(path.read_text())
    assert "in every order is exactly 2" in oigsat.verify(stored).claims[1]
    stored["statements"][0]["learner"]["table"].pop()
    assert "no answer" in oigsat.verify(stored).reason
    with pytest.raises(oigsat.InputError, match="exact probabilities"):
        oigsat.audit("cube:2", lambda *_: {0: 0.5, 1: 0.5}, certificate=path)


def test_a_constant_regularizer_loses_every_edge():
    audit = oigsat.audit("ball:3,1", dict.fromkeys(["000", "100", "010", "001"], 0))
    assert (audit.error, audit.labelling, audit.distance) == (3, ("0", "0", "0"), 2)
    assert (audit.psi(), audit.cycle(), audit.obstacle) == (None, None, "at (?,0,0) it has a tie")


def test_a_table_by_name_or_as_a_data_frame(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("name,p,q\nnone,0,0\nleft,1,0\nright,0,1\n")
    hypotheses = oigsat.load(path, names="name")
    assert oigsat.audit(hypotheses, {"none": 0, "left": 0.1, "right": "1/3"}).error == 1
    frame = pd.DataFrame({"p": [1, 0, 0], "q": [1, 0, 0]}, index=["none", "left", "right"])
    assert oigsat.audit(hypotheses, frame).error == 2


def test_probabilities_stay_exact_if_they_are_given_so():
    exact = oigsat.audit("cube:3", lambda *_: {0: Fraction(1, 3), 1: Fraction(2, 3)})
    assert (exact.error, exact.optimum, exact.labelling) == (2, Fraction(3, 2), ("0",) * 3)
    assert (exact.provenance.exactness, "at random" in exact.obstacle) == ("exact", True)
    assert "(numerical)" in str(oigsat.audit("cube:3", lambda *_: {0: 0.5, 1: 0.5}))


def test_a_label_that_no_consistent_hypothesis_gives_has_no_psi():
    audit = oigsat.audit(["00", "11"], lambda *_: True)
    assert (audit.error, audit.psi(), audit.cycle()) == (2, None, None)
    assert "no hypothesis" in str(audit)


def test_a_time_out_gives_the_error_so_far(monkeypatch):
    nothing = oigsat.audit("cube:3", lambda *_: 0, time_limit=0)
    assert (nothing.status, nothing.error, nothing.exit_status) == ("unknown", None, 3)
    asked = []
    monkeypatch.setattr(
        "oigsat.support.deadline.Deadline.expired", property(lambda _: "x3" in asked)
    )
    some = oigsat.audit("cube:3", lambda _, at: asked.append(at) or 0, n=2, time_limit=100)
    assert (some.status, some.error, some.optimum, some.samples_audited) == ("unknown", 2, None, 2)
    assert str(some).startswith("unknown: error ≥ 2")


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        (3, {}, "cannot audit"),
        (None, {}, "a learner or psi="),
        (lambda row: 0, {}, "as psi="),
        (lambda *_: [0, 1, "1"], {"list_size": 2}, "at most 2 labels"),
        (lambda *_: None, {}, "answer at x1 after .*unknown label 'None'"),
        (lambda *_: {0: 0.7}, {}, "sum to 0.7"),
        (lambda *_: {0: 2, 1: -1}, {}, "not a probability"),
        (lambda *_: 0, {"soft": True}, "soft is for"),
        (lambda *_: 0, {"distinct": True}, "needs n"),
        (lambda *_: 0, {"n": 3, "distinct": True}, "no sample has 3"),
        (lambda *_: 0, {"n": 2, "sample": ["x1"]}, "one sample, or"),
        ({"00": 0, "01": 1}, {}, r"no ψ for \(1,0\)"),
        ({"00": 0, "01": 1, "10": 1, "11": 2}, {}, "'11' is neither"),
        ({"00": 0, "01": 1, "10": 1, "1": 2}, {"agnostic": True}, "'1' is neither"),
        ({"00": 0, "01": -1, "10": 1}, {}, "negative"),
        ({"00": 0, "01": float("nan"), "10": 1}, {}, "takes a number"),
        ({"x1": {"00": 0, "01": 1, "10": 1}}, {}, "test point x2"),
        (oigsat.learner("cube:2"), {}, "another class"),
        (oigsat.learner("ball:2,1"), {"agnostic": True}, "agnostic learner"),
    ],
)
def test_bad_input(subject, options, message):
    with pytest.raises(oigsat.InputError, match=message):
        oigsat.audit("ball:2,1", subject, **options)
