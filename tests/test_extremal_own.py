"""The user's own conditions and the further dimensions in ``extremal``, against enumeration.

With OIGSAT_EXHAUSTIVE=1 there are twenty times as many random questions.
"""

import json
import os
import random
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, product
from operator import or_

import pytest
from brute_dimensions import dimensions
from brute_extremal import labellings, measured, orbits
from outside_tools import run_tool
from test_extremal import COMPARE

import oigsat
from oigsat import has
from oigsat.classes.canonical import canonical
from oigsat.model.constraints import Groups
from oigsat.questions.dimensions.measures import MEASURES
from oigsat.questions.extremal import dimensions as encoders
from oigsat.questions.extremal import quantities
from oigsat.questions.extremal.conditions import Classes, Condition
from oigsat.questions.extremal.implied import contradiction
from oigsat.questions.extremal.question import Existence
from oigsat.questions.extremal.symmetry import keeping
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import NEVER
from oigsat.support.run import Run

TIMES = 20 if os.environ.get("OIGSAT_EXHAUSTIVE") else 1
WARMUTH = {word[i:] + word[:i] for word in ("00011", "01011") for i in range(5)}
TURNS = {
    "rotate-points": lambda row, k: row[-1:] + row[:-1],
    "rotate-labels": lambda row, k: tuple((y + 1) % k for y in row),
}


@cache
def values_of_orbit(n, k, mask):
    rows = [row for v, row in enumerate(labellings(n, k)) if mask >> v & 1]
    return measured(n, k, 1)[mask] | dimensions(rows)


@cache
def every_class(n, k):
    """Each with all its quantities."""
    rows = labellings(n, k)
    return {
        frozenset(row for v, row in enumerate(rows) if mask >> v & 1): values_of_orbit(n, k, least)
        for mask, least in enumerate(orbits(n, k).tolist())
        if mask
    }


def rows_of(hypotheses):
    return frozenset(tuple(map(int, row)) for row in hypotheses)


def random_condition(choose, table):
    """As text, and as a test of a class's values."""
    values = choose.choice(list(table.values()))
    (name, other), sign = choose.sample(sorted(values), 2), choose.choice(list(COMPARE))
    if choose.random() < 0.6:
        return f"{name}{sign}{values[name]}", lambda v: COMPARE[sign](v[name], values[name])
    factor = choose.choice([1, 1, 2, Fraction(1, 2), Fraction(3, 2)])
    plus = choose.choice([0, 0, 1, -1, values[name] - factor * values[other]])
    text = f"{name} {sign} {factor}*{other} {'-' if plus < 0 else '+'} {abs(plus)}"
    return text, lambda v: COMPARE[sign](v[name], factor * v[other] + plus)


def random_constraint(choose, rows, depth=2):
    """As a constraint, and as a test of a set of rows."""
    kind = choose.choice(["row", "not", "and", "or", "implies", "sum"]) if depth else "row"
    if kind == "row":
        row = choose.choice(rows)
        return has(row), lambda h: row in h
    parts = [random_constraint(choose, rows, depth - 1) for _ in range(4)]
    (a, first), (b, second) = parts[:2]
    if kind != "sum":
        return {
            "not": (~a, lambda h: not first(h)),
            "and": (a & b, lambda h: first(h) and second(h)),
            "or": (a | b, lambda h: first(h) or second(h)),
            "implies": (a.implies(b), lambda h: not first(h) or second(h)),
        }[kind]
    weighted = [(choose.choice([1, 1, 2, 4, -1, -2]), *part) for part in parts]
    compare, bound = choose.choice(list(COMPARE.values())), choose.randint(0, 3)
    total = sum(weight * part for weight, part, _ in weighted)
    return compare(total, bound), lambda h: compare(sum(w * t(h) for w, _, t in weighted), bound)


def closed_under(join, rows):
    """It keeps the symmetries of the points, and not those of the labels."""
    triples = [(a, b, tuple(map(join, a, b))) for a, b in combinations(rows, 2)]
    constraints = [(has(a) & has(b)).implies(has(c)) for a, b, c in triples]
    return constraints, lambda h: all(c in h for a, b, c in triples if a in h and b in h)


