"""What can go wrong. Every message is one line that names the cause."""

from typing import Any


class OigsatError(Exception):
    """The base of every error that oigsat raises on purpose.

    ``result`` has what was found before it, such as the answer whose file could not be written.
    """

    result: Any = None


class InputError(OigsatError, ValueError):
    """A class, file or option cannot be used as given."""


class LimitError(InputError):
    """The input is past a stated limit; the message names the option that raises it."""


class EngineError(OigsatError):
    """A solver failed, or its answer did not survive the exact recheck."""


class TimeLimitError(OigsatError):
    """The time ran out in a call that has no bounds to return, such as a prediction."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a job that has something to show; ``result`` holds the bounds so far."""

    def __init__(self, result: Any, *unwritten: Exception) -> None:
        super().__init__()
        self.result, self._unwritten = result, unwritten
