"""What a condition can be about. A new quantity is a class here, and an entry in the checker."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import NamedTuple

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.job import info
from oigsat.questions.extremal.constraints import Constraints
from oigsat.questions.extremal.universe import Universe
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline

# None if the time ran out.
Value = Fraction | int | None


class Extremes(NamedTuple):
    """The value for one labelling, and at least that of the whole universe."""

    lowest: Fraction
    highest: Fraction


def optimum(
    found: HypothesisClass, list_size: int, acyclic: bool, deadline: Deadline
) -> Bounds[Orientation[Graph]]:
    """On all points, and fractional unless acyclic. The graph's vertices are the rows, in order."""
    setting = Setting(fractional=not acyclic, acyclic=acyclic, list_size=list_size)
    graph = build_graph(found, found.sample_indices(None), setting, deadline)
    return flow.optimize(graph, setting, deadline)


class Quantity(ABC):
    """A measure of classes that can only fall in a subclass."""

    name: str
    is_whole = True
    # Whether it can only fall in a projection too.
    is_dimension = False

    def encoded_as(self, universe: Universe) -> str:
        """The name of this, or of a simpler quantity that equals it in this universe."""
        return self.name

    @abstractmethod
    def extremes(self, universe: Universe) -> Extremes: ...

    @abstractmethod
    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        """As ``solve`` and ``info`` do, which know nothing of the encoding."""

    @abstractmethod
    def at_most(self, encoding: Constraints, bound: Fraction) -> None: ...

    @abstractmethod
    def at_least(self, encoding: Constraints, bound: Fraction) -> None: ...


class _Size(Quantity):
    name = "size"

    def extremes(self, universe: Universe) -> Extremes:
        return Extremes(Fraction(1), Fraction(universe.count))

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        return len(found)

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.size_at_most(*encoding.whole, int(bound))

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.size_at_least(*encoding.whole, int(bound), encoding.premise)


class _UpToPoints(Quantity):
    def extremes(self, universe: Universe) -> Extremes:
        most = universe.points if universe.labels > universe.list_size else 0
        # A core of margin j has at least (k + 1)^j rows.
        fitting = (
            j
            for j in range(min(most, 64), 0, -1)
            if (universe.list_size + 1) ** j <= universe.count
        )
        return Extremes(Fraction(0), Fraction(next(fitting, 0)))


class _Natarajan(_UpToPoints):
    name, is_dimension = "natarajan", True

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        return info(found, time_limit=deadline.remaining, list_size=list_size).natarajan.value

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.no_box(int(bound) + 1)

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        for witness in encoding.witnesses(int(bound)):
            encoding.box(*witness)


class _VC(_Natarajan):
    name = "vc"

    def encoded_as(self, universe: Universe) -> str:
        if (universe.labels, universe.list_size) != (2, 1):
            raise InputError("vc is for two labels and no lists; use natarajan or ds")
        return "natarajan"


class _DS(_UpToPoints):
    name, is_dimension = "ds", True

    def encoded_as(self, universe: Universe) -> str:
        """With one label to spare, the only pseudo-cube is the cube."""
        return "natarajan" if universe.labels == universe.list_size + 1 else self.name

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        return info(found, time_limit=deadline.remaining, list_size=list_size).ds.value

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.no_core(int(bound) + 1, int(bound))

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        for witness in encoding.witnesses(int(bound)):
            encoding.core(*witness, int(bound))


class _Alpha(Quantity):
    name, is_whole = "alpha", False

    def extremes(self, universe: Universe) -> Extremes:
        spare = max(universe.labels - universe.list_size, 0)
        return Extremes(Fraction(0), Fraction(universe.points * spare, universe.labels))

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        bounds = optimum(found, list_size, acyclic=False, deadline=deadline)
        return bounds.lower if bounds.closed else None

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.density(*encoding.whole, bound, at_least=False)
        if not encoding.style.lazy:
            encoding.oriented(bound)

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        (witness,) = encoding.witnesses(encoding.universe.points)
        # Under a group the witness is the largest densest set, and otherwise a smallest one.
        encoding.core(*witness, math.ceil(bound) if encoding.merges else int(bound) + 1)
        encoding.density(*witness, bound, at_least=True)


class _Acyclic(_UpToPoints):
    name = "acyclic"

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        bounds = optimum(found, list_size, acyclic=True, deadline=deadline)
        return bounds.lower if bounds.closed else None

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        encoding.no_core(encoding.universe.points, int(bound))

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        (witness,) = encoding.witnesses(encoding.universe.points)
        encoding.core(*witness, int(bound))


_ALL = (_Size(), _VC(), _Natarajan(), _DS(), _Alpha(), _Acyclic())
QUANTITIES: dict[str, Quantity] = {quantity.name: quantity for quantity in _ALL}
