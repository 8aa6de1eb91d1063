"""The ``--plot`` of a command."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from oigsat.support.finishing import accompanied


def plotting(
    path: str | None, curves_of: Callable[[Any], dict[str, Any]]
) -> AbstractContextManager[None]:
    """The job that the block calls draws whichever result it shows in the end."""
    if path is None:
        return nullcontext()
    from oigsat.drawing.plot import plot_error_rate, require_plot_path

    require_plot_path(path)

    def write(result: Any) -> None:
        if curves := {name: own for name, own in curves_of(result).items() if own}:
            plot_error_rate(curves, path, title=result._scope)

    return accompanied(write)
