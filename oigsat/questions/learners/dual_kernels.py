"""Kernels for the dual of the maximum-entropy program.

An edge with the probabilities p adds the block diag(p) − ppᵀ to the dual's Hessian. For a small
edge that is a *link* of weight p·p′ between each two members. A larger edge is a *hub*, whose block
is applied as it stands, at a cost linear in its size.

The caller allocates every array, as allocations are slow to compile. Conditional expressions stand
for min and max, which would test for NaN.
"""

import math

import numpy as np

from oigsat.support.arrays import Bools, Floats, Ints
from oigsat.support.jit import lean_kernel

# The most members of an edge that is not a hub.
LINKED = 3
# An edge whose weights sum to less has them computed again, relative to its own heaviest.
_TINY = 1e-150

# The hubs and all members; then each slot's probability, and the vertices that may move.
Linearized = tuple[Ints, Ints, Floats, Bools]
# By link: its two ends and a ratio. By vertex: the diagonal and the pivot.
Factor = tuple[Ints, Ints, Floats, Floats, Floats]


@lean_kernel
def open_edges(
    edge_start: Ints, members: Ints, tier: Ints, start: Ints, kept: Ints, at_stake: Ints
) -> int:
    """Cut the edges down to their earliest tier, and count those that still hold two vertices.

    ``at_stake`` starts as each vertex's degree, and loses the edges that it has to itself.
    """
    edges = slots = 0
    for edge in range(len(edge_start) - 1):
        first, earliest = slots, tier[members[edge_start[edge]]]
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            vertex = members[slot]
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
    return edges


@lean_kernel
def advance(
    multiplier: Floats,
    gradient: Floats,
    floor: Floats,
    direction: Floats,
    length: float,
    moved: Floats,
) -> tuple[float, float]:
    """A step, bent at the floor. Return the fall that the gradient promises, and the top λ."""
    promised, top = 0.0, -math.inf
    for vertex in range(len(floor)):
        value = multiplier[vertex] + length * direction[vertex]
        value = moved[vertex] = value if value > floor[vertex] else floor[vertex]
        promised += gradient[vertex] * (multiplier[vertex] - value)
        top = value if value > top else top
    return promised, top


@lean_kernel
def posteriors(
    edge_start: Ints,
    members: Ints,
    multiplier: Floats,
    weight: Floats,
    chance: Floats,
    gradient: Floats,
) -> float:
    """Fill in each slot's ``chance``, take its loss off the ``gradient``, and return the entropy.

    ``weight`` is in proportion to exp(``multiplier``), unless it has underflowed. A vertex's losses
    sum to about α, so they round less than its wins would.
    """
    entropy, lost, partial, product = 0.0, 0.0, 0.0, 1.0
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        one, other = members[first], members[first + 1]
        total = weight[one] + weight[other]
        if end - first == 2 and total > _TINY:
            left, right = weight[one] * (1.0 / total), weight[other] * (1.0 / total)
            chance[first], chance[first + 1] = left, right
            partial += (left if left < right else right) * abs(multiplier[one] - multiplier[other])
            product *= left if left > right else right
            gradient[one] -= right
            gradient[other] -= left
        else:
            top, heaviest, total = -math.inf, 0.0, 0.0
            for slot in range(first, end):
                value, share = multiplier[members[slot]], weight[members[slot]]
                top = value if value > top else top
                heaviest = share if share > heaviest else heaviest
                chance[slot] = share
                total += share
            if total <= _TINY:
                heaviest, total = 1.0, 0.0
                for slot in range(first, end):
                    chance[slot] = math.exp(multiplier[members[slot]] - top)
                    total += chance[slot]
            for slot in range(first, end):
                share = chance[slot] = chance[slot] * (1.0 / total)
                partial += share * (top - multiplier[members[slot]])
                gradient[members[slot]] -= 1.0 - share
            product *= heaviest * (1.0 / total)
        # One logarithm serves hundreds of edges. In a symmetric graph equal terms round the same
        # way, so the parts are kept short and their sum is compensated (Kahan, 1965).
        if edge % 256 == 255 or product < 1e-200:
            partial += lost - math.log(product)
            lost = partial - ((entropy + partial) - entropy)
            entropy, partial, product = entropy + partial, 0.0, 1.0
    return entropy + (partial + lost - math.log(product))


@lean_kernel
def free_slope(
    multiplier: Floats, gradient: Floats, floor: Floats, movable: Bools, free: Bools, slope: Floats
) -> tuple[float, float, float]:
    """The gradient of the vertices that it does not press against the floor.

    Return its largest entry, the duality gap, and the sum of the multipliers' sizes.
    """
    residual = gap = size = 0.0
    for vertex in range(len(free)):
        value, push = multiplier[vertex], gradient[vertex]
        free[vertex] = movable[vertex] & ((value > floor[vertex]) | (push <= 0.0))
        slope[vertex] = push * free[vertex]
        residual = abs(slope[vertex]) if abs(slope[vertex]) > residual else residual
        gap += value * push
        size += abs(value)
    return residual, gap, size


