"""What solvers print: competition output, that of MiniSat's family, and MIP solution files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from oigsat.errors import InputError
from oigsat.support.arrays import Floats, Ints

Status = Literal["satisfiable", "unsatisfiable", "unknown"]

_STATUS_WORDS: dict[bytes, Status] = {
    b"SATISFIABLE": "satisfiable",
    b"OPTIMUM FOUND": "satisfiable",
    b"UNSATISFIABLE": "unsatisfiable",
    b"SAT": "satisfiable",
    b"UNSAT": "unsatisfiable",
    b"INDET": "unknown",
    b"INDETERMINATE": "unknown",
}
_BARE_LITERALS = re.compile(rb"-?\d[-\d\s]*")
_INTEGER_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Report:
    """What a SAT or pseudo-Boolean solver claims, not yet checked against a formula.

    ``style`` is None if the text holds no status line at all.
    """

    style: Literal["competition", "minisat"] | None
    status: Status
    lines: list[bytes]

    def assignment(self, primary: int, total: int, needed: int) -> Ints:
        """The 0/1 values of the first ``primary`` of ``total`` variables; index 0 is unused.

        Solvers may leave out variables after ``needed``, the last that occurs in the formula.
        """
        literals = self._literals(total)
        variables = np.abs(literals)
        _require_among(variables, total)
        values, given = np.zeros(total + 1, np.int8), np.zeros(total + 1, bool)
        values[literals[literals > 0]] = 1
        if values[-literals[literals < 0]].any():
            raise InputError("it makes a variable both true and false")
        given[variables] = True
        if not given[1 : needed + 1].all():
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


@dataclass(frozen=True)
class MipReport:
    """What a MIP solver claims, not yet checked against a formula. Columns left out are 0.

    A solver that ``stopped`` early may have printed the point it was at, which is no solution.
    ``columns`` holds the i of each name ``xi``; or, ``by_place``, counts in the formula's order.
    """

    status: Status
    optimal: bool
    stopped: bool
    columns: Ints
    values: Floats
    by_place: bool = False

    def assignment(self, primary: int, total: int, in_order: Callable[[], Ints]) -> Ints:
        """As ``Report.assignment``. ``in_order`` lists the columns as the formula names them."""
        _require_among(self.columns, total)
        columns = in_order()[self.columns - 1] if self.by_place else self.columns
        numbers = np.zeros(total + 1)
        numbers[columns] = self.values
        if (numbers[columns] != self.values).any():
            raise InputError("it gives a column two values")
        numbers = numbers[: primary + 1]
        values = (numbers > 0.5).astype(np.int8)
        if len(off := np.flatnonzero(np.abs(numbers - values) > _INTEGER_TOLERANCE)):
            raise NoSolution(f"it gives x{off[0]} the value {numbers[off[0]]:g}, not 0 or 1")
        return values


class NoSolution(InputError):
    """The values are well formed, and do not solve the formula."""


def _require_among(variables: Ints, total: int) -> None:
    if len(strays := variables[(variables < 1) | (variables > total)]):
        raise InputError(
            f"it names variable {strays.max()} and the formula has {total}, "
            "so it is for another formula"
        )


# Lines of values. Each names a column i, or a row, and then gives a number.
_NAME = rb"(?:x(?P<i>\d{1,10})|r\d+)"
_NUMBER = rb"(?P<value>[-+]?\d{1,20}(?:\.\d*)?(?:e[-+]?\d{1,3})?)"
_CBC_LINE = rb"(?:\*\*)? *\d+ +%s +%s +\S+" % (_NAME, _NUMBER)
_NAMED_LINE = rb"%s\s+%s(?:\s+\d+|\s+\(obj:\S+\))?" % (_NAME, _NUMBER)
_HIGHS_TABLE_LINE = rb"\d+ +\S+ +\S+ +%s +\w+ +%s" % (_NUMBER, _NAME)
_GLPK_TABLE_LINE = rb"\d+ +%s +(?:\* +)?%s(?: .*)?" % (_NAME, _NUMBER)
_GLPK_PLAIN_LINE = rb"j (?P<i>\d{1,10}) %s" % _NUMBER


def _values(lines: list[bytes], form: bytes) -> tuple[Ints, Floats]:
    pattern, columns, values = re.compile(form), [], []
    for line in lines:
        if not (match := pattern.fullmatch(line)):
            raise InputError(f"{line[:40].decode(errors='replace')!r} is not a column's value")
        if match["i"]:
            columns.append(int(match["i"]))
            values.append(float(match["value"]))
    return np.array(columns, np.int64), np.array(values)


def _between(lines: list[bytes], before: bytes, after: bytes) -> list[bytes]:
    """The lines after the first that begins with ``before``, up to one that begins ``after``."""
    start = next((i + 1 for i, line in enumerate(lines) if re.match(before, line)), len(lines))
    ends = re.compile(after).match
    return lines[start : next((i for i in range(start, len(lines)) if ends(lines[i])), None)]


def _mip(words: bytes, found: bool, lines: list[bytes], form: bytes) -> MipReport:
    """``words`` is the solver's status, and ``found`` whether it offers its lines as a solution."""
    words = words.strip().lower()
    optimal = words in (b"optimal", b"optimal solution found", b"integer optimal")
    status: Status = "satisfiable" if found or optimal else "unknown"
    # Every column is bounded, so "infeasible or unbounded" is the former.
    if re.fullmatch(rb"(integer |primal )?infeasible( or unbounded)?|integer empty", words):
        status = "unsatisfiable"
    stopped = bool(words) and not optimal and not words.startswith(b"optimal")
    values = _values(lines if status == "satisfiable" else [], form)
    return MipReport(status, optimal, stopped, *values, by_place=form == _GLPK_PLAIN_LINE)


