"""The ``risk`` command."""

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
@click.option("-m", metavar="M", help="The training size, or a range such as 1..50.")
@shared.list_option(
    "--learner",
    "NAME,…",
    "The best of a kind: optimal, proper, erm, global, local, weighted-global or weighted-local. "
    "Or a given one: first-fit, worst-erm, majority, or one-inclusion, which may end in "
    "-fractional, -acyclic or -entropy. [default: optimal]",
)
@click.option("--stored", type=click.Path(), metavar="CERT", help="The learner in a certificate.")
@click.option(
    "--marginal",
    metavar="any|uniform|FILE",
    help="The distribution of the points: a table of weights, or weights such as x1=2,x2=1. "
    "[default: any, the worst of all]",
)
@click.option("--target", metavar="H", help="A hypothesis, by name or labels. [default: the worst]")
@click.option("--tasks", metavar="FILE", help="Targets with their marginals, or distributions.")
@shared.flag("--mean", "The mean over the tasks or the targets, in place of the worst.")
@click.option("--above", metavar="EPS", help="The chance that the true error exceeds EPS.")
@click.option("--epsilon", metavar="E", help="Find the size from which the risk is at most E.")
@click.option("--tolerance", metavar="T", help="The width of an interval. [default: 1e-4]")
@shared.stack(shared.whole_setting, shared.time_limit, shared.certificate)
@shared.output_option("--plot", help="Draw each learner's curve.")
@click.option("--threads", type=int, metavar="N", help="[default: one per core]")
def risk(
    hypotheses: "oigsat.HypothesisClass",
    learner: list[Any] | None,
    stored: str | None,
    plot: str | None,
    **options: Any,
) -> Result:
    """Expected error on independent draws, and the least possible."""
    if stored is not None:
        learner = [*(learner or ()), ("stored", oigsat.learner_from_certificate(stored))]
    y_label = "risk" if options["above"] is None else f"P(error > {options['above']})"
    with progress_line() as show, plotting(plot, oigsat.Risk._series, y_label):
        return oigsat.risk(hypotheses, learner=learner, progress=show, **options)