def random_question(choose, own):
    """The arguments of ``extremal``, and the classes that answer them."""
    n, k = choose.choice([(3, 2), (2, 3)])
    table, rows = every_class(n, k), labellings(n, k)
    asked, where = {"points": n, "labels": k}, []
    if choose.random() < 0.25:
        inside = set(choose.sample(rows, len(rows) - choose.randint(1, 2)))
        asked = {"within": oigsat.load(sorted(inside), as_written=True)}
        table = {h: values for h, values in table.items() if h <= inside}
    elif choose.random() < 0.3:
        asked["invariant"] = group = choose.choice(sorted(TURNS))
        table = {h: v for h, v in table.items() if {TURNS[group](row, k) for row in h} == h}
    conditions = [random_condition(choose, table) for _ in range(choose.randint(1, 2))]
    for text, holds in conditions:
        where.append(text)
        table = {h: values for h, values in table.items() if holds(values)}
    for _ in range(own):
        if choose.random() < 0.3:
            constraint, holds = closed_under(choose.choice([min, max]), rows)
        else:
            constraint, holds = random_constraint(choose, rows)
        where.append(constraint)
        table = {h: values for h, values in table.items() if holds(h)}
    return asked | {"where": where}, table


@pytest.mark.parametrize("own", [0, 1, 2])
def test_random_questions(own):
    choose, statuses = random.Random(own), set()
    for _ in range(45 * TIMES):
        asked, table = random_question(choose, own)
        goal = choose.choice(["size", "size", "alpha", "acyclic", "ds", *MEASURES])
        sense, best = choose.choice([("maximize", max), ("minimize", min)])
        engine = "ilp" if choose.random() < 0.04 else "auto"
        found = oigsat.extremal(**asked, **{sense: goal}, engine=engine)
        statuses.add(found.status)
        assert found.value == best((v[goal] for v in table.values()), default=None), asked
        assert found.status == "none" or rows_of(found.hypotheses) in table
    assert statuses == {"optimal", "none"}


def solutions(asked, **options):
    """Of the formula that an export has."""
    shape = asked.get("points"), asked.get("labels"), 1
    narrowed = asked.get("within"), asked.get("invariant", ())
    question = Existence(Classes.of(*shape, asked["where"], *narrowed, **options))
    encoding, found = question.encoded(NEVER), set()
    with SatSolver(Run()) as solver:
        while (values := solver.decide(encoding.model, 0, NEVER)) is not None:
            member = question.member(values)
            found.add(rows_of(member.hypotheses))
            encoding.model.add_clauses(Groups.of([encoding.other_than(member.labellings)]))
    return found


def test_without_symmetry_breaking_the_solutions_are_just_the_classes():
    choose = random.Random(3)
    for _ in range(25 * TIMES):
        asked, table = random_question(choose, choose.randint(0, 1))
        if not any("nctd" in each for each in asked["where"] if isinstance(each, str)):
            assert solutions(asked, symmetry_breaking=False) == set(table), asked


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("shape", [(3, 2), (2, 3)])
def test_each_bound_on_each_dimension(name, shape):
    table = [values_of_orbit(*shape, mask) for mask in measured(*shape, 1)]
    for value in range(4):
        for sign in "<=", ">=":
            where = f"{name}{sign}{value}"
            found = oigsat.extremal(points=shape[0], labels=shape[1], where=where, enumerate=True)
            assert len(found.classes) == sum(COMPARE[sign](v[name], value) for v in table)


@pytest.mark.parametrize("shape", [(3, 2), (2, 3)])
def test_no_lemma_or_extreme_value_rules_out_a_class(shape):
    universe = Classes.of(*shape, 1, ()).universe
    for mask in measured(*shape, 1):
        values = {name: Fraction(v) for name, v in values_of_orbit(*shape, mask).items()}
        assert not contradiction(universe, values, values)
        for name in MEASURES:
            assert values[name] <= quantities.QUANTITIES[name].extremes(universe).highest


def test_random_questions_are_certified(tmp_path):
    choose, path = random.Random(4), tmp_path / "c.json"
    for _ in range(25 * TIMES):
        asked, table = random_question(choose, 1)
        goal = choose.choice(["size", *MEASURES])
        oigsat.extremal(**asked, maximize=goal, certificate=path)
        claims = oigsat.verify(path).claims
        assert claims[-1].startswith("no class")
        assert not table or f"{goal}={max(v[goal] for v in table.values())}" in claims[-2]


def test_union_closure_is_no_false_none(command, tmp_path):
    rows = labellings(4, 2)
    words = [["".join(map(str, r)) for r in (a, b, map(max, a, b))] for a, b in product(rows, rows)]
    (tmp_path / "c.txt").write_text("".join(f"-{a} -{b} {c}\n" for a, b, c in words))
    asked = "--points", 4, "--labels", 2, "--clauses", tmp_path / "c.txt", "--where", "vc<=1"
    found = command("extremal", *asked, "--where", "size>=5", "--json").json
    assert found["status"] == "found" and closed_under(max, rows)[1](rows_of(found["hypotheses"]))
    for size, status in (5, "found"), (6, "none"):
        formula, proof = tmp_path / f"{size}.cnf", tmp_path / f"{size}.drat"
        command("extremal", *asked, "--where", f"size>={size}", "--export", formula)
        assert "symmetry breaking: yes" in formula.read_text()
        said = run_tool("cadical", formula, proof)
        options = {"proof": proof} if status == "none" else {}
        assert oigsat.decode(formula, said, **options).status == status


