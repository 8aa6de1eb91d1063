"""The evidence for an upper bound: the recorded search tree, with what each leaf needs."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.hall import branches, root_bounds
from oigsat.questions.hall.kernels import path as at
from oigsat.questions.hall.kernels.agnostic import least_credits
from oigsat.questions.hall.kernels.layers import orient_layers
from oigsat.questions.hall.space import Space
from oigsat.questions.sample.losses import Predictor
from oigsat.questions.sample.question import SampleLearner, SampleQuestion
from oigsat.support.arrays import Ints

Node = int | dict[str, Any]

_KINDS = {at.DISTINCT: "distinct", at.REPEATS: "repeats", at.UP_TO: "up to"}
_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz", np.uint8)
_LEAVES = {root_bounds.LABEL_COUNT: "label count", root_bounds.LARGEST_LOSS: "largest loss"}


@lru_cache
def _place_values(unit: int) -> Ints:
    return 36 ** np.arange(len(np.base_repr(unit, 36)))[::-1]


def _in_digits(shares: Ints, unit: int) -> dict[str, Any]:
    if unit >= 36:
        shares = (shares // _place_values(unit)[:, None] % 36).T
    return {"denominator": unit, "digits": _DIGITS.take(shares).tobytes().decode()}


def packed(orientation: SampleLearner) -> dict[str, Any]:
    """The shares of all but each edge's last member, in base 36."""
    if isinstance(orientation, Predictor) or orientation.order is not None:
        return orientation.to_json()
    common = int(np.gcd.reduce(orientation.share, initial=orientation.unit))
    shares = np.delete(orientation.share, orientation.graph.edge_start[1:] - 1).astype(np.int64)
    return {"type": "packed", **_in_digits(shares // common, orientation.unit // common)}


def leaf_work(space: Space, cells: int) -> int:
    """About what the checker counts towards its limit for a leaf whose graph has these cells."""
    return 4 + (len(space.hypotheses) + len(space) + cells) // 20


class TreeWriter:
    """``nodes`` can be read once. It counts the checker's ``work``, and the leaves ``oriented``."""

    def __init__(self, space: Space, proved: root_bounds.Proved, engine: Engine) -> None:
        self._space, self._proved, self._claim, self._engine = space, proved, proved.claim, engine
        self._by_solver = engine.run.engine not in ("auto", "flow")
        self._first = [twins[0] for twins in space.twins]
        self._copies = space.copies(self._claim.scope, self._claim.n)
        goal = branches.goal_of(space, self._claim)
        allowed, unit = Fraction(goal.allowed, goal.unit).as_integer_ratio()
        # The least unit gives the shortest shares.
        self._goal = goal._replace(allowed=allowed, unit=unit)
        self._under_loss: dict[bytes, Node] = {}
        self.work = self.oriented = 0

    def head(self) -> dict[str, Any]:
        claim, space, trace = self._claim, self._space, self._proved.trace
        about = {"kind": _KINDS[claim.scope], "n": claim.n, **space.setting.to_json()}
        symmetries = list(trace.symmetries) if trace else []
        return about | {"alpha": str(claim.alpha), "twins": space.prunes, "symmetries": symmetries}

    def nodes(self) -> Iterator[Node]:
        proved = self._proved
        if proved.trace:
            for node, moves in proved.trace.nodes():
                self._engine.run.deadline.check()
                yield self._first[node] if node >= 0 else self._leaf(node, moves)
        elif proved.dimension:
            yield {"type": proved.dimension.kind, "dimension": proved.dimension.value}
        elif proved.rules[0] in _LEAVES:
            yield {"type": _LEAVES[proved.rules[0]]}
        else:
            yield self._leaf(at.BOUNDED, [])

    def _leaf(self, leaf: int, moves: list[int]) -> Node:
        space, setting = self._space, self._space.setting
        self.work += 2 + len(space) // 20
        if leaf <= at.SYMMETRY:
            return {"type": "symmetry", "index": at.SYMMETRY - leaf}
        if leaf == at.NO_SAMPLE:
            return {"type": "no sample"}
        taken = [move for move in moves if move >= 0]
        if leaf == at.FILLERS:
            graphs = (self._graph([*taken, x, x]) for x in range(len(space)) if x not in taken)
            return {"type": "fillers", "orientations": list(map(self._orient, graphs))}
        room = self._claim.n - len(taken)
        if setting.agnostic:
            by_bound = room or (space.by_mean and not self._by_solver)
            return self._agnostic(taken, room) if by_bound else self._orient(self._graph(taken))
        # The kernel cannot be stopped within a large graph.
        by_engine = self._by_solver or space.cells(len(taken)) > branches.LARGEST_SLOTS
        if taken and (by_engine or setting.loss) and not (room and self._has_candidates(moves)):
            return self._orient(self._graph(taken))
        if setting.acyclic:
            self.work += leaf_work(space, space.cells(len(taken) + 2))
            return {"type": "sparse peeling" if self._proved.trace else "peeling"}
        return self._layers(moves, len(taken))

    def _has_candidates(self, moves: list[int]) -> bool:
        left = self._copies - np.bincount([x for x in moves if x >= 0], minlength=len(self._space))
        left[[~move for move in moves if move < 0]] = 0
        return bool(left.any())

    def _layers(self, moves: list[int], taken: int) -> Node:
        space, path = self._space, np.array(moves, np.int32)
        orient = orient_layers.sized(10 * space.cells(self._claim.n) + space.columns.size)
        sparse, shares, cells = orient(space.table, space.marks, path, self._copies, self._goal)
        if sparse < 0:
            raise EngineError(f"a leaf of the search tree needs more than α = {self._claim.alpha}")
        self.work += leaf_work(space, cells * taken + sparse * len(space.hypotheses))
        return {"type": "layers", "sparse": bool(sparse), **_in_digits(shares, self._goal.unit)}

    def _agnostic(self, taken: list[int], room: int) -> Node:
        space, n, k = self._space, self._claim.n, self._space.grid.labels
        if space.covers:
            self.work += leaf_work(space, space.cells(n) // k**room + (n * k) ** 2)
            kernel = least_credits.sized(n * (len(space.hypotheses) + n * k ** len(taken)))
            credits = kernel(space.columns, np.array(taken, np.int32), k, room)
            if credits >= space.enough_credit(n, self._claim.alpha):
                return {"type": "covering"}
        if not taken:
            return {"type": "label count"}
        # A bound on the fraction bounds the whole number too.
        setting = replace(space.setting, fractional=not space.setting.acyclic)
        gain = 1 if setting.acyclic else Fraction(max(k - space.heads, 0), k)
        with Engine(replace(self._engine.run, engine="auto")) as engine:
            learner = self._learner(self._graph(taken), setting, room * gain, engine)
        return {"type": "prefix", "evidence": packed(learner)}

    def _graph(self, points: list[int]) -> Graph:
        space, sample = self._space, [self._first[point] for point in points]
        self.work += leaf_work(space, space.cells(len(points)) * (2 if space.setting.loss else 1))
        return build_graph(space.hypotheses, sample, space.setting, self._engine.run.deadline)

    def _orient(self, graph: Graph) -> Node:
        """Under a loss an LP is dear, so equal graphs share one."""
        setting = self._space.setting
        if not (node := setting.loss and self._under_loss.get(graph.digest)):
            node = packed(self._learner(graph, setting, 0, self._engine))
        if setting.loss:
            self._under_loss[graph.digest] = node
        self.oriented += 1
        return node

    def _learner(
        self, graph: Graph, setting: Setting, spared: Fraction | int, engine: Engine
    ) -> SampleLearner:
        question = SampleQuestion(graph, setting)
        alpha = min(self._claim.alpha - spared, question.ceiling)
        quick = None if self._by_solver else question.quick_learner(alpha)
        found = quick or engine.answer(question, alpha).learner
        if found is None or found.value > alpha:
            engine.run.deadline.check()
            raise EngineError(f"a leaf of the search tree needs more than α = {alpha}")
        return found
