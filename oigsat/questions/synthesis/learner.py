"""A synthesized learner, to predict with and to read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.problem.cases import Key
from oigsat.problem.kind import Kind
from oigsat.problem.psi import Psi
from oigsat.problem.rules import Lotteries, Rule
from oigsat.problem.scoring import Scoring
from oigsat.questions.learners.base import Chance, Learner, Query


class Examples(NamedTuple):
    """Labelled points in the user's words. A point whose copies differ has a label for each."""

    labels: dict[str, str | tuple[str, ...]]
    copies: dict[str, int]

    @classmethod
    def of(cls, hypotheses: HypothesisClass, points: Iterable[int], labels: Any) -> "Examples":
        at: dict[str, tuple[str, ...]] = {}
        for point, label in zip(points, hypotheses.spell(labels), strict=True):
            at[hypotheses.points[point]] = (*at.get(hypotheses.points[point], ()), label)
        short = {point: own[0] if len(set(own)) == 1 else own for point, own in at.items()}
        return cls(short, {point: len(own) for point, own in at.items()})


def pairs_text(labels: Mapping[str, str | tuple[str, ...]], copies: dict[str, int] | None) -> str:
    parts = []
    for point, own in labels.items():
        count = copies[point] if copies else 1
        if isinstance(own, tuple):
            parts += [f"{point}={label}" for label in own]
        else:
            parts.append(f"{point}={own} ×{count}" if count > 1 else f"{point}={own}")
    return ",".join(parts)


@dataclass(frozen=True)
class Preference:
    """The hypotheses, by row number, that are tried in turn; None is for what does not matter."""

    train: dict[str, str | tuple[str, ...]] | None
    at: str | None
    sample: tuple[str, ...] | None
    hypotheses: tuple[Any, ...]
    # With repeats, how often ``train`` has each point.
    copies: dict[str, int] | None = field(default=None, kw_only=True)
    # In place of hypotheses, for a learner that names labels or ranks a sample's labellings.
    labels: tuple[Any, ...] | None = field(default=None, kw_only=True)
    # For a learner that is told where in the sample the test point stands.
    position: int | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Draw(Preference):
    """One of the entries is drawn, with these probabilities. Under lists each is a tuple."""

    probabilities: tuple[Fraction, ...]


@dataclass(frozen=True)
class Weighing(Preference):
    """The hypotheses in the order of their ψ, which is added to the mean training loss."""

    psi: tuple[Fraction, ...]


