"""The checker accepts a claim about a restricted learner only if brute force says it is true."""

import copy
import json
import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import combinations, product

import brute
import pytest
from brute_learners import KINDS, least
from documents import claim_is_true, damage_evidence

import oigsat
from oigsat import checker
from oigsat.checks.alpha import ALPHA_CLAIMS
from oigsat.checks.learners import Learner

# Between them these separate every two kinds, so evidence that holds for one fails for another.
NAMES = ("square", "parity3", "acyclic_beats_erm", "local_beats_proper", "hall_beats_local")
CLASSES = {
    case["name"]: sorted(case["rows"])
    for case in brute.KNOWN
    if case["name"] in (*NAMES, "acyclic_beats_proper")
}


def is_true(stored_class, statement):
    rows, question = tuple(sorted(set(map(tuple, stored_class["rows"])))), statement["question"]
    given = tuple(map(tuple, question["given"]))
    best = least(rows, question["learner"], question["n"], given)
    return claim_is_true(statement, float("inf") if best > question["n"] else best)


def mutate(document, rng):
    (statement,) = document["statements"]
    match rng.randrange(7):
        case 0:
            statement["question"]["learner"] = rng.choice(KINDS)
        case 1:
            statement["alpha"] = str(rng.randrange(4))
        case 2:
            claim = statement["claim"] = rng.choice(list(ALPHA_CLAIMS))
            for side in {"lower", "upper"} - set(ALPHA_CLAIMS[claim][0].split()):
                statement.pop(side, None)
        case 3:
            given = rng.choice([[], [[1, 0]], [[2, 1]]])
            statement["question"] |= rng.choice([{"n": rng.randint(1, 3)}, {"given": given}])
        case 4:
            row = rng.choice(document["class"]["rows"])
            row[rng.randrange(len(row))] = rng.randrange(2)
        case _:
            damage_evidence(statement, rng)


@pytest.mark.parametrize("name", NAMES)
def test_mutants(name, tmp_path):
    rows, path, rng = CLASSES[name], tmp_path / "c.json", random.Random(name)
    oigsat.synthesize(rows, range(2, min(len(rows[0]), 3) + 1), "all", certificate=path)
    whole, outcomes = json.loads(path.read_text()), Counter()
    for statement, _ in product(whole["statements"], range(40)):
        mutant = copy.deepcopy(whole | {"statements": [statement]})
        for _ in range(rng.randint(1, 3)):
            mutate(mutant, rng)
        accepted = oigsat.verify(mutant).valid
        assert not accepted or is_true(mutant["class"], mutant["statements"][0]), mutant
        outcomes[accepted] += 1
    assert min(outcomes[True], outcomes[False]) > 20


def made_up_evidence(rows, n, rng):
    """Evidence that is well formed, whatever it may prove."""
    width, labels = len(rows[0]), 1 + max(map(max, rows))
    samples = list(map(list, combinations(range(width), n)))
    named = {(*s, *(row[x] for x in s)): [s, h] for s in samples for h, row in enumerate(rows)}
    for sample in samples:
        cases = [case for case in named.values() if case[0] == sample]
        for size in range(1, len(cases) + 1):
            for some in map(list, combinations(cases, size)):
                yield {"type": "core", "cases": some}
                yield {"type": "weights", "cases": some, "weights": [1] * size}
    for _ in range(15):
        some = rng.sample(list(named.values()), rng.randint(1, len(named)))
        yield {"type": "core", "cases": some}
        yield {"type": "weights", "cases": some, "weights": [rng.randint(1, 3) for _ in some]}
    for size in range(n, min(n + 2, width) + 1):
        points = rng.sample(range(width), size)
        for labelling in product(range(labels), repeat=size):
            yield {"type": "hollow", "points": points, "labels": list(labelling)}
    for _ in range(15):
        keys = {(), *((x,) for x in range(width)), *map(tuple, samples)}
        for points, row in product(combinations(range(width), n - 1), rows):
            train = (*points, *(row[x] for x in points))
            keys |= {train, *((*train, x) for x in range(width))}
        table = [[list(key), rng.sample(range(len(rows)), rng.randint(0, 3))] for key in keys]
        yield {"type": "preferences", "table": table}
    yield {"type": "every choice"}


