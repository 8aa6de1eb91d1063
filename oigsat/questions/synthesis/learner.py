"""A synthesized learner, to predict with and to read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.learners.base import Chance, Learner, Query
from oigsat.questions.synthesis.cases import Training
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kind import Key
from oigsat.questions.synthesis.psi import Psi


@dataclass(frozen=True)
class Preference:
    """The hypotheses, by row number, that are tried in turn; None is for what does not matter."""

    train: dict[str, str] | None
    at: str | None
    sample: tuple[str, ...] | None
    hypotheses: tuple[int, ...]
    # With repeats, how often ``train`` has each point.
    copies: dict[str, int] | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Draw(Preference):
    """One of the hypotheses is drawn, with these probabilities."""

    probabilities: tuple[Fraction, ...]


@dataclass(frozen=True)
class Weighing(Preference):
    """The hypotheses in the order of their ψ, which is added to the mean training loss."""

    psi: tuple[Fraction, ...]


def labelled(hypotheses: HypothesisClass, points: Iterable[int], labels: Any) -> dict[str, str]:
    return dict(zip((hypotheses.points[x] for x in points), hypotheses.spell(labels), strict=True))


def copies_in(hypotheses: HypothesisClass, points: Iterable[int]) -> dict[str, int]:
    return dict(Counter(hypotheses.points[x] for x in points))


def pairs_text(labels: dict[str, str], copies: dict[str, int] | None) -> str:
    times = {point: f" ×{count}" for point, count in (copies or {}).items() if count > 1}
    return ",".join(f"{point}={label}{times.get(point, '')}" for point, label in labels.items())


class SynthesizedLearner(Learner):
    """A rule for each of ``sizes``. Its guarantee covers repeated points only if it ``repeats``."""

    def __init__(
        self, hypotheses: HypothesisClass, rules: Mapping[int, Rule], repeats: bool
    ) -> None:
        super().__init__(hypotheses)
        self._rules, self.repeats = dict(rules), repeats
        self.sizes = tuple(sorted(rules))
        self.kind = rules[self.sizes[0]].kind.name

    def __repr__(self) -> str:
        return f"<SynthesizedLearner: {self.kind}, n = {', '.join(map(str, self.sizes))}>"

    def _refuse_unfitted(self) -> None:
        if not self._rules[self.sizes[0]].kind.soft:
            raise InputError(f"no hypothesis fits the training labels, and {self.kind} needs one")

    def _label(self, label: object) -> int:
        return self.hypotheses.label_index(label)

    def _rule(self, n: int | None) -> Rule:
        first, *others = set(self._rules.values())
        if not others and (n is None or first.kind.spans_sizes):
            return first
        if n not in self._rules:
            raise InputError(
                f"this {self.kind} learner was made for n = {', '.join(map(str, self.sizes))}, "
                + ("so name a size" if n is None else f"and {n - 1} training points make n = {n}")
            )
        return self._rules[n]

    def _chances(self, query: Query) -> Mapping[int, Chance]:
        rule = self._rule(len(query.train) + 1)
        pairs = query.train if self.repeats or rule.kind.soft else dict(query.train).items()
        points, labels = (tuple(pair[side] for pair in pairs) for side in (0, 1))
        training = Training(points, labels, query.consistent(self.hypotheses))
        chances: dict[int, Fraction] = {}
        for hypothesis, chance in rule.draws(self.hypotheses, training, query.at):
            label = int(self.hypotheses.columns[query.at, hypothesis])
            chances[label] = chances.get(label, 0) + chance
        return chances

    def preferences(self, n: int | None = None) -> list[Preference]:
        """The order, the orders or the choices; elsewhere the first consistent row is picked."""
        rule, points = self._rule(n), self.hypotheses.points
        table = dict(rule.table)
        if rule.kind.spans_sizes:
            keys = rule.kind.every_key(self.hypotheses)
            everyone = range(len(self.hypotheses))
            table = {key: list(dict.fromkeys([*table.get(key, ()), *everyone])) for key in keys}

        def spelled(key: Key, listed: tuple[int, ...]) -> Preference:
            if rule.kind.by_sample:
                return Preference(None, None, tuple(points[point] for point in key), listed)
            at = points[key[-1]] if rule.kind.sees_test_point else None
            if rule.kind.ordered:
                return Preference(None, at, None, listed)
            size = len(key) // 2
            train = labelled(self.hypotheses, key[:size], key[size : 2 * size])
            copies = copies_in(self.hypotheses, key[:size]) if self.repeats else None
            if rule.chances is not None:
                return Draw(train, at, None, listed, tuple(rule.chances[key]), copies=copies)
            return Preference(train, at, None, listed, copies=copies)

        return [spelled(key, tuple(listed)) for key, listed in sorted(table.items())]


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
    hypotheses: HypothesisClass, rules: Mapping[int, Rule], repeats: bool
) -> SynthesizedLearner:
    has_psi = isinstance(next(iter(rules.values())), Psi)
    return (WeightedLearner if has_psi else SynthesizedLearner)(hypotheses, rules, repeats)
