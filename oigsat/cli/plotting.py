"""The ``--plot`` of a command."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from oigsat.support.finishing import accompanied


def plotting(
    path: str | None, curves_of: Callable[[Any], dict[str, Any]], risk_label: str | None = None
) -> AbstractContextManager[None]:
    """The job that the block calls draws whichever result it shows in the end.

    With a ``risk_label`` the curves are risks, and otherwise mistakes on n points.
    """
    if path is None:
        return nullcontext()
    from oigsat.drawing.plot import plot_error_rate, plot_risk, require_plot_path

    require_plot_path(path)

    def write(result: Any) -> None:
        curves = {name: own for name, own in curves_of(result).items() if own}
        if curves and risk_label:
            plot_risk(curves, path, risk_label, title=result._scope)
        elif curves:
            plot_error_rate(curves, path, title=result._scope)

    return accompanied(write)
