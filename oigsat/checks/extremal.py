"""Every class on some points and labels."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from copy import copy
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from typing import Any

from .drat import by_proof
from .graphs import Class, Graph, Labels, Setting
from .leaves import acyclic_alpha
from .measures import TITLES, Measure
from .own import own_terms, term_holds
from .rules import CLAIMS
from .sample import LEARNERS, WITNESSES
from .shapes import (
    Json,
    boolean,
    fields,
    indices,
    listed,
    names,
    number,
    positive,
    ranks,
    require,
    subset,
    type_of,
)
from .work import spend

MORE_KEYS = "linear within invariant clauses sums symmetry_breaking"
# A quantity, its signs, and then a number, or another quantity with a factor and a constant.
CONDITION = r"([a-z]+)([<>]=?|=)(?:([0-9/]+)|(?:([0-9/]+)\*)?([a-z]+)(?:([-+])([0-9/]+))?)"


def renaming(stored: Any, n: int, k: int) -> Callable[[Labels], Labels]:
    """A row's label y at point x becomes ``labels[x][y]`` at point ``points[x]``."""
    if stored == "rotate-points":
        return lambda row: row[-1:] + row[:-1]
    if stored == "rotate-labels":
        return lambda row: tuple([(y + 1) % k for y in row])
    fields(stored, "a generator", "points labels")
    source = ranks(stored["points"], "points", n)
    labels = [list(ranks(own, "labels", k)) for own in listed(stored["labels"], "labels")]
    whole = len(source) == len(labels) == n and all(len(own) == k for own in labels)
    require(whole, "a generator does not permute the points and labels")
    return lambda row: tuple([labels[source[x]][row[source[x]]] for x in range(n)])


