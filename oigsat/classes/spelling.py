"""When two pieces of text are the same name or the same label."""

import re
import unicodedata
from decimal import Decimal

# A leading zero marks a word such as 01, which is not the number 1.
_NUMBER = re.compile(r"[-+−]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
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
    plain = format(Decimal(text.replace("−", "-")), "f")
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    return "0" if plain == "-0" else plain
