"""The evidence that only earlier releases wrote."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from itertools import combinations_with_replacement as multisets
from typing import Any

from .graphs import Graph, Labels
from .hall import COVERS, EverySample
from .leaves import has_cells
from .sample import LEARNERS
from .shapes import fields, listed, require
from .trees import A_LEARNER, LEAVES, Leaf
from .work import WORK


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
