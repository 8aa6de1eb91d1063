"""A rule replayed on every edge of one sample: its mistakes, and whether a ψ explains it."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

import numpy as np

from oigsat.classes.core import Labelling, shown_as
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.learners.base import Chance
from oigsat.questions.learners.levels import psi_values
from oigsat.questions.learners.rules import Codes, Rule
from oigsat.support.deadline import Deadline


@dataclass(frozen=True, eq=False)
class Replay:
    """``errors`` are each vertex's expected mistakes less its credit.

    The rule's choices are the ``orientation``, unless an ``obstacle`` says why they are none.
    """

    graph: Graph
    errors: list[Chance]
    randomized: bool
    orientation: Orientation[Graph] | None
    obstacle: str | None

    def psi(self) -> dict[Labelling, Fraction] | None:
        if self.orientation is None or (level := self.orientation.levels).min() < 0:
            return None
        values = psi_values(level, len(self.graph.sample))
        return dict(zip(self.graph.labellings(), values, strict=True))

    def cycle(self) -> tuple[Labelling, ...] | None:
        """Vertices of which each wins an edge against the next, and the last against the first."""
        if self.orientation is None:
            return None
        graph, sorter = self.graph, TopologicalSorter[int]()
        for head, loser in np.column_stack(self.orientation.preferences).tolist():
            sorter.add(loser, *{head} - {loser})
        try:
            sorter.prepare()
        except CycleError as found:
            return tuple(map(graph.labelling, found.args[1][:-1]))
        return None


def replay(graph: Graph, rule: Rule, deadline: Deadline) -> Replay:
    sample = graph.sample
    rows = list(map(tuple, graph.codes(np.arange(graph.vertex_count)).tolist()))
    # Whole numbers for as long as the rule is deterministic, since fractions are slow.
    errors: list[int | Chance] = (len(sample) - graph.credit).tolist()
    share: list[bool] = []
    randomized, obstacle = False, None
    for position, at in enumerate(sample):
        guess = rule(sample[:position] + sample[position + 1 :], at, position)
        # Edges come up by their first member, which is also their order in the graph.
        edges: dict[Codes, list[int]] = defaultdict(list)
        for vertex, row in enumerate(rows):
            edges[row[:position] + row[position + 1 :]].append(vertex)
        for shown, members in edges.items():
            deadline.check()
            chances = {code: chance for code, chance in guess(shown).items() if chance}
            randomized |= len(chances) > 1
            wins = [chances.get(rows[vertex][position], 0) for vertex in members]
            for vertex, win in zip(members, wins, strict=True):
                errors[vertex] -= win if len(chances) > 1 else bool(win)
            if len(members) > 1:
                share += map(bool, wins)
            if obstacle is None and (len(chances) != 1 or not any(wins)):
                obstacle = _obstacle(graph, shown, position, len(chances))
    orientation = None if obstacle else Orientation(graph, np.array(share, np.int8))
    numbers = [error if isinstance(error, float) else Fraction(error) for error in errors]
    return Replay(graph, numbers, randomized, orientation, obstacle)


def _obstacle(graph: Graph, shown: Codes, position: int, choices: int) -> str:
    labels = graph.hypotheses.spell(shown)
    edge = shown_as((*labels[:position], "?", *labels[position:]))
    if choices == 1:
        return f"at {edge} it predicts a label that no hypothesis with those labels gives"
    return f"at {edge} it {'draws a label at random' if choices else 'has a tie'}"
