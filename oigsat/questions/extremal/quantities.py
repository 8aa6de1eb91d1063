"""What a condition can be about. A new quantity is a class here, and an entry in the checker."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import TYPE_CHECKING

from oigsat.errors import InputError

if TYPE_CHECKING:
    from oigsat.questions.extremal.conditions import Classes, Member
    from oigsat.questions.extremal.encoding import Encoding


class Quantity(ABC):
    """A measure of classes that can only fall in a subclass."""

    name: str
    is_whole = True
    # Whether it can only fall in a projection too.
    is_dimension = False

    def encoded_as(self, classes: "Classes") -> str:
        """The name of this, or of a simpler quantity that equals it on these classes."""
        return self.name

    @abstractmethod
    def extremes(self, classes: "Classes") -> tuple[Fraction, Fraction]:
        """The values for one labelling, and at least that of the whole universe."""

    @abstractmethod
    def measure(self, member: "Member") -> Fraction | int: ...

    @abstractmethod
    def at_most(self, encoding: "Encoding", bound: Fraction) -> None: ...

    @abstractmethod
    def at_least(self, encoding: "Encoding", bound: Fraction) -> None: ...


class _Size(Quantity):
    name = "size"

    def extremes(self, classes: "Classes") -> tuple[Fraction, Fraction]:
        return Fraction(1), Fraction(classes.universe.count)

    def measure(self, member: "Member") -> int:
        return len(member.hypotheses)

    def at_most(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.size_at_most(*encoding.whole, int(bound))

    def at_least(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.size_at_least(*encoding.whole, int(bound), encoding.premise)


class _UpToPoints(Quantity):
    def extremes(self, classes: "Classes") -> tuple[Fraction, Fraction]:
        most = classes.points * (classes.labels > classes.list_size)
        # A core of margin j has at least (k + 1)^j rows.
        fitting = (
            j
            for j in range(min(most, 64), 0, -1)
            if (classes.list_size + 1) ** j <= classes.universe.count
        )
        return Fraction(0), Fraction(next(fitting, 0))


class _Natarajan(_UpToPoints):
    name, is_dimension = "natarajan", True

    def measure(self, member: "Member") -> int:
        return member.dimensions.natarajan.lower

    def at_most(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.no_box(int(bound) + 1)

    def at_least(self, encoding: "Encoding", bound: Fraction) -> None:
        for witness in encoding.witnesses(int(bound)):
            encoding.box(*witness)


class _VC(_Natarajan):
    name = "vc"

    def encoded_as(self, classes: "Classes") -> str:
        if (classes.labels, classes.list_size) != (2, 1):
            raise InputError("vc is for two labels and no lists; use natarajan or ds")
        return "natarajan"


class _DS(_UpToPoints):
    name, is_dimension = "ds", True

    def encoded_as(self, classes: "Classes") -> str:
        """With one label to spare, the only pseudo-cube is the cube."""
        return "natarajan" if classes.labels == classes.list_size + 1 else self.name

    def measure(self, member: "Member") -> int:
        return member.dimensions.ds.lower

    def at_most(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.no_core(int(bound) + 1, int(bound))

    def at_least(self, encoding: "Encoding", bound: Fraction) -> None:
        for witness in encoding.witnesses(int(bound)):
            encoding.core(*witness, int(bound))


class _Alpha(Quantity):
    name, is_whole = "alpha", False

    def extremes(self, classes: "Classes") -> tuple[Fraction, Fraction]:
        spare = max(classes.labels - classes.list_size, 0)
        return Fraction(0), Fraction(classes.points * spare, classes.labels)

    def measure(self, member: "Member") -> Fraction:
        return member.optimum(acyclic=False).lower

    def at_most(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.density(*encoding.whole, bound, at_least=False)
        if not encoding.style.lazy:
            encoding.oriented(bound)

    def at_least(self, encoding: "Encoding", bound: Fraction) -> None:
        (witness,) = encoding.witnesses(encoding.classes.points)
        # Under a group the witness is the largest densest set, and otherwise a smallest one.
        encoding.core(*witness, math.ceil(bound) if encoding.merges else int(bound) + 1)
        encoding.density(*witness, bound, at_least=True)


class _Acyclic(_UpToPoints):
    name = "acyclic"

    def measure(self, member: "Member") -> Fraction:
        return member.optimum(acyclic=True).lower

    def at_most(self, encoding: "Encoding", bound: Fraction) -> None:
        encoding.no_core(encoding.classes.points, int(bound))

    def at_least(self, encoding: "Encoding", bound: Fraction) -> None:
        (witness,) = encoding.witnesses(encoding.classes.points)
        encoding.core(*witness, int(bound))


_ALL = (_Size(), _VC(), _Natarajan(), _DS(), _Alpha(), _Acyclic())
QUANTITIES: dict[str, Quantity] = {quantity.name: quantity for quantity in _ALL}
