"""Refutations from the definitions: the search against the engine, and the checker against all."""

import copy
import json
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from pathlib import Path

import pytest

import oigsat
from oigsat import checker
from oigsat.checks.learners import Learner
from oigsat.checks.refutations import Facts, propagates
from oigsat.graphs.setting import Setting
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.question import learner_question
from oigsat.questions.synthesis.refutation import Restater
from oigsat.solvers.proofs import refute
from oigsat.support.run import Run

ROOT = Path(__file__).parents[1]
SAMPLES = sorted((ROOT / "tests/data/refutations").glob("*.json"))
KINDS = ("proper", "erm", "global", "local", "weighted-global", "weighted-local")
SETTINGS = {
    "plain": {},
    "agnostic": {"agnostic": True},
    "marks": {"undefined": "2"},
    "lists": {"list_size": 2},
    "agnostic lists": {"agnostic": True, "list_size": 2},
}
WARMUTH = [(2 * word)[i : i + 5] for word in ("00011", "01011") for i in range(5)]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr("oigsat.questions.synthesis.refutation._LEAST_SECONDS", 600)


def lower_types(path):
    statements = json.loads(path.read_text())["statements"]
    return Counter(each["lower"]["type"] for each in statements if each.get("lower"))


def test_warmuths_class_needs_no_proof_checker(tmp_path):
    path = tmp_path / "c.json"
    result = oigsat.synthesize(WARMUTH, "2..5", "all", size_based=True, certificate=path)
    assert lower_types(path)["refutation"] and "DRAT" not in str(result)
    claims = checker.check(json.loads(path.read_text()))[1:]
    assert [claim.split(" is exactly ")[1] for claim in claims] == [
        str(row.alpha) for row in result.rows
    ]


def test_every_learner_certificate_among_the_instances_needs_none():
    for path in sorted((ROOT / "instances/separations").glob("*.json")):
        assert "proof" not in lower_types(path)


def test_a_drat_proof_is_announced_when_it_is_written(command, tmp_path, drat_only):
    source, path = ROOT / "instances/separations/optimal-below-local.csv", tmp_path / "c.json"
    outcome = command("synthesize", source, "-n", 2, "--learner", "local", "--certificate", path)
    assert "has a DRAT proof for local at n = 2" in outcome.err
    assert lower_types(path)["proof"] and oigsat.verify(path)


def test_an_interrupted_search_leaves_the_drat_proof(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Restater, "refutation", interrupted)
    source, path = ROOT / "instances/separations/optimal-below-local.csv", tmp_path / "c.json"
    with pytest.raises(KeyboardInterrupt):
        oigsat.synthesize(source, 2, "local", certificate=path)
    assert lower_types(path)["proof"] and oigsat.verify(path)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_no_of_the_formula_has_a_refutation(kind, setting):
    options, refuted = Setting.of(SETTINGS[setting]), 0
    for seed, repeats in product(range(2), (False, True)):
        rows = {"plain": "3,2,5", "agnostic": "2,2,3", "marks": "3,3,9"}.get(setting, "2,3,7")
        scoring = Scoring(options.load(f"random:{rows},{seed}"), options)
        for alpha in (0, 1):
            question, _ = learner_question(scoring, kind, 2, alpha, repeats)
            if proof := refute(question.model(), alpha, Run()):
                found = Restater(Run()).refutation(question.refuted_by(proof), question.kind)
                with checker.Work():
                    asked = Learner(checker.Class(scoring.hypotheses.to_json()), question.to_json())
                    assert asked.lower(found.to_json()) == (alpha + 1, "")
                refuted += 1
    assert refuted


def predictions(kind, rows, k, mark):
    """Every learner of the kind on a grid, from the definitions: its labels at a slot."""

    def mistakes(h, training):
        return sum(rows[h][x] != y for x, y in zip(*training, strict=True))

    def by_score(score):
        def is_true(training, x, label, rival):
            least = {}
            for h, row in enumerate(rows):
                if row[x] != mark:
                    own = score(h, mistakes(h, training), len(training[0]))
                    least[row[x]] = min(least.get(row[x], own), own)
            ahead = [y for y in least if label in least and y != label and least[y] <= least[label]]
            return label in least and (len(ahead) < k if rival is None else rival not in ahead)

        return is_true

    def by_picks(picks):
        def is_true(training, x, label, _rival):
            best = min(mistakes(h, training) for h in range(len(rows)))
            may = [h for h in picks if kind == "proper" or mistakes(h, training) == best]
            return any(rows[h][x] == label for h in may[:k])

        return is_true

    orders = list(permutations(range(len(rows))))
    if kind in ("proper", "erm"):
        return list(map(by_picks, orders))
    if kind in ("global", "local"):
        return [by_score(lambda h, loss, _, rank=rank: (loss, rank[h])) for rank in orders]
    grid = product([Fraction(i, 4) for i in (0, 1, 2, 5, 6)], repeat=len(rows))
    return [by_score(lambda h, loss, m, psi=psi: Fraction(loss, m) + psi[h]) for psi in grid]


