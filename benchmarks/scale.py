"""The whole command, and its growth."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import oigsat
from benchmarks import peers
from benchmarks.harness import agree, peak_memory, printed_by, timed
from benchmarks.report import Speedup, Table, seconds, times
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


def from_files() -> Table:
    table = Table("Cells", "oigsat", "Memory", "The script", "Ratio", summarized=False)
    rows = np.random.default_rng(0).permutation(oigsat.load(MILLION).columns.T)
    for kind in ("uint8", "int64"):
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "rows.npy"), rows.astype(kind))
            command = "-m", "oigsat", "solve", path, "--json"
            ours, answer = timed(partial(printed_by, *command))
            theirs, alpha = timed(partial(printed_by, peers.__file__, path), 1)
            memory = f"{peak_memory(*command)[0]:.2f} GB"
        agree(MILLION, json.loads(answer)["alpha"], alpha.strip())
        table.add(f"`{kind}`", seconds(ours), memory, seconds(theirs), Speedup(theirs / ours))
    return table


def measure(case):
    """Incidences; seconds from the class to the checked answer; the whole command's memory."""
    family, *flags = case.split()
    hypotheses, setting = oigsat.load(family), Setting(bool(flags))
    incidences = len(build_graph(hypotheses, range(len(hypotheses.points)), setting).members)
    took, result = timed(partial(oigsat.solve, hypotheses, agnostic=setting.agnostic), 5)
    agree(case, result.status, "optimal")
    return np.array([incidences, took, peak_memory("-m", "oigsat", "solve", *case.split())[0]])


def growth() -> Table:
    table = Table("From", "To", "Incidences", "Time", "Memory")
    for small, large in GROWTH:
        before, after = measure(small), measure(large)
        size, time, memory = map(times, after / before)
        figures = f"{seconds(after[1])}, {time}", f"{after[2]:.2f} GB, {memory}"
        table.add(f"`{small}`", f"`{large}`", size, *figures)
    return table


def run() -> Iterator[Table]:
    yield from (from_files(), growth())
