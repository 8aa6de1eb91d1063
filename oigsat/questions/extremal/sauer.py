"""The largest class of a given VC dimension, for universes in which no solver would find it.

On fewer rows the solver is left to work, since testing such theorems is what ``extremal`` is for.
"""

from fractions import Fraction
from math import comb

import numpy as np

from oigsat.questions.extremal.conditions import Classes, Member

# Beyond this, counting the class alone takes tens of millions of literals.
_MOST_FOR_A_SOLVER = 4096


def _dimension(classes: Classes) -> int | None:
    if (classes.labels, classes.list_size) != (2, 1):
        return None
    most = classes.bounds("<").get("natarajan")
    return None if most is None or classes.universe.count <= _MOST_FOR_A_SOLVER else int(most)


def most_rows(classes: Classes) -> Fraction | None:
    if (dimension := _dimension(classes)) is None:
        return None
    return Fraction(sum(comb(classes.points, ones) for ones in range(dimension + 1)))


def ball(classes: Classes) -> Member | None:
    """It has that many rows, but may break other conditions."""
    if (dimension := _dimension(classes)) is None or dimension < 0 or not classes.universe.is_plain:
        return None
    ones = np.bitwise_count(np.arange(classes.universe.count))
    return classes.member(np.flatnonzero(ones <= dimension))
