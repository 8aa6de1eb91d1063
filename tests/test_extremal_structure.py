"""Universes, groups, comparisons and cuts, against the enumeration of every class."""

import json
import random
import re
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from brute_extremal import labellings, measured, orbits
from outside_tools import run_tool
from test_extremal import COMPARE, decider, single_conditions, solver  # noqa: F401

import oigsat
from oigsat.classes.core import from_codes
from oigsat.exchange.reading import read_exported
from oigsat.questions.extremal import constraints, deciding
from oigsat.questions.extremal.conditions import Classes, Condition
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.first_encoder import FirstExistence
from oigsat.questions.extremal.implied import contradiction, refuting_lemmas
from oigsat.questions.extremal.own import Own
from oigsat.questions.extremal.question import Example, Existence
from oigsat.questions.extremal.symmetry import comparisons, orbit_permutations
from oigsat.solvers import ilp
from oigsat.support.deadline import NEVER

SHAPES = [(3, 2, 1), (4, 2, 1), (2, 3, 1), (2, 4, 1), (2, 4, 2)]
WHOLE = ("size", "natarajan", "ds", "acyclic")


def image(row, generator, k):
    if generator == "rotate-points":
        return row[-1:] + row[:-1]
    if generator == "rotate-labels":
        return tuple((y + 1) % k for y in row)
    moved = {to: own[y] for to, own, y in zip(*generator.values(), row, strict=True)}
    return tuple(moved[x] for x in sorted(moved))


