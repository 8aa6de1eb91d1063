"""The command line: arguments in, text out.

Nothing slow is imported up here, so that ``main`` is in charge of Ctrl-C from the start.
"""

import sys

from oigsat.cli.statuses import INTERRUPTED


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    from oigsat.cli import group

    return group.run(arguments)


def main() -> None:
    try:
        from oigsat.support import backstop

        # Redirected on Windows they have a code page, which holds neither α nor most labels.
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        with backstop.in_charge():
            status = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("oigsat: interrupted", file=sys.stderr)
        status = INTERRUPTED
    sys.exit(status)
