"""A search tree as it is recorded, in the pieces that the workers return."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oigsat.questions.hall.kernels.path import SYMMETRY
from oigsat.questions.hall.space import Space
from oigsat.support.arrays import Ints


@dataclass(eq=False)
class Trace:
    """Past ``most_leaves`` it is given up, and is no longer whole."""

    most_leaves: int
    # Nodes in preorder, by the moves that lead to the first. A piece that is made again after an
    # interruption replaces itself, and each is followed by the one that starts where it ends.
    pieces: dict[tuple[int, ...], Ints] = field(default_factory=dict)
    # The order of the rows under each symmetry that a leaf names, with its number here.
    symmetries: dict[tuple[int, ...], int] = field(default_factory=dict)
    leaves: int = 0
    is_whole: bool = True

    def add(self, moves: tuple[int, ...], nodes: Ints, space: Space) -> None:
        renumbered = nodes.copy()
        for leaf in np.unique(nodes[nodes <= SYMMETRY]).tolist():
            order = tuple(space.row_order(SYMMETRY - leaf).tolist())
            number = self.symmetries.setdefault(order, len(self.symmetries))
            renumbered[nodes == leaf] = SYMMETRY - number
        if len(nodes):
            self.pieces[moves] = renumbered
        self.leaves += int(np.count_nonzero(nodes < 0))
        if self.leaves > self.most_leaves:
            self.is_whole = False
            self.pieces.clear()

    def nodes(self) -> Iterator[tuple[int, list[int]]]:
        """Those of a finished tree, each with the moves to it, which hold until the next."""
        moves: list[int] = []
        while True:
            for node in self.pieces[tuple(moves)].tolist():
                yield node, moves
                if node >= 0:
                    moves.append(node)
                    continue
                while moves and moves[-1] < 0:
                    moves.pop()
                if not moves:
                    return
                moves[-1] = ~moves[-1]

    def to_json(self) -> dict[str, Any] | None:
        if not self.is_whole:
            return None
        pieces = [
            [moves, base64.b64encode(zlib.compress(nodes.astype("<i4").tobytes(), 1)).decode()]
            for moves, nodes in self.pieces.items()
        ]
        return {"pieces": pieces, "symmetries": list(self.symmetries), "leaves": self.leaves}

    @classmethod
    def of(cls, stored: dict[str, Any], most_leaves: int) -> "Trace":
        pieces: dict[tuple[int, ...], Ints] = {
            tuple(moves): np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i4")
            for moves, text in stored["pieces"]
        }
        symmetries = {tuple(order): number for number, order in enumerate(stored["symmetries"])}
        return cls(most_leaves, pieces, symmetries, stored["leaves"])
