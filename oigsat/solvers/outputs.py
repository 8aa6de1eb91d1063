"""What solvers print: competition output, MiniSat's result file and CBC's solution file."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from oigsat.errors import InputError
from oigsat.support.arrays import Ints

Status = Literal["satisfiable", "unsatisfiable", "unknown"]

_STATUS_WORDS: dict[bytes, Status] = {
    b"SATISFIABLE": "satisfiable",
    b"OPTIMUM FOUND": "satisfiable",
    b"UNSATISFIABLE": "unsatisfiable",
    b"SAT": "satisfiable",
    b"UNSAT": "unsatisfiable",
}
_CBC_STATUS = re.compile(rb"([A-Z][ -~]{0,80}) - objective value +\S+")
_CBC_VALUE = re.compile(
    rb"(?:\*\*)? *\d+ +([xr])(\d{1,10}) +([-+]?\d{1,20}(?:\.\d*)?(?:e[-+]?\d{1,2})?) +\S+"
)
_INTEGER_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Report:
    """What a solver claims. Nothing in it has been checked against a formula.

    ``style`` is None if the text holds no status line at all.
    """

    style: Literal["competition", "minisat", "cbc"] | None
    status: Status
    optimal: bool
    lines: list[bytes]

    def assignment(self, primary: int, total: int, needed: int) -> Ints:
        """The 0/1 values of the first ``primary`` of ``total`` variables; index 0 is unused.

        Solvers may leave out variables after ``needed``, the last that occurs in the formula.
        """
        literals = self._cbc_literals(primary) if self.style == "cbc" else self._literals(total)
        variables = np.abs(literals)
        if variables.max(initial=0) > total:
            raise InputError(
                f"it names variable {variables.max()} and the formula has {total}, "
                "so it is for another formula"
            )
        values, given = np.zeros(total + 1, np.int8), np.zeros(total + 1, bool)
        values[literals[literals > 0]] = 1
        if values[-literals[literals < 0]].any():
            raise InputError("it makes a variable both true and false")
        given[variables] = True
        # CBC lists only the columns that are not 0.
        if self.style != "cbc" and not given[1 : needed + 1].all():
            raise InputError(
                f"variable {np.argmin(given[1:]) + 1} has no value, "
                "so it is cut short or for another formula"
            )
        return values[: primary + 1]

    def _literals(self, total: int) -> Ints:
        text = b" ".join(self.lines)
        if bad := re.search(rb"(?<!\S)(?!-?x?[0-9]{1,10}(?!\S))\S{1,20}", text):
            raise InputError(f"{bad[0].decode(errors='replace')!r} is not a literal")
        literals = np.fromstring(text.replace(b"x", b"").strip(), np.int64, sep=" ")
        # OPB output, which alone writes x1, has no closing 0.
        if len(literals) and literals[-1] == 0:
            literals = literals[:-1]
        elif b"x" not in text and total:
            raise InputError("it lacks the closing 0, so it is cut short")
        if not literals.all():
            raise InputError("it holds more than one assignment")
        return literals

    def _cbc_literals(self, primary: int) -> Ints:
        literals = []
        for line in filter(None, self.lines):
            if not (match := _CBC_VALUE.fullmatch(line)):
                raise InputError(f"{line[:40].decode(errors='replace')!r} is not a column's value")
            column, value = int(match[2]), float(match[3])
            if match[1] == b"r":
                continue
            if column <= primary and min(abs(value), abs(value - 1)) > _INTEGER_TOLERANCE:
                raise InputError(f"it gives x{column} the value {value:g}, not 0 or 1")
            literals.append(column if value > 0.5 else -column)
        return np.array(literals, np.int64)


def cbc_status(line: bytes) -> tuple[Status, bool] | None:
    """The status on the first line of a solution file, and whether it claims an optimum."""
    if not (match := _CBC_STATUS.fullmatch(line.strip())):
        return None
    words = match[1].lower()
    if words.startswith(b"optimal"):
        return "satisfiable", words == b"optimal"
    if words in (b"infeasible", b"integer infeasible"):
        return "unsatisfiable", False
    has_incumbent = words.startswith(b"stopped") and b"no integer solution" not in words
    return "satisfiable" if has_incumbent else "unknown", False


def read_report(content: bytes) -> Report:
    lines = [line.strip() for line in content.strip().splitlines()] or [b""]
    if lines[0] in (b"SAT", b"UNSAT", b"INDET"):
        return Report("minisat", _STATUS_WORDS.get(lines[0], "unknown"), False, lines[1:])
    if claim := cbc_status(lines[0]):
        return Report("cbc", *claim, lines[1:])
    said = {line[1:].strip() for line in lines if line[:2] in (b"s ", b"s\t")}
    if len(said) > 1:
        raise InputError("its 's' lines disagree")
    if not said:
        return Report(None, "unknown", False, [])
    values = [line[1:] for line in lines if line[:2] in (b"v ", b"v\t")]
    return Report("competition", _STATUS_WORDS.get(said.pop(), "unknown"), False, values)
