"""A group of symmetries of a prediction problem, and its orbits on cases and on a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from oigsat.classes.renamings import Renaming
from oigsat.classes.symmetry import random_symmetries, renamed_columns
from oigsat.errors import InputError
from oigsat.problem.cases import Cases
from oigsat.problem.layout import Layout
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Ints, lexicographic_keys
from oigsat.support.deadline import Deadline
from oigsat.support.orbits import orbit_numbers
from oigsat.support.ragged import distinct

# For the search for symmetries, in passes over the table.
_PASSES = 3000


class Symmetry(NamedTuple):
    """Label y at x becomes ``labels[x, y]`` at ``points[x]``, and so row h ``rows[h]``."""

    points: Ints
    labels: Ints
    rows: Ints

    @classmethod
    def of(cls, renaming: Renaming, scoring: Scoring) -> Self:
        """Or an ``InputError``, if the renaming changes the problem."""
        columns = scoring.hypotheses.columns
        both = np.hstack((columns, renaming.apply(columns.T).T))
        first, number = distinct(lexicographic_keys(both))
        if len(first) > columns.shape[1]:
            raise InputError(f"--invariant: the class is not its own image under {renaming.name}")
        rows = first[number[columns.shape[1] :]]
        symmetry = cls(np.array(renaming.points), np.array(renaming.labels), rows)
        if not symmetry.keeps_costs(scoring):
            changed = "undefined mark" if scoring.mark is not None else "loss"
            raise InputError(f"--invariant: the {changed} changes under {renaming.name}")
        return symmetry

    @classmethod
    def of_rows(cls, scoring: Scoring, points: Ints, rows: Ints) -> Self:
        """The labels that no row gives at a point keep their order."""
        columns, count = scoring.hypotheses.columns, len(scoring.hypotheses.labels)
        labels = np.full((len(points), count), -1)
        for x, own in enumerate(labels):
            own[columns[x]] = columns[points[x], rows]
            own[own < 0] = np.setdiff1d(np.arange(count), own)
        return cls(points, labels, rows)

    def keeps_costs(self, scoring: Scoring) -> bool:
        if scoring.mark is not None and (self.labels[:, scoring.mark] != scoring.mark).any():
            return False
        if not (costs := scoring.costs):
            return True
        renamed = (costs.steps[np.ix_(own, own)] for own in self.labels)
        return all(np.array_equal(each, costs.steps) for each in renamed)

    def then(self, other: "Symmetry") -> "Symmetry":
        labels = other.labels[self.points[:, None], self.labels]
        return Symmetry(other.points[self.points], labels, other.rows[self.rows])


def symmetries_of(scoring: Scoring, deadline: Deadline) -> Iterator[Symmetry]:
    """Random ones, while they are easy to find. A few of them nearly always generate all."""
    renamed = renamed_columns(scoring.hypotheses.columns)
    for points, rows in random_symmetries(renamed, _PASSES, deadline):
        if (symmetry := Symmetry.of_rows(scoring, points, rows)).keeps_costs(scoring):
            yield symmetry


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    generators: tuple[Symmetry, ...] = ()

    @classmethod
    def of(cls, renamings: Iterable[Renaming], scoring: Scoring) -> Self:
        return cls(tuple(Symmetry.of(each, scoring) for each in renamings))

    def entries(self, layout: Layout, scoring: Scoring) -> Ints:
        """The orbit of each entry of a table, by its key and its hypothesis."""
        points, rows = scoring.hypotheses.columns.shape
        if not layout.sees_test_point:
            return orbit_numbers(rows, (each.rows for each in self.generators))[None]
        images = ((each.points[:, None] * rows + each.rows).ravel() for each in self.generators)
        return orbit_numbers(points * rows, images).reshape(points, rows)

    def representatives(self, cases: Cases) -> Cases:
        """Enough of the cases that an invariant learner which serves them serves all."""
        if not (self.generators and len(cases)):
            return cases
        points, labels = cases.labelled()
        radix, own = len(cases.hypotheses.labels), np.arange(len(cases))
        pairs, images = np.sort(points.astype(np.int64) * radix + labels), []
        for each in self.generators:
            moved = np.sort(each.points[points] * radix + each.labels[points, labels])
            first, number = distinct(lexicographic_keys(np.vstack((pairs, moved)).T))
            image = first[number[len(cases) :]]
            # A case whose image has been left out stands for itself.
            images.append(np.where(image < len(cases), image, own))
        is_first = np.zeros(len(cases), np.bool_)
        is_first[distinct(orbit_numbers(len(cases), images))[0]] = True
        return cases.only(is_first)
