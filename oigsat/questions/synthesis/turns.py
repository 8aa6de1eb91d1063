"""Closing a gap under ``auto``: the SAT solver and the walk take turns, each longer than the last.

The walk is the quicker at most "yes" answers. Only the solver can say "no", and it often needs just
the few cases at which the walk keeps failing.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress

import numpy as np

from oigsat.engine.descent import descend
from oigsat.errors import EngineError, LimitError
from oigsat.model.constraints import Groups
from oigsat.problem.clashes import BY_CLASHES, ClashFormula
from oigsat.problem.formula import BY_PICKS
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS, never_worse
from oigsat.problem.rules import MeasuredRule, Rule
from oigsat.questions.synthesis.evidence import Refuted
from oigsat.questions.synthesis.search import Search
from oigsat.solvers.backends import Embedded
from oigsat.solvers.proofs import Proof, Prover
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import DEFAULT_SOLVER, Run

_FIRST_CASES, _GROWTH = 96, 3
_FIRST_CONFLICTS = 2000
# A question is slow once the walk has taken this many steps, which is about the time to import an
# LP solver. Only then are an LP and another kind worth a try.
_SLOW = 30_000_000
# The steps that the walk gets for the solver's work: about a fifth of the time.
_STEPS_PER_LITERAL, _STEPS_PER_CONFLICT = 4, 800
# Finding clashes gets dearer as they pile up. For this many, the walk gets one step a slot.
_CLASHES_PER_PASS = 20
# Glucose is the quicker on easy formulas, and CaDiCaL takes over after the first turn. Its proofs
# do not record that eliminated clauses come back, which would slow their check. Of its two modes of
# search, the stable one is the quicker here.
_SPRINTER, _CADICAL = "glucose4", {"elim": 0, "stabilizeonly": 1, "lucky": 0}

# Yields the steps that the walk may take before it goes on.
Turns = Generator[int, None, Rule | Refuted]


def close_gap(
    search: Search, goal: int | None, run: Run, others: Iterable[Search], need_evidence: bool
) -> None:
    """Tighten ``search.bounds`` until they meet, or settle ``goal``, or the time is up.

    If that takes long, the ``others`` finish their walks, as they may get no time afterwards.
    """
    waiting = iter(others)

    def attempt(alpha: int) -> int | None:
        if not search.settles(alpha):
            run.deadline.check()
            try:
                _take_turns(search, alpha, run, waiting)
            except LimitError:
                if not _without_formula(search, alpha, run):
                    run.deadline.check()
                    raise
        if not search.settles(alpha):
            raise EngineError("the solver's learner is worse than it was asked to be")
        return search.upper if search.upper <= alpha else None

    with suppress(OutOfTime):
        search.try_quickly()
        if goal is None:
            descend(search.upper - 1, 0, attempt)
        else:
            attempt(goal)
        if need_evidence and search.bounds.below.source == "sat" and run.proof is None:
            search.count(search.lower - 1)


def order_for(kind: Kind) -> Kind | None:
    """For a kind with a ψ, the one whose orders are its simplest members."""
    same_table = (each for each in KINDS.values() if each.layout == kind.layout and not each.soft)
    return next(same_table) if kind.soft else None


def _by_other_kinds(search: Search, alpha: int, run: Run) -> bool:
    """Whether an order reaches α, or a proper learner cannot. A ψ has a far larger formula."""
    if (order := order_for(search.kind)) is None:
        return False
    if (above := _briefly(order, search, alpha, run).above) and above.evidence:
        search.offer(above.source, rule=search.kind.adopted(above.evidence.rule, search.cases))
    proper, one_pick = KINDS["proper"], search.cases.scoring.one_pick_answers_all
    if never_worse(proper, search.kind, one_pick) and not search.settles(alpha):
        search.tighten(Bounds(_briefly(proper, search, alpha, run).below))
    return search.settles(alpha)


def _briefly(kind: Kind, beside: Search, alpha: int, run: Run) -> Bounds[MeasuredRule]:
    """What a short search shows of another kind on the same cases."""
    search = Search(kind, beside.unposed, kind.posed(beside.unposed, run.deadline), run.deadline)
    with suppress(LimitError, OutOfTime):
        search.begin()
        search.try_quickly()
        for _ in _turns(search, alpha, run):
            if search.walked[alpha] > _SLOW:
                break
    return search.bounds


def _without_formula(search: Search, alpha: int, run: Run) -> bool:
    if search.count(alpha) or _by_other_kinds(search, alpha, run):
        return True
    return search.walk_to(alpha, search.steps_left(alpha)) is not None


def _take_turns(search: Search, alpha: int, run: Run, others: Iterator[Search]) -> None:
    is_slow = False
    for _ in _turns(search, alpha, run):
        if not is_slow and search.walked[alpha] > _SLOW:
            is_slow = True
            if search.count(alpha) or _by_other_kinds(search, alpha, run):
                return
        for other in () if search.steps_left(alpha) else others:
            other.finish_walking()


def _turns(search: Search, alpha: int, run: Run) -> Iterator[None]:
    """Yields after each turn that leaves α open."""
    if search.settles(alpha):
        return
    has_clashes = BY_CLASHES in search.kind.encoders(search.cases.scoring)
    with closing((_by_clashes if has_clashes else _by_picks)(search, alpha, run)) as solver:
        try:
            while search.walk_to(alpha, next(solver)) is None:
                yield
        except StopIteration as end:
            if isinstance(end.value, Rule):
                search.offer("sat", rule=end.value)
            else:
                search.offer("sat", end.value)


def _solved(prover: Prover) -> Generator[int, None, Ints | Proof]:
    yield _STEPS_PER_LITERAL * prover.unsent
    conflicts = _FIRST_CONFLICTS
    while (outcome := prover.solve(conflicts)) is None:
        yield _STEPS_PER_CONFLICT * conflicts
        prover.hand_over(Embedded(DEFAULT_SOLVER, **_CADICAL))
        conflicts = min(2 * conflicts, 2**30)
    return outcome


def _by_picks(search: Search, alpha: int, run: Run) -> Turns:
    """More and more of the hardest cases, until they are refuted or all are served."""
    kind, cases, count = search.kind, search.cases.binding(alpha), _FIRST_CASES
    kept = np.zeros(len(cases), np.bool_)
    while True:
        hardest = (-search.trouble(cases)).argsort(kind="stable")
        kept[hardest[: count if 2 * count < len(cases) else None]] = True
        part = cases.only(kept)
        formula = kind.encoders(part.scoring)[BY_PICKS](kind.layout, [(part, None)], run.deadline)
        with closing(Prover(formula.model, alpha, run, Embedded(_SPRINTER))) as prover:
            outcome = yield from _solved(prover)
        if isinstance(outcome, Proof):
            return Refuted(part, outcome, kind.name)
        if kept.all():
            return formula.rule(outcome)
        count *= _GROWTH


def _by_clashes(search: Search, alpha: int, run: Run) -> Turns:
    cases = search.cases.binding(alpha)
    formula = ClashFormula(search.kind.layout, [(cases, None)], run.deadline)
    clashes: list[Groups] = [formula.pairs()]
    with closing(Prover(formula.model, alpha, run, Embedded(_SPRINTER))) as prover:
        while True:
            prover.add(formula.forbidding(clashes[-1]))
            outcome = yield from _solved(prover)
            if isinstance(outcome, Proof):
                return Refuted(cases, outcome, search.kind.name, clashes=tuple(clashes))
            clashes.append(formula.clashes_in(outcome))
            if not len(clashes[-1]):
                return formula.rule(outcome)
            yield sum(map(len, clashes[1:])) * cases.slot_count // _CLASHES_PER_PASS
