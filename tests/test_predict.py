"""Leave-one-out through ``predict``, with shuffled training sets, gives the reported errors."""

import math
import pickle
import random
from fractions import Fraction
from itertools import product

import pandas as pd
import pytest
from leave_one_out import by_predict, by_probability, cases, errors, names, psi_errors

import oigsat
from oigsat.graphs import flow
from oigsat.support.bounds import Bounds
from oigsat.support.jit import Kernel

KINDS = ["optimal", "acyclic", "entropy"]


@pytest.mark.parametrize("fractional", [False, True])
def test_the_optimal_learner(fractional):
    for rows, sample, labels, options in cases(24, points=4, rows=14):
        learner = oigsat.learner(rows, fractional=fractional, **options)
        if labels and len(set(sample)) < len(sample):

            def mistake(train, at, position, truth, learner=learner):
                return 1 - learner.predict_proba(train, at, position=position).get(truth, 0)

            found = errors(mistake, rows, sample, labels, shuffled=False)
        else:
            found = errors(
                (by_probability if fractional else by_predict)(learner), rows, sample, labels
            )
        reported = oigsat.solve(rows, sample=names(sample), fractional=fractional, **options)
        assert max(found.values()) == reported.alpha


def test_the_acyclic_learner_minimizes_loss_plus_the_reported_psi():
    for rows, sample, labels, options in cases(24, points=4, rows=14):
        found = errors(by_predict(oigsat.learner(rows, "acyclic", **options)), rows, sample, labels)
        reported = oigsat.regularizer(rows, sample=names(sample), **options)
        assert max(found.values()) == reported.alpha
        assert found == psi_errors(reported.psi, rows, sample, labels)


@pytest.mark.parametrize("bound", [{}, {"fractional": True}, {"alpha": "7/2"}])
def test_the_entropy_learner(bound):
    for rows, sample, labels, options in cases(18, points=4, rows=14):
        learner = oigsat.learner(rows, "entropy", **bound, **options)
        prior = oigsat.entropy(rows, sample=names(sample), **bound, **options).prior()
        reported = {labelling: weight.expected_error for labelling, weight in prior.items()}
        assert errors(by_probability(learner), rows, sample, labels) == pytest.approx(
            reported, abs=1e-8
        )


@pytest.mark.parametrize("kind", ["optimal", "acyclic"])
def test_a_new_learner_for_each_prediction_orients_the_same_graph(kind):
    rows = list(product((0, 1), repeat=3))[1:]

    def mistake(train, at, _, truth):
        return oigsat.learner(rows, kind).predict(train, at) != truth

    alpha = oigsat.solve(rows, acyclic=kind == "acyclic").alpha
    assert max(errors(mistake, rows, [2, 0, 1], None).values()) == alpha


@pytest.mark.parametrize("options", [{}, {"fractional": True}, {"kind": "acyclic"}])
def test_compiled_and_interpreted_kernels_choose_the_same_orientation(options, monkeypatch):
    """Otherwise two predictions about one sample could come from different orientations."""
    hypotheses = oigsat.load("random:5,3,90,1")
    found = []
    for allowance in (math.inf, 0):
        monkeypatch.setattr(Kernel, "interpreter_allowance", allowance)
        monkeypatch.setattr(Kernel, "patience", 0)
        found.append(oigsat.audit(hypotheses, oigsat.learner(hypotheses, **options)).errors())
    assert found[0] == found[1]


def test_not_knowing_the_hidden_position_costs_a_deterministic_agnostic_learner():
    rows, sample = [(0,), (1,)], [0, 0, 0]
    assert oigsat.solve(rows, sample=names(sample), agnostic=True).alpha == 1

    def worst(by_ones):
        def mistake(train, _at, _position, truth):
            return by_ones[sum(label == "1" for _, label in train)] != truth

        return max(errors(mistake, rows, sample, 2).values())

    assert min(map(worst, product("01", repeat=3))) == 2
    with pytest.raises(oigsat.InputError, match="--position"):
        oigsat.learner(rows, agnostic=True).predict([("x1", 0), ("x1", 1)], "x1")


@pytest.mark.parametrize("kind", KINDS)
def test_no_training_set_and_a_test_point_in_it(kind):
    learner = oigsat.learner(["01", "02", "12"], kind)
    assert sum(learner.predict_proba([], "x2").values()) == pytest.approx(1)
    assert set(learner.predict_proba({}, "x2")) <= {"1", "2"}
    assert learner.predict_proba([("x1", 0), ("x2", 2), ("x1", 0)], "x2") == {"2": 1}


