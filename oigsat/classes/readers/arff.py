"""The reader for Weka's ARFF. SciPy's refuses sparse rows and strings, and rounds numbers."""

import re
from dataclasses import replace

from oigsat.classes.readers.grid import Grid, encode_rows, require_room
from oigsat.classes.readers.lines import numbered_lines
from oigsat.classes.spelling import tidy
from oigsat.errors import InputError

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[^\s,{}%'"][^\s,{}%]*|\S""")


def read_arff(text: str) -> Grid:
    """An instance is a hypothesis, an attribute a point, and ``?`` an empty cell."""
    lines = ((n, tokens) for n, line in numbered_lines(text) if (tokens := _tokens(n, line)))
    names, defaults = [], []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data" and not rest:
            break
        if keyword.lower() == "@attribute" and len(rest) > 1 and rest[1].lower() != "relational":
            names.append(_value(rest[0]))
            # What a sparse row means by leaving the attribute out.
            numeric = rest[1].lower() in ("numeric", "real", "integer")
            defaults.append(_value(rest[2]) if rest[1] == "{" and rest[2:] else "0" * numeric)
        elif keyword.lower() != "@relation":
            raise InputError(f"row {number} is not ARFF's @relation, a plain @attribute or @data")
    # A short sparse row stands for many cells, so the count comes before any is made.
    require_room(sum(line[0] == "{" for _, line in numbered_lines(text)), len(names))
    grid = encode_rows((number, _row(number, tokens, defaults)) for number, tokens in lines)
    return replace(grid, column_names=names)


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


def _row(number: int, tokens: list[str], defaults: list[str]) -> list[str]:
    if "{" in tokens[1:]:
        raise InputError(f"row {number} has a weight, which a hypothesis cannot have; remove it")
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise InputError(
                f"row {number} has {len(tokens)} values for {len(defaults)} attributes"
            )
        return list(map(_value, tokens))
    given = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
    known = all(re.fullmatch("[0-9]{1,9}", key) and int(key) < len(defaults) for key in given)
    if not known or tokens[-1] != "}" or len(tokens) != 2 * len(given) + 2:
        raise InputError(
            f"row {number} is no sparse ARFF row: write {{index value, …}}, with each index "
            f"once and below {len(defaults)}"
        )
    row = defaults.copy()
    for index, token in given.items():
        row[int(index)] = _value(token)
    return row
