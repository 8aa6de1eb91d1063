"""Solving a model with the CBC that comes with PuLP, or else a ``cbc`` on the path.

CBC gets the same MPS that ``export`` writes, as PuLP's writer is far slower (docs/benchmarks.md).
PuLP's own ``solve`` cannot be stopped, leaks files when it fails, and keeps eight digits.
"""

import math
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from oigsat.errors import EngineError
from oigsat.model import linear
from oigsat.model.constraints import Model
from oigsat.model.evaluate import violation
from oigsat.model.formats import mps
from oigsat.solvers.outputs import read_cbc
from oigsat.solvers.process import run_to_end, workspace
from oigsat.support.arrays import Floats, Ints
from oigsat.support.deadline import Deadline, OutOfTime

# No count of literals reaches this, so as a ceiling on α it never binds.
_NO_CEILING = 2**31


@dataclass(frozen=True)
class Minimum:
    """The best solution found. If ``proved`` it is optimal, or, if None, there is none."""

    values: Ints | None
    proved: bool


@cache
def _cbc_path() -> str:
    from pulp import COIN_CMD, PULP_CBC_CMD

    # conda-forge's PuLP comes without a CBC, and has None for its path.
    names = filter(None, (PULP_CBC_CMD.pulp_cbc_path, "cbc"))
    # PuLP only looks at the file's mode, and its CBC for the Mac is for Intel processors.
    for path in filter(None, map(COIN_CMD.executable, names)):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([path, "-quit"], input=b"", capture_output=True, check=True)
            return str(Path(path).absolute())
    raise EngineError(
        "PuLP has no CBC that runs on this machine, and no cbc on the path does; install one "
        "(Homebrew: cbc, Debian: coinor-cbc, conda-forge: coin-or-cbc), or use another --engine"
    )


def _run(
    program: linear.Program, deadline: Deadline, *, incumbent: bool = False
) -> tuple[Floats | None, bool]:
    """The columns (index 0 is unused) if CBC found any, and whether it finished."""
    with workspace("question.mps", mps(program), deadline) as question:
        # CBC runs in this folder and gets bare names, as it cannot take a path with a space.
        command = [_cbc_path(), question.name, "-log", "0"]
        kill_at = deadline
        if incumbent and deadline.remaining is not None:
            command += ["-timeMode", "elapsed", "-sec", f"{deadline.remaining + 0.001:.3f}"]
            # It needs a moment to write its incumbent.
            kill_at = deadline.with_grace()
        command += ["-solve", "-solution", "status", "-saveSolution", "doubles"]
        _, ending = run_to_end(command, question.with_name("printed"), kill_at)
        # CBC can call a feasible problem infeasible when its limit falls in preprocessing.
        in_time = not (incumbent and deadline.expired)
        try:
            with question.with_name("status").open("rb") as stream:
                said = read_cbc([stream.readline().strip()])
            if said is None or said.status != "satisfiable":
                return None, in_time and said is not None and said.status == "unsatisfiable"
            # Two 32-bit counts and the objective; rows and their duals; columns and theirs.
            doubles = np.fromfile(question.with_name("doubles"), np.float64)
        except OSError:
            raise EngineError(f"CBC gave no answer ({ending})") from None
    columns = program.column_count
    if len(doubles) != 2 * (1 + program.row_count + columns):
        raise EngineError(f"CBC's solution has the wrong length ({ending})")
    return doubles[-2 * columns - 1 : -columns], in_time and said.optimal


def _rounded(columns: Floats, model: Model) -> Ints:
    values = (columns[: model.variable_count + 1] > 0.5).astype(np.int8)
    values[0] = 0
    return values


def decide(model: Model, alpha: int, deadline: Deadline) -> Ints | None:
    """The value of each variable in a solution at α (index 0 is unused), or None."""
    columns, finished = _run(linear.lower(model, alpha, deadline), deadline)
    if not finished:
        raise EngineError("CBC stopped without an answer")
    if columns is None:
        return None
    values = _rounded(columns, model)
    if reason := violation(model, values, alpha):
        raise EngineError(f"CBC's assignment is wrong: {reason}")
    return values


def minimize(model: Model, ceiling: int, deadline: Deadline) -> Minimum:
    """A solution with the least α from 0 to ``ceiling``; at the deadline, the best so far."""
    try:
        program = linear.lower(model, min(ceiling, _NO_CEILING), deadline, minimize=True)
        columns, proved = _run(program, deadline, incumbent=True)
    except OutOfTime:
        return Minimum(None, False)
    if columns is None:
        return Minimum(None, proved)
    values = _rounded(columns, model)
    reason = violation(model, values, math.floor(columns[-1] + 0.5) if proved else ceiling)
    if reason and proved:
        raise EngineError(f"CBC's assignment is wrong: {reason}")
    # A search that was cut short can leave junk.
    return Minimum(None if reason else values, proved)
