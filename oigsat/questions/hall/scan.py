"""One slice of work on one range of a stage. This is what threads and cluster workers run."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import floor

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import samples, screen
from oigsat.questions.hall.stages import Choice, Stage
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.limits import capped_power, limits

# Graphs with more cells are solved one at a time: the screen could not pause within one.
_LARGEST_SCREENED = 2_000_000
# Kernel steps between looks at the clock.
_STEPS = 10_000_000
_FINEST_UNIT = 1 << 21

# Given a graph and a number: its optimum if that is larger, else anything up to that number.
Solver = Callable[[Graph, Fraction], Fraction]


@dataclass(frozen=True)
class Sweep:
    """All that a worker needs to know about the question."""

    hypotheses: HypothesisClass
    setting: Setting
    # Index i of a choice means the point ``points[i]``; the arrays below are by that index.
    points: tuple[int, ...]
    renamed: Ints
    twin: Ints
    symmetries: Ints
    by_prefix: bool
    max_graph_size: int

    def graph(self, sample: tuple[int, ...], deadline: Deadline = NEVER) -> Graph:
        points = [self.points[index] for index in sample]
        with limits(max_graph_size=self.max_graph_size):
            return build_graph(self.hypotheses, points, self.setting, deadline)

    def optimize(self, graph: Graph, deadline: Deadline = NEVER) -> Bounds[Orientation[Graph]]:
        bounds = flow.optimize(graph, self.setting, deadline)
        if not bounds.closed:
            raise OutOfTime
        return bounds

    def cells(self, stage: Stage) -> int:
        """At least the size of each graph of the stage."""
        grid = capped_power(len(self.hypotheses.labels), stage.size) * self.setting.agnostic
        return stage.depth * max(len(self.hypotheses), grid)

    @cached_property
    def by_label(self) -> Ints:
        return np.argsort(self.renamed, axis=1, kind="stable").astype(np.int32)


@dataclass
class Scanned:
    """No sample of rank below ``cursor`` is above ``best``; ``choice`` is the first to reach it.

    ``choice`` is None if none was above the value that the scan started from.
    """

    cursor: int
    best: Fraction
    choice: Choice | None = None
    solved: int = 0
    prefixes_cut: int = 0
    seconds: float = 0.0


def scan(
    sweep: Sweep,
    stage: Stage,
    ranks: tuple[int, int],
    best: Fraction,
    enough: Fraction,
    seconds: float,
    deadline: Deadline = NEVER,
    solver: Solver | None = None,
) -> Scanned:
    """Look for samples above ``best``, for some seconds or until one found reaches ``enough``.

    With a ``solver`` every sample goes to it, and the flow kernels decide nothing.
    """
    started = time.monotonic()
    choice, stop = (np.array(stage.unrank(rank), np.int64) for rank in ranks)
    scanned = Scanned(ranks[0], best)
    screened = solver is None and sweep.cells(stage) <= _LARGEST_SCREENED
    with suppress(OutOfTime):
        while samples.precedes(choice, stop):
            if _next_candidate(sweep, stage, choice, stop, scanned, screened):
                graph = sweep.graph(stage.sample(tuple(choice.tolist())), deadline)
                if solver is None:
                    value = sweep.optimize(graph, deadline).lower
                else:
                    value = solver(graph, scanned.best)
                scanned.solved += 1
                if value > scanned.best:
                    scanned.best, scanned.choice = value, tuple(choice.tolist())
                samples.advance(choice, stage.depth - 1, stage.shape, stage.points)
            reached = scanned.choice is not None and scanned.best >= enough
            if reached or time.monotonic() - started > seconds:
                break
    scanned.cursor = min(stage.rank(choice.tolist()), ranks[1])
    scanned.seconds = time.monotonic() - started
    return scanned


def _next_candidate(
    sweep: Sweep, stage: Stage, choice: Ints, stop: Ints, scanned: Scanned, screened: bool
) -> bool:
    walk = choice, stop, stage.shape, sweep.symmetries, sweep.twin, _STEPS
    left = min(stage.rank(stop.tolist()) - stage.rank(choice.tolist()), _STEPS)
    if not screened:
        skipping = len(sweep.symmetries) or sweep.twin.max() >= 0
        return screen.next_unscreened.sized(stage.depth * (left if skipping else 1))(*walk)
    # Rounding down is safe: the screen then hands back a sample that it could have passed over.
    unit = scanned.best.denominator
    unit = unit * max(1024 // unit, 1) if unit <= _FINEST_UNIT else _FINEST_UNIT
    test = floor(scanned.best * unit), unit, sweep.setting.acyclic
    steps = left * sweep.cells(stage) * 4
    if sweep.setting.agnostic:
        labels = len(sweep.hypotheses.labels)
        found, passed = screen.screen_agnostic.sized(steps)(*walk, sweep.renamed, labels, *test)
    else:
        labels = int(sweep.renamed.max()) + 1
        found, passed, cut = screen.screen_realizable.sized(steps)(
            *walk, sweep.renamed, sweep.by_label, labels, *test, sweep.by_prefix
        )
        scanned.prefixes_cut += int(cut)
    scanned.solved += int(passed)
    return found
