"""Easier questions that keep just one lower bound, so that its witness can be the class.

encodings/extremal.md proves what their answers say about the question itself.
"""

from collections.abc import Iterator
from dataclasses import replace

from oigsat.questions.extremal.conditions import Classes, Condition

# A subclass on all points witnesses a lower bound on these; on a dimension, only at its greatest.
_WITNESSED_ON_ALL_POINTS = ("alpha", "acyclic", "rtd", "nctd")


def relaxations(classes: Classes) -> list[Classes]:
    """Each has all the upper bounds, and one of several lower bounds or comparisons.

    >>> asked = Classes.of(4, 3, 1, ["ds<=2", "acyclic>2", "size=26"])
    >>> [relaxed.in_words for relaxed in relaxations(asked)]
    ['ds<=2 and acyclic>2 and size<=26']
    """
    if classes.demands < 2 or classes.is_lopsided:
        return []
    conditions = list(dict.fromkeys(_one_sided(classes)))
    found = []
    for kept in conditions:
        where = tuple(each for each in conditions if each == kept or _is_upper_bound(each))
        relaxed = replace(classes, where=where)
        if relaxed.comparisons or _has_a_whole_witness(relaxed, classes):
            found.append(relaxed)
    return found


def _one_sided(classes: Classes) -> Iterator[Condition]:
    for condition in classes.where:
        if condition.comparison == "=":
            yield replace(condition, comparison="<=")
            yield replace(condition, comparison=">=")
        else:
            yield condition


def _is_upper_bound(condition: Condition) -> bool:
    return "<" in condition.comparison and not isinstance(condition.value, str)


def _has_a_whole_witness(relaxed: Classes, classes: Classes) -> bool:
    """A bound that another on the same quantity exceeds does not count."""
    return any(
        quantity in _WITNESSED_ON_ALL_POINTS or bound == classes.points
        for quantity, bound in relaxed.bounds(">").items()
        if quantity != "size" and bound == classes.bounds(">")[quantity]
    )
