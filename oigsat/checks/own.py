"""The user's own constraints on which rows a class has."""

from __future__ import annotations

from typing import Any

from .shapes import Json, fields, listed, pairs_in, positive, require

DEEPEST, HEAVIEST = 50, 10**9


def term_holds(term: Any, inside: set[int], count: int, depth: int = 1) -> bool:
    """1 + v says that the class has row v of ``count``, and its negative that it has not.

    Any other term says that its own true terms weigh at least so much.
    """
    if type(term) is int:
        require(0 < abs(term) <= count, "a literal names no row")
        return (abs(term) - 1 in inside) == (term > 0)
    require(depth <= DEEPEST, "a sum is nested too deeply")
    terms = pairs_in(fields(term, "a sum", "least of")["of"], "a sum")
    require(sum(positive(weight, "a weight") for weight, _ in terms) <= HEAVIEST, "a sum is huge")
    total = sum(weight for weight, inner in terms if term_holds(inner, inside, count, depth + 1))
    return bool(total >= positive(term["least"], "least"))


def own_terms(question: Json) -> list[Any]:
    """A clause is a sum in which one literal suffices."""
    clauses = [listed(each, "a clause") for each in listed(question.get("clauses", []), "clauses")]
    require(all(type(each) is int for clause in clauses for each in clause), "a clause is wrong")
    as_sums = [{"least": 1, "of": [[1, literal] for literal in clause]} for clause in clauses]
    return as_sums + listed(question.get("sums", []), "sums")
