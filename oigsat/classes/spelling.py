"""When two pieces of text are the same name or the same label."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

# A leading zero marks a word such as 01, which is not the number 1.
_NUMBER = re.compile(r"[-+−]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_SAVETXT = re.compile(r"-?[0-9]\.[0-9]{18}e[-+][0-9]{2,3}")
# In 1,000 the comma may separate thousands, and so may the point in 1.000.
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[,.][0-9]{3}")
# Byte-order marks, zero-width and no-break spaces survive copying and concatenation, unseen.
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")
# How NumPy 2 and PyTorch print a single value inside a list or a set.
_WRAPPED = re.compile(
    r"\b(?:np\.(?:u?int|float)\d+|tensor)\(([-+.\deE]+)\)|\bnp\.(True|False)_\b"
    r"|\bnp\.str_\(('[^'\n]*')\)"
)


def tidy(text: str) -> str:
    """Text without the space around it, and with accents composed (NFC)."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.strip()


def unwrapped(text: str) -> str:
    """
    >>> unwrapped("{np.int64(1), np.str_('a'), tensor(2.)}")
    "{1, 'a', 2.}"
    """
    return _WRAPPED.sub(lambda found: found[1] or found[2] or found[3], text)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def canonical_label(text: str) -> str:
    """Tidy text, with a decimal number in its shortest plain form. Nothing is rounded.

    >>> [canonical_label(text) for text in ("1.0", "+1", "2.50e-1", "-0.0", "01", " a ")]
    ['1', '1', '0.25', '0', '01', 'a']
    """
    text = tidy(text)
    if not is_number(text):
        return text
    # NumPy's savetxt writes 0.1 as 1.000000000000000056e-01.
    if _SAVETXT.fullmatch(text) and f"{float(text):.18e}" == text:
        text = repr(float(text))
    plain = format(Decimal(text.replace("−", "-")), "f")
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    return "0" if plain == "-0" else plain


def with_decimal_points(texts: Sequence[str]) -> list[str]:
    """The cells of a table of numbers, with points for commas if it plainly has decimal commas.

    >>> with_decimal_points(["0,5", "1,250"]), with_decimal_points(["2", "1,250"])
    (['0.5', '1.250'], ['2', '1,250'])
    """
    pointed = {text: text.replace(",", ".") for text in texts if "," in text}
    numbers = {text: number for text, number in pointed.items() if is_number(number)}
    unclear = set(filter(_THOUSANDS.fullmatch, texts))
    if numbers.keys() <= unclear or not unclear <= numbers.keys():
        return list(texts)
    return [numbers.get(text, text) for text in texts]
