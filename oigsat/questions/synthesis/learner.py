"""A synthesized learner, to predict with and to read."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.questions.learners.base import Chance, Learner, Query
from oigsat.questions.synthesis.cases import Training
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kind import Key


@dataclass(frozen=True)
class Preference:
    """The hypotheses, by row number, that are tried in turn; None is for what does not matter."""

    train: dict[str, str] | None
    at: str | None
    sample: tuple[str, ...] | None
    hypotheses: tuple[int, ...]


@dataclass(frozen=True)
class Draw(Preference):
    """One of the hypotheses is drawn, with these probabilities."""

    probabilities: tuple[Fraction, ...]


class SynthesizedLearner(Learner):
    """A rule for each of ``sizes``. Its guarantee is for samples without a repeated point."""

    def __init__(self, hypotheses: HypothesisClass, rules: Mapping[int, Rule]) -> None:
        super().__init__(hypotheses)
        self._rules = dict(rules)
        self.sizes = tuple(sorted(rules))
        self.kind = rules[self.sizes[0]].kind.name

    def __repr__(self) -> str:
        return f"<SynthesizedLearner: {self.kind}, n = {', '.join(map(str, self.sizes))}>"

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
        rule, seen = self._rule(len(query.train) + 1), dict(query.train)
        training = Training(tuple(seen), tuple(seen.values()), query.consistent(self.hypotheses))
        chances: dict[int, Fraction] = {}
        for hypothesis, chance in rule.draws(training, query.at):
            label = int(self.hypotheses.columns[query.at, hypothesis])
            chances[label] = chances.get(label, 0) + chance
        return chances

    def preferences(self, n: int | None = None) -> list[Preference]:
        """The order, the orders or the choices; elsewhere the first consistent row is picked."""
        rule, points = self._rule(n), self.hypotheses.points
        table = dict(rule.table)
        if rule.kind.spans_sizes:
            keys = {rule.kind.key((), (), x) for x in range(len(points))}
            everyone = range(len(self.hypotheses))
            table = {key: list(dict.fromkeys([*table.get(key, ()), *everyone])) for key in keys}

        def spelled(key: Key, listed: tuple[int, ...]) -> Preference:
            if rule.kind.by_sample:
                return Preference(None, None, tuple(points[point] for point in key), listed)
            at = points[key[-1]] if rule.kind.sees_test_point else None
            if rule.kind.ordered:
                return Preference(None, at, None, listed)
            size = len(key) // 2
            labels = self.hypotheses.spell(key[size : 2 * size])
            train = {points[point]: label for point, label in zip(key, labels, strict=False)}
            if rule.chances is not None:
                return Draw(train, at, None, listed, tuple(rule.chances[key]))
            return Preference(train, at, None, listed)

        return [spelled(key, tuple(listed)) for key, listed in sorted(table.items())]
