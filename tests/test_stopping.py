"""The command in a process of its own: time limits, Ctrl-C, long tables and code pages."""

import errno
import json
import os
import re
import signal
import subprocess
import sys
import threading

import pytest

import oigsat
from oigsat.solvers.process import Child

# The step named by the first argument is replaced with the function named by the second.
_PATCHED = """
import os, signal, sys, threading, pkgutil
from oigsat import cli
from oigsat.support import backstop

def forever(*arguments, **options):
    backstop._LEAST_CPU_SECONDS = 0
    threading.Event().wait()

def deaf(*arguments, **options):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        try:
            threading.Event().wait()
        except KeyboardInterrupt:
            pass

def terminated(*arguments, **options):
    signal.raise_signal(signal.SIGTERM)

def disguised(*arguments, **options):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise SystemError("returned a result with an exception set") from None

def dropped(*arguments, **options):
    class Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)
    Finalized()
    while True:
        threading.Event().wait(0.01)

backstop._LEAST_CPU_SECONDS = float("inf")
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, globals()[sys.argv.pop(1)])
cli.main()
"""


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        timeout=100,
        # A test run in the background would pass on its indifference to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def patched(step, stand_in, arguments, folder, files=()):
    environment = os.environ | {"TMPDIR": str(folder)}
    words = ("-c", _PATCHED, step, stand_in, *arguments.split())
    ran = python(*words, cwd=folder, env=environment, encoding="utf-8")
    assert "Traceback" not in ran.stderr and "bug" not in ran.stderr
    assert {path.name for path in folder.iterdir()} == set(files)
    return ran


QUESTIONS = "oigsat.questions"


@pytest.mark.parametrize(
    ("step", "arguments", "expected"),
    [
        ("oigsat.classes.load.load", "solve cube:3", {"status": "unknown", "upper": None}),
        ("oigsat.graphs.flow.optimize", "solve cube:3", {"lower": "0", "upper": "3"}),
        ("oigsat.solvers.ilp.run_to_end", "solve cube:3 --engine ilp", {"lower": "2"}),
        ("os.fsync", "check cube:3 --alpha 1 --certificate c.json", {"status": "fails"}),
        (f"{QUESTIONS}.learners.maximum_entropy.find_prior", "entropy cube:3", {"lower": "2"}),
        (f"{QUESTIONS}.learners.maximum_entropy.Weight", "entropy cube:3", {"prior": []}),
        (
            f"{QUESTIONS}.learners.regularization.blind_to_copies",
            "regularizer cube:3",
            {"lower": "3"},
        ),
        (f"{QUESTIONS}.learners.regularization.psi_values", "regularizer cube:3", {"psi": []}),
        (f"{QUESTIONS}.sample.results.spell", "solve cube:3 --enumerate 2", {"alpha": "2"}),
        (
            f"{QUESTIONS}.synthesis.steps.Stepper.alone",
            "synthesize cube:3 -n 2 --learner erm",
            {"upper": "1"},
        ),
        (f"{QUESTIONS}.dimensions.job.largest_shattered", "info cube:3", {"edges": 12}),
        (
            f"{QUESTIONS}.synthesis.separation._separating",
            "search --points 3 --labels 2 --gap global,local -n 2",
            {"status": "unknown", "exhausted": 1},
        ),
    ],
)
def test_a_step_that_never_ends_gives_the_bounds_so_far(step, arguments, expected, tmp_path):
    ran = patched(step, "forever", f"{arguments} --time-limit 1 --json", tmp_path)
    assert ran.returncode == 3 and "the time ran out" in ran.stderr
    assert json.loads(ran.stdout).items() >= (expected | {"cut_short": True}).items()


EXTREMAL = "extremal --points 3 --labels 2 --where vc<=1 --maximize size -o best.csv --json"


