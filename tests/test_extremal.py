"""Questions about every class, against brute force and known values.

With OIGSAT_EXHAUSTIVE=1 the comparisons with brute force leave nothing out, which takes minutes.
"""

import operator
import os
import random
import threading
from fractions import Fraction
from itertools import islice, permutations, product
from math import comb

import numpy as np
import pytest
from brute_extremal import labellings, measured, orbits, renamings
from distributed import Client, LocalCluster

import oigsat
from oigsat.checks.extremal import QUANTITIES as CHECKED_QUANTITIES
from oigsat.checks.learners import KINDS as CHECKED_KINDS
from oigsat.problem.kinds import KINDS
from oigsat.questions.extremal import clauses, deciding, encoding
from oigsat.questions.extremal.climb import large_class
from oigsat.questions.extremal.conditions import Classes, Condition
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.deciding import Decider
from oigsat.questions.extremal.quantities import QUANTITIES, Quantity
from oigsat.questions.extremal.question import Example, Existence
from oigsat.questions.extremal.relaxing import relaxations
from oigsat.questions.extremal.symmetry import exchanges, fronts
from oigsat.solvers import ilp
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.run import Run
from oigsat.support.waiting import wait_for

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
# Points, labels and list size.
SMALL = [(1, 2, 1), (1, 5, 2), (2, 2, 1), (2, 2, 2), (3, 2, 1), (2, 3, 1), (2, 3, 2)]
SHAPES = [*SMALL, (4, 2, 1), (2, 4, 1), (2, 4, 2), (2, 4, 3), (1, 16, 1), (1, 16, 7)]
EXHAUSTIVE = bool(os.environ.get("OIGSAT_EXHAUSTIVE"))


def some(items, count):
    return items if EXHAUSTIVE else random.Random(0).sample(items, min(count, len(items)))


def meeting(shape, where):
    conditions = list(map(Condition.of, where))
    return {
        mask: values
        for mask, values in measured(*shape).items()
        if all(COMPARE[c.comparison](values[c.quantity], c.value) for c in conditions)
    }


def values_of(shape):
    table = list(measured(*shape).values())
    return {name: sorted({values[name] for values in table}) for name in table[0]}


def single_conditions(shape):
    return [
        f"{name}{comparison}{value}"
        for name, values in values_of(shape).items()
        for value in (*values, values[-1] - Fraction(1, 99) if values[-1] else 1)
        for comparison in COMPARE
    ]


def tight_pairs(shape):
    """For each bound on one quantity, the most of another that is possible, and more than that."""
    for (name, values), (other, _) in permutations(values_of(shape).items(), 2):
        for value in values:
            most = max(each[other] for each in meeting(shape, [f"{name}<={value}"]).values())
            yield from ([f"{name}<={value}", f"{other}{sign}{most}"] for sign in (">=", ">"))


def orbit_of(hypotheses, n, k):
    rows = labellings(n, k)
    return orbits(n, k)[sum(1 << rows.index(tuple(row)) for row in hypotheses.columns.T.tolist())]


@pytest.fixture(scope="module")
def solver():
    with SatSolver(Run()) as solver:
        yield solver


@pytest.fixture(scope="module")
def decider():
    with Decider(Run(), None, None, None) as decider:
        yield decider


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_existence_agrees_with_brute_force(decider, shape):
    singles, choose = single_conditions(shape), random.Random(1)
    mixed = [choose.sample(singles, choose.randint(2, 4)) for _ in range(150)]
    for where in [
        *some([[c] for c in singles], 10),
        *some([*tight_pairs(shape)], 25),
        *some(mixed, 10),
    ]:
        answer, expected = decider.decide(Classes.of(*shape, where), NEVER), meeting(shape, where)
        assert isinstance(answer, Example) == bool(expected), where
        assert not expected or orbit_of(answer.member.hypotheses, *shape[:2]) in expected


def with_several_demands(shape, count):
    """Seeded questions that have a relaxation."""
    singles, choose = single_conditions(shape), random.Random(2)
    mixed = (choose.sample(singles, choose.randint(2, 4)) for _ in range(100 * count))
    return list(islice((w for w in mixed if relaxations(Classes.of(*shape, w))), count))


