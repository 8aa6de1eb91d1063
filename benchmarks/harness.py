"""Timing, memory, and the check that both sides agree."""

import math
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from oigsat.support.jit import Kernel

Answer = TypeVar("Answer")
Clock = Callable[[], float]


def timed(
    call: Callable[[], Answer], repeats: int = 3, clock: Clock = time.perf_counter
) -> tuple[float, Answer]:
    """The least time of a few runs, and the answer. Over five seconds, two runs are enough."""
    best = math.inf
    for repeat in range(repeats):
        start = clock()
        answer = call()
        best = min(best, clock() - start)
        if best > 5 and repeat:
            break
    return best, answer


def capped(
    call: Callable[[], Answer], cap: float, repeats: int = 1, clock: Clock = time.perf_counter
) -> tuple[float, Answer | None]:
    """``timed`` in a process of its own, which is killed if the first run passes the cap.

    The time is then the cap, and there is no answer. The peers cannot be interrupted otherwise.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def report() -> None:
        for _ in range(repeats):
            sender.send(timed(call, 1, clock))

    child = context.Process(target=report)
    child.start()
    sender.close()
    runs = []
    try:
        while len(runs) < repeats and receiver.poll(cap):
            runs.append(receiver.recv())
            if runs[-1][0] > 5:
                break
    finally:
        child.kill()
        child.join()
    return min(runs, key=lambda run: run[0], default=(cap, None))


def agree(case: str, ours: object, peer: object) -> None:
    if ours != peer:
        raise SystemExit(f"{case}: we say {ours}, the peer says {peer}")


_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def peak_memory(*python_arguments: object) -> tuple[float, str]:
    """The peak resident memory of a Python command in GB, and what it printed."""
    # Through a small parent, because a child's peak starts at that of the process that forked it.
    *printed, peak = printed_by("-c", _MEASURE, sys.executable, *python_arguments).splitlines()
    return int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9, "\n".join(printed)


def printed_by(*python_arguments: object, **environment: str) -> str:
    command, environment = [sys.executable, *map(str, python_arguments)], os.environ | environment
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment
    ).stdout


def _send_tables(suite: str, sender) -> None:
    # So that no case is interpreted for being small, or the first.
    Kernel.interpreter_allowance = Kernel.patience = 0
    sender.send([table.markdown() for table in import_module(f"benchmarks.{suite}").run()])


def tables(suite: str) -> list[str]:
    """In a new process, so that no suite inherits another's memory or running solver."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send_tables, args=(suite, sender))
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        raise SystemExit(f"the suite {suite} failed") from None
    finally:
        child.join()
