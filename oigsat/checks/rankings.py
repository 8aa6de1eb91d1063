"""The least risk of an order or of loss + psi, by going through all that can differ."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import product
from operator import add, sub
from typing import Any

from .draws import as_losses, drawn, for_least_loss
from .graphs import Labels
from .risk import ORDER_KINDS, PSI_KINDS, RISK_BELOW, Risk, mean, signed
from .shapes import index, listed, ranks, require
from .work import spend

# A label on offer: what it costs each case, and the hypotheses that give it, with their losses.
Offer = tuple[Labels, tuple[tuple[int, int], ...]]
# The decisions that one ranking makes, each as its offers. Some may be alike.
Contest = Counter[tuple[Offer, ...]]
# The hypotheses that have arrived and will again, each with its loss then; the next one first.
Queue = tuple[tuple[int, int], ...]


def contests_of(question: Risk, common: int) -> Iterator[tuple[Contest, Labels]]:
    """For each test point, its decisions and what each case pays there at least.

    A case is a task, or the mean of all. Each task's weights are scaled to add up to ``common``.
    """
    setting, tasks, is_soft = question.setting, question.tasks, question.kind in PSI_KINDS
    view = as_losses(question, question.rows) if is_soft else for_least_loss(question)
    prior, cases = question.prior or [1] * len(tasks), 1 if question.prior else len(tasks)
    trainings, losses_of = [drawn(task, question.m, view) for task in tasks], cache(view.losses)
    scales = [(common // sum(task.values())) ** (question.m + 1) for task in tasks]
    for x in range(len(question.hypotheses.points)):
        by_training = defaultdict[Any, Counter[tuple[int, int]]](Counter)
        spend(len(tasks) * len(setting.labels), briefly=True)
        for (t, task), y in product(enumerate(tasks), setting.labels):
            if (x, y) in task:
                spend(len(trainings[t]))
                case, weight = 0 if question.prior else t, prior[t] * scales[t] * task[x, y]
                for seen, chance in trainings[t].items():
                    by_training[seen][case, y] += chance * weight
        contest: Contest = Counter()
        floor = [0] * cases
        for seen, weights in by_training.items():
            costs = {}
            givers = offered(question, losses_of(seen), x)
            spend(4 * len(givers) * (len(weights) + cases), briefly=True)
            for label in givers:
                costs[label] = [0] * cases
                for (case, y), weight in weights.items():
                    costs[label][case] += weight * question.loss(label, y)
            # A list costs what its labels would alone, less the whole weight for all but one.
            size = min(setting.size, len(givers))
            for (case, _), weight in weights.items():
                floor[case] -= (size - 1) * weight
            least = [sum(sorted(own[c] for own in costs.values())[:size]) for c in range(cases)]
            floor = list(map(add, floor, least))
            if len(givers) > size and len(set(map(tuple, costs.values()))) > 1:
                contest[tuple(sorted((tuple(costs[y]), tuple(givers[y])) for y in givers))] += 1
        yield contest, tuple(floor)


def offered(question: Risk, losses: dict[int, int], x: int) -> dict[int, list[tuple[int, int]]]:
    """By label, who gives it and how far behind. To an order, only the least loss can win."""
    defined = {h: n for h, n in losses.items() if question.rows[h][x] != question.setting.mark}
    least, givers = min(defined.values(), default=0), defaultdict(list)
    for h, loss in defined.items():
        if loss == least or question.kind in PSI_KINDS or question.setting.size > 1:
            givers[question.rows[h][x]].append((h, loss - least))
    return givers


class Sweep:
    """Hypothesis h *arrives* at a decision at the time psi(h) + its loss, and lists its label.

    Breaking a tie costs nothing more, so take no two at once. Then the next to arrive is the head
    of the queue, or a hypothesis with loss 0 that has yet to start. In an order, all start first.
    ``left`` has a bit for each offer that is not listed, at a decision whose list is not full.
    """

    def __init__(self, question: Risk, contest: Contest) -> None:
        self.size, self.is_soft = question.setting.size, question.kind in PSI_KINDS
        self.reach = defaultdict[int, Counter[int]](Counter)
        self.costs: list[Labels] = []
        self.decision: list[tuple[range, Labels]] = []
        for offers in contest.elements():
            own = range(len(self.costs), len(self.costs) + len(offers))
            by_case = zip(*(costs for costs, _ in offers), strict=True)
            least = tuple(sum(sorted(each)[: self.size]) for each in by_case)
            for bit, (costs, givers) in zip(own, offers, strict=True):
                self.costs.append(costs)
                self.decision.append((own, least))
                for h, loss in givers:
                    self.reach[h][loss] |= 1 << bit
        self.last = {h: max(own) for h, own in self.reach.items()}
        self.anywhere = {h: sum(own.values()) for h, own in self.reach.items()}
        self.start = (1 << len(self.costs)) - 1, tuple(sorted(self.reach)), ()
        self.effect = lru_cache(1 << 18)(self.effect_of)

    def effect_of(self, hit: int, left: int) -> tuple[int, Labels]:
        """The offers that are gone once these are listed, and what the full lists then cost."""
        gone, paid = hit, Counter[int]()
        spend(20 * hit.bit_count(), briefly=True)
        while hit:
            bit = hit.bit_length() - 1
            hit, (own, least) = hit ^ 1 << bit, self.decision[bit]
            named = [each for each in own if each == bit or not left >> each & 1]
            if len(named) == self.size:
                gone |= (1 << own.stop) - (1 << own.start)
                for case, cheapest in enumerate(least):
                    paid[case] += sum(self.costs[each][case] for each in named) - cheapest
        return gone, tuple(paid.values())

    def arrival(self, left: int, h: int, loss: int) -> tuple[int, Labels]:
        """With one label, a decision that is left has all its offers, whatever else is left."""
        gone, paid = self.effect(left & self.reach[h][loss], left if self.size > 1 else -1)
        return left & ~gone, paid

    def moves(self, state: Any, loads: Labels, bound: int) -> list[tuple[Any, Labels]]:
        """Those after which every load is still below the bound."""
        left, waiting, queue = state
        steps = [(h, 0, queue) for h in waiting]
        if queue and (self.is_soft or not waiting):
            steps.append((*queue[0], queue[1:]))
        found = []
        for h, loss, rest in steps:
            after, more = self.arrival(left, h, loss)
            if max(paid := tuple(map(add, loads, more)) or loads) < bound:
                others = tuple([g for g in waiting if g != h and after & self.anywhere[g]])
                found.append(((after, others, self.useful((*rest, (h, loss + 1)), after)), paid))
            # Moving this one to the front of the rest of an order raises no cost.
            if paid == loads and self.size == 1 and not self.is_soft:
                return found[-1:]
        return found

    def useful(self, queue: Queue, left: int) -> Queue:
        """Without those who will find every decision taken, whoever else may start."""
        alive, coming = set(), [(h, loss) for h, loss in queue if loss <= self.last[h]]
        if self.size > 1:
            return tuple(coming)
        for h, loss in coming:
            if left & self.reach[h][loss]:
                alive.add(h)
                left = self.arrival(left, h, loss)[0]
            if left and loss < self.last[h]:
                coming.append((h, loss + 1))
        return tuple(entry for entry in queue if entry[0] in alive)


def always_reaches(sweeps: list[Sweep], loads: Labels, bound: Fraction) -> bool:
    """Whether some case pays the bound, whichever ranking each sweep follows. Loads only grow."""
    heap, seen = [(max(loads), 0, sweeps[0].start, loads)], set()
    least = math.ceil(bound)
    while heap and heap[0][0] < least:
        _, key, state, loads = heappop(heap)
        if (mark := (key, state, loads if len(loads) > 1 else None)) in seen:
            continue
        seen.add(mark)
        spend(2 + len(loads))
        if not state[0] and key + 1 == len(sweeps):
            return False
        if not state[0]:
            heappush(heap, (max(loads), key + 1, sweeps[key + 1].start, loads))
        for after, paid in sweeps[key].moves(state, loads, least):
            heappush(heap, (max(paid), key, after, paid))
    return True


def renamed(contest: Contest, images: list[int]) -> Contest:
    def offer(costs: Labels, givers: Any) -> Offer:
        return costs, tuple(sorted((images[h], loss) for h, loss in givers))

    return Counter({tuple(sorted(offer(*each) for each in own)): n for own, n in contest.items()})


@RISK_BELOW.add("every ranking", lambda q: q.tasks and q.kind in ORDER_KINDS + PSI_KINDS)
def every_ranking(question: Risk, parts: Any) -> Fraction:
    """A mean of a local kind is a sum over the test points, and alike points have one value."""
    require(question.above is None, "a chance of error does not split into decisions")
    totals, count = [sum(task.values()) for task in question.tasks], len(question.rows)
    unit = math.lcm(*totals) ** (question.m + 1) * sum(question.prior or [1])
    step, pairs = question.setting.step / unit, zip(question.tasks, totals, strict=True)
    credits = [question.least_loss(task) * unit // total for task, total in pairs]
    every: Iterable[tuple[Contest, Labels]] = contests_of(question, math.lcm(*totals))
    is_global = question.kind.endswith("global")
    if is_global or question.prior is None:
        contests, floors = zip(*every, strict=True)
        contests = (sum(contests, Counter()),) if is_global else contests
        loads = tuple(map(sum, zip(*floors, strict=True)))
        every = [(contests[0], loads)]
    size = 1 if is_global or question.prior is None else len(question.hypotheses.points)
    require(len(listed(parts, "parts")) == size, "the number of parts is wrong")
    if question.prior is None:
        sweeps = [Sweep(question, contest) for contest in contests]
        is_reached = always_reaches(
            sweeps, tuple(map(sub, loads, credits)), signed(parts[0]) / step
        )
        require(is_reached, "some ranking stays below the bound")
        return signed(parts[0])
    # For each part that is searched: its contest, and what every ranking pays beyond the least.
    searched: dict[int, tuple[Contest, Fraction]] = {}
    total = -mean(question.prior, credits)
    for x, ((contest, (floor,)), part) in enumerate(zip(every, parts, strict=True)):
        if isinstance(part, list) and len(part) == 2:
            require(index(part[0], "a point", size) in searched, "that part was not searched")
            require(len(ranks(part[1], "hypotheses", count)) == count, "a renaming is too short")
            other, regret = searched[part[0]]
            require(renamed(other, part[1]) == contest, "two parts are not alike")
        else:
            searched[x] = contest, (regret := signed(part) / step - floor)
            is_reached = always_reaches([Sweep(question, contest)], (0,), regret)
            require(is_reached, "some ranking stays below the bound")
        total += floor + regret
    return Fraction(total * step)
