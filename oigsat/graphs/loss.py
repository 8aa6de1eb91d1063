"""Losses: what it costs to predict one label when the truth is another."""

import inspect
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.load import Shaped
from oigsat.classes.readers.doubts import refuse
from oigsat.classes.readers.files import is_file
from oigsat.classes.readers.grid import is_array, value_text
from oigsat.classes.readers.loss_table import (
    SHAPE,
    label_among,
    read_loss_table,
    require_few_labels,
    role,
)
from oigsat.classes.spelling import canonical_label
from oigsat.errors import InputError, LimitError
from oigsat.support.arrays import Ints
from oigsat.support.files import PathLike
from oigsat.support.notation import exact_number, meant

# A vertex's total loss, in steps, is a 32-bit integer in every formula.
MAX_STEPS = 2**31 - 1

_POWERS = {"absolute": 1, "squared": 2}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99}|/[1-9][0-9]{0,99})?")

# A name, a table's file, a table in which ``[prediction][truth]`` is the loss, or a function.
LossSource: TypeAlias = "PathLike | Iterable[Any] | Shaped | Callable[[Any, Any], Any] | Loss"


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
    """``absolute`` or ``squared``; or ``table``, with its (prediction, truth, loss) entries.

    A ``function`` stands in for the entries until the labels are known.
    """

    name: str
    entries: tuple[tuple[str, str, Fraction], ...] = ()
    function: Callable[[Any, Any], Any] | None = None

    @classmethod
    def of(cls, source: LossSource, as_written: bool = False) -> "Loss":
        if isinstance(source, Loss):
            return source
        if isinstance(source, str) and source in _POWERS:
            return cls(source)
        # Path.exists raises on a name too long.
        if isinstance(source, str | os.PathLike) and not os.path.exists(source):  # noqa: PTH110
            raise InputError(f"--loss takes absolute, squared or a table's file, not '{source}'")
        if is_file(source) or is_array(source) or isinstance(source, list | tuple):
            return _table(read_loss_table(source, as_written))
        if isinstance(source, Mapping) and all(hasattr(row, "items") for row in source.values()):
            return _table((p, y, row[y]) for p, row in source.items() for y in dict(row))
        if callable(source):
            return cls("table", function=source)
        raise InputError(
            "a loss is absolute, squared, a file, an array, a data frame, a function, or "
            "{prediction: {truth: loss}}"
        )

    def tabulated(self, labels: tuple[str, ...], as_written: bool = False) -> "Loss":
        """The loss on these labels, in a form that can be stored and checked."""
        require_few_labels(len(labels))
        if self.function is not None:
            return _tabulated(self.function, labels, as_written)
        if self.name in _POWERS:
            # The checker takes a label by its digits, so a float that means a third needs a table.
            numbers = list(filter(_NUMBER.fullmatch, labels))
            if len(numbers) == len(labels) and any(meant(x) != Fraction(x) for x in numbers):
                return _tabulated(lambda p, y: abs(p - y) ** _POWERS[self.name], labels, True)
            return self
        own = sorted({label for entry in self.entries for label in entry[:2]})
        pairs = ((label_among(label, own), label) for label in labels)
        spelt = {theirs: ours for theirs, ours in pairs if theirs not in labels}
        entries = ((spelt.get(p, p), spelt.get(y, y), loss) for p, y, loss in self.entries)
        return replace(self, entries=tuple(sorted(entries))) if spelt else self

    def useful_beyond(self, labels: tuple[str, ...], agnostic: bool) -> list[str]:
        """The table's other labels that could change α, were they among ``labels``."""
        table = {(p, y): loss for p, y, loss in self.entries}

        def is_no_better(other: str, label: str) -> bool:
            return all(table[label, y] <= table.get((other, y), math.inf) for y in labels)

        others = sorted({p for p, _ in table}.difference(labels))
        return [x for x in others if agnostic or not any(is_no_better(x, p) for p in labels)]

    def on(self, labels: tuple[str, ...]) -> Costs:
        return _costs(self, labels)

    def to_json(self) -> str | dict[str, dict[str, str]]:
        table: dict[str, dict[str, str]] = {}
        for prediction, truth, loss in self.entries:
            table.setdefault(prediction, {})[truth] = str(loss)
        return self.name if self.name in _POWERS else table

    def __str__(self) -> str:
        return f"{self.name} loss" if self.name in _POWERS else "loss by table"


