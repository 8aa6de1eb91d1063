"""Restricted learners, against the plain CNF and a plain CP-SAT model."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import oigsat
from benchmarks import plain_learner
from benchmarks.harness import agree, capped, timed
from benchmarks.plain_cnf import Rows, least_alpha
from benchmarks.report import Cost, Speedup, Table, seconds
from oigsat import checker
from oigsat.problem.kinds import KINDS
from oigsat.questions.synthesis.board import Board
from oigsat.solvers.proofs import Prover

CAP, MIDDLE_CAP, SHORT_CAP = 60, 15, 8
SEPARATIONS = Path(__file__).parents[1] / "instances/separations"
# A class, a kind and n. The peer needs over a second for each.
HARD = (
    ("random:10,2,40,1", "proper", 4),
    ("random:9,3,50,1", "proper", 4),
    ("cantor:10", "proper", 4),
    ("random:11,2,60,1", "erm", 6),
    ("random:12,2,40,1", "erm", 6),
    ("random:12,2,60,1", "erm", 5),
    ("random:11,3,100,1", "erm", 5),
    ("random:13,2,40,1", "global", 7),
    ("random:8,2,20,2", "local", 4),
    ("random:8,2,30,1", "local", 4),
    ("random:9,2,25,1", "local", 4),
    ("random:10,2,20,1", "local", 5),
    ("ball:10,2", "local", 4),
)
WEIGHTED = (
    ("random:6,2,12,1", "weighted-global", 3),
    ("random:6,3,16,1", "weighted-global", 3),
    ("random:7,2,14,1", "weighted-global", 4),
    ("cantor:6", "weighted-global", 3),
    ("random:6,2,12,1", "weighted-local", 3),
    ("random:7,3,12,1", "weighted-local", 4),
    ("random:7,3,9,1", "weighted-local", 3),
    ("random:8,2,12,1", "weighted-local", 2),
)
SETTINGS = {
    "agnostic": {"agnostic": True},
    "lists of 2": {"list_size": 2},
    "partial": {"undefined": "2"},
    "absolute loss": {"loss": "absolute"},
}
# The peer needs over a second for each.
IN_SETTINGS = (
    ("random:8,2,16,1", "agnostic", "proper", 4),
    ("random:10,2,24,1", "agnostic", "erm", 5),
    ("random:8,2,16,1", "agnostic", "local", 5),
    ("random:6,2,10,1", "agnostic", "weighted-global", 3),
    ("random:8,2,12,1", "agnostic", "weighted-local", 3),
    ("random:7,4,100,1", "lists of 2", "erm", 4),
    ("random:6,4,40,1", "lists of 2", "proper", 3),
    ("random:6,4,40,1", "lists of 2", "local", 3),
    ("random:10,3,150,1", "partial", "erm", 5),
    ("random:8,3,60,1", "partial", "global", 4),
    ("random:9,3,80,1", "partial", "local", 4),
    ("random:7,4,40,1", "absolute loss", "proper", 3),
    ("random:9,3,50,1", "absolute loss", "erm", 4),
    ("random:7,3,30,1", "absolute loss", "local", 3),
)
# Small ones, on which witnesses and local search leave a gap.
NEED_SAT = (
    ("acyclic-below-local.csv", "local", 2),
    ("optimal-below-proper.csv", "proper", 2),
    ("random:8,2,14,3", "global", 4),
    ("random:10,2,24,1", "global", 6),
    ("random:7,2,20,23", "erm", 4),
    ("random:8,3,40,4", "erm", 4),
    ("random:8,2,24,16", "erm", 4),
    ("random:7,2,20,1", "local", 4),
)
# The rows and seeds of random classes on 8 points, at n = 4.
TWELVE = ((20, 2), (21, 1), (22, 3), (23, 4), (24, 5), (25, 6))
TWELVE += ((25, 12), (26, 7), (27, 8), (28, 9), (29, 10), (30, 11))
SPLIT = ("random:8,2,21,1", "random:8,2,25,6", "random:8,2,30,11")
CANTOR_SIZES = (2, 3, 4)
LARGEST = (10, 12, 14)

_NEW_PROCESS = """
import sys, time
{imports}
for _ in range(6):
    began = time.perf_counter()
    assert {call} == 2
    print(time.perf_counter() - began)
