"""The teaching dimensions of a class, and its Littlestone and graph dimensions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import Any

from .graphs import Class, Labels, Setting, edges_of
from .rules import CLAIMS, OPTIONS, Rules
from .shapes import Json, fields, index, indices, listed, named, positive, ranks, require, subset
from .work import spend

TITLES = {
    "teaching": "teaching dimension",
    "rtd": "recursive teaching dimension",
    "nctd": "no-clash teaching dimension",
    "littlestone": "Littlestone dimension",
    "graph": "graph dimension",
}
# Each piece of evidence yields a number that its dimension is at least, or at most.
FLOORS, CEILINGS = Rules("lower bound"), Rules("upper bound")


class Measure:
    """One dimension of the class; or of the subclass with the rows of those ``numbers``."""

    def __init__(self, hypotheses: Class, name: Any, numbers: list[int] | None = None) -> None:
        self.hypotheses, self.name, self.trusted = hypotheses, name, ""
        self.title = named(TITLES, name, "the dimension is not known")
        self.question: Json = {"kind": "measure", "measure": name}
        self.rows, self.width = hypotheses.rows, len(hypotheses.points)
        if numbers is not None:
            self.rows, self.question["rows"] = [hypotheses.rows[h] for h in numbers], numbers
        require(len(set(self.rows)) == len(self.rows), "the class has a row twice")

    def between(self, lower: Any, upper: Any) -> tuple[int, int]:
        """Without evidence: a tree of depth d or a shattered set of d needs 2^d rows. Taking the
        rarest label at a point again and again teaches some row, and each step halves the rows."""
        count = len(self.rows)
        most = min(self.width, count - 1 if self.name == "teaching" else count.bit_length() - 1)
        most = most if upper is None else CEILINGS.apply(self, upper)
        return 0 if lower is None else FLOORS.apply(self, lower), most

    def some(self, numbers: Any) -> list[Labels]:
        return [self.rows[h] for h in subset(numbers, "rows", len(self.rows))]

    def point_sets(self, sets: Any) -> list[list[int]]:
        require(len(listed(sets, "sets")) == len(self.rows), "each hypothesis needs a set")
        spend(len(self.rows) ** 2, briefly=True)
        return [list(ranks(points, "points", self.width)) for points in sets]


def measures(name: str) -> Callable[[Measure], bool]:
    return lambda measure: bool(measure.name == name)


def agree_on(points: list[int], one: Labels, other: Labels) -> bool:
    return all(one[x] == other[x] for x in points)


def can_be_taught(row: Labels, among: list[Labels], size: int) -> bool:
    """Whether some ``size`` points meet each set of points at which another row differs."""
    spend(len(among) * len(row), briefly=True)
    differences = ({x for x, y in enumerate(other) if y != row[x]} for other in among)
    waiting = [(size, [points for points in differences if points])]
    while waiting:
        left, unmet = waiting.pop()
        if not unmet:
            return True
        # One of these points must be taken. Each branch does without those of the earlier ones.
        for x in min(unmet, key=len) if left else ():
            spend(len(unmet), briefly=True)
            waiting.append((left - 1, [points for points in unmet if x not in points]))
            unmet = [points - {x} for points in unmet]
    return False


@FLOORS.add("hard hypothesis", when=measures("teaching"))
def hard_hypothesis(measure: Measure, hypothesis: Any, needs: Any) -> int:
    row = measure.rows[index(hypothesis, "the hypothesis", len(measure.rows))]
    is_easy = can_be_taught(row, measure.rows, positive(needs, "needs") - 1)
    require(not is_easy, "the hypothesis has a smaller teaching set")
    return int(needs)


@CEILINGS.add("teaching sets", when=measures("teaching"))
def teaching_sets(measure: Measure, sets: Any) -> int:
    for row, points in zip(measure.rows, measure.point_sets(sets), strict=True):
        alike = sum(agree_on(points, row, other) for other in measure.rows)
        require(alike == 1, "a set does not teach its hypothesis")
    return max(map(len, sets))


@FLOORS.add("hard subclass", when=measures("rtd"))
def hard_subclass(measure: Measure, rows: Any, needs: Any) -> int:
    inside, size = measure.some(rows), positive(needs, "needs") - 1
    is_easy = any(can_be_taught(row, inside, size) for row in inside)
    require(not is_easy, "a member of the subclass has a smaller teaching set")
    return size + 1


@CEILINGS.add("teaching order", when=measures("rtd"))
def teaching_order(measure: Measure, order: Any, sets: Any) -> int:
    """Each set teaches among the later hypotheses, so it teaches the first of any subclass."""
    rows, sets = measure.rows, measure.point_sets(sets)
    require(len(ranks(order, "the order", len(rows))) == len(rows), "the order is not complete")
    for earlier, later in combinations(order, 2):
        is_taught = not agree_on(sets[earlier], rows[earlier], rows[later])
        require(is_taught, "a set does not teach its hypothesis")
    return max(map(len, sets))


@CEILINGS.add("no clash", when=measures("nctd"))
def no_clash(measure: Measure, sets: Any) -> int:
    taught = zip(measure.rows, measure.point_sets(sets), strict=True)
    for (one, own), (other, others) in combinations(taught, 2):
        require(not agree_on(own + others, one, other), "two hypotheses clash")
    return max(map(len, sets))


@FLOORS.add("few samples", when=measures("nctd"))
def few_samples(measure: Measure, size: Any) -> int:
    """Sets can be filled up to ``size`` points. Two rows with one labelled set would clash."""
    samples = [1] + [0] * index(size, "the size", measure.width + 1)
    spend(measure.width * (len(measure.rows) + size), briefly=True)
    for column in zip(*measure.rows, strict=True):
        labels = len(set(column))
        for taken in range(size, 0, -1):
            samples[taken] += labels * samples[taken - 1]
    require(samples[size] < len(measure.rows), "there are enough labelled sets")
    return int(size) + 1


@FLOORS.add("dense subclass", when=measures("nctd"))
def dense_subclass(measure: Measure, rows: Any) -> int:
    """Of the rows that differ at just one point, all but one must have that point in their sets."""
    inside = measure.some(rows)
    spend(len(inside) * measure.width)
    needed = sum(len(edge) - 1 for edges in edges_of(inside) for edge in edges)
    return -(-needed // len(inside))


@FLOORS.add("proof", when=measures("nctd"))
def no_sets(measure: Measure, /, **proof: Any) -> int:
    setting = Setting.of(measure.hypotheses, {})
    least, measure.trusted = OPTIONS.find("proof")(measure.question, setting, proof)
    return int(least)


@FLOORS.add("mistake tree", when=measures("littlestone"))
def mistake_tree(measure: Measure, depth: Any, tree: Any) -> int:
    """A node is a point, and two pairs of a label and a tree. Some row follows each path."""

    def follow(rows: list[Labels], node: Any, levels: int) -> None:
        spend(len(rows), briefly=True)
        require(rows, "no hypothesis follows a path of the tree")
        require(len(listed(node, "a node")) == (3 if levels else 0), "the tree is not whole")
        if levels:
            x, branches = index(node[0], "a point", measure.width), node[1:]
            require(all(len(listed(each, "a branch")) == 2 for each in branches), "a branch is bad")
            labels = ranks([y for y, _ in branches], "labels", len(measure.hypotheses.labels))
            for y, (_, below) in zip(labels, branches, strict=True):
                follow([row for row in rows if row[x] == y], below, levels - 1)

    follow(measure.rows, tree, index(depth, "the depth", len(measure.rows).bit_length()))
    return int(depth)


@CEILINGS.add("no mistake tree", when=measures("littlestone"))
def no_mistake_tree(measure: Measure, depth: Any) -> int:
    @cache
    def has_tree(rows: tuple[Labels, ...], levels: int) -> bool:
        if len(rows).bit_length() <= levels or not levels:
            return not levels
        spend(len(rows) * measure.width, briefly=True)
        for x in range(measure.width):
            parts = [tuple(r for r in rows if r[x] == y) for y in {row[x] for row in rows}]
            large = [part for part in parts if len(part) >= 2 ** (levels - 1)]
            if len(large) > 1 and sum(has_tree(part, levels - 1) for part in large) > 1:
                return True
        return False

    require(not has_tree(tuple(measure.rows), positive(depth, "the depth")), "there is such a tree")
    return int(depth) - 1


@FLOORS.add("every agreement", when=measures("graph"))
def every_agreement(measure: Measure, hypothesis: Any, points: Any) -> int:
    centre = measure.rows[index(hypothesis, "the hypothesis", len(measure.rows))]
    points = subset(points, "points", measure.width)
    spend(len(measure.rows) * len(points), briefly=True)
    ways = {tuple(row[x] == centre[x] for x in points) for row in measure.rows}
    require(len(ways) == 2 ** len(points), "the class does not agree in every way")
    return len(points)


@CEILINGS.add("no agreement", when=measures("graph"))
def no_agreement(measure: Measure, size: Any) -> int:
    """The rows fall into parts by where they agree with the labels chosen so far."""

    def can_split(parts: list[list[Labels]], first: int, missing: int) -> bool:
        # Each part has yet to fall into 2^missing parts.
        if any(len(part).bit_length() <= missing for part in parts):
            return False
        if not missing:
            return True
        for x in range(first, measure.width):
            labels = sorted({row[x] for row in parts[0]})
            # Where the class has two labels, either of them gives the same parts.
            for y in labels[1:] if len(used[x]) == 2 else labels:
                spend(len(measure.rows), briefly=True)
                halves = [[r for r in p if (r[x] == y) == b] for p in parts for b in (True, False)]
                if can_split(halves, x + 1, missing - 1):
                    return True
        return False

    used = list(map(set, zip(*measure.rows, strict=True)))
    require(not can_split([measure.rows], 0, positive(size, "the size")), "such points exist")
    return int(size) - 1


@CLAIMS.add("between")
def a_dimension(hypotheses: Class, statement: Json) -> str:
    fields(statement, "a statement", "question claim values lower upper")
    question = fields(statement["question"], "the question", "kind measure")
    require(question["kind"] == "measure", "that claim is for another kind of question")
    measure = Measure(hypotheses, question["measure"])
    least, most = measure.between(statement["lower"], statement["upper"])
    stated = indices(statement["values"], "values", measure.width + 1)
    require(stated == [least, most], f"the evidence gives from {least} to {most}")
    value = f"exactly {least}" if least == most else f"from {least} to {most}"
    return f"the {measure.title} is {value}{measure.trusted}"
