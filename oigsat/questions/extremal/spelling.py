"""How users write their own conditions: a file of clauses, or expressions built on ``has``."""

import operator
import re
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.spelling import canonical_label
from oigsat.errors import InputError
from oigsat.questions.extremal.own import NEVER_MET, Own, Term, Test, any_of, gate, negated
from oigsat.questions.extremal.universe import Universe
from oigsat.support.compression import plain_text, read_content
from oigsat.support.files import PathLike
from oigsat.support.limits import require_within
from oigsat.support.notation import split_list

# The checker's limits too.
_DEEPEST, _HEAVIEST = 50, 10**9
_LITERAL = re.compile(r"#.*|-?\([^()]*\)|[^\s#]+")

Written = str | tuple[object, ...]
Terms = tuple[tuple[int, "Constraint"], ...]


class Sum:
    """Whole multiples of constraints, each of which counts as 0 or 1, and a constant."""

    def __init__(self, terms: Terms = (), constant: int = 0) -> None:
        self._terms, self._constant = terms, constant

    def _addends(self) -> Terms:
        return self._terms

    @staticmethod
    def _of(value: Any) -> "Sum":
        return value if isinstance(value, Sum) else Sum((), _whole(value))

    def __add__(self, other: "Sum | int") -> "Sum":
        other = Sum._of(other)
        return Sum(self._addends() + other._addends(), self._constant + other._constant)

    def __mul__(self, factor: int) -> "Sum":
        factor = _whole(factor)
        terms = tuple((factor * weight, term) for weight, term in self._addends())
        return Sum(terms, factor * self._constant)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Sum":
        return self * -1

    def __sub__(self, other: "Sum | int") -> "Sum":
        return self + -Sum._of(other)

    def __rsub__(self, other: int) -> "Sum":
        return -self + other

    def _at_least(self, least: int) -> "Constraint":
        return Constraint(least - self._constant, self._addends())

    def __ge__(self, other: "Sum | int") -> "Constraint":
        return (self - other)._at_least(0)

    def __gt__(self, other: "Sum | int") -> "Constraint":
        return (self - other)._at_least(1)

    def __le__(self, other: "Sum | int") -> "Constraint":
        return (-self + other)._at_least(0)

    def __lt__(self, other: "Sum | int") -> "Constraint":
        return (-self + other)._at_least(1)

    def __eq__(self, other: Any) -> "Constraint":  # type: ignore[override]
        return self.__ge__(other) & self.__le__(other)

    def __ne__(self, other: Any) -> "Constraint":  # type: ignore[override]
        return self.__gt__(other) | self.__lt__(other)

    __hash__ = None  # type: ignore[assignment]

    def __bool__(self) -> NoReturn:
        raise InputError(
            "a constraint is neither true nor false yet; use &, | and ~ for and, or and not, "
            "and write a <= x <= b as two constraints"
        )


def _whole(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"a sum of rows takes only whole numbers, not {value!r:.40}") from None


class Constraint(Sum):
    """A statement about the rows of the unknown class. ``has`` makes the simplest.

    Its ``parts`` add up to at least ``least``; or, if there is a ``row``, the class has that.
    """

    _constant = 0

    def __init__(self, least: int, parts: Terms, row: Written | None = None) -> None:
        self._least, self._parts, self._row = least, parts, row
        self._depth = self._size = 1
        weight = 0
        for factor, part in parts:
            self._depth = max(self._depth, part._depth + 1)
            self._size += part._size
            weight += abs(factor)
        if self._depth > _DEEPEST:
            raise InputError(f"a constraint may be nested at most {_DEEPEST} deep")
        if weight > _HEAVIEST:
            raise InputError(f"the factors in a sum of rows may add up to at most {_HEAVIEST:,}")

    def _addends(self) -> Terms:
        return ((1, self),)

    def _opened(self, of_all: bool) -> Terms:
        """Its parts if it says that all of them hold, or that any does. So chains stay flat."""
        parts = self._parts
        is_alike = self._least == (len(parts) if of_all else 1) and self._row is None
        return parts if is_alike and all(weight == 1 for weight, _ in parts) else ((1, self),)

    def __and__(self, other: "Constraint") -> "Constraint":
        parts = self._opened(of_all=True) + _constraint(other)._opened(of_all=True)
        return Constraint(len(parts), parts)

    def __or__(self, other: "Constraint") -> "Constraint":
        return Constraint(1, self._opened(of_all=False) + _constraint(other)._opened(of_all=False))

    def __invert__(self) -> "Constraint":
        return Constraint(0, ((-1, self),))

    def implies(self, other: "Constraint") -> "Constraint":
        return ~self | other


