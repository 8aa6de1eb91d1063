"""What every result records, and the forms in which it can be shown."""

import html
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any, Literal, Protocol, Self

from oigsat.support.escaping import visible
from oigsat.support.table import NO_MATH, ROWS_SHOWN, Table
from oigsat.version import __version__

Exactness = Literal["exact", "bound", "numerical"]

UNDECIDED = 3


class _Hashed(Protocol):
    @property
    def digest(self) -> str: ...


@dataclass(frozen=True)
class Provenance:
    """Enough to say in a paper where a number came from."""

    class_sha256: str
    version: str
    conventions: dict[str, Any]
    exactness: Exactness

    @classmethod
    def of(cls, hypotheses: _Hashed, exactness: Exactness, **conventions: Any) -> "Provenance":
        return cls(hypotheses.digest, __version__, conventions, exactness)


@dataclass(frozen=True)
class Result(ABC):
    """A frozen answer. ``str(result)`` is what the command prints.

    ``saved_beside`` maps each output that did not replace an older file to the name that it got.
    """

    provenance: Provenance = field(kw_only=True, repr=False)
    saved_beside: dict[str, str] = field(
        default_factory=dict, kw_only=True, repr=False, compare=False
    )

    @abstractmethod
    def _json_fields(self) -> dict[str, Any]:
        """The keys of ``--json`` besides ``provenance``."""

    @abstractmethod
    def _summary(self) -> list[str]:
        """The answer in sentences, a line each."""

    @abstractmethod
    def table(self) -> Table:
        """The answer as a table, for text, CSV, LaTeX or HTML."""

    def _details(self) -> Table | None:
        """What is shown under the summary; by default nothing, as the table only repeats it."""
        return None

    def _first_rows(self, count: int) -> Self:
        """For a result with a list as long as the graph: the same with that list cut off."""
        return self

    @property
    def _row_count(self) -> int:
        """The length of that list, if it is the table under the summary."""
        return 0

    def _shown(self) -> tuple[Table | None, str]:
        """The first rows of the details, and what to say of the rest."""
        more = self._row_count - ROWS_SHOWN
        if more <= 0:
            return self._details(), ""
        rest = f"and {more:,} more rows; --format csv or --json gives all, as table() does"
        return self._first_rows(ROWS_SHOWN)._details(), rest

    @property
    def exit_status(self) -> int:
        """0 answered or holds, 1 fails, 3 undecided."""
        if getattr(self, "status", None) in ("fails", "infeasible", "invalid"):
            return 1
        return UNDECIDED if self.provenance.exactness == "bound" else 0

    @property
    def _says_something(self) -> bool:
        """Whether it is worth showing when its job is stopped or fails."""
        return self.exit_status != UNDECIDED or bool(getattr(self, "lower", 0))

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        files = {"saved_beside": self.saved_beside} if self.saved_beside else {}
        return self._json_fields() | files | {"provenance": asdict(self.provenance)}

    def _lines(self) -> list[str]:
        return list(map(visible, [*self._summary(), *kept_files(self.saved_beside)]))

    def __str__(self) -> str:
        details, rest = self._shown()
        below = filter(None, (details.to_text() if details else "", rest))
        return "\n".join([*self._lines(), *below])

    def _repr_html_(self) -> str:
        details, rest = self._shown()
        lines = "<br>".join(map(html.escape, self._lines()))
        table = details.to_html() if details else ""
        return f'<p class="{NO_MATH}">{lines}</p>{table}' + (f"<p>{rest}</p>" if rest else "")


def kept_files(saved_beside: dict[str, str]) -> list[str]:
    return [
        f"{older} is kept; what this run left unfinished is saved as {newer}"
        for older, newer in saved_beside.items()
    ]


def exact(number: Fraction | int | None) -> str | None:
    """An exact number as JSON holds it: ``"2"``, ``"7/5"``."""
    return None if number is None else str(number)
