"""One entry point for every way of giving a class."""

import mmap
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from oigsat.classes.core import HypothesisClass
from oigsat.classes.families import USAGES, build_family, is_family
from oigsat.classes.readers.grid import Grid, value_text
from oigsat.classes.readers.layout import Layout, Reading, arrange
from oigsat.classes.readers.notices import say_what_was_read, warn_of_misreadings
from oigsat.classes.readers.npy import MAGIC, read_npy
from oigsat.classes.readers.objects import read_json, read_object
from oigsat.classes.readers.text import guess_format, read_sets, read_table, read_words
from oigsat.errors import InputError
from oigsat.support import files
from oigsat.support.limits import require_within

Source: TypeAlias = HypothesisClass | str | os.PathLike[str] | Iterable[Any]

_FORMATS = ("table", "json", "npy", "words", "sets")
_SUFFIXES = {".csv": "table", ".tsv": "table"} | {f".{name}": name for name in _FORMATS}


def load(
    source: Source,
    *,
    names: str | int | None = None,
    drop: str | int | Iterable[str | int] | None = None,
    header: bool | None = None,
    transpose: bool = False,
    input_format: str | None = None,
    points: Iterable[Any] | None = None,
) -> HypothesisClass:
    """A hypothesis class from a file, ``"-"`` (standard input), a family or Python objects.

    The objects may be an array, a DataFrame, or any iterable of rows, words, sets or functions.
    ``names`` is the column that names the hypotheses and ``drop`` the columns to leave out, by
    name or by number from 1. ``header`` says whether the first row names the points. ``points``
    names the points, and is what functions are evaluated on.

    >>> load("ball:4,1")
    <HypothesisClass: 5 hypotheses, 4 points, 2 labels>
    >>> load([lambda x, t=t: x < t for t in range(3)], points=[0, 1]).row(1)
    ('1', '0')
    """
    if isinstance(source, HypothesisClass) or (isinstance(source, str) and is_family(source)):
        options = {"--names": names, "--drop": drop, "--header or --no-header": header}
        options |= {"--transpose": transpose or None, "--input-format": input_format}
        given = [option for option, value in options.items() if value is not None]
        if given or points is not None:
            what = source if isinstance(source, str) else "a class that is already loaded"
            raise InputError(f"{[*given, 'points'][0]} is for tables, and does not apply to {what}")
        if isinstance(source, HypothesisClass):
            return source
        hypotheses = build_family(source)
        say_what_was_read(source, Reading(hypotheses, len(hypotheses), ()))
        return hypotheses

    listed = None if points is None else list(points)
    dropped = [drop] if isinstance(drop, str | int) else [] if drop is None else drop
    layout = Layout(
        None if names is None else str(names),
        list(map(str, dropped)),
        header,
        transpose,
        None if listed is None else list(map(value_text, listed)),
    )
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else os.fspath(source)
        content = _content(source)
        try:
            reading = arrange(_parse(content, _format_of(name, input_format), listed), layout)
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
    elif input_format is not None:
        raise InputError("input_format is for files, and does not apply to Python objects")
    else:
        name = f"the {type(source).__name__}"
        reading = arrange(read_object(source, listed, layout.names), layout)
    say_what_was_read(name, reading)
    warn_of_misreadings(reading.hypotheses, transpose)
    return reading.hypotheses


def _format_of(name: str, input_format: str | None) -> str | None:
    if input_format is not None and input_format not in _FORMATS:
        raise InputError(f"unknown --input-format {input_format!r}; use {', '.join(_FORMATS)}")
    return input_format or _SUFFIXES.get(Path(name).suffix.lower())


def _content(source: str | os.PathLike[str]) -> bytes | mmap.mmap:
    if source == "-":
        return files.read_stream(sys.stdin.buffer, "standard input")
    path = Path(source)
    try:
        if path.suffix == ".npy" and path.is_file() and (size := path.stat().st_size):
            require_within("max_file_size", size, str(path))
            # Copying a large array into memory would cost as much as all the rest.
            with path.open("rb") as stream:
                return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        if re.fullmatch(r"\w*(:[^/\\]*)?", str(source)) and not (source and path.exists()):
            raise InputError(f"{str(source)!r} is neither a file nor a family ({' '.join(USAGES)})")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return files.read_bytes(path)


def _parse(content: bytes | mmap.mmap, input_format: str | None, points: list[Any] | None) -> Grid:
    if input_format == "npy" or (input_format is None and content[: len(MAGIC)] == MAGIC):
        return read_npy(content)
    if content[:4] == b"PK\x03\x04":
        raise InputError("a zipped file such as .xlsx or .npz cannot be read; save CSV or .npy")
    try:
        text = str(content, "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError("it holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8")
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        # Pasted from Markdown. The first line break stays, and with it the line numbers.
        text = text[text.index("\n") : text.rindex("```")]
    match input_format or guess_format(text):
        case "json":
            return read_json(text, points)
        case "words":
            return read_words(text)
        case "sets":
            return read_sets(text, points)
    return read_table(text)