@pytest.mark.parametrize(("stand_in", "more"), [("forever", "--time-limit 1"), ("deaf", "")])
def test_extremal_shows_and_writes_its_own_result_when_cut_off(stand_in, more, tmp_path):
    """It has measured its best class with ``info``, which is a job too."""
    step = f"{QUESTIONS}.extremal.deciding.Decider.decide"
    ran = patched(step, stand_in, f"{EXTREMAL} {more}", tmp_path, ["best.csv"])
    assert (ran.returncode, json.loads(ran.stdout)["lower"]) == (3, "4")
    assert len(oigsat.load(tmp_path / "best.csv")) == 4


@pytest.mark.parametrize(
    ("step", "arguments", "claim"),
    [
        ("extremal.deciding.Decider.decide", EXTREMAL, "has vc<=1 and size=4"),
        ("synthesis.steps.Stepper.alone", "synthesize cube:2 -n 2 --learner erm", "is exactly 1"),
        ("hall.search.Search._advance", "hall random:9,2,30,1 -n 4 --fractional", "is at least"),
        ("sample.question.SampleQuestion.model", "solve cube:3 --engine ilp", "is at least 2"),
    ],
)
def test_sigterm_keeps_the_evidence_so_far(step, arguments, claim, tmp_path):
    files = ["c.json", *["best.csv"] * ("-o" in arguments.split())]
    line = f"{arguments} --certificate c.json"
    ran = patched(f"{QUESTIONS}.{step}", "terminated", line, tmp_path, files)
    assert ran.returncode == 3 and ran.stdout and "time" not in ran.stderr
    assert claim in oigsat.verify(tmp_path / "c.json").claims[1]


def test_a_signal_is_not_called_a_time_limit(tmp_path):
    line = "hall cube:3 -n 2 --certificate c.json"
    step = f"{QUESTIONS}.hall.job.HallJob._gather"
    ran = patched(step, "terminated", line, tmp_path, ["c.json"])
    assert "lower bound only for n = 2: a signal came first" in ran.stderr


