"""The shapes of JSON, and the two ways in which a certificate can fail."""

from __future__ import annotations

import json
import re
from fractions import Fraction
from typing import Any, TypeVar, cast

Json = dict[str, Any]
Item = TypeVar("Item")


class Invalid(Exception):
    """The certificate does not prove its claim."""


class Refused(Exception):
    """The certificate was not examined: it is too large, or of a later version."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def fields(value: Any, what: str, needed: str, optional: str = "") -> Json:
    """An object with these keys and no others, so that it says nothing that goes unchecked."""
    require(isinstance(value, dict), f"{what} is not an object")
    for key in needed.split():
        require(key in value, f"{what} lacks {key!r}")
    for key in value:
        require(key in f"{needed} {optional}".split(), f"{what} has the unknown key {key!a}")
    return dict(value)


def type_of(evidence: Any) -> str:
    require(isinstance(evidence, dict), "the evidence is missing or is not an object")
    return str(evidence.get("type"))


def listed(value: Any, what: str) -> list[Any]:
    require(isinstance(value, list), f"{what} is not a list")
    return cast(list[Any], value)


def pairs_in(value: Any, what: str) -> list[list[Any]]:
    are_pairs = all(isinstance(pair, list) and len(pair) == 2 for pair in listed(value, what))
    require(are_pairs, f"{what} must hold pairs")
    return list(value)


def indices(value: Any, what: str, below: int) -> list[int]:
    in_range = all(type(item) is int and 0 <= item < below for item in listed(value, what))
    require(in_range, f"{what} must hold whole numbers from 0 to {below - 1}")
    return list(value)


def index(value: Any, what: str, below: int) -> int:
    return indices([value], what, below)[0]


def chosen(value: Any, what: str, among: list[Item]) -> Item:
    return among[index(value, what, len(among))]


def named(table: dict[str, Item], name: Any, complaint: str) -> Item:
    require(isinstance(name, str) and name in table, complaint)
    return table[name]


def ranks(value: Any, what: str, below: int) -> dict[int, int]:
    """The place of each item in a list that has none twice."""
    places = {item: place for place, item in enumerate(indices(value, what, below))}
    require(len(places) == len(value), f"the list of {what} has a repeat")
    return places


def subset(value: Any, what: str, below: int) -> set[int]:
    require(value, f"the list of {what} is empty")
    return set(ranks(value, what, below))


def weighting(value: Any, count: int) -> list[int]:
    whole = all(type(item) is int and item >= 0 for item in listed(value, "weights"))
    require(whole and len(value) == count and any(value), "the weights are wrong")
    return list(value)


def names(value: Any, what: str) -> list[str]:
    require(all(isinstance(name, str) for name in listed(value, what)), f"{what} must hold text")
    require(value and len(set(value)) == len(value), f"{what} is empty or holds a name twice")
    return list(value)


def boolean(value: Any, what: str) -> bool:
    require(isinstance(value, bool), f"{what} is not true or false")
    return bool(value)


def positive(value: Any, what: str) -> int:
    require(type(value) is int and value > 0, f"{what} is not a positive whole number")
    return int(value)


def number(value: Any, what: str = "alpha") -> Fraction:
    exact = isinstance(value, str) and re.fullmatch(r"[0-9]{1,4000}(/[1-9][0-9]{0,3999})?", value)
    require(exact, f'{what} is not an exact number such as "2" or "7/5"')
    return Fraction(value)


def shown(value: Fraction | int) -> str:
    """Python prints no number of more than 4,300 digits."""
    return str(value) if max(value.as_integer_ratio()) < 10**4300 else "a very long fraction"


def parse(content: bytes) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        # Otherwise a reader of the file and this checker could see different claims.
        require(len(dict(pairs)) == len(pairs), "an object has a key twice")
        return dict(pairs)

    try:
        return json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"it is not JSON: {error}") from None
