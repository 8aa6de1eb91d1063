"""From a certificate back to the learner that it vouches for."""

import logging
from dataclasses import replace
from typing import Any

from oigsat import checker
from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError, LimitError
from oigsat.exchange.stored import stored_class, stored_setting
from oigsat.problem.kinds import KINDS, kind_named
from oigsat.problem.layout import Layout
from oigsat.problem.psi import Psi
from oigsat.problem.rules import Lotteries, Preferences, Rule
from oigsat.problem.scoring import Scoring
from oigsat.questions.risk.learner import Lottery, RiskLearner
from oigsat.questions.synthesis.learner import SynthesizedLearner, learner_of
from oigsat.support.files import PathLike, file_behind, read_bytes
from oigsat.support.limits import limit

StoredLearner = SynthesizedLearner | RiskLearner

_log = logging.getLogger("oigsat")


def _stored_rule(layout: Layout, evidence: dict[str, Any]) -> Rule:
    """Evidence that is no learner gives the rule that has no preferences."""
    entries = {tuple(key): rest for key, *rest in evidence.get("table", ())}
    table = {key: rest[0] for key, rest in entries.items()}
    if evidence.get("type") == "psi":
        return Psi(layout, table, denominator=evidence["denominator"])
    if evidence.get("type") != "lotteries":
        return Preferences(layout, table)
    lots = {
        key: ([each if isinstance(each, list) else [each] for each in drawn], shares)
        for key, (drawn, shares) in entries.items()
    }
    return Lotteries(layout, {}, lots=lots, unit=evidence["denominator"])


def _best_for_risk(
    path: PathLike, hypotheses: HypothesisClass, statements: list[dict[str, Any]]
) -> StoredLearner:
    """From statements about one kind of learner."""
    questions = [statement["question"] for statement in statements]
    if len({repr(each | {"m": 0}) for each in questions}) > 1:
        raise InputError(f"{path} has such learners for several questions")
    kind, scoring = (
        KINDS[questions[0]["learner"]],
        Scoring(hypotheses, stored_setting(questions[0])),
    )
    uppers = {each["question"]["m"]: each["upper"] for each in statements if "upper" in each}
    # A subdivision holds its learner.
    stored = {m: upper.get("learner", upper) for m, upper in uppers.items()}
    if kind.adversarial or not stored:
        raise InputError(f"{path} holds no {kind.name} learner")
    if kind.layout.ranks:
        rules = {m + 1: _stored_rule(kind.layout, each) for m, each in stored.items()}
        return learner_of(scoring, kind, rules, repeats=True)
    lotteries = {m: Lottery.restored(scoring, each) for m, each in stored.items()}
    return RiskLearner(scoring, kind.name, lotteries)


def learner_from_certificate(path: PathLike, kind: str | None = None) -> StoredLearner:
    """The learner that ``synthesize`` or ``risk`` stored in a certificate, after replaying it.

    ``kind`` chooses among several.
    """
    wanted = list(KINDS) if kind is None else [kind_named(kind).name]
    try:
        document = checker.parse(read_bytes(path))
        # A DRAT proof is about other learners, so it is no reason to refuse this one.
        checker.check(document, limit("max_certificate_size"), lambda _question, _proof: None)
    except checker.Refused as refusal:
        raise LimitError(str(refusal)) from None
    except checker.Invalid as complaint:
        raise InputError(f"{path} is not a valid certificate: {complaint}") from None
    statements = [s for s in document["statements"] if s["question"].get("learner") in wanted]
    # The worst ERM of a risk knows the task, so it is no learner.
    statements = [s for s in statements if s.get("upper", {}).get("type") != "replay"]
    kinds = dict.fromkeys(statement["question"]["learner"] for statement in statements)
    if len(kinds) > 1:
        raise InputError(f"{path} has several kinds of learner; name one of {', '.join(kinds)}")
    hypotheses = replace(stored_class(document["class"]), _origin=file_behind(path))
    if any(statement["claim"] == "risk" for statement in statements):
        return _best_for_risk(path, hypotheses, statements)
    rules: dict[int, Rule] = {}
    for statement in statements:
        question = statement["question"]
        own = KINDS[question["learner"]]
        # Where the learner is the lower bound, any other learner keeps the upper bound too.
        side = "lower" if own.adversarial else "upper"
        if "upper" in statement or side in statement:
            sizes = [question["n"], *(size for size, _ in question["given"])]
            rules |= dict.fromkeys(sizes, _stored_rule(own.layout, statement.get(side) or {}))
    if not rules:
        raise InputError(f"{path} holds no {kind or 'synthesized'} learner")
    if len(set(rules.values())) > 1 and any(each["question"]["given"] for each in statements):
        _log.warning("%s has no one learner for all its sizes, so this one is size-based", path)
    question = statements[-1]["question"]
    if len({repr(each["question"] | {"n": 0, "given": 0}) for each in statements}) > 1:
        raise InputError(f"{path} has such learners for several settings")
    return learner_of(
        Scoring(hypotheses, stored_setting(question)), own, rules, question.get("repeats", False)
    )
