"""What every learner offers: predictions from a labelled training set and a test point."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from math import ceil
from numbers import Integral
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError, TimeLimitError
from oigsat.graphs.setting import PLAIN, Setting
from oigsat.support.arrays import Ints
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.waiting import wait_for

Chance: TypeAlias = Fraction | float
Training: TypeAlias = Mapping[Any, Any] | Iterable[tuple[Any, Any]]
Seed: TypeAlias = int | np.random.Generator | None


@dataclass(frozen=True)
class Query:
    """A training set of (point index, label code) pairs, sorted by point, and a test point.

    ``position`` is the test point's place in ``sample``. If ``ordered``, the caller has said which
    copy of a repeated point is hidden, and copies are in the caller's order; if not, by label.
    A learner that may take long raises ``OutOfTime`` at the ``deadline``.
    """

    train: tuple[tuple[int, int], ...]
    at: int
    position: int
    ordered: bool
    deadline: Deadline = field(default=NEVER, compare=False)

    @classmethod
    def of(cls, train: Sequence[tuple[int, int]], at: int, position: int | None = None) -> "Query":
        """The canonical form, in which the test point came after ``position`` training pairs."""
        before = sum(point < at for point, _ in train)
        if position is None:
            return cls(tuple(sorted(train)), at, before, ordered=False)
        before += sum(point == at for point, _ in train[:position])
        return cls(tuple(sorted(train, key=itemgetter(0))), at, before, ordered=True)

    @property
    def sample(self) -> tuple[int, ...]:
        """All the points in increasing order, which is the same whichever is held out."""
        return tuple(sorted([self.at, *(point for point, _ in self.train)]))

    def require_position(self) -> None:
        """For an agnostic learner that orients the graph of the sample as a sequence."""
        if len(set(self.sample)) < len(self.sample) and not self.ordered:
            raise InputError(
                "a point repeats, and this agnostic learner then depends on which position is "
                "hidden: list the training set in the sample's order and give --position"
            )

    def consistent(self, hypotheses: HypothesisClass) -> Ints:
        """The hypotheses that fit the training set, in increasing order."""
        fits = np.ones(len(hypotheses), np.bool_)
        for point, label in set(self.train):
            fits &= hypotheses.columns[point] == label
        return np.flatnonzero(fits)


class Learner(ABC):
    """A rule that predicts one point's label from the labels of others.

    ``train`` is a mapping from points to labels, or (point, label) pairs in any order. Points may
    repeat, and ``at`` may be one of them. ``position`` says how many of the pairs come before
    ``at`` in the sample; only an agnostic ``optimal`` learner needs it, and only with repeats.
    A prediction that takes over ``time_limit`` seconds raises a ``TimeLimitError``.
    """

    # Whether it must be told which copy of a repeated point is hidden.
    _by_position = False

    def __init__(self, hypotheses: HypothesisClass, setting: Setting = PLAIN) -> None:
        self.hypotheses, self._setting, self.agnostic = hypotheses, setting, setting.agnostic

    @abstractmethod
    def _chances(self, query: Query) -> Mapping[int, Chance]:
        """The probability of each label code; those left out have none.

        Unless the learner is agnostic or has a ψ, some hypothesis fits the training set.
        """

    def predict_proba(
        self,
        train: Training,
        at: object,
        *,
        position: int | None = None,
        time_limit: float | None = None,
    ) -> dict[str, Chance]:
        """Each label that the learner may predict, with its probability."""
        return self._probabilities(self._query(train, at, position), time_limit)

    def predict(
        self,
        train: Training,
        at: object,
        *,
        position: int | None = None,
        seed: Seed = None,
        time_limit: float | None = None,
    ) -> str | tuple[str, ...]:
        """The predicted label, or with a list size a tuple of them.

        A randomized learner draws it, repeatably if given a ``seed``.
        """
        query = self._query(train, at, position)
        return self._draw(query, self._probabilities(query, time_limit), seed)

    def _probabilities(self, query: Query, time_limit: float | None) -> dict[str, Chance]:
        deadline = Deadline.after(time_limit)
        try:
            chances = wait_for(partial(self._chances, replace(query, deadline=deadline)), deadline)
        except OutOfTime:
            raise TimeLimitError("the time ran out before there was a prediction") from None
        labels = self.hypotheses.labels
        return {labels[code]: chance for code, chance in sorted(chances.items()) if chance}

    def _draw(
        self, query: Query, chances: Mapping[str, Chance], seed: Seed
    ) -> str | tuple[str, ...]:
        """The chances do not say which labels share a list, so a learner may draw its own way."""
        return self._drawn(chances, seed)

    def _drawn(self, chances: Mapping[str, Chance], seed: Seed) -> str | tuple[str, ...]:
        return (draw_label if self._setting.list_size == 1 else draw_list)(chances, seed)

    def _query(self, train: Training, at: object, position: int | None) -> Query:
        examples = train.items() if hasattr(train, "items") else train
        pairs = list(map(self._encoded, examples))
        in_range = isinstance(position, Integral) and 0 <= position <= len(pairs)
        if position is not None and not in_range:
            raise InputError(f"--position must be from 0 to {len(pairs)}, not {position!r}")
        if self._setting.mark(self.hypotheses) in [label for _, label in pairs]:
            raise InputError(f"{self._setting.undefined!r} means undefined, so it is no label")
        query = Query.of(pairs, self.hypotheses.point_index(at), position)
        if not self.agnostic and not len(query.consistent(self.hypotheses)):
            self._refuse_unfitted()
        return query

    def _refuse_unfitted(self) -> None:
        raise InputError("no hypothesis fits the training labels; --agnostic allows that")

    def _label(self, label: object) -> int:
        try:
            return self.hypotheses.label_index(label)
        except InputError as error:
            remedy = "--labels" if self.agnostic else "--agnostic with --labels"
            raise InputError(f"{error}; {remedy} allows others") from None

    def _encoded(self, example: Any) -> tuple[int, int]:
        try:
            point, label = [example] if isinstance(example, str) else example
        except (TypeError, ValueError):
            raise InputError(f"a training example is a (point, label), not {example!r}") from None
        return self.hypotheses.point_index(point), self._label(label)


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"--seed must be a whole number, 0 or more, not {seed!r}") from None


def draw_list(chances: Mapping[str, Chance], seed: Seed) -> tuple[str, ...]:
    """Lay the chances end to end, and take those that a comb of teeth 1 apart falls on."""
    shift, ends = Fraction(generator(seed).random()), accumulate(chances.values())
    teeth = pairwise(ceil(end - shift) for end in (0, *ends))
    return tuple(label for label, (a, b) in zip(chances, teeth, strict=True) if a < b)


def draw_label(chances: Mapping[str, Chance], seed: Seed) -> str:
    weights = np.array([float(chance) for chance in chances.values()])
    return list(chances)[generator(seed).choice(len(weights), p=weights / weights.sum())]
