"""One check's options, and the limit on its work."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .rules import Function
from .shapes import Refused

FORMAT, VERSION, MAX_CELLS = "oigsat certificate", 4, 30_000_000


@dataclass
class Budget:
    max_cells: int = MAX_CELLS
    plain: bool = False
    watch: Callable[[int], object] = lambda spent: None
    version: int = VERSION
    spent: int = 0


WORK: ContextVar[Budget] = ContextVar("work")


def spend(cells: int, briefly: bool = False) -> None:
    """Work at a leaf of a tree holds no memory for long, so it counts a twentieth."""
    work = WORK.get()
    work.spent += 1 + cells // 20 if briefly else cells
    work.watch(work.spent)
    if max(work.spent, cells) > work.max_cells:
        size = f"the certificate's graphs are too large: over {work.max_cells:,} cells"
        raise Refused(f"{size} (rows x points); --max-certificate-size raises the limit")


# A definition may have a twin, ``quick_`` and its name, which returns the same in less time.
TWINS: dict[str, Any] = {}


def twin(function: Function) -> Function:
    TWINS[function.__name__.removeprefix("quick_")] = function
    return function


def quickly(definition: Function) -> Function:
    return definition if WORK.get().plain else TWINS.get(definition.__name__, definition)
