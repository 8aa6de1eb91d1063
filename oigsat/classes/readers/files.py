"""From a path, standard input or an open file to the reader of its format."""

import mmap
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from oigsat.classes.readers import exact, lines, matrices, signatures
from oigsat.classes.readers.arff import read_arff
from oigsat.classes.readers.cxt import read_cxt
from oigsat.classes.readers.frames import read_parquet
from oigsat.classes.readers.grid import Grid
from oigsat.classes.readers.hgr import read_hgr
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.npy import read_npy
from oigsat.classes.readers.objects import read_json
from oigsat.classes.readers.points import read_point_table
from oigsat.classes.readers.table import read_table
from oigsat.classes.readers.workbook import read_xlsx
from oigsat.errors import InputError
from oigsat.support.compression import content_suffix, plain_text, read_content
from oigsat.support.files import note_input, read_stream
from oigsat.support.limits import require_within

_BY_SUFFIX = ("table", "json", "jsonl", "words", "sets", "arff", "cxt", "hgr", "mtx", "npy")
# Text is also saved under these suffixes, so only the content tells.
FORMATS = (*_BY_SUFFIX, "npz", "mat", "xlsx", "parquet")
_SUFFIXES = {"csv": "table", "tsv": "table", "ndjson": "jsonl"} | {x: x for x in _BY_SUFFIX}
_TEXT_READERS = {
    "words": lines.read_words,
    "arff": read_arff,
    "cxt": read_cxt,
    "hgr": read_hgr,
    "mtx": matrices.read_mtx,
}


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))


def name_of(source: object) -> str:
    """What messages call a source."""
    path = source if isinstance(source, str | os.PathLike) else None
    if path is None and is_file(source):
        path = getattr(source, "name", None)
    if not isinstance(path, str | os.PathLike):
        return f"the {type(source).__name__}"
    return "standard input" if path == "-" else os.fsdecode(path)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the file's name before an error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def read_file(
    source: Any, layout: Layout, stated: str | None = None, points: list[Any] | None = None
) -> tuple[Grid, bool]:
    """The grid, and whether its format was a guess."""
    name = name_of(source)
    content, suffix = _content(source, name), content_suffix(name)
    with naming(name):
        # PACE's hypergraphs also go by the suffix of its graphs.
        if not stated and not re.match(rb"(c\b.*\n)*p hs ", content):
            signatures.refuse_suffix(suffix)
        signed = signatures.signed_format(content)
        form = stated or signed or _SUFFIXES.get(suffix)
        if signed not in (None, "mtx", form):
            raise InputError(f"it is a .{signed} file; leave out --input-format")
        return _parse(content, form, layout, points), form is None


def _content(source: Any, name: str) -> bytes | mmap.mmap:
    note_input(source)
    try:
        if source == "-" or not isinstance(source, str | os.PathLike):
            return _read_open(sys.stdin.buffer if source == "-" else source, name)
        path = Path(source)
        if path.suffix == ".npy" and path.is_file() and (size := path.stat().st_size):
            require_within("max_file_size", size, name)
            # Copying a large array into memory would cost as much as all the rest.
            with path.open("rb") as stream:
                return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except InputError:
        raise
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', 0) or error}") from None
    return read_content(path)


def _read_open(file: Any, name: str) -> bytes:
    def read(size: int) -> Any:
        block = file.read(size)
        return block.encode() if isinstance(block, str) else block

    as_bytes: Any = SimpleNamespace(read=read)
    return read_stream(as_bytes, name)


def _parse(
    content: bytes | mmap.mmap, form: str | None, layout: Layout, points: list[Any] | None
) -> Grid:
    match form:
        case "npy":
            return read_npy(content)
        case "npz":
            return matrices.read_npz(content[:])
        case "mat":
            return matrices.read_mat(content[:])
        case "xlsx":
            return read_xlsx(content[:], layout)
        case "parquet":
            return read_parquet(content[:], layout.names)
    try:
        text = plain_text(content[:], "it").decode().replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    # Text pasted from Markdown. The first line break stays, and with it the line numbers.
    text = re.sub(r"\A```.*+((?s:.*)\n)```\s*\Z", r"\1", text)
    if text.startswith(f"{exact.TITLE},"):
        return exact.read_exact(text)
    if form is None:
        form = lines.format_of(text)
        # Coordinates are neither a word of digits nor a set.
        form = "table" if layout.of_points and form in ("words", "sets") else form
    if form == "table" and layout.of_points:
        return read_point_table(text, layout)
    if form in ("json", "jsonl"):
        return read_json(text, points, by_line=form == "jsonl")
    if form == "sets":
        return lines.read_sets(text, points, layout.as_written)
    return read_table(text, layout) if form == "table" else _TEXT_READERS[form](text)
