"""The reader for coordinates in text: a table, with the habits of files that hold only numbers."""

import re
from contextlib import suppress
from dataclasses import replace

from oigsat.classes.readers.grid import Grid
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.table import COMMENT, read_table
from oigsat.classes.spelling import is_number
from oigsat.errors import InputError

# The number of points, perhaps with the dimension beside it or, as Qhull has it, above it.
_COUNTS = re.compile(r"\s*+\d{1,9}(?:[ \t,;]+\d{1,9}|\s+\d{1,9})?[ \t,;]*\n")
_COMMA_NUMBER = r"[-+]?\d++(?:,\d++)?"
_COMMAS_BETWEEN_SPACES = re.compile(rf"(?m)^ *{_COMMA_NUMBER}(?: +{_COMMA_NUMBER})+ *$")
_ONE_COLUMN = re.compile(rf"\s*[^\W\d][^\n,;\t|]*(?:\n\s*{_COMMA_NUMBER} *)++\s*")


def read_point_table(text: str, layout: Layout) -> Grid:
    plain = COMMENT.sub("", text)
    if counts := _COUNTS.match(plain):
        with suppress(InputError):
            grid = _read("\n" * counts[0].count("\n") + plain[counts.end() :], layout)
            if counted := _under_counts(grid, counts[0], layout):
                return counted
    grid = _read(text, layout)
    if grid.cells.shape[1] == 1 and is_number(first := grid.texts[0].replace(",", ".")):
        # pandas calls a column 0, and a count may stand above the points.
        return replace(grid, expects_header=first in ("0", str(len(grid.cells) - 1)))
    return grid


def _read(text: str, layout: Layout) -> Grid:
    """A comma is decimal if spaces part the numbers, or if the header names one coordinate."""
    if any("," in line for line in _COMMAS_BETWEEN_SPACES.findall(text)):
        return read_table(text, layout, " ")
    if layout.header is False or "," not in text or not _ONE_COLUMN.fullmatch(text):
        return read_table(text, layout)
    if layout.header is None:
        raise InputError(
            "row 1 has one name, so the commas under it may be decimal: give --header if they "
            "are, or --no-header if that row is a title"
        )
    return read_table(text, layout, ";")


def _under_counts(grid: Grid, counts: str, layout: Layout) -> Grid | None:
    """The grid, if these lines above it give its size and cannot be points themselves."""
    rows, width = grid.cells.shape
    if width <= max(len(re.findall(r"\d+", line)) for line in counts.splitlines()):
        return None
    headed = layout.header or not is_number(grid.texts[grid.cells[0, -1]].replace(",", "."))
    size = rows - 1 if headed else rows
    if list(map(int, re.findall(r"\d+", counts))) not in ([size], [size, width], [width, size]):
        return None
    return replace(grid, expects_header=bool(headed), skipped=[counts.strip(), *grid.skipped])
