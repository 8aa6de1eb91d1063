"""Size limits, checked before anything of that size is allocated."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from oigsat.errors import InputError, LimitError

Limit = Literal["max_file_size", "max_graph_size", "max_formula_size", "max_certificate_size"]

DEFAULTS: dict[Limit, int] = {
    "max_file_size": 1_000_000_000,
    "max_graph_size": 250_000_000,
    "max_formula_size": 100_000_000,
    "max_certificate_size": 30_000_000,
}
UNITS: dict[Limit, str] = {
    "max_file_size": "bytes",
    "max_graph_size": "cells (rows × points)",
    "max_formula_size": "literals",
    "max_certificate_size": "cells (rows × points, over all graphs)",
}

_in_force: ContextVar[dict[Limit, int]] = ContextVar("limits", default=DEFAULTS)


@contextmanager
def limits(
    *,
    max_file_size: int | None = None,
    max_graph_size: int | None = None,
    max_formula_size: int | None = None,
    max_certificate_size: int | None = None,
) -> Iterator[None]:
    """Change size limits inside a ``with`` block; those left out keep their value."""
    given = (max_file_size, max_graph_size, max_formula_size, max_certificate_size)
    changed = {name: size for name, size in zip(DEFAULTS, given, strict=True) if size is not None}
    if any(size < 1 for size in changed.values()):
        raise InputError("a size limit must be at least 1")
    token = _in_force.set(_in_force.get() | changed)
    try:
        yield
    finally:
        _in_force.reset(token)


def limit(name: Limit) -> int:
    """The value now in force."""
    return _in_force.get()[name]


def require_within(name: Limit, size: int, what: str) -> None:
    """Refuse ``what`` (a noun phrase) if its size is past the limit.

    Callers stop counting once they are past it, so ``size`` may be short of the total.
    """
    if size > limit(name):
        shown = f"at least {size:,}" if size < 10**18 else "over 10^18"
        raise LimitError(
            f"{what} is too large: {shown} {UNITS[name]}, and the limit is {limit(name):,}; "
            f"--{name.replace('_', '-')} raises it"
        )


def capped_power(base: int, exponent: int) -> int:
    """``base ** exponent`` where that could be within a limit; otherwise some number past all."""
    return int(base ** min(exponent, 64))
