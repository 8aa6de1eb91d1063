"""The best order or ψ, by a best-first search. For one order it is a dynamic program on subsets.

Hypothesis h *arrives* at a decision at the time ψ(h) + its training loss there, and the first
arrivals make the prediction. The search sweeps the time forward. The next to arrive is a hypothesis
that *starts* now, where it has no loss, or the one at the head of the queue of those that have
started. In an order, all start before the queue moves. Regrets only grow, so the least regret among
the open states bounds every ranking from below.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from operator import add, sub
from typing import Any, NamedTuple

from oigsat.questions.risk.contests import Contest, Loads, Ranking
from oigsat.support.deadline import Deadline

# A hypothesis, with the loss at which it arrives.
Arrival = tuple[int, int]


class State(NamedTuple):
    # A bit for each offer that is not listed, at a decision whose list is not full.
    left: int
    unstarted: tuple[int, ...]
    queue: tuple[Arrival, ...]


class Sweep:
    """The moves in one contest."""

    def __init__(self, contest: Contest) -> None:
        self.contest, self._decision_of = contest, list[tuple[int, int]]()
        self._reach = defaultdict[int, Counter[int]](Counter)
        for number, decision in enumerate(contest.decisions):
            first = len(self._decision_of)
            for h, lag, offer in zip(decision.members, decision.lag, decision.offer, strict=True):
                self._reach[h][lag] |= 1 << first + offer
            self._decision_of += [(number, first)] * len(decision.costs)
        self._last = {h: max(own) for h, own in self._reach.items()}
        self._anywhere = {h: sum(own.values()) for h, own in self._reach.items()}
        self._effects: dict[int, tuple[int, Loads]] = {}
        self.start = State((1 << len(self._decision_of)) - 1, tuple(sorted(self._reach)), ())

    def _effect(self, hit: int, left: int) -> tuple[int, Loads]:
        """The offers that are gone once these are listed, and the regrets of the full lists."""
        if (known := self._effects.get(hit)) is not None:
            return known
        gone, rest, regrets = hit, hit, (0,) * len(self.contest.floor)
        while rest:
            number, first = self._decision_of[rest.bit_length() - 1]
            decision = self.contest.decisions[number]
            whole = (1 << len(decision.costs)) - 1 << first
            rest, listed = rest & ~whole, (whole & ~left | whole & hit) >> first
            if listed.bit_count() == self.contest.list_size:
                gone, regrets = gone | whole, tuple(map(sub, regrets, decision.least))
                for offer, costs in enumerate(decision.costs):
                    if listed >> offer & 1:
                        regrets = tuple(map(add, regrets, costs))
        if self.contest.list_size == 1 and len(self._effects) < 200_000:
            self._effects[hit] = gone, regrets
        return gone, regrets

    def moves(self, state: State) -> list[tuple[Arrival, int, Loads]]:
        """Each with the offers that it leaves, and its regrets."""
        arrivals = [(h, 0) for h in state.unstarted]
        if state.queue and (self.contest.is_soft or not arrivals):
            arrivals.append(state.queue[0])
        found, is_one_order = [], self.contest.list_size == 1 and not self.contest.is_soft
        for h, lag in arrivals:
            gone, regrets = self._effect(state.left & self._reach[h][lag], state.left)
            found.append(((h, lag), state.left & ~gone, regrets))
            # Moving such a hypothesis to the front of the rest of an order raises no cost.
            if is_one_order and not any(regrets):
                return found[-1:]
        return found

    def after(self, state: State, arrival: Arrival, left: int) -> State:
        h, lag = arrival
        unstarted = tuple([g for g in state.unstarted if g != h and left & self._anywhere[g]])
        queue = (*(state.queue[1:] if lag else state.queue), (h, lag + 1))
        return State(left, unstarted, self._useful(queue, left))

    def _useful(self, queue: tuple[Arrival, ...], left: int) -> tuple[Arrival, ...]:
        """Without those who will find every decision taken, whoever else may start."""
        alive, coming = set(), [(h, lag) for h, lag in queue if lag <= self._last[h]]
        if self.contest.list_size > 1:
            return tuple(coming)
        for h, lag in coming:
            if hit := left & self._reach[h][lag]:
                alive.add(h)
                left &= ~self._effect(hit, left)[0]
            if left and lag < self._last[h]:
                coming.append((h, lag + 1))
        return tuple([entry for entry in queue if entry[0] in alive])

    def ranking(self, arrivals: list[Arrival]) -> Ranking:
        """One in which they come in this order."""
        psi: dict[int, Fraction] = {}
        now, state = Fraction(0), self.start
        for h, lag in arrivals:
            if not lag:
                later = psi[state.queue[0][0]] + state.queue[0][1] if state.queue else now + 1
                psi[h] = (now + (later if self.contest.is_soft else 1)) / 2
            now = psi[h] + lag
            gone = self._effect(state.left & self._reach[h][lag], state.left)[0]
            state = self.after(state, (h, lag), state.left & ~gone)
        last = now + 1 if self.contest.is_soft else (max(psi.values(), default=now) + 1) / 2
        return [psi.get(h, last) for h in range(self.contest.hypotheses)]

    def greedy(self, loads: Loads, deadline: Deadline) -> Ranking:
        state, arrivals = self.start, []
        while state.left:
            deadline.check()
            moves = self.moves(state)
            ranks = [(max(map(add, loads, regrets)), sum(regrets)) for _, _, regrets in moves]
            arrival, left, regrets = moves[ranks.index(min(ranks))]
            state, loads = self.after(state, arrival, left), tuple(map(add, loads, regrets))
            arrivals.append(arrival)
        return self.ranking(arrivals)


class Search:
    """For contests that share their cases. No ranking keeps every load below ``lower``."""

    def __init__(self, contests: list[Contest], base: Loads, deadline: Deadline) -> None:
        self.contests, self._sweeps = contests, list(map(Sweep, contests))
        self._base = self._loads = tuple(
            map(sum, zip(base, *(c.floor for c in contests), strict=True))
        )
        self.rankings: list[Ranking] = []
        for sweep in self._sweeps:
            self.rankings.append(sweep.greedy(self._loads, deadline))
            self._loads = tuple(map(add, self._loads, sweep.contest.regrets(self.rankings[-1])))
        self._order, self._seen = count(), set[Any]()
        # The least worst load comes first, and then the latest. The rest is for ``_opened``.
        self._heap: list[Any] = [(max(self._base), 0, 0, 0, self._base, None, None)]

    @property
    def upper(self) -> int:
        return max(self._loads)

    @property
    def lower(self) -> int:
        return min(self._heap[0][0], self.upper) if self._heap else self.upper

    @property
    def size(self) -> int:
        """About how many numbers it holds."""
        return (len(self._heap) + len(self._seen)) * (30 + 4 * len(self._base))

    def improve(self, rounds: int, rng: Any, deadline: Deadline) -> None:
        for i, contest in enumerate(self.contests):
            others = tuple(map(sub, self._loads, contest.regrets(self.rankings[i])))
            ranking = contest.improved(self.rankings[i], others, rounds, rng, deadline)
            if max(loads := tuple(map(add, others, contest.regrets(ranking)))) <= self.upper:
                self.rankings[i], self._loads = ranking, loads

    def go_on(self, steps: int, deadline: Deadline) -> None:
        """Open that many more states."""
        for _ in range(steps):
            if self.lower == self.upper:
                self._heap, self._seen = [], set()
                return
            deadline.check()
            entry = self._heap[0]
            opened = list(self._opened(*entry[3:]))
            heappop(self._heap)
            for each in opened:
                heappush(self._heap, each)

    def _opened(self, place: int, loads: Loads, move: Any, path: Any) -> Iterator[Any]:
        """A state is made only when its turn comes. A ``path`` is the last arrival and the rest."""
        sweep = self._sweeps[place]
        state = sweep.start if move is None else sweep.after(*move)
        # With one case, a state comes first with its least load.
        if (mark := (place, state, loads if len(loads) > 1 else None)) in self._seen:
            return
        self._seen.add(mark)
        if not state.left and place + 1 == len(self._sweeps):
            self._adopt(path, loads)
        elif not state.left:
            yield max(loads), -place - 1, -next(self._order), place + 1, loads, None, path
        upper = self.upper
        for arrival, left, regrets in sweep.moves(state):
            if (worst := max(paid := tuple(map(add, loads, regrets)))) < upper:
                then = (state, arrival, left), (place, arrival, path)
                yield worst, -place, -next(self._order), place, paid, *then

    def _adopt(self, path: Any, loads: Loads) -> None:
        arrivals: list[list[Arrival]] = [[] for _ in self._sweeps]
        while path:
            place, arrival, path = path
            arrivals[place].append(arrival)
        pairs = zip(self._sweeps, arrivals, strict=True)
        self.rankings, self._loads = [sweep.ranking(own[::-1]) for sweep, own in pairs], loads
