"""Say what was read, and name the misreadings that would change the mathematics unseen."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import combinations

import numpy as np

from oigsat.classes.core import HypothesisClass, shortlist
from oigsat.classes.readers.grid import Grid
from oigsat.classes.readers.header import are_distinct, odd_rows, own_labels
from oigsat.classes.spelling import canonical_label, is_number, unwrapped

# A message, and whether it is reason enough to refuse a table.
Doubts = Iterator[tuple[str, bool]]

_NAMES = re.compile(r"(?i)names?|id|index|hypothes[ie]s|concept|model|classifier|set|point|item")
_TOTAL = re.compile(r"(?i)\W*((grand |sub)?totals?|sum|mean|average|avg|median|std|count)\W*")
_TRUTH = {w: w[0] in "1ty" for w in ("1", "true", "t", "yes", "y", "0", "false", "f", "no", "n")}
_MISSING = "a missing value"
_LOOKS = {
    _MISSING: r"None|NaT|\\N|\?|\*|\.\.\.|…|#.+[!?]|(?i:#?n/?a|<na>|nan|null|nil|undefined)",
    "a comment": r"(.*\s)?(#|//|%\s?\w).*",
    "a list": r"\w*[\[({].*[\s,].*[\])}]|[01]([\s,;|]+[01])+|0[01]{2,}",
    "a total": _TOTAL.pattern,
    "markup": r"[][(){}&\"',;:/|─-╿]|.*\\\\|:?[-=─]{3,}:?|.+[>,:]|\[\d+]",
}

_mark: ContextVar[str | None] = ContextVar("mark", default=None)


@contextmanager
def expecting(mark: str | None) -> Iterator[None]:
    """Read a class whose undefined cells have this mark, which is then no cause for doubt."""
    token = _mark.set(mark and canonical_label(mark))
    try:
        yield
    finally:
        _mark.reset(token)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "point"), counted(1200, "hypothesis")
    ('1 point', '1,200 hypotheses')
    """
    plural = {"hypothesis": "hypotheses", "vertex": "vertices"}.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"


def say_what_was_read(name: str, hypotheses: HypothesisClass, body: Grid | None = None) -> None:
    repeats = body.cells.size // len(hypotheses.points) - len(hypotheses) if body else 0
    sizes = (
        f"read {name}: {counted(len(hypotheses), 'hypothesis')}"
        + (f" ({counted(repeats, 'repeat')} merged)" if repeats else "")
        + f", {counted(len(hypotheses.points), 'point')}, "
        f"{counted(len(hypotheses.labels), 'label')} ({shortlist(hypotheses.labels)})"
    )
    logging.getLogger("oigsat").info("; ".join([sizes, *(body.notes if body else ())]))


def doubt_labels(hypotheses: HypothesisClass, body: Grid, guessed: bool) -> Doubts:
    labels, columns = hypotheses.labels, hypotheses.columns
    words = [label[:200] for label in labels if not is_number(label) and label != _mark.get()]
    opened = [word for word in words if re.search(r"[\[({][\w\s'\".+-]+$", word)]
    if opened and any(re.match(r"[\w\s'\".+-]*[\])}]", word) for word in words):
        yield f"{opened[0]!r} has a list's bracket; remove it, or give --input-format jsonl", True
    if len(columns) == 1 and max(map(len, labels)) > 1:
        parts = {word: re.findall(r"[^\s,;:|/()[\]{}]+", word) for word in words}
        uses = Counter(part for split in parts.values() for part in split)
        items = {part for part in uses if guessed or uses[part] > 1 or is_number(part)}
        lists = [word for word in words if sum(part in items for part in parts[word]) > 1]
        found = f"there is one column, so {shortlist(lists or labels, 1)} is one label and no list"
        yield f"{found}; give each point a column, or --input-format sets or words", bool(lists)
    declared = set().union(*body.declared)
    undeclared = [word for word in words if word not in declared]
    for kind, pattern in _LOOKS.items():
        # A label that the file declares is no stray text, though it may be a mark.
        suspects = words if kind == _MISSING else undeclared
        if odd := next(filter(re.compile(pattern).fullmatch, suspects), None):
            remedy = f"; --undefined {odd!r} makes the class partial" * (kind == _MISSING)
            yield f"{odd!r} looks like {kind}, but was read as a label{remedy}", False
    plain = list(map(_folded, labels)) if words else []
    seen: dict[str | bool, int] = {}
    firsts = [seen.setdefault(_TRUTH.get(text, text), code) for code, text in enumerate(plain)]
    for a, b in [(first, code) for code, first in enumerate(firsts) if first != code][:9]:
        # `false` at one point and the count 0 at another are no slip, nor are the letters f and n.
        meet = len(plain[a] + plain[b]) > 2 and (columns[(columns == a).any(axis=1)] == b).any()
        if plain[a] == plain[b] or _TRUTH.keys() >= {*plain} or meet:
            found = f"the labels {labels[a]!r} and {labels[b]!r} differ only in case or spelling"
            yield f"{found}, and count as two; if they are one label, spell them alike", False


