"""The best ``optimal``, ``proper`` or ``erm`` learner for a risk, to predict with and to store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import gcd
from typing import Any

import numpy as np

from oigsat.errors import InputError
from oigsat.problem.cases import Key
from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import InOrder, Multiset, VersionSpace, View
from oigsat.questions.learners.base import Chance, Learner, Query
from oigsat.support.arrays import Ints, Wholes

# Under each key: some lists, and the share of the draws that each gets.
Lots = dict[Key, tuple[list[list[int]], list[int]]]

_VIEWS = {view.name: view for view in (InOrder, Multiset, VersionSpace)}


def lots_of(start: Ints, picked: Ints, shares: Wholes, key: Callable[[int], Key]) -> Lots:
    """Choice i has the options ``start[i] : start[i + 1]``, a row of ``picked`` each."""
    drawn = np.flatnonzero(shares)
    lists = [list(dict.fromkeys(each)) for each in picked[drawn].tolist()]
    own, lots = shares[drawn].tolist(), Lots()
    for choice, (first, end) in enumerate(pairwise(drawn.searchsorted(start).tolist())):
        common = gcd(*own[first:end])
        lots[key(choice)] = lists[first:end], [share // common for share in own[first:end]]
    return lots


@dataclass(frozen=True, eq=False, repr=False)
class Lottery:
    """With ``rows``, the lists hold hypotheses, which those rows follow; otherwise labels."""

    view: View
    lots: Lots
    rows: list[list[int]] | None = None

    def to_json(self) -> dict[str, Any]:
        table = [[list(key), *own] for key, own in self.lots.items()]
        if self.rows is None:
            return {"type": "answer table", "sees": self.view.name, "table": table}
        return {"type": "pick table", "sees": self.view.name, "rows": self.rows, "table": table}

    @classmethod
    def restored(cls, scoring: Scoring, stored: dict[str, Any]) -> "Lottery":
        lots = {tuple(key): (lists, shares) for key, lists, shares in stored["table"]}
        return cls(_VIEWS[stored["sees"]](scoring), lots, stored.get("rows"))

    def chances(self, query: Query) -> dict[int, Fraction]:
        scoring, key = self.view.scoring, self.view.key_of(query.train)
        said = scoring.hypotheses.columns[query.at].tolist()
        points, labels = np.array(query.train, np.int64).reshape(1, -1, 2).transpose(2, 0, 1)
        loss = scoring.losses(scoring.hypotheses.columns, points, labels)[0]
        if self.rows is None:
            offered = [*(said[h] for h in np.flatnonzero(loss == 0)), *scoring.labels.tolist()]
            default = [label for label in dict.fromkeys(offered) if label != scoring.mark]
            lists, shares = self.lots.get((*key, query.at), ([default[: scoring.list_size]], [1]))
        else:
            said += [row[query.at] for row in self.rows]
            default = np.flatnonzero(loss == loss.min()).tolist()
            picks, shares = self.lots.get(key, ([default[: scoring.list_size]], [1]))
            lists = [[said[h] for h in pick] for pick in picks]
        chances: dict[int, Fraction] = {}
        for listed, share in zip(lists, shares, strict=True):
            for label in set(listed):
                chances[label] = chances.get(label, 0) + Fraction(share, sum(shares))
        return chances


class RiskLearner(Learner):
    """It has a lottery for each of the training ``sizes``."""

    def __init__(self, scoring: Scoring, kind: str, lotteries: Mapping[int, Lottery]) -> None:
        super().__init__(scoring.hypotheses, scoring.setting)
        self.kind, self.sizes, self._lotteries = kind, tuple(sorted(lotteries)), dict(lotteries)

    def __repr__(self) -> str:
        return f"<RiskLearner: {self.kind}, m = {', '.join(map(str, self.sizes))}>"

    def _chances(self, query: Query) -> Mapping[int, Chance]:
        if len(query.train) not in self._lotteries:
            raise InputError(
                f"this {self.kind} learner was made for m = {', '.join(map(str, self.sizes))}, "
                f"and the training set has {len(query.train)} examples"
            )
        return self._lotteries[len(query.train)].chances(query)
