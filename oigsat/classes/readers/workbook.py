"""The reader for Excel's .xlsx. A sheet is read as the CSV that Excel would save from it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import accumulate
from typing import Any
from zipfile import ZipFile

from oigsat.classes.readers.grid import Grid, require_room, value_text
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.libraries import only_one, open_archive, reading
from oigsat.classes.readers.table import filled_length, read_table
from oigsat.support.limits import require_within


def read_xlsx(content: bytes, layout: Layout) -> Grid:
    with reading("an .xlsx file"):
        from openpyxl import load_workbook

        archive = open_archive(content)
        with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
            filled = [sheet.title for sheet in book.worksheets if any(_rows(sheet))]
            name = only_one(filled, "sheets with data")
            rows = list(_rows(book[name]))
        merged = list(_merged(archive, rows))
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    grid = read_table(text.getvalue(), layout, separator=",")
    return replace(grid, notes=[f"sheet {name!r}", *grid.notes], merged=merged)


def _merged(archive: ZipFile, rows: list[list[str]]) -> Iterator[tuple[str, range, range]]:
    """openpyxl gives the merged ranges only if it builds every cell in them, however many."""
    from openpyxl.utils import range_boundaries

    lines = list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=1))
    for member in archive.namelist():
        sheet = archive.read(member) if member.startswith("xl/worksheets/") else b""
        for name in re.findall(rb"mergeCell\s+ref=.([A-Z]+\d+:[A-Z]+\d+)", sheet):
            left, top, right, bottom = range_boundaries(name.decode())
            if top <= len(rows) and any(rows[top - 1][left - 1 : left]):
                down = range(lines[top - 1], lines[min(bottom, len(rows))])
                yield name.decode(), down, range(left - 1, right)


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs state too small an area, and the cells outside it would be lost.
    sheet.reset_dimensions()
    width, size = 1, 0
    for count, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if row := list(map(value_text, values)):
            del row[filled_length(row) :]
            # Cells share their strings, so the text may be far longer than the file.
            width, size = max(width, len(row)), size + sum(map(len, row))
            require_within("max_file_size", size, "the sheet's text")
        if values or count % 1024 == 0:
            require_room(count, width)
        yield row
