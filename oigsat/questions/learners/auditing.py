"""``audit``: the exact transductive error of a user's learner or regularizer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import Any, Literal, Unpack

from oigsat.classes.core import HypothesisClass, Labelling, shown_as
from oigsat.classes.load import Source
from oigsat.errors import InputError
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import GraphOptions, Setting, takes_options
from oigsat.questions.hall.job import hall
from oigsat.questions.learners.base import Chance
from oigsat.questions.learners.replay import Replay, replay
from oigsat.questions.learners.rules import Subject, rule_of
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.finishing import (
    job,
)
from oigsat.support.notation import sample_sizes
from oigsat.support.result import Exactness, Provenance, Result
from oigsat.support.table import Table


@dataclass(frozen=True)
class Audit(Result):
    """The most (expected) leave-one-out mistakes beyond the credit, and where they are made.

    ``optimum`` is the least that any learner achieves: any deterministic one, unless the audited
    one is ``randomized``. After a time-out ``error`` is the most so far, or None.
    """

    status: Literal["complete", "unknown"]
    samples_audited: int
    error: Chance | None = None
    optimum: Fraction | None = None
    randomized: bool = False
    sample: tuple[str, ...] = ()
    labelling: Labelling = ()
    _worst: Replay | None = field(default=None, repr=False)

    @property
    def error_rate(self) -> Chance | None:
        return None if self.error is None else self.error / len(self.sample)

    @property
    def distance(self) -> Chance | None:
        """``error`` less ``optimum``."""
        return None if self.error is None or self.optimum is None else self.error - self.optimum

    @property
    def obstacle(self) -> str | None:
        """Why the choices on the worst sample are no orientation; then there is no ψ or cycle."""
        return None if self._worst is None else self._worst.obstacle

    def errors(self) -> dict[Labelling, Chance]:
        """The error on each labelling of the worst sample."""
        if self._worst is None:
            return {}
        return dict(zip(self._worst.graph.labellings(), self._worst.errors, strict=True))

    def psi(self) -> dict[Labelling, Fraction] | None:
        """One ψ in [0, 1/n) for all test points that makes the same choices on the worst sample."""
        return None if self._worst is None else self._worst.psi()

    def cycle(self) -> tuple[Labelling, ...] | None:
        """Labellings that rule out such a ψ: each is preferred to the next, round a circle."""
        return None if self._worst is None else self._worst.cycle()

    def _json_fields(self) -> dict[str, Any]:
        numbers = {name: getattr(self, name) for name in ("error", "optimum", "distance")}
        psi, cycle = self.psi(), self.cycle()
        return {
            "status": self.status,
            **{name: str(x) if isinstance(x, Fraction) else x for name, x in numbers.items()},
            "randomized": self.randomized,
            "samples_audited": self.samples_audited,
            "sample": list(self.sample),
            "labelling": list(self.labelling),
            "psi": psi and [{"labels": list(v), "value": str(value)} for v, value in psi.items()],
            "cycle": cycle and list(map(list, cycle)),
            "obstacle": self.obstacle,
        }

    def _summary(self) -> list[str]:
        if self.error is None:
            return ["unknown: the time ran out on the first sample"]
        sign = "=" if self.status == "complete" else "≥"
        numerical = " (numerical)" if isinstance(self.error, float) else ""
        lines = [
            f"{self.status}: error {sign} {self.error}{numerical}, rate {sign} {self.error_rate} "
            f"(n = {len(self.sample)}, samples audited: {self.samples_audited:,})",
            f"worst: the sample {shown_as(self.sample)} labelled {shown_as(self.labelling)}",
        ]
        if self.optimum is not None:
            learners = "randomized" if self.randomized else "deterministic"
            lines.append(f"best {learners} learner: {self.optimum}, distance {self.distance}")
        if self.obstacle is not None:
            return [*lines, f"no ψ below 1/n represents it on that sample: {self.obstacle}"]
        if cycle := self.cycle():
            circle = " < ".join(map(shown_as, (*cycle, cycle[0])))
            return [*lines, f"no symmetric ψ represents it on that sample; it would need {circle}"]
        return [*lines, "a symmetric ψ represents it on that sample"]

    def table(self) -> Table:
        psi = self.psi() or {}
        rows = ((*labels, error, psi.get(labels)) for labels, error in self.errors().items())
        return Table((*self.sample, "error", "psi"), tuple(rows))


def _samples(
    hypotheses: HypothesisClass, n: int, distinct: bool, every_order: bool
) -> Iterator[tuple[int, ...]]:
    points = range(len(hypotheses.points))
    if not distinct:
        return (
            product(points, repeat=n) if every_order else combinations_with_replacement(points, n)
        )
    if n > len(points):
        raise InputError(f"no sample has {n} distinct points: the class has {len(points)}")
    return permutations(points, n) if every_order else combinations(points, n)


@takes_options
@job
def audit(
    hypotheses: Source,
    learner: Subject,
    *,
    sample: Iterable[object] | None = None,
    n: int | None = None,
    distinct: bool = False,
    every_order: bool = False,
    soft: bool = False,
    time_limit: float | None = None,
    **options: Unpack[GraphOptions],
) -> Audit:
    """The transductive error of ``learner`` on one sample, or on all samples of size ``n``.

    ``learner`` is a ``Learner``; or a function of ``(train, at)`` that returns a label, or labels
    with their probabilities; or a table from hypotheses to ψ, perhaps one for each test point.
    Samples list their points in the class's order, unless ``every_order``.

    >>> audit("ball:3,1", lambda train, at: "1").error
    Fraction(3, 1)
    """
    deadline, setting = Deadline.after(time_limit), Setting.of(options)
    loaded = setting.load(hypotheses)
    rule = rule_of(learner, loaded, setting, soft)
    conventions: dict[str, Any] = {"agnostic": setting.agnostic, "soft": soft}
    if n is None:
        if distinct or every_order:
            raise InputError(f"{'distinct' if distinct else 'every_order'} needs n")
        samples: Iterable[tuple[int, ...]] = [loaded.sample_indices(sample)]
    else:
        size, *others = sample_sizes(n)
        if others or sample is not None:
            raise InputError("an audit is about one sample, or about one size n")
        samples = _samples(loaded, size, distinct, every_order)
        conventions |= {"n": size, "distinct": distinct, "every_order": every_order}

    worst, audited, randomized, is_float, complete = None, 0, False, False, False
    with suppress(OutOfTime):
        for points in samples:
            played = replay(build_graph(loaded, points, setting, deadline), rule, deadline)
            audited, randomized = audited + 1, randomized or played.randomized
            is_float = is_float or any(isinstance(error, float) for error in played.errors)
            if worst is None or max(played.errors) > max(worst.errors):
                worst = played
        complete = True
    exactness: Exactness = "bound" if not complete else "numerical" if is_float else "exact"
    provenance = Provenance.of(loaded, exactness, **conventions)
    if worst is None:
        return Audit("unknown", 0, provenance=provenance)

    optimum, best = None, replace(setting, fractional=randomized)
    if complete and n is None:
        bounds = flow.optimize(worst.graph, best, deadline)
        optimum = bounds.upper if bounds.closed else None
    elif complete:
        table = hall(loaded, n, distinct=distinct, time_limit=deadline.remaining, **vars(best))
        optimum = table.results[0].alpha
    error = max(worst.errors)
    return Audit(
        "complete" if complete else "unknown",
        audited,
        float(error) if is_float else error,
        optimum,
        randomized,
        worst.graph.point_names,
        worst.graph.labelling(worst.errors.index(error)),
        worst,
        provenance=provenance,
    )
