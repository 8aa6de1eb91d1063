"""A learner with a table of values, as a model without picks.

A slot is right just if each hypothesis that errs there loses a *duel* to one that does not. The
duels are between the table's *entries*: one for each orbit of the family's group.
encodings/duels.md proves the formula right.
"""

from collections.abc import Callable
from functools import cached_property, partial
from math import comb

import numpy as np

from oigsat.model.constraints import Groups, Model, Order
from oigsat.problem.cases import Cases
from oigsat.problem.family import Family
from oigsat.problem.formula import Caps, Demands, LoadFormula
from oigsat.problem.layout import Layout
from oigsat.problem.levels import Duels, Grid, Levels, fractional_parts, rungs, widened
from oigsat.problem.rules import Rule
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, lengths, owners, ranges

# The number of this encoding in proofs.
BY_DUELS = 3

# From a solution, the value of each item.
_Reader = Callable[[Ints], Floats]


class DuelFormula(LoadFormula):
    """It has no lists. Unless the family is soft, each pool's members have equal losses."""

    def __init__(
        self, family: Family, layout: Layout, demands: Demands, deadline: Deadline
    ) -> None:
        self._family, self._cases = family, demands[-1][0]
        self._entries = entries = family.group.entries(layout, self._cases.scoring)
        most = family.most_values
        if most is not None and most > entries.max():
            most = None
        if family.soft and most is None:
            # Nearly all entries under one key meet, and each three of them need two clauses.
            triples = sum(comb(count, 3) for count in self._entries_by_key[1])
            require_within("max_formula_size", 6 * triples, "the formula")
        self._grid = Grid.of(layout, demands, None if most is None else most - 1)
        demands = [(family.group.representatives(cases), bound) for cases, bound in demands]
        # For each clause: the cap that it justifies, and its number of duels.
        self._holds: list[Ints] = [np.empty(0, np.int32)]
        self._sizes: list[Ints] = [np.empty(0, np.int64)]
        self._duels: list[Ints] = [np.empty((3, 0), np.int64)]
        super().__init__(layout, widened(demands, deadline) if family.soft else demands, deadline)
        self.model.encoder = BY_DUELS
        self._true = self.model.add_variables("true", 1, lambda _: "true")
        self.model.add_clauses(Groups.of_rows(self._true[None]))

        duels, sizes = Duels(*np.concatenate(self._duels, axis=1)), np.concatenate(self._sizes)
        won, self._read = self._by_key(duels) if most is None else self._few_values(duels, most)
        literals = np.insert(won, offsets(sizes)[:-1], -np.concatenate(self._holds))
        self.model.add_clauses(Groups(offsets(sizes + 1), literals))

    def _justify(self, cases: Cases, caps: Caps, holds: Ints) -> None:
        slots, pools = cases.slots, cases.pools
        pool = slots.pool[caps.slot]
        require_within("max_formula_size", int(cases.pool_size[pool].sum()), "the formula")
        cap, listed = (
            owners(cases.pool_size[pool]),
            ranges(pools.start[pool], cases.pool_size[pool]),
        )
        slot, member = caps.slot[cap], pools.members[listed]
        point, loss = slots.point[slot], pools.loss[listed] * np.int64(self._grid.step_at(cases))
        entry = self._entries[point if self._layout.sees_test_point else 0, member]
        supports = (
            cases.scoring.cost(pools.says[point, member], slots.label[slot]) <= caps.cost[cap]
        )
        supporters, opponents = supports.nonzero()[0], (~supports).nonzero()[0]
        first = offsets(np.bincount(cap[supporters], minlength=len(holds)))
        sizes = lengths(first)[cap[opponents]]
        require_within("max_formula_size", 4 * int(sizes.sum()), "the formula")
        self._deadline.check()
        winner, rival = supporters[ranges(first[cap[opponents]], sizes)], opponents.repeat(sizes)
        self._duels.append(np.array((entry[winner], entry[rival], loss[rival] - loss[winner])))
        self._holds.append(holds[cap[opponents]])
        self._sizes.append(sizes)

    @cached_property
    def _entries_by_key(self) -> tuple[list[int], list[int]]:
        """The first entry under each key, and how many follow on. Keys in one orbit share them."""
        first = np.unique(self._entries.min(axis=1))
        return first.tolist(), np.diff(first, append=self._entries.max() + 1).tolist()

    def _by_key(self, duels: Duels) -> tuple[Ints, _Reader]:
        """An entry meets only those under its own key."""
        key = np.searchsorted(self._entries_by_key[0], duels.winner, "right") - 1
        won, readers = np.empty(len(key), np.int32), []
        for number, (first, count) in enumerate(zip(*self._entries_by_key, strict=True)):
            self._deadline.check()
            own = (key == number).nonzero()[0]
            winner, rival, lead = duels.take(own)
            won[own], reader = self._compare(Duels(winner - first, rival - first, lead), count)
            readers.append(reader)
        return won, lambda values: np.concatenate([read(values) for read in readers])

    def _compare(self, duels: Duels, count: int) -> tuple[Ints, _Reader]:
        """A literal for each duel, which is true just if it holds. No two items have one value."""
        won = np.where(duels.lead > 0, self._true, -self._true)
        if not len(between := (duels.winner != duels.rival).nonzero()[0]):
            return won, lambda _: np.arange(count) / count
        duels = duels.take(between)
        is_upward = duels.winner < duels.rival
        upward, number = Duels(*np.where(is_upward, duels, duels.reversed())).distinct()
        before = self.model.order("order", count, upward.winner, upward.rival, _item)
        order = self.model.constraints[-1]
        assert isinstance(order, Order)
        literals = before
        read: _Reader = partial(fractional_parts, order)
        if self._family.soft:
            literals, read = _with_levels(self.model, self._grid, upward, order, before)
        won[between] = np.where(is_upward, literals[number], -literals[number])
        return won, read

    def _few_values(self, duels: Duels, most: int) -> tuple[Ints, _Reader]:
        """Each entry has one of ``most`` increasing values, and only those are compared."""
        model, count = self.model, int(self._entries.max()) + 1
        above = model.add_variables(
            "values", count * (most - 1), lambda i: f"{_item(i // (most - 1))} is above a value"
        ).reshape(count, most - 1)
        model.add_clauses(rungs(above))
        if not len(duels.lead):
            return self._true[:0], lambda _: np.zeros(count)
        duels, number = duels.distinct()
        require_within("max_formula_size", 4 * len(duels.lead) * most**2, "the formula")
        first, lead = distinct(np.append(duels.lead, 0))
        leads = np.append(duels.lead, 0)[first]
        low, high, each = np.indices((most, most, len(leads))).reshape(3, -1)
        is_less, read = self._compare(Duels(low, high, leads[each]), most)
        is_less = is_less.reshape(most, most, len(leads))
        model.add_clauses(Groups.of_rows(is_less[:, :, lead[-1]].diagonal(1)[:, None]))

        # If the winner has at least value i, and its rival at most value j, then i beats j.
        won = model.add_variables("beats", len(duels.lead), lambda i: f"duel {i + 1} is won")
        each, i, j = np.indices((len(won), most, most)).reshape(3, -1)
        padded, needed = np.pad(above, ((0, 0), (1, 1))), is_less[i, j, lead[each]]
        reasons = -padded[duels.winner[each], i], padded[duels.rival[each], j + 1]
        table = np.column_stack((-won[each], *reasons, needed))
        model.add_clauses(Groups.of_nonzero(table[needed != self._true]))
        return won[number], lambda values: read(values)[(values[above] != 0).sum(axis=1)]

    def rule(self, values: Ints) -> Rule:
        table = self._read(values)[self._entries]
        return self._family.rule(self._layout, table, self._cases, self._grid.level)


def _item(number: int) -> str:
    return f"entry {number + 1}"


def _with_levels(
    model: Model, grid: Grid, duels: Duels, order: Order, before: Ints
) -> tuple[Ints, _Reader]:
    """For distinct duels in increasing order."""
    levels = Levels(model, grid, order.size, _item, "")
    levels.fix_least(duels, before)
    won = levels.variables_for(duels)
    levels.enforce(won, duels, before)
    levels.enforce(-won, duels.reversed(), -before)
    # That a greater lead wins too follows from the levels, but a solver is slow to see it.
    is_same_pair = before[:-1] == before[1:]
    model.add_clauses(Groups.of_rows(np.column_stack((-won[:-1], won[1:]))[is_same_pair]))
    return won, lambda values: levels.whole_parts(values) + fractional_parts(order, values)
