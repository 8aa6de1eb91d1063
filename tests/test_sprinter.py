"""oigsat's own SAT solver against brute force and CaDiCaL, and its proofs against two checkers."""

import random
from contextlib import closing
from itertools import combinations, groupby

import numpy as np
import pytest
from pysat.solvers import Solver
from test_proof_checking import flat, model_of, propagates_to_conflict, rejection, satisfiable

import oigsat
from oigsat.errors import EngineError
from oigsat.model.constraints import Clauses, Groups
from oigsat.solvers import drat, lrat, proofs
from oigsat.solvers.backends import Embedded
from oigsat.solvers.sprinter import solver as sprinting
from oigsat.solvers.sprinter.solver import Sprinter
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.jit import Kernel
from oigsat.support.run import DEFAULT_SOLVER, Run

ANY_SIZE = 10**9


def tables(clauses):
    return [np.array(list(rows), np.int32) for _, rows in groupby(clauses, len)]


def random_clauses(rng, variables, count, lengths):
    """A literal may come twice, or with its negation."""
    literals = [each for each in range(-variables, variables + 1) if each]
    return [rng.choices(literals, k=rng.choice(lengths)) for _ in range(count)]


def pigeons(holes):
    """One more than there are holes."""
    nests = np.arange(1, holes * (holes + 1) + 1).reshape(holes + 1, holes)
    apart = [[-a, -b] for hole in nests.T.tolist() for a, b in combinations(hole, 2)]
    return nests.size, nests.tolist() + apart


def started(variables, clauses, deadline=NEVER):
    solver = Sprinter(variables, deadline)
    solver.add(tables(clauses))
    return solver


def decided(solver, clauses):
    """The solver's answer, once its evidence has been checked."""
    answer = solver.solve(None, ANY_SIZE)
    if answer:
        true = solver.solution()
        assert all(any(true[abs(each)] == (each > 0) for each in clause) for clause in clauses)
    else:
        lemmas, records = solver.refutation()
        assert lrat.refutes(flat(clauses), lemmas, [records], NEVER)
    return answer


def test_small_formulas_that_grow_against_brute_force(kernel_mode):
    rng, answers = random.Random(1), set()
    for _ in range(150):
        variables = rng.randint(1, 7)
        lengths = rng.choice([(2, 3), (1, 2, 3, 4, 5), (3, 4), (0, *[3] * 50)])
        clauses = random_clauses(rng, variables, rng.randint(0, 4 * variables), lengths)
        solver = started(variables, clauses)
        while answer := decided(solver, clauses):
            answers.add((answer, len(clauses) > 20))
            solver.add(tables(more := random_clauses(rng, variables, 5, lengths)))
            clauses += more
        assert not satisfiable(clauses, variables)
        for line in drat.as_text(solver.refutation().lemmas).splitlines():
            *lemma, end = map(int, line.split())
            assert end == 0
            assert propagates_to_conflict(clauses, lemma)
            clauses.append(lemma)
        assert clauses[-1] == []
    assert len(answers) == 2


def test_formulas_near_the_threshold_against_cadical():
    rng, answers = random.Random(2), []
    for variables, count, lengths in 4 * [(170, 735, (3,)), (55, 560, (4,)), (90, 610, (3, 4, 4))]:
        clauses = sorted(random_clauses(rng, variables, count, lengths), key=len)
        with Solver(name="cadical195", bootstrap_with=clauses) as peer:
            answers.append(peer.solve())
        assert decided(started(variables, clauses), clauses) == answers[-1]
    assert set(answers) == {True, False}


def test_a_formula_with_no_variables():
    assert decided(started(0, []), [])
    assert not decided(started(0, [[]]), [[]])


def test_the_search_outlasts_the_range_of_its_activities(monkeypatch):
    monkeypatch.setattr(sprinting, "_MOST_ACTIVITY", 1e6)
    variables, clauses = pigeons(8)
    assert not decided(solver := started(variables, clauses), clauses)
    assert solver._state.bump[0] < 1e30


def test_pauses_and_compiling_change_nothing(monkeypatch):
    variables, clauses = pigeons(5)
    monkeypatch.setattr(Kernel, "patience", 0)
    found = []
    for allowance, conflicts in ((np.inf, None), (0, 7)):
        monkeypatch.setattr(Kernel, "interpreter_allowance", allowance)
        solver = started(variables, clauses)
        while solver.solve(conflicts, ANY_SIZE) is None:
            pass
        found.append(drat.as_text(solver.refutation().lemmas))
    assert found[0] == found[1]


def test_it_stops_at_its_limits():
    variables, clauses = pigeons(14)
    solver = started(variables, clauses)
    assert solver.solve(10, ANY_SIZE) is None
    assert solver.solve(None, 200_000) is None
    assert 200_000 <= solver.size < 1_000_000
    with pytest.raises(OutOfTime):
        started(variables, clauses, Deadline(0.1)).solve(None, ANY_SIZE)


@pytest.mark.parametrize("most_numbers", [1, 400, ANY_SIZE])
def test_cadical_takes_over_from_a_sprint_that_has_grown_too_large(most_numbers, monkeypatch):
    monkeypatch.setattr(proofs, "_MOST_NUMBERS", most_numbers)
    variables, clauses = pigeons(6)
    library = Embedded(DEFAULT_SOLVER)
    model = model_of(clauses[1:], variables)
    with closing(proofs.Prover(model, 0, Run(), library, sprint=True)) as prover:
        assert isinstance(prover.solve(), np.ndarray)
        prover.add(Clauses(Groups.of(clauses[:1])))
        assert prover.solve(20) is None
        assert library.extendable == (most_numbers < ANY_SIZE)
        proof = prover.solve()
    assert rejection(clauses, proof.drat, variables) is None


def test_a_false_refutation_is_no_answer(monkeypatch):
    refutation = Sprinter.refutation

    def without_its_first_hint(solver):
        lemmas, records = refutation(solver)
        return lemmas, np.concatenate(([records[0], records[1] - 1], records[3:]))

    monkeypatch.setattr(Sprinter, "refutation", without_its_first_hint)
    with pytest.raises(EngineError, match="hints of a proof are wrong"):
        oigsat.synthesize("random:8,2,14,3", 4, "global")
