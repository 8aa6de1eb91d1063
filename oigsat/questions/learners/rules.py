"""What can be audited, in one form: a learner, a callable, or a regularizer as a table."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from numbers import Rational, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oigsat.classes.core import HypothesisClass, shown_as
from oigsat.errors import InputError
from oigsat.graphs.setting import Setting
from oigsat.questions.learners.base import Chance, Learner, Query
from oigsat.support.arrays import Ints
from oigsat.support.notation import exact_number

Codes: TypeAlias = tuple[int, ...]
# From the label codes of the training points to each code's probability. A tie gives no codes.
Guess: TypeAlias = Callable[[Codes], Mapping[int, Chance]]
# From the training points, the test point and its position in the sample.
Rule: TypeAlias = Callable[[Codes, int, int], Guess]
Subject: TypeAlias = Learner | Callable[[list[tuple[str, str]], str], Any] | Mapping[Any, Any]


def rule_of(subject: Subject, hypotheses: HypothesisClass, setting: Setting, soft: bool) -> Rule:
    if hasattr(subject, "items"):
        return _PsiTable(hypotheses, dict(subject.items()), setting, soft).guess
    if soft:
        raise InputError("soft is for a regularizer table, and does not apply to a learner")
    if isinstance(subject, Learner):
        subject._setting.refuse("audit", *subject._setting.extensions)
        if subject.hypotheses.digest != hypotheses.digest:
            raise InputError("the learner was made for another class, or for other labels")
        if setting.agnostic and not subject.agnostic:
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
        for label, chance in answer.items() if hasattr(answer, "items") else [(answer, 1)]:
            if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
                raise InputError(f"{chance!r} is not a probability")
            code = hypotheses.label_index(label)
            number = Fraction(chance) if isinstance(chance, Rational) else float(chance)
            chances[code] = chances.get(code, 0) + number
        total: Any = sum(chances.values())
        if abs(total - 1) > (1e-9 if isinstance(total, float) else 0):
            raise InputError(f"the probabilities sum to {total}")
    except InputError as error:
        where = f"at {hypotheses.points[at]} after {train}"
        raise InputError(f"the learner's answer {where}: {error}") from None
    return chances


class _Column(NamedTuple):
    """Label codes by point and row; ψ's distinct values in order; each row's index among them."""

    rows: Ints
    values: list[Fraction]
    rank: Ints


class _PsiTable:
    """Predicts by the row of least training loss, then least ψ; if soft, least loss + ψ.

    It has every hypothesis. If agnostic it may have other rows, as that graph does.
    """

    def __init__(
        self, hypotheses: HypothesisClass, table: dict[Any, Any], setting: Setting, soft: bool
    ) -> None:
        self._hypotheses, self._agnostic, self._soft = hypotheses, setting.agnostic, soft
        # So that a warning about a value comes once.
        self._read: dict[str, Fraction] = {}
        self._members = set(map(tuple, hypotheses.columns.T.tolist()))
        if table and all(hasattr(column, "items") for column in table.values()):
            self._by_point = {
                hypotheses.point_index(point): self._ranked(column)
                for point, column in table.items()
            }
        else:
            self._by_point = dict.fromkeys(range(len(hypotheses.points)), self._ranked(table))

    def _ranked(self, column: Any) -> _Column:
        psi: dict[Codes, Fraction] = {}
        for key, given in column.items():
            if (text := repr(given)) not in self._read:
                self._read[text] = exact_number(given, "ψ")
            row, value = self._row(key), self._read[text]
            # Two names may stand for one row, which then competes with its lower value.
            psi[row] = min(value, psi.get(row, value))
        if missing := self._members - psi.keys():
            example = shown_as(self._hypotheses.spell(min(missing)))
            raise InputError(f"the table has no ψ for {example}")
        values = sorted(set(psi.values()))
        rank = {value: index for index, value in enumerate(values)}
        return _Column(np.array(list(psi)).T, values, np.array([rank[x] for x in psi.values()]))

    def _row(self, key: object) -> Codes:
        hypotheses = self._hypotheses
        if not isinstance(key, tuple) and str(key) in hypotheses.names:
            return tuple(hypotheses.columns[:, hypotheses.names[str(key)]].tolist())
        with suppress(InputError):
            row = tuple(map(hypotheses.label_index, key if isinstance(key, Sequence) else [key]))
            if row in self._members or (self._agnostic and len(row) == len(hypotheses.points)):
                return row
        raise InputError(f"{key!r} is neither the name nor the row of a hypothesis")

    def guess(self, points: Codes, at: int, _position: int) -> Guess:
        if at not in self._by_point:
            raise InputError(f"the table has no ψ for the test point {self._hypotheses.points[at]}")
        rows, values, rank = self._by_point[at]
        seen, says = rows[list(points)], rows[at]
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
