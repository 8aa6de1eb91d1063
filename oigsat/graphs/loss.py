"""Losses: what it costs to predict one label when the truth is another."""

import csv
import io
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.spelling import canonical_label
from oigsat.errors import InputError, LimitError
from oigsat.support.arrays import Ints
from oigsat.support.files import PathLike, read_bytes
from oigsat.support.notation import exact_number

MAX_LABELS = 1000
# A vertex's total loss, in steps, is a 32-bit integer in every formula.
MAX_STEPS = 2**31 - 1

_POWERS = {"absolute": 1, "squared": 2}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99}|/[1-9][0-9]{0,99})?")

# A name, a table's file, or a table in which ``[prediction][truth]`` is the loss.
LossSource: TypeAlias = "PathLike | Mapping[Any, Mapping[Any, Any]] | Loss"


@dataclass(frozen=True, eq=False)
class Costs:
    """Predicting label ``p`` when the truth is ``y`` costs ``steps[p, y] · step``.

    ``step`` is the greatest common divisor of the losses, so a deterministic α is a multiple of it.
    """

    steps: Ints
    step: Fraction

    def most(self, n: int) -> Fraction:
        """What no vertex exceeds on n points."""
        return n * int(self.steps.max()) * self.step


@dataclass(frozen=True)
class Loss:
    """``absolute`` or ``squared``; or ``table``, with its (prediction, truth, loss) entries."""

    name: str
    entries: tuple[tuple[str, str, Fraction], ...] = ()

    @classmethod
    def of(cls, source: LossSource) -> "Loss":
        if isinstance(source, Loss):
            return source
        if isinstance(source, str) and source in _POWERS:
            return cls(source)
        if isinstance(source, str | os.PathLike):
            return _table(_read_cells(source))
        if isinstance(source, Mapping) and all(isinstance(r, Mapping) for r in source.values()):
            return _table([(p, y, loss) for p, row in source.items() for y, loss in row.items()])
        raise InputError("a loss is absolute, squared, a file, or {prediction: {truth: loss}}")

    def on(self, labels: tuple[str, ...]) -> Costs:
        return _costs(self, labels)

    def to_json(self) -> str | dict[str, dict[str, str]]:
        table: dict[str, dict[str, str]] = {}
        for prediction, truth, loss in self.entries:
            table.setdefault(prediction, {})[truth] = str(loss)
        return self.name if self.name in _POWERS else table

    def __str__(self) -> str:
        return f"{self.name} loss" if self.name in _POWERS else "loss by table"


def _read_cells(path: PathLike) -> list[tuple[object, object, object]]:
    if not os.path.exists(path):  # noqa: PTH110, since Path.exists raises on a name too long
        raise InputError(f"--loss takes absolute, squared or a table's file, not {str(path)!r}")
    try:
        text = io.StringIO(read_bytes(path).decode("utf-8-sig"), newline="")
        rows = [row for row in csv.reader(text, skipinitialspace=True) if row]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"the loss table {path} is not CSV in UTF-8") from None
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        raise InputError(
            f"the loss table {path} needs comma-separated rows of one length: a corner and the "
            "true labels, then each prediction and its losses"
        )
    truths = rows[0][1:]
    return [(p, y, loss) for p, *row in rows[1:] for y, loss in zip(truths, row, strict=True)]


def _table(cells: list[tuple[object, object, object]]) -> Loss:
    table: dict[tuple[str, str], Fraction] = {}
    for *pair, written in cells:
        prediction, truth = map(label_text, pair)
        what = f"the loss of predicting {prediction!r} for {truth!r}"
        if (prediction, truth) in table:
            raise InputError(f"{what} is given twice")
        loss = table[prediction, truth] = exact_number(str(written), what)
        if prediction == truth and loss:
            raise InputError(f"{what} is {loss}, but the table's diagonal must be 0")
    return Loss("table", tuple((*pair, loss) for pair, loss in sorted(table.items())))


def label_text(label: object) -> str:
    """A label as the readers spell it."""
    return canonical_label(str(int(label) if isinstance(label, bool | np.bool_) else label))


@lru_cache(maxsize=8)
def _costs(loss: Loss, labels: tuple[str, ...]) -> Costs:
    if len(labels) > MAX_LABELS:
        raise LimitError(f"--loss takes at most {MAX_LABELS:,} labels, not {len(labels):,}")
    if loss.name in _POWERS:
        if words := [label for label in labels if not _NUMBER.fullmatch(label)]:
            raise InputError(
                f"--loss {loss.name} needs labels that are numbers, not {shortlist(words, 3)}"
            )
        numbers = list(map(Fraction, labels))
        losses = [abs(p - y) ** _POWERS[loss.name] for p in numbers for y in numbers]
    else:
        table = {(prediction, truth): each for prediction, truth, each in loss.entries}
        try:
            losses = [table[p, y] for p in labels for y in labels]
        except KeyError as error:
            raise InputError(
                "the loss table lacks a label: it has no entry for predicting {!r} when the truth "
                "is {!r}".format(*error.args[0])
            ) from None
    distinct = set(losses)
    denominator = math.lcm(*(each.denominator for each in distinct))
    step = Fraction(math.gcd(*(each.numerator for each in distinct)) or 1, denominator)
    require_countable(max(distinct) / step)
    steps = {each: int(each / step) for each in distinct}
    return Costs(np.array([steps[each] for each in losses]).reshape(len(labels), -1), step)


def require_countable(steps: Fraction) -> None:
    if steps > MAX_STEPS:
        raise LimitError(
            "the losses are too fine: a total may not reach 2^31 times their greatest common "
            "divisor; round the labels or the table, and write a third as the text 1/3"
        )
