"""The search for a worst sample of each size, and the bounds that it has reached."""

import random
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.graphs.one_inclusion import require_buildable
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import symmetry
from oigsat.questions.hall.ceilings import Ceilings
from oigsat.questions.hall.checkpoint import Checkpoint, StageState
from oigsat.questions.hall.samples import FILLED, MULTISET
from oigsat.questions.hall.scan import Scanned, Solver, Sweep, scan
from oigsat.questions.hall.stages import Choice, Stage, stages_of
from oigsat.questions.hall.workers import Workers, scan_in_order
from oigsat.support.deadline import Deadline
from oigsat.support.limits import capped_power, limit

ENUMERATION = "enumeration"
TWINS = "duplicate points"
AUTOMORPHISMS = "automorphisms"
PREFIX_BOUND = "the prefix bound"

# Finding automorphisms pays from this many cells of graphs on, for a class up to that many cells.
SYMMETRY_FROM = 3_000_000
_SYMMETRY_UP_TO = 1_000_000
# The climb to a good first sample solves one in this many of a stage's samples, up to a cap.
SAMPLES_PER_CLIMBING_STEP = 5000
_MOST_CLIMBING_STEPS = 150
_SECONDS_ALONE = 0.05

# Called with n, and the fraction done of the stage in hand.
Progress = Callable[[int, float], None]


