"""Hall certificates: a worst sample with its witness, and a search tree for the upper bound."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from typing import IO, Any

from oigsat.engine.certificates import Statement, spool_tree, statements_of, write_certificate
from oigsat.engine.choice import Engine
from oigsat.errors import LimitError
from oigsat.graphs.one_inclusion import build_graph
from oigsat.model.constraints import Model
from oigsat.questions.hall.kernels.path import UP_TO
from oigsat.questions.hall.ledger import Ledger
from oigsat.questions.hall.root_bounds import ENUMERATION, Proved
from oigsat.questions.hall.trees import Node, TreeWriter
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.finishing import (
    was_interrupted,
)
from oigsat.support.limits import limit, require_within
from oigsat.support.run import Run

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _Stored:
    value: Fraction
    content: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return self.content


class HallEvidence(ExitStack):
    """Has an engine answer the leaves of trees, and keeps those if a certificate is wanted."""

    def __init__(self, ledger: Ledger, engine: Engine) -> None:
        super().__init__()
        self._ledger, self._space, self._engine = ledger, ledger.space, engine
        self._room = limit("max_certificate_size")
        self._spooled: dict[Proved, IO[bytes]] = {}
        self._too_large: set[Proved] = set()
        # For each tree that was gone through, how many of its leaves the engine oriented.
        self.oriented: dict[Proved, int] = {}

    def require_room(self, sizes: Sequence[int]) -> None:
        """Refuse now if even the worst samples would pass the limit."""
        cells = sum(self._space.cells(n) + n for n in sizes)
        require_within("max_certificate_size", cells, "the certificate")
        self._room -= cells

    def go_through(self, proved: Proved, always: bool) -> None:
        """A tree that is too large to keep is dropped, unless it is ``always`` to be finished."""
        if proved in self.oriented or proved in self._too_large:
            return
        tree, n = TreeWriter(self._space, proved, self._engine), proved.claim.n
        # About what the checker counts for a leaf.
        cells = len(self._space.hypotheses) * n if n > 64 else self._space.cells(n)
        each = 2 + (cells + len(self._space)) // 10
        spent = self._ledger.spent(n)
        leaves = (spent.solved + spent.bounds // 2) * (ENUMERATION in proved.rules)

        def counted() -> Iterator[Node]:
            for node in nodes:
                if not isinstance(node, int):
                    self._room -= each * len(node.get("orientations", [node]))
                    if self._room < 0 and ENUMERATION in proved.rules:
                        raise LimitError("")
                yield node

        nodes, room = tree.nodes(), self._room
        if self._engine.run.certificate is not None:
            try:
                if leaves * each > 10 * room:
                    raise LimitError("")
                self._spooled[proved] = self.enter_context(
                    spool_tree(tree.head(), counted(), tree.tail)
                )
            except LimitError:
                self._room = room
                self._too_large.add(proved)
        if always and proved not in self._spooled:
            tree = TreeWriter(self._space, proved, self._engine)
            for _ in tree.nodes():
                pass
        self.oriented[proved] = tree.oriented

    def write(
        self, asked: Sequence[tuple[int, int]], alphas: Mapping[int, Fraction], deadline: Deadline
    ) -> None:
        """Statements about each scope and size. The worst samples get until ``deadline``."""
        witnesses = {each: self._worst_sample(*each, deadline) for each in asked}
        try:
            self._write(witnesses, alphas)
        except LimitError:
            if not self._spooled:
                raise
            self._too_large |= self._spooled.keys()
            self._spooled.clear()
            self._write(witnesses, alphas)

    def _write(
        self, witnesses: dict[tuple[int, int], _Stored | None], alphas: Mapping[int, Fraction]
    ) -> None:
        space, statements, trees = self._space, list[Statement](), list[Proved]()
        lower_only: dict[str, list[int]] = {}
        for (scope, n), witness in witnesses.items():
            proved, tree = self._ledger.upper(scope, space.size(n)), None
            alpha = alphas.get(n)
            if proved in self._spooled:
                trees += [proved] * (proved not in trees)
                tree = _Stored(proved.claim.alpha, {"type": "tree", "index": trees.index(proved)})
            elif proved.claim.alpha <= (
                self._ledger.lower(scope, space.size(n)) if alpha is None else alpha
            ):
                cause = "a signal came first" if was_interrupted() else "the time ran out"
                if proved in self._too_large:
                    cause = "its tree would pass --max-certificate-size"
                lower_only.setdefault(cause, []).append(n)
            question = {"kind": "hall", "n": n, "distinct": space.distinct}
            question |= space.setting.to_json()
            question |= {"up_to": True} if scope == UP_TO else {}
            statements += statements_of(question, Bounds.of("", witness, tree), alpha)
        spooled = [self._spooled[proved] for proved in trees]
        write_certificate(self._engine.run, space.hypotheses, statements, self._model, spooled)
        for cause, sizes in lower_only.items():
            _log.warning(
                "the certificate holds the lower bound only for n = %s: %s",
                ", ".join(map(str, sizes)),
                cause,
            )

    def _model(self, question: dict[str, Any], _proof: object) -> Model:
        graph = build_graph(self._space.hypotheses, question["sample"], self._space.setting)
        return SampleQuestion(graph, self._space.setting).model()

    def _worst_sample(self, scope: int, n: int, deadline: Deadline) -> _Stored | None:
        found = self._ledger.worst(scope, self._space.size(n))
        try:
            if found is None:
                return None
            graph = self._space.graph(found[0], deadline, None if scope == UP_TO else n)
        except OutOfTime:
            return None
        with Engine(Run(deadline=deadline)) as engine:
            witness = engine.answer(SampleQuestion(graph, self._space.setting)).refutation
        if witness is None:
            return None
        content = {"type": "worst sample", "sample": list(graph.sample)}
        return _Stored(witness.value, content | {"evidence": witness.to_json()})
