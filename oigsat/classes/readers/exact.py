"""The form of CSV in which we write a class that a plain table would not give back.

Its first row is ``TITLE`` and the labels. Its second names the points. Nothing in it is guessed.
"""

import csv
import io
from dataclasses import replace

from oigsat.classes.readers.grid import Grid, encode_rows
from oigsat.errors import InputError
from oigsat.support.escaping import visible
from oigsat.support.limits import require_within

TITLE = "# oigsat class with the labels"


def escaped(text: str) -> str:
    """Printable text. One apostrophe at its start is never part of it, as in a spreadsheet."""
    text = visible(text.replace("\\", "\\\\"))
    return f"'{text}" if text.startswith("'") else text


def _unescaped(text: str) -> str:
    return text.removeprefix("'").encode("latin-1", "backslashreplace").decode("unicode_escape")


def read_exact(text: str) -> Grid:
    require_within("max_graph_size", text.count(","), "the table")
    rows = ((line, row) for line, row in enumerate(csv.reader(io.StringIO(text)), 1) if row)
    try:
        labels, points = next(rows)[1][1:], next(rows, (0, []))[1]
        grid = encode_rows(rows)
        texts = list(map(_unescaped, dict.fromkeys([*grid.texts, *labels])))
        points = list(map(_unescaped, points))
    except (csv.Error, UnicodeDecodeError) as error:
        raise InputError(f"it is not as oigsat wrote it ({error}); remove its first line") from None
    return replace(grid, texts=texts, column_names=points, verbatim={*texts, *points})
