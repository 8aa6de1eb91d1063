"""The commands about one sample, and ``verify``."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.cli.progress import progress_line
from oigsat.support.result import Result

_question = shared.stack(shared.sample, shared.whole_setting, shared.fractional, shared.acyclic)


def _predictions_option(flag: str, help: str) -> shared.Decorator:
    def given(_context: object, _option: object, texts: tuple[str, ...]) -> list[str] | None:
        return list(texts) or None

    return click.option(flag, metavar="L,?=L,…", multiple=True, callback=given, help=help)


side_constraints = shared.stack(
    _predictions_option("--require", "A prediction to make: 0,?=1,0 is 1 on seeing 0,?,0."),
    _predictions_option("--forbid", "A prediction not to make. Both options may be repeated."),
)
_search = shared.stack(
    side_constraints,
    click.option("--enumerate", type=int, metavar="K", help="List up to K valid orientations."),
    shared.engine,
    shared.certificate,
    shared.proof,
)


@click.command()
@shared.reports
@shared.takes_class
@shared.stack(_question, _search)
def solve(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """The least α on one sample."""
    return oigsat.solve(hypotheses, **options)


@click.command()
@shared.reports
@shared.takes_class
@click.option("--alpha", metavar="A", required=True, help="The number of mistakes allowed.")
@click.option("-n", metavar="N", help="Ask about every sample of this size.")
@shared.stack(shared.distinct, shared.exhaustive, _question, _search)
def check(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """Whether a sample's graph is A-coorientable."""
    return oigsat.check(hypotheses, **options)


@click.command()
@shared.reports
@click.argument("certificate", metavar="CERT")
@click.option("--class", "source", metavar="CLASS", help="The class that it must be about.")
@click.option(
    "--proof", type=click.Path(), metavar="FILE", help="A DRAT or LRAT proof of CERT, a CNF."
)
@click.option(
    "--lrat",
    type=click.Path(),
    metavar="STEM",
    help="Write its DRAT proofs as STEM-1.cnf and STEM-1.lrat, and so on.",
)
@shared.output_option(
    "--write-checker", help="Write one file of plain Python with just the checks that CERT needs."
)
@shared.stack(shared.time_limit, shared.reading)
def verify(certificate: str, source: str | None, proof: str | None, **options: Any) -> Result:
    """Whether a certificate proves its claim, and what the claim is.

    CERT may also be either of the two files that --proof wrote.
    """
    reading = shared.pop_reading(options)
    reading["as_written"] = True
    hypotheses = None if source is None else oigsat.load(source, **reading)
    with progress_line() as show:
        progress = None if show is None else lambda cells: show(f"{cells:,} cells checked", None)
        return oigsat.verify(certificate, hypotheses, proof=proof, progress=progress, **options)
