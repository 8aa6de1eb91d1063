"""The ``traces`` command."""

from dataclasses import dataclass
from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.support import backstop
from oigsat.support.result import Provenance, Result
from oigsat.support.table import Table
from oigsat.version import __version__


@dataclass(frozen=True)
class _Written(Result):
    kind: str
    output: str
    hypotheses: int
    points: int

    def _json_fields(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("kind", "output", "hypotheses", "points")}

    def _summary(self) -> list[str]:
        return [f"wrote {self.output}: {self.hypotheses:,} × {self.points:,}, by {self.kind}"]

    def table(self) -> Table:
        fields = self._json_fields()
        return Table(tuple(fields), (tuple(fields.values()),))


@dataclass(frozen=True)
class _Unfinished(Result):
    output: str

    def _json_fields(self) -> dict[str, Any]:
        return {"status": "unknown"}

    def _summary(self) -> list[str]:
        return [f"unknown: the time ran out, so {self.output} was not written"]

    def table(self) -> Table:
        return Table(("status",), (("unknown",),))


@click.command()
@shared.reports
@click.argument("kind", metavar="KIND", type=click.Choice(("halfspaces", "boxes", "stumps")))
@click.argument("points", metavar="POINTS")
@shared.output_option("-o", "--output", required=True, help="Write the class there, as CSV.")
@shared.stack(shared.time_limit, shared.reading_of("point", "coordinate"))
def traces(kind: str, points: str, output: str, **options: Any) -> Result:
    """The class of halfspaces, boxes or stumps on some points.

    KIND is one of those three. POINTS is a table with a row of coordinates for each point.
    """
    unfinished = _Unfinished(output, provenance=Provenance("", __version__, {}, "bound"))
    backstop.offer(lambda: (unfinished, ()))
    try:
        made = oigsat.traces(kind, points, output=output, **options)
    except oigsat.TimeLimitError:
        return unfinished
    provenance = Provenance.of(made, "exact")
    return _Written(kind, output, len(made), len(made.points), provenance=provenance)
