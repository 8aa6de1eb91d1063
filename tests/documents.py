"""For tests that read or damage certificates."""

from fractions import Fraction


def places(value):
    """Each container below ``value`` with each of its keys."""
    keys = range(len(value)) if isinstance(value, list) else value
    for key in keys if isinstance(value, list | dict) else ():
        yield value, key
        yield from places(value[key])


def claim_is_true(statement, optimum):
    alpha = Fraction(statement["alpha"])
    return {
        "optimal": optimum == alpha,
        "holds": optimum <= alpha,
        "fails": optimum > alpha,
        "at least": optimum >= alpha,
    }[statement["claim"]]
