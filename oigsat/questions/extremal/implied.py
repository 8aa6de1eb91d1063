"""Lemmas on what one bound says about another quantity. encodings/extremal.md has the proofs.

A solver would have to find these for itself: an order and a core share no variable, and that a
finite order has a last member has no short refutation over few pairs.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from oigsat.questions.dimensions.measures import MEASURES
from oigsat.questions.extremal.conditions import Classes, Comparison
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.universe import Universe

Limits = dict[str, Fraction]
Lemmas = tuple[str, ...]

RANGE, PRODUCT, DENSE_SET = "the range lemma", "the product lemma", "the dense-set lemma"
FULL_CORE, MARGIN = "the full-core lemma", "the margin lemma"
CUBE, COUNTING = "the cube lemma", "the counting lemma"
TEACHING, SHATTERING = "the teaching lemma", "the shattering lemma"
SAUER = "the Sauer–Shelah lemma"
_STATEMENTS = {
    RANGE: "each quantity has one value, which the points, labels and rows limit",
    PRODUCT: "ds is at least natarajan",
    DENSE_SET: "acyclic is above alpha unless both are 0",
    FULL_CORE: "ds is the number of points just if acyclic is",
    MARGIN: "alpha is at least acyclic over one more than the list size",
    CUBE: "with one label more than a list holds, ds equals natarajan",
    COUNTING: "with natarajan 1, ds 2, 3, 4 and 5 need 3, 7, 43 and 1807 labels",
    TEACHING: "teaching is at least rtd, rtd at least acyclic and nctd, and nctd at least alpha",
    SHATTERING: "littlestone and graph are at least natarajan",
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
    imply("nctd", math.ceil(least["alpha"]), "alpha", TEACHING)
    for greater, smaller in ("rtd", "acyclic"), ("rtd", "nctd"), ("teaching", "rtd"):
        imply(greater, least[smaller], smaller, TEACHING)
    for greater in "littlestone", "graph":
        imply(greater, least["natarajan"], "natarajan", SHATTERING)

    proofs = []
    for name, quantity in QUANTITIES.items():
        # These count only where they are asked about, and so never with lists.
        if name in MEASURES and name not in lower | upper:
            continue
        lowest, highest = quantity.extremes(universe)
        if name in upper and least[name] > upper[name]:
            proofs.append(rests_on[name] or (RANGE,))
        elif name in upper and upper[name] < lowest:
            proofs.append((RANGE,))
        elif name not in upper and least[name] > highest:
            proofs.append((*rests_on[name], RANGE))
    shortest: Lemmas = min(proofs, key=len, default=())
    return tuple(dict.fromkeys(shortest))


class Case(NamedTuple):
    """A comparison holds if its smaller side is at most ``most``, and its greater ``least``."""

    most: Fraction
    least: Fraction


def _cases(classes: Classes, comparison: Comparison) -> Iterator[Case]:
    """One for each value of a side that is whole."""
    greater, smaller, factor, constant, strict = comparison
    bottom, top = QUANTITIES[greater].extremes(classes.universe)
    first, last = QUANTITIES[smaller].extremes(classes.universe)
    if QUANTITIES[smaller].is_whole:
        for most in map(Fraction, range(int(first), int(last) + 1)):
            least = classes.nearest(greater, ">" if strict else ">=", factor * most + constant)
            if least > top:
                return
            yield Case(most, least)
    else:
        for least in map(Fraction, range(int(bottom), int(top) + 1)):
            most = classes.nearest(smaller, "<" if strict else "<=", (least - constant) / factor)
            if most >= first:
                yield Case(most, least)
            if most >= last:
                return


def cases(classes: Classes, comparison: Comparison) -> dict[Case, Lemmas]:
    """Each way in which the comparison may hold, with the lemmas that rule it out."""
    greater, smaller = comparison.greater, comparison.smaller
    universe, lower, upper = classes.universe, classes.bounds(">"), classes.bounds("<")
    bottom = QUANTITIES[greater].extremes(universe).lowest
    found = {}
    for case in _cases(classes, comparison):
        at_least = lower | {greater: max(case.least, lower.get(greater, bottom))}
        at_most = upper | {smaller: min(case.most, upper.get(smaller, case.most))}
        found[case] = contradiction(universe, at_least, at_most)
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
