"""From a table with a row for each point to whole numbers in the same position."""

import logging
import math
import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.load import Source, arranged
from oigsat.classes.readers.files import name_of, naming
from oigsat.classes.readers.grid import Grid
from oigsat.classes.readers.layout import Layout, Words
from oigsat.classes.readers.notices import counted, first_total
from oigsat.classes.spelling import is_number
from oigsat.errors import InputError
from oigsat.support.arrays import Wholes

_RATIO = re.compile(r"[-+]?[0-9]+(\.[0-9]+|/0*[1-9][0-9]*)?")
_LONGEST = 2000
_log = logging.getLogger("oigsat")


def read_points(
    source: Source, layout: Layout, input_format: str | None
) -> tuple[Wholes, Sequence[str] | None]:
    """The points, with each axis scaled to whole numbers; and their names, if they have any."""
    name = name_of(source)
    _, body, _ = arranged(
        source, layout, input_format, None, Words("points", "coordinates", "number")
    )
    with naming(name):
        heads = body.column_names or ()
        if body.expects_header and layout.header is None and heads and all(map(_is_exact, heads)):
            raise InputError(
                f"the first row ({shortlist(heads, 4)}) could be a point: give --no-header if it "
                "is one, or --header"
            )
        values = np.array([_number(body, code) for code in range(len(body.texts))], object)
    table, names = values[body.cells], body.row_names
    if layout.transpose:
        table, names = table.T, body.column_names
    for axis in table.T:
        scale = math.lcm(*{value.denominator for value in axis})
        axis[:] = [int(value * scale) for value in axis]
    sizes = f"{counted(len(table), 'point')} with {counted(table.shape[1], 'coordinate')}"
    _log.info("; ".join([f"read {name}: {sizes}", *body.notes]))
    if total := first_total(names or ()):
        _log.warning("%r looks like a total; if it is one, remove it", total)
    return table, names


def _is_exact(text: str) -> bool:
    return is_number(text) or _RATIO.fullmatch(text) is not None


def _number(body: Grid, code: int) -> Fraction | None:
    text = body.texts[code]
    if len(text) <= _LONGEST and _is_exact(text):
        return Fraction(text.replace("−", "-"))
    for row, column in np.argwhere(body.cells == code)[:1].tolist():
        where = f"column {body.column_names[column]!r}" if body.column_names else "a column"
        advice = "write a coordinate as 2, 0.5 or 1/3, and give --names or --drop for other columns"
        raise InputError(f"row {body.line(row)} has {shortlist([text])} in {where}; {advice}")
    return None
