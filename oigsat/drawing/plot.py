"""The error rate or the risk against the sample size."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain, cycle
from typing import TYPE_CHECKING, Any

from oigsat.drawing.canvas import figure_in, picture_format
from oigsat.support.escaping import visible
from oigsat.support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# For each size, two bounds.
Series = Sequence[tuple[int, Fraction, Fraction]]

# Colours that stay apart for every reader (Okabe and Ito), and shapes for curves that coincide.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osDx+*1"


def require_plot_path(path: PathLike) -> str:
    """The format of the plot. Call it first, so that no sweep is lost to a bad path."""
    return picture_format(path, ("svg", "png", "pdf"))


def plot_error_rate(curves: Mapping[str, Series], path: PathLike, *, title: str = "") -> None:
    """A curve for each name. One that has no name is the Hall complexity."""
    rates = {name: [(n, a / n, b / n) for n, a, b in own] for name, own in curves.items()}
    _plot(rates, path, "sample size n", f"error rate {'π(n)' if '' in curves else 'α'}/n", title)


def plot_risk(curves: Mapping[str, Series], path: PathLike, label: str, *, title: str = "") -> None:
    _plot(curves, path, "training size m", label, title)


def _plot(curves: Mapping[str, Series], path: PathLike, across: str, up: str, title: str) -> None:
    with figure_in(path, require_plot_path(path), 4.5, 3) as figure:
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot()
        draw_curves(axes, curves)
        axes.set(xlabel=across, ylabel=up)
        axes.set_title(textwrap.fill(visible(title), 60), size=9)


def draw_curves(axes: "Axes", curves: Mapping[str, Series]) -> None:
    from matplotlib.ticker import MaxNLocator

    for (name, series), color, marker in zip(curves.items(), cycle(_COLORS), cycle(_MARKERS)):
        _draw_curve(axes, series, name, color, marker)
    sizes, lows, highs = zip(*chain(*curves.values()), strict=True)
    if "" not in curves or lows != highs:
        axes.figure.legend(loc="outside lower center", ncols=3, frameon=False)
    margin = max(0.5, 0.03 * (max(sizes) - min(sizes)))
    bottom, top = 1.08 * float(min(*lows, 0)), 1.08 * float(max(*highs, 0))
    axes.set(xlim=(min(sizes) - margin, max(sizes) + margin))
    axes.set(ylim=(bottom, top if top > bottom else 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.9", lw=0.6)
    axes.set_axisbelow(True)


def _draw_curve(axes: "Axes", series: Series, name: str, color: str, marker: str) -> None:
    """Exact values are joined dots. Bounds are bars, and no line runs through them."""
    exact = [float(lower) if lower == upper else math.nan for _, lower, upper in series]
    open_rows = [(n, float(low), float(high)) for n, low, high in series if low != high]
    if len(open_rows) < len(series):
        style: dict[str, Any] = {
            "ms": 4 if len(series) <= 40 else 2,
            "lw": 1,
            "label": name or "exact",
        }
        sizes = [n for n, _, _ in series]
        axes.plot(sizes, exact, f"{marker}-", color=color, clip_on=False, **style)
    if open_rows:
        (at, lows, highs), color = zip(*open_rows, strict=True), color if name else _COLORS[1]
        axes.vlines(at, lows, highs, color=color, lw=1, linestyles="dotted")
        for ends, tip, side in ((highs, "v", "upper bound"), (lows, "^", "lower bound")):
            label = f"{name}, {side}" if name else side
            axes.plot(at, ends, tip, color=color, mfc="white", ms=5, label=label, clip_on=False)