@pytest.fixture
def only_relaxed_turns(monkeypatch):
    """A question with several demands is left undecided until its relaxations have ended."""
    turn = Decider._turn

    def relaxed_turn(self, solving, classes, groups, *rest):
        if not relaxations(classes):
            return turn(self, solving, classes, groups, *rest)
        groups.clear()
        return None

    monkeypatch.setattr(Decider, "_turn", relaxed_turn)


@pytest.mark.parametrize("shape", [(3, 2, 1), (2, 3, 1), (2, 3, 2)], ids=str)
def test_a_relaxation_has_every_class_of_its_question(shape):
    for where in with_several_demands(shape, 40):
        for relaxed in relaxations(Classes.of(*shape, where)):
            assert relaxed.demands == 1
            assert meeting(shape, where).keys() <= meeting(shape, map(str, relaxed.where)).keys()


@pytest.mark.usefixtures("only_relaxed_turns")
@pytest.mark.parametrize("shape", [(3, 2, 1), (2, 3, 1)], ids=str)
def test_answers_through_relaxations_agree_with_brute_force(decider, shape):
    kinds = set()
    for where in with_several_demands(shape, 15):
        answer, expected = decider.decide(Classes.of(*shape, where), NEVER), meeting(shape, where)
        assert isinstance(answer, Example) == bool(expected), where
        assert not expected or orbit_of(answer.member.hypotheses, *shape[:2]) in expected
        kinds.add(type(answer))
    assert len(kinds) == 2


@pytest.mark.usefixtures("only_relaxed_turns")
def test_a_relaxed_refutation_is_certified_as_what_it_is(tmp_path):
    path, where = tmp_path / "c.json", ["natarajan<=1", "acyclic>1", "size=5"]
    found = oigsat.extremal(points=2, labels=3, where=where, certificate=path)
    assert found.status == "none" and "size=5" in str(found)
    assert "has natarajan<=1 and acyclic>1 and size<=5;" in str(oigsat.verify(path))


@pytest.mark.usefixtures("only_relaxed_turns")
def test_a_relaxed_class_is_extended(monkeypatch):
    around, extended = Decider._around, []

    def recorded(self, part, *rest):
        extended.append(around(self, part, *rest))
        return extended[-1]

    monkeypatch.setattr(Decider, "_around", recorded)
    found = oigsat.extremal(points=3, labels=3, where=["acyclic>2", "size=26"])
    assert len(found.hypotheses) == 26 and found.hypotheses is extended[0].hypotheses


@pytest.mark.parametrize("shape", SMALL, ids=str)
def test_each_condition_keeps_exactly_its_classes(decider, shape):
    for condition in some(single_conditions(shape), 15):
        found = decider.every(Classes.of(*shape, condition))
        listed = {orbit_of(example.member.hypotheses, *shape[:2]) for example in found}
        assert listed == set(meeting(shape, [condition])), condition


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("shape", SMALL, ids=str)
def test_the_exported_formulas_agree_with_brute_force(solver, shape, linear):
    for where in some([*tight_pairs(shape)], 8):
        question = Existence(Classes.of(*shape, where), Style(linear=linear))
        values = (ilp if linear else solver).decide(question.model(), 0, NEVER)
        assert (values is not None) == bool(meeting(shape, where)), where
        assert values is None or question.member(values).broken() is None


def test_a_long_at_least_means_the_same(decider, monkeypatch):
    monkeypatch.setattr(clauses, "_MOST_SUBSETS", 0)
    for where in some([*tight_pairs((2, 3, 1))], 30):
        answer = decider.decide(Classes.of(2, 3, 1, where), NEVER)
        assert isinstance(answer, Example) == bool(meeting((2, 3, 1), where)), where


