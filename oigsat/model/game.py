"""A randomized learner against a prior on the truth: a zero-sum game, valued exactly.

The learner makes many independent *choices*, each a distribution on its own options. The truth is
a row, and pays the cost of the options drawn, less its credit.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import gcd

import numpy as np

from oigsat.support.arrays import Ints, Wholes
from oigsat.support.limits import require_within

_HEDGE_RATE, _HEDGE_ROUNDS = 0.5, 60


def require_solvable(terms: int) -> None:
    """A term of the LP takes about 200 bytes, as much as ten literals of a formula do."""
    require_within("max_formula_size", 10 * terms, "the LP, at ten literals a term,")


def _size(numbers: Ints | Wholes) -> int:
    return max(int(numbers.max(initial=1)), -int(numbers.min(initial=0)))


def exact_product(count: int, targets: Ints, sources: Ints, entries: Ints, by: Wholes) -> Wholes:
    """A sparse matrix of ``count`` rows, with ``entries`` at (target, source), times a vector."""
    # No sum can be larger. Machine integers are many times as quick.
    whole = np.int64 if max(len(entries), 1) * _size(entries) * _size(by) < 2**63 else object
    used = (by != 0)[sources]
    sums = np.zeros(count, whole)
    np.add.at(sums, targets[used], entries[used].astype(whole) * by.astype(whole)[sources[used]])
    return sums.astype(object)


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Option ``option[i]`` costs row ``row[i]`` the amount ``cost[i]``; no pair is listed twice.

    The options of choice ``c`` are ``choice_start[c] : choice_start[c + 1]``.
    """

    choice_start: Ints
    row: Ints
    option: Ints
    cost: Ints
    credit: Ints

    @property
    def option_count(self) -> int:
        return int(self.choice_start[-1])

    def choice_bits(self) -> Ints:
        """The length in bits of each choice's largest cost."""
        largest = np.zeros(self.option_count, self.cost.dtype)
        np.maximum.at(largest, self.option, np.abs(self.cost))
        by_choice = np.maximum.reduceat(largest, self.choice_start[:-1]).tolist()
        return np.array([each.bit_length() for each in by_choice])

    def worst_row(self, shares: Wholes, unit: int) -> Fraction:
        """The most that a row expects to pay, if option ``i`` has the chance ``shares[i]/unit``."""
        paid = exact_product(len(self.credit), self.row, self.option, self.cost, shares)
        return Fraction((paid - self.credit.astype(object) * unit).max(initial=0), unit)

    def prices(self, weights: Wholes) -> Wholes:
        """What each option costs in all, if the rows have these weights."""
        return exact_product(self.option_count, self.option, self.row, self.cost, weights)

    def cheapest(self, prices: Wholes) -> Ints:
        """At each choice, the first option of least price."""
        firsts = self.choice_start[:-1]
        least = np.minimum.reduceat(prices, firsts).repeat(np.diff(self.choice_start))
        ties = np.flatnonzero(prices == least)
        return ties[ties.searchsorted(firsts)]

    def best_reply(self, weights: Wholes) -> Fraction:
        """The least that any learner pays on average, if rows are drawn with these weights."""
        paid = np.minimum.reduceat(self.prices(weights), self.choice_start[:-1]).sum()
        return Fraction(paid - (weights * self.credit.astype(object)).sum(), weights.sum())

    def hedged(self, most: float, mixes: bool) -> tuple[Ints, int]:
        """Shares and their unit, for a learner that may keep every row's cost within ``most``.

        It replies to priors that favour the rows which have paid the most so far (Freund and
        Schapire, 1999). If it ``mixes`` it is the mean of the replies, and otherwise the last.
        Every choice must have as many options.
        """
        choices, rows = len(self.choice_start) - 1, len(self.credit)
        total, paid = np.zeros(self.option_count, np.int64), np.zeros(rows)
        rate, unit = _HEDGE_RATE / max(int(self.cost.max(initial=0)), 1), 0
        while choices and unit < _HEDGE_ROUNDS:
            prior = np.exp(rate * (paid - paid.max()))
            prices = np.bincount(self.option, prior[self.row] * self.cost, len(total))
            reply = np.zeros_like(total)
            reply[self.choice_start[:-1] + prices.reshape(choices, -1).argmin(axis=1)] = 1
            excess = np.bincount(self.row, reply[self.option] * self.cost, rows) - self.credit
            if excess.max() <= most:
                return reply, 1
            total, paid, unit = total + reply, paid + excess, unit + 1
            if (mixes and paid.max() <= most * unit) or prior @ (excess - most) > 0:
                break
        return (total, unit) if mixes and choices else (reply if choices else total, 1)

    def distributions(self, shares: Wholes, unit: int) -> tuple[Wholes, int]:
        """Nearly right shares made right, in lowest terms: each choice's add up to the unit."""
        shares = np.maximum(shares, 0)
        firsts, sizes = self.choice_start[:-1], np.diff(self.choice_start)
        shares[firsts[np.add.reduceat(shares, firsts) == 0]] = 1
        totals = np.add.reduceat(shares, firsts)
        if (totals != unit).any():
            shares = shares * unit // np.repeat(totals, sizes)
            shares[firsts] += unit - np.add.reduceat(shares, firsts)
        common = gcd(unit, *shares)
        return shares // common, unit // common
