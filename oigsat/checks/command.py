"""The frame of a certificate, and the command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .graphs import Class
from .rules import CLAIMS, IS_EXCERPT, OPTIONS
from .shapes import Invalid, Refused, fields, listed, parse, positive, require
from .work import FORMAT, MAX_CELLS, VERSION, NeedsProofChecker, ProofChecker, Work


def check(
    certificate: Any,
    max_cells: int = MAX_CELLS,
    check_proof: ProofChecker | None = None,
    watch: Callable[[int], object] | None = None,
    plain: bool = False,
) -> list[str]:
    """What the certificate proves, a sentence for each statement; otherwise an exception."""
    ours = isinstance(certificate, dict) and certificate.get("format") == FORMAT
    require(ours, "this is not an oigsat certificate")
    version = positive(certificate.get("version"), "the version")
    if version > VERSION:
        raise Refused(f"the certificate's format is later than version {VERSION}; upgrade oigsat")
    fields(certificate, "the certificate", "format version class statements", "writer trees")
    if not IS_EXCERPT:
        OPTIONS.find("earlier version")(certificate, version)
    hypotheses, sentences, undecided = Class(certificate["class"]), [], None
    statements = listed(certificate["statements"], "statements")
    require(statements, "the certificate states nothing")
    with Work(max_cells, check_proof, watch, plain, version):
        trees = listed(certificate.get("trees", []), "trees")
        hypotheses.trees = [OPTIONS.find("trees")(hypotheses, tree) for tree in trees]
        for statement in statements:
            claim = statement.get("claim") if isinstance(statement, dict) else None
            try:
                sentences.append(CLAIMS.find(claim)(hypotheses, statement))
            except NeedsProofChecker as error:
                undecided = error
                if claim == "optimal":
                    half = {key: statement[key] for key in ("question", "alpha", "upper")}
                    sentences.append(CLAIMS.find("holds")(hypotheses, half | {"claim": "holds"}))
    # Where no class exists, the certificate's own only names the points and labels.
    if sentences and any(s["claim"] != "none" or "within" in s["question"] for s in statements):
        counts = len(set(hypotheses.rows)), len(hypotheses.points), len(hypotheses.labels)
        sentences.insert(0, "the class has {} hypotheses, {} points, {} labels".format(*counts))
    if undecided:
        undecided.verified = tuple(sentences)
        raise undecided
    return sentences


def main() -> int:
    parser = argparse.ArgumentParser(description="Check a certificate of oigsat.")
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--max-certificate-size", type=int, default=MAX_CELLS, metavar="CELLS")
    parser.add_argument("--plain", action="store_true", help="use no quicker twin of a definition")
    given = parser.parse_args()
    try:
        certificate = parse(given.certificate.read_bytes())
        sentences = check(certificate, given.max_certificate_size, plain=given.plain)
    except Invalid as error:
        print(f"invalid: {error}")
        return 1
    except (Refused, OSError, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    except NeedsProofChecker as error:
        print(f"not decided: {error}")
        if error.verified:
            print("verified without it:", *error.verified, sep="\n  ")
        return 3
    print("verified:", *sentences, sep="\n  ")
    return 0
