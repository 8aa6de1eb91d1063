"""Orientations that are written in base 36."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from .graphs import Graph, Setting
from .sample import ORIENTATIONS
from .shapes import positive, require
from .work import quickly

MISFIT = "the packed shares do not fit the graph"


@ORIENTATIONS.add("packed", when=lambda graph: not graph.setting.acyclic)
def by_digits(graph: Graph, denominator: Any, digits: Any) -> tuple[int, list[int]]:
    """An edge's last member gets what the others leave."""
    unit, given = in_base_36(graph.setting, denominator, digits)
    require(len(given) == sum(len(edge) - 1 for edge in graph.edges), MISFIT)
    remaining, shares = iter(given), list[int]()
    for edge in graph.edges:
        some = list(islice(remaining, len(edge) - 1))
        shares += *some, graph.size * unit - sum(some)
    require(min(shares, default=0) >= 0, "the shares of an edge sum to too much")
    require(max(shares, default=0) <= unit, "a share is more than the whole")
    return unit, shares


def in_base_36(setting: Setting, denominator: Any, digits: Any) -> tuple[int, list[int]]:
    """Shares, each written as wide as the denominator."""
    unit = positive(denominator, "the denominator")
    require(setting.fractional or unit == 1, "a deterministic learner cannot divide an edge")
    width = next((width for width in range(1, 9) if 36**width > unit), 0)
    written = width and isinstance(digits, str) and re.fullmatch("[0-9a-z]*", digits)
    require(written and len(digits) % width == 0, MISFIT)
    shares = quickly(numerals)(digits, width)
    require(max(shares, default=0) <= unit, "a share is more than the whole")
    return unit, shares


def numerals(digits: str, width: int) -> list[int]:
    return [int(digits[i : i + width], 36) for i in range(0, len(digits), width)]
