"""DIMACS, OPB, LP and MPS as streams of bytes. Column or variable ``i`` is ``xi`` in all of them.

Comments must be single lines of ASCII.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from oigsat.model import linear
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Groups, Model, Order, batches
from oigsat.model.linear import Program, Rows
from oigsat.model.text import Field, choice, integer, natural, only_at, records, side_by_side
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.run import DEFAULT_CARDINALITY

COMMENT_MARKS = {"cnf": "c", "opb": "*", "lp": "\\", "mps": "*"}

# Readers of LP files limit the length of a line.
_TERMS_PER_LINE = 10


@dataclass(frozen=True)
class Formula:
    """A lowered model that is within the limits; ``text(comments)`` streams its file."""

    variable_count: int
    constraint_count: int
    text: Callable[[Iterable[str]], Iterator[bytes]]

    def columns_in_order(self) -> Ints:
        """The variables as the file first names them, which is how MIP solvers number them."""
        named = (name for piece in self.text(()) for name in re.findall(rb" x(\d+)", piece))
        return np.fromiter(map(int, dict.fromkeys(named)), np.int64)


def _commented(form: str, comments: Iterable[str]) -> Iterator[bytes]:
    lead, remaining = f"{COMMENT_MARKS[form]} ", iter(comments)
    while lines := list(islice(remaining, 4096)):
        yield (lead + f"\n{lead}".join(lines) + "\n").encode()


def _clause_lines(table: Ints) -> bytes:
    count, length = table.shape
    if not length:
        return b"0\n" * len(table)
    literals = table.ravel()
    endings = np.tile(choice(np.arange(length) == length - 1, b" ", b" 0\n"), (count, 1))
    return records(choice(literals < 0, b"", b"-"), natural(np.abs(literals)), endings)


def dimacs(cnf: Cnf, comments: Iterable[str] = ()) -> Iterator[bytes]:
    yield from _commented("cnf", comments)
    yield f"p cnf {cnf.variable_count} {cnf.clause_count}\n".encode()
    yield from map(_clause_lines, cnf.tables())


def _pieces(rows: Rows) -> Iterator[Rows]:
    for batch in batches(len(rows), len(rows.columns) // len(rows)):
        start = rows.start[batch.start : batch.stop + 1]
        terms = slice(start[0], start[-1])
        yield Rows(
            start - start[0],
            rows.columns[terms],
            rows.coefficients[terms],
            rows.sense,
            rows.sides[batch],
        )


def _terms(rows: Rows, plus: bytes, minus: bytes) -> Field:
    signs = choice(rows.coefficients < 0, plus, minus)
    return side_by_side(signs, natural(np.abs(rows.coefficients)), b" x", natural(rows.columns))


def _endings(rows: Rows, end: bytes) -> Field:
    relation = f" {rows.sense} ".encode()
    return only_at(rows.start[1:] - 1, len(rows.columns), relation, integer(rows.sides), end)


def _opb_lines(rows: Rows) -> bytes:
    if rows.sense == "<=":
        rows = replace(rows, coefficients=-rows.coefficients, sense=">=", sides=-rows.sides)
    inner = np.ones(len(rows.columns), bool)
    inner[rows.start[:-1]] = False
    return records(choice(inner, b"", b" "), _terms(rows, b"+", b"-"), _endings(rows, b" ;\n"))


def _opb_fields_of_2024(blocks: list[Rows], has_triangles: bool) -> str:
    """The number of equations, and the bits in the largest sum of one row's absolute values."""
    equations = sum(len(rows) for rows in blocks if rows.sense == "=")
    sums = (
        np.add.reduceat(np.abs(rows.coefficients), rows.start[:-1]) + np.abs(rows.sides)
        for rows in blocks
    )
    # A triangle has three terms, and at most 2 on the right.
    largest = max(5 if has_triangles else 0, *(int(each.max()) for each in sums))
    return f" #equal= {equations} intsize= {largest.bit_length()}"


def _opb(model: Model, alpha: int, header_2024: bool) -> Formula:
    """OPB has no real variables, so an order takes its clauses from the CNF."""
    linear.require_linear_size(model)
    orders = [c for c in model.constraints if isinstance(c, Order)]
    triangles = Cnf(orders, model.variable_count, alpha, DEFAULT_CARDINALITY, Deadline())
    blocks = [
        rows
        for constraint in model.constraints
        if not isinstance(constraint, Order)
        for rows in linear.boolean_rows(constraint, alpha)
    ] or [linear.first_column_at_least(0)]
    variables = max(triangles.variable_count, 1)
    count = sum(map(len, blocks)) + triangles.clause_count

    def text(comments: Iterable[str]) -> Iterator[bytes]:
        more = _opb_fields_of_2024(blocks, triangles.clause_count > 0) if header_2024 else ""
        yield f"* #variable= {variables} #constraint= {count}{more}\n".encode()
        yield from _commented("opb", comments)
        cycles = (linear.counting_rows(Groups.of_rows(t), ">=", 1)[0] for t in triangles.tables())
        for rows in chain(blocks, cycles):
            yield from map(_opb_lines, _pieces(rows))

    return Formula(variables, count, text)


