"""``synthesize --threads`` and ``--scheduler``: cubes, and the one proof that is made of theirs."""

import pytest
from brute_learners import SEPARATIONS
from distributed import Client, LocalCluster
from outside_tools import drup_accepts

import oigsat
from oigsat.engine import splitting
from oigsat.questions.synthesis import solving
from oigsat.support.deadline import OutOfTime

# At α − 1 only the solver says "no".
NEED_SAT = [
    ("random:7,2,20,23", 4, "erm", 3),
    ("random:8,2,14,3", 4, "global", 3),
    (SEPARATIONS / "acyclic-below-local.csv", 2, "local", 2),
    ("random:6,2,12,1", 3, "weighted-global", 3),
]


@pytest.fixture
def solved_cubes(monkeypatch):
    """Every formula is hard, and so is each cube of two variables that begins with a 1."""
    monkeypatch.setattr(solving.Prover, "solve", lambda *_: None)
    monkeypatch.setattr(solving, "_HARD", 2)
    monkeypatch.setattr(solving, "_FIRST_WORK", 0)
    solve, solved = splitting._Formula.solve, []

    def impatient(formula, cube, *deadlines):
        if cube in ("10", "11"):
            raise OutOfTime
        solved.append(cube)
        return solve(formula, cube, *deadlines)

    monkeypatch.setattr(splitting._Formula, "solve", impatient)
    return solved


@pytest.mark.parametrize("engine", ["auto", "sat"])
@pytest.mark.parametrize(("source", "n", "kind", "alpha"), NEED_SAT)
def test_cubes_on_threads(source, n, kind, alpha, engine, solved_cubes, drat_only, tmp_path):
    path = tmp_path / "c.json"
    found = oigsat.synthesize(source, n, kind, engine=engine, threads=2, certificate=path)
    assert found.alpha == alpha
    assert oigsat.verify(path)
    assert solved_cubes


def test_the_joined_proof_passes_an_outside_checker(solved_cubes, tmp_path):
    path = tmp_path / "p.drat"
    found = oigsat.synthesize(*NEED_SAT[2][:3], alpha=1, threads=2, proof=path)
    assert (found.status, len(solved_cubes)) == ("fails", 10)
    assert drup_accepts(tmp_path / "p.drat.cnf", path)


def test_a_time_limit_ends_the_cubes():
    found = oigsat.synthesize(
        "random:8,2,30,11", 4, "weighted-local", engine="sat", threads=2, time_limit=3
    )
    assert (found.status, found.lower) == ("unknown", 2)


def test_cubes_on_dask(command, drat_only, monkeypatch, tmp_path):
    monkeypatch.setattr(solving.Prover, "solve", lambda *_: None)
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": "127.0.0.1:0"}
    path, question = tmp_path / "c.json", ("random:8,2,14,3", "-n", 4, "--learner", "global")
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        assert oigsat.synthesize("cube:3", 2, "local", engine="sat", client=client).alpha == 1
        spread = ("--engine", "sat", "--scheduler", cluster.scheduler_address)
        printed = command("synthesize", *question, *spread, "--certificate", path, "--json").json
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] >= 4
    assert printed["alpha"] == "3"
    assert oigsat.verify(path)
