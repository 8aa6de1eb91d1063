"""A user's text in LaTeX. What is spelt here needs no package, and works in every engine."""

import logging
import re
import unicodedata

from oigsat.support.escaping import visible

_TEXT = {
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
    "−": "$-$",
    # These Greek letters look like Latin ones, so TeX has no others.
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}
# Each sign, and then its command.
_MATH = """
    αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho
    σsigma τtau υupsilon φphi χchi ψpsi ωomega ϵepsilon ϑvartheta ϕphi ϖvarpi ϱvarrho ςvarsigma
    ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ℓell ℵaleph ∆Delta
    ≠neq ≤leq ≥geq ≈approx ≡equiv ∼sim ≃simeq ≅cong ≪ll ≫gg ≺prec ≻succ ⪯preceq ⪰succeq ∝propto
    ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∖setminus ∅emptyset ∞infty
    ∧wedge ∨vee ¬neg ∀forall ∃exists ⊥bot ⊤top ⊢vdash ⊨models ∣mid ∥parallel ⟨langle ⟩rangle
    ×times ÷div ±pm ∓mp ⋅cdot ∘circ ∙bullet ⋆star ∗ast ⊕oplus ⊖ominus ⊗otimes ⊙odot ⋯cdots
    ∑sum ∏prod ∫int √surd ∂partial ∇nabla ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil △triangle ⋄diamond
    →rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ↦mapsto
    ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit
"""
_SPELLINGS = {
    **_TEXT,
    **{word[0]: rf"\ensuremath{{\{word[1:]}}}" for word in _MATH.split()},
    "′": r"\ensuremath{'}",
    "″": r"\ensuremath{''}",
}
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}
_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}
# pdflatex reads these as they are, in its default font encoding.
_NATIVE = "ßæÆœŒøØłŁı¡¿§¶©®™°µ·½¼¾£¥€¢‰–—‘’“”…†‡•"


def _spelt(char: str) -> str:
    if char in _SPELLINGS:
        return _SPELLINGS[char]
    if command := _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0]):
        return f"{command}{{{for_latex(unicodedata.normalize('NFKC', char))}}}"
    return char


def for_latex(text: str) -> str:
    r"""
    >>> print(for_latex("a_b--α ≠ x₁ é"))
    a\_b-{}-\ensuremath{\alpha} \ensuremath{\neq} x\textsubscript{1} \'{e}
    """
    clusters: list[str] = []
    for char in visible(unicodedata.normalize("NFC", text)):
        if clusters and unicodedata.combining(char):
            clusters[-1] += char
        else:
            clusters.append(char)
    # Doubled, these would join into one other sign or one space.
    return re.sub(r"([-, ])(?=\1)", r"\1{}", "".join(map(_accented, clusters)))


def _accented(cluster: str) -> str:
    """A character with the marks that combine with it."""
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    is_spelt = _spelt(base).isascii() and all(mark in _ACCENTS for mark in marks)
    if not is_spelt:
        return "".join(map(_spelt, cluster))
    spelt = _spelt(base)
    for mark in marks:
        spelt = f"\\{_ACCENTS[mark]}{{{spelt}}}"
    return spelt


def with_engine_note(source: str) -> str:
    """If pdflatex would stop at some characters, a comment and a warning say what to use."""
    unspelt = sorted(char for char in set(source) if not char.isascii() and char not in _NATIVE)
    if not unspelt:
        return source
    note = (
        f"pdflatex cannot set {' '.join(unspelt[:8])}; "
        "use lualatex or xelatex, with fontspec and a font that has them"
    )
    logging.getLogger("oigsat").warning("%s", note)
    return f"% {note}\n{source}"
