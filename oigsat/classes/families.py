"""The built-in families, written as ``name:parameters``."""

import math
import re
from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from oigsat.classes.core import HypothesisClass, from_codes, require_nameable
from oigsat.classes.readers.grid import renumber, require_room
from oigsat.errors import InputError
from oigsat.support.arrays import Ints, code_type, lexicographic_keys
from oigsat.support.limits import capped_power


def _from_columns(columns: Ints) -> HypothesisClass:
    codes, labels = renumber(columns.T)
    return from_codes(codes, list(map(str, labels)))


def _grid(points: int, labels: int) -> Ints:
    """Every labelling, a column each, in lexicographic order."""
    columns = np.empty((points, labels**points), code_type(labels))
    for point, column in enumerate(columns):
        column.reshape(labels**point, labels, -1)[:] = np.arange(labels)[:, None]
    return columns


def _subsets(points: int, size: int, *, smaller_too: bool) -> Ints:
    """The indicators of the subsets of one size, a column each, in lexicographic order."""
    count = 0
    for ones in range(size + 1):
        count = count * smaller_too + math.comb(points, ones)
        # Checked as it grows, so that no huge binomial is ever computed.
        require_room(count, points)
    # ways[rest, 1 + budget] counts the ways to fill the last `rest` points.
    ways = np.zeros((points, size + 2), np.int64)
    ways[0, 1 : None if smaller_too else 2] = 1
    for rest in range(1, points):
        ways[rest, 1:] = ways[rest - 1, 1:] + ways[rest - 1, :-1]
    columns = np.empty((points, count), np.bool_)
    rank, budget = np.arange(count), np.full(count, size + 1)
    for column, completions in zip(columns, ways[::-1], strict=True):
        with_zero = completions[budget]
        np.greater_equal(rank, with_zero, out=column)
        with_zero *= column
        rank -= with_zero
        budget -= column
    return columns.view(np.uint8)


def cube(points: int, labels: int = 2) -> HypothesisClass:
    require_room(capped_power(labels, points), points)
    require_nameable(labels, "labels")
    return _from_columns(_grid(points, labels))


def ball(points: int, radius: int) -> HypothesisClass:
    return _from_columns(_subsets(points, min(radius, points), smaller_too=True))


def slice_of_cube(points: int, ones: int) -> HypothesisClass:
    if ones > points:
        raise InputError(f"slice:N,D takes a D of at most N, not {ones}")
    rows = _subsets(points, min(ones, points - ones), smaller_too=False)
    return _from_columns(rows if 2 * ones <= points else 1 - rows)


def thresholds(points: int) -> HypothesisClass:
    require_room(points + 1, points)
    return _from_columns((np.arange(points)[:, None] < np.arange(points + 1)).view(np.uint8))


def intervals(points: int) -> HypothesisClass:
    require_room(math.comb(points + 1, 2) + 1, points)
    starts, ends = (np.append(bounds, 0) for bounds in np.triu_indices(points + 1, 1))
    point = np.arange(points)[:, None]
    return _from_columns(((starts <= point) & (point < ends)).view(np.uint8))


def hexagon() -> HypothesisClass:
    return _from_columns(np.array([[1, 3, 3, 5, 5, 1], [2, 2, 4, 4, 6, 6]]))


