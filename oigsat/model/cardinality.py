"""CNF for "at most k of n literals" and for weighted sums, as templates to stamp onto groups.

The encodings are written out here, not taken from a library, because a stored proof is about one
exact formula. So the clauses and their order never change: a better encoding gets a new name.

``seqcounter`` is Sinz's sequential counter (CP 2005); ``totalizer`` Bailleux and Boufkhad's (CP
2003); ``mtotalizer`` the modulo totalizer of Ogawa et al. (ICTAI 2013) and ``kmtotalizer`` its
variant in MSCG (Morgado et al., JSAT 2015); ``sortnetwrk`` Batcher's sorting network (AFIPS 1968);
``cardnetwrk`` the cardinality network of Asín et al. (SAT 2009).
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations, product
from math import isqrt

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# Up to here, forbidding each pair takes no more clauses than a counter.
_PAIRWISE_SIZE = 5
_CACHED_SIZE = 64


@dataclass(frozen=True)
class Template:
    """Clauses over the group's literals ``1 … n`` and then ``fresh`` variables of their own.

    Each table holds the clauses of one length, a row each.
    """

    fresh: int
    tables: tuple[Ints, ...]


class _Draft:
    """A template under construction."""

    def __init__(self, size: int, deadline: Deadline) -> None:
        self.size = self.top = size
        self.deadline = deadline
        self.by_length: dict[int, array[int]] = defaultdict(partial(array, "i"))
        self.literal_count = 0

    def fresh(self, count: int) -> range:
        self.deadline.check()
        require_within("max_formula_size", self.literal_count, "the formula")
        self.top += count
        return range(self.top - count + 1, self.top + 1)

    def implies(self, premises: Sequence[int], conclusions: Sequence[int] = ()) -> None:
        """All of the premises imply one of the conclusions."""
        clause = [*(-premise for premise in premises), *conclusions]
        self.by_length[len(clause)].extend(clause)
        self.literal_count += len(clause)

    def finish(self) -> Template:
        by_length = sorted(self.by_length.items())
        tables = tuple(np.array(flat, np.int32).reshape(-1, length) for length, flat in by_length)
        return Template(self.top - self.size, tables)


def _digit(unary: Sequence[int], count: int) -> Sequence[int]:
    """The literal for "at least ``count``" in a list; no literal at 0 or past the end."""
    return unary[count - 1 : count] if count else ()


def _sums(left: Sequence[int], right: Sequence[int], most: int) -> list[tuple[int, list[int]]]:
    """Each way for two unary numbers to reach a sum of up to ``most``, with that sum."""
    return [
        (i + j, [*_digit(left, i), *_digit(right, j)])
        for i, j in product(range(len(left) + 1), range(len(right) + 1))
        if i + j <= most
    ]


def _sequential_counter(draft: _Draft, inputs: range, bound: int) -> None:
    """Cell ``i`` of row ``j`` says that more than ``j`` of the first ``i + j + 1`` are true."""
    slack = len(inputs) - bound
    require_within("max_formula_size", 3 * bound * slack, "the formula")
    previous: Sequence[int] = ()
    for j in range(bound + 1):
        row = draft.fresh(slack if j < bound else 0)
        for i in range(slack):
            draft.implies([inputs[i + j], *previous[i : i + 1]], row[i : i + 1])
            if i + 1 < len(row):
                draft.implies([row[i]], [row[i + 1]])
        previous = row


def _totalizer(draft: _Draft, inputs: range, bound: int) -> None:
    """A tree of unary sums, none of which has a digit for more than ``bound``."""
    require_within("max_formula_size", bound * len(inputs) // 2, "the formula")

    def total(part: range) -> Sequence[int]:
        if len(part) == 1:
            return part
        left, right = total(part[: len(part) // 2]), total(part[len(part) // 2 :])
        is_root = part == inputs
        digits = draft.fresh(0 if is_root else min(len(part), bound))
        for count, premises in _sums(left, right, bound + 1):
            if count > (bound if is_root else 0):
                draft.implies(premises, _digit(digits, count))
        return digits

    total(inputs)


def _modulo_totalizer(draft: _Draft, inputs: range, bound: int, *, by_bound: bool) -> None:
    """A tree of sums, each as a unary quotient and a unary remainder."""
    modulus = max(2, isqrt(bound if by_bound else len(inputs)))

    def total(part: range) -> tuple[Sequence[int], Sequence[int]]:
        if len(part) == 1:
            return (), part
        left_high, left_low = total(part[: len(part) // 2])
        right_high, right_low = total(part[len(part) // 2 :])
        reach = len(left_low) + len(right_low)
        high = draft.fresh(min(len(part), bound) // modulus)
        low = draft.fresh(min(reach, modulus - 1))
        carry = draft.fresh(int(reach >= modulus))
        for count, premises in _sums(left_low, right_low, reach):
            if 0 < count < modulus:
                draft.implies(premises, [low[count - 1], *carry])
            if count >= modulus:
                draft.implies(premises, carry)
            if count > modulus:
                draft.implies(premises, [low[count - modulus - 1]])
        for count, premises in _sums(left_high, right_high, len(part)):
            if count:
                draft.implies(premises, _digit(high, count))
            if carry:
                draft.implies([*carry, *premises], _digit(high, count + 1))
        return high, low

    high, low = total(inputs)
    for digit in low[bound % modulus :]:
        draft.implies([*_digit(high, bound // modulus), digit])


def _network(draft: _Draft, inputs: range, bound: int, *, truncate: bool) -> None:
    """Odd-even merge sort, with only the gates that feed the output "more than ``bound``"."""
    # Wire ``len(inputs) + 1 + i`` is gate ``i``: the larger of two wires at even i, else smaller.
    gates: list[tuple[int, int]] = []

    def compare(one: int, other: int) -> list[int]:
        gates.extend([(one, other)] * 2)
        return [len(inputs) + len(gates) - 1, len(inputs) + len(gates)]

    def merge(left: list[int], right: list[int]) -> list[int]:
        if not left or not right:
            return left or right
        if len(left) == len(right) == 1:
            return compare(left[0], right[0])
        draft.deadline.check()
        (first, *evens), odds = merge(left[::2], right[::2]), merge(left[1::2], right[1::2])
        middle = [wire for pair in zip(odds, evens, strict=False) for wire in compare(*pair)]
        return [first, *middle, *odds[len(evens) :], *evens[len(odds) :]]

    def sort(part: range) -> list[int]:
        if len(part) == 1:
            return [part[0]]
        require_within("max_formula_size", len(gates), "the formula")
        merged = merge(sort(part[: len(part) // 2]), sort(part[len(part) // 2 :]))
        return merged[: bound + 1] if truncate else merged

    variable_of = {wire: wire for wire in inputs}

    def variable(wire: int) -> int:
        if wire not in variable_of:
            gate = wire - len(inputs) - 1
            one, other = map(variable, gates[gate])
            (variable_of[wire],) = output = draft.fresh(1)
            for premises in [[one, other]] if gate % 2 else [[one], [other]]:
                draft.implies(premises, output)
        return variable_of[wire]

    draft.implies([variable(sort(inputs)[bound])])


_ENCODERS: dict[str, Callable[[_Draft, range, int], None]] = {
    "seqcounter": _sequential_counter,
    "totalizer": _totalizer,
    "mtotalizer": partial(_modulo_totalizer, by_bound=False),
    "kmtotalizer": partial(_modulo_totalizer, by_bound=True),
    "sortnetwrk": partial(_network, truncate=False),
    "cardnetwrk": partial(_network, truncate=True),
}


def at_least_one(size: int) -> Template:
    return Template(0, (np.arange(1, size + 1, dtype=np.int32)[None],))


def at_most(size: int, bound: int, encoding: str, deadline: Deadline) -> Template:
    """Clauses that can be satisfied exactly when at most ``bound`` of the literals are true.

    >>> at_most(3, 1, "seqcounter", Deadline()).tables[0].tolist()
    [[-1, -2], [-1, -3], [-2, -3]]
    """
    if size <= _CACHED_SIZE:
        return _cached_at_most(size, bound, encoding)
    return _at_most(size, bound, encoding, deadline)


def weighs_at_most(choices: Sequence[Sequence[int]], bound: int, deadline: Deadline) -> Template:
    """Clauses that can be satisfied exactly when the true literals weigh at most ``bound``.

    ``choices`` holds the literals' weights, in runs of which at most one literal is true. This is
    a decision diagram: a fresh variable says that the choices still to come fit in some budget.

    >>> [table.tolist() for table in weighs_at_most([[2], [1, 3]], 3, Deadline()).tables]
    [[[-1, 4], [-4, -3]]]
    """
    if bound < 0:
        return at_least_one(0)
    draft = _Draft(sum(map(len, choices)), deadline)
    first, rest = 1, sum(map(max, choices))
    # The first budget always holds, so it needs no variable.
    budgets: dict[int, Sequence[int]] = {bound: ()}
    for weights in choices:
        rest -= max(weights)
        # Making none of these literals true weighs nothing.
        ways = [(0, []), *((weight, [first + i]) for i, weight in enumerate(weights))]
        following: dict[int, Sequence[int]] = {}
        for (budget, holds), (weight, literal) in product(budgets.items(), ways):
            left = budget - weight
            if left < rest:
                if left >= 0 and left not in following:
                    following[left] = draft.fresh(1)
                draft.implies([*holds, *literal], following.get(left, ()))
        budgets, first = following, first + len(weights)
    return draft.finish()


@lru_cache(maxsize=4096)
def _cached_at_most(size: int, bound: int, encoding: str) -> Template:
    return _at_most(size, bound, encoding, Deadline())


def _at_most(size: int, bound: int, encoding: str, deadline: Deadline) -> Template:
    if bound < 0:
        return at_least_one(0)
    draft, inputs = _Draft(size, deadline), range(1, size + 1)
    few = bound == 0 or bound >= size - 1 or (bound == 1 and size <= _PAIRWISE_SIZE)
    if few or encoding == "direct":
        for too_many in combinations(inputs, bound + 1):
            draft.implies(too_many)
    else:
        _ENCODERS[encoding](draft, inputs, bound)
    return draft.finish()
