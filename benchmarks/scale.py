"""The whole command, and its growth."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import oigsat
from benchmarks import peers
from benchmarks.harness import Row, agree, peak_memory, seconds, timed, times, versus
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting

MILLION = "random:21,2,1000000,0"
# The second of each pair has about ten times the incidences of the first.
GROWTH = (
    ("ball:22,7", "ball:25,8"),
    ("cube:19", "cube:22"),
    ("random:20,2,524288,0", "random:23,2,4194304,0"),
    ("random:12,3,265720,0", "random:14,3,2391484,0"),
    ("thresholds:19 --agnostic", "thresholds:22 --agnostic"),
)


def printed_by(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def memory_row(case, gigabytes, most):
    return Row(case, f"{gigabytes:.2f} GB", target=f"≤ {most} GB", met=gigabytes <= most)


def from_file(kind):
    with tempfile.TemporaryDirectory() as folder:
        rows = np.random.default_rng(0).permutation(oigsat.load(MILLION).columns.T)
        np.save(path := Path(folder, "rows.npy"), rows.astype(kind))
        command = "-m", "oigsat", "solve", path, "--json"
        ours, answer = timed(partial(printed_by, *command))
        theirs, alpha = timed(partial(printed_by, peers.__file__, path))
        agree(MILLION, json.loads(answer)["alpha"], alpha.strip())
        case = f"`solve` on 10⁶ shuffled rows of 21 points, `.npy` of {kind}"
        yield versus(f"{case}, against NumPy + OR-Tools", ours, theirs, 5)
        yield memory_row("its peak memory", peak_memory(*command)[0], 2)


def measure(case):
    """Incidences; seconds from the class to the checked answer; the whole command's memory."""
    family, *flags = case.split()
    hypotheses = oigsat.load(family)
    incidences = len(
        build_graph(hypotheses, range(len(hypotheses.points)), Setting(bool(flags))).members
    )
    took, result = timed(partial(oigsat.solve, hypotheses, agnostic=Setting(bool(flags))))
    agree(case, result.status, "optimal")
    return np.array([incidences, took, peak_memory("-m", "oigsat", "solve", *case.split())[0]])


def run() -> Iterator[Row]:
    for kind in ("uint8", "int64"):
        yield from from_file(kind)
    for small, large in GROWTH:
        before, after = measure(small), measure(large)
        size, time, memory = after / before
        # The targets are for a factor of ten, and scale with the factor at hand.
        yield Row(
            f"`{small}` to `{large}`: {times(size)} the incidences",
            f"{seconds(before[1])} to {seconds(after[1])}; {before[2]:.2f} to {after[2]:.2f} GB",
            ratio=f"{times(time)} time, {times(memory)} memory",
            target=f"≤ {times(1.5 * size)}, {times(size)}",
            met=time <= 1.5 * size and memory <= size,
        )
    yield memory_row("an agnostic graph of 2²² vertices", after[2], 4)
