"""One sample: witnesses, orientations, and the question."""

from __future__ import annotations

import json
from collections import Counter
from fractions import Fraction
from itertools import chain
from typing import Any, cast

from .alpha import Bound
from .graphs import EXTENSIONS, FLAGS, Class, Graph, Setting
from .rules import OPTIONS, QUESTIONS, Rules
from .shapes import Json, fields, indices, positive, ranks, require, subset, type_of

# A witness shows that alpha is at least its value. A learner shows that its value suffices.
WITNESSES, LEARNERS, ORIENTATIONS = Rules("witness"), Rules("learner"), Rules("orientation")


@WITNESSES.add("dense set", when=lambda graph: not graph.setting.loss)
def dense_set(graph: Graph, vertices: Any) -> Fraction:
    """Of an edge's members in the set, all but ``size`` lose it. Some vertex loses the mean."""
    inside = subset(vertices, "vertices", len(graph.vertices))
    lost = sum(max(len(inside.intersection(edge)) - graph.size, 0) for edge in graph.edges)
    return graph.setting.rounded(Fraction(lost - sum(graph.credit[v] for v in inside), len(inside)))


@WITNESSES.add("core", when=lambda graph: graph.setting.acyclic)
def core(graph: Graph, vertices: Any) -> Fraction:
    """The set's last vertex in an order loses every edge that has over ``size`` of the set."""
    return Fraction(min(margins(graph, subset(vertices, "vertices", len(graph.vertices))).values()))


def margins(graph: Graph, inside: set[int]) -> dict[int, int]:
    crowded = (some for some in map(inside.intersection, graph.edges) if len(some) > graph.size)
    lost = Counter(chain.from_iterable(crowded))
    return {v: lost[v] - graph.credit[v] for v in inside}


@LEARNERS.add("heads, order, shares, packed", when=lambda graph: not graph.setting.loss)
def worst_error(graph: Graph, /, **evidence: Any) -> Fraction:
    """The most, over vertices, of the expected number of edges lost, less the credit."""
    unit, shares = ORIENTATIONS.apply(graph, evidence)
    require(len(shares) == sum(map(len, graph.edges)), "the number of shares is wrong")
    error, remaining, whole = [-unit * c for c in graph.credit], iter(shares), graph.size * unit
    for edge in graph.edges:
        total = 0
        for v, share in zip(edge, remaining, strict=False):
            error[v] += unit - share
            total += share
        require(total == whole, "an edge has the wrong number of heads among its vertices")
    return Fraction(max(error, default=0), unit)


# An orientation yields a denominator, and a numerator for each member of each edge in turn.
@ORIENTATIONS.add("shares", when=lambda graph: graph.setting.fractional)
def by_shares(graph: Graph, denominator: Any, shares: Any) -> tuple[int, list[int]]:
    return positive(denominator, "the denominator"), indices(shares, "shares", denominator + 1)


@ORIENTATIONS.add("heads", when=lambda graph: not graph.setting.acyclic)
def by_heads(graph: Graph, heads: Any) -> tuple[int, list[int]]:
    heads, size = indices(heads, "heads", len(graph.vertices)), graph.size
    require(len(heads) == size * len(graph.edges), "the number of heads is not that of the edges")
    lists = (heads[i : i + size] for i in range(0, len(heads), size))
    return 1, [int(v in own) for edge, own in zip(graph.edges, lists, strict=True) for v in edge]


@ORIENTATIONS.add("order")
def by_order(graph: Graph, vertices: Any) -> tuple[int, list[int]]:
    rank = ranks(vertices, "vertices", len(graph.vertices))
    require(len(rank) == len(graph.vertices), "the order leaves out a vertex")
    firsts = (sorted(edge, key=rank.__getitem__)[: graph.size] for edge in graph.edges)
    return by_heads(graph, list(chain.from_iterable(firsts)))


@QUESTIONS.add("sample")
class OneSample:
    """The least alpha on one sample."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        fields(question, "the question", f"kind {FLAGS} sample", f"{EXTENSIONS} require forbid")
        self.stored, self.setting = question, Setting.of(hypotheses, question)
        self.graph = hypotheses.graph(hypotheses.sample(question["sample"]), self.setting)
        points = json.dumps([hypotheses.points[x] for x in question["sample"]])
        self.subject = f"the least alpha ({self.setting}) on the sample {points}"

    def lower(self, evidence: Any) -> Bound:
        if type_of(evidence) == "proof":
            return cast(Bound, OPTIONS.find("proof")(self.stored, self.setting, evidence))
        return WITNESSES.apply(self.graph, evidence), ""

    def upper(self, evidence: Any) -> Bound:
        return LEARNERS.apply(self.graph, evidence), ""
