"""The frame of a certificate, and the command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .graphs import Class
from .rules import CLAIMS, OPTIONS
from .shapes import Invalid, Refused, fields, listed, parse, positive, require
from .work import FORMAT, MAX_CELLS, VERSION, WORK, Budget


def class_of(certificate: Any) -> Class:
    ours = isinstance(certificate, dict) and certificate.get("format") == FORMAT
    require(ours, "this is not an oigsat certificate")
    WORK.get().version = positive(certificate.get("version"), "the version")
    if certificate["version"] > VERSION:
        raise Refused(f"the certificate's format is later than version {VERSION}; upgrade oigsat")
    fields(certificate, "the certificate", "format version class statements", "writer trees")
    hypotheses = Class(certificate["class"])
    require(listed(certificate["statements"], "statements"), "the certificate states nothing")
    for tree in listed(certificate.get("trees", []), "trees"):
        hypotheses.trees.append(OPTIONS.find("trees")(hypotheses, tree))
    return hypotheses


def sentence(hypotheses: Class, statement: Any) -> str:
    claim = statement.get("claim") if isinstance(statement, dict) else None
    return str(CLAIMS.find(claim)(hypotheses, statement))


def proved(certificate: Any) -> list[str]:
    hypotheses = class_of(certificate)
    return [str(hypotheses), *(sentence(hypotheses, each) for each in certificate["statements"])]


def main(verify: Callable[[Any], list[str]] = proved) -> int:
    parser = argparse.ArgumentParser(description="Check a certificate of oigsat.")
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--max-certificate-size", type=int, default=MAX_CELLS, metavar="CELLS")
    parser.add_argument("--plain", action="store_true", help="use no quicker twin of a definition")
    given = parser.parse_args()
    WORK.set(Budget(given.max_certificate_size, given.plain))
    try:
        print("verified:", *verify(parse(given.certificate.read_bytes())), sep="\n  ")
    except Invalid as error:
        print(f"invalid: {error}")
        return 1
    except (Refused, OSError, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    return 0