def _constraint(value: object) -> Constraint:
    if not isinstance(value, Constraint):
        raise InputError("&, | and implies join two constraints; put comparisons in parentheses")
    return value


def has(row: str | Iterable[object]) -> Constraint:
    """The constraint that the unknown class of ``extremal`` has this row, such as "0110".

    Join constraints with ``&``, ``|``, ``~`` and ``implies``. They also add up, as 0 or 1 each, so
    ``sum(map(has, rows)) <= 3`` is a constraint too.
    """
    if not isinstance(row, Iterable):
        raise InputError(f'has takes a row, such as "0110" or (0, 1, 1, 0), not {row!r:.40}')
    return Constraint(1, (), row if isinstance(row, str) else tuple(row))


class _Speller:
    """From what the user wrote to terms about the rows of one universe."""

    def __init__(self, universe: Universe) -> None:
        self._universe = universe
        self._codes = {label: code for code, label in enumerate(universe.names[1])}
        self._known: dict[object, Term] = {}

    def _labels(self, text: str) -> list[str]:
        if text.startswith("(") and text.endswith(")"):
            return split_list(text[1:-1])
        return split_list(text) if "," in text or self._universe.points == 1 else list(text)

    def _code(self, label: object) -> int:
        text = str(int(label) if isinstance(label, bool | np.bool_) else label)
        for spelling in text, canonical_label(text):
            if spelling in self._codes:
                return self._codes[spelling]
        raise InputError(f"unknown label {text[:40]!r}; there are {shortlist(list(self._codes))}")

    def row(self, row: Written) -> Term:
        """No class has a row from outside of the universe."""
        if row not in self._known:
            labels = self._labels(row) if isinstance(row, str) else row
            if len(labels) != self._universe.points:
                raise InputError(
                    f"the row {row!r:.60} must have a label for each of the "
                    f"{self._universe.points} points; put commas between longer labels"
                )
            (number,) = self._universe.layout.find(np.array([list(map(self._code, labels))]))
            self._known[row] = NEVER_MET if number < 0 else int(number) + 1
        return self._known[row]

    def term(self, constraint: Constraint) -> Term:
        least, parts = constraint._least, constraint._parts
        if constraint._row is not None:
            return self.row(constraint._row)
        terms = [(weight, self.term(part)) for weight, part in parts]
        # These two are short cuts for the commonest kinds, which come in thousands.
        if least == 0 and len(terms) == 1 and terms[0][0] == -1:
            return negated(terms[0][1])
        if least == 1 and all(weight == 1 for weight, _ in terms):
            return any_of([term for _, term in terms])
        return gate(least, terms)

    def literal(self, text: str) -> Term:
        if not text.startswith("-"):
            return self.row(text)
        first_label = text.split(",")[0]
        if canonical_label(first_label) in self._codes and first_label != "-0":
            raise InputError(
                f"the minus of {text[:60]!r} may belong to a label; "
                "write (ROW) for a row and -(ROW) for its absence"
            )
        return negated(self.row(text[1:]))

    def clauses(self, path: PathLike) -> list[Term]:
        try:
            lines = plain_text(read_content(path), path).decode().splitlines()
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text") from None
        found = []
        for number, line in enumerate(lines, 1):
            literals = _LITERAL.findall(line.replace("−", "-"))
            try:
                terms = [self.literal(text) for text in literals if not text.startswith("#")]
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            if terms:
                found.append(any_of(terms))
        return found


def own_conditions(
    universe: Universe, constraints: list[Constraint], files: list[PathLike], tests: list[Test]
) -> Own:
    require_within("max_formula_size", sum(each._size for each in constraints), "the formula")
    speller = _Speller(universe)
    clauses = [clause for path in files for clause in speller.clauses(path)]
    return Own.of((), [*map(speller.term, constraints), *clauses], tests)
