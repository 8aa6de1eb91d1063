"""The evidence about one graph: orientations bound α from above, vertex sets from below.

Each ``value`` is recomputed from the evidence alone, whichever engine made it.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any, Generic, TypeVar

import numpy as np

from oigsat.errors import EngineError
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import peel, shares
from oigsat.graphs.one_inclusion import Edge, Graph, hide
from oigsat.support.arrays import Bools, Ints
from oigsat.support.ordering import depths

On = TypeVar("On", bound=Hypergraph)


@dataclass(frozen=True, eq=False, repr=False)
class Orientation(Generic[On]):
    """The member in each slot of ``graph`` is a head of its edge with probability ``share / unit``.

    An acyclic orientation also has its ``order`` of the vertices, the most preferred first.
    """

    graph: On
    share: Ints
    unit: int = 1
    order: Ints | None = None

    @classmethod
    def following(cls, graph: On, order: Ints) -> "Orientation[On]":
        """Every edge points at its members that come first in ``order``."""
        rank = np.full(graph.vertex_count, -1, np.int32)
        rank[order] = np.arange(len(order))
        if len(order) != len(rank) or rank.min(initial=0) < 0:
            raise EngineError("an engine's order does not list each vertex once")
        edges, share = (graph.edge_start, graph.members), np.zeros(len(graph.members), np.int8)
        shares.follow_order.sized(graph.size)(*edges, rank, share, graph.list_size)
        return cls(graph, share, 1, order)

    @cached_property
    def load(self) -> Ints:
        """``unit · (out(v) − credit(v))`` for every vertex."""
        graph, load = self.graph, np.empty(self.graph.vertex_count, np.int64)
        given = graph.edge_start, graph.members, graph.credit, self.share, load
        if not shares.measure_loads.sized(graph.size)(*given, self.unit, graph.list_size):
            heads = "one head" if graph.list_size == 1 else f"{graph.list_size} heads"
            raise EngineError(f"an engine's answer does not give each edge exactly {heads}")
        return load

    def validate(self) -> None:
        """Raise ``EngineError`` unless the shares of each edge add up."""
        _ = self.load

    @cached_property
    def value(self) -> Fraction:
        return Fraction(int(self.load.max(initial=0)), self.unit)

    @cached_property
    def heads(self) -> Ints:
        """The heads of each edge in turn, where ``unit`` is 1."""
        return self.graph.members[self.share > 0]

    @property
    def preferences(self) -> tuple[Ints, Ints]:
        """``(head, loser)`` for every such pair in an edge, where ``unit`` is 1."""
        graph, size = self.graph, self.graph.list_size
        heads = np.repeat(self.heads.reshape(-1, size), np.diff(graph.edge_start) - size, axis=0)
        return heads.ravel(), np.repeat(graph.members[self.share == 0], size)

    @cached_property
    def levels(self) -> Ints:
        """The lowest level of each vertex, from 0, that puts each head below the rest of its edge.

        If the orientation is not acyclic, the vertices on and behind its cycles get −1.
        """
        return depths(self.graph.vertex_count, *self.preferences)

    def predictions(self: "Orientation[Graph]") -> dict[Edge, dict[str, Fraction]]:
        """For each edge, the labels that it may get."""
        graph = self.graph
        table: dict[Edge, dict[str, Fraction]] = {}
        slots = np.flatnonzero(self.share)
        edges = graph.edge_start.searchsorted(slots, side="right") - 1
        positions = graph.position_start.searchsorted(edges, side="right") - 1
        rows = graph.labellings(graph.members[slots])
        for labels, i, share in zip(rows, positions, self.share[slots].tolist(), strict=True):
            table.setdefault(hide(labels, i), {})[labels[i]] = Fraction(share, self.unit)
        return table

    def with_order(self) -> "Orientation[On]":
        """This orientation with a topological order; an ``EngineError`` if it has a cycle."""
        if self.levels.min(initial=0) < 0:
            raise EngineError("an orientation that should be acyclic has a cycle")
        return Orientation.following(self.graph, np.argsort(self.levels, kind="stable"))

    def to_json(self) -> dict[str, Any]:
        if self.order is not None:
            return {"type": "order", "vertices": self.order.tolist()}
        if self.unit == 1:
            return {"type": "heads", "heads": self.heads.tolist()}
        common = int(np.gcd.reduce(self.share, initial=self.unit))
        parts = (self.share // common).tolist()
        return {"type": "shares", "denominator": self.unit // common, "shares": parts}


@dataclass(frozen=True, eq=False, repr=False)
class VertexSet:
    graph: Hypergraph
    inside: Bools

    @property
    def vertices(self) -> Ints:
        return np.flatnonzero(self.inside)

    def __str__(self) -> str:
        return "a witness from the flow kernels"

    def _measure(self) -> tuple[Ints, int]:
        graph, margin = self.graph, -self.graph.credit
        measure = peel.measure_subset.sized(graph.size)
        excess = measure(graph.edge_start, graph.members, margin, self.inside, graph.list_size)
        return margin, excess


@dataclass(frozen=True, eq=False, repr=False)
class DenseSet(VertexSet):
    """In every orientation, the mean of out(v) − credit(v) on this set is at least its density."""

    fractional: bool

    @cached_property
    def density(self) -> Fraction:
        if self.inside.all():
            return Fraction(self.graph.excess, self.graph.vertex_count)
        graph, inside = self.graph, self.inside
        given = graph.edge_start, graph.members, graph.credit, inside, graph.list_size
        return Fraction(
            int(peel.excess_of.sized(graph.size)(*given)), int(np.count_nonzero(inside))
        )

    @property
    def value(self) -> Fraction:
        return self.density if self.fractional else Fraction(ceil(self.density))

    def to_json(self) -> dict[str, Any]:
        return {"type": "dense set", "vertices": self.vertices.tolist()}


@dataclass(frozen=True, eq=False, repr=False)
class Core(VertexSet):
    """In every order, the last vertex of this set loses each edge in which the set fills a list."""

    @cached_property
    def value(self) -> Fraction:
        return Fraction(int(self._measure()[0][self.inside].min()))

    def to_json(self) -> dict[str, Any]:
        return {"type": "core", "vertices": self.vertices.tolist()}
