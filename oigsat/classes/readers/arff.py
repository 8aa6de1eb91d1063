"""The reader for Weka's ARFF. SciPy's refuses sparse rows and strings, and rounds numbers."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from oigsat.classes.readers.grid import Grid, encode_rows, require_room
from oigsat.classes.spelling import canonical_label, is_number, tidy
from oigsat.errors import InputError

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[^\s,{}%'"][^\s,{}%]*|\S""")


class _Attribute(NamedTuple):
    name: str
    numeric: bool
    # The values of a nominal attribute, in order.
    declared: dict[str, None] | None

    @property
    def default(self) -> str:
        """What a sparse row means by leaving the attribute out."""
        return next(iter(self.declared or ()), "0" if self.numeric else "")

    def read(self, token: str, line: int) -> str:
        value = _value(token)
        if token == "?" or (self.numeric and value == "NaN"):
            return ""
        if self.declared is not None and value not in self.declared:
            raise InputError(f"row {line}: {value[:60]!r} is not declared for {self.name!r}")
        if not self.numeric:
            return value
        if not (number := _number(value)):
            raise InputError(f"row {line}: {self.name!r} is numeric, but {value[:60]!r} is not")
        return number


def read_arff(text: str) -> Grid:
    """An instance is a hypothesis, an attribute a point, and ``?`` an empty cell."""
    lines = ((n, tokens) for n, line in _lines(text) if (tokens := _tokens(n, line)))
    attributes = []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data" and not rest:
            break
        if keyword.lower() == "@attribute" and len(rest) > 1:
            attributes.append(_attribute(number, *rest))
        elif keyword.lower() != "@relation":
            raise InputError(
                f"row {number} is not ARFF's @relation, @attribute, @data or % comment"
            )
    # A short sparse row stands for many cells, so the count comes before any is made.
    require_room(sum(line.startswith("{") for _, line in _lines(text)), len(attributes))
    defaults = [each.default for each in attributes]
    grid = encode_rows((n, _row(n, tokens, attributes, defaults)) for n, tokens in lines)
    declared = [set(each.declared or ()) - {""} for each in attributes]
    free = [x for x, each in enumerate(attributes) if not (each.numeric or each.declared)]
    strings = grid.spell(grid.cells[:, free].ravel()) if grid.cells.size else []
    # Words stay apart. Where no two would merge, 1.0 is spelt 1, as options and losses spell it.
    words = set(chain(strings, *declared))
    uses = Counter(map(canonical_label, words))
    return replace(
        grid,
        column_names=[each.name for each in attributes],
        by_hand=True,
        declared=declared,
        verbatim={word for word in words if uses[canonical_label(word)] > 1},
    )


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(map(tidy, io.StringIO(text)), 1)


def _attribute(line: int, name: str, kind: str, *rest: str) -> _Attribute:
    if kind == "{" and rest[-1:] == ("}",):
        return _Attribute(_value(name), False, dict.fromkeys(map(_value, rest[:-1])))
    numeric = kind.lower() in ("numeric", "real", "integer")
    if not numeric and kind.lower() not in ("string", "date"):
        raise InputError(f"row {line}: an @attribute is numeric, string, date or {{a, b, …}}")
    return _Attribute(_value(name), numeric, None)


def _tokens(number: int, line: str) -> list[str]:
    tokens = []
    for found in _TOKEN.finditer(line):
        if found[0] in "'\"":
            raise InputError(f"row {number} has an unclosed quote")
        if found[0] != "," and not found[0].startswith("%"):
            tokens.append(found[0])
    return tokens


def _value(token: str) -> str:
    if token[0] in "'\"":
        return tidy(re.sub(r"\\(['\"\\%])", r"\1", token[1:-1]))
    return "" if token == "?" else token


@lru_cache(maxsize=1024)
def _number(text: str) -> str | None:
    """In a numeric attribute 01 is no word, but the number 1."""
    text = re.sub(r"^([-+]?)0+(?=\d)", r"\1", text)
    return canonical_label(text) if is_number(text) else None


def _row(
    number: int, tokens: list[str], attributes: list[_Attribute], defaults: list[str]
) -> list[str]:
    if "{" in tokens[1:]:
        raise InputError(f"row {number} has a weight, which a hypothesis cannot have; remove it")
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise InputError(
                f"row {number} has {len(tokens)} values for {len(defaults)} attributes"
            )
        return [each.read(token, number) for each, token in zip(attributes, tokens, strict=True)]
    given = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
    known = all(re.fullmatch("[0-9]{1,9}", key) and int(key) < len(defaults) for key in given)
    if not known or tokens[-1] != "}" or len(tokens) != 2 * len(given) + 2:
        raise InputError(
            f"row {number} is no sparse ARFF row: write {{index value, …}}, with each index "
            f"once and below {len(defaults)}"
        )
    row = defaults.copy()
    for index, token in given.items():
        row[int(index)] = attributes[int(index)].read(token, number)
    return row
