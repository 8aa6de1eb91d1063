"""Losses other than 0-1."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product
from typing import Any

from .graphs import Graph, Setting
from .rules import OPTIONS
from .sample import LEARNERS, WITNESSES
from .shapes import indices, number, positive, require, weighting
from .work import spend


@OPTIONS.add("loss")
def with_loss(setting: Setting, labels: list[str], stored: Any) -> None:
    """Losses and their credits are whole numbers of steps, and so is a deterministic alpha."""
    require(not (setting.words or setting.acyclic), "a loss goes with no list, mark or order")
    spend(len(labels) ** 2)
    table = OPTIONS.find(stored if stored in ("absolute", "squared") else "table")(labels, stored)
    over, under = zip(*(each.as_integer_ratio() for each in chain(*table)), strict=True)
    setting.step = Fraction(math.gcd(*over) or 1, math.lcm(*under))
    setting.loss = [[each // setting.step for each in row] for row in table]
    setting.words = f", loss {json.dumps(stored)}, labels {json.dumps(labels)}"


@OPTIONS.add("absolute, squared")
def distances(labels: list[str], name: str) -> list[list[Fraction]]:
    written = r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99}|/[1-9][0-9]{0,99})?"
    require(all(re.fullmatch(written, label) for label in labels), "a label is no number")
    values, power = list(map(Fraction, labels)), 2 if name == "squared" else 1
    return [[abs(p - y) ** power for y in values] for p in values]


@OPTIONS.add("table")
def loss_table(labels: list[str], stored: Any) -> list[list[Fraction]]:
    rows = isinstance(stored, dict) and all(isinstance(row, dict) for row in stored.values())
    require(rows, "the loss is not absolute, squared or a table")
    table = {(p, y): number(loss, "a loss") for p, row in stored.items() for y, loss in row.items()}
    require(all(pair in table for pair in product(labels, labels)), "the loss lacks a label")
    require(not any(table[p, y] for p, y in table if p == y), "a right prediction has a loss")
    return [[table[p, y] for y in labels] for p in labels]


def costs_by_edge(graph: Graph) -> Iterator[list[list[tuple[int, int]]]]:
    """For each edge and each label that it may predict: its vertices, with what they then pay."""
    loss = graph.setting.loss or []
    for i, edge in zip(graph.positions, graph.edges, strict=True):
        spend(len(edge) * len(loss), briefly=True)
        truths = [(v, graph.vertices[v][i]) for v in edge]
        yield [[(v, row[y]) for v, y in truths] for row in loss]


@WITNESSES.add("prior", when=lambda graph: graph.setting.loss)
def best_reply(graph: Graph, weights: Any) -> Fraction:
    """Some vertex pays at least the mean, and each edge at least its cheapest prediction."""
    prior = weighting(weights, len(graph.vertices))
    paid = sum(
        min(sum([prior[v] * cost for v, cost in costs]) for costs in edge)
        for edge in costs_by_edge(graph)
    )
    credit = sum(map(int.__mul__, prior, graph.credit))
    return graph.setting.rounded(Fraction(paid - credit, sum(prior)))


@LEARNERS.add("distributions", when=lambda graph: graph.setting.loss and graph.setting.fractional)
def worst_loss(graph: Graph, denominator: Any, shares: Any) -> Fraction:
    """The most that a vertex expects to pay, less its credit. Edges draw among all labels."""
    unit, k = positive(denominator, "the denominator"), len(graph.setting.labels)
    require(len(indices(shares, "shares", unit + 1)) == k * len(graph.edges), "a share is missing")
    error = [-unit * credit for credit in graph.credit]
    for e, edge in enumerate(costs_by_edge(graph)):
        own = shares[e * k : (e + 1) * k]
        require(sum(own) == unit, "an edge's predictions are not a distribution")
        for share, costs in zip(own, edge, strict=True):
            for v, cost in costs if share else ():
                error[v] += share * cost
    return Fraction(max(error), unit) * graph.setting.step


@LEARNERS.add("predictions", when=lambda graph: graph.setting.loss)
def by_predictions(graph: Graph, labels: Any) -> Fraction:
    said = indices(labels, "labels", len(graph.setting.labels))
    require(len(said) == len(graph.edges), "an edge has no prediction")
    return worst_loss(graph, 1, [int(p == y) for p in said for y in graph.setting.labels])
