"""What ``hall`` costs beyond the plain search: certificates, other settings, geometric classes."""

import json
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import comb
from pathlib import Path

import numpy as np

import oigsat
from benchmarks import peers
from benchmarks.harness import agree, printed_by, timed
from benchmarks.report import Cost, Table, seconds
from benchmarks.tables import categories, further_tables, symptoms
from oigsat import checker

CERTIFIED = (
    ("symptoms", "-n 30"),
    ("categories", "-n 8"),
    # Only if ``TABLES`` has them.
    ("soybean", "-n 12"),
    ("chess", "-n 12"),
    ("chess", "-n 8 --fractional"),
    ("spect", "-n 6 --fractional"),
)
LARGE = (("audiology", "-n 8 --fractional"),)
SWEPT = (
    ("random:24,4,600,1", 5, {}),
    ("random:16,4,300,1", 4, {"acyclic": True}),
    ("random:14,4,100,1", 4, {"agnostic": True}),
)
SETTINGS = {"list_size": 2}, {"undefined": "3"}


def certificates(folder: Path, questions, repeats: int) -> Table:
    columns = "Table", "Question", "Search", "With a certificate", "Cost", "Lone checker", "Size"
    table, path = Table(*columns), folder / "certificate.json"
    sources = {each.stem: each for each in further_tables()}
    for make in symptoms, categories:
        sources[make.__name__] = folder / f"{make.__name__}.npy"
        np.save(sources[make.__name__], make())
    for name, flags in (each for each in questions if each[0] in sources):
        hall = partial(printed_by, "-m", "oigsat", "hall", sources[name], *flags.split(), "--json")
        search, printed = timed(hall, repeats)
        whole, _ = timed(partial(hall, "--certificate", path), repeats)
        check, verdict = timed(partial(printed_by, "-I", "-S", checker.__file__, path), 1)
        agree(name, f"exactly {json.loads(printed)['results'][0]['alpha']};" in verdict, True)
        figures = seconds(search), seconds(whole), Cost(whole / search), seconds(check)
        table.add(name, f"`{flags}`", *figures, f"{path.stat().st_size / 1e6:.2g} MB")
    return table


def sweeps() -> Table:
    table = Table("Class", "Question", "Plain, `--exhaustive`", "`--list-size 2`", "`--undefined`")
    for family, n, options in SWEPT:
        asked = {"fractional": "acyclic" not in options, "distinct": True, **options}
        hall = partial(oigsat.hall, oigsat.load(family), n, threads=1, **asked)
        plain, _ = timed(partial(hall, exhaustive=True))
        costs = []
        for setting in SETTINGS:
            took, found = timed(partial(hall, **setting))
            every = hall(exhaustive=True, **setting)
            agree(family, found.results[0].alpha, every.results[0].alpha)
            costs.append(Cost(took / plain))
        table.add(f"`{family}`", ", ".join((f"n = {n}", *options)), seconds(plain), *costs)
    return table


def halfplanes(folder: Path) -> Table:
    table = Table("Points", "`traces`", "`hall`, with its certificate", "The loop, at n = 4 only")
    points, made, path = (folder / name for name in ("points.npy", "class.csv", "curve.json"))
    for count in 20, 50:
        np.save(points, np.random.default_rng(0).integers(10**9, size=(count, 2)))
        run = partial(printed_by, "-m", "oigsat")
        tracing, _ = timed(partial(run, "traces", "halfspaces", points, "-o", made))
        flags = "-n", f"2..{count}", "--fractional", "--certificate", path, "--json"
        whole, printed = timed(partial(run, "hall", made, *flags), 2)
        found = [Fraction(row["alpha"]) for row in json.loads(printed)["results"]]
        exact = [Fraction(2 * n * (n - 1), n * n - n + 2) for n in range(2, count + 1)]
        agree(f"{count} points", found, exact)
        agree(f"{count} points", str(oigsat.verify(path)).count("exactly"), count - 1)
        rows, rng = oigsat.load(made).columns.T.astype(np.int64), np.random.default_rng(0)
        samples = [rng.choice(count, 4, replace=False) for _ in range(1000)]
        loop, _ = timed(partial(peers.sweep, rows, samples, fractional=True), 1)
        scaled = loop / len(samples) * comb(count, 4)
        table.add(count, seconds(tracing), seconds(whole), f"{seconds(scaled)}, scaled")
    return table


def run() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield certificates(folder, CERTIFIED, 3)
        yield certificates(folder, LARGE, 1)
        yield from (sweeps(), halfplanes(folder))
