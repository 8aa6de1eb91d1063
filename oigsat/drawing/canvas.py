"""Matplotlib figures that go straight to a file, whatever the user's settings and display."""

import logging
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oigsat.drawing.scene import Box, Line, Scene, Triangle
from oigsat.errors import InputError
from oigsat.support.files import PathLike, atomic_writer, require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 300
_MOST_DOTS = 6000
_SETTINGS = {
    "text.parse_math": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "oigsat",
    "font.size": 9,
}
# Without a date, the same figure is the same file.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_log = logging.getLogger("oigsat")


def picture_format(path: PathLike, painted: Collection[str], written: Collection[str] = ()) -> str:
    """The format of a path that can be written; the ``painted`` ones need Matplotlib."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in (*painted, *written):
        choices = ", ".join(f".{name}" for name in (*written, *painted))
        raise InputError(f"cannot tell the format of {path}: end its name with one of {choices}")
    if suffix in painted and find_spec("matplotlib") is None:
        raise InputError(f"writing {path} needs Matplotlib: install oigsat with its [plot] extra")
    require_writable(path, "the picture")
    return suffix


@contextmanager
def figure_in(path: PathLike, suffix: str, width: float, height: float) -> Iterator["Figure"]:
    """A figure of this size in inches, saved when the block ends."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _SETTINGS]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure((width, height))
        yield figure
        dots = min(_DOTS_PER_INCH, _MOST_DOTS / max(width, height))
        with atomic_writer(path) as stream:
            figure.savefig(stream, format=suffix, dpi=dots, metadata=_METADATA.get(suffix))
    if any("missing from" in str(warning.message) for warning in caught):
        _log.warning(f"the font lacks some characters of {path}; a drawing in .svg keeps them")


def paint(scene: Scene, path: PathLike, suffix: str) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import FancyBboxPatch, Polygon

    corner, size = scene.frame
    with figure_in(path, suffix, size.real / 72, size.imag / 72) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.set_xlim(corner.real, (corner + size).real)
        axes.set_ylim((corner + size).imag, corner.imag)
        for shape in scene.shapes:
            places = [(place.real, place.imag) for place in shape.corners]
            look: dict[str, Any] = {"zorder": 1}
            if isinstance(shape, Box):
                look |= {"fc": f"#{shape.fill}", "ec": f"#{shape.outline}", "lw": shape.thickness}
                look |= {"boxstyle": f"round,pad=0,rounding_size={shape.radius}"}
                axes.add_artist(FancyBboxPatch(places[0], shape.size.real, shape.size.imag, **look))
                continue
            look["color"] = f"#{shape.colour}"
            if isinstance(shape, Line):
                look |= {"lw": shape.thickness, "solid_capstyle": "butt"}
                axes.add_artist(Line2D(*zip(*places, strict=True), **look))
            elif isinstance(shape, Triangle):
                axes.add_artist(Polygon(places, lw=0, **look))
            else:
                look |= {"size": shape.height, "family": "DejaVu Sans Mono", "ha": "center"}
                axes.text(shape.baseline.real, shape.baseline.imag, shape.text, **look)
