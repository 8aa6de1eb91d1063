"""The solver layer against brute force, and against each way in which its libraries misbehave."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import models
import numpy as np
import psutil
import pytest
from outside_tools import PACKAGES, program, run_tool, script

import oigsat
from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import Groups
from oigsat.solvers import backends, ilp, pysat_pool
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.run import SOLVERS, Run

NEVER = Deadline()
ALPHAS = (3, 2, 1, 0)


@pytest.fixture(scope="module")
def cases():
    chosen = [models.blank(0), models.blank(3), *map(models.random_model, range(18, 34))]
    return [(model, {a: models.solutions(model, a) for a in ALPHAS}) for model in chosen]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """A temporary folder with a space in its name. No test may leave a file or process behind."""
    folder = tmp_path / "with space"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    pysat_pool.close_idle()
    before = set(psutil.Process().children())
    yield folder
    pysat_pool.close_idle()
    assert set(psutil.Process().children()) <= before
    assert not list(folder.iterdir())


def agrees(values, solutions):
    return not solutions if values is None else tuple(values) in solutions


def hopeless_for_sat():
    return models.pigeons(41, 20), 2


def hopeless_for_cbc():
    """Random clauses near the threshold, of which the linear relaxation knows nothing."""
    rng, model = np.random.default_rng(0), models.blank(400)
    literals = rng.integers(1, 401, (1760, 3)) * rng.choice((-1, 1), (1760, 3))
    model.add_clauses(Groups.of_rows(literals))
    return model


def eventually(condition):
    deadline = Deadline.after(20)
    while not (value := condition()):
        deadline.check()
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("name", [*SOLVERS, "g4", "Cadical153", "maplesat"])
def test_every_solver_agrees_with_brute_force_as_alpha_falls_and_rises(name, cases):
    """Kissat would abort on a second solve, and several crash on empty formulas and clauses."""
    with SatSolver(Run(solver=name)) as solver:
        for model, solutions in cases:
            for alpha in (*ALPHAS, 2):
                assert agrees(solver.decide(model, alpha, NEVER), solutions[alpha])


@pytest.mark.parametrize("name", ["cadical", "minisat", "clasp"])
def test_outside_solvers_agree_with_brute_force(name, cases):
    with SatSolver(Run(solver=program(name))) as solver:
        for model, solutions in cases:
            assert agrees(solver.decide(model, 2, NEVER), solutions[2])


def test_only_the_new_clauses_are_sent(monkeypatch):
    sent, solve = [], backends.Embedded.solve

    def counted(self, cnf, *rest):
        sent.append(cnf.clause_count)
        return solve(self, cnf, *rest)

    monkeypatch.setattr(backends.Embedded, "solve", counted)
    model = models.pigeons(4, 4)
    with SatSolver(Run()) as solver:
        assert solver.decide(model, 3, NEVER) is not None
        assert solver.decide(model, 1, NEVER) is not None
        model.add_clauses(Groups.of([[1], [5]]))
        assert solver.decide(model, 1, NEVER) is None
        assert solver.decide(model, 3, NEVER) is not None
        model.constraints[-1] = models.Clauses(Groups.of([[-1]]))
        assert solver.decide(model, 3, NEVER)[1] == 0
    assert sent == [4 * 7 + 4, 4 * 6, 2, 4 * 7 + 4 + 2, 4 * 7 + 4 + 1]


def test_one_child_without_numpy_serves_many_models():
    with SatSolver(Run()) as solver:
        before = set(psutil.Process().children())
        seen = set()
        for count in range(2, 8):
            assert solver.decide(models.pigeons(count, 2), 4, NEVER) is not None
            seen |= set(psutil.Process().children()) - before
        (child,) = seen
        loaded = " ".join(region.path for region in child.memory_maps())
        assert "pysolvers" in loaded and "numpy" not in loaded


@pytest.fixture
def started(monkeypatch):
    """The processes that the test starts."""
    processes, popen = [], subprocess.Popen

    def noted(*arguments, **options):
        processes.append(popen(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    return processes


def ask_a_tiny_question(holes=2):
    with SatSolver(Run()) as solver:
        assert solver.decide(models.pigeons(2 * holes, holes), 2, NEVER) is not None
        assert solver.decide(models.pigeons(2 * holes + 1, holes), 2, NEVER) is None


def test_all_questions_share_one_child(started, tmp_path):
    keep = {"engine": "sat", "certificate": tmp_path / "c.json"}
    assert oigsat.check("cube:3", 1, proof=tmp_path / "p.drat").status == "fails"
    assert oigsat.solve("ball:2,1", require=["?=1,0", "0,?=1"], enumerate=3, **keep).alpha == 2
    assert oigsat.hall("cube:3", 2, solver="glucose", **keep).results[0].alpha == 1
    assert oigsat.synthesize(["001", "010", "100", "111"], 2, "erm", explain=True).alpha == 2
    largest = oigsat.extremal(points=2, labels=3, where="natarajan<=1", maximize="size", **keep)
    assert largest.status == "optimal"
    assert len(started) == 1


def test_solvers_in_one_child_keep_their_own_formulas(started):
    one, other = models.pigeons(4, 2), models.pigeons(3, 3)
    with SatSolver(Run()) as first, SatSolver(Run()) as second:
        assert first.decide(one, 2, NEVER) is not None
        assert second.decide(other, 2, NEVER) is not None
        assert first.decide(one, 1, NEVER) is None
        assert second.decide(other, 1, NEVER) is not None
        assert len(started) == 1
        with pytest.raises(OutOfTime):
            first.decide(*hopeless_for_sat(), Deadline.after(0.2))
        assert second.decide(other, 0, NEVER) is None
    ask_a_tiny_question()
    assert len(started) == 2


def test_a_child_outlives_the_thread_that_started_it(started):
    for _ in range(3):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(ask_a_tiny_question).result()
    ask_a_tiny_question()
    assert len(started) == 1


def test_threads_do_not_mix_their_questions(started, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(ask_a_tiny_question, [1, 2, 3, 4] * 15))
    assert 1 <= len(started) <= 3


@pytest.mark.parametrize("mishap", ["killed while idle", "Ctrl-C", "a large formula"])
def test_a_child_is_replaced_after(mishap, started):
    ask_a_tiny_question()
    if mishap == "killed while idle":
        started[0].kill()
        started[0].wait()
    elif mishap == "Ctrl-C":
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt), SatSolver(Run()) as solver:
            solver.decide(*hopeless_for_sat(), NEVER)
        signal.signal(signal.SIGINT, previous)
    else:
        model = models.blank(2000)
        model.add_clauses(Groups.of_rows(np.tile(np.arange(1, 2001), (600, 1))))
        with SatSolver(Run()) as solver:
            assert solver.decide(model, 0, NEVER).any()
    assert started[0].poll() is not None
    ask_a_tiny_question()
    assert len(started) == 2


_FORKS = """
import os, sys, oigsat, psutil