class Structure:
    """A random universe and group, with the mask of each of their classes."""

    def __init__(self, shape, seed):
        (n, k, _), rng = shape, random.Random(f"{shape}{seed}")
        points = rng.sample([f"x{x + 1}" for x in range(n)], n)
        own = {"points": points, "labels": [rng.sample(range(k), k) for _ in range(n)]}
        groups = [], ["rotate-points"], [], ["rotate-labels"], [own], [own, "rotate-points"]
        self.shape, self.group, self.rows = shape, groups[seed % 6], labellings(n, k)
        parts = sorted({self.closure(row) for row in self.rows}, key=sorted)
        self.within = None
        if seed % 6 == 2:
            parts = [part for part in parts if sum(min(part)) % 3 != 0]
        elif not self.group or seed >= 6:
            parts = rng.sample(parts, max(len(parts) * 3 // 4, 1))
        if len(rows := sorted(set().union(*parts))) < k**n:
            self.within = from_codes(np.array(rows), list(map(str, range(k))))
        self.masks = [0]
        for part in parts:
            self.masks += [mask | self.mask(part) for mask in self.masks]

    def closure(self, row):
        found = {row}
        while new := {image(r, g, self.shape[1]) for r in found for g in self.group} - found:
            found |= new
        return frozenset(found)

    def mask(self, rows):
        return sum(1 << self.rows.index(tuple(row)) for row in rows)

    def classes(self, where):
        sizes = self.shape[:2] if self.within is None else (None, None)
        return Classes.of(*sizes, self.shape[2], where, self.within, self.group)

    def meeting(self, where):
        """The classes that meet the conditions, up to renaming."""
        kinds, conditions = (
            set(orbits(*self.shape[:2])[self.masks[1:]]),
            [*map(Condition.of, where)],
        )
        table = {kind: measured(*self.shape)[kind] for kind in kinds}
        return {
            kind
            for kind, has in table.items()
            if all(
                COMPARE[c.comparison](has[c.quantity], has.get(c.value, c.value))
                for c in conditions
            )
        }

    def kind(self, member):
        mask = self.mask(member.hypotheses.columns.T.tolist())
        assert mask in self.masks
        return orbits(*self.shape[:2])[mask]

    def questions(self, count):
        """Random ones, and those at the edge of what is possible here."""
        rng, singles = random.Random(count), single_conditions(self.shape)
        pairs = [f"{a}{sign}{b}" for a, b in permutations(WHOLE, 2) for sign in COMPARE]
        for _ in range(count):
            where = rng.sample(singles, rng.randint(0, 1)) + rng.sample(pairs, rng.randint(0, 1))
            yield where
            name, (end, sign) = rng.choice([*WHOLE, "alpha"]), rng.choice([(max, ">"), (min, "<")])
            if values := [measured(*self.shape)[kind][name] for kind in self.meeting(where)]:
                yield from ([*where, f"{name}{s}{end(values)}"] for s in (sign, sign + "="))


@pytest.fixture(params=["eager", "lazy"])
def laziness(request, monkeypatch):
    if request.param == "lazy":
        monkeypatch.setattr(constraints, "_MOST_CORNERS", 0)
        monkeypatch.setattr(constraints, "_MOST_ORDERED", 0)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_existence_agrees_with_enumeration(decider, laziness, shape):  # noqa: F811
    for seed in range(12):
        structure = Structure(shape, seed)
        for where in structure.questions(3 + seed % 2):
            answer, expected = (
                decider.decide(structure.classes(where), NEVER),
                structure.meeting(where),
            )
            assert isinstance(answer, Example) == bool(expected), (seed, where)
            assert not expected or structure.kind(answer.member) in expected


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_largest_class_agrees_with_enumeration(laziness, tmp_path, shape):
    for seed in range(12):
        structure, (n, k, heads) = Structure(shape, seed), shape
        where = random.Random(seed).choice([*structure.questions(5)])
        asked = (
            {"points": n, "labels": k} if structure.within is None else {"within": structure.within}
        )
        asked |= {"invariant": structure.group, "list_size": heads, "where": where}
        found = oigsat.extremal(**asked, maximize="size", certificate=tmp_path / "c.json")
        sizes = [measured(*shape)[kind]["size"] for kind in structure.meeting(where)]
        assert found.value == max(sizes, default=None) and oigsat.verify(tmp_path / "c.json")


@pytest.mark.parametrize("shape", [(3, 2, 1), (2, 3, 1), (2, 4, 1)], ids=str)
def test_symmetry_breaking_loses_no_class(decider, shape):  # noqa: F811
    for seed in (1, 3, 4, 5, 7, 9, 10) if shape[1] == 4 else range(12):
        structure = Structure(shape, seed)
        for where in [], ["acyclic>=ds", "alpha>=1/2"]:
            found = decider.every(structure.classes(where))
            assert {structure.kind(each.member) for each in found} == structure.meeting(where)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_symmetries_keep_the_universe_the_orbits_and_every_quantity(shape):
    used, rng = 0, np.random.default_rng(0)
    for seed in range(12):
        classes = (structure := Structure(shape, seed)).classes([])
        orbit, moves = classes.universe.orbit, orbit_permutations(classes.universe)
        for move, word in product(moves, rng.random((3, moves.shape[1])) < 0.6):
            if word.any():
                one, other = (classes.member(np.flatnonzero(w[orbit])) for w in (word, word[move]))
                used += 1
                assert structure.kind(one) == structure.kind(other)
    assert used > 30


def test_a_universe_keeps_its_own_symmetries_only():
    rows = oigsat.load("slice:5,2")
    assert len(comparisons(Classes.of(None, None, 1, (), rows).universe, Own())[1]) >= 10
    lopsided = [[0, 0, 0], [0, 0, 1], [0, 1, 2], [1, 1, 2], [0, 2, 2], [0, 2, 0]]
    assert not comparisons(Classes.of(None, None, 1, (), lopsided).universe, Own())[1]


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("shape", [(3, 2, 1), (2, 3, 1)], ids=str)
def test_the_exported_formulas_agree_with_enumeration(solver, shape, linear):  # noqa: F811
    for seed in range(0, 12, 1 + 4 * linear):
        structure = Structure(shape, seed)
        for where in structure.questions(3):
            question = Existence(structure.classes(where), Style(linear=linear))
            values = (ilp if linear else solver).decide(question.model(), 0, NEVER)
            assert (values is not None) == bool(structure.meeting(where)), (seed, where)
            assert values is None or question.member(values).broken() is None


@pytest.mark.parametrize("shape", [*SHAPES, (2, 3, 2), (1, 5, 2)], ids=str)
def test_no_class_contradicts_the_implied_bounds(shape):
    classes = Classes.of(*shape, ())
    for has in measured(*shape).values():
        exact = {name: Fraction(has[name]) for name in (*WHOLE, "alpha")}
        assert not contradiction(classes.universe, exact, exact)


def test_the_labels_that_a_pseudo_cube_without_a_square_needs(solver):  # noqa: F811
    for n, k in (2, 2), (2, 3), (3, 5), (3, 6), (3, 7), (4, 4):
        classes = Classes.of(n, k, 1, ["natarajan<=1", f"ds>={n}"])
        without_rules = solver.decide(FirstExistence(classes).model(), 0, NEVER)
        assert bool(refuting_lemmas(classes)) == (without_rules is None)


@pytest.mark.parametrize(
    "line",
    [
        "--points 3 --labels 4 --where ds<=2 --where acyclic>2",
        "--points 3 --labels 4 --where acyclic<=2 --where ds>2",
        "--points 3 --labels 5 --where ds<=2 --where alpha>2",
        "--points 4 --labels 3 --where acyclic<=2 --where alpha>=2",
        "--points 3 --labels 4 --where acyclic<natarajan --where natarajan>2",
        "--points 4 --labels 9 --where natarajan<=1 --where ds>=4",
    ],
)
def test_an_order_and_a_core_need_no_search(command, line):
    assert command("extremal", *line.split(), "--time-limit=20", "--json").json["status"] == "none"


@pytest.mark.parametrize(
    ("line", "size", "scope"),
    [
        ("--within slice:6,3 --where vc<=2", 13, "slice:6,3"),
        (
            "--points 2 --labels 13 --invariant rotate-labels --where natarajan<=1",
            52,
            "rotate-labels",
        ),
        (
            "--points 3 --labels 7 --invariant rotate-labels --where natarajan<=1",
            42,
            "rotate-labels",
        ),
    ],
)
def test_known_values_name_their_universe_and_group(command, tmp_path, line, size, scope):
    line = ["extremal", *line.split(), "--maximize=size"]
    told = command(*line, "--json", "--certificate", tmp_path / "c.json").json
    assert (told["status"], told["value"]) == ("optimal", str(size))
    assert [told["within"], *told["invariant"]].count(scope) == 1
    assert scope in command(*line).out.splitlines()[0]
    found, none = oigsat.verify(tmp_path / "c.json").claims[1:]
    assert scope in found and found.endswith(f"size={size}")
    assert scope in none and f"size>{size};" in none


def test_cuts_on_shadows_are_stored_and_measured_again(tmp_path):
    asked = {"points": 3, "labels": 3, "invariant": "rotate-points", "where": "ds<=1"}
    assert oigsat.extremal(**asked, maximize="size", certificate=tmp_path / "c.json").value == 7
    document = json.loads((tmp_path / "c.json").read_text())
    assert oigsat.verify(document)
    document["statements"][1]["proofs"][0]["shadow_cuts"][0][1].pop()
    assert "a cut" in oigsat.verify(document).reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (r'"rows":\[(\d+),', '"rows":[', "not invariant"),
        (r'"rows":\[(\d+),', '"rows":[99,', "rows must hold"),
        (r',"invariant":\["rotate-points"\]', "", "DRAT proof fails"),
        ('"rotate-points"', '{"points":[0,0,1,2,3,4],"labels":[]}', "repeat"),
        ('"encoder":2', '"encoder":1', "does not fit"),
    ],
)
def test_an_altered_certificate_is_invalid(tmp_path, old, new, reason):
    asked = {"within": "slice:6,3", "invariant": "rotate-points", "where": "vc<=2"}
    oigsat.extremal(**asked, maximize="size", certificate=(path := tmp_path / "c.json"))
    assert oigsat.verify(path, "slice:6,3")
    path.write_text(re.sub(old, new, path.read_text()))
    assert reason in oigsat.verify(path).reason


