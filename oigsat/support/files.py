"""Reading within the size limit, and writing that neither leaves half a file nor loses one.

All of a user's files pass through here, and into the ledger of the run, which guards them.
"""

import json
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO

from oigsat.errors import InputError
from oigsat.support.backstop import cleaning_up
from oigsat.support.file_ledger import FileLedger, real_path
from oigsat.support.file_ledger import PathLike as PathLike
from oigsat.support.limits import limit, require_within

_BLOCK = 1 << 24

_ledger: ContextVar[FileLedger | None] = ContextVar("files", default=None)


def _current_ledger() -> FileLedger:
    return _ledger.get() or FileLedger()


@contextmanager
def one_run() -> Iterator[FileLedger]:
    """The block, or the function that this decorates, writes over no file that it reads.

    Every command and every ``@job`` is such a run. A run within another is part of that one.
    """
    token = _ledger.set(ledger := _current_ledger())
    try:
        yield ledger
    finally:
        _ledger.reset(token)


def file_behind(source: object) -> Path | None:
    """The real path of a file that is given by its name, as an open file, or as ``-``."""
    name = getattr(source, "name", None) if hasattr(source, "read") else source
    if not isinstance(name, str | os.PathLike):
        return None
    path = "/dev/stdin" if name in ("-", "<stdin>") else name
    # Path.is_file raises on a name too long.
    return real_path(path) if os.path.isfile(path) else None  # noqa: PTH113


def note_input(source: object) -> None:
    """For a file that the run depends on, but does not read through ``read_bytes``."""
    if path := file_behind(source):
        _current_ledger().add_input(path)


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """All of a stream whose length is not known in advance."""
    blocks, size = [], 0
    while block := stream.read(min(_BLOCK, limit("max_file_size") + 1)):
        size += len(block)
        require_within("max_file_size", size, name)
        blocks.append(block)
    return b"".join(blocks)


def read_bytes(path: PathLike) -> bytes:
    note_input(Path(path))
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


def require_writable(path: PathLike | None, option: str | None = "--output") -> None:
    """Refuse an output path before the work starts, not after it. No two options may share one."""
    if path is None:
        return
    target = real_path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    _current_ledger().add_output(path, option)


def _draft_name(target: Path, token: str) -> str:
    # The target's own name may be too long to extend.
    return f".oigsat-{zlib.crc32(os.fsencode(target.name)):08x}-{token}.part"


def require_resumable(path: PathLike) -> None:
    """For a checkpoint, which the run may read, and which each save replaces at once."""
    require_writable(path, "--checkpoint")
    _current_ledger().resumable.add(target := real_path(path))
    # A killed run may have left its attempts to write the file.
    for draft in target.parent.glob(_draft_name(target, "*")):
        with suppress(OSError):
            draft.unlink()


def never_replace(path: PathLike) -> None:
    """This output is unchecked or incomplete, so it stays beside an older file in any case."""
    _current_ledger().inconclusive.add(real_path(path))


def keep_together(*paths: PathLike) -> None:
    """Before writing files that are of no use apart: if one goes beside an older file, all do."""
    for path in paths:
        require_writable(path, None)
    _current_ledger().place_together(*paths)


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream whose content is kept only if the block ends without an error.

    Within a job it replaces an older file only when that job ends decided.
    """
    require_writable(path, None)
    target = real_path(path)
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
            draft.replace(_current_ledger().place_of(path))
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: PathLike, text: str) -> None:
    with atomic_writer(path) as stream:
        stream.write(text.encode())
