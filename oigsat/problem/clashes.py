"""A ``local`` learner as a model with no orders in it, which grows as solutions prove false.

A slot's *supporters* are in its pool and give its label; its *opponents* are the rest of the
pool. Slots at one test point *clash* if each supporter of any of them opposes one of them:
whichever of those hypotheses comes first is wrong somewhere. A set of slots with no clash in it can
all be right, by ranking first the hypotheses that oppose none, and so on with the slots left.
"""

from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import AtMost, Clauses, Groups, Model
from oigsat.problem.cases import Cases, Key
from oigsat.problem.formula import PROOF_KEYS, Demands
from oigsat.problem.layout import Layout
from oigsat.problem.rules import Preferences, Rule, Table
from oigsat.support.arrays import Bools, Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.jit import inline_kernel, lean_kernel
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, lengths, owners, ranges

# Only ``auto`` uses this encoder, whose formula is not known before it is solved. Stored proofs
# may be for the one before it.
BY_CLASHES, BY_CLASHES_PER_EDGE = 4, 2
# Sets of hypotheses are rows of words of this many bits.
_BITS = 60
# The clashes that one solution gives at each point.
_CLASHES = 40
# Clashing pairs are listed from the start at a point where that takes at most this many steps.
_PAIR_STEPS = 4_000_000


@inline_kernel
def _ones(word: int) -> int:
    word -= word >> 1 & 0x555555555555555
    word = (word & 0x333333333333333) + (word >> 2 & 0x333333333333333)
    return ((word + (word >> 4)) & 0xF0F0F0F0F0F0F0F) % 255


