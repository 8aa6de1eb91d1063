"""A restricted learner on all samples at once, as a model.

1. At each *contest*, a training set with or without the test point, exactly one option is picked.
2. A slot is right only if the picked hypothesis gives its label.
3. Every case has at most α slots that are not right, or at most a given number.
4. For an ordered kind, the pick precedes its rivals in the order that serves the contest.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oigsat.classes.core import HypothesisClass, shown_as
from oigsat.errors import EngineError
from oigsat.model.constraints import Groups, Model, Order
from oigsat.questions.synthesis.cases import Cases, Training
from oigsat.questions.synthesis.kinds import PROPER, WORST_ERM, Key, Kind
from oigsat.support.arrays import Bools, Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# The preferred hypotheses under each key.
Picks = dict[Key, list[int]]


@dataclass(frozen=True, eq=False)
class Contest:
    """One choice. ``hits[i, j]`` says that ``options[i]`` is right on the ``j``-th of ``slots``.

    Options with the same ``effect`` are right on the same slots.
    """

    key: Key
    training: Training
    slots: slice
    options: Ints
    hits: Bools
    effect: Ints


def contests_of(kind: Kind, cases: Cases, deadline: Deadline) -> list[Contest]:
    columns, everyone = cases.hypotheses.columns, np.arange(len(cases.hypotheses))
    contests, kept_cells = [], 0
    for training, point, slots in cases.runs(kind.sees_test_point):
        deadline.check()
        options = everyone if kind is PROPER else training.fitting
        cells = len(options) * (slots.stop - slots.start)
        require_within("max_graph_size", kept_cells + cells, "the table of the learner's options")
        hits = columns[cases.point[slots, None], options] == cases.label[slots, None]
        effect = lexicographic_keys(np.packbits(hits, axis=0))
        if not kind.spans_sizes:
            # One option for each useful effect is enough where no other contest ranks them.
            kept = np.sort(np.unique(effect, return_index=True)[1])
            kept = kept[hits[:, kept].any(axis=0)]
            options, hits, effect = options[kept], hits[:, kept], effect[kept]
        kept_cells += hits.size
        key = kind.key(training.points, training.labels, point)
        contests.append(Contest(key, training, slots, options, hits.T, effect))
    return contests


class LearnerModel:
    """``demands`` pairs the cases of each size with their bound; None stands for α."""

    def __init__(
        self, kind: Kind, demands: Sequence[tuple[Cases, int | None]], deadline: Deadline
    ) -> None:
        self.model, self._kind, self._deadline = Model(), kind, deadline
        self._hypotheses = demands[0][0].hypotheses
        self._picks: list[tuple[Contest, Ints]] = []
        self._orders: dict[Key, Order] = {}
        for cases, bound in demands:
            if len(cases):
                right = self._count_mistakes(cases, bound)
                if kind is WORST_ERM:
                    # A case's slots have different training sets, so one learner misses them all.
                    self.model.add_clauses(Groups.of_rows(-right[:, None]))
                else:
                    self._pick(cases, right)
        if kind.ordered:
            self._rank()

    def _count_mistakes(self, cases: Cases, bound: int | None) -> Ints:
        hypotheses = self._hypotheses

        def meaning(slot: int) -> str:
            answer = _pairs(hypotheses, [cases.point[slot]], [cases.label[slot]])
            return f"{_after(hypotheses, cases.trainings[cases.training[slot]])} predicts {answer}"

        right = self.model.add_variables(f"right at n={cases.n}", len(cases.case), meaning)
        by_case = Groups(offsets(cases.slot_count), -right[np.argsort(cases.case, kind="stable")])
        self.model.at_most(by_case, np.full(len(cases), bound or 0), plus_alpha=bound is None)
        return right

    def _pick(self, cases: Cases, right: Ints) -> None:
        hypotheses = self._hypotheses
        contests = contests_of(self._kind, cases, self._deadline)
        start = offsets(np.array([len(contest.options) for contest in contests]))

        def meaning(index: int) -> str:
            number = int(start.searchsorted(index, side="right")) - 1
            contest = contests[number]
            at = f" at {hypotheses.points[cases.point[contest.slots.start]]}"
            option = _row(hypotheses, int(contest.options[index - start[number]]))
            where = _after(hypotheses, contest.training) + at * self._kind.sees_test_point
            return f"{where} picks {option}"

        pick = self.model.add_variables(f"pick at n={cases.n}", int(start[-1]), meaning)
        self.model.exactly_one(Groups(start, pick))
        picks = list(zip(contests, np.split(pick, start[1:-1]), strict=True))
        self._picks += picks
        literals, sizes = [], []
        for contest, variables in picks:
            self._deadline.check()
            slot, option = np.nonzero(contest.hits.T)
            supporters = np.bincount(slot)
            firsts = offsets(supporters)[:-1]
            literals.append(np.insert(variables[option], firsts, -right[contest.slots]))
            sizes.append(supporters + 1)
        self.model.add_clauses(Groups(offsets(np.concatenate(sizes)), np.concatenate(literals)))

    def _rank(self) -> None:
        hypotheses = self._hypotheses
        pairs = sum(len(contest.options) ** 2 for contest, _ in self._picks)
        require_within("max_formula_size", 2 * pairs, "the formula")
        duels = defaultdict(list)
        for contest, variables in self._picks:
            self._deadline.check()
            winner, rival = np.nonzero(contest.effect[:, None] != contest.effect)
            options = contest.options.astype(np.int32)
            duels[contest.key].append((variables[winner], options[winner], options[rival]))
        clauses = [np.empty((0, 2), np.int32)]
        for key, parts in duels.items():
            self._deadline.check()
            pick, earlier, later = np.concatenate(parts, axis=1)
            name = " ".join(["order", *(hypotheses.points[point] for point in key)])
            before = self.model.order(
                name, len(hypotheses), earlier, later, lambda item: _row(hypotheses, item)
            )
            order = self.model.constraints[-1]
            assert isinstance(order, Order)
            self._orders[key] = order
            clauses.append(np.column_stack((-pick, before)))
        self.model.add_clauses(Groups.of_rows(np.concatenate(clauses)))

    def table(self, values: Ints) -> Picks:
        """The learner in an assignment of the variables (index 0 is unused)."""
        table: Picks = {}
        for contest, variables in self._picks:
            picked = contest.options[values[variables] != 0].tolist()
            if len(picked) != 1:
                raise EngineError("the solver's learner does not pick exactly one hypothesis")
            table.setdefault(contest.key, []).extend(picked)
        for key, order in self._orders.items():
            depth = order.depths(values)
            if depth.min() < 0:
                raise EngineError("the solver's order of the hypotheses has a cycle")
            table[key] = sorted({*table[key], *order.pairs.ravel().tolist()}, key=depth.__getitem__)
        return table


def _row(hypotheses: HypothesisClass, hypothesis: int) -> str:
    return shown_as(hypotheses.row(hypothesis))


def _pairs(hypotheses: HypothesisClass, points: Sequence[int], labels: Sequence[int]) -> str:
    spelled = zip(points, hypotheses.spell(labels), strict=True)
    return ",".join(f"{hypotheses.points[point]}={label}" for point, label in spelled)


def _after(hypotheses: HypothesisClass, training: Training) -> str:
    return f"after {{{_pairs(hypotheses, training.points, training.labels)}}}"


# Every released version stays, since stored proofs and exports name theirs.
ENCODERS = {1: LearnerModel}
