"""A game with few rows and very many choices, by Dantzig and Wolfe's decomposition.

The choices are put into blocks. A *plan* takes one option at each choice of a block, so the game
on all plans has the same value, and only the best replies to some priors are ever needed. Floats
find those plans, and the small game on them is then solved and priced exactly.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy import sparse

from oigsat.model.game import Game
from oigsat.solvers.games import Strategies, solve_game
from oigsat.solvers.highs import LinearProgram, dense_rows
from oigsat.support.arrays import Floats, Ints, Wholes, offsets
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.ragged import ranges

# With fewer options for each row, one LP on all of them is quicker.
_OPTIONS_PER_ROW = 120
_BLOCKS = 40
# A new prior is taken this much of the way from the LP's to the best so far (Wentges, 1997).
_SMOOTHING = 0.6
# Of the largest cost of a plan: what counts as no gain, and as nearly tight.
_NEGLIGIBLE, _NEARLY = 1e-10, 1e-6
_MOST_EXACT_ROUNDS = 30
# Choices whose costs are of one length to this many bits keep their order, and so their neighbours.
_BITS_ALIKE = 16


def solve_long_game(game: Game, deadline: Deadline) -> Strategies:
    """As ``solve_game``, for costs of any length."""
    if game.option_count <= _OPTIONS_PER_ROW * len(game.credit):
        return solve_game(replace(game, cost=game.cost.astype(object)), deadline)
    # A block holds choices of about one size, so that floats can tell its plans apart.
    order, sizes = (
        (game.choice_bits() // _BITS_ALIKE).argsort(kind="stable"),
        np.diff(game.choice_start),
    )
    place = ranges(game.choice_start[order], sizes[order]).argsort()
    game = replace(game, choice_start=offsets(sizes[order]), option=place[game.option])
    plans = _Plans(game)
    with suppress(OutOfTime):
        plans.gather(deadline.share(3 / 4))
    best, lower = None, None
    for _ in range(_MOST_EXACT_ROUNDS):
        small = plans.small_game()
        found = solve_game(small, deadline)
        shares, prices = plans.shares(found.shares), game.prices(found.weights)
        reply = game.cheapest(prices)
        value = Fraction(prices[reply].sum() - found.weights @ game.credit, found.weights.sum())
        if best is None or lower is None or value > lower:
            best, lower = found.weights, value
        is_optimal = lower == small.worst_row(found.shares, found.unit)
        if is_optimal or deadline.expired or not plans.add(reply, np.arange(plans.block_count)):
            break
    assert best is not None
    return Strategies(shares[place], found.unit, best)


class _Plans:
    def __init__(self, game: Game) -> None:
        self._game, rows, choices = game, len(game.credit), len(game.choice_start) - 1
        self.block_count = min(_BLOCKS, choices)
        self._cuts = np.arange(self.block_count + 1) * choices // self.block_count
        order = game.option.argsort(kind="stable")
        self._row, self._option, self._cost = game.row[order], game.option[order], game.cost[order]
        self._first_term = self._option.searchsorted(game.choice_start[self._cuts])
        # Each plan's block and options, by a key that tells plans apart.
        self._plans: dict[bytes, tuple[int, Ints]] = {}
        largest = max(int(np.abs(game.cost).max()), 1)
        terms = np.asarray(game.cost / largest, np.float64), (game.option, game.row)
        matrix = sparse.csr_array(terms, (game.option_count, rows))
        # No plan's cost is further from 0 than its block's reach.
        widest = np.maximum.reduceat(abs(matrix).max(axis=1).toarray(), game.choice_start[:-1])
        self._reach: Floats = np.add.reduceat(widest, self._cuts[:-1])
        self._matrix, self._credit = matrix, np.asarray(game.credit / largest, np.float64)
        self.add(game.choice_start[:-1], np.arange(self.block_count))

    def add(self, options: Ints, blocks: Ints) -> list[int]:
        """Take the plans that these options make in these blocks. Returns those that are new."""
        new = []
        for block in blocks.tolist():
            own = options[self._cuts[block] : self._cuts[block + 1]]
            if own.tobytes() not in self._plans:
                self._plans[own.tobytes()] = block, own
                new.append(block)
        return new

    def _costs(self, options: Ints) -> Floats:
        """By block and row."""
        taken = sparse.csr_array(
            (np.ones(len(options)), options, self._cuts), (self.block_count, self._matrix.shape[0])
        )
        return np.asarray((taken @ self._matrix).toarray())

    def gather(self, deadline: Deadline) -> None:
        """Find the prior of greatest value, and keep the plans that nearly tie against it.

        The LP's columns are the prior, and how far each block's least cost is below its reach.
        """
        rows, blocks, game = len(self._credit), self.block_count, self._game
        every, alpha = np.arange(blocks), rows + blocks
        program = LinearProgram(np.full(alpha, np.inf), deadline)
        program.add([dense_rows(np.ones((1, rows)), "=", np.array([float(rows)]))])
        slack = np.concatenate((self._credit - self._credit.min(), np.ones(blocks), [-1]))
        program.add([dense_rows(slack[None], "<=", np.zeros(1))])
        prior = centre = np.ones(rows)
        best, least = -np.inf, np.full(blocks, np.inf)
        new, costs = every, self._costs(game.choice_start[:-1])
        cuts: list[Floats] = []
        while len(new):
            table = np.zeros((len(new), alpha))
            table[:, :rows], table[np.arange(len(new)), rows + new] = costs[new], 1
            program.add([dense_rows(table, ">=", rows * self._reach[new])])
            cuts += list(table)
            solution = program.solve(by_simplex=True)[0]
            prior, least = solution[:rows], rows * self._reach - solution[rows:alpha]
            for smoothing in (_SMOOTHING, 0):
                asked = smoothing * centre + (1 - smoothing) * prior
                reply = game.cheapest(np.asarray(self._matrix @ asked))
                costs = self._costs(reply)
                if (value := (costs.sum(axis=0) - self._credit) @ asked) > best:
                    best, centre = value, asked
                gains = costs @ prior < least - _NEGLIGIBLE * rows * self._reach
                if len(new := np.array(self.add(reply, every[gains]), np.int64)):
                    break
        block = np.array([block for block, _ in self._plans.values()])
        excess = np.array(cuts)[:, :rows] @ prior
        excess -= np.array([excess[block == each].min() for each in every])[block]
        is_near = excess <= _NEARLY * rows * self._reach[block]
        self._plans = dict(
            each for each, near in zip(self._plans.items(), is_near, strict=True) if near
        )

    def _in_order(self) -> list[tuple[int, Ints]]:
        return sorted(self._plans.values(), key=lambda plan: plan[0])

    def small_game(self) -> Game:
        plans, is_taken = self._in_order(), np.zeros(self._game.option_count, np.bool_)
        costs = np.zeros((len(plans), len(self._credit)), self._cost.dtype)
        terms = [slice(*ends) for ends in pairwise(self._first_term.tolist())]
        for own, (block, options) in zip(costs, plans, strict=True):
            is_taken[options] = True
            used = terms[block].start + np.flatnonzero(is_taken[self._option[terms[block]]])
            np.add.at(own, self._row[used], self._cost[used])
            is_taken[options] = False
        # What a block's first plan costs is paid in any case, which leaves few and small terms.
        start = offsets(np.bincount([block for block, _ in plans]))
        paid = costs[start[:-1]].astype(object)
        more = costs.astype(object) - paid.repeat(np.diff(start), axis=0)
        plan, row = more.nonzero()
        return Game(start, row, plan, more[plan, row], self._game.credit - paid.sum(axis=0))

    def shares(self, by_plan: Wholes) -> Wholes:
        shares = np.zeros(self._game.option_count, object)
        for share, (_, options) in zip(by_plan, self._in_order(), strict=True):
            if share:
                shares[options] += share
        return shares
