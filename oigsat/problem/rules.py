"""A learner as a table, and the one replay: who wins each choice, and what each case then pays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from oigsat.problem.cases import Cases, Key
from oigsat.problem.layout import Layout, as_keys
from oigsat.support.arrays import Bools, Floats, Ints, lexicographic_keys, offsets
from oigsat.support.ragged import distinct, lengths, owners, pieces, places_in, ranges, stable_order

Table = dict[Key, list[int]]
# From the key numbers, the members and the training losses of some options, their scores.
Scorer = Callable[[Ints, Ints, Ints], Ints]


class Winners(NamedTuple):
    """How many members give the prediction at each choice; and those, end to end."""

    counts: Ints
    members: Ints


class Picks(Mapping[Key, list[int]]):
    """A table with one member under each key. It has so many that they stay in arrays."""

    def __init__(self, rows: Ints, members: Ints) -> None:
        self._rows, self._members = rows, members

    @cached_property
    def _table(self) -> Table:
        return dict(zip(as_keys(self._rows), self._members[:, None].tolist(), strict=True))

    def __getitem__(self, key: Key) -> list[int]:
        return self._table[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._members)

    def under(self, rows: Ints) -> Winners:
        """What it has under each of these keys."""
        if rows.shape[1] != self._rows.shape[1] or not len(rows):
            return Winners(np.zeros(len(rows), np.int64), self._members[:0])
        first, number = distinct(lexicographic_keys(np.hstack((self._rows.T, rows.T))))
        place = first[number[len(self) :]]
        is_listed = place < len(self)
        return Winners(is_listed.astype(np.int64), self._members[place[is_listed]])


@dataclass(frozen=True, eq=False, repr=False)
class Rule(ABC):
    """It scores the members of each pool, and the least score wins."""

    layout: Layout
    table: Mapping[Key, list[int]]

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @abstractmethod
    def _scorer(self, cases: Cases) -> Scorer: ...

    def contest(self, cases: Cases) -> Cases:
        """These cases with pools that hold all who can win under this rule."""
        return cases

    @abstractmethod
    def ranked(self, key: Key, members: list[int], loss: list[Fraction]) -> list[int]:
        """At one decision, members with these mean training losses, best first and without ties."""

    def draws(self, key: Key) -> "list[tuple[Rule, Fraction]]":
        """The rules that it follows under this key, each with its probability."""
        return [(self, Fraction(1))]

    def winners(self, contest: Cases) -> Winners:
        pools, first = contest.pools, self.layout.choice_start(contest)[:-1]
        pool, size = contest.slots.pool[first], contest.scoring.list_size
        sizes, key = contest.pool_size[pool], self.layout.key_rows(contest)[1]
        score_of = self._scorer(contest)
        counts, members = [sizes[:0]], [pools.members[:0]]
        for piece in pieces(sizes):
            listed = ranges(pools.start[pool[piece]], sizes[piece])
            member, start = pools.members[listed], offsets(sizes[piece])
            score = score_of(key[piece].repeat(sizes[piece]), member, pools.loss[listed])
            if size == 1:
                wins = score == _least(score, start)
            elif self.layout.ranks:
                said = pools.says[contest.place[first[piece]].repeat(sizes[piece]), member]
                wins = _among_first(size, score, said, start)
            else:
                wins = _among_first(size, score, member, start)
            counts.append(np.add.reduceat(wins, start[:-1], dtype=np.int64))
            members.append(member[wins])
        return Winners(np.concatenate(counts), np.concatenate(members))

    def loads(self, cases: Cases) -> Ints:
        """By case. Of winners that tie, the worst is paid for; of a list, the best."""
        contest = self.contest(cases)
        (counts, members), slots = self.winners(contest), contest.slots
        slot_counts, scoring = lengths(self.layout.choice_start(contest)), contest.scoring
        if (counts == 1).all():
            said = contest.pools.says[contest.place, members.repeat(slot_counts)]
            paid = scoring.cost(said, slots.label)
        else:
            sizes = counts.repeat(slot_counts)
            slot, winner = owners(sizes), ranges(offsets(counts)[:-1].repeat(slot_counts), sizes)
            said = contest.pools.says[contest.place[slot], members[winner]]
            cost = scoring.cost(said, slots.label[slot])
            if scoring.list_size == 1:
                paid = np.maximum.reduceat(cost, offsets(sizes)[:-1])
            else:
                paid = np.ones(contest.slot_count, np.uint8)
                paid[slot[cost == 0]] = 0
        loads = -cases.credit
        loads[cases.places(contest)] = contest.loads(paid)
        return loads

    def worst_load(self, cases: Cases) -> int:
        """On any of the cases, those that were never made included."""
        return int(self.loads(cases).max(initial=cases.floor))


def _least(score: Ints, start: Ints) -> Ints:
    """By option, the least score in its choice."""
    return np.minimum.reduceat(score, start[:-1]).repeat(lengths(start))


def _among_first(count: int, score: Ints, name: Ints, start: Ints) -> Bools:
    """The options that beat all but ``count`` − 1 other names. Several may bear one name."""
    rest, beaten = score.copy(), score.max() + 1
    for _ in range(min(count, int(lengths(start).max()))):
        leaders = np.where(rest == _least(rest, start), name, name.max())
        rest[name == _least(leaders, start)] = beaten
    return np.asarray(score < _least(rest, start))


@dataclass(frozen=True, eq=False, repr=False)
class Preferences(Rule):
    """Of equal training losses the first in the key's list wins, and then the first in the pool.

    A learner that is free picks the first listed, whatever its loss.
    """

    def to_json(self) -> dict[str, Any]:
        table = [[list(key), listed] for key, listed in sorted(self.table.items())]
        return {"type": "preferences", "table": table}

    def ranked(self, key: Key, members: list[int], loss: list[Fraction]) -> list[int]:
        listed = self.table.get(key, [])
        if listed and self.layout.is_free:
            return listed
        least, place = min(loss), {member: i for i, member in enumerate(listed)}
        scores = sorted(
            (own, place.get(h, len(place)), h) for h, own in zip(members, loss, strict=True)
        )
        return [h for own, _, h in scores if own == least or self.layout.ranks]

    def _lists(self, cases: Cases) -> Winners:
        if isinstance(self.table, Picks):
            return self.table.under(self.layout.key_rows(cases)[0])
        lists = [self.table.get(key, ()) for key in self.layout.keys(cases)]
        listed = np.fromiter(chain.from_iterable(lists), np.int64)
        return Winners(np.fromiter(map(len, lists), np.int64), listed)

    def _scorer(self, cases: Cases) -> Scorer:
        (counts, listed), everyone = self._lists(cases), cases.pools.says.shape[1]
        # The last entry is past all others, so that every search ends on one.
        entries = np.append(owners(counts) * everyone + listed, len(counts) * everyone)
        places = stable_order(entries)
        entries = entries[places]

        def score(key: Ints, member: Ints, loss: Ints) -> Ints:
            wanted = key * everyone + member
            at = places_in(entries, wanted)
            place = np.where(entries[at] == wanted, places[at], len(listed) + member)
            return np.asarray(place + loss * np.int64(len(listed) + everyone))

        return score

    def winners(self, contest: Cases) -> Winners:
        size = contest.scoring.list_size
        if not self.table and size == 1:
            pool = contest.slots.pool[self.layout.choice_start(contest)[:-1]]
            return Winners(np.ones_like(pool), contest.pools.members[contest.pools.start[pool]])
        if not (self.table and self.layout.is_free):
            return super().winners(contest)
        own, default = self._lists(contest), Preferences(self.layout, {}).winners(contest)
        is_listed = own.counts > 0
        counts = np.where(is_listed, np.minimum(own.counts, size), default.counts)
        after_own = len(own.members) + offsets(default.counts)[:-1]
        first = np.where(is_listed, offsets(own.counts)[:-1], after_own)
        return Winners(
            counts, np.concatenate((own.members, default.members))[ranges(first, counts)]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Tiers(Preferences):
    """Orders that are measured as if ties within a tier went against them."""

    # By key, the tier of each hypothesis.
    tiers: Mapping[Key, Ints] = field(kw_only=True)

    @classmethod
    def of(cls, layout: Layout, keys: list[Key], rows: Floats) -> "Tiers":
        """From a row of values for each key. The least comes first."""
        table = dict(zip(keys, rows.argsort(kind="stable").tolist(), strict=True))
        tiers = np.unique(rows, return_inverse=True)[1].reshape(rows.shape)
        return cls(layout, table, tiers=dict(zip(keys, tiers, strict=True)))

    def _scorer(self, cases: Cases) -> Scorer:
        tiers = np.array([self.tiers[key] for key in self.layout.keys(cases)])
        count = tiers.max(initial=0) + 1
        return lambda key, member, loss: tiers[key, member] + loss * count


@dataclass(frozen=True, eq=False, repr=False)
class Lotteries(Preferences):
    """Under a key it draws one of several lists, with the probabilities ``shares / unit``."""

    lots: Mapping[Key, tuple[list[list[int]], list[int]]] = field(kw_only=True)
    unit: int = field(kw_only=True)

    def to_json(self) -> dict[str, Any]:
        table = []
        for key, (drawn, shares) in self.lots.items():
            is_single = all(len(each) == 1 for each in drawn)
            table.append([list(key), list(chain(*drawn)) if is_single else drawn, shares])
        return {"type": "lotteries", "denominator": self.unit, "table": table}

    def draws(self, key: Key) -> list[tuple[Rule, Fraction]]:
        drawn, shares = self.lots.get(key, ([[]], [self.unit]))
        rules = [Preferences(self.layout, {key: each}) for each in drawn]
        return [
            (rule, Fraction(share, self.unit)) for rule, share in zip(rules, shares, strict=True)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredRule:
    """A rule with the cases that it is measured on."""

    rule: Rule
    cases: Cases

    @cached_property
    def value(self) -> Fraction:
        return Fraction(self.rule.worst_load(self.cases) * self.cases.scoring.step)

    def to_json(self) -> dict[str, Any]:
        return self.rule.to_json()

    def __str__(self) -> str:
        return "a learner, replayed on every sample"
