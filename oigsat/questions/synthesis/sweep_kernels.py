"""The inner loops of ``sweep``: each ψ at one test point is drawn in turn, by dense loops.

A *total* is a training loss plus ψ, in steps of a grid, with the label in its lowest bits. The
least total at an edge therefore names the prediction, and no two labels tie.
"""

from typing import NamedTuple

import numpy as np

from oigsat.support.arrays import Floats, Ints
from oigsat.support.jit import inline_kernel, lean_kernel

LABEL_BITS = 4
LABELS = 1 << LABEL_BITS
NEVER_LEAST = 1 << 29
NOISES = 1 << 12
# Edges that a ψ cannot change add to this many unused bars. With one, each would wait for the last.
SPARE_BARS = 16


class Tables(NamedTuple):
    """The edges of each point are consecutive, and so are its rows of each label."""

    first_edge: Ints  # by point
    first_row: Ints  # by point and label
    behind: Ints  # by point, row and edge of the point: the total where ψ is 0
    first_slot: Ints  # by edge
    case: Ints  # by slot
    cost: Ints  # by slot and label


class State(NamedTuple):
    psi: Ints  # by point and row
    least: Ints  # by point, label and edge of the point: the least total
    said: Ints  # by edge
    overload: Ints  # by case, its load less α
    weight: Floats  # by case


class Scratch(NamedTuple):
    """All but ``worth`` are by the edges of one point."""

    penalty: Floats  # by label
    rival: Ints  # the least total of the other labels
    gain: Floats  # of beating that
    later: Ints  # by row, the least total of its label from that row on
    bar: Ints  # below which a row's ψ decides the edge
    worth: Floats  # by bar


@inline_kernel
def _weigh(tables: Tables, state: State, penalty: Floats, first: int, count: int) -> None:
    """What each label would add to the weighted overload, at each of these edges."""
    for label in range(len(penalty)):
        for edge in range(count):
            said, total = state.said[first + edge], 0.0
            for slot in range(tables.first_slot[first + edge], tables.first_slot[first + edge + 1]):
                case = tables.case[slot]
                change = tables.cost[slot, label] - tables.cost[slot, said]
                total += state.weight[case] * max(state.overload[case] + change, 0)
            penalty[label, edge] = total


@inline_kernel
def _find_rivals(least: Ints, scratch: Scratch, label: int, count: int) -> None:
    rival, penalty = scratch.rival, scratch.penalty
    for edge in range(count):
        rival[edge] = NEVER_LEAST
    for other in range(len(least)):
        for edge in range(0 if other == label else count):
            rival[edge] = min(rival[edge], least[other, edge])
    for edge in range(count):
        scratch.gain[edge] = penalty[rival[edge] & LABELS - 1, edge] - penalty[label, edge]


@inline_kernel
def _drawn(scratch: Scratch, count: int, noise: Floats) -> int:
    """With Gumbel's noise, the ψ of the greatest worth is a draw from the Gibbs distribution."""
    worth = scratch.worth
    for bar in range(len(worth)):
        worth[bar] = 0
    for edge in range(count):
        worth[scratch.bar[edge]] += scratch.gain[edge]
    total, best, chosen = 0.0, -np.inf, 0
    for value in range(len(worth) - SPARE_BARS - 2, -1, -1):
        total += worth[value + 1]
        if total + noise[value] > best:
            best, chosen = total + noise[value], value
    return chosen


@inline_kernel
def _redraw(
    behind: Ints, psi: Ints, least: Ints, scratch: Scratch, count: int, noise: Floats, at: int
) -> int:
    """Each ψ of these rows, which have one label. Returns the next place in the noise."""
    rival, later, bar = scratch.rival, scratch.later, scratch.bar
    top = len(scratch.worth) - SPARE_BARS - 1
    for edge in range(count):
        least[edge] = later[len(psi), edge] = NEVER_LEAST
    for row in range(len(psi) - 1, 0, -1):
        raised = psi[row] << LABEL_BITS
        for edge in range(count):
            later[row, edge] = min(later[row + 1, edge], behind[row, edge] + raised)
    for row in range(len(psi)):
        for edge in range(count):
            lead = (rival[edge] - behind[row, edge] + LABELS - 1) >> LABEL_BITS
            is_needed = min(least[edge], later[row + 1, edge]) > rival[edge]
            spare = top + 1 + (edge & SPARE_BARS - 1)
            bar[edge] = lead if is_needed & (lead > 0) & (lead < top) else spare
        at = (at * 5 + 1) & NOISES - 1
        psi[row] = _drawn(scratch, count, noise[at:])
        raised = psi[row] << LABEL_BITS
        for edge in range(count):
            least[edge] = min(least[edge], behind[row, edge] + raised)
    return at


@inline_kernel
def _predict(tables: Tables, state: State, least: Ints, first: int, count: int) -> None:
    for edge in range(count):
        total = NEVER_LEAST
        for label in range(len(least)):
            total = min(total, least[label, edge])
        old, new = state.said[first + edge], total & LABELS - 1
        if old != new:
            state.said[first + edge] = new
            for slot in range(tables.first_slot[first + edge], tables.first_slot[first + edge + 1]):
                state.overload[tables.case[slot]] += tables.cost[slot, new] - tables.cost[slot, old]


@lean_kernel
def sweep(
    tables: Tables,
    state: State,
    scratch: Scratch,
    noise: Floats,
    rounds: int,
    bump: float,
    fading: float,
) -> int:
    """Go through all points that often. Returns the sum of the counts of overloaded cases.

    As soon as there are none, it returns 0.
    """
    at = total = 0
    for _ in range(rounds):
        for point in range(len(state.psi)):
            first, least = int(tables.first_edge[point]), state.least[point]
            count = int(tables.first_edge[point + 1]) - first
            _weigh(tables, state, scratch.penalty, first, count)
            for label in range(len(least)):
                low, high = tables.first_row[point, label], tables.first_row[point, label + 1]
                _find_rivals(least, scratch, label, count)
                behind, psi = tables.behind[point, low:high], state.psi[point, low:high]
                at = _redraw(behind, psi, least[label], scratch, count, noise, at)
            _predict(tables, state, least, first, count)
        overloaded = 0
        for case in range(len(state.weight)):
            is_over = int(state.overload[case] > 0)
            overloaded += is_over
            state.weight[case] += bump * is_over - fading * (state.weight[case] - 1)
        if not overloaded:
            return 0
        total += overloaded
    return total