def test_an_export_without_symmetry_breaking_says_so(command, tmp_path):
    asked = "--points", 3, "--labels", 2, "--where", "acyclic>=2", "--no-symmetry-breaking"
    command("extremal", *asked, "--export", formula := tmp_path / "f.cnf")
    assert "symmetry breaking: none" in formula.read_text()
    assert oigsat.decode(formula, run_tool("cadical", formula)).status == "found"


def test_only_the_renamings_that_keep_the_constraints_are_used():
    def count(where):
        classes = Classes.of(3, 2, 1, where)
        return len(keeping(classes.universe, classes.own))

    # Three exchanges of points, a rotation, and a flip at each point and at all.
    assert count([]) == count(sum(map(has, labellings(3, 2))) <= 3) == 8
    assert count(closed_under(max, labellings(3, 2))[0]) == 4
    assert (count(has("001")), count([has("001"), ~has("010")]), count(bool)) == (1, 0, 0)


def test_lists_are_up_to_the_renamings_that_keep_the_constraints():
    """Intersection-closed families with the whole set: 61 on three points, in 19 orbits."""
    where = [closed_under(min, labellings(3, 2))[0], has("111")]
    assert len(oigsat.extremal(points=3, labels=2, where=where, enumerate=True).classes) == 19
    where.append(lambda found: True)
    assert len(oigsat.extremal(points=3, labels=2, where=where, enumerate=True).classes) == 61


@pytest.mark.parametrize("options", [{}, {"invariant": "rotate-points"}])
def test_a_function_is_tested_on_each_candidate(options, tmp_path):
    def odd(found):
        return len(found) % 2 == 1 and ("0", "0", "0") not in set(found)

    asked = {"points": 3, "labels": 2, "where": ["vc<=1", odd], "maximize": "size"}
    found = oigsat.extremal(**asked, **options, certificate=tmp_path / "c.json")
    assert found.value == 3 and odd(found.hypotheses)
    assert "the answers of the function odd" in found.refutation
    assert "except perhaps" in oigsat.verify(tmp_path / "c.json").claims[-1]


def test_a_function_keeps_a_class_whose_witness_fails_it():
    wanted = {*product((0, 1), (0, 1), (1,)), (1, 1, 0)}
    where = ["acyclic>=2", lambda found: rows_of(found) == wanted]
    assert rows_of(oigsat.extremal(points=3, labels=2, where=where).hypotheses) == wanted


def test_a_dimension_without_an_encoder_is_tested(monkeypatch, tmp_path):
    monkeypatch.setitem(quantities.QUANTITIES, "teaching", quantities._Measured("teaching"))
    path, asked = tmp_path / "c.json", {"points": 3, "labels": 2, "minimize": "size"}
    assert oigsat.extremal(**asked, where="teaching>=3", certificate=path).value == 4
    certificate = json.loads(path.read_text())
    assert oigsat.verify(certificate)
    certificate["statements"][1]["question"]["where"] = ["teaching>=2", "size<4"]
    assert "a rejected class meets" in oigsat.verify(certificate).reason


def test_cuts_take_the_place_of_a_large_teaching_order(monkeypatch, tmp_path):
    monkeypatch.setattr(encoders, "_MOST_ORDERED", 0)
    asked = {"points": 4, "labels": 2, "where": "rtd<=1", "maximize": "size"}
    assert oigsat.extremal(**asked, certificate=tmp_path / "c.json").value == 5
    assert oigsat.verify(tmp_path / "c.json")


def test_warmuths_class_is_the_smallest():
    where = ["vc<=2", "rtd>=3"]
    found = oigsat.extremal(points=5, labels=2, where=where, minimize="size", enumerate=True)
    (only,) = found.classes
    forms = {canonical(tuple(sorted(rows_of(each)))) for each in (only, WARMUTH)}
    assert found.value == 10 and len(forms) == 1


def test_six_points_are_certified(tmp_path):
    where = ["vc<=2", "rtd>=4"]
    found = oigsat.extremal(points=6, labels=2, where=where, certificate=tmp_path / "c.json")
    assert found.status == "none" and oigsat.verify(tmp_path / "c.json")


