"""The options that commands share, and the way from a command to the library and back."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

import oigsat
from oigsat.cli.printing import print_result
from oigsat.errors import InputError
from oigsat.support import backstop, limits
from oigsat.support.deadline import clock
from oigsat.support.files import one_run
from oigsat.support.notation import split_list
from oigsat.support.result import Result
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_CARDINALITY, DEFAULT_SOLVER, ENGINES

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def stack(*decorators: Decorator) -> Decorator:
    """Several options as one, listed in this order."""

    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def list_option(flag: str, metavar: str, help: str) -> Decorator:
    """A comma-separated list, which may be repeated; None if it is not given."""

    def split(_context: object, _option: object, texts: tuple[str, ...]) -> list[str] | None:
        return [item for text in texts for item in split_list(text)] if texts else None

    return click.option(flag, metavar=metavar, multiple=True, callback=split, help=help)


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


def output_option(*names: str, help: str, required: bool = False) -> Decorator:
    return click.option(
        *names, type=click.Path(readable=False), metavar="FILE", required=required, help=help
    )


sample = list_option("--sample", "P,Q,…", "Points by name; they may repeat. [default: all, once]")
agnostic = flag(
    "--agnostic", "Allow every labelling, and count mistakes beyond the best hypothesis."
)
setting = stack(
    agnostic,
    list_option("--labels", "L,…", "The label set. [default: the labels in the class]"),
)
lists = stack(
    click.option("--list-size", type=int, metavar="K", help="The learner gives K labels."),
    click.option("--undefined", metavar="MARK", help="Cells with this mark have no label."),
)
loss = click.option(
    "--loss",
    type=click.Path(readable=False),
    metavar="NAME|FILE",
    help="absolute, squared, or a table with a row for each prediction. [default: 0-1]",
)
whole_setting = stack(setting, lists, loss)
fractional = flag("--fractional", "Allow randomized learners; α is then an exact fraction.")
acyclic = flag("--acyclic", "Allow only orientations that follow one order of the vertices.")
distinct = flag("--distinct", "Only samples without a repeated point.")
repeats = flag("--repeats", "Let the samples of size n repeat a point.")
exhaustive = flag("--exhaustive", "Solve every sample; use no symmetry or bound to skip any.")
time_limit = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop then, and give the bounds so far."
)
cardinality = click.option(
    "--cardinality",
    type=click.Choice(CARDINALITY_ENCODINGS),
    help=f"How CNF expresses counting. [default: {DEFAULT_CARDINALITY}]",
)
engine = stack(
    click.option(
        "--engine",
        type=click.Choice(ENGINES),
        default="auto",
        help="auto takes the fastest; all runs every one that applies and compares them.",
    ),
    click.option(
        "--solver",
        metavar="NAME|PATH",
        help=f"A PySAT solver, or the path of any DIMACS solver. [default: {DEFAULT_SOLVER}]",
    ),
    cardinality,
    time_limit,
)
certificate = output_option("--certificate", help="Write evidence that anyone can check.")
proof = output_option(
    "--proof", help="Keep the DRAT refutation of a SAT 'no', with its CNF in FILE.cnf."
)
invariant = click.option(
    "--invariant",
    multiple=True,
    metavar="GROUP",
    help="rotate-points, rotate-labels or a JSON file of generators; may repeat.",
)
cubes = stack(
    click.option("--threads", type=int, metavar="N", help="Split a hard formula into cubes."),
    click.option("--scheduler", metavar="ADDRESS", help="Spread the cubes over a Dask cluster."),
)

_FORMATS = (
    *("table", "json", "jsonl", "words", "sets", "arff", "cxt", "hgr", "mtx"),
    *("npy", "npz", "mat", "xlsx", "parquet"),
)


def reading_of(row: str, column: str) -> Decorator:
    """The options for a table that has a row and a column for each of these."""
    return stack(
        click.option("--names", metavar="COLUMN", help=f"The column that names each {row}."),
        list_option("--drop", "COLUMN,…", "Columns to leave out."),
        click.option(
            "--header/--no-header", default=None, help=f"Whether row one names the {column}s."
        ),
        flag("--transpose", f"The table has a row per {column} and a column per {row}."),
        click.option("--blank", metavar="LABEL", help="What empty cells stand for."),
        click.option(
            "--input-format",
            type=click.Choice(_FORMATS),
            help="How the table is written. [default: by the file's suffix]",
        ),
        flag("--as-written", "Take a table as it stands, even if it looks like a slip."),
    )


reading = reading_of("hypothesis", "point")
_READING = ("names", "drop", "header", "transpose", "blank", "input_format", "as_written")


def place_in_help(parameter: click.Parameter) -> int:
    """A command's own options come first, then those for output, reading and limits."""
    common = ["as_json", "table_format", *_READING, *limits.DEFAULTS]
    return common.index(parameter.name) if parameter.name in common else -1


def pop_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Take the arguments of ``load`` out of a command's options."""
    return {name: options.pop(name) for name in _READING}


def takes_class(command: Command) -> Command:
    """Add CLASS and the reading options; the command's first argument is the loaded class."""

    @wraps(command)
    def with_class(source: str, **options: Any) -> Any:
        from oigsat.classes.load import load
        from oigsat.classes.readers.doubts import expecting

        began = clock.now()
        reading_options = pop_reading(options)
        if options.get("stored") is not None:
            # The class is only compared with the stored one, which leaves no doubt.
            reading_options["as_written"] = True
        with expecting(options.get("undefined")):
            hypotheses = load(source, **reading_options)
        if options.get("loss") is not None:
            options["as_written"] = reading_options["as_written"]
        if (seconds := options.get("time_limit")) and seconds > 0:
            options["time_limit"] = max(seconds - (clock.now() - began), 0)
        if "time_limit" in options:
            # The job can do better than "no bounds" from here on.
            backstop.hold_off()
        return command(hypotheses, **options)

    return stack(click.argument("source", metavar="CLASS"), reading)(with_class)


def guarded(command: Command) -> Command:
    """Add the size limits, and guard the files of the run. ``reports`` includes this."""

    @wraps(command)
    def within_limits(**options: Any) -> Any:
        with one_run(), limits.limits(**{name: options.pop(name) for name in limits.DEFAULTS}):
            return command(**options)

    limit_options = (
        click.option(
            f"--{name.replace('_', '-')}",
            type=int,
            metavar="N",
            help=f"In {limits.UNITS[name]}. [default: {default}]",
        )
        for name, default in limits.DEFAULTS.items()
    )
    return stack(*limit_options)(within_limits)


def reports(command: Callable[..., Result]) -> Command:
    """Print the result that the command returns, and exit with its status.

    Put it directly under ``click.command``, and ``takes_class`` under it.
    """

    @wraps(command)
    def printing(as_json: bool, table_format: str, **options: Any) -> int:
        if as_json and table_format != "text":
            raise InputError(f"--json and --format {table_format} clash; give one of them")
        # This imports the job, so that start-up does not count against the time limit.
        getattr(oigsat, command.__name__, None)
        form = "json" if as_json else table_format
        return print_result(lambda: command(**options), form, options.get("time_limit"))

    with_output = stack(
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        click.option(
            "--format",
            "table_format",
            type=click.Choice(["text", "csv", "latex"]),
            default="text",
            help="Print the result as a table in this form.",
        ),
    )(printing)
    return guarded(with_output)
