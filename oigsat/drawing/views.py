"""The two views of a graph, as shapes: vertices joined by edges, and the bipartite view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from statistics import fmean

import numpy as np

from oigsat.classes.core import Labelling
from oigsat.drawing.networks import all_edges, shared_edges
from oigsat.drawing.placement import chain_order, place
from oigsat.drawing.scene import BLACK, WHITE, Box, Line, Shape, Text, Triangle, extent
from oigsat.graphs.one_inclusion import Edge, Graph
from oigsat.support.escaping import visible

# Okabe and Ito's colours, which stay apart for colour-blind readers, and two more of Tol's.
_POINT_COLOURS = ("0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "332288", "999933")
_GREY, _PALE, _IN_CLASS, _WITNESS = "666666", "B4B4B4", "E8EEF5", "FFE9A8"
_DARKEST_LEVEL = (0x8F, 0xB4, 0xDC)
_SMALL = 7.5
_ARROW = 6.5
_LONGEST_LABELLING = 24


@dataclass(frozen=True)
class Subject:
    """What a drawing shows. The last three are None if they are not to be shown."""

    graph: Graph
    labellings: Sequence[Labelling]
    predictions: dict[Edge, dict[str, Fraction]] | None
    witness: frozenset[int] | None
    psi: Sequence[Fraction] | None

    def share(self, edge: Edge, vertex: int) -> Fraction:
        """The chance that the edge points at this member; 0 if no orientation is shown."""
        if self.predictions is None:
            return Fraction(0)
        if edge not in self.predictions:
            return Fraction(1)
        return self.predictions[edge].get(self.labellings[vertex][edge.index(None)], Fraction(0))

    @cached_property
    def _spelling(self) -> dict[str | None, str]:
        """How each label is written; the mark of a hidden one is like none of them."""
        used = {label: visible(label) for labels in self.labellings for label in labels}
        marks = ("?" * length for length in count(1))
        spelling: dict[str | None, str] = {None: next(mark for mark in marks if mark not in used)}
        for label, text in used.items():
            spelling[label] = f'"{text}"' if "," in text else text
        return spelling

    @cached_property
    def _separator(self) -> str:
        return "," if any(len(text) > 1 for text in self._spelling.values()) else ""

    def written(self, labels: Edge) -> str:
        """A labelling as a word if its labels are single characters, and else with commas."""
        return self._separator.join(map(self._spelling.__getitem__, labels))

    def short_names(self) -> list[str]:
        """Labellings where they fit in a box; else the hypotheses' names, or numbers."""
        written = list(map(self.written, self.labellings))
        if max(map(len, written)) <= _LONGEST_LABELLING:
            return written
        graph, names = self.graph, [f"v{number + 1}" for number in range(len(written))]
        for name, hypothesis in reversed(list(graph.hypotheses.names.items())):
            vertex = graph.find(graph.hypotheses.columns[list(graph.sample), hypothesis].tolist())
            if vertex is not None and name:
                names[vertex] = visible(name)
        return names


class _Vertices:
    """Boxes of one size, each with a name and maybe a note under it."""

    def __init__(self, subject: Subject, names: Sequence[str]) -> None:
        self.subject, self.names = subject, names
        self.notes = [", ".join(self._facts(vertex)) for vertex in range(len(names))]
        texts = [Text(0, name) for name in names] + [Text(0, note, _SMALL) for note in self.notes]
        self.size = complex(max(t.size.real for t in texts) + 10, 26 if self.notes[0] else 17)

    def _facts(self, vertex: int) -> Iterator[str]:
        if self.subject.graph.agnostic:
            yield f"c={self.subject.graph.credit[vertex]}"
        if self.subject.psi is not None:
            yield f"ψ={self.subject.psi[vertex]}"

    def shapes(self, vertex: int, centre: complex) -> Iterator[Shape]:
        subject = self.subject
        marked = vertex in (subject.witness or ())
        fill = _WITNESS if marked else WHITE if subject.graph.credit[vertex] else _IN_CLASS
        if subject.psi is not None:
            depth = subject.psi[vertex] / (max(subject.psi) or 1)
            fill = "".join(f"{round(255 - depth * (255 - part)):02X}" for part in _DARKEST_LEVEL)
        yield Box(centre, self.size, 4, fill, BLACK, 1.6 if marked else 0.6)
        if note := self.notes[vertex]:
            yield Text(centre - 4.5j, self.names[vertex])
            yield Text(centre + 6j, note, _SMALL)
        else:
            yield Text(centre, self.names[vertex])


