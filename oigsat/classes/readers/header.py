"""Whether a row of a table holds names or labels."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from oigsat.classes.readers.grid import Grid
from oigsat.classes.spelling import canonical_label, is_number
from oigsat.support.arrays import Ints


def are_distinct(values: Sequence[object]) -> bool:
    return len(set(values)) == len(values)


def are_series(names: Sequence[str]) -> bool:
    """Whether names belong together, so that none of them heads another kind of column.

    >>> [are_series(names) for names in (["x1", "x2"], ["p", "q", "r"], ["n", "a", "b"])]
    [True, True, False]
    """
    stems = {re.sub(r"[-+]?[\d.]+", "0", name) for name in names}
    letters = "".join(names).lower()
    is_alphabet = len(letters) == len(names) and letters in "abcdefghijklmnopqrstuvwxyzw"
    return bool(names) and (is_alphabet or (len(stems) == 1 and "0" in min(stems)))


def judge_first_row(cells: Ints, texts: Sequence[str]) -> Literal["names", "labels", "either"]:
    """Names are distinct, and unlike the labels under them."""
    labels, recode = np.unique(np.array([*map(canonical_label, texts)], "O"), return_inverse=True)
    cells = recode.astype(np.min_scalar_type(len(labels)))[cells]
    first, rest, width = cells[0], cells[1:], cells.shape[1]
    # Files joined end to end repeat their header, which does not make its words labels.
    new = np.count_nonzero(~np.isin(first, rest[(rest != first).any(axis=1) | (width == 1)]))
    if new == width and 2 * _are_words(labels[first]).sum() > width:
        return "names"
    if new == 0 or not are_distinct(first.tolist()):
        return "labels"
    # Numbered points, or a name that is also a label: the row must stand out from all the others.
    apart = len(rest) and new > max(2, width / 2, 2 * own_labels(rest).max())
    return "names" if apart else "either"


def odd_rows(grid: Grid) -> list[int]:
    """Rows of words, or of distinct numbers, that no other row uses, while the others share."""
    cells, words, width = grid.cells, _are_words(grid.texts), grid.cells.shape[1]
    own = own_labels(cells) if words.any() or len(words) > width > 2 else np.zeros(0, int)
    if len(rest := own[own < width]) < 2 or 2 * rest.max() >= width:
        return []
    odd = np.flatnonzero(own == width).tolist()
    return [row for row in odd if words[cells[row]].all() or len(set(cells[row])) == width > 2]


def own_labels(cells: Ints) -> Ints:
    """For each row, the number of its cells whose labels no other row uses."""
    rows = np.broadcast_to(np.arange(len(cells), dtype=np.int32)[:, None], cells.shape)
    user = np.zeros(int(cells.max()) + 1, np.int32)
    user[cells] = rows
    shared = np.zeros(len(user), np.bool_)
    shared[cells[user[cells] != rows]] = True
    return np.asarray(np.count_nonzero(~shared[cells], axis=1))


def _are_words(texts: Sequence[str]) -> Ints:
    return np.array([not (is_number(text) or text.isdecimal()) for text in texts])