@lean_kernel
def _peel(slots: Ints, supporters: Ints, opponents: Ints, opposed: Ints, rank: Ints) -> int:
    """Move to the front the slots that no order gets right, which clash, and count them.

    A hypothesis's ``rank`` grows for each round in which it has to wait.
    """
    count, before = len(slots), 0
    while count and count != before:
        opposed[:] = 0
        for slot in slots[:count]:
            for word in range(len(opposed)):
                opposed[word] |= opponents[slot, word]
        for hypothesis in range(len(rank)):
            rank[hypothesis] += opposed[hypothesis // _BITS] >> hypothesis % _BITS & 1
        count, before = 0, count
        for at in range(before):
            free = 0
            for word in range(len(opposed)):
                free |= supporters[slots[at], word] & ~opposed[word]
            if not free:
                slots[count], slots[at] = slots[at], slots[count]
                count += 1
    return count


@lean_kernel
def _small_clashes(
    stuck: Ints, supporters: Ints, opponents: Ints, words: Ints, trial: Ints, found: Ints
) -> None:
    """Row ``i`` of ``found`` gets a length and a minimal clash, grown from ``stuck[i]``."""
    backed, opposed = words[0], words[1]
    for row in range(len(found)):
        clash, size, best = found[row, 1:], 0, stuck[row]
        backed[:], opposed[:] = 0, 0
        while best >= 0:
            clash[size] = best
            size += 1
            for word in range(len(opposed)):
                backed[word] |= supporters[best, word]
                opposed[word] |= opponents[best, word]
            # Add the slot that leaves the fewest supporters unopposed.
            best, fewest = -1, _BITS * len(opposed) + 1
            for slot in stuck:
                helps, left = 0, 0
                for word in range(len(opposed)):
                    helps |= opponents[slot, word] & backed[word] & ~opposed[word]
                    against = opposed[word] | opponents[slot, word]
                    left += _ones((backed[word] | supporters[slot, word]) & ~against)
                if helps and left < fewest:
                    best, fewest = slot, left
        dropped = 0
        while dropped < size:
            for at in range(size - 1):
                trial[at] = clash[at + (at >= dropped)]
            count = _peel(trial[: size - 1], supporters, opponents, opposed, trial[:0])
            for at in range(count):
                clash[at] = trial[at]
            size, dropped = (count, dropped) if count else (size, dropped + 1)
        found[row, 0] = size


def as_words(table: Bools) -> Ints:
    """Each row of the table as a set of hypotheses."""
    padded = np.pad(table, ((0, 0), (0, -table.shape[1] % _BITS)))
    return np.asarray(padded.reshape(len(table), -1, _BITS) @ (1 << np.arange(_BITS)))


def clashing_pairs(slots: Ints, supporters: Ints, opponents: Ints) -> Ints:
    """A row for each clash of two of the slots, unless there are too many slots to look."""
    supporters, opponents = supporters[slots], opponents[slots]
    if len(slots) * supporters.size > _PAIR_STEPS:
        return np.empty((0, 2), np.int64)
    covered = np.ones((len(slots), len(slots)), np.bool_)
    for backers, against in zip(supporters.T, opponents.T, strict=True):
        covered &= backers[:, None] & ~against == 0
    one, other = np.divmod(np.flatnonzero(covered & covered.T), len(slots))
    return np.column_stack((slots[one], slots[other]))[one < other]


def small_clashes_among(slots: Ints, supporters: Ints, opponents: Ints) -> set[Key]:
    """Some minimal ones, grown from the first slots that are stuck; none if an order serves all."""
    stuck, words = slots.copy(), np.empty((2, opponents.shape[1]), np.int64)
    peel = _peel.sized(8 * len(slots) * words.shape[1])
    stuck = stuck[: peel(stuck, supporters, opponents, words[0], stuck[:0])]
    if not len(stuck):
        return set()
    # Each slot that is added opposes a further hypothesis.
    longest = min(len(stuck), _BITS * words.shape[1])
    found = np.zeros((min(len(stuck), _CLASHES), longest + 1), np.int64)
    search = _small_clashes.sized(10 * len(found) * len(stuck) * words.size)
    search(stuck, supporters, opponents, words, stuck.copy(), found)
    rows = found[:, : found[:, 0].max() + 1].tolist()
    return {tuple(sorted(clash[:size])) for size, *clash in rows}


def literals_by_sides(cases: Cases, supporters: Ints, opponents: Ints) -> Ints:
    """Slots at one point that split one pool alike share a variable, whatever they trained on."""
    words = [distinct(word)[1] for word in np.vstack((supporters, opponents)).T]
    sides = distinct(lexicographic_keys(np.array(words)))[1].reshape(2, -1)
    first, split = distinct(lexicographic_keys(np.vstack((cases.slots.point, np.sort(sides, 0)))))
    variable = first.argsort().argsort()[split].astype(np.int32) + 1
    return np.where(sides[0] == sides[0, first[split]], variable, -variable)


def literals_by_edge(cases: Cases, supporters: Ints, opponents: Ints) -> Ints:
    """Only the two slots of an edge with two labels share a variable."""
    is_second = np.zeros(cases.slot_count, np.bool_)
    pair = cases.edge_start[:-1][lengths(cases.edge_start) == 2]
    is_second[pair + 1] = (supporters[pair + 1] == opponents[pair]).all(axis=1)
    variable = (~is_second).cumsum(dtype=np.int32)
    return np.where(is_second, -variable, variable)


class ClashFormula:
    """Only the last of the ``demands`` counts, so a refutation is one of them all."""

    def __init__(
        self, layout: Layout, demands: Demands, deadline: Deadline, encoder: int = BY_CLASHES
    ) -> None:
        self._cases = cases = demands[-1][0]
        self._layout, self._deadline, slots, pools = layout, deadline, cases.slots, cases.pools
        sizes, width = cases.pool_size[slots.pool], -(-len(cases.hypotheses) // _BITS)
        cells = int(sizes.sum()) + 2 * len(sizes) * width
        require_within("max_graph_size", cells, "the table of the learner's options")
        slot, member = owners(sizes), pools.members[ranges(pools.start[slots.pool], sizes)]
        errs = pools.says[slots.point[slot], member] != slots.label[slot]
        sets = np.zeros((2, len(sizes), width), np.int64)
        cell = np.where(errs, slot + len(sizes), slot) * width + member // _BITS
        np.add.at(sets.reshape(-1), cell, 1 << member % _BITS)
        self._supporters, self._opponents = sets
        literals = literals_by_sides if encoder == BY_CLASHES else literals_by_edge
        self._right = literals(cases, *sets)
        # One slot stands for each literal. Those with few supporters start the smallest clashes.
        own = distinct(self._right + len(sizes))[0]
        backers = np.bincount(slot[~errs], minlength=len(sizes))
        order = own[np.lexsort((own, backers[own], slots.point[own]))]
        ends = pairwise(offsets(np.bincount(slots.point[own])).tolist())
        self._at = {point: order[a:b] for point, (a, b) in enumerate(ends) if a < b}

        self.model = model = Model(
            encoder=encoder, proof_keys=(*PROOF_KEYS, "clashes"), completed=self._completed
        )
        model.add_variables("right", int(self._right.max(initial=0)), lambda i: f"choice {i + 1}")
        wrong = Groups(cases.slots_by_case.start, -self._right[cases.slots_by_case.literals])
        model.constraints.append(AtMost(wrong, cases.credit, plus_alpha=True, direct=True))

    @property
    def words(self) -> int:
        """The size of its table of opponents."""
        return int(self._opponents.size)

    def forbidding(self, clashes: Groups) -> Clauses:
        if not self._all_clash(clashes):
            raise EngineError("slots that were found to clash do not")
        return Clauses(Groups(clashes.start, -self._right[clashes.literals]))

    def pairs(self) -> Groups:
        """Clashes of two slots."""
        found: list[Ints] = [np.empty((0, 2), np.int64)]
        for slots in self._at.values():
            self._deadline.check()
            found.append(clashing_pairs(slots, self._supporters, self._opponents))
        one, other = (table := np.concatenate(found)).T
        return Groups.of_rows(table[self._right[one] != -self._right[other]])

    def _wanted(self, values: Ints) -> dict[int, Ints]:
        """At each point, the slots that a solution has right."""
        wanted = (values[np.abs(self._right)] != 0) == (self._right > 0)
        return {point: slots[wanted[slots]] for point, slots in self._at.items()}

    def clashes_in(self, values: Ints) -> Groups:
        """Some clashes among the slots that a solution has right; none if it is a learner."""
        clashes: set[Key] = set()
        for slots in self._wanted(values).values():
            self._deadline.check()
            clashes |= small_clashes_among(slots, self._supporters, self._opponents)
        return Groups.of(sorted(clashes))

    def rule(self, values: Ints) -> Rule:
        table, opposed = Table(), np.empty(self._opponents.shape[1], np.int64)
        for point, slots in self._wanted(values).items():
            rank = np.zeros(len(self._cases.hypotheses), np.int64)
            peel = _peel.sized(8 * (len(slots) * len(opposed) + len(rank)))
            if peel(slots, self._supporters, self._opponents, opposed, rank):
                raise EngineError("no orders make the solver's predictions")
            table[point,] = rank.argsort(kind="stable").tolist()
        return Preferences(self._layout, table)

    def _completed(self, stored: dict[str, Any]) -> Model:
        """The model with the clashes that a stored proof lists, each of which is checked."""
        listed, count = stored.get("clashes"), len(self._right)
        if not (
            isinstance(listed, list)
            and all(isinstance(clash, list) and clash for clash in listed)
            and all(type(slot) is int and 0 <= slot < count for slot in chain(*listed))
        ):
            raise InputError("the proof's clashes are not lists of slots")
        clashes = Groups.of(listed)
        require_within(
            "max_graph_size", len(clashes.literals) * self._opponents.shape[1], "the clashes"
        )
        if not self._all_clash(clashes):
            raise InputError("the proof lists slots that do not clash")
        return replace(self.model, constraints=[*self.model.constraints, self.forbidding(clashes)])

    def _all_clash(self, clashes: Groups) -> bool:
        slots, first = clashes.literals, clashes.start[:-1]
        point = self._cases.slots.point[slots]
        backed = np.bitwise_or.reduceat(self._supporters[slots], first)
        opposed = np.bitwise_or.reduceat(self._opponents[slots], first)
        return not (
            (point != point[first].repeat(clashes.sizes)).any() or (backed & ~opposed).any()
        )
