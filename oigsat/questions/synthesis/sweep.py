"""Local search for a table that sees the test point, on few hypotheses. Like a walk, it proposes.

A case has one slot at each of its points. So while only one point's ψ moves, what each prediction
there costs is fixed, and its values can be drawn several times as fast as a walk moves them.
Overloaded cases gain weight, and all weights fade. Where a search ends up depends much on where it
began, so many begin, and the best of each few goes on.
"""

from collections.abc import Generator
from fractions import Fraction
from itertools import count

import numpy as np

from oigsat.problem.cases import Cases
from oigsat.problem.family import Family
from oigsat.questions.synthesis.search import Search
from oigsat.questions.synthesis.sweep_kernels import (
    LABEL_BITS,
    LABELS,
    NEVER_LEAST,
    NOISES,
    SPARE_BARS,
    Scratch,
    State,
    Tables,
    sweep,
)
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.ragged import lengths, owners, ranges

# Past this many cells, or this many for each that competes, dense tables do not pay.
_MOST_CELLS, _MOST_WASTE = 20_000_000, 30
_CELLS_PER_STEP, _CELLS_PER_CALL, _LEAST_CALLS = 2, 50_000_000, 10
_LEAST_GRID, _MOST_VALUES = 32, 1000
# The temperatures; the weight that an overloaded case gains in a round while they fall, and after;
# and the part of a weight that fades in a round.
_WARM, _COLD = 0.5, 0.15
_BUMP, _LAST_BUMP, _FADING = 0.1, 0.4, 0.003
# At each stage, the best of this many searches goes on for twice as many rounds as the last stage.
_RIVALS, _FIRST_ROUNDS = 3, 200


def _tables(cases: Cases, rows: Ints, grid: int) -> Tables:
    """``rows`` lists the hypotheses by their label at each point."""
    slots, pools, labels = cases.slots, cases.pools, np.arange(len(cases.hypotheses.labels))
    order = slots.point[cases.edge_start[:-1]].argsort(kind="stable")
    leading, sizes = cases.edge_start[order], lengths(cases.edge_start)[order]
    slot, point, pool = ranges(leading, sizes), slots.point[leading], slots.pool[leading]
    first_edge = offsets(np.bincount(point, minlength=len(rows)))
    first_row = np.array(
        [own.searchsorted(np.arange(len(labels) + 1)) for own in np.sort(pools.says)]
    )

    edge, listed = owners(cases.pool_size[pool]), ranges(pools.start[pool], cases.pool_size[pool])
    at, member = point[edge], pools.members[listed]
    total = (pools.loss[listed] * grid << LABEL_BITS) + pools.says[at, member]
    behind = np.full((*rows.shape, lengths(first_edge).max()), NEVER_LEAST, np.int32)
    behind[at, rows.argsort()[at, member], edge - first_edge[at]] = total
    cost = cases.scoring.cost(labels, slots.label[slot, None]).astype(np.int32)
    first_edge, first_row, first_slot, case = (
        each.astype(np.uint32) for each in (first_edge, first_row, offsets(sizes), slots.case[slot])
    )
    return Tables(first_edge, first_row, behind, first_slot, case, cost)


