"""The class, the setting, and the one-inclusion graph of a sample."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from .rules import OPTIONS
from .shapes import Json, boolean, fields, indices, listed, names, positive, require
from .work import quickly, spend

FLAGS, EXTENSIONS = "agnostic fractional acyclic", "list_size undefined loss"
Labels = tuple[int, ...]


class Class:
    """The hypotheses, a row each. Points and labels go by their numbers."""

    def __init__(self, stored: Any) -> None:
        stored = fields(stored, "the class", "points labels rows")
        self.points, self.labels = (names(stored[key], key) for key in ("points", "labels"))
        rows = listed(stored["rows"], "rows")
        self.rows = [tuple(indices(row, "a row", len(self.labels))) for row in rows]
        require(rows, "the class has no rows")
        require(set(map(len, rows)) == {len(self.points)}, "a row has the wrong length")
        self.trees: list[Any] = []

    def __str__(self) -> str:
        counts = len(set(self.rows)), len(self.points), len(self.labels)
        return "the class has {} hypotheses, {} points, {} labels".format(*counts)

    def sample(self, stored: Any) -> list[int]:
        require(stored, "a sample is empty")
        return indices(stored, "a sample", len(self.points))

    def graph(self, sample: list[int], setting: Setting, briefly: bool = False) -> Graph:
        everything = len(setting.labels) ** min(len(sample), 64) if setting.agnostic else 0
        spend(len(sample) * max(len(self.rows), everything), briefly)
        return Graph({tuple([row[x] for x in sample]) for row in self.rows}, setting)


@dataclass
class Setting:
    """Which graph and which optimum are meant. ``OPTIONS`` change the fields with a default."""

    agnostic: bool
    fractional: bool
    acyclic: bool
    labels: list[int]
    size: int = 1
    mark: int | None = None
    loss: list[list[int]] | None = None
    step: Fraction = Fraction(1)
    words: str = ""

    @staticmethod
    def of(hypotheses: Class, question: Json) -> Setting:
        agnostic, fractional, acyclic = (boolean(question.get(k, False), k) for k in FLAGS.split())
        require(not (fractional and acyclic), "the question is fractional and acyclic")
        setting = Setting(agnostic, fractional, acyclic, list(range(len(hypotheses.labels))))
        for key in filter(question.__contains__, EXTENSIONS.split()):
            OPTIONS.find(key)(setting, hypotheses.labels, question[key])
        return setting

    def allows(self, alpha: Fraction) -> bool:
        return bool(self.fractional or self.loss or alpha.denominator == 1)

    def rounded(self, steps: Fraction) -> Fraction:
        return (steps if self.fractional else math.ceil(steps)) * self.step

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}{self.words}"


class Graph:
    """The one-inclusion graph. A learner gives each edge ``size`` heads; the others lose it."""

    def __init__(self, rows: set[Labels], setting: Setting) -> None:
        self.setting, self.size = setting, setting.size
        if setting.agnostic:
            self.vertices = list(product(setting.labels, repeat=len(min(rows))))
            self.credit = quickly(credits_of)(self.vertices, rows, setting)
        else:
            self.vertices = sorted(row for row in rows if setting.mark not in row)
            self.credit = [0] * len(self.vertices)
        self.edges, self.positions = list[list[int]](), list[int]()
        for position, edges in enumerate(quickly(edges_of)(self.vertices)):
            # An edge with no more vertices than heads costs nothing, and is left out.
            self.edges += [edge for edge in edges if len(edge) > self.size]
            self.positions += [position] * (len(self.edges) - len(self.positions))


def edges_of(vertices: list[Labels]) -> Iterator[Iterable[list[int]]]:
    """At each position, the vertices grouped by their labels at all other positions."""
    for i in range(len(vertices[0]) if vertices else 0):
        alike: dict[Labels, list[int]] = {}
        for v, labels in enumerate(vertices):
            alike.setdefault(labels[:i] + labels[i + 1 :], []).append(v)
        yield alike.values()


def credits_of(vertices: list[Labels], rows: set[Labels], setting: Setting) -> list[int]:
    """What the best hypothesis pays if the vertex is the truth."""
    cost = (lambda p, y: loss[p][y]) if (loss := setting.loss) else int.__ne__
    return [min(sum(map(cost, row, truth)) for row in rows) for truth in vertices]


@OPTIONS.add("list_size")
def with_lists(setting: Setting, _labels: list[str], size: Any) -> None:
    setting.size = positive(size, "list_size")
    if setting.size > 1:
        setting.words = f", lists of {setting.size}"


@OPTIONS.add("undefined")
def with_mark(setting: Setting, labels: list[str], mark: Any) -> None:
    """The mark of undefined cells is no label."""
    names([mark], "undefined")
    setting.words += f", {json.dumps(mark)} undefined"
    if mark in labels:
        setting.mark = labels.index(mark)
        setting.labels.remove(setting.mark)
        require(setting.labels, "the class has no label but the undefined mark")
        setting.words += f", labels {json.dumps([labels[y] for y in setting.labels])}"
