"""The reader for NumPy's .npy files. It never unpickles."""

import io
import math
import warnings
from mmap import mmap

import numpy as np

from oigsat.classes.readers.grid import Grid, encode_array, require_table_shape
from oigsat.errors import InputError


def read_npy(content: bytes | mmap) -> Grid:
    """The array is used where it lies, once its header has passed the limits."""
    start = io.BytesIO(content[: 1 << 16])
    try:
        with warnings.catch_warnings(action="ignore"):
            if np.lib.format.read_magic(start) == (1, 0):
                shape, by_column, kind = np.lib.format.read_array_header_1_0(start)
            else:
                shape, by_column, kind = np.lib.format.read_array_header_2_0(start)
    except Exception:
        # NumPy parses the header as Python source, which can fail in many ways.
        raise InputError("not a .npy file: its header cannot be read") from None
    if kind.hasobject:
        raise InputError("the array holds pickled objects, which are never loaded; save numbers")
    if kind.kind not in "biufSU" or kind.itemsize == 0:
        raise InputError(f"the array holds {kind}; labels are numbers or text")
    require_table_shape(shape)
    count, present = math.prod(shape), len(content) - start.tell()
    if present != count * kind.itemsize:
        raise InputError(
            f"the header promises {count * kind.itemsize:,} bytes of data, but {present:,} follow"
        )
    values = np.frombuffer(content, kind, count, start.tell())
    if kind.kind == "U" and values.view(f"{kind.str[0]}u4").max(initial=0) > 0x10FFFF:
        raise InputError("the array's text is not Unicode")
    return encode_array(values.reshape(shape, order="F" if by_column else "C"))