def _numbered_pieces(program: Program) -> Iterator[tuple[Field, Rows]]:
    done = 0
    for rows in program.blocks:
        for piece in _pieces(rows):
            yield natural(done + 1 + np.arange(len(piece))), piece
            done += len(piece)


def _objective_columns(program: Program) -> Ints:
    """Column 1 and those in no row, which readers would not otherwise know. They cost nothing."""
    listed = np.ones(program.column_count + 1, bool)
    for rows in program.blocks:
        listed[rows.columns] = False
    listed[1] = True
    return np.flatnonzero(listed[1 : program.booleans + len(program.level_tops) + 1]) + 1


def _each(before: bytes, numbers: Ints, after: bytes) -> Iterator[bytes]:
    return (records(before, natural(numbers[batch]), after) for batch in batches(len(numbers)))


def _level_columns(program: Program) -> Field:
    return natural(program.booleans + 1 + np.arange(len(program.level_tops)))


def lp(program: Program, comments: Iterable[str] = ()) -> Iterator[bytes]:
    alpha = None if program.ceiling is None else f"x{program.column_count}"
    yield from _commented("lp", comments)
    yield b"Minimize\n cost:" + (f" + 1 {alpha}\n".encode() if alpha else b"")
    yield from _each(b" + 0 x", _objective_columns(program), b"\n")
    yield b"Subject To\n"
    for numbers, rows in _numbered_pieces(program):
        count = len(rows.columns)
        place = np.arange(count) - np.repeat(rows.start[:-1], np.diff(rows.start))
        yield records(
            only_at(rows.start[:-1], count, b" r", numbers, b":"),
            choice((place > 0) & (place % _TERMS_PER_LINE == 0), b"", b"\n  "),
            _terms(rows, b" + ", b" - "),
            _endings(rows, b"\n"),
        )
    if alpha or len(program.level_tops):
        yield b"Bounds\n"
        yield records(
            b" 0 <= x", _level_columns(program), b" <= ", natural(program.level_tops), b"\n"
        )
    if alpha:
        yield f" 0 <= {alpha} <= {program.ceiling}\nGenerals\n {alpha}\n".encode()
    yield b"Binaries\n"
    yield from _each(b" x", np.arange(1, program.booleans + 1), b"\n")
    yield b"End\n"


def _mps_columns(program: Program) -> Iterator[bytes]:
    # The objective is row 0.
    free = _objective_columns(program)
    alpha = np.array([] if program.ceiling is None else [program.column_count], np.int32)
    blocks = program.blocks
    columns = np.concatenate([free, alpha, *(rows.columns for rows in blocks)], dtype=np.int32)
    entries = np.concatenate(
        [0 * free, 0 * alpha + 1, *(rows.coefficients for rows in blocks)], dtype=np.int32
    )
    sizes = np.concatenate([[len(free) + len(alpha)], *(np.diff(rows.start) for rows in blocks)])
    row_of = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    order = np.argsort(columns, kind="stable")
    ends = offsets(np.bincount(columns))
    last_level = program.booleans + len(program.level_tops)
    kinds = np.split(order, [ends[program.booleans + 1], ends[last_level + 1]])
    for integral, terms in zip((True, False, True), kinds, strict=True):
        marked = integral and len(terms) > 0
        yield b" m 'MARKER' 'INTORG'\n" if marked else b""
        for batch in batches(len(terms)):
            chosen = terms[batch]
            column, row = natural(columns[chosen]), natural(row_of[chosen])
            yield records(b" x", column, b" r", row, b" ", integer(entries[chosen]), b"\n")
        yield b" m 'MARKER' 'INTEND'\n" if marked else b""


def mps(program: Program, comments: Iterable[str] = ()) -> Iterator[bytes]:
    """Free-form MPS; the word FREE on its name line is how CBC knows."""
    yield from _commented("mps", comments)
    yield b"NAME oigsat FREE\nROWS\n N r0\n"
    for numbers, rows in _numbered_pieces(program):
        yield records({"<=": b" L r", ">=": b" G r", "=": b" E r"}[rows.sense], numbers, b"\n")
    yield b"COLUMNS\n"
    yield from _mps_columns(program)
    yield b"RHS\n"
    for numbers, rows in _numbered_pieces(program):
        yield records(b" rhs r", numbers, b" ", integer(rows.sides), b"\n")
    yield b"BOUNDS\n"
    yield from _each(b" UP top x", np.arange(1, program.booleans + 1), b" 1\n")
    yield records(b" UP top x", _level_columns(program), b" ", natural(program.level_tops), b"\n")
    if program.ceiling is not None:
        yield f" UP top x{program.column_count} {program.ceiling}\n".encode()
    yield b"ENDATA\n"


def formula(
    model: Model, form: str, alpha: int, cardinality: str, minimize: bool, opb_2024: bool = False
) -> Formula:
    """The model at α in one of the formats. LP and MPS can ``minimize`` α, up to that value."""
    if form == "cnf":
        cnf = Cnf.of(model, alpha, cardinality, Deadline())
        return Formula(cnf.variable_count, cnf.clause_count, partial(dimacs, cnf))
    if form == "opb":
        return _opb(model, alpha, opb_2024)
    program = linear.lower(model, alpha, Deadline(), minimize=minimize)
    text = partial(lp if form == "lp" else mps, program)
    return Formula(program.column_count, program.row_count, text)
