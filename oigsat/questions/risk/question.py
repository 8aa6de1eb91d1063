"""What is asked about a learner on independent draws, and the bounds that answer it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import log10
from typing import Any, NamedTuple

import numpy as np

from oigsat.errors import InputError, LimitError
from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import Draws, Example, Tasks, View, draws_of
from oigsat.questions.learners.base import Learner
from oigsat.questions.risk.version_spaces import Chain, has_one_chain, whole_chain
from oigsat.support.arrays import Wholes
from oigsat.support.deadline import Deadline

Json = dict[str, Any]
Weighted = list[tuple[Mapping[Example, int], int]]

# Python prints no number of more than 4,300 digits, and a checker reads none of over 4,000.
MAX_DIGITS = 3900


@dataclass(frozen=True)
class Side:
    """One bound on a risk. Its evidence and its learner are made only if they are wanted."""

    value: Fraction
    source: str
    evidence: Callable[[], Json] | None = None
    learner: Callable[[], Learner] | None = None
    # Tasks with their weights, on whose mean no learner of the kind does better.
    hardest: Callable[[], Weighted] | None = None
    is_numerical: bool = False


class Found(NamedTuple):
    m: int
    lower: Side | None
    upper: Side | None


@dataclass(frozen=True, eq=False, repr=False)
class Question:
    """If ``is_any``, it is about every distribution on the examples of one of the ``tasks``."""

    tasks: Tasks
    is_any: bool = False
    target: int | None = None
    above: Fraction | None = None
    tolerance: Fraction = Fraction(0)
    is_certified: bool = False
    threads: int = 1
    # The latest chain, by the number of draws that were asked for.
    _chains: dict[int, Chain] = field(default_factory=dict, init=False)

    @property
    def scoring(self) -> Scoring:
        return self.tasks.scoring

    @cached_property
    def has_one_chain(self) -> bool:
        return not self.is_any and has_one_chain(self.tasks)

    def on(self, tasks: Tasks) -> "Question":
        return replace(self, tasks=tasks, is_any=False, target=None)

    def to_json(self, m: int) -> Json:
        stored: Json = {"kind": "risk", "m": m}
        stored["tasks"] = "any" if self.is_any else self.tasks.to_json()
        if self.is_any and self.target is not None:
            stored["target"] = self.target
        if self.tasks.prior is not None:
            stored["prior"] = list(self.tasks.prior)
        if self.above is not None:
            stored["above"] = str(self.above)
        return stored | self.scoring.setting.in_use

    @property
    def largest_size(self) -> int:
        return int(MAX_DIGITS / log10(max(self.tasks.total, 2))) - 1

    def require_printable(self, m: int) -> None:
        if m > self.largest_size:
            raise LimitError(
                f"-m {m} is out of reach: its exact risk could have over {MAX_DIGITS:,} digits; "
                f"with these weights m can be at most {self.largest_size:,}"
            )

    def scores(self, errors: Wholes, task: Any = slice(None)) -> Wholes:
        """What is averaged over the training sets, from the weighted losses on these tasks."""
        excess = errors - self.tasks.credit[task]
        if self.above is None:
            return np.asarray(excess)
        allowed = min(self.above / self.scoring.step, Fraction(self.scoring.largest_loss))
        return np.asarray(excess > allowed * self.tasks.total // 1).astype(np.int64)

    def unit(self, m: int) -> Fraction:
        """The risk for which a chance of 1 times a score of 1 stands."""
        if self.above is not None:
            return Fraction(1, self.tasks.total**m)
        return Fraction(self.scoring.step, self.tasks.total ** (m + 1))

    def objective(self, loads: Wholes, m: int) -> Fraction:
        """From each task's sum of chances times scores."""
        loads, prior = loads.tolist(), self.tasks.prior
        if prior is None:
            return Fraction(max(loads)) * self.unit(m)
        total = sum(weight * load for weight, load in zip(prior, loads, strict=True))
        return Fraction(total, sum(prior)) * self.unit(m)

    def hardest(self, weights: Sequence[int]) -> Callable[[], Weighted] | None:
        """A mean has no hardest tasks."""
        if self.tasks.prior is not None:
            return None
        return lambda: [(self.tasks[task], own) for task, own in enumerate(weights) if own]

    def of_fixed_learner(
        self, m: int, source: str, least: Wholes, most: Wholes | None = None
    ) -> Found:
        """From each task's load, or two bounds on it."""
        worst = (np.arange(len(least)) == least.argmax()).astype(int).tolist()
        lower = Side(self.objective(least, m), source, hardest=self.hardest(worst))
        if most is not None and (most != least).any():
            return Found(m, lower, Side(self.objective(most, m), source))
        exact = replace(lower, evidence=lambda: {"type": "replay"})
        return Found(m, exact, exact)

    def chain(self, draws: int, deadline: Deadline) -> Chain:
        """As ``whole_chain``. It is kept for the next learner."""
        if draws > max(self._chains, default=-1):
            chain = whole_chain(self.tasks, draws, deadline)
            self._chains.clear()
            self._chains[draws] = chain
        return self._chains[max(self._chains)]

    def draws(self, sizes: Sequence[int], view: View, deadline: Deadline) -> Iterator[Draws]:
        """For each size; under a time limit, perhaps only for the first."""
        if view.name == "version space" and self.has_one_chain:
            chain = self.chain(sizes[-1], deadline)
            return chain.draws(chain.served(sizes), deadline)
        return (draws_of(self.tasks, m, view, deadline) for m in sizes)


class Entrant(ABC):
    """A learner, or a kind of learner, whose risk is asked for."""

    name: str
    # Whether it never errs at a point that it has seen, if the labels are realizable.
    is_consistent = False
    # Whether a search for it can go on for long, so that the others should come first.
    is_searched = False

    def require_meaning(self, question: Question) -> None:
        """Refuse a question that it has no answer to."""
        return

    @abstractmethod
    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        """Bounds, as they are found. The sizes increase."""

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        raise InputError(f"--learner {self.name} needs a --marginal other than any, or --tasks")

    def to_json(self, m: int) -> Json:
        """Its part of a stored question."""
        return {"learner": self.name}

    def improves(self, question: Question) -> bool:
        """Whether a further example is known never to raise its risk."""
        return False

    def later_bound(self, question: Question, m: int) -> Fraction | None:
        """What its risk never exceeds from this size on, if that is known."""
        is_known = self.is_consistent and not question.scoring.setting.agnostic
        return unseen_bound(question, m) if is_known else None


def unseen_bound(question: Question, m: int) -> Fraction:
    """A learner that is right wherever it has seen the label errs only at an unseen point."""
    tasks, ceiling = question.tasks, question.scoring.ceiling(1)
    if question.is_any:
        # D·(1 − D)^m is largest at D = 1/(m + 1).
        points = int(np.diff(tasks.start).max())
        return ceiling * min(Fraction(points * m**m, (m + 1) ** (m + 1)), Fraction(1))
    marginals = {tuple(own.tolist()) for own in np.split(tasks.weight, tasks.start[1:-1])}
    missed = {weight: (tasks.total - weight) ** m for weight in set(tasks.weight.tolist())}
    if question.above is not None:
        misses = max(sum(map(missed.__getitem__, own)) for own in marginals)
        return min(Fraction(misses, tasks.total**m), Fraction(1))
    unseen = max(sum(weight * missed[weight] for weight in own) for own in marginals)
    return ceiling * Fraction(unseen, tasks.total ** (m + 1))
