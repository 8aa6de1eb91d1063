"""Child processes that end at the deadline, take their own children along, and die with us."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO

from oigsat.errors import EngineError
from oigsat.support import backstop
from oigsat.support.deadline import Deadline, OutOfTime

_PR_SET_PDEATHSIG = 1


@cache
def _die_with_parent() -> Callable[[], object] | None:
    """What a child calls so that even our SIGKILL does not orphan it. Only Linux offers that."""
    if sys.platform == "linux":
        return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(signal.SIGKILL))
    return None


class Child:
    """A program, run without a shell in a process group of its own."""

    def __init__(
        self, command: Sequence[str], stdin: int, stdout: int | IO[bytes], cwd: Path | None = None
    ) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=self._complaints,
                cwd=cwd,
                start_new_session=True,
                preexec_fn=_die_with_parent(),
            )
        except OSError as error:
            self._complaints.close()
            raise EngineError(f"cannot run {command[0]}: {error.strerror}") from None
        backstop.cleanups.add(self._kill)

    def _kill(self) -> None:
        if sys.platform == "win32":
            self.process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._kill()
        backstop.cleanups.discard(self._kill)
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self._complaints):
            if stream is not None:
                with suppress(BrokenPipeError):
                    stream.close()

    def ending(self) -> str:
        """Wait for the end, and say how it came: the status and the last line of complaint."""
        status = self.process.wait()
        how = f"exit status {status}" if status >= 0 else f"signal {-status}"
        self._complaints.seek(max(self._complaints.seek(0, os.SEEK_END) - 300, 0))
        last = self._complaints.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([how, *last])

    @contextmanager
    def until(self, deadline: Deadline) -> Iterator[None]:
        """Kill the child at the deadline, which ends any wait for it, and raise ``OutOfTime``."""
        if deadline.remaining is None:
            yield
            return
        done, killed = threading.Event(), threading.Event()

        def watch() -> None:
            while not done.wait(deadline.remaining):
                if deadline.expired:
                    killed.set()
                    self._kill()
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except EngineError:
            if not killed.is_set():
                raise
        finally:
            done.set()
            watcher.join()
        if killed.is_set():
            raise OutOfTime


@contextmanager
def workspace(name: str, content: Iterable[bytes], deadline: Deadline) -> Iterator[Path]:
    """A file of that name and content, in a temporary folder of its own."""
    temporary = tempfile.TemporaryDirectory(prefix="oigsat-")
    with temporary as folder, backstop.cleaning_up(temporary.cleanup):
        path = Path(folder, name)
        with path.open("wb") as stream:
            for piece in content:
                deadline.check()
                stream.write(piece)
        yield path


def run_to_end(command: Sequence[str], printed: Path, deadline: Deadline) -> tuple[int, str]:
    """The exit status, and the ending in words. The program runs beside ``printed``, its output."""
    deadline.check()
    with printed.open("wb") as stream:
        child = Child(command, subprocess.DEVNULL, stream, printed.parent)
        try:
            with child.until(deadline):
                ending = child.ending()
            return child.process.returncode, ending
        finally:
            child.close()
