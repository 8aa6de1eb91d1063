"""What ``--explain`` says of a "no", in the user's points and labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from oigsat.problem.cases import CaseName, Cases
from oigsat.problem.kind import Kind
from oigsat.questions.synthesis.counting import Count
from oigsat.questions.synthesis.learner import Examples, pairs_text


@dataclass(frozen=True)
class Slot:
    """After ``train``, whose points may have several ``copies``, the truth ``at`` a point."""

    train: dict[str, Any]
    copies: dict[str, int]
    at: str
    label: str


@dataclass(frozen=True)
class Counting:
    """Every learner errs in each of the ``clashes``, such as the ``example``.

    By their weights that makes ``mistakes``, which labelled ``samples`` of this ``weight`` share.
    """

    clashes: int
    samples: int
    mistakes: int
    weight: int
    example: tuple[Slot, ...]

    @classmethod
    def of(cls, count: Count) -> Self:
        cases, slots, hypotheses = count.cases, count.cases.slots, count.cases.hypotheses

        def spelled(slot: int) -> Slot:
            train = Examples.of(hypotheses, *(a[slots.training[slot]] for a in cases.trainings))
            truth = hypotheses.points[slots.point[slot]], hypotheses.labels[slots.label[slot]]
            return Slot(*train, *truth)

        sizes = len(count.clashes), int((count.case_weights > 0).sum())
        return cls(*sizes, *count.totals, tuple(map(spelled, count.example().tolist())))


@dataclass(frozen=True)
class Explanation:
    """Labelled samples that no learner of the kind serves together with ``alpha`` mistakes.

    If ``minimal``, any one of them can be left out and the rest be served. With repeats, ``copies``
    says how often each has its points. A ``counting`` on many samples comes without them.
    """

    alpha: Fraction
    cases: tuple[dict[str, Any], ...]
    minimal: bool | None
    copies: tuple[dict[str, int], ...] | None = None
    counting: Counting | None = None

    @classmethod
    def of(
        cls,
        cases: Cases,
        alpha: Fraction,
        names: Iterable[CaseName],
        minimal: bool | None,
        counting: Counting | None,
    ) -> Self:
        hypotheses, spelled = cases.hypotheses, []
        for sample, truth in sorted(names, key=lambda name: (len(name[0]), name)):
            labels = truth if isinstance(truth, tuple) else hypotheses.columns[sample, truth]
            spelled.append(Examples.of(hypotheses, sample, labels))
        copies = tuple(each.copies for each in spelled) if cases.samples.repeats else None
        return cls(alpha, tuple(each.labels for each in spelled), minimal, copies, counting)

    def lines(self, kind: Kind, where: str) -> list[str]:
        lines = []
        if count := self.counting:
            lines.append(f"no {kind.name} learner makes all of these predictions, which clash:")
            for slot in count.example:
                train = pairs_text(slot.train, slot.copies)
                lines.append(f"  after {{{train}}}: {slot.at}={slot.label}")
            lines.append(
                f"by their weights, {count.clashes:,} clashes put {count.mistakes:,} mistakes on "
                f"samples that weigh {count.weight:,}, so one gets at least "
                f"{Fraction(count.mistakes, count.weight)} {where}"
            )
        if self.minimal is not None:
            size = "none can be left out" if self.minimal else "time ran out"
            subject = "some ERM fails" if kind.adversarial else f"no {kind.name} learner serves"
            lines.append(f"{subject} these with α = {self.alpha} {where} ({size}):")
            copies = self.copies or [None] * len(self.cases)
            lines += [f"  {pairs_text(*case)}" for case in zip(self.cases, copies, strict=True)]
        return lines
