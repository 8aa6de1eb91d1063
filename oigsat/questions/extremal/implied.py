"""Lemmas on what one bound says about another quantity. encodings/extremal.md has the proofs.

A solver would have to find these for itself: an order and a core share no variable, and that a
finite order has a last member has no short refutation over few pairs.
"""

import math
from fractions import Fraction
from itertools import chain

from oigsat.questions.extremal.conditions import Classes, Comparison
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.universe import Universe

Limits = dict[str, Fraction]
Lemmas = tuple[str, ...]

RANGE, PRODUCT, DENSE_SET = "the range lemma", "the product lemma", "the dense-set lemma"
FULL_CORE, MARGIN = "the full-core lemma", "the margin lemma"
CUBE, COUNTING = "the cube lemma", "the counting lemma"
SAUER = "the Sauer–Shelah lemma"
_STATEMENTS = {
    RANGE: "each quantity has one value, which the points, labels and rows limit",
    PRODUCT: "ds is at least natarajan",
    DENSE_SET: "acyclic is above alpha unless both are 0",
    FULL_CORE: "ds is the number of points just if acyclic is",
    MARGIN: "alpha is at least acyclic over one more than the list size",
    CUBE: "with one label more than a list holds, ds equals natarajan",
    COUNTING: "with natarajan 1, ds 2, 3, 4 and 5 need 3, 7, 43 and 1807 labels",
    SAUER: "no class of VC dimension d is larger than the ball of radius d",
}


def in_words(lemmas: Lemmas) -> str:
    stated = " and ".join(f"{lemma} ({_STATEMENTS[lemma]})" for lemma in lemmas)
    return f"{stated}, as proved in encodings/extremal.md"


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


def contradiction(universe: Universe, lower: Limits, upper: Limits) -> Lemmas:
    """The lemmas by which no class has each quantity within these bounds, if there are such."""
    least = dict.fromkeys(QUANTITIES, Fraction(0)) | lower
    rests_on: dict[str, Lemmas] = dict.fromkeys(QUANTITIES, ())
    n, k = universe.points, universe.list_size

    def imply(quantity: str, value: Fraction | int, source: str, lemma: str) -> None:
        if value > least[quantity]:
            least[quantity], rests_on[quantity] = Fraction(value), (*rests_on[source], lemma)

    imply("ds", least["natarajan"], "natarajan", PRODUCT)
    if least["alpha"] > 0:
        imply("acyclic", math.floor(least["alpha"]) + 1, "alpha", DENSE_SET)
    for one, other in ("ds", "acyclic"), ("acyclic", "ds"):
        if least[one] >= n:
            imply(other, n, one, FULL_CORE)
    imply("alpha", least["acyclic"] / (k + 1), "acyclic", MARGIN)
    if universe.labels == k + 1:
        imply("natarajan", least["ds"], "ds", CUBE)
    if k == 1 and not labels_suffice(universe.labels, int(least["ds"])):
        imply("natarajan", min(int(least["ds"]), 2), "ds", COUNTING)

    proofs = []
    for name, quantity in QUANTITIES.items():
        lowest, highest = quantity.extremes(universe)
        if name in upper and least[name] > upper[name]:
            proofs.append(rests_on[name] or (RANGE,))
        elif name in upper and upper[name] < lowest:
            proofs.append((RANGE,))
        elif name not in upper and least[name] > highest:
            proofs.append((*rests_on[name], RANGE))
    return min(proofs, key=len, default=())


def cases(classes: Classes, comparison: Comparison) -> dict[Fraction, Lemmas]:
    """Each number that may lie between the two quantities, with the lemmas that rule it out."""
    greater, smaller, gap = comparison
    universe, lower, upper = classes.universe, classes.bounds(">"), classes.bounds("<")
    bottom, top = QUANTITIES[greater].extremes(universe)
    first, last = QUANTITIES[smaller].extremes(universe)
    found = {}
    for between in map(Fraction, range(int(first), int(min(last, top - gap)) + 1)):
        at_least = lower | {greater: max(between + gap, lower.get(greater, bottom))}
        at_most = upper | {smaller: min(between, upper.get(smaller, between))}
        found[between] = contradiction(universe, at_least, at_most)
    return found


def refuting_lemmas(classes: Classes) -> Lemmas:
    """The lemmas that refute the conditions without a solver, if there are such."""
    if lemmas := contradiction(classes.universe, classes.bounds(">"), classes.bounds("<")):
        return lemmas
    for comparison in classes.comparisons:
        ruled_out_by = cases(classes, comparison).values()
        if all(ruled_out_by):
            return tuple(dict.fromkeys(chain.from_iterable(ruled_out_by))) or (RANGE,)
    return ()
