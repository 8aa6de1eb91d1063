"""Threads, clusters, checkpoints and signals, with real processes."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from math import comb

import psutil
import pytest
from distributed import Client, LocalCluster

import oigsat
from oigsat.questions.hall import branches, search
from oigsat.support.deadline import POLL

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
    give_up = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def local_cluster(size):
    return LocalCluster(
        host="127.0.0.1", n_workers=size, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    )


def has_progress(checkpoint):
    return checkpoint.exists() and json.loads(checkpoint.read_text())["open"]


@pytest.mark.parametrize("threads", [2, 7])
def test_the_answer_does_not_depend_on_threads(expected, threads):
    assert answer(oigsat.hall(CLASS, threads=threads, **QUESTION)) == expected


def test_ties_go_to_the_same_sample_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(branches, "SLICE", 100_000)
    options = {"n": 7, "distinct": True, "exhaustive": True}
    assert len({answer(oigsat.hall(CLASS, threads=t, **options)) for t in (1, 2, 5)}) == 1


def test_a_cluster_that_loses_a_worker(expected, command, monkeypatch):
    monkeypatch.setattr(search, "_SECONDS_BETWEEN_REPORTS", 0)
    with local_cluster(2) as cluster, Client(cluster) as client:
        pids, killed = client.run(os.getpid), []

        def kill_a_worker(_n, closed):
            if closed > 0.3 and not killed:
                killed.append(min(pids.values()))
                os.kill(killed[0], signal.SIGKILL)

        table = oigsat.hall(CLASS, client=client, progress=kill_a_worker, **QUESTION)
        assert killed
        assert answer(table) == expected
        (row,) = command(*ARGUMENTS, "--scheduler", cluster.scheduler_address).json["results"]
        assert (row["alpha"], tuple(row["sample"])) == (str(expected[0]), expected[1])


def test_a_client_that_fails_to_close_loses_no_answer(monkeypatch):
    close = Client.close

    def close_badly(client, **options):
        monkeypatch.undo()
        close(client, **options)
        raise AssertionError

    with local_cluster(1) as cluster:
        monkeypatch.setattr(Client, "close", close_badly)
        table = oigsat.hall("cube:3", 2, scheduler=cluster.scheduler_address)
        assert Client.close is close
    assert table.results[0].alpha == 1


def test_a_cluster_records_the_tree_that_one_thread_does(tmp_path, monkeypatch):
    paths, submitted = (tmp_path / "cluster.json", tmp_path / "thread.json"), []
    question = {"hypotheses": "random:16,2,100,1", "n": 6, "fractional": True}
    with local_cluster(2) as cluster, Client(cluster) as client:
        submit = client.submit
        monkeypatch.setattr(
            client, "submit", lambda *a, **k: submitted.append(0) or submit(*a, **k)
        )
        oigsat.hall(client=client, certificate=paths[0], **question)
    oigsat.hall(threads=1, certificate=paths[1], **question)
    assert submitted and paths[0].read_bytes() == paths[1].read_bytes()
    assert "is exactly" in oigsat.verify(paths[0]).claims[1]


def test_a_cluster_whose_results_take_longer_than_a_poll_to_arrive(expected):
    with local_cluster(1) as cluster, Client(cluster) as client:
        gather, asked = cluster.scheduler.handlers["gather"], []

        async def gather_slowly(keys):
            asked.extend(keys)
            assert len(set(asked)) == len(asked), "a fetch was given up and begun again"
            await asyncio.sleep(2 * POLL)
            return await gather(keys=keys)

        cluster.scheduler.handlers["gather"] = gather_slowly
        assert answer(oigsat.hall(CLASS, client=client, **QUESTION)) == expected
        assert asked


def test_a_lost_scheduler_gives_the_bounds_so_far(expected, monkeypatch, caplog):
    monkeypatch.setattr(search, "_SECONDS_BETWEEN_REPORTS", 0)
    with local_cluster(1) as cluster:

        def close_the_cluster(_n, closed):
            if closed > 0.3:
                cluster.close()

        table = oigsat.hall(
            CLASS, scheduler=cluster.scheduler_address, progress=close_the_cluster, **QUESTION
        )
    (row,) = table.results
    assert row.lower <= expected[0] < row.upper and table.exit_status == 3
    assert "scheduler was lost" in caplog.text


def test_a_command_that_loses_its_scheduler_prints_no_traceback():
    question = ["--points=7", "--labels=2", "--where=vc<=3", "--where=acyclic>3", "--json"]
    with (
        local_cluster(1) as cluster,
        start("extremal", *question, "--scheduler", cluster.scheduler_address) as process,
    ):
        wait_until(lambda: cluster.scheduler.tasks)
        cluster.close()
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["status"]) == (3, "unknown")
    assert err == "oigsat: warning: the Dask scheduler was lost; these are the bounds so far\n"


# The process stops itself just after a save, so that no clock decides where the kill lands.
KILLED = f"""
import os, signal, sys, oigsat
from oigsat.questions.hall import checkpoint, search
search._SECONDS_BETWEEN_REPORTS = 0
checkpoint.Checkpoint.save_if_due = checkpoint.Checkpoint.save
def stop(n, closed):
    if closed > 0.3:
        os.kill(os.getpid(), signal.SIGKILL)
oigsat.hall({CLASS!r}, checkpoint=sys.argv[1], progress=stop, **{QUESTION!r})
"""


def test_a_checkpoint_resumes_after_kill_9(expected, tmp_path, command):
    checkpoint = tmp_path / "run.json"
    assert subprocess.run([sys.executable, "-c", KILLED, checkpoint]).returncode == -signal.SIGKILL
    (paused,) = command(*ARGUMENTS, "--checkpoint", checkpoint, "--time-limit=0").json["results"]
    assert paused["status"] == "unknown"
    assert paused["samples_solved"] > 100_000
    (resumed,) = command(*ARGUMENTS, "--checkpoint", checkpoint).json["results"]
    assert resumed["alpha"] == str(expected[0])
    # Nearly nothing prunes here, so work that was lost or done again would show in the count.
    assert 0.95 < resumed["samples_solved"] / comb(23, 8) < 1.05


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
    for content, cause in (
        (saved.replace('"samples": [', '"samples": [0, '), "damaged"),
        ("[]", "not an"),
    ):
        path.write_text(content)
        assert cause in command("hall", "random:6,2,20,1", "-n3", "--checkpoint", path).error
        assert path.read_text() == content


def test_ctrl_c_gives_the_interval_and_a_certified_sample(tmp_path):
    checkpoint, certificate = tmp_path / "run.json", tmp_path / "certificate.json"
    arguments = ["hall", "random:60,2,150,7", *ARGUMENTS[2:], "--certificate", certificate]
    with start(*arguments, "--checkpoint", checkpoint) as process:
        wait_until(lambda: has_progress(checkpoint))
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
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
        out, err = process.communicate()
    # The flow kernels give a lower bound to show, but not where the decision is the solver's.
    assert (process.returncode, bool(out)) == ((3, True) if "solve" in arguments else (130, False))
    assert err.splitlines()[-1].startswith("oigsat: interrupted")
    assert not any(child.is_running() for child in children)
    assert not list(tmp_path.iterdir())
