"""Quicker twins. Each returns what its definition does, and is tested against it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from .graphs import Labels, Setting
from .packed import MISFIT
from .shapes import Invalid, require
from .trees import Leaf, Tree
from .work import spend, twin


@twin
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


@twin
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


@twin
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


@twin
def quick_distinct_rows(tree: Tree, points: list[int]) -> Iterable[int]:
    """A mask restricts a row's fields to the points."""
    bits = tree.once(Bits)
    mask = bits.fields(points)
    return {number & mask: h for h, number in enumerate(bits.numbers)}.values()


@twin
def quick_cell_graph(leaf: Leaf) -> tuple[list[int], list[list[int]]]:
    """The same with masks. An edge goes by its first cell, and a repeated point has none."""
    bits, taken, mark = leaf.tree.once(Bits), leaf.taken, leaf.setting.mark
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


@twin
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


@twin
def quick_split_off(tree: Tree, cell: Labels) -> list[tuple[int, int]]:
    """Sets of rows are bits."""
    rows, mark, offs = sum(1 << h for h in cell), tree.setting.mark, []
    spend(len(tree.copies) * (4 + len(tree.rows) // 200), briefly=True)
    giving, first = tree.once(Bits).giving, tree.rows[cell[0]]
    # Where all rows agree with the first, none is split off.
    for x in [x for x in tree.copies if rows & giving[x][first[x]] != rows]:
        times = [(rows & some).bit_count() for y, some in giving[x].items() if y != mark]
        if off := sum(sorted(times)[: -tree.setting.size]):
            offs.append((off, x))
    return sorted(offs, reverse=True)


@twin
def quick_shatters(tree: Tree, count: int, half: tuple[int, bool] | None) -> bool:
    """Sets of rows are bits. A point must split each group that those before it have made."""

    def splits(groups: list[int], points: list[int], more: int) -> bool:
        spend(len(points) * len(groups) * (1 + len(tree.rows) // 2000), briefly=True)
        for group in groups:
            points = [ones for ones in points if 0 != group & ones != group]
        parts = ([g & side for g in groups for side in (ones, ~ones)] for ones in points)
        return any(more == 1 or splits(h, points[i:], more - 1) for i, h in enumerate(parts, 1))

    giving = tree.once(Bits).giving
    agreeing = {x: giving[x][tree.rows[0][x]] for x in tree.copies}
    rows = 2 ** len(tree.rows) - 1
    if half:
        rows &= agreeing[half[0]] if half[1] else ~agreeing[half[0]]
    return splits([rows], list(agreeing.values()), count)


@twin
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
