"""The SAT solver's turns at one α, on formulas that grow only as far as they must.

Each generator yields the work that it has done or is about to do, in steps of the walk.
"""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from oigsat.engine.cubes import Cubes
from oigsat.engine.splitting import CONFLICTS, by_cubes
from oigsat.model.constraints import Groups, Model
from oigsat.problem.clashes import BY_CLASHES, ClashFormula
from oigsat.problem.kind import Kind
from oigsat.problem.rules import Rule
from oigsat.questions.synthesis.evidence import Refuted
from oigsat.questions.synthesis.search import Search
from oigsat.solvers.backends import Embedded
from oigsat.solvers.proofs import Proof, Prover
from oigsat.support.arrays import Ints
from oigsat.support.run import DEFAULT_SOLVER, Run

_FIRST_CASES, _GROWTH = 200, 3
_FIRST_CONFLICTS = 2000
# A small formula of clashes gets a longer first turn: this many conflicts times literals, at most.
_FIRST_WORK, _MOST_FIRST_CONFLICTS = 600_000_000, 40_000
# In literals.
_SMALL_FORMULA = 1_000_000
# A formula is split into cubes, if there are workers, in place of a turn of this many conflicts.
_HARD = 8000
# The steps that the walk gets for the solver's work: about a fifth of the time.
_STEPS_PER_LITERAL, _STEPS_PER_CONFLICT = 4, 800
# In a larger formula a conflict takes longer.
_LITERALS_PER_STEP = 200
# Finding clashes gets dearer as they pile up. For this many, the walk gets one step a slot.
_CLASHES_PER_PASS = 60
# It also takes this many for each word of the slots' sets of hypotheses.
_STEPS_PER_WORD = 8
# CaDiCaL takes over from a long sprint. Its proofs do not record that eliminated clauses come
# back, which would slow their check. Of its two modes, the stable one is the quicker here.
_CADICAL = {"elim": 0, "stabilizeonly": 1, "lucky": 0}

Turns = Generator[int, None, Rule | Refuted]


def solver_turns(search: Search, alpha: int, run: Run, cubes: Cubes | None = None) -> Turns:
    if BY_CLASHES in search.kind.encoders(search.cases.scoring):
        return _by_clashes(search, alpha, run, cubes)
    return by_cases(search.kind, search, alpha, run, cubes)


def _prover(model: Model, alpha: int, run: Run) -> Prover:
    return Prover(model, alpha, run, Embedded(DEFAULT_SOLVER, **_CADICAL), sprint=True)


def _solved(
    prover: Prover, run: Run, cubes: Cubes | None, conflicts: int, briefly: bool = False
) -> Generator[int, None, Ints | Proof | None]:
    """The first turn has that many ``conflicts``. None only if it tries ``briefly``."""
    steps_per_conflict = _STEPS_PER_CONFLICT + prover.unsent // _LITERALS_PER_STEP
    yield _STEPS_PER_LITERAL * prover.unsent
    while (outcome := prover.solve(conflicts)) is None:
        yield steps_per_conflict * conflicts
        if briefly:
            break
        conflicts = min(2 * conflicts, 2**30)
        if cubes and conflicts >= _HARD:
            with closing(by_cubes(prover, cubes, run.deadline)) as outcomes:
                while (outcome := next(outcomes)) is None:
                    yield steps_per_conflict * CONFLICTS
            break
    return outcome


def by_cases(kind: Kind, search: Search, alpha: int, run: Run, cubes: Cubes | None = None) -> Turns:
    """The hardest cases, and those that solutions break, until all are served or some refuted."""
    cases, count = search.cases.binding(alpha), _FIRST_CASES
    # A later encoder has the smaller formula.
    encoder = (encoders := kind.encoders(cases.scoring))[max(encoders)]
    kept, is_broken = np.zeros((2, len(cases)), np.bool_)
    while True:
        hardest = search.hardest_first(cases)
        kept[hardest[: count if 2 * count < len(cases) else None]] = True
        kept[hardest[is_broken[hardest]][: -(-count // _GROWTH)]] = True
        part = cases.only(kept)
        formula = encoder(kind.layout, [(part, None)], run.deadline)
        with closing(_prover(formula.model, alpha, run)) as prover:
            # Cases that only just suffice for a refutation make it far harder than more of them do.
            may_grow = not kept.all() and prover.unsent < _SMALL_FORMULA
            outcome = yield from _solved(prover, run, cubes, _FIRST_CONFLICTS, briefly=may_grow)
        if isinstance(outcome, Proof):
            return Refuted(part, outcome, kind.name)
        if outcome is not None:
            rule = formula.rule(outcome)
            if kept.all() or not (is_broken := rule.loads(cases) > alpha).any():
                return rule
        count *= _GROWTH


def _by_clashes(search: Search, alpha: int, run: Run, cubes: Cubes | None) -> Turns:
    cases = search.cases.binding(alpha)
    formula = ClashFormula(search.kind.layout, [(cases, None)], run.deadline)
    clashes: list[Groups] = [formula.pairs()]
    with closing(_prover(formula.model, alpha, run)) as prover:
        literals = 1
        while True:
            prover.add(formula.forbidding(clashes[-1]))
            literals += prover.unsent
            conflicts = min(_FIRST_CONFLICTS + _FIRST_WORK // literals, _MOST_FIRST_CONFLICTS)
            outcome = yield from _solved(prover, run, cubes, conflicts)
            if isinstance(outcome, Proof):
                return Refuted(cases, outcome, search.kind.name, clashes=tuple(clashes))
            assert outcome is not None
            yield _STEPS_PER_WORD * formula.words
            clashes.append(formula.clashes_in(outcome))
            if not len(clashes[-1]):
                return formula.rule(outcome)
            yield sum(map(len, clashes[1:])) * cases.slot_count // _CLASHES_PER_PASS
