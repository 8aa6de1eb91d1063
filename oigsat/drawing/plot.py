"""The error rate against the sample size."""

import math
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from oigsat.drawing.canvas import figure_in, picture_format
from oigsat.support.escaping import visible
from oigsat.support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# For each n, bounds on α.
Series = Sequence[tuple[int, Fraction, Fraction]]

_EXACT, _BOUNDS = "#0072B2", "#D55E00"


def require_plot_path(path: PathLike) -> str:
    """The format of the plot. Call it first, so that no sweep is lost to a bad path."""
    return picture_format(path, ("svg", "png", "pdf"))


def plot_error_rate(series: Series, path: PathLike, *, title: str = "") -> None:
    with figure_in(path, require_plot_path(path), 4.5, 3) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot()
        draw_series(axes, series)
        axes.set_title(textwrap.fill(visible(title), 60), size=9)


def draw_series(axes: "Axes", series: Series) -> None:
    """Exact values are joined dots. Bounds are bars, and no line runs through them."""
    from matplotlib.ticker import MaxNLocator

    sizes = [n for n, _, _ in series]
    exact = [float(lower / n) if lower == upper else math.nan for n, lower, upper in series]
    open_rows = [(n, float(low / n), float(high / n)) for n, low, high in series if low != high]
    if len(open_rows) < len(series):
        dot = 4 if len(series) <= 40 else 2
        axes.plot(sizes, exact, "o-", color=_EXACT, ms=dot, lw=1, label="exact", clip_on=False)
    if open_rows:
        at, lows, highs = zip(*open_rows, strict=True)
        axes.vlines(at, lows, highs, color=_BOUNDS, lw=1, linestyles="dotted")
        for ends, marker, name in ((highs, "v", "upper bound"), (lows, "^", "lower bound")):
            axes.plot(at, ends, marker, color=_BOUNDS, mfc="white", ms=5, label=name, clip_on=False)
        axes.figure.legend(loc="outside lower center", ncols=3, frameon=False)
    margin = max(0.5, 0.03 * (max(sizes) - min(sizes)))
    top = 1.08 * float(max(upper / n for n, _, upper in series)) or 1
    axes.set(xlim=(min(sizes) - margin, max(sizes) + margin), ylim=(0, top))
    axes.set(xlabel="sample size n", ylabel="error rate π(n)/n")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.9", lw=0.6)
    axes.set_axisbelow(True)
