"""The reader for tables in text. The ``csv`` module parses; this finds where the table starts."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from statistics import multimode

from oigsat.classes.readers.grid import Grid, encode_rows, ragged
from oigsat.classes.readers.header import are_distinct, judge_first_row, odd_rows, own_labels
from oigsat.classes.readers.layout import Layout
from oigsat.classes.spelling import is_number, tidy
from oigsat.errors import InputError
from oigsat.support.escaping import for_spreadsheet
from oigsat.support.limits import require_within

Row = tuple[int, list[str]]
Rows = Iterator[Row]

# In order of preference: a comma inside a tab-separated cell is likelier than the reverse.
SEPARATORS = "\t;,|"
SAMPLE_ROWS = 64
COMMENT = re.compile(r"(?m)^ *#+(?: +[^\s;,|].*| *)$")
RULE = re.compile(r"(?m)^ *+[|+]? *:?[-=]{3,}:? *+([|+] *:?[-=]{2,}:? *+)*[|+]? *$")
# A rule under the first row may be as short as a label. Margins, a colon, or no + or - below tell.
_TELLS = r"(?= *\||.*:|.*+(?!(?s:.*)[\s|][+-]++(?!\w)))"
_SHORT_RULE = re.compile(rf"\A([^|]*\|.*\n|\s*+.*\n(?=.*--)){_TELLS}[ :|]*-[ :|-]*(?=\n)")


def read_table(text: str, layout: Layout, separator: str | None = None) -> Grid:
    opening = COMMENT.sub("", text[: 1 << 20])
    mark = separator or _choose_separator(opening)
    require_within("max_graph_size", 0 if mark == " " else text.count(mark), "the table")
    if mark in "| " and layout.header is not False:
        text = _SHORT_RULE.sub(r"\1", text)
    text = RULE.sub("", text) if mark == "|" else text
    length = len if layout.blank else filled_length
    width = max(multimode(map(length, _sample(opening, mark))), default=1)
    # Between spaces # is also a label, in tables that are drawn with single characters.
    comments = {c for c in COMMENT.findall(text) if [*map(len, c.split())] != [1] * width}
    lines = io.StringIO(COMMENT.sub(lambda found: "" if found[0] in comments else found[0], text))
    # An empty row may be a hypothesis of blanks, unless hypotheses have names.
    rows = _split(lines, mark, empty=bool(layout.blank and not (layout.names or layout.drop)))
    start = list(islice(rows, SAMPLE_ROWS))

    def is_short(row: Row) -> bool:
        # With --blank a row's empty cells count, but a header has none.
        is_lone = layout.header is not False and filled_length(row[1]) == 1 < len(row[1][0])
        return length(row[1]) < width or (is_lone and width > 2)

    titles = list(takewhile(is_short, start[:-1]))
    width = length(start[len(titles)][1]) if start else 0
    rows = ((n, row[: max(width, length(row))]) for n, row in chain(start[len(titles) :], rows))
    body = encode_rows(start := list(islice(rows, SAMPLE_ROWS)))
    if layout.header is not False and (short := _short_header(titles, body, layout.header)):
        titles.remove(short)
        start.insert(0, (short[0], ["", *short[1][: width - 1]]))
    elif layout.header is not False and start and 0 not in odd_rows(body):
        earlier = islice(io.StringIO(text), start[0][0])
        above = [line if line[:-1] in comments else "" for line in earlier]
        start[:0] = _commented_header(above, mark, width)
        comments -= {above[start[0][0] - 1][:-1]}
    for title in titles:
        _require_title(title, encode_rows(start), mark, layout.header)
    skipped = [*(mark.join(filter(tidy, row)) for _, row in titles), *sorted(comments)]
    grid = encode_rows(chain(start, rows))
    texts = list(map(_unguarded, grid.texts))
    return replace(grid, texts=texts, expects_header=True, by_hand=True, skipped=skipped)


def _unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    is_guarded = text.startswith("'") and not text.endswith("'")
    return text[1:] if is_guarded and for_spreadsheet(text[1:]) == text else text


def _split(lines: Iterable[str], mark: str, empty: bool = False, strict: bool = True) -> Rows:
    """The numbered rows that hold something, and if asked the ``empty`` ones."""
    if mark == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # The strict reader notices an unclosed quote, but refuses a space after a closed one.
    padding = re.compile(rf'" +(?={re.escape(mark)}|$)')
    lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(map(tidy, row)) or (empty and len(row) > 1):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"row {line} has a stray quote or a huge cell: {error}") from None


def filled_length(row: list[str]) -> int:
    return next((length for length in range(len(row), 0, -1) if tidy(row[length - 1])), 0)


def _sample(text: str, mark: str) -> list[list[str]]:
    return [row for _, row in islice(_split(io.StringIO(text), mark, strict=False), SAMPLE_ROWS)]


def _choose_separator(text: str) -> str:
    """The separator that splits the most rows into the same number of cells."""
    agreeing = {}
    for mark in SEPARATORS + " ":
        lengths = list(map(len, _sample(text, mark)))
        agreeing[mark] = max((lengths.count(size) for size in lengths if size > 1), default=0)
    # Spaces also occur inside labels, so they must split the first row and most others.
    if lengths[:1] == [1] or 2 * agreeing[" "] <= len(lengths):
        agreeing[" "] = 0
    return max(agreeing, key=agreeing.__getitem__) if any(agreeing.values()) else ","


def _short_header(titles: list[Row], body: Grid, header: bool | None) -> Row | None:
    """R and pandas print no cell above the names of the rows."""
    width = body.cells.shape[1] - 1
    short = [title for title in titles[-2:] if filled_length(title[1]) == width]
    if not short or not are_distinct(index := body.spell(body.cells[:, 0])):
        return None
    names, labels = [tidy(name) for name in short[-1][1][:width]], body.cells[:, 1:]
    counts = [[*map(str, range(one, one + size))] for one in (0, 1) for size in (width, len(index))]
    if names == index and header:
        return short[-1]
    plain = header or names in counts or set(names).isdisjoint(body.spell(labels.ravel()))
    return short[-1] if plain and (index in counts or 2 * own_labels(labels)[0] <= width) else None


def _commented_header(comments: list[str], mark: str, width: int) -> list[Row]:
    """NumPy's savetxt puts ``#`` before its header; elsewhere ``#`` heads the rows' numbers."""
    rows = list(_split(comments, mark, strict=False))
    joined = [(line, [" ".join(row[:2]), *row[2:]]) for line, row in rows if mark == " "]
    return [(n, row[:width]) for n, row in rows + joined if filled_length(row) == width][-1:]


def _require_title(title: Row, grid: Grid, mark: str, header: bool | None) -> None:
    """A title is no row of labels, and has several cells only above a header."""
    cells, width = [cell for cell in map(tidy, title[1]) if cell], grid.cells.shape[1]
    headed = not grid.texts[0] or judge_first_row(grid.cells, grid.texts) == "names"
    above = header is not False and (headed or (header and len(cells) != width - 1))
    prose = above or len(cells) == 1 or mark == " " or title[1][0].startswith("#")
    if not prose or all(cell in grid.texts or is_number(cell) for cell in cells):
        raise InputError(ragged(title[0], filled_length(title[1]), grid.line(0), width))
