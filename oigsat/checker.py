"""The lone checker of oigsat certificates:  python -I -S checker.py CERTIFICATE

It uses the standard library and exact arithmetic only, shares no code with the program that
writes certificates, and rebuilds every graph from the class that the certificate holds.

Exit status: 0 valid (a valid refutation too), 1 invalid, 2 unreadable or too large, 3 not decided
because the evidence includes a DRAT proof, which needs ``oigsat verify``.
"""

import argparse
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import (
    accumulate,
    chain,
    combinations,
    combinations_with_replacement,
    islice,
    product,
)
from pathlib import Path
from typing import Any

FORMAT = "oigsat certificate"
VERSION = 2
MAX_CELLS = 30_000_000

# Given a question and the evidence of type "proof": why the proof is wrong, or None if it is right.
ProofChecker = Callable[[dict[str, Any], dict[str, Any]], str | None]
# Called often, with the work done so far. It may raise an exception to stop the check.
Watch = Callable[[int], object]
Labels = tuple[int, ...]


class Invalid(Exception):
    """The certificate does not prove its claim."""


class Refused(Exception):
    """The certificate was not examined: it is too large, or of a later version."""


class NeedsProofChecker(Exception):
    """The evidence includes a DRAT proof."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def fields(value: Any, what: str, needed: str, optional: str = "") -> dict[str, Any]:
    """An object with these keys and no others, so that it says nothing that goes unchecked."""
    require(isinstance(value, dict), f"{what} is not an object")
    for key in needed.split():
        require(key in value, f"{what} lacks {key!r}")
    for key in value:
        require(key in f"{needed} {optional}".split(), f"{what} has the unknown key {key!a}")
    return dict(value)


def listed(value: Any, what: str) -> list[Any]:
    require(isinstance(value, list), f"{what} is not a list")
    return list(value)


def indices(value: Any, what: str, below: int) -> list[int]:
    in_range = all(type(item) is int and 0 <= item < below for item in listed(value, what))
    require(in_range, f"{what} must hold whole numbers from 0 to {below - 1}")
    return list(value)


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


def shown(value: Fraction) -> str:
    """Python prints no number of more than 4,300 digits."""
    return str(value) if max(value.as_integer_ratio()) < 10**4300 else "a very long fraction"


def type_of(evidence: Any) -> Any:
    require(isinstance(evidence, dict), "the evidence is missing or is not an object")
    return evidence.get("type")


class Class:
    """The hypothesis class, and the allowance for the work done on it."""

    def __init__(self, stored: Any, max_cells: int = MAX_CELLS, watch: Watch | None = None) -> None:
        stored = fields(stored, "the class", "points labels rows")
        self.points = names(stored["points"], "points")
        self.labels = names(stored["labels"], "labels")
        rows = listed(stored["rows"], "rows")
        self.rows = [tuple(indices(row, "a row", len(self.labels))) for row in rows]
        require(self.rows, "the class has no rows")
        require(
            all(len(row) == len(self.points) for row in self.rows), "a row has the wrong length"
        )
        self.max_cells, self.spent, self.watch = max_cells, 0, watch
        self.trees: list[Tree] = []

    def spend(self, cells: int, briefly: bool = False) -> None:
        """Work at a leaf of a tree holds no memory for long, so it counts a twentieth."""
        self.spent += 1 + cells // 20 if briefly else cells
        if self.watch:
            self.watch(self.spent)
        if max(self.spent, cells) > self.max_cells:
            raise Refused(
                f"the certificate's graphs are too large: over {self.max_cells:,} cells "
                "(rows x points); --max-certificate-size raises the limit"
            )

    def sample(self, stored: Any) -> list[int]:
        sample = indices(stored, "a sample", len(self.points))
        require(sample, "a sample is empty")
        return sample

    def graph(self, sample: list[int], setting: "Setting", briefly: bool = False) -> "Graph":
        everything = len(setting.labels) ** min(len(sample), 64) if setting.agnostic else 0
        self.spend(len(sample) * max(len(self.rows), everything), briefly)
        return Graph(self, {tuple([row[x] for x in sample]) for row in self.rows}, setting)

    def __str__(self) -> str:
        counts = len(set(self.rows)), len(self.points), len(self.labels)
        return "{} hypotheses, {} points, {} labels".format(*counts)


def prefixes(columns: Iterable[Labels], radix: int, count: int) -> Iterator[list[int]]:
    """Before each column, a number for each row, equal just where the rows agree so far."""
    numbers = [0] * count
    for done, column in enumerate(columns, 1):
        yield numbers
        numbers = [number * radix + label for number, label in zip(numbers, column, strict=True)]
        if done % 16 == 0:
            small = {number: row for row, number in enumerate(numbers)}
            numbers = [small[number] for number in numbers]


class Graph:
    """Vertices in lexicographic order; edges by position, then by their first vertex.

    An edge has ``size`` heads. One with no more vertices costs nothing, and is left out.
    """

    def __init__(self, hypotheses: Class, realized: set[Labels], setting: "Setting") -> None:
        n, radix, agnostic = len(min(realized)), len(hypotheses.labels), setting.agnostic
        self.spend, self.size = hypotheses.spend, setting.size
        defined = (
            realized if setting.mark is None else [v for v in realized if setting.mark not in v]
        )
        self.vertices = list(product(setting.labels, repeat=n)) if agnostic else sorted(defined)
        self.edges: list[list[int]] = []
        self.positions: list[int] = []
        columns, sizes = list(zip(*self.vertices, strict=True)), (radix + 1, len(self.vertices))
        after = list(prefixes(reversed(columns), *sizes))
        for position, before in enumerate(prefixes(columns, *sizes)):
            hypotheses.spend(0)
            alike: dict[tuple[int, int], list[int]] = {}
            for vertex, rest in enumerate(zip(before, after.pop(), strict=True)):
                alike.setdefault(rest, []).append(vertex)
            self.edges += [edge for edge in alike.values() if len(edge) > self.size]
            self.positions += [position] * (len(self.edges) - len(self.positions))
        if agnostic and (setting.loss or setting.mark is not None):
            self.credit = self.least_costs(realized, setting)
            return
        # The distance to the class is a sum over positions, and the edges come by position.
        self.credit = [0 if vertex in realized else n for vertex in self.vertices]
        for edge in self.edges if agnostic else ():
            nearest = min(self.credit[v] for v in edge)
            for v in edge:
                self.credit[v] = min(self.credit[v], nearest + 1)

    def least_costs(self, rows: set[Labels], setting: "Setting") -> list[int]:
        """What the best row pays on each vertex. Rows with one prefix merge, from the back."""
        tables = {row: [0] for row in rows}
        while () not in tables:
            merged: dict[Labels, list[int]] = {}
            for row, rest in tables.items():
                self.spend(len(row) + len(rest) * len(setting.labels), briefly=True)
                here = (
                    setting.loss[row[-1]]
                    if setting.loss
                    else [row[-1] != y for y in setting.labels]
                )
                paid = [first + later for first in here for later in rest]
                merged[row[:-1]] = list(map(min, merged.get(row[:-1], paid), paid))
            tables = merged
        return tables[()]

    def subset(self, stored: Any) -> set[int]:
        chosen = set(indices(stored, "vertices", len(self.vertices)))
        require(chosen and len(chosen) == len(stored), "the vertex list is empty or has a repeat")
        return chosen

    def density(self, subset: set[int]) -> Fraction:
        """Of m members in the set, all but ``size`` lose the edge; some vertex loses the mean."""
        lost = sum(max(sum(v in subset for v in edge) - self.size, 0) for edge in self.edges)
        return Fraction(lost - sum(self.credit[v] for v in subset), len(subset))

    def margins(self, subset: set[int]) -> dict[int, int]:
        """The set's last vertex in an order loses every edge that has over ``size`` of the set."""
        margin = {v: -self.credit[v] for v in subset}
        for edge in self.edges:
            inside = [v for v in edge if v in subset]
            for v in inside if len(inside) > self.size else ():
                margin[v] += 1
        return margin

    def distributions(self, evidence: Any) -> tuple[int, list[int]]:
        """An orientation as a denominator, and a numerator for each member of each edge in turn."""
        if type_of(evidence) == "shares":
            evidence = fields(evidence, "the orientation", "type denominator shares")
            unit = positive(evidence["denominator"], "the denominator")
            shares = indices(evidence["shares"], "shares", unit + 1)
            require(len(shares) == sum(map(len, self.edges)), "the number of shares is wrong")
            return unit, shares
        if type_of(evidence) == "packed":
            evidence = fields(evidence, "the orientation", "type denominator digits")
            return self.unpacked(
                positive(evidence["denominator"], "the denominator"), evidence["digits"]
            )
        if type_of(evidence) == "order":
            order = fields(evidence, "the order", "type vertices")["vertices"]
            listing = sorted(indices(order, "vertices", len(self.vertices)))
            require(listing == list(range(len(self.vertices))), "the order leaves out a vertex")
            rank = {vertex: place for place, vertex in enumerate(order)}
            heads = [v for e in self.edges for v in sorted(e, key=rank.__getitem__)[: self.size]]
        else:
            stored = fields(evidence, "the orientation", "type heads")["heads"]
            heads = indices(stored, "heads", len(self.vertices))
            right = len(heads) == self.size * len(self.edges)
            require(right, "the number of heads is not that of the edges")
        lists = (heads[i : i + self.size] for i in range(0, len(heads), self.size))
        return 1, [int(v in own) for edge, own in zip(self.edges, lists, strict=True) for v in edge]

    def unpacked(self, unit: int, digits: Any) -> tuple[int, list[int]]:
        """Shares in base 36, as wide as ``unit`` is; the last member of an edge gets the rest."""
        width = next((width for width in range(1, 9) if 36**width > unit), 0)
        length = width * sum(len(edge) - 1 for edge in self.edges)
        written = width and isinstance(digits, str) and re.fullmatch("[0-9a-z]*", digits)
        require(written and len(digits) == length, "the packed shares do not fit the graph")
        given = (int(digits[i : i + width], 36) for i in range(0, length, width))
        shares: list[int] = []
        for edge in self.edges:
            some = list(islice(given, len(edge) - 1))
            shares += *some, self.size * unit - sum(some)
        require(min(shares, default=0) >= 0, "the shares of an edge sum to too much")
        require(max(shares, default=0) <= unit, "a share is more than the whole")
        return unit, shares

    def worst_error(self, unit: int, shares: list[int]) -> Fraction:
        """The most, over vertices, of the expected out-degree less the credit."""
        error = [-unit * credit for credit in self.credit]
        remaining, whole = iter(shares), self.size * unit
        heads = "one head" if self.size == 1 else f"{self.size} heads"
        for edge in self.edges:
            total = 0
            for v, share in zip(edge, remaining, strict=False):
                error[v] += unit - share
                total += share
            require(total == whole, f"an edge does not have exactly {heads} among its vertices")
        return Fraction(max(error, default=0), unit)

    def truths(self, loss: list[list[int]]) -> Iterator[list[tuple[int, int]]]:
        """For each edge, its vertices with their labels at its position."""
        for position, edge in zip(self.positions, self.edges, strict=True):
            self.spend(len(edge) * len(loss), briefly=True)
            yield [(v, self.vertices[v][position]) for v in edge]

    def worst_loss(self, loss: list[list[int]], unit: int, shares: list[int]) -> Fraction:
        """The same under a loss, where each edge has a share for every label."""
        error, count = [-unit * credit for credit in self.credit], len(loss)
        require(len(shares) == count * len(self.edges), "the number of predictions is wrong")
        for edge, truths in enumerate(self.truths(loss)):
            own = shares[edge * count : (edge + 1) * count]
            require(sum(own) == unit, "an edge's predictions are not a distribution")
            for v, y in truths:
                error[v] += sum(share * row[y] for share, row in zip(own, loss, strict=True))
        return Fraction(max(error), unit)

    def best_reply(self, loss: list[list[int]], prior: list[int]) -> Fraction:
        """Some vertex pays at least the mean, and each edge at least its cheapest prediction."""
        paid = sum(
            min(sum(prior[v] * row[y] for v, y in truths) for row in loss)
            for truths in self.truths(loss)
        )
        credit = sum(weight * c for weight, c in zip(prior, self.credit, strict=True))
        return Fraction(paid - credit, sum(prior))


