"""What a condition can be about. Each dimension of ``info --measure`` is a quantity too."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.job import info
from oigsat.questions.dimensions.measures import MEASURES, measured
from oigsat.questions.extremal import dimensions
from oigsat.questions.extremal.clauses import TRUE
from oigsat.questions.extremal.constraints import Constraints
from oigsat.questions.extremal.universe import Universe
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline
from oigsat.support.run import Run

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
        if not encoding.style.lazy or encoding.premise != TRUE:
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


Encoder = Callable[[Constraints, int], object]


def _left_to_tests(encoding: Constraints, bound: int) -> None:
    encoding.needs_tests = True


class _Measured(Quantity):
    """A dimension of ``info --measure``. A side without an encoder is tested on each solution."""

    def __init__(
        self, name: str, at_most: Encoder = _left_to_tests, at_least: Encoder = _left_to_tests
    ) -> None:
        self.name, self._at_most, self._at_least = name, at_most, at_least

    def encoded_as(self, universe: Universe) -> str:
        if universe.list_size > 1:
            raise InputError(f"{self.name} is not defined for lists")
        return self.name

    def extremes(self, universe: Universe) -> Extremes:
        most = MEASURES[self.name].most(universe.points, universe.count)
        return Extremes(Fraction(0), Fraction(most))

    def measure(self, found: HypothesisClass, list_size: int, deadline: Deadline) -> Value:
        measuring = measured(MEASURES[self.name], found, Run(deadline=deadline))
        return measuring.lower if measuring.lower == measuring.upper else None

    def at_most(self, encoding: Constraints, bound: Fraction) -> None:
        self._at_most(encoding, int(bound))

    def at_least(self, encoding: Constraints, bound: Fraction) -> None:
        self._at_least(encoding, int(bound))


class _NoClash(_Measured):
    def extremes(self, universe: Universe) -> Extremes:
        """With two labels, one point of each two suffices."""
        lowest, highest = super().extremes(universe)
        if universe.labels == 2:
            highest = min(highest, Fraction((universe.points + 1) // 2))
        return Extremes(lowest, highest)


class _Graph(_Measured):
    def encoded_as(self, universe: Universe) -> str:
        """With two labels, to agree in every way is to have every labelling."""
        name = super().encoded_as(universe)
        return "natarajan" if universe.labels == 2 else name


_ALL = (
    *(_Size(), _VC(), _Natarajan(), _DS(), _Alpha(), _Acyclic()),
    *map(_Measured, MEASURES),
    # These take the place of the plain ones.
    _Measured("teaching", dimensions.teaching_at_most, dimensions.teaching_at_least),
    _Measured("rtd", dimensions.rtd_at_most, dimensions.rtd_at_least),
    _NoClash("nctd", dimensions.nctd_at_most, dimensions.nctd_at_least),
    _Measured("littlestone", dimensions.littlestone_at_most, dimensions.littlestone_at_least),
    _Graph("graph", dimensions.graph_at_most, dimensions.graph_at_least),
)
QUANTITIES: dict[str, Quantity] = {quantity.name: quantity for quantity in _ALL}