@pytest.mark.parametrize("setting", ["agnostic", "agnostic lists", "marks"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_clause_that_is_accepted_holds_for_every_learner(kind, setting):
    rng, options, seen = random.Random(kind + setting), SETTINGS[setting], Counter()
    rows = [(0, 0, 1), (0, 1, 2), (1, 1, 1), (2, 0, 0)][: 3 if "weighted" in kind else 4]
    mark = 2 if "undefined" in options else None
    stored = {"points": list("abc"), "labels": list("012"), "rows": list(map(list, rows))}
    asked = {"kind": "learner", "learner": kind, "n": 2, "given": [], "agnostic": True} | options
    labels = [y for y in range(3) if y != mark]
    cases = [[list(s), list(y)] for s in combinations(range(3), 2) for y in product(labels, labels)]
    truths = [y for _, own in cases for y in own]
    duels = [[v, z] for v, y in enumerate(truths, 1) for z in labels if z != y]
    with checker.Work():
        question = Learner(checker.Class(stored), asked)
        facts = Facts(question, 2, cases, duels if question.kind.key == "nothing" else [])
        learners = predictions(kind, rows, question.setting.size, mark)
        granted = [{v for v, wish in facts.wishes.items() if each(*wish)} for each in learners]
        # A local learner is a global one at each point, and a pick may differ by training set.
        local = "local" in kind
        for _ in range(1500):
            first = rng.choice(list(facts.wishes))
            wish = facts.wishes[first]
            near = [v for v, w in facts.wishes.items() if wish.x == w.x or wish[0] == w[0]]
            others = rng.sample(near, rng.randint(0, 3))
            levels = [[h, rng.randrange(3)] for h in range(len(rows)) if rng.random() < 0.9]
            sign = rng.choice([-1, -1, 1])
            if sign > 0:
                others = [v for v in near if facts.wishes[v][:3] == wish[:3] and rng.random() < 0.6]
            clause = [-first, *(sign * v for v in others)]
            is_accepted = facts.imply(clause, levels, 2)
            seen[is_accepted] += 1
            if is_accepted:
                assert all(any((v > 0) == (abs(v) in own) for v in clause) for own in granted)
                wishes = [facts.wishes[abs(v)] for v in clause]
                assert not local or len({each.x for each in wishes}) == 1
                assert kind not in ("proper", "erm") or len({each[0] for each in wishes}) == 1
    assert min(seen[True], seen[False]) > 50


def test_hints_derive_only_what_follows():
    rng, seen = random.Random(0), Counter()
    assignments = list(map(set, product(*([v, -v] for v in (1, 2, 3)))))
    for _ in range(3000):
        clause, *hints = (
            rng.choices([1, 2, 3, -1, -2, -3], k=rng.randint(0, 2) + (i > 0))
            for i in range(rng.randint(1, 4))
        )
        with checker.Work():
            seen[is_accepted := propagates(clause, hints)] += 1
        models = [each for each in assignments if all(map(each.intersection, hints))]
        assert not is_accepted or all(each.intersection(clause) for each in models)
    assert min(seen.values()) > 200


def damage(value, rng):
    """Change, drop or repeat one item somewhere in these nested lists."""
    if not value:
        return value.append(rng.choice([1, [], [1, 0]]))
    at = rng.randrange(len(value))
    if isinstance(value[at], list) and rng.random() < 0.8:
        return damage(value[at], rng)
    if type(value[at]) is int and rng.random() < 0.7:
        value[at] = rng.choice([-value[at], value[at] + 1, value[at] - 1, 0, True, None, "1"])
    elif rng.random() < 0.7:
        del value[at]
    else:
        value.append(copy.deepcopy(value[at]))
    return None


def is_valid(document):
    try:
        return bool(checker.check(document))
    except checker.Invalid:
        return False


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_mutants(path):
    document, rng = json.loads(path.read_text()), random.Random(path.stem)
    (statement,) = document["statements"]
    question, evidence = statement["question"], statement["lower"]

    def claiming(evidence, question=question):
        own = {"question": question, "claim": "fails", "alpha": str(evidence["alpha"])}
        return document | {"statements": [own | {"lower": evidence}]}

    assert is_valid(document) and is_valid(claiming(evidence))
    for step, (_, hints) in enumerate(evidence["steps"]):
        for wrong in (hints[:-1], [len(evidence["clauses"]) + step], [-1], []):
            mutant = copy.deepcopy(evidence)
            mutant["steps"][step][1] = wrong
            assert not is_valid(claiming(mutant))
    assert not is_valid(claiming(evidence | {"steps": evidence["steps"][:-1]}))
    # Every learner keeps to n, so whatever is done to the evidence, it cannot refute that.
    trivial = question | {"given": []}
    for _ in range(60):
        mutant = copy.deepcopy(evidence)
        damage(mutant[rng.choice(["cases", "duels", "clauses", "levels", "steps"])], rng)
        is_valid(claiming(mutant))
        assert not is_valid(claiming(mutant | {"alpha": question["n"]}, trivial))
    if statement["claim"] == "optimal":
        assert not is_valid(claiming(evidence | {"alpha": evidence["alpha"] + 1}))
    assert not is_valid(claiming(evidence, question | {"learner": "optimal"}))


@pytest.mark.parametrize(
    ("name", "kind", "freer"),
    [("proper-below-erm", "erm", "proper"), ("local-below-acyclic", "global", "local")],
)
def test_a_refutation_does_not_serve_a_kind_that_does_better(name, kind, freer):
    scoring = Scoring(oigsat.load(ROOT / f"instances/separations/{name}.csv"))
    question, _ = learner_question(scoring, kind, 2, 1)
    proof = refute(question.model(), 1, Run())
    found = Restater(Run()).refutation(question.refuted_by(proof), question.kind).to_json()
    stored = checker.Class(scoring.hypotheses.to_json())
    with checker.Work():
        assert Learner(stored, question.to_json()).lower(found)[0] == 2
        with pytest.raises(checker.Invalid):
            Learner(stored, question.to_json() | {"learner": freer}).lower(found)