def _border(centre: complex, size: complex, toward: complex) -> complex:
    """Where the line from a box's centre to another place leaves the box."""
    way = toward - centre
    return centre + way / max(2 * abs(way.real) / size.real, 2 * abs(way.imag) / size.imag, 1e-9)


def _link(
    ends: tuple[complex, complex], shares: tuple[Fraction, Fraction], colour: str, thickness: float
) -> Iterator[Shape]:
    """A line with an arrowhead at each end that has a share, and the share if it is not 1."""
    along = (ends[1] - ends[0]) / (abs(ends[1] - ends[0]) or 1)
    necks = [
        ends[0] + along * _ARROW if shares[0] else ends[0],
        ends[1] - along * _ARROW if shares[1] else ends[1],
    ]
    yield Line((necks[0] - along * 0.3, necks[1] + along * 0.3), colour, thickness)
    for tip, neck, share, inward in zip(ends, necks, shares, (along, -along), strict=True):
        if share:
            yield Triangle((tip, neck + 2.6j * along, neck - 2.6j * along), colour)
        if 0 < share < 1:
            yield from _tag(neck, inward, str(share), colour)


def _tag(start: complex, way: complex, text: str, colour: str) -> Iterator[Shape]:
    """Small text that interrupts a line just after ``start``."""
    size = Text(0, text, _SMALL).size + 2 + 1j
    centre = _border(start, size, start + way) + 3 * way
    yield Box(centre, size, 2, WHITE, WHITE, 0.1)
    yield Text(centre, text, _SMALL, colour)


def _with_legend(
    shapes: list[Shape], subject: Subject, points: Sequence[tuple[str, str]] = ()
) -> list[Shape]:
    corner, size = extent(shapes)
    entries = [(Text(0, visible(name), 8.5), colour) for name, colour in points]
    if subject.witness:
        entries.append((Text(0, "witness", 8.5), _WITNESS))
    at = corner + 1j * (size.imag + 16)
    for text, colour in entries:
        width = 18 + text.size.real
        if at.real > corner.real and at.real + width > corner.real + max(size.real, 160):
            at = complex(corner.real, at.imag + 13)
        if colour == _WITNESS:
            shapes.append(
                Box(at + 7, 13 + 9j, 2, colour if subject.psi is None else WHITE, BLACK, 1.6)
            )
        else:
            shapes.append(Line((at, at + 14), colour, 1.6))
        shapes.append(Text(at + 18 + text.size.real / 2, text.text, text.height))
        at += width + 11
    return shapes


def _point_name(graph: Graph, position: int) -> str:
    """The copies of a point are told apart by their position."""
    name = graph.point_names[position]
    return name if graph.point_names.count(name) == 1 else f"{name} #{position + 1}"


