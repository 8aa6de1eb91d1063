"""Threads, clusters, checkpoints and signals, with real processes."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from distributed import Client, LocalCluster

import oigsat
from oigsat.questions.hall import search

CLASS = "random:23,2,150,7"
QUESTION = {"n": 8, "distinct": True, "fractional": True}
ARGUMENTS = ["hall", CLASS, "-n", "8", "--distinct", "--fractional", "--json"]


def answer(table):
    (row,) = table.results
    return row.alpha, row.sample


@pytest.fixture(scope="module")
def expected():
    return answer(oigsat.hall(CLASS, threads=1, **QUESTION))


def start(*arguments, **options):
    command = [sys.executable, "-m", "oigsat", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def has_progress(checkpoint):
    stages = json.loads(checkpoint.read_text())["stages"] if checkpoint.exists() else []
    return any(stage["cursor"] != "0x0" for stage in stages)


@pytest.mark.parametrize("threads", [2, 7])
def test_the_answer_does_not_depend_on_threads(expected, threads):
    assert answer(oigsat.hall(CLASS, threads=threads, **QUESTION)) == expected


def test_ties_go_to_the_same_sample_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_ALONE", 0)
    options = {"n": 7, "distinct": True, "exhaustive": True}
    assert len({answer(oigsat.hall(CLASS, threads=t, **options)) for t in (1, 2, 5)}) == 1


def test_a_cluster_that_loses_a_worker(expected, command, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_ALONE", 0)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker(_n, _done):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy and not killed:
                killed.append(pids[busy[0]])
                os.kill(killed[0], signal.SIGKILL)

        table = oigsat.hall(CLASS, client=client, progress=kill_a_busy_worker, **QUESTION)
        assert killed
        assert answer(table) == expected
        (row,) = command(*ARGUMENTS, "--scheduler", cluster.scheduler_address).json["results"]
        assert (row["alpha"], tuple(row["sample"])) == (str(expected[0]), expected[1])


def test_a_checkpoint_resumes_after_kill_9(tmp_path, command):
    checkpoint = tmp_path / "run.json"
    arguments = ["hall", "random:27,2,150,7", *ARGUMENTS[2:]]
    with start(*arguments, "--threads=1", "--checkpoint", checkpoint) as process:
        wait_until(lambda: has_progress(checkpoint))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    (paused,) = command(*arguments, "--checkpoint", checkpoint, "--time-limit=0").json["results"]
    assert paused["status"] == "unknown"
    assert paused["samples_solved"] > 1000
    (resumed,) = command(*arguments, "--checkpoint", checkpoint).json["results"]
    (fresh,) = command(*arguments).json["results"]
    # Any sample solved twice or never would show in the count.
    assert resumed == fresh


def test_a_foreign_or_edited_checkpoint_is_refused_and_kept(tmp_path, command):
    path = tmp_path / "run.json"
    assert command("hall", "random:6,2,20,1", "-n3", "--checkpoint", path).status == 0
    saved = path.read_text()
    for other in (
        ["random:6,2,20,2", "-n3"],
        ["random:6,2,20,1", "-n4"],
        ["random:6,2,20,1", "-n3", "--acyclic"],
    ):
        assert "another question" in command("hall", *other, "--checkpoint", path).error
        assert path.read_text() == saved
    for content, cause in (saved.replace('"value": "', '"value": "1'), "damaged"), ("[]", "not an"):
        path.write_text(content)
        assert cause in command("hall", "random:6,2,20,1", "-n3", "--checkpoint", path).error
        assert path.read_text() == content


def test_ctrl_c_gives_the_interval_and_a_certified_sample(tmp_path):
    checkpoint, certificate = tmp_path / "run.json", tmp_path / "certificate.json"
    arguments = ["hall", "random:60,2,150,7", *ARGUMENTS[2:], "--certificate", certificate]
    with start(*arguments, "--checkpoint", checkpoint) as process:
        wait_until(lambda: has_progress(checkpoint))
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    (row,) = json.loads(out)["results"]
    assert (process.returncode, row["status"], "Traceback" in err) == (3, "unknown", False)
    assert f"at least {row['lower']} (a lower bound only)" in oigsat.verify(certificate).claims[1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "cube:7", "--alpha=3", "--engine=sat"],
        ["solve", "cube:6", "--acyclic", "--engine=ilp"],
    ],
    ids=["sat", "ilp"],
)
def test_ctrl_c_leaves_nothing_behind(tmp_path, arguments):
    with start(*arguments, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        wait_until(psutil.Process(process.pid).children)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out, err.splitlines()[-1]) == (130, "", "oigsat: interrupted")
    assert not any(child.is_running() for child in children)
    assert not list(tmp_path.iterdir())
