"""The kinds that break ties in the training loss by an order: ``global`` and ``local``."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from oigsat.errors import EngineError
from oigsat.model.constraints import Groups, Order
from oigsat.problem import pools
from oigsat.problem.cases import Cases, Key
from oigsat.problem.choices import Choices
from oigsat.problem.clashes import BY_CLASHES, BY_CLASHES_PER_EDGE, ClashFormula
from oigsat.problem.conflicts import ClashFinder, against_orders
from oigsat.problem.duels import BY_DUELS, DuelFormula
from oigsat.problem.family import Family
from oigsat.problem.formula import BY_PICKS, Demands, PickFormula, member_text
from oigsat.problem.kind import Encoder, Kind
from oigsat.problem.layout import Layout
from oigsat.problem.rules import Preferences, Rule
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Bools, Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, lengths, pieces, ranges


class OrderFormula(PickFormula):
    """A pick beats each rival that predicts otherwise, in the ranking that serves the choice.

    Under lists a choice names that many labels, and a pick need only beat the other labels.
    """

    def __init__(self, layout: Layout, demands: Demands, deadline: Deadline) -> None:
        self._cases = demands[-1][0]
        self._orders: dict[Key, Order] = {}
        # By option, the variable that puts its label in the list; 0 without lists.
        self._listed: dict[Choices, Ints] = {}
        super().__init__(layout, demands, deadline)
        pairs = sum(int((lengths(choices.start) ** 2).sum()) for choices, _ in self._picks)
        require_within("max_formula_size", 2 * pairs, "the formula")
        clauses = [np.empty((0, 3), np.int32)]
        for key, parts in self._duels().items():
            deadline.check()
            pick, excuse, winner, rival, lead = np.concatenate(parts, axis=1)
            if len(pick):
                beats, needed = self._beats(key, winner, rival, lead)
                clauses.append(np.column_stack((-pick, excuse, beats))[needed])
        self.model.add_clauses(Groups.of_nonzero(np.concatenate(clauses).astype(np.int32)))

    def _limit_picks(self, choices: Choices, pick: Ints) -> None:
        size = choices.cases.scoring.list_size
        if size == 1:
            self._listed[choices] = np.zeros_like(pick)
            return super()._limit_picks(choices, pick)
        first, label = distinct(choices.choice * (choices.effect.max() + 1) + choices.effect)
        listed = self.model.add_variables(
            f"listed at n={choices.cases.n}",
            len(first),
            lambda i: f"the label of x{pick[first[i]]} is in the list",
        )
        by_choice = Groups(offsets(np.bincount(choices.choice[first])), listed)
        self.model.at_most(by_choice, np.full(len(by_choice), size), plus_alpha=False)
        self.model.add_clauses(Groups.of_rows(np.column_stack((-pick, listed[label]))))
        self._listed[choices] = listed[label]
        return None

    def _duels(self) -> dict[Key, list[tuple[Ints, ...]]]:
        """By key: a pick, its rival's place in the list, the two members, and the rival's lag."""
        duels = defaultdict[Key, list[tuple[Ints, ...]]](list)
        for choices, variables in self._picks:
            keys, members = self._layout.keys(choices.cases), choices.picked[:, 0]
            rivals, listed = lengths(choices.start)[choices.choice], self._listed[choices]
            ends = np.bincount(choices.key).cumsum()[:-1]
            by_key = np.split(choices.key.argsort(kind="stable"), ends)
            for key, own in zip(keys, by_key, strict=True):
                for options in (own[piece] for piece in pieces(rivals[own])):
                    self._deadline.check()
                    winner = options.repeat(rivals[options])
                    rival = ranges(choices.start[choices.choice[options]], rivals[options])
                    differ = choices.effect[winner] != choices.effect[rival]
                    winner, rival = winner[differ], rival[differ]
                    lead = (choices.loss[rival] - choices.loss[winner]) * self._scale(choices.cases)
                    duel = variables[winner], listed[rival], members[winner], members[rival], lead
                    duels[key].append(duel)
        return duels

    def _scale(self, cases: Cases) -> int:
        """What one step of training loss counts at this size."""
        return 1

    def _beats(self, key: Key, winner: Ints, rival: Ints, lead: Ints) -> tuple[Ints, Bools]:
        """Literals that make each winner beat its rival, whose loss is higher by ``lead``.

        0 is false. The second array says where a literal is needed at all.
        """
        literals, tied = np.zeros_like(lead), lead == 0
        if tied.any():
            literals[tied] = self._before(key, winner[tied], rival[tied])
        return literals, lead <= 0

    def _before(self, key: Key, earlier: Ints, later: Ints) -> Ints:
        cases = self._cases
        name = " ".join(["order", *(cases.hypotheses.points[point] for point in key)])
        everyone, text = cases.pools.says.shape[1], partial(member_text, cases)
        before = self.model.order(name, everyone, earlier, later, text)
        order = self.model.constraints[-1]
        assert isinstance(order, Order)
        self._orders[key] = order
        return before

    def _depths(self, key: Key, values: Ints) -> Ints:
        if (depth := self._orders[key].depths(values)).min() < 0:
            raise EngineError("the solver's order of the hypotheses has a cycle")
        return depth

    def rule(self, values: Ints) -> Rule:
        table = self._picked(values)
        for key, order in self._orders.items():
            members = {*table.get(key, ()), *order.pairs.ravel().tolist()}
            table[key] = sorted(members, key=self._depths(key, values).__getitem__)
        return Preferences(self._layout, table)


class Ordered(Kind):
    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        return pools.by_score(cases, 0, deadline)

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        if scoring.list_size > 1 or not self.layout.spans_sizes:
            return {BY_PICKS: OrderFormula}
        return {BY_PICKS: OrderFormula, BY_DUELS: partial(DuelFormula, Family(soft=False))}

    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        return against_orders(wishes, deadline)

    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        key, member = choices.key[choices.entries[0]], choices.picked[choices.entries[0], 0]
        ranked, start = member[np.lexsort((value, key))], offsets(np.bincount(key))
        lists = (ranked[first:end].tolist() for first, end in pairwise(start.tolist()))
        keys = self.layout.keys(choices.cases)
        return Preferences(self.layout, dict(zip(keys, lists, strict=True)))


class Global(Ordered):
    name, layout = "global", Layout()
    at_least, at_least_by_one_pick = ("local", "acyclic", "weighted-global"), ("erm",)


class Local(Ordered):
    name, layout, at_least = "local", Layout(sees_test_point=True), ("weighted-local",)

    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        if scoring.list_size > 1 or scoring.costs:
            return super().encoders(scoring)
        per_edge = partial(ClashFormula, encoder=BY_CLASHES_PER_EDGE)
        return {BY_PICKS: OrderFormula, BY_CLASHES_PER_EDGE: per_edge, BY_CLASHES: ClashFormula}

    def adopted(self, rule: Rule, cases: Cases) -> Rule:
        if rule.layout == self.layout:
            return rule
        keys = self.layout.every_key(len(cases.hypotheses.points))
        return Preferences(self.layout, dict.fromkeys(keys, rule.table.get((), [])))