"""


def rows_of(source: str) -> Rows:
    hypotheses = oigsat.load(SEPARATIONS / source if source.endswith(".csv") else source)
    return list(map(hypotheses.row, range(len(hypotheses))))


def _compared(
    case: str, rows: Rows, n: int, kind: str, alpha: object, cap: float = SHORT_CAP
) -> tuple[float, float, bool]:
    """Our time, the peer's, and whether it was stopped. Quick ones take turns for a second."""
    plain = plain_learner.least_alpha if KINDS[kind].soft else least_alpha
    sides = (partial(oigsat.synthesize, rows, n, kind), partial(plain, rows, n, kind))
    peer, theirs = capped(sides[1], cap, 3)
    if theirs is not None:
        agree(case, alpha, theirs)
    # The fork for the peer slows the next run here, which faults on every page that it writes.
    ours = timed(sides[0], 3)[0]
    for _ in range(min(30, int(1 / max(ours, peer)))):
        ours, peer = min(ours, timed(sides[0], 1)[0]), min(peer, timed(sides[1], 1)[0])
    return ours, peer, theirs is None


def _cells(ours: float, peer: float, stopped: bool) -> tuple[object, ...]:
    return (
        seconds(ours),
        f"≥ {seconds(peer)}" if stopped else seconds(peer),
        Speedup(peer / ours, stopped),
    )


def hard(questions: tuple[tuple[str, str, int], ...], peer: str) -> Table:
    table = Table("Class", "Kind", "n", "α", "“No” by", "“Yes” by", "oigsat", peer, "Ratio")
    for source, kind, n in questions:
        rows = rows_of(source)
        (row,) = oigsat.synthesize(rows, n, kind).rows
        times = _cells(*_compared(f"{source}, {kind}", rows, n, kind, row.alpha, CAP))
        table.add(f"`{source}`", f"`{kind}`", n, row.alpha, row.lower_from, row.upper_from, *times)
    return table


def settings() -> Table:
    table = Table(
        "Class", "Setting", "Kind", "n", "α", "“No” by", "oigsat", "Plain CP-SAT", "Ratio"
    )
    for source, setting, kind, n in IN_SETTINGS:
        rows, options = rows_of(source), SETTINGS[setting]
        ours, result = timed(partial(oigsat.synthesize, rows, n, kind, **options))
        plain = partial(plain_learner.least_alpha, rows, n, kind, **options)
        peer, theirs = capped(plain, MIDDLE_CAP)
        if theirs is not None:
            agree(f"{source}, {setting}, {kind}", result.alpha, theirs)
        found = result.alpha, result.rows[0].lower_from
        table.add(
            f"`{source}`", setting, f"`{kind}`", n, *found, *_cells(ours, peer, theirs is None)
        )
    return table


def by_sat() -> Table:
    table = Table("Class", "Kind", "n", "α", "SAT says", "oigsat", "Plain CNF", "Ratio")
    # This is enough work to have the kernels compiled.
    for source, kind, n in reversed(NEED_SAT):
        oigsat.synthesize(rows_of(source), n, kind)
    for source, kind, n in NEED_SAT:
        rows, case = rows_of(source), f"{source}, {kind}"
        with patch.object(Prover, "solve", autospec=True, side_effect=Prover.solve) as solver:
            result = oigsat.synthesize(rows, n, kind)
        (row,) = result.rows
        sources = {"no": row.lower_from, "yes": row.upper_from}
        said = [word for word, finder in sources.items() if finder == "sat"]
        if not (solver.called and said and row.status == "optimal"):
            raise SystemExit(f"{case}: it was not SAT that closed this")
        times = _cells(*_compared(case, rows, n, kind, row.alpha))
        table.add(f"`{source}`", f"`{kind}`", n, row.alpha, ", ".join(said), *times)
    return table


def _certified(*asked: Any, **options: Any) -> tuple[float, dict[str, Any], int]:
    """The time that goes into restating its proofs, the certificate, and its size."""
    restate, spent = Board.restate, []

    def restate_timed(board: Board) -> None:
        spent.append(timed(partial(restate, board), 1)[0])

    with TemporaryDirectory() as folder, patch.object(Board, "restate", restate_timed):
        oigsat.synthesize(*asked, certificate=(path := Path(folder, "c.json")), **options)
        return spent[0], json.loads(path.read_text()), path.stat().st_size


