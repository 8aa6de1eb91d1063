"""Spread a stage over threads or a Dask cluster, and hand the results back in rank order.

A slice starts from the best value among *earlier* samples only, and results are taken in order.
So the first sample that attains the maximum is the one reported, however many workers there are.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oigsat.errors import EngineError, InputError, OigsatError
from oigsat.questions.hall.scan import Scanned, Sweep, scan
from oigsat.questions.hall.stages import Stage
from oigsat.support.deadline import Deadline

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Any]
    count: Callable[[], int]
    # Long enough to outweigh the cost of a task, short enough to stop and checkpoint promptly.
    slice_seconds: float


@contextmanager
def start_workers(threads: int | None, scheduler: str | None, client: Any) -> Iterator[Workers]:
    if sum(option is not None for option in (threads, scheduler, client)) > 1:
        raise InputError("--threads, --scheduler and a client clash; give one of them")
    if scheduler is not None:
        with _connect(scheduler) as connected:
            yield _cluster(connected)
    elif client is not None:
        yield _cluster(client)
    else:
        if threads is not None and not 1 <= threads <= 4096:
            raise InputError(f"--threads must be from 1 to 4096, not {threads}")
        count = threads or _usable_cores()
        pool = ThreadPoolExecutor(count)
        try:
            yield Workers(pool.submit, lambda: count, 0.1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _usable_cores() -> int:
    # A batch system may grant fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _cluster(client: Any) -> Workers:
    def submit(*call: Any) -> Any:
        # Through a closure, so that Dask does not take the arguments apart in search of tasks.
        return client.submit(lambda: call[0](*call[1:]), pure=False)

    return Workers(submit, lambda: max(sum(client.nthreads().values()), 1), 1.0)


@dataclass
class _Range:
    start: int
    end: int
    future: Any = None


def scan_in_order(
    workers: Workers,
    sweep: Sweep,
    stage: Stage,
    start: int,
    stride: int,
    goal: Callable[[], tuple[Fraction, Fraction]],
    deadline: Deadline,
) -> Generator[Scanned, None, None]:
    """Scans that cover the ranks from ``start`` on. ``goal()`` gives ``best`` and ``enough``."""
    ranges = deque([_Range(start, stage.ranks)])
    try:
        while ranges:
            deadline.check()
            width = 2 * workers.count()
            running, index = 0, 0
            while index < min(len(ranges), 8 * width) and running < width:
                piece = ranges[index]
                if piece.future is None:
                    if piece.start + stride < piece.end:
                        ranges.insert(index + 1, _Range(piece.start + stride, piece.end))
                        piece.end = piece.start + stride
                    ranks, seconds = (piece.start, piece.end), 3 * workers.slice_seconds
                    piece.future = workers.submit(scan, sweep, stage, ranks, *goal(), seconds)
                running, index = running + (not piece.future.done()), index + 1
            head = ranges[0]
            if (scanned := _outcome(head.future)) is None:
                continue
            pace = min(workers.slice_seconds / max(scanned.seconds, 1e-6), 8.0)
            stride = max((scanned.cursor - head.start) * round(pace * 64) // 64, 1)
            head.start, head.future = scanned.cursor, None
            if head.start == head.end:
                ranges.popleft()
            yield scanned
    finally:
        for piece in ranges:
            if piece.future is not None:
                piece.future.cancel()


def _outcome(future: Any) -> Scanned | None:
    try:
        scanned: Scanned = future.result(timeout=_POLL_SECONDS)
    except TimeoutError:
        return None
    except (OigsatError, MemoryError):
        raise
    except Exception as error:
        raise EngineError(f"a worker failed: {error!r}") from error
    return scanned