def ask():
    assert oigsat.solve("cube:3", engine="sat").alpha == 2
    (child,) = psutil.Process().children()
    return child.pid

first = ask()
if not os.fork():
    print(own := ask(), flush=True)
    sys.exit(own == first)
assert os.wait()[1] == 0 and ask() == first
print(first, flush=True)
if sys.argv[1] == "killed":
    if not os.fork():
        sys.stdin.read()
        os._exit(0)
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize(("ending", "status"), [("exit", 0), ("killed", -9)])
def test_a_fork_has_its_own_child_and_none_is_left_behind(ending, status):
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", _FORKS, ending]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as parent:
        pids = [int(parent.stdout.readline()) for _ in range(2)]
        assert parent.wait() == status
        for pid in pids:
            eventually(lambda pid=pid: pid not in psutil.pids() or is_gone(psutil.Process(pid)))
        assert parent.communicate() == ("", "")


def test_variables_that_the_solver_never_saw_get_values():
    model = models.blank(9)
    model.add_clauses(Groups.of_rows(np.array([[2]], np.int64)))
    with SatSolver(Run()) as solver:
        assert solver.decide(model, np.int64(0), NEVER)[2:].tolist() == [1] + [0] * 7


@pytest.mark.parametrize("name", ["cadical", "kissat"])
def test_a_solver_that_cannot_be_interrupted_stops_and_can_be_used_again(name):
    with SatSolver(Run(solver=name)) as solver:
        model, alpha = hopeless_for_sat()
        with pytest.raises(OutOfTime):
            solver.decide(model, alpha, Deadline.after(0.3))
        assert solver.decide(models.pigeons(4, 2), 2, NEVER) is not None


def test_a_crash_is_an_error_and_not_an_answer():
    with SatSolver(Run()) as solver:
        before = set(psutil.Process().children())
        solver.decide(models.pigeons(2, 2), 1, NEVER)
        (child,) = set(psutil.Process().children()) - before
        threading.Timer(0.2, child.kill).start()
        with pytest.raises(EngineError, match="signal 9"):
            solver.decide(*hopeless_for_sat(), NEVER)
        assert solver.decide(models.pigeons(3, 2), 1, NEVER) is None


