"""The lone checker on certificates about one sample or all samples, against the definitions."""

import ast
import copy
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import ceil
from pathlib import Path
from types import SimpleNamespace

import brute
import pytest
from documents import claim_is_true, damage_evidence, places
from hypothesis import given, settings
from hypothesis import strategies as st

import oigsat
from oigsat import checker
from oigsat.checks.alpha import ALPHA_CLAIMS
from oigsat.checks.graphs import Setting, credits_of, edges_of
from oigsat.checks.hall import FILLER
from oigsat.checks.leaves import cell_graph, layer_losses, least_credits, shatters
from oigsat.checks.packed import numerals
from oigsat.checks.trees import Leaf, distinct_rows, split_off
from oigsat.checks.work import TWINS

PENDANT = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)]
STAR = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)]
QUESTIONS = {
    "integer": (oigsat.solve, PENDANT, {}),
    "fractional": (oigsat.solve, STAR, {"fractional": True}),
    "acyclic": (oigsat.solve, PENDANT, {"acyclic": True}),
    "agnostic": (oigsat.solve, [(0, 0), (1, 1)], {"agnostic": True, "fractional": True}),
    "yes": (oigsat.check, PENDANT, {"alpha": 1}),
    "no": (oigsat.check, STAR, {"alpha": "1/2", "fractional": True}),
    "hall": (oigsat.hall, [(0, 0, 0), (1, 1, 0)], {"n": 3}),
    "hall, distinct": (oigsat.hall, STAR, {"n": 2, "distinct": True, "fractional": True}),
    "hall, agnostic": (oigsat.hall, STAR[:3], {"n": 2, "agnostic": True}),
    "hall, yes": (oigsat.check, STAR, {"n": 2, "alpha": 2, "acyclic": True}),
}

PARTS_FOLDER = Path(checker.__file__).parent / "checks"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    path, found = tmp_path_factory.mktemp("certificates") / "c.json", {}
    for name, (job, rows, options) in QUESTIONS.items():
        job(rows, certificate=path, **options)
        found[name] = json.loads(path.read_text())
    return found


def accepts(document):
    try:
        return bool(checker.check(document))
    except (checker.Invalid, checker.Refused):
        return False


@cache
def optimum(rows, sample, labels, fractional, acyclic):
    graph = brute.graph(rows, sample, labels)
    if acyclic:
        return brute.acyclic_optimum(*graph)
    least = brute.fractional_optimum(*graph)
    return least if fractional else ceil(least)


def is_true(document):
    (statement,), stored = document["statements"], document["class"]
    question, rows = statement["question"], tuple(map(tuple, stored["rows"]))
    samples = [question.get("sample")]
    if question["kind"] == "hall":
        samples = brute.samples(len(stored["points"]), question["n"], question["distinct"])
    labels = len(stored["labels"]) * question["agnostic"] or None
    setting = labels, question["fractional"], question["acyclic"]
    return claim_is_true(statement, max(optimum(rows, tuple(s), *setting) for s in samples))


def mutate(document, rng):
    (statement,) = document["statements"]
    question = statement["question"]
    match rng.randrange(7):
        case 0:
            statement["alpha"] = str(Fraction(rng.randrange(5), rng.choice([1, 1, 2, 3])))
        case 1:
            claim = statement["claim"] = rng.choice(list(ALPHA_CLAIMS))
            for side in {"lower", "upper"} - set(ALPHA_CLAIMS[claim][0].split()):
                statement.pop(side, None)
        case 2:
            # Credits are not stored: they change with the setting and the rows.
            flag = rng.choice([key for key, value in question.items() if isinstance(value, bool)])
            question[flag] = not question[flag]
        case 3:
            rows = document["class"]["rows"]
            rows.append(list(rng.choice(rows)))
            rng.choice(rows)[rng.randrange(len(rows[0]))] = rng.randrange(2)
        case 4 if "n" in question:
            question["n"] = rng.randint(1, 3)
        case 4:
            question["sample"][rng.randrange(2)] = rng.randrange(2)
        case _:
            damage_evidence(statement, rng)


