"""The one-inclusion hypergraph of a class on a sample, realizable or agnostic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import LimitError
from oigsat.graphs.kernels import build
from oigsat.support.arrays import Ints, distinct_rows, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import capped_power, require_within


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Vertices are labellings of the sample, numbered in lexicographic order.

    Edge ``e`` is ``members[edge_start[e] : edge_start[e + 1]]``; an index into ``members`` is a
    *slot*. The edges of position ``i`` are ``position_start[i] : position_start[i + 1]``, sorted by
    their first member. Edges with one vertex are left out. Certificates rely on this numbering.
    """

    hypotheses: HypothesisClass
    sample: tuple[int, ...]
    credit: Ints
    edge_start: Ints
    members: Ints
    position_start: Ints
    # Label codes by position and vertex; None in the agnostic graph, which has every labelling.
    columns: Ints | None

    @property
    def agnostic(self) -> bool:
        return self.columns is None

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

    @cached_property
    def excess(self) -> int:
        """The sum of out(v) − credit(v) over all vertices, which no orientation changes."""
        return len(self.members) - self.edge_count - int(self.credit.sum())

    @property
    def point_names(self) -> tuple[str, ...]:
        return tuple(self.hypotheses.points[point] for point in self.sample)

    @cached_property
    def degree(self) -> Ints:
        return build.count_degrees.sized(self.size)(self.members, self.vertex_count)

    @cached_property
    def incidences(self) -> tuple[Ints, Ints]:
        """``(vertex_start, incident)``: each vertex's edges, laid out as the edges' members are."""
        return build.list_incidences.sized(self.size)(self.edge_start, self.members, self.degree)

    def edge_members(self, edge: int) -> Ints:
        return self.members[self.edge_start[edge] : self.edge_start[edge + 1]]

    def position_of(self, edge: int) -> int:
        return int(np.searchsorted(self.position_start, edge, side="right")) - 1

    def edge_at(self, vertex: int, position: int) -> int | None:
        """The vertex's edge at a position, or None if it is alone there."""
        vertex_start, incident = self.incidences
        edges = incident[vertex_start[vertex] : vertex_start[vertex + 1]]
        index = np.searchsorted(edges, self.position_start[position])
        if index < len(edges) and edges[index] < self.position_start[position + 1]:
            return int(edges[index])
        return None

    def codes(self, vertices: Ints) -> Ints:
        """The label codes of some vertices, a row each."""
        if self.columns is not None:
            return self.columns[:, vertices].T
        labels = len(self.hypotheses.labels)
        strides = labels ** np.arange(len(self.sample) - 1, -1, -1)
        return np.asarray(vertices[:, None] // strides % labels)

    def labelling(self, vertex: int) -> tuple[str, ...]:
        return self.hypotheses.spell(self.codes(np.array([vertex]))[0])

    def find(self, codes: Sequence[int]) -> int | None:
        """The vertex with these label codes, if there is one."""
        low, high = 0, self.vertex_count
        for position, code in enumerate(codes):
            if self.columns is None:
                width = (high - low) // len(self.hypotheses.labels)
                low, high = low + int(code) * width, low + (int(code) + 1) * width
            else:
                run, key = self.columns[position, low:high], self.columns.dtype.type(code)
                left, right = run.searchsorted(key), run.searchsorted(key, side="right")
                low, high = low + int(left), low + int(right)
        return low if low < high else None


def require_buildable(vertices: int, positions: int) -> None:
    require_within("max_graph_size", vertices * positions, "the graph")
    if vertices * positions >= 2**31:
        raise LimitError("the graph is too large: no option allows 2^31 cells or more")


def build_graph(
    hypotheses: HypothesisClass,
    sample: Sequence[int],
    agnostic: bool = False,
    deadline: Deadline | None = None,
) -> Graph:
    """The graph on a sample of point indices. Raises ``OutOfTime`` at the deadline."""
    if agnostic:
        return _agnostic_graph(hypotheses, tuple(sample))
    return _realizable_graph(hypotheses, tuple(sample), deadline or Deadline())


def _agnostic_graph(hypotheses: HypothesisClass, sample: tuple[int, ...]) -> Graph:
    labels, positions = len(hypotheses.labels), len(sample)
    count = capped_power(labels, positions)
    require_buildable(count, positions)
    steps = (count + len(hypotheses)) * positions
    credit = build.grid_distances.sized(2 * steps)(hypotheses.columns, np.array(sample), labels)
    members = build.grid_members.sized(steps)(positions, labels)
    if labels == 1:
        members = members[:0]
    edge_start = np.arange(0, len(members) + 1, labels, dtype=np.int32)
    position_start = np.arange(positions + 1) * ((len(edge_start) - 1) // positions)
    return Graph(hypotheses, sample, credit, edge_start, members, position_start, None)


def _realizable_graph(
    hypotheses: HypothesisClass, sample: tuple[int, ...], deadline: Deadline
) -> Graph:
    columns = hypotheses.columns
    require_buildable(len(hypotheses), len(sample))
    if sample != tuple(range(len(hypotheses.points))):
        columns = columns[list(sample)]
        columns = columns.take(distinct_rows(columns), axis=1)
    positions, count = columns.shape

    differs_at = build.first_differences.sized(5 * columns.size)(columns)
    suffix, span = np.zeros(count, np.int32), 1
    following, firsts = np.empty(count + 1, np.int32), np.empty(count + 1, np.int32)
    # Suffixes grow from the last position, so these fill from the back. Untouched pages are free.
    members = np.empty(columns.size, np.int32)
    edge_start = np.empty(columns.size // 2 + 1, np.int32)
    slot, edge = len(members), len(edge_start) - 1
    edge_start[edge] = slot
    edges_at = np.zeros(positions, np.int64)
    for position in reversed(range(positions)):
        deadline.check()
        edges, slots = build.link_position.sized(count)(
            position, differs_at, suffix, span, following, firsts
        )
        edge, slot, edges_at[position] = edge - edges, slot - slots, edges
        build.write_edges.sized(slots)(following, firsts[:edges], slot, edge_start[edge:], members)
        if position:
            room = min(4 * count, 2**31 - 1)
            span = build.extend_suffixes.sized(count)(suffix, span, columns[position], room)
    edge_start = edge_start[edge:]
    edge_start -= slot
    credit = np.zeros(count, np.int32)
    return Graph(hypotheses, sample, credit, edge_start, members[slot:], offsets(edges_at), columns)