@pytest.mark.parametrize("kind", KINDS)
def test_many_copies_do_not_enlarge_a_realizable_graph(kind):
    learner, rng = oigsat.learner("thresholds:6", kind), random.Random(0)
    few = [("x1", 1), ("x1", 1), ("x4", 0), ("x4", 0), ("x2", 1)]
    many = [*few, *rng.choices(few[:4], k=5000)]
    with oigsat.limits(max_graph_size=100):
        assert learner.predict_proba(many, "x3") == learner.predict_proba(few, "x3")


def test_training_sets_in_any_container():
    learner = oigsat.learner("thresholds:3")
    pairs = [("x1", True), ("x3", 1.0)]
    for train in (pairs, iter(pairs), dict(pairs), pd.Series({"x1": 1, "x3": 1})):
        assert learner.predict(train, "x2") == "1"


def test_a_seed_repeats_a_draw_and_a_pickled_learner_agrees():
    learner, train = oigsat.learner("ball:2,1", "entropy", fractional=True), {"x1": 0}
    draws = [learner.predict(train, "x2", seed=seed) for seed in range(600)]
    assert draws.count("0") / 600 == pytest.approx(2 / 3, abs=0.06)
    copy = pickle.loads(pickle.dumps(learner))
    assert [copy.predict(train, "x2", seed=seed) for seed in range(30)] == draws[:30]


def test_the_command(command, tmp_path):
    asked = ("predict", "ball:2,1", "--train", "x1=0", "--at", "x2")
    found = command(*asked, "--fractional", "--seed", 1, "--json").json
    assert found["probabilities"] == {"0": str(Fraction(2, 3)), "1": str(Fraction(1, 3))}
    assert found["provenance"]["exactness"] == "exact"
    drawn = command(*asked, "--learner", "entropy", "--seed", 1)
    assert (drawn.status, drawn.out[0] in "01", "(numerical)" in drawn.out) == (0, True, True)
    unfit = ("predict", "ball:3,1", "--train", "x1=1,x2=1", "--at", "x3")
    assert "--agnostic" in command(*unfit).error
    assert command(*unfit, "--agnostic", "--learner", "acyclic").out == "0\n"
    table = tmp_path / "signs.csv"
    table.write_text("a=b,c\nx=y,p\nz,q\n")
    assert command("predict", table, "--header", "--train", "a=b=x=y", "--at", "c").out == "p\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--train x2", "POINT=LABEL"),
        ("--train x9=0", "unknown point 'x9'"),
        ("--train x2=7", "; --agnostic with --labels"),
        ("--train x2=7 --agnostic", "; --labels"),
        ("--train x2=0,x2=1", "--agnostic"),
        ("--learner best", "unknown --learner"),
        ("--learner=", "unknown --learner"),
        ("--alpha 1", "entropy learner"),
        ("--learner acyclic --fractional", "clashes"),
        ("--learner entropy --alpha 1/3", "infeasible"),
        ("--train x2=0 --position 2", "from 0 to 1"),
        ("--seed -1", "--seed"),
    ],
)
def test_bad_input(command, arguments, message):
    assert message in command("predict", "ball:2,1", "--at", "x1", *arguments.split()).error


@pytest.mark.parametrize("kind", KINDS)
def test_a_prediction_that_is_out_of_time_is_unknown(command, kind):
    line = "predict", "ball:3,1", "--train=x1=1", "--at=x2", f"--learner={kind}", "--json"
    late, timely = command(*line, "--time-limit=0"), command(*line, "--time-limit=1000")
    assert (late.status, late.json["status"], late.json["prediction"]) == (3, "unknown", None)
    assert (timely.status, timely.json["prediction"]) == (0, "0")
    learner = oigsat.learner("ball:3,1", kind)
    for method in (learner.predict, learner.predict_proba):
        with pytest.raises(oigsat.TimeLimitError):
            method({"x1": 1}, "x2", time_limit=0)
    assert learner.predict({"x1": 1}, "x2", time_limit=1000) == "0"


def test_an_orientation_that_was_cut_off_is_neither_used_nor_kept(monkeypatch):
    learner, train = oigsat.learner("ball:6,2", fractional=True), {f"x{i}": 0 for i in range(1, 6)}
    optimize = flow.optimize
    with monkeypatch.context() as patch, pytest.raises(oigsat.TimeLimitError):
        patch.setattr(flow, "optimize", lambda *given: Bounds(above=optimize(*given).above))
        learner.predict_proba(train, "x6", time_limit=1000)
    fresh = oigsat.learner("ball:6,2", fractional=True)
    assert learner.predict_proba(train, "x6") == fresh.predict_proba(train, "x6")
