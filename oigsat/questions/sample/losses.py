"""One sample under a loss: its game, and the evidence on both sides.

Each edge predicts any label. Option ``edge · K + label`` is that prediction, and a vertex pays the
loss of the prediction on each of its edges.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from oigsat.graphs.loss import Costs
from oigsat.graphs.one_inclusion import Edge, Graph, hide
from oigsat.model.game import Game, require_solvable
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within


@dataclass(frozen=True, eq=False, repr=False)
class LossGraph:
    graph: Graph
    costs: Costs

    @cached_property
    def positions(self) -> Ints:
        """The position of each edge."""
        return np.repeat(np.arange(len(self.graph.sample)), np.diff(self.graph.position_start))

    @cached_property
    def edges(self) -> list[Edge]:
        firsts = self.graph.labellings(self.graph.members[self.graph.edge_start[:-1]])
        return list(map(hide, firsts, self.positions.tolist()))

    @cached_property
    def game(self) -> Game:
        """In steps of the loss. The terms are sorted by vertex, and those of an edge adjacent."""
        graph, labels = self.graph, self.graph.label_count
        require_within("max_formula_size", len(graph.members) * labels, "the formula")
        edge = np.repeat(np.arange(graph.edge_count), np.diff(graph.edge_start))
        truth = graph.codes(np.arange(graph.vertex_count))[graph.members, self.positions[edge]]
        # By label within a vertex, so that many vertices get the same sum and share its clauses.
        slots = np.lexsort((truth, graph.members))
        cost = self.costs.steps.T[truth[slots]]
        slot, label = np.nonzero(cost)
        terms = graph.members[slots[slot]], edge[slots[slot]] * labels + label, cost[slot, label]
        return Game(np.arange(graph.edge_count + 1) * labels, *terms, graph.credit)

    def predicting(self, labels: Ints) -> "Predictor":
        """The learner that gives each edge one label."""
        chosen = labels[:, None] == np.arange(self.graph.label_count)
        return Predictor(self, chosen.ravel().astype(np.int8))

    def relaxed_bounds(self, fractional: bool, deadline: Deadline) -> Bounds["Predictor"]:
        """The LP's optimum. Unless ``fractional``, each edge then takes its likeliest label."""
        # SciPy and HiGHS are slow to import.
        from oigsat.solvers.games import solve_game

        require_solvable(len(self.graph.members) * self.graph.label_count)
        found = solve_game(self.game, deadline if fractional else deadline.share(1 / 2))
        learner = Predictor(self, found.shares, found.unit)
        if not fractional:
            learner = self.predicting(learner.by_edge.argmax(axis=1))
        return Bounds.of("lp", Weighting(self, found.weights, fractional), learner)


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Each option is taken with the probability ``share / unit``."""

    on: LossGraph
    share: Wholes
    unit: int = 1

    @property
    def graph(self) -> Graph:
        return self.on.graph

    @property
    def by_edge(self) -> Wholes:
        return self.share.reshape(-1, self.graph.label_count)

    @cached_property
    def value(self) -> Fraction:
        return self.on.game.worst_row(self.share.astype(object), self.unit) * self.on.costs.step

    def predictions(self) -> dict[Edge, dict[str, Fraction]]:
        labels = self.graph.hypotheses.labels
        return {
            edge: {labels[y]: Fraction(share, self.unit) for y, share in enumerate(row) if share}
            for edge, row in zip(self.on.edges, self.by_edge.tolist(), strict=True)
        }

    def to_json(self) -> dict[str, Any]:
        if self.unit == 1:
            return {"type": "predictions", "labels": self.by_edge.argmax(axis=1).tolist()}
        return {"type": "distributions", "denominator": self.unit, "shares": self.share.tolist()}


@dataclass(frozen=True, eq=False, repr=False)
class Weighting:
    """A prior on the vertices. Some vertex pays at least the mean loss of the best reply to it."""

    on: LossGraph
    weights: Wholes
    fractional: bool

    @property
    def vertices(self) -> Ints:
        return np.flatnonzero(self.weights)

    @cached_property
    def value(self) -> Fraction:
        steps = self.on.game.best_reply(self.weights)
        return (steps if self.fractional else ceil(steps)) * self.on.costs.step

    def to_json(self) -> dict[str, Any]:
        return {"type": "prior", "weights": self.weights.tolist()}

    def __str__(self) -> str:
        return "a prior from the LP"
