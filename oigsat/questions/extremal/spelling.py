"""How users write their own conditions: a file of clauses, or expressions built on ``has``."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from oigsat.classes.core import shortlist
from oigsat.classes.spelling import canonical_label
from oigsat.errors import InputError
from oigsat.questions.extremal.own import NEVER_MET, Own, Term, Test, gate, negated
from oigsat.questions.extremal.universe import Universe
from oigsat.support.compression import plain_text, read_content
from oigsat.support.files import PathLike
from oigsat.support.limits import require_within
from oigsat.support.notation import split_list

# The checker's limits too.
_DEEPEST, _HEAVIEST = 50, 10**9
_LITERAL = re.compile(r"#.*|-?\([^()]*\)|[^\s#]+")

Terms = tuple[tuple[int, "Constraint"], ...]


class Sum:
    """Whole multiples of constraints, each of which counts as 0 or 1, and a constant."""

    def __init__(self, terms: Terms = (), constant: int = 0) -> None:
        self._terms, self._constant = terms, constant

    @staticmethod
    def _of(value: Any) -> "Sum":
        return value if isinstance(value, Sum) else Sum((), _whole(value))

    def __add__(self, other: "Sum | int") -> "Sum":
        other = Sum._of(other)
        return Sum(self._terms + other._terms, self._constant + other._constant)

    def __mul__(self, factor: int) -> "Sum":
        factor = _whole(factor)
        terms = tuple((factor * weight, term) for weight, term in self._terms)
        return Sum(terms, factor * self._constant)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Sum":
        return self * -1

    def __sub__(self, other: "Sum | int") -> "Sum":
        return self + -Sum._of(other)

    def __rsub__(self, other: int) -> "Sum":
        return -self + other

    def _at_least(self, least: int) -> "Constraint":
        return Constraint(_Form(least - self._constant, self._terms))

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


@dataclass(frozen=True, eq=False)
class _Form:
    """The terms add up to at least ``least``; or, if there is a ``row``, the class has that."""

    least: int = 1
    terms: Terms = ()
    row: str | tuple[object, ...] | None = None
    depth: int = field(init=False)
    size: int = field(init=False)

    def __post_init__(self) -> None:
        inner = [term._form for _, term in self.terms]
        object.__setattr__(self, "depth", 1 + max((each.depth for each in inner), default=0))
        object.__setattr__(self, "size", 1 + sum(each.size for each in inner))
        if self.depth > _DEEPEST:
            raise InputError(f"a constraint may be nested at most {_DEEPEST} deep")
        if sum(abs(weight) for weight, _ in self.terms) > _HEAVIEST:
            raise InputError(f"the factors in a sum of rows may add up to at most {_HEAVIEST:,}")
        require_within("max_formula_size", self.size, "the constraint")


class Constraint(Sum):
    """A statement about the rows of the unknown class. ``has`` makes the simplest."""

    def __init__(self, form: _Form) -> None:
        super().__init__(((1, self),))
        self._form = form

    def _parts(self, of_all: bool) -> Terms:
        """Its terms if it says that all of them hold, or that any does. So chains stay flat."""
        terms = self._form.terms
        is_plain = bool(terms) and all(weight == 1 for weight, _ in terms)
        is_alike = is_plain and self._form.least == (len(terms) if of_all else 1)
        return terms if is_alike else self._terms

    def __and__(self, other: "Constraint") -> "Constraint":
        terms = self._parts(of_all=True) + _constraint(other)._parts(of_all=True)
        return Constraint(_Form(len(terms), terms))

    def __or__(self, other: "Constraint") -> "Constraint":
        terms = self._parts(of_all=False) + _constraint(other)._parts(of_all=False)
        return Constraint(_Form(1, terms))

    def __invert__(self) -> "Constraint":
        return Constraint(_Form(0, ((-1, self),)))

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
    return Constraint(_Form(row=row if isinstance(row, str) else tuple(row)))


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

    def row(self, row: str | tuple[object, ...]) -> Term:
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
        form = constraint._form
        if form.row is not None:
            return self.row(form.row)
        return gate(form.least, [(weight, self.term(inner)) for weight, inner in form.terms])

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
                terms = [(1, self.literal(text)) for text in literals if not text.startswith("#")]
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            if terms:
                found.append(gate(1, terms))
        return found


def own_conditions(
    universe: Universe, constraints: list[Constraint], files: list[PathLike], tests: list[Test]
) -> Own:
    speller = _Speller(universe)
    clauses = [clause for path in files for clause in speller.clauses(path)]
    return Own.of((), [*map(speller.term, constraints), *clauses], tests)
