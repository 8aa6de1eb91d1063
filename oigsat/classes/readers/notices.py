"""Say what was read."""

import logging

from oigsat.classes.core import HypothesisClass, shortlist
from oigsat.classes.readers.grid import Grid


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "point"), counted(1200, "hypothesis")
    ('1 point', '1,200 hypotheses')
    """
    plural = {"hypothesis": "hypotheses", "vertex": "vertices"}.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"


def say_what_was_read(name: str, hypotheses: HypothesisClass, body: Grid | None = None) -> None:
    repeats = body.cells.size // len(hypotheses.points) - len(hypotheses) if body else 0
    sizes = (
        f"read {name}: {counted(len(hypotheses), 'hypothesis')}"
        + (f" ({counted(repeats, 'repeat')} merged)" if repeats else "")
        + f", {counted(len(hypotheses.points), 'point')}, "
        f"{counted(len(hypotheses.labels), 'label')} ({shortlist(hypotheses.labels)})"
    )
    logging.getLogger("oigsat").info("; ".join([sizes, *(body.notes if body else ())]))
