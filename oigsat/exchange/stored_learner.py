"""From a certificate back to the learner that it vouches for."""

import logging
from dataclasses import replace

from oigsat import checker
from oigsat.errors import InputError, LimitError
from oigsat.exchange.stored import stored_class
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kinds import KINDS, kind_named
from oigsat.questions.synthesis.learner import SynthesizedLearner, learner_of
from oigsat.questions.synthesis.psi import stored_rule
from oigsat.support.files import PathLike, file_behind, read_bytes
from oigsat.support.limits import limit

_log = logging.getLogger("oigsat")


def learner_from_certificate(path: PathLike, kind: str | None = None) -> SynthesizedLearner:
    """The learner that ``synthesize --certificate`` stored, after replaying it.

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
    kinds = dict.fromkeys(statement["question"]["learner"] for statement in statements)
    if len(kinds) > 1:
        raise InputError(f"{path} has several kinds of learner; name one of {', '.join(kinds)}")
    rules: dict[int, Rule] = {}
    for statement in statements:
        question = statement["question"]
        own = KINDS[question["learner"]]
        # Where the learner is the lower bound, any other learner keeps the upper bound too.
        if "upper" in statement or own.stored_side in statement:
            sizes = [question["n"], *(size for size, _ in question["given"])]
            rules |= dict.fromkeys(sizes, stored_rule(own, statement.get(own.stored_side) or {}))
    if not rules:
        raise InputError(f"{path} holds no {kind or 'synthesized'} learner")
    if len(set(rules.values())) > 1 and any(each["question"]["given"] for each in statements):
        _log.warning("%s has no one learner for all its sizes, so this one is size-based", path)
    repeats = any(statement["question"].get("repeats") for statement in statements)
    hypotheses = replace(stored_class(document["class"]), _origin=file_behind(path))
    return learner_of(hypotheses, rules, repeats)