class _Tournament:
    """Its generators yield their work in steps of the walk, until there is a ``solution``."""

    def __init__(self, cases: Cases, alpha: int, grid: int, values: int) -> None:
        self._cases, self._alpha, self._grid = cases, alpha, grid
        self._rows = cases.pools.says.argsort(axis=1, kind="stable")
        self._tables, self._rng = _tables(cases, self._rows, grid), np.random.default_rng(0)
        self._noise = self._rng.gumbel(size=NOISES + values).astype(np.float32)
        (_, rows, edges), labels = self._tables.behind.shape, len(cases.hypotheses.labels)
        self._scratch = Scratch(
            penalty=np.zeros((labels, edges), np.float32),
            rival=np.zeros(edges, np.int32),
            gain=np.zeros(edges, np.float32),
            later=np.zeros((rows + 1, edges), np.int32),
            bar=np.zeros(edges, np.uint32),
            worth=np.zeros(values + 1 + SPARE_BARS, np.float32),
        )
        self.solution: Floats | None = None

    def _random_state(self) -> State:
        tables, (labels, edges) = self._tables, self._scratch.penalty.shape
        # All say label 0 at first. In a round of noise alone, every ψ is drawn afresh.
        load = np.bincount(tables.case, tables.cost[:, 0]) - self._cases.credit
        state = State(
            psi=np.zeros(self._rows.shape, np.int32),
            least=np.full((len(self._rows), labels, edges), NEVER_LEAST, np.int32),
            said=np.zeros(len(tables.first_slot) - 1, np.uint8),
            overload=(load - self._alpha).astype(np.int32),
            weight=np.ones(len(load), np.float32),
        )
        self._sweep(state, 1, 1000 * _WARM)
        return state

    def _sweep(self, state: State, rounds: int, heat: float) -> int:
        noise = self._rng.permutation(self._noise) * np.float32(heat)
        bump = _BUMP if heat > _COLD else _LAST_BUMP
        # It runs only on slow questions, where it always pays to compile.
        compiled = sweep.sized(_CELLS_PER_CALL)
        overloads = compiled(self._tables, state, self._scratch, noise, rounds, bump, _FADING)
        if not overloads and self.solution is None:
            psi = np.take_along_axis(state.psi, self._rows.argsort(), axis=1)
            self.solution = (psi + self._cases.pools.says / LABELS) / self._grid
        return overloads

    def _go_on(self, state: State, stage: int) -> Generator[int, None, tuple[int, State]]:
        """It cools in the first half of its rounds. Returns how badly it did in the second."""
        cells, rounds = self._tables.behind.size, _FIRST_ROUNDS << stage
        calls = min(max(_LEAST_CALLS, rounds * cells // _CELLS_PER_CALL), rounds)
        overloads = 0
        for cooled in np.linspace(0, 2, calls).tolist():
            heat = max(_WARM + (_COLD - _WARM) * cooled, _COLD)
            overloads += self._sweep(state, rounds // calls, heat) * (cooled > 1)
            yield rounds // calls * cells // _CELLS_PER_STEP
        return overloads, state

    def _best(
        self, stage: int, holder: tuple[int, State] | None = None
    ) -> Generator[int, None, tuple[int, State]]:
        """The winner of a stage, for which the ``holder`` of the last one may enter."""
        if stage == 0:
            return (yield from self._go_on(self._random_state(), 0))
        rivals = [holder] if holder else []
        while len(rivals) < _RIVALS:
            rivals.append((yield from self._best(stage - 1)))
        return (yield from self._go_on(min(rivals, key=lambda rival: rival[0])[1], stage))

    def turns(self) -> Generator[int, None, None]:
        holder = None
        for stage in count():
            holder = yield from self._best(stage, holder)


def by_sweeps(search: Search, alpha: int) -> Generator[int, None, None]:
    """Among the widest tables that the search has walked. It offers the search what it finds."""
    kind, hypotheses = search.kind, search.cases.hypotheses
    if not (kind.layout.sees_test_point and search.walks and len(hypotheses.labels) <= LABELS):
        return
    cases = search.walks[-1].choices.cases.binding(alpha)
    leading = cases.edge_start[:-1]
    cells = hypotheses.columns.size * int(np.bincount(cases.slots.point[leading]).max(initial=0))
    competing = int(cases.pool_size[cases.slots.pool[leading]].sum())
    depth, grid = max(cases.pools.depth, 1), max(_LEAST_GRID, len(hypotheses))
    if not 0 < cells <= min(_MOST_CELLS, _MOST_WASTE * competing) or depth * grid > _MOST_VALUES:
        return
    tournament = _Tournament(cases, alpha, grid, depth * grid)
    for steps in tournament.turns():
        if tournament.solution is not None:
            level = Fraction(cases.scoring.step) / max(cases.n - 1, 1)
            rule = Family(kind.soft).rule(kind.layout, tournament.solution, cases, level)
            search.offer("local search", rule=rule)
            return
        search.deadline.check()
        yield steps
