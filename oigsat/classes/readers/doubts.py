"""Signs that a table, read as it stands, is not the class that its author meant.

Each function yields the causes that it sees, and the first cause is a refusal.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import combinations

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.readers.grid import Grid
from oigsat.classes.readers.header import are_distinct, are_series, odd_rows, own_labels
from oigsat.classes.spelling import canonical_label, is_number, unwrapped
from oigsat.errors import InputError
from oigsat.support.arrays import Ints

Doubts = Iterator[str]

NAMES = re.compile(
    r"(?i)(.*[ _.])?(names?|id|idx|index|no|nr)\.?|#|row|number"
    r"|(hypothes[ie]s|concept|model|classifier|rule|set|point|item|learner|algo(rithm)?|method)s?"
)
_REMARKS = re.compile(r"(?i)remarks?|notes|comments?|description")
_TOTAL = re.compile(r"(?i)\W*((grand |sub|row |column )?totals?|sum|summe|gesamt)\W*|(?-i:Σ)")
# These also name hypotheses and points, so they count only if the numbers agree.
_SUMMARY = re.compile(r"(?i)\W*(total\W.*|all|overall|mean|average|avg|median|std|count)\W*")
_TRUTH = {w: w[0] in "1ty" for w in ("1", "true", "t", "yes", "y", "0", "false", "f", "no", "n")}
_MISSING = re.compile(
    r"None|NaT|\\N|\?+|\*|\.\.\.|…|#.+[!?]|(?i:#?n[/.]?a\.?|<na>|nan|null|nil|undefined|missing)"
)
_MISSING_AMONG_NUMBERS = re.compile(r"(?i)none|unknown|n[/.]d\.?|[-–—−._]+")
_DASH = re.compile(r"[-–—−.]")
_COMMENT = re.compile(r"(#|//|%\s?\w).+|.*\s(#|//|%\s?\w).*")
_MARKUP = re.compile(r"[][(){}&\"',;:/|─-╿]|.*\\\\|:?[-=─]{3,}:?|.*[\w\])][,:]|\[\d+]|.*</\w+>")
_LIST = re.compile(r"\w*(\[.*[\s,].*]|\(.*[\s,].*\)|\{.*[\s,].*})|[01]([\s,;|]+[01]){2,}")

_mark: ContextVar[str | None] = ContextVar("mark", default=None)


@contextmanager
def expecting(mark: str | None) -> Iterator[None]:
    """Read a class whose undefined cells have this mark, which is then no cause for doubt."""
    token = _mark.set(mark and canonical_label(mark))
    try:
        yield
    finally:
        _mark.reset(token)


def refuse(doubts: Iterable[str]) -> None:
    for doubt in doubts:
        raise InputError(f"{doubt}; --as-written takes it as it stands")


def of_class(body: Grid, blank: str | None, guessed: bool) -> Doubts:
    """``guessed`` says that no suffix or option told the format."""
    mark, declared = _mark.get(), set().union(*body.declared)
    labels = [label for label in body.texts if label not in (mark, blank)]
    words = [label for label in labels if not is_number(label)]
    yield from _long_table(body)
    # A label that the file declares is no stray text, though it may be a mark.
    stray = [word for word in words if word not in declared and len(word) <= 200]
    stray = [word for word in stray if not _MISSING.fullmatch(word)]
    yield from _lists(body, stray, guessed)
    yield from _name_columns(body)
    yield from totals(body)
    yield from _other_rows(body)
    yield from _unlike_rows(body)
    yield from _missing_values(body, labels, words)
    yield from _remarks(body, stray)
    if words:
        yield from _two_spellings(body, declared)
    if mark is not None and mark not in map(canonical_label, body.texts) and len(labels) > 2:
        yield f"--undefined {mark!r} marks no cell; give it one of {shortlist(labels)}"


def _missing_values(body: Grid, labels: list[str], words: list[str]) -> Doubts:
    # Beside + or other single characters, a dash or a dot is one sign among several.
    among_signs = any(len(word) == 1 and word.isascii() and _is_sign(word) for word in words)
    for word in words:
        among_numbers = len(words) < len(labels) and len(words) == 1
        if (
            _MISSING.fullmatch(word)
            or (among_numbers and _MISSING_AMONG_NUMBERS.fullmatch(word))
            or (_DASH.fullmatch(word) and len(labels) > 2 and not among_signs)
        ):
            advice = f"fill it in, or give --undefined {word!r} for a partial class"
            yield f"{body.cell_with(word)}, which looks like a missing value; {advice}"


def _is_sign(word: str) -> bool:
    return word.casefold() not in _TRUTH and not _DASH.fullmatch(word)


def _lists(body: Grid, words: list[str], guessed: bool) -> Doubts:
    opened = [word for word in words if re.search(r"[\[({][\w\s'\".+-]+$", word)]
    if opened and any(re.match(r"[\w\s'\".+-]*[\])}]", word) for word in words):
        advice = "remove it, or give --input-format jsonl"
        yield f"{body.cell_with(opened[0])}, with a list's bracket; {advice}"
    if body.cells.shape[1] == 1:
        parts = {word: re.findall(r"[^\s,;:|/()[\]{}]+", word) for word in words}
        uses = Counter(part for split in parts.values() for part in split)
        items = {part for part in uses if guessed or uses[part] > 1 or is_number(part)}
        lists = [word for word in words if sum(part in items for part in parts[word]) > 1]
        if len(body.texts) > 2 and _are_spelt_rows(list(body.texts)):
            lists += body.texts
        for word in lists:
            advice = "give each point a column, or --input-format sets or words"
            yield f"{body.cell_with(word)}, which in one column is one label and no list; {advice}"
    lists = [word for word in words[:1000] if _LIST.fullmatch(word)]
    # If several points have such labels, they are tuples or sets by design.
    if lists and np.isin(body.cells, list(map(body.texts.index, lists))).any(axis=0).sum() == 1:
        yield f"{body.cell_with(lists[0])}, which looks like a list; give each point a column"


def _remarks(body: Grid, words: list[str]) -> Doubts:
    for name in filter(_REMARKS.fullmatch, body.column_names or ()) if words else ():
        yield f"column {name!r} looks like remarks; give --drop {name!r}"
    comments = list(filter(_COMMENT.fullmatch, words))
    if 0 < len(comments) < len(body.texts):
        yield f"{body.cell_with(comments[0])}, which looks like a comment; remove it"
    # Where all labels are signs, brackets and bars are labels too.
    if any(re.search(r"\w", text) for text in body.texts):
        for word in filter(_MARKUP.fullmatch, words):
            yield f"{body.cell_with(word)}, which looks like markup; remove it"


def _are_spelt_rows(labels: list[str]) -> bool:
    """Whether these are of one length over a small alphabet, as 011 and 100 are."""
    lengths, alphabet = set(map(len, labels)), set("".join(labels))
    are_numbers = all(map(is_number, labels)) and alphabet != {"0", "1"}
    return len(lengths) == 1 and min(lengths) > 1 and len(alphabet) <= 3 and not are_numbers


def _two_spellings(body: Grid, declared: set[str]) -> Doubts:
    labels, plain = body.texts, list(map(_folded, body.texts))
    only_truths = _TRUTH.keys() >= set(plain)
    seen: dict[str | bool, int] = {}
    for code, text in enumerate(plain):
        first = seen.setdefault(_TRUTH.get(text, text), code)
        if first == code or declared >= {labels[first], labels[code]}:
            continue
        # `false` at one point and the count 0 at another are no slip, nor are the letters f and n.
        both = plain[first] + text
        if plain[first] != text and not (only_truths and both not in ("fn", "nf", "ty", "yt")):
            beside = body.cells[:, (body.cells == first).any(axis=0)]
            if len(both) == 2 or code not in beside:
                continue
        found = f"{body.cell_with(labels[code])}, and {body.cell_with(labels[first])}"
        yield f"{found}: they differ only in case or spelling; spell them alike"


def _folded(label: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", unwrapped(label)).casefold().split())
    text = re.sub(r"(?<=[^\W\d]{2})[-_](?=[^\W\d]{2})", " ", text)
    text = re.sub(r"^b?['\"`“‘*]+(\w.{0,99}?)['\"`”’*]*$", r"\1", text)
    return canonical_label(re.sub(r"^0+(?=\d)|(?<=\w)[.,;!]$", "", text).replace(",", "."))


def totals(body: Grid) -> Doubts:
    """Rows and columns that are named as totals."""
    for row in _named_totals(body, body.cells, body.row_names or ()):
        yield f"row {body.line(row[0])} ({row[1]!r}) looks like a total; remove it"
    for _, name in _named_totals(body, body.cells.T, body.column_names or ()):
        yield f"column {name!r} looks like a total; give --drop {name!r}"


def _named_totals(body: Grid, rows: Ints, names: Iterable[str]) -> Iterator[tuple[int, str]]:
    for row, name in enumerate(names):
        if _TOTAL.fullmatch(name) or (_SUMMARY.fullmatch(name) and _sums_up(body, rows, row)):
            yield row, name


def _sums_up(body: Grid, rows: Ints, row: int) -> bool:
    """Whether a row is the sum or the mean of the two or more rows before it."""
    values = np.clip([float(text) if is_number(text) else 0 for text in body.texts], -1e9, 1e9)
    sums, own = values[rows[:row]].sum(axis=0), values[rows[row]]
    return row > 1 and own.any() and any(np.allclose(own, sums / n, atol=0.05) for n in (1, row))


def _other_rows(body: Grid) -> Doubts:
    """The header again, and a row that was commented out."""
    cells, names, heads = body.cells, body.row_names or (), body.column_names or ()
    header = sorted(map(canonical_label, heads))
    if header[1:] and set(header) <= set(body.texts):
        # Files joined end to end repeat their header, perhaps in another order.
        copies = np.array([sorted(body.spell(row)) == header for row in cells])
        new = set(header).difference(body.spell(np.unique(cells[~copies])))
        if new and 0 < 2 * copies.sum() <= len(cells):
            yield f"row {body.line(int(copies.argmax()))} repeats the header; remove it"
    marked = [row for row, name in enumerate(names) if name.startswith(("#", "%", "//"))]
    if 0 < len(marked) < len(names):
        found = f"row {body.line(marked[0])} is named {names[marked[0]]!r}"
        yield f"{found}; a comment starts with '# '"


def _unlike_rows(body: Grid) -> Doubts:
    """Rows with labels of their own that are totals, units or names."""
    cells, names = body.cells, body.row_names or ()
    if len(cells) < 3 or cells.shape[1] < 2 or len(body.texts) < 3:
        return
    own, numeric = own_labels(cells), np.array(list(map(is_number, body.texts)))
    for row in map(int, np.flatnonzero(own)):
        name, first = names[row] if names else "", body.texts[cells[row, 0]]
        is_titled = _TOTAL.fullmatch(first) or _SUMMARY.fullmatch(first)
        is_named = _SUMMARY.fullmatch(name) or (is_titled and numeric[cells[row, 1:]].all())
        # In a small table the last row may be the sum by chance, as (2, 2) is after the square.
        is_telling = cells.size > 20 or (cells.size > 10 and 2 * own[row] >= cells.shape[1])
        is_last = row == len(cells) - 1 > 2 and is_telling and numeric[cells[row, 1:]].all()
        if (is_named and numeric[cells[row, -1]]) or (is_last and _sums_up(body, cells, row)):
            found = f"row {body.line(row)} ({name or first!r})"
            yield f"{found} looks like the total or mean of the others; remove it"
    has_words = ~numeric[cells].all(axis=1)
    units = np.flatnonzero(~numeric[cells].any(axis=1)).tolist() if has_words.sum() == 1 else []
    is_table = body.expects_header or bool(body.column_names)
    for row in [*units, *odd_rows(body)]:
        # A constant hypothesis may have a label of its own, and in a word any hypothesis may.
        could_be_names = are_distinct(cells[row].tolist())
        is_first = row == 0 and (is_table or could_be_names)
        if is_first or (is_table and could_be_names and len(cells) > 4):
            found = f"row {body.line(row)} ({shortlist(body.spell(cells[row]), 4)}) shares no label"
            yield f"{found} with the rest; remove it if it holds units or names"


def _long_table(body: Grid) -> Doubts:
    """Two keys tell the rows apart, and nearly all their pairs occur."""
    heads, rows = body.column_names or (), len(body.cells)
    if not 2 <= body.cells.shape[1] <= 4 or not (heads or body.expects_header):
        return
    if are_series(heads) and not body.row_names and all(map(is_number, body.texts)):
        return
    keys = [*filter(None, [body.row_names]), *map(body.spell, body.cells.T)]
    named = [True] if body.row_names else []
    named += [bool(NAMES.fullmatch(head)) for head in heads]
    for one, two in combinations(range(len(keys)), 2):
        a, b = set(keys[one]), set(keys[two])
        most, pairs = max(len(a), len(b)), len(a) * len(b)
        full = len(keys) > 2 and rows > max(4, 0.75 * pairs) and a != b
        told = bool(heads) and (named[one] or named[two])
        likely = (full and most > 3) or ((full or told) and a.isdisjoint(b))
        if likely and 1.5 * most <= rows == len(set(zip(keys[one], keys[two], strict=True))):
            found = f"{keys[one][0]!r} and {keys[two][0]!r} in row {body.line(0)} look like"
            yield f"{found} the keys of a long table (hypothesis, point, label); pivot it"


def _name_columns(body: Grid) -> Doubts:
    """At a column of names or row numbers, nearly every row has a label of its own."""
    (count, width), heads = body.cells.shape, body.column_names or ()
    if count < 2 or width < 2 or 2 * len(body.texts) <= count:
        return
    sizes = 1 + np.count_nonzero(np.diff(np.sort(body.cells, axis=0), axis=0), axis=0)
    varied, own = sizes >= 0.9 * count, own_labels(body.cells.T)
    foreign, in_series = varied & (own >= 0.9 * count), are_series(heads)
    # A column that is named as the other points are needs more labels of its own to stand out.
    least = 6 if in_series else 3
    for column in map(int, np.flatnonzero(2 * sizes > count)):
        values = body.spell(body.cells[:, column])
        if heads and NAMES.fullmatch(heads[column]):
            is_doubtful = sizes[column] > 2 or (varied[column] and not {*values} <= {"0", "1"})
        elif not varied[column] or (width > 20 and 1 < column < width - 1):
            # Among many points, some will get another label from each of a few hypotheses.
            is_doubtful = False
        elif not any(map(is_number, values)):
            among_numbers = all(map(is_number, body.spell(np.delete(body.cells[0], column))))
            is_rare = 2 * foreign.sum() < width and count >= least
            is_numbered = count > 2 and len(values[0]) > 1 and are_series(values) and not in_series
            is_unlike = among_numbers and (count > 2 or not in_series)
            is_doubtful = foreign[column] and (is_rare or is_unlike or is_numbered)
        elif column == 0 and count > 2 and numbers_rows(values):
            is_set_apart = width > 2 and are_series(heads[1:]) and not in_series
            is_doubtful = is_set_apart or own[column] >= max(least - 1, count / 2)
        else:
            is_rare = 2 * varied.sum() <= width and own[column] >= max(least + 1, count / 2)
            is_doubtful = is_rare and all(map(str.isdecimal, values))
        if is_doubtful:
            yield names_in(body, column)


def numbers_rows(values: list[str]) -> bool:
    return any(values == list(map(str, range(first, first + len(values)))) for first in (0, 1))


def names_in(body: Grid, column: int) -> str:
    name = body.column_names and body.column_names[column]
    given = repr(name) if name else body.column_number(column)
    values = shortlist(body.spell(body.cells[:4, column]), 3)
    advice = f"give --names {given} or --drop {given}"
    return f"column {given} ({values}) looks like names or row numbers; {advice}"
