"""The proof checker against brute force, a naive checker and drup, and its trusted part alone."""

import random
from itertools import product

import models
import numpy as np
import pytest
from outside_tools import drup_accepts

from oigsat.model.constraints import Groups
from oigsat.solvers import drat, lrat, proofs, trimming
from oigsat.support.deadline import NEVER
from oigsat.support.run import Run


def model_of(clauses, count=9):
    model = models.blank(count)
    for clause in clauses:
        model.add_clauses(Groups.of([clause]))
    return model


def rejection(clauses, text, count=9):
    return proofs.rejection(model_of(clauses, count), proofs.Proof(0, "seqcounter", text, 1), NEVER)


def flat(clauses):
    return np.array([literal for clause in clauses for literal in (*clause, 0)], np.int32)


def satisfiable(clauses, count):
    signs = product(*((-variable, variable) for variable in range(1, count + 1)))
    return any(all(set(true) & set(clause) for clause in clauses) for true in signs)


def propagates_to_conflict(clauses, false):
    false = set(false)
    while not any(-literal in false for literal in false):
        left = [set(clause) - false for clause in clauses]
        if not all(left):
            return True
        forced = {-min(rest) for rest in left if len(rest) == 1}
        if forced <= false:
            return False
        false |= forced
    return True


def follows(clauses, lemma):
    """RUP, or RAT on the first literal, from the definitions."""
    if propagates_to_conflict(clauses, lemma):
        return True
    return bool(lemma) and all(
        propagates_to_conflict(clauses, {*lemma, *(set(clause) - {-lemma[0]})})
        for clause in clauses
        if -lemma[0] in clause
    )


def random_clause(rng, count, sizes):
    return [rng.choice((1, -1)) * rng.randint(1, count) for _ in range(rng.choice(sizes))]


def random_proof(seed, slips):
    """A formula on 5 variables, a text, and whether that is DRAT to the letter.

    Lemmas have two more variables. One that does not follow is kept with probability ``slips``.
    """
    rng = random.Random(seed)
    formula = [random_clause(rng, 5, [1, *[2] * 5, *[3] * 24]) for _ in range(rng.randint(8, 36))]
    alive, lines, valid = list(formula), [], True
    for _ in range(80):
        if propagates_to_conflict(alive, []):
            break
        if rng.random() < 0.15 and alive:
            short = min(rng.sample(alive, min(3, len(alive))), key=len)
            alive.remove(short)
            lines.append(["d", *rng.sample(short, len(short))])
            continue
        lemma = random_clause(rng, 7, [1, 2, 2, 3])
        sound = follows(alive, lemma)
        if sound or rng.random() < slips:
            valid &= sound
            alive.append(lemma)
            lines.append(lemma)
    text = "".join(" ".join(map(str, [*line, "0\n"])) for line in [*lines, []])
    return formula, text, valid and follows(alive, [])


def fuzz(seeds):
    """How many false proofs were rejected, and how many true ones passed."""
    false = true = 0
    for seed in seeds:
        formula, text, valid = random_proof(seed, slips=(0, 0.05, 0.3)[seed % 3])
        reason = rejection(formula, text)
        assert reason is None or "does not follow" in reason, seed
        if satisfiable(formula, 5):
            assert reason, seed
            false += 1
        elif valid:
            assert reason is None, seed
            true += 1
    return false, true


def test_false_proofs_fail_and_true_ones_pass(kernel_mode):
    assert min(fuzz(range(200))) > 40


def mutated_records(seeds):
    """Give the trusted part the records of a refutation, damaged, for a satisfiable formula."""
    tried = 0
    for seed in seeds:
        formula, text, valid = random_proof(seed, slips=0)
        if not valid:
            continue
        steps, rng = drat.parse(text, 5, NEVER), random.Random(seed)
        records = np.concatenate(trimming.hinted(flat(formula), steps, NEVER))
        assert lrat.refutes(flat(formula), steps.literals, [records], NEVER)
        while not satisfiable(formula, 5):
            rng.choice(formula)[0] = random_clause(rng, 5, [1])[0]
        for changes in [0, *[1, 2, 3] * 10]:
            damaged, lemmas = records.copy(), steps.literals.copy()
            for _ in range(changes):
                word = rng.choice([0, 1, 2, rng.randint(-90, 90), 2**31 - 1, -(2**31)])
                damaged[rng.randrange(len(damaged))] = word
                lemmas[rng.randrange(len(lemmas))] = rng.randint(-7, 7)
            assert not lrat.refutes(flat(formula), lemmas, [damaged], NEVER), seed
            tried += 1
    return tried


def test_no_records_refute_a_satisfiable_formula(kernel_mode):
    assert mutated_records(range(100)) > 500


