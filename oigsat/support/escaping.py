"""A user's text, written so that no terminal, spreadsheet or TeX takes it for a command."""

import re
import unicodedata

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Persian words and some emoji are spelt with these.
_JOINERS = "\u200c\u200d"
# Only what LaTeX's kernel has, in the default font encoding too.
_LATEX = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    # At the start of a row, these would be read as part of the line break before them.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\symbol{34}}",
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)),
    "×": "times",
    "≤": "leq",
    "≥": "geq",
    "∅": "emptyset",
    "∞": "infty",
    "⋆": "star",
    "⊥": "bot",
    "⊤": "top",
    "∗": "ast",
}
_TO_LATEX = str.maketrans(
    _LATEX | {sign: rf"\ensuremath{{\{name}}}" for sign, name in _MATH.items()} | {"−": "$-$"}
)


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


def for_latex(text: str) -> str:
    r"""
    >>> print(for_latex("a_b--α"))
    a\_b-{}-\ensuremath{\alpha}
    """
    escaped = visible(unicodedata.normalize("NFC", text)).translate(_TO_LATEX)
    # Doubled, these would join into one other sign or one space.
    return re.sub(r"([-, ])(?=\1)", r"\1{}", escaped)