def test_a_table_of_ones_own_keeps_its_names(command, tmp_path):
    (table := tmp_path / "pets.csv").write_text("id,a,b\nu,cat,x\nv,cat,y\nw,dog,x\nz,dog,y\n")
    line = ["extremal", "--within", table, "--names=id", "--where=acyclic<=1", "--maximize=size"]
    assert command(*line, "-o", tmp_path / "best.csv", "--json").json["value"] == "3"
    best = oigsat.load(tmp_path / "best.csv")
    assert (best.points, best.labels) == (("a", "b"), ("cat", "dog", "x", "y"))
    assert "not there" in command(*line, "--invariant=rotate-points").error


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('{"labels": [1, 2, 0]}', 6),
        ('\ufeff[{"labels": ["1", "2", "0"]},\r\n {"points": ["x2", "x1"]}]', 6),
        ('{"labels": [[1, 2, 0], [0, 1, 2]]}', 3),
        ('{"labels": [1, 1, 0]}', "each of 0, 1, 2 once"),
        ('{"labels": [[1, 2, 0]]}', "a list for each point"),
        ('{"points": [1, 0]}', "each of x1, x2 once"),
        ("[]", "an object with"),
        ("(0 1 2)", "not JSON"),
    ],
)
def test_a_file_of_generators(command, tmp_path, text, outcome):
    (path := tmp_path / "group.json").write_text(text, "utf-8")
    line = "extremal --points 2 --labels 3 --where natarajan<=1 --maximize size --json --invariant"
    done = command(*line.split(), path)
    assert outcome in done.error if isinstance(outcome, str) else done.json["value"] == str(outcome)


