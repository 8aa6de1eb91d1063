"""The variables of a refutation that needs no encoder, and the clauses that the cases demand.

A *wish* says that a slot is right. Where a ranking fills a list, a wish may also be a *duel*: that
the slot's label beats one other label. Wishes are numbered from 0, and their variables from 1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from oigsat.problem.formula import Demands
from oigsat.problem.layout import Layout
from oigsat.problem.scoring import Scoring
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within

# In place of a label, for a wish that is no duel.
NO_RIVAL = -1
# These clauses are Python objects, whose literals take this many times the usual memory.
_COST_OF_A_LITERAL = 10


@dataclass(frozen=True, eq=False, repr=False)
class Wishes:
    """An entry for each. The tables have a column for each hypothesis."""

    scoring: Scoring
    layout: Layout
    # The case, counted through all sizes, and the position in it that is held out.
    case: Ints
    position: Ints
    # Equal slots of a case are one wish, which stands for this many.
    copies: Ints
    # The wish for its slot, which is itself unless it is a duel.
    slot: Ints
    rival: Ints
    # Wishes can clash only if they have the same key.
    key: Ints
    training_size: Ints
    mistakes: Ints
    supporters: Bools
    opponents: Bools
    # By case, how many of its slots may be wrong.
    allowed: Ints

    def __len__(self) -> int:
        return len(self.case)

    def sure(self, is_unopposed: Bools) -> Bools:
        """Those that every learner grants. A slot needs all but k − 1 of its duels to be so."""
        is_open_duel = (self.rival != NO_RIVAL) & ~is_unopposed
        open_duels = np.bincount(self.slot[is_open_duel], minlength=len(self))
        return np.asarray(is_unopposed & (open_duels < self.scoring.list_size))

    def demands(self, is_sure: Bools, deadline: Deadline) -> Iterator[Sequence[int]]:
        """Clauses that keep each case to its bound. The sure wishes are left out as granted."""
        by_case: list[list[int]] = [[] for _ in self.allowed]
        for wish in np.flatnonzero((self.rival == NO_RIVAL) & ~is_sure).tolist():
            by_case[self.case[wish]] += [wish + 1] * int(self.copies[wish])
        sizes = (self.allowed + 1).tolist()
        count = sum(comb(len(own), size) * size for own, size in zip(by_case, sizes, strict=True))
        require_within("max_formula_size", count * _COST_OF_A_LITERAL, "the refutation")
        for own, size in zip(by_case, sizes, strict=True):
            deadline.check()
            yield from dict.fromkeys(tuple(dict.fromkeys(some)) for some in combinations(own, size))
        yield from self._rivalries(is_sure)

    def _rivalries(self, is_sure: Bools) -> Iterator[Sequence[int]]:
        """A label that is in a list of k beats one of any k others."""
        duels, size = dict[int, list[int]](), self.scoring.list_size
        for wish in np.flatnonzero((self.rival != NO_RIVAL) & ~is_sure).tolist():
            duels.setdefault(int(self.slot[wish]), []).append(wish + 1)
        count = sum(comb(len(own), size) * size for own in duels.values())
        require_within("max_formula_size", count * _COST_OF_A_LITERAL, "the refutation")
        for slot, own in duels.items():
            yield from ((-slot - 1, *some) for some in combinations(own, size))


def wishes_of(layout: Layout, demands: Demands, alpha: int, deadline: Deadline) -> Wishes:
    """From the definitions alone, whatever pools the cases have."""
    scoring = demands[0][0].scoring
    columns, keys = scoring.hypotheses.columns, dict[object, int]()
    has_duels = layout.ranks and scoring.list_size > 1
    each_slot = len(scoring.labels) if has_duels else 1
    cells = sum(len(cases) * cases.n for cases, _ in demands) * each_slot * columns.shape[1]
    require_within("max_graph_size", cells, "the refutation")
    entries, mistakes, allowed = list[tuple[int, ...]](), list[Ints](), list[int]()
    for cases, bound in demands:
        points, labels = cases.labelled()
        errs = columns[points] != labels[:, :, None]
        training_errs = errs.sum(axis=1, keepdims=True, dtype=np.int32) - errs
        for row, (sample, truth) in enumerate(zip(points.tolist(), labels.tolist(), strict=True)):
            deadline.check()
            pairs = list(zip(sample, truth, strict=True))
            for x, y in dict.fromkeys(pairs):
                i, slot = pairs.index((x, y)), len(entries)
                training = tuple(sample[:i] + sample[i + 1 :]), tuple(truth[:i] + truth[i + 1 :])
                key = keys.setdefault(layout.key(*training, (x,)), len(keys))
                own = len(allowed) + row, i, pairs.count((x, y)), slot, key, cases.n - 1, x, y
                rivals = scoring.labels[scoring.labels != y].tolist() if has_duels else []
                entries += [(*own, rival) for rival in (NO_RIVAL, *rivals)]
                mistakes += [training_errs[row, i]] * (1 + len(rivals))
        allowed += (cases.credit + (alpha if bound is None else bound)).tolist()
    case, position, copies, slots, key_of, size, point, label, rival = np.array(entries).T
    said = columns[point]
    supporters = said == label[:, None]
    opponents = said == rival[:, None] if has_duels else ~supporters
    if layout.ranks:
        # A ranking passes over an undefined cell, where a pick is wrong.
        opponents &= said != scoring.mark
    by_wish = case, position, copies, slots, rival, key_of, size, np.array(mistakes)
    return Wishes(scoring, layout, *by_wish, supporters, opponents, np.array(allowed))
