"""The tables through which each part offers its claims, questions and evidence."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from .shapes import Refused, fields, require, type_of

Function = TypeVar("Function", bound=Callable[..., Any])
# True in a checker that was written for one certificate, and has only the parts that it needs.
IS_EXCERPT = False


class Rules:
    """Functions by the word that calls for them in a certificate, each under a precondition."""

    def __init__(self, what: str, complaint: str = "that type of {} proves nothing here") -> None:
        self.what, self.complaint, self.rules = what, complaint, dict[str, list[Any]]()

    def add(self, words: str, when: Any = lambda _: True) -> Callable[[Function], Function]:
        def enter(rule: Function) -> Function:
            for word in words.split(", "):
                self.rules.setdefault(word, []).append((when, rule))
            return rule

        return enter

    def find(self, word: Any, subject: Any = None) -> Any:
        rules = [rule for when, rule in self.rules.get(str(word), ()) if when(subject)]
        if IS_EXCERPT and not rules:
            raise Refused(f"this checker has no part for the {self.what} {word!a:.50} here")
        require(len(rules) == 1, self.complaint.format(self.what))
        return rules[0]

    def apply(self, subject: Any, evidence: Any) -> Any:
        """The keys of evidence are its rule's parameters. A rule with ``**`` passes them all on."""
        rule = self.find(type_of(evidence), subject)
        if rule.__code__.co_flags & inspect.CO_VARKEYWORDS:
            return rule(subject, **evidence)
        keys = rule.__code__.co_varnames[1 : rule.__code__.co_argcount]
        fields(evidence, f"the {self.what}", " ".join(("type", *keys)))
        return rule(subject, *(evidence[key] for key in keys))


CLAIMS = Rules("claim", "a statement has no known claim")
QUESTIONS = Rules("question", "the question is of no known kind")
# Optional keys, of a question or of the certificate, that have mathematics of their own.
OPTIONS = Rules("key")
