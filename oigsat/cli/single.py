"""The commands about one sample, and ``verify``."""

from typing import TYPE_CHECKING, Any

import click

import oigsat
from oigsat.cli import shared

if TYPE_CHECKING:
    from oigsat.classes.core import HypothesisClass
    from oigsat.result import Result

_question = shared.stack(shared.sample, shared.setting, shared.fractional, shared.acyclic)


@click.command()
@shared.reports
@shared.takes_class
@shared.stack(_question, shared.engine, shared.certificate)
def solve(hypotheses: "HypothesisClass", **options: Any) -> "Result":
    """The least α on one sample."""
    return oigsat.solve(hypotheses, **options)


@click.command()
@shared.reports
@shared.takes_class
@click.option("--alpha", metavar="A", required=True, help="The number of mistakes allowed.")
@click.option("-n", metavar="N", help="Ask about every sample of this size.")
@shared.stack(shared.distinct, shared.exhaustive, _question, shared.engine, shared.certificate)
def check(hypotheses: "HypothesisClass", **options: Any) -> "Result":
    """Whether a sample's graph is A-coorientable."""
    return oigsat.check(hypotheses, **options)


@click.command()
@shared.reports
@click.argument("certificate", metavar="CERT")
@click.option("--class", "source", metavar="CLASS", help="The class that it must be about.")
@shared.reading
def verify(certificate: str, source: str | None, **options: Any) -> "Result":
    """Whether a certificate proves its claim, and what the claim is."""
    reading = shared.pop_reading(options)
    return oigsat.verify(certificate, None if source is None else oigsat.load(source, **reading))
