"""Lower bounds by counting clashes, which resolution cannot do.

Every learner errs in each clash. If the clashes have weights, and a case weighs as much as its most
loaded slot, some case gets the ratio of the two totals in mistakes. The weights are the dual of an
LP that spreads mistakes over the slots, and gets more clashes until it has spread them everywhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from oigsat.errors import EngineError
from oigsat.model.constraints import Groups
from oigsat.model.linear import counting_rows
from oigsat.problem import pools
from oigsat.problem.cases import CaseName, Cases, Key
from oigsat.problem.contest import Contest, all_clash, defeats_weights
from oigsat.problem.kind import Kind
from oigsat.questions.synthesis import counting_kernels as kernels
from oigsat.questions.synthesis.evidence import OnCases, stored_names
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.ragged import distinct, lengths, owners, ranges

_LONGEST, _TRIES = 9, 3000
# New clashes in one round, for orders and for weights; and the rounds.
_MOST_NEW, _MOST_NEW_SOFT, _ROUNDS = 2000, 60, 40
# On fewer slots, symmetries are not worth finding. With more orbits, the LP is too slow.
_FEW_SLOTS, _MOST_ORBITS = 2000, 30_000


def _keys(kind: Kind, cases: Cases) -> Ints:
    """By slot, a number for its key."""
    point = cases.slots.point.astype(np.int64)
    return point if kind.layout.sees_test_point else np.zeros_like(point)


def _errors(cases: Cases, clashes: Groups) -> Ints:
    """The least mistakes in each. All but one of the slots of an edge are wrong."""
    edge = owners(lengths(cases.edge_start))[clashes.literals]
    first = clashes.start[:-1]
    is_edge = np.minimum.reduceat(edge, first) == np.maximum.reduceat(edge, first)
    return np.where(is_edge, clashes.sizes - 1, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Count(OnCases):
    """Clashes among the slots of ``cases``, with their weights."""

    kind: Kind
    clashes: Groups
    weights: Ints

    @cached_property
    def case_weights(self) -> Ints:
        load, most = np.zeros(self.cases.slot_count, np.int64), np.zeros(len(self.cases), np.int64)
        np.add.at(load, self.clashes.literals, self.weights.repeat(self.clashes.sizes))
        np.maximum.at(most, self.cases.slots.case, load)
        return most

    @cached_property
    def totals(self) -> tuple[int, int]:
        """The weight of the mistakes, and that of the cases."""
        return int(self.weights @ _errors(self.cases, self.clashes)), int(self.case_weights.sum())

    @cached_property
    def value(self) -> Fraction:
        cases, start, slots = self.cases, self.clashes.start, self.clashes.literals
        key, soft = _keys(self.kind, cases)[slots], self.kind.soft
        scratch, passes = np.zeros(len(cases.hypotheses), np.int64), 30 if soft else 3
        confirm = all_clash.sized(passes * int(cases.pool_size[cases.slots.pool[slots]].sum()))
        has_one_key = (key == key[start[:-1]].repeat(self.clashes.sizes)).all()
        if not (has_one_key and confirm(Contest.of(cases), start, slots, soft, scratch)):
            raise EngineError("slots that were found to clash do not")
        return Fraction(ceil(Fraction(*self.totals)))

    def names(self) -> list[CaseName]:
        return self.cases.only(self.case_weights > 0).names()

    def example(self) -> Ints:
        """The slots of a short clash, if possible of one that is no edge."""
        slots, first = self.clashes.literals, self.clashes.start[:-1]
        training = self.cases.slots.training[slots]
        is_edge = np.minimum.reduceat(training, first) == np.maximum.reduceat(training, first)
        best = np.lexsort((self.clashes.sizes, is_edge))[0]
        return slots[first[best] : self.clashes.start[best + 1]]

    def to_json(self) -> dict[str, Any]:
        cases = self.cases
        listed_case = ((self.case_weights > 0).cumsum() - 1)[cases.slots.case]
        stored = listed_case * cases.n + cases.slots.position
        slots = stored[self.clashes.literals].tolist()
        return {
            "type": "clashes",
            "cases": stored_names(self.names()),
            "clashes": [slots[first:end] for first, end in pairwise(self.clashes.start.tolist())],
            "weights": self.weights.tolist(),
        }

    def __str__(self) -> str:
        cases = np.count_nonzero(self.case_weights)
        return f"a count of {len(self.clashes):,} clashes on {cases:,} labelled samples"


class _Finder:
    """Clashes whose slots have less than one mistake between them, at given costs."""

    def __init__(self, kind: Kind, cases: Cases, deadline: Deadline) -> None:
        self._kind, self._cases, self._deadline = kind, cases, deadline
        self._key, self._contest = _keys(kind, cases), Contest.of(cases)
        self._scratch = np.zeros(len(cases.hypotheses), np.int64)
        self._rng = np.random.default_rng(0)

    def __call__(self, cost: Floats, seeds: Ints) -> Iterator[Key]:
        seeds = self._rng.permutation(seeds[cost[seeds] < kernels.CHEAP])
        return (self._for_weights if self._kind.soft else self._for_orders)(cost, seeds)

    @cached_property
    def _opposers(self) -> kernels.Opposers:
        cases, contest = self._cases, self._contest
        sizes, count = cases.pool_size[contest.pool], len(cases.hypotheses)
        slot, member = owners(sizes), contest.members[ranges(contest.start[contest.pool], sizes)]
        errs = contest.says[contest.point[slot], member] != contest.label[slot]
        supporters, slot = np.bincount(slot[~errs]), slot[errs]
        lists = self._key[slot] * count + member[errs]
        start = offsets(np.bincount(lists, minlength=(self._key.max() + 1) * count))
        # Slots with few supporters come first, as they end a clash soonest.
        order = (lists * (count + 1) + supporters[slot]).argsort(kind="stable")
        return kernels.Opposers(self._key, start, slot[order])

    def _for_orders(self, cost: Floats, seeds: Ints) -> Iterator[Key]:
        for first in range(0, min(len(seeds), _MOST_NEW), 100):
            self._deadline.check()
            found = seeds[first : first + 100, None].repeat(2 * _LONGEST, axis=1)
            search = kernels.cheap_clashes.sized(len(found) * _TRIES)
            search(self._contest, self._opposers, cost, found, self._scratch, _TRIES)
            rows = found[found[:, 0] >= 0, :_LONGEST].tolist()
            yield from (tuple(sorted(slot for slot in row if slot >= 0)) for row in rows)

    def _defeats(self, slots: Ints) -> bool:
        self._deadline.check()
        test = defeats_weights.sized(10 * len(slots) * len(self._scratch))
        return test(self._contest, slots, self._scratch)

    def _for_weights(self, cost: Floats, seeds: Ints) -> Iterator[Key]:
        """Of the slots in the order of their cost, keep each that first completes a clash."""
        for seed in seeds[:_MOST_NEW_SOFT]:
            pool = np.flatnonzero((self._key == self._key[seed]) & (cost < kernels.CHEAP))
            pool = pool[(cost[pool] + 0.1 * self._rng.random(len(pool))).argsort()]
            clash = np.array([seed])
            while cost[clash].sum() < kernels.CHEAP and not self._defeats(clash):
                low, high = 0, len(pool) + 1
                while high - low > 1:
                    middle = min((low + high) // 2, 2 * low + 8)
                    enough = self._defeats(np.concatenate((clash, pool[:middle])))
                    low, high = (low, middle) if enough else (middle, high)
                if high > len(pool):
                    break
                clash, pool = np.append(clash, pool[low]), pool[:low]
            else:
                if len(clash) > 2 and self._defeats(clash[1:]):
                    clash = clash[1:]
                if cost[clash].sum() < kernels.CHEAP:
                    yield tuple(sorted(clash.tolist()))


def find_count(kind: Kind, cases: Cases, alpha: int, deadline: Deadline) -> Count | None:
    """A count that refutes α, if the LP finds one. The setting must be plain."""
    cases = pools.by_score(cases, cases.n - 1 if kind.soft else 0, deadline).binding(alpha)
    if not len(cases):
        return None
    edge_start = cases.edge_start
    sizes, cost = lengths(edge_start), alpha / cases.worst_loads[cases.slots.case]
    # A clash has two slots at least, so half a mistake on each would do for all but wide edges.
    wide = sizes.repeat(sizes)
    if np.bincount(cases.slots.case, np.maximum(1 - 1 / wide, 1 / 2)).max() <= alpha + 1e-9:
        return None

    # SciPy and HiGHS are slow to import.
    from oigsat.questions.synthesis.orbits import Orbits
    from oigsat.solvers.highs import LinearProgram

    few = len(cost) < _FEW_SLOTS
    orbits = Orbits(cases, Deadline.after(0) if few else deadline.share(1 / 2), deadline)
    if orbits.count > _MOST_ORBITS:
        return None
    orbit, seeds = orbits.orbit, distinct(orbits.orbit)[0]
    by_case, case_start = cases.slots_by_case.literals, cases.slots_by_case.start
    judged = np.unique(cases.slots.case[seeds])
    loads = Groups.of([by_case[case_start[c] : case_start[c + 1]].tolist() for c in judged])

    def columns(slots: Groups) -> Groups:
        return Groups(slots.start, orbit[slots.literals] + 1)

    program = LinearProgram(np.full(orbits.count, np.inf), deadline)
    program.add(counting_rows(columns(loads), "<=", 0, slack=orbits.count + 1))
    finder = _Finder(kind, cases, deadline)
    edges = np.unique(owners(sizes)[seeds])
    new = [tuple(range(*edge_start[e : e + 2])) for e in edges[sizes[edges] > 1]]
    clashes: list[Key] = []
    for done in range(_ROUNDS):
        found = list(dict.fromkeys(finder(cost, seeds)))
        if done and not found:
            return None
        if not (new := new + found):
            return None
        clashes += new
        added = Groups.of(new)
        program.add(counting_rows(columns(added), ">=", _errors(cases, added)))
        spread, duals = program.solve(by_simplex=True)
        deadline.check()
        least, duals = spread[-1], duals[len(loads) :]
        if least > alpha + 1e-6:
            images = {i: orbits.images(np.array(clashes[i])) for i in np.flatnonzero(duals > 1e-9)}
            return _rounded(kind, cases, alpha, images, duals)
        new, cost = [], spread[orbit] * alpha / max(least, 1e-9)
    return None


def _rounded(
    kind: Kind, cases: Cases, alpha: int, images: dict[Any, Ints], duals: Floats
) -> Count | None:
    """The count with the smallest whole weights that still refutes α."""
    shares = np.array([duals[i] / len(rows) for i, rows in images.items()])
    tables = list(images.values())
    for scale in (*range(1, 13), 60, 840, 10**6):
        weights = np.rint(shares / shares.max() * scale).astype(np.int64)
        kept = [rows for rows, weight in zip(tables, weights, strict=True) if weight]
        counts = list(map(len, kept))
        start = offsets(np.repeat([rows.shape[1] for rows in kept], counts))
        clashes = Groups(start, np.concatenate([rows.ravel() for rows in kept]))
        count = Count(cases, kind, clashes, weights[weights > 0].repeat(counts))
        if Fraction(*count.totals) > alpha:
            return count
    return None
