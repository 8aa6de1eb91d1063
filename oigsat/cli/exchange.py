"""The commands that deal with other solvers."""

import json
import logging
from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.cli.sample import side_constraints
from oigsat.errors import InputError
from oigsat.support.result import Result
from oigsat.support.run import FORMATS


@click.command()
@shared.guarded
@shared.takes_class
@click.option("--alpha", metavar="A", help="The mistakes allowed. Without it, LP and MPS minimize.")
@shared.output_option(
    "-o", "--output", help="F.cnf, .opb, .lp or .mps, then .gz, .bz2 or .xz. [default: stdout]"
)
@click.option("--format", type=click.Choice(FORMATS), help="[default: by the suffix, or cnf]")
@shared.stack(shared.sample, shared.whole_setting, shared.acyclic)
@shared.stack(side_constraints, shared.cardinality)
@shared.flag("--opb-2024", "Add #equal= and intsize= to the first line; older readers refuse them.")
@click.option("-n", metavar="N", help="With --learner: the sample size, as for synthesize.")
@click.option("--learner", metavar="KIND", help="Ask whether a learner of this kind achieves A.")
@shared.repeats
@click.option("--json", "as_json", is_flag=True, help="Describe the file in one JSON object.")
def export(
    hypotheses: "oigsat.HypothesisClass", output: str | None, as_json: bool, **options: Any
) -> None:
    """Write a question for any SAT, pseudo-Boolean or MIP solver."""
    to_stdout = output in (None, "-")
    if as_json and to_stdout:
        raise InputError("--json needs -o FILE, as the formula would share standard output")
    result = oigsat.export(hypotheses, output="-" if output is None else output, **options)
    if to_stdout:
        logging.getLogger("oigsat").info("%s", result)
    else:
        click.echo(json.dumps(result.to_json()) if as_json else str(result))


@click.command()
@shared.reports
@click.argument("formula")
@click.argument("result")
@click.option(
    "--proof", type=click.Path(), metavar="FILE", help="Its DRAT or LRAT proof, text or binary."
)
@shared.stack(shared.time_limit, shared.certificate)
def decode(**options: Any) -> Result:
    """Check what another solver said about an exported FORMULA.

    RESULT is its output, MiniSat's result file, a solution file of CBC, HiGHS, SCIP or GLPK,
    or - for standard input.
    """
    return oigsat.decode(**options)
