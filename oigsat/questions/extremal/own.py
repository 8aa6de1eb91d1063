"""The user's own conditions: constraints on which rows the class has, and functions of the class.

Every constraint is a *gate*, which says that some weighted terms add up to enough. A term is a
gate or a literal: 1 + v says that the class has row v, and its negative that it has not.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.classes.readers.notices import counted
from oigsat.errors import InputError
from oigsat.support.arrays import Ints

Clause = tuple[int, ...]
Test = Callable[[HypothesisClass], object]


class Gate(NamedTuple):
    """The true terms weigh at least ``least``. Weights are positive."""

    least: int
    terms: tuple[tuple[int, "Term"], ...]


Term = int | Gate
ALWAYS, NEVER_MET = Gate(0, ()), Gate(1, ())


def _place(term: Term) -> tuple[Any, ...]:
    """Terms are kept in this order, so that equal gates compare as equal."""
    if isinstance(term, int):
        return 0, term
    return 1, term.least, [(weight, _place(inner)) for weight, inner in term.terms]


def gate(least: int, terms: Iterable[tuple[int, Term]]) -> Term:
    """The plainest term that says so. Weights may have either sign.

    >>> gate(2, [(1, 5), (1, -5), (3, 7)])
    7
    """
    weights: dict[Term, int] = {}
    for weight, term in terms:
        positive = negated(term) if weight < 0 else term
        weights[positive] = weights.get(positive, 0) + abs(weight)
        least -= min(weight, 0)
    least -= weights.pop(ALWAYS, 0)
    weights.pop(NEVER_MET, None)
    for literal in [term for term in weights if isinstance(term, int) and -term in weights]:
        # Of a literal and its negative, just one is true.
        both = min(weights[literal], weights[-literal])
        weights[literal] -= both
        weights[-literal] -= both
        least -= both
    if least <= 0:
        return ALWAYS
    kept = [(min(weight, least), term) for term, weight in weights.items() if weight]
    if sum(weight for weight, _ in kept) < least:
        return NEVER_MET
    if all(weight == least for weight, _ in kept):
        return any_of(term for _, term in kept)
    return Gate(least, tuple(sorted(kept, key=lambda each: _place(each[1]))))


def any_of(terms: Iterable[Term]) -> Term:
    """An inner disjunction is opened, so that an implication between rows is one clause."""
    opened = set[Term]()
    for term in terms:
        if isinstance(term, Gate) and term.least == 1:
            opened.update(inner for _, inner in term.terms)
        else:
            opened.add(term)
    if ALWAYS in opened or any(isinstance(term, int) and -term in opened for term in opened):
        return ALWAYS
    if len(opened) == 1:
        return opened.pop()
    return Gate(1, tuple([(1, term) for term in sorted(opened, key=_place)]))


def negated(term: Term) -> Term:
    if isinstance(term, int):
        return -term
    return gate(1 - term.least, [(-weight, inner) for weight, inner in term.terms])


def renamed(term: Term, image: Sequence[int]) -> Term:
    """``image`` is from ``literal_table``."""
    if isinstance(term, int):
        return image[term]
    return gate(term.least, [(weight, renamed(inner, image)) for weight, inner in term.terms])


def literal_table(numbers: Ints) -> list[int]:
    """What each literal becomes if row v becomes ``numbers[v]``. Negatives count from the end."""
    return [0, *(numbers + 1).tolist(), *(-numbers[::-1] - 1).tolist()]


def _holds(term: Term, rows: Container[int]) -> bool:
    if isinstance(term, int):
        return (abs(term) - 1 in rows) == (term > 0)
    return sum(weight for weight, inner in term.terms if _holds(inner, rows)) >= term.least


def _stored(term: Term) -> Any:
    if isinstance(term, int):
        return term
    return {"least": term.least, "of": [[weight, _stored(inner)] for weight, inner in term.terms]}


def _restored(stored: Any) -> Term:
    if isinstance(stored, int):
        return stored
    return gate(stored["least"], [(weight, _restored(inner)) for weight, inner in stored["of"]])


def name_of(test: Test) -> str:
    return f"the function {getattr(test, '__name__', type(test).__name__)}"


def passes(test: Test, hypotheses: HypothesisClass) -> bool:
    """A function that forgets to return would otherwise rule out every class."""
    if not isinstance(answer := test(hypotheses), bool | np.bool_):
        raise InputError(f"{name_of(test)} must return True or False, not {type(answer).__name__}")
    return bool(answer)


@dataclass(frozen=True)
class Own:
    """All must hold. None of them need hold in a subclass, or after a renaming."""

    clauses: tuple[Clause, ...] = ()
    gates: tuple[Gate, ...] = ()
    tests: tuple[Test, ...] = ()

    @classmethod
    def of(
        cls, clauses: Iterable[Iterable[int]], terms: Iterable[Term], tests: Iterable[Test] = ()
    ) -> Self:
        """Conjunctions are split and all is sorted, so the order of writing does not matter."""
        sets, gates, waiting = set(map(frozenset, clauses)), set[Gate](), list(terms)
        while waiting:
            if isinstance(term := waiting.pop(), int):
                sets.add(frozenset([term]))
                continue
            inner = [each for _, each in term.terms]
            literals = [each for each in inner if isinstance(each, int)]
            if sum(weight for weight, _ in term.terms) == term.least:
                waiting += inner
            elif term.least == 1 and len(literals) == len(inner):
                sets.add(frozenset(literals))
            else:
                gates.add(term)
        binding = (each for each in sets if not any(-literal in each for literal in each))
        ordered = sorted(tuple(sorted(clause)) for clause in binding)
        return cls(tuple(ordered), tuple(sorted(gates, key=_place)), tuple(tests))

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        """From JSON that the checker has accepted."""
        return cls.of(stored.get("clauses", ()), map(_restored, stored.get("sums", ())))

    def __bool__(self) -> bool:
        return bool(self.clauses or self.gates or self.tests)

    def to_json(self) -> dict[str, Any]:
        """A function cannot be stored."""
        stored = {"clauses": list(map(list, self.clauses)), "sums": list(map(_stored, self.gates))}
        return {key: value for key, value in stored.items() if value}

    @property
    def phrases(self) -> list[str]:
        count = len(self.clauses) + len(self.gates)
        constraints = [f"{counted(count, 'constraint')} of yours"] if count else []
        return [*constraints, *map(name_of, self.tests)]

    def allows(self, rows: Iterable[int]) -> bool:
        """Whether a class with just these rows meets the clauses and the gates."""
        inside = set(rows)
        clauses = (any(_holds(literal, inside) for literal in clause) for clause in self.clauses)
        return all(clauses) and all(_holds(each, inside) for each in self.gates)

    def on_orbits(self, orbit: Ints) -> "Own":
        """The same constraints, with the number of each row's orbit in its place."""
        image = literal_table(orbit)
        clauses = (map(image.__getitem__, clause) for clause in self.clauses)
        return Own.of(clauses, (renamed(each, image) for each in self.gates), self.tests)

    @cached_property
    def _as_sets(self) -> tuple[set[frozenset[int]], set[Term]]:
        return set(map(frozenset, self.clauses)), set(self.gates)

    def is_kept_by(self, permutation: Ints) -> bool:
        """Whether it takes each constraint to one of them. Nothing is known of a function."""
        image, (clauses, gates) = literal_table(permutation), self._as_sets
        return (
            not self.tests
            and clauses.issuperset(frozenset(map(image.__getitem__, each)) for each in self.clauses)
            and all(renamed(each, image) in gates for each in self.gates)
        )