def cantor(points: int) -> HypothesisClass:
    """Half the points get a label of that half's own, and the others ``*``."""
    if points % 2:
        raise InputError(f"cantor:D takes an even D, not {points}")
    inside = _subsets(points, points // 2, smaller_too=False)[:, ::-1]
    count = inside.shape[1]
    require_nameable(count + 1, "labels")
    codes = np.where(inside, np.arange(count, dtype=code_type(count + 1)), count)
    return from_codes(codes.T, [*map(str, range(1, count + 1)), "*"])


def pad(points: int) -> HypothesisClass:
    """The one-time pad of Jafar, Asilis and Dughmi: words A and B that differ in half the places.

    The label is ``a`` and A where they agree, and ``b`` and B where they differ.
    """
    if points % 2:
        raise InputError(f"pad:D takes an even D, not {points}")
    words = capped_power(2, points)
    require_room(words, points)
    require_room(words * math.comb(points, points // 2), points)
    differs = _subsets(points, points // 2, smaller_too=False).T.astype(np.bool_)
    mask, a = differs @ (1 << np.arange(points)[::-1]), np.arange(words)[:, None]
    codes = np.where(differs, words + (a ^ mask)[..., None], a[..., None]).reshape(-1, points)
    return from_codes(codes, [f"{side}{word:0{points}b}" for side in "ab" for word in range(words)])


def tripartite(side: int) -> HypothesisClass:
    """A hypothesis is an edge of K(N,N,N), a point an orientation, and a label the edge's head."""
    require_room(3 * side**2, capped_power(2, 3 * side**2))
    vertices = [f"{part}{number}" for part in "abc" for number in range(1, side + 1)]
    edges = [(u, v) for u, v in combinations(range(3 * side), 2) if u // side != v // side]
    heads = np.take_along_axis(np.array(edges, np.uint8), _grid(len(edges), 2), axis=1)
    return from_codes(heads, vertices, names=[f"{vertices[u]}-{vertices[v]}" for u, v in edges])


def _splitmix(seed: int, counters: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Those outputs of SplitMix64; distinct counters give distinct outputs.

    NumPy's generators may change their streams between versions, and a cited class must not.
    """
    state = (counters + 1) * 0x9E3779B97F4A7C15 + seed
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> shift
        state *= np.uint64(factor)
    state ^= state >> 31
    return state


def _random_columns(points: int, labels: int, count: int, seed: int) -> Ints:
    """The first rows of one endless table, whose cells come from the stream in reading order."""
    columns, block = np.empty((points, count), code_type(labels)), 1 << 15
    width = max(block // count, 1)
    for first_row in range(0, count, block):
        starts = np.arange(first_row, min(first_row + block, count), dtype=np.uint64) * points
        for first in range(0, points, width):
            some = np.arange(first, min(first + width, points), dtype=np.uint64)
            drawn = _splitmix(seed, some[:, None] + starts)
            # NumPy divides by a constant several times as fast as it takes a remainder.
            drawn -= drawn // labels * labels
            columns[first : first + width, first_row : first_row + block] = drawn
    return columns


def random(points: int, labels: int, rows: int, seed: int) -> HypothesisClass:
    require_room(rows, points)
    require_nameable(labels, "labels")
    possible = capped_power(labels, points)
    if rows > possible:
        raise InputError(f"random: {labels}^{points} is {possible:,}, fewer than {rows:,} rows")
    if possible <= 4 * rows:
        # Drawing would mostly meet repeats, so keep the rows with the least random keys.
        keys = _splitmix(seed, np.arange(possible, dtype=np.uint64))
        kept = np.flatnonzero(keys <= np.partition(keys, rows - 1)[rows - 1])
        return _from_columns(_grid(points, labels).take(kept, axis=1))
    drawn = rows + rows**2 // possible
    while True:
        columns = _random_columns(points, labels, drawn, seed)
        firsts = np.unique(lexicographic_keys(columns), return_index=True)[1]
        if len(firsts) >= rows:
            return _from_columns(columns.take(np.sort(firsts)[:rows], axis=1))
        drawn += drawn // 4 + 1


_FAMILIES: dict[str, tuple[str, Callable[..., HypothesisClass]]] = {
    "cube": ("cube:N[,K]", cube),
    "ball": ("ball:N,D", ball),
    "slice": ("slice:N,D", slice_of_cube),
    "thresholds": ("thresholds:N", thresholds),
    "intervals": ("intervals:N", intervals),
    "hexagon": ("hexagon", hexagon),
    "cantor": ("cantor:D", cantor),
    "pad": ("pad:D", pad),
    "tripartite": ("tripartite:N", tripartite),
    "random": ("random:N,K,M,SEED", random),
}
USAGES = tuple(usage for usage, _ in _FAMILIES.values())
_MAY_BE_ZERO = {("ball", "D"), ("slice", "D"), ("random", "SEED")}


def is_family(text: str) -> bool:
    return text.partition(":")[0] in _FAMILIES


def build_family(text: str) -> HypothesisClass:
    """The class that a text such as ``ball:10,3`` stands for.

    >>> build_family("ball:10,3")
    <HypothesisClass: 176 hypotheses, 10 points, 2 labels>
    """
    name, _, written = text.partition(":")
    usage, build = _FAMILIES[name]
    letters = re.findall("[A-Z]+", usage)
    given = [part.strip() for part in written.split(",")] if written else []
    counted = len(letters) - usage.count("[") <= len(given) <= len(letters)
    if not counted or not all(re.fullmatch("[0-9]{1,19}", part) for part in given):
        hint = ", with whole numbers of up to 19 digits" if letters else ""
        raise InputError(f"{text!r} is no family: write {usage}{hint}")
    for letter, part in zip(letters, given, strict=False):
        if int(part) == 0 and (name, letter) not in _MAY_BE_ZERO:
            raise InputError(f"{letter} in {usage} must be at least 1")
    return build(*map(int, given))
