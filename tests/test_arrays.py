"""Array routines that have a quick way and a general one, on both sides of the choice."""

import numpy as np
import pytest

from oigsat.model.game import exact_product
from oigsat.problem.layout import as_keys
from oigsat.problem.rules import Picks
from oigsat.support.ragged import distinct, places_in


@pytest.mark.parametrize("count", [0, 50, 3000])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 900), (-40, 900), (500, 10**9)])
def test_distinct_and_places_agree_with_numpy(count, low, high):
    keys, wanted = np.random.default_rng(count).integers(low, high, (2, count), np.int32)
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    assert [each.tolist() for each in distinct(keys)] == [first.tolist(), numbers.tolist()]
    for increasing in (np.sort(keys), np.sort(keys[:9])):
        assert places_in(increasing, wanted).tolist() == increasing.searchsorted(wanted).tolist()


@pytest.mark.parametrize("factor", [0, 5, 2**30, 2**31, -(2**62), 2**200])
def test_a_product_is_exact_on_both_sides_of_64_bits(factor):
    targets, sources = np.array([0, 0, 0, 2]), np.array([0, 1, 1, 0])
    entries = np.array([2**31 - 1, 2**31 - 1, 2**31 - 1, -(2**31)], np.int32)
    sums = exact_product(3, targets, sources, entries, np.array([factor, factor], object))
    assert sums.tolist() == [3 * (2**31 - 1) * factor, 0, -(2**31) * factor]
    assert {type(each) for each in sums} == {int}


@pytest.mark.parametrize(("own", "asked"), [(3, 3), (3, 2), (0, 0)])
def test_picks_in_arrays_are_those_of_the_table(own, asked):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.unique(rng.integers(3, size=(12, own)), axis=0))
    picks, wanted = Picks(rows, rng.integers(9, size=len(rows))), rng.integers(3, size=(30, asked))
    lists = [picks.get(key, []) for key in as_keys(wanted)]
    counts, members = picks.under(wanted)
    assert counts.tolist() == list(map(len, lists))
    assert members.tolist() == [member for each in lists for member in each]
