"""Required and forbidden predictions."""

from __future__ import annotations

import json
from typing import Any

from .alpha import Bound
from .graphs import Class
from .rules import QUESTIONS
from .sample import ORIENTATIONS, OneSample
from .shapes import Json, chosen, index, pairs_in, require


@QUESTIONS.add("require, forbid")
class ConstrainedSample(OneSample):
    """Each constraint says that a vertex gets all, or none, of its edge at a position."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        require(question["kind"] == "sample", "the question is of no known kind")
        super().__init__(hypotheses, question)
        graph, self.wanted = self.graph, list[tuple[int, int, bool]]()
        for key, verb in (("require", "must"), ("forbid", "must not")):
            for position, vertex in pairs_in(question.get(key, []), key):
                one_head = graph.size == 1 and not graph.setting.loss
                require(one_head, f"{key} goes with no list or loss")
                index(position, "a position", len(question["sample"]))
                codes = chosen(vertex, "a vertex", graph.vertices)
                labels = json.dumps([hypotheses.labels[y] for y in codes])
                self.wanted.append((position, vertex, key == "require"))
                self.subject += f", where position {position + 1} {verb} point at {labels}"

    def upper(self, evidence: Any) -> Bound:
        bound = super().upper(evidence)
        if self.wanted:
            unit, shares = ORIENTATIONS.apply(self.graph, evidence)
            edges = zip(self.graph.positions, self.graph.edges, strict=True)
            share = dict(zip(((i, v) for i, edge in edges for v in edge), shares, strict=True))
            for position, vertex, is_required in self.wanted:
                kept = share.get((position, vertex), unit) == (unit if is_required else 0)
                require(kept, "the orientation breaks a required or forbidden prediction")
        return bound
