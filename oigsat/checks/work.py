"""One check's options, and the limit on its work."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .rules import Function
from .shapes import Json, Refused

FORMAT, VERSION, MAX_CELLS = "oigsat certificate", 4, 30_000_000
# Given a question and the evidence of type "proof": why the proof is wrong, or None if it is right.
ProofChecker = Callable[[Json, Json], str | None]


class NeedsProofChecker(Exception):
    """The evidence includes a DRAT proof. What needs none has been ``verified``."""

    verified: tuple[str, ...] = ()


@dataclass
class Work:
    """One check's options, for the block of a ``with``. ``watch`` may raise, to stop the check."""

    max_cells: int = MAX_CELLS
    check_proof: ProofChecker | None = None
    watch: Callable[[int], object] | None = None
    plain: bool = False
    version: int = VERSION
    spent: int = 0

    def __enter__(self) -> None:
        self.token = WORK.set(self)

    def __exit__(self, *_: object) -> None:
        WORK.reset(self.token)


WORK: ContextVar[Work] = ContextVar("work")


def spend(cells: int, briefly: bool = False) -> None:
    """Work at a leaf of a tree holds no memory for long, so it counts a twentieth."""
    work = WORK.get()
    work.spent += 1 + cells // 20 if briefly else cells
    if work.watch:
        work.watch(work.spent)
    if max(work.spent, cells) > work.max_cells:
        raise Refused(
            f"the certificate's graphs are too large: over {work.max_cells:,} cells "
            "(rows x points); --max-certificate-size raises the limit"
        )


# A definition may have a twin, ``quick_`` and its name, which returns the same in less time.
TWINS: dict[str, Any] = {}


def twin(function: Function) -> Function:
    TWINS[function.__name__.removeprefix("quick_")] = function
    return function


def quickly(definition: Function) -> Function:
    return definition if WORK.get().plain else TWINS.get(definition.__name__, definition)
