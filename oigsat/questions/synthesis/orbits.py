"""Symmetries of a class, as they act on the slots of its cases."""

from collections.abc import Iterator

import numpy as np

from oigsat.classes.symmetry import random_symmetries, renamed_columns
from oigsat.problem.cases import Cases
from oigsat.support.arrays import Ints, lexicographic_keys
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.orbits import orbit_numbers
from oigsat.support.ragged import distinct

# Random elements in a row that may join no orbits, before the group counts as found.
_FRUITLESS = 2
# For the search, in passes over the table.
_PASSES = 3000


def _slot_maps(cases: Cases, deadline: Deadline) -> Iterator[Ints]:
    """Where symmetries take each slot. One that does not keep the slots is passed over."""
    columns, n = cases.hypotheses.columns, cases.n
    points, case, point = cases.labelled()[0], cases.slots.case, cases.slots.point
    copy = cases.slots.position - (points[case] < point[:, None]).sum(axis=1)
    own = (case.astype(np.int64) * len(columns) + point) * n + copy
    order = own.argsort()
    for on_points, on_rows in random_symmetries(renamed_columns(columns), _PASSES, deadline):
        both = np.vstack((points, np.sort(on_points[points])))
        labels = columns[both, np.concatenate((cases.truth, on_rows[cases.truth]))[:, None]]
        first, number = distinct(lexicographic_keys(np.hstack((both, labels)).T))
        if len(first) == len(cases):
            image = first[number[len(cases) :]][case] * len(columns) + on_points[point]
            moved = order[own.searchsorted(image * n + copy, sorter=order) % len(own)]
            if np.array_equal(own[moved], image * n + copy):
                yield moved.astype(np.int32)


class Orbits:
    """``orbit`` numbers those of the slots, under the symmetries that were found in time."""

    def __init__(self, cases: Cases, searching: Deadline, deadline: Deadline) -> None:
        self._maps: list[Ints] = []
        self._deadline, self.count = deadline, cases.slot_count
        self.orbit: Ints = np.arange(self.count)
        fruitless = 0
        for moved in _slot_maps(cases, searching):
            orbit = orbit_numbers(len(moved), [*self._maps, moved])
            count = int(orbit.max()) + 1
            fruitless = fruitless + 1 if count == self.count else 0
            if fruitless == _FRUITLESS:
                break
            # Even one that joins no slots may be needed to reach all images of a clash.
            self._maps.append(moved)
            self.count, self.orbit = count, orbit

    def images(self, slots: Ints) -> Ints:
        """All images of a set of slots, a row each."""
        every = new = np.sort(slots)[None].astype(np.int32)
        while len(new) and self._maps:
            self._deadline.check()
            require_within("max_graph_size", 4 * every.size, "the set of all clashes")
            known, every = len(every), np.vstack([every, *(np.sort(m[new]) for m in self._maps)])
            every = every[np.sort(distinct(lexicographic_keys(every.T))[0])]
            new = every[known:]
        return every
