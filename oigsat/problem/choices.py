"""The choices that a learner makes, and what each of their options saves at each slot."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from math import comb

import numpy as np

from oigsat.model.game import Game
from oigsat.problem.cases import Cases
from oigsat.problem.layout import Layout
from oigsat.support.arrays import Bools, Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, lengths, opens, owners, pieces, places_in, ranges

_OPTIONS = "the table of the learner's options"


@dataclass(frozen=True, eq=False, repr=False)
class Choices:
    """A *hit* is an option with a slot at which it costs less than the stake, by its ``saving``.

    Options of one choice with the same ``effect`` cannot be told apart by what they predict.
    """

    layout: Layout
    cases: Cases
    # By option, in the order of their choice. It picks a row of members: one, or one a list place.
    choice: Ints
    picked: Ints
    effect: Ints
    loss: Ints
    # By hit, in the order of their option and slot.
    option: Ints
    slot: Ints
    saving: Ints
    # By option, if hypotheses share their places in the learner's table: a number for its place.
    shared: Ints | None = None

    @cached_property
    def start(self) -> Ints:
        """Where the options of each choice begin, then the end."""
        return offsets(np.bincount(self.choice))

    @cached_property
    def key(self) -> Ints:
        """By option, the number of its key."""
        return np.asarray(self.layout.key_rows(self.cases)[1][self.choice])

    @cached_property
    def entries(self) -> tuple[Ints, Ints]:
        """The places in the learner's table: the first option of each, and each option's."""
        if self.shared is not None:
            return distinct(self.shared)
        if not self.layout.ranks:
            return np.arange(len(self.choice)), np.arange(len(self.choice))
        return distinct(self.key * self.cases.pools.says.shape[1] + self.picked[:, 0])

    @cached_property
    def game(self) -> Game:
        """A case starts at its worst load, and each hit takes something back."""
        cases, slots = self.cases, self.cases.slots
        saved = self.saving * slots.weight[self.slot].astype(cases.credit.dtype)
        return Game(self.start, slots.case[self.slot], self.option, -saved, -cases.worst_loads)


def choices_of(layout: Layout, cases: Cases, deadline: Deadline) -> Choices:
    """Under lists, an option of a learner that picks is as many hypotheses as the list is long."""
    single = _single_choices(layout, cases, deadline)
    if cases.scoring.list_size == 1 or layout.ranks:
        return single
    return _bundled(single, cases.scoring.list_size, deadline)


def _single_choices(layout: Layout, cases: Cases, deadline: Deadline) -> Choices:
    slots, pools, everyone = cases.slots, cases.pools, cases.pools.says.shape[1]
    slot_start, edges = layout.choice_start(cases), _Edges(cases)
    first_edge, last_edge = edges.of_slot[slot_start[:-1]], edges.of_slot[slot_start[1:] - 1]
    pool, edge_count = slots.pool[slot_start[:-1]], last_edge - first_edge + 1
    sizes = np.full(len(pool), everyone) if layout.is_free else cases.pool_size[pool]
    options: list[Ints] = [np.empty((4, 0), np.int64)]
    hits: list[Ints] = [np.empty((3, 0), np.int64)]
    option_count = hit_count = 0
    for piece in pieces(sizes * edge_count):
        deadline.check()
        choice = owners(sizes[piece])
        if layout.is_free:
            member: Ints = np.arange(len(choice)) - choice * everyone
            loss: Ints = np.zeros_like(choice)
        else:
            listed = ranges(pools.start[pool[piece]], sizes[piece])
            member, loss = pools.members[listed], pools.loss[listed]
        # A row for each edge of a choice. Where it has fewer, the last is repeated.
        unclipped = first_edge[piece] + np.arange(edge_count[piece].max())[:, None]
        require_within("max_graph_size", hit_count + len(unclipped) * len(choice), _OPTIONS)
        edge = np.minimum(unclipped, last_edge[piece]).repeat(sizes[piece], axis=1)
        is_own = (unclipped <= last_edge[piece]).repeat(sizes[piece], axis=1)
        said = pools.says[edges.place[edge], member]
        first, count = edges.served(edge, said)
        count[~is_own] = 0
        # To a ranking under lists, two wrong labels differ: each takes a place in the list.
        by_label = cases.scoring.costs or (layout.spans_sizes and cases.scoring.list_size > 1)
        outcome = said if by_label else np.where(count > 0, first + 1 - cases.edge_start[edge], 0)
        effect = lexicographic_keys(np.vstack((choice, outcome)))
        found = np.array((choice + piece.start, member, effect, loss))
        if not layout.spans_sizes:
            kept = _one_for_each_effect(choice, effect, count.sum(axis=0) > 0)
            found, said, first, count = (each[:, kept] for each in (found, said, first, count))
        hits.append(_hits(cases, said.T, first.T, count.T))
        hits[-1][0] += option_count
        options.append(found)
        option_count, hit_count = option_count + found.shape[1], hit_count + hits[-1].shape[1]
    choice, member, effect, loss = np.concatenate(options, axis=1)
    by_hit = np.concatenate(hits, axis=1)
    return Choices(layout, cases, choice, member[:, None], effect, loss, *by_hit)


class _Edges:
    def __init__(self, cases: Cases) -> None:
        self._cases, self._radix = cases, len(cases.hypotheses.labels)
        self.of_slot = owners(lengths(cases.edge_start))
        self.place = cases.place[cases.edge_start[:-1]]
        self._answers = self.of_slot * self._radix + cases.slots.label
        runs = lengths(opens(self._answers).nonzero()[0])
        self._alike = runs.repeat(runs)

    def served(self, edge: Ints, said: Ints) -> tuple[Ints, Ints]:
        """The first of the edge's slots at which that label may save something, and their count."""
        start = self._cases.edge_start
        if self._cases.scoring.costs:
            return start[edge], start[edge + 1] - start[edge]
        wanted = edge * self._radix + said
        low, high = start[edge[0, 0]], start[edge[-1, -1] + 1]
        first = low + places_in(self._answers[low : high - 1], wanted)
        return first, np.where(self._answers[first] == wanted, self._alike[first], 0)


