"""The ``hall`` command and its progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.support.result import Result


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, float], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        # Short of the total, at which Rich would stop the clock for good.
        yield lambda n, done: bar.update(task, description=f"n = {n}", completed=min(done, 0.999))


@click.command()
@shared.reports
@shared.takes_class
@click.option("-n", metavar="N|A..B", help="The sample size, or a range of sizes.")
@click.option("--epsilon", metavar="E", help="Find the size from which the error rate is below E.")
@shared.stack(shared.distinct, shared.setting, shared.fractional, shared.acyclic)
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
    with _progress_bar() as progress:
        table = oigsat.hall(hypotheses, progress=progress, **options)
    if plot is not None:
        series = [(row.n, row.lower, row.upper) for row in table.results]
        plot_error_rate(series, plot, title=table._scope)
    return table
