"""The child processes that run PySAT, which are kept from one question to the next.

All the solvers that a thread has open run in one child. When the last one closes, the child is
idle, and any thread may take it. An exception in mid-conversation ends the child.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from oigsat.errors import EngineError
from oigsat.solvers.process import Child
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline

# A process does not give back what a solver frees. So a child is not kept after a formula of this
# many literals or a search of this many seconds, beside which a new start costs little.
_MOST_LITERALS, _MOST_SECONDS = 1_000_000, 5.0


def _command() -> list[str]:
    """Without ``site``, whose hooks can take as long as all the rest of the start."""
    specs = map(find_spec, ("pysat", "pysolvers", "pycryptosat"))
    folders = [
        Path(spec.origin).absolute().parents[spec.submodule_search_locations is not None]
        for spec in specs
        if spec and spec.origin
    ]
    script = Path(__file__).with_name("pysat_worker.py")
    return [sys.executable, "-P", "-S", *map(str, (script, *folders))]


class _Worker(Child):
    def __init__(self) -> None:
        # In the root, so that an idle child keeps no folder in use.
        super().__init__(_command(), subprocess.PIPE, subprocess.PIPE, Path(os.sep))
        self.solvers: set[int] = set()
        self.worn = False

    def tell(self, *request: object, flush: bool = False) -> None:
        assert self.process.stdin is not None
        pickle.dump(request, self.process.stdin)
        if flush:
            self.process.stdin.flush()


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.busy: dict[threading.Thread, _Worker] = {}
        self.idle: list[_Worker] = []

    def take(self, thread: threading.Thread, number: int) -> _Worker:
        with self.lock:
            worker = self.busy.pop(thread, None)
            while not (worker and worker.alive):
                if worker:
                    worker.close()
                worker = self.idle.pop() if self.idle else _Worker()
            self.busy[thread] = worker
            worker.solvers.add(number)
            return worker

    def give_back(self, thread: threading.Thread, number: int, worker: _Worker) -> None:
        with self.lock:
            worker.solvers.discard(number)
            if worker.solvers or self.busy.get(thread) is not worker:
                return
            del self.busy[thread]
            try:
                if worker.alive and not worker.worn and len(self.idle) < (os.cpu_count() or 1):
                    with suppress(BrokenPipeError):
                        worker.tell("keep", set(), flush=True)
                        self.idle.append(worker)
            finally:
                if worker not in self.idle:
                    worker.close()

    def close_idle(self) -> None:
        with self.lock:
            while self.idle:
                self.idle.pop().close()


_pool, _numbers = _Pool(), count()
close_idle = atexit.register(_pool.close_idle)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.reset)


class PooledSolver:
    """A new solver in this thread's child. Talk to it inside ``until``, and ``close`` it."""

    def __init__(self, name: str, with_proof: bool, options: Mapping[str, object]) -> None:
        self._name, self._number, self._thread = name, next(_numbers), threading.current_thread()
        self._opening: tuple[object, ...] = (name, with_proof, options, tempfile.gettempdir())
        self._literals, self._seconds = 0, 0.0
        self._worker = _pool.take(self._thread, self._number)

    @property
    def usable(self) -> bool:
        return self._thread is threading.current_thread() and self._worker.alive

    @contextmanager
    def until(self, deadline: Deadline) -> Iterator[None]:
        worker, began = self._worker, time.monotonic()
        try:
            with worker.until(deadline):
                try:
                    if self._opening:
                        worker.tell("keep", worker.solvers.copy())
                        worker.tell("start", self._number, *self._opening)
                        self._opening = ()
                    yield
                except (BrokenPipeError, EOFError, pickle.UnpicklingError):
                    reason = f"the solver {self._name} failed ({worker.ending()})"
                    raise EngineError(reason) from None
        except BaseException:
            worker.close()
            raise
        self._seconds += time.monotonic() - began
        worker.worn |= self._literals > _MOST_LITERALS or self._seconds > _MOST_SECONDS

    def add(self, clauses: Ints) -> None:
        self._literals += clauses.size
        self._worker.tell("add", self._number, clauses.shape[1], clauses.tobytes())

    def ask(self, verb: str, *details: object) -> Any:
        self._worker.tell(verb, self._number, *details, flush=True)
        assert self._worker.process.stdout is not None
        return pickle.load(self._worker.process.stdout)

    def close(self) -> None:
        _pool.give_back(self._thread, self._number, self._worker)
