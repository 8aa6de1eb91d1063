"""A learner on all its cases at once, as a model. A kind adds what ties its choices together.

1. At each choice exactly one option is picked.
2. A slot is right, or costs at most some amount, only if the pick does that.
3. The load of every case is at most α, or at most a given number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from oigsat.classes.core import shown_as
from oigsat.errors import EngineError
from oigsat.model.constraints import Groups, Model, WeightedSum
from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices, choices_of
from oigsat.problem.layout import Layout
from oigsat.problem.rules import Preferences, Rule, Table
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.ragged import lengths, ranges

# The number of this encoding in proofs and exports.
BY_PICKS = 1
# What a proof about a learner may say of the easier question that it refutes.
PROOF_KEYS = ("cases", "learner", "given")
# The cases of each size with their bound, in steps; None stands for α.
Demands = Sequence[tuple[Cases, int | None]]


class Formula(Protocol):
    model: Model

    def rule(self, values: Ints) -> Rule:
        """The learner in an assignment of the variables. Index 0 is unused."""


class Caps(NamedTuple):
    """Each says that a slot costs at most ``cost``. If it fails, the slot costs ``rise`` more."""

    slot: Ints
    cost: Ints
    rise: Ints


def _caps(cases: Cases) -> Caps:
    """One for each cost below a slot's stake. Without a loss, that is one for being right."""
    slots, costs = cases.slots, cases.scoring.costs
    if not costs:
        return Caps(np.arange(cases.slot_count), np.zeros_like(slots.stake), slots.stake)
    ladder = np.sort(costs.steps.T)
    cost, rise = ladder[slots.label, :-1], np.diff(ladder)[slots.label]
    is_cap = (rise > 0) & (cost < slots.stake[:, None])
    return Caps(is_cap.nonzero()[0], cost[is_cap], rise[is_cap])


class LoadFormula(ABC):
    """The bounds on the loads. ``_justify`` says what a cap needs in order to hold."""

    def __init__(self, layout: Layout, demands: Demands, deadline: Deadline) -> None:
        self.model, self._layout, self._deadline = Model(proof_keys=PROOF_KEYS), layout, deadline
        # By sample size, the variable of each cap, and the number of its case.
        self._caps: dict[int, tuple[Ints, Ints]] = {}
        for cases, bound in demands:
            if len(cases):
                caps = _caps(cases)
                holds = self._bound_loads(cases, caps, bound)
                self._caps[cases.n] = holds, cases.number[cases.slots.case[caps.slot]]
                self._justify(cases, caps, holds)

    @abstractmethod
    def _justify(self, cases: Cases, caps: Caps, holds: Ints) -> None: ...

    def touched(self, cases: Cases, variables: Ints) -> Cases:
        """Those of its cases whose loads depend on any of these variables."""
        holds, number = self._caps.get(cases.n, (variables[:0], variables[:0]))
        return cases.only(np.isin(cases.number, number[np.isin(holds, variables)]))

    def _bound_loads(self, cases: Cases, caps: Caps, bound: int | None) -> Ints:
        slots, scoring, after = cases.slots, cases.scoring, _after(cases)

        def meaning(cap: int) -> str:
            slot = caps.slot[cap]
            answer = _pairs(cases, [slots.point[slot]], [slots.label[slot]])
            within = f" with a loss of at most {caps.cost[cap] * scoring.step}"
            return (
                f"{after(slots.training[slot])} predicts {answer}{within if scoring.costs else ''}"
            )

        holds = self.model.add_variables(f"right at n={cases.n}", len(caps.slot), meaning)
        case = slots.case[caps.slot]
        order = case.argsort(kind="stable")
        by_case = Groups(offsets(np.bincount(case, minlength=len(cases))), -holds[order])
        room, weights = cases.credit + (bound or 0), (caps.rise * slots.weight[caps.slot])[order]
        if (weights == 1).all():
            self.model.at_most(by_case, room, plus_alpha=bound is None)
        else:
            apart = np.ones(len(weights), np.bool_)
            weighted = WeightedSum(by_case, room, bound is None, weights.astype(np.int64), apart)
            self.model.constraints.append(weighted)
        return holds


class PickFormula(LoadFormula):
    def __init__(self, layout: Layout, demands: Demands, deadline: Deadline) -> None:
        self._picks: list[tuple[Choices, Ints]] = []
        super().__init__(layout, demands, deadline)

    def _justify(self, cases: Cases, caps: Caps, holds: Ints) -> None:
        layout, slots, after = self._layout, cases.slots, _after(cases)
        choices, first_slot = choices_of(layout, cases, self._deadline), layout.choice_start(cases)

        def meaning(option: int) -> str:
            slot = first_slot[choices.choice[option]]
            where = after(slots.training[slot])
            if layout.sees_test_point or cases.pools.by_edge:
                where += f" at {cases.hypotheses.points[slots.point[slot]]}"
            picked = dict.fromkeys(choices.picked[option].tolist())
            return f"{where} picks {' '.join(member_text(cases, each) for each in picked)}"

        pick = self.model.add_variables(f"pick at n={cases.n}", len(choices.choice), meaning)
        self._limit_picks(choices, pick)
        self._picks.append((choices, pick))
        first_cap = offsets(np.bincount(caps.slot))
        counts = lengths(first_cap)[choices.slot]
        cap = ranges(first_cap[choices.slot], counts)
        meets = (slots.stake[choices.slot] - choices.saving).repeat(counts) <= caps.cost[cap]
        cap = np.concatenate((np.arange(len(holds)), cap[meets]))
        literals = np.concatenate((-holds, pick[choices.option].repeat(counts)[meets]))
        self.model.add_clauses(
            Groups(offsets(np.bincount(cap)), literals[cap.argsort(kind="stable")])
        )

    def _limit_picks(self, choices: Choices, pick: Ints) -> None:
        self.model.exactly_one(Groups(choices.start, pick))

    def _picked(self, values: Ints) -> Table:
        """Under each key, all that is picked there."""
        table: dict[tuple[int, ...], dict[int, None]] = {}
        for choices, variables in self._picks:
            picked, keys = values[variables] != 0, self._layout.keys(choices.cases)
            for key, row in zip(
                choices.key[picked].tolist(), choices.picked[picked].tolist(), strict=True
            ):
                table.setdefault(keys[key], {}).update(dict.fromkeys(row))
        return {key: list(members) for key, members in table.items()}

    def rule(self, values: Ints) -> Rule:
        for choices, variables in self._picks:
            made = choices.choice[values[variables] != 0]
            if not np.array_equal(made, np.arange(len(choices.start) - 1)):
                raise EngineError("the solver's learner does not make exactly one pick")
        return Preferences(self._layout, self._picked(values))


def member_text(cases: Cases, member: int) -> str:
    """A hypothesis or a labelling, by its labels; or a label."""
    said = cases.hypotheses.spell(cases.pools.says[:, member])
    return said[0] if cases.pools.of_labels else shown_as(said)


def _pairs(cases: Cases, points: Sequence[int], labels: Sequence[int]) -> str:
    spelled = zip(points, cases.hypotheses.spell(labels), strict=True)
    return ",".join(f"{cases.hypotheses.points[point]}={label}" for point, label in spelled)


def _after(cases: Cases) -> Callable[[int], str]:
    """Puts a training set, given by its number, into words."""

    @cache
    def words(number: int) -> str:
        points, labels = (each[number].tolist() for each in cases.trainings)
        return f"after {{{_pairs(cases, points, labels)}}}"

    return words
