"""What the tiers leave to chance: the members of each edge that compete by their weights."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.learners import dual_kernels
from oigsat.questions.learners.conditional_poisson import ConditionalPoisson
from oigsat.questions.learners.hessian import Hessian
from oigsat.questions.learners.tiers import unsigned_edges
from oigsat.support.arrays import Bools, Floats, Ints, offsets
from oigsat.support.ragged import lengths, owners, ranges


class OpenEdges(ABC):
    """Open edge ``e`` is ``members[start[e] : start[e + 1]]``."""

    start: Ints
    members: Ints
    # For each vertex, the edges that it loses by its tier.
    lost: Ints

    @abstractmethod
    def weigh(self, multiplier: Floats, top: float, gradient: Floats) -> float:
        """Take the expected losses off the ``gradient``, and return the entropy.

        ``top`` is the greatest multiplier.
        """

    @abstractmethod
    def newton_step(self, free: Bools, damping: float, target: Floats, reduction: float) -> Floats:
        """``Hessian.solve``, at the multipliers that were weighed last."""


def open_edges(graph: Graph, tier: Ints) -> OpenEdges:
    return _SingleHeads(graph, tier) if graph.list_size == 1 else _Lists(graph, tier)


class _SingleHeads(OpenEdges):
    def __init__(self, graph: Graph, tier: Ints) -> None:
        start, members = unsigned_edges(graph)
        self.lost = np.zeros_like(graph.degree)
        if tier.any():
            at_stake, cut = graph.degree.copy(), (np.zeros_like(start), np.empty_like(members))
            edges = dual_kernels.open_edges.sized(graph.size)(start, members, tier, *cut, at_stake)
            start, members = cut[0][: edges + 1], cut[1][: cut[0][edges]]
            self.lost = at_stake - np.bincount(members, minlength=graph.vertex_count)
        self.start, self.members = start, members
        self._hessian = Hessian.of_single_heads(start, members, graph.vertex_count)
        self._chance = np.empty(len(members))

    def weigh(self, multiplier: Floats, top: float, gradient: Floats) -> float:
        posteriors = dual_kernels.posteriors.sized(4 * (len(self.members) + len(multiplier)))
        weight = np.exp(multiplier - top)
        return posteriors(self.start, self.members, multiplier, weight, self._chance, gradient)

    def newton_step(self, free: Bools, damping: float, target: Floats, reduction: float) -> Floats:
        return self._hessian.solve(self._chance, free, damping, target, reduction)


class Draws:
    """How some edges fill their lists of ``size``: with whole tiers, and then by weight.

    The ``certain`` slots are in a tier that fits whole. An entry of ``tables`` has a row of slots
    for each edge that draws as many from as many, and the number that it draws.
    """

    def __init__(self, edge_start: Ints, tier_of_slot: Ints, size: int) -> None:
        edge, edges = owners(lengths(edge_start)), len(edge_start) - 1
        by_tier = tier_of_slot[np.lexsort((tier_of_slot, edge))]
        # The tier of the first member for which the list has no room.
        contested = by_tier[edge_start[:-1] + size][edge]
        self.certain: Bools = tier_of_slot < contested
        room = size - np.bincount(edge[self.certain], minlength=edges)
        rivals = np.flatnonzero((tier_of_slot == contested) & (room[edge] > 0))
        counts = np.bincount(edge[rivals], minlength=edges)
        firsts, self.tables = offsets(counts)[:-1], list[tuple[Ints, int]]()
        for count, drawn in np.unique(np.column_stack((counts, room))[room > 0], axis=0).tolist():
            alike = (counts == count) & (room == drawn)
            slots = rivals[ranges(firsts[alike], counts[alike])]
            self.tables.append((slots.reshape(-1, count), drawn))

    def chances(self, log_weight_of_slot: Floats) -> Floats:
        chance = self.certain.astype(float)
        for slots, drawn in self.tables:
            chance[slots] = ConditionalPoisson(log_weight_of_slot[slots], drawn).chances()
        return chance

    def draw(self, log_weight_of_slot: Floats, generator: np.random.Generator) -> Bools:
        taken = self.certain.copy()
        for slots, drawn in self.tables:
            taken[slots] = ConditionalPoisson(log_weight_of_slot[slots], drawn).draw(generator)
        return taken


class _Lists(OpenEdges):
    """An edge's block of the Hessian is a link of their repulsion between each two rivals."""

    def __init__(self, graph: Graph, tier: Ints) -> None:
        draws = Draws(graph.edge_start, tier[graph.members], graph.list_size)
        self._tables = [(graph.members[slots], drawn) for slots, drawn in draws.tables]
        self._vertex_count, is_lost = graph.vertex_count, ~draws.certain
        members, sizes = [graph.members[:0]], [graph.members[:0]]
        for slots, _ in draws.tables:
            is_lost[slots] = False
            members.append(graph.members[slots.ravel()])
            sizes.append(np.full(len(slots), slots.shape[1]))
        self.start, self.members = offsets(np.concatenate(sizes)), np.concatenate(members)
        self.lost = np.bincount(graph.members[is_lost], minlength=graph.vertex_count)

    def weigh(self, multiplier: Floats, top: float, gradient: Floats) -> float:
        self._last = [ConditionalPoisson(multiplier[each], drawn) for each, drawn in self._tables]
        for (members, _), sets in zip(self._tables, self._last, strict=True):
            gradient -= np.bincount(members.ravel(), 1 - sets.chances().ravel(), len(gradient))
        return sum(sets.entropy() for sets in self._last)

    def newton_step(self, free: Bools, damping: float, target: Floats, reduction: float) -> Floats:
        # A link weighs the product of two of these, so the last one is 1.
        factors = np.concatenate([*(sets.repulsions().ravel() for sets in self._last), [1.0]])
        return self._hessian.solve(factors, free, damping, target, reduction)

    @cached_property
    def _hessian(self) -> Hessian:
        ends = []
        for members, _ in self._tables:
            later, earlier = np.tril_indices(members.shape[1], -1)
            ends.append(np.column_stack((members[:, earlier].ravel(), members[:, later].ravel())))
        pairs = np.concatenate(ends)
        links = np.column_stack((pairs, np.arange(len(pairs)), np.full(len(pairs), len(pairs))))
        links = links[pairs[:, 0].argsort(kind="stable")].astype(np.uint32)
        no_hubs = np.empty((0, 2), np.uint32), np.empty(0, np.uint32)
        return Hessian(links, *no_hubs, self._vertex_count)