@pytest.mark.parametrize("engine", ["auto", "sat", "ilp", "all"])
@pytest.mark.parametrize("sense", ["maximize", "minimize"])
def test_optima_agree_with_brute_force(engine, sense):
    cases = [(s, name) for s in ((3, 2, 1), (2, 3, 1), (2, 3, 2)) for name in values_of(s)]
    choose = random.Random(engine + sense)
    for (n, k, heads), name in cases if EXHAUSTIVE else choose.sample(cases, 2):
        where = [choose.choice(["natarajan<=1", "alpha<1", "acyclic=1"]), "size>3"]
        values = [each[name] for each in meeting((n, k, heads), where).values()]
        best = (max if sense == "maximize" else min)(values, default=None)
        found = oigsat.extremal(
            points=n, labels=k, list_size=heads, where=where, engine=engine, **{sense: name}
        )
        assert found.status == ("optimal" if values else "none")
        assert (found.lower, found.value, found.upper) == (best,) * 3


@pytest.mark.parametrize(("n", "k", "count"), [(3, 2, 21), (2, 3, 25), (4, 2, 401), (2, 4, 191)])
def test_every_class_is_listed_once_up_to_renaming(n, k, count):
    found = oigsat.extremal(points=n, labels=k, enumerate=True)
    assert sorted(orbit_of(each, n, k) for each in found.classes) == [*measured(n, k, 1)]
    assert (len(found.classes), found.enumerated_all) == (count, True)


@pytest.mark.parametrize(("n", "k"), [(5, 2), (3, 3), (2, 5)])
def test_the_greatest_class_of_an_orbit_survives(solver, n, k):
    group, choose = renamings(n, k), np.random.default_rng(0)
    grid = np.arange(k**n).reshape((k,) * n)
    for own, image in (*exchanges(grid), *fronts(grid)):
        assert (group[:, own] == image).all(1).any()
    for density in np.linspace(0.15, 0.9, 8):
        words = (choose.random(k**n) < density).astype(int)[group]
        ranked = np.lexsort(words.T[::-1])
        for word, survives in ((words[ranked[-1]], True), (words[ranked[0]], False)):
            question = Existence(Classes.of(n, k, 1, ()), cube="".join(map(str, word)))
            assert (solver.decide(question.model(), 0, NEVER) is not None) == survives


def ball(n, d):
    return Fraction(
        n * sum(comb(n - 1, i) for i in range(d)), sum(comb(n, i) for i in range(d + 1))
    )


KNOWN = [
    *((2, k, "natarajan<=1", "size", z) for k, z in enumerate((6, 9, 12, 16, 21), 3)),
    (2, 3, "natarajan<=1", "alpha", 1),
    (2, 4, "natarajan<=1", "alpha", Fraction(10, 9)),
    (3, 3, "natarajan<=1", "size", 9),
    (3, 4, "natarajan<=1", "size", 14),
    (6, 2, "vc<=2", "acyclic", 2),
]
THEOREMS = [
    *(
        (n, k, f"ds<={d}", "size", sum(comb(n, i) * (k - 1) ** i for i in range(d + 1)))
        for n, k in product(range(1, 6), range(2, 33))
        if k**n <= 32
        for d in range(n + 1)
    ),
    *((n, 2, f"vc<={d}", "alpha", ball(n, d)) for n in range(1, 6) for d in range(n + 1)),
]


@pytest.mark.parametrize(("n", "k", "where", "name", "value"), KNOWN + some(THEOREMS, 4))
def test_known_values_with_verified_certificates(tmp_path, n, k, where, name, value):
    path = tmp_path / "c.json"
    found = oigsat.extremal(points=n, labels=k, where=where, maximize=name, certificate=path)
    assert (found.status, found.value) == ("optimal", value)
    _, attained, refuted = oigsat.verify(path, found.hypotheses).claims
    assert attained.endswith(f"has {where} and {name}={value}")
    assert refuted.startswith(
        f"no class on {n} points and {k} labels has {where} and {name}>{value};"
    )


def test_the_hexagon_is_the_one_smallest_class_with_a_gap(command, tmp_path):
    line = "extremal --points 2 --labels 3 --where natarajan<=1 --where ds>=2 --minimize size"
    told = command(*line.split(), "--enumerate", "--json", "-o", tmp_path / "h.csv").json
    assert [told[key] for key in ("status", "value", "lower", "upper")] == ["optimal", *"666"]
    assert (len(told["classes"]), told["enumerated_all"]) == (1, True)
    saved = oigsat.load(tmp_path / "h.csv")
    assert [list(saved.row(h)) for h in range(6)] == told["hypotheses"]
    assert oigsat.info(saved).ds.value == 2


