"""Closing a gap under ``auto``: the SAT solver and the walk take turns, each longer than the last.

The walk is the quicker at most "yes" answers. Only the solver can say "no", and it often needs just
the few cases at which the walk keeps failing.
"""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import count

from oigsat.engine.choice import Engine
from oigsat.engine.cubes import Cubes
from oigsat.engine.descent import descend
from oigsat.errors import EngineError, LimitError
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS, never_worse
from oigsat.problem.rules import Rule
from oigsat.questions.synthesis.narrower import under_groups, with_few_values
from oigsat.questions.synthesis.search import Search
from oigsat.questions.synthesis.solving import solver_turns
from oigsat.questions.synthesis.sweep import by_sweeps
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import Run

# A question is slow once the walk has taken this many steps, which is about the time to import an
# LP solver. Only then are the aids worth a try.
_SLOW = 30_000_000
# With the solver's share, the work on a question is this many times the steps of its walk.
_WORK_PER_STEP = 5


@dataclass
class _Aid:
    """A further way to a bound. It yields its work, and gets ``share`` times the walk's steps."""

    turns: Generator[int, None, None]
    share: float
    spent: float = 0

    def catch_up(self, search: Search, alpha: int) -> None:
        allowed = self.share * max(search.walked[alpha], _SLOW)
        while self.spent < allowed and not search.settles(alpha):
            try:
                self.spent += next(self.turns)
            except (StopIteration, LimitError):
                self.spent = math.inf


def _aids(search: Search, alpha: int, run: Run) -> Iterator[_Aid]:
    kind, scoring = search.kind, search.cases.scoring
    has_own_tables = kind.layout.spans_sizes and scoring.list_size == 1 and not kind.is_restricted
    yield _Aid(_by_counting(search, alpha), 4)
    if has_own_tables:
        yield _Aid(under_groups(search, alpha), 6)
        yield _Aid(by_sweeps(search, alpha), 8)
    # A ψ has a far larger formula than an order, which may reach α, or a proper learner may not.
    if order := order_for(kind):
        yield _Aid(_by_another_kind(order, search, alpha, run), 3)
    if kind.soft and never_worse(KINDS["proper"], kind, scoring.one_pick_answers_all):
        yield _Aid(_by_another_kind(KINDS["proper"], search, alpha, run), 1)
    if has_own_tables:
        yield _Aid(with_few_values(search, alpha, run), 1 / 10)


def close_gap(search: Search, goal: int | None, engine: Engine, others: Iterable[Search]) -> None:
    """Tighten ``search.bounds`` until they meet, or settle ``goal``, or the time is up.

    If that takes long, the ``others`` finish their walks, as they may get no time afterwards.
    """
    run, waiting = engine.run, iter(others)

    def attempt(alpha: int) -> int | None:
        if not search.settles(alpha):
            run.deadline.check()
            _take_turns(search, alpha, engine, waiting)
        if not search.settles(alpha):
            raise EngineError("the solver's learner is worse than it was asked to be")
        return search.upper if search.upper <= alpha else None

    with suppress(OutOfTime):
        search.try_quickly()
        if goal is None:
            descend(search.upper - 1, 0, attempt)
        else:
            attempt(goal)
        if engine.need_evidence and search.bounds.below.source == "sat" and run.proof is None:
            search.count(search.lower - 1)


def order_for(kind: Kind) -> Kind | None:
    """For a kind with a ψ, the one whose orders are its simplest members."""
    same_table = (each for each in KINDS.values() if each.layout == kind.layout and not each.soft)
    return next(same_table) if kind.soft and not kind.is_restricted else None


def _by_counting(search: Search, alpha: int) -> Generator[int, None, None]:
    yield search.widest_pools if search.kind.soft else 0
    search.count(alpha)


def _by_another_kind(
    kind: Kind, beside: Search, alpha: int, run: Run
) -> Generator[int, None, None]:
    """The order for a kind with a ψ gives it learners, and a kind below it refutations."""
    search = Search(kind, beside.unposed, kind.posed(beside.unposed, run.deadline), run.deadline)
    search.begin()
    search.try_quickly()
    paid = 0
    with closing(_turns(search, alpha, run)) as turns:
        for _ in turns:
            yield _WORK_PER_STEP * (search.walked[alpha] - paid)
            paid = search.walked[alpha]
    if kind is not order_for(beside.kind):
        beside.tighten(Bounds(search.bounds.below))
    elif (above := search.bounds.above) and above.evidence:
        beside.offer(above.source, rule=beside.kind.adopted(above.evidence.rule, beside.cases))


def _take_turns(search: Search, alpha: int, engine: Engine, others: Iterator[Search]) -> None:
    with ExitStack() as stack:
        aids = list(_aids(search, alpha, engine.run))
        for aid in aids:
            stack.callback(aid.turns.close)
        turns = stack.enter_context(closing(_turns(search, alpha, engine.run, engine.cubes)))
        for has_solver in turns:
            if search.walked[alpha] > _SLOW or not has_solver:
                for aid in aids:
                    aid.catch_up(search, alpha)
            if search.settles(alpha):
                return
            for other in () if search.steps_left(alpha) else others:
                other.finish_walking()


def _turns(
    search: Search, alpha: int, run: Run, cubes: Cubes | None = None
) -> Generator[bool, None, None]:
    """After each turn that leaves α open, whether the solver had one too.

    If its formula is too large, the walk takes the steps that it has left before that is raised.
    """
    if search.settles(alpha):
        return
    with closing(solver_turns(search, alpha, run, cubes)) as solver:
        try:
            for turn in count():
                steps = next(solver)
                if turn == 1:
                    search.finish_first_try(alpha)
                if search.settles(alpha) or search.walk_to(alpha, steps) is not None:
                    return
                yield True
        except StopIteration as end:
            if isinstance(end.value, Rule):
                search.offer("sat", rule=end.value)
            else:
                search.offer("sat", end.value)
        except LimitError:
            yield False
            while steps := min(search.steps_left(alpha), _SLOW):
                run.deadline.check()
                if search.walk_to(alpha, steps) is not None:
                    return
                yield False
            raise
