"""Every sample of a size. docs/hall-bounds.md has the proofs at length."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from .alpha import Bound
from .graphs import EXTENSIONS, FLAGS, Class, Setting
from .rules import QUESTIONS, Rules
from .sample import OneSample
from .shapes import Json, boolean, chosen, fields, positive, require, type_of
from .work import spend

FILLER = "the reduction of repeated points to one filler"


@QUESTIONS.add("hall")
class EverySample:
    """The Hall complexity: the most, over all samples of size n or up to n, of the least alpha."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        fields(question, "the question", f"kind {FLAGS} n distinct", f"{EXTENSIONS} up_to")
        self.hypotheses, self.setting = hypotheses, Setting.of(hypotheses, question)
        self.shared = {k: v for k, v in question.items() if k not in ("n", "distinct", "up_to")}
        self.n = positive(question["n"], "n")
        self.distinct = boolean(question["distinct"], "distinct")
        require(not self.distinct or self.n <= len(hypotheses.points), "n exceeds the points")
        self.up_to = boolean(question.get("up_to", False), "up_to")
        require(not (self.up_to and self.setting.agnostic), "up_to is for the realizable setting")
        spend(self.n)
        over = "distinct points" if self.distinct else "samples with repeats"
        self.subject = f"the Hall complexity ({self.setting}, over {over}) at n = {self.n}"
        if self.up_to:
            sizes = f"n <= {self.n}" if self.n < len(hypotheses.points) else "all n"
            self.subject = f"the largest Hall complexity ({self.setting}, over {over}) for {sizes}"

    def lower(self, evidence: Any) -> Bound:
        require(type_of(evidence) == "worst sample", "that type of witness proves nothing here")
        fields(evidence, "the worst sample", "type sample evidence")
        sample = self.hypotheses.sample(evidence["sample"])
        fits = len(sample) == self.n or (self.up_to and len(sample) < self.n)
        require(fits, "the worst sample does not have n points")
        repeats = len(set(sample)) < len(sample)
        require(not (self.distinct and repeats), "the worst sample repeats a point")
        worst = OneSample(self.hypotheses, self.shared | {"kind": "sample", "sample": sample})
        witness = evidence["evidence"]
        return (Fraction(0), "") if witness is None else worst.lower(witness)

    def upper(self, evidence: Any) -> Bound:
        value, theorems = COVERS.apply(self, evidence)
        if not self.distinct and not self.setting.agnostic:
            theorems.append(FILLER)
        return value, f"; the upper bound relies on {' and '.join(theorems)}" if theorems else ""


# Evidence that bounds all samples. It yields that bound, and the theorems that it relies on.
COVERS = Rules("evidence")


@COVERS.add("tree")
def by_tree(question: EverySample, index: Any) -> tuple[Fraction, list[str]]:
    """Realizable, no sample has more points that occur just once than the tree has points."""
    tree, n = chosen(index, "index", question.hypotheses.trees), question.n
    kind = "up to" if question.up_to else "distinct" if question.distinct else "repeats"
    if tree.kind == "up to":
        covers = min(n, len(tree.copies)) <= tree.n
    else:
        beyond = tree.has_fillers and min(n, tree.n) > len(tree.copies)
        covers = kind == tree.kind and (n == tree.n or beyond)
    require(covers and tree.setting == question.setting, "the tree is about other samples")
    return tree.alpha, list(tree.theorems)
