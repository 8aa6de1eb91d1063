"""The question about a kind of learner: its least α at one size, given bounds at others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.errors import EngineError, InputError
from oigsat.model.constraints import Model
from oigsat.problem.cases import CaseName, Cases
from oigsat.problem.formula import BY_PICKS, Formula
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import kind_named
from oigsat.problem.rules import MeasuredRule, Rule
from oigsat.problem.samples import all_cases
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.evidence import Refuted
from oigsat.questions.synthesis.search import Search, needs_no_search
from oigsat.solvers.proofs import Proof
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bound, Bounds
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.notation import Exact, exact_number, sample_sizes, split_list

Sizes = int | str | Iterable[int]
Alphas = Exact | Iterable[Exact]


@dataclass(frozen=True, eq=False, repr=False)
class LearnerQuestion:
    """``cases`` are the ``unposed`` as the kind poses them."""

    kind: Kind
    unposed: Cases
    cases: Cases
    # Smaller sizes that the same learner must serve, each with its bound in steps.
    given: tuple[tuple[Cases, int], ...] = ()
    # The part of each size, `cases` last, that the model holds; None for all of it.
    focus: tuple[Cases, ...] | None = None
    # Bounds from earlier work, in place of the kernels' own.
    known: Bounds[MeasuredRule] | None = None
    # For building the model.
    deadline: Deadline = NEVER
    encoder: int = BY_PICKS

    fractional = by_lp = False

    @property
    def hypotheses(self) -> HypothesisClass:
        return self.cases.hypotheses

    @property
    def step(self) -> Fraction | int:
        return self.cases.scoring.step

    @property
    def ceiling(self) -> Fraction:
        return self.cases.scoring.ceiling(self.cases.n)

    @property
    def kernel_decides(self) -> bool:
        return needs_no_search(self.kind, self.cases.scoring)

    @property
    def parts(self) -> tuple[Cases, ...]:
        """The cases that the model holds."""
        return self.focus or (*(cases for cases, _ in self.given), self.cases)

    def to_json(self) -> dict[str, Any]:
        setting = self.cases.scoring.setting
        bounds = ((cases.n, Fraction(bound * self.step)) for cases, bound in self.given)
        given = [[n, int(bound) if bound.denominator == 1 else str(bound)] for n, bound in bounds]
        stored = {"kind": "learner", "learner": self.kind.name, "n": self.cases.n, "given": given}
        repeats = {"repeats": True} if self.cases.samples.repeats else {}
        return stored | repeats | setting.in_use

    def refuted_by(self, proof: Proof) -> Refuted:
        """A refutation of this model, as evidence."""
        *smaller, cases = self.parts
        return Refuted(cases, proof, self.kind.name, tuple(smaller), tuple(self.to_json()["given"]))

    def from_alpha(self, least: int) -> "LearnerQuestion":
        """A smaller model with the same answers at every α from ``least`` steps up."""
        demands = (*self.given, (self.cases, least))
        return replace(self, focus=tuple(cases.binding(bound) for cases, bound in demands))

    def within(self, names: Sequence[CaseName]) -> "LearnerQuestion":
        """The easier question that is about these cases only."""
        given = tuple((cases.named(names), bound) for cases, bound in self.given)
        own = self.unposed.named(names), self.cases.named(names)
        return LearnerQuestion(self.kind, *own, given, deadline=self.deadline)

    def model(self) -> Model:
        return self._formula.model

    @cached_property
    def _formula(self) -> Formula:
        encoders = self.kind.encoders(self.cases.scoring)
        if self.encoder not in encoders:
            raise InputError(f"that encoder is not for {self.kind.name} learners in this setting")
        demands = list(zip(self.parts, [*(bound for _, bound in self.given), None], strict=True))
        return encoders[self.encoder](self.kind.layout, demands, self.deadline)

    def read(self, values: Ints, unit: int = 1) -> MeasuredRule:
        rule = self._formula.rule(values)
        if not self._admits(rule):
            raise EngineError("the solver's learner breaks the bound at a smaller size")
        return self.kind.measured(rule, self.cases)

    def _admits(self, rule: Rule) -> bool:
        return all(rule.worst_load(cases) <= bound for cases, bound in self.given)

    def admitted(self, above: Bound[MeasuredRule] | None) -> Bounds[MeasuredRule]:
        """What a learner of this kind or of one above it shows, if it keeps the given bounds."""
        if not (above and (learner := above.evidence)):
            return Bounds()
        rule = self.kind.adopted(learner.rule, self.cases)
        if not self._admits(rule):
            return Bounds()
        if rule is learner.rule and learner.cases is self.cases:
            return Bounds(above=above)
        return Bounds.of(above.source, None, self.kind.measured(rule, self.cases))

    def search(self, deadline: Deadline) -> Search:
        return Search(self.kind, self.unposed, self.cases, deadline)

    def kernel_bounds(self, deadline: Deadline) -> Bounds[MeasuredRule]:
        if self.known is not None:
            return self.known
        search = self.search(deadline)
        with suppress(OutOfTime):
            search.begin()
            search.go_on()
        return Bounds[MeasuredRule](search.bounds.below).tightened(
            self.admitted(search.bounds.above)
        )


class Questions:
    """The questions about one class in one setting. Kinds share their cases where they can."""

    def __init__(self, scoring: Scoring, repeats: bool, deadline: Deadline = NEVER) -> None:
        self.scoring, self.repeats, self._deadline = scoring, repeats, deadline
        self._cases: dict[tuple[int, bool, bool, int], Cases] = {}

    def by_position(self, kind: Kind) -> bool:
        """Whether the kind's cases tell apart copies of a point that differ in label."""
        return kind.orients and self.repeats and self.scoring.setting.agnostic

    def about(self, kind: Kind, n: int, floor: int = 0) -> LearnerQuestion:
        """It is to be asked at no α below ``floor``."""
        if reason := kind.refusal(self.scoring.setting):
            raise InputError(reason)
        # Where only the truth fits, a learner errs only if it looks past the rows that fit.
        lone, by_position = kind.soft or bool(self.scoring.costs), self.by_position(kind)
        if (key := (n, by_position, lone, floor)) not in self._cases:
            options = {"repeats": self.repeats, "by_position": by_position, "lone": lone}
            self._cases[key] = all_cases(self.scoring, n, self._deadline, floor=floor, **options)
        posed = kind.posed(self._cases[key], self._deadline)
        encoder = min(kind.encoders(self.scoring))
        return LearnerQuestion(
            kind, self._cases[key], posed, deadline=self._deadline, encoder=encoder
        )

    def under(self, kind: Kind, n: int, given: Iterable[tuple[int, Fraction]]) -> LearnerQuestion:
        """``given`` holds pairs of a smaller size and its bound."""
        scoring = self.scoring
        smaller = tuple(
            (self.about(kind, size).cases, int(min(bound, scoring.ceiling(size)) // scoring.step))
            for size, bound in given
        )
        return replace(self.about(kind, n), given=smaller)


def alphas_by_size(alpha: Alphas, sizes: Sequence[int], scoring: Scoring) -> dict[int, Fraction]:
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
    fractions = [number for number in numbers if number.denominator != 1]
    if fractions and not (scoring.setting.fractional or scoring.costs):
        raise InputError(f"--alpha {fractions[0]} is not a whole number of mistakes")
    return dict(zip(sizes, numbers * len(sizes), strict=False))


def restored_question(scoring: Scoring, stored: dict[str, Any]) -> LearnerQuestion:
    """The inverse of ``to_json``. For a proof, the checker adds the cases that it is about."""
    given = [(size, Fraction(bound)) for size, bound in stored["given"]]
    questions = Questions(scoring, stored.get("repeats", False))
    question = questions.under(kind_named(stored["learner"]), stored["n"], given)
    if "cases" not in stored:
        return question
    names = [(tuple(at), tuple(by) if isinstance(by, list) else by) for at, by in stored["cases"]]
    return question.within(names)


def learner_question(
    scoring: Scoring, learner: str, n: Sizes, alpha: Alphas | None = None, repeats: bool = False
) -> tuple[LearnerQuestion, Fraction | None]:
    """The one question that ``-n``, ``--learner`` and ``--alpha`` ask, and the α to ask it at.

    With several sizes the question is about the largest, given the bounds at the others.

    >>> from oigsat import load
    >>> question, alpha = learner_question(Scoring(load("cantor:6")), "local", "2..3", "1,2")
    >>> question.to_json(), int(alpha)
    ({'kind': 'learner', 'learner': 'local', 'n': 3, 'given': [[2, 1]]}, 2)
    """
    kind, sizes = kind_named(learner), sample_sizes(n)
    if len(sizes) > 1 and not kind.layout.spans_sizes:
        raise InputError(f"{kind.name} learners are separate at each size, so give -n one size")
    if len(sizes) > 1 and alpha is None:
        raise InputError("several sizes need --alpha: one formula minimizes at one size only")
    bounds = {} if alpha is None else alphas_by_size(alpha, sizes, scoring)
    last = bounds.pop(sizes[-1], None)
    return Questions(scoring, repeats).under(kind, sizes[-1], bounds.items()), last
