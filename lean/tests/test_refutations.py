"""Refutations from the definitions: both checkers accept the same clauses and the same hints."""

import copy
import json
import random
from collections import Counter

import pytest
from program import ROOT
from verdicts import verdict

import oigsat

STORED = sorted((ROOT / "tests/data/refutations").glob("*.json"))


def with_clause(proof, rng):
    """One more clause, near a stored one. No step uses it, so only its truth decides."""
    count, number = len(proof["clauses"]), rng.randrange(len(proof["clauses"]))
    clause = list(proof["clauses"][number])
    other = abs(rng.choice(rng.choice(proof["clauses"])))
    at, change = rng.randrange(len(clause)), rng.randrange(5)
    if change == 0:
        clause.append(-other if clause[-1] < 0 else other)
    elif change == 1:
        clause[at] = -other if clause[at] < 0 else other
    elif change == 2:
        clause[at] = -clause[at]
    else:
        del clause[at]
    proof["clauses"].append(clause)
    if proof["levels"]:
        proof["levels"].append(proof["levels"][number])
    for step in proof["steps"]:
        step[1] = [hint + 1 if hint >= count else hint for hint in step[1]]


def with_other_hints(proof, rng):
    clause, hints = rng.choice(proof["steps"])
    at, change = rng.randrange(len(hints)), rng.randrange(5)
    if change == 0:
        hints.insert(at, hints[at])
    elif change == 1:
        hints[at] = rng.randrange(len(proof["clauses"]) + len(proof["steps"]))
    elif change == 2:
        hints.append(hints.pop(at))
    elif change == 3:
        del hints[at]
    else:
        clause[:] = clause[1:] or [1]


def with_other_levels(proof, rng):
    levels = rng.choice([each for each in proof["levels"] if each])
    if rng.random() < 0.3:
        del levels[rng.randrange(len(levels))]
    else:
        rng.choice(levels)[1] += rng.choice([1, proof["denominator"]])


def refuted(document):
    """The certificate of one statement, which has only its refutation."""
    statement = next(s for s in document["statements"] if "steps" in (s.get("lower") or {}))
    lower = statement["lower"]
    claim = {"claim": "fails", "alpha": str(lower["alpha"]), "lower": lower}
    return document | {"statements": [{"question": statement["question"]} | claim]}


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_clauses_and_hints(stored, tmp_path):
    path, rng, verdicts = tmp_path / "c.json", random.Random(stored.name), Counter()
    document = json.loads(stored.read_text())
    assert verdict(document, path) == 0
    original = refuted(document)
    changes = [with_clause] * 25 + [with_other_hints] * 10
    if any(original["statements"][0]["lower"]["levels"]):
        changes += [with_other_levels] * 10
    for change in changes:
        mutant = copy.deepcopy(original)
        change(mutant["statements"][0]["lower"], rng)
        verdicts[verdict(mutant, path)] += 1
    assert verdicts.keys() == {0, 1}


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_no_refutation_passes_for_a_bound_that_can_be_kept(stored, tmp_path):
    document = refuted(json.loads(stored.read_text()))
    (statement,) = document["statements"]
    statement["lower"]["alpha"] += 1
    statement["alpha"] = str(statement["lower"]["alpha"])
    assert verdict(document, tmp_path / "c.json") == 1


def test_warmuths_class(tmp_path):
    path = tmp_path / "c.json"
    rows = [row[i:] + row[:i] for row in ("00011", "01011") for i in range(5)]
    oigsat.synthesize(rows, "2..5", "all", size_based=True, certificate=path)
    assert verdict(json.loads(path.read_text()), path) == 0
