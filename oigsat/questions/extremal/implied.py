"""What one bound says about another quantity. encodings/extremal.md has the proofs.

A solver would have to find these for itself: an order and a core share no variable, and that a
finite order has a last member has no short refutation over few pairs.
"""

import math
from collections import defaultdict
from fractions import Fraction

from oigsat.questions.extremal.conditions import Classes
from oigsat.questions.extremal.quantities import QUANTITIES

Limits = dict[str, Fraction]


def labels_suffice(labels: int, dimension: int) -> bool:
    """Whether a pseudo-cube of that dimension without a square may have so few labels.

    >>> [labels for labels in range(1, 50) if labels_suffice(labels, 4)][0]
    43
    """
    needed = 2
    for _ in range(dimension - 1):
        if needed > labels:
            break
        needed = needed * (needed - 1) + 1
    return needed <= labels


def contradict(classes: Classes, lower: Limits, upper: Limits) -> bool:
    """Whether no class has each quantity within these bounds, by the rules alone."""
    least, n, k = defaultdict(Fraction, lower), classes.points, classes.list_size

    def imply(quantity: str, value: Fraction | int) -> None:
        least[quantity] = max(least[quantity], Fraction(value))

    imply("ds", least["natarajan"])
    imply("acyclic", math.floor(least["alpha"]) + (least["alpha"] > 0))
    if n <= max(least["ds"], least["acyclic"]):
        imply("ds", n)
        imply("acyclic", n)
    imply("alpha", least["acyclic"] / (k + 1))
    if classes.labels == k + 1:
        imply("natarajan", least["ds"])
    if k == 1 and not labels_suffice(classes.labels, int(least["ds"])):
        imply("natarajan", min(int(least["ds"]), 2))
    return any(
        value > upper.get(name, QUANTITIES[name].extremes(classes)[1])
        for name, value in least.items()
    ) or any(value < QUANTITIES[name].extremes(classes)[0] for name, value in upper.items())
