"""The dual of the maximum-entropy program, minimized by projected Newton steps (Bertsekas, 1982).

With the edges cut down to their earliest tiers, the minimum over λ of

    Σ_e log Σ_{v∈e} exp(λ_v) − Σ_v demand(v)·λ_v

is attained. λ is at least 0 on the slack vertices, and free up to a shift in each other component.
With lists, the inner sum is over the sets that the edge may draw, of exp(Σ λ_v over the set).
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.learners import dual_kernels
from oigsat.questions.learners.open_edges import open_edges
from oigsat.questions.learners.tiers import Tiers
from oigsat.support.arrays import Bools, Floats
from oigsat.support.deadline import Deadline

TOLERANCE = 1e-8
# Steps go on a little past a tolerance, so that the result also meets it when recomputed.
_MARGIN = 0.8
# Added to the Hessian in proportion to the residual, as slack vertices can leave it singular.
_DAMPING = 1e-6
# Steps in a row that may lower neither the objective nor the residual.
_PATIENCE = 8
# Where a probability is near 0 or 1, Newton's model may hold only for small changes of log odds.
_TRUSTED_CHANGE = 10.0
_COARSE_REDUCTION, _FINE_REDUCTION = 0.3, 1e-5


class Point(NamedTuple):
    """Multipliers λ, with what the distribution on orientations that they give is worth."""

    multiplier: Floats
    # α less each vertex's expected error.
    gradient: Floats
    # The vertices that may move, their gradient, and its largest entry.
    free: Bools
    slope: Floats
    residual: float
    entropy: float
    # The dual objective less the entropy.
    gap: float
    # How far rounding may move the objective.
    noise: float

    @property
    def objective(self) -> float:
        return self.entropy + self.gap

    @property
    def violation(self) -> float:
        return max(0.0, -float(self.gradient.min()))


class Dual:
    def __init__(
        self, graph: Graph, alpha: Fraction, tiers: Tiers, tolerances: tuple[float, float]
    ) -> None:
        self._aim, self._gap_aim = (_MARGIN * each for each in tolerances)
        self._edges, self._tiers = open_edges(graph, tiers.tier), tiers
        self._undecided = np.bincount(self._edges.members, minlength=graph.vertex_count) > 0
        # The gradient of a vertex that wins all its open edges.
        self._allowance = float(alpha) - (self._edges.lost - graph.credit)
        self._floor = np.where(tiers.slack, 0.0, -np.inf)
        self._trusted = _TRUSTED_CHANGE

    def minimize(self, deadline: Deadline) -> Point:
        """The optimum; or the last point, if the time or the precision of floats runs out."""
        point = self._at(np.zeros(len(self._floor)), 0.0)
        least_residual, idle = np.inf, 0
        # Along a path, each step may lift only one more vertex off the floor.
        for _ in range(1000 + len(self._floor)):
            if point.residual <= self._aim and abs(point.gap) <= self._gap_aim:
                break
            idle = 0 if point.residual < least_residual / 2 else idle + 1
            least_residual = min(point.residual, least_residual)
            if idle > _PATIENCE or deadline.expired:
                break
            before = point
            point = self._search(point, self._direction(point, idle > 0), deadline)
            if point.objective < before.objective - before.noise:
                idle = 0
        return point

    def _at(self, multiplier: Floats, top: float) -> Point:
        gradient = self._allowance.copy()
        entropy = self._edges.weigh(multiplier, top, gradient)
        free, slope = np.empty_like(self._undecided), np.empty_like(gradient)
        residual, gap, size = dual_kernels.free_slope.sized(4 * len(free))(
            multiplier, gradient, self._floor, self._undecided, free, slope
        )
        noise = 1e-14 * (len(self._edges.members) + size)
        return Point(
            multiplier, gradient, free, slope, *map(float, (residual, entropy, gap, noise))
        )

    def _direction(self, point: Point, stalled: bool) -> Floats:
        target, residual, tiers = -point.slope, point.residual, self._tiers
        if residual < 1e-5 and not tiers.slack.all():
            # A tight component's gradient sums to 0. What rounding adds, no step can remove.
            drift = np.bincount(tiers.component, target).take(tiers.component) / tiers.size
            target -= np.where(tiers.slack, 0.0, drift)
        needed = 0.1 / max(residual / self._aim, abs(point.gap) / self._gap_aim)
        reduction = min(max(residual, needed), _COARSE_REDUCTION)
        if stalled and residual <= self._aim:
            # Only the gap is left. Its part of the residual hides under that of rounding.
            reduction = min(reduction, _FINE_REDUCTION)
        damping = _DAMPING * min(residual, 1e-2)
        return self._edges.newton_step(point.free, damping, target, reduction)

    def _search(self, point: Point, direction: Floats, deadline: Deadline) -> Point:
        """Backtrack along the direction, bent at the floor, until the objective falls enough."""
        trusted, self._trusted = self._trusted, _TRUSTED_CHANGE
        longest = 1.0
        if direction.max() - direction.min() > trusted:
            changes = np.abs(np.diff(direction.take(self._edges.members)))
            changes[self._edges.start[1:-1] - 1] = 0
            longest = trusted / max(float(changes.max()), trusted)
        for length in self._lengths(point, direction, longest):
            moved = np.empty_like(direction)
            promised, top = dual_kernels.advance.sized(2 * len(moved))(
                point.multiplier, point.gradient, self._floor, direction, length, moved
            )
            trial, promised = self._at(moved, top), max(promised, 0.0)
            fall = point.objective - trial.objective
            if fall + point.noise >= promised / 10:
                if length == longest and fall - point.noise > promised / 2:
                    self._trusted = 3 * trusted if length < 1 else trusted
                return trial
            if deadline.expired:
                break
        return self._at(point.multiplier, point.multiplier.max())

    def _lengths(self, point: Point, direction: Floats, longest: float) -> Iterator[float]:
        yield longest
        # Where no vertex of a connected part is held, moving them all costs no curvature, and the
        # direction is nearly all such a move. Halving would only creep up to the floor, so one
        # trial lands on it, with room for the vertices that differ from the first by rounding.
        room = point.multiplier - self._floor
        falling = (room > 0) & (direction < 0)
        landing = float(((room[falling] + self._aim) / -direction[falling]).min(initial=longest))
        lengths = {landing, *(longest / 2**halvings for halvings in range(40))}
        yield from sorted(lengths - {longest}, reverse=True)