@pytest.mark.parametrize("form", ["cnf", "lp"])
def test_export_and_decode(command, tmp_path, form):
    line = "extremal --within slice:6,3 --invariant rotate-points --where vc<size --where size>8"
    command(*line.split(), "--export", formula := tmp_path / f"f.{form}")
    question = read_exported(formula).question
    assert question.to_json()["within"] == "slice:6,3" and question.encoder == 2
    if form == "cnf":
        found = oigsat.decode(formula, run_tool("cadical", formula), certificate=tmp_path / "c")
        assert (found.status, found.invariant) == ("found", ("rotate-points",))
        assert oigsat.verify(tmp_path / "c", "slice:6,3")


def test_cubes_fix_orbits(monkeypatch, tmp_path):
    decide = deciding._decide

    def impatient(question, *arguments):
        if question.cube in ("", "11"):
            raise deciding.OutOfTime
        return decide(question, *arguments)

    monkeypatch.setattr(deciding, "_decide", impatient)
    asked = {"points": 2, "labels": 7, "invariant": "rotate-labels", "where": "natarajan<=1"}
    path = tmp_path / "c.json"
    assert oigsat.extremal(**asked, maximize="size", threads=2, certificate=path).value == 21
    assert oigsat.verify(path) and path.read_text().count('"cube"') == 7


def test_auto_finds_the_plane_under_a_group_and_refutes_under_none(monkeypatch):
    found = oigsat.extremal(points=2, labels=13, where=["natarajan<=1", "size>=52"])
    assert found.found_under and found.invariant == () and "found among" in str(found)
    monkeypatch.setattr(deciding, "_FIRST_TURN", 1)
    for labels, size in (4, 9), (5, 12), (6, 16):
        asked = {"points": 2, "labels": labels, "where": ["natarajan<=1", f"size>={size}"]}
        assert oigsat.extremal(**asked, maximize="size").value == size


def test_the_nearest_fraction():
    classes = Classes.of(2, 3, 1, ())
    possible = {Fraction(p, q) for q in range(1, 10) for p in range(-q, 4 * q)}
    for value, sign in product((Fraction(p, 24) for p in range(60)), ("<", "<=", ">", ">=")):
        side = [each for each in possible if COMPARE[sign](each, value)]
        assert classes.nearest("alpha", sign, value) == (max if "<" in sign else min)(side)


def test_a_group_is_tied_to_the_order_of_the_columns(tmp_path):
    rows = [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]]
    asked = {"within": rows, "invariant": "rotate-points", "certificate": tmp_path / "c.json"}
    assert oigsat.extremal(**asked, where="size<4").status == "none"
    exchanged = from_codes(np.array(rows)[:, [0, 2, 1, 3]], "01", ["x1", "x3", "x2", "x4"])
    assert oigsat.verify(tmp_path / "c.json", rows)
    assert "other columns" in oigsat.verify(tmp_path / "c.json", exchanged).reason


def test_a_whole_universe_is_the_best_only_within_itself():
    assert "within that one" in oigsat.extremal(within="slice:3,1", maximize="size").refutation