class Search:
    """``lower(n)`` and ``upper(n)`` are true at every moment; ``settle`` brings them together."""

    def __init__(
        self,
        hypotheses: HypothesisClass,
        setting: Setting,
        *,
        distinct: bool,
        exhaustive: bool,
        solver: Solver | None,
        workers: Workers,
        checkpoint: Checkpoint,
        deadline: Deadline,
        progress: Progress | None,
    ) -> None:
        self._distinct, self._exhaustive = distinct, exhaustive
        self._solver, self._workers, self._deadline = solver, workers, deadline
        self._checkpoint, self._progress = checkpoint, progress
        self.states = checkpoint.load()

        renamed = symmetry.renamed_columns(hypotheses.columns)
        twin = np.full(len(renamed), -1) if exhaustive else symmetry.earlier_twins(renamed)
        self._has_twins = bool(twin.max() >= 0)
        points = np.arange(len(renamed))
        if not distinct:
            # Where points may repeat, a twin is just a repeat.
            points = points[twin < 0]
            renamed, twin = renamed[points], twin[points]
        self.sweep = Sweep(
            hypotheses,
            setting,
            tuple(points.tolist()),
            renamed,
            twin,
            symmetry.no_symmetries(len(points)),
            not exhaustive,
            limit("max_graph_size"),
        )
        self._ceilings = Ceilings(renamed, len(hypotheses.labels), setting)
        self._looked_for_symmetries = exhaustive or renamed.size > _SYMMETRY_UP_TO

    def stages(self, n: int) -> list[Stage]:
        return stages_of(n, len(self.sweep.points), self._distinct, self.sweep.setting.agnostic)

    def require_feasible(self, n: int) -> None:
        """Refuse now a size whose graphs could not be built."""
        hypotheses = self.sweep.hypotheses
        if self.sweep.setting.agnostic:
            require_buildable(capped_power(len(hypotheses.labels), n), n)
        else:
            require_buildable(len(hypotheses), min(n, len(self.sweep.points) + 1))

    def lower(self, n: int) -> Fraction:
        return max(self._state(stage).value for stage in self.stages(n))

    def upper(self, n: int) -> Fraction:
        return max(self._upper(stage)[0] for stage in self.stages(n))

    def worst_sample(self, n: int) -> tuple[int, ...]:
        """A sample that attains ``lower(n)`` at least, as indices of the class's points."""
        stage = max(self.stages(n), key=lambda stage: self._state(stage).value)
        return tuple(self.sweep.points[i] for i in stage.sample(self._state(stage).choice, n))

    def samples_solved(self, n: int) -> int:
        return sum(self._state(stage).solved for stage in self.stages(n))

    def grounds(self, n: int) -> tuple[str, ...]:
        """What ``upper(n)`` rests on."""
        rules = {rule for stage in self.stages(n) for rule in self._upper(stage)[1]}
        rules |= {TWINS} if self._has_twins else set()
        return tuple(sorted(rules, key=lambda rule: (rule != ENUMERATION, rule)))

    def settle(self, n: int, goal: Fraction | None = None) -> None:
        """Close the bounds, or with a ``goal`` go on until one of them is on its side of it.

        Raises ``OutOfTime`` at the deadline.
        """

        def floor() -> Fraction:
            return self.lower(n) if goal is None else goal

        def is_open(stage: Stage) -> bool:
            if self.lower(n) > floor():
                return False
            if self._exhaustive and self._state(stage).cursor < stage.ranks:
                return True
            if self._upper(stage)[0] > floor() and not self._exhaustive:
                self._ceilings.try_vc(stage, floor(), self._deadline)
            return self._upper(stage)[0] > floor()

        if self._solver is None and not self._exhaustive:
            for stage in self.stages(n):
                if not self._state(stage).solved and is_open(stage):
                    self._climb(stage, is_open)
        for stage in filter(is_open, self.stages(n)):
            state = self._state(stage)
            # What was passed over against a higher value says too little now.
            state.cursor *= state.bound <= floor()
            state.bound = floor()
            with closing(self._scans(stage, stop_at_first=goal is not None)) as scans:
                for scanned in scans:
                    self._record(stage, scanned)
                    if self._progress is not None:
                        self._progress(n, state.cursor / stage.ranks)
                    if scanned.choice is not None and not is_open(stage):
                        break

    def _state(self, stage: Stage) -> StageState:
        if stage not in self.states:
            self.states[stage] = StageState(next(stage.choices()))
        return self.states[stage]

    def _upper(self, stage: Stage) -> tuple[Fraction, frozenset[str]]:
        ceiling, name = self._ceilings.of(stage)
        state = self._state(stage)
        if state.cursor == stage.ranks and (state.bound < ceiling or self._exhaustive):
            return state.bound, state.rules | {ENUMERATION}
        # A stage of the filler alone has no edges, which is not worth a mention.
        return ceiling, frozenset([name] if stage.size else [])

    def _climb(self, stage: Stage, is_open: Callable[[Stage], bool]) -> None:
        """Swap one point at a time while that helps: a high first value prunes the most."""
        state, rng = self._state(stage), random.Random(0)
        choice = state.choice
        for _ in range(1 + min(stage.count // SAMPLES_PER_CLIMBING_STEP, _MOST_CLIMBING_STEPS)):
            self._deadline.check()
            graph = self.sweep.graph(stage.sample(choice), self._deadline)
            value = self.sweep.optimize(graph, self._deadline).lower
            state.solved += 1
            if value >= state.value:
                state.choice, state.value = choice, value
                if not is_open(stage):
                    return
            choice = _neighbour(stage, state.choice, rng)

    def _scans(self, stage: Stage, stop_at_first: bool) -> Generator[Scanned, None, None]:
        state = self._state(stage)
        if not self._looked_for_symmetries:
            # Through a solver, a sample costs what a large graph does in the kernels.
            cells = self.sweep.cells(stage) if self._solver is None else 100_000
            if stage.count * cells >= SYMMETRY_FROM:
                self._looked_for_symmetries = True
                found = symmetry.symmetries(self.sweep.renamed)
                self.sweep = replace(self.sweep, symmetries=found)

        def goal() -> tuple[Fraction, Fraction]:
            return state.bound, Fraction(0) if stop_at_first else self._ceilings.of(stage)[0]

        # Small stages end here, before any worker starts; so does the first compilation.
        while state.cursor < stage.ranks:
            self._deadline.check()
            start = state.cursor
            ranks = start, stage.ranks
            yield scan(
                self.sweep, stage, ranks, *goal(), _SECONDS_ALONE, self._deadline, self._solver
            )
            if self._solver is None and state.cursor < stage.ranks:
                stride = max(state.cursor - start, 1)
                yield from scan_in_order(
                    self._workers, self.sweep, stage, state.cursor, stride, goal, self._deadline
                )

    def _record(self, stage: Stage, scanned: Scanned) -> None:
        state = self._state(stage)
        # In this order, so that the state is true wherever Ctrl-C lands.
        if scanned.choice is not None and scanned.best > state.bound:
            state.choice = scanned.choice
            state.value = scanned.best
        state.bound = max(state.bound, scanned.best)
        if len(self.sweep.symmetries):
            state.rules |= {AUTOMORPHISMS}
        if scanned.prefixes_cut:
            state.rules |= {PREFIX_BOUND}
        state.cursor = scanned.cursor
        state.solved += scanned.solved
        self._checkpoint.save_if_due(self.states)


def _neighbour(stage: Stage, choice: Choice, rng: random.Random) -> Choice:
    changed = list(choice)
    index, point = rng.randrange(len(choice)), rng.randrange(stage.points)
    if stage.shape != MULTISET and point in changed:
        changed[changed.index(point)] = changed[index]
    changed[index] = point
    kept = int(stage.shape == FILLED)
    return (*changed[:kept], *sorted(changed[kept:]))
