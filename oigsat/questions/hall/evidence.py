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
from oigsat.questions.hall.space import Space
from oigsat.questions.hall.trees import Node, TreeWriter, leaf_work
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.finishing import was_interrupted
from oigsat.support.limits import limit, require_within
from oigsat.support.run import Run

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _Stored:
    value: Fraction
    content: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return self.content


def most_leaves(space: Space) -> int:
    """With more, a tree would surely pass the limit on certificates."""
    return limit("max_certificate_size") // leaf_work(space, 0) + 1


class HallEvidence(ExitStack):
    """Has an engine answer the leaves of trees, and keeps those if a certificate is wanted."""

    def __init__(self, ledger: Ledger, engine: Engine, cores: int) -> None:
        super().__init__()
        self._cores = cores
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
        if ENUMERATION in proved.rules and not (proved.trace and proved.trace.is_whole):
            self._too_large.add(proved)
            return
        tree, dimension = TreeWriter(self._space, proved, self._engine), proved.dimension
        # The checker tests a dimension once for all sizes.
        if dimension and all(each.dimension != dimension for each in self._spooled):
            tree.work += dimension.work(self._space.columns)

        def counted() -> Iterator[Node]:
            for node in tree.nodes():
                if tree.work > max(self._room, 0):
                    raise LimitError("")
                yield node

        if self._engine.run.certificate is not None:
            try:
                spool = spool_tree(tree.head(), counted())
                self._spooled[proved] = self.enter_context(spool)
                self._room -= tree.work
            except LimitError:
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
            alpha, lower = alphas.get(n), self._ledger.lower(scope, space.size(n))
            if proved not in self._spooled and alpha is None and proved.claim.alpha > lower:
                proved = self._at_the_root(space.size(n))
            if proved in self._spooled:
                if proved not in trees:
                    trees.append(proved)
                tree = _Stored(proved.claim.alpha, {"type": "tree", "index": trees.index(proved)})
            elif proved.claim.alpha <= (lower if alpha is None else alpha):
                cause = "a signal came first" if was_interrupted() else "the time ran out"
                if proved in self._too_large:
                    cause = "its tree would pass --max-certificate-size"
                lower_only.setdefault(cause, []).append(n)
            question = {"kind": "hall", "n": n, "distinct": space.distinct}
            question |= space.setting.to_json()
            question |= {"up_to": True} if scope == UP_TO else {}
            statements += statements_of(question, Bounds.of("", witness, tree), alpha)
        spooled = [self._spooled[proved] for proved in trees]
        run = self._engine.run
        write_certificate(run, space.hypotheses, statements, self._model, spooled, self._cores)
        for cause, sizes in lower_only.items():
            _log.warning(
                "the certificate holds the lower bound only for n = %s: %s",
                ", ".join(map(str, sizes)),
                cause,
            )

    def _at_the_root(self, n: int) -> Proved:
        """A bound that takes no time to write, for when a better one's tree was not finished."""
        for proved in self._ledger.root_bounds.of(n), self._ledger.root_bounds.by_counting(n):
            self.go_through(proved, always=False)
            if proved in self._spooled:
                break
        return proved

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