def _one_for_each_effect(choice: Ints, effect: Ints, is_useful: Bools) -> Ints:
    """That is enough where no other choice ranks the options. A useless one stays only if alone."""
    kept = np.sort(distinct(effect)[0])
    is_alone = np.bincount(choice[kept])[choice[kept]] == 1
    return np.asarray(kept[is_useful[kept] | is_alone])


def _hits(cases: Cases, said: Ints, first: Ints, count: Ints) -> Ints:
    """Rows for their option, slot and saving. The tables have a row for each option."""
    option, edge = count.nonzero()
    sizes = count[option, edge]
    slot, label = first[option, edge], said[option, edge]
    if sizes.max(initial=1) > 1:
        option, slot, label = option.repeat(sizes), ranges(slot, sizes), label.repeat(sizes)
    saving = cases.slots.stake[slot].astype(np.int64)
    if not cases.scoring.costs:
        return np.array((option, slot, saving))
    saving -= cases.scoring.cost(label, cases.slots.label[slot])
    return np.asarray(np.array((option, slot, saving))[:, saving > 0])


@cache
def _subsets(count: int, size: int) -> Ints:
    """A row for each subset of that size; or one row, with repeats, if there are too few."""
    if count < size:
        return np.arange(size)[None] % count
    return np.array(list(combinations(range(count), size)))


def _bundled(single: Choices, size: int, deadline: Deadline) -> Choices:
    """A list is right wherever one of its hypotheses is."""
    counts = lengths(single.start).tolist()
    size = min(size, max(counts, default=1))
    bundle_counts = [max(comb(count, size), 1) for count in counts]
    first_hit = offsets(np.bincount(single.option, minlength=len(single.choice)))
    widest = int(lengths(first_hit).max(initial=1))
    require_within("max_graph_size", 4 * sum(bundle_counts) * size * widest, _OPTIONS)
    choice = owners(np.array(bundle_counts, np.int64))
    tables = [np.empty((0, size), np.int64), *(_subsets(count, size) for count in counts)]
    parts = np.concatenate(tables) + single.start[choice, None]
    deadline.check()
    sizes = lengths(first_hit)[parts.ravel()]
    option, slot = owners(sizes) // size, single.slot[ranges(first_hit[parts.ravel()], sizes)]
    hit = distinct(option * single.cases.slot_count + slot)[0]
    by_option = choice, single.picked[parts, 0], np.arange(len(choice)), np.zeros_like(choice)
    by_hit = option[hit], slot[hit], np.ones_like(hit)
    return Choices(single.layout, single.cases, *by_option, *by_hit)


def with_ties(choices: Choices, entries: Ints) -> Choices:
    """For a table in which the hypotheses that share an entry tie. It has a row for each key.

    At a choice they become one option, which saves only what all those of least loss save.
    """
    cases, layout = choices.cases, choices.layout
    keys = np.array([key[0] if key else 0 for key in layout.keys(cases)])
    entry = entries[keys[choices.key], choices.picked[:, 0]]
    first, merged = distinct(choices.choice * (entries.max() + 1) + entry)
    loss = choices.loss[first]
    np.minimum.at(loss, merged, choices.loss)
    ties = choices.loss == loss[merged]
    hits = ties[choices.option].nonzero()[0]
    option, slot = merged[choices.option[hits]], choices.slot[hits]
    leading, number = distinct(option * cases.slot_count + slot)
    saving = choices.saving[hits[leading]]
    np.minimum.at(saving, number, choices.saving[hits])
    kept = np.bincount(number) == np.bincount(merged[ties])[option[leading]]
    by_option = choices.choice[first], choices.picked[first], np.arange(len(first)), loss
    by_hit = option[leading][kept], slot[leading][kept], saving[kept]
    return Choices(layout, cases, *by_option, *by_hit, entry[first])
