"""The Littlestone dimension: the depth of the deepest whole tree of mistakes."""

from functools import lru_cache
from typing import Any

from oigsat.questions.dimensions.measuring import Measure, Measuring, Witness

# A leaf is empty. A node is a point, and two pairs of a label and a tree.
Tree = tuple[Any, ...]

_MOST_SHOWN_LEVELS = 3
# The bits that the remembered sets of hypotheses may take.
_MEMORY = 1 << 31


def _named(measuring: Measuring, tree: Tree) -> dict[str, Any] | None:
    if not tree:
        return None
    point, *branches = tree
    labels = measuring.hypotheses.labels
    below = {labels[label]: _named(measuring, subtree) for label, subtree in branches}
    return {"point": measuring.hypotheses.points[point], "labels": below}


def _in_words(named: dict[str, Any], levels: int) -> str:
    branches = []
    for label, below in named["labels"].items():
        if below is None:
            branches.append(label)
        else:
            branches.append(f"{label}: {_in_words(below, levels - 1) if levels > 1 else '…'}")
    return f"{named['point']} ({' | '.join(branches)})"


def _listed(tree: Tree) -> list[Any]:
    return [_listed(part) if isinstance(part, tuple) else part for part in tree]


def _search(measuring: Measuring) -> None:
    @lru_cache(_MEMORY // (len(measuring.hypotheses) + 2000))
    def tree_in(rows: int, depth: int) -> Tree | None:
        """A tree of depth d has a hypothesis for each of its 2^d leaves."""
        if depth == 0:
            return ()
        measuring.deadline.check()
        for point, having in enumerate(measuring.having):
            parts = {label: rows & own for label, own in having.items()}
            large = [label for label, part in parts.items() if part.bit_count() >= 2 ** (depth - 1)]
            branches: list[Tree] = []
            # The smaller parts are the quicker to fail.
            large.sort(key=lambda label: parts[label].bit_count())
            for place, label in enumerate(large):
                if len(branches) + len(large) - place < 2:
                    break
                if (subtree := tree_in(parts[label], depth - 1)) is not None:
                    branches.append((label, subtree))
                if len(branches) == 2:
                    return (point, *sorted(branches))
        return None

    for depth in range(1, measuring.most + 1):
        if (tree := tree_in(measuring.everyone, depth)) is None:
            stored = {"type": "no mistake tree", "depth": depth}
            words = f"no tree of mistakes has depth {depth}"
            measuring.at_most(Witness(depth - 1, stored, {}, words))
            return
        named = _named(measuring, tree)
        assert named is not None
        stored = {"type": "mistake tree", "depth": depth, "tree": _listed(tree)}
        words = f"the tree of mistakes {_in_words(named, _MOST_SHOWN_LEVELS)}"
        measuring.at_least(Witness(depth, stored, {"tree": named}, words))


LITTLESTONE = Measure("littlestone", "Littlestone dimension", _search)
