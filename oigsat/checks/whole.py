"""Certificates of every version, also with DRAT proofs, and the check as oigsat calls it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .command import class_of, main, sentence
from .drat import PROOF_CHECKER, NeedsProofChecker, ProofChecker
from .rules import IS_EXCERPT, OPTIONS
from .trees import SHARE
from .work import MAX_CELLS, WORK, Budget


def proved_in_whole(certificate: Any) -> list[str]:
    """A statement that needs a proof checker does not keep the others from being checked."""
    hypotheses, sentences, undecided = class_of(certificate), [], None
    if not IS_EXCERPT:
        OPTIONS.find("earlier version")(certificate, certificate["version"])
    statements = certificate["statements"]
    for statement in statements:
        try:
            sentences.append(sentence(hypotheses, statement))
        except NeedsProofChecker as error:
            undecided = error
            if statement["claim"] == "optimal":
                half = {key: statement[key] for key in ("question", "alpha", "upper")}
                sentences.append(sentence(hypotheses, half | {"claim": "holds"}))
    # Where no class exists, the certificate's own only names the points and labels.
    if sentences and any(s["claim"] != "none" or "within" in s["question"] for s in statements):
        sentences.insert(0, str(hypotheses))
    if undecided:
        undecided.verified = tuple(sentences)
        raise undecided
    return sentences


def main_in_whole() -> int:
    """The exit status is 3 if the evidence includes a DRAT proof."""
    try:
        return main(proved_in_whole)
    except NeedsProofChecker as error:
        print(f"not decided: {error}")
        if error.verified:
            print("verified without it:", *error.verified, sep="\n  ")
        return 3


class Work(Budget):
    """A budget for the block of a ``with``."""

    def __enter__(self) -> None:
        self.token = WORK.set(self)

    def __exit__(self, *_: object) -> None:
        WORK.reset(self.token)


def check(
    certificate: Any,
    max_cells: int = MAX_CELLS,
    check_proof: ProofChecker | None = None,
    watch: Callable[[int], object] = lambda spent: None,
    plain: bool = False,
    share: tuple[int, int] = (0, 1),
) -> list[str]:
    """What the certificate proves, a sentence for each statement; otherwise an exception.

    ``watch`` is told the cells so far, and may raise to stop the check. With a ``share`` (i, k) it
    checks only that part of the leaves of trees, and so has no sentence to give.
    """
    token, share_token = PROOF_CHECKER.set(check_proof), SHARE.set(share)
    try:
        with Work(max_cells, plain, watch):
            sentences = proved_in_whole(certificate)
        return sentences if share == (0, 1) else []
    finally:
        PROOF_CHECKER.reset(token)
        SHARE.reset(share_token)
