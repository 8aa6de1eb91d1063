"""Readers for Python objects and JSON: rows, words, records, sets, functions and arrays."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np

from oigsat.classes.core import label_order, shortlist
from oigsat.classes.readers.frames import read_frame
from oigsat.classes.readers.grid import (
    Grid,
    as_array,
    encode_array,
    encode_rows,
    is_array,
    require_room,
    value_text,
)
from oigsat.classes.spelling import canonical_label, tidy
from oigsat.errors import InputError
from oigsat.support.arrays import code_type
from oigsat.support.limits import require_within

_KEYS = ("hypotheses", "points", "names", "labels")
NEIGHBOURHOODS = "with NetworkX, its closed neighbourhoods are oigsat.load({v, *G[v]} for v in G)"


def read_json(text: str, points: list[Any] | None, by_line: bool = False) -> Grid:
    # A file of JSON lines may also be one whole class, which starts as no row does.
    if by_line and not re.match(r'\s*(\[\s*[\[{]|\{\s*\n|.*"(hypotheses|rows)"\s*:\s*[\[{])', text):
        text = "[" + re.sub(r"(?<=\S)(?=[^\S\n]*\n\s*\S)", ",", text) + "]"
    require_within("max_graph_size", text.count(","), "the JSON class")
    try:
        # Floats would round, and so merge labels.
        content = json.loads(
            text,
            parse_float=Decimal,
            parse_constant=lambda _: None,
            object_pairs_hook=_without_repeats,
        )
    except RecursionError:
        raise InputError("the JSON is nested too deeply: a class is a list of rows") from None
    except (ValueError, ArithmeticError) as error:
        hint = "; for a row a line give --input-format jsonl" if "Extra data" in str(error) else ""
        raise InputError(f"not JSON: {error}{hint}") from None
    if not isinstance(content, list | dict):
        raise InputError('a JSON class is a list of rows, or an object with "hypotheses"')
    return read_object(content, points)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {key!r} occurs twice in one JSON object")
    return content


def read_object(source: Any, points: list[Any] | None, names: str | None = None) -> Grid:
    """The grid of anything but a path. ``points`` is what callables and sets are asked about."""
    if hasattr(type(source), "columns"):
        return read_frame(source, names)
    if hasattr(source, "is_directed"):
        raise InputError(f"a graph is no class; {NEIGHBOURHOODS}")
    if is_array(source):
        source = as_array(source)
        if not (source.ndim == 1 and source.dtype.kind in "OUT"):
            return encode_array(source)
    if isinstance(source, Mapping):
        return _read_mapping(source, points)
    if isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
        raise InputError(f"a class is a file, a family or rows, not {type(source).__name__}")
    for first in (rows := iter(source)):
        return _read_hypotheses(first, chain([first], rows), points)
    return encode_rows([])


def _read_mapping(content: Mapping[Any, Any], points: list[Any] | None) -> Grid:
    if content and all(callable(value) or isinstance(value, Set) for value in content.values()):
        content = {"hypotheses": content}
    if content.keys() == {"points", "labels", "rows"}:
        return _read_stored(content)
    if "hypotheses" not in content:
        keys = shortlist(list(map(str, content))) or "none"
        raise InputError(f'the class needs the key "hypotheses"; its keys are {keys}')
    # A misspelt "points" or "labels" would otherwise change the question unnoticed.
    ignored = [str(key) for key in content if key not in _KEYS]
    rows, names = content["hypotheses"], _listed(content, "names")
    if isinstance(rows, Mapping) and not is_array(rows):
        rows, names = list(rows.values()), list(rows)
    if rows is None or isinstance(rows, str | Number):
        raise InputError('"hypotheses" must be a list of rows')
    stated, labels = _listed(content, "points"), _listed(content, "labels")
    grid = read_object(rows, points if stated is None else stated)
    if names is not None and len(names) != len(grid.cells):
        raise InputError(f'"names" has {len(names)} entries for {len(grid.cells)} hypotheses')
    return replace(
        grid,
        column_names=grid.column_names or _texts(stated),
        row_names=_texts(names) or grid.row_names,
        labels=_texts(labels),
        notes=[*grid.notes, *([f"ignored the keys {shortlist(ignored)}"] if ignored else [])],
    )


def _read_stored(content: Mapping[Any, Any]) -> Grid:
    """What ``HypothesisClass.to_json`` gives: the rows hold places in the list of labels."""
    labels, points = _listed(content, "labels") or [], _texts(_listed(content, "points")) or []
    grid = read_object(_listed(content, "rows"), None)
    place = {str(code): code for code in range(len(labels))}
    is_ours = labels == sorted(set(_texts(labels) or ()), key=label_order)
    if not is_ours or not place.keys() >= set(grid.texts):
        raise InputError(
            '"rows" holds places in the sorted "labels", as to_json() writes them; '
            'for rows of labels use the key "hypotheses"'
        )
    codes = np.array([place[text] for text in grid.texts], code_type(len(labels)))
    return Grid(codes[grid.cells], labels, points, verbatim={*labels, *points})


def _listed(content: Mapping[Any, Any], key: str) -> list[Any] | None:
    items = content.get(key)
    if items is not None and (isinstance(items, str | Mapping) or not isinstance(items, Iterable)):
        raise InputError(f'"{key}" must be a list')
    return None if items is None else list(items)


def _texts(values: Iterable[Any] | None) -> list[str] | None:
    return None if values is None else list(map(value_text, values))


def _kind(row: object) -> str:
    if callable(row):
        return "a function"
    if is_array(row):
        ranked = "a list" if getattr(row, "shape", None) != () else "a single value"
        return "a series" if hasattr(row, "keys") and hasattr(row, "array") else ranked
    kinds = {str: "a word", Set: "a set", Mapping: "a record", Iterable: "a list"}
    return next((name for kind, name in kinds.items() if isinstance(row, kind)), "a single value")


def _of_one_kind(rows: Iterable[Any], first: object) -> Iterator[tuple[int, Any]]:
    for number, row in enumerate(rows, 1):
        if type(row) is not type(first) and _kind(row) != _kind(first):
            raise InputError(f"row {number} is {_kind(row)}, but row 1 is {_kind(first)}")
        yield number, row


def _read_hypotheses(first: Any, rows: Iterable[Any], points: list[Any] | None) -> Grid:
    numbered = _of_one_kind(rows, first)
    match _kind(first):
        case "a function":
            if points is None:
                raise InputError("a class of functions needs points=[…] to evaluate them on")
            grid = encode_rows((number, _evaluate(row, number, points)) for number, row in numbered)
            return replace(grid, column_names=_texts(points))
        case "a set":
            return encode_sets([row for _, row in numbered], points)
        case "a record":
            keys = list(first) if points is None else points
            grid = encode_rows((number, _fields(row, number, keys)) for number, row in numbered)
            return replace(grid, column_names=_texts(keys))
        case "a series":
            keys = list(first.keys())
            keys = points if points is not None and set(points) == set(keys) else keys
            grid = encode_rows((number, _aligned(row, number, keys)) for number, row in numbered)
            # An index of 0, 1, … names nothing, and other ``points`` rename it.
            return replace(grid, column_names=None if keys == [*range(len(keys))] else _texts(keys))
        case "a word":
            return encode_rows((number, tidy(row)) for number, row in numbered)
        case "a list":
            if isinstance(first, bytes) and re.fullmatch(rb"[ -~][ -~\s]*", first):
                raise InputError("row 1 is text as bytes; decode the rows, or give the open file")
            return encode_rows((number, _cells(row)) for number, row in numbered)
    raise InputError("row 1 is a single value, not a list of labels")


def _cells(row: Any) -> list[Any]:
    return list(np.atleast_1d(as_array(row)) if type(row) is not list and is_array(row) else row)


def _aligned(series: Any, number: int, keys: list[Any]) -> list[Any]:
    """A series' labels in the order of ``keys``."""
    if (own := list(series.keys())) == keys:
        return list(series.array)
    if len(set(own)) < len(own):
        raise InputError(f"row {number} has a repeated name in its index, and another order")
    return _fields(dict(zip(own, series.array, strict=True)), number, keys)