def graph_view(subject: Subject) -> list[Shape]:
    """An edge of two vertices is a line, a larger one a dot with spokes, and a loop is left out."""
    graph, vertices = subject.graph, _Vertices(subject, subject.short_names())
    edges = shared_edges(subject.labellings)
    used = sorted({edge.index(None) for edge in edges})
    # With more points than colours, a colour would no longer name a point.
    colours = (
        dict(zip(used, _POINT_COLOURS, strict=False)) if len(used) <= len(_POINT_COLOURS) else {}
    )
    shares = {share for each in (subject.predictions or {}).values() for share in each.values()}
    gap = 24 + 2 * max((Text(0, str(s), _SMALL).size.real + 3 for s in shares if s < 1), default=0)
    codes = graph.codes(np.arange(graph.vertex_count))
    places = place(codes, list(edges.values()), vertices.size, gap).tolist()
    hubs = iter(places[graph.vertex_count :])

    def end_at(vertex: int, toward: complex) -> complex:
        return _border(places[vertex], vertices.size, toward)

    shapes: list[Shape] = []
    for edge, members in edges.items():
        colour = colours.get(edge.index(None), _GREY)
        if len(members) == 2:
            u, v = members
            ends = end_at(u, places[v]), end_at(v, places[u])
            shapes += _link(ends, (subject.share(edge, u), subject.share(edge, v)), colour, 1.1)
            continue
        hub = next(hubs)
        for v in members:
            shapes += _link(
                (hub, end_at(v, hub)), (Fraction(0), subject.share(edge, v)), colour, 1.1
            )
        shapes.append(Box(hub, 5 + 5j, 2.5, colour, colour))
    shapes.sort(key=lambda shape: not isinstance(shape, Line))
    for vertex in range(graph.vertex_count):
        shapes += vertices.shapes(vertex, places[vertex])
    legend = [(_point_name(graph, position), colour) for position, colour in colours.items()]
    return _with_legend(shapes, subject, legend)


def bipartite_view(subject: Subject) -> list[Shape]:
    """Every edge on the left, loops included, joined to its vertices on the right."""
    edges = all_edges(subject.labellings)
    vertices = _Vertices(subject, list(map(subject.written, subject.labellings)))
    rank = {
        vertex: float(i)
        for i, vertex in enumerate(chain_order(len(vertices.names), list(edges.values())))
    }
    # Sorting each side by the mean rank of its neighbours removes most crossings.
    for _ in range(8):
        order = sorted(edges, key=lambda edge: fmean(rank[v] for v in edges[edge]))
        rows: dict[int, list[int]] = {vertex: [] for vertex in rank}
        for row, edge in enumerate(order):
            for vertex in edges[edge]:
                rows[vertex].append(row)
        rank = {vertex: fmean(rows[vertex]) for vertex in rank}

    height = max(23 * len(edges), (vertices.size.imag + 6) * len(rank))
    across = max(110, min(height / 2.5, 400))
    size = complex(max(Text(0, subject.written(edge)).size.real for edge in edges) + 10, 17)
    right = {
        v: across + 1j * height * (i + 0.5) / len(rank)
        for i, v in enumerate(sorted(rank, key=rank.__getitem__))
    }
    left = {edge: 1j * height * (i + 0.5) / len(edges) for i, edge in enumerate(order)}
    shapes: list[Shape] = []
    for vertex, port in right.items():
        own = [edge for edge in order if vertex in edges[edge]]
        for index, edge in enumerate(own):
            # Spread over the box's side, so that the arrowheads can be counted.
            offset = 1j * (vertices.size.imag - 1) * ((index + 0.5) / len(own) - 0.5)
            start, end, share = left[edge], port + offset, subject.share(edge, vertex)
            colour = (
                _POINT_COLOURS[0] if share else _PALE if subject.predictions is not None else _GREY
            )
            shapes += _link(
                (start, end), (Fraction(0), Fraction(share > 0)), colour, 1.2 if share else 0.7
            )
            if 0 < share < 1:
                way = (end - start) / abs(end - start)
                shapes += _tag(start + 0.25 * (end - start), way, str(share), colour)
    shapes.sort(key=lambda shape: not isinstance(shape, Line))
    for edge, port in left.items():
        centre = port - size.real / 2
        shapes += [Box(centre, size, 1, WHITE, _GREY), Text(centre, subject.written(edge))]
    for vertex, port in right.items():
        shapes += vertices.shapes(vertex, port + vertices.size.real / 2)
    return _with_legend(shapes, subject)
