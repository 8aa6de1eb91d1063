"""The readers for a hypothesis a line: words, and sets."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any

from oigsat.classes.readers.grid import Grid, encode_rows
from oigsat.classes.readers.header import are_distinct
from oigsat.classes.readers.objects import encode_sets
from oigsat.classes.readers.table import COMMENT, RULE, SAMPLE_ROWS, SEPARATORS
from oigsat.classes.spelling import is_number, tidy, unwrapped
from oigsat.errors import InputError
from oigsat.support.limits import require_within

_GAP = re.compile(rf"[\s{SEPARATORS}]+")
_PROSE = re.compile(rf"(?=.*{_GAP.pattern}).*[^\W\d]{{2}}")
# As mathematics, Python and LaTeX write a set. The group is what stands inside the braces.
_SET = re.compile(
    r"\$*(?:(?:frozenset\(|\\left)?\\?\{([^{}]*?)(?:\\right)?\\?\}\)?"
    r"|[∅Ø⌀]|(?:frozen)?set\(\)|\\emptyset|\\varnothing)\$*[,;]? *(?:\\\\)?"
)
# Outside braces: a list, a name or a count beside the set, or the marks of an itemset miner.
_NO_POINTS = re.compile(r"[{}]|^[\[(@%$]|\(0?\)|(^|\s)#(\s|[A-Z]+:)|:\s|\s=+>?\s|\s\(\d|-1 -2$")
_NO_NAME = re.compile(r"(?i)^[#/]|^-$|∅|empty|nothing|\b(none|null|nil|nan?)\b|[{}]|\(0?\)")
_QUOTED = re.compile(r"\"[^\"\n]*\"|(?<!\w)'[^'\n]*'")
_START = re.compile(
    r'(?P<json>\s*(\[\s*[\[{"\]]|\{\s*"[^"]*"\s*:))|(?P<hgr>(c\b.*\n)*p hs \d+ \d+\s)'
    r"|(?P<arff>(\s*+%.*+)*\s*(?i:@relation)\s)"
    r"|(?P<cxt>B\n.*\n\d+\n\d+\n(\n|(?s:.*)\n[Xx.]+\s*\Z))"
)
_log = logging.getLogger("oigsat")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither empty nor comments."""
    numbered = enumerate(map(tidy, io.StringIO(text)), 1)
    return ((number, line) for number, line in numbered if line and not COMMENT.match(line))


def format_of(text: str) -> str:
    """The format of text that has no telling suffix."""
    sample = [x for _, x in islice(numbered_lines(text), SAMPLE_ROWS) if not RULE.match(x)]
    if start := _START.match(text):
        return str(start.lastgroup)
    if 2 * sum(bool(_SET.fullmatch(line)) for line in sample) > len(sample):
        return "sets"
    words = sum(len(line) > 1 and not _GAP.search(line) for line in sample)
    return "words" if 2 * words > len(sample) else "table"


def read_words(text: str) -> Grid:
    """A character a point."""
    titles = [line for _, line in takewhile(lambda row: _PROSE.match(row[1]), numbered_lines(text))]
    grid = encode_rows(islice(numbered_lines(text), len(titles), None))
    if any(label in SEPARATORS for label in grid.texts):
        row = next(n for n, line in numbered_lines(text) if n >= grid.line(0) and _GAP.search(line))
        raise InputError(f"row {row} has a gap, so it is no word; give --input-format table")
    return replace(grid, notes=["a word a line", *(f"skipped {x[:40]!r}" for x in titles[:3])])


def read_sets(text: str, points: list[Any] | None) -> Grid:
    """The members of a set, in braces or not."""
    require_within("max_graph_size", sum(map(text.count, "\n" + SEPARATORS)), "the set system")
    lines = dict(numbered_lines(unwrapped(text)))
    insides = {n: found[1] or "" for n, line in lines.items() if (found := _SET.fullmatch(line))}
    bare = {number: line for number, line in lines.items() if number not in insides}
    body = _QUOTED.sub("", "\n".join((insides if any(insides.values()) else bare).values()))
    separator = next((mark for mark in SEPARATORS if mark in body), " ")
    sets = {n: _members(n, insides.get(n, line), separator) for n, line in lines.items()}
    known = {member for number in insides for member in sets[number]}
    for number, line in bare.items():
        new = (member not in known and not is_number(member) for member in sets[number])
        strange = known and 2 * sum(new) > len(sets[number])
        prose = strange and re.search(r"(?<!\\)\b[^\W\d]{3}", line) and not _NO_NAME.search(line)
        if prose and number == next(iter(sets)):
            _log.warning(f"row {number} ({line[:40]!r}) was skipped as a title; a set has braces")
            del sets[number]
        elif strange or _NO_POINTS.search(line):
            advice = "write {a, b}, {} for the empty set, and '# ' before a comment"
            raise InputError(f"row {number} ({line[:40]!r}) is not plainly a set; {advice}")
    for member in sorted(members := set(chain.from_iterable(sets.values()))):
        parts = _GAP.split(member)
        torn = sum(map(member.count, "([")) != sum(map(member.count, ")]"))
        several = len(parts) > 1 and all(part in members or is_number(part) for part in parts)
        if torn or several or re.search(r"\.\.|…|\\(.?dots|\W|$)", member):
            raise InputError(f"{member!r} is not plainly one point; use one separator throughout")
    words = sorted(member for member in members if not is_number(member))
    if odd := [w for w in words if _NO_NAME.search(w) or (bare and 2 * len(words) <= len(members))]:
        _log.warning(f"{odd[0]!r} was read as a point; the empty set is {{}}, a comment '# …'")
    if twice := [number for number in sets if not are_distinct(sets[number])]:
        _log.warning(f"row {twice[0]} repeats a point, so it may be a row of labels and no set")
    if bare and not known and re.search(r"(?m)^[^\S\n]*\n", text.rstrip()):
        _log.warning("blank lines were skipped; write {} for the empty set")
    return encode_sets(list(sets.values()), points)


def _members(line: int, inside: str, separator: str) -> list[str]:
    quote = "'" if inside.lstrip().startswith("'") else '"'
    try:
        (cells,) = csv.reader([inside], delimiter=separator, quotechar=quote, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"row {line} is not a list of points: {error}") from None
    return [c[1:-1] if c[-1] in "'\"" and _QUOTED.match(c) else c for c in map(tidy, cells) if c]
