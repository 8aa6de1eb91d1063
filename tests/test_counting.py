"""Lower bounds by counting clashes, and cases that are never made."""

import copy
import json
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from brute_learners import SEPARATIONS, WEIGHTED, least, outcomes_of, rows_in
from documents import claim_is_true, damage_evidence
from test_weighted import KNOWN, PARITY, rows_of, tiny

import oigsat
from oigsat import checker
from oigsat.model.constraints import Groups
from oigsat.problem import contest, pools
from oigsat.problem.kinds import kind_named
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis import counting, job
from oigsat.questions.synthesis.orbits import Orbits
from oigsat.questions.synthesis.question import Questions
from oigsat.support.deadline import NEVER

COUNTED = ("global", "local", *WEIGHTED)
ORDERS_FAIL = SEPARATIONS / "weighted-local-below-local.csv"


def cases_of(source, n, kind, repeats=False, floor=0):
    return Questions(Scoring(oigsat.load(source)), repeats).about(kind_named(kind), n, floor).cases


def counted(source, n, kind, alpha, repeats=False):
    return counting.find_count(kind_named(kind), cases_of(source, n, kind, repeats), alpha, NEVER)


def document(rows, kind, n, alpha, evidence, path, repeats=False):
    """A certificate that α does not suffice."""
    oigsat.synthesize(rows, 1, "optimal", certificate=path)
    question = {"kind": "learner", "learner": kind, "n": n, "given": [], "repeats": repeats}
    statement = {"question": question, "claim": "fails", "alpha": str(alpha), "lower": evidence}
    return json.loads(path.read_text()) | {"version": 3, "statements": [statement]}


def shuffled(source, seed):
    hypotheses, rng = oigsat.load(source), np.random.default_rng(seed)
    table = rng.permutation(rng.permutation(hypotheses.columns), axis=1)
    return np.array([rng.permutation(len(hypotheses.labels))[column] for column in table]).T


@pytest.mark.parametrize("kind", COUNTED)
def test_a_count_is_true_and_is_verified(kind, tmp_path):
    found = Counter()
    for rows, n, repeats in product([PARITY, *map(tiny, range(4))], (2, 3), (False, True)):
        best = least(rows, kind, n, (), repeats)
        assert counted(rows, n, kind, best, repeats) is None
        if best and (count := counted(rows, n, kind, best - 1, repeats)):
            stored = document(rows, kind, n, best - 1, count.to_json(), tmp_path / "c", repeats)
            assert count.value == best and checker.check(stored)
            stored["statements"][0]["alpha"] = str(best)
            assert not oigsat.verify(stored)
            found[best] += 1
    assert found


@pytest.mark.parametrize("kind", COUNTED)
def test_slots_clash_exactly_if_no_learner_gets_them_right(kind, kernel_mode, tmp_path):
    """The kernels and the checker have a test each. Both must be brute force's."""
    rng, outcomes, most = random.Random(kind), Counter(), 30 if kind in WEIGHTED else 5
    for rows in (PARITY, *map(tiny, range(4))):
        cases = cases_of(rows, 3, kind, repeats=True)
        cases = pools.by_score(cases, 2 if kind in WEIGHTED else 0)
        shell = document(rows, kind, 3, 0, None, tmp_path / "c", repeats=True)
        for x in rng.choices(np.unique(cases.slots.point).tolist(), k=12) if len(cases) else ():
            pool = np.flatnonzero((cases.slots.point == x) | ("global" in kind)).tolist()
            slots = np.array(sorted(rng.sample(pool, min(len(pool), rng.randint(2, most)))))
            if len(set(zip(cases.slots.training[slots], cases.slots.test[slots], strict=True))) < 2:
                continue
            truth = no_learner_serves(rows, kind, cases, slots)
            test = contest.defeats_weights if kind in WEIGHTED else stuck_somewhere
            assert test(contest.Contest.of(cases), slots, np.zeros(len(rows), np.int64)) == truth
            one = Groups.of([slots.tolist()]), np.ones(1, np.int64)
            evidence = counting.Count(cases, kind_named(kind), *one).to_json()
            shell["statements"][0]["lower"] = evidence
            assert oigsat.verify(shell).valid == truth
            outcomes[truth] += 1
    assert min(outcomes[True], outcomes[False]) >= 3


def stuck_somewhere(options, slots, scratch):
    parts = (part for size in range(len(slots)) for part in combinations(slots, size + 1))
    return any(contest.defeats_orders(options, np.array(p), scratch) for p in parts)


def no_learner_serves(rows, kind, cases, slots):
    tests = []
    for slot in slots:
        points, seen = (each[cases.slots.training[slot]].tolist() for each in cases.trainings)
        labels = map(int, cases.hypotheses.spell([*seen, cases.slots.label[slot]]))
        *train, test = zip((*points, cases.slots.point[slot]), labels, strict=True)
        tests.append((slot, tuple(train), *test))
    return () not in outcomes_of(rows, kind, tests)


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: "-".join(case["rows"][:3]))
def test_no_count_passes_a_known_value(case, monkeypatch):
    monkeypatch.setattr(counting, "_FEW_SLOTS", 0)
    for kind in COUNTED:
        assert not counted(rows_of(*case["rows"]), case["n"], kind, case[kind], case["repeats"])


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_symmetries_are_found_however_the_table_is_shuffled(seed):
    """The pad's symmetries take any slot that can be missed, of a case that has n, to any other."""
    cases = cases_of("pad:6" if seed is None else shuffled("pad:6", seed), 3, "local", floor=1)
    assert len(cases) == 2 * 2**6 * comb(6, 3) and Orbits(cases, NEVER, NEVER).count == 1


