"""Whether one ψ for all test points makes a learner's predictions on one sample."""

from collections.abc import Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from oigsat.classes.core import Labelling, shown_as
from oigsat.problem.cases import Cases
from oigsat.questions.learners.levels import psi_values
from oigsat.questions.learners.subjects import Answer
from oigsat.support.ordering import depths


class Representation:
    """The predictions orient the sample's graph, unless an ``obstacle`` says why they do not."""

    def __init__(self, cases: Cases, answers: Mapping[int, Answer]) -> None:
        self._cases, self._labellings = (
            cases,
            list(map(cases.hypotheses.spell, cases.labelled()[1])),
        )
        self.obstacle: str | None = None
        # Pairs of a case that wins an edge and one that loses it.
        self._wins: list[tuple[int, int]] = []
        slots, size = cases.slots, cases.scoring.list_size
        for first, end in pairwise(cases.edge_start.tolist()):
            answer = answers[int(slots.training[first])]
            case_of = dict(
                zip(slots.label[first:end].tolist(), slots.case[first:end].tolist(), strict=True)
            )
            heads = [case for label, case in case_of.items() if answer.get(label) == 1]
            if len(heads) < min(size, len(case_of)) and len(answer) < size:
                self._stop(first, "has a tie" if size == 1 else "leaves a place in its list empty")
            elif any(chance != 1 for chance in answer.values()):
                self._stop(first, "draws a label at random")
            elif len(heads) < min(size, len(case_of)):
                self._stop(first, "predicts a label that no hypothesis with those labels gives")
            self._wins += [
                (h, case) for h in heads for case in case_of.values() if case not in heads
            ]

    def _stop(self, slot: int, reason: str) -> None:
        if self.obstacle is None:
            slots = self._cases.slots
            labels, hidden = self._labellings[slots.case[slot]], slots.position[slot]
            self.obstacle = (
                f"at {shown_as((*labels[:hidden], '?', *labels[hidden + 1 :]))} it {reason}"
            )

    def psi(self) -> dict[Labelling, Fraction] | None:
        level = depths(len(self._cases), *np.array(self._wins, np.int64).reshape(-1, 2).T)
        if self.obstacle or level.min() < 0:
            return None
        return dict(zip(self._labellings, psi_values(level, self._cases.n), strict=True))

    def cycle(self) -> tuple[Labelling, ...] | None:
        """Labellings of which each wins an edge against the next, round a circle."""
        sorter = TopologicalSorter[int]()
        for head, loser in () if self.obstacle else self._wins:
            sorter.add(loser, head)
        try:
            sorter.prepare()
        except CycleError as found:
            return tuple(self._labellings[case] for case in found.args[1][:-1])
        return None
