"""The commands about restricted learners."""

from functools import cached_property
from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.cli.plotting import plotting
from oigsat.support.result import Result


class _Kinds(click.Choice[str]):
    """Looked up late, so that ``oigsat --help`` does not wait for NumPy."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @cached_property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from oigsat.problem.kinds import KINDS

        return (*KINDS, "all")


@click.command()
@shared.reports
@shared.takes_class
@click.option("-n", metavar="N", required=True, help="The sample size, or a range such as 2..4.")
@click.option("--learner", type=_Kinds(), required=True, help="The kind of learner.")
@click.option(
    "--alpha", metavar="A,…", help="Ask whether this suffices: one number, or one a size."
)
@shared.repeats
@shared.flag(
    "--size-based", "Let a local, global or weighted regularizer change with the sample size."
)
@shared.invariant
@click.option("--levels", type=int, metavar="K", help="Keep to a ψ with at most K values.")
@shared.flag("--explain", "Shrink each 'no' to a minimal set of labelled samples.")
@shared.stack(shared.whole_setting, shared.fractional, shared.engine)
@shared.stack(shared.certificate, shared.proof, shared.cubes)
@shared.output_option("--plot", help="Draw each kind's error rate against n.")
def synthesize(hypotheses: "oigsat.HypothesisClass", plot: str | None, **options: Any) -> Result:
    """The best learner of a restricted kind."""
    with plotting(plot, oigsat.Synthesis._series):
        return oigsat.synthesize(hypotheses, **options)


@click.command()
@shared.reports
@click.option("--points", type=int, metavar="P", required=True, help="The number of points.")
@click.option("--labels", type=int, metavar="K", required=True, help="The most labels at a point.")
@click.option("--gap", metavar="KIND,KIND", required=True, help="The worse kind, then the better.")
@click.option("-n", metavar="N", required=True, help="The sample size.")
@shared.stack(shared.repeats, shared.agnostic, shared.lists, shared.loss)
@click.option("--max-hypotheses", type=int, metavar="M", help="Stop after classes of this size.")
@shared.output_option("-o", "--output", help="Write the class that is found, as CSV.")
@shared.stack(shared.engine, shared.certificate)
def search(**options: Any) -> Result:
    """The smallest class that separates two kinds of learner."""
    return oigsat.search(**options)
