"""How every job ends: with its result, whatever happens to its files or when a signal comes.

A public function that is marked ``@job`` tells ``so_far`` what it could show. Only the outermost
job is heard, so one job can use another. An exception that leaves it carries that ``result``.
Its files replace older ones only if it returns a decided result; otherwise they stay beside them.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from oigsat.errors import InputError, Interrupted, LimitError
from oigsat.support import backstop
from oigsat.support.deadline import Deadline
from oigsat.support.file_ledger import FileLedger
from oigsat.support.files import one_run
from oigsat.support.result import UNDECIDED, Result, kept_files

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned", bound=Result)

# Failures that cast no doubt on what was found before them.
MISHAPS = (InputError, OSError, MemoryError)


@dataclass
class _Job:
    depth: int = 0
    files: FileLedger = field(default_factory=FileLedger)
    offer: Callable[[], Result] | None = None
    interrupted: bool = False
    failures: list[Exception] = field(default_factory=list)
    companions: list[Callable[[Any], None]] = field(default_factory=list)

    def finished(self, result: Returned, is_decided: bool = False) -> Returned:
        """The result once its files are written, with the names of those that replaced nothing."""
        while self.companions:
            with saving():
                self.companions.pop(0)(result)
        if is_decided:
            with saving():
                self.files.replace_older_files()
        beside = self.files.saved_beside()
        return replace(result, saved_beside=beside) if beside else result

    def cut_short(self, offer: Callable[[], Result]) -> backstop.Outcome:
        return self.finished(offer()), self.failures


# A new thread starts with none, so work that is handed to one is not heard either.
_job: ContextVar[_Job | None] = ContextVar("job", default=None)


def job(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    @wraps(function)
    def finishing(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        with _entered() as own:
            if own.depth > 1:
                return function(*arguments, **keywords)
            try:
                result = function(*arguments, **keywords)
            except (KeyboardInterrupt, Exception) as error:
                # A library may have turned the signal into another exception.
                by_signal = isinstance(error, KeyboardInterrupt) or backstop.signalled()
                is_mishap = isinstance(error, LimitError | OSError | MemoryError)
                if not (own.offer and (by_signal or is_mishap)):
                    raise
                backstop.hold_off()
                if not (known := own.offer())._says_something:
                    raise
                known = own.finished(known)
                if by_signal:
                    raise Interrupted(known, *own.failures) from None
                vars(error)["result"] = known
                raise
            if own.companions or own.files.places:
                backstop.hold_off()
            result = own.finished(result, is_decided=result.exit_status != UNDECIDED)
            for failure in own.failures:
                vars(failure)["result"] = result
                raise failure
            return result

    return finishing


@contextmanager
def _entered() -> Iterator[_Job]:
    token = _job.set(own := _job.get() or _Job())
    own.depth += 1
    with one_run() as own.files:
        own.files.job_under_way = True
        try:
            yield own
        finally:
            own.depth -= 1
            _job.reset(token)
            if own.depth == 0:
                # After an error there may be no result to name these files.
                for line in kept_files(own.files.end_job()):
                    logging.getLogger("oigsat").warning("%s", line)


def so_far(result: Result | Callable[[], Result]) -> None:
    """Show this if the job is stopped from here on. Another thread may call the function."""
    if (own := _job.get()) and own.depth == 1:
        own.offer = offer = result if callable(result) else lambda: result
        # The backstop's thread is to write the job's files as the job would.
        backstop.offer(partial(copy_context().run, own.cut_short, offer))


def accompany(write: Callable[[Any], None]) -> None:
    """Before ``so_far``: a small file that is made from whichever result is shown in the end."""
    if own := _job.get():
        own.companions.append(write)


@contextmanager
def accompanied(write: Callable[[Any], None]) -> Iterator[None]:
    """``accompany`` for the job that the block calls."""
    token = _job.set(_Job(companions=[write]))
    try:
        yield
    finally:
        _job.reset(token)


@contextmanager
def saving() -> Iterator[None]:
    """If the block cannot write its file, the job goes on, and the error comes with its result."""
    try:
        yield
    except MISHAPS as failure:
        if not (own := _job.get()):
            raise
        own.failures.append(failure)


@contextmanager
def then_saving(*writers: Callable[[], None]) -> Iterator[None]:
    """Write the evidence so far after the block, even if a signal or a limit ends it."""
    try:
        yield
    except LimitError:
        if (own := _job.get()) and own.offer and own.offer()._says_something:
            _write(writers)
        raise
    except KeyboardInterrupt:
        if own := _job.get():
            own.interrupted = True
        backstop.hold_off()
        _write(writers)
        raise
    _write(writers)


def _write(writers: tuple[Callable[[], None], ...]) -> None:
    for write in writers:
        with saving():
            write()


def was_interrupted() -> bool:
    return bool((own := _job.get()) and own.interrupted)


def winding_up(deadline: Deadline) -> Deadline:
    """Until when evidence may be gathered and checked. After a signal that is a moment only."""
    return (Deadline.after(0) if was_interrupted() else deadline).with_grace()
