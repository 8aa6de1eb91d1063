"""The reader for data frames, through Narwhals, and for the Parquet files that store them."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from numbers import Integral
from typing import Any

import numpy as np

from oigsat.classes.core import require_nameable
from oigsat.classes.readers.grid import Grid, encode_array, require_room, value_text
from oigsat.classes.readers.libraries import reading
from oigsat.errors import InputError
from oigsat.support.arrays import code_type
from oigsat.support.limits import require_within


def read_parquet(content: bytes, names: str | None) -> Grid:
    with reading("a Parquet file"):
        import pyarrow
        from pyarrow.parquet import ParquetFile

        stored = ParquetFile(pyarrow.BufferReader(content))
        require_room(stored.metadata.num_rows, stored.metadata.num_columns)
        batches, size = [], 0
        # The sizes that the file states are those of its encodings, which may expand without end.
        for batch in stored.iter_batches(4096):
            batches.append(batch)
            size += batch.nbytes
            require_within("max_file_size", size, "the unpacked content")
        return read_frame(pyarrow.Table.from_batches(batches, stored.schema_arrow), names)


def read_frame(source: Any, names: str | None) -> Grid:
    """``names`` is the column that names the rows, which may be a level of the index."""
    import narwhals.stable.v2 as narwhals

    with reading("a data frame"):
        heads, index, titles = None, None, [None, None]
        if hasattr(source, "set_axis"):
            if names is not None and names in source.index.names and names not in source.columns:
                source = source.reset_index(level=names)
            heads, index = source.columns, source.index
            titles = [index.name, heads.name]
            # Narwhals knows no index, and wants distinct column names.
            source = source.set_axis(range(len(heads)), axis=1)
        frame = narwhals.from_native(source, eager_only=True, pass_through=True)
        if not isinstance(frame, narwhals.DataFrame):
            raise InputError(f"turn the {type(source).__name__} into a pandas or polars DataFrame")
        # An Arrow table that pandas made holds the index as columns, or as a range.
        if stored := getattr(getattr(source, "schema", None), "pandas_metadata", None):
            frame, index, titles = _stored_index(frame, stored, names)
        require_room(*frame.shape)
        grid = _encode_frame(frame)
    numbered = index is None or all(issubclass(kind, Integral) for kind in set(map(type, index)))
    return replace(
        grid,
        column_names=list(map(value_text, frame.columns if heads is None else heads)),
        row_names=None if index is None or numbered else list(map(value_text, index)),
        by_hand=True,
        index=index,
        corner="\\".join(map(value_text, titles)),
    )


def _stored_index(frame: Any, stored: Any, names: str | None) -> tuple[Any, Any, list[Any]]:
    levels, index = stored["index_columns"], None
    columns = [level for level in levels if level in frame.columns and level != names]
    if columns:
        index = frame.select(columns).rows() if columns[1:] else frame[columns[0]].to_list()
    elif levels and isinstance(span := levels[0], dict):
        levels, index = [span["name"]], range(span["start"], span["stop"], span["step"])
        index = index if len(index) == len(frame) else None
    axes = [levels, [level["name"] for level in stored.get("column_indexes", ())]]
    return frame.drop(columns), index, [axis[0] if axis else None for axis in axes]


def _encode_frame(frame: Any) -> Grid:
    """Whole only if no number changes on its way to a common type; otherwise by columns."""
    kinds = set(frame.schema.dtypes())
    if len(kinds) == 1 and ((kind := kinds.pop()).is_numeric() or kind.is_boolean()):
        values = frame.to_numpy()
        if values.dtype.kind in ("f" if kind.is_float() else "biu"):
            return encode_array(values)
    code_of: defaultdict[str, int] = defaultdict(count().__next__)
    cells = np.empty(frame.shape, np.uint32, order="F")
    for target, column in zip(cells.T, frame.iter_columns(), strict=True):
        if column.dtype.is_nested():
            raise InputError(f"column {column.name!r} holds lists; give each point a column")
        missing, present = column.is_null().to_numpy(), column.drop_nulls()
        if (values := present.to_numpy()).dtype.kind not in "biuf":
            values = np.fromiter(present.to_list(), object)
        part = encode_array(values[:, None])
        target[~missing] = np.array([code_of[text] for text in part.texts], int)[part.cells.ravel()]
        if missing.any():
            target[missing] = code_of[""]
        require_nameable(len(code_of), "labels")
    return Grid(cells.astype(code_type(len(code_of))), list(code_of))
