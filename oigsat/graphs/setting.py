"""The setting: which graph is meant, and which of its optima.

It travels whole from a public function to the code that reads a field. A new field goes into
``Setting`` and into one of the keyword lists under it.
"""

import inspect
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, get_args

from oigsat.classes.core import HypothesisClass, shortlist
from oigsat.classes.load import Source, load
from oigsat.classes.readers.doubts import expecting, refuse
from oigsat.errors import InputError
from oigsat.graphs.loss import Costs, Loss, LossSource, label_text
from oigsat.support.run import EngineOptions

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Setting:
    agnostic: bool = False
    labels: Iterable[object] | None = None
    fractional: bool = False
    acyclic: bool = False
    list_size: int = 1
    undefined: str | None = None
    loss: Loss | None = None
    # How the class and the loss are read; it is no part of the question.
    as_written: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if self.fractional and self.acyclic:
            raise InputError("--fractional and --acyclic clash: one order makes no random choices")
        if self.labels is not None:
            object.__setattr__(self, "labels", tuple(self.labels))
        size: object = self.list_size
        if isinstance(size, bool) or not isinstance(size, Integral) or self.list_size < 1:
            raise InputError(f"--list-size takes a whole number, 1 or more, not {size!r}")
        object.__setattr__(self, "list_size", int(size))
        if self.undefined is not None:
            object.__setattr__(self, "undefined", label_text(self.undefined))
            if self.undefined in map(label_text, self.labels or ()):
                raise InputError(f"--labels holds {self.undefined!r}, which is --undefined")
        if self.loss is not None:
            self.refuse("--loss", "acyclic", "list_size", "undefined")
            object.__setattr__(self, "loss", Loss.of(self.loss, self.as_written))

    @classmethod
    def of(cls, options: Mapping[str, Any], **fixed: Any) -> Self:
        """From a function's keywords, or from a stored question. Other keys are passed over."""
        given = {each.name: options.get(each.name) for each in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value is not None} | fixed)

    def refuse(self, what: str, *names: str) -> None:
        """Refuse those of these fields that are in use, since ``what`` cannot honour them."""
        for name in names:
            if getattr(self, name) != getattr(Setting, name):
                raise InputError(f"--{name.replace('_', '-')} does not work with {what}")

    @property
    def extensions(self) -> dict[str, Any]:
        """Those of the list size, the mark and the loss that are in use, as they are stored."""
        used = {
            "list_size": self.list_size if self.list_size > 1 else None,
            "undefined": self.undefined,
            "loss": self.loss and self.loss.to_json(),
        }
        return {name: value for name, value in used.items() if value is not None}

    def load(self, source: Source) -> HypothesisClass:
        """The class over these labels. The undefined mark keeps a code among them."""
        with expecting(self.undefined):
            loaded, labels = load(source, as_written=self.as_written), self.labels
        if self.undefined is not None:
            alike = [label for label in loaded.labels if label_text(label) == self.undefined]
            if alike[1:]:
                raise InputError(f"--undefined cannot tell {shortlist(alike)} apart; rename one")
        if self.undefined in loaded.labels:
            labels = None if labels is None else (*labels, self.undefined)
        elif self.undefined is not None:
            _log.warning("--undefined %r marks no cell of this class", self.undefined)
        loaded = loaded.with_labels(labels)
        if loaded.labels == (self.undefined,):
            raise InputError("every cell of the class is undefined, so it has no labels")
        if self.loss is not None:
            # Only now are there labels to evaluate a function on.
            object.__setattr__(self, "loss", self.loss.tabulated(loaded.labels, self.as_written))
            self.loss.on(loaded.labels)
            if labels is None and not self.as_written:
                refuse(
                    f"the loss table has {label!r}, which the class lacks and which may change α; "
                    "give --labels with it or without it"
                    for label in self.loss.useful_beyond(loaded.labels, self.agnostic)
                )
        return loaded

    def mark(self, hypotheses: HypothesisClass) -> int | None:
        """The code of the cells that are undefined."""
        if self.undefined is None or self.undefined not in hypotheses.labels:
            return None
        return hypotheses.labels.index(self.undefined)

    def label_count(self, hypotheses: HypothesisClass) -> int:
        count = len(hypotheses.labels)
        return count if self.mark(hypotheses) is None else count - 1

    def costs(self, hypotheses: HypothesisClass) -> Costs | None:
        return None if self.loss is None else self.loss.on(hypotheses.labels)

    def ceiling(self, hypotheses: HypothesisClass, n: int) -> Fraction:
        """The α that every learner meets on n points."""
        costs = self.costs(hypotheses)
        return Fraction(n) if costs is None else costs.most(n)

    def to_json(self) -> dict[str, Any]:
        """As stored questions have it. The labels are stored with the class."""
        flags = ("agnostic", "fractional", "acyclic")
        return {name: bool(getattr(self, name)) for name in flags} | self.extensions

    @property
    def in_use(self) -> dict[str, Any]:
        """The same, without what is at its default."""
        return {name: value for name, value in self.to_json().items() if value is not False}

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}{self.extensions_text}"

    @property
    def extensions_text(self) -> str:
        text = f", lists of {self.list_size}" if self.list_size > 1 else ""
        if self.undefined is not None:
            text += f", {self.undefined!r} undefined"
        return text if self.loss is None else f"{text}, {self.loss}"


PLAIN = Setting()


class GraphOptions(TypedDict, total=False):
    agnostic: bool
    labels: Iterable[object] | None
    as_written: bool


class PartialOptions(GraphOptions, total=False):
    undefined: str | None


class ListOptions(PartialOptions, total=False):
    list_size: int


class LossOptions(ListOptions, total=False):
    loss: "LossSource | None"


class OptimumOptions(ListOptions, total=False):
    """All that flow and peeling answer."""

    fractional: bool
    acyclic: bool


class SettingOptions(OptimumOptions, LossOptions, total=False):
    """The whole setting."""


class ListAndEngineOptions(ListOptions, EngineOptions, total=False):
    """For a function that chooses the optimum itself."""


class LossAndEngineOptions(LossOptions, EngineOptions, total=False):
    """The same, with a loss."""


class SearchOptions(EngineOptions, total=False):
    """For a function that makes its own classes, and so has its own ``labels``."""

    agnostic: bool
    undefined: str | None
    list_size: int
    loss: "LossSource | None"


class LearnerOptions(LossAndEngineOptions, total=False):
    """For a function whose kind of learner says whether it follows an order."""

    fractional: bool


class Options(SettingOptions, EngineOptions, total=False):
    """The whole setting, and the engine."""


def takes_options(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Refuse a keyword that ``**options`` does not list, and show the setting's in ``help``."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    listed = get_args(rest.annotation)[0].__annotations__
    shown = inspect.signature(Setting).parameters.values()
    named += [each.replace(kind=each.KEYWORD_ONLY) for each in shown if each.name in listed]

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        if unknown := keywords.keys() - listed.keys() - {each.name for each in named}:
            raise TypeError(f"{function.__name__}() has no keyword argument {min(unknown)!r}")
        return function(*arguments, **keywords)

    vars(checked)["__signature__"] = signature.replace(parameters=[*named, rest])
    return checked
