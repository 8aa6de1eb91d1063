"""The reader for Burmeister's formal contexts."""

import re
from dataclasses import replace

from oigsat.classes.readers.grid import Grid, encode_rows
from oigsat.classes.spelling import tidy
from oigsat.errors import InputError

# The context's own name may stand before the two counts.
_START = re.compile(r"\s*B *\n(?:.*\n)?\s*?([0-9]{1,9}) *\n *([0-9]{1,9}) *\n")
_LABELS = str.maketrans("Xx.", "110")


def read_cxt(text: str) -> Grid:
    """An object is a hypothesis, an attribute a point, and a cross the label 1."""
    if not (start := _START.match(text)):
        raise InputError("a .cxt file starts with B, then the numbers of objects and attributes")
    count, width = int(start[1]), int(start[2])
    numbered = enumerate(map(tidy, text[start.end() :].split("\n")), start[0].count("\n") + 1)
    lines = [(number, line) for number, line in numbered if line]
    # The line after the counts may hold a comment. A row too many must not pass for one.
    if len(lines) == 2 * count + width + 1 and lines[0][0] == start[0].count("\n") + 1:
        last_name = lines[count + width][1]
        lines = lines[1:] if len(last_name) != width or last_name.strip("X.") else lines
    if len(lines) != 2 * count + width:
        raise InputError(
            f"{count} objects and {width} attributes need {2 * count + width} lines of names "
            f"and crosses, but {len(lines)} follow"
        )
    names, rows = [line for _, line in lines[: count + width]], lines[count + width :]
    for number, line in rows:
        if len(line) != width or line.strip("Xx."):
            raise InputError(f"row {number} must be {width} characters, each X or a dot")
    grid = encode_rows((number, line.translate(_LABELS)) for number, line in rows)
    return replace(grid, row_names=names[:count], column_names=names[count:], labels=["0", "1"])
