"""Proof files that are not DRAT. LRAT is read as DRAT, as its hints are found again anyway."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from oigsat.errors import InputError
from oigsat.support.arrays import Ints

# What a step adds, by its number; or else the numbers of the clauses that it deletes.
Step = tuple[int, list[int]] | list[int]

_UNREAD = {
    "FRAT": rb"o[ \x01]",
    "VeriPB": rb"pseudo-Boolean proof",
    "IDRUP or LIDRUP": rb"(p l?idrup|i -?[0-9])",
    # It begins with the formula's clauses, each with its number and an empty list of antecedents.
    "TraceCheck": rb"([0-9]+ (-?[1-9][0-9]* )+0 0\s+){2}",
}
# Glucose and PicoSAT put a line before the proof, and on standard output comments may come first.
_PREAMBLE = rb"(?:\xef\xbb\xbf)?(?:\s*(?:c|o proof DRUP|%RUPD?32|s UNSAT).*)*+\s*"


def preamble(content: bytes) -> bytes:
    """What stands before the first step."""
    return next(re.finditer(_PREAMBLE, content))[0]


def refuse_unread(content: bytes, name: object) -> None:
    """A proof in another format may well be valid, so it is an error and not a verdict."""
    for form, opening in _UNREAD.items():
        if re.match(opening, content):
            raise InputError(f"{name} is a {form} proof, which is not read; write DRAT or LRAT")
    is_text = content and b"\0" not in content
    if is_text and not re.match(rb"d|[-+]?[0-9]", content):
        first = content[:40].splitlines()[0].decode(errors="replace")
        raise InputError(f"{name} begins with {first!r}, so it is neither DRAT nor LRAT")


def _numbers(record: bytes) -> list[int]:
    """Seven bits a byte, with the sign lowest."""
    numbers, value, shift = [], 0, 0
    for byte in record:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers


def _binary_steps(content: bytes) -> Iterator[Step]:
    records = (match[0][:-1] for match in re.finditer(b"[^\0]*\0", content))
    for record in records:
        if record.startswith(b"d"):
            yield _numbers(record[1:])
        elif record.startswith(b"a") and next(records, None) is not None:
            number, *literals = _numbers(record[1:])
            yield number, literals
        else:
            raise ValueError


def _text_steps(content: bytes) -> Iterator[Step]:
    for line in re.finditer(rb"(?m)^[ \t]*[^c\s].*", content):
        number, *words = line[0].split()
        if words[:1] == [b"d"]:
            yield list(map(int, words[1:-1]))
        elif words.count(b"0") == 2:
            yield int(number), list(map(int, words[: words.index(b"0")]))
        else:
            raise ValueError


def is_lrat(content: bytes, clause_count: int) -> bool:
    """Whether its first additions have hints, and rising numbers past those of the formula."""
    steps = (_binary_steps if b"\0" in content else _text_steps)(content)
    try:
        numbers = list(islice((step[0] for step in steps if isinstance(step, tuple)), 20))
    except ValueError:
        return False
    return bool(numbers) and all(map(int.__lt__, [clause_count, *numbers], numbers))


def lrat_as_drat(content: bytes, clause: Callable[[int], list[int] | None]) -> str:
    """``clause`` gives those of the formula. The text ends where the file stops making sense."""
    lines, added = [], dict[int, list[int]]()
    try:
        for step in (_binary_steps if b"\0" in content else _text_steps)(content):
            if isinstance(step, tuple):
                added[step[0]] = step[1]
                lines.append(" ".join(map(str, [*step[1], 0])))
                continue
            for number in step:
                if deleted := added.pop(number, None) or clause(number):
                    lines.append(" ".join(map(str, ["d", *deleted, 0])))
    except ValueError:
        pass
    return "\n".join(lines) + "\n"


def lrat_lines(clause_count: int, lemmas: Ints, pieces: Iterable[Ints]) -> Iterator[bytes]:
    """The records that ``lrat`` checks, as the text that other checkers read."""
    starts, latest = np.concatenate(([0], np.flatnonzero(lemmas == 0) + 1)), clause_count
    for piece in pieces:
        words, lines, at = piece.tolist(), [], 0
        while at < len(words):
            clause, count = words[at : at + 2]
            if clause < 0:
                lines.append(f"{latest} d {-clause} 0\n")
            else:
                latest, lemma = clause, clause - clause_count
                own = lemmas[starts[lemma - 1] : starts[lemma]].tolist()
                numbers = [clause, *own, *words[at + 2 : at + 2 + count]]
                lines.append(" ".join(map(str, numbers)) + " 0\n")
            at += 2 + count
        yield "".join(lines).encode()
