"""The lone checker of oigsat certificates:  python -I -S checker.py CERTIFICATE

It uses the standard library and exact arithmetic only, shares no code with the program that
writes certificates, and rebuilds every graph from the class that the certificate holds.

Part 1 has all the mathematics of the kind ``sample``. Parts 2 to 7 each add one setting or kind.
Part 8 has quicker twins of some definitions, which ``--plain`` leaves unused. Part 9 has the
versions of the format, and the evidence that only earlier releases wrote. Part 10 has no
mathematics: the shapes of JSON, the limit on the work, and the command.

Exit status: 0 valid (a valid refutation too), 1 invalid, 2 unreadable or too large, 3 not decided
because the evidence includes a DRAT proof, which needs ``oigsat verify``.
"""

from __future__ import annotations

import argparse
import inspect
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import accumulate, chain, combinations, islice, permutations, product
from itertools import combinations_with_replacement as multisets
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

FORMAT, MAX_CELLS = "oigsat certificate", 30_000_000
FLAGS, EXTENSIONS = "agnostic fractional acyclic", "list_size undefined loss"
Labels = tuple[int, ...]
Json = dict[str, Any]
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

# ==== 1. One sample ====


class Invalid(Exception):
    """The certificate does not prove its claim."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


class Rules:
    """A table of evidence by its type. A rule has a precondition, and is given the other keys."""

    def __init__(self, what: str) -> None:
        self.what, self.rules = what, dict[str, list[Any]]()

    def add(self, types: str, when: Callable[[Any], object]) -> Callable[[Function], Function]:
        def enter(rule: Function) -> Function:
            for name in types.split(", "):
                self.rules.setdefault(name, []).append((when, rule))
            return rule

        return enter

    def apply(self, subject: Any, evidence: Any) -> Any:
        rules = [rule for when, rule in self.rules.get(type_of(evidence), ()) if when(subject)]
        require(len(rules) == 1, f"that type of {self.what} proves nothing here")
        return rules[0](subject, **arguments(rules[0], evidence, self.what))


class Class:
    """The hypotheses, a row each. Points and labels go by their numbers."""

    def __init__(self, stored: Any) -> None:
        stored = fields(stored, "the class", "points labels rows")
        self.points, self.labels = (names(stored[key], key) for key in ("points", "labels"))
        rows = listed(stored["rows"], "rows")
        self.rows = [tuple(indices(row, "a row", len(self.labels))) for row in rows]
        require(rows, "the class has no rows")
        require(set(map(len, rows)) == {len(self.points)}, "a row has the wrong length")
        self.trees: list[Tree] = []
        self.known: dict[object, Any] = {}

    def sample(self, stored: Any) -> list[int]:
        require(stored, "a sample is empty")
        return indices(stored, "a sample", len(self.points))

    def graph(self, sample: list[int], setting: Setting, briefly: bool = False) -> Graph:
        everything = len(setting.labels) ** min(len(sample), 64) if setting.agnostic else 0
        spend(len(sample) * max(len(self.rows), everything), briefly)
        return Graph({tuple([row[x] for x in sample]) for row in self.rows}, setting)


@dataclass
class Setting:
    """Which graph and which optimum are meant. Only part 2 changes the fields with a default."""

    agnostic: bool
    fractional: bool
    acyclic: bool
    labels: list[int]
    size: int = 1
    mark: int | None = None
    loss: list[list[int]] | None = None
    step: Fraction = Fraction(1)
    words: str = ""

    @staticmethod
    def of(hypotheses: Class, question: Json) -> Setting:
        agnostic, fractional, acyclic = (boolean(question.get(k, False), k) for k in FLAGS.split())
        require(not (fractional and acyclic), "the question is fractional and acyclic")
        setting = Setting(agnostic, fractional, acyclic, list(range(len(hypotheses.labels))))
        return extended(setting, hypotheses, question)

    def allows(self, alpha: Fraction) -> bool:
        return bool(self.fractional or self.loss or alpha.denominator == 1)

    def rounded(self, steps: Fraction) -> Fraction:
        return (steps if self.fractional else math.ceil(steps)) * self.step

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}{self.words}"


class Graph:
    """The one-inclusion graph. A learner gives each edge ``size`` heads; the others lose it."""

    def __init__(self, rows: set[Labels], setting: Setting) -> None:
        self.setting, self.size = setting, setting.size
        if setting.agnostic:
            self.vertices = list(product(setting.labels, repeat=len(min(rows))))
            self.credit = quickly(credits_of)(self.vertices, rows, setting)
        else:
            self.vertices = sorted(row for row in rows if setting.mark not in row)
            self.credit = [0] * len(self.vertices)
        self.edges, self.positions = list[list[int]](), list[int]()
        for position, edges in enumerate(quickly(edges_of)(self.vertices)):
            # An edge with no more vertices than heads costs nothing, and is left out.
            self.edges += [edge for edge in edges if len(edge) > self.size]
            self.positions += [position] * (len(self.edges) - len(self.positions))


def edges_of(vertices: list[Labels]) -> Iterator[Iterable[list[int]]]:
    """At each position, the vertices grouped by their labels at all other positions."""
    for i in range(len(vertices[0]) if vertices else 0):
        alike: dict[Labels, list[int]] = {}
        for v, labels in enumerate(vertices):
            alike.setdefault(labels[:i] + labels[i + 1 :], []).append(v)
        yield alike.values()


def credits_of(vertices: list[Labels], rows: set[Labels], setting: Setting) -> list[int]:
    """What the best hypothesis pays if the vertex is the truth."""
    cost = (lambda p, y: loss[p][y]) if (loss := setting.loss) else int.__ne__
    return [min(sum(map(cost, row, truth)) for row in rows) for truth in vertices]


# A witness shows that alpha is at least its value. A learner shows that its value suffices.
WITNESSES, LEARNERS, ORIENTATIONS = Rules("witness"), Rules("learner"), Rules("orientation")


@WITNESSES.add("dense set", when=lambda graph: not graph.setting.loss)
def dense_set(graph: Graph, vertices: Any) -> Fraction:
    """Of an edge's members in the set, all but ``size`` lose it. Some vertex loses the mean."""
    inside = subset(vertices, "vertices", len(graph.vertices))
    lost = sum(max(len(inside.intersection(edge)) - graph.size, 0) for edge in graph.edges)
    return graph.setting.rounded(Fraction(lost - sum(graph.credit[v] for v in inside), len(inside)))


@WITNESSES.add("core", when=lambda graph: graph.setting.acyclic)
def core(graph: Graph, vertices: Any) -> Fraction:
    """The set's last vertex in an order loses every edge that has over ``size`` of the set."""
    return Fraction(min(margins(graph, subset(vertices, "vertices", len(graph.vertices))).values()))


def margins(graph: Graph, inside: set[int]) -> dict[int, int]:
    crowded = (some for some in map(inside.intersection, graph.edges) if len(some) > graph.size)
    lost = Counter(chain.from_iterable(crowded))
    return {v: lost[v] - graph.credit[v] for v in inside}


@LEARNERS.add("heads, order, shares, packed", when=lambda graph: not graph.setting.loss)
def worst_error(graph: Graph, /, **evidence: Any) -> Fraction:
    """The most, over vertices, of the expected number of edges lost, less the credit."""
    unit, shares = ORIENTATIONS.apply(graph, evidence)
    require(len(shares) == sum(map(len, graph.edges)), "the number of shares is wrong")
    error, remaining, whole = [-unit * c for c in graph.credit], iter(shares), graph.size * unit
    for edge in graph.edges:
        total = 0
        for v, share in zip(edge, remaining, strict=False):
            error[v] += unit - share
            total += share
        require(total == whole, "an edge has the wrong number of heads among its vertices")
    return Fraction(max(error, default=0), unit)


# An orientation yields a denominator, and a numerator for each member of each edge in turn.
@ORIENTATIONS.add("shares", when=lambda graph: graph.setting.fractional)
def by_shares(graph: Graph, denominator: Any, shares: Any) -> tuple[int, list[int]]:
    return positive(denominator, "the denominator"), indices(shares, "shares", denominator + 1)


@ORIENTATIONS.add("heads", when=lambda graph: not graph.setting.acyclic)
def by_heads(graph: Graph, heads: Any) -> tuple[int, list[int]]:
    heads, size = indices(heads, "heads", len(graph.vertices)), graph.size
    require(len(heads) == size * len(graph.edges), "the number of heads is not that of the edges")
    lists = (heads[i : i + size] for i in range(0, len(heads), size))
    return 1, [int(v in own) for edge, own in zip(graph.edges, lists, strict=True) for v in edge]


@ORIENTATIONS.add("order", when=lambda graph: True)
def by_order(graph: Graph, vertices: Any) -> tuple[int, list[int]]:
    rank = ranks(vertices, "vertices", len(graph.vertices))
    require(len(rank) == len(graph.vertices), "the order leaves out a vertex")
    firsts = (sorted(edge, key=rank.__getitem__)[: graph.size] for edge in graph.edges)
    return by_heads(graph, list(chain.from_iterable(firsts)))