class EveryClass:
    """Conditions that a class meets, or that none does: on as many points, or within the class."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        fields(question, "the question", "kind points labels list_size where", MORE_KEYS)
        require(question["kind"] == "extremal", "that claim is for another kind of question")
        boolean(question.get("linear", False), "linear")
        n, k = (positive(question[key], key) for key in ("points", "labels"))
        same = (n, k) == (len(hypotheses.points), len(hypotheses.labels))
        require(same, "the class has other numbers of points and labels than the question")
        self.hypotheses, self.points, self.count = hypotheses, list(range(n)), k ** min(n, 64)
        self.whole, self.setting = hypotheses, Setting.of(hypotheses, question)
        self.where = [self.condition(str(text)) for text in listed(question["where"], "where")]
        self.scope = f"on {n} points and {k} labels{self.setting.words}"
        self.own, self.numbers, self.trusted = own_terms(question), list[int](), ""
        constraints = [f"the question's constraints on rows ({len(self.own)})"] if self.own else []
        self.conditions = " and ".join(question["where"] + constraints) or "size>=1"
        self.breaks_symmetry = boolean(question.get("symmetry_breaking", True), "symmetry_breaking")
        self.is_within = "within" in question
        if self.is_within:
            require(isinstance(name := question["within"], str), "within is not text")
            self.count = len(hypotheses.rows)
            called = f", there called {json.dumps(name)}" if name else ""
            self.scope = f"within the class of the certificate{called}{self.setting.words}"
        is_distinct = len(set(hypotheses.rows)) == len(hypotheses.rows)
        require(is_distinct or not self.own, "the class has a row twice")
        # This is only to see that each is well formed.
        for term in self.own:
            term_holds(term, set(), self.count)
        self.group = [renaming(g, n, k) for g in listed(question.get("invariant", []), "invariant")]
        if self.group:
            self.scope += (
                f", invariant under {' and '.join(map(json.dumps, question['invariant']))}"
            )

    def condition(self, text: str) -> tuple[str, str, Fraction, str | None, Fraction]:
        """A quantity and its signs; then the factor, the quantity if any, and the constant."""
        match = re.fullmatch(CONDITION, text)
        name, signs, alone, factor, other, sign, constant = match.groups() if match else [""] * 7
        require({name, other or name} <= QUANTITIES.keys(), "a condition is of no known form")
        two_labels = (len(self.hypotheses.labels), self.setting.size) == (2, 1)
        require("vc" not in (name, other) or two_labels, "vc is not defined here")
        has_lists = self.setting.size > 1
        require(not (has_lists and {name, other} & TITLES.keys()), "that is not defined for lists")
        times = number(factor or "1", "a condition's factor")
        require(times, "a condition's factor is 0")
        plus = number(alone or constant or "0", "a condition's number")
        return name, signs, times, other, -plus if sign == "-" else plus

    def graph(self, points: Iterable[int]) -> Graph:
        return self.hypotheses.graph(list(points), self.setting)

    def dimension(self, is_shattered: Callable[[Graph, int], bool]) -> int:
        """A subset of a shattered set is shattered."""
        for d in range(1, len(self.points) + 1):
            if not any(is_shattered(self.graph(some), d) for some in combinations(self.points, d)):
                return d - 1
        return len(self.points)


def has_box(rows: set[Labels], width: int) -> bool:
    """Whether the rows hold a product of sets of that many labels."""
    spend(len(rows), briefly=True)
    tails = [{row[1:] for row in rows if row[0] == y} for y in {row[0] for row in rows if row}]
    shared = (set.intersection(*some) for some in combinations(tails, width))
    return () in rows or any(has_box(each, width) for each in shared)


def natarajan(every: EveryClass, _: Json) -> int:
    return every.dimension(lambda graph, d: has_box(set(graph.vertices), graph.size + 1))


def fractional_alpha(every: EveryClass, statement: Json) -> Fraction:
    question = {"fractional": True, "list_size": every.setting.size}
    graph = every.hypotheses.graph(every.points, Setting.of(every.hypotheses, question))
    upper: Fraction = LEARNERS.apply(graph, statement["upper"])
    lower = 0 if statement["lower"] is None else WITNESSES.apply(graph, statement["lower"])
    require(lower == upper, "the evidence does not settle alpha")
    return upper


def by_evidence(name: str, every: EveryClass, statement: Json) -> int:
    evidence = fields(statement["measures"][name], "a measure", "lower upper")
    measure = Measure(every.whole, name, every.numbers if every.is_within else None)
    least, most = measure.between(evidence["lower"], evidence["upper"])
    require(least == most, f"the evidence does not settle {name}")
    if measure.trusted:
        every.trusted = f"; the lower bound on {name} is a DRAT proof, which trusts the encoder"
    return least


QUANTITIES: dict[str, Callable[[EveryClass, Json], Fraction | int]] = {
    "size": lambda every, _: len(set(every.hypotheses.rows)),
    "vc": natarajan,
    "natarajan": natarajan,
    # A pseudo-cube is a set in which every margin is d.
    "ds": lambda every, _: every.dimension(lambda graph, d: acyclic_alpha(graph) == d),
    "alpha": fractional_alpha,
    "acyclic": lambda every, _: acyclic_alpha(every.graph(every.points)),
    **{name: partial(by_evidence, name) for name in TITLES},
}


@CLAIMS.add("found")
def a_class(hypotheses: Class, statement: Json) -> str:
    every = EveryClass(hypotheses, statement.get("question"))
    used = dict.fromkeys(name for each in every.where for name in (each[0], each[3]) if name)
    keys = "question claim rows" if every.is_within else "question claim"
    if with_evidence := " ".join(name for name in used if name in TITLES):
        fields(statement.get("measures"), "measures", with_evidence)
        keys += " measures"
    fields(statement, "a statement", f"{keys} lower upper" if "alpha" in used else keys)
    subject = "the class"
    if every.is_within:
        every.hypotheses = copy(hypotheses)
        every.numbers = sorted(subset(statement["rows"], "rows", len(hypotheses.rows)))
        every.hypotheses.rows = [hypotheses.rows[h] for h in every.numbers]
        subject = f"a class of {len(set(every.hypotheses.rows))} hypotheses"
    elif every.own:
        k = len(hypotheses.labels)
        every.numbers = [reduce(lambda v, y: v * k + y, row) for row in hypotheses.rows]
    rows, inside = set(every.hypotheses.rows), set(every.numbers)
    is_met = all(term_holds(term, inside, every.count) for term in every.own)
    require(is_met, "the class breaks a constraint on its rows")
    require(all(rows.issuperset(map(g, rows)) for g in every.group), "the class is not invariant")
    measured = {name: QUANTITIES[name](every, statement) for name in used}
    for name, signs, factor, other, constant in every.where:
        value = factor * measured[other] + constant if other else constant
        sign = "=" if measured[name] == value else ">" if measured[name] > value else "<"
        require(sign in signs, f"the class has {name}={measured[name]}")
    return f"{subject}, {every.scope}, has {every.conditions}{every.trusted}"


@CLAIMS.add("none")
def no_class(hypotheses: Class, statement: Json) -> str:
    """A proof is for a cube: the classes that have just these of the first orbits."""
    fields(statement, "a statement", "question claim proofs")
    every, proofs = EveryClass(hypotheses, statement["question"]), statement["proofs"]
    require(all(type_of(p) == "proof" for p in listed(proofs, "proofs")), "a proof is missing")
    cubes = sorted(names([proof.get("cube", "") for proof in proofs], "the cubes"))
    bits = all(re.fullmatch("[01]*", cube) and len(cube) <= every.count for cube in cubes)
    apart = bits and not any(map(str.startswith, cubes[1:], cubes))
    require(apart and sum(Fraction(1, 2 ** len(c)) for c in cubes) == 1, "a cube is missing")
    # Each encoder keeps one class of an orbit, but two need not keep the same.
    require(len({str(proof.get("encoder")) for proof in proofs}) == 1, "the encoders differ")
    for proof in proofs:
        for cut in listed(proof.get("cuts", []), "cuts"):
            indices(cut, "a cut", every.count)
        for cut in listed(proof.get("shadow_cuts", []), "shadow_cuts"):
            require(len(listed(cut, "a cut")) == 2, "a cut is not [points, rows]")
            subset(cut[0], "points", len(every.points))
            indices(cut[1], "a cut", every.count)
        for sets in listed(proof.get("teachers", []), "teachers"):
            require(len(listed(sets, "a teacher")) == every.count, "each row needs a set")
            for points in sets:
                ranks(points, "points", len(every.points))
        for rows in listed(proof.get("rejected", []), "rejected"):
            subset(rows, "rows", every.count)
        require(proof.get("alpha") == "0", "the proof is of another formula")
        keys = "cube", "cuts", "shadow_cuts", "teachers", "rejected"
        part = {key: proof[key] for key in keys if key in proof}
        by_proof(statement["question"] | part, every.setting, proof)
    trusted, exceptions = "this is a DRAT proof, which trusts the encoder", ""
    if every.breaks_symmetry:
        trusted += " and its symmetry breaking"
    elif rejected := sum(len(proof.get("rejected", [])) for proof in proofs):
        exceptions = f", except perhaps those that the proof lists as rejected ({rejected})"
    scope = f"{every.scope}," if every.is_within or every.group else every.scope
    return f"no class {scope} has {every.conditions}{exceptions}; {trusted}"
