"""The reader for hypergraphs as the PACE hitting-set track and hMETIS write them."""

import re

from oigsat.classes.readers.grid import Grid, require_room
from oigsat.classes.readers.lines import numbered_lines
from oigsat.classes.readers.objects import encode_sets
from oigsat.errors import InputError


def read_hgr(text: str) -> Grid:
    """An edge is a hypothesis, with the label 1 on its vertices."""
    lines = [" ".join(line.split()) for _, line in numbered_lines(text) if line[0] not in "c%"]
    start = lines and re.fullmatch(r"(p hs )?([0-9]{1,9}) ([0-9]{1,9})", lines[0])
    if not start:
        raise InputError(
            "an .hgr file starts with 'p hs VERTICES EDGES', or 'EDGES VERTICES' with no weights; "
            "for just a set a line give --input-format sets"
        )
    vertices, edges = map(int, start.group(2, 3) if start[1] else start.group(3, 2))
    if len(lines) - 1 != edges:
        raise InputError(f"the .hgr header promises {edges:,} sets, but {len(lines) - 1:,} follow")
    require_room(edges, vertices)
    return encode_sets([line.split() for line in lines[1:]], list(range(1, vertices + 1)))
