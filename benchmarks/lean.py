"""The Lean checker against the Python checker."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import oigsat
from benchmarks.harness import agree, timed
from benchmarks.report import Speedup, Table, seconds
from benchmarks.tables import categories, further_tables, symptoms

ROOT = Path(__file__).parents[1]
LEAN = [ROOT / "lean/.lake/build/bin/oigsat-check"]
PYTHON = [sys.executable, "-I", "-S", ROOT / "oigsat/checker.py"]
REAL = {
    "soybean.csv": (12, {}),
    "chess.csv": (12, {}),
    "spect.csv": (6, {"fractional": True}),
    "votes.csv": (12, {"agnostic": True}),
}


def _claims(command: list, path: Path) -> list[str]:
    done = subprocess.run([*command, path], check=True, capture_output=True, text=True)
    return [line.split(";")[0] for line in done.stdout.splitlines()]


def run() -> Iterator[Table]:
    subprocess.run(["lake", "build", "--quiet"], cwd=ROOT / "lean", check=True)
    table = Table("Table", "Question", "Size", "Python", "Lean", "Ratio", "On one core")
    cases = [(path.name, path, *REAL[path.name]) for path in further_tables() if path.name in REAL]
    cases += [("categories", categories(), 8, {}), ("symptoms", symptoms(), 8, {"acyclic": True})]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "certificate.json"
        for name, source, n, options in cases:
            oigsat.hall(source, n, certificate=path, **options)
            theirs, expected = timed(partial(_claims, PYTHON, path), 5)
            ours, claims = timed(partial(_claims, LEAN, path), 5)
            alone, _ = timed(partial(_claims, ["taskset", "1", *LEAN], path), 5)
            agree(name, claims, expected)
            question, size = (
                ", ".join((f"n = {n}", *options)),
                f"{path.stat().st_size / 1e6:.2g} MB",
            )
            times = seconds(theirs), seconds(ours), Speedup(theirs / ours), Speedup(theirs / alone)
            table.add(name, question, size, *times)
    yield table
