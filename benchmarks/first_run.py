"""A command with an empty cache of kernels, against numba's least cost."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import agree, printed_by, timed
from benchmarks.report import Cost, Table, seconds
from benchmarks.tables import categories, further_tables, symptoms

TRIVIAL = "import numba; numba.njit(lambda x: x + 1)(1)"


def run() -> Iterator[Table]:
    table = Table(
        "Command", "First run", "Later", "numba alone", "Cost of the first", summarized=False
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(several := Path(folder, "categories.npy"), categories(100, 17))
        np.save(two := Path(folder, "symptoms.npy"), symptoms())
        commands = [("hall", path, "-n", "1..8") for path in (several, two, *further_tables())]
        large = "random:20,2,521000,0"
        for command in (*commands, ("solve", large), ("solve", large, "--fractional")):
            runs = []
            for _ in range(2):
                cache = tempfile.mkdtemp(dir=folder)
                call = partial(printed_by, "-m", "oigsat", *command, NUMBA_CACHE_DIR=cache)
                runs.append((timed(partial(printed_by, "-c", TRIVIAL), 2)[0], *timed(call, 1)))
            least, first, answer = map(min, zip(*runs, strict=True))
            later, again = timed(call, 2)
            shown = " ".join(getattr(word, "stem", word) for word in command)
            agree(shown, answer, again)
            table.add(f"`{shown}`", *map(seconds, (first, later, least)), Cost(first / least))
    yield table
