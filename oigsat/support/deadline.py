"""Time limits, which jobs watch. ``backstop`` ends a command whose job overruns one."""

import math
import time
from dataclasses import dataclass

from oigsat.errors import InputError


class OutOfTime(Exception):
    """The deadline passed. Whoever holds the bounds so far catches this and reports them."""


@dataclass(frozen=True)
class Deadline:
    """A moment on the monotonic clock; by default, never."""

    at: float = math.inf

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        if seconds is None:
            return cls()
        if not seconds >= 0:
            raise InputError(f"--time-limit must be a number of seconds, 0 or more, not {seconds}")
        return cls(time.monotonic() + seconds)

    @property
    def remaining(self) -> float | None:
        """Seconds left, or None without a limit: the form that ``timeout=`` arguments take."""
        if self.at == math.inf:
            return None
        # The system's waits overflow on very long time-outs.
        return min(max(self.at - time.monotonic(), 0.0), 2e6)

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.at

    def check(self) -> None:
        if self.expired:
            raise OutOfTime

    def share(self, part: float) -> "Deadline":
        """The moment at which this part of the time left is gone."""
        return self.sooner(part * max(self.at - time.monotonic(), 0.0))

    def sooner(self, seconds: float) -> "Deadline":
        """This deadline, or ``seconds`` from now if that comes first."""
        return Deadline(min(self.at, time.monotonic() + seconds))


NEVER = Deadline()