@pytest.mark.parametrize("few_slots", [0, 10**9])
def test_a_count_beats_every_hall_witness(few_slots, monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "_FEW_SLOTS", few_slots)
    rows = shuffled(ORDERS_FAIL, 1)
    assert oigsat.synthesize(rows, 3, "optimal").alpha == 1
    result = oigsat.synthesize(rows, 3, "local", alpha=1, certificate=tmp_path / "c")
    assert (result.status, result.rows[0].lower_from) == ("fails", "counting")
    stored = json.loads((tmp_path / "c").read_text())
    assert "is more than 1" in checker.check(stored)[-1]
    # Weights serve this class, so the same clashes must not count against them.
    stored["statements"][0]["question"]["learner"] = "weighted-local"
    assert "said to clash" in oigsat.verify(stored).reason


def test_an_explanation_shows_a_clash_and_the_count():
    result = oigsat.synthesize(ORDERS_FAIL, 3, "local", alpha=1, explain=True)
    count = result.rows[0].explanation.counting
    assert f"at least {Fraction(count.mistakes, count.weight)}" in str(result)
    assert count.mistakes > count.weight and len({slot.at for slot in count.example}) == 1
    tests = [
        (0, [(int(x[1:]) - 1, int(y)) for x, y in s.train.items()], int(s.at[1:]) - 1, int(s.label))
        for s in count.example
    ]
    assert () not in outcomes_of(rows_in(ORDERS_FAIL), "local", tests)


@pytest.mark.parametrize("kind", COUNTED)
def test_mutants(kind, tmp_path):
    rng, rows, outcomes = random.Random(kind), tiny(3), Counter()
    oigsat.synthesize(rows, 3, kind, repeats=True, certificate=tmp_path / "c")
    whole = json.loads((tmp_path / "c").read_text())
    whole["statements"][0]["lower"] = counted(rows, 3, kind, 0, True).to_json()
    for _ in range(150):
        (statement,) = (mutant := copy.deepcopy(whole))["statements"]
        question, claim = statement["question"], rng.choice(["holds", "fails"])
        statement |= {"claim": claim, "alpha": str(rng.randrange(3))}
        del statement["lower" if claim == "holds" else "upper"]
        question |= rng.choice([{}, {"learner": rng.choice(COUNTED)}, {"repeats": False}])
        if rng.random() < 0.6:
            damage_evidence(statement, rng)
        outcomes[accepted := oigsat.verify(mutant).valid] += 1
        best = least(rows, question["learner"], 3, (), question["repeats"])
        assert not accepted or claim_is_true(statement, best), mutant
    assert min(outcomes[True], outcomes[False]) > 10


@pytest.mark.parametrize("floor", [1, 2])
@pytest.mark.parametrize(
    ("source", "repeats"), [("random:6,3,20,1", True), ("random:6,3,20,2", False)]
)
def test_a_floor_leaves_out_only_cases_that_it_serves(source, repeats, floor):
    def binding(cases):
        cases = cases.binding(floor)
        return sorted(zip(cases.names(), cases.worst_loads.tolist(), strict=True))

    whole, lazy = (cases_of(source, 3, "local", repeats, each) for each in (0, floor))
    assert binding(whole) == binding(lazy) and len(lazy) < len(whole)


@pytest.mark.parametrize("kind", ["erm", "global", "local"])
def test_decisions_above_a_floor(kind, monkeypatch, tmp_path):
    monkeypatch.setattr(job, "_QUICKLY_BUILT", 0)
    for rows, n, alpha in product([PARITY, *map(tiny, range(5))], (2, 3), (1, 2)):
        result = oigsat.synthesize(rows, n, kind, alpha=alpha, certificate=tmp_path / "c")
        assert result.status == ("holds" if least(rows, kind, n) <= alpha else "fails")
        assert result.lower <= least(rows, kind, n) <= result.upper
        assert oigsat.verify(tmp_path / "c")


def test_the_pad_is_as_defined():
    hypotheses, words = oigsat.load("pad:4"), list(product((0, 1), repeat=4))
    rows = [
        [(1, b) if x != y else (0, a) for x, y in zip(a, b, strict=True)]
        for a, b in product(words, words)
        if sum(x != y for x, y in zip(a, b, strict=True)) == 2
    ]
    assert len(hypotheses) == len(rows) == 2**4 * comb(4, 2)

    def shape(table):
        return sorted(sorted(Counter(map(tuple, table[:, some])).values()) for some in subsets)

    subsets = [list(some) for size in (1, 2, 3) for some in combinations(range(4), size)]
    assert shape(hypotheses.columns.T) == shape(np.array([list(map(str, row)) for row in rows]))
