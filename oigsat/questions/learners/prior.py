"""The maximum-entropy prior of one graph, and the distribution on orientations that it gives."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress

import numpy as np

from oigsat.classes.core import Labelling, shown_as
from oigsat.errors import InputError
from oigsat.graphs.evidence import DenseSet, Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.learners.dual import TOLERANCE, Dual
from oigsat.questions.learners.open_edges import Draws
from oigsat.questions.learners.tiers import find_tiers
from oigsat.support.arrays import Bools, Floats, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

_VERTICES_SHOWN = 12
# With lists, a pair of members of an edge takes the memory of this many cells.
_CELLS_PER_PAIR = 4


class InfeasibleError(InputError):
    """No learner meets the α asked for. ``witness`` lists labellings that cannot all meet it."""

    witness: list[Labelling]


def infeasible(alpha: Fraction, graph: Graph, dense: DenseSet) -> InfeasibleError:
    witness = graph.labellings(dense.vertices)
    listed = " ".join(map(shown_as, witness[:_VERTICES_SHOWN]))
    rest = " … (`entropy --certificate` keeps all)" if len(witness) > _VERTICES_SHOWN else ""
    error = InfeasibleError(
        f"--alpha {alpha} is infeasible on the sample {shown_as(graph.point_names)}: "
        f"every learner's mean error is at least {dense.density} on these "
        f"{len(witness):,} vertices: {listed}{rest}"
    )
    error.witness = witness
    return error


@dataclass(frozen=True, eq=False, repr=False)
class Prior:
    """An edge takes its heads from its earliest tiers, by weight. Each tier's weights sum to 1."""

    graph: Graph
    tier: Ints
    log_weight: Floats
    # Each vertex's expected out-degree less its credit.
    error: Floats
    entropy: float
    violation: float
    gap: float

    @property
    def converged(self) -> bool:
        return self.violation <= TOLERANCE and self.gap <= TOLERANCE

    @cached_property
    def chance(self) -> Floats:
        """The probability that each slot holds a head of its edge."""
        tier, log_weight = self.tier[self.graph.members], self.log_weight[self.graph.members]
        if self.graph.list_size > 1:
            return Draws(self.graph.edge_start, tier, self.graph.list_size).chances(log_weight)
        score = np.where(tier == self._over_edge(np.minimum, tier), log_weight, -np.inf)
        weight = np.exp(score - self._over_edge(np.maximum, score))
        return np.asarray(weight / self._over_edge(np.add, weight))

    def draw(self, generator: np.random.Generator) -> Orientation[Graph]:
        """An orientation, its edges drawn independently."""
        graph = self.graph
        if graph.list_size > 1:
            taken = self._draw_lists(graph.edge_start, graph.members, generator)
            return Orientation(graph, taken.view(np.int8))
        with np.errstate(divide="ignore"):
            # Of exponential clocks, each rings first in proportion to its rate.
            rings = generator.exponential(size=len(self.chance)) / self.chance
        return Orientation(graph, (rings == self._over_edge(np.minimum, rings)).view(np.int8))

    def draw_list(
        self, codes: list[int], slots: slice | None, generator: np.random.Generator
    ) -> tuple[str, ...]:
        """For one edge, as ``find_edge`` gives it."""
        if slots is not None:
            members = self.graph.members[slots]
            taken = self._draw_lists(np.array([0, len(members)]), members, generator)
            codes = list(compress(codes, taken))
        return self.graph.hypotheses.spell(codes)

    def _draw_lists(self, start: Ints, members: Ints, generator: np.random.Generator) -> Bools:
        draws = Draws(start, self.tier[members], self.graph.list_size)
        return draws.draw(self.log_weight[members], generator)

    def _over_edge(self, operation: np.ufunc, values: Floats | Ints) -> Floats:
        """For each slot, the operation over all the slots of its edge."""
        start = self.graph.edge_start
        return np.repeat(operation.reduceat(values, start[:-1]), np.diff(start))


def find_prior(
    feasible: Orientation[Graph],
    alpha: Fraction,
    deadline: Deadline,
    tolerances: tuple[float, float] = (TOLERANCE, TOLERANCE),
) -> Prior:
    """The prior at α, given any orientation that meets α, to a violation and a gap this small."""
    graph = feasible.graph
    if not graph.vertex_count:
        return Prior(graph, np.empty(0, int), np.empty(0), np.empty(0), 0.0, 0.0, 0.0)
    if graph.list_size > 1:
        pairs = int((np.diff(graph.edge_start).astype(np.int64) ** 2).sum())
        require_within("max_graph_size", _CELLS_PER_PAIR * pairs, "the table of rivals for lists")
    # From n on, α binds nothing, and a larger one might not fit in a float.
    alpha = min(alpha, Fraction(len(graph.sample) + 1))
    tiers = find_tiers(feasible, alpha)
    point = Dual(graph, alpha, tiers, tolerances).minimize(deadline)
    # Components that share a tier never compete, so how they divide it is our choice: by size.
    part = tiers.size / np.bincount(tiers.tier).take(tiers.tier)
    log_weight = _normalized(point.multiplier, tiers.component) + np.log(part)
    error = float(alpha) - point.gradient
    return Prior(
        graph, tiers.tier, log_weight, error, point.entropy, point.violation, abs(point.gap)
    )


def _normalized(log_weight: Floats, group: Ints) -> Floats:
    """Shifted so that the weights of each group sum to 1."""
    top = np.full(group.max() + 1, -np.inf)
    np.maximum.at(top, group, log_weight)
    shifted = log_weight - top[group]
    return np.asarray(shifted - np.log(np.bincount(group, np.exp(shifted))[group]))