def test_an_unknown_solver_is_refused(tmp_path):
    (tmp_path / "text").write_text("not a program")
    for name in ("no-such-solver", "", str(tmp_path), str(tmp_path / "text")):
        with pytest.raises(InputError, match="unknown --solver"):
            SatSolver(Run(solver=name))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("echo c UNKNOWN", "no answer"),
        ("echo s INDETERMINATE; exit 15", "exit status 15"),
        ("echo out of memory >&2; exit 1", "out of memory"),
        ("exit 20", "no answer"),
        ("echo s SATISFIABLE; exit 10", "no answer"),
        ("echo s SATISFIABLE; echo v 1 2 3 4 0", "is wrong"),
        ("echo s SATISFIABLE; echo v 1 -2", "cut short"),
        ("echo s SATISFIABLE; echo v 1 -2 -3 4 99 0", "another formula"),
    ],
)
def test_an_outside_solver_is_not_trusted(body, complaint, tmp_path):
    solver = SatSolver(Run(solver=script(tmp_path, body)))
    with solver, pytest.raises(EngineError, match=complaint):
        solver.decide(models.pigeons(2, 2), 1, NEVER)


def test_an_outside_solver_is_killed_with_its_children(tmp_path):
    noted = tmp_path / "pid"
    solver = SatSolver(Run(solver=script(tmp_path, f"sleep 60 & echo $! > '{noted}'; wait")))
    with solver, pytest.raises(OutOfTime):
        solver.decide(models.pigeons(2, 2), 1, Deadline.after(0.7))
    pid = int(noted.read_text())
    assert eventually(lambda: pid not in psutil.pids() or is_gone(psutil.Process(pid)))


# Neither question ends soon: a pigeonhole for SAT, and big-M rows for CBC.
_PIGEONHOLE = ["check", "cube:7", "--alpha=3"]
_NO_ORDER = ["check", "cube:7", "--alpha=6", "--acyclic"]


