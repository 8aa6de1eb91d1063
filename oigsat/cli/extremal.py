"""The ``extremal`` command."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.errors import InputError
from oigsat.support.result import Result

_EXPORTED = (
    *("points", "labels", "within", "invariant", "where", "clauses", "symmetry_breaking"),
    *("list_size", "cardinality"),
)


@click.command()
@shared.reports
@click.option("--points", type=int, metavar="N", help="The number of points.")
@click.option("--labels", type=int, metavar="K", help="The number of labels.")
@click.option("--within", metavar="CLASS", help="Use only its rows, in place of N and K.")
@shared.invariant
@click.option("--where", multiple=True, metavar="CONDITION", help="Such as 'ds<=2'; may repeat.")
@click.option(
    "--clauses",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="Your own clauses on rows, one a line, such as -0110 -0011 0010; may repeat.",
)
@click.option("--maximize", metavar="QUANTITY", help="Find the class with the most.")
@click.option("--minimize", metavar="QUANTITY", help="Find the class with the least.")
@click.option("--list-size", type=int, default=1, metavar="K", help="The learner gives K labels.")
@click.option(
    "--enumerate",
    is_flag=False,
    flag_value="all",
    metavar="[N]",
    help="List the classes up to renaming; with N, at most that many.",
)
@shared.output_option("-o", "--output", help="Write the class that is found, as CSV.")
@shared.output_option("--export", help="Solve nothing, and write F.cnf, .opb, .lp or .mps.")
@click.option(
    "--no-symmetry-breaking",
    is_flag=True,
    help="Keep a solution for every class, so that clauses may be added to an export.",
)
@shared.stack(shared.engine, shared.certificate, shared.cubes)
@shared.reading
def extremal(export: str | None, enumerate: str | None, **options: Any) -> Result:
    """Search every class on N points and K labels, or every subclass of one.

    The quantities are size, vc, natarajan, ds, alpha, acyclic, teaching, rtd, nctd, littlestone
    and graph. A condition compares one with a number or with another, by <=, <, =, >= or >, as in
    'ds<=2' or 'rtd>2*vc+1'.
    """
    options["symmetry_breaking"] = not options.pop("no_symmetry_breaking")
    reading = shared.pop_reading(options)
    if given := [name for name, how in reading.items() if how or (name, how) == ("header", False)]:
        if options["within"] is None:
            raise InputError(f"--{given[0].replace('_', '-')} is for the table of --within")
        options["within"] = oigsat.load(options["within"], **reading)
    if export == "-":
        raise InputError("--export takes a file, as the formula would share standard output")
    if export is not None:
        asked = {name: options.pop(name) for name in _EXPORTED}
        for name, value in (options | {"enumerate": enumerate}).items():
            if value is not None and (name, value) != ("engine", "auto"):
                option = f"--{name.replace('_', '-')}"
                raise InputError(
                    f"--export only writes the conditions, so it clashes with {option}"
                )
        return oigsat.export_extremal(output=export, **asked)
    most = enumerate == "all" if enumerate in (None, "all") else click.INT(enumerate)
    return oigsat.extremal(enumerate=most, **options)
