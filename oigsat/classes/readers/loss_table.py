"""From a file, an array or a data frame to the cells of a loss table."""

import logging
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from oigsat.classes.core import shortlist
from oigsat.classes.readers.doubts import Doubts, refuse
from oigsat.classes.readers.files import is_file, name_of, naming, read_file
from oigsat.classes.readers.grid import Grid, value_text
from oigsat.classes.readers.header import are_distinct
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.objects import read_object
from oigsat.classes.spelling import canonical_label, is_number, with_decimal_points
from oigsat.errors import InputError, LimitError

MAX_LABELS = 1000
SHAPE = "the first row names the truths, the first column the predictions; arrays count from 0"

_LAYOUT = Layout(header=True)
_ROLES = {
    "prediction": r"y?(pred[a-z]*|hat)|guess[a-z]*|output|decision|action|estimated?|forecast|p|ŷ",
    "truth": r"y?true|truths?|actuals?|real|gold|gt|targets?|ref(erence)?|observed|correct|t",
}
_FOR_CLASSES = re.compile(r"; [^;]*(--input-format|neighbourhoods)[^;]*$")
_log = logging.getLogger("oigsat")


def read_loss_table(source: Any, as_written: bool) -> list[tuple[str, str, str]]:
    """Each cell as (prediction, truth, loss)."""
    name = name_of(source)
    try:
        grid = read_file(source, _LAYOUT)[0] if is_file(source) else read_object(source, None)
    except InputError as error:
        # The readers speak of classes, and of options that do not apply to a loss.
        cause = _FOR_CLASSES.sub("", str(error))
        if re.search(r"\bclass (is a 2-D|needs the key)", cause):
            cause = f"{name} is no 2-D table; {SHAPE}"
        raise type(error)(f"the loss table cannot be read: {cause}") from None
    with naming(name):
        rows, skipped = _with_margins(grid), list(grid.skipped)
        # A title of one cell fewer than the rows passes for R's header.
        if not rows[0][0] and not is_number(rows[1][0]) and _is_square(_labelled(rows[1:])):
            skipped.append(" ".join(rows.pop(0)).strip())
        rows = _labelled(rows)
        square = _is_square(rows)
        (corner, *heads), *rows = rows
        corner, names = corner.removeprefix("# "), [row[0] for row in rows]
        if not heads or (is_number(corner) and not square):
            raise InputError(f"the table seems to start with losses, but {SHAPE}")
        if "" in (*names, *heads):
            raise InputError(f"a row or a column has no label; {SHAPE}")
        if not are_distinct(names):
            raise InputError(
                f"the first column ({shortlist(names, 4)}) repeats a label, but {SHAPE}"
            )
        losses = with_decimal_points([loss for row in rows for loss in row[1:]])
        cells = [(*pair, loss) for pair, loss in zip(product(names, heads), losses, strict=True)]
        by_truth = tuple(map(role, corner.split("\\"))) == ("truth", "prediction")
        if not (by_truth or as_written or _is_symmetric(cells)):
            refuse(_doubts_of_direction(corner, skipped))
    read = f"read {name}: a loss, with a row for each {'truth' if by_truth else 'prediction'}"
    _log.info("; ".join([read, *grid.notes, *(f"skipped {shortlist([x])}" for x in skipped[:3])]))
    return [(y, p, loss) for p, y, loss in cells] if by_truth else cells


def require_few_labels(count: int) -> None:
    if count > MAX_LABELS:
        raise LimitError(f"--loss takes at most {MAX_LABELS:,} labels, not {count:,}")


def role(text: str) -> str | None:
    """What a name says that it stands for.

    >>> role("True label"), role("y_hat"), role("cost")
    ('truth', 'prediction', None)
    """
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    found = (name for word in words for name in _ROLES if re.fullmatch(_ROLES[name], word))
    # y is the truth only where no other word says more, as one does in y_hat.
    return next(found, "truth" if "y" in words else None)


def _is_symmetric(cells: list[tuple[str, str, str]]) -> bool:
    table = {tuple(map(canonical_label, pair)): canonical_label(loss) for *pair, loss in cells}
    return all(table.get(pair[::-1], loss) == loss for pair, loss in table.items())


def _doubts_of_direction(corner: str, titles: list[str]) -> Doubts:
    """Only a corner that names both axes turns the table. A mere hint of that is a doubt."""
    above, _, beside = corner.partition("\\")
    rows, columns = role(above), role(beside)
    advice = "write true\\pred in the corner if a row is a truth, or pred\\true if a prediction"
    is_unknown = above and beside and not (rows or columns)
    if rows == "truth" or columns == "prediction" or is_unknown:
        shown = corner.strip("\\")
        yield f"the corner '{shown}' leaves in doubt what a row is; {advice}"
    for title in () if rows or columns else titles:
        stated = re.search(r"(?i)\brows?\s*(?:are|is|=|:)\s*(?:the |an? )?(\w+)", title)
        hints = role(title) or re.search(r"(?i)\b(row|column)s?\b", title)
        if hints and not (stated and role(stated[1]) == "prediction"):
            yield f"the title {shortlist([title])} leaves in doubt what a row is; {advice}"


def _labelled(rows: list[list[str]]) -> list[list[str]]:
    """With the header spelt as the first column is, and without the columns of remarks."""
    names = [canonical_label(row[0]) for row in rows[1:]]
    columns = []
    for head, *cells in list(zip(*rows, strict=True))[1:]:
        label = label_among(canonical_label(head), names)
        if label in names or all(re.fullmatch(r"[-+\d.,/eE]+", cell) for cell in cells):
            columns.append([label, *cells])
    return [[row[0], *(column[x] for column in columns)] for x, row in enumerate(rows)]


def label_among(label: str, known: Sequence[str]) -> str:
    """The one known label that differs from this in case only; or else this."""
    if label in known:
        return label
    alike = [other for other in known if other.casefold() == label.casefold()]
    return alike[0] if len(alike) == 1 else label


def _with_margins(grid: Grid) -> list[list[str]]:
    """The table as text, with labels in its first row and column."""
    filled = (grid.cells != (grid.texts.index("") if "" in grid.texts else -1)).any(axis=0)
    cells = grid.cells[:, filled] if grid.expects_header else grid.cells
    # The margins may hold a header, an index and the predictions.
    require_few_labels(max(len(cells) - grid.expects_header, cells.shape[1] - 2))
    rows = list(map(grid.spell, cells))
    if not grid.expects_header:
        heads = grid.column_names or [str(x) for x in range(cells.shape[1])]
        index = range(len(rows)) if grid.column_names is None else grid.index
        rows.insert(0, list(heads))
        if (names := grid.row_names or index) is not None:
            rows = [
                [value_text(x), *row] for x, row in zip([grid.corner, *names], rows, strict=True)
            ]
    # An index that only numbers the rows stands before the column of predictions.
    if rows and len(first := rows[0]) > 2 and not first[0].strip("\\") and not is_number(first[1]):
        inner = [row[1:] for row in rows]
        rows = inner if _is_square(_labelled(inner)) else rows
    if len(rows) < 2 or len(rows[0]) < 2:
        raise InputError(f"a loss table needs rows of one length, where {SHAPE}")
    return rows


def _is_square(rows: list[list[str]]) -> bool:
    """Whether the first row and the first column hold the same labels, each once."""
    heads = sorted(map(canonical_label, rows[0][1:]))
    return are_distinct(heads) and heads == sorted(canonical_label(row[0]) for row in rows[1:])
