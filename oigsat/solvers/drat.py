"""DRAT, as text or binary. A mistake here cannot make a false proof pass."""

from typing import NamedTuple

import numpy as np

from oigsat.model.text import choice, integer, records
from oigsat.support.arrays import Bools, Ints
from oigsat.support.deadline import Deadline
from oigsat.support.jit import lean_kernel

_PIECE = 1 << 22
_NEWLINE, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _A, _C, _D, _QUERY = b"\n +-09acd?"
_MORE, _COMPLETE, _BAD_WORD, _TOO_HIGH = range(4)


class BadProof(Exception):
    """Why a text is no refutation, in one line."""


class ProofSteps(NamedTuple):
    """The clauses of a proof up to its first empty one, each ended by 0, and which are deleted."""

    literals: Ints
    deleting: Bools


@lean_kernel
def _scan(
    text: Ints, literals: Ints, deleting: Bools, at: int, stop: int, used: int, steps: int
) -> tuple[int, int, int, int]:
    """Read the words that begin before ``stop``. The text begins and ends with a line break."""
    while at < stop:
        if text[at] <= _SPACE:
            at += 1
            continue
        word = at
        if text[at] == _C:
            while text[at - 1] <= _SPACE and text[at - 1] != _NEWLINE:
                at -= 1
            if text[at - 1] != _NEWLINE:
                return _BAD_WORD, word, used, steps
            while text[at] != _NEWLINE:
                at += 1
            continue
        opening = used == 0 or literals[used - 1] == 0
        if text[at] == _D and opening and not deleting[steps]:
            deleting[steps] = True
            at += 1
            continue
        negative = text[at] == _MINUS
        if negative or text[at] == _PLUS:
            at += 1
        first, variable = at, np.int64(0)
        while _ZERO <= text[at] <= _NINE:
            variable = 10 * variable + np.int64(text[at]) - _ZERO
            if variable >= 2**31:
                return _TOO_HIGH, word, used, steps
            at += 1
        if at == first or text[at] > _SPACE:
            return _BAD_WORD, word, used, steps
        literals[used] = -variable if negative else variable
        used += 1
        if variable == 0:
            steps += 1
            if opening and not deleting[steps - 1]:
                return _COMPLETE, at, used, steps
    return _MORE, at, used, steps


def parse(drat: str, variable_count: int, deadline: Deadline) -> ProofSteps:
    """The steps of a text. Its own variables are numbered again, from ``variable_count + 1``."""
    content = b"\n%b\n" % drat.encode(errors="replace")
    text = np.frombuffer(content, np.uint8)
    literals, deleting = np.empty(len(text) // 2, np.int32), np.zeros(len(text) // 2 + 1, np.bool_)
    status, at, used, steps = _MORE, 0, 0, 0
    while status == _MORE and at < len(text):
        deadline.check()
        stop = min(at + _PIECE, len(text))
        status, at, used, steps = _scan.sized(stop - at)(
            text, literals, deleting, at, stop, used, steps
        )
    if status == _MORE:
        raise BadProof("the proof ends before it reaches the empty clause")
    if status != _COMPLETE:
        line, word = content.count(b"\n", 0, at), content[at : at + 40].split()[0]
        fault = "is out of range" if status == _TOO_HIGH else "is no literal"
        raise BadProof(
            f"the proof is not DRAT text: {word.decode(errors='replace')!r} in line {line} {fault}"
        )
    literals = literals[:used]
    own = np.flatnonzero(np.abs(literals) > variable_count)
    rank = np.unique(np.abs(literals[own]), return_inverse=True)[1]
    literals[own] = np.sign(literals[own]) * (variable_count + 1 + rank)
    return ProofSteps(literals, deleting[:steps])


def as_text(lemmas: Ints) -> str:
    """A line for each of these clauses, which are ended by 0."""
    return records(integer(lemmas), choice(lemmas == 0, b" ", b"\n")).decode()


@lean_kernel
def _spell(binary: Ints, text: Ints) -> int:
    """Binary DRAT: ``a`` or ``d``, literals at seven bits a byte with the sign lowest, then NUL."""
    used, number, shift, opening = 0, np.int64(0), 0, True
    for byte in binary:
        if opening:
            if byte != _A:
                text[used], text[used + 1] = _D if byte == _D else _QUERY, _SPACE
                used += 2
            opening = False
            continue
        # The cap keeps an overlong number within 64 bits, and out of range.
        number |= (np.int64(byte) & 0x7F) << shift
        shift = min(shift + 7, 35)
        if byte < 0x80:
            if number & 1:
                text[used] = _MINUS
                used += 1
            variable, digits = number >> 1, 1
            while variable >= 10**digits:
                digits += 1
            for place in range(digits - 1, -1, -1):
                text[used + place] = _ZERO + variable % 10
                variable //= 10
            opening = byte == 0
            text[used + digits] = _NEWLINE if opening else _SPACE
            used, number, shift = used + digits + 1, np.int64(0), 0
    return used


def from_binary(content: bytes) -> str:
    """The text of the whole steps of a binary proof."""
    binary = np.frombuffer(content, np.uint8, content.rfind(b"\0") + 1)
    text = np.empty(4 * len(binary), np.uint8)
    return str(text[: _spell.sized(3 * len(binary))(binary, text)].data, "ascii")
