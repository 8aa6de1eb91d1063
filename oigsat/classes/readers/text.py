"""Readers for the text formats: tables, words and set systems."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from oigsat.classes.core import shortlist
from oigsat.classes.readers.grid import Grid, encode_rows, ragged
from oigsat.classes.readers.objects import encode_sets
from oigsat.classes.spelling import is_number, tidy
from oigsat.errors import InputError
from oigsat.support.limits import require_within

Row = tuple[int, list[str]]

# In order of preference: a comma inside a tab-separated cell is likelier than the reverse.
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 64
_MARKDOWN_RULE = re.compile(r"^\|? *:?---+:? *(\| *:?---+:? *)*\|? *$")
_log = logging.getLogger("oigsat")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold something."""
    numbered = enumerate(map(tidy, io.StringIO(text, newline=None)), 1)
    return ((number, line) for number, line in numbered if line)


def _is_comment(line: str) -> bool:
    return line == "#" or line.startswith("# ")


def guess_format(text: str) -> str:
    """The format of text that has no telling suffix."""
    lines = [line for _, line in islice(_lines(text), _SAMPLE_ROWS) if not _is_comment(line)]
    if re.match(r'\s*(\[\s*[\[{"\]]|\{\s*"[^"]*"\s*:)', text):
        return "json"
    if 2 * sum(bool(re.fullmatch(r"\{[^{}]*\}[,;]?|∅", line)) for line in lines) > len(lines):
        return "sets"
    words = sum(bool(re.fullmatch(rf"[^\s{_SEPARATORS}]{{2,}}", line)) for line in lines)
    return "words" if 2 * words > len(lines) else "table"


def _split(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    """The numbered rows that hold something."""
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    if strict and '"' in text:
        # The strict reader notices an unclosed quote, but refuses a space after a closed one.
        padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')
        lines = (padding.sub("", line) for line in lines)
    if separator == "|":
        lines = (_MARKDOWN_RULE.sub("", line) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(map(tidy, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"row {line} has a stray quote or a huge cell: {error}") from None


def _filled_length(row: list[str]) -> int:
    return next(length for length in range(len(row), 0, -1) if tidy(row[length - 1]))


def _commonest(lengths: Iterable[int]) -> tuple[int, int]:
    """How often the commonest length occurs, and that length; a tie goes to the longer."""
    return max(((times, length) for length, times in Counter(lengths).items()), default=(0, 0))


def _choose_separator(text: str) -> str:
    """The separator that splits the most rows into the same number of cells."""
    # The words of a comment would count for spaces.
    start = re.sub(r"(?m)^# .*", "", text[: 1 << 20])
    agreeing = {}
    for separator in _SEPARATORS + " ":
        rows = islice(_split(start, separator, strict=False), _SAMPLE_ROWS)
        lengths = [len(row) for _, row in rows]
        agreeing[separator] = _commonest(length for length in lengths if length > 1)[0]
    # Spaces also occur inside labels, so they must split the first row and most others.
    if lengths[:1] == [1] or 2 * agreeing[" "] <= len(lengths):
        agreeing[" "] = 0
    return max(agreeing, key=agreeing.__getitem__) if any(agreeing.values()) else ","


def _without_trailing_blanks(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for line, row in rows:
        yield line, row if len(row) <= width else row[: max(width, _filled_length(row))]


def _title_note(titles: list[str]) -> list[str]:
    return [f"skipped the title {shortlist([title[:40] for title in titles], 2)}"] if titles else []


def read_table(text: str) -> Grid:
    separator = _choose_separator(text)
    if separator != " ":
        require_within("max_graph_size", text.count(separator), "the table")
    rows = _split(text, separator)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return encode_rows([])
    lengths = [_filled_length(row) for _, row in sample]
    usual = _commonest(lengths)[1]
    if separator == " " and sample[0][1][0] == "#" and lengths[0] == usual + 1:
        # numpy.savetxt writes its header as a comment.
        del sample[0][1][0]
        lengths[0] = usual
    start = next(index for index, length in enumerate(lengths) if length >= usual)
    grid = encode_rows(_without_trailing_blanks(chain(sample[start:], rows), lengths[start]))

    titles, unless_titled, labels = [], None, set(grid.texts)
    for line, row in sample[:start]:
        filled = [cell for cell in map(tidy, row) if cell]
        titles.append(separator.join(filled))
        complaint = ragged(line, _filled_length(row), grid.line(0), lengths[start])
        if all(cell in labels or is_number(cell) for cell in filled):
            raise InputError(complaint)
        if len(filled) > 1 and not filled[0].startswith("#") and separator != " ":
            unless_titled = complaint
    return replace(
        grid, expects_header=True, unless_titled=unless_titled, notes=_title_note(titles)
    )


def read_words(text: str) -> Grid:
    """A hypothesis a line, a character a point."""
    titles: list[str] = []

    def words() -> Iterator[tuple[int, str]]:
        started = False
        for number, line in _lines(text):
            if _is_comment(line):
                continue
            gap = re.search(rf"[\s{_SEPARATORS}]", line)
            if gap and not started and re.search(r"[^\W\d]{2}", line):
                titles.append(line)
            elif gap:
                raise InputError(
                    f"row {number}, column {gap.end()}: a word cannot hold {gap[0]!r}; "
                    "for a table give --input-format table"
                )
            else:
                started = True
                yield number, line

    grid = encode_rows(words())
    return replace(grid, notes=["a word a line", *_title_note(titles)])


def read_sets(text: str, points: list[Any] | None) -> Grid:
    """A set a line, in braces or not; ``{}`` and ``∅`` are the empty set."""
    require_within("max_graph_size", sum(map(text.count, "\n\r" + _SEPARATORS)), "the set system")
    numbered = list(_lines(text))
    lines = [(number, line) for number, line in numbered if not _is_comment(line)]
    start = next((index for index, (_, line) in enumerate(lines) if line[0] == "{"), 0)
    braced = all(line[0] in "{∅" for _, line in lines[start:])
    if not braced or not all(re.search(r"[^\W\d]{3}", line) for _, line in lines[:start]):
        start = 0
    if not braced and numbered[-1][0] > len(numbered):
        _log.warning("blank lines were skipped; write {} for the empty set")

    insides = []
    for number, line in lines[start:]:
        match = re.fullmatch(r"\{([^{}]*)\}[,;]?|∅|([^{}]*)", line)
        if not match:
            raise InputError(f"row {number} has nested or unmatched braces; write a set a line")
        insides.append((number, match[1] or match[2] or ""))
    body = "\n".join(re.sub('"[^"]*"', "", inside) for _, inside in insides)
    separator = next((mark for mark in _SEPARATORS if mark in body), " ")
    sets = [_elements(number, inside, separator) for number, inside in insides]
    _refuse_mixed_separators(set(chain.from_iterable(sets)))
    grid = encode_sets(sets, points)
    return replace(grid, notes=[*grid.notes, *_title_note([line for _, line in lines[:start]])])


def _elements(line: int, inside: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([inside], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"row {line} is not a list of points: {error}") from None
    return [cell for cell in map(tidy, cells) if cell]


def _refuse_mixed_separators(elements: set[str]) -> None:
    for element in sorted(elements):
        parts = re.split(rf"[\s{_SEPARATORS}]+", element)
        if len(parts) > 1 and all(part in elements or is_number(part) for part in parts):
            raise InputError(
                f"{element!r} could be one point or {len(parts)}; use one separator throughout"
            )
