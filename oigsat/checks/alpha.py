"""The claims that bound a least alpha from below and from above."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from .graphs import Class
from .rules import CLAIMS, QUESTIONS
from .shapes import Json, fields, number, require, shown

# A number, and what the verdict must add about it.
Bound = tuple[Fraction, str]
# For each claim about alpha: the evidence that it takes, and how it reads.
ALPHA_CLAIMS = {
    "optimal": ("lower upper", "is exactly {}"),
    "holds": ("upper", "is at most {}"),
    "fails": ("lower", "is more than {}"),
    "at least": ("lower", "is at least {} (a lower bound only)"),
}


@CLAIMS.add("optimal, holds, fails, at least")
def about_alpha(hypotheses: Class, statement: Json) -> str:
    sides, wording = ALPHA_CLAIMS[statement["claim"]]
    fields(statement, "a statement", f"question claim alpha {sides}")
    question, alpha = read_question(hypotheses, statement["question"]), number(statement["alpha"])
    require(question.setting.allows(alpha), "alpha must be a whole number here")
    above = below = ""
    if "upper" in statement:
        upper, above = question.upper(statement["upper"])
        require(upper <= alpha, f"the learner needs alpha = {shown(upper)}, more than {alpha}")
    if "lower" in statement:
        lower, below = (0, "") if statement["lower"] is None else question.lower(statement["lower"])
        # By definition alpha is never negative.
        enough = lower > alpha if statement["claim"] == "fails" else max(lower, 0) >= alpha
        require(enough, f"the witness shows only that alpha is at least {shown(max(lower, 0))}")
    return f"{question.subject} {wording.format(alpha)}{above}{below}"


def read_question(hypotheses: Class, question: Any) -> Any:
    """It has a ``setting``, a ``subject`` in words, and ``lower`` and ``upper`` for evidence."""
    kind = question.get("kind") if isinstance(question, dict) else None
    is_constrained = kind == "sample" and question.keys() & {"require", "forbid"}
    return QUESTIONS.find("require" if is_constrained else kind)(hypotheses, question)
