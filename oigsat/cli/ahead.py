"""``compile``. Kernels learn their types from calls, so this asks small questions."""

import io
import multiprocessing
import pkgutil
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import oigsat
from oigsat.cli import run
from oigsat.engine.workers import usable_cores
from oigsat.errors import EngineError, InputError
from oigsat.support import compiler
from oigsat.support.jit import Kernel

# Between them they call every kernel, in each of the forms that it has. The longest come first.
QUESTIONS = (
    *(f"hall random:12,{k},400,1 -n 3 --exhaustive --certificate c.json" for k in (2, 3)),
    "hall random:4,999,999,1 -n 3 --exhaustive --certificate c.json",
    "hall random:24,3,100,1 -n 6",
    "hall random:12,3,20,1 -n 6 --agnostic",
    "hall random:8,2,6,1 -n 5 --agnostic --certificate c.json",
    "hall random:3,999,999,1 -n 1 --agnostic --exhaustive",
    "check cube:4 --alpha 1 --proof p.drat",
    "export hexagon --acyclic --alpha 1 -o f.cnf; verify f.cnf --proof rat",
    "solve random:16,2,32000,0",
    "solve random:14,2,8000,1",
    "solve random:14,2,8000,1 --fractional",
    "solve random:10,3,20000,0 --fractional --list-size 2",
    *(f"solve {ball} --fractional" for ball in ("ball:6,2", "ball:16,4")),
    "solve cube:3,3 --acyclic",
    "entropy random:8,3,2000,1 --fractional",
    "entropy random:10,2,500,1",
    "synthesize random:7,2,20,1 -n 4 --learner local",
    "synthesize random:8,2,20,2 -n 4 --learner weighted-local",
    "synthesize random:4,2,6,6 -n 3 --learner local --explain",
    "synthesize random:4,2,6,6 -n 3 --learner weighted-global --explain",
    "synthesize random:3,2,5,723 -n 2 --learner weighted-global --certificate c.json",
    "risk thresholds:3 -m 2 --marginal uniform --learner worst-erm",
    *(f"info {table}" for table in ("random:4,3,20,1", "random:3,300,2000,1")),
)
# A binary proof for the hexagon: -99 -1, then 99, which is no propagation, then the empty clause.
RAT = b"a\xc7\x01\x03\0a\xc6\x01\0a\0"


def kernels() -> set[Kernel[..., Any]]:
    names = (each.name for each in pkgutil.walk_packages(oigsat.__path__, "oigsat."))
    things = (thing for name in names for thing in vars(import_module(name)).values())
    return {thing for thing in things if isinstance(thing, Kernel)}


def _ask(question: str, folder: str) -> str:
    """What went wrong, if anything did."""
    Kernel.interpreter_allowance = Kernel.patience = 0
    with chdir(tempfile.mkdtemp(dir=folder)), redirect_stderr(io.StringIO()) as said:
        Path("rat").write_bytes(RAT)
        with redirect_stdout(io.StringIO()):
            failed = any(run(command.split()) == 2 for command in question.split(";"))
    return said.getvalue() if failed or compiler.NOT_KEPT in said.getvalue() else ""


def compile_all() -> int:
    """Empty the cache and fill it; returns the number of kernels in it."""
    if compiler.is_switched_off():
        raise InputError("NUMBA_DISABLE_JIT is set, so there is nothing to compile")
    compiled = [kernel.compiled for kernel in kernels()]
    if not all(each.folder for each in compiled):
        raise EngineError("nothing was compiled")
    for each in compiled:
        with each.locked():
            for path in each.files(outdated_too=True):
                path.unlink()
    pool = multiprocessing.get_context("spawn").Pool(min(usable_cores(), len(QUESTIONS)))
    with tempfile.TemporaryDirectory() as folder, pool:
        for complaint in filter(None, pool.starmap(_ask, [(q, folder) for q in QUESTIONS], 1)):
            raise EngineError(complaint.splitlines()[-1].split(": ", 2)[-1])
    return sum(bool(each.files()) for each in compiled)
