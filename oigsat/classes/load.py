"""One entry point for every way of giving a class."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

from oigsat.classes.core import HypothesisClass
from oigsat.classes.families import USAGES, build_family, is_family
from oigsat.classes.readers import doubts, notices
from oigsat.classes.readers.files import FORMATS, is_file, name_of, naming, read_file
from oigsat.classes.readers.grid import Grid, value_text
from oigsat.classes.readers.layout import Arrangement, Layout
from oigsat.classes.readers.objects import read_object
from oigsat.errors import InputError
from oigsat.support.files import file_behind, note_input


class Shaped(Protocol):
    """An array, a tensor, a sparse matrix or a data frame."""

    @property
    def shape(self) -> Any: ...


Source: TypeAlias = HypothesisClass | str | os.PathLike[str] | Iterable[Any] | Shaped


def load(
    source: Source,
    *,
    names: str | int | None = None,
    drop: str | int | Iterable[str | int] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    input_format: str | None = None,
    points: Iterable[Any] | None = None,
    blank: str | int | None = None,
    as_written: bool = False,
) -> HypothesisClass:
    """A hypothesis class from a file, ``"-"`` (standard input), a family or Python objects.

    The objects may be an open file, an array, a data frame, or rows, words, sets or functions.
    ``names`` is the column that names the hypotheses and ``drop`` the columns to leave out, by
    name or by number from 1. ``header`` says whether the first row names the points. ``points``
    names the points, and is what functions are evaluated on. ``blank`` is the label of empty cells.
    A table that seems to hold more than labels is refused, unless it is taken ``as_written``.

    >>> load("ball:4,1")
    <HypothesisClass: 5 hypotheses, 4 points, 2 labels>
    >>> load([lambda x, t=t: x < t for t in range(3)], points=[0, 1]).row(1)
    ('1', '0')
    """
    if isinstance(source, HypothesisClass) or (isinstance(source, str) and is_family(source)):
        options = {"--names": names, "--drop": drop, "--header or --no-header": header}
        options |= {"--transpose": transpose or None, "--input-format": input_format}
        options |= {"--blank": blank, "points": points}
        if given := [option for option, value in options.items() if value is not None]:
            what = source if isinstance(source, str) else "a class that is already loaded"
            raise InputError(f"{given[0]} is for tables, and does not apply to {what}")
        if isinstance(source, HypothesisClass):
            note_input(source._origin)
            return source
        hypotheses = build_family(source)
        notices.say_what_was_read(source, hypotheses)
        return hypotheses

    listed = None if points is None else list(points)
    layout = layout_of(names, drop, header, transpose, listed, blank, as_written)
    if is_file(source):
        _require_no_misspelt_family(source)
    hypotheses, body = read_class(source, layout, input_format, listed)
    notices.say_what_was_read(name_of(source), hypotheses, body)
    return replace(hypotheses, _origin=file_behind(source))


def read_class(
    source: Source, layout: Layout, input_format: str | None = None, points: list[Any] | None = None
) -> tuple[HypothesisClass, Grid]:
    hypotheses, body, guessed = arranged(source, layout, input_format, points)
    if body.by_hand and not layout.as_written:
        with naming(name_of(source)):
            doubts.refuse(doubts.of_class(body, layout.blank, guessed))
    return hypotheses, body


def layout_of(
    names: str | int | None,
    drop: str | int | Iterable[str | int] | None,
    header: bool | None,
    transpose: bool,
    points: list[Any] | None,
    blank: str | int | None,
    as_written: bool,
) -> Layout:
    dropped = [drop] if isinstance(drop, str | int) else [] if drop is None else drop
    layout = Layout(
        None if names is None else str(names),
        list(map(str, dropped)),
        header,
        transpose,
        None if points is None else list(map(value_text, points)),
        None if blank is None else value_text(blank),
        as_written,
    )
    if layout.blank == "":
        raise InputError("--blank needs a label, such as 0")
    return layout


def arranged(
    source: Source, layout: Layout, input_format: str | None, points: list[Any] | None
) -> tuple[HypothesisClass, Grid, bool]:
    """A table as a class and as it is written, and whether its format was a guess."""
    if input_format not in (None, *FORMATS):
        raise InputError(f"unknown --input-format {input_format!r}; use {', '.join(FORMATS)}")
    if is_file(source):
        grid, guessed = read_file(source, layout, input_format, points)
        with naming(name_of(source)):
            return *Arrangement(grid, layout).read(), guessed
    if input_format is not None:
        raise InputError("input_format is for files, and does not apply to Python objects")
    return *Arrangement(read_object(source, points, layout.names), layout).read(), True


def _require_no_misspelt_family(source: object) -> None:
    text = os.fspath(source) if isinstance(source, str | os.PathLike) else "-"
    # Path.exists raises on a name too long.
    if re.fullmatch(r"\w*(:[^/\\]*)?", text) and not os.path.exists(text):  # noqa: PTH110
        raise InputError(f"{text!r} is neither a file nor a family ({' '.join(USAGES)})")
