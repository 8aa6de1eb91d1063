"""Required and forbidden predictions."""

from __future__ import annotations

import json
from typing import Any

from .graphs import Class
from .rules import OPTIONS
from .sample import ORIENTATIONS, OneSample
from .shapes import index, listed, require


@OPTIONS.add("require, forbid")
class SideConstraints:
    """Each says that a vertex gets all, or none, of its edge at a position."""

    def __init__(self, hypotheses: Class, question: OneSample, key: str) -> None:
        self.graph, self.wanted = question.graph, list[tuple[int, int]]()
        self.is_required, graph = key == "require", self.graph
        verb = "must" if self.is_required else "must not"
        for pair in listed(question.stored[key], key):
            require(len(listed(pair, key)) == 2, f"{key} must hold [position, vertex] pairs")
            require(graph.size == 1 and not graph.setting.loss, f"{key} goes with no list or loss")
            position = index(pair[0], "a position", len(question.stored["sample"]))
            vertex = index(pair[1], "a vertex", len(graph.vertices))
            self.wanted.append((position, vertex))
            labels = json.dumps([hypotheses.labels[y] for y in graph.vertices[vertex]])
            question.subject += f", where position {position + 1} {verb} point at {labels}"

    def require_kept(self, orientation: Any) -> None:
        if self.wanted:
            unit, shares = ORIENTATIONS.apply(self.graph, orientation)
            edges = zip(self.graph.positions, self.graph.edges, strict=True)
            share = dict(zip(((i, v) for i, edge in edges for v in edge), shares, strict=True))
            for pair in self.wanted:
                kept = share.get(pair, unit) == (unit if self.is_required else 0)
                require(kept, "the orientation breaks a required or forbidden prediction")
