"""A result says what is known, no more and nothing else; and limits are those of the real cost."""

import json
from fractions import Fraction
from pathlib import Path

import highspy
import numpy as np
import pytest

import oigsat
from oigsat.graphs.loss import Loss
from oigsat.questions.extremal import deciding
from oigsat.questions.extremal.question import Refutation
from oigsat.support.deadline import OutOfTime

PROOFS = Path(__file__).parent / "data" / "proofs"
STAR = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_extremal_names_what_was_refuted(monkeypatch):
    decide = deciding.Decider.decide

    def only_the_easy_ones(self, classes, deadline):
        if str(classes.where[-1]) == "size<6":
            raise OutOfTime
        return decide(self, classes, deadline)

    question = {"points": 2, "labels": 3, "where": ["natarajan<=1", "ds>=2"], "minimize": "size"}
    assert "no class with size<6: " in str(oigsat.extremal(**question))
    monkeypatch.setattr(deciding.Decider, "decide", only_the_easy_ones)
    stopped = oigsat.extremal(**question)
    assert (stopped.lower, stopped.upper, stopped.to_json()["refuted"]) == (5, 6, "size<5")
    assert "no class with size<5: " in str(stopped) and "better" not in str(stopped)


def test_a_time_out_is_undecided_and_not_open():
    said = str(oigsat.extremal(points=3, labels=3, where="ds>=2", time_limit=0))
    assert "undecided" in said and "open" not in said


def test_extremal_checks_the_proof_that_it_stores(monkeypatch, tmp_path):
    to_json = Refutation.to_json

    def garbled(self):
        stored = to_json(self)
        return stored | {"proofs": [proof | {"drat": "0"} for proof in stored["proofs"]]}

    monkeypatch.setattr(Refutation, "to_json", garbled)
    with pytest.raises(oigsat.EngineError, match="rejects our own certificate"):
        where = ["natarajan<=1", "size>12"]
        oigsat.extremal(points=2, labels=5, where=where, certificate=tmp_path / "c.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("asked", "key"), [("-nall", "largest"), ("--epsilon=1", "sample_complexity")]
)
def test_a_claim_about_all_sizes_names_its_own_rules(asked, key, command):
    line = "hall", "random:12,2,20,1", asked
    told = command(*line, "--json").json
    rules = told[key]["upper_rests_on"]
    assert set(rules) - {rule for row in told["results"] for rule in row["upper_rests_on"]}
    assert all(rule in command(*line).out for rule in rules)


@pytest.mark.parametrize("alpha", [2 / 3, np.float32(2 / 3), "0.6666666666666666", f"{2 / 3:.18e}"])
def test_the_float_nearest_to_a_simple_fraction_is_that_fraction(alpha):
    assert oigsat.check("ball:2,1", alpha, fractional=True).alpha == Fraction(2, 3)


@pytest.mark.parametrize("alpha", [1 - 1 / 3, "0.666666666666667"])
def test_a_float_just_beside_it_is_refused(alpha):
    with pytest.raises(oigsat.InputError, match='nearly "2/3"'):
        oigsat.check(STAR, alpha, fractional=True)


@pytest.mark.parametrize(
    "alpha", [0.5, 0.6667, 0.1234567, 1e-30, "2/3", Fraction(10**20, 3 * 10**20 + 1)]
)
def test_other_numbers_are_as_written(alpha):
    assert oigsat.check(STAR, alpha, fractional=True).alpha == Fraction(str(alpha))


@pytest.mark.parametrize("name", ["text.lrat", "binary.lrat"])
def test_an_lrat_proof_is_read(name, command, tmp_path):
    """CaDiCaL 3.0.1 wrote these files for this formula."""
    formula, cut = tmp_path / "f.cnf", tmp_path / name
    oigsat.export("cube:4", 1, output=formula)
    assert command("verify", formula, "--proof", PROOFS / name).status == 0
    (tmp_path / "out").write_text("s UNSATISFIABLE\n")
    oigsat.decode(formula, tmp_path / "out", proof=PROOFS / name, certificate=tmp_path / "c.json")
    assert "DRAT" in oigsat.verify(json.loads((tmp_path / "c.json").read_text())).claims[1]
    cut.write_bytes((PROOFS / name).read_bytes()[:300])
    assert "ends before" in oigsat.verify(formula, proof=cut).reason


@pytest.mark.parametrize("name", ["text.frat", "binary.frat"])
def test_a_frat_proof_is_refused_by_name(name, command, tmp_path):
    oigsat.export("cube:4", 1, output=tmp_path / "f.cnf")
    assert "FRAT" in command("verify", tmp_path / "f.cnf", "--proof", PROOFS / name).error


def test_a_loss_on_many_labels_makes_no_fraction_for_each_pair(monkeypatch):
    made, new = [], Fraction.__new__
    monkeypatch.setattr(Fraction, "__new__", lambda *given, **k: made.append(1) or new(*given, **k))
    costs = Loss.of("squared").on(tuple(f"{label}.5" for label in range(300)))
    assert (costs.step, costs.steps[2, 299], len(made) < 1000) == (1, 297**2, True)


def test_an_lp_that_would_not_fit_is_refused(command):
    assert "the LP" in command("solve", "cube:2,350", "--loss=absolute", "--fractional").error
    line = "synthesize cantor:6 -n3 --learner=proper --fractional --max-formula-size=999"
    assert "the LP" in command(*line.split()).error


def test_psi_by_test_point_is_refused_only_where_it_grows_with_n_squared(command, tmp_path):
    np.save(path := tmp_path / "wide.npy", np.tri(8, 2000, dtype=int))
    line = "regularizer", path, "--by-test-point"
    assert "--format csv" in command(*line, "--json").error
    assert len(command(*line, "--format=csv").out.splitlines()) == 9


def test_highs_resets_its_scheduler_before_its_thread_ends(monkeypatch):
    calls = []
    monkeypatch.setattr(highspy.Highs, "resetThreadScheduler", lambda *_: calls.append(1))
    assert oigsat.solve("cube:2,3", loss="absolute", fractional=True).alpha == 2 and calls
