"""``--require``, ``--forbid``, the clash and ``--enumerate``, against all orientations."""

import random
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product

import brute
import pytest

import oigsat

FIGURE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def text(position, vertex):
    return ",".join(f"?={y}" if i == position else str(y) for i, y in enumerate(vertex))


def is_acyclic(edges, heads):
    sorter = TopologicalSorter()
    for edge, head in zip(edges.values(), heads, strict=True):
        sorter.add(head, *(vertex for vertex in edge if vertex != head))
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


def all_orientations(rows, acyclic=False):
    """Each orientation as the set of its predictions, with the α that it needs."""
    credit, edges = brute.graph(rows)
    return {
        frozenset(text(i, head) for (i, _), head in zip(edges, heads, strict=True)): (
            brute.worst_error(credit, edges, heads)
        )
        for heads in product(*edges.values())
        if not acyclic or is_acyclic(edges, heads)
    }


def least_alpha(orientations, rules):
    obeying = (
        alpha
        for made, alpha in orientations.items()
        if all((rule in made) == wanted for wanted, rule in rules)
    )
    return min(obeying, default=float("inf"))


def random_case(seed):
    rows, rng = brute.random_rows(seed, rows=9), random.Random(seed)
    _, edges = brute.graph(rows)
    choices = [text(i, v) for (i, _), edge in edges.items() for v in edge if len(edge) > 1]
    choices.append(text(0, rows[0]))
    rules = [(rng.random() < 0.5, rng.choice(choices)) for _ in range(rng.randint(1, 5))]
    options = {
        "require": [rule for wanted, rule in rules if wanted],
        "forbid": [rule for wanted, rule in rules if not wanted],
        "engine": ("ilp", "sat", "ilp", "auto", "ilp", "all")[seed % 6],
        "acyclic": seed % 5 == 0,
    }
    return rows, rules, options


def assert_minimal_clash(clash, rules, orientations, alpha):
    named = [(True, rule) for rule in clash.require] + [(False, rule) for rule in clash.forbid]
    assert clash.minimal and set(named) <= set(rules)
    assert least_alpha(orientations, named) > alpha
    for fewer in combinations(named, len(named) - 1):
        assert least_alpha(orientations, fewer) <= alpha


@pytest.mark.parametrize("seed", range(24))
def test_the_optimum_and_the_clash_match_brute_force(seed, tmp_path):
    rows, rules, options = random_case(seed)
    orientations = all_orientations(rows, options["acyclic"])
    expected, free = least_alpha(orientations, rules), least_alpha(orientations, [])
    solution = oigsat.solve(rows, certificate=tmp_path / "c", **options)
    assert oigsat.verify(tmp_path / "c")
    if expected == float("inf"):
        assert (solution.status, solution.upper, solution.exit_status) == ("infeasible", None, 1)
        assert_minimal_clash(solution.clash, rules, orientations, len(rows[0]))
    else:
        assert (solution.alpha, solution.clash) == (expected, None)
    if free < expected < float("inf"):
        clash = oigsat.check(rows, free, **options).clash
        assert_minimal_clash(clash, rules, orientations, free)


def test_the_command_names_the_clash_as_options(command):
    needless = ("--require", "0,0,?=0", "--forbid", "?=0,1,1")
    clashing = ("--require", "?=1,0,0", "--require", "0,?=1,0", "--forbid", "0,0,?=0")
    outcome = command("check", "cube:3", "--alpha", 2, *needless[2:], *clashing)
    assert outcome.status == 1
    assert outcome.out.splitlines()[-3:] == [
        "  --require ?=1,0,0",
        "  --require 0,?=1,0",
        "  --forbid 0,0,?=0",
    ]
    told = command("solve", "cube:3", *needless, *clashing, "--json").json
    assert told["clash"] == {"require": ["0,0,?=0"], "forbid": ["0,0,?=0"], "minimal": True}


def test_side_constraints_are_not_blamed_for_a_no_that_stands_without_them():
    decision = oigsat.check("cube:7", 3, require="?=1,0,0,0,0,0,0")
    assert (decision.status, decision.clash) == ("fails", None)


def test_a_time_out_claims_no_upper_bound():
    solution = oigsat.solve(FIGURE, require="?=1,0,0", forbid="?=1,0,0", time_limit=0)
    assert (solution.status, solution.upper, solution.exit_status) == ("unknown", None, 3)


@pytest.mark.parametrize("engine", ["auto", "ilp"])
@pytest.mark.parametrize("seed", range(6))
def test_enumeration_lists_exactly_the_valid_orientations(seed, engine):
    rows, acyclic = brute.random_rows(seed, rows=6), seed % 2 == 0
    orientations = all_orientations(rows, acyclic)
    least = min(orientations.values())
    solution = oigsat.solve(rows, acyclic=acyclic, enumerate=1000, engine=engine)
    forced = frozenset.intersection(*all_orientations(rows))
    listed = [forced.union(each) for each in solution.to_json()["orientations"]]
    assert solution.enumerated_all and len(set(listed)) == len(listed)
    assert set(listed) == {made for made, alpha in orientations.items() if alpha == least}


def test_enumeration_stops_at_k_and_obeys_side_constraints(command):
    outcome = command("check", "cube:3", "--alpha", 2, "--enumerate", 5, "--require", "?=1,0,0")
    lines = outcome.out.splitlines()
    assert outcome.status == 0 and lines[-6] == "valid orientations: 5 (there may be more)"
    assert len(set(lines[-5:])) == 5 and all("?=1,0,0" in line.split() for line in lines[-5:])
    assert oigsat.check("cube:3", 1, enumerate=5).orientations() == []


def test_an_enumeration_that_runs_out_of_time_says_so():
    decision = oigsat.check("cube:4", 4, enumerate=10**9, time_limit=1)
    assert (decision.status, decision.exit_status) == ("holds", 3)
    assert decision.orientations() and "time ran out" in str(decision)


def test_a_listed_orientation_can_be_required():
    rows = [["a,b", "?"], ["?=", "?"], ["?=", '"']]
    listed = oigsat.solve(rows, enumerate=9)
    for mapping, texts in zip(listed.orientations(), listed.to_json()["orientations"], strict=True):
        for rules in (mapping, texts, list(mapping.items())):
            assert oigsat.solve(rows, require=rules, enumerate=9).orientations() == [mapping]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--require", "0,0,0"], "one position must be hidden"),
        (["--require", "?=0,?=0,0"], "one position must be hidden"),
        (["--forbid", "?=0,0"], "it has 2 labels and the sample has 3"),
        (["--forbid", "?=7,0,0"], "unknown label '7'"),
        (["--require", "?=1,1,1"], "no hypothesis"),
        (["--require", "?=1,0,0", "--engine", "flow"], "flow engine"),
        (["--require", "?=1,0,0", "--fractional"], "--fractional"),
        (["--require", "?=1,0,0", "-n", "2"], "-n"),
        (["--enumerate", "0"], "1 or more"),
        (["--enumerate", "2", "--fractional"], "--fractional"),
        (["--enumerate", "2", "--engine", "flow"], "flow engine"),
    ],
)
def test_bad_options_are_refused(arguments, complaint, command):
    assert complaint in command("check", "ball:3,1", "--alpha", 1, *arguments).error