class OneSample:
    """The least alpha on one sample."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        fields(question, "the question", f"kind {FLAGS} sample", f"{EXTENSIONS} require forbid")
        self.stored, self.setting = question, Setting.of(hypotheses, question)
        self.graph = hypotheses.graph(hypotheses.sample(question["sample"]), self.setting)
        points = json.dumps([hypotheses.points[x] for x in question["sample"]])
        self.constraints = SideConstraints(hypotheses, question, self.graph)
        self.subject = f"the least alpha ({self.setting}) on the sample {points}"
        self.subject += self.constraints.words

    def lower(self, evidence: Any) -> tuple[Fraction, str]:
        """The bound, and what the verdict must add about it."""
        if type_of(evidence) == "proof":
            return by_proof(self.stored, self.setting, evidence)
        return WITNESSES.apply(self.graph, evidence), ""

    def upper(self, evidence: Any) -> tuple[Fraction, str]:
        value = LEARNERS.apply(self.graph, evidence)
        self.constraints.require_kept(evidence)
        return value, ""


# For each claim about alpha: the evidence that it takes, and how it reads.
CLAIMS = {
    "optimal": ("lower upper", "is exactly {}"),
    "holds": ("upper", "is at most {}"),
    "fails": ("lower", "is more than {}"),
    "at least": ("lower", "is at least {} (a lower bound only)"),
}


def about_alpha(hypotheses: Class, statement: Json) -> str:
    sides, wording = CLAIMS[statement["claim"]]
    fields(statement, "a statement", f"question claim alpha {sides}")
    question, alpha = read_question(hypotheses, statement["question"]), number(statement["alpha"])
    require(question.setting.allows(alpha), "alpha must be a whole number here")
    above = below = ""
    if "upper" in statement:
        upper, above = question.upper(statement["upper"])
        require(upper <= alpha, f"the learner needs alpha = {shown(upper)}, more than {alpha}")
    if "lower" in statement:
        lower, below = (0, "") if statement["lower"] is None else question.lower(statement["lower"])
        # By definition alpha is never negative.
        enough = lower > alpha if statement["claim"] == "fails" else max(lower, 0) >= alpha
        require(enough, f"the witness shows only that alpha is at least {shown(max(lower, 0))}")
    return f"{question.subject} {wording.format(alpha)}{above}{below}"


# ==== 2. Lists, partial classes and losses ====


def extended(setting: Setting, hypotheses: Class, question: Json) -> Setting:
    """A list has ``size`` labels. The ``mark`` of undefined cells is no label."""
    labels = hypotheses.labels
    setting.size = positive(question.get("list_size", 1), "list_size")
    if setting.size > 1:
        setting.words = f", lists of {setting.size}"
    if "undefined" in question:
        (mark,) = names([question["undefined"]], "undefined")
        setting.mark = labels.index(mark) if mark in labels else None
        setting.labels = [y for y in setting.labels if y != setting.mark]
        require(setting.labels, "the class has no label but the undefined mark")
        setting.words += f", {json.dumps(mark)} undefined"
    if "loss" in question:
        require(not (setting.words or setting.acyclic), "a loss goes with no list, mark or order")
        spend(len(labels) ** 2)
        table = loss_table(labels, question["loss"])
        # Losses and their credits are whole numbers of steps, and so is a deterministic alpha.
        over, under = zip(*(each.as_integer_ratio() for each in chain(*table)), strict=True)
        setting.step = Fraction(math.gcd(*over) or 1, math.lcm(*under))
        setting.loss = [[each // setting.step for each in row] for row in table]
        setting.words = f", loss {json.dumps(question['loss'])}"
    if setting.loss or setting.mark is not None:
        setting.words += f", labels {json.dumps([labels[y] for y in setting.labels])}"
    return setting


def loss_table(labels: list[str], stored: Any) -> list[list[Fraction]]:
    """The loss of each prediction, for each truth."""
    if stored in ("absolute", "squared"):
        written = r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99}|/[1-9][0-9]{0,99})?"
        require(all(re.fullmatch(written, label) for label in labels), "a label is no number")
        values, power = list(map(Fraction, labels)), 2 if stored == "squared" else 1
        return [[abs(p - y) ** power for y in values] for p in values]
    rows = isinstance(stored, dict) and all(isinstance(row, dict) for row in stored.values())
    require(rows, "the loss is not absolute, squared or a table")
    table = {(p, y): number(loss, "a loss") for p, row in stored.items() for y, loss in row.items()}
    require(all(pair in table for pair in product(labels, labels)), "the loss lacks a label")
    require(not any(table[p, y] for p, y in table if p == y), "a right prediction has a loss")
    return [[table[p, y] for y in labels] for p in labels]


def costs_by_edge(graph: Graph) -> Iterator[list[list[tuple[int, int]]]]:
    """For each edge and each label that it may predict: its vertices, with what they then pay."""
    loss = graph.setting.loss or []
    for i, edge in zip(graph.positions, graph.edges, strict=True):
        spend(len(edge) * len(loss), briefly=True)
        truths = [(v, graph.vertices[v][i]) for v in edge]
        yield [[(v, row[y]) for v, y in truths] for row in loss]


@WITNESSES.add("prior", when=lambda graph: graph.setting.loss)
def best_reply(graph: Graph, weights: Any) -> Fraction:
    """Some vertex pays at least the mean, and each edge at least its cheapest prediction."""
    prior = weighting(weights, len(graph.vertices))
    paid = sum(
        min(sum([prior[v] * cost for v, cost in costs]) for costs in edge)
        for edge in costs_by_edge(graph)
    )
    credit = sum(map(int.__mul__, prior, graph.credit))
    return graph.setting.rounded(Fraction(paid - credit, sum(prior)))


@LEARNERS.add("distributions", when=lambda graph: graph.setting.loss and graph.setting.fractional)
def worst_loss(graph: Graph, denominator: Any, shares: Any) -> Fraction:
    """The most that a vertex expects to pay, less its credit. Edges draw among all labels."""
    (unit, shares), k = by_shares(graph, denominator, shares), len(graph.setting.labels)
    require(len(shares) == k * len(graph.edges), "the number of predictions is wrong")
    error = [-unit * credit for credit in graph.credit]
    for e, edge in enumerate(costs_by_edge(graph)):
        own = shares[e * k : (e + 1) * k]
        require(sum(own) == unit, "an edge's predictions are not a distribution")
        for share, costs in zip(own, edge, strict=True):
            for v, cost in costs if share else ():
                error[v] += share * cost
    return Fraction(max(error), unit) * graph.setting.step


@LEARNERS.add("predictions", when=lambda graph: graph.setting.loss)
def by_predictions(graph: Graph, labels: Any) -> Fraction:
    said = indices(labels, "labels", len(graph.setting.labels))
    require(len(said) == len(graph.edges), "an edge has no prediction")
    return worst_loss(graph, 1, [int(p == y) for p in said for y in graph.setting.labels])


# ==== 3. Required and forbidden predictions ====


class SideConstraints:
    """Each says that a vertex gets all, or none, of its edge at a position."""

    def __init__(self, hypotheses: Class, question: Json, graph: Graph) -> None:
        self.graph, self.words, self.wanted = graph, "", list[tuple[int, int, bool]]()
        for key, verb in (("require", "must"), ("forbid", "must not")):
            for pair in listed(question.get(key, []), key):
                require(len(listed(pair, key)) == 2, f"{key} must hold [position, vertex] pairs")
                one_head = graph.size == 1 and not graph.setting.loss
                require(one_head, f"{key} goes with no list or loss")
                position = index(pair[0], "a position", len(question["sample"]))
                vertex = index(pair[1], "a vertex", len(graph.vertices))
                self.wanted.append((position, vertex, key == "require"))
                labels = json.dumps([hypotheses.labels[y] for y in graph.vertices[vertex]])
                self.words += f", where position {position + 1} {verb} point at {labels}"

    def require_kept(self, orientation: Any) -> None:
        if self.wanted:
            unit, shares = ORIENTATIONS.apply(self.graph, orientation)
            edges = zip(self.graph.positions, self.graph.edges, strict=True)
            share = dict(zip(((i, v) for i, edge in edges for v in edge), shares, strict=True))
            for position, vertex, is_required in self.wanted:
                kept = share.get((position, vertex), unit) == (unit if is_required else 0)
                require(kept, "the orientation breaks a required or forbidden prediction")


# ==== 4. Every sample of a size. docs/hall-bounds.md has the proofs at length. ====

FILLER = "the reduction of repeated points to one filler"
MISFIT = "the packed shares do not fit the graph"


class EverySample:
    """The Hall complexity: the most, over all samples of size n or up to n, of the least alpha."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        fields(question, "the question", f"kind {FLAGS} n distinct", f"{EXTENSIONS} up_to")
        self.hypotheses, self.setting = hypotheses, Setting.of(hypotheses, question)
        self.shared = {k: v for k, v in question.items() if k not in ("n", "distinct", "up_to")}
        self.n = positive(question["n"], "n")
        self.distinct = boolean(question["distinct"], "distinct")
        require(not self.distinct or self.n <= len(hypotheses.points), "n exceeds the points")
        self.up_to = boolean(question.get("up_to", False), "up_to")
        require(not (self.up_to and self.setting.agnostic), "up_to is for the realizable setting")
        spend(self.n)
        over = "distinct points" if self.distinct else "samples with repeats"
        self.subject = f"the Hall complexity ({self.setting}, over {over}) at n = {self.n}"
        if self.up_to:
            sizes = f"n <= {self.n}" if self.n < len(hypotheses.points) else "all n"
            self.subject = f"the largest Hall complexity ({self.setting}, over {over}) for {sizes}"

    def lower(self, evidence: Any) -> tuple[Fraction, str]:
        require(type_of(evidence) == "worst sample", "that type of witness proves nothing here")
        fields(evidence, "the worst sample", "type sample evidence")
        sample = self.hypotheses.sample(evidence["sample"])
        fits = len(sample) == self.n or (self.up_to and len(sample) < self.n)
        require(fits, "the worst sample does not have n points")
        repeats = len(set(sample)) < len(sample)
        require(not (self.distinct and repeats), "the worst sample repeats a point")
        worst = OneSample(self.hypotheses, self.shared | {"kind": "sample", "sample": sample})
        witness = evidence["evidence"]
        return (Fraction(0), "") if witness is None else worst.lower(witness)

    def upper(self, evidence: Any) -> tuple[Fraction, str]:
        value, theorems = COVERS.apply(self, evidence)
        if not self.distinct and not self.setting.agnostic:
            theorems.append(FILLER)
        return value, f"; the upper bound relies on {' and '.join(theorems)}" if theorems else ""


# Evidence that bounds all samples. It yields that bound, and the theorems that it relies on.
COVERS = Rules("evidence")


@COVERS.add("tree", when=lambda question: True)
def by_tree(question: EverySample, index: Any) -> tuple[Fraction, list[str]]:
    """Realizable, no sample has more points that occur just once than the tree has points."""
    tree, n = chosen(index, "index", question.hypotheses.trees), question.n
    kind = "up to" if question.up_to else "distinct" if question.distinct else "repeats"
    if tree.kind == "up to":
        covers = min(n, len(tree.copies)) <= tree.n
    else:
        beyond = tree.has_fillers and min(n, tree.n) > len(tree.copies)
        covers = kind == tree.kind and (n == tree.n or beyond)
    require(covers and tree.setting == question.setting, "the tree is about other samples")
    return tree.alpha, list(tree.theorems)


@ORIENTATIONS.add("packed", when=lambda graph: not graph.setting.acyclic)
def by_digits(graph: Graph, denominator: Any, digits: Any) -> tuple[int, list[int]]:
    """An edge's last member gets what the others leave."""
    unit, given = in_base_36(graph.setting, denominator, digits)
    require(len(given) == sum(len(edge) - 1 for edge in graph.edges), MISFIT)
    remaining, shares = iter(given), list[int]()
    for edge in graph.edges:
        some = list(islice(remaining, len(edge) - 1))
        shares += *some, graph.size * unit - sum(some)
    require(min(shares, default=0) >= 0, "the shares of an edge sum to too much")
    require(max(shares, default=0) <= unit, "a share is more than the whole")
    return unit, shares


def in_base_36(setting: Setting, denominator: Any, digits: Any) -> tuple[int, list[int]]:
    """Shares, each written as wide as the denominator."""
    unit = positive(denominator, "the denominator")
    require(setting.fractional or unit == 1, "a deterministic learner cannot divide an edge")
    width = next((width for width in range(1, 9) if 36**width > unit), 0)
    written = width and isinstance(digits, str) and re.fullmatch("[0-9a-z]*", digits)
    require(written and len(digits) % width == 0, MISFIT)
    shares = quickly(numerals)(digits, width)
    require(max(shares, default=0) <= unit, "a share is more than the whole")
    return unit, shares


def numerals(digits: str, width: int) -> list[int]:
    return [int(digits[i : i + width], 36) for i in range(0, len(digits), width)]


class Tree:
    """A case split which shows that no sample needs more than ``alpha``.

    A branch on a point has two sides: the samples with a further copy of it, then those with none.
    Realizable with repeats, it splits on the points that a sample has just once, since the
    sample's graph is a subgraph of theirs.
    """

    def __init__(self, hypotheses: Class, stored: Any) -> None:
        fields(stored, "a tree", f"kind {FLAGS} n twins alpha symmetries nodes", EXTENSIONS)
        self.hypotheses, self.rows, self.kind = hypotheses, hypotheses.rows, stored["kind"]
        self.setting = setting = Setting.of(hypotheses, stored)
        self.plain = Setting(False, setting.fractional, setting.acyclic, [])
        self.n, self.alpha = positive(stored["n"], "n"), number(stored["alpha"])
        kinds = ("repeats", "distinct") if setting.agnostic else ("repeats", "distinct", "up to")
        require(self.kind in kinds, "the tree is of no known kind")
        require(setting.allows(self.alpha), "alpha must be whole here")
        if setting.agnostic and len(setting.labels) > 1 and self.n > 64:
            raise Refused("an agnostic tree is too large beyond n = 64")
        self.has_fillers = self.kind == "repeats" and not setting.agnostic
        symmetries = listed(stored["symmetries"], "symmetries")

        # Points with one pattern give the same graphs, so the first stands for them all.
        spend(len(self.rows) * len(hypotheses.points) + self.n, briefly=True)
        patterns = [self.pattern(column) for column in zip(*self.rows, strict=True)]
        self.first = {pattern: x for x, pattern in reversed(list(enumerate(patterns)))}
        twins = boolean(stored["twins"], "twins")
        self.copies = Counter(self.first[each] if twins else x for x, each in enumerate(patterns))
        if self.kind != "distinct":
            self.copies = Counter(dict.fromkeys(self.copies, self.n if setting.agnostic else 1))
        self.theorems = {"duplicate points": None} if len(self.copies) < len(patterns) else {}
        self.labels = {x: len(set(patterns[x])) for x in self.copies}
        self.symmetries = list(map(self.symmetry, symmetries))
        self.bits = self.once(Bits)
        self.split_off = lru_cache(100_000)(partial(quickly(split_off), self))
        self.walk(listed(stored["nodes"], "nodes"))

    def once(self, function: Callable[..., Item], *given: Any) -> Item:
        """The function's value, which must depend only on the class and the tree's points."""
        key = function, given, tuple(self.copies)
        if key not in self.hypotheses.known:
            self.hypotheses.known[key] = function(self, *given)
        return cast(Item, self.hypotheses.known[key])

    def pattern(self, column: Iterable[int]) -> Labels:
        """What matters about a point: how it splits the rows, where it is undefined, its losses."""
        if self.setting.loss:
            return tuple(column)
        seen = {} if self.setting.mark is None else {self.setting.mark: -1}
        return tuple([seen.setdefault(label, len(seen)) for label in column])

    def symmetry(self, stored: Any) -> dict[int, int]:
        """The permutation of the points that goes with one of the rows, if there is one."""
        rows = [self.rows[h] for h in ranks(stored, "a symmetry", len(self.rows))]
        require(len(rows) == len(self.rows), "a symmetry does not permute the rows")
        spend(len(rows) * len(self.copies), briefly=True)
        image = {x: self.first.get(self.pattern(row[x] for row in rows), -1) for x in self.copies}
        kept = all(self.copies[x] == self.copies[y] for x, y in image.items())
        require(kept and set(image.values()) == set(image), "a symmetry does not keep the class")
        return image

    def walk(self, nodes: list[Any]) -> None:
        """Nodes come in preorder. ``path`` has each branch above, and whether it took its point."""
        path: list[tuple[int, bool]] = []
        for done, node in enumerate(nodes, 1):
            if type(node) is int:
                require(node in self.copies, "the tree branches on no point, or on a later twin")
                path.append((node, True))
                continue
            closed = LEAVES.apply(Leaf(self, path), node)
            require(closed, f"node {done} of the tree does not bound its samples by alpha")
            while path and not path[-1][1]:
                path.pop()
            if not path:
                require(done == len(nodes), "the tree goes on after its last leaf")
                return
            path[-1] = path[-1][0], False
        raise Invalid("the tree ends before it covers every sample")


