"""The question about a restricted learner: its least α at one size, given bounds at others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import Model
from oigsat.questions.synthesis.cases import CaseName, Cases
from oigsat.questions.synthesis.encoding import BY_PICKS, Encoding
from oigsat.questions.synthesis.enumeration import build_cases
from oigsat.questions.synthesis.evidence import MeasuredRule, Rule
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.kinds import kind_named
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bound, Bounds
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.notation import Exact, exact_number, sample_sizes, split_list

Sizes = int | str | Iterable[int]
Alphas = Exact | Iterable[Exact]


def stored_form(kind: Kind, n: int, repeats: bool) -> dict[str, Any]:
    stored = {"kind": "learner", "learner": kind.name, "n": n, "given": []}
    return stored | ({"repeats": True} if repeats else {})


@dataclass(frozen=True, eq=False, repr=False)
class LearnerQuestion:
    kind: Kind
    cases: Cases
    # Smaller sizes that the same learner must serve, each with its bound.
    given: tuple[tuple[Cases, int], ...] = ()
    # The part of each size, `cases` last, that the model holds; None for all of it.
    focus: tuple[Cases, ...] | None = None
    # Bounds from earlier work, in place of the kernels' own.
    known: Bounds[MeasuredRule] | None = None
    # For building the model.
    deadline: Deadline = NEVER
    encoder: int = BY_PICKS

    fractional = by_lp = False
    step = 1

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.cases.hypotheses

    @property
    def ceiling(self) -> int:
        return self.cases.n

    @property
    def kernel_decides(self) -> bool:
        return self.kind.uncoupled

    @property
    def parts(self) -> tuple[Cases, ...]:
        """The cases that the model holds."""
        return self.focus or (*(cases for cases, _ in self.given), self.cases)

    def to_json(self) -> dict[str, Any]:
        given = [[cases.n, bound] for cases, bound in self.given]
        return stored_form(self.kind, self.cases.n, self.cases.repeats) | {"given": given}

    def from_alpha(self, least: int) -> "LearnerQuestion":
        """A smaller model with the same answers at every α from ``least`` up."""
        demands = (*self.given, (self.cases, least))
        return replace(self, focus=tuple(cases.binding(bound) for cases, bound in demands))

    def within(self, names: Sequence[CaseName]) -> "LearnerQuestion":
        """The easier question that is about these cases only."""
        given = tuple((cases.named(names), bound) for cases, bound in self.given)
        return LearnerQuestion(self.kind, self.cases.named(names), given, deadline=self.deadline)

    def model(self) -> Model:
        return self._encoding.model

    @cached_property
    def _encoding(self) -> Encoding:
        if self.encoder not in self.kind.encoders:
            raise InputError(f"that encoder is not for {self.kind.name} learners")
        demands = list(zip(self.parts, [*(bound for _, bound in self.given), None], strict=True))
        return self.kind.encoders[self.encoder](self.kind, demands, self.deadline)

    def read(self, values: Ints, unit: int = 1) -> MeasuredRule:
        learner = self._encoding.learner(values, self.cases)
        if not self._admits(learner.rule):
            raise EngineError("the solver's learner breaks the bound at a smaller size")
        return learner

    def _admits(self, rule: Rule) -> bool:
        return all(rule.mistakes(cases) <= bound for cases, bound in self.given)

    def admitted(self, above: Bound[MeasuredRule] | None) -> Bound[MeasuredRule] | None:
        """The learner, measured at this size, if it keeps the given bounds."""
        if not (above and (learner := above.evidence) and self._admits(learner.rule)):
            return None
        moved = Bound(above.source, MeasuredRule(learner.rule, self.cases))
        return above if learner.cases is self.cases else moved

    def kernel_bounds(self, deadline: Deadline) -> Bounds[MeasuredRule]:
        if self.known is not None:
            return self.known
        search = Heuristics(self.kind, self.cases, deadline)
        search.finish()
        with suppress(OutOfTime):
            while self.cases.whole and search.is_open and search.count(int(search.bounds.lower)):
                pass
        return Bounds(search.bounds.below, self.admitted(search.bounds.above))


def numbers_by_size(alpha: Alphas, sizes: Sequence[int]) -> dict[int, Fraction]:
    """``--alpha`` is one number for all sizes, or one for each in increasing order."""
    written = split_list(alpha) if isinstance(alpha, str) else alpha
    numbers = [
        exact_number(each, "--alpha")
        for each in (written if isinstance(written, Iterable) else [written])
    ]
    if len(numbers) not in (1, len(sizes)):
        raise InputError(
            f"--alpha has {len(numbers)} numbers, but -n has {len(sizes)}; give one, or one a size"
        )
    return dict(zip(sizes, numbers * len(sizes), strict=False))


def bounds_by_size(alpha: Alphas, sizes: Sequence[int]) -> dict[int, int]:
    """The same, where the numbers must be whole."""
    numbers = numbers_by_size(alpha, sizes)
    if fractions := [number for number in numbers.values() if number.denominator != 1]:
        raise InputError(f"--alpha {fractions[0]} is not a whole number of mistakes")
    return {size: int(number) for size, number in numbers.items()}


def _question_at(
    hypotheses: HypothesisClass, kind: Kind, n: int, given: Iterable[Sequence[int]], repeats: bool
) -> LearnerQuestion:
    """``given`` holds pairs of a smaller size and its bound."""

    def cases(size: int) -> Cases:
        return build_cases(hypotheses, size, NEVER, repeats, kind.soft).for_kind(kind)

    smaller = tuple((cases(size), min(bound, size)) for size, bound in given)
    return LearnerQuestion(kind, cases(n), smaller)


def restored_question(hypotheses: HypothesisClass, stored: dict[str, Any]) -> LearnerQuestion:
    """The inverse of ``to_json``. For a proof, the checker adds the cases that it is about."""
    kind, repeats = kind_named(stored["learner"]), stored.get("repeats", False)
    question = _question_at(hypotheses, kind, stored["n"], stored["given"], repeats)
    if "cases" not in stored:
        return question
    return question.within([(tuple(sample), truth) for sample, truth in stored["cases"]])


def learner_question(
    hypotheses: HypothesisClass,
    learner: str,
    n: Sizes,
    alpha: Alphas | None = None,
    repeats: bool = False,
) -> tuple[LearnerQuestion, int | None]:
    """The one question that ``-n``, ``--learner`` and ``--alpha`` ask, and the α to ask it at.

    With several sizes the question is about the largest, given the bounds at the others.

    >>> from oigsat import load
    >>> question, alpha = learner_question(load("cantor:6"), "local", "2..3", "1,2")
    >>> question.to_json(), alpha
    ({'kind': 'learner', 'learner': 'local', 'n': 3, 'given': [[2, 1]]}, 2)
    """
    kind, sizes = kind_named(learner), sample_sizes(n)
    if len(sizes) > 1 and not kind.spans_sizes:
        raise InputError(f"{kind.name} learners are separate at each size, so give -n one size")
    if len(sizes) > 1 and alpha is None:
        raise InputError("several sizes need --alpha: one formula minimizes at one size only")
    bounds = {} if alpha is None else bounds_by_size(alpha, sizes)
    last = bounds.pop(sizes[-1], None)
    return _question_at(hypotheses, kind, sizes[-1], bounds.items(), repeats), last
