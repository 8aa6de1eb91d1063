"""The dual of the maximum-entropy program, minimized by projected Newton steps (Bertsekas, 1982).

With the edges cut down to their earliest tiers, the minimum over λ of

    Σ_e log Σ_{v∈e} exp(λ_v) − Σ_v demand(v)·λ_v

is attained. λ is at least 0 on the slack vertices, and free up to a shift in each other component.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.learners import dual_kernels
from oigsat.questions.learners.tiers import Tiers
from oigsat.support.arrays import Bools, Floats
from oigsat.support.deadline import Deadline

TOLERANCE = 1e-8
# Steps go on a little past the tolerance, so that the result also meets it when recomputed.
_AIM = TOLERANCE / 4
# Added to the Hessian in proportion to the residual, as slack vertices can leave it singular.
_DAMPING = 1e-6
# Steps in a row that may lower neither the objective nor the residual.
_PATIENCE = 8
# Where a probability is near 0 or 1, Newton's model holds only for small changes of log odds.
_LONGEST_CHANGE = 10.0
_FINE_REDUCTION = 1e-5
# Links visited in one linear solve at most: about a second, after which the clock is read.
_SOLVE_BUDGET = 500_000_000


@dataclass(frozen=True, eq=False)
class Point:
    """Multipliers λ, with the distribution on orientations that they give."""

    multiplier: Floats
    chance: Floats
    entropy: float
    # α less each vertex's expected error.
    gradient: Floats

    @cached_property
    def gap(self) -> float:
        """The dual objective less the entropy."""
        return _dot(self.multiplier, self.gradient)

    @property
    def objective(self) -> float:
        return self.entropy + self.gap

    @property
    def violation(self) -> float:
        return max(0.0, -float(self.gradient.min()))


def _dot(left: Floats, right: Floats) -> float:
    # BLAS would start threads, and its sums would depend on their number.
    return float((left * right).sum())


class Dual:
    def __init__(self, graph: Graph, alpha: Fraction, tiers: Tiers) -> None:
        edge_start, members, at_stake = dual_kernels.contests.sized(graph.size)(
            graph.edge_start, graph.members, tiers.tier
        )
        self._edges = edge_start, members
        self._size = len(members) + graph.vertex_count
        self._demand = (at_stake - graph.credit) - float(alpha)
        self._tiers = tiers
        self._floor = np.where(tiers.slack, 0.0, -np.inf)
        self._component_size = np.bincount(tiers.component)[tiers.component]
        self._alone = np.bincount(members, minlength=graph.vertex_count) == 0
        self._links = dual_kernels.list_links.sized(self._size)(*self._edges, graph.vertex_count)

    def minimize(self, deadline: Deadline) -> Point:
        """The optimum; or the last point, if the time or the precision of floats runs out."""
        point = self._at(np.zeros(len(self._demand)))
        least_residual, idle = np.inf, 0
        # Along a path, each step may lift only one more vertex off the floor.
        for _ in range(1000 + len(self._demand)):
            held = self._alone | ((point.multiplier <= self._floor) & (point.gradient > 0))
            slope = np.where(held, 0.0, point.gradient)
            residual = float(np.abs(slope).max())
            if residual <= _AIM and abs(point.gap) <= _AIM:
                break
            idle = 0 if residual < least_residual / 2 else idle + 1
            least_residual = min(residual, least_residual)
            if idle > _PATIENCE or deadline.expired:
                break
            before = point
            point = self._search(point, self._direction(point, held, slope, residual, idle > 0))
            if point.objective < before.objective - self._noise(before):
                idle = 0
        return point

    def _at(self, multiplier: Floats) -> Point:
        chance = np.empty(len(self._edges[1]))
        entropy, gradient = dual_kernels.posteriors.sized(4 * self._size)(
            *self._edges, multiplier, self._demand, chance
        )
        return Point(multiplier, chance, float(entropy), gradient)

    def _direction(
        self, point: Point, held: Bools, slope: Floats, residual: float, stalled: bool
    ) -> Floats:
        start, upper, _ = self._links
        component, slack = self._tiers.component, self._tiers.slack
        # A tight component's gradient sums to 0. What rounding adds to that, no step can remove.
        drift = np.bincount(component, slope)[component] / self._component_size
        target = np.where(slack, 0.0, drift) - slope
        hessian = dual_kernels.factor_hessian.sized(3 * self._size)(
            *self._links, point.chance, held, _DAMPING * min(residual, 1e-2)
        )
        needed = _AIM / max(residual, abs(point.gap)) / 10
        reduction = min(max(residual, needed), 0.1)
        if stalled and residual <= _AIM:
            # Only the gap is left. Its part of the residual hides under that of rounding.
            reduction = min(reduction, _FINE_REDUCTION)
        rounds = min(2 * len(start) + 10, _SOLVE_BUDGET // self._size + 20)
        return dual_kernels.solve_hessian.sized(20 * self._size)(
            start, upper, *hessian, target, reduction, rounds
        )

    def _search(self, point: Point, direction: Floats) -> Point:
        """Backtrack along the direction, bent at the floor, until the objective falls enough."""
        length = 1.0
        if np.ptp(direction) > _LONGEST_CHANGE:
            edge_start, members = self._edges
            leader = np.repeat(members[edge_start[:-1]], np.diff(edge_start))
            change = float(np.abs(direction[members] - direction[leader]).max())
            length = _LONGEST_CHANGE / max(change, _LONGEST_CHANGE)
        allowed = point.objective + self._noise(point)
        # Where no vertex of a connected part is held, moving them all costs no curvature, and the
        # direction is nearly all such a move. Halving would only creep up to the floor, so one
        # trial lands on it, with room for the vertices that differ from the first by rounding.
        room = point.multiplier - self._floor
        falling = (room > 0) & (direction < 0)
        landing = float(((room[falling] + _AIM) / -direction[falling]).min(initial=length))
        lengths = {landing, *(length / 2**halvings for halvings in range(40))}
        for length in sorted((each for each in lengths if each <= length), reverse=True):
            trial = self._at(np.maximum(point.multiplier + length * direction, self._floor))
            promised = _dot(point.gradient, trial.multiplier - point.multiplier)
            if trial.objective <= allowed + min(promised, 0.0) / 10:
                return trial
        return point

    @staticmethod
    def _noise(point: Point) -> float:
        """How far rounding may move the objective."""
        return 1e-14 * (len(point.chance) + float(np.abs(point.multiplier).sum()))
