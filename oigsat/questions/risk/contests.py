"""The decisions that one order or one ψ makes, in the form that the searches want."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import lcm
from typing import NamedTuple

import numpy as np

from oigsat.problem.cases import Cases, Key
from oigsat.problem.layout import Layout
from oigsat.support.arrays import Floats, Ints, Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

Loads = tuple[int, ...]
# ψ of each hypothesis, where 1 is one step of training loss. An order stays below 1.
Ranking = list[Fraction]

# The lag of a hypothesis that does not compete.
_NEVER = 1e18


class Decision(NamedTuple):
    """An *offer* is a label that some hypotheses give here."""

    # By member of its pool: which hypothesis, its training loss above the least, and its offer.
    members: list[int]
    lag: list[int]
    offer: list[int]
    # By offer, what it costs each case. A list costs the sum, less a constant.
    costs: list[Loads]
    # For each case, the least that a full list costs.
    least: Loads


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """Each case pays at least its ``floor``. What it pays beyond that is its *regret*."""

    key: Key
    decisions: list[Decision]
    floor: Loads
    hypotheses: int
    list_size: int
    is_soft: bool

    def regrets(self, ranking: Ranking) -> Loads:
        """Where two offers tie, the earlier is listed."""
        unit = lcm(*(value.denominator for value in ranking))
        whole = [int(value * unit) for value in ranking]
        total = np.zeros(len(self.floor), object)
        for members, lag, offer, costs, least in self.decisions:
            times = [whole[h] + late * unit for h, late in zip(members, lag, strict=True)]
            arrivals = sorted(zip(times, offer, strict=True))
            for listed in list(dict.fromkeys(each for _, each in arrivals))[: self.list_size]:
                total += costs[listed]
            total -= least
        return tuple(total.tolist())

    @cached_property
    def _tables(self) -> tuple[Floats, Ints, Wholes]:
        """By decision and hypothesis, its lag and its offer; and the regrets of every offer."""
        shape = len(self.decisions), self.hypotheses
        lag, offer, regrets = np.full(shape, _NEVER), np.zeros(shape, np.int64), list[Wholes]()
        for i, decision in enumerate(self.decisions):
            lag[i, decision.members] = decision.lag
            offer[i, decision.members] = np.add(decision.offer, len(regrets))
            regrets += list(np.array(decision.costs, object) - np.array(decision.least, object))
        return lag, offer, np.array(regrets, object)

    def improved(
        self,
        ranking: Ranking,
        others: Loads,
        rounds: int,
        rng: np.random.Generator,
        deadline: Deadline,
    ) -> Ranking:
        """A local search, for single labels. The cases pay ``others`` elsewhere."""
        if self.list_size > 1 or not self.decisions:
            return ranking
        regrets = self._tables[2]
        scale = max(regrets.max(), 1)
        floats = np.asarray(regrets / scale, np.float64)
        base = np.array([(load - max(others)) / scale for load in others])
        best = psi = np.array(list(map(float, ranking))) + 1e-9 * rng.random(len(ranking))
        least, span = np.inf, self._tables[0][self._tables[0] < _NEVER].max() + 1
        for _ in range(rounds):
            value, before = self._move(psi, 0, floats, base, rng), np.inf
            while value < before - 1e-12 and not deadline.expired:
                before = value
                for h in rng.permutation(len(psi)):
                    value = self._move(psi, h, floats, base, rng)
            if value <= least + 1e-12:
                best, least = psi.copy(), value
            if deadline.expired:
                break
            psi, shaken = best.copy(), rng.choice(len(psi), min(len(psi), 4), replace=False)
            psi[shaken] = best.min() + span * (1.2 * rng.random(len(shaken)) - 0.2)
        return _exactly(best - best.min(), self.is_soft)

    def _move(
        self, psi: Floats, h: int, regrets: Floats, base: Floats, rng: np.random.Generator
    ) -> float:
        """Give h its best ψ, while the others keep theirs. Returns the worst load then."""
        lag, offer, _ = self._tables
        times, every = lag + psi, np.arange(len(lag))
        times[:, h] = np.inf
        rival = times.argmin(axis=1)
        loads = base + regrets[offer[every, rival]].sum(axis=0)
        own = np.flatnonzero(lag[:, h] < _NEVER)
        if len(own):
            # With a ψ below the bar of a decision, h takes it.
            bar = times[own, rival[own]] - lag[own, h]
            own, bar = own[(-bar).argsort()], np.sort(bar)[::-1]
            change = regrets[offer[own, h]] - regrets[offer[own, rival[own]]]
            worst = np.append(loads.max(), (loads + change.cumsum(axis=0)).max(axis=1))
            top, bottom = np.append(bar[0] + 0.5, bar), np.append(bar, bar[-1] - 0.5)
            worst[top - bottom < 1e-11] = np.inf
            place = rng.choice(np.flatnonzero(worst <= worst.min() + 1e-13))
            psi[h] = bottom[place] + (top[place] - bottom[place]) * rng.uniform(0.2, 0.8)
            return float(worst[place])
        return float(loads.max())


def _exactly(psi: Floats, is_soft: bool) -> Ranking:
    """With the same whole parts, and the same order of the rest. An order has no whole parts."""
    whole = psi // 1 if is_soft else np.zeros(len(psi))
    rank = (psi - whole).argsort().argsort().tolist()
    return [int(level) + Fraction(own, len(psi)) for level, own in zip(whole, rank, strict=True)]


def contests_of(
    layout: Layout, cases: Cases, weights: Wholes, is_soft: bool, deadline: Deadline
) -> list[Contest]:
    """Row t of ``weights`` says how much task t counts in each case of the contests."""
    scoring, slots, pools, size = cases.scoring, cases.slots, cases.pools, cases.scoring.list_size
    first, width = cases.edge_start[:-1], weights.shape[1]
    cells = int(cases.pool_size[slots.pool[first]].sum()) * 8 + len(first) * (width * 20 + 100)
    require_within("max_graph_size", cells, "the table of the learner's options")
    by_task, labels = weights[cases.number], np.arange(len(scoring.hypotheses.labels))
    decisions = defaultdict[Key, list[Decision]](list)
    floors = defaultdict[Key, Wholes](lambda: np.zeros(width, object))
    for begin, end in pairwise(cases.edge_start.tolist()):
        deadline.check()
        point, pool = int(slots.point[begin]), slots.pool[begin]
        listed = slice(pools.start[pool], pools.start[pool + 1])
        members, loss = pools.members[listed], pools.loss[listed]
        said = pools.says[point, members]
        members, loss, said = (each[said != scoring.mark] for each in (members, loss, said))
        offered, offer = np.unique(said, return_inverse=True)
        weighted = slots.weight[begin:end, None].astype(object) * by_task[slots.case[begin:end]]
        costs = (
            scoring.cost(labels[offered, None], slots.label[begin:end]).astype(object) @ weighted
        )
        # A list costs what its labels would alone, less the whole weight for all but one.
        least, key = np.sort(costs, axis=0)[:size].sum(axis=0), layout.key((), (), (point,))
        floors[key] += least - (min(size, len(offered)) - 1) * weighted.sum(axis=0)
        if len(offered) > size and (costs != costs[0]).any():
            by_member = members.tolist(), (loss - loss.min()).tolist(), offer.tolist()
            by_offer = list(map(tuple, costs.tolist()))
            decisions[key].append(Decision(*by_member, by_offer, tuple(least.tolist())))
    count = len(scoring.hypotheses)
    return [
        Contest(key, decisions[key], tuple(floor.tolist()), count, size, is_soft)
        for key, floor in floors.items()
    ]
