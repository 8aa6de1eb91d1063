"""Where the vertices of a drawing go.

No one method suits cubes, trees and cycles alike. So each component is laid out in several ways,
each is enlarged until nothing overlaps, and the tidiest is kept.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from oigsat.support.arrays import Ints

Places = NDArray[np.complex128]

_CLEARANCE = 5
_GAP_BETWEEN_PARTS = 14


def _neighbours(count: int, edges: Sequence[Sequence[int]]) -> "nx.Graph[int]":
    network: nx.Graph[int] = nx.empty_graph(count)
    network.add_edges_from(pair for edge in edges for pair in combinations(edge, 2))
    return network


def chain_order(count: int, edges: Sequence[Sequence[int]]) -> list[int]:
    """The vertices in a row, with neighbours near each other."""
    return list(nx.utils.cuthill_mckee_ordering(_neighbours(count, edges)))


def place(codes: Ints, edges: Sequence[Sequence[int]], box: complex, gap: float) -> Places:
    """A centre for each vertex, a row of ``codes``; then for the hub of each edge of 3 or more.

    Every vertex is a rectangle of size ``box``, and any two are at least ``gap`` apart.
    """
    network = _neighbours(len(codes), edges)
    hubs = {len(codes) + i: edge for i, edge in enumerate(e for e in edges if len(e) > 2)}
    links = [(edge[0], edge[1]) for edge in edges if len(edge) == 2]
    links += [(hub, member) for hub, edge in hubs.items() for member in edge]
    places = np.zeros(len(codes) + len(hubs), np.complex128)
    parts = []
    for component in sorted(nx.connected_components(network), key=len, reverse=True):
        nodes = sorted(component) + [hub for hub, edge in hubs.items() if edge[0] in component]
        index = {node: number for number, node in enumerate(nodes)}
        own = np.array([(index[u], index[v]) for u, v in links if u in index])
        if len(own):
            places[nodes] = _Component(codes[sorted(component)], own, box, gap).tidiest()
        parts.append(nodes)
    _pack(places, parts, box + _GAP_BETWEEN_PARTS * (1 + 1j))
    return places


def _span(places: Places) -> complex:
    return complex(np.ptp(places.real), np.ptp(places.imag))


def _pack(places: Places, parts: list[list[int]], padding: complex) -> None:
    """Move the components into rows."""
    sizes = [_span(places[part]) + padding for part in parts]
    width = max(1.4 * sum(s.real * s.imag for s in sizes) ** 0.5, *(s.real for s in sizes))
    corner, bottom = 0j, 0.0
    for part, size in zip(parts, sizes, strict=True):
        if corner.real + size.real > width:
            corner = 1j * bottom
        places[part] += corner - complex(places[part].real.min(), places[part].imag.min())
        bottom = max(bottom, corner.imag + size.imag)
        corner += size.real


def _in_units(places: Places, unit: complex) -> Places:
    return np.asarray(places.real / unit.real + 1j * places.imag / unit.imag, np.complex128)


class _Component:
    """Vertices and then hubs, numbered from 0, with the straight ``links`` between them."""

    def __init__(self, codes: Ints, links: Ints, box: complex, gap: float) -> None:
        self.codes, self.links, self.box, self.gap = codes, links, box, gap
        self.count = int(links.max()) + 1

    def tidiest(self) -> Places:
        stretch = ((self.box.real + self.gap) / (self.box.imag + self.gap)) ** 0.7
        springy = [_in_units(each, 1 / stretch + 1j) for each in self._by_distances()]
        parallel = (_in_units(each, 1 / stretch + 1j) for each in self._by_directions())
        layouts = chain(springy, map(self._pushed_apart, springy), parallel)
        return min(map(self._fitted, layouts), key=lambda fitted: fitted[0])[1]

    def _by_distances(self) -> Iterator[Places]:
        """Distances on the page follow those in the graph."""
        random = np.random.RandomState(0)
        network: nx.Graph[int] = nx.Graph(self.links.tolist())
        # A hub is half an edge away from its members.
        for u, v in network.edges:
            network[u][v]["weight"] = 1 if max(u, v) < len(self.codes) else 0.7
        for attempt in range(min(max(300 // self.count, 1), 6)):
            # From a random start, a long path would take thousands of steps to straighten.
            start = nx.spectral_layout(network) if attempt == 0 else dict.fromkeys(network, 0)
            start = {
                node: at + random.normal(scale=1 if attempt else 0.01, size=2)
                for node, at in start.items()
            }
            found = nx.kamada_kawai_layout(network, pos=start)
            places = np.array([complex(*found[node]) for node in range(self.count)])
            # Turn the longest axis level, or else a link.
            for axis in (np.sqrt((places**2).sum()), np.subtract(*places[self.links[0]])):
                yield places * np.exp(-1j * np.angle(axis))

    def _pushed_apart(self, places: Places) -> Places:
        """Two nodes that nearly coincide would make all of a layout huge."""
        room = self.box + self.gap * (1 + 1j)
        places = _in_units(places, room)
        places *= 1.5 / np.median(abs(np.subtract(*places[self.links.T])))
        places += 0.01 * np.exp(1j * np.arange(self.count))
        for _ in range(40):
            apart = places[:, None] - places
            distance = np.maximum(np.maximum(abs(apart.real), abs(apart.imag)), 1e-9)
            places += 0.3 * (apart / distance * np.maximum(1.1 - distance, 0)).sum(axis=1)
        return np.asarray(places.real * room.real + 1j * places.imag * room.imag, np.complex128)

    def _by_directions(self) -> Iterator[Places]:
        """The usual picture of a cube: the edges of each point are parallel."""
        random = np.random.RandomState(0)
        ranks = [np.unique(column, return_inverse=True)[1] for column in self.codes.T]
        varying = np.array([rank for rank in ranks if rank.any()]).T
        for _ in range(min(2_000_000 // (self.count * len(self.links)), 150)):
            steps = random.uniform(0.4, 1, varying.shape[1]) * np.exp(
                1j * np.pi / 12 * random.randint(0, 12, varying.shape[1])
            )
            steps[:2] = (1, 1j)[: len(steps)]
            yield self._with_hubs(varying @ steps)

    def _with_hubs(self, vertices: Places) -> Places:
        """The members of an edge lie on a line, so its hub goes beside that line."""
        hubs = []
        for hub in range(len(vertices), self.count):
            members = vertices[self.links[self.links[:, 0] == hub, 1]]
            hubs.append(members.mean() + (0.2 + 0.4j) * (members[1] - members[0]))
        return np.concatenate((vertices, hubs))

    def _fitted(self, places: Places) -> tuple[float, Places]:
        """How untidy a layout is, and that layout at a size where it can be read."""
        vertices = len(self.codes)
        scale = 0.0
        hub_room = self.box / 2 + self.gap * (0.7 + 0.7j)
        rooms = ((0, vertices, self.box + self.gap * (1 + 1j)), (vertices, self.count, hub_room))
        for first, last, room in rooms:
            apart = _in_units(places[first:last, None] - places[:vertices], room)
            distance = np.maximum(abs(apart.real), abs(apart.imag))
            if first == 0:
                np.fill_diagonal(distance, np.inf)
            scale = max(scale, 1 / max(distance.min(initial=np.inf), 1e-6))
        # A line behind a vertex would seem to end there. Enlarging helps, within reason.
        wanted = self._scales_to_clear(places)
        scale = max(scale, wanted[wanted <= 1.6 * scale].max(initial=0))
        size = _span(places * scale) + self.box
        hidden = np.count_nonzero(wanted > scale)
        flaws = (2 * self._crossings(places) + 40 * hidden) / len(self.links)
        return (size.real + size.imag) * (1 + flaws), places * scale

    def _scales_to_clear(self, places: Places) -> NDArray[np.float64]:
        """For each link and each other node, the least scale at which they do not touch."""
        start, end = places[self.links.T][:, :, None]
        is_vertex = np.arange(self.count) < len(self.codes)
        half = np.where(is_vertex, self.box / 2, 0) + _CLEARANCE * (1 + 1j)
        along, middle = (end - start) / 2, places - (start + end) / 2
        # A segment misses a rectangle if an axis or the segment's normal separates them.
        reach = half.real * abs(along.imag) + half.imag * abs(along.real)
        room = np.maximum.reduce(
            [
                (abs(middle.real) - abs(along.real)) / half.real,
                (abs(middle.imag) - abs(along.imag)) / half.imag,
                abs((middle * along.conj()).imag) / np.maximum(reach, 1e-12),
            ]
        )
        np.put_along_axis(room, self.links, np.inf, axis=1)
        return np.asarray(1 / np.maximum(room, 1e-12))

    def _crossings(self, places: Places) -> int:
        start, end = places[self.links.T]
        along = (end - start).conj()[:, None]
        sides = [(along * (ends - start[:, None])).imag for ends in (start, end)]
        straddles = sides[0] * sides[1] < -1e-12
        return int(np.count_nonzero(straddles & straddles.T)) // 2
