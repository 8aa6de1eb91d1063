"""From an exported file back to its question, provided that the formula is still that question."""

import re
from collections.abc import Iterable
from typing import Any

from oigsat import checker
from oigsat.engine.formula_file import FORMAT, MARK, VERSION, FormulaFile
from oigsat.errors import LimitError
from oigsat.exchange.stored import stored_class, stored_question
from oigsat.model.formats import COMMENT_MARKS
from oigsat.support.compression import plain_text, read_content
from oigsat.support.files import PathLike
from oigsat.support.limits import limit
from oigsat.support.run import CARDINALITY_ENCODINGS, DEFAULT_CARDINALITY, FORMATS


def _description(content: bytes) -> dict[str, Any]:
    packed = b"".join(re.findall(rb"\n[c*\\] " + MARK.encode() + rb" (\S+)", content))
    checker.require(packed, "it lacks the comments that `oigsat export` writes")
    described = checker.parse(packed)
    ours = isinstance(described, dict) and described.get("format") == FORMAT
    checker.require(ours, "its comments do not describe an oigsat export")
    if checker.positive(described.get("version"), "the version") > VERSION:
        raise checker.Refused(f"the export's version is later than {VERSION}; upgrade oigsat")
    keys = "format version encoder form cardinality alpha question class"
    return checker.fields(described, "the description", keys)


def _exported(described: dict[str, Any]) -> FormulaFile:
    form, cardinality = described["form"], described["cardinality"]
    checker.require(form in FORMATS, "it is in no known format")
    known = CARDINALITY_ENCODINGS if form == "cnf" else (None,)
    checker.require(cardinality in known, "it names no known cardinality encoding")
    minimizes = described["alpha"] is None and form in ("lp", "mps")
    alpha = None if minimizes else checker.number(described["alpha"])
    checked = checker.Class(described["class"])
    about_every_class = isinstance(described["question"], dict) and "where" in described["question"]
    checker.require(not about_every_class or alpha == 0, "its question has no α")
    read = checker.EveryClass if about_every_class else checker.read_question
    with checker.Work(limit("max_certificate_size")):
        setting = read(checked, described["question"]).setting
    is_whole = alpha is None or setting.allows(alpha)
    checker.require(not setting.fractional and is_whole, "its question is fractional")
    hypotheses = stored_class(described["class"])
    question = stored_question(hypotheses, described["question"], described["encoder"])
    return FormulaFile(question, alpha, form, cardinality or DEFAULT_CARDINALITY)


def _spells(pieces: Iterable[bytes], content: bytes, position: int) -> bool:
    for piece in pieces:
        if not content.startswith(piece, position):
            return False
        position += len(piece)
    return position == len(content)


def _tidied(content: bytes) -> bytes:
    """Each line between two newlines, with no blank lines and no blanks at the end of one."""
    content = b"\n" + content.replace(b"\r", b"\n").rstrip() + b"\n"
    # The search is slow on a large formula, and few files need it.
    if any(blank + b"\n" in content for blank in (b" ", b"\t", b"\n")):
        content = re.sub(rb"(?<!\s)\s+\n", b"\n", content)
    return content


def read_exported(path: PathLike) -> FormulaFile:
    """Raises ``checker.Invalid`` unless the file is, apart from comments, as it was written."""
    content = _tidied(plain_text(read_content(path), path))
    try:
        exported = _exported(_description(content))
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    # These fields describe the formula and change nothing in it.
    content = re.sub(rb"\A(\n\* #variable= .*) #equal= \d+ intsize= \d+(?=\n)", rb"\1", content)
    # OPB's first line looks like a comment and is not one.
    comment = rf"\n{re.escape(COMMENT_MARKS[exported.form])}(?! #variable=).*"
    checker.require(
        _spells(exported.formula.text(()), re.sub(comment.encode(), b"", content), 1),
        "its formula is not the one that its comments describe, so it was edited or cut short",
    )
    return exported
