"""Turns among fewer learners, where one may be far easier to find. Finding none shows nothing.

Each generator yields its work in steps of the walk, and offers the search what it finds.
"""

import random
from collections import Counter
from collections.abc import Generator, Iterator
from functools import reduce
from itertools import islice

import numpy as np

from oigsat.problem.group import Group, Symmetry, symmetries_of
from oigsat.problem.kinds.restricted import Restricted
from oigsat.problem.rules import Rule
from oigsat.questions.synthesis.search import Search
from oigsat.questions.synthesis.solving import by_cases
from oigsat.questions.synthesis.walk import Walk
from oigsat.support.run import Run

# Random symmetries that stand for all, and how many of them a product has.
_GENERATORS, _FACTORS = 6, 12
_MOST_POWERS = 200
# A walk under a new group takes this many steps for each of its hits, and later more.
_STEPS_PER_HIT, _TRIES_PER_GROWTH = 10_000, 200
# What it costs to make a walk: at least, and for each hit of the walk without the group.
_STEPS_TO_BEGIN, _STEPS_TO_LIST = 1_000_000, 50
_LONGEST_TURN = 20_000_000
_FEW_VALUES = (2, 3, 4)


def _random_power(symmetry: Symmetry, rng: random.Random) -> Symmetry:
    """One that generates a random subgroup of its own, but not the trivial one."""
    powers, identity = [symmetry], np.arange(len(symmetry.rows))
    while len(powers) < _MOST_POWERS and not np.array_equal(powers[-1].rows, identity):
        powers.append(powers[-1].then(symmetry))
    divisors = [each for each in range(1, len(powers)) if len(powers) % each == 0]
    return powers[rng.choice(divisors or [1]) - 1]


def _subgroups(generators: list[Symmetry]) -> Iterator[Group]:
    """A large group often has no good learner, and a small one saves little. So all are tried."""
    rng = random.Random(0)
    while True:
        products = (
            reduce(Symmetry.then, rng.choices(generators, k=_FACTORS + rng.randrange(2)))
            for _ in range(rng.choice((1, 2, 2, 3)))
        )
        yield Group(tuple(_random_power(each, rng) for each in products))


def under_groups(search: Search, alpha: int) -> Generator[int, None, None]:
    """Warm walks among the tables that random groups of the class's symmetries preserve."""
    scoring, deadline, whole = search.cases.scoring, search.deadline, search.walks
    generators = list(islice(symmetries_of(scoring, deadline), _GENERATORS))
    if not (generators and whole):
        return
    # Each of the kind's walks gets the same work, which includes that of its next start.
    starts = [_STEPS_TO_BEGIN + _STEPS_TO_LIST * walk.size for walk in whole]
    spent, tried = starts.copy(), Counter[tuple[int, int]]()
    for trial, group in enumerate(_subgroups(generators)):
        deadline.check()
        kind, which = Restricted(search.kind, group), spent.index(min(spent))
        walk = Walk(kind.choices(whole[which].choices.cases.binding(alpha), deadline))
        yield starts[which]
        # A walk repeats itself, so a group that comes again gets twice as long.
        tried[seen := (which, hash(group.entries(kind.layout, scoring).tobytes()))] += 1
        left = _STEPS_PER_HIT * walk.size * (1 + trial // _TRIES_PER_GROWTH) << tried[seen] - 1
        spent[which] += starts[which] + left
        while left > 0:
            if walk.reach(alpha, min(left, _LONGEST_TURN), deadline, only_warm=True):
                search.offer("symmetric search", rule=kind.rule_of(walk.choices, walk.values))
                return
            yield min(left, _LONGEST_TURN)
            left -= _LONGEST_TURN


def with_few_values(search: Search, alpha: int, run: Run) -> Generator[int, None, None]:
    """The solver, on tables with ever more values."""
    for most in _FEW_VALUES:
        # For building the formula and checking a refutation, which the solver does not count.
        yield _LONGEST_TURN
        kind = Restricted(search.kind, Group(), most)
        outcome = yield from by_cases(kind, search, alpha, run)
        if isinstance(outcome, Rule):
            search.offer("few levels", rule=outcome)
            return
