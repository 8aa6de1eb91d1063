"""What a search has established. It is true at every moment, wherever Ctrl-C lands."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from oigsat.questions.hall.kernels.path import UP_TO
from oigsat.questions.hall.root_bounds import Proved, RootBounds
from oigsat.questions.hall.space import Sample, Space
from oigsat.questions.hall.trace import Trace
from oigsat.support.deadline import Deadline, OutOfTime


@dataclass
class Effort:
    solved: int = 0
    bounds: int = 0


@dataclass
class Ledger:
    """Sizes are those of ``Space.size``."""

    space: Space
    root_bounds: RootBounds
    # How many leaves a tree may have and still be recorded.
    most_leaves: int = 0
    # The worst sample of each shape: its number of points, and whether it has a filler.
    samples: dict[tuple[int, bool], tuple[Sample, Fraction]] = field(default_factory=dict)
    proved: list[Proved] = field(default_factory=list)
    effort: dict[int, Effort] = field(default_factory=dict)

    def new_trace(self) -> Trace | None:
        return Trace(self.most_leaves) if self.most_leaves else None

    def offer(self, sample: Sample, value: Fraction) -> None:
        shape = len(sample.points), sample.filler is not None
        if shape not in self.samples or value > self.samples[shape][1]:
            self.samples[shape] = sample, value

    def worst(self, scope: int, n: int) -> tuple[Sample, Fraction] | None:
        """The worst sample found; of equals the longest, or for sizes up to n the shortest."""
        fitting = (
            (sample, value)
            for sample, value in tuple(self.samples.values())
            if sample.least_size == n
            or (sample.least_size < n and (scope == UP_TO or sample.filler is not None))
        )
        sign = -1 if scope == UP_TO else 1
        return max(
            fitting,
            key=lambda found: (found[1], sign * found[0].least_size, found[0].filler is None),
            default=None,
        )

    def lower(self, scope: int, n: int) -> Fraction:
        found = self.worst(scope, n)
        return found[1] if found else Fraction(0)

    def upper(self, scope: int, n: int) -> Proved:
        """Of equal bounds, a rule at the root comes before a tree, and a later tree first."""
        trees = [
            each
            for each in reversed(self.proved)
            if (each.claim.scope, each.claim.n) == (scope, n)
            or (each.claim.scope == UP_TO and each.claim.n >= min(n, len(self.space)))
        ]
        root = self.root_bounds.of(n)
        return min(
            [root, *trees] if self.space.prunes else [*trees, root],
            key=lambda each: each.claim.alpha,
        )

    def tighten(self, sizes: Iterable[int], deadline: Deadline) -> None:
        """Find the dimensions, if they could lower the bound at one of these sizes."""
        scope = self.space.scope
        uppers = {n: self.upper(scope, n).claim.alpha for n in set(sizes)}
        with suppress(OutOfTime):
            self.root_bounds.try_to_beat(
                {n: upper for n, upper in uppers.items() if upper > self.lower(scope, n)}, deadline
            )

    def spent(self, n: int) -> Effort:
        return self.effort.setdefault(n, Effort())