def loss_table(labels: list[str], stored: Any) -> list[list[Fraction]]:
    """The loss of each prediction, for each truth."""
    if stored in ("absolute", "squared"):
        written = r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99}|/[1-9][0-9]{0,99})?"
        require(all(re.fullmatch(written, label) for label in labels), "a label is no number")
        values = list(map(Fraction, labels))
        return [[abs(p - y) ** (1 + (stored == "squared")) for y in values] for p in values]
    rows = isinstance(stored, dict) and all(isinstance(row, dict) for row in stored.values())
    require(rows, "the loss is not absolute, squared or a table")
    table = {(p, y): number(loss, "a loss") for p, row in stored.items() for y, loss in row.items()}
    require(all(pair in table for pair in product(labels, labels)), "the loss lacks a label")
    require(not any(table[p, y] for p, y in table if p == y), "a right prediction has a loss")
    return [[table[p, y] for y in labels] for p in labels]


class Setting:
    """Which graph and which optimum are meant, and so which evidence counts."""

    KEYS = "kind agnostic fractional acyclic"
    OPTIONAL = "list_size undefined loss"

    def __init__(self, hypotheses: Class, question: dict[str, Any]) -> None:
        self.agnostic = boolean(question["agnostic"], "agnostic")
        self.fractional = boolean(question["fractional"], "fractional")
        self.acyclic = boolean(question["acyclic"], "acyclic")
        require(not (self.fractional and self.acyclic), "the question is fractional and acyclic")
        self.size = positive(question.get("list_size", 1), "list_size")
        self.more = f", lists of {self.size}" * (self.size > 1)
        self.mark: int | None = None
        if "undefined" in question:
            (mark,) = names([question["undefined"]], "undefined")
            self.mark = hypotheses.labels.index(mark) if mark in hypotheses.labels else None
            self.more += f", {json.dumps(mark)} undefined"
        self.labels = [y for y in range(len(hypotheses.labels)) if y != self.mark]
        require(self.labels, "the class has no label but the undefined mark")
        # Losses and their credits are whole numbers of steps, and so is a deterministic alpha.
        self.loss: list[list[int]] = []
        self.step = Fraction(1)
        if "loss" in question:
            require(not (self.more or self.acyclic), "a loss goes with no list, mark or order")
            hypotheses.spend(len(self.labels) ** 2)
            table = loss_table(hypotheses.labels, question["loss"])
            over, under = zip(*(each.as_integer_ratio() for each in chain(*table)), strict=True)
            self.step = Fraction(math.gcd(*over) or 1, math.lcm(*under))
            self.loss = [[each // self.step for each in row] for row in table]
            self.more = f", loss {json.dumps(question['loss'])}"
        if self.loss or self.mark is not None:
            self.more += f", labels {json.dumps([hypotheses.labels[y] for y in self.labels])}"

    @classmethod
    def plain(cls, hypotheses: Class, fractional: Any, acyclic: bool = False) -> "Setting":
        return cls(hypotheses, {"agnostic": False, "fractional": fractional, "acyclic": acyclic})

    def allows(self, alpha: Fraction) -> bool:
        return bool(self.fractional or self.loss or alpha.denominator == 1)

    def rounded(self, steps: Fraction) -> Fraction:
        return (steps if self.fractional else math.ceil(steps)) * self.step

    def lower(self, graph: Graph, evidence: Any) -> Fraction:
        if self.loss:
            require(type_of(evidence) == "prior", "that type of witness proves nothing here")
            stored = fields(evidence, "the witness", "type weights")["weights"]
            return self.rounded(graph.best_reply(self.loss, weighting(stored, len(graph.vertices))))
        evidence = fields(evidence, "the witness", "type vertices")
        subset = graph.subset(evidence["vertices"])
        if self.acyclic and evidence["type"] == "core":
            return Fraction(min(graph.margins(subset).values()))
        require(evidence["type"] == "dense set", "that type of witness proves nothing here")
        return self.rounded(graph.density(subset))

    def orientation(self, graph: Graph, evidence: Any) -> tuple[int, list[int]]:
        allowed = [
            "order",
            *["heads", "packed"] * (not self.acyclic),
            *["shares"] * self.fractional,
        ]
        require(type_of(evidence) in allowed, "that type of orientation proves nothing here")
        unit, shares = graph.distributions(evidence)
        require(self.fractional or unit == 1, "a deterministic learner cannot divide an edge")
        return unit, shares

    def upper(self, graph: Graph, evidence: Any) -> Fraction:
        if not self.loss:
            return graph.worst_error(*self.orientation(graph, evidence))
        if self.fractional and type_of(evidence) == "distributions":
            evidence = fields(evidence, "the learner", "type denominator shares")
            unit = positive(evidence["denominator"], "the denominator")
            shares = indices(evidence["shares"], "shares", unit + 1)
        else:
            require(type_of(evidence) == "predictions", "that type of learner proves nothing here")
            stored = fields(evidence, "the learner", "type labels")["labels"]
            require(len(listed(stored, "labels")) == len(graph.edges), "an edge has no prediction")
            said = indices(stored, "labels", len(self.labels))
            unit, shares = 1, [int(p == y) for p in said for y in self.labels]
        return graph.worst_loss(self.loss, unit, shares) * self.step

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}{self.more}"


class OneSample:
    """The least alpha on one sample, perhaps with predictions required or forbidden."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        optional = f"{Setting.OPTIONAL} require forbid"
        question = fields(question, "the question", f"{Setting.KEYS} sample", optional)
        self.setting = Setting(hypotheses, question)
        sample = hypotheses.sample(question["sample"])
        self.graph = hypotheses.graph(sample, self.setting)
        points = json.dumps([hypotheses.points[point] for point in sample])
        self.subject = f"the least alpha ({self.setting}) on the sample {points}"
        self.wishes: list[tuple[int, int, bool]] = []
        for key in ("require", "forbid"):
            for wish in listed(question.get(key, []), key):
                require(len(listed(wish, key)) == 2, f"{key} must hold [position, vertex] pairs")
                one_head = self.setting.size == 1 and not self.setting.loss
                require(one_head, f"{key} goes with no list or loss")
                (position,) = indices(wish[:1], "a position", len(sample))
                (vertex,) = indices(wish[1:], "a vertex", len(self.graph.vertices))
                self.wishes.append((position, vertex, key == "require"))
                labels = json.dumps([hypotheses.labels[y] for y in self.graph.vertices[vertex]])
                rule = "must" if key == "require" else "must not"
                self.subject += f", where position {position + 1} {rule} point at {labels}"

    def lower(self, evidence: Any) -> Fraction:
        return self.setting.lower(self.graph, evidence)

    def upper(self, evidence: Any) -> Fraction:
        if self.wishes:
            unit, shares = self.setting.orientation(self.graph, evidence)
            edges = zip(self.graph.positions, self.graph.edges, strict=True)
            share = dict(zip(((i, v) for i, edge in edges for v in edge), shares, strict=True))
            for position, vertex, wanted in self.wishes:
                obeyed = share.get((position, vertex), unit) == (unit if wanted else 0)
                require(obeyed, "the orientation breaks a required or forbidden prediction")
        return self.setting.upper(self.graph, evidence)


class Tree:
    """A case split which shows that no sample needs more than ``alpha``.

    A branch on a point has two sides: the samples with a further copy of it, then those with none.
    So a leaf has ``taken`` points, and ``room`` for more from its ``candidates``. Realizable with
    repeats, these are the points that a sample has just once; its graph is a subgraph of theirs.
    docs/hall-bounds.md proves each rule.
    """

    def __init__(self, hypotheses: Class, stored: Any) -> None:
        stored = fields(
            stored, "a tree", f"{Setting.KEYS} n twins alpha symmetries nodes", Setting.OPTIONAL
        )
        self.hypotheses, self.kind = hypotheses, stored["kind"]
        self.setting = Setting(hypotheses, stored)
        self.plain = Setting.plain(hypotheses, self.setting.fractional, self.setting.acyclic)
        self.n, self.alpha = positive(stored["n"], "n"), number(stored["alpha"])
        kinds = ("repeats", "distinct", *["up to"] * (not self.setting.agnostic))
        require(self.kind in kinds, "the tree is of no known kind")
        require(self.setting.allows(self.alpha), "alpha must be whole here")
        if self.setting.agnostic and len(self.setting.labels) > 1 and self.n > 64:
            raise Refused("an agnostic tree is too large beyond n = 64")
        self.theorems: dict[str, None] = {}

        # Points with one pattern give the same graphs, so the first stands for them all.
        rows, twins = hypotheses.rows, boolean(stored["twins"], "twins")
        hypotheses.spend(len(rows) * len(hypotheses.points) + self.n, briefly=True)
        self.splits = [self.pattern(column) for column in zip(*rows, strict=True)]
        self.first = {split: x for x, split in reversed(list(enumerate(self.splits)))}
        self.copies = Counter(
            self.first[split] if twins else x for x, split in enumerate(self.splits)
        )
        if self.kind != "distinct":
            self.copies = Counter(
                dict.fromkeys(self.copies, self.n if self.setting.agnostic else 1)
            )
        self.labels = {x: len(set(self.splits[x])) for x in self.copies}
        self.symmetries = [
            self.symmetry(each) for each in listed(stored["symmetries"], "symmetries")
        ]
        # A row as a number with a field for each point, so that a mask restricts it to a sample.
        width = len(hypotheses.labels).bit_length()
        self.field = {x: slice(i * width, (i + 1) * width) for i, x in enumerate(self.copies)}
        self.numbers = [int("".join(f"{row[x]:0{width}b}" for x in self.copies), 2) for row in rows]
        self.walk(listed(stored["nodes"], "nodes"))

    def pattern(self, column: Iterable[int]) -> Labels:
        """What matters about a point: how it splits the rows, where it is undefined, its losses."""
        if self.setting.loss:
            return tuple(column)
        seen = {} if self.setting.mark is None else {self.setting.mark: -1}
        before = len(seen)
        return tuple([seen.setdefault(label, len(seen) - before) for label in column])

    def symmetry(self, stored: Any) -> dict[int, int]:
        """The permutation of the points that goes with one of the rows, if there is one."""
        count = len(self.hypotheses.rows)
        order = indices(stored, "a symmetry", count)
        require(len(set(order)) == len(order) == count, "a symmetry does not permute the rows")
        self.hypotheses.spend(count * len(self.copies), briefly=True)
        rows = [self.hypotheses.rows[h] for h in order]
        splits = {x: self.pattern(row[x] for row in rows) for x in self.copies}
        image = {x: self.first.get(split, -1) for x, split in splits.items()}
        kept = all(self.copies[x] == self.copies[y] for x, y in image.items())
        require(kept and set(image.values()) == set(image), "a symmetry does not keep the class")
        return image

    def walk(self, nodes: list[Any]) -> None:
        """Nodes come in preorder. ``path`` has each branch above, and whether it took its point."""
        self.path: list[tuple[int, bool]] = []
        for done, node in enumerate(nodes, 1):
            if type(node) is int:
                require(node in self.copies, "the tree branches on no point, or on a later twin")
                self.path.append((node, True))
                continue
            self.hypotheses.spend(len(self.path) + len(self.copies), briefly=True)
            self.taken = [x for x, taken in self.path if taken]
            self.room = self.n - len(self.taken)
            require(self.room >= 0, "the tree takes more than n points")
            left = self.copies - Counter(self.taken)
            dropped = {x for x, taken in self.path if not taken}
            self.candidates = {x: copies for x, copies in left.items() if x not in dropped}
            require(
                self.closes(node), f"node {done} of the tree does not bound its samples by alpha"
            )
            while self.path and not self.path[-1][1]:
                self.path.pop()
            if not self.path:
                require(done == len(nodes), "the tree goes on after its last leaf")
                return
            self.path[-1] = self.path[-1][0], False
        raise Invalid("the tree ends before it covers every sample")

    def closes(self, leaf: Any) -> bool:
        setting, kind, graph = self.setting, type_of(leaf), self.hypotheses.graph
        realizable, n = not setting.agnostic, self.n
        filled = realizable and self.kind == "repeats"
        if kind == "symmetry":
            (index,) = indices(
                [fields(leaf, "a leaf", "type index")["index"]], "index", len(self.symmetries)
            )
            return self.comes_earlier(Counter(map(self.symmetries[index].__getitem__, self.taken)))
        if kind == "fillers" and filled and self.room > 1 and not self.candidates:
            given = listed(
                fields(leaf, "a leaf", "type orientations")["orientations"], "orientations"
            )
            fillers = sorted(self.copies.keys() - self.taken)
            require(len(given) == len(fillers), "a filler has no orientation")
            graphs = (graph([*self.taken, x, x], setting, True) for x in fillers)
            return max(map(setting.upper, graphs, given), default=0) <= self.alpha
        if leaf == {"type": "no sample"} and filled:
            return self.room == 1 and not self.candidates
        if leaf == {"type": "no sample"} and self.kind != "up to":
            return sum(self.candidates.values()) < self.room
        if leaf == {"type": "largest loss"}:
            return n * max(chain(*setting.loss), default=1) * setting.step <= self.alpha
        is_last = not self.room or (realizable and not self.candidates)
        if is_last and self.taken and kind not in ("vc", "label count", "peeling", "covering"):
            return setting.upper(graph(self.taken, setting, True), leaf) <= self.alpha
        # The other rules bound the plain question, which lists and marks only make easier.
        if (setting.loss or (setting.agnostic and setting.mark is not None)) and not (
            is_last and not self.taken
        ):
            return False
        if kind == "vc" and realizable and max(self.labels.values()) <= 2:
            (d,) = indices([fields(leaf, "a leaf", "type dimension")["dimension"]], "dimension", 64)
            self.theorems["the VC bound of Rubinstein, Bartlett and Rubinstein"] = None
            edges = n * sum(math.comb(n - 1, ones) for ones in range(d))
            ball = Fraction(edges, sum(math.comb(n, ones) for ones in range(d + 1)))
            splits = map(self.splits.__getitem__, self.copies)
            ones = [int("".join("01"[y != split[0]] for y in split), 2) for split in splits]
            if setting.acyclic:
                self.theorems["the factor 2 for orders (Theorem 5.14)"] = None
            bound = math.floor(2 * ball) if setting.acyclic else ball
            return bound <= self.alpha and not self.shatters(
                [2 ** len(self.numbers) - 1], ones, d + 1
            )
        if leaf == {"type": "label count"}:
            self.theorems["the label-count bound"] = None
            most = sorted(self.labels.values())[-n:] if realizable else [len(setting.labels)]
            lost = sum(k > 1 if setting.acyclic else Fraction(k - 1, k) for k in most)
            return lost * (1 if realizable else n) <= self.alpha
        if leaf == {"type": "peeling"} and realizable and setting.acyclic:
            return self.peels(self.cells())
        if leaf == {"type": "covering"} and setting.agnostic and not setting.acyclic:
            return self.covering(self.cells()) <= self.alpha
        if setting.agnostic or (setting.acyclic and not is_last):
            return False
        return self.plain.upper(self.compressed(self.cells()), leaf) <= self.alpha

    def comes_earlier(self, image: Counter[int]) -> bool:
        """Whether all samples with these points go to leaves before this one."""
        for point, taken in self.path:
            if taken != (image[point] > 0):
                return not taken
            image[point] -= taken
        return False

    def shatters(self, groups: list[int], points: list[int], more: int) -> bool:
        """Whether that many of the points split all the groups; both are sets of rows, as bits."""
        self.hypotheses.spend(
            len(points) * len(groups) * (1 + len(self.numbers) // 2000), briefly=True
        )
        points = [ones for ones in points if all(0 != group & ones != group for group in groups)]
        return any(
            more == 1
            or self.shatters(
                [g & side for g in groups for side in (ones, ~ones)], points[i + 1 :], more - 1
            )
            for i, ones in enumerate(points)
        )

    def cells(self) -> dict[Labels, int]:
        """For each labelling of the taken points, the most ways in which a sample extends it."""
        rows, last = self.hypotheses.rows, max(field.stop for field in self.field.values())
        self.hypotheses.spend(len(rows) * (len(self.taken) + 1 + last // 500), briefly=True)
        bits = bytearray(b"0" * last)
        for field in map(self.field.__getitem__, (*self.taken, *self.candidates)):
            bits[field] = b"1" * (field.stop - field.start)
        mask = int(bits, 2)
        distinct = {number & mask: row for number, row in zip(self.numbers, rows, strict=True)}
        cells = Counter(tuple([row[x] for x in self.taken]) for row in distinct.values())
        labels = sorted(map(self.labels.__getitem__, self.candidates), reverse=True)
        most = math.prod(labels[: self.room])
        return {cell: min(count, most) for cell, count in cells.items()}

    def compressed(self, cells: dict[Labels, int]) -> Graph:
        """The class in which each cell counts its rows in binary, on new points."""
        width = (max(cells.values()) - 1).bit_length()
        if width:
            self.theorems["the compression bound (Harper's inequality)"] = None
        self.hypotheses.spend(sum(cells.values()) * (len(self.taken) + width), briefly=True)
        numerals = list(product((0, 1), repeat=width))
        return Graph(
            self.hypotheses,
            {c + j for c, count in cells.items() for j in numerals[:count]},
            self.plain,
        )

    def peels(self, cells: dict[Labels, int]) -> bool:
        """Whether no cell can hold any vertex of a core whose margins are all above alpha."""
        self.theorems["the peeling of cells (Harper's inequality)"] = None
        graph = Graph(self.hypotheses, set(cells), self.plain)
        size, before = [cells[cell] for cell in graph.vertices], None
        more = min(self.room, len(self.candidates))
        harper = [0, *accumulate(j.bit_count() for j in range(max(size)))]
        while size != before:
            self.hypotheses.spend(sum(size) * (len(self.taken) + 1), briefly=True)
            before, beside = size.copy(), [list[int]() for _ in size]
            for edge in graph.edges:
                total = sum(size[cell] for cell in edge)
                for cell in edge:
                    beside[cell].append(total - size[cell])
            for cell, others in enumerate(beside):
                while u := size[cell]:
                    margins = min(2 * harper[u], more * u) + sum(min(u, m) for m in others)
                    if margins >= (int(self.alpha) + 1) * u:
                        break
                    size[cell] -= 1
        return not any(size)

    def covering(self, cells: dict[Labels, int]) -> Fraction:
        """Balls around the rows cover few labellings, so the mean credit is high."""
        self.theorems["the covering bound (Cover's learner)"] = None
        k, n, taken = len(self.hypotheses.labels), self.n, len(self.taken)
        self.hypotheses.spend(n * n * k.bit_length() + 2 * n * k ** min(taken, 64), briefly=True)
        # Polynomials in z, whose coefficient d counts the rows at distance d from a labelling.
        words = k**self.room
        z = len(self.numbers) * words + 1
        near = [cells.get(labels, 0) for labels in product(range(k), repeat=taken)]
        for _ in range(taken):
            lines = zip(
                *(near[i * len(near) // k : (i + 1) * len(near) // k] for i in range(k)),
                strict=True,
            )
            near = [own + z * (sum(line) - own) for line in lines for own in line]
        credits, spheres = 0, (1 + (k - 1) * z) ** self.room
        for polynomial in near:
            rest, uncovered = polynomial * spheres, words
            while uncovered > 0 and rest:
                rest, sphere = divmod(rest, z)
                uncovered -= sphere
                credits += max(uncovered, 0)
        return Fraction(n * (k - 1), k) - Fraction(credits, k**n * max(k - 1, 1))

    def covers(self, kind: str, n: int) -> bool:
        """Realizable, no sample has more points that occur just once than there are points."""
        if self.kind == "up to":
            return min(n, len(self.copies)) <= self.n
        beyond = (
            kind == "repeats" and not self.setting.agnostic and min(n, self.n) > len(self.copies)
        )
        return kind == self.kind and (n == self.n or beyond)


class EverySample:
    """The Hall complexity: the most, over all samples of size n or up to n, of the least alpha."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        optional = f"{Setting.OPTIONAL} up_to"
        question = fields(question, "the question", f"{Setting.KEYS} n distinct", optional)
        self.hypotheses, self.setting = hypotheses, Setting(hypotheses, question)
        self.shared = {k: v for k, v in question.items() if k not in ("n", "distinct", "up_to")}
        self.n = positive(question["n"], "n")
        self.distinct = boolean(question["distinct"], "distinct")
        require(not self.distinct or self.n <= len(hypotheses.points), "n exceeds the points")
        self.up_to = boolean(question.get("up_to", False), "up_to")
        require(not (self.up_to and self.setting.agnostic), "up_to is for the realizable setting")
        hypotheses.spend(self.n)
        self.theorems: list[str] = []
        over = "distinct points" if self.distinct else "samples with repeats"
        self.subject = f"the Hall complexity ({self.setting}, over {over}) at n = {self.n}"
        if self.up_to:
            sizes = f"n <= {self.n}" if self.n < len(hypotheses.points) else "all n"
            self.subject = f"the largest Hall complexity ({self.setting}, over {over}) for {sizes}"

    def samples(self) -> Iterator[tuple[int, ...]]:
        """Sorted samples that between them attain the maximum.

        Realizable: no edge lies at a repeated point, so the graph falls apart by the labels of the
        repeated points. Repeating only one of them joins parts and keeps every edge.
        """
        points, n = range(len(self.hypotheses.points)), self.n
        if self.setting.agnostic and not self.distinct:
            yield from combinations_with_replacement(points, n)
            return
        yield from combinations(points, n)
        for size in range(0 if self.distinct else min(n - 1, len(points))):
            for once in combinations(points, size):
                for filler in (point for point in points if point not in once):
                    yield tuple(sorted((*once, *[filler] * (n - size))))

    def graph(self, sample: Iterable[int]) -> Graph:
        return self.hypotheses.graph(list(sample), self.setting)

    def worst(self, evidence: Any) -> tuple[dict[str, Any], Any]:
        """The question about one of the samples, and the evidence for its lower bound."""
        evidence = fields(evidence, "the worst sample", "type sample evidence")
        require(evidence["type"] == "worst sample", "that type of witness proves nothing here")
        sample = self.hypotheses.sample(evidence["sample"])
        size = len(sample)
        require(
            size == self.n or (self.up_to and size < self.n),
            "the worst sample does not have n points",
        )
        require(
            not self.distinct or len(set(sample)) == len(sample), "the worst sample repeats a point"
        )
        return self.shared | {"kind": "sample", "sample": sample}, evidence["evidence"]

    def upper(self, evidence: Any) -> Fraction:
        if type_of(evidence) == "tree":
            trees = self.hypotheses.trees
            tree = trees[
                indices(
                    [fields(evidence, "the evidence", "type index")["index"]], "index", len(trees)
                )[0]
            ]
            kind = "up to" if self.up_to else "distinct" if self.distinct else "repeats"
            same = vars(tree.setting) == vars(self.setting)
            require(same and tree.covers(kind, self.n), "the tree is about other samples")
            self.theorems = list(tree.theorems)
            return tree.alpha
        evidence = fields(evidence, "the orientations", "type samples")
        whole = evidence["type"] == "every sample" and not self.up_to
        require(whole, "that type of evidence proves nothing here")
        given = {}
        for entry in listed(evidence["samples"], "samples"):
            entry = fields(entry, "a sample's entry", "sample evidence")
            given[tuple(self.hypotheses.sample(entry["sample"]))] = entry["evidence"]
        worst = Fraction(0)
        for sample in self.samples():
            require(sample in given, f"there is no orientation for the sample {list(sample[:40])}")
            worst = max(worst, self.setting.upper(self.graph(sample), given[sample]))
        return worst


class Learner:
    """The least alpha of a kind of learner on all sets of n points, given bounds at other sizes."""

    KINDS = ("optimal", "proper", "erm", "global", "local", "acyclic", "worst-erm")

    def __init__(self, hypotheses: Class, question: Any) -> None:
        question = fields(question, "the question", "kind learner n given", "fractional")
        self.setting = Setting.plain(hypotheses, question.get("fractional", False))
        self.hypotheses, self.rows, self.kind = hypotheses, hypotheses.rows, question["learner"]
        kinds = self.KINDS[:3] if self.setting.fractional else self.KINDS
        require(self.kind in kinds, "the learner is of no known kind")
        self.n = positive(question["n"], "n")
        require(self.n <= len(hypotheses.points), "n exceeds the points")
        self.given = [indices(pair, "given", self.n) for pair in listed(question["given"], "given")]
        require(all(len(p) == 2 and p[0] for p in self.given), "given must hold [n, alpha] pairs")
        require(not self.given or self.kind in ("global", "local"), "that kind serves one size")
        kind = "randomized " * self.setting.fractional + "learner kind"
        self.subject = f"the alpha of the {kind} {self.kind} on {self.n} distinct points"
        if bounds := " and ".join(f"alpha <= {a} on {n} points" for n, a in self.given):
            self.subject += f", given {bounds},"

    def fitting(self, points: Labels) -> dict[Labels, list[int]]:
        """The hypotheses that fit each labelling of some points."""
        self.hypotheses.spend(len(self.rows) * (1 + len(points) // 8) + len(points))
        groups: dict[Labels, list[int]] = {}
        for h, row in enumerate(self.rows):
            groups.setdefault(tuple([row[point] for point in points]), []).append(h)
        return groups

    def replay(self, n: int, ranks: dict[Labels, dict[int, int]] | None, unit: int = 0) -> int:
        """The most mistakes at size n; without ranks, of any consistent choice.

        With a ``unit``, the ranks are the shares of it with which hypotheses are drawn.
        """
        wrong: Counter[tuple[Labels, int]] = Counter()
        every_point = range(len(self.hypotheses.points))
        for points in combinations(every_point, n - 1):
            for labels, fit in self.fitting(points).items():
                # A learner that must fit the training set cannot err if only the truth does.
                if len(fit) == 1 and (*points, *labels) not in (ranks or ()):
                    continue
                self.hypotheses.spend(len(every_point) * (len(fit) * (1 + n // 8) + n))
                for x in set(every_point).difference(points):
                    sample = tuple(sorted((*points, x)))
                    keys = {"global": (), "local": (x,), "acyclic": sample}
                    key = keys.get(self.kind, (*points, *labels, *[x] * (self.kind == "optimal")))
                    rank = (ranks or {}).get(key, {})
                    # A labelling of the sample goes by the first hypothesis that gives it.
                    truths = {self.rows[h][x]: h for h in reversed(fit)}
                    if unit:
                        self.hypotheses.spend(len(rank) * (len(fit) + len(truths)), briefly=True)
                        for h, share in rank.items() or [(fit[0], unit)]:
                            said = self.rows[h if self.kind == "proper" or h in fit else fit[0]][x]
                            for y, truth in truths.items():
                                wrong[sample, truth] += share * (said != y)
                        continue
                    pick = min(fit, key=lambda h: rank.get(h, len(rank)))
                    pick = next(iter(rank), pick) if self.kind == "proper" else pick
                    for y, h in truths.items():
                        missed = len(truths) > 1 if ranks is None else self.rows[pick][x] != y
                        wrong[sample, h] += missed
        return max(wrong.values(), default=0)

    def ranks(self, evidence: Any) -> dict[Labels, dict[int, int]]:
        require(type_of(evidence) == "preferences", "that type of learner proves nothing here")
        ranks: dict[Labels, dict[int, int]] = {}
        names = max(len(self.hypotheses.points), len(self.hypotheses.labels))
        for entry in listed(fields(evidence, "the learner", "type table")["table"], "the table"):
            require(len(listed(entry, "an entry")) == 2, "an entry is not [key, hypotheses]")
            key, order = tuple(indices(entry[0], "a key", names)), entry[1]
            rank = {h: i for i, h in enumerate(indices(order, "hypotheses", len(self.rows)))}
            require(key not in ranks and len(rank) == len(order), "the table has a repeat")
            ranks[key] = rank
        return ranks

    def expected_mistakes(self, evidence: Any) -> Fraction:
        require(type_of(evidence) == "lotteries", "that type of learner proves nothing here")
        evidence = fields(evidence, "the learner", "type denominator table")
        unit = positive(evidence["denominator"], "the denominator")
        table = [listed(entry, "an entry") for entry in listed(evidence["table"], "the table")]
        require(all(len(e) == 3 for e in table), "an entry is not [key, hypotheses, shares]")
        draws = self.ranks({"type": "preferences", "table": [entry[:2] for entry in table]})
        for key, drawn, shares in table:
            require(sum(weighting(shares, len(drawn))) == unit, "a lottery is no distribution")
            draws[tuple(key)] = dict(zip(drawn, shares, strict=True))
        return Fraction(self.replay(self.n, draws, unit), unit)

    def upper(self, evidence: Any) -> Fraction:
        if self.setting.fractional:
            return self.expected_mistakes(evidence)
        if self.kind == "worst-erm":
            require(evidence == {"type": "every choice"}, "that evidence proves nothing here")
            return Fraction(self.replay(self.n, None))
        ranks = self.ranks(evidence)
        for n, alpha in self.given:
            require(self.replay(n, ranks) <= alpha, f"the learner breaks the bound at n = {n}")
        return Fraction(self.replay(self.n, ranks))

    def cases(self, stored: Any, sizes: Iterable[int]) -> list[tuple[Labels, Labels]]:
        """Samples in increasing order, each with its labels under some hypothesis."""
        cases, allowed = [], set(sizes)
        for case in listed(stored, "cases"):
            require(len(listed(case, "a case")) == 2, "a case is not [sample, hypothesis]")
            sample = self.hypotheses.sample(case[0])
            require(sample == sorted(set(sample)) and len(sample) in allowed, "a sample is wrong")
            row = self.rows[indices(case[1:], "a case's hypothesis", len(self.rows))[0]]
            self.hypotheses.spend(len(sample) ** 2)
            cases.append((tuple(sample), tuple(row[point] for point in sample)))
        require(len(set(cases)) == len(cases), "a case is listed twice")
        return cases

    def hollow(self, evidence: Any) -> Fraction:
        """No hypothesis fits all these labels, but any n of them are fitted.

        Take the shortest prefix of the order that no n - 1 of them rule out. Some n do rule it
        out, so with any one of those held out the learner picks from the prefix, and errs.
        """
        evidence = fields(evidence, "the witness", "type points labels")
        points = tuple(self.hypotheses.sample(evidence["points"]))
        labels = tuple(indices(evidence["labels"], "labels", len(self.hypotheses.labels)))
        require(len(set(points)) == len(points) == len(labels) > self.n, "the points are wrong")
        require(labels not in self.fitting(points), "a hypothesis fits the hollow labelling")
        for some in zip(combinations(points, self.n), combinations(labels, self.n), strict=True):
            require(some[1] in self.fitting(some[0]), "no hypothesis fits n of the hollow labels")
        return Fraction(self.n)

    def lower(self, evidence: Any) -> Fraction:
        if self.kind == "worst-erm":
            return Fraction(self.replay(self.n, self.ranks(evidence)))
        if self.kind == "global" and type_of(evidence) == "hollow":
            return self.hollow(evidence)
        core = self.kind in ("acyclic", "global") and type_of(evidence) == "core"
        require(core or type_of(evidence) == "weights", "that type of witness proves nothing here")
        evidence = fields(evidence, "the witness", "type cases" if core else "type cases weights")
        cases = self.cases(evidence["cases"], [self.n])
        # The held-out points and labels of the cases, by the one pick that answers them.
        asked: dict[tuple[Labels, Labels, int], list[tuple[int, int, int]]] = {}
        sees_x = core or self.kind in ("optimal", "local", "acyclic")
        for case, (sample, labels) in enumerate(cases):
            for i, x in enumerate(sample):
                key = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :], x * sees_x
                asked.setdefault(key, []).append((case, x, labels[i]))
        require(cases, "the witness has no cases")
        if core:
            # On each sample, the last case in the order loses every edge that it shares.
            shared = Counter(case for tests in asked.values() if tests[1:] for case, _, _ in tests)
            return Fraction(min(shared[case] for case in range(len(cases))))
        # Some case gets at least the weighted mean number of mistakes.
        weights = weighting(evidence["weights"], len(cases))
        lost = 0
        for (points, labels, _), tests in asked.items():
            fit = range(len(self.rows)) if self.kind == "proper" else self.fitting(points)[labels]
            self.hypotheses.spend(len(fit) * len(tests))
            lost += min(sum(weights[c] for c, x, y in tests if self.rows[h][x] != y) for h in fit)
        return self.setting.rounded(Fraction(lost, sum(weights)))


class EveryClass:
    """Conditions that the certificate's class meets, or that no class on as many points does."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        question = fields(question, "the question", "kind points labels list_size where", "linear")
        boolean(question.get("linear", False), "linear")
        n, k = (positive(question[key], key) for key in ("points", "labels"))
        same = (n, k) == (len(hypotheses.points), len(hypotheses.labels))
        require(same, "the class has other numbers of points and labels than the question")
        require(question["kind"] == "extremal", "that claim is for another kind of question")
        self.hypotheses, self.question, self.count = hypotheses, question, k ** min(n, 64)
        flags = dict.fromkeys(("agnostic", "fractional", "acyclic"), False) | question
        self.setting = Setting(hypotheses, flags)
        self.randomized = Setting(hypotheses, flags | {"fractional": True})
        self.where = []
        for text in map(str, listed(question["where"], "where")):
            match = re.fullmatch("(size|vc|natarajan|ds|alpha|acyclic)([<>]=?|=)(.*)", text)
            name, signs, value = match.groups() if match else ("", "", "")
            require(name, "a condition is of no known form")
            require(name != "vc" or (k, self.setting.size) == (2, 1), "vc is not defined here")
            self.where.append((name, signs, number(value, "a condition's number")))
        self.scope = f"on {n} points and {k} labels{self.setting.more}"
        self.conditions = " and ".join(question["where"]) or "size>=1"

    def acyclic(self, graph: Graph) -> int:
        """The greatest least margin of any set, by peeling."""
        live, most = set(range(len(graph.vertices))), 0
        while margins := graph.margins(live):
            graph.spend(sum(map(len, graph.edges)), briefly=True)
            most = max(most, min(margins.values()))
            live = {v for v in live if margins[v] > most}
        return most

    def boxed(self, rows: set[Labels]) -> bool:
        """Whether the rows hold a product of sets, each one label longer than a list."""
        self.hypotheses.spend(len(rows), briefly=True)
        tails = [{row[1:] for row in rows if row[0] == y} for y in {r[0] for r in rows if r}]
        choices = combinations(tails, self.setting.size + 1)
        return () in rows or any(self.boxed(set.intersection(*some)) for some in choices)

    def measure(self, name: str, statement: dict[str, Any]) -> Fraction | int:
        points = list(range(len(self.hypotheses.points)))
        graph = self.hypotheses.graph(points, self.setting)
        if name == "alpha":
            upper, dense = self.randomized.upper(graph, statement["upper"]), statement["lower"]
            lower = 0 if dense is None else self.randomized.lower(graph, dense)
            require(lower == upper, "the evidence does not settle alpha")
            return upper
        if name in ("size", "acyclic"):
            return len(graph.vertices) if name == "size" else self.acyclic(graph)
        for d in range(1, len(points) + 1):
            graphs = (self.hypotheses.graph(list(s), self.setting) for s in combinations(points, d))
            # A pseudo-cube is a set in which every margin is d.
            if not any(
                self.acyclic(g) == d if name == "ds" else self.boxed(set(g.vertices))
                for g in graphs
            ):
                return d - 1
        return len(points)

    def found(self, statement: Any) -> str:
        names = dict.fromkeys(name for name, _, _ in self.where)
        fields(statement, "a statement", "question claim" + " lower upper" * ("alpha" in names))
        measured = {name: self.measure(name, statement) for name in names}
        for name, signs, value in self.where:
            sign = "=><"[(measured[name] > value) - (measured[name] < value)]
            require(sign in signs, f"the class has {name}={measured[name]}")
        return f"the class, {self.scope}, has {self.conditions}"

    def none(self, statement: Any, check_proof: ProofChecker | None) -> str:
        """A proof is for a cube: the classes that have just these of the first labellings."""
        proofs = listed(
            fields(statement, "a statement", "question claim proofs")["proofs"], "proofs"
        )
        require(all(type_of(proof) == "proof" for proof in proofs), "the evidence is not a proof")
        cubes = sorted(names([proof.get("cube", "") for proof in proofs], "the cubes"))
        bits = all(re.fullmatch("[01]*", cube) and len(cube) <= self.count for cube in cubes)
        apart = bits and not any(map(str.startswith, cubes[1:], cubes))
        require(apart and sum(Fraction(1, 2 ** len(c)) for c in cubes) == 1, "a cube is missing")
        if check_proof is None:
            raise NeedsProofChecker("the evidence includes a DRAT proof; use `oigsat verify`")
        for proof in proofs:
            for cut in listed(proof.get("cuts", []), "cuts"):
                indices(cut, "a cut", self.count)
            require(proof.get("alpha") == "0", "the proof is of another formula")
            part = {key: proof[key] for key in ("cube", "cuts") if key in proof}
            complaint = check_proof(self.question | part, proof)
            require(complaint is None, f"the DRAT proof fails: {complaint}")
        return (
            f"no class {self.scope} has {self.conditions}; "
            "this is a DRAT proof, which trusts the encoder and its symmetry breaking"
        )


def read_question(hypotheses: Class, question: Any) -> OneSample | EverySample | Learner:
    kind = question.get("kind") if isinstance(question, dict) else None
    require(kind in ("sample", "hall", "learner"), "the question is of no known kind")
    if kind == "learner":
        return Learner(hypotheses, question)
    return (
        OneSample(hypotheses, question) if kind == "sample" else EverySample(hypotheses, question)
    )


# For each type of claim: the evidence that it takes, and how it reads.
CLAIMS = {
    "optimal": ("lower upper", "is exactly {}"),
    "holds": ("upper", "is at most {}"),
    "fails": ("lower", "is more than {}"),
    "at least": ("lower", "is at least {} (a lower bound only)"),
}


def check_statement(hypotheses: Class, statement: Any, check_proof: ProofChecker | None) -> str:
    claim = statement.get("claim") if isinstance(statement, dict) else None
    if claim in ("found", "none"):
        every = EveryClass(hypotheses, statement.get("question"))
        return every.found(statement) if claim == "found" else every.none(statement, check_proof)
    require(isinstance(claim, str) and claim in CLAIMS, "a statement has no known claim")
    sides, wording = CLAIMS[str(claim)]
    statement = fields(statement, "a statement", f"question claim alpha {sides}")
    question = read_question(hypotheses, statement["question"])
    alpha = number(statement["alpha"])
    require(question.setting.allows(alpha), "alpha must be a whole number here")
    sentence = f"{question.subject} {wording.format(alpha)}"
    if "upper" in statement:
        upper = question.upper(statement["upper"])
        require(
            upper <= alpha, f"the learner needs alpha = {shown(upper)}, which is more than {alpha}"
        )
        if isinstance(question, EverySample) and question.theorems:
            sentence += f"; the upper bound relies on {' and '.join(question.theorems)}"
    if "lower" in statement:
        refuted, evidence = statement["question"], statement["lower"]
        if isinstance(question, EverySample) and evidence is not None:
            refuted, evidence = question.worst(evidence)
            question = OneSample(hypotheses, refuted)
        if evidence is None or isinstance(question, EverySample):
            lower = Fraction(0)
        elif type_of(evidence) == "proof":
            require(not question.setting.fractional, "a DRAT proof says nothing about fractions")
            lower = (number(evidence.get("alpha")) + 1) * question.setting.step
            if isinstance(question, Learner) and "cases" in evidence:
                # What no learner does on some of the cases, none does on all of them.
                question.cases(evidence["cases"], [question.n, *(n for n, _ in question.given)])
                refuted = refuted | {"cases": evidence["cases"]}
            if check_proof is None:
                raise NeedsProofChecker("the evidence includes a DRAT proof; use `oigsat verify`")
            complaint = check_proof(refuted, evidence)
            require(complaint is None, f"the DRAT proof fails: {complaint}")
            sentence += "; the lower bound is a DRAT proof, and this evidence trusts the encoder"
        else:
            # By definition alpha is never negative.
            lower = max(question.lower(evidence), Fraction(0))
        enough = lower > alpha if claim == "fails" else lower >= alpha
        require(enough, f"the witness shows only that alpha is at least {shown(lower)}")
    return sentence


def check(
    certificate: Any,
    max_cells: int = MAX_CELLS,
    check_proof: ProofChecker | None = None,
    watch: Watch | None = None,
) -> list[str]:
    """What the certificate proves, a sentence for each statement; otherwise an exception."""
    ours = isinstance(certificate, dict) and certificate.get("format") == FORMAT
    require(ours, "this is not an oigsat certificate")
    if positive(certificate.get("version"), "the version") > VERSION:
        raise Refused(f"the certificate's format is later than version {VERSION}; upgrade oigsat")
    certificate = fields(
        certificate, "the certificate", "format version class statements", "writer trees"
    )
    hypotheses = Class(certificate["class"], max_cells, watch)
    hypotheses.trees = [
        Tree(hypotheses, each) for each in listed(certificate.get("trees", []), "trees")
    ]
    statements = listed(certificate["statements"], "statements")
    require(statements, "the certificate states nothing")
    sentences = [check_statement(hypotheses, each, check_proof) for each in statements]
    # Where no class exists, the certificate's own only names the points and labels.
    about_it = any(each["claim"] != "none" for each in statements)
    return [f"the class has {hypotheses}"] * about_it + sentences


def parse(content: bytes) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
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
    arguments = parser.parse_args()
    try:
        sentences = check(parse(arguments.certificate.read_bytes()), arguments.max_certificate_size)
    except Invalid as error:
        print(f"invalid: {error}")
        return 1
    except (Refused, OSError, MemoryError) as error:
        print(f"error: {error or 'out of memory'}", file=sys.stderr)
        return 2
    except NeedsProofChecker as error:
        print(f"not decided: {error}")
        return 3
    print("verified:", *sentences, sep="\n  ")
    return 0


if __name__ == "__main__":
    sys.exit(main())