def refutations() -> Table:
    columns = "Search", "Evidence", "Refuting", "Cost", "Lone checker", "Size"
    table = Table("Class", "Setting", "Kind", "n", *columns)
    plain = [(source, "", kind, n) for source, kind, n in (*NEED_SAT, *HARD, *WEIGHTED)]
    # This is enough work to have the kernels compiled.
    for source, kind, n in (HARD[7], WEIGHTED[3]):
        _certified(rows_of(source), n, kind)
    for source, setting, kind, n in (*plain, *IN_SETTINGS):
        asked, options = (rows_of(source), n, kind), SETTINGS.get(setting, {})
        search, result = timed(partial(oigsat.synthesize, *asked, **options), 2)
        if result.rows[0].lower_from != "sat":
            continue
        refuting, certificate, size = _certified(*asked, **options)
        evidence = certificate["statements"][0]["lower"]["type"]
        cost = Cost(refuting / search) if evidence == "refutation" else ""
        check = ""
        if evidence != "proof":
            check = seconds(timed(partial(checker.check, certificate), 1)[0])
        cells = evidence.replace("proof", "DRAT"), seconds(refuting), cost, check
        row = f"`{source}`", setting, f"`{kind}`", n, seconds(search)
        table.add(*row, *cells, f"{size / 1000:,.0f} kB")
    return table


def first_and_later() -> Table:
    source, kind, n = NEED_SAT[0]
    asked = f"({rows_of(source)}, {n}, {kind!r})"
    table = Table("In a new Python process", "First question", "A later one")
    for name, imports, call in (
        ("oigsat", "from oigsat import synthesize", f"synthesize{asked}.alpha"),
        ("Plain CNF", "from benchmarks.plain_cnf import least_alpha", f"least_alpha{asked}"),
    ):
        command = [sys.executable, "-c", _NEW_PROCESS.format(imports=imports, call=call)]
        runs = [list(map(float, subprocess.check_output(command).split())) for _ in range(3)]
        first, *later = map(min, zip(*runs, strict=True))
        table.add(name, seconds(first), seconds(min(later)))
    return table


def without_sat() -> Table:
    table = Table("`cantor:8`, n = 2..4", "α", "oigsat, with no SAT call", "Plain CNF", "Ratio")
    rows = rows_of("cantor:8")
    for kind in (name for name, each in KINDS.items() if not each.soft):
        with patch.object(Prover, "solve", side_effect=SystemExit(f"{kind} needed SAT")):
            found = oigsat.synthesize(rows, CANTOR_SIZES, kind, size_based=True).rows
        runs = [_compared(f"cantor:8, {kind}", rows, row.n, kind, row.alpha) for row in found]
        ours, peer, stopped = map(sum, zip(*runs, strict=True))
        alphas = ", ".join(str(row.alpha) for row in found)
        table.add(f"`{kind}`", alphas, *_cells(ours, peer, stopped > 0))
    return table


def reach() -> Table:
    table = Table("All kinds, n = 2..D/2", "Hypotheses", "Values settled", "Time")
    for points in LARGEST:
        rows, sizes = rows_of(f"cantor:{points}"), f"2..{points // 2}"
        ours, result = timed(partial(oigsat.synthesize, rows, sizes, "all", time_limit=120), 1)
        settled = f"{sum(row.status == 'optimal' for row in result.rows)} of {len(result.rows)}"
        table.add(f"`cantor:{points}`", f"{len(rows):,}", settled, seconds(ours))
    return table


def weighted_reach() -> Table:
    kinds = "weighted-global", "weighted-local"
    table = Table("Class", *(f"`{kind}`" for kind in kinds), summarized=False)
    for source in (f"random:8,2,{rows},{seed}" for rows, seed in TWELVE):
        cells = []
        for kind in kinds:
            ours, result = timed(partial(oigsat.synthesize, source, 4, kind, time_limit=CAP), 1)
            (row,) = result.rows
            cells.append(f"{row.alpha} in {seconds(ours)}" if row.alpha else row.cell())
        table.add(f"`{source}`", *cells)
    return table


def cubes() -> Table:
    table = Table("Class", "One thread", "`--threads 2`", "Ratio")
    for source in SPLIT:
        asked = partial(oigsat.synthesize, source, 4, "weighted-global")
        (one, alone), (two, split) = timed(asked, 1), timed(partial(asked, threads=2), 1)
        agree(source, alone.alpha, split.alpha)
        table.add(f"`{source}`", seconds(one), seconds(two), Speedup(one / two))
    return table


def run() -> Iterator[Table]:
    yield from (hard(HARD, "Plain CNF"), hard(WEIGHTED, "Plain CP-SAT"), settings())
    yield from (by_sat(), first_and_later(), without_sat(), reach())
    yield from (weighted_reach(), cubes(), refutations())
