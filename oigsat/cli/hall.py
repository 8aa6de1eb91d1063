"""The ``hall`` command."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.cli.progress import progress_line
from oigsat.support.finishing import accompanied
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
    if plot is not None:
        from oigsat.drawing.plot import plot_error_rate, require_plot_path

        require_plot_path(plot)

    def write_plot(table: "oigsat.HallTable") -> None:
        series = [(row.n, row.lower, row.upper) for row in table.results]
        if plot is not None and series:
            plot_error_rate(series, plot, title=table._scope)

    with progress_line() as show, accompanied(write_plot):

        def progress(n: int, closed: Any) -> None:
            if show:
                show(f"n = {n}: {closed.lower} ≤ π ≤ {closed.upper}; tree closed", closed)

        return oigsat.hall(hypotheses, progress=progress, **options)