def test_the_teachers_of_a_proof_are_needed(tmp_path):
    path = tmp_path / "c.json"
    assert (
        oigsat.extremal(points=3, labels=2, where=["nctd>=2", "size<=4"], certificate=path).status
        == "none"
    )
    certificate = json.loads(path.read_text())
    assert oigsat.verify(certificate)
    del certificate["statements"][0]["proofs"][0]["teachers"]
    assert not oigsat.verify(certificate)


def test_the_checker_holds_a_class_to_the_constraints(tmp_path):
    where = [has("01") | has("10"), has("00") + has("11") + has("01") >= 2, "rtd<=1"]
    oigsat.extremal(points=2, labels=2, where=where, certificate=tmp_path / "c.json")
    certificate = json.loads((tmp_path / "c.json").read_text())
    (statement,) = certificate["statements"]
    for change in (
        {"clauses": [[]]},
        {"clauses": [[5]]},
        {"sums": [{"least": 4, "of": [[1, 1], [1, 2], [1, 3], [1, 4]]}]},
        {"where": ["rtd<1"]},
        {"where": ["rtd>=2*vc"]},
        {"where": ["rtd<=vc-1"]},
    ):
        forged = statement | {"question": statement["question"] | change}
        assert not oigsat.verify(certificate | {"statements": [forged]})
    assert oigsat.verify(certificate)


@pytest.mark.parametrize(
    ("labels", "text"),
    [
        ((0, 1), "\ufeff# a comment\r\n\r\n10 # another\r\n−00\r\n-(0, 1)\t-1,0\r\n-11"),
        ((7, 10), "10,7\n-7,7\n-(7,10)\n-10,10\n"),
        ((-1, 1), "(+1,-1)\n-(-1,-1)\n-(-1,1)\n-(1,1)\n"),
    ],
)
def test_spellings_of_clauses(labels, text, tmp_path):
    (tmp_path / "c.txt").write_bytes(text.encode())
    within = oigsat.load(list(product(labels, repeat=2)), as_written=True)
    found = oigsat.extremal(within=within, clauses=tmp_path / "c.txt", maximize="size")
    assert rows_of(found.hypotheses) == {labels[::-1]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01\n011", "line 2: the row"), ("02", "unknown label"), ("01 0", "each of"), ("\0", "NUL")],
)
def test_bad_clauses(text, cause, tmp_path):
    (tmp_path / "c.txt").write_text(text)
    with pytest.raises(oigsat.InputError, match=cause):
        oigsat.extremal(points=2, labels=2, clauses=tmp_path / "c.txt")


def test_an_ambiguous_minus_is_refused(tmp_path):
    (tmp_path / "c.txt").write_text("-1,1\n")
    with pytest.raises(oigsat.InputError, match="may belong to a label"):
        oigsat.extremal(within=[[-1, 1], [1, 1]], as_written=True, clauses=tmp_path / "c.txt")


@pytest.mark.parametrize(
    "where",
    [
        lambda: has("00") and has("01"),
        lambda: 0 <= has("00") + has("01") <= 1,
        lambda: has("00") + has("01"),
        lambda: has("00") * 0.5 >= 1,
        lambda: has("00") & True,
        lambda: has(3),
        lambda: [True],
        lambda: lambda found: None,
        lambda: reduce(lambda a, _: ~a, range(60), has("00")),
        *(lambda text=text: text for text in ("vc>0*ds", "vc+2<=1", "1<2", "vc>ds/0", "vc>2*vc")),
    ],
)
def test_bad_conditions(where):
    with pytest.raises(oigsat.InputError):
        oigsat.extremal(points=2, labels=2, where=where())


@pytest.mark.parametrize("where", ["nctd>=2", "nctd>vc", bool])
def test_what_is_tested_cannot_be_exported(where, tmp_path):
    with pytest.raises(oigsat.InputError, match="no formula"):
        oigsat.export_extremal(points=5, labels=2, where=where, output=tmp_path / "f.cnf")
    assert not (tmp_path / "f.cnf").exists()


def test_a_long_chain_stays_flat():
    where = reduce(or_, map(has, labellings(8, 2)[1:]))
    assert len(Classes.of(8, 2, 1, where).own.clauses[0]) == 255


@pytest.mark.parametrize(
    ("text", "plain"),
    [("2 <= vc", "vc>=2"), ("rtd - 1 > vc", "rtd>vc+1"), ("alpha >= ds/2", "alpha>=1/2*ds")],
)
def test_conditions_have_one_form(text, plain):
    assert str(Condition.of(text)) == plain and Condition.of(plain) == Condition.of(text)
