"""The evidence for an upper bound: the search tree, with an engine's orientations at its leaves.

The tree is walked again under the final claim, and only with the rules that the checker has.
"""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import root_bounds
from oigsat.questions.hall.branches import Branch, explore
from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.space import Space
from oigsat.questions.sample.losses import Predictor
from oigsat.questions.sample.question import SampleLearner, SampleQuestion
from oigsat.support.arrays import distinct_rows, offsets

Node = int | dict[str, Any]

_KINDS = {at.DISTINCT: "distinct", at.REPEATS: "repeats", at.UP_TO: "up to"}
_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz", np.uint8)


def packed(orientation: SampleLearner) -> dict[str, Any]:
    """The shares of all but each edge's last member, in base 36."""
    if isinstance(orientation, Predictor) or orientation.order is not None:
        return orientation.to_json()
    common = int(np.gcd.reduce(orientation.share, initial=orientation.unit))
    unit = orientation.unit // common
    shares = (
        np.delete(orientation.share, orientation.graph.edge_start[1:] - 1).astype(np.int64)
        // common
    )
    places = 36 ** np.arange(len(np.base_repr(unit, 36)))[::-1]
    digits = _DIGITS[shares[:, None] // places % 36].tobytes().decode()
    return {"type": "packed", "denominator": unit, "digits": digits}


class TreeWriter:
    """``nodes`` can be read once. ``oriented`` counts the leaves that the engine has answered."""

    def __init__(self, space: Space, proved: root_bounds.Proved, engine: Engine) -> None:
        self._space, self._proved, self._claim, self._engine = space, proved, proved.claim, engine
        self._by_solver = engine.run.engine not in ("auto", "flow")
        self._first = [twins[0] for twins in space.twins]
        self._rows = np.ascontiguousarray(space.hypotheses.columns[self._first].T)
        self._copies = space.copies(self._claim.scope, self._claim.n)
        self._symmetries: dict[int, int] = {}
        self.oriented = 0

    def head(self) -> dict[str, Any]:
        claim, space = self._claim, self._space
        about = {"kind": _KINDS[claim.scope], "n": claim.n, **space.setting.to_json()}
        return about | {"alpha": str(claim.alpha), "twins": space.prunes}

    def tail(self) -> dict[str, Any]:
        return {"symmetries": [self._space.row_order(g).tolist() for g in self._symmetries]}

    def nodes(self) -> Iterator[Node]:
        rule = self._proved.rules[0]
        if self._proved.vc_dimension is not None:
            yield {"type": "vc", "dimension": self._proved.vc_dimension}
        elif rule == root_bounds.LABEL_COUNT:
            yield {"type": "label count"}
        elif rule == root_bounds.LARGEST_LOSS:
            yield {"type": "largest loss"}
        elif rule != root_bounds.ENUMERATION:
            yield self._leaf(at.BOUNDED, [])
        else:
            moves: list[int] = []
            for node in self._trace():
                if node >= 0:
                    moves.append(node)
                    yield self._first[node]
                    continue
                yield self._leaf(node, moves)
                while moves and moves[-1] < 0:
                    moves.pop()
                moves[-1:] = [~move for move in moves[-1:]]

    def _trace(self) -> Iterator[int]:
        branches = [Branch()]
        while branches:
            explored = explore(
                self._space, self._claim, branches.pop(), self._engine.run.deadline, True
            )
            self._engine.run.deadline.check()
            if explored.worse:
                raise EngineError(f"the search missed a sample with α = {explored.worse[1]}")
            branches += explored.rest[::-1]
            yield from explored.trace

    def _leaf(self, leaf: int, moves: list[int]) -> Node:
        self._engine.run.deadline.check()
        space, setting = self._space, self._space.setting
        if leaf <= at.SYMMETRY:
            index = self._symmetries.setdefault(at.SYMMETRY - leaf, len(self._symmetries))
            return {"type": "symmetry", "index": index}
        if leaf == at.NO_SAMPLE:
            return {"type": "no sample"}
        taken = [move for move in moves if move >= 0]
        if leaf == at.FILLERS:
            graphs = (self._graph([*taken, x, x]) for x in range(len(space)) if x not in taken)
            return {"type": "fillers", "orientations": list(map(self._orient, graphs))}
        room = self._claim.n - len(taken)
        candidates = np.bincount(taken, minlength=len(space)) < self._copies
        candidates[[~move for move in moves if move < 0]] = False
        is_last = not (room and candidates.any())
        if setting.agnostic and (room or (space.by_mean and not self._by_solver)):
            return {"type": "covering"}
        # Peeling is exact at a sample only in the plain setting.
        is_oriented = is_last and taken and (self._by_solver or setting.extensions)
        if setting.acyclic and not setting.agnostic and not is_oriented:
            return {"type": "peeling"}
        if is_last and taken:
            return self._orient(self._graph(taken))
        return self._compressed(taken, np.flatnonzero(candidates).tolist(), room)

    def _graph(self, points: list[int]) -> Graph:
        sample = [self._first[point] for point in points]
        return build_graph(
            self._space.hypotheses, sample, self._space.setting, self._engine.run.deadline
        )

    def _compressed(self, taken: list[int], candidates: list[int], room: int) -> Node:
        """Orient the class in which each cell counts its rows in binary."""
        rows = np.ascontiguousarray(self._rows[:, taken + candidates])
        width = len(taken) * rows.itemsize
        cells = (
            Counter(row[:width] for row in set(rows.view(f"V{rows.strides[0]}").ravel().tolist()))
            if rows.size
            else Counter([b""])
        )
        most = prod(sorted(self._space.table.labels[candidates].tolist(), reverse=True)[:room])
        sizes = np.minimum(list(cells.values()), min(most, len(rows)))
        labels = np.frombuffer(b"".join(cells), rows.dtype).reshape(len(cells), len(taken))
        numbers = np.arange(sizes.sum()) - np.repeat(offsets(sizes)[:-1], sizes)
        bits = numbers >> np.arange(max(int(sizes.max() - 1).bit_length(), 1))[::-1, None] & 1
        columns = np.concatenate((np.repeat(labels, sizes, axis=0).T, bits.astype(rows.dtype)))
        names = tuple(map(str, range(max(len(columns), len(self._space.hypotheses.labels), 2))))
        small = HypothesisClass(
            names[: len(columns)], names, columns.take(distinct_rows(columns), axis=1)
        )
        graph = build_graph(small, range(len(columns)), deadline=self._engine.run.deadline)
        return self._orient(graph, Setting(fractional=self._space.setting.fractional))

    def _orient(self, graph: Graph, setting: Setting | None = None) -> Node:
        question = SampleQuestion(graph, setting or self._space.setting)
        alpha = min(self._claim.alpha, question.ceiling)
        found = self._engine.answer(question, alpha).learner
        if found is None or found.value > alpha:
            self._engine.run.deadline.check()
            raise EngineError(f"a leaf of the search tree needs more than α = {alpha}")
        self.oriented += 1
        return packed(found)
