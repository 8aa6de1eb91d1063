"""A user's text, written so that no terminal or spreadsheet takes it for a command."""

import re

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Persian words and some emoji are spelt with these.
_JOINERS = "\u200c\u200d"


def visible(text: str) -> str:
    r"""Control and other unprintable characters spelt out.

    >>> print(visible("é\x1b[0m\n"))
    é\x1b[0m\n
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else repr(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    """The columns that printable text takes in a fixed-width font."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def for_spreadsheet(text: str) -> str:
    """An apostrophe before what would run as a formula.

    >>> [for_spreadsheet(text) for text in ("=1+1", "-1", "+")]
    ["'=1+1", '-1', '+']
    """
    text = "\n".join(map(visible, text.split("\n")))
    if re.match(r"\s*(=|[-+@]\s*\S)", text) and not _NUMBER.fullmatch(text):
        return f"'{text}"
    return text