class Leaf:
    """The samples with the ``taken`` points, and up to ``room`` more from the ``candidates``."""

    def __init__(self, tree: Tree, path: list[tuple[int, bool]]) -> None:
        spend(len(path) + len(tree.copies), briefly=True)
        self.tree, self.path, self.setting = tree, path, tree.setting
        self.taken = [x for x, taken in path if taken]
        self.room = tree.n - len(self.taken)
        require(self.room >= 0, "the tree takes more than n points")
        self.candidates = dict(tree.copies)
        for x, taken in path:
            if not taken or self.candidates.get(x, 1) == 1:
                self.candidates.pop(x, None)
            else:
                self.candidates[x] -= 1
        self.realizable = not self.setting.agnostic
        # If it is last, every sample here has a subgraph of the graph on the taken points.
        self.is_last = not self.room or (self.realizable and not self.candidates)
        # Lists and realizable marks only make a sample easier than the plain question does.
        harder = self.setting.loss or (self.setting.agnostic and self.setting.mark is not None)
        self.plain_bounds = not harder or (self.is_last and not self.taken)

    def relies_on(self, theorem: str) -> None:
        self.tree.theorems[theorem] = None

    def keeps_alpha(self, sample: list[int], learner: Any) -> bool:
        graph = self.tree.hypotheses.graph(sample, self.setting, briefly=True)
        return bool(LEARNERS.apply(graph, learner) <= self.tree.alpha)

    def within(self, fractional: Fraction) -> bool:
        """Whether alpha suffices for a realizable class in which randomized learners reach this."""
        if self.setting.acyclic:
            self.relies_on("the factor 2 for orders (Theorem 5.14)")
            return math.floor(2 * fractional) <= self.tree.alpha
        return fractional <= self.tree.alpha

    def label_counts(self) -> list[int]:
        """The largest that the further points of a sample can have."""
        return sorted(map(self.tree.labels.__getitem__, self.candidates), reverse=True)[: self.room]

    def cells(self) -> dict[Labels, int]:
        """For each labelling of the taken points, the most ways in which a sample extends it."""
        tree = self.tree
        spend(len(tree.rows) * (len(self.taken) + 1 + len(tree.copies) // 500), briefly=True)
        most = math.prod(self.label_counts())
        return {cell: min(len(rows), most) for cell, rows in self.rows_by_cell(None).items()}

    def rows_by_cell(self, mark: int | None) -> dict[Labels, list[int]]:
        """The rows that a sample can tell apart, by their taken labels, unless one is the mark."""
        rows, cells = self.tree.rows, defaultdict(list)
        for h in quickly(distinct_rows)(self.tree, [*self.taken, *self.candidates]):
            cells[tuple([rows[h][x] for x in self.taken])].append(h)
        return {cell: own for cell, own in cells.items() if mark not in cell}


def distinct_rows(tree: Tree, points: list[int]) -> Iterable[int]:
    """One row for each labelling of the points."""
    return {tuple([row[x] for x in points]): h for h, row in enumerate(tree.rows)}.values()


# Each rule says whether no sample of the leaf needs more than the tree's alpha.
LEAVES, A_LEARNER = Rules("leaf"), "heads, order, shares, packed, predictions, distributions"


@LEAVES.add(A_LEARNER, when=lambda leaf: leaf.is_last and leaf.taken)
def solved(leaf: Leaf, /, **learner: Any) -> bool:
    """A learner for a graph serves its subgraphs."""
    return leaf.keeps_alpha(leaf.taken, learner)


@LEAVES.add("fillers", when=lambda leaf: leaf.tree.has_fillers and not leaf.candidates)
def fillers(leaf: Leaf, orientations: Any) -> bool:
    """Some other point fills the room, and two copies of it give the graph that more do."""
    others = sorted(leaf.tree.copies.keys() - leaf.taken)
    require(len(listed(orientations, "orientations")) == len(others), "a filler has no orientation")
    samples = ([*leaf.taken, x, x] for x in others)
    return leaf.room > 1 and all(map(leaf.keeps_alpha, samples, orientations))


@LEAVES.add("no sample", when=lambda leaf: leaf.tree.kind != "up to")
def no_sample(leaf: Leaf) -> bool:
    """Too few candidates are left; a filler would need two positions."""
    too_few = sum(leaf.candidates.values()) < leaf.room
    return too_few and (leaf.room == 1 or not leaf.tree.has_fillers)


@LEAVES.add("symmetry", when=lambda leaf: True)
def mirrored(leaf: Leaf, index: Any) -> bool:
    """The images of these samples have the same graphs, and go to leaves before this one."""
    leaf.relies_on("symmetries of the class")
    image = Counter(map(chosen(index, "index", leaf.tree.symmetries).get, leaf.taken))
    for point, taken in leaf.path:
        if taken != (image[point] > 0):
            return not taken
        if taken:
            image[point] -= 1
    return False


@LEAVES.add("largest loss", when=lambda leaf: True)
def largest_loss(leaf: Leaf) -> bool:
    """A vertex pays it at most once at each position."""
    largest = max(chain(*leaf.setting.loss or [[1]])) * leaf.setting.step
    return leaf.tree.n * largest <= leaf.tree.alpha


def even_cost(setting: Setting, k: int) -> Fraction:
    """What a vertex loses at a point with k labels, by an even split or by any order."""
    return Fraction(k > setting.size) if setting.acyclic else Fraction(max(k - setting.size, 0), k)


@LEAVES.add("label count", when=lambda leaf: not leaf.setting.loss or leaf.plain_bounds)
def label_count(leaf: Leaf) -> bool:
    leaf.relies_on("the label-count bound")
    tree, setting = leaf.tree, leaf.setting
    most = sorted(tree.labels.values())[-tree.n :] if leaf.realizable else [len(setting.labels)]
    lost = sum(even_cost(setting, k) for k in most)
    return lost * (1 if leaf.realizable else tree.n) <= tree.alpha


@LEAVES.add("prefix", when=lambda leaf: leaf.taken and not (leaf.realizable or leaf.setting.loss))
def prefix(leaf: Leaf, evidence: Any) -> bool:
    """Further points lower no credit, so a learner for the taken ones serves their edges still."""
    leaf.relies_on("the prefix bound")
    setting = replace(leaf.setting, fractional=not leaf.setting.acyclic)
    error = LEARNERS.apply(leaf.tree.hypotheses.graph(leaf.taken, setting, briefly=True), evidence)
    return bool(error + leaf.room * even_cost(setting, len(setting.labels)) <= leaf.tree.alpha)


def ball_density(n: int, d: int) -> Fraction:
    """That of the binary rows on n points with at most d ones."""
    edges = n * sum(math.comb(n - 1, ones) for ones in range(d))
    return Fraction(edges, sum(math.comb(n, ones) for ones in range(d + 1)))


def has_cells(leaf: Leaf) -> bool:
    return leaf.plain_bounds and leaf.realizable


def has_two_labels(leaf: Leaf) -> bool:
    return has_cells(leaf) and max(leaf.tree.labels.values()) <= 2


@LEAVES.add("vc", when=has_two_labels)
def vc_bound(leaf: Leaf, dimension: Any) -> bool:
    """With two labels at each point and VC dimension d, no class needs more than a ball does."""
    leaf.relies_on("the VC bound of Rubinstein, Bartlett and Rubinstein")
    tree, d = leaf.tree, index(dimension, "dimension", 64)
    return leaf.within(ball_density(tree.n, d)) and not tree.once(quickly(shatters), d + 1, None)


@LEAVES.add("halves", when=has_two_labels)
def halves(leaf: Leaf, dimension: Any) -> bool:
    """Each edge among m points lies within a half at m - 1 of them, where the VC bound holds."""
    leaf.relies_on("the bound on halves")
    leaf.relies_on("the VC bound of Rubinstein, Bartlett and Rubinstein")
    tree, d = leaf.tree, index(dimension, "dimension", 64)
    sizes = range(2, min(tree.n, len(tree.copies)) + 1)
    spend(len(sizes) * d + len(tree.copies))
    bound = max([Fraction(1, 2), *(ball_density(m - 1, d) * m / (m - 1) for m in sizes)])
    sides = product(tree.copies, (False, True))
    return leaf.within(bound) and not any(tree.once(quickly(shatters), d + 1, s) for s in sides)


def shatters(tree: Tree, count: int, half: tuple[int, bool] | None) -> bool:
    """Whether the rows give all labellings to some set of that many points.

    A ``half`` keeps only the rows that agree, or disagree, with the first at one point.
    """
    rows = [r for r in tree.rows if not half or (r[half[0]] == tree.rows[0][half[0]]) == half[1]]
    sets = combinations(tree.copies, count)
    return any(len({tuple([row[x] for x in some]) for row in rows}) == 2**count for some in sets)


@LEAVES.add("ds", when=has_cells)
def ds_bound(leaf: Leaf, dimension: Any) -> bool:
    """Randomized learners need no more than the DS dimension."""
    leaf.relies_on("the DS bound of Pabbaraju")
    d = index(dimension, "dimension", 64)
    return leaf.within(Fraction(d)) and not leaf.tree.once(has_pseudo_cube, d + 1)


def has_pseudo_cube(tree: Tree, count: int) -> bool:
    """That is a set of labellings of that many points in which every margin is full."""
    sets = map(list, combinations(tree.copies, count))
    graphs = (tree.hypotheses.graph(some, tree.plain, briefly=True) for some in sets)
    return any(acyclic_alpha(graph) == count for graph in graphs)


def acyclic_alpha(graph: Graph) -> int:
    """The greatest least margin of any set, by peeling."""
    live, most = set(range(len(graph.vertices))), 0
    while margin := margins(graph, live):
        spend(sum(map(len, graph.edges)), briefly=True)
        most = max(most, min(margin.values()))
        live = {v for v in live if margin[v] > most}
    return most


class Cells:
    """The graph of a realizable leaf's taken points, and what a sample can make of each vertex.

    Cell c becomes at most ``most[c]`` vertices. Any u of those have an excess of at most
    ``inner[c]``, and at most ``harper[u]``, on the edges at further points.
    """

    def __init__(self, leaf: Leaf, sparse: bool) -> None:
        tree, size, counts = leaf.tree, leaf.setting.size, leaf.label_counts()
        sizes, self.edges = quickly(cell_graph)(leaf)
        passes = 2 if sparse else 1
        spend(len(tree.rows) * passes + len(sizes) * len(leaf.taken), briefly=True)
        patterns = math.prod(counts)
        self.most = [rows if rows < patterns else patterns for rows in sizes]
        evenly = {m: sum(m * (k - size) // k for k in counts if k > size) for m in set(self.most)}
        self.inner = [evenly[m] for m in self.most]
        self.harper = [0, *accumulate(map(int.bit_count, range(max(self.most, default=0))))]
        for c, rows in enumerate(leaf.rows_by_cell(leaf.setting.mark).values() if sparse else ()):
            if self.inner[c]:
                # An edge's excess is at most its members that lack the commonest labels.
                offs = (off for off, x in tree.split_off(tuple(rows)) if x in leaf.candidates)
                off = sum(islice(offs, leaf.room))
                self.inner[c] = min(self.inner[c], off)
                self.most[c] = min(self.most[c], off + 1) if size == 1 else self.most[c]
        if any(self.inner):
            leaf.relies_on("Harper's inequality")


def cell_graph(leaf: Leaf) -> tuple[list[int], list[list[int]]]:
    """The number of rows in each cell, and the edges."""
    cells = leaf.rows_by_cell(leaf.setting.mark)
    edges = chain.from_iterable(edges_of(list(cells)))
    return list(map(len, cells.values())), [edge for edge in edges if len(edge) > leaf.setting.size]


def split_off(tree: Tree, cell: Labels) -> list[tuple[int, int]]:
    """Each point with the defined rows of a cell that lack its commonest labels; most first."""
    offs = []
    for x in tree.copies:
        times = Counter(y for h in cell if (y := tree.rows[h][x]) != tree.setting.mark)
        offs.append((sum(sorted(times.values())[: -tree.setting.size]), x))
    return sorted((each for each in offs if each[0]), reverse=True)


@LEAVES.add("layers", when=lambda leaf: has_cells(leaf) and not leaf.setting.acyclic)
def layers(leaf: Leaf, sparse: Any, denominator: Any, digits: Any) -> bool:
    """Layer j has the cells with more than j vertices, and each layer is oriented.

    A vertex set with u vertices in a cell has no more excess at the taken points than the first u
    layers of each such cell lose.
    """
    cells = Cells(leaf, boolean(sparse, "sparse"))
    unit, shares = in_base_36(leaf.setting, denominator, digits)
    allowed, harper = math.floor(leaf.tree.alpha * unit), [unit * f for f in cells.harper]
    if len(harper) > 2:
        leaf.relies_on("the compression bound")
    losses = quickly(layer_losses)(cells.most, cells.edges, leaf.setting.size, unit, shares)
    for lost, inner in zip(losses, cells.inner, strict=True):
        spare = u = 0
        for loss in lost:
            spare, u = spare + allowed - loss, u + 1
            if spare < harper[u] and spare < unit * inner:
                return False
    return True


def layer_losses(
    most: list[int], edges: list[list[int]], size: int, unit: int, shares: list[int]
) -> list[list[int]]:
    """The shares come by edge, then by layer. The last member there gets what the others leave."""
    lost, used = [[0] * m for m in most], 0
    for edge in edges:
        for layer in range(sorted(most[c] for c in edge)[-size - 1]):
            members = [c for c in edge if most[c] > layer]
            given = shares[used : (used := used + len(members) - 1)]
            rest = size * unit - sum(given)
            require(0 <= rest <= unit and used <= len(shares), MISFIT)
            for c, share in zip(members, [*given, rest], strict=True):
                lost[c][layer] += unit - share
    require(used == len(shares), MISFIT)
    return lost


@LEAVES.add("peeling, sparse peeling", when=lambda leaf: has_cells(leaf) and leaf.setting.acyclic)
def peeling(leaf: Leaf, type: str) -> bool:
    """A core with margins above alpha has none of the sizes in a cell that this rules out.

    With lists of k, the margins of u vertices in a cell sum to at most min(2 harper[u],
    (k + 1) inner, u for each further point) within it. Along an edge they sum to at most
    min(u, the vertices in the other cells / k).
    """
    leaf.relies_on("the peeling of cells")
    cells, k = Cells(leaf, type == "sparse peeling"), leaf.setting.size
    size, before, more = cells.most, None, sum(count > k for count in leaf.label_counts())
    while size != before:
        spend(sum(size) * (len(leaf.taken) + 1), briefly=True)
        before, beside = size.copy(), [list[int]() for _ in size]
        for edge in cells.edges:
            total = sum(size[cell] for cell in edge)
            for cell in edge:
                beside[cell].append((total - size[cell]) // k)
        for cell, others in enumerate(beside):
            while u := size[cell]:
                within = min(2 * cells.harper[u], (k + 1) * cells.inner[cell], more * u)
                if within + sum(min(u, m) for m in others) >= (int(leaf.tree.alpha) + 1) * u:
                    break
                size[cell] -= 1
    return not any(size)


@LEAVES.add("covering", when=lambda leaf: leaf.plain_bounds and leaf.setting.agnostic)
def covering(leaf: Leaf) -> bool:
    """Cover's learner needs n(k - 1)/k - (the mean credit)/(k - 1). It is not acyclic."""
    leaf.relies_on("the covering bound (Cover's learner)")
    k, n, taken = len(leaf.tree.hypotheses.labels), leaf.tree.n, len(leaf.taken)
    spend(n * n * k.bit_length() + 2 * n * k ** min(taken, 64), briefly=True)
    credits = quickly(least_credits)(leaf.cells(), k, taken, leaf.room)
    bound = Fraction(n * (k - 1), k) - Fraction(credits, k**n * max(k - 1, 1))
    return not leaf.setting.acyclic and bound <= leaf.tree.alpha


def least_credits(cells: dict[Labels, int], k: int, taken: int, room: int) -> int:
    """A labelling's credit counts the radii at which no ball around a row covers it."""
    ball = list(accumulate(math.comb(room, j) * (k - 1) ** j for j in range(room + 1)))
    credits = 0
    for labels, radius in product(product(range(k), repeat=taken), range(taken + room)):
        left = ((radius - sum(map(int.__ne__, cell, labels)), m) for cell, m in cells.items())
        credits += max(k**room - sum(m * ball[min(j, room)] for j, m in left if j >= 0), 0)
    return credits


# ==== 5. One learner of a restricted kind, for all samples of a size ====


class Training(NamedTuple):
    """Labelled points, perhaps repeated. Unless agnostic, also the hypotheses that fit them."""

    points: Labels
    labels: Labels
    fit: list[int]


class Kind(NamedTuple):
    """A learner is a table. Its key holds the training set, the sample, or nothing of either."""

    key: str
    # Whether its key holds the test point, and whether it keeps to the rows of least training loss.
    sees_x: bool
    must_fit: bool = True
    randomizes: bool = False
    # Whether it adds a number for each hypothesis to the training loss, in place of a list.
    soft: bool = False
    # Whether it orients each sample's graph, and so is told which position is hidden.
    orients: bool = False


KINDS = {
    "optimal": Kind("training", sees_x=True, randomizes=True, orients=True),
    "proper": Kind("training", sees_x=False, must_fit=False, randomizes=True),
    "erm": Kind("training", sees_x=False, randomizes=True),
    "worst-erm": Kind("training", sees_x=False),
    "acyclic": Kind("sample", sees_x=True, orients=True),
    "global": Kind("nothing", sees_x=False),
    "local": Kind("nothing", sees_x=True),
    "weighted-global": Kind("nothing", sees_x=False, must_fit=False, soft=True),
    "weighted-local": Kind("nothing", sees_x=True, must_fit=False, soft=True),
}
# The kinds that can copy every learner of a kind. An order is a small psi, and a global order or
# psi is a local one. If one pick answers at all points, it is the best row for the training set.
COPIED_BY = {
    "erm": "proper optimal",
    "proper": "optimal",
    "global": "local weighted-global weighted-local optimal",
    "local": "weighted-local optimal",
    "weighted-global": "weighted-local optimal",
    "weighted-local": "optimal",
}
COPIED_BY_ONE_PICK = {"global": "erm proper", "weighted-global": "proper"}
# A *case* is a sample with labels: any if agnostic, and otherwise those of some hypothesis.
Case = tuple[Labels, Labels]
# Sets of labels, each with its share. A set is a list; or, for one label, those that tie.
Prediction = list[tuple[int, set[int]]]
# From a training set, a test point and its position in the sample.
Predictor = Callable[[Training, int, int], Prediction]
REFUTATIONS, GUARANTEES = Rules("witness"), Rules("learner")


class Predicting:
    """What a prediction costs. Losses are counted in steps."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        self.hypotheses, self.rows = hypotheses, hypotheses.rows
        self.setting = setting = Setting.of(hypotheses, question)
        self.one_pick = setting.size == 1 and setting.mark is None
        # Whether the hypotheses of least training loss are those that fit.
        self.fit_is_best = not (setting.agnostic or setting.loss)
        self.is_plain = self.one_pick and self.fit_is_best

    def loss(self, said: int, truth: int) -> int:
        return self.setting.loss[said][truth] if self.setting.loss else int(said != truth)

    def cost(self, said: set[int], truth: int) -> int:
        """A list is right if it has the truth. Of labels that tie, the worst is paid for."""
        if self.setting.size > 1:
            return int(truth not in said)
        return max([self.loss(label, truth) for label in said], default=1)

    def losses(self, points: Labels, labels: Labels, rows: list[Labels]) -> list[int]:
        """The total loss of each row. An undefined cell is a mistake."""
        spend(len(rows) * len(self.hypotheses.points), briefly=True)
        pairs = list(zip(points, labels, strict=True))
        return [sum([self.loss(row[x], y) for x, y in pairs]) for row in rows]

    def credit(self, sample: Labels, labels: Labels) -> int:
        return min(self.losses(sample, labels, self.rows)) if self.setting.agnostic else 0

    def by_scores(self, scored: Iterable[tuple[Any, int]]) -> set[int]:
        """A label's score is the least of the rows that give it. The least scores are predicted.

        A label is in a list if fewer other labels than the list holds score as low.
        """
        least = {y: score for score, y in sorted(scored, reverse=True) if y != self.setting.mark}
        scores, size = sorted(least.values()), self.setting.size
        if size == 1:
            return {y for y, score in least.items() if score == scores[0]}
        return {y for y, score in least.items() if len(scores) <= size or score < scores[size]}


class Learner(Predicting):
    """The least alpha of a kind of learner on all samples of size n, given bounds at others."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        more = f"fractional repeats agnostic {EXTENSIONS}"
        super().__init__(hypotheses, fields(question, "the question", "kind learner n given", more))
        self.stored, self.name, setting = question, question["learner"], self.setting
        self.kind = named(KINDS, self.name, "the learner is of no known kind")
        require(self.kind.randomizes or not setting.fractional, "that kind is not randomized")
        require(not (self.name == "acyclic" and setting.loss), "a loss goes with no such order")
        self.n = positive(question["n"], "n")
        self.repeats = boolean(question.get("repeats", False), "repeats")
        require(self.repeats or self.n <= len(hypotheses.points), "n exceeds the points")
        self.by_position = self.kind.orients and self.repeats and setting.agnostic
        self.given = [self.bound(pair) for pair in listed(question["given"], "given")]
        require(not self.given or self.kind.key == "nothing", "that kind serves one size")
        kind = "randomized learner kind" if setting.fractional else "learner kind"
        points = "points with repeats" if self.repeats else "distinct points"
        self.subject = f"the alpha of the {kind} {self.name} on {self.n} {points}"
        if setting.agnostic or setting.words:
            self.subject += f" ({'agnostic' if setting.agnostic else 'realizable'}{setting.words})"
        if bounds := " and ".join(f"alpha <= {a} on {n} points" for n, a in self.given):
            self.subject += f", given {bounds},"

    def bound(self, pair: Any) -> tuple[int, Fraction]:
        require(len(listed(pair, "given")) == 2, "given must hold [n, alpha] pairs")
        n, alpha = positive(index(pair[0], "given", self.n), "a given size"), pair[1]
        if self.setting.loss:
            return n, number(str(alpha) if type(alpha) is int else alpha)
        return n, Fraction(index(alpha, "given", self.n))

    def lower(self, evidence: Any) -> tuple[Fraction, str]:
        if type_of(evidence) != "proof":
            return REFUTATIONS.apply(self, evidence), ""
        # A proof may refute an easier question: a freer kind, fewer bounds, or some of the cases.
        own = {key: evidence[key] for key in ("learner", "given") if key in evidence}
        easier = Learner(self.hypotheses, self.stored | own)
        freer = [self.name, *COPIED_BY.get(self.name, "").split()]
        freer += COPIED_BY_ONE_PICK.get(self.name, "").split() if self.one_pick else []
        is_easier = easier.name in freer and set(easier.given) <= set(self.given)
        require(is_easier, "the proof is about a question that is not easier than this one")
        part = {"cases": evidence["cases"]} if "cases" in evidence else {}
        easier.cases(part.get("cases", []), [self.n, *(n for n, _ in easier.given)])
        return by_proof(easier.stored | part, self.setting, evidence)

    def upper(self, evidence: Any) -> tuple[Fraction, str]:
        return GUARANTEES.apply(self, evidence), ""

    def key(self, training: Training, x: int, position: int) -> Labels:
        if self.kind.key == "sample":
            return tuple(sorted((*training.points, x)))
        seen = training.points + training.labels if self.kind.key == "training" else ()
        test = (x, position) if self.by_position else (x,)
        return seen + test if self.kind.sees_x else seen

    def fitting(self, points: Labels) -> dict[Labels, list[int]]:
        """The hypotheses that fit each labelling of some points."""
        spend(len(self.rows) * (1 + len(points) // 8) + len(points))
        groups: dict[Labels, list[int]] = {}
        for h, row in enumerate(self.rows):
            groups.setdefault(tuple([row[point] for point in points]), []).append(h)
        return groups

    def contenders(self, training: Training) -> dict[int, int]:
        """The training losses of the rows that can matter, unless a psi is added to them."""
        if self.fit_is_best:
            return dict.fromkeys(training.fit, 0)
        return dict(enumerate(self.losses(training.points, training.labels, self.rows)))

    def best(self, training: Training) -> list[int]:
        """The rows of least training loss."""
        losses = self.contenders(training)
        least = min(losses.values())
        return [h for h, loss in losses.items() if loss == least]

    def truths(self, training: Training, x: int) -> list[int]:
        if self.setting.agnostic:
            return self.setting.labels
        return list({self.rows[h][x] for h in training.fit} - {self.setting.mark})

    def trainings(self, n: int) -> Iterator[Training]:
        """Unless positions are told, the labels on copies of a point are in increasing order."""
        setting, points = self.setting, range(len(self.hypotheses.points))
        for seen in (multisets if self.repeats else combinations)(points, n - 1):
            if not setting.agnostic:
                fits = self.fitting(seen).items()
                yield from (Training(seen, y, fit) for y, fit in fits if setting.mark not in y)
                continue
            runs = [1] * len(seen) if self.by_position else list(Counter(seen).values())
            spend(math.prod(math.comb(len(setting.labels) + run - 1, run) for run in runs))
            for parts in product(*(multisets(setting.labels, run) for run in runs)):
                yield Training(seen, tuple(chain(*parts)), [])

    def slots(self, training: Training, sample: Labels, i: int) -> Iterator[tuple[int, Any, int]]:
        """Each truth at position i, with its case, and how many slots of that it stands for."""
        x, seen = sample[i], training.labels
        if not self.setting.agnostic:
            # A labelling of the sample goes by the first hypothesis that gives it.
            firsts = {self.rows[h][x]: h for h in reversed(training.fit)}
            yield from (
                (y, h, sample.count(x)) for y, h in firsts.items() if y != self.setting.mark
            )
        elif self.by_position:
            yield from ((y, (*seen[:i], y, *seen[i:]), 1) for y in self.setting.labels)
        else:
            for y in self.setting.labels:
                pairs = sorted([(x, y), *zip(training.points, seen, strict=True)])
                yield y, tuple([label for _, label in pairs]), pairs.count((x, y))

    def replay(
        self, n: int, says: Predictor, unit: int = 1, strays: Container[Labels] | None = ()
    ) -> Fraction:
        """The most that a case pays beyond its credit.

        A training set that only the truth fits is safe, unless the learner ``strays`` there, or,
        for None, may do so anywhere.
        """
        spend(n)
        paid, points = Counter[tuple[Labels, Any]](), range(len(self.hypotheses.points))
        for training in self.trainings(n):
            seen, is_safe = training.points, self.fit_is_best and len(training.fit) == 1
            if is_safe and strays is not None and seen + training.labels not in strays:
                continue
            spend(len(points) * (len(training.fit or self.setting.labels) * (1 + n // 8) + n))
            for x in points if self.repeats else set(points).difference(seen):
                sample = tuple(sorted((*seen, x)))
                first, copies = sample.index(x), sample.count(x) if self.by_position else 1
                for i in range(first, first + copies):
                    prediction = says(training, x, i)
                    for y, case, times in self.slots(training, sample, i):
                        cost = sum([share * self.cost(said, y) for share, said in prediction])
                        paid[sample, case] += times * cost
        loads = (total - unit * self.credit(*case) for case, total in paid.items())
        return Fraction(max([0, *loads]), unit) * self.setting.step

    def replay_all(
        self, says: Predictor, strays: Callable[[int], Container[Labels] | None]
    ) -> Fraction:
        for n, alpha in self.given:
            require(
                self.replay(n, says, 1, strays(n)) <= alpha,
                f"the learner breaks the bound at n = {n}",
            )
        return self.replay(self.n, says, 1, strays(self.n))

    def table(self, stored: Any, width: int) -> dict[Labels, list[Any]]:
        table, most = {}, max(len(self.hypotheses.points), len(self.hypotheses.labels), self.n)
        for entry in listed(stored, "the table"):
            require(len(listed(entry, "an entry")) == width, "an entry has the wrong length")
            table[tuple(indices(entry[0], "a key", most))] = entry[1:]
        require(len(table) == len(stored), "the table has a repeat")
        return table

    def places(self, stored: Any) -> dict[int, int]:
        """A list in the table. It has hypotheses, but for two kinds outside the plain setting."""
        if self.name == "optimal" and not self.is_plain:
            return ranks(stored, "labels", len(self.hypotheses.labels))
        if self.name == "acyclic" and self.setting.agnostic:
            return ranks(stored, "labellings", len(self.setting.labels) ** min(self.n, 64))
        return ranks(stored, "hypotheses", len(self.rows))

    def by_list(self, place: dict[int, int], training: Training, x: int, i: int) -> set[int]:
        """What is listed comes first, in its order; and then the rest, in theirs."""
        size, labels = self.setting.size, self.setting.labels

        def rank(item: int) -> tuple[int, int]:
            return place.get(item, len(place)), item

        if self.name == "optimal" and not self.is_plain:
            truths = self.truths(training, x)
            return set(truths if len(truths) <= size else sorted(labels, key=rank)[:size])
        if self.name == "acyclic" and self.setting.agnostic:
            # A labelling goes by its place among all, in lexicographic order.
            def numeral(y: int) -> int:
                digits = map(labels.index, (*training.labels[:i], y, *training.labels[i:]))
                return reduce(lambda number, digit: number * len(labels) + digit, digits)

            return self.by_scores((rank(numeral(y)), y) for y in labels)
        if self.kind.key != "training":
            losses = self.contenders(training).items()
            return self.by_scores(((loss, rank(h)), self.rows[h][x]) for h, loss in losses)
        is_free = place and not self.kind.must_fit
        picks = list(place) if is_free else sorted(self.best(training), key=rank)
        return {self.rows[h][x] for h in picks[:size]}

    def cases(self, stored: Any, sizes: list[int]) -> list[Case]:
        cases = []
        for case in listed(stored, "cases"):
            require(len(listed(case, "a case")) == 2, "a case is not [sample, truth]")
            sample = self.hypotheses.sample(case[0])
            in_order = sample == sorted(sample if self.repeats else set(sample))
            require(in_order and len(sample) in sizes, "a sample is wrong")
            spend(len(sample) ** 2)
            if self.setting.agnostic:
                labels = indices(case[1], "labels", len(self.hypotheses.labels))
                pairs = list(zip(sample, labels, strict=False))
                in_order = self.by_position or pairs == sorted(pairs)
                require(len(labels) == len(sample) and in_order, "the labels of a case are wrong")
            else:
                labels = [chosen(case[1], "a truth", self.rows)[point] for point in sample]
            require(self.setting.mark not in labels, "a case has an undefined label")
            cases.append((tuple(sample), tuple(labels)))
        require(len(set(cases)) == len(cases), "a case is listed twice")
        return cases

    def tests(self, cases: list[Case], sees_x: bool) -> dict[Any, list[tuple[int, int, int]]]:
        """Each case with a held-out point and its label, by the one choice that answers them."""
        asked: dict[Any, list[tuple[int, int, int]]] = {}
        for case, (sample, labels) in enumerate(cases):
            for i, x in enumerate(sample):
                seen = (x, i) if self.by_position else x if sees_x else None
                key = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :], seen
                asked.setdefault(key, []).append((case, x, labels[i]))
        require(asked, "the witness has no cases")
        return asked


def chooses(question: Learner) -> bool:
    """For ``worst-erm`` the worst learner counts, and for every other kind the best."""
    return bool(question.name != "worst-erm")


@GUARANTEES.add(
    "preferences", when=lambda q: chooses(q) and not (q.setting.fractional or q.kind.soft)
)
@REFUTATIONS.add("preferences", when=lambda q: not chooses(q))
def preferences(question: Learner, table: Any) -> Fraction:
    lists = {key: question.places(entry) for key, (entry,) in question.table(table, 2).items()}

    def says(training: Training, x: int, i: int) -> Prediction:
        return [(1, question.by_list(lists.get(question.key(training, x, i), {}), training, x, i))]

    return question.replay_all(says, lambda _: () if question.kind.must_fit else lists)


@GUARANTEES.add("lotteries", when=lambda q: q.setting.fractional)
def lotteries(question: Learner, denominator: Any, table: Any) -> Fraction:
    """The learner draws one of several lists. A list of one may be written as that one."""
    unit, draws = positive(denominator, "the denominator"), {}
    for key, (drawn, shares) in question.table(table, 3).items():
        lists = [each if isinstance(each, list) else [each] for each in listed(drawn, "a lottery")]
        require(sum(weighting(shares, len(lists))) == unit, "a lottery is no distribution")
        draws[key] = list(zip(shares, map(question.places, lists), strict=True))

    def says(training: Training, x: int, i: int) -> Prediction:
        drawn = draws.get(question.key(training, x, i), [(unit, {})])
        return [(share, question.by_list(place, training, x, i)) for share, place in drawn]

    return question.replay(question.n, says, unit, () if question.kind.must_fit else draws)


class Regularizer:
    """A label's score is the least mean training loss plus psi of the rows that give it."""

    def __init__(self, on: Predicting, rows: list[Labels], denominator: Any, table: Any) -> None:
        self.on, self.rows, self.psi = on, rows, dict[Labels, list[int]]()
        self.unit, points = positive(denominator, "the denominator"), len(on.hypotheses.points)
        for entry in listed(table, "the table"):
            require(len(listed(entry, "an entry")) == 2, "an entry has the wrong length")
            self.psi[tuple(indices(entry[0], "a key", points))] = indices(entry[1], "psi", 10**4000)
        self.is_local = () not in self.psi
        keys = [(x,) for x in range(points)] if self.is_local else [()]
        whole = len(table) == len(keys) and all(len(self.psi.get(k, ())) == len(rows) for k in keys)
        require(whole, "psi does not have one value for each hypothesis under each key")
        self.largest = max(map(max, self.psi.values()))
        self.losses = lru_cache(1)(partial(on.losses, rows=rows))

    def only_breaks_ties(self, size: int) -> bool:
        """If psi stays below the loss of one mistake, no row that errs beats the truth."""
        return self.on.fit_is_best and self.largest * size < self.unit

    def says(self, training: Training, x: int, _position: int) -> Prediction:
        psi, size = self.psi[(x,) if self.is_local else ()], max(len(training.points), 1)
        losses: Iterable[tuple[int, int]] = dict.fromkeys(training.fit, 0).items()
        if not (training.fit and self.only_breaks_ties(size)):
            losses = enumerate(self.losses(training.points, training.labels))
        over, under = self.on.setting.step.as_integer_ratio()
        totals = ((loss * over * self.unit + psi[h] * size * under, h) for h, loss in losses)
        return [(1, self.on.by_scores((total, self.rows[h][x]) for total, h in totals))]


@GUARANTEES.add("psi", when=lambda q: q.kind.soft)
def loss_plus_psi(question: Learner, denominator: Any, table: Any) -> Fraction:
    psi = Regularizer(question, question.rows, denominator, table)
    require(psi.is_local == question.kind.sees_x, "psi does not have the keys of that kind")
    return question.replay_all(psi.says, lambda n: () if psi.only_breaks_ties(n - 1) else None)


@GUARANTEES.add("every choice", when=lambda q: not chooses(q))
def every_choice(question: Learner) -> Fraction:
    """Any row of least training loss may be picked. A list has as many of them as it can hold."""

    def says(training: Training, x: int, _position: int) -> Prediction:
        labels, size = [question.rows[h][x] for h in question.best(training)], question.setting.size
        if size == 1:
            return [(1, set(labels))]
        return [(1, {y for y in labels if len(labels) - labels.count(y) < min(size, len(labels))})]

    return question.replay(question.n, says)


def open_to(question: Learner, training: Training, x: int) -> list[Labels]:
    """Rows that between them give all that the learner can predict at one choice, the test x."""
    rows, kind, setting = question.rows, question.kind, question.setting
    if kind.orients and not question.is_plain:
        return [(y,) * len(rows[0]) for y in setting.labels]
    if not kind.must_fit:
        return rows
    if kind.key == "training" or question.one_pick:
        return [rows[h] for h in question.best(training)]
    losses = {
        h: loss for h, loss in question.contenders(training).items() if rows[h][x] != setting.mark
    }
    least = min(losses.values(), default=0)
    return [rows[h] for h, loss in losses.items() if loss == least] or rows


@REFUTATIONS.add("weights", when=chooses)
def weighted_cases(question: Learner, cases: Any, weights: Any) -> Fraction:
    """Some case pays the weighted mean, and each choice costs at least its cheapest option."""
    cases, kind, size = question.cases(cases, [question.n]), question.kind, question.setting.size
    sees_x = kind.sees_x or (kind.key == "nothing" and not question.one_pick)
    asked, weights = question.tests(cases, sees_x), weighting(weights, len(cases))
    lost = -sum(
        weight * question.credit(*case) for case, weight in zip(cases, weights, strict=True)
    )
    for (points, labels, _), tests in asked.items():
        if size > 1 and sees_x:
            # At best the list has the heaviest labels.
            by_label = Counter[int]()
            for case, _, y in tests:
                by_label[y] += weights[case]
            lost += sum(sorted(by_label.values())[:-size])
            continue
        fit = question.fitting(points)[labels] if question.fit_is_best else []
        rows = open_to(question, Training(points, labels, fit), tests[0][1])
        spend(len(rows) * len(tests))
        costs = {
            tuple([weights[c] * question.loss(row[x], y) for c, x, y in tests]) for row in rows
        }
        spend(math.comb(len(costs), min(size, len(costs))) * len(tests) * size, briefly=True)
        options = combinations(costs, min(size, len(costs)))
        lost += min(sum(map(min, zip(*option, strict=True))) for option in options)
    return question.setting.rounded(Fraction(lost, sum(weights)))


def has_one_order(question: Learner) -> bool:
    """Whether the learner follows one order of each sample's cases, which are its vertices."""
    are_vertices = question.by_position or not (question.setting.agnostic and question.repeats)
    return question.name in ("acyclic", "global") and are_vertices and not question.setting.loss


@REFUTATIONS.add("core", when=has_one_order)
def core_of_cases(question: Learner, cases: Any) -> Fraction:
    """On each sample, the last case in the order loses every edge that the others can fill."""
    cases = question.cases(cases, [question.n])
    edges = question.tests(cases, sees_x=True).values()
    full = (tests for tests in edges if len(set(tests)) > question.setting.size)
    lost = Counter(case for tests in full for case, _, _ in tests)
    return Fraction(min(lost[i] - question.credit(*case) for i, case in enumerate(cases)))


@REFUTATIONS.add("hollow", when=lambda q: q.name == "global" and q.is_plain)
def hollow(question: Learner, points: Any, labels: Any) -> Fraction:
    """No hypothesis fits all these labels, but any n of them are fitted.

    Take the shortest prefix of the order that no n - 1 of them rule out. Some n do rule it out,
    so with any one of those held out the learner picks from the prefix, and errs.
    """
    points, n = tuple(question.hypotheses.sample(points)), question.n
    labels = tuple(indices(labels, "labels", len(question.hypotheses.labels)))
    require(len(set(points)) == len(points) == len(labels) > n, "the points are wrong")
    require(labels not in question.fitting(points), "a hypothesis fits the hollow labelling")
    for some, theirs in zip(combinations(points, n), combinations(labels, n), strict=True):
        require(theirs in question.fitting(some), "no hypothesis fits n of the hollow labels")
    return Fraction(n)


class Slot(NamedTuple):
    """One held-out point of a case. Its contenders have their training mistakes."""

    key: Labels
    edge: tuple[Labels, Labels, int]
    label: int
    supporters: dict[int, int]
    opponents: dict[int, int]


@REFUTATIONS.add("clashes", when=lambda q: q.kind.key == "nothing" and q.is_plain)
def counted_clashes(question: Learner, cases: Any, clashes: Any, weights: Any) -> Fraction:
    """Each clash holds a wrong slot, and each case weighs as much as its most loaded slot.

    So the weighted mistakes of the cases add up to at least the weight of the clashes.
    """
    n, rows, kind = question.n, question.rows, question.kind
    cases, weights = question.cases(cases, [n]), weighting(weights, len(listed(clashes, "clashes")))
    giving: dict[tuple[int, int], set[int]] = {}
    for h, row in enumerate(rows):
        for pair in enumerate(row):
            giving.setdefault(pair, set()).add(h)

    @cache
    def contenders(points: Labels, labels: Labels) -> dict[int, int]:
        if kind.soft or not points:
            return dict(enumerate(question.losses(points, labels, rows)))
        fits = (giving[pair] for pair in zip(points, labels, strict=True))
        return dict.fromkeys(set.intersection(*fits), 0)

    @cache
    def slot(number: int) -> Slot:
        (sample, labels), i = cases[number // n], number % n
        x, y = sample[i], labels[i]
        training = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :]
        supporters, opponents = dict[int, int](), dict[int, int]()
        for h, loss in contenders(*training).items():
            side = supporters if rows[h][x] == y else opponents
            side[h] = loss
        key = question.key(Training(*training, []), x, i)
        return Slot(key, (*training, x), y, supporters, opponents)

    mistakes, load = 0, [0] * (n * len(cases))
    for clash, weight in zip(clashes, weights, strict=True):
        slots = list(map(slot, subset(clash, "slots", len(load))))
        spend(sum(len(each.supporters) + len(each.opponents) for each in slots), briefly=True)
        require(len({each.key for each in slots}) == 1, "a clash is under several keys")
        if len({each.edge for each in slots}) == 1:
            # One prediction answers them all.
            mistakes += weight * (len({each.label for each in slots}) - 1)
        else:
            is_clash = defeats_weights(slots, len(rows)) if kind.soft else bool(stuck(slots))
            require(is_clash, "slots that are said to clash do not")
            mistakes += weight
        for number in clash:
            load[number] += weight
    total = sum(max(load[i : i + n]) for i in range(0, len(load), n))
    return Fraction(math.ceil(Fraction(mistakes, total)))


def stuck(slots: list[Slot]) -> set[int]:
    """The opponents of the largest set of these slots in which each supporter is an opponent.

    In any order, the first of them has no supporter before it, so a slot that it opposes is wrong.
    """
    while True:
        opposed = set[int]().union(*(each.opponents for each in slots))
        left = [each for each in slots if opposed.issuperset(each.supporters)]
        if len(left) == len(slots):
            return opposed
        slots = left


def defeats_weights(slots: list[Slot], count: int) -> bool:
    """Any psi >= 0 that gets the slots right is at least ``level``, counted in mistakes.

    An opponent must exceed the best supporter. Among those that tie with it, the stuck one whose
    psi is least above its level would lose to no supporter, unless it is a whole level higher.
    Shifting psi changes nothing, so there is none once no level is 0.
    """
    level = [0] * count
    while 0 in level:
        spend(count * len(slots), briefly=True)
        before, tied = level.copy(), []
        for each in slots:
            best = min(before[h] + loss for h, loss in each.supporters.items())
            for h, loss in each.opponents.items():
                level[h] = max(level[h], best - loss)
            sides = (
                {h: 0 for h, loss in side.items() if before[h] + loss == best} for side in each[3:]
            )
            tied.append(Slot(*each[:3], *sides))
        if level == before:
            raised = stuck(tied)
            if not raised:
                return False
            for h in raised:
                level[h] += 1
    return True


def by_answers(
    hypotheses: Class, setting: Setting, table: Any
) -> Callable[..., dict[int, Fraction]]:
    """For each sample with one label hidden, the chance of each label to be predicted."""
    answers, labels = {}, len(hypotheses.labels)
    for entry in listed(table, "the table"):
        require(len(listed(entry, "an entry")) == 5, "an entry has the wrong length")
        sample, seen = (
            tuple(hypotheses.sample(entry[0])),
            tuple(indices(entry[2], "labels", labels)),
        )
        said, chances = ranks(entry[3], "labels", labels), listed(entry[4], "chances")
        chances = [number(chance, "a chance") for chance in chances]
        is_full = sum(chances) == 1 if setting.size == 1 else sum(chances) <= setting.size
        require(
            len(said) == len(chances) and is_full and max([0, *chances]) <= 1, "chances are wrong"
        )
        answers[sample, index(entry[1], "a position", len(sample)), seen] = dict(
            zip(said, chances, strict=True)
        )
    require(len(answers) == len(table), "the table has a repeat")

    def answer(*key: Any) -> dict[int, Fraction]:
        require(key in answers, "the learner has no answer for some training set")
        return answers[key]

    return answer


def audited(hypotheses: Class, statement: Json) -> str:
    """The error of one given learner, which may see the order of a sample."""
    fields(statement, "a statement", "question claim alpha learner")
    question, points = statement["question"], range(len(hypotheses.points))
    keys = (
        "sample"
        if isinstance(question, dict) and "sample" in question
        else "n distinct every_order"
    )
    fields(question, "the question", f"kind {keys}", f"agnostic {EXTENSIONS}")
    require(question["kind"] == "audit", "the question is of no known kind")
    on, learner = Predicting(hypotheses, question), statement["learner"]
    setting = on.setting
    samples: Iterable[Labels]
    if "sample" in question:
        samples = [tuple(hypotheses.sample(question["sample"]))]
        scope = f"the sample {json.dumps([hypotheses.points[x] for x in question['sample']])}"
    else:
        n, distinct = positive(question["n"], "n"), boolean(question["distinct"], "distinct")
        spend(n)
        scope = f"{n} {'distinct points' if distinct else 'points with repeats'}"
        if boolean(question["every_order"], "every_order"):
            samples = permutations(points, n) if distinct else product(points, repeat=n)
            scope += ", in every order"
        else:
            samples = (combinations if distinct else multisets)(points, n)
            scope += ", in the order of the class"

    if type_of(learner) == "psi":
        fields(learner, "the learner", "type denominator table rows")
        rows = [
            tuple(indices(r, "a row", len(hypotheses.labels)))
            for r in listed(learner["rows"], "rows")
        ]
        require(all(len(row) == len(points) for row in rows), "a row has the wrong length")
        psi = Regularizer(on, on.rows + rows, learner["denominator"], learner["table"])
    else:
        require(type_of(learner) == "answers", "that type of learner proves nothing here")
        answer = by_answers(
            hypotheses, setting, fields(learner, "the learner", "type table")["table"]
        )

    def cost(sample: Labels, labels: Labels, i: int) -> Fraction | int:
        seen = labels[:i] + labels[i + 1 :]
        if learner["type"] == "psi":
            ((_, said),) = psi.says(Training(sample[:i] + sample[i + 1 :], seen, []), sample[i], i)
            return on.cost(said, labels[i])
        chances = answer(sample, i, seen)
        if setting.size > 1:
            return 1 - chances.get(labels[i], 0)
        return sum(chance * on.loss(said, labels[i]) for said, chance in chances.items())

    worst: Fraction | int = 0
    for sample in samples:
        for labels in hypotheses.graph(list(sample), setting).vertices:
            paid = sum(cost(sample, labels, i) for i in range(len(sample)))
            worst = max(worst, paid - on.credit(sample, labels))
    alpha, error = number(statement["alpha"]), worst * setting.step
    require(error == alpha, f"the learner's error is {shown(error)}, not {alpha}")
    mode = f"{'agnostic' if setting.agnostic else 'realizable'}{setting.words}"
    return f"the error of the stored learner ({mode}) on {scope} is exactly {alpha}"


# ==== 6. Every class on some points and labels ====

MORE_KEYS = "linear within invariant"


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
        self.setting = Setting.of(hypotheses, question)
        self.where: list[tuple[str, str, Fraction | str]] = []
        for text in map(str, listed(question["where"], "where")):
            match = re.fullmatch("([a-z]+)([<>]=?|=)(.*)", text)
            name, signs, value = match.groups() if match else ("", "", "")
            require(name in QUANTITIES, "a condition is of no known form")
            two_labels = (k, self.setting.size) == (2, 1)
            require("vc" not in (name, value) or two_labels, "vc is not defined here")
            other = value if value in QUANTITIES else number(value, "a condition's number")
            self.where.append((name, signs, other))
        self.scope = f"on {n} points and {k} labels{self.setting.words}"
        self.conditions = " and ".join(question["where"]) or "size>=1"
        self.is_within = "within" in question
        if self.is_within:
            require(isinstance(name := question["within"], str), "within is not text")
            self.count = len(hypotheses.rows)
            called = f", there called {json.dumps(name)}" if name else ""
            self.scope = f"within the class of the certificate{called}{self.setting.words}"
        self.group = [renaming(g, n, k) for g in listed(question.get("invariant", []), "invariant")]
        if self.group:
            self.scope += (
                f", invariant under {' and '.join(map(json.dumps, question['invariant']))}"
            )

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


QUANTITIES: dict[str, Callable[[EveryClass, Json], Fraction | int]] = {
    "size": lambda every, _: len(set(every.hypotheses.rows)),
    "vc": natarajan,
    "natarajan": natarajan,
    # A pseudo-cube is a set in which every margin is d.
    "ds": lambda every, _: every.dimension(lambda graph, d: acyclic_alpha(graph) == d),
    "alpha": fractional_alpha,
    "acyclic": lambda every, _: acyclic_alpha(every.graph(every.points)),
}


def a_class(hypotheses: Class, statement: Json) -> str:
    every = EveryClass(hypotheses, statement.get("question"))
    used = dict.fromkeys(name for each in every.where for name in each[::2] if name in QUANTITIES)
    keys = "question claim rows" if every.is_within else "question claim"
    fields(statement, "a statement", f"{keys} lower upper" if "alpha" in used else keys)
    subject = "the class"
    if every.is_within:
        every.hypotheses = copy(hypotheses)
        numbers = subset(statement["rows"], "rows", len(hypotheses.rows))
        every.hypotheses.rows = [hypotheses.rows[h] for h in numbers]
        subject = f"a class of {len(set(every.hypotheses.rows))} hypotheses"
    rows = set(every.hypotheses.rows)
    require(all(rows.issuperset(map(g, rows)) for g in every.group), "the class is not invariant")
    measured: dict[object, Fraction | int] = {q: QUANTITIES[str(q)](every, statement) for q in used}
    for name, signs, other in every.where:
        value = measured[other] if isinstance(other, str) else other
        sign = "=" if measured[name] == value else ">" if measured[name] > value else "<"
        require(sign in signs, f"the class has {name}={measured[name]}")
    return f"{subject}, {every.scope}, has {every.conditions}"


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
        require(proof.get("alpha") == "0", "the proof is of another formula")
        part = {key: proof[key] for key in ("cube", "cuts", "shadow_cuts") if key in proof}
        by_proof(statement["question"] | part, every.setting, proof)
    trusted = "this is a DRAT proof, which trusts the encoder and its symmetry breaking"
    scope = f"{every.scope}," if every.is_within or every.group else every.scope
    return f"no class {scope} has {every.conditions}; {trusted}"


# ==== 7. DRAT proofs, which only ``oigsat verify`` can check ====

# Given a question and the evidence of type "proof": why the proof is wrong, or None if it is right.
ProofChecker = Callable[[Json, Json], str | None]


class NeedsProofChecker(Exception):
    """The evidence includes a DRAT proof. What needs none has been ``verified``."""

    verified: tuple[str, ...] = ()


def by_proof(question: Json, setting: Setting, proof: Json) -> tuple[Fraction, str]:
    """It refutes a formula that has a solution if its alpha, counted in steps, suffices."""
    require(not setting.fractional, "a DRAT proof says nothing about fractions")
    refuted, check_proof = number(proof.get("alpha")), WORK.get().check_proof
    if check_proof is None:
        raise NeedsProofChecker("the evidence includes a DRAT proof; use `oigsat verify`")
    complaint = check_proof(question, proof)
    require(complaint is None, f"the DRAT proof fails: {complaint}")
    trusted = "; the lower bound is a DRAT proof, and this evidence trusts the encoder"
    return (refuted + 1) * setting.step, trusted


# ==== 8. Quicker twins. Each returns what its definition does, and is tested against it. ====


def quick_edges_of(vertices: list[Labels]) -> Iterator[Iterable[list[int]]]:
    """Numbers stand for the labels before a position, and for those after it."""
    columns = list(zip(*vertices, strict=True))
    after = list(prefixes(columns[::-1]))
    for before in prefixes(columns):
        spend(0)
        alike: dict[tuple[int, int], list[int]] = {}
        for v, rest in enumerate(zip(before, after.pop(), strict=True)):
            alike.setdefault(rest, []).append(v)
        yield alike.values()


def prefixes(columns: list[Labels]) -> Iterator[list[int]]:
    """Before each column, a number for each row, equal just where the rows agree so far."""
    numbers = [0] * len(columns[0]) if columns else []
    for done, column in enumerate(columns, 1):
        yield numbers
        radix = max(column) + 1
        numbers = [number * radix + label for number, label in zip(numbers, column, strict=True)]
        if done % 16 == 0:
            small = {number: row for row, number in enumerate(numbers)}
            numbers = [small[number] for number in numbers]


def lines(grid: list[int], k: int) -> Iterator[Labels]:
    """The entries that differ only at the first position. End to end, that position is last."""
    part = len(grid) // k
    return zip(*(grid[i * part : (i + 1) * part] for i in range(k)), strict=True)


def quick_credits_of(vertices: list[Labels], rows: set[Labels], setting: Setting) -> list[int]:
    """A credit is a sum over the positions, so they can be dealt with one at a time."""
    n, labels = len(vertices[0]), setting.labels
    if not setting.loss and setting.mark is None:
        credit = [0 if vertex in rows else n for vertex in vertices]
        for _ in range(n):
            near = ((line, min(line) + 1) for line in lines(credit, len(labels)))
            credit = [own if own < most else most for line, most in near for own in line]
        return credit
    tables = {row: [0] for row in rows}
    for _ in range(n):
        merged: dict[Labels, list[int]] = {}
        for row, rest in tables.items():
            spend(len(row) + len(rest) * len(labels), briefly=True)
            here = setting.loss[row[-1]] if setting.loss else [row[-1] != y for y in labels]
            paid = [first + later for first in here for later in rest]
            merged[row[:-1]] = list(map(min, merged.get(row[:-1], paid), paid))
        tables = merged
    return tables[()]


def quick_numerals(digits: str, width: int) -> list[int]:
    """One place at a time, for all the numerals."""
    values = digits.encode().translate(DIGIT_VALUES)
    numbers = list(values[::width])
    for place in range(1, width):
        numbers = [36 * high + low for high, low in zip(numbers, values[place::width], strict=True)]
    return numbers


DIGIT_VALUES = bytes.maketrans(b"0123456789abcdefghijklmnopqrstuvwxyz", bytes(range(36)))


class Bits:
    """The class as numbers: each row with a field for each point, and sets of rows."""

    def __init__(self, tree: Tree) -> None:
        self.rows, self.width = tree.rows, max(map(max, tree.rows)).bit_length() or 1
        self.kept: list[tuple[int, list[int]]] = []

    @cached_property
    def numbers(self) -> list[int]:
        return [int("".join(f"{y:0{self.width}b}" for y in reversed(r)), 2) for r in self.rows]

    def fields(self, points: Iterable[int]) -> int:
        bits, ones = ["0" * self.width] * len(self.rows[0]), "1" * self.width
        for x in points:
            bits[~x] = ones
        return int("".join(bits), 2)

    def distinct(self, mask: int) -> Iterable[int]:
        """The rows within a mask, once each. They come from those within a wider one, if any."""
        while self.kept and mask & ~self.kept[-1][0]:
            self.kept.pop()
        wider, rows = self.kept[-1] if self.kept else (None, self.numbers)
        if mask != wider:
            self.kept.append((mask, rows := list({row & mask: None for row in rows})))
        return rows

    @cached_property
    def giving(self) -> list[dict[int, int]]:
        """For each point and label, the rows that give it."""
        spend(len(self.rows) * sum(map(len, map(set, zip(*self.rows, strict=True)))), briefly=True)
        columns = zip(*self.rows[::-1], strict=True)
        return [
            {y: int("".join("1" if y == z else "0" for z in column), 2) for y in set(column)}
            for column in columns
        ]


def quick_distinct_rows(tree: Tree, points: list[int]) -> Iterable[int]:
    """A mask restricts a row's fields to the points."""
    mask = tree.bits.fields(points)
    return {number & mask: h for h, number in enumerate(tree.bits.numbers)}.values()


def quick_cell_graph(leaf: Leaf) -> tuple[list[int], list[list[int]]]:
    """The same with masks. An edge goes by its first cell, and a repeated point has none."""
    bits, taken, mark = leaf.tree.bits, leaf.taken, leaf.setting.mark
    mask, field, edges = bits.fields(taken), 2**bits.width - 1, []
    cells = Counter([row & mask for row in bits.distinct(mask | bits.fields(leaf.candidates))])
    for cell in [] if mark is None else list(cells):
        if any(cell >> x * bits.width & field == mark for x in taken):
            del cells[cell]
    for x in (x for x in taken if taken.count(x) == 1):
        first: dict[int, int] = {}
        found: dict[int, list[int]] = {}
        others = mask ^ field << x * bits.width
        for c, cell in enumerate(cells):
            if (one := first.setdefault(cell & others, c)) != c:
                found.setdefault(one, [one]).append(c)
        edges += [found[one] for one in sorted(found) if len(found[one]) > leaf.setting.size]
    return list(cells.values()), edges


def quick_layer_losses(
    most: list[int], edges: list[list[int]], size: int, unit: int, shares: list[int]
) -> list[list[int]]:
    """Members leave an edge as the layers rise, and a pair needs no sum."""
    lost, given, used, few = [[0] * m for m in most], iter(shares), 0, max(size, 2)
    for edge in edges:
        layer = 0
        while len(edge) > few:
            rest, higher, last, above = size * unit, [], edge[-1], layer + 1
            for c in edge:
                share = rest if c == last else next(given, 0)
                lost[c][layer] += unit - share
                rest -= share
                if most[c] > above:
                    higher.append(c)
            if not 0 <= share <= unit:
                raise Invalid(MISFIT)
            edge, layer, used = higher, above, used + len(edge) - 1
        if len(edge) > size:
            one, two = edge
            depth = most[one] if most[one] < most[two] else most[two]
            used += depth - layer
            while layer < depth:
                share = next(given, 0)
                lost[one][layer] += unit - share
                lost[two][layer] += share
                layer += 1
    require(used == len(shares), MISFIT)
    return lost


def quick_split_off(tree: Tree, cell: Labels) -> list[tuple[int, int]]:
    """Sets of rows are bits."""
    rows, mark, offs = sum(1 << h for h in cell), tree.setting.mark, []
    spend(len(tree.copies) * (4 + len(tree.rows) // 200), briefly=True)
    for x in tree.copies:
        times = [(rows & some).bit_count() for y, some in tree.bits.giving[x].items() if y != mark]
        if off := sum(sorted(times)[: -tree.setting.size]):
            offs.append((off, x))
    return sorted(offs, reverse=True)


def quick_shatters(tree: Tree, count: int, half: tuple[int, bool] | None) -> bool:
    """Sets of rows are bits. A point must split each group that those before it have made."""

    def splits(groups: list[int], points: list[int], more: int) -> bool:
        spend(len(points) * len(groups) * (1 + len(tree.rows) // 2000), briefly=True)
        for group in groups:
            points = [ones for ones in points if 0 != group & ones != group]
        parts = ([g & side for g in groups for side in (ones, ~ones)] for ones in points)
        return any(more == 1 or splits(h, points[i:], more - 1) for i, h in enumerate(parts, 1))

    agreeing = {x: tree.bits.giving[x][tree.rows[0][x]] for x in tree.copies}
    rows = 2 ** len(tree.rows) - 1
    if half:
        rows &= agreeing[half[0]] if half[1] else ~agreeing[half[0]]
    return splits([rows], list(agreeing.values()), count)


def quick_least_credits(cells: dict[Labels, int], k: int, taken: int, room: int) -> int:
    """Polynomials in z, whose coefficient d counts the rows at distance d from a labelling."""
    z = sum(cells.values()) * k**room + 1
    near = [cells.get(labels, 0) for labels in product(range(k), repeat=taken)]
    for _ in range(taken):
        near = [own + z * (sum(line) - own) for line in lines(near, k) for own in line]
    credits, spheres, words = 0, (1 + (k - 1) * z) ** room, k**room
    for polynomial in near:
        rest, uncovered = polynomial * spheres, words
        while uncovered > 0 and rest:
            rest, sphere = divmod(rest, z)
            uncovered -= sphere
            credits += max(uncovered, 0)
    return credits


TWINS: dict[object, object] = {
    edges_of: quick_edges_of,
    credits_of: quick_credits_of,
    numerals: quick_numerals,
    distinct_rows: quick_distinct_rows,
    cell_graph: quick_cell_graph,
    layer_losses: quick_layer_losses,
    split_off: quick_split_off,
    shatters: quick_shatters,
    least_credits: quick_least_credits,
}


def quickly(definition: Function) -> Function:
    return definition if WORK.get().plain else cast(Function, TWINS[definition])


# ==== 9. Versions, and the evidence that only earlier releases wrote ====

# What each version of the format added: types of evidence, kinds, and keys of a kind of question.
ADDED_IN = {
    2: "tree, packed, lotteries, extremal, hall.up_to, learner.fractional, sample.list_size, "
    "sample.undefined, sample.loss, hall.list_size, hall.undefined, hall.loss",
    3: "weighted-global, weighted-local, psi, clashes, learner.repeats, layers, sparse peeling, "
    "prefix, halves, ds, extremal.within, extremal.invariant, comparison",
    4: "audit, learner.agnostic, learner.list_size, learner.undefined, learner.loss, "
    "proof.learner, proof.given",
}
VERSION = max(ADDED_IN)


def terms_of(part: Json) -> Iterator[str]:
    """What a part of a certificate uses, as ``ADDED_IN`` would name it."""
    if part.get("trees"):
        yield "tree"
    for key, value in part.items():
        yield f"{part.get('kind', part.get('type'))}.{key}"
        if key in ("type", "kind", "learner"):
            yield str(value)
        # These two hold the user's own words.
        if key in ("class", "loss"):
            continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from terms_of(item)
            elif key == "where" and str(item)[-1:].isalpha():
                yield "comparison"


def require_version(certificate: Json, stated: int) -> None:
    """A checker that was written for the stated version must be able to read all of it."""
    later = {term: v for v, terms in ADDED_IN.items() if v > stated for term in terms.split(", ")}
    try:
        used = set(terms_of(certificate)) if later else set()
    except RecursionError:
        raise Invalid("it is nested too deeply") from None
    for term, version in later.items():
        require(term not in used, f"it states version {stated}, but {term!r} came in {version}")


def samples_that_matter(question: EverySample) -> Iterator[Labels]:
    """Sorted samples that between them attain the maximum.

    Realizable: no edge lies at a repeated point, so the graph falls apart by the labels of the
    repeated points. Repeating only one of them, the *filler*, joins parts and keeps every edge.
    """
    points, n = range(len(question.hypotheses.points)), question.n
    if question.setting.agnostic and not question.distinct:
        yield from multisets(points, n)
        return
    yield from combinations(points, n)
    for size in range(0 if question.distinct else min(n - 1, len(points))):
        for once in combinations(points, size):
            for filler in (point for point in points if point not in once):
                yield tuple(sorted((*once, *[filler] * (n - size))))


@COVERS.add("every sample", when=lambda question: not question.up_to)
def one_by_one(question: EverySample, samples: Any) -> tuple[Fraction, list[str]]:
    hypotheses, worst = question.hypotheses, Fraction(0)
    entries = (fields(each, "an entry", "sample evidence") for each in listed(samples, "samples"))
    given = {tuple(hypotheses.sample(entry["sample"])): entry["evidence"] for entry in entries}
    for sample in samples_that_matter(question):
        require(sample in given, f"there is no orientation for the sample {list(sample[:40])}")
        graph = hypotheses.graph(list(sample), question.setting)
        worst = max(worst, LEARNERS.apply(graph, given[sample]))
    return worst, []


def compresses(leaf: Leaf) -> bool:
    fits = not leaf.taken if leaf.is_last else not leaf.setting.acyclic
    return has_cells(leaf) and fits and WORK.get().version == 2


@LEAVES.add(A_LEARNER, when=compresses)
def compression(leaf: Leaf, /, **learner: Any) -> bool:
    """No sample needs more than the class in which each cell counts its rows in binary."""
    cells = leaf.cells()
    if width := (max(cells.values()) - 1).bit_length():
        leaf.relies_on("the compression bound (Harper's inequality)")
    binary = list(product((0, 1), repeat=width))
    rows = {cell + numeral for cell, count in cells.items() for numeral in binary[:count]}
    return bool(LEARNERS.apply(Graph(rows, leaf.tree.plain), learner) <= leaf.tree.alpha)


# ==== 10. The shapes of JSON, the limit on the work, and the command ====


def fields(value: Any, what: str, needed: str, optional: str = "") -> Json:
    """An object with these keys and no others, so that it says nothing that goes unchecked."""
    require(isinstance(value, dict), f"{what} is not an object")
    for key in needed.split():
        require(key in value, f"{what} lacks {key!r}")
    for key in value:
        require(key in f"{needed} {optional}".split(), f"{what} has the unknown key {key!a}")
    return dict(value)


def type_of(evidence: Any) -> str:
    require(isinstance(evidence, dict), "the evidence is missing or is not an object")
    return str(evidence.get("type"))


def arguments(rule: Any, evidence: Json, what: str) -> Json:
    """The keys are the rule's parameters. A rule with ``**`` passes all on to another table."""
    code = rule.__code__
    if code.co_flags & inspect.CO_VARKEYWORDS:
        return evidence
    keys = code.co_varnames[1 : code.co_argcount]
    fields(evidence, f"the {what}", " ".join(("type", *keys)))
    return {key: evidence[key] for key in keys}


def listed(value: Any, what: str) -> list[Any]:
    require(isinstance(value, list), f"{what} is not a list")
    return cast(list[Any], value)


def indices(value: Any, what: str, below: int) -> list[int]:
    in_range = all(type(item) is int and 0 <= item < below for item in listed(value, what))
    require(in_range, f"{what} must hold whole numbers from 0 to {below - 1}")
    return list(value)


def index(value: Any, what: str, below: int) -> int:
    return indices([value], what, below)[0]


def chosen(value: Any, what: str, among: list[Item]) -> Item:
    return among[index(value, what, len(among))]


def named(table: dict[str, Item], name: Any, complaint: str) -> Item:
    require(isinstance(name, str) and name in table, complaint)
    return table[name]


def ranks(value: Any, what: str, below: int) -> dict[int, int]:
    """The place of each item in a list that has none twice."""
    places = {item: place for place, item in enumerate(indices(value, what, below))}
    require(len(places) == len(value), f"the list of {what} has a repeat")
    return places


def subset(value: Any, what: str, below: int) -> set[int]:
    require(value, f"the list of {what} is empty")
    return set(ranks(value, what, below))


def weighting(value: Any, count: int) -> list[int]:
    whole = all(type(item) is int and item >= 0 for item in listed(value, "weights"))
    require(whole and len(value) == count and any(value), "the weights are wrong")
    return list(value)


def names(value: Any, what: str) -> list[str]:
    require(all(isinstance(name, str) for name in listed(value, what)), f"{what} must hold text")
    require(value and len(set(value)) == len(value), f"{what} is empty or holds a name twice")
    return list(value)


def boolean(value: Any, what: str) -> bool:
    require(isinstance(value, bool), f"{what} is not true or false")
    return bool(value)


def positive(value: Any, what: str) -> int:
    require(type(value) is int and value > 0, f"{what} is not a positive whole number")
    return int(value)


def number(value: Any, what: str = "alpha") -> Fraction:
    exact = isinstance(value, str) and re.fullmatch(r"[0-9]{1,4000}(/[1-9][0-9]{0,3999})?", value)
    require(exact, f'{what} is not an exact number such as "2" or "7/5"')
    return Fraction(value)


def shown(value: Fraction | int) -> str:
    """Python prints no number of more than 4,300 digits."""
    return str(value) if max(value.as_integer_ratio()) < 10**4300 else "a very long fraction"


class Refused(Exception):
    """The certificate was not examined: it is too large, or of a later version."""


@dataclass
class Work:
    """One check's options, for the block of a ``with``. ``watch`` may raise, to stop the check."""

    max_cells: int = MAX_CELLS
    check_proof: ProofChecker | None = None
    watch: Callable[[int], object] | None = None
    plain: bool = False
    version: int = VERSION
    spent: int = 0

    def __enter__(self) -> None:
        self.token = WORK.set(self)

    def __exit__(self, *_: object) -> None:
        WORK.reset(self.token)


WORK: ContextVar[Work] = ContextVar("work")


def spend(cells: int, briefly: bool = False) -> None:
    """Work at a leaf of a tree holds no memory for long, so it counts a twentieth."""
    work = WORK.get()
    work.spent += 1 + cells // 20 if briefly else cells
    if work.watch:
        work.watch(work.spent)
    if max(work.spent, cells) > work.max_cells:
        raise Refused(
            f"the certificate's graphs are too large: over {work.max_cells:,} cells "
            "(rows x points); --max-certificate-size raises the limit"
        )


QUESTIONS: dict[str, type[OneSample | EverySample | Learner]]
QUESTIONS = {"sample": OneSample, "hall": EverySample, "learner": Learner}
STATEMENTS = {**dict.fromkeys(CLAIMS, about_alpha), "found": a_class, "none": no_class}
STATEMENTS["errs"] = audited


def read_question(hypotheses: Class, question: Any) -> OneSample | EverySample | Learner:
    kind = question.get("kind") if isinstance(question, dict) else None
    return named(QUESTIONS, kind, "the question is of no known kind")(hypotheses, question)


def check(
    certificate: Any,
    max_cells: int = MAX_CELLS,
    check_proof: ProofChecker | None = None,
    watch: Callable[[int], object] | None = None,
    plain: bool = False,
) -> list[str]:
    """What the certificate proves, a sentence for each statement; otherwise an exception."""
    ours = isinstance(certificate, dict) and certificate.get("format") == FORMAT
    require(ours, "this is not an oigsat certificate")
    version = positive(certificate.get("version"), "the version")
    if version > VERSION:
        raise Refused(f"the certificate's format is later than version {VERSION}; upgrade oigsat")
    fields(certificate, "the certificate", "format version class statements", "writer trees")
    require_version(certificate, version)
    hypotheses, sentences, undecided = Class(certificate["class"]), [], None
    statements = listed(certificate["statements"], "statements")
    require(statements, "the certificate states nothing")
    with Work(max_cells, check_proof, watch, plain, version):
        trees = listed(certificate.get("trees", []), "trees")
        hypotheses.trees = [Tree(hypotheses, tree) for tree in trees]
        for statement in statements:
            claim = statement.get("claim") if isinstance(statement, dict) else None
            verify = named(STATEMENTS, claim, "a statement has no known claim")
            try:
                sentences.append(verify(hypotheses, statement))
            except NeedsProofChecker as error:
                undecided = error
                if claim == "optimal":
                    half = {key: statement[key] for key in ("question", "alpha", "upper")}
                    sentences.append(about_alpha(hypotheses, half | {"claim": "holds"}))
    # Where no class exists, the certificate's own only names the points and labels.
    if sentences and any(s["claim"] != "none" or "within" in s["question"] for s in statements):
        counts = len(set(hypotheses.rows)), len(hypotheses.points), len(hypotheses.labels)
        sentences.insert(0, "the class has {} hypotheses, {} points, {} labels".format(*counts))
    if undecided:
        undecided.verified = tuple(sentences)
        raise undecided
    return sentences


def parse(content: bytes) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        # Otherwise a reader of the file and this checker could see different claims.
        require(len(dict(pairs)) == len(pairs), "an object has a key twice")
        return dict(pairs)

    try:
        return json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"it is not JSON: {error}") from None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--max-certificate-size", type=int, default=MAX_CELLS, metavar="CELLS")
    parser.add_argument("--plain", action="store_true", help="use no quicker twin of a definition")
    given = parser.parse_args()
    try:
        certificate = parse(given.certificate.read_bytes())
        sentences = check(certificate, given.max_certificate_size, plain=given.plain)
    except Invalid as error:
        print(f"invalid: {error}")
        return 1
    except (Refused, OSError, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    except NeedsProofChecker as error:
        print(f"not decided: {error}")
        if error.verified:
            print("verified without it:", *error.verified, sep="\n  ")
        return 3
    print("verified:", *sentences, sep="\n  ")
    return 0


if __name__ == "__main__":
    sys.exit(main())
