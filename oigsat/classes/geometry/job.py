"""``traces``: the class that a kind of shape cuts out of some points."""

from collections.abc import Iterable

import numpy as np

from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.geometry.boxes import boxes, stumps
from oigsat.classes.geometry.coordinates import Points, read_points
from oigsat.classes.geometry.halfspaces import halfspaces
from oigsat.classes.geometry.row_sets import as_rows
from oigsat.classes.load import Source, layout_of
from oigsat.classes.readers.doubts import refuse
from oigsat.classes.writing import ClassTable, require_csv_name
from oigsat.errors import InputError, TimeLimitError
from oigsat.support import backstop
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, atomic_writer, one_run, require_writable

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
    as_written: bool = False,
    time_limit: float | None = None,
) -> HypothesisClass:
    """The labellings of some points by ``halfspaces``, ``boxes`` or ``stumps``, with 1 inside.

    ``points`` is a table with a row of coordinates for each, read as by ``load``; ``names`` is the
    column that names them. ``output`` gets the class as CSV. Some of the labellings are no answer,
    so past ``time_limit`` it raises ``TimeLimitError``.

    >>> grid = [(x, y) for x in range(3) for y in range(3)]
    >>> [len(traces(kind, grid)) for kind in ("halfspaces", "boxes", "stumps")]
    [58, 37, 10]
    """
    if kind not in KINDS:
        raise InputError(f"unknown kind of shape {kind!r}; use {', '.join(KINDS)}")
    deadline = Deadline.after(time_limit)
    require_csv_name(output)
    require_writable(output)
    layout = layout_of(names, drop, header, transpose, None, blank, as_written)
    read = read_points(points, layout._replace(of_points=True), input_format)
    try:
        found = _labellings(kind, read, deadline)
    except OutOfTime:
        raise TimeLimitError(f"the time ran out before all {kind} were found") from None
    backstop.hold_off()
    hypotheses = from_codes(as_rows(found, len(read.table)), ("0", "1"), read.names)
    if output is not None:
        _write_csv(hypotheses, output)
    return hypotheses


def _labellings(kind: str, points: Points, deadline: Deadline) -> list[int]:
    found = KINDS[kind](points.table, deadline)
    if points.unrounded is not None and set(KINDS[kind](points.unrounded, deadline)) != set(found):
        refuse([f"{points.rounding}, and that changes the class; round the coordinates"])
    return found


def _write_csv(hypotheses: HypothesisClass, path: PathLike) -> None:
    """With the labels 0 and 1 only the header can be misread, so a few rows decide its form."""
    rows, width = hypotheses.columns.T, 2 * len(hypotheses.points)
    ends = from_codes(np.vstack([rows[:32], rows[-32:]]), hypotheses.labels, hypotheses.points)
    head = ClassTable.of(ends).to_csv()[: -len(ends) * width]
    text = np.full((len(rows), width), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = rows + ord("0"), ord("\n")
    with atomic_writer(path) as stream:
        stream.write(head.encode())
        stream.write(text.tobytes())