def _evaluate(function: Callable[[Any], Any], number: int, points: list[Any]) -> list[Any]:
    labels = []
    for point in points:
        try:
            labels.append(function(point))
        except Exception as error:
            raise InputError(f"function {number} fails on {point!r}: {error!r}") from error
    return labels


def _fields(record: Mapping[Any, Any], number: int, keys: list[Any]) -> list[Any]:
    try:
        labels = [record[key] for key in keys]
    except (KeyError, TypeError) as error:
        raise InputError(f"row {number} has no label for {error}") from None
    if len(record) > len(keys):
        extra = next(key for key in record if key not in keys)
        raise InputError(f"row {number} labels {extra!r}, which is not among the points")
    return labels


def encode_sets(sets: Sequence[Collection[Any]], points: list[Any] | None) -> Grid:
    """The indicators of some sets, over ``points`` or else over their union."""
    name_of = {element: _element_name(element) for element in set(chain.from_iterable(sets))}
    ground = sorted(set(name_of.values()), key=label_order)
    if points is not None:
        ground = list(map(_element_name, points))
    if strangers := sorted(set(name_of.values()).difference(ground)):
        raise InputError(f"a set holds {strangers[0]!r}, which is not among the points")
    require_room(len(sets), len(ground))
    column_of = {name: column for column, name in enumerate(ground)}
    cells = np.zeros((len(sets), len(ground)), np.uint8)
    for row, members in zip(cells, sets, strict=True):
        row[[column_of[name_of[element]] for element in members]] = 1
    notes = ["sets, with the label 1 on their members"]
    return replace(encode_array(cells), column_names=ground, labels=["0", "1"], notes=notes)


def _element_name(element: object) -> str:
    return canonical_label(value_text(element))
