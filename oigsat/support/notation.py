"""The small notations of options: lists, exact numbers and ranges of sample sizes."""

import csv
import io
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Rational

from oigsat.errors import InputError

Exact = int | Fraction | str

MAX_SAMPLE_SIZE = 10_000
# A fraction is simple if numerator times denominator is at most this. A double that is near none
# by design is then near one by chance less than once in ten million times.
_SIMPLE = 10**7
# The same for a narrower float, such as NumPy's of 32 bits.
_SIMPLE_IF_NARROW = 10**4
# A number within this part of a simple fraction may have been rounded from it, as 0.1 + 0.2 is.
_ROUNDING = Fraction(5, 10**15)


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
    """A number that is 0 or more, as it is ``meant``.

    >>> exact_number("7/5", "--alpha"), exact_number(0.1, "--epsilon")
    (Fraction(7, 5), Fraction(1, 10))
    """
    try:
        # A long exponent would take minutes to expand.
        if not isinstance(number, Rational) and re.search(r"[eE][-+]?[\d_]{4}", str(number)):
            raise ValueError
        value = meant(number)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} takes a number such as 2, 7/5 or 0.4, not {number!r}") from None
    if value < 0:
        raise InputError(f"{option} cannot be negative")
    if not isinstance(number, Rational) and "/" not in str(number) and value != rounded_from(value):
        raise InputError(
            f'{option} is {number}, which is nearly "{rounded_from(value)}"; give that, or '
            f'"{value}" if you mean just this number'
        )
    return value


def meant(number: Exact | float) -> Fraction:
    """The number as it is written; but the float nearest to a simple fraction is that fraction.

    Text is a float if it has just the digits that Python or C print for one.

    >>> meant(2 / 3), meant("0.6666666666666666"), meant("0.667")
    (Fraction(2, 3), Fraction(2, 3), Fraction(667, 1000))
    """
    value = Fraction(str(number))
    if isinstance(number, Rational) or "/" in str(number) or _is_simple(value, _SIMPLE):
        return value
    if getattr(number, "itemsize", 8) < 8:
        simple = value.limit_denominator(math.isqrt(_SIMPLE_IF_NARROW))
        is_nearest = type(number)(float(simple)) == number
        return simple if is_nearest and _is_simple(simple, _SIMPLE_IF_NARROW) else value
    if (simple := rounded_from(value)) == value:
        return value
    printed = (format(float(simple), form) for form in ("", ".17g", ".18e"))
    return simple if value in map(Fraction, printed) else value


def rounded_from(value: Fraction) -> Fraction:
    """The simple fraction that a number is within rounding of, or else that number."""
    if abs(value) > _SIMPLE:
        return value
    simple = value.limit_denominator(_SIMPLE // 10)
    is_near = abs(simple - value) <= abs(value) * _ROUNDING
    return simple if is_near and _is_simple(simple, _SIMPLE) else value


def _is_simple(value: Fraction, bound: int) -> bool:
    return abs(value.numerator) * value.denominator <= bound


def sample_sizes(
    n: int | str | Iterable[int], option: str = "-n", least: int = 1
) -> tuple[int, ...]:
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
            raise InputError(
                f"{option} takes a size such as 3 or a range such as 1..8, not {part!r}"
            )
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last:
            raise InputError(f"{option} {part} is an empty range")
        if first < least or last > MAX_SAMPLE_SIZE:
            raise InputError(f"{option} must be from {least} to {MAX_SAMPLE_SIZE:,}, not {part}")
        found.update(range(first, last + 1))
    if not found:
        raise InputError(f"{option} names no sample size")
    return tuple(sorted(found))
