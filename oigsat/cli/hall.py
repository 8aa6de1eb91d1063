"""The ``hall`` command."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.cli.plotting import plotting
from oigsat.cli.progress import progress_line
from oigsat.support.result import Result


@click.command()
@shared.reports
@shared.takes_class
@click.option(
    "-n", metavar="N|A..B|all", help="The sample size, a range, or the worst of all sizes."
)
@click.option(
    "--epsilon",
    metavar="E",
    help="Find the size from which the error rate is below E. With --agnostic, the time limit "
    "is then 30 seconds by default.",
)
@shared.stack(shared.distinct, shared.whole_setting, shared.fractional, shared.acyclic)
@shared.stack(shared.exhaustive, shared.engine, shared.certificate)
@shared.output_option("--checkpoint", help="Save progress here, and resume from it.")
@shared.output_option("--plot", help="Draw the error rate against n.")
@click.option("--threads", type=int, metavar="N", help="[default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the samples over a Dask cluster.")
def hall(hypotheses: "oigsat.HypothesisClass", plot: str | None, **options: Any) -> Result:
    """Hall complexity, error rate and a worst sample."""

    def curves(table: "oigsat.HallTable") -> dict[str, Any]:
        return {"": [(row.n, row.lower, row.upper) for row in table.results]}

    with progress_line() as show, plotting(plot, curves):

        def progress(n: int, closed: Any) -> None:
            if show:
                show(f"n = {n}: {closed.lower} ≤ π ≤ {closed.upper}; tree closed", closed)

        return oigsat.hall(hypotheses, progress=progress, **options)
