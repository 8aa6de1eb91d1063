"""What ``--explain`` says of a "no", in the user's points and labels."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from oigsat.questions.synthesis.counting import Count
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.learner import copies_in, labelled, pairs_text


@dataclass(frozen=True)
class Slot:
    """After ``train``, whose points may have several ``copies``, the truth ``at`` a point."""

    train: dict[str, str]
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
        cases, hypotheses = count.cases, count.cases.hypotheses

        def spelled(slot: int) -> Slot:
            training, point = cases.trainings[cases.training[slot]], cases.point[slot]
            train = labelled(hypotheses, training.points, training.labels)
            truth = hypotheses.points[point], hypotheses.labels[cases.label[slot]]
            return Slot(train, copies_in(hypotheses, training.points), *truth)

        sizes = len(count.clashes), int((count.case_weights > 0).sum())
        return cls(*sizes, *count.totals, tuple(map(spelled, count.example().tolist())))


@dataclass(frozen=True)
class Explanation:
    """Labelled samples that no learner of the kind serves together with ``alpha`` mistakes.

    If ``minimal``, any one of them can be left out and the rest be served. With repeats, ``copies``
    says how often each has its points. A ``counting`` on many samples comes without them.
    """

    alpha: int
    cases: tuple[dict[str, str], ...]
    minimal: bool | None
    copies: tuple[dict[str, int], ...] | None = None
    counting: Counting | None = None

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
            subject = kind.no_words.format(kind.name)
            lines.append(f"{subject} these with α = {self.alpha} {where} ({size}):")
            copies = self.copies or [None] * len(self.cases)
            lines += [f"  {pairs_text(*case)}" for case in zip(self.cases, copies, strict=True)]
        return lines