def _folded(label: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", unwrapped(label)).casefold().split())
    text = re.sub(r"^b?['\"`“‘*]+(\w.{0,99}?)['\"`”’*]*$", r"\1", text)
    return canonical_label(re.sub(r"^0+(?=\d)|(?<=\w)[.,;!]$", "", text).replace(",", "."))


def first_total(names: Iterable[str]) -> str | None:
    return next(filter(_TOTAL.fullmatch, names), None)


def doubt_rows(body: Grid) -> Doubts:
    cells, names, heads = body.cells, body.row_names or (), body.column_names or ()
    header = sorted(map(canonical_label, heads)) if body.expects_header else []
    if header[1:] and set(header) <= set(body.texts):
        # Files joined end to end repeat their header, perhaps in another order.
        copies = np.array([sorted(body.spell(row)) == header for row in cells])
        new = set(header).difference(body.spell(np.unique(cells[~copies])))
        if new and 0 < 2 * copies.sum() <= len(cells):
            found = f"row {body.line(int(copies.argmax()))} repeats the header"
            yield f"{found}; if it is no hypothesis, remove it", 2 * len(new) > len(header)
    headed = not heads and not is_number(body.texts[cells[0, 0]]) and are_distinct(list(cells[0]))
    for row in odd_rows(body)[:1] if body.expects_header or headed else ():
        if body.expects_header or row == 0:
            found = f"row {body.line(row)} ({shortlist(body.spell(cells[row]), 4)}) shares no label"
            yield f"{found} with the rest; remove it if it is a note, or see --header", False
    if marked := [name for name in names if name.startswith(("#", "%", "//"))]:
        yield f"{marked[0]!r} was read as a name; a comment starts with '# '", False
    if total := first_total([*names, *heads]):
        apart = names[2:] and [names[row] for row in np.flatnonzero(own_labels(cells))[:1]]
        yield f"{total!r} looks like a total; if it is one, remove it", apart == [total]
    elif body.expects_header and len(cells) > 3 and cells.size > 10 and own_labels(cells)[-1]:
        values = np.clip([float(text) if is_number(text) else 0 for text in body.texts], -1e9, 1e9)
        sums, last = values[cells[:-1]].sum(axis=0), values[cells[-1]]
        if last.any() and any(np.allclose(last, sums / n, atol=0.05) for n in (1, len(cells) - 1)):
            yield "the last row is the total or mean of the others; if so, remove it", False


def doubt_columns(hypotheses: HypothesisClass, body: Grid, transposed: bool) -> Doubts:
    count, columns, points = len(hypotheses), hypotheses.columns, hypotheses.points
    if 2 <= body.cells.shape[1] <= 6 and (body.column_names or body.expects_header):
        keys = [*filter(None, [body.row_names]), *map(body.spell, body.cells.T)]
        told = body.row_names or any(map(_NAMES.fullmatch, points))
        for (one, a), (two, b) in combinations(zip(keys, map(set, keys), strict=True), 2):
            # Two keys tell the rows apart, and nearly all their pairs occur.
            rows, most, pairs = len(one), max(len(a), len(b)), len(a) * len(b)
            full = keys[2:] and rows > max(4, 0.75 * pairs) and (most > 3 or a.isdisjoint(b))
            likely = (full or (told and a.isdisjoint(b))) and 1.5 * most <= rows <= pairs
            if likely and are_distinct([*zip(one, two, strict=True)]):
                found = "names repeat as in a long table (hypothesis, point, label)"
                yield f"{found}; if it is one, pivot it", bool(full) and one is body.row_names
                return
    if count > 1 and len(hypotheses.labels) >= 0.9 * count and len(points) > 1:
        # At a column of names, nearly every hypothesis has a label of its own.
        varied = 1 + np.count_nonzero(np.diff(np.sort(columns, axis=1)), axis=1) >= 0.9 * count
        own = np.count_nonzero(np.bincount(columns.ravel())[columns] == 1, axis=1)
        unlike = (2 * own >= count) & (own >= 2) & (count > 2)
        named = np.array([_NAMES.fullmatch(point) is not None for point in points])
        for x in np.flatnonzero(varied & (named | (unlike & ~unlike.all())))[:3]:
            advice = f"give --names {points[x]!r} or --drop {points[x]!r}"
            advice = "remove that row, or give --header if it is first" if transposed else advice
            yield f"the labels of {points[x]!r} look like names, and remove edges; {advice}", False