def test_a_list_may_be_cut_short(command):
    line = ["extremal", "--points=2", "--labels=2", "--json", "--enumerate"]
    for most, whole in ((4, False), (5, True)):
        told = command(*line, most).json
        assert (len(told["classes"]), told["enumerated_all"]) == (most, whole)


def test_a_quantity_without_its_encodings_cannot_be_made():
    with pytest.raises(TypeError, match="at_least, at_most"):
        type("Graph", (Quantity,), {"name": "graph", "measure": len, "extremes": len})()


def test_the_checker_knows_every_quantity_and_kind():
    assert (set(CHECKED_QUANTITIES), set(CHECKED_KINDS)) == (set(QUANTITIES), set(KINDS))


def test_a_class_that_breaks_a_condition_is_never_shown(monkeypatch):
    monkeypatch.setattr(encoding.Encoding, "no_box", lambda *_: None)
    with pytest.raises(oigsat.EngineError, match="breaks vc<=1"):
        oigsat.extremal(points=2, labels=2, where=["vc<=1", "size=4"])


@pytest.mark.parametrize(("n", "k", "heads", "size"), [(2, 5, 1, 12), (5, 2, 1, 6), (2, 4, 2, 13)])
def test_the_local_search_reaches_small_optima(n, k, heads, size):
    found = large_class(Classes.of(n, k, heads, "natarajan<=1"), NEVER)
    assert (found.measure("size"), found.measure("natarajan")) == (size, 1)


def test_a_time_out_gives_a_class_and_a_bound(command, tmp_path):
    line = "extremal --points 2 --labels 13 --where natarajan<=1 --maximize size --time-limit 1.5"
    outcome = command(*line.split(), "--json", "--certificate", tmp_path / "c.json")
    told = outcome.json
    assert (outcome.status, told["status"]) == (3, "unknown")
    # The projective plane of order 3 is best, with 52 incidences.
    assert len(told["hypotheses"]) == int(told["lower"]) <= 52 <= int(told["upper"])
    assert oigsat.verify(tmp_path / "c.json").claims[1].endswith(f"size={told['lower']}")
    nothing = oigsat.extremal(points=2, labels=3, where="ds=2", minimize="size", time_limit=0)
    assert (nothing.status, nothing.lower, nothing.upper) == ("unknown", 1, None)


@pytest.mark.parametrize(("size", "status"), [(6, "found"), (7, "none")])
def test_cubes_on_threads(monkeypatch, tmp_path, size, status):
    decide = deciding._decide

    def impatient(question, *arguments):
        if question.cube in ("", "11"):
            raise deciding.OutOfTime
        return decide(question, *arguments)

    monkeypatch.setattr(deciding, "_decide", impatient)
    path, where = tmp_path / "c.json", ["natarajan<=1", f"size>={size}"]
    found = oigsat.extremal(points=2, labels=3, where=where, threads=2, certificate=path)
    assert found.status == status and oigsat.verify(path)
    assert path.read_text().count('"cube"') == 7 * (status == "none")