@lean_kernel
def list_links(edge_start: Ints, members: Ints, place: Ints, links: Ints) -> None:
    """A row for each link: its lower end, by which they are sorted, its upper, and their slots."""
    for filling in range(2):
        for edge in range(len(edge_start) - 1):
            first, end = edge_start[edge], edge_start[edge + 1]
            if end - first > LINKED:
                continue
            for slot in range(first, end - 1):
                lower = members[slot]
                if not filling:
                    place[lower] += end - 1 - slot
                    continue
                for later in range(slot + 1, end):
                    link = place[lower] = place[lower] - 1
                    links[link, 0], links[link, 1] = lower, members[later]
                    links[link, 2], links[link, 3] = slot, later
        if not filling:
            for vertex in range(len(place) - 1):
                place[vertex + 1] += place[vertex]


@lean_kernel
def factor_hessian(links: Ints, at: Linearized, damping: float, factor: Factor) -> int:
    """An incomplete factorization, which drops all fill and so is exact on a path.

    It lists and counts the links between free vertices, each with the ``ratio`` of its weight to
    its lower end's ``pivot``. The ``diagonal`` leaves out the hubs.
    """
    hubs, members, chance, free = at
    lower, upper, ratio, diagonal, pivot = factor
    for vertex in range(len(free)):
        diagonal[vertex], pivot[vertex] = damping, 0.0
    kept = np.uint64(0)
    for link in range(len(links)):
        one, other = links[link, 0], links[link, 1]
        weight = chance[links[link, 2]] * chance[links[link, 3]]
        diagonal[one] += weight
        diagonal[other] += weight
        lower[kept], upper[kept], ratio[kept] = one, other, weight
        kept += np.uint64(free[one] & free[other])
    for hub in range(len(hubs)):
        for slot in range(hubs[hub, 0], hubs[hub, 1]):
            pivot[members[slot]] += chance[slot] * (1.0 - chance[slot])
    for vertex in range(len(free)):
        pivot[vertex] += diagonal[vertex]
    for link in range(kept):
        weight = ratio[link]
        ratio[link] = part = weight / pivot[lower[link]]
        left = pivot[upper[link]] - weight * part
        # The Hessian is singular, so a last pivot may vanish. Any positive one will do.
        if left > 1e-9 * diagonal[upper[link]]:
            pivot[upper[link]] = left
    return int(kept)


@lean_kernel
def solve_hessian(
    factor: Factor, at: Linearized, reduction: float, rounds: int, residual: Floats, vectors: Floats
) -> None:
    """Conjugate gradients on Hessian · solution = residual, until that shrinks by ``reduction``.

    The two triangular sweeps of the preconditioner also do the product with the links
    (Eisenstat, 1981). The solution goes into the first of the ``vectors``.
    """
    lower, upper, ratio, diagonal, pivot = factor
    hubs, members, chance, free = at
    solution, inverse, direction = vectors[0], vectors[1], vectors[2]
    down, image = vectors[3], vectors[4]
    for link in range(len(ratio)):
        residual[upper[link]] += ratio[link] * residual[lower[link]]
    norm = keep = 0.0
    for vertex in range(len(free)):
        inverse[vertex] = free[vertex] / pivot[vertex]
        solution[vertex] = direction[vertex] = 0.0
        norm += residual[vertex] * residual[vertex] * inverse[vertex]
    enough = norm * reduction * reduction
    for _ in range(rounds):
        for vertex in range(len(free)):
            step = residual[vertex] * inverse[vertex] + keep * direction[vertex]
            down[vertex] = direction[vertex] = step
        for done in range(len(ratio)):
            back = np.uint64(len(ratio) - 1 - done)
            down[lower[back]] += ratio[back] * down[upper[back]]
        for vertex in range(len(free)):
            step = direction[vertex] - 2.0 * down[vertex]
            image[vertex] = pivot[vertex] * step + diagonal[vertex] * down[vertex]
        for hub in range(len(hubs)):
            mean = 0.0
            for slot in range(hubs[hub, 0], hubs[hub, 1]):
                mean += chance[slot] * down[members[slot]]
            for slot in range(hubs[hub, 0], hubs[hub, 1]):
                image[members[slot]] += chance[slot] * (down[members[slot]] - mean)
        for link in range(len(ratio)):
            image[upper[link]] += ratio[link] * image[lower[link]]
        curvature = 0.0
        for vertex in range(len(free)):
            image[vertex] += pivot[vertex] * down[vertex]
            curvature += image[vertex] * direction[vertex]
        if curvature <= 0.0:
            break
        length, previous, norm = norm / curvature, norm, 0.0
        for vertex in range(len(free)):
            solution[vertex] += length * down[vertex]
            residual[vertex] -= length * image[vertex]
            norm += residual[vertex] * residual[vertex] * inverse[vertex]
        if norm <= enough:
            break
        keep = norm / previous
