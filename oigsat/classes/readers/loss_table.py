"""From a file, an array or a data frame to the cells of a loss table."""

import logging
import re
from typing import Any

from oigsat.classes.readers.files import is_file, name_of, naming, read_file
from oigsat.classes.readers.grid import Grid, value_text
from oigsat.classes.readers.header import are_distinct
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.objects import read_object
from oigsat.classes.spelling import canonical_label, is_number
from oigsat.errors import InputError, LimitError

MAX_LABELS = 1000
SHAPE = "the first row names the truths, the first column the predictions; arrays count from 0"

_LAYOUT = Layout(names=None, drop=(), header=True, transpose=False, points=None, blank=None)
_ROLES = {
    "prediction": r"(y_?)?(pred[a-z]*|hat)|guess[a-z]*|output|decision|action|estimated?|p|ŷ",
    "truth": r"(y_?)?true|truths?|actuals?|real|gold|targets?|reference|observed|correct|y|t",
}
_FOR_CLASSES = re.compile(r"; [^;]*(--input-format|neighbourhoods)[^;]*$")
# In 1,000 the comma may separate thousands, so that stays as it is and is refused.
_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}$)\d+,\d+")
_log = logging.getLogger("oigsat")


def read_loss_table(source: Any) -> list[tuple[str, str, str]]:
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
        rows, notes = _with_margins(grid), list(grid.notes)
        # A title of one cell fewer than the rows passes for R's header.
        if not rows[0][0] and not is_number(rows[1][0]) and _is_square(rows[1:]):
            notes.append(f"skipped {' '.join(rows.pop(0)).strip()[:60]!r}")
        square = _is_square(rows)
        (corner, *heads), *rows = rows
        corner, names = corner.removeprefix("# "), [row[0] for row in rows]
        if is_number(corner) and not square:
            raise InputError(f"the table seems to start with losses, but {SHAPE}")
        if "" in (*names, *heads):
            raise InputError(f"a row or a column has no label; {SHAPE}")
        cells = [
            (p, y, _number(loss)) for p, *row in rows for y, loss in zip(heads, row, strict=True)
        ]
        turned = [(y, p, loss) for p, y, loss in cells]
        by_truth = set(cells) != set(turned) and _rows_are_truths(corner, notes, name)
    read = f"read {name}: a loss, with a row for each {'truth' if by_truth else 'prediction'}"
    _log.info("; ".join([read, *notes]))
    return turned if by_truth else cells


def require_few_labels(count: int) -> None:
    if count > MAX_LABELS:
        raise LimitError(f"--loss takes at most {MAX_LABELS:,} labels, not {count:,}")


def role(text: str) -> str | None:
    """What a name says that it stands for.

    >>> role("True label"), role("y_hat"), role("cost")
    ('truth', 'prediction', None)
    """
    words = re.findall(r"(?:y_)?[^\W_]+", text.casefold())
    found = (name for word in words for name in _ROLES if re.fullmatch(_ROLES[name], word))
    return next(found, None)


def _rows_are_truths(corner: str, notes: list[str], name: str) -> bool:
    """Only a corner that names both axes turns the table. A mere hint of that is no ground."""
    above, _, beside = corner.partition("\\")
    rows, columns = role(above), role(beside)
    if (rows, columns) == ("truth", "prediction"):
        return True
    advice = "write true\\pred in the corner if a row is a truth, or pred\\true if a prediction"
    if rows == "truth" or columns == "prediction":
        shown = corner.strip("\\")
        raise InputError(f"the corner '{shown}' leaves in doubt what a row is; {advice}")
    if not (rows or columns) and ((above and beside) or any(map(role, notes))):
        _log.warning(f"{name} was read with a row for each prediction; {advice}")
    return False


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
        rows = inner if _is_square(inner) else rows
    if len(rows) < 2 or len(rows[0]) < 2:
        raise InputError(f"a loss table needs rows of one length, where {SHAPE}")
    return rows


def _number(text: str) -> str:
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _is_square(rows: list[list[str]]) -> bool:
    """Whether the first row and the first column hold the same labels, each once."""
    heads = sorted(map(canonical_label, rows[0][1:]))
    return are_distinct(heads) and heads == sorted(canonical_label(row[0]) for row in rows[1:])