# Clause 4 is -1, which is false in every solution. Clause 5 is empty, and follows from 4, 1 and 2.
@pytest.mark.parametrize(
    "records",
    [
        [],
        [4, 0],
        [4, 1, 4],
        [4, 1, -3],
        [4, 2, -3, -3],
        [4, 3, -3, -3, -3],
        [4, 3, -1, -2, -3],
        [4, 2, 1, 2],
        [-1, 0, -2, 0, -3, 0, 4, 0],
        [-1, 0, -1, 0, 4, 1, -3],
        [4, 9],
        [4, -2],
        [6, 0],
    ],
    ids=str,
)
def test_the_trusted_part_refuses_a_forged_lemma(records, kernel_mode):
    formula, lemmas = flat([[1, 2], [1, -2], [1, -1]]), flat([[-1], []])
    assert not lrat.refutes(formula, lemmas, [np.array([*records, 5, 3, 4, 1, 2])], NEVER)


SQUARE = [[1, 2], [1, -2], [-1, 2], [-1, -2]]
CUBE = [list(clause) for clause in product((1, -1), (2, -2), (3, -3))]


@pytest.mark.parametrize(
    ("extra", "text"),
    [
        pytest.param([[-4, 5]], "d 5 -4 0 4 0 -4 1 2 0 1 0 2 0 0", id="RAT after a deletion"),
        pytest.param([[-4]], "d -4 0 4 0 -4 1 2 0 1 0 2 0 0", id="RAT after a unit is deleted"),
        pytest.param([], "1 2 0 d 1 2 3 0 1 0 d 1 0 2 0 0", id="a deleted unit is used"),
        pytest.param([], "d 1 2 3 0 d -1 2 3 0 d 1 -2 3 0 1 2 0 1 0 2 0 0", id="deleted clauses"),
        pytest.param([], "d 7 8 0 d 0 1 1 2 0 1 -1 0 1 0 2 0 0", id="odd clauses"),
        pytest.param([], "2000000000 0 -2000000000 1 2 0 1 0 2 0 0", id="a high variable"),
        pytest.param([], "c é 0\r\n c\n+1\t2\n0 1 0 d1 2 0 2 0 0\ns UNSAT", id="free layout"),
        pytest.param([[4], [-4]], "", id="no steps are needed"),
    ],
)
def test_proofs_that_pass(extra, text, kernel_mode):
    assert rejection(CUBE + extra, text) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1 0\n2 x 0\n0", "'x' in line 2 is no literal"),
        ("1 d 2 0", "'d' in line 1 is no literal"),
        ("d d 2 0", "'d' in line 1 is no literal"),
        ("\n\n1 c 0", "'c' in line 3 is no literal"),
        ("1-2 0", "'1-2' in line 1 is no literal"),
        ("- 0", "'-' in line 1 is no literal"),
        ("\ud800", "'?' in line 1 is no literal"),
        ("9" * 5000, f"'{'9' * 40}' in line 1 is out of range"),
        ("-2147483648 0", "is out of range"),
        ("1 0 2", "ends before it reaches the empty clause"),
        ("1 0 d", "ends before it reaches the empty clause"),
        ("3 4 0\n0", "step 2 of the proof does not follow from the formula"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_text_gets_one_line(text, reason, kernel_mode):
    assert rejection(SQUARE, text).endswith(reason)


def test_binary_steps_become_text(kernel_mode):
    # Good steps, a wrong tag, an overlong number and an unfinished step.
    content = bytes.fromhex("647f838001006182028b8001006100")
    assert drat.from_binary(content) == "d -63 -8193 0\n129 -8197 0\n0\n"
    assert drat.from_binary(b"x\2\0a\2") == "? 1 0\n"
    assert "out of range" in rejection(SQUARE, drat.from_binary(b"a" + b"\xff" * 30 + b"\1\0"))


def test_pauses_change_nothing(monkeypatch):
    model = models.pigeons(5, 4)
    proof = proofs.refute(model, 1, Run())
    monkeypatch.setattr(drat, "_PIECE", 3)
    monkeypatch.setattr(trimming, "_PAUSE", 16)
    assert proofs.rejection(model, proof, NEVER) is None


@pytest.mark.parametrize("seed", range(3))
def test_drup_agrees_on_random_formulas(seed, tmp_path):
    rng = random.Random(seed)
    signed = [[rng.choice((v, -v)) for v in rng.sample(range(1, 41), 3)] for _ in range(240)]
    model = model_of(signed, 40)
    proof = proofs.refute(model, 0, Run(solver="glucose"))
    cut = "".join(proof.drat.splitlines(keepends=True)[:3]) + "0\n"
    for text, verdict in ((proof.drat, True), (cut, False)):
        changed = proofs.Proof(0, proof.cardinality, text, proof.encoder)
        proofs.write_proof(tmp_path / "p", model, changed, [])
        assert drup_accepts(tmp_path / "p.cnf", tmp_path / "p") == verdict
        assert (proofs.rejection(model, changed, NEVER) is None) == verdict
