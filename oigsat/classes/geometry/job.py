"""``traces``: the class that a kind of shape cuts out of some points."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.geometry.boxes import boxes, stumps
from oigsat.classes.geometry.coordinates import read_points
from oigsat.classes.geometry.halfspaces import halfspaces
from oigsat.classes.geometry.row_sets import as_rows
from oigsat.classes.load import Source, layout_of
from oigsat.errors import InputError
from oigsat.support.files import PathLike, atomic_writer, one_run, require_writable
from oigsat.support.table import Table

KINDS = {"halfspaces": halfspaces, "boxes": boxes, "stumps": stumps}


@one_run()
def traces(
    kind: str,
    points: Source,
    *,
    output: PathLike | None = None,
    names: str | int | None = None,
    drop: str | int | Iterable[str | int] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    input_format: str | None = None,
    blank: str | int | None = None,
) -> HypothesisClass:
    """The labellings of some points by ``halfspaces``, ``boxes`` or ``stumps``, with 1 inside.

    ``points`` is a table with a row of coordinates for each, read as by ``load``; ``names`` is the
    column that names them. ``output`` gets the class as CSV.

    >>> grid = [(x, y) for x in range(3) for y in range(3)]
    >>> [len(traces(kind, grid)) for kind in ("halfspaces", "boxes", "stumps")]
    [58, 37, 10]
    """
    if kind not in KINDS:
        raise InputError(f"unknown kind of shape {kind!r}; use {', '.join(KINDS)}")
    if output is not None and Path(output).suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"the class is written as CSV, so {output} should end in .csv")
    require_writable(output)
    layout = layout_of(names, drop, header, transpose, None, blank)
    table, named = read_points(points, layout, input_format)
    hypotheses = from_codes(as_rows(KINDS[kind](table), len(table)), ("0", "1"), named)
    if output is not None:
        _write_csv(hypotheses, output)
    return hypotheses


def _write_csv(hypotheses: HypothesisClass, path: PathLike) -> None:
    text = np.full((len(hypotheses), 2 * len(hypotheses.points)), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = hypotheses.columns.T + ord("0"), ord("\n")
    with atomic_writer(path) as stream:
        stream.write(Table(hypotheses.points, ()).to_csv().encode())
        stream.write(text.tobytes())
