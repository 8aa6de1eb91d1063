"""Reading the checkpoints of version 1, which no release writes any more."""

from fractions import Fraction
from math import comb
from typing import Any

from oigsat.questions.hall.branches import Claim
from oigsat.questions.hall.ledger import Ledger
from oigsat.questions.hall.root_bounds import ENUMERATION, Proved
from oigsat.questions.hall.space import Sample

_FILLED, _MULTISET = 1, 2


def load_stages(ledger: Ledger, stages: list[dict[str, Any]], sizes: list[int]) -> None:
    """Version 1 enumerated *stages*: sets, sets with a filler first, or multisets, of one size.

    What carries over is each one's worst sample, and the sizes whose stages were all finished.
    """
    space, upper = ledger.space, {}
    # With distinct points it numbered all of them, and otherwise as the space does.
    merged = {x: i for i, twins in enumerate(space.twins) for x in twins}
    for entry in stages:
        (shape, size, points), value = entry["stage"], Fraction(entry["value"])
        choice = [merged[x] for x in entry["choice"]] if space.distinct else entry["choice"]
        is_filled = shape == _FILLED
        sample = Sample(tuple(choice[1:]), choice[0]) if is_filled else Sample(tuple(choice))
        ledger.offer(sample, value)
        ledger.spent(sample.least_size).solved += entry["solved"]
        choices = comb(points + size - 1 if shape == _MULTISET else points, size)
        if int(entry["cursor"], 16) == (choices * points if is_filled else choices):
            upper[size, is_filled] = Fraction(entry["bound"])
    for n in {*map(space.size, sizes), *(size + 2 if filled else size for size, filled in upper)}:
        shapes = [(n, False)] if n <= len(space) or not space.fills else []
        shapes += [(size, True) for size in range(1, n - 1) if space.fills]
        bounds = (upper.get(shape, ledger.root_bounds.of(shape[0]).claim.alpha) for shape in shapes)
        claim = Claim(space.scope, n, max(bounds, default=Fraction(0)))
        if upper.keys() & shapes and claim.alpha <= ledger.lower(space.scope, n):
            ledger.proved.append(Proved(claim, (ENUMERATION,)))
