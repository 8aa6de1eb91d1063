"""The command line's contract: keys, exit status, refusals, limits and start-up."""

import json
import os
import pty
import resource
import subprocess
import sys

import numpy as np
import pytest

import oigsat
from oigsat.support import files

OPTIMUM = {"status", "alpha", "lower", "upper", "engine"}


@pytest.mark.parametrize(
    ("arguments", "status", "keys"),
    [
        ("solve hexagon", 0, OPTIMUM),
        ("synthesize hexagon -n 2 --learner erm", 0, OPTIMUM),
        ("check hexagon --alpha 1", 0, {"status"}),
        ("check hexagon --alpha 0", 1, {"status"}),
        ("check hexagon --alpha 0 -n 3", 1, {"status", "sample"}),
        ("hall hexagon -n 1..3", 0, {"results"}),
        ("hall random:30,2,200,0 -n 9 --fractional --time-limit 0", 3, {"results"}),
        ("regularizer hexagon", 0, {"alpha", "psi"}),
        ("entropy hexagon", 0, {"alpha", "entropy", "prior"}),
        ("predict hexagon --at x1", 0, {"prediction"}),
        ("info hexagon", 0, {"vc", "natarajan", "ds"}),
    ],
)
def test_every_result_has_its_keys_provenance_and_tables(arguments, status, keys, command):
    outcome = command(*arguments.split(), "--json")
    assert outcome.status == status and keys <= outcome.json.keys()
    provenance = outcome.json["provenance"]
    assert provenance["class_sha256"] == oigsat.load(arguments.split()[1]).digest
    assert provenance["version"] == oigsat.__version__ and "conventions" in provenance
    exactness = "numerical" if "entropy" in arguments else "bound" if status == 3 else "exact"
    assert provenance["exactness"] == exactness
    assert "," in command(*arguments.split(), "--format", "csv").out
    assert command(*arguments.split(), "--format", "latex").out.startswith(r"\begin{tabular}")


def test_the_rows_of_hall(command):
    (row,) = command("hall", "ball:3,1", "-n", 2, "--fractional", "--json").json["results"]
    assert (row["n"], row["status"], row["sample"]) == (2, "optimal", ["x1", "x2"])
    assert row["alpha"] == row["lower"] == row["upper"] == "2/3"
    assert isinstance(row["samples_solved"], int)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve missing.csv", "cannot read missing.csv"),
        ("solve cubes:3", "neither a file nor a family"),
        ("solve ball:3", "write ball:N,D"),
        ("solve cube:2 --sample x1,x9", "'x9'"),
        ("solve cube:2 --agnostic --labels 0", "'1'"),
        ("solve cube:2 --fractional --acyclic", "clash"),
        ("solve cube:2 --fractional --engine sat", "clashes"),
        ("solve cube:2 --engine flow --solver glucose", "clashes"),
        ("solve cube:2 --json --format csv", "clash"),
        ("solve cube:2 --time-limit -1", "--time-limit"),
        ("solve cube:2 --certificate no/folder/c.json", "folder does not exist"),
        ("solve cube:2 --names x1", "is for tables"),
        ("solve cube:2 --frobnicate", "--frobnicate"),
        ("check cube:2", "--alpha"),
        ("check cube:2 --alpha 1/2", "needs --fractional"),
        ("check cube:2 --alpha one", "takes a number"),
        ("check cube:2 --alpha 1 -n 2 --sample x1", "clashes with -n"),
        ("hall cube:2", "needs -n"),
        ("hall cube:2 -n 3..1", "empty range"),
        ("hall cube:2 -n 3 --distinct", "--distinct needs n ≤ 2"),
        ("hall cube:2 -n 1 --plot rates.gif", ".png"),
        ("draw cube:12 -o cube.svg", "--max-vertices"),
        ("solve c.csv --certificate c.csv", "would overwrite"),
    ],
)
def test_a_refusal_is_one_line_and_touches_no_file(
    arguments, cause, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.csv").write_text("a\n0\n1\n")
    assert cause in command(*arguments.split()).error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n0\n1\n"]


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "c.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), files.atomic_writer(tmp_path / "c.json") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    """Small files that claim to be about something huge."""
    folder = tmp_path_factory.mktemp("huge")
    oigsat.solve("thresholds:64", certificate=folder / "graph.json")
    document = json.loads((folder / "graph.json").read_text())
    document["statements"][0]["question"]["agnostic"] = True
    (folder / "graph.json").write_text(json.dumps(document))
    with (folder / "rows.npy").open("wb") as stream:
        header = {"descr": "|u1", "fortran_order": False, "shape": (10**9, 64)}
        np.lib.format.write_array_header_1_0(stream, header)
    with (folder / "sparse.csv").open("wb") as stream:
        stream.truncate(2 * 10**9)
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap works on Linux")
@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ("solve cube:60", "--max-graph-size"),
        ("solve ball:1000000,500000", "--max-graph-size"),
        ("solve tripartite:9", "--max-graph-size"),
        ("solve thresholds:64 --agnostic", "--max-graph-size"),
        ("hall thresholds:64 -n 1..64 --agnostic", "--max-graph-size"),
        ("synthesize thresholds:64 -n 30 --learner local", "--max-graph-size"),
        ("export cube:1,30000 --acyclic --alpha 1", "--max-formula-size"),
        ("solve rows.npy", "--max-graph-size"),
        ("solve sparse.csv", "--max-file-size"),
        ("verify graph.json", "--max-certificate-size"),
    ],
)
def test_past_a_limit_the_refusal_comes_before_the_memory(arguments, option, huge):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (700_000_000,) * 2)

    # Each BLAS thread reserves address space.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    ran = python("-m", "oigsat", *arguments.split(), preexec_fn=cap, cwd=huge, env=environment)
    assert ran.returncode == 2 and option in ran.stderr.splitlines()[-1], ran.stderr


def test_a_limit_can_be_moved(command):
    assert "--max-graph-size" in command("solve", "cube:3", "--max-graph-size", 23).error
    assert command("solve", "cube:3", "--max-graph-size", 24).status == 0


def imported_by(*arguments):
    ran = python("-X", "importtime", "-m", "oigsat", *arguments)
    assert ran.returncode == 0, ran.stderr
    return {line.rpartition("|")[2].strip().split(".")[0] for line in ran.stderr.splitlines()}


def test_small_jobs_import_neither_the_compiler_nor_a_solver(tmp_path):
    path, heavy = tmp_path / "c.json", {"numba", "llvmlite", "pysat", "pulp", "scipy"}
    assert not imported_by("--help") & {*heavy, "numpy"}
    assert not imported_by("hall", "ball:5,2", "-n", "1..4", "--certificate", path) & heavy
    assert not imported_by("solve", "cube:6", "--agnostic", "--fractional") & heavy
    assert not imported_by("verify", path) & heavy


def test_hall_shows_progress_on_a_terminal_only():
    arguments = ["-m", "oigsat", "hall", "random:9,2,30,0", "-n", "4", "--fractional", "--json"]
    assert "n = 4" not in python(*arguments).stderr
    terminal, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [sys.executable, *arguments]
    ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=environment)
    assert b"n = 4" in os.read(terminal, 1 << 16) and json.loads(ran.stdout)["results"]
    os.close(terminal)
    os.close(theirs)


def test_every_public_name_resolves():
    assert [getattr(oigsat, name).__name__ for name in oigsat.__all__] == oigsat.__all__
