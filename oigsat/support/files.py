"""Reading within the size limit, and writing that never leaves half a file."""

import json
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from oigsat.errors import InputError
from oigsat.support.backstop import cleaning_up
from oigsat.support.limits import limit, require_within

PathLike = str | os.PathLike[str]

_BLOCK = 1 << 24


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """All of a stream whose length is not known in advance."""
    blocks, size = [], 0
    while block := stream.read(min(_BLOCK, limit("max_file_size") + 1)):
        size += len(block)
        require_within("max_file_size", size, name)
        blocks.append(block)
    return b"".join(blocks)


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            require_within("max_file_size", os.fstat(stream.fileno()).st_size, str(path))
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_json(path: PathLike) -> Any:
    content = read_bytes(path)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def require_writable(path: PathLike | None) -> None:
    """Refuse an output path before the work starts, not after it."""
    if path is None:
        return
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def _draft_name(target: Path, token: str) -> str:
    # The target's own name may be too long to extend.
    return f".oigsat-{zlib.crc32(os.fsencode(target.name)):08x}-{token}.part"


def remove_drafts(path: PathLike) -> None:
    """What a killed run left of its attempts to write this file."""
    target = Path(path).resolve()
    for draft in target.parent.glob(_draft_name(target, "*")):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces ``path`` only if the block ends without an error."""
    require_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(_draft_name(target, secrets.token_hex(6)))
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A rename would replace the device or pipe itself.
            with Path(path).open("wb") as stream:
                yield stream
            return
        try:
            with cleaning_up(draft.unlink), draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    with atomic_writer(path) as stream:
        stream.write(text.encode())
