"""Constraints that bound the dimensions of ``info --measure``; encodings/extremal.md has proofs.

A *cell* of some points is the set of rows with given labels there. Lists have one label.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from oigsat.questions.extremal.clauses import TRUE, at
from oigsat.questions.extremal.constraints import Constraints, Unteachable
from oigsat.questions.extremal.layout import Row, by_key, subsets
from oigsat.support.arrays import Ints

# Past this many rows, a lazy formula leaves a teaching order to cuts.
_MOST_ORDERED = 64


def _cells(encoding: Constraints, points: Row) -> tuple[Ints, Ints]:
    """The rows of each cell, in two columns at least; and the cell of each row."""
    layout = encoding.universe.layout
    fibres = layout.project(points)[1] if points else np.arange(len(layout))[None]
    cell_of = np.empty(len(layout), np.intp)
    cell_of[fibres[fibres >= 0]] = np.nonzero(fibres >= 0)[0]
    return _two_wide(fibres), cell_of


def _two_wide(table: Ints) -> Ints:
    return table if table.shape[1] > 1 else np.hstack((table, np.full_like(table, -1)))


def _point_sets(encoding: Constraints, size: int) -> Iterator[Row]:
    encoding.expect(math.comb(encoding.universe.points, size) * len(encoding.has))
    return combinations(range(encoding.universe.points), size)


def _accompanied(encoding: Constraints, pupils: Ints, rivals: Ints, size: int) -> None:
    """On any ``size`` points, the cell of each of the pupils holds two of the rivals."""
    for points in _point_sets(encoding, size):
        fibres, cell_of = _cells(encoding, points)
        members = at(rivals, fibres)
        shared, new = encoding.defined("shared", members)
        if len(new):
            encoding.at_least(shared[new], members[new], 2)
        encoding.add(-pupils, shared[cell_of])


def teaching_at_least(encoding: Constraints, bound: int) -> None:
    hard = encoding.fresh("hard", len(encoding.variables))
    encoding.add(-encoding.premise, rest=hard)
    pupils = hard[encoding.universe.orbit]
    encoding.add(-pupils, encoding.has)
    _accompanied(encoding, pupils, encoding.has, bound - 1)


def teaching_at_most(encoding: Constraints, bound: int) -> None:
    ways = []
    for points in _point_sets(encoding, bound):
        fibres, cell_of = _cells(encoding, points)
        members, alone = at(encoding.has, fibres), encoding.fresh("alone", len(fibres))
        # Whether some earlier row of the cell is in the class.
        seen = encoding.fresh("seen", len(fibres), fibres.shape[1] - 1)
        encoding.add(-members[:, :-1], seen)
        encoding.add(-seen[:, :-1], seen[:, 1:])
        encoding.add(-alone[:, None], -seen, -members[:, 1:])
        ways.append(alone[cell_of])
    encoding.add(-encoding.has, rest=np.column_stack(ways))


def rtd_at_least(encoding: Constraints, bound: int) -> Ints:
    """Returns the witness: a subclass in which no member has a smaller teaching set."""
    ((_, witness),) = encoding.witnesses(encoding.universe.points)
    _accompanied(encoding, witness, witness, bound - 1)
    return witness


def rtd_at_most(encoding: Constraints, bound: int) -> None:
    """In some order, each member has a cell in which all other members come earlier."""
    has = encoding.has
    if encoding.defers(encoding.merges or len(has) > _MOST_ORDERED):
        encoding.defers_rtd = True
        return
    cells = [_cells(encoding, points) for points in _point_sets(encoding, bound)]
    encoding.expect(3 * sum(fibres.shape[1] for fibres, _ in cells) * len(has))
    taught = encoding.fresh("taught", len(has), len(cells))
    encoding.add(-has, rest=taught)
    triples = []
    for way, (fibres, cell_of) in enumerate(cells):
        rivals = fibres[cell_of]
        pupil, place = np.nonzero((rivals >= 0) & (rivals != np.arange(len(has))[:, None]))
        triples.append((pupil, rivals[pupil, place], taught[pupil, way]))
    pupils, rivals, chosen = map(np.concatenate, zip(*triples, strict=True))
    if len(pupils):
        before = encoding.model.order("order", len(has), rivals, pupils, "labelling {}".format)
        encoding.add(-chosen, -has[rivals], before)


def nctd_at_least(encoding: Constraints, bound: int) -> None:
    """The formula has only the weaker bound on rtd, and a variable for each pair in its witness."""
    witness = rtd_at_least(encoding, bound)[encoding.universe.firsts]
    encoding.expect(2 * len(witness) ** 2)
    one, other = np.triu_indices(len(witness), 1)
    both = np.diag(witness)
    both[one, other] = both[other, one] = encoding.fresh("both", len(one))
    encoding.add(-both[one, other], witness[one])
    encoding.add(-both[one, other], witness[other])
    encoding.unteachable.append(Unteachable(encoding.premise, bound, both))


def nctd_at_most(encoding: Constraints, bound: int) -> None:
    rows, has = encoding.universe.layout.rows, encoding.has
    encoding.expect(len(rows) * rows.size)
    uses = encoding.fresh("uses", *rows.shape)
    encoding.at_most(uses, bound)
    for v in range(1, len(rows)):
        differs = rows[:v] != rows[v]
        either = np.hstack((np.where(differs, uses[:v], -TRUE), np.where(differs, uses[v], -TRUE)))
        encoding.add(-has[v], -has[:v], rest=either)


def _trees(encoding: Constraints, depth: int, forbidden: bool) -> None:
    """Each cell of j points has a variable for its holding a tree of mistakes of ``depth`` − j."""
    deep: dict[Row, tuple[Ints, Ints]] = {}
    for size in reversed(range(depth + 1)):
        for points in _point_sets(encoding, size):
            fibres, cell_of = _cells(encoding, points)
            own = encoding.fresh("deep", len(fibres))
            deep[points] = own, fibres[:, 0]
            if size == depth and forbidden:
                encoding.add(-at(encoding.has, fibres), own[:, None])
            elif size == depth:
                encoding.add(-own, rest=at(encoding.has, fibres))
            else:
                others = sorted(set(range(encoding.universe.points)) - set(points))
                finer = [deep[tuple(sorted((*points, x)))] for x in others]
                _branching(encoding, own, [(each, cell_of[row]) for each, row in finer], forbidden)
    (root,), _ = deep[()]
    encoding.add(-encoding.premise, -root if forbidden else root)


def _branching(
    encoding: Constraints, cells: Ints, finer: list[tuple[Ints, Ints]], forbidden: bool
) -> None:
    """A cell is deep if two of its parts at one further point are; each part names its cell."""
    splits = []
    for variables, parents in finer:
        parts = at(variables, _two_wide(by_key(parents, np.arange(len(parents)), len(cells))))
        if forbidden:
            encoding.add(cells[:, None], rest=-parts[:, subsets(parts.shape[1], 2)])
        else:
            splits.append(encoding.fresh("split", len(cells)))
            encoding.at_least(splits[-1], parts, 2)
    if not forbidden:
        encoding.add(-cells, rest=np.column_stack(splits))


def littlestone_at_least(encoding: Constraints, bound: int) -> None:
    _trees(encoding, bound, forbidden=False)


def littlestone_at_most(encoding: Constraints, bound: int) -> None:
    _trees(encoding, bound + 1, forbidden=True)


def _agreements(encoding: Constraints, labellings: Ints) -> Ints:
    """For each labelling and each subset of the points, those that agree with it just there."""
    count, size = labellings.shape
    encoding.expect(count * max(count, 2**size) * size)
    patterns = (labellings[:, None] == labellings) @ 2 ** np.arange(size)
    keys = (np.arange(count)[:, None] * 2**size + patterns).ravel()
    table = by_key(keys, np.tile(np.arange(count), count), count * 2**size)
    return table.reshape(count, 2**size, -1)


def graph_at_least(encoding: Constraints, bound: int) -> None:
    centres = []
    for cells, witness in encoding.witnesses(bound):
        centres.append(encoding.fresh("centre", len(cells)))
        encoding.add(-centres[-1][:, None], rest=at(witness, _agreements(encoding, cells.rows)))
    encoding.add(-encoding.premise, rest=np.concatenate(centres))


def graph_at_most(encoding: Constraints, bound: int) -> None:
    for points, cells in encoding.projections(bound + 1):
        agreeing = at(encoding.shadow(points), _agreements(encoding, cells.rows))
        met = encoding.fresh("met", *agreeing.shape[:2])
        encoding.add(-agreeing, met[..., None])
        encoding.add(rest=-met)
