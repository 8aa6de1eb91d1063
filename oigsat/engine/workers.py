"""Threads, or a Dask cluster, behind one interface."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from threading import Event
from typing import Any

from oigsat.errors import EngineError, InputError, OigsatError
from oigsat.support.deadline import POLL, Deadline, OutOfTime

_SECONDS_BETWEEN_COUNTS = 1.0
_log = logging.getLogger("oigsat")


class Workers:
    """A pool of threads. What is submitted gets a deadline, which ``close`` calls off."""

    def __init__(self, threads: int, deadline: Deadline) -> None:
        self._pool, self._threads, self._closed = ThreadPoolExecutor(threads), threads, Event()
        self._deadline = Deadline(deadline.at, self._closed)

    def count(self) -> int:
        return self._threads

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._pool.submit(function, *arguments, self._deadline)

    def outcome(self, future: Any) -> Any:
        """None if it takes a while yet."""
        try:
            return future.result(timeout=POLL)
        except TimeoutError:
            return None

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)


class _Cluster(Workers):
    """Its clocks are not ours, so its slices have no deadline."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._fetches: dict[Any, Any] = {}
        self._threads, self._census, self._census_due = 1, Future[Any](), 0.0
        self._census.set_result({})

    def _in_background(self, request: Any) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(request, self._client.loop.asyncio_loop)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OigsatError, MemoryError):
            raise
        except (Exception, CancelledError) as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise EngineError(f"a worker failed: {error!r}") from error
            _log.warning("the Dask scheduler was lost; these are the bounds so far")
            raise OutOfTime from None

    def count(self) -> int:
        """The latest answer of the scheduler, since a dead one must not block the call."""
        with self._connected():
            if self._census.done() and time.monotonic() >= self._census_due:
                self._census = self._in_background(self._client.nthreads(asynchronous=True))
                self._census_due = time.monotonic() + _SECONDS_BETWEEN_COUNTS
            if by_worker := super().outcome(self._census):
                self._threads = sum(by_worker.values())
        return self._threads

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._connected():
            # As one object, so that Dask does not take the arguments apart in search of tasks.
            return self._client.submit(partial(function, *arguments), pure=False)

    def outcome(self, future: Any) -> Any:
        with self._connected():
            # A time-out of Dask's own would cancel the transfer, so a slow one would never end.
            if future.key not in self._fetches:
                fetch = self._client.gather(future, asynchronous=True)
                self._fetches = {future.key: self._in_background(fetch)}
            return super().outcome(self._fetches[future.key])


@contextmanager
def start_workers(
    threads: int | None, scheduler: str | None, client: Any, deadline: Deadline
) -> Iterator[Workers]:
    if sum(option is not None for option in (threads, scheduler, client)) > 1:
        raise InputError("--threads, --scheduler and a client clash; give one of them")
    if threads is not None and not 1 <= threads <= 4096:
        raise InputError(f"--threads must be from 1 to 4096, not {threads}")
    if scheduler is not None:
        connected = _connect(scheduler)
        try:
            yield _Cluster(connected)
        finally:
            # Dask asserts a status that its own thread may be changing at that moment.
            with suppress(OSError, AssertionError):
                connected.close(timeout=1)
    elif client is not None:
        yield _Cluster(client)
    else:
        with closing(Workers(threads or usable_cores(), deadline)) as workers:
            yield workers


def usable_cores() -> int:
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
