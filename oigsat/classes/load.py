"""One entry point for every way of giving a class."""

import logging
import mmap
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from oigsat.classes.core import HypothesisClass
from oigsat.classes.families import USAGES, build_family, is_family
from oigsat.classes.readers import lines, notices
from oigsat.classes.readers.arff import read_arff
from oigsat.classes.readers.cxt import read_cxt
from oigsat.classes.readers.grid import Grid, value_text
from oigsat.classes.readers.hgr import read_hgr
from oigsat.classes.readers.layout import Arrangement, Layout
from oigsat.classes.readers.npy import MAGIC, read_npy
from oigsat.classes.readers.objects import read_json, read_object
from oigsat.classes.readers.table import read_table
from oigsat.errors import InputError
from oigsat.support import files
from oigsat.support.compression import content_suffix, plain_text, read_content
from oigsat.support.limits import require_within

Source: TypeAlias = HypothesisClass | str | os.PathLike[str] | Iterable[Any]

_FORMATS = ("table", "json", "jsonl", "npy", "words", "sets", "arff", "cxt", "hgr")
_SUFFIXES = {"csv": "table", "tsv": "table", "ndjson": "jsonl"} | {name: name for name in _FORMATS}
_OTHER_READERS = {"words": lines.read_words, "arff": read_arff, "cxt": read_cxt, "hgr": read_hgr}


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
) -> HypothesisClass:
    """A hypothesis class from a file, ``"-"`` (standard input), a family or Python objects.

    The objects may be an array, a DataFrame, or any iterable of rows, words, sets or functions.
    ``names`` is the column that names the hypotheses and ``drop`` the columns to leave out, by
    name or by number from 1. ``header`` says whether the first row names the points. ``points``
    names the points, and is what functions are evaluated on. ``blank`` is the label of empty cells.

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
            return source
        hypotheses = build_family(source)
        notices.say_what_was_read(source, hypotheses)
        return hypotheses

    listed = None if points is None else list(points)
    dropped = [drop] if isinstance(drop, str | int) else [] if drop is None else drop
    layout = Layout(
        None if names is None else str(names),
        list(map(str, dropped)),
        header,
        transpose,
        None if listed is None else list(map(value_text, listed)),
        None if blank is None else value_text(blank),
    )
    if layout.blank == "":
        raise InputError("--blank needs a label, such as 0")
    if input_format not in (None, *_FORMATS):
        raise InputError(f"unknown --input-format {input_format!r}; use {', '.join(_FORMATS)}")
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else os.fspath(source)
        content, form = _content(source), input_format or _SUFFIXES.get(content_suffix(name))
        try:
            hypotheses, body = Arrangement(_parse(content, form, listed, layout), layout).read()
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
    elif input_format is not None:
        raise InputError("input_format is for files, and does not apply to Python objects")
    else:
        name, form = f"the {type(source).__name__}", None
        hypotheses, body = Arrangement(read_object(source, listed, layout.names), layout).read()
    doubts = [*notices.doubt_labels(hypotheses, guessed=not form), *notices.doubt_rows(body)]
    doubts += notices.doubt_columns(hypotheses, body, transpose)
    for message, grave in doubts:
        if grave and body.expects_header and input_format is None:
            raise InputError(f"{name}: {message} (--input-format table reads it as it is)")
    notices.say_what_was_read(name, hypotheses, body)
    for message, _ in doubts:
        logging.getLogger("oigsat").warning(message)
    return hypotheses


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
    return read_content(path)


def _parse(
    content: bytes | mmap.mmap, form: str | None, points: list[Any] | None, layout: Layout
) -> Grid:
    if form == "npy" or (form is None and content[: len(MAGIC)] == MAGIC):
        return read_npy(content)
    if re.match(rb"PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ", content):
        raise InputError("it is compressed; save CSV from .xlsx, or name it .gz, .bz2 or .xz")
    try:
        text = plain_text(content[:], "it").decode().replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    # Text pasted from Markdown. The first line break stays, and with it the line numbers.
    text = re.sub(r"\A```.*+((?s:.*)\n)```\s*\Z", r"\1", text)
    form = form or lines.format_of(text)
    if form in ("json", "jsonl"):
        return read_json(text, points, by_line=form == "jsonl")
    if form == "sets":
        return lines.read_sets(text, points)
    return read_table(text, layout) if form == "table" else _OTHER_READERS[form](text)
