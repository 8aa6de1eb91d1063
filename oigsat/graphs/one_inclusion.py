"""The one-inclusion hypergraph of a class on a sample, realizable or agnostic."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from oigsat.classes.core import HypothesisClass, Labelling
from oigsat.errors import LimitError
from oigsat.graphs.credits import least_costs
from oigsat.graphs.hypergraph import Hypergraph
from oigsat.graphs.kernels import build
from oigsat.graphs.kernels.shares import PRIORITIES
from oigsat.graphs.loss import require_countable
from oigsat.graphs.setting import PLAIN, Setting
from oigsat.support.arrays import Ints, distinct_rows, offsets
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.limits import capped_power, require_within

# A labelling with None at the hidden position.
Edge = tuple[str | None, ...]


def hide(labels: Labelling, position: int) -> Edge:
    return (*labels[:position], None, *labels[position + 1 :])


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Hypergraph):
    """Vertices are labellings of the sample, numbered in lexicographic order.

    The edges of position ``i`` are ``position_start[i] : position_start[i + 1]``, sorted by their
    first member. Edges with no choice to make, which fit in a list, are left out. Certificates rely
    on this numbering. Under a loss, credits count in its steps.
    """

    hypotheses: HypothesisClass
    sample: tuple[int, ...]
    position_start: Ints
    # Label codes by position and vertex; None in the agnostic graph, which has every labelling.
    columns: Ints | None
    # The code of the class's undefined cells, which no vertex has.
    mark: int | None = None

    @property
    def label_count(self) -> int:
        count = len(self.hypotheses.labels)
        return count if self.mark is None else count - 1

    @property
    def agnostic(self) -> bool:
        return self.columns is None

    @property
    def point_names(self) -> tuple[str, ...]:
        return tuple(self.hypotheses.points[point] for point in self.sample)

    @property
    def digest(self) -> bytes:
        """Equal for the samples of one class and setting that have the same labelled graph."""
        content = self.credit if self.columns is None else self.columns
        return hashlib.sha256(b"%d:" % len(self.sample) + content.tobytes()).digest()

    def tie_breaks(self) -> Ints:
        """The sum of a vertex's labels, modulo their number: it differs within every edge.

        In a regular graph the members of an edge tie. Breaking ties by this makes them take turns;
        by their numbers, the same vertices would always win.
        """
        labels = self.label_count if self.agnostic else len(self.hypotheses.labels)
        if self.columns is not None:
            sums = self.columns.sum(axis=0, dtype=np.uint16)
        elif labels == 2:
            # The credits follow the parity too, so that it would heap the overload in one region.
            return super().tie_breaks()
        else:
            sums = np.zeros(1, np.uint16)
            for _ in self.sample:
                sums = np.add.outer(np.arange(labels, dtype=np.uint16), sums).ravel()
        modulus = min(labels, PRIORITIES)
        return np.asarray(sums - sums // modulus * modulus)

    def edge_at(self, vertex: int, position: int) -> int | None:
        """The vertex's edge at a position, or None if that is left out."""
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
        labels = self.label_count
        strides = labels ** np.arange(len(self.sample) - 1, -1, -1)
        digits = np.asarray(vertices[:, None] // strides % labels)
        return digits if self.mark is None else digits + (digits >= self.mark)

    def labelling(self, vertex: int) -> Labelling:
        return self.hypotheses.spell(self.codes(np.array([vertex]))[0])

    def labellings(self, vertices: Ints | None = None) -> list[Labelling]:
        """Some vertices as text; by default, all."""
        vertices = np.arange(self.vertex_count) if vertices is None else vertices
        labels = np.array(self.hypotheses.labels, object)
        # In parts, as neither Ctrl-C nor the time limit can stop one long call.
        parts = np.array_split(vertices, 1 + (len(vertices) * len(self.sample) >> 18))
        return [tuple(row) for part in parts for row in labels[self.codes(part)].tolist()]

    def find(self, codes: Sequence[int]) -> int | None:
        """The vertex with these label codes, if there is one."""
        low, high = 0, self.vertex_count
        for position, code in enumerate(codes):
            if code == self.mark:
                return None
            if self.columns is None:
                width = (high - low) // self.label_count
                is_past_mark = self.mark is not None and code > self.mark
                digit = int(code) - 1 if is_past_mark else int(code)
                low, high = low + digit * width, low + (digit + 1) * width
            else:
                run, key = self.columns[position, low:high], self.columns.dtype.type(code)
                left, right = run.searchsorted(key), run.searchsorted(key, side="right")
                low, high = low + int(left), low + int(right)
        return low if low < high else None


def require_buildable(vertices: int, positions: int) -> None:
    require_within("max_graph_size", vertices * positions, "the graph")
    if vertices * positions >= 2**31:
        raise LimitError("the graph is too large: no option allows 2^31 cells or more")


def graph_cells(hypotheses: HypothesisClass, n: int, setting: Setting) -> int:
    """What one graph on n points counts towards a size limit."""
    labellings = capped_power(setting.label_count(hypotheses), n) if setting.agnostic else 0
    return n * max(len(hypotheses), labellings)


def build_graph(
    hypotheses: HypothesisClass,
    sample: Sequence[int],
    setting: Setting = PLAIN,
    deadline: Deadline = NEVER,
) -> Graph:
    """The graph on a sample of point indices. Raises ``OutOfTime`` at the deadline."""
    if costs := setting.costs(hypotheses):
        require_countable(costs.most(len(sample)) / costs.step)
    if setting.agnostic:
        graph = _agnostic_graph(hypotheses, tuple(sample), setting, deadline)
    else:
        graph = _realizable_graph(hypotheses, tuple(sample), setting.mark(hypotheses), deadline)
    return graph if setting.list_size == 1 else _for_lists(graph, setting.list_size)


def _for_lists(graph: Graph, size: int) -> Graph:
    size = min(size, max(graph.label_count, 2))
    edge_start, members = graph.edge_start, graph.members
    if not (graph.agnostic and size < graph.label_count):
        drop = build.drop_small_edges.sized(graph.size)
        edge_start = edge_start[: drop(edge_start, members, graph.position_start, size) + 1]
    return replace(graph, edge_start=edge_start, members=members[: edge_start[-1]], list_size=size)


def _agnostic_graph(
    hypotheses: HypothesisClass, sample: tuple[int, ...], setting: Setting, deadline: Deadline
) -> Graph:
    labels, positions = setting.label_count(hypotheses), len(sample)
    count = capped_power(labels, positions)
    require_buildable(count, positions)
    steps = (count + len(hypotheses)) * positions
    columns, mark, costs = hypotheses.columns, setting.mark(hypotheses), setting.costs(hypotheses)
    if costs is not None:
        credit = least_costs(columns[list(sample)], costs.steps, deadline)
    elif mark is not None:
        require_within("max_graph_size", labels * labels, "the table of credits")
        mismatch = np.insert(1 - np.eye(labels, dtype=np.uint8), mark, 1, axis=0)
        credit = least_costs(columns[list(sample)], mismatch, deadline)
    else:
        credit = build.grid_distances.sized(2 * steps)(columns, np.array(sample), labels)
    members = build.grid_members.sized(steps)(
        positions, labels, np.empty(count * positions, np.int32)
    )
    if labels == 1:
        members = members[:0]
    edge_start = np.arange(0, len(members) + 1, labels, dtype=np.int32)
    position_start = np.arange(positions + 1) * ((len(edge_start) - 1) // positions)
    return Graph(credit, edge_start, members, hypotheses, sample, position_start, None, mark)


def _realizable_graph(
    hypotheses: HypothesisClass, sample: tuple[int, ...], mark: int | None, deadline: Deadline
) -> Graph:
    columns = hypotheses.columns
    require_buildable(len(hypotheses), len(sample))
    if sample != tuple(range(len(hypotheses.points))):
        columns = distinct_rows(columns[list(sample)])
    if mark is not None:
        columns = columns.compress((columns != mark).all(axis=0), axis=1)
    positions, count = columns.shape
    if not count:
        none, starts = np.zeros(0, np.int32), np.zeros(positions + 1, np.int64)
        return Graph(none, np.zeros(1, np.int32), none, hypotheses, sample, starts, columns, mark)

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
    starts = offsets(edges_at)
    return Graph(credit, edge_start, members[slot:], hypotheses, sample, starts, columns, mark)
