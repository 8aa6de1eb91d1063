"""Checking a certificate on several cores. Each process takes a share of the trees' leaves."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from oigsat import checker
from oigsat.errors import EngineError
from oigsat.solvers.process import Child
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit, require_within

# This much takes about half a second to check. Each process holds the whole certificate.
_BYTES_PER_SHARE, _MOST_SHARES = 500_000, 8


def check_in_shares(
    certificate: Any,
    text: Sequence[bytes],
    cores: int,
    check_proof: checker.ProofChecker,
    deadline: Deadline,
) -> None:
    """Raise what ``checker.check`` would. ``text`` is the certificate's JSON, in pieces."""
    shares = max(min(cores, _MOST_SHARES, sum(map(len, text)) // _BYTES_PER_SHARE), 1)
    max_cells, spent = limit("max_certificate_size"), [0] * shares

    def check_here(share: int) -> None:
        def watch(cells: int) -> None:
            spent[share] = cells
            deadline.check()

        checker.check(certificate, max_cells, check_proof, watch, share=(share, shares))

    with ExitStack() as stack:
        children = {}
        for share in range(1, shares):
            with suppress(EngineError, OSError):
                child = stack.enter_context(closing(_started(max_cells, share, shares)))
                _send(child, text, deadline)
                children[share] = child
        check_here(0)
        for share in range(1, shares):
            if share in children and (cells := _reported(children[share], deadline)):
                spent[share] = int(cells)
            else:
                # This names the fault, if there is one and the child did not just fail.
                check_here(share)
    require_within("max_certificate_size", sum(spent), "the certificate")


def _started(*numbers: int) -> Child:
    script = Path(__file__).with_name("check_worker.py")
    command = [sys.executable, "-I", "-S", *map(str, (script, *numbers))]
    return Child(command, subprocess.PIPE, subprocess.PIPE)


def _send(child: Child, text: Sequence[bytes], deadline: Deadline) -> None:
    assert child.process.stdin is not None
    with child.until(deadline), child.process.stdin as stream:
        stream.writelines(text)


def _reported(child: Child, deadline: Deadline) -> bytes:
    assert child.process.stdout is not None
    with child.until(deadline):
        return child.process.stdout.read()
