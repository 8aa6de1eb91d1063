"""Files that are compressed or not as their suffix says."""

import bz2
import codecs
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import Any

from oigsat.errors import InputError
from oigsat.support.files import PathLike, atomic_writer, read_bytes
from oigsat.support.limits import limit, require_within

_CODECS: dict[str, Callable[..., Any]] = {
    # With no name and no time in its header, the same content gives the same bytes.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, 6, stream, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
# BZ2File and LZMAFile stop in silence at padding, or at a later stream that is damaged.
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    ".gz": lambda: zlib.decompressobj(16 + zlib.MAX_WBITS),
    ".bz2": bz2.BZ2Decompressor,
    ".xz": lzma.LZMADecompressor,
}
_CHUNK = 1 << 16


def content_suffix(path: PathLike) -> str:
    """The suffix under any compression, without its dot.

    >>> content_suffix("a.CNF.gz"), content_suffix("b.lp")
    ('cnf', 'lp')
    """
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _CODECS else name).suffix[1:]


def write_pieces(path: PathLike, pieces: Iterable[bytes]) -> None:
    codec = _CODECS.get(Path(path).suffix.lower())
    with atomic_writer(path) as raw, codec(raw, "wb") if codec else nullcontext(raw) as stream:
        stream.writelines(pieces)


def read_content(path: PathLike) -> bytes:
    content = read_bytes(path)
    if not (start := _DECOMPRESSORS.get(Path(path).suffix.lower())):
        return content
    try:
        return _decompressed(BytesIO(content), start, f"{path}, once decompressed,")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot decompress {path}: {error}") from None


def _decompressed(source: BytesIO, start: Callable[[], Any], name: str) -> bytes:
    """Every stream of a file. Only NUL bytes may stand between them, or after the last."""
    stream, blocks, size, rest = start(), [], 0, b""
    while chunk := rest or source.read(_CHUNK):
        if stream.eof:
            if not (rest := chunk.lstrip(b"\0")):
                continue
            stream, chunk = start(), rest
        room = min(limit("max_file_size") - size + 1, sys.maxsize)
        blocks.append(stream.decompress(chunk, room))
        size, rest = size + len(blocks[-1]), stream.unused_data
        require_within("max_file_size", size, name)
    if not stream.eof:
        raise EOFError("it ends in the middle of a stream")
    return b"".join(blocks)


def plain_text(content: bytes, name: PathLike) -> bytes:
    """The content of a text file, without the mark that some editors put first."""
    if b"\0" in content:
        raise InputError(f"{name} holds NUL bytes, so it is binary or UTF-16, and not UTF-8 text")
    return content.removeprefix(codecs.BOM_UTF8)
