"""Whether the first row of a table holds names or labels."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from oigsat.classes.spelling import canonical_label, is_number
from oigsat.support.arrays import Ints

Verdict = Literal["names", "labels", "either"]


def is_numeral(text: str) -> bool:
    """Whether text is a number, or a word of digits such as 001."""
    return is_number(text) or text.isdecimal()


def judge_first_row(cells: Ints, texts: Sequence[str]) -> Verdict:
    """Names are distinct, and unlike the labels under them."""
    code_of: dict[str, int] = {}
    recode = [code_of.setdefault(canonical_label(text), len(code_of)) for text in texts]
    cells = np.array(recode, np.min_scalar_type(len(recode)))[cells]
    first, width = cells[0], cells.shape[1]
    below = np.zeros(len(code_of), np.bool_)
    # Files joined end to end repeat their header, which does not make its words labels.
    below[cells[1:][(cells[1:] != first).any(axis=1) | (width == 1)]] = True
    new = int(np.count_nonzero(~below[first]))
    labels = list(code_of)
    if new == width and 2 * sum(is_numeral(labels[code]) for code in first) < width:
        return "names"
    if new == 0 or len(set(first.tolist())) < width:
        return "labels"
    # Numbered points, or a name that is also a label: the row must stand out from all the others.
    if new >= 3 and 2 * new > width and new > 2 * _most_own_labels(cells[1:]):
        return "names"
    return "either"


def first_row_stands_out(cells: Ints, texts: Sequence[str]) -> bool:
    """Whether the first row is text that no other row uses, while the others share their labels."""
    first = cells[0]
    if len(cells) < 3 or any(is_numeral(texts[code]) for code in first):
        return False
    # The second row nearly always settles it.
    if any(np.isin(first, below).any() for below in (cells[1], cells[1:])):
        return False
    return 2 * _most_own_labels(cells[1:]) < len(first)


def _most_own_labels(cells: Ints) -> int:
    """The most cells, in any one row, whose labels no other row uses."""
    if cells.size == 0:
        return int(cells.shape[1])
    rows = np.broadcast_to(np.arange(len(cells), dtype=np.int32)[:, None], cells.shape)
    user = np.zeros(int(cells.max()) + 1, np.int32)
    user[cells] = rows
    shared = np.zeros(len(user), np.bool_)
    shared[cells[user[cells] != rows]] = True
    return int(np.count_nonzero(~shared[cells], axis=1).max())