@pytest.mark.parametrize("kind", KINDS)
def test_no_evidence_proves_a_false_bound(kind):
    rng, tight = random.Random(kind), set()
    for rows, n in product(CLASSES.values(), (2, 3)):
        if n > len(rows[0]):
            continue
        best = least(tuple(map(tuple, rows)), kind, n)
        stored = checker.Class(oigsat.load(rows).to_json())
        question = Learner(stored, {"kind": "learner", "learner": kind, "n": n, "given": []})
        for evidence, side in product(made_up_evidence(rows, n, rng), ("lower", "upper")):
            with suppress(checker.Invalid), checker.Work():
                bound, _ = getattr(question, side)(evidence)
                assert bound <= best if side == "lower" else bound >= best, (rows, evidence)
                tight |= {(side, evidence["type"])} if bound == best > 0 else set()
    expected = {("lower", "weights"), ("upper", "preferences")}
    assert tight == {
        "acyclic": {*expected, ("lower", "core")},
        "global": {*expected, ("lower", "core"), ("lower", "hollow")},
        "worst-erm": {("lower", "preferences"), ("upper", "every choice")},
    }.get(kind, expected)


def test_a_proof_is_tied_to_its_question_and_cases(tmp_path, drat_only):
    path = tmp_path / "c.json"
    oigsat.synthesize(
        CLASSES["hall_beats_local"], 2, "local", alpha=1, explain=True, certificate=path
    )
    document = json.loads(path.read_text())
    (statement,) = document["statements"]
    assert "trusts the encoder" in oigsat.verify(document).claims[1]
    proof, question = statement["lower"], statement["question"]
    changes = [{"question": question | {"learner": kind}} for kind in ("optimal", "proper")]
    changes += [{"question": question | {"n": 3}}, {"alpha": "2", "lower": proof | {"alpha": "2"}}]
    for dropped in proof["cases"]:
        changes.append({"lower": proof | {"cases": [c for c in proof["cases"] if c != dropped]}})
    for change in changes:
        assert not oigsat.verify(document | {"statements": [statement | change]})


def test_the_lone_checker_replays_the_cantor_table(tmp_path):
    path = tmp_path / "c.json"
    oigsat.synthesize("cantor:8", "2..4", "all", certificate=path)
    ran = subprocess.run([sys.executable, "-I", "-S", checker.__file__, path], capture_output=True)
    # Seven kinds at three sizes, and two more statements each for shared local and global orders.
    assert (ran.returncode, ran.stdout.count(b" is exactly ")) == (0, 25)


def test_a_learner_comes_back_from_its_certificate(tmp_path):
    rows, path = CLASSES["acyclic_beats_erm"], tmp_path / "c.json"
    for row in oigsat.synthesize(rows, 3, "all", certificate=path).rows:
        learner = oigsat.learner_from_certificate(path, row.learner)
        assert oigsat.audit(rows, learner, n=3, distinct=True).error == row.alpha
    with pytest.raises(oigsat.InputError, match="several kinds"):
        oigsat.learner_from_certificate(path)
    path.write_text(path.read_text().replace('"alpha":"3"', '"alpha":"2"'))
    with pytest.raises(oigsat.InputError, match="not a valid certificate"):
        oigsat.learner_from_certificate(path, "local")
    oigsat.solve(rows, certificate=path)
    with pytest.raises(oigsat.InputError, match="holds no synthesized learner"):
        oigsat.learner_from_certificate(path)


def test_the_predict_command_replays_a_stored_learner(command, tmp_path):
    path = tmp_path / "c.json"
    learners = oigsat.synthesize("cantor:6", 3, "all", certificate=path).learners
    asked = ["predict", "cantor:6", "--stored", path, "--train", "x1=*,x2=*"]
    for kind in ("proper", "global", "local"):
        for at in ("x3", "x6"):
            printed = command(*asked, "--at", at, "--learner", kind).out
            assert printed.strip() == learners[kind].predict({"x1": "*", "x2": "*"}, at)
    assert "several kinds" in command(*asked, "--at", "x3").error
    assert "--agnostic" in command(*asked, "--at", "x3", "--learner", "erm", "--agnostic").error
    other = command("predict", "cube:2", "--stored", path, "--at", "x1", "--learner", "erm")
    assert "another class" in other.error