@pytest.mark.parametrize("name", QUESTIONS)
def test_no_mutant_proves_a_false_claim(name, certificates):
    rng, outcomes = random.Random(name), Counter()
    assert accepts(certificates[name]) and is_true(certificates[name])
    for _ in range(600):
        mutant = copy.deepcopy(certificates[name])
        for _ in range(rng.randint(1, 3)):
            mutate(mutant, rng)
        outcomes[accepted := accepts(mutant)] += 1
        assert not accepted or is_true(mutant), mutant
    assert min(outcomes[True], outcomes[False]) > 10


def test_heads_are_accepted_exactly_if_they_are_a_valid_orientation(certificates):
    document = copy.deepcopy(certificates["yes"])
    credit, every_edge = brute.graph(PENDANT)
    edges = {key: edge for key, edge in every_edge.items() if len(edge) > 1}
    for heads in product(PENDANT, repeat=len(edges)):
        document["statements"][0]["upper"]["heads"] = list(map(PENDANT.index, heads))
        inside = all(head in edge for head, edge in zip(heads, edges.values(), strict=True))
        assert accepts(document) == (inside and brute.worst_error(credit, edges, heads) <= 1)


@pytest.mark.parametrize("name", [name for name in QUESTIONS if name != "no"])
def test_nothing_can_be_dropped_from_an_upper_bound(name, certificates):
    """Not a head, a share, a vertex of an order or a sample."""
    document = copy.deepcopy(certificates[name])
    for holder, key in list(places(document["statements"][0]["upper"])):
        if isinstance(holder, list):
            dropped = holder.pop(key)
            assert not accepts(document)
            holder.insert(key, dropped)
    assert accepts(document)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.sampled_from(list(QUESTIONS)), st.integers(0, 10**6), ANYTHING)
