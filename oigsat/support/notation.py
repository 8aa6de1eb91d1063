"""The small notations of options: lists, exact numbers and ranges of sample sizes."""

import csv
import io
import logging
import re
from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Rational

from oigsat.errors import InputError

Exact = int | Fraction | str

MAX_SAMPLE_SIZE = 10_000
# The largest denominator of a fraction that a decimal may have been meant as.
_SIMPLE = 1000


def split_list(text: str) -> list[str]:
    """Items between commas; double quotes keep a comma inside one.

    >>> split_list('a, "b,c"')
    ['a', 'b,c']
    """
    try:
        return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), [])]
    except csv.Error:
        raise InputError(f"{text!r} is not a comma-separated list") from None


def join_list(items: Iterable[object]) -> str:
    """The inverse of ``split_list``."""
    line = io.StringIO()
    csv.writer(line).writerow(items)
    return line.getvalue().removesuffix("\r\n")


def exact_number(number: Exact | float, option: str) -> Fraction:
    """A number that is 0 or more, exactly as it is written.

    >>> exact_number("7/5", "--alpha"), exact_number(0.1, "--epsilon")
    (Fraction(7, 5), Fraction(1, 10))
    """
    try:
        # A long exponent would take minutes to expand.
        if not isinstance(number, Rational) and re.search(r"[eE][-+]?[\d_]{4}", str(number)):
            raise ValueError
        value = Fraction(str(number))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} takes a number such as 2, 7/5 or 0.4, not {number!r}") from None
    if value < 0:
        raise InputError(f"{option} cannot be negative")
    if value.denominator > _SIMPLE and not isinstance(number, Rational) and "/" not in str(number):
        simple = value.limit_denominator(_SIMPLE)
        # A narrower float, such as NumPy's of 32 bits, knows its own precision.
        rounded = (float if isinstance(number, str) else type(number))(simple.numerator)
        if simple and abs(Fraction(str(rounded / simple.denominator)) - value) <= value / 2**50:
            message = '%s %s is taken exactly, so it is not %s; for that, give "%s"'
            logging.getLogger("oigsat").warning(message, option, number, simple, simple)
    return value


def sample_sizes(n: int | str | Iterable[int]) -> tuple[int, ...]:
    """Sample sizes in increasing order, from ``3``, ``"1..8"``, ``"2,4"`` or any iterable.

    >>> sample_sizes("1..3,8")
    (1, 2, 3, 8)
    """
    parts = split_list(n) if isinstance(n, str) else n if isinstance(n, Iterable) else [n]
    found: set[int] = set()
    for part in parts:
        written = str(part) if isinstance(part, str | Integral) else ""
        match = re.fullmatch(r"([0-9]{1,18})(?:\.\.([0-9]{1,18}))?", written)
        if not match:
            raise InputError(f"-n takes a size such as 3 or a range such as 1..8, not {part!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise InputError(f"-n {part} is an empty range")
        if first < 1 or last > MAX_SAMPLE_SIZE:
            raise InputError(f"-n must be from 1 to {MAX_SAMPLE_SIZE:,}, not {part}")
        found.update(range(first, last + 1))
    if not found:
        raise InputError("-n names no sample size")
    return tuple(sorted(found))
