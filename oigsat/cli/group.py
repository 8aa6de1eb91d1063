"""The group of commands, and how each kind of failure is told."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from oigsat.cli.printing import say
from oigsat.cli.shared import place_in_help
from oigsat.cli.statuses import ERROR, INTERRUPTED
from oigsat.errors import OigsatError
from oigsat.support import backstop
from oigsat.version import __version__

# Each command and the module of this package that defines it, in the order of --help.
_COMMANDS = {
    "solve": "sample",
    "check": "sample",
    "hall": "hall",
    "synthesize": "synthesis",
    "search": "synthesis",
    "risk": "risk",
    "extremal": "extremal",
    "verify": "sample",
    "regularizer": "learners",
    "entropy": "learners",
    "predict": "learners",
    "export": "exchange",
    "decode": "exchange",
    "traces": "geometry",
    "info": "inspect",
    "draw": "inspect",
    "compile": "inspect",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__package__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        command.params.sort(key=place_in_help)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="oigsat")
def commands() -> None:
    """Exact, certified answers about the one-inclusion graphs of a finite hypothesis class.

    CLASS is a file, - for standard input, or a family such as ball:10,3.

    Exit status: 0 answered, holds or verified; 1 fails or invalid; 2 error; 3 undecided.
    """


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "warning: " if record.levelno > logging.INFO else "")


def _invoke(arguments: Sequence[str]) -> int:
    try:
        with commands.make_context("oigsat", list(arguments) or ["--help"]) as context:
            return int(commands.invoke(context) or 0)
    except Exception:
        if backstop.signalled():
            raise KeyboardInterrupt from None
        raise


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    log, notices = logging.getLogger("oigsat"), _Notices()
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    # It would add a traceback to our own line about a lost scheduler.
    logging.getLogger("distributed.client").disabled = True
    try:
        return _invoke(arguments)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except KeyboardInterrupt:
        say("interrupted", "")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has left; without this the interpreter complains as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except click.ClickException as error:
        say(error.format_message())
    except (OigsatError, OSError) as error:
        say(str(error))
    except MemoryError:
        say("out of memory")
    except Exception as error:
        # Python's own status for a crash is 1, which here would mean "the claim fails".
        say(f"a bug in oigsat, please report it: {error!r}")
    finally:
        log.removeHandler(notices)
    return ERROR
