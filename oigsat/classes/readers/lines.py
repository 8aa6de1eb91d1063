"""The readers for a hypothesis a line: words, and sets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any

from oigsat.classes.readers.doubts import Doubts, refuse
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
_NO_SET = re.compile(r"(?i)-|∅|\W*(empty\W?(set)?|nothing|none|null|nil|nan?)\W*|.*\(0?\)")
_HOW = "write {a, b}, {} for the empty set, and '# ' before a title or a comment"
_QUOTED = re.compile(r"\"[^\"\n]*\"|(?<!\w)'[^'\n]*'")
_START = re.compile(
    r'(?P<json>\s*(\[\s*[\[{"\]]|\{\s*"[^"]*"\s*:))|(?P<hgr>(c\b.*\n)*p hs \d+ \d+\s)'
    r"|(?P<arff>(\s*+%.*+)*\s*(?i:@relation)\s)"
    r"|(?P<cxt>B\n.*\n\d+\n\d+\n(\n|(?s:.*)\n[Xx.]+\s*\Z))"
)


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
    return replace(grid, by_hand=True, notes=["a word a line"], skipped=titles)


def read_sets(text: str, points: list[Any] | None, as_written: bool) -> Grid:
    """The members of a set, in braces or not."""
    require_within("max_graph_size", sum(map(text.count, "\n" + SEPARATORS)), "the set system")
    lines = dict(numbered_lines(unwrapped(text)))
    insides = {n: found[1] or "" for n, line in lines.items() if (found := _SET.fullmatch(line))}
    bare = {number: line for number, line in lines.items() if number not in insides}
    body = _QUOTED.sub("", "\n".join((insides if any(insides.values()) else bare).values()))
    separator = next((mark for mark in SEPARATORS if mark in body), " ")
    sets = {n: _members(n, insides.get(n, line), separator) for n, line in lines.items()}
    for number, line in bare.items():
        if _NO_POINTS.search(line):
            raise InputError(f"row {number} ({line[:40]!r}) is not plainly a set; {_HOW}")
    for member in sorted(members := set(chain.from_iterable(sets.values()))):
        parts = _GAP.split(member)
        torn = sum(map(member.count, "([")) != sum(map(member.count, ")]"))
        several = len(parts) > 1 and all(part in members or is_number(part) for part in parts)
        if torn or several or re.search(r"\.\.|…|\\(.?dots|\W|$)", member):
            raise InputError(f"{member!r} is not plainly one point; use one separator throughout")
    blanks = []
    if bare and not any(insides.values()) and all(sets.values()):
        blanks = [n for n, line in enumerate(io.StringIO(text.rstrip()), 1) if not tidy(line)]
    if not as_written:
        refuse(
            f"row {number} is blank; remove it, or write {{}} for no members" for number in blanks
        )
        refuse(_doubts(sets, bare))
    return encode_sets([*sets.values(), *([] for _ in blanks)], points)


def _doubts(sets: dict[int, list[str]], bare: dict[int, str]) -> Doubts:
    braced = {member for number in sets.keys() - bare.keys() for member in sets[number]}
    uses = Counter(chain.from_iterable(sets.values()))
    words = {member for member in uses if not is_number(member)}
    for number, members in sets.items():
        if not are_distinct(members):
            yield f"row {number} repeats a point, so it may be a row of labels and no set"
        is_remark = any(member.startswith(("#", "//")) for member in members[:1])
        names_nothing = len(members) == 1 and _NO_SET.fullmatch(members[0])
        strangers = [member for member in members if member in words and member not in braced]
        among_braces = bool(braced) and 2 * len(strangers) > len(members)
        among_numbers = len(uses) > len(words) == len(strangers) == len(members)
        is_prose = number in bare and (among_braces or among_numbers)
        if is_prose or ((is_remark or names_nothing) and uses[members[0]] == 1):
            yield f"row {number} ({' '.join(members)[:40]!r}) is not plainly a set; {_HOW}"


def _members(line: int, inside: str, separator: str) -> list[str]:
    quote = "'" if inside.lstrip().startswith("'") else '"'
    try:
        (cells,) = csv.reader([inside], delimiter=separator, quotechar=quote, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"row {line} is not a list of points: {error}") from None
    return [c[1:-1] if c[-1] in "'\"" and _QUOTED.match(c) else c for c in map(tidy, cells) if c]