class SynthesizedLearner(Learner):
    """A rule for each of ``sizes``. Its guarantee covers repeated points only if it ``repeats``."""

    def __init__(
        self, scoring: Scoring, kind: Kind, rules: Mapping[int, Rule], repeats: bool
    ) -> None:
        super().__init__(scoring.hypotheses, scoring.setting)
        self._scoring, self._kind, self._rules, self.repeats = scoring, kind, dict(rules), repeats
        self.kind, self.sizes = kind.name, tuple(sorted(rules))
        self._names_labels = kind.orients and kind.layout.by_training and not scoring.is_plain
        self._ranks_labellings = kind.layout.by_sample and self.agnostic
        self._by_position = kind.orients and self.agnostic and repeats

    def __repr__(self) -> str:
        return f"<SynthesizedLearner: {self.kind}, n = {', '.join(map(str, self.sizes))}>"

    def _refuse_unfitted(self) -> None:
        if not self._kind.soft:
            raise InputError(f"no hypothesis fits the training labels, and {self.kind} needs one")

    def _label(self, label: object) -> int:
        return self.hypotheses.label_index(label)

    def _rule(self, n: int | None) -> Rule:
        first, *others = set(self._rules.values())
        if not others and (n is None or first.layout.spans_sizes):
            return first
        if n not in self._rules:
            raise InputError(
                f"this {self.kind} learner was made for n = {', '.join(map(str, self.sizes))}, "
                + ("so name a size" if n is None else f"and {n - 1} training points make n = {n}")
            )
        return self._rules[n]

    def _chances(self, query: Query) -> Mapping[int, Chance]:
        rule, pairs = self._rule(len(query.train) + 1), list(query.train)
        if self._by_position:
            query.require_position()
        elif self.repeats or self._kind.soft or self.agnostic:
            pairs.sort()
        else:
            pairs = sorted(set(pairs))
        points, labels = (tuple(pair[side] for pair in pairs) for side in (0, 1))
        test = (query.at, query.position) if self._by_position else (query.at,)
        key, size = rule.layout.key(points, labels, test), self._scoring.list_size
        says, losses = self._contenders(query, points, labels)
        chances: dict[int, Fraction] = {}
        for drawn, chance in rule.draws(key):
            said = [says[member] for member in drawn.ranked(key, list(says), losses)]
            if rule.layout.ranks:
                defined = [label for label in said if label != self._scoring.mark]
                said = list(dict.fromkeys(defined or said))
            for label in dict.fromkeys(said[:size]):
                chances[label] = chances.get(label, 0) + chance
        return chances

    def _contenders(
        self, query: Query, points: Key, labels: Key
    ) -> tuple[dict[int, int], list[Fraction]]:
        """What each member of the decision's pool predicts, and the mean training loss of each."""
        scoring, columns, every = self._scoring, self.hypotheses.columns, self._scoring.labels
        if self._ranks_labellings:
            digits = every.searchsorted(np.insert(labels, query.position, 0)).tolist()
            first = sum(digit * len(every) ** i for i, digit in enumerate(reversed(digits)))
            stride = len(every) ** (len(labels) - query.position)
            says = {first + i * stride: label for i, label in enumerate(every.tolist())}
            return says, [Fraction(0)] * len(says)
        if self._names_labels:
            truths = np.intersect1d(columns[query.at, query.consistent(self.hypotheses)], every)
            is_settled = not self.agnostic and 0 < len(truths) <= scoring.list_size
            offered = (truths if is_settled else every).tolist()
            return dict(zip(offered, offered, strict=True)), [Fraction(0)] * len(offered)
        totals = scoring.losses(columns, np.array([points], int), np.array([labels], int))[0]
        mean = {
            total: Fraction(total * scoring.step) / max(len(points), 1)
            for total in set(totals.tolist())
        }
        return dict(enumerate(columns[query.at].tolist())), [mean[t] for t in totals.tolist()]

    def preferences(self, n: int | None = None) -> list[Preference]:
        """The order, the orders or the choices. Elsewhere the first row of least loss is picked."""
        rule, everyone = self._rule(n), range(len(self.hypotheses))
        if isinstance(rule, Lotteries):
            return [self._lottery(rule, key) for key in sorted(rule.lots)]
        table = dict(rule.table)
        if rule.layout.spans_sizes:
            keys = rule.layout.every_key(len(self.hypotheses.points))
            table = {key: list(dict.fromkeys([*table.get(key, ()), *everyone])) for key in keys}
        return [self._spelled(key, listed) for key, listed in sorted(table.items())]

    def _lottery(self, rule: Lotteries, key: Key) -> Draw:
        lists, shares = rule.lots[key]
        spelled = [self._spelled(key, listed) for listed in lists]
        drawn = [each.labels or each.hypotheses for each in spelled]
        entries = tuple(drawn if self._scoring.list_size > 1 else [each[0] for each in drawn])
        fields: dict[str, Any] = vars(spelled[0]) | {
            "labels" if self._names_labels else "hypotheses": entries
        }
        return Draw(**fields, probabilities=tuple(Fraction(each, rule.unit) for each in shares))

    def _spelled(self, key: Key, listed: list[int]) -> Preference:
        hypotheses, layout = self.hypotheses, self._kind.layout
        if layout.by_sample:
            sample, every = tuple(hypotheses.points[x] for x in key), self._scoring.labels
            if not self._ranks_labellings:
                return Preference(None, None, sample, tuple(listed))
            rows = every[np.column_stack(np.unravel_index(listed, [len(every)] * len(key)))]
            return Preference(None, None, sample, (), labels=tuple(map(hypotheses.spell, rows)))
        position = None
        if self._by_position:
            key, position = key[:-1], key[-1]
        at = hypotheses.points[key[-1]] if layout.sees_test_point else None
        if layout.ranks:
            return Preference(None, at, None, tuple(listed))
        size = len(key) // 2
        train, copies = Examples.of(hypotheses, key[:size], key[size : 2 * size])
        more: dict[str, Any] = {"copies": copies if self.repeats else None, "position": position}
        if self._names_labels:
            return Preference(train, at, None, (), labels=hypotheses.spell(listed), **more)
        return Preference(train, at, None, tuple(listed), **more)


class WeightedLearner(SynthesizedLearner):
    """It predicts by a minimizer of the mean training loss plus ψ."""

    def preferences(self, n: int | None = None) -> list[Preference]:
        rule, weighings = self._rule(n), list[Preference]()
        assert isinstance(rule, Psi)
        for key in sorted(rule.table):
            psi = rule.values(key)
            ranked = tuple(sorted(range(len(psi)), key=psi.__getitem__))
            at = self.hypotheses.points[key[0]] if key else None
            weighings.append(Weighing(None, at, None, ranked, tuple(sorted(psi))))
        return weighings

    def psi(self, n: int | None = None) -> dict[Any, Any]:
        """ψ of each hypothesis, by its labels; for a local kind, such a table for each test point.

        ``audit`` takes it as it is, with ``soft=True``.
        """
        rule, rows = self._rule(n), list(map(self.hypotheses.row, range(len(self.hypotheses))))
        assert isinstance(rule, Psi)
        tables = {key: dict(zip(rows, rule.values(key), strict=True)) for key in rule.table}
        return tables.get(()) or {self.hypotheses.points[x]: each for (x,), each in tables.items()}


def learner_of(
    scoring: Scoring, kind: Kind, rules: Mapping[int, Rule], repeats: bool
) -> SynthesizedLearner:
    return (WeightedLearner if kind.soft else SynthesizedLearner)(scoring, kind, rules, repeats)