def test_cubes_on_dask(tmp_path):
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        path = tmp_path / "c.json"
        asked = {"points": 2, "labels": 3, "where": ["natarajan<=1", "ds>=2"], "minimize": "size"}
        assert oigsat.extremal(**asked, client=client, certificate=path).value == 6
    assert "size<6" in oigsat.verify(path).claims[2]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("--where __import__('os')", "takes a condition"),
        ("--where size<=1+1", "takes a condition"),
        ("--where size<=1/0", "takes a number"),
        ("--where size<=" + "9" * 200, "100 digits"),
        ("--where girth<=1", "unknown quantity"),
        ("--maximize girth", "unknown quantity"),
        ("--labels 3 --where vc<=1", "two labels"),
        ("--list-size 2 --minimize vc", "no lists"),
        ("--maximize size --minimize size", "clash"),
        ("--where ds<alpha*ds", "takes a condition"),
        ("--where ds<ds", "with itself"),
        ("--where ds<girth", "unknown quantity"),
        ("--within hexagon", "clashes"),
        ("--names model", "table of --within"),
        ("--invariant rotate", "there is no 'rotate'"),
        ("--points 0", "1 or more"),
        ("--labels 1", "2 or more"),
        ("--list-size 0", "1 or more"),
        ("--enumerate 0", "1 or more"),
        ("--enumerate few", "not a valid integer"),
        ("--threads 0", "from 1"),
        ("--engine flow", "cannot answer"),
        ("--points 1000000000000", "too large"),
        ("--labels 64 --where natarajan<=1 --list-size 9 --export f.cnf", "too large"),
        ("--labels 64 --where ds<=1 --list-size 9 --export f.cnf", "too large"),
        ("--points 12 --where alpha>5", "too large"),
        ("--export f.cnf --maximize size", "clashes with --maximize"),
        ("--export f.lp --cardinality totalizer", "is for CNF"),
        ("--export -", "takes a file"),
    ],
)
def test_refusals(command, line, complaint):
    assert complaint in command("extremal", "--points=2", "--labels=2", *line.split()).error


@pytest.mark.parametrize("step", ["deciding.Decider.every", "listing.canonical"])
def test_a_list_that_is_cut_off_has_the_class_that_was_found(monkeypatch, step):
    def cut_off(*_):
        raise OutOfTime

    monkeypatch.setattr(f"oigsat.questions.extremal.{step}", cut_off)
    stopped = oigsat.extremal(points=3, labels=2, where="vc>=2", enumerate=True)
    assert (stopped.status, stopped.classes) == ("unknown", (stopped.hypotheses,))
    assert "1 class up to renaming; there may be more" in str(stopped)


def test_a_later_formula_past_the_limit_ends_the_search_with_bounds(command):
    line = [
        "extremal",
        "--points",
        "8",
        "--labels",
        "2",
        "--where",
        "vc<=2",
        "--max-formula-size",
        "40000",
        "--json",
    ]
    ended = command(*line, "--maximize=size")
    assert (ended.status, ended.json["status"], ended.json["upper"]) == (3, "unknown", "256")
    assert len(ended.json["hypotheses"]) == int(ended.json["lower"]) > 1
    assert "--max-formula-size" in ended.err
    assert command(*line, "--where=size>30").status == 2


def test_a_formula_is_not_built_past_the_deadline():
    with pytest.raises(OutOfTime):
        encoding.Encoding(Classes.of(3, 2, 1, "vc<=1"), Style(), Deadline.after(0)).build()


def test_a_class_is_not_measured_past_the_deadline():
    member = Classes.of(None, None, 1, "vc<=9", "random:12,2,300,1").member(range(300))
    with pytest.raises(OutOfTime):
        member.broken(Deadline.after(0))
    assert member.broken() is None


def test_a_step_that_never_looks_at_the_clock_is_not_waited_for():
    release = threading.Event()
    with pytest.raises(OutOfTime):
        wait_for(release.wait, Deadline.after(0.01))
    release.set()
    assert wait_for(release.wait, Deadline.after(1000)) is True
    with pytest.raises(ZeroDivisionError):
        wait_for(lambda: 1 / 0, Deadline.after(1000))


def test_a_universe_too_large_to_count_gets_the_sauer_shelah_lemma(monkeypatch):
    found = oigsat.extremal(points=14, labels=2, where="vc<=3", maximize="size")
    assert (found.status, found.value) == ("optimal", len(oigsat.load("ball:14,3")))
    assert (found.refuted, found.lemmas) == ("size>470", ("the Sauer–Shelah lemma",))
    monkeypatch.setattr("oigsat.questions.extremal.sauer._MOST_FOR_A_SOLVER", 0)
    for universe in ({"points": 4, "labels": 2}, {"within": "slice:5,2"}):
        for where in ("vc<0", "vc<=0", "vc<=1", "vc<=2", "vc<=2 alpha<1", "vc<=1 size>5"):
            question = {**universe, "where": where.split(), "maximize": "size"}
            quick, solved = (oigsat.extremal(**question, engine=each) for each in ("auto", "sat"))
            assert (quick.status, quick.value) == (solved.status, solved.value)
