"""From a result to standard output, within the command's time limit."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from oigsat.cli.statuses import ERROR, INTERRUPTED
from oigsat.errors import Interrupted
from oigsat.support import backstop
from oigsat.support.escaping import visible
from oigsat.support.finishing import MISHAPS
from oigsat.support.result import UNDECIDED, Result, kept_files
from oigsat.support.table import Table

_ITEMS_AT_ONCE = 50


def _json_text(fields: dict[str, Any]) -> str:
    """As ``json.dumps``, which would hold off both Ctrl-C and the backstop on a long list."""

    def text(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        starts = range(0, len(value), _ITEMS_AT_ONCE)
        return f"[{', '.join(json.dumps(value[i : i + _ITEMS_AT_ONCE])[1:-1] for i in starts)}]"

    return "{" + ", ".join(f"{json.dumps(key)}: {text(each)}" for key, each in fields.items()) + "}"


def _table_text(table: Table, form: str) -> str:
    return (table.to_csv() if form == "csv" else table.to_latex()).rstrip("\n")


def _text(result: Result, form: str, **more: Any) -> str:
    if form == "json":
        return _json_text(result.to_json() | more)
    return str(result) if form == "text" else _table_text(result.table(), form)


def say(message: str, kind: str = "error: ") -> None:
    click.echo(f"oigsat: {kind}{visible(' '.join(message.splitlines()))}", err=True)


def _cut_short(form: str, offer: backstop.Offer, by_signal: bool) -> int:
    result, failures = offer()
    for line in kept_files(result.saved_beside) if result is not None else ():
        say(line, "warning: ")
    if by_signal and not (result and result._says_something):
        say("interrupted", "")
        return INTERRUPTED
    cause = "interrupted" if by_signal else "the time ran out"
    say(f"{cause}; long lists and unfinished files are left out", "warning: ")
    if result is not None:
        click.echo(_text(result._first_rows(0), form, cut_short=True))
    elif form == "json":
        click.echo(
            json.dumps({"status": "unknown", "lower": "0", "upper": None, "cut_short": True})
        )
    elif form == "text":
        click.echo("unknown: the time ran out while the input was being read")
    else:
        click.echo(_table_text(Table(("status",), (("unknown",),)), form))
    if failures:
        say(str(failures[0]))
        return ERROR
    return UNDECIDED


def print_result(job: Callable[[], Result], form: str, seconds: float | None) -> int:
    """Print what the job returns, or has to show after ``seconds``; return the exit status."""
    failures: Sequence[Exception] = ()
    with backstop.armed(seconds, partial(_cut_short, form)):
        try:
            result = job()
            status = result.exit_status
        except Interrupted as interruption:
            say("interrupted; these are the bounds so far", "")
            result, status, failures = interruption.result, UNDECIDED, interruption._unwritten
        except MISHAPS as failure:
            if "result" not in vars(failure):
                raise
            result, failures = vars(failure)["result"], [failure]
        if failures or result._first_rows(0) is result:
            backstop.hold_off()
        else:
            backstop.offer(lambda: (result, []))
        text = _text(result, form)
    click.echo(text)
    if failures:
        raise failures[0]
    return status
