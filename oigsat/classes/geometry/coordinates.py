"""From a table with a row for each point to whole numbers in the same position."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.load import Source, arranged
from oigsat.classes.readers import doubts
from oigsat.classes.readers.files import name_of, naming
from oigsat.classes.readers.grid import Grid, is_array
from oigsat.classes.readers.header import are_distinct, are_series
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.notices import counted
from oigsat.classes.spelling import is_number, with_decimal_points
from oigsat.errors import InputError
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.notation import meant, rounded_from

_RATIO = re.compile(r"[-+]?[0-9]+(\.[0-9]+|/0*[1-9][0-9]*)?")
_LONGEST = 2000
_LABELS = re.compile(r"(?i)label|class|target|cluster")
_log = logging.getLogger("oigsat")


class Points(NamedTuple):
    """Each axis is scaled to whole numbers."""

    table: Wholes
    names: Sequence[str] | None
    # If some coordinates are within rounding of simple fractions: those instead, and one such cell.
    unrounded: Wholes | None = None
    rounding: str = ""


def read_points(source: Source, layout: Layout, input_format: str | None) -> Points:
    name = name_of(source)
    _, body, _ = arranged(source, layout, input_format, None)
    with naming(name):
        heads = body.column_names or ()
        if body.expects_header and layout.header is None and heads and all(map(_is_exact, heads)):
            raise InputError(
                f"the first row ({shortlist(heads, 4)}) could be a point: give --no-header if it "
                "is one, or --header"
            )
        body = replace(body, texts=with_decimal_points(body.texts))
        values = [_number(body, text) for text in body.texts]
        if body.by_hand and not layout.as_written:
            doubts.refuse(_doubts(body, values, layout.transpose))
    cells = body.cells.T if layout.transpose else body.cells
    names = body.column_names if layout.transpose else body.row_names
    points = Points(_whole(values, cells), names)
    sizes = f"{counted(len(cells), 'point')} with {counted(cells.shape[1], 'coordinate')}"
    _log.info("; ".join([f"read {name}: {sizes}", *body.notes]))
    if not layout.as_written and (body.by_hand or is_array(source)):
        simple = list(map(rounded_from, values))
        for text, value, near in zip(body.texts, values, simple, strict=True):
            if near != value and "/" not in text:
                rounding = f"{name}: {body.cell_with(text)}, which is nearly {near}"
                return points._replace(unrounded=_whole(simple, cells), rounding=rounding)
    return points


def _whole(values: list[Fraction], cells: Ints) -> Wholes:
    table = np.array(values, object)[cells]
    for axis in table.T:
        scale = math.lcm(*{value.denominator for value in axis})
        axis[:] = [int(value * scale) for value in axis]
    return table


def _is_exact(text: str) -> bool:
    return is_number(text) or _RATIO.fullmatch(text) is not None


def _number(body: Grid, text: str) -> Fraction:
    if len(text) > _LONGEST or not _is_exact(text):
        advice = "write a coordinate as 2, 0.5 or 1/3, and give --names or --drop for other columns"
        raise InputError(f"{body.cell_with(text)}; {advice}")
    return meant(text.replace("−", "-"))


def _doubts(body: Grid, values: list[Fraction], transposed: bool) -> doubts.Doubts:
    yield from doubts.totals(body)
    (count, width), heads = body.cells.shape, body.column_names or ()
    sizes = ([str(count - 1)], [str(count - 1), "2"])
    if not heads and count > 3 and body.spell(body.cells[0]) in sizes:
        yield f"row {body.line(0)} could give the number of points; if so, give --header"
    if transposed or width < 2:
        return
    for column, head in enumerate(heads):
        if doubts.NAMES.fullmatch(head) and are_distinct(body.cells[:, column].tolist()):
            yield doubts.names_in(body, column)
        if _LABELS.fullmatch(head):
            yield f"column {head!r} looks like labels and no coordinate; give --drop {head!r}"
    if width > 2 and count > 2 and doubts.numbers_rows(body.spell(body.cells[:, 0])):
        # Points along a curve, such as (t, t², t³), also count up in their first coordinate.
        is_curve = (np.diff(np.array(values, object)[body.cells], axis=0) > 0).all()
        is_set_apart = are_series(heads[1:]) or (count > 3 and not is_curve)
        if is_set_apart and not are_series(heads):
            yield doubts.names_in(body, 0)
