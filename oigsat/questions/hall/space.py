"""The class as the search sees it, and the samples that it finds there."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.classes.symmetry import renamed_columns
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.one_inclusion import Graph, build_graph, graph_cells, require_buildable
from oigsat.graphs.setting import Setting
from oigsat.questions.hall.kernels.agnostic import Grid
from oigsat.questions.hall.kernels.cells import Cells
from oigsat.questions.hall.kernels.path import DISTINCT, REPEATS
from oigsat.questions.hall.kernels.realizable import Table
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit, limits

_MOST_REMEMBERED = 200_000


@dataclass(frozen=True)
class Sample:
    """Points of the space. A ``filler`` takes all other positions, at least two."""

    points: tuple[int, ...]
    filler: int | None = None

    @property
    def least_size(self) -> int:
        return len(self.points) if self.filler is None else len(self.points) + 2


@dataclass(eq=False)
class Space:
    """All that a worker needs. Point ``i`` of the space stands for the class's ``twins[i]``."""

    hypotheses: HypothesisClass
    setting: Setting
    distinct: bool
    prunes: bool
    twins: list[list[int]] = field(init=False)
    columns: Ints = field(init=False)
    # What the mark of undefined cells is called in each column, or −1.
    marks: Ints = field(init=False)
    # Permutations of the space's points, each beside its inverse.
    symmetries: Ints = field(init=False)
    max_graph_size: int = field(default_factory=lambda: limit("max_graph_size"))

    def __post_init__(self) -> None:
        renamed = renamed_columns(self.hypotheses.columns)
        groups: dict[object, list[int]] = {}
        patterns, mark = renamed, self.setting.mark(self.hypotheses)
        if self.setting.loss is not None:
            patterns = self.hypotheses.columns
        elif mark is not None:
            patterns = np.hstack((renamed, self.hypotheses.columns == mark))
        for point, pattern in enumerate(patterns):
            groups.setdefault(pattern.tobytes() if self.prunes else point, []).append(point)
        self.twins = list(groups.values())
        firsts = [twins[0] for twins in self.twins]
        self.columns, self.marks = renamed[firsts], np.full(len(firsts), -1, np.int32)
        if mark is not None:
            points, rows = np.nonzero(self.hypotheses.columns[firsts] == mark)
            self.marks[points] = self.columns[points, rows]
        self._passed: dict[bytes, Fraction] = {}
        self.use_symmetries(np.empty((0, sum(self.columns.shape)), np.int32))

    def __getstate__(self) -> dict[str, Any]:
        """A worker has no use for what the symmetries do to the rows, nor for others' graphs."""
        return vars(self) | {"_on_rows": None, "_passed": {}}

    def use_symmetries(self, elements: Ints) -> None:
        forward, self._on_rows = np.split(elements, [len(self)], axis=1)
        self.symmetries = np.stack((forward, forward.argsort(axis=1)), axis=1, dtype=np.int32)

    def row_order(self, symmetry: int) -> Ints:
        """The order of the rows in which each point's column becomes that of its image."""
        return np.argsort(self._on_rows[symmetry])

    def __len__(self) -> int:
        return len(self.twins)

    @property
    def scope(self) -> int:
        return DISTINCT if self.distinct else REPEATS

    @property
    def fills(self) -> bool:
        """Whether the tree holds only the points that occur once, and a filler does the rest."""
        return not (self.distinct or self.setting.agnostic)

    @property
    def renames(self) -> bool:
        """Whether renaming the labels at a point, as ``columns`` does, keeps every value."""
        return self.setting.loss is None and self.setting.mark(self.hypotheses) is None

    @property
    def bounded(self) -> bool:
        """Whether the plain question's bounds at the root apply, in which a mark is a label.

        Lists and marks only make a sample easier. A loss may not.
        """
        return self.renames or not (self.setting.loss or self.setting.agnostic)

    @property
    def heads(self) -> int:
        """The size of a list, which gains nothing past the number of labels."""
        return min(self.setting.list_size, len(self.hypotheses.labels))

    @property
    def covers(self) -> bool:
        """Whether the covering bound applies."""
        return self.setting.agnostic and self.renames and not self.setting.acyclic

    @property
    def by_mean(self) -> bool:
        """Whether a sample's value is a matter of its mean credit alone."""
        return self.covers and len(self.hypotheses.labels) == 2 and self.heads == 1

    def size(self, n: int) -> int:
        """The least size with the same samples as n, but for further copies of a filler."""
        return min(n, len(self) + 1) if self.fills else n

    def copies(self, scope: int, n: int) -> Ints:
        """How often the tree may take each point."""
        if scope == DISTINCT:
            return np.array(list(map(len, self.twins)), np.int32)
        return np.full(len(self), n if self.setting.agnostic else 1, np.int32)

    def first_sample(self, n: int) -> Sample:
        if self.distinct:
            ranks = sorted(
                (copy, i)
                for i, twins in enumerate(self.twins)
                for copy in range(min(len(twins), n))
            )
            return Sample(tuple(point for _, point in ranks[:n]))
        if self.fills and n > len(self):
            return Sample(tuple(range(1, len(self))), 0)
        return Sample(tuple(position % len(self) for position in range(n)))

    def in_class(self, sample: Sample, n: int | None = None) -> Counter[int]:
        """The class's points in a sample of size n, by default the shortest, in their order."""
        counts = Counter(sample.points)
        if sample.filler is not None:
            counts[sample.filler] = (n or sample.least_size) - len(sample.points)
        if self.distinct:
            return Counter(sorted(x for i, count in counts.items() for x in self.twins[i][:count]))
        return Counter({self.twins[i][0]: counts[i] for i in sorted(counts)})

    def graph(self, sample: Sample, deadline: Deadline, n: int | None = None) -> Graph:
        with limits(max_graph_size=self.max_graph_size):
            points = list(self.in_class(sample, n).elements())
            return build_graph(self.hypotheses, points, self.setting, deadline)

    def solve(self, sample: Sample, engine: Engine, goal: Fraction | None = None) -> Fraction:
        """The sample's value; or, if that is at most ``goal``, perhaps just the goal."""
        question = SampleQuestion(self.graph(sample, engine.run.deadline), self.setting)
        if goal is not None and self.setting.loss and self._keeps(question, engine, goal):
            return goal
        bounds = engine.answer(question)
        if not bounds.closed:
            engine.run.deadline.check()
            raise EngineError("a sample's LP could not be made exact; `solve` gives its bounds")
        return bounds.lower

    def _keeps(self, question: SampleQuestion, engine: Engine, goal: Fraction) -> bool:
        """Under a loss, one question is much cheaper than the optimum, and graphs recur."""
        key, goal = question.graph.digest, min(goal, question.ceiling)
        if key in self._passed and self._passed[key] <= goal:
            return True
        learner = question.quick_learner(goal) or engine.answer(question, goal).learner
        if learner is None or learner.value > goal:
            return False
        if self.prunes and len(self._passed) < _MOST_REMEMBERED:
            self._passed[key] = learner.value
        return True

    def cells(self, n: int) -> int:
        return graph_cells(self.hypotheses, n, self.setting)

    def require_feasible(self, n: int) -> None:
        """Refuse now a size whose graphs could not be built."""
        require_buildable(self.cells(n) // n, n)

    def enough_credit(self, n: int, alpha: Fraction) -> int:
        """The sum of credits from which the covering bound is at most α."""
        k = self.setting.label_count(self.hypotheses)
        return max(min(ceil((Fraction(n * (k - 1), k) - alpha) * k**n * (k - 1)), 2**62), 0)

    @cached_property
    def table(self) -> Table:
        labels = self.columns.max(axis=1).astype(np.int32) + 1
        by_labels = np.argsort(-labels, kind="stable").astype(np.int32)
        salt = np.random.default_rng(0).integers(1 << 30, size=len(self))
        harper = offsets(np.bitwise_count(np.arange(len(self.hypotheses))))
        return Table(self.columns, labels, by_labels, salt, harper)

    @cached_property
    def grid(self) -> Grid:
        labels = self.setting.label_count(self.hypotheses)
        return Grid(self.columns, labels, len(self.hypotheses.labels) - labels, self.marks)

    @cached_property
    def liveliest_first(self) -> Ints:
        """The points, by how many pairs of rows they split."""
        unsplit = [(np.bincount(column) ** 2).sum() for column in self.columns]
        return np.argsort(unsplit, kind="stable").astype(np.int32)

    def most_slots(self, n: int) -> int:
        """An edge has at most twice its excess in slots, and Harper's inequality bounds that."""
        return min(2 * int(self.table.harper[-1]), n * len(self.hypotheses)) + 2

    def empty_cells(self, levels: int, n: int) -> Cells:
        """Room for graphs on n points."""
        rows, slots = len(self.hypotheses), self.most_slots(n)
        widths = (2, rows, rows + 1, slots // 2 + 1, slots)
        by_level = [np.empty((levels, width), np.int32) for width in widths]
        tally = np.zeros((2, self.table.labels.max()), np.int32)
        scratch = np.empty((2, rows + 1), np.int32)
        return Cells._make((*by_level, *scratch, tally, self.marks, self.heads))
