"""Closing a gap under ``auto``: the SAT solver and the walk take turns, each longer than the last.

The walk is the quicker at most "yes" answers. Only the solver can say "no", and it often needs just
the few cases at which the walk keeps failing.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress

import numpy as np

from oigsat.errors import EngineError, LimitError
from oigsat.model.constraints import Groups
from oigsat.questions.synthesis.clashes import ClashModel
from oigsat.questions.synthesis.encoding import BY_PICKS
from oigsat.questions.synthesis.evidence import Refuted, Rule
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.solvers.backends import Embedded
from oigsat.solvers.proofs import Proof, Prover
from oigsat.support.arrays import Ints
from oigsat.support.deadline import OutOfTime
from oigsat.support.run import DEFAULT_SOLVER, Run

_FIRST_CASES, _GROWTH = 96, 3
_FIRST_CONFLICTS = 2000
# The LP of a count waits until the question has taken about as long as importing it does.
_STEPS_BEFORE_COUNTING = 30_000_000
# The steps that the walk gets for the solver's work: about a fifth of the time.
_STEPS_PER_LITERAL, _STEPS_PER_CONFLICT = 4, 800
# After each false solution it gets a step for each slot, per this many clashes found so far.
_CLASHES_PER_PASS = 20
# Glucose is the quicker on easy formulas, and CaDiCaL takes over after the first turn. Its proofs
# do not record that eliminated clauses come back, which would slow their check. Of its two modes of
# search, the stable one is the quicker here.
_SPRINTER, _CADICAL = "glucose4", {"elim": 0, "stabilizeonly": 1, "lucky": 0}

# Yields the steps that the walk may take before it goes on.
Turns = Generator[int, None, Rule | Refuted]


def close_gap(
    search: Heuristics,
    goal: int | None,
    run: Run,
    others: Iterable[Heuristics],
    need_evidence: bool,
) -> None:
    """Tighten ``search.bounds`` until they meet, or settle ``goal``, or the time is up.

    If that takes long, the ``others`` finish their walks, as they may get no time afterwards.
    """
    with suppress(OutOfTime):
        while True:
            alpha = int(search.bounds.upper or 0) - 1 if goal is None else goal
            if search.bounds.verdict(alpha) != "unknown":
                break
            run.deadline.check()
            try:
                _take_turns(search, alpha, run, iter(others))
            except LimitError:
                if not (search.count(alpha) or search.walk_to(alpha, search.steps_left(alpha))):
                    raise
            if search.bounds.verdict(alpha) == "unknown":
                raise EngineError(f"the solver's learner for α = {alpha} makes more mistakes")
        if need_evidence and search.bounds.below.source == "sat" and run.proof is None:
            search.count(int(search.bounds.lower) - 1)


def _take_turns(search: Heuristics, alpha: int, run: Run, others: Iterator[Heuristics]) -> None:
    with closing(search.kind.turns(search, alpha, run)) as turns:
        try:
            while not search.walk_to(alpha, next(turns)):
                if search.walked[alpha] > _STEPS_BEFORE_COUNTING and search.count(alpha):
                    return
                for other in () if search.steps_left(alpha) else others:
                    other.finish()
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


def by_picks(search: Heuristics, alpha: int, run: Run) -> Turns:
    """More and more of the hardest cases, until they are refuted or all are served."""
    cases, count = search.cases.binding(alpha), _FIRST_CASES
    kept = np.zeros(len(cases), np.bool_)
    while True:
        hardest = (-search.trouble(cases)).argsort(kind="stable")
        kept[hardest[: count if 2 * count < len(cases) else None]] = True
        part = cases.only(kept)
        encoding = search.kind.encoders[BY_PICKS](search.kind, [(part, None)], run.deadline)
        with closing(Prover(encoding.model, alpha, run, Embedded(_SPRINTER))) as prover:
            outcome = yield from _solved(prover)
        if isinstance(outcome, Proof):
            return Refuted(outcome, (part,))
        if kept.all():
            return encoding.learner(outcome, part).rule
        count *= _GROWTH


def by_clashes(search: Heuristics, alpha: int, run: Run) -> Turns:
    cases = search.cases.binding(alpha)
    encoding = ClashModel(search.kind, [(cases, None)], run.deadline)
    clashes: list[Groups] = [encoding.pairs()]
    with closing(Prover(encoding.model, alpha, run, Embedded(_SPRINTER))) as prover:
        while True:
            prover.add(encoding.forbidding(clashes[-1]))
            outcome = yield from _solved(prover)
            if isinstance(outcome, Proof):
                return Refuted(outcome, (cases,), tuple(clashes))
            clashes.append(encoding.clashes_in(outcome))
            if not len(clashes[-1]):
                return encoding.learner(outcome, cases).rule
            yield sum(map(len, clashes[1:])) * len(cases.case) // _CLASHES_PER_PASS
