"""The reader for Excel's .xlsx. A sheet is read as the CSV that Excel would save from it."""

import csv
import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from oigsat.classes.readers.grid import Grid, require_room, value_text
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.libraries import only_one, open_archive, reading
from oigsat.classes.readers.table import filled_length, read_table
from oigsat.support.limits import require_within


def read_xlsx(content: bytes, layout: Layout) -> Grid:
    with reading("an .xlsx file"):
        from openpyxl import load_workbook

        open_archive(content)
        with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
            filled = [sheet.title for sheet in book.worksheets if any(_rows(sheet))]
            name = only_one(filled, "sheets with data")
            rows = list(_rows(book[name]))
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, lineterminator="\n").writerows(row + [""] * (width - len(row)) for row in rows)
    grid = read_table(text.getvalue(), layout, separator=",")
    return replace(grid, notes=[f"sheet {name!r}", *grid.notes])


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
