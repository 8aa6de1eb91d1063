"""Child processes that end at the deadline, take their own children along, and die with us."""

import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from oigsat.errors import EngineError
from oigsat.support import backstop
from oigsat.support.deadline import NEVER, POLL, Deadline, OutOfTime

if sys.platform == "linux":
    import fcntl

_children: set["Child"] = set()


class Child:
    """A program, run without a shell in a process group of its own.

    On Linux even our SIGKILL does not orphan it: it holds a pipe whose other end only we hold, and
    the system kills the group when that closes. ``PR_SET_PDEATHSIG`` would kill it as soon as the
    thread that started it ends.
    """

    def __init__(
        self, command: Sequence[str], stdin: int, stdout: int | IO[bytes], cwd: Path | None = None
    ) -> None:
        # Signals go to the main thread only, so none comes between the start and the lifeline.
        try:
            with ThreadPoolExecutor(1) as thread:
                thread.submit(self._start, command, stdin, stdout, cwd).result()
        except BaseException:
            self.close()
            raise

    def _start(
        self, command: Sequence[str], stdin: int, stdout: int | IO[bytes], cwd: Path | None
    ) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        theirs, ours = os.pipe()
        self._lifeline = io.FileIO(ours, "w")
        try:
            self.process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=self._complaints,
                cwd=cwd,
                start_new_session=True,
                pass_fds=[theirs] if sys.platform == "linux" else [],
            )
            if sys.platform == "linux":
                # The program may be over already.
                with suppress(ProcessLookupError):
                    fcntl.fcntl(theirs, fcntl.F_SETOWN, -self.process.pid)
                fcntl.fcntl(theirs, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
        except OSError as error:
            self._complaints.close()
            self._lifeline.close()
            raise EngineError(f"cannot run {command[0]}: {error.strerror}") from None
        finally:
            os.close(theirs)
        _children.add(self)
        backstop.cleanups.add(self._kill)

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def _kill(self) -> None:
        if sys.platform == "win32":
            self.process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        if self in _children:
            self._kill()
            self.process.wait()
            self._let_go()

    def _let_go(self) -> None:
        _children.discard(self)
        backstop.cleanups.discard(self._kill)
        self._lifeline.close()
        for stream in (self.process.stdin, self.process.stdout, self._complaints):
            # Closing beneath the buffer sends nothing that is still in it, and takes no lock.
            if stream is not None:
                getattr(stream, "raw", stream).close()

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
        if deadline == NEVER:
            yield
            return
        done, killed = threading.Event(), threading.Event()

        def watch() -> None:
            while not done.wait(POLL):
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


def _disown_children() -> None:
    """A fork must neither use its parent's children, nor kill them, nor keep them alive."""
    for child in list(_children):
        child.process.returncode = 0
        child._let_go()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_children)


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
