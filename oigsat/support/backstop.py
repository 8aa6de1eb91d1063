"""What ends the command when a step overruns its time limit, or does not answer to Ctrl-C.

Jobs watch their ``Deadline``, but a kernel or a library call does not. So ``finishing``
passes on what the job could show, and if that has not returned shortly after the limit or the
signal, a thread shows it and ends the process.
Only the command's own process has this thread.
"""

import _thread
import gc
import math
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from oigsat.support.deadline import GRACE, POLL, clock

# A job may finish by itself within this part of a long limit.
_PART_OF_LIMIT = 1 / 50
# A small job is left to finish, however short the limit or busy the machine.
_LEAST_CPU_SECONDS = 1.5

# A result or None, and why some of its files could not be written.
Outcome = tuple[Any, Sequence[Exception]]
Offer = Callable[[], Outcome]
# Prints an offer, is told whether a signal came, and returns the exit status.
Show = Callable[[Offer, bool], int]


@dataclass
class _State:
    ends_at: float = math.inf
    signalled_at: float = math.inf
    show: Show | None = None
    # None while the job must not be cut off.
    offer: Offer | None = None
    output: threading.Lock = field(default_factory=threading.Lock)


_state: _State | None = None
# What to undo if the process is ended without unwinding: children, and unfinished files.
cleanups: set[Callable[[], object]] = set()


def offer(outcome: Offer) -> None:
    """Show this if the job is cut off from here on. It must be quick to print."""
    if _state:
        _state.offer = outcome


def hold_off() -> None:
    """Leave the job to end by itself, until its next ``offer``."""
    if _state:
        # If the thread has begun to end the process, this waits for that.
        with _state.output:
            _state.offer = None


def signalled() -> bool:
    """Whether Ctrl-C or SIGTERM came. A library may have turned it into another exception."""
    return _state is not None and _state.signalled_at < math.inf


@contextmanager
def cleaning_up(action: Callable[[], object]) -> Iterator[None]:
    """Do this if the process is ended inside the block."""
    cleanups.add(action)
    try:
        yield
    finally:
        cleanups.discard(action)


@contextmanager
def armed(seconds: float | None, show: Show) -> Iterator[None]:
    """The block may be cut off. After it, the caller alone prints."""
    state = _state or _State()
    if seconds is not None:
        state.ends_at = clock.now() + seconds + max(2 * GRACE, _PART_OF_LIMIT * seconds)
    state.show, state.offer = show, lambda: (None, [])
    try:
        yield
    finally:
        with state.output:
            state.show = None


def _watch(state: _State, signals: socket.socket) -> None:
    while True:
        # Python's own handler cannot run while the main thread is in compiled code.
        with suppress(TimeoutError):
            if {signal.SIGINT, signal.SIGTERM} & set(signals.recv(64)):
                state.signalled_at = min(state.signalled_at, time.monotonic())
        by_signal = time.monotonic() >= state.signalled_at + 2 * GRACE
        if by_signal or (
            clock.now() >= state.ends_at and time.process_time() >= _LEAST_CPU_SECONDS
        ):
            with state.output:
                if (show := state.show) and (offered := state.offer):
                    _end(show, offered, by_signal)


def _end(show: Show, offered: Offer, by_signal: bool) -> None:
    status = 2
    # Each collection would go through all that the unfinished step has built.
    gc.disable()
    try:
        status = show(offered, by_signal)
    finally:
        for action in list(cleanups):
            with suppress(OSError):
                action()
        os._exit(status)


@contextmanager
def in_charge() -> Iterator[None]:
    """Take over the signals of this process, which is to end after the block."""
    global _state
    state = _state = _State()

    def interrupt(_number: int, _frame: object) -> None:
        state.signalled_at = min(state.signalled_at, time.monotonic())
        raise KeyboardInterrupt

    def unraisable(event: Any) -> None:
        # Python drops an exception in a finalizer or in a callback from C, as LLVM makes them.
        if event.exc_type is KeyboardInterrupt:
            again = threading.Timer(POLL, _thread.interrupt_main)
            again.daemon = True
            again.start()
        else:
            sys.__unraisablehook__(event)

    reader, writer = socket.socketpair()
    reader.settimeout(POLL)
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    threading.Thread(target=_watch, args=(state, reader), daemon=True).start()
    sys.unraisablehook = unraisable
    # A batch system's SIGTERM cleans up as Ctrl-C does. A background job ignores Ctrl-C.
    taken = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
