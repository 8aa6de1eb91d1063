"""Timing and reporting. A suite is a module whose ``run()`` yields ``Row`` objects."""

import math
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

Answer = TypeVar("Answer")
Clock = Callable[[], float]


@dataclass(frozen=True)
class Row:
    """One line of the report. ``met`` is None where the line has no target of its own."""

    case: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        verdict = {None: "", True: ": met", False: ": **missed**"}[self.met]
        return (
            f"| {self.case} | {self.ours} | {self.peer} | {self.ratio} | {self.target}{verdict} |"
        )


def timed(
    call: Callable[[], Answer], repeats: int = 3, clock: Clock = time.perf_counter
) -> tuple[float, Answer]:
    """The least time of a few runs, and the answer. A run of over five seconds is the last."""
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


def seconds(duration: float) -> str:
    return f"{duration:.3g} s" if duration >= 1 else f"{duration * 1000:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×"


def versus(
    case: str, ours: float, peer: float, at_least: float | None = None, stopped: bool = False
) -> Row:
    """Two times in seconds, how many times faster ours must be, and whether the peer was capped."""
    more = "≥ " * stopped
    target = "" if at_least is None else f"≥ {at_least:g}×"
    met = None if at_least is None else peer / ours >= at_least
    return Row(case, seconds(ours), more + seconds(peer), more + times(peer / ours), target, met)


def mean_ratio(case: str, ratios: Iterable[float], at_least: float) -> Row:
    """The geometric mean of some speed ratios."""
    logs = [math.log(ratio) for ratio in ratios]
    mean = math.exp(sum(logs) / len(logs))
    return Row(f"**{case}**", "", "", times(mean), f"≥ {at_least:g}×", mean >= at_least)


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
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, python_arguments)]
    *printed, peak = subprocess.run(
        command, check=True, capture_output=True, text=True
    ).stdout.splitlines()
    return int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9, "\n".join(printed)
