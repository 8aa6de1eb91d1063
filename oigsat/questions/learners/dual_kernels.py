"""Kernels for the dual of the maximum-entropy program.

The dual's Hessian is the Laplacian of a weighted graph. An edge of two vertices is one *link*
between them, of weight p·(1 − p). A larger edge becomes a *hub* node with a link of weight p to
each member: eliminating the hub gives the edge's block diag(p) − ppᵀ, at a cost linear in its size.
Hubs are numbered before the vertices, and each link is listed under its lower end.
"""

import math

import numpy as np

from oigsat.support.arrays import Bools, Floats, Ints
from oigsat.support.jit import kernel


@kernel
def contests(edge_start: Ints, members: Ints, tier: Ints) -> tuple[Ints, Ints, Ints]:
    """The edges cut down to their earliest tier, without those that one vertex then has to itself.

    The third array counts, for each vertex, the edges that it does not have to itself.
    """
    start = np.zeros(len(edge_start), np.int32)
    kept = np.empty(len(members), np.int32)
    at_stake = np.zeros(len(tier), np.int32)
    edges = slots = 0
    for edge in range(len(edge_start) - 1):
        first, earliest = slots, tier[members[edge_start[edge]]]
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            vertex = members[slot]
            at_stake[vertex] += 1
            if tier[vertex] < earliest:
                slots, earliest = first, tier[vertex]
            if tier[vertex] == earliest:
                kept[slots] = vertex
                slots += 1
        if slots - first == 1:
            slots = first
            at_stake[kept[first]] -= 1
        else:
            edges += 1
            start[edges] = slots
    return start[: edges + 1], kept[:slots], at_stake


@kernel
def posteriors(
    edge_start: Ints, members: Ints, multiplier: Floats, demand: Floats, chance: Floats
) -> tuple[float, Floats]:
    """Fill in each slot's ``chance``; return the entropy and the gradient, wins less demand."""
    gradient = -demand
    entropy, partial, product = 0.0, 0.0, 1.0
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        if end - first == 2:
            lead = multiplier[members[first]] - multiplier[members[first + 1]]
            odds = math.exp(-abs(lead))
            total = 1.0 + odds
            likely = 1.0 / total
            unlikely = odds * likely
            chance[first] = likely if lead > 0 else unlikely
            chance[first + 1] = unlikely if lead > 0 else likely
            gradient[members[first]] += chance[first]
            gradient[members[first + 1]] += chance[first + 1]
            partial += unlikely * abs(lead)
        else:
            top, total = -math.inf, 0.0
            for slot in range(first, end):
                top = max(top, multiplier[members[slot]])
            for slot in range(first, end):
                chance[slot] = math.exp(multiplier[members[slot]] - top)
                total += chance[slot]
            for slot in range(first, end):
                chance[slot] /= total
                gradient[members[slot]] += chance[slot]
                partial += chance[slot] * (top - multiplier[members[slot]])
        # One logarithm serves hundreds of edges, and the sum in two stages rounds less.
        product *= total
        if product > 1e200:
            entropy += partial + math.log(product)
            partial, product = 0.0, 1.0
    return entropy + partial + math.log(product), gradient


@kernel
def list_links(edge_start: Ints, members: Ints, vertex_count: int) -> tuple[Ints, Ints, Ints]:
    """Where each node's links start, and each link's upper end and slot."""
    hubs = 0
    for edge in range(len(edge_start) - 1):
        hubs += int(edge_start[edge + 1] - edge_start[edge] > 2)
    start = np.zeros(hubs + vertex_count + 2, np.int64)
    hub = 0
    for edge in range(len(edge_start) - 1):
        size = edge_start[edge + 1] - edge_start[edge]
        if size > 2:
            start[hub + 2] = size
            hub += 1
        else:
            start[hubs + members[edge_start[edge]] + 2] += 1
    start = np.cumsum(start)
    upper = np.empty(start[-1], np.uint32)
    slot_of = np.empty(start[-1], np.uint32)
    hub = 0
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        if end - first > 2:
            node = hub
            hub += 1
        else:
            node = hubs + members[first]
            first += 1
        for slot in range(first, end):
            upper[start[node + 1]], slot_of[start[node + 1]] = hubs + members[slot], slot
            start[node + 1] += 1
    return start[:-1].astype(np.uint32), upper, slot_of


