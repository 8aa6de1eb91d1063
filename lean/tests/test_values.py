"""Random evidence, which no search would write, is worth exactly as much to both checkers."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest
from test_problem import SETTINGS, kinds_in, tiny
from verdicts import verdict

from oigsat import checker
from oigsat.checks.learners import KINDS


@pytest.fixture(autouse=True)
def work():
    with checker.Work():
        yield


def stored_class(world):
    labels = [*world.labels, *filter(None, [world.options["undefined"]])]
    points = [f"x{x}" for x in range(len(world.rows[0]))]
    rows = [[labels.index(y) for y in row] for row in world.rows]
    return {"points": points, "labels": labels, "rows": rows}


def setting_of(world):
    halved = world.loss and {
        p: {y: f"{loss}/2" for y, loss in row.items()} for p, row in world.options["loss"].items()
    }
    chosen = {"undefined": world.options["undefined"], "loss": halved}
    given = {key: value for key, value in chosen.items() if value}
    return {"agnostic": world.agnostic, "list_size": world.size} | given


def some(items, rng):
    items = list(items)
    return rng.sample(items, rng.randint(0, len(items)))


def witnesses(world, kind, n, rng):
    cases = []
    for case in world.cases(n, ordered=KINDS[kind].orients):
        fits = [h for h, row in enumerate(world.rows) if all(row[x] == y for x, y in case)]
        cases.append(
            [[x for x, _ in case], [int(y) for _, y in case] if world.agnostic else fits[0]]
        )
    cases = rng.choice([cases, some(cases, rng)])
    yield {"type": "weights", "cases": cases, "weights": [rng.randint(0, 3) ** 2 for _ in cases]}
    if kind in ("global", "acyclic"):
        yield {"type": "core", "cases": cases}


def keys_of(world, kind, n):
    points, labels = range(len(world.rows[0])), range(len(world.labels))
    if KINDS[kind].key == "sample":
        return list(map(list, combinations_with_replacement(points, n)))
    parts = [[()]]
    if KINDS[kind].key == "training":
        parts = [combinations_with_replacement(points, n - 1), product(labels, repeat=n - 1)]
    if KINDS[kind].sees_x:
        parts.append([(x,) for x in points])
    if KINDS[kind].orients and world.agnostic and world.repeats:
        parts.append([(position,) for position in range(n)])
    return [[number for part in key for number in part] for key in product(*parts)]


def learner(world, kind, n, fractional, rng):
    keys, options = keys_of(world, kind, n), range(len(world.rows))
    if kind == "optimal":
        options = range(len(world.labels))
    elif kind == "acyclic" and world.agnostic:
        options = range(len(world.labels) ** n)
    if KINDS[kind].soft:
        table = [[key, [rng.randrange(5) for _ in options]] for key in keys]
        return {"type": "psi", "denominator": rng.choice([2, 4, 12]), "table": table}
    if fractional:
        table = [[key, [some(options, rng), rng.choice(options)], [1, 2]] for key in keys[1:]]
        return {"type": "lotteries", "denominator": 3, "table": table}
    return {"type": "preferences", "table": [[key, some(options, rng)] for key in keys]}


def claims(stored, question, side, evidence):
    """The claim that the evidence just proves and the next one, with the statuses they deserve."""
    asked = checker.read_question(checker.Class(stored), question)
    try:
        value = Fraction(max(getattr(asked, side)(evidence)[0], 0))
    except checker.Invalid:
        yield {"claim": "holds" if side == "upper" else "at least", "alpha": "0"}, 1
        return
    if side == "lower":
        yield {"claim": "at least", "alpha": str(value)}, 0
        yield {"claim": "fails", "alpha": str(value)}, 1
        return
    yield {"claim": "holds", "alpha": str(value)}, 0
    if value:
        less = value * Fraction(99, 100) if asked.setting.allows(Fraction(1, 2)) else value - 1
        yield {"claim": "holds", "alpha": str(less)}, 1


def compare(stored, question, side, evidence, path):
    frame = {"format": checker.FORMAT, "version": checker.VERSION, "class": stored}
    for claim, status in claims(stored, question, side, evidence):
        statement = {"question": question, side: evidence} | claim
        assert verdict(frame | {"statements": [statement]}, path) == status
        yield status, claim["alpha"] != "0"


@pytest.mark.parametrize("setting", ["plain", *SETTINGS])
def test_random_learners_and_witnesses(setting, tmp_path, monkeypatch):
    monkeypatch.setitem(SETTINGS, "plain", {})
    rng, seen = random.Random(setting), Counter()
    for seed in range(3):
        world, n = tiny(setting, seed, most_rows=6)
        for kind in kinds_in(world):
            fractional = KINDS[kind].randomizes and rng.random() < 0.5
            question = {"kind": "learner", "learner": kind, "n": n, "given": []}
            question |= {"fractional": fractional, "repeats": world.repeats} | setting_of(world)
            table = learner(world, kind, n, fractional, rng)
            offers = [("upper", table), *(("lower", w) for w in witnesses(world, kind, n, rng))]
            if kind == "worst-erm":
                offers = [("upper", {"type": "every choice"}), ("lower", table)]
            for side, evidence in offers:
                seen.update(compare(stored_class(world), question, side, evidence, tmp_path / "c"))
    assert seen[0, True] > 10 and seen[1, True] > 10


def test_random_hollow_labellings(tmp_path):
    rng, seen = random.Random(0), Counter()
    for _ in range(60):
        rows = rng.sample(list(map(list, product(range(2), repeat=4))), rng.randint(4, 12))
        stored = {"points": list("abcd"), "labels": ["0", "1"], "rows": rows}
        points = rng.sample(range(4), rng.randint(3, 4))
        question = {"kind": "learner", "learner": "global", "n": rng.randint(1, 3), "given": []}
        hollow = {"type": "hollow", "points": points, "labels": rng.choices([0, 1], k=len(points))}
        seen.update(compare(stored, question, "lower", hollow, tmp_path / "c"))
    assert seen[0, True] > 5 and seen[1, False] > 5


@pytest.mark.parametrize("agnostic", [False, True])
def test_random_required_and_forbidden_predictions(agnostic, tmp_path):
    rng, seen = random.Random(0), Counter()
    for seed, style in product(range(15), ("integer", "fractional", "acyclic")):
        world, _ = tiny("marks", seed, most_rows=7)
        stored = stored_class(world)
        question = {"kind": "sample", "sample": [0, 1, 2]} | setting_of(world)
        question |= {"agnostic": agnostic} | {k: k == style for k in ("fractional", "acyclic")}
        graph = checker.read_question(checker.Class(stored), question).graph
        vertices = range(len(graph.vertices))
        question[rng.choice(["require", "forbid"])] = [
            [rng.randrange(3), rng.choice(vertices or [0])]
        ]
        if not vertices:
            continue
        evidence = {"type": "order", "vertices": rng.sample(vertices, len(vertices))}
        if style == "fractional":
            shares = [part for _ in graph.edges for part in rng.choice([[0, 2], [1, 1], [2, 0]])]
            evidence = {"type": "shares", "denominator": 2, "shares": shares}
        seen.update(compare(stored, question, "upper", evidence, tmp_path / "c"))
        dense = {"type": "dense set", "vertices": list(vertices)}
        assert next(compare(stored, question, "lower", dense, tmp_path / "c"))[0] == 0
    assert seen[0, True] > 5 and seen[1, False] > 5