@pytest.mark.parametrize(("stand_in", "more"), [("forever", "--time-limit 1"), ("terminated", "")])
def test_a_search_that_is_stopped_still_gets_its_plot(stand_in, more, tmp_path):
    line = f"hall random:9,2,30,1 -n 4..5 --fractional --plot p.svg {more}"
    ran = patched(f"{QUESTIONS}.hall.search.Search._advance", stand_in, line, tmp_path, ["p.svg"])
    assert ran.returncode == 3 and "upper bound" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "hall intervals:8 -n 3 --certificate full",
        "hall intervals:8 -n 3 --plot full.svg",
        "check cube:3 --alpha 1 -n 2 --certificate full",
        "solve cube:3 --certificate full",
        "check cube:3 --alpha 1 --proof full",
        "regularizer cube:3 --certificate full",
        "entropy cube:3 --certificate full",
        "synthesize cube:2 -n 2 --learner local --certificate full",
        "synthesize cube:2 -n 2 --learner erm --fractional --certificate full",
        "search --points 3 --labels 2 --gap global,local -n 2 -o full",
        "search --points 3 --labels 2 --gap global,local -n 2 --certificate full",
        "extremal --points 2 --labels 2 --where vc<=1 --maximize size -o full",
        "extremal --points 2 --labels 2 --where vc<=1 --maximize size --certificate full",
        "decode f.cnf out --certificate full",
    ],
)
def test_a_full_disk_loses_no_answer(line, command, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.chdir(tmp_path)
    oigsat.export("cube:3", 1, output="f.cnf")
    (tmp_path / "out").write_text("s UNSATISFIABLE\n")
    expected = command(*line.replace("full", "fine").split()).out
    monkeypatch.setattr(os, "fsync", full)
    told = command(*line.split())
    assert (told.status, told.out) == (2, expected) and expected
    assert re.fullmatch("oigsat: error: cannot write full.*: No space.*", told.err.splitlines()[-1])


def test_in_python_the_error_has_the_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(oigsat.InputError, match="cannot write") as raised:
        oigsat.solve("cube:3", certificate=tmp_path / "c.json")
    assert raised.value.result.alpha == 2


def test_a_checkpoint_that_cannot_be_saved_is_one_warning(command, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    told = command("hall", "intervals:8", "-n3", "--json", "--checkpoint", tmp_path / "run.json")
    assert (told.status, told.json["results"][0]["alpha"], told.err.count("goes on")) == (0, "2", 1)


def test_a_resumed_run_removes_only_its_own_draft(tmp_path):
    code = "import os, sys, oigsat; os.fsync = os._exit"
    code += "; oigsat.hall('cube:3', 2, checkpoint=sys.argv[1])"
    for name in ("other.json", "run.json"):
        python("-c", code, tmp_path / name)
    assert len(list(tmp_path.glob("*.part"))) == 2
    oigsat.hall("cube:3", 2, checkpoint=tmp_path / "run.json")
    assert len(list(tmp_path.glob("*.part"))) == 1


def test_a_signal_while_a_solver_starts_leaves_no_process(monkeypatch):
    started, popen = [], subprocess.Popen

    def interrupted(*arguments, **options):
        started.append(popen(*arguments, **options))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        Child([sys.executable, "-c", "import time; time.sleep(99)"], None, None)
    signal.signal(signal.SIGUSR1, before)
    assert started[0].poll() is not None


def test_decode_keeps_the_claim_when_it_is_cut_off(tmp_path):
    oigsat.export("cube:3", 1, output=tmp_path / "f.cnf")
    (tmp_path / "out").write_text("s UNSATISFIABLE\n")
    (tmp_path / "empty").mkdir()
    arguments = "decode ../f.cnf ../out --time-limit 0"
    ran = patched("oigsat.graphs.flow.optimize", "forever", arguments, tmp_path / "empty")
    assert ran.returncode == 3 and '"unsatisfiable": unconfirmed' in ran.stdout


@pytest.mark.parametrize("library", ["deaf", "disguised", "dropped"])
def test_ctrl_c_inside_a_library_is_an_interruption(library, tmp_path):
    ran = patched("os.fsync", library, "solve cube:3 --certificate c.json", tmp_path)
    assert ran.returncode == 3 and ran.stdout.startswith("optimal: α = 2")
    assert "interrupted" in ran.stderr.splitlines()[1]


@pytest.mark.parametrize("module", ["oigsat.support.backstop", "click", "numpy"])
def test_ctrl_c_during_start_up_prints_no_traceback(module):
    code = (
        "import runpy, signal, sys\n"
        f"sys.addaudithook(lambda event, about: event == 'import' and about[0] == {module!r}"
        " and signal.raise_signal(signal.SIGINT))\n"
        "runpy.run_module('oigsat', run_name='__main__')"
    )
    ran = python("-c", code, "solve", "cube:3")
    assert (ran.returncode, ran.stderr) == (130, b"oigsat: interrupted\n")


@pytest.mark.parametrize(("name", "key"), [("entropy", "prior"), ("regularizer", "psi")])
def test_text_has_the_first_rows_and_the_other_forms_have_all(name, key, command):
    *shown, rest = command(name, "cube:11").out.splitlines()
    rows = command(name, "cube:11", "--format", "csv").out.splitlines()
    assert [line.split() for line in shown[-100:]] == [row.split(",") for row in rows[1:101]]
    assert "1,948 more rows" in rest and "--json" in rest and len(rows) == 2049
    listed = command(name, "cube:11", "--json").json[key]
    assert listed == getattr(oigsat, name)("cube:11").to_json()[key] and len(listed) == 2048


@pytest.mark.parametrize("code_page", ["cp1252", "ascii"])
def test_a_code_page_loses_no_text(code_page, tmp_path):
    (tmp_path / "c.csv").write_text("größe,点\n猫,α\n犬,α\n", "utf-8")

    def printed(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": code_page}
        ran = python("-m", "oigsat", *arguments, cwd=tmp_path, env=environment)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    assert "α" in printed("--help").decode()
    assert "α" in printed("solve", "--help").decode()
    assert "α = 1" in printed("solve", "c.csv", "--header").decode()
    table = printed("regularizer", "c.csv", "--header", "--format", "csv").decode()
    assert table.startswith("größe,点,psi\n") and "猫,α" in table
    told = json.loads(printed("solve", "c.csv", "--header", "--json").decode(code_page))
    assert told["sample"] == ["größe", "点"]
