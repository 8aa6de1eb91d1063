"""What can be audited, in one form: a learner, a callable, or a regularizer as a table."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from numbers import Rational, Real
from typing import Any, TypeAlias

import numpy as np

from oigsat.arrays import Ints
from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError
from oigsat.learners.base import Chance, Learner, Query
from oigsat.learners.edges import shown_as
from oigsat.words import exact_number

Codes: TypeAlias = tuple[int, ...]
# From the label codes of the training points to each code's probability. A tie gives no codes.
Guess: TypeAlias = Callable[[Codes], Mapping[int, Chance]]
# From the training points, the test point and its position in the sample.
Rule: TypeAlias = Callable[[Codes, int, int], Guess]
Subject: TypeAlias = Learner | Callable[[list[tuple[str, str]], str], Any] | Mapping[Any, Any]


def rule_of(subject: Subject, hypotheses: HypothesisClass, agnostic: bool, soft: bool) -> Rule:
    if hasattr(subject, "items"):
        return _Table(hypotheses, dict(subject.items()), soft).guess
    if soft:
        raise InputError("soft is for a regularizer table, and does not apply to a learner")
    if isinstance(subject, Learner):
        if subject.hypotheses.digest != hypotheses.digest:
            raise InputError("the learner was made for another class, or for other labels")
        if agnostic and not subject.agnostic:
            raise InputError("an agnostic audit needs an agnostic learner")
        return lambda *where: partial(_ask_learner, subject, *where)
    if callable(subject):
        return lambda points, at, _: partial(_ask_callable, subject, hypotheses, points, at)
    raise InputError(
        f"cannot audit a {type(subject).__name__}; give a Learner, a function of (train, at), "
        "or a mapping from hypotheses to ψ"
    )


def _ask_learner(
    learner: Learner, points: Codes, at: int, position: int, shown: Codes
) -> Mapping[int, Chance]:
    return learner._chances(Query.of(list(zip(points, shown, strict=True)), at, position))


def _ask_callable(
    function: Callable[..., Any], hypotheses: HypothesisClass, points: Codes, at: int, shown: Codes
) -> Mapping[int, Chance]:
    names = (hypotheses.points[point] for point in points)
    train = list(zip(names, hypotheses.spell(shown), strict=True))
    answer = function(train.copy(), hypotheses.points[at])
    chances: dict[int, Chance] = {}
    try:
        for label, chance in (answer if isinstance(answer, Mapping) else {str(answer): 1}).items():
            if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
                raise InputError(f"{chance!r} is not a probability")
            # The answer itself, not its text: True is the label 1.
            code = hypotheses.label_index(label if isinstance(answer, Mapping) else answer)
            number = Fraction(chance) if isinstance(chance, Rational) else float(chance)
            chances[code] = chances.get(code, 0) + number
        total: Any = sum(chances.values())
        if abs(total - 1) > (1e-9 if isinstance(total, float) else 0):
            raise InputError(f"the probabilities sum to {total}")
    except InputError as error:
        where = f"at {hypotheses.points[at]} after {train}"
        raise InputError(f"the learner's answer {where}: {error}") from None
    return chances


class _Table:
    """Predicts by the hypothesis of least training loss, then least ψ; if soft, least loss + ψ."""

    def __init__(self, hypotheses: HypothesisClass, table: dict[Any, Any], soft: bool) -> None:
        self._hypotheses, self._soft = hypotheses, soft
        points = range(len(hypotheses.points))
        if table and all(hasattr(column, "items") for column in table.values()):
            self._by_point = {
                hypotheses.point_index(point): self._ranked(column)
                for point, column in table.items()
            }
        else:
            self._by_point = dict.fromkeys(points, self._ranked(table))

    def _ranked(self, column: Any) -> tuple[list[Fraction], Ints]:
        """The distinct values of ψ in increasing order, and each hypothesis's index among them."""
        psi: dict[int, Fraction] = {}
        for key, given in column.items():
            hypothesis, value = self._index(key), exact_number(given, "ψ")
            # Two names may stand for one row, which then competes with its lower value.
            psi[hypothesis] = min(value, psi.get(hypothesis, value))
        everyone = range(len(self._hypotheses))
        if missing := [each for each in everyone if each not in psi]:
            raise InputError(f"the table has no ψ for {shown_as(self._hypotheses.row(missing[0]))}")
        values = sorted(set(psi.values()))
        rank = {value: index for index, value in enumerate(values)}
        return values, np.array([rank[psi[each]] for each in everyone])

    @cached_property
    def _rows(self) -> dict[Codes, int]:
        return {tuple(row): index for index, row in enumerate(self._hypotheses.columns.T.tolist())}

    def _index(self, key: object) -> int:
        hypotheses = self._hypotheses
        if not isinstance(key, tuple) and str(key) in hypotheses.names:
            return hypotheses.names[str(key)]
        try:
            labels = key if isinstance(key, Sequence) else [key]
            return self._rows[tuple(map(hypotheses.label_index, labels))]
        except (KeyError, InputError):
            raise InputError(f"{key!r} is neither the name nor the row of a hypothesis") from None

    def guess(self, points: Codes, at: int, _position: int) -> Guess:
        if at not in self._by_point:
            raise InputError(f"the table has no ψ for the test point {self._hypotheses.points[at]}")
        values, rank = self._by_point[at]
        seen, says = self._hypotheses.columns[list(points)], self._hypotheses.columns[at]
        fitting: dict[Codes, list[int]] = defaultdict(list)
        if not self._soft:
            for hypothesis, row in enumerate(seen.T.tolist()):
                fitting[tuple(row)].append(hypothesis)

        def minimizers(shown: Codes) -> Ints:
            if shown in fitting:
                return _least(np.array(fitting[shown]), rank)
            mistakes = (seen != np.array(shown, np.int64)[:, None]).sum(axis=0)
            scores: dict[Fraction, list[Ints]] = defaultdict(list)
            for count in np.unique(mistakes).tolist():
                best = _least(np.flatnonzero(mistakes == count), rank)
                loss = Fraction(count, max(len(shown), 1))
                scores[loss + self._soft * values[rank[best[0]]]].append(best)
            return np.concatenate(scores[min(scores)])

        def guess(shown: Codes) -> Mapping[int, Chance]:
            labels = set(says[minimizers(shown)].tolist())
            return {labels.pop(): Fraction(1)} if len(labels) == 1 else {}

        return guess


def _least(hypotheses: Ints, rank: Ints) -> Ints:
    return np.asarray(hypotheses[rank[hypotheses] == rank[hypotheses].min()])