def read_cbc(lines: list[bytes]) -> MipReport | None:
    if not (head := re.fullmatch(rb"([A-Z][ -~]{0,80}) - objective value +\S+", lines[0])):
        return None
    found = head[1].startswith((b"Optimal", b"Stopped")) and b"no integer solution" not in head[1]
    return _mip(head[1], found, lines[1:], _CBC_LINE)


def _read_highs(lines: list[bytes]) -> MipReport | None:
    if lines[0] == b"Model status" and len(lines) > 1:
        columns = _between(lines, b"# Columns", b"#")
        return _mip(lines[1], b"Feasible" in lines[2:4], columns, _NAMED_LINE)
    if lines[0] != b"Columns" or not (said := _after(lines, b"Model status:")):
        return None
    found = _after(lines, b"Objective value:") not in (None, b"inf")
    return _mip(said, found, _between(lines, b"Index", b"Rows"), _HIGHS_TABLE_LINE)


def _read_scip(lines: list[bytes]) -> MipReport | None:
    # PySCIPOpt leaves out the status.
    if not lines[0].startswith((b"solution status:", b"objective value:", b"no solution avail")):
        return None
    said, found = _after(lines, b"solution status:"), _after(lines, b"objective value:")
    return _mip(said or b"", bool(found), _between(lines, b"objective value:", b"$"), _NAMED_LINE)


def _read_glpk(lines: list[bytes]) -> MipReport | None:
    if lines[0].startswith(b"Problem:") and (said := _after(lines, b"Status:")):
        columns, form = _between(lines, rb"No\. +Column", b"Integer feas")[1:], _GLPK_TABLE_LINE
    elif lines[0].startswith(b"c Problem:") and (said := _after(lines, b"c Status:")):
        columns, form = [line for line in lines if line.startswith(b"j ")], _GLPK_PLAIN_LINE
    else:
        return None
    # Any other status is that of the linear relaxation.
    said = said if said.startswith(b"INTEGER") else b""
    return _mip(said, said == b"INTEGER NON-OPTIMAL", columns, form)


def _after(lines: list[bytes], lead: bytes) -> bytes | None:
    return next((line[len(lead) :].strip() for line in lines if line.startswith(lead)), None)


def read_report(content: bytes) -> Report | MipReport:
    lines = [*filter(None, map(bytes.strip, content.splitlines()))] or [b""]
    if lines[0] in (b"SAT", b"UNSAT", b"INDET"):
        return Report("minisat", _STATUS_WORDS[lines[0]], lines[1:])
    # Glucose's result file has no word before the values.
    if all(map(_BARE_LITERALS.fullmatch, lines)):
        return Report("minisat", "satisfiable", lines)
    for read in (read_cbc, _read_highs, _read_scip, _read_glpk):
        if report := read(lines):
            return report
    said = {line[1:].strip() for line in lines if line[:2] in (b"s ", b"s\t")}
    if len(said) > 1:
        raise InputError("its 's' lines disagree")
    # MiniSat prints its verdict without the "s", and its family prints values without the "v".
    said = said or {line for line in lines if line in _STATUS_WORDS}
    if len({_STATUS_WORDS.get(word) for word in said}) > 1:
        raise InputError("its verdicts disagree")
    if not said:
        return Report(None, "unknown", [])
    values = [line[1:] for line in lines if line[:2] in (b"v ", b"v\t")]
    values = values or list(filter(_BARE_LITERALS.fullmatch, lines))
    return Report("competition", _STATUS_WORDS.get(said.pop(), "unknown"), values)