def test_a_malformed_certificate_is_no_crash(certificates, name, where, junk):
    document = copy.deepcopy(certificates[name])
    everywhere = list(places(document))
    holder, key = everywhere[where % len(everywhere)]
    holder[key] = junk
    assert not accepts(document) or is_true(document)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\xfe{", b"[" * 100_000, b'{"format": 1, "format": 2}']
)
def test_a_file_that_is_no_certificate_is_invalid(content, command, tmp_path):
    (tmp_path / "c.json").write_bytes(content)
    outcome = command("verify", tmp_path / "c.json")
    assert outcome.status == 1 and outcome.out.startswith("invalid: ")


def test_the_checker_runs_alone(certificates, tmp_path):
    script = shutil.copy(checker.__file__, tmp_path)
    shutil.copytree(PARTS_FOLDER, tmp_path / "checks")

    def run(document):
        (tmp_path / "c.json").write_text(json.dumps(document))
        arguments = [sys.executable, "-I", "-S", "-O", script, tmp_path / "c.json"]
        ran = subprocess.run(arguments, capture_output=True, text=True)
        return ran.returncode, (ran.stdout + ran.stderr).strip().splitlines()[-1]

    status, said = run(certificates["no"])
    assert status == 0 and said.endswith("is more than 1/2")
    false = copy.deepcopy(certificates["no"])
    false["statements"][0]["alpha"] = "2/3"
    assert run(false) == (1, "invalid: the witness shows only that alpha is at least 2/3")
    status, said = run(certificates["no"] | {"version": checker.VERSION + 1})
    assert status == 2 and "upgrade" in said


def test_what_needs_no_proof_checker_is_still_reported():
    stored = Path(__file__).parent / "data" / "stored" / "learner-proof.json"
    arguments = [sys.executable, "-I", "-S", checker.__file__, stored]
    ran = subprocess.run(arguments, capture_output=True, text=True)
    first, heading, _, *claims = ran.stdout.splitlines()
    assert (ran.returncode, first[:11], heading) == (3, "not decided", "verified without it:")
    assert [claim.split(" is ")[-1] for claim in claims] == ["exactly 1", "exactly 1", "at most 2"]


@pytest.mark.parametrize("seed", range(60))
def test_each_quicker_twin_returns_what_its_definition_does(seed):
    rng = random.Random(seed)
    n, k = rng.choice([1, 2, 3, 4, 40]), rng.randint(1, 4)
    rows = {
        (*[0] * (n - 4), *rng.choices(range(k), k=min(n, 4))) for _ in range(rng.randint(1, 30))
    }
    rows = sorted(row[seed % n :] + row[: seed % n] for row in rows)
    some, marked = rng.sample(range(n), rng.randint(0, n)), k > 1 and seed % 3 == 1
    loss = [[rng.randrange(5) * (p != y) for y in range(k)] for p in range(k)]
    setting = Setting(True, False, False, list(range(marked, k)))
    setting.mark, setting.loss = 0 if marked else None, loss if seed % 3 == 2 else None
    grid, short = list(product(setting.labels, repeat=min(n, 4))), {row[:4] for row in rows}

    setting.size = 1 + seed % 4 // 3
    cell = tuple(sorted(rng.sample(range(len(rows)), rng.randint(1, len(rows)))))

    def tree(rows):
        made = SimpleNamespace(rows=rows, copies=range(n), setting=setting)
        made.once = lambda function: function(made)
        return made

    taken = rng.choices(range(n), k=rng.randrange(4))
    leaf = SimpleNamespace(tree=tree(rows), setting=setting, taken=taken, candidates=some)
    leaf.rows_by_cell = partial(Leaf.rows_by_cell, leaf)
    most, size = rng.choices(range(1, 5), k=6), setting.size
    edges = [sorted(rng.sample(range(6), rng.randint(size + 1, 5))) for _ in range(4)]
    layers = [sum(most[c] > layer for c in edge) for edge in edges for layer in range(4)]
    orders = [rng.sample(range(count), count)[:-1] for count in layers if count > size]
    shares = [3 * (place < size) for order in orders for place in order]
    half = (rng.randrange(n), rng.random() < 0.5) if seed % 2 else None
    binary = [tuple(y % 2 for y in row) for row in rows]
    arguments = {
        edges_of: ((rows,), lambda found: list(map(list, found))),
        credits_of: ((grid, short, setting), list),
        distinct_rows: ((tree(rows), some), list),
        numerals: (("".join(rng.choices("09az", k=12)), 1 + seed % 4), list),
        cell_graph: ((leaf,), list),
        layer_losses: ((most, edges, size, 3, shares), list),
        split_off: ((tree(rows), cell), list),
        shatters: ((tree(binary), rng.randint(1, 3), half), bool),
        least_credits: ((Counter(row[:2] for row in rows), k, min(n, 2), seed % 4), int),
    }
    with checker.Work():
        assert {definition.__name__ for definition in arguments} == set(TWINS)
        for definition, (inputs, plain) in arguments.items():
            twin = TWINS[definition.__name__]
            assert plain(twin(*inputs)) == plain(definition(*inputs)), definition


def test_the_checker_has_no_assert_and_imports_the_standard_library_only():
    sources = [path.read_text() for path in PARTS_FOLDER.glob("*.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    assert max(node.level for node in imports) == 1
    modules = {node.module for node in imports if not node.level}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names
    assert not any(isinstance(node, ast.Assert) for node in nodes)


def test_a_hall_certificate_past_the_limit_holds_the_lower_bound_only(command, tmp_path):
    path = tmp_path / "c.json"
    asked = ["hall", "random:12,2,40,1", "-n", "2,6", "--fractional", "--certificate", path]
    whole = command(*asked, "--json")
    assert "lower bound only" not in whole.err
    alpha = whole.json["results"][1]["alpha"]
    assert all("is exactly" in claim for claim in oigsat.verify(path).claims[1:])
    path.unlink()
    assert "lower bound only for n = 6" in command(*asked, "--max-certificate-size", 2000).err
    claims = command("verify", path, "--class", "random:12,2,40,1").out.splitlines()[2:]
    assert [claim.partition(" at n = ")[2] for claim in claims] == [
        f"2 is exactly 1; the upper bound relies on the label-count bound and {FILLER}",
        f"6 is at least {alpha} (a lower bound only)",
    ]


def test_a_certificate_about_another_class_is_invalid(certificates):
    assert oigsat.verify(certificates["integer"], PENDANT[::-1])
    assert "other hypotheses" in oigsat.verify(certificates["integer"], PENDANT[1:]).reason
    assert "other points" in oigsat.verify(certificates["integer"], STAR).reason
