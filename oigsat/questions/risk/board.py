"""The best bounds so far on each learner at each size, and the work that tightens them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

import numpy as np

from oigsat.classes.core import shown_as
from oigsat.errors import EngineError, LimitError
from oigsat.questions.hall.job import hall
from oigsat.questions.risk.forms import require_forms
from oigsat.questions.risk.question import Entrant, Found, Json, Question, Side
from oigsat.questions.risk.reading import tasks_under
from oigsat.questions.risk.results import HardTask, RiskRow, Status
from oigsat.support.bounds import TRIVIAL
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.notation import MAX_SAMPLE_SIZE

Progress = Callable[[str, float], None]

# The transductive rates stand beside the answer, and get no more than this many seconds in all.
_SECONDS_FOR_RATES = 10


@dataclass
class _Entry:
    lowers: list[Side] = field(default_factory=list)
    uppers: list[Side] = field(default_factory=list)

    def add(self, found: Found) -> None:
        """Of each side it keeps the best, and the best that has evidence. The latest wins a tie."""
        if found.lower:
            self.lowers = _best([found.lower, *self.lowers], max)
        if found.upper:
            self.uppers = _best([found.upper, *self.uppers], min)


def _best(sides: list[Side], better: Callable[..., Side]) -> list[Side]:
    best = better(sides, key=lambda side: side.value)
    proved = [side for side in sides if side.evidence]
    return [best, better(proved, key=lambda side: side.value)] if proved else [best]


class Board:
    def __init__(self, question: Question, progress: Progress | None) -> None:
        self.question, self._progress = question, progress
        self._entries: dict[tuple[Entrant, int], _Entry] = {}
        self._rates: dict[int, Fraction | None] = {}

    def open(self, entrant: Entrant, sizes: Sequence[int]) -> None:
        """Start these rows with the bounds that need no work."""
        question = self.question
        most = question.scoring.ceiling(1) if question.above is None else Fraction(1)
        is_signed = question.scoring.setting.agnostic and question.above is None
        for m in sizes:
            if (entrant, m) not in self._entries:
                lower = Side(-most if is_signed else Fraction(0), TRIVIAL)
                self._entries[entrant, m] = _Entry([lower], [Side(most, TRIVIAL)])

    def work(self, entrant: Entrant, sizes: Sequence[int], deadline: Deadline) -> None:
        """Under a time limit, what is too large gives bounds, as what is too slow does."""
        self.open(entrant, sizes)
        try:
            for found in self._findings(entrant, sizes, deadline):
                entry = self._entries[entrant, found.m]
                entry.add(found)
                if entry.lowers[0].value > entry.uppers[0].value:
                    raise EngineError(f"the bounds on {entrant.name} at m = {found.m} cross")
                if self._progress:
                    self._progress(f"{entrant.name}, m = {found.m}", self._share_done())
        except OutOfTime:
            pass
        except LimitError:
            if deadline.remaining is None:
                raise

    def _tighten_upper(self, entrant: Entrant, m: int, side: Side) -> None:
        if side.value < self.bounds(entrant, m)[1]:
            self._entries[entrant, m].add(Found(m, None, side))

    def _share_done(self) -> float:
        done = sum(entry.lowers[0].source != TRIVIAL for entry in self._entries.values())
        return done / len(self._entries)

    def _findings(
        self, entrant: Entrant, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        question = self.question
        if not question.is_any:
            yield from entrant.on_tasks(question, sizes, deadline)
            return
        for done, m in enumerate(sizes):
            share = deadline.share(1 / (len(sizes) - done))
            try:
                require_forms(question.tasks, m)
                with suppress(OutOfTime):
                    yield from entrant.on_any(question, m, share)
            except LimitError:
                if deadline.remaining is None:
                    raise
                yield from self._under_uniform(entrant, sizes[done:], deadline)
                return

    def _under_uniform(
        self, entrant: Entrant, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        """Any one marginal bounds the worst from below."""
        question, scoring = self.question, self.question.scoring
        if scoring.mark is None and not scoring.setting.agnostic:
            uniform = dict.fromkeys(range(len(scoring.hypotheses.points)), 1)
            easier = question.on(tasks_under(scoring, uniform, question.target))
            for m, lower, _ in entrant.on_tasks(easier, sizes, deadline):
                if lower:
                    yield Found(
                        m, replace(lower, source="the uniform marginal", evidence=None), None
                    )

    def find_rates(self, sizes: Sequence[int], deadline: Deadline) -> None:
        """No learner's risk need exceed the optimal leave-one-out rate on one more point."""
        scoring, seconds = self.question.scoring, deadline.sooner(_SECONDS_FOR_RATES).remaining
        if not (wanted := [m + 1 for m in sizes if m < MAX_SAMPLE_SIZE]):
            return
        options = vars(replace(scoring.setting, fractional=True))
        with suppress(LimitError):
            for row in hall(scoring.hypotheses, wanted, time_limit=seconds, **options).results:
                self._rates[row.n - 1] = row.error_rate
                for entrant, m in self._entries:
                    if entrant.name == "optimal" and m == row.n - 1:
                        self._tighten_upper(
                            entrant, m, Side(row.upper / row.n, "the transductive rate")
                        )

    def sizes(self, entrant: Entrant) -> list[int]:
        return sorted(m for each, m in list(self._entries) if each is entrant)

    def bounds(self, entrant: Entrant, m: int) -> tuple[Fraction, Fraction]:
        entry = self._entries[entrant, m]
        return entry.lowers[0].value, entry.uppers[0].value

    def status(self, entrant: Entrant, m: int) -> Status:
        (lower, upper), question = self.bounds(entrant, m), self.question
        if upper - lower > (question.tolerance if question.is_any else 0):
            return "unknown"
        if self._entries[entrant, m].lowers[0].is_numerical:
            return "numerical"
        return "exact" if lower == upper else "within tolerance"

    def row(self, entrant: Entrant, m: int) -> RiskRow:
        entry = self._entries[entrant, m]
        is_open = self.status(entrant, m) == "unknown"
        if is_open and (bound := entrant.later_bound(self.question, m)) is not None:
            self._tighten_upper(entrant, m, Side(bound, "the chance of an unseen point"))
        lower, upper = entry.lowers[0], entry.uppers[0]
        bounds = lower.value, upper.value, lower.source, upper.source
        found = self._rates.get(m), partial(self._hardest, lower), upper.learner
        return RiskRow(entrant.name, m, self.status(entrant, m), *bounds, *found)

    def _hardest(self, lower: Side) -> tuple[HardTask, ...]:
        hypotheses, found = self.question.scoring.hypotheses, []
        names = {h: name for name, h in reversed(list(hypotheses.names.items()))}
        weighted = lower.hardest() if lower.hardest else []
        total = sum(weight for _, weight in weighted)
        for task, weight in weighted:
            (points, labels), own_total = np.array(list(task)).T, sum(task.values())
            fits = np.flatnonzero((labels == hypotheses.columns[points].T).all(axis=1)).tolist()
            target = None
            if fits:
                h = self.question.target if self.question.target in fits else fits[0]
                target = names.get(h) or shown_as(hypotheses.row(h))
            chances = {
                (hypotheses.points[x], hypotheses.labels[y]): Fraction(w, own_total)
                for (x, y), w in task.items()
            }
            found.append(HardTask(Fraction(weight, total), target, chances))
        return tuple(found)

    def statement(self, entrant: Entrant, m: int) -> Json | None:
        """All that the evidence proves."""
        entry, stated = self._entries[entrant, m], Json()
        for side, key, name in (
            (entry.lowers[-1], "at_least", "lower"),
            (entry.uppers[-1], "at_most", "upper"),
        ):
            if side.evidence:
                stated |= {key: str(side.value), name: side.evidence()}
        if not stated:
            return None
        return {
            "question": self.question.to_json(m) | entrant.to_json(m),
            "claim": "risk",
            **stated,
        }
