"""Say what was read, and warn of the misreadings that would change the mathematics unseen."""

import logging
import re
import unicodedata

import numpy as np

from oigsat.classes.core import HypothesisClass, shortlist
from oigsat.classes.readers.layout import Reading
from oigsat.classes.spelling import canonical_label

_NAME_HEADERS = {"name", "names", "id", "index", "hypothesis", "hypotheses", "concept"}
_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "?", "#div/0!", "#ref!", "#value!"}
_log = logging.getLogger("oigsat")


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "point"), counted(1200, "hypothesis")
    ('1 point', '1,200 hypotheses')
    """
    plural = {"hypothesis": "hypotheses", "vertex": "vertices"}.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"


def say_what_was_read(name: str, reading: Reading) -> None:
    hypotheses = reading.hypotheses
    repeats = reading.rows - len(hypotheses)
    sizes = (
        f"read {name}: {counted(len(hypotheses), 'hypothesis')}"
        + (f" ({counted(repeats, 'repeat')} merged)" if repeats else "")
        + f", {counted(len(hypotheses.points), 'point')}, "
        f"{counted(len(hypotheses.labels), 'label')} ({shortlist(hypotheses.labels)})"
    )
    _log.info("; ".join([sizes, *reading.notes]))


def warn_of_misreadings(hypotheses: HypothesisClass, transposed: bool) -> None:
    if suspects := _name_like_points(hypotheses):
        advice = (
            "remove that row, or give --header if it is the first"
            if transposed
            else f"give --names {suspects[0]!r} or --drop {suspects[0]!r}"
        )
        _log.warning(
            f"the labels of {shortlist(suspects, 3)} look like names, and as labels they remove "
            f"nearly every edge; {advice}"
        )
    labels = hypotheses.labels
    if len(hypotheses.points) == 1 and all(re.fullmatch(r"[\d\s]{2,}", text) for text in labels):
        _log.warning(
            f"each row was read as one label, such as {labels[0]!r}; "
            "if it holds several, separate them by commas or give --input-format words"
        )
    if twins := _look_alikes(labels):
        how = "case" if twins[0].casefold() == twins[1].casefold() else "spelling"
        _log.warning(
            f"the labels {twins[0]!r} and {twins[1]!r} differ only in {how}, and count as two; "
            "if they are one label, spell them alike"
        )
    if missing := [label for label in labels if label.casefold() in _MISSING]:
        _log.warning(f"{missing[0]!r} looks like a missing value, but was read as a label")


def _name_like_points(hypotheses: HypothesisClass) -> list[str]:
    """Points where nearly every hypothesis has a label of its own, which ordinary points lack."""
    count, columns = len(hypotheses), hypotheses.columns
    if count < 2 or len(hypotheses.labels) < 0.9 * count or len(columns) < 2:
        return []
    ordered = np.sort(columns, axis=1)
    varied = 1 + np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1) >= 0.9 * count
    uses = np.bincount(columns.ravel())
    own = np.count_nonzero(uses[columns] == 1, axis=1)
    # Any two hypotheses that differ at a point have labels of their own there.
    unlike = (2 * own >= count) & (own >= 2) & (count > 2)
    if unlike.all():
        unlike[:] = False
    return [
        hypotheses.points[point]
        for point in np.flatnonzero(varied)
        if unlike[point] or hypotheses.points[point].casefold() in _NAME_HEADERS
    ]


def _look_alikes(labels: tuple[str, ...]) -> tuple[str, str] | None:
    seen: dict[str, str] = {}
    for label in labels:
        folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
        folded = canonical_label(re.sub(r"^0+(?=\d)", "", folded).replace(",", "."))
        if seen.setdefault(folded, label) != label:
            return seen[folded], label
    return None
