"""For tests that read or damage certificates."""

import copy
from fractions import Fraction


def places(value):
    """Each container below ``value`` with each of its keys."""
    keys = range(len(value)) if isinstance(value, list) else value
    for key in keys if isinstance(value, list | dict) else ():
        yield value, key
        yield from places(value[key])


def damage_evidence(statement, rng):
    """Delete one entry of the evidence, or replace it with junk or with another entry."""
    sides = [statement[side] for side in ("lower", "upper") if statement.get(side)]
    if inside := [place for side in sides for place in places(side)]:
        holder, key = rng.choice(inside)
        if rng.random() < 0.3:
            del holder[key]
        else:
            other, other_key = rng.choice(inside)
            junk = [0, 1, 2, 3, 4, -1, True, None, [], "core", copy.deepcopy(other[other_key])]
            holder[key] = rng.choice(junk)


def claim_is_true(statement, optimum):
    alpha = Fraction(statement["alpha"])
    return {
        "optimal": optimum == alpha,
        "holds": optimum <= alpha,
        "fails": optimum > alpha,
        "at least": optimum >= alpha,
    }[statement["claim"]]
