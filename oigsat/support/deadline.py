"""Time limits, which jobs watch. ``backstop`` ends a command whose job overruns one."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from oigsat.errors import InputError

# Seconds past a limit in which work may still be wound up. The backstop waits twice as long.
GRACE = 0.25
# Seconds between two looks at something that cannot wake us.
POLL = 0.02


class OutOfTime(Exception):
    """The deadline passed. Whoever holds the bounds so far catches this and reports them."""


class _Clock:
    """Monotonic time, less what went into compiling."""

    def __init__(self) -> None:
        self._lock, self._stops, self._lost, self._shown = threading.Lock(), 0, 0.0, 0.0

    def now(self) -> float:
        return self._shown if self._stops else time.monotonic() - self._lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        with self._lock:
            self._shown = self.now()
            self._stops += 1
        try:
            yield
        finally:
            with self._lock:
                self._lost = time.monotonic() - self._shown
                self._stops -= 1


clock = _Clock()


@dataclass(frozen=True)
class Deadline:
    """A moment on the ``clock``; by default, never. Setting ``called_off`` makes it now."""

    at: float = math.inf
    called_off: threading.Event | None = None

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        if seconds is None:
            return cls()
        if not seconds >= 0:
            raise InputError(f"--time-limit must be a number of seconds, 0 or more, not {seconds}")
        return cls(clock.now() + seconds)

    @property
    def remaining(self) -> float | None:
        """Seconds left, or None without a limit: the form that ``timeout=`` arguments take."""
        # The system's waits overflow on very long time-outs.
        return None if self.at == math.inf else min(max(self.at - clock.now(), 0.0), 2e6)

    @property
    def expired(self) -> bool:
        return clock.now() >= self.at or (self.called_off is not None and self.called_off.is_set())

    def check(self) -> None:
        if self.expired:
            raise OutOfTime

    def share(self, part: float) -> "Deadline":
        """The moment at which this part of the time left is gone."""
        return self.sooner(part * max(self.at - clock.now(), 0.0))

    def sooner(self, seconds: float) -> "Deadline":
        """This deadline, or ``seconds`` from now if that comes first."""
        return replace(self, at=min(self.at, clock.now() + seconds))

    def with_grace(self) -> "Deadline":
        """A little past this deadline, or past now if it is over."""
        return replace(self, at=max(self.at, clock.now()) + GRACE)


NEVER = Deadline()