def _tabulated(
    function: Callable[[Any, Any], Any], labels: tuple[str, ...], as_written: bool
) -> Loss:
    numbers = {label: meant(label) for label in labels if _NUMBER.fullmatch(label)}
    values = {label: int(x) if x.denominator == 1 else x for label, x in numbers.items()}
    names: list[str] = []
    # A built-in function may have no signature.
    with suppress(ValueError, TypeError):
        names = list(inspect.signature(function).parameters)
    first, second = map(_parameter_role, [*names, "", ""][:2])
    # scikit-learn's habit is (y_true, y_pred).
    truth_first = first != second and (first == "truth" or second == "prediction")
    losses = {}
    for p, y in product(labels, labels):
        pair = values.get(p, p), values.get(y, y)
        try:
            losses[p, y] = function(*reversed(pair)) if truth_first else function(*pair)
        except Exception as error:
            raise InputError(f"the loss fails on predicting {p!r} for {y!r}: {error!r}") from error
    table = _table((p, y, loss) for (p, y), loss in losses.items())
    if first and first == second and not as_written:
        refuse(
            f"the loss's parameters {names[0]!r} and {names[1]!r} both name the {first}, and their "
            "order matters; call them pred and true"
            for p, y in losses
            if losses[p, y] != losses[y, p]
        )
    return table


def _parameter_role(name: str) -> str | None:
    """In code a label is the truth; in a table's corner or title it may be any label."""
    return role(name) or ("truth" if re.search(r"(?i)label|lbl", name) else None)


def _table(cells: Iterable[tuple[object, object, object]]) -> Loss:
    table: dict[tuple[str, str], Fraction] = {}
    for *pair, written in cells:
        prediction, truth = map(label_text, pair)
        what = f"the loss of predicting {prediction!r} for {truth!r}"
        if (prediction, truth) in table:
            raise InputError(f"{what} is given twice")
        loss = table[prediction, truth] = exact_number(label_text(written), what)
        if prediction == truth and loss:
            raise InputError(f"{what} is {loss}, but the table's diagonal must be 0")
    return Loss("table", tuple((*pair, loss) for pair, loss in sorted(table.items())))


def label_text(label: object) -> str:
    """A label as the readers spell it."""
    return canonical_label(value_text(label))


@lru_cache(maxsize=8)
def _costs(loss: Loss, labels: tuple[str, ...]) -> Costs:
    require_few_labels(len(labels))
    if loss.name in _POWERS:
        if words := [label for label in labels if not _NUMBER.fullmatch(label)]:
            raise InputError(
                f"--loss {loss.name} needs labels that are numbers, not {shortlist(words, 3)}"
            )
        # In whole numbers, as a million fractions take seconds.
        numbers, denominator = _whole(list(map(Fraction, labels)))
        power = _POWERS[loss.name]
        losses, denominator = (
            [abs(p - y) ** power for p in numbers for y in numbers],
            denominator**power,
        )
    else:
        table = {(prediction, truth): each for prediction, truth, each in loss.entries}
        try:
            losses, denominator = _whole([table[p, y] for p in labels for y in labels])
        except KeyError as error:
            raise InputError(
                "the loss table lacks a label: it has no entry for predicting {!r} when the truth "
                "is {!r} ({})".format(*error.args[0], SHAPE)
            ) from None
    common = math.gcd(*losses) or 1
    require_countable(Fraction(max(losses), common))
    steps = np.array([each // common for each in losses]).reshape(len(labels), -1)
    return Costs(steps, Fraction(common, denominator) if max(losses) else Fraction(1))


def _whole(numbers: list[Fraction]) -> tuple[list[int], int]:
    """Their numerators over one denominator, and that."""
    denominator = math.lcm(*{each.denominator for each in numbers})
    return [each.numerator * (denominator // each.denominator) for each in numbers], denominator


def require_countable(steps: Fraction) -> None:
    if steps > MAX_STEPS:
        raise LimitError(
            "the losses are too fine: a total may not reach 2^31 times their greatest common "
            "divisor; round the labels or the table, and write a third as the text 1/3"
        )
