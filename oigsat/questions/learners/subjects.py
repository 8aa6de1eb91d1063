"""What can be audited: a learner, a function, or a regularizer. Each plays on some cases."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import lcm
from numbers import Rational, Real
from typing import Any, NamedTuple, Protocol

import numpy as np

from oigsat.classes.core import shown_as
from oigsat.errors import InputError
from oigsat.problem.cases import Cases, Key
from oigsat.problem.layout import Layout
from oigsat.problem.psi import Psi
from oigsat.problem.scoring import Scoring
from oigsat.questions.learners.base import Chance, Learner, Query
from oigsat.support.arrays import offsets
from oigsat.support.deadline import Deadline
from oigsat.support.notation import exact_number

# The probability of each label code. A tie gives no codes.
Answer = Mapping[int, Chance]
# From the training pairs, the test point and its position in the sample.
Ask = Callable[[list[tuple[int, int]], int, int], Answer]


class Play(NamedTuple):
    """The load of each case, in steps; and a function that gives the answer after each training."""

    loads: Sequence[Any]
    answers: Callable[[], Mapping[int, Answer]]


class Subject(Protocol):
    is_randomized: bool

    def play(self, cases: Cases, deadline: Deadline) -> Play:
        """On cases in which each training set has one test."""

    def to_json(self, n: int) -> dict[str, Any]: ...


class Asked:
    """A learner that is asked once at each decision. If ``recorded``, its answers are kept."""

    def __init__(self, ask: Ask, recorded: bool) -> None:
        self._ask, self._recorded, self.is_randomized = ask, recorded, False
        self._table: list[list[Any]] = []

    def play(self, cases: Cases, deadline: Deadline) -> Play:
        slots, costs = cases.slots, cases.scoring.costs
        points, labels = (each.tolist() for each in cases.trainings)
        by_edge = np.array((slots.training, slots.point, slots.position))[:, cases.edge_start[:-1]]
        by_slot = list(zip(slots.case.tolist(), slots.label.tolist(), strict=True))
        loads, answers = (-cases.credit).tolist(), {}
        ends = pairwise(cases.edge_start.tolist())
        for (training, at, position), (first, end) in zip(by_edge.T.tolist(), ends, strict=True):
            deadline.check()
            seen, shown = points[training], labels[training]
            given = self._ask(list(zip(seen, shown, strict=True)), at, position)
            # Whole numbers for as long as the learner is deterministic, since fractions are slow.
            answer: Any = {y: 1 if p == 1 else p for y, p in given.items() if p}
            answers[training] = answer
            self.is_randomized |= any(chance != 1 for chance in answer.values())
            for case, truth in by_slot[first:end]:
                if costs:
                    loads[case] += sum(p * int(costs.steps[y, truth]) for y, p in answer.items())
                else:
                    loads[case] += 1 - answer.get(truth, 0)
            if self._recorded:
                if any(isinstance(chance, float) for chance in answer.values()):
                    raise InputError(
                        "a certificate needs exact probabilities, and these are floats"
                    )
                sample = [*seen[:position], at, *seen[position:]]
                self._table.append(
                    [sample, position, shown, [*answer], [*map(str, answer.values())]]
                )
        return Play(loads, lambda: answers)

    def to_json(self, n: int) -> dict[str, Any]:
        return {"type": "answers", "table": [each for each in self._table if len(each[0]) == n]}


def asking(learner: object, scoring: Scoring) -> Ask:
    if isinstance(learner, Learner):
        if learner.hypotheses.digest != scoring.hypotheses.digest:
            raise InputError("the learner was made for another class, or for other labels")
        if scoring.setting.agnostic and not learner.agnostic:
            raise InputError("an agnostic audit needs an agnostic learner")
        if missing := learner._setting.extensions.keys() - scoring.setting.extensions.keys():
            raise InputError(f"the learner was made with {min(missing)}=; give the audit one too")
        if learner._setting.list_size > scoring.list_size:
            raise InputError("the learner's lists are longer than the audit's list_size")
        return lambda *where: learner._chances(Query.of(*where))
    if not callable(learner):
        raise InputError(
            f"cannot audit a {type(learner).__name__}; give a Learner, a function of (train, at), "
            "or a mapping from hypotheses to ψ"
        )
    if not _takes(learner, 2):
        raise InputError("a learner is a function of (train, at); give a function for ψ as psi=")
    return partial(_ask_function, learner, scoring)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:
        # A built-in function may have no signature.
        pass
    return True


def _ask_function(
    function: Callable[..., Any], scoring: Scoring, pairs: list[tuple[int, int]], at: int, _: int
) -> Answer:
    hypotheses, size = scoring.hypotheses, scoring.list_size
    train = [(hypotheses.points[point], hypotheses.labels[label]) for point, label in pairs]
    answer = function(train.copy(), hypotheses.points[at])
    if size > 1 and isinstance(answer, list | tuple | set | frozenset):
        answer = dict.fromkeys(answer, 1)
    chances: dict[int, Chance] = {}
    try:
        for label, chance in answer.items() if hasattr(answer, "items") else [(answer, 1)]:
            if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
                raise InputError(f"{chance!r} is not a probability")
            code = hypotheses.label_index(label)
            number = Fraction(chance) if isinstance(chance, Rational) else float(chance)
            chances[code] = chances.get(code, 0) + number
        total: Any = sum(chances.values())
        slack = 1e-9 if isinstance(total, float) else 0
        if size == 1 and abs(total - 1) > slack:
            raise InputError(f"the probabilities sum to {total}")
        if total > size + slack or max(chances.values(), default=0) > 1 + slack:
            raise InputError(f"a list holds at most {size} labels, each once")
    except InputError as error:
        where = f"at {hypotheses.points[at]} after {train}"
        raise InputError(f"the learner's answer {where}: {error}") from None
    return chances


class PsiTable:
    """ψ of every hypothesis, times a factor. If agnostic it may have other rows too."""

    def __init__(self, given: Any, scoring: Scoring, factor: Fraction) -> None:
        self._scoring, hypotheses = scoring, scoring.hypotheses
        self._members = dict.fromkeys(map(tuple, hypotheses.columns.T.tolist()))
        table = dict(given.items()) if hasattr(given, "items") else self._tabulated(given)
        is_local = bool(table) and all(hasattr(column, "items") for column in table.values())
        if not is_local:
            columns: dict[Key, dict[Key, Fraction]] = {(): self._column(table)}
        else:
            columns = {(hypotheses.point_index(x),): self._column(own) for x, own in table.items()}
        self.layout = Layout(sees_test_point=is_local)
        self.rows = list(dict.fromkeys([*self._members, *(r for c in columns.values() for r in c)]))
        self.values: dict[Key, list[Fraction]] = {}
        for key, column in columns.items():
            if missing := [row for row in self.rows if row not in column]:
                raise InputError(f"the table has no ψ for {shown_as(hypotheses.spell(missing[0]))}")
            self.values[key] = [column[row] * factor for row in self.rows]

    def _tabulated(self, function: Any) -> dict[Any, Any]:
        hypotheses = self._scoring.hypotheses
        rows = list(map(hypotheses.spell, self._members))
        if callable(function) and _takes(function, 1):
            return {row: function(row) for row in rows}
        if callable(function) and _takes(function, 2):
            return {x: {row: function(row, x) for row in rows} for x in hypotheses.points}
        raise InputError("psi is a mapping, or a function of a row, or of a row and a test point")

    def _column(self, column: Any) -> dict[Key, Fraction]:
        psi: dict[Key, Fraction] = {}
        for key, given in column.items():
            row, value = self._row(key), exact_number(given, "ψ")
            # Two names may stand for one row, which then competes with its lower value.
            psi[row] = min(value, psi.get(row, value))
        return psi

    def _row(self, key: object) -> Key:
        hypotheses, is_agnostic = self._scoring.hypotheses, self._scoring.setting.agnostic
        if not isinstance(key, tuple) and str(key) in hypotheses.names:
            return tuple(hypotheses.columns[:, hypotheses.names[str(key)]].tolist())
        with suppress(InputError):
            row = tuple(map(hypotheses.label_index, key if isinstance(key, Sequence) else [key]))
            if row in self._members or (is_agnostic and len(row) == len(hypotheses.points)):
                return row
        raise InputError(f"{key!r} is neither the name nor the row of a hypothesis")


class Regularized:
    """If ``soft``, ψ is added to the mean training loss; otherwise it only breaks its ties."""

    is_randomized = False

    def __init__(self, table: PsiTable, scoring: Scoring, soft: bool) -> None:
        self._table, self._scoring, self._soft = table, scoring, soft
        self._rules: dict[int, Psi] = {}

    def _psi(self, n: int) -> Psi:
        if n not in self._rules:
            table, values = self._table, self._table.values
            if not self._soft:
                # The same order, within less than one step of the mean training loss.
                levels = sorted({value for own in values.values() for value in own})
                width = Fraction(self._scoring.step) / (len(levels) * n)
                shrunk = {value: rank * width for rank, value in enumerate(levels)}
                values = {key: [shrunk[value] for value in own] for key, own in values.items()}
            unit = lcm(*(value.denominator for own in values.values() for value in own))
            keys, unused = table.layout.every_key(len(table.rows[0])), [0] * len(table.rows)
            whole = {key: [int(value * unit) for value in values.get(key, unused)] for key in keys}
            self._rules[n] = Psi(table.layout, whole, denominator=unit)
        return self._rules[n]

    def play(self, cases: Cases, deadline: Deadline) -> Play:
        psi, table = self._psi(cases.n), self._table
        for x in np.unique(cases.samples.points).tolist() if table.layout.sees_test_point else ():
            if (x,) not in table.values:
                raise InputError(
                    f"the table has no ψ for the test point {cases.hypotheses.points[x]}"
                )
        if len(table.rows) > len(cases.hypotheses):
            cases = cases.among(np.array(table.rows).T)

        def answers() -> dict[int, Answer]:
            # Where nothing is at stake, every truth is predicted.
            found: dict[int, dict[int, Chance]] = {}
            for training, label in zip(
                cases.slots.training.tolist(), cases.slots.label.tolist(), strict=True
            ):
                found.setdefault(training, {})[label] = Fraction(1)
            contest = psi.contest(cases)
            (counts, members), first = psi.winners(contest), contest.edge_start[:-1]
            said = contest.pools.says[contest.slots.point[first].repeat(counts), members].tolist()
            ends = pairwise(offsets(counts).tolist())
            for training, (a, b) in zip(contest.slots.training[first].tolist(), ends, strict=True):
                labels = dict.fromkeys(said[a:b], Fraction(1))
                found[training] = dict(labels) if len(labels) <= cases.scoring.list_size else {}
            return dict(found)

        return Play(psi.loads(cases).tolist(), answers)

    def to_json(self, n: int) -> dict[str, Any]:
        further = self._table.rows[len(self._scoring.hypotheses) :]
        return self._psi(n).to_json() | {"rows": list(map(list, further))}