@pytest.mark.parametrize(
    ("engine", "how"),
    [
        ("sat", "SIGINT"),
        ("ilp", "SIGINT"),
        ("outside", "SIGINT"),
        ("outside", "SIGTERM"),
        ("outside", "SIGKILL"),
        ("sat", "SIGKILL"),
        ("ilp", "SIGKILL"),
    ],
)
def test_a_signal_stops_the_command_and_its_solver(engine, how, scratch, tmp_path):
    arguments = {
        "sat": [*_PIGEONHOLE, "--engine=sat"],
        "ilp": [*_NO_ORDER, "--engine=ilp"],
        "outside": [*_PIGEONHOLE, "--solver", script(tmp_path, "while :; do :; done & wait")],
    }[engine]
    # Nothing can remove its files after SIGKILL, so those go elsewhere.
    environment = os.environ | {"TMPDIR": str(tmp_path if how == "SIGKILL" else scratch)}
    with psutil.Popen(
        [sys.executable, "-m", "oigsat", *arguments],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its indifference to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            eventually(lambda: any(c.cpu_times()[0] > 0.2 for c in parent.children(True)))
            solvers = parent.children(recursive=True)
            parent.send_signal(getattr(signal, how))
            out, err = parent.communicate(timeout=5)
        finally:
            if parent.poll() is None:
                parent.kill()
    assert eventually(lambda: all(map(is_gone, solvers)))
    if how != "SIGKILL":
        assert (parent.returncode, out, err.splitlines()[1:]) == (130, "", ["oigsat: interrupted"])


def test_all_does_not_wait_for_sat_on_a_no_that_has_a_witness(monkeypatch):
    monkeypatch.setattr("oigsat.engine.descent._REFUTATION_PATIENCE", 0.2)
    told = oigsat.check("cube:7", 3, engine="all").to_json()
    assert (told["status"], told["agreeing"]) == ("fails", ["flow", "ilp"])


def test_the_pigeonhole_is_unknown_to_an_outside_solver_in_time(command):
    outcome = command(*_PIGEONHOLE, "--solver", program("cadical"), "--time-limit=0.5", "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "unknown")


def test_a_false_no_from_an_outside_solver_is_an_error(tmp_path, command):
    liar = script(tmp_path, "echo s UNSATISFIABLE; exit 20")
    for rules in ([], ["--require", "?=1,0,0"]):
        assert "disagree" in command("check", "cube:3", "--alpha=2", "--solver", liar, *rules).error


@pytest.mark.parametrize("name", PACKAGES)
def test_a_test_that_lacks_its_tool_is_skipped_with_the_package_to_install(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(pytest.skip.Exception, match=f"{name} is not installed.*{PACKAGES[name]}"):
        run_tool(name, Path("f.cnf"))


def test_cbc_decides_and_minimizes_as_brute_force_does(cases):
    for model, solutions in cases:
        least = min((alpha for alpha in ALPHAS if solutions[alpha]), default=3)
        for alpha in {least, max(least - 1, 0)}:
            assert agrees(ilp.decide(model, alpha, NEVER), solutions[alpha])
        found = ilp.minimize(model, 3, Deadline.after(60))
        assert found.proved and agrees(found.values, solutions[least])


def test_integer_infeasibility_is_a_no():
    odd_ring = models.blank(3)
    odd_ring.exactly_one(Groups.of([[1, 2], [2, 3], [3, 1]]))
    assert ilp.decide(odd_ring, 0, NEVER) is None
    assert ilp.minimize(odd_ring, 5, NEVER) == ilp.Minimum(None, True)


def test_cbc_stops_at_the_deadline():
    with pytest.raises(OutOfTime):
        ilp.decide(hopeless_for_cbc(), 0, Deadline.after(0.3))
    for seconds in (0, 0.3):
        found = ilp.minimize(hopeless_for_cbc(), 1, Deadline.after(seconds))
        assert found == ilp.Minimum(None, False)


@pytest.mark.parametrize(
    ("status", "columns", "kept"),
    [
        ("Infeasible", [0, 0, 0], None),
        ("Integer infeasible", [0, 0, 0], None),
        ("Stopped on time", [1e-9, 1 - 1e-9, 1], [0, 0, 1]),
        ("Stopped on time", [1, 1, 1], None),
        ("Stopped on time (no integer solution - continuous used)", [0, 1, 1], None),
    ],
)
def test_what_cbc_says_after_its_limit_proves_nothing(status, columns, kept, monkeypatch):
    def late_cbc(_command, printed, _deadline):
        printed.with_name("status").write_text(f"{status} - objective value 1.00000000\n")
        np.array([0.0] * 8 + columns + [0] * 3).tofile(printed.with_name("doubles"))
        eventually(lambda: deadline.expired)
        return 0, "exit status 0"

    monkeypatch.setattr(ilp, "_cbc_path", lambda: "cbc")
    monkeypatch.setattr(ilp, "run_to_end", late_cbc)
    deadline = Deadline.after(0.15)
    found = ilp.minimize(models.pigeons(1, 2), 2, deadline)
    assert not found.proved
    assert (None if found.values is None else found.values.tolist()) == kept


def test_a_cbc_that_fails_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(ilp, "_cbc_path", lambda: script(tmp_path, "echo no licence >&2; exit 3"))
    with pytest.raises(EngineError, match="exit status 3: no licence"):
        ilp.decide(models.pigeons(2, 2), 1, NEVER)


@pytest.mark.parametrize(
    "bundled", ["no path", None, b"\xcf\xfa\xed\xfe", b"#!/bin/sh\nexit 127\n"]
)
def test_a_cbc_on_the_path_stands_in_for_one_that_does_not_run(bundled, tmp_path, monkeypatch):
    if isinstance(bundled, bytes):
        (tmp_path / "bundled").write_bytes(bundled)
        (tmp_path / "bundled").chmod(0o755)
    real = program("cbc")
    path = None if bundled == "no path" else str(tmp_path / "bundled")
    monkeypatch.setattr("pulp.PULP_CBC_CMD.pulp_cbc_path", path)
    monkeypatch.setattr(ilp, "_cbc_path", ilp._cbc_path.__wrapped__)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match="install one"):
        oigsat.solve("cube:3", engine="ilp")
    (tmp_path / "cbc").symlink_to(real)
    assert oigsat.solve("cube:3", engine="ilp").alpha == 2


def test_pulp_is_not_imported_until_cbc_is_needed():
    """PuLP imports highspy, of which some releases cannot share a process with OR-Tools."""
    code = "import sys, oigsat; oigsat.solve('cube:3', engine='sat'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "oigsat.solvers.sat" in loaded.split()
    assert not {"pulp", "highspy", "pysat"} & set(loaded.split())
