"""One slice of work on one branch of the tree. This is what threads and cluster workers run."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import comb

import numpy as np

from oigsat.engine.choice import Engine
from oigsat.questions.hall.kernels import agnostic, realizable
from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.kernels.bounds import Goal
from oigsat.questions.hall.kernels.cube import MAX_POSITIONS
from oigsat.questions.hall.space import Sample, Space
from oigsat.support.arrays import Ints
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.run import Run

# A branch's first slice, in steps of a few nanoseconds. Later ones are up to eight times as long.
SLICE = 8_000_000
# What it costs to solve even a small graph in Python.
_HANDED_BACK = 100_000
# Larger graphs are solved outside the walk, which could not pause within one.
LARGEST_SLOTS = 2_000_000
# Numbers that a walk keeps for all its levels together, unless three levels need more.
MOST_KEPT = 30_000_000


@dataclass(frozen=True)
class Claim:
    """No sample of this scope and size needs more than ``alpha``."""

    scope: int
    n: int
    alpha: Fraction


@dataclass(frozen=True)
class Branch:
    """The node after ``moves``, and all later ones that begin with the first ``fixed`` of them."""

    moves: tuple[int, ...] = ()
    fixed: int = 0
    cursor: int = 0
    slices: int = 0

    def halves(self) -> list["Branch"]:
        """The same nodes in two branches, in their order, if there are two."""
        for index in range(self.fixed, len(self.moves)):
            if self.moves[index] >= 0:
                later = Branch((*self.moves[:index], ~self.moves[index]), index + 1, 0, self.slices)
                return [replace(self, fixed=index + 1), later]
        return [self]

    def weight(self, space: Space, claim: Claim) -> int:
        """About how many samples are in it."""
        multisets = space.setting.agnostic and not space.distinct
        points, room, weight = len(space), claim.n, 0
        for index, move in enumerate(self.moves):
            if move >= 0 and index >= self.fixed:
                weight += _completions(points - 1, room, multisets)
            if move >= 0:
                room -= 1
            if move < 0 or not multisets:
                points -= 1
        return weight + _completions(points, room, multisets)


@lru_cache(1 << 16)
def _completions(points: int, room: int, multisets: bool) -> int:
    if multisets:
        return comb(max(points + room - 1, 0), room)
    return (
        1 << max(points, 0)
        if room >= points
        else sum(comb(points, k) for k in range(min(room, 40) + 1))
    )


@dataclass
class Explored:
    """What is left of a branch. The slice ends at a sample that is ``worse`` than the claim."""

    rest: list[Branch] = field(default_factory=list)
    worse: tuple[Sample, Fraction] | None = None
    # As ``Path.state`` has them, from SOLVED on.
    counts: tuple[int, ...] = ()
    steps: int = 0
    trace: Ints = field(default_factory=lambda: np.empty(0, np.int32))


def goal_of(space: Space, claim: Claim) -> Goal:
    scope, n, setting = claim.scope, claim.n, space.setting
    if setting.loss:
        # The kernels then pass only a realizable graph without edges, and hand all others back.
        return Goal(scope, n, -int(setting.agnostic), 1024, 1, 1, 0, LARGEST_SLOTS)
    # No value has a larger denominator than its graph has vertices, so α can be rounded down.
    alpha, most = min(claim.alpha, Fraction(claim.n)), space.cells(claim.n) // claim.n
    if alpha.denominator > most:
        alpha = max(
            Fraction(alpha.numerator * q // alpha.denominator, q) for q in _near(alpha, most)
        )
    unit = alpha.denominator * max(1024 // alpha.denominator, 1)
    flags = int(setting.acyclic), space.heads, int(space.prunes)
    return Goal(scope, n, int(alpha * unit), unit, *flags, LARGEST_SLOTS)


def _near(alpha: Fraction, most: int) -> tuple[int, int]:
    """The denominators, up to ``most``, of the nearest fractions on either side of α."""
    before, last, rest = 0, 1, alpha % 1
    while (following := before + int(1 / rest) * last) <= most:
        before, last, rest = last, following, 1 / rest % 1
    return last, before + (most - before) // last * last


def _path(space: Space, claim: Claim, branch: Branch, steps: int, traced: bool) -> at.Path:
    copies, moves = space.copies(claim.scope, claim.n), np.array(branch.moves, np.int32)
    taken = moves[moves >= 0]
    count = np.bincount(taken, minlength=len(space)).astype(np.int32)
    dropped_at = np.full(len(space), -1, np.int32)
    dropped_at[~moves[moves < 0]] = np.cumsum(moves >= 0)[moves < 0]
    state = np.zeros(at.MIRRORED + 1, np.int64)
    supply = (copies - count)[dropped_at < 0].sum()
    state[: at.TRACED] = len(moves), branch.fixed, len(taken), supply, branch.cursor, steps
    return at.Path(
        state,
        np.resize(moves, len(space) + claim.n + 1),
        np.resize(taken, claim.n + 1),
        copies,
        count,
        dropped_at,
        space.symmetries,
        np.empty(traced << 15, np.int32),
        np.zeros((claim.n + 1, 2), np.int64),
    )


def _levels(space: Space, n: int) -> int:
    each = 2 * space.most_slots(n + 1) + 4 * len(space.hypotheses) + len(space)
    return min(n + 2, max(MOST_KEPT // each, 3))


def _scratch(space: Space, n: int) -> realizable.Scratch:
    levels, (points, rows) = _levels(space, n), space.columns.shape
    return realizable.Scratch(
        np.empty((levels, points), np.int32),
        np.empty((levels, rows), np.int64),
        np.full((n + 2, 4), -1, np.int64),
        np.empty(rows, np.int32),
        np.empty(points, np.int64),
        np.empty(4 * rows + 4, np.int32),
        np.empty((rows, 3), np.int32),
        np.empty(rows, np.int64),
        np.zeros(rows, np.int32),
    )


def _cube(space: Space, n: int) -> realizable.CubeScratch | None:
    if space.table.labels.max() > 2:
        return None
    fits = n <= MAX_POSITIONS
    corner: Ints = np.empty((fits * n + 1, len(space.hypotheses)), np.uint16)
    corner[0], count = 0, fits << n
    return realizable.CubeScratch(
        corner, np.empty((2, count), np.int16), np.empty((n, count // 2), np.int16)
    )


def _walk(space: Space, claim: Claim, path: at.Path, effort: int) -> int:
    goal, n = goal_of(space, claim), claim.n
    if space.setting.agnostic:
        enough = space.enough_credit(n, claim.alpha)
        walk = agnostic.walk.sized(effort)
        return walk(space.grid, space.liveliest_first, enough, path, goal)
    cells = space.empty_cells(_levels(space, n), n + 1)
    scratch, cube = _scratch(space, n), _cube(space, n)
    return realizable.walk.sized(effort)(space.table, cells, path, scratch, cube, goal)


def explore(
    space: Space, claim: Claim, branch: Branch, traced: bool = False, deadline: Deadline = NEVER
) -> Explored:
    """Close nodes for a fixed number of steps, so that the outcome does not depend on the clock."""
    steps = SLICE * min(1 + branch.slices // 2, 8)
    path = _path(space, claim, branch, steps, traced)
    state, explored = path.state, Explored()
    effort = min(steps, branch.weight(space, claim) * space.cells(claim.n) * 10)
    with Engine(Run(deadline=deadline)) as engine:
        while (ending := _walk(space, claim, path, effort)) == at.SUSPECT:
            filled = claim.scope == at.REPEATS and state[at.DEPTH] < claim.n
            filler = int(state[at.CURSOR]) - 1 if filled else None
            sample = Sample(tuple(path.taken[: state[at.DEPTH]].tolist()), filler)
            if (value := space.solve(sample, engine, claim.alpha)) > claim.alpha:
                explored.worse = sample, value
                # It is passed again under the new α, unless it is a set that is no sample.
                state[at.CURSOR] -= 1
                break
            state[at.SOLVED] += 1
            state[at.STEPS] -= 30 * space.cells(claim.n) + _HANDED_BACK
    if ending != at.CLOSED:
        moves = tuple(path.moves[: state[at.MOVES]].tolist())
        explored.rest = [Branch(moves, branch.fixed, int(state[at.CURSOR]), branch.slices + 1)]
        while not space.setting.agnostic and _span(explored.rest[0]) + 2 > _levels(space, claim.n):
            explored.rest[:1] = explored.rest[0].halves()
    explored.counts = tuple(state[at.SOLVED :].tolist())
    explored.steps = steps - int(state[at.STEPS]) + SLICE // 50
    explored.trace = path.trace[: state[at.TRACED]].copy()
    return explored


def _span(branch: Branch) -> int:
    return sum(move >= 0 for move in branch.moves[branch.fixed :])
