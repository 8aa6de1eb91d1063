"""What the readers that hand a file to a library have in common."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZipFile

from oigsat.classes.core import shortlist
from oigsat.errors import InputError
from oigsat.support.limits import require_within


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Tell a library's failure in one line. On a damaged file it may raise anything."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{kind} needs {error.name}: pip install 'oigsat[tables]'") from None
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"it cannot be read as {kind}: {cause:.200}") from None


def open_archive(content: bytes) -> ZipFile:
    """``zipfile`` unpacks no more than an archive states, so its word can be taken."""
    archive = ZipFile(BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    require_within("max_file_size", size, "the unpacked content")
    return archive


def only_one(names: Sequence[str], kinds: str) -> str:
    if not names:
        raise InputError(f"it holds no {kinds}")
    if names[1:]:
        listed = shortlist(names, 20)
        raise InputError(f"it holds {len(names)} {kinds} ({listed}); save one of them on its own")
    return names[0]
