"""The readers for the matrix files of NumPy, MATLAB and Matrix Market. They never unpickle."""

import re
import subprocess
import sys
from io import BytesIO
from typing import Any

from oigsat.classes.readers.grid import Grid, as_array, encode_array, require_table_shape
from oigsat.classes.readers.libraries import only_one, open_archive, reading
from oigsat.classes.readers.npy import read_npy
from oigsat.errors import InputError

_WHOLE, _REAL = r"-?[0-9]+", r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|(?i:nan|-?inf\w*)"
_VALUES = {"integer": [_WHOLE], "unsigned-integer": [_WHOLE], "real": [_REAL], "pattern": []}
# From a .mat on standard input to an .npz on standard output.
_CONVERT_MAT = """
import io, sys, numpy, scipy.io, scipy.sparse
found = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), chars_as_strings=False)
(matrix,) = (value for name, value in found.items() if not name.startswith("__"))
save = scipy.sparse.save_npz if scipy.sparse.issparse(matrix) else numpy.savez
save(archive := io.BytesIO(), matrix)
sys.stdout.buffer.write(archive.getbuffer())
"""


def read_npz(content: bytes) -> Grid:
    """One array, or what ``scipy.sparse.save_npz`` writes."""
    with reading("an .npz file"):
        archive = open_archive(content)
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        if members.keys() >= {"format", "shape", "data"}:
            from scipy.sparse import load_npz

            return _encode(load_npz(BytesIO(content)))
        return read_npy(archive.read(members[only_one(list(members), "arrays")]))


def read_mat(content: bytes) -> Grid:
    from scipy.io import whosmat

    stream: Any = BytesIO(content)
    with reading("a .mat file"):
        listed = whosmat(stream, chars_as_strings=False)
        name = only_one([name for name, _, _ in listed if not name.startswith("__")], "variables")
        shape, kind = next(entry[1:] for entry in listed if entry[0] == name)
        if not re.fullmatch(r"u?int\d+|single|double|logical|sparse|char", kind):
            raise InputError(f"{name!r} is a MATLAB {kind}; save a matrix, or use writetable")
        require_table_shape(shape)
    # One wrong byte can crash SciPy's reader, and with it the caller's process.
    command = [sys.executable, "-P", "-c", _CONVERT_MAT]
    converted = subprocess.run(command, input=content, capture_output=True)
    if converted.returncode:
        raise InputError(f"it cannot be read as a .mat file: {name!r} is damaged or too large")
    return read_npz(converted.stdout)


def read_mtx(text: str) -> Grid:
    from scipy.io import mminfo, mmread

    content = text.strip().encode() + b"\n"
    with reading("Matrix Market"):
        rows, columns, entries, form, field, symmetry = mminfo(BytesIO(content))
        require_table_shape((rows, columns))
        # SciPy crashes on these shapes, cuts 1.5 and 1,5 down to 1, and may fill in zeros.
        if not rows * columns or (symmetry != "general" and rows != columns):
            raise InputError(f"a {symmetry} matrix cannot have {rows} rows and {columns} columns")
        if field not in _VALUES:
            raise InputError(f"the matrix is {field}; labels are real numbers")
        if form == "array" and symmetry != "general":
            entries = rows * (rows - 1 if symmetry == "skew-symmetric" else rows + 1) // 2
        place = [] if form == "array" else [_WHOLE, _WHOLE]
        _require_entries(text, place + _VALUES[field], entries)
        matrix: Any = mmread(BytesIO(content))
        if form != "array" and matrix.tocsr().nnz < matrix.nnz:
            raise InputError("an entry is given twice; a symmetric matrix lists one triangle")
        return _encode(matrix)


def _require_entries(text: str, fields: list[str], promised: int) -> None:
    lines = re.finditer(r"(?m)^[ \t]*+([^%\s].*)", text)
    entry, count = re.compile(r"[ \t]+".join(f"(?:{field})" for field in fields) + r"[ \t]*"), 0
    # The first line holds the sizes.
    for count, line in enumerate(lines):
        if count and not entry.fullmatch(line[1]):
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(f"row {number} ({line[1][:40]!r}) is no entry of the declared kind")
    if count != promised:
        raise InputError(f"the header promises {promised:,} entries, but {count:,} follow")


def _encode(matrix: Any) -> Grid:
    if hasattr(matrix, "check_format"):
        # SciPy trusts the stored indices, and would write outside the dense array.
        matrix.check_format(full_check=True)
    return encode_array(as_array(matrix))
