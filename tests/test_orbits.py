import numpy as np
import pytest

from oigsat.support.orbits import orbit_numbers


def by_closure(count, permutations):
    numbers = {}
    for first in range(count):
        if first not in numbers:
            orbit, number = {first}, len(set(numbers.values()))
            while (larger := orbit | {p[i] for p in permutations for i in orbit}) != orbit:
                orbit = larger
            numbers |= dict.fromkeys(orbit, number)
    return [numbers[item] for item in range(count)]


@pytest.mark.parametrize("generators", range(4))
def test_orbits_are_the_closures_in_the_order_of_their_first_items(generators):
    rng = np.random.default_rng(generators)
    for count in range(1, 25):
        permutations = np.tile(np.arange(count), (generators, 1))
        for permutation in permutations:
            moved = rng.choice(count, count // 3, replace=False)
            permutation[moved] = rng.permutation(moved)
        expected = by_closure(count, permutations.tolist())
        assert orbit_numbers(count, permutations).tolist() == expected
