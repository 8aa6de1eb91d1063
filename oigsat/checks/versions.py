"""What each version of the format may use."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .rules import OPTIONS
from .shapes import Invalid, Json, require

# What each version of the format added: types of evidence, kinds, and keys of a kind of question.
ADDED_IN = {
    2: "tree, packed, lotteries, extremal, hall.up_to, learner.fractional, sample.list_size, "
    "sample.undefined, sample.loss, hall.list_size, hall.undefined, hall.loss",
    3: "weighted-global, weighted-local, psi, clashes, learner.repeats, layers, sparse peeling, "
    "prefix, halves, ds, extremal.within, extremal.invariant, comparison",
    4: "risk, audit, learner.agnostic, learner.list_size, learner.undefined, learner.loss, "
    "proof.learner, proof.given, refutation, measure, extremal.clauses, extremal.sums, "
    "extremal.symmetry_breaking, proof.teachers, proof.rejected, later condition",
}
# Up to version 3 there were six quantities, and no factors or constants beside one.
EARLY_CONDITION = "({0})[<>=]+([0-9/]+|{0})".format("size|vc|natarajan|ds|alpha|acyclic")


def terms_of(part: Json) -> Iterator[str]:
    """What a part of a certificate uses, as ``ADDED_IN`` would name it."""
    if part.get("trees"):
        yield "tree"
    for key, value in part.items():
        yield f"{part.get('kind', part.get('type'))}.{key}"
        if key in ("type", "kind", "learner"):
            yield str(value)
        # These two hold the user's own words.
        if key in ("class", "loss"):
            continue
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from terms_of(item)
            elif key == "where" and not re.fullmatch(EARLY_CONDITION, str(item)):
                yield "later condition"
            elif key == "where" and str(item)[-1:].isalpha():
                yield "comparison"


@OPTIONS.add("earlier version")
def require_version(certificate: Json, stated: int) -> None:
    """A checker that was written for the stated version must be able to read all of it."""
    later = {term: v for v, terms in ADDED_IN.items() if v > stated for term in terms.split(", ")}
    try:
        used = set(terms_of(certificate)) if later else set()
    except RecursionError:
        raise Invalid("it is nested too deeply") from None
    for term, version in later.items():
        require(term not in used, f"it states version {stated}, but {term!r} came in {version}")
