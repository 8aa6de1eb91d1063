"""The shape of a learner's table: what it may look at when it makes a choice."""

from dataclasses import dataclass

import numpy as np

from oigsat.problem.cases import Cases, Key
from oigsat.support.arrays import Ints
from oigsat.support.ragged import by_first_appearance


def as_keys(rows: Ints) -> list[Key]:
    # By columns, which makes no list for each row.
    return list(zip(*rows.T.tolist(), strict=True)) if rows.shape[1] else [()] * len(rows)


@dataclass(frozen=True)
class Layout:
    """A *choice* is made for each training set, or for each edge. It looks under one *key*."""

    # What the key holds: the labelled training set, the whole sample, or neither.
    by_training: bool = False
    by_sample: bool = False
    sees_test_point: bool = False
    # Whether it may pick a hypothesis from outside the pool.
    is_free: bool = False

    @property
    def ranks(self) -> bool:
        """Whether one ranking of the hypotheses serves many choices."""
        return not self.by_training

    @property
    def spans_sizes(self) -> bool:
        """Whether the same table serves every sample size."""
        return not (self.by_training or self.by_sample)

    def every_key(self, points: int) -> list[Key]:
        """For a table that spans sizes."""
        return [(x,) for x in range(points)] if self.sees_test_point else [()]

    def key(self, points: Key, labels: Key, test: Key) -> Key:
        """For one decision. ``test`` is its point, and its position where ``keys`` has that."""
        if self.by_sample:
            return tuple(sorted((*points, test[0])))
        if self.by_training:
            return points + labels + (test if self.sees_test_point else ())
        return test[:1] if self.sees_test_point else ()

    def choice_start(self, cases: Cases) -> Ints:
        """Where the slots of each choice begin; then the end."""
        by_edge = self.sees_test_point or cases.pools.by_edge
        return cases.edge_start if by_edge else cases.training_start

    def keys(self, cases: Cases) -> list[Key]:
        """As they first appear."""
        if (self, "keys") not in cases.derived:
            cases.derived[self, "keys"] = as_keys(self.key_rows(cases)[0])
        found: list[Key] = cases.derived[self, "keys"]
        return found

    def key_rows(self, cases: Cases) -> tuple[Ints, Ints]:
        """Those keys as the rows of an array, and the number of each choice's key."""
        if self not in cases.derived:
            rows = self._rows_at(cases, self.choice_start(cases)[:-1])
            numbered = by_first_appearance(rows) if self.ranks else (rows, np.arange(len(rows)))
            cases.derived[self] = numbered
        found: tuple[Ints, Ints] = cases.derived[self]
        return found

    def _rows_at(self, cases: Cases, slot: Ints) -> Ints:
        slots = cases.slots
        if self.by_sample:
            return np.asarray(cases.samples.points[cases.sample[slots.case[slot]]])
        parts: list[Ints] = [np.empty((len(slot), 0), np.int32)]
        if self.by_training:
            parts += [each[slots.training[slot]] for each in cases.trainings]
        if self.sees_test_point:
            parts.append(slots.point[slot, None])
        copies_differ = cases.scoring.setting.agnostic and cases.samples.repeats
        if self.by_training and self.sees_test_point and copies_differ:
            parts.append(slots.position[slot, None])
        return np.hstack(parts)
