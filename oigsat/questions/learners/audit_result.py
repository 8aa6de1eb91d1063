"""What ``audit`` returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from oigsat.classes.core import Labelling, shown_as
from oigsat.questions.learners.base import Chance
from oigsat.questions.learners.representation import Representation
from oigsat.support.result import Result
from oigsat.support.table import Table


@dataclass(frozen=True)
class Audit(Result):
    """The most (expected) leave-one-out mistakes beyond the credit, and where they are made.

    ``optimum`` is the least that any learner achieves: any deterministic one, unless the audited
    one is ``randomized``. After a time-out ``error`` is the most so far, or None.

    Over several sizes, ``results`` has an audit for each, and this is the one of most ``error``.
    """

    status: Literal["complete", "unknown"]
    samples_audited: int
    error: Chance | None = None
    optimum: Fraction | None = None
    randomized: bool = False
    sample: tuple[str, ...] = ()
    labelling: Labelling = ()
    # For a regularizer, how it was read.
    rule: str | None = None
    results: "tuple[Audit, ...]" = field(default=(), repr=False)
    _errors: dict[Labelling, Chance] = field(default_factory=dict, repr=False)
    _worst: Representation | None = field(default=None, repr=False)

    @property
    def n(self) -> int:
        return int(self.provenance.conventions.get("n") or len(self.sample))

    @property
    def error_rate(self) -> Chance | None:
        return None if self.error is None else self.error / self.n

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
        return dict(self._errors)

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
            "rule": self.rule,
            "n": self.n,
            "results": [each._json_fields() for each in self.results],
        }

    def _summary(self) -> list[str]:
        if self.error is None:
            return ["unknown: the time ran out on the first sample"]
        sign = "=" if self.status == "complete" else "≥"
        numerical = " (numerical)" if isinstance(self.error, float) else ""
        lines = [
            f"{self.status}: error {sign} {self.error}{numerical}, rate {sign} {self.error_rate} "
            f"(n = {self.n}, samples audited: {self.samples_audited:,})",
            f"worst: the sample {shown_as(self.sample)} labelled {shown_as(self.labelling)}",
        ]
        if self.rule is not None:
            lines.append(f"rule: {self.rule}")
        if self.optimum is not None:
            learners = "randomized" if self.randomized else "deterministic"
            lines.append(f"best {learners} learner: {self.optimum}, distance {self.distance}")
        if self._worst is None:
            return [lines[0], "no hypothesis is defined on a whole sample"]
        if self.obstacle is not None:
            return [*lines, f"no ψ below 1/n represents it on that sample: {self.obstacle}"]
        if cycle := self.cycle():
            circle = " < ".join(map(shown_as, (*cycle, cycle[0])))
            return [*lines, f"no symmetric ψ represents it on that sample; it would need {circle}"]
        return [*lines, "a symmetric ψ represents it on that sample"]

    def _details(self) -> Table | None:
        return self.table() if self.results else None

    def table(self) -> Table:
        """A line for each size; or, at one size, for each labelling of the worst sample."""
        if self.results:
            by_size = ((a.n, a.status, a.error, a.error_rate, a.optimum) for a in self.results)
            return Table(("n", "status", "error", "error rate", "optimum"), tuple(by_size))
        psi = self.psi() or {}
        rows = ((*labels, error, psi.get(labels)) for labels, error in self.errors().items())
        return Table((*self.sample, "error", "psi"), tuple(rows))