@kernel
def factor_hessian(
    start: Ints, upper: Ints, slot_of: Ints, chance: Floats, held: Bools, damping: float
) -> tuple[Floats, Floats, Floats]:
    """``(scale, diagonal, weight)``: the Hessian, scaled to make its incomplete pivots 1.

    The factorization drops all fill, so it is exact on a path. Held vertices get the scale 0.
    """
    nodes = len(start) - 1
    hubs = nodes - len(held)
    weight = np.empty(len(upper))
    diagonal = np.zeros(nodes)
    eliminated = np.zeros(nodes)
    scale = np.zeros(nodes)
    for node in range(nodes):
        row = 0.0
        for link in range(start[node], start[node + 1]):
            slot = slot_of[link]
            weight[link] = chance[slot] if node < hubs else chance[slot] * chance[slot - 1]
            row += weight[link]
            diagonal[upper[link]] += weight[link]
        diagonal[node] += row
        if node >= hubs:
            if held[node - hubs]:
                continue
            diagonal[node] += damping
        pivot = diagonal[node] - eliminated[node]
        # The Laplacian is singular, so a last pivot may vanish. Any positive one will do.
        if pivot <= 1e-9 * diagonal[node]:
            pivot = diagonal[node]
        inverse = 1.0 / pivot
        scale[node] = math.sqrt(inverse)
        for link in range(start[node], start[node + 1]):
            eliminated[upper[link]] += weight[link] * weight[link] * inverse
    for node in range(nodes):
        diagonal[node] *= scale[node] * scale[node]
        for link in range(start[node], start[node + 1]):
            weight[link] *= scale[node] * scale[upper[link]]
    return scale, diagonal, weight


@kernel
def _sweep_up(start: Ints, upper: Ints, weight: Floats, values: Floats) -> None:
    for node in range(len(values)):
        value = values[node]
        for link in range(start[node], start[node + 1]):
            values[upper[link]] += weight[link] * value


@kernel
def _sweep_down(start: Ints, upper: Ints, weight: Floats, given: Floats, values: Floats) -> None:
    for node in range(len(values) - 1, -1, -1):
        value = given[node]
        for link in range(start[node], start[node + 1]):
            value += weight[link] * values[upper[link]]
        values[node] = value


@kernel
def solve_hessian(
    start: Ints,
    upper: Ints,
    scale: Floats,
    diagonal: Floats,
    weight: Floats,
    target: Floats,
    reduction: float,
    rounds: int,
) -> Floats:
    """Conjugate gradients on Hessian · x = target, until the residual shrinks by ``reduction``.

    The two triangular sweeps of the preconditioner also do the product with the Hessian
    (Eisenstat, 1981).
    """
    nodes = len(scale)
    hubs = nodes - len(target)
    residual, solution = np.zeros(nodes), np.zeros(nodes)
    down, image = np.empty(nodes), np.empty(nodes)
    for node in range(hubs, nodes):
        residual[node] = scale[node] * target[node - hubs]
    _sweep_up(start, upper, weight, residual)
    direction = residual.copy()
    norm = 0.0
    for node in range(nodes):
        norm += residual[node] * residual[node]
    enough = norm * reduction * reduction
    for _ in range(rounds):
        _sweep_down(start, upper, weight, direction, down)
        for node in range(nodes):
            image[node] = direction[node] + (diagonal[node] - 2.0) * down[node]
        _sweep_up(start, upper, weight, image)
        curvature = 0.0
        for node in range(nodes):
            image[node] += down[node]
            curvature += image[node] * direction[node]
        if curvature <= 0.0:
            break
        length, previous, norm = norm / curvature, norm, 0.0
        for node in range(nodes):
            solution[node] += length * down[node]
            residual[node] -= length * image[node]
            norm += residual[node] * residual[node]
        if norm <= enough:
            break
        keep = norm / previous
        for node in range(nodes):
            direction[node] = residual[node] + keep * direction[node]
    return solution[hubs:] * scale[hubs:]
