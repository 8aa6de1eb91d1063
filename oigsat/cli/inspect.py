"""The commands that look at a class: ``info`` and ``draw``."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.support.result import Result


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The library has the defaults."""
    return {name: value for name, value in options.items() if value is not None}


@click.command()
@shared.reports
@shared.takes_class
@shared.list_option(
    "--measure", "NAME,…", "Also give teaching, rtd, nctd, littlestone, graph, or all of them."
)
@shared.stack(shared.lists, shared.engine, shared.certificate)
def info(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """Sizes, and the VC, Natarajan and DS dimensions; others on request.

    The time limit is 30 seconds by default; inf lifts it.
    """
    return oigsat.info(hypotheses, **_given(options))


@click.command()
@shared.reports
@shared.takes_class
@shared.output_option("-o", "--output", required=True, help="A .svg, .png, .pdf or .tex (TikZ).")
@shared.flag("--bipartite", "Show each edge as a node: a labelling with one label hidden.")
@shared.flag("--orientation", "Show an optimal orientation.")
@shared.flag("--witness", "Mark the vertex set that shows no smaller α to suffice.")
@shared.flag("--levels", "Show the regularizer's ψ and the orientation that it gives.")
@shared.stack(shared.sample, shared.setting, shared.lists, shared.fractional, shared.acyclic)
@click.option("--max-vertices", type=int, metavar="N", help="Refuse a larger graph. [default: 300]")
def draw(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """A picture of one sample's graph."""
    return oigsat.draw(hypotheses, **_given(options))


@click.command()
def compile() -> None:
    """Build every kernel ahead, into a clean cache."""
    from oigsat.cli.ahead import compile_all

    click.echo("oigsat: compiling on all cores, which takes a few minutes on one", err=True)
    click.echo(f"compiled {compile_all()} kernels")
