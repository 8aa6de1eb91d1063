"""A hypergraph with credits and no labels: all that flow and peeling need."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from oigsat.graphs.kernels import build
from oigsat.graphs.kernels.shares import PRIORITIES
from oigsat.support.arrays import Bools, Ints

LARGE = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """Edge ``e`` is ``members[edge_start[e] : edge_start[e + 1]]``, and has ``list_size`` heads.

    Every edge has more members than heads. An index into ``members`` is a *slot*.
    """

    credit: Ints
    edge_start: Ints
    members: Ints
    list_size: int = field(default=1, kw_only=True)

    @property
    def vertex_count(self) -> int:
        return len(self.credit)

    @property
    def edge_count(self) -> int:
        return len(self.edge_start) - 1

    @property
    def size(self) -> int:
        """The steps that one pass over the graph takes."""
        return len(self.members) + self.vertex_count

    @property
    def is_plain(self) -> bool:
        """Whether every edge is a pair."""
        return len(self.members) == 2 * self.edge_count

    @property
    def has_wide_edges(self) -> bool:
        """Whether scanning an edge once for each of its members would take too long."""
        return not self.is_plain and bool(np.diff(self.edge_start).max() > 1000)

    @property
    def is_large(self) -> bool:
        """Whether heuristics should do most of the work before the exact search."""
        return self.size >= LARGE

    @cached_property
    def excess(self) -> int:
        """The sum of out(v) − credit(v) over all vertices, which no orientation changes."""
        return len(self.members) - self.list_size * self.edge_count - int(self.credit.sum())

    @cached_property
    def degree(self) -> Ints:
        return build.count_degrees.sized(self.size)(self.members, self.vertex_count)

    @cached_property
    def incidences(self) -> tuple[Ints, Ints]:
        """``(vertex_start, incident)``: each vertex's edges, laid out as the edges' members are."""
        incident, fill = np.empty_like(self.members), build.fill_incidences.sized(self.size)
        return fill(self.edge_start, self.members, self.degree, incident), incident

    @property
    def links(self) -> build.Links:
        return self.edge_start, self.members, *self.incidences

    def links_of(self, wanted: Bools) -> build.Links:
        """``links``, but those of the other vertices may be left out."""
        if "incidences" in vars(self) or 4 * np.count_nonzero(wanted) > self.vertex_count:
            return self.links
        given = self.edge_start, self.members, self.degree * wanted, wanted
        return *given[:2], *build.list_some_incidences.sized(self.size)(*given)

    def induced(self, inside: Bools) -> "tuple[Hypergraph, Ints]":
        """The graph on these vertices, and where each of its slots is in this one."""
        edge_start, slots = np.empty_like(self.edge_start), np.empty_like(self.members)
        given = self.edge_start, self.members, inside, self.list_size, edge_start, slots
        edges = build.list_induced.sized(self.size)(*given)
        edge_start, slots = edge_start[: edges + 1], slots[: edge_start[edges]]
        members = (inside.cumsum(dtype=np.int32) - 1).take(self.members.take(slots))
        return Hypergraph(self.credit[inside], edge_start, members, list_size=self.list_size), slots

    def edge_members(self, edge: int) -> Ints:
        return self.members[self.edge_start[edge] : self.edge_start[edge + 1]]

    def tie_breaks(self) -> Ints:
        """Numbers below ``PRIORITIES``, best if they differ within every edge."""
        return np.random.default_rng(0).integers(PRIORITIES, size=len(self.credit), dtype=np.uint16)
