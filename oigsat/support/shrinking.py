"""Shrinking a set that fails to a minimal one, by deleting runs and halving those that stay.

This is the halving of Zeller and Hildebrandt's delta debugging (2002), for a monotone test.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from oigsat.support.deadline import OutOfTime

Item = TypeVar("Item")


def shrink(
    items: Sequence[Item], failing_part: Callable[[list[Item]], Sequence[Item] | None]
) -> tuple[list[Item], bool]:
    """The items kept, and whether none can be left out: only ``OutOfTime`` makes that False.

    ``failing_part`` gives some of its items that fail together, or None if they all pass.
    """
    kept, pending = list(items), [list(items)]
    while pending:
        still = set(kept)
        tried = [item for item in pending.pop() if item in still]
        still.difference_update(tried)
        try:
            part = failing_part([item for item in kept if item in still]) if tried else None
        except OutOfTime:
            return kept, False
        if part is not None:
            kept = list(part)
        elif len(tried) > 1:
            pending += [tried[: len(tried) // 2], tried[len(tried) // 2 :]]
    return kept, True
