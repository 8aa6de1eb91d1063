"""The setting: which graph is meant, and which of its optima.

It travels whole from a public function to the code that reads a field. A new field goes into
``Setting`` and into one of the keyword lists under it.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, get_args

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.errors import InputError
from oigsat.support.run import EngineOptions

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Setting:
    agnostic: bool = False
    labels: Iterable[object] | None = None
    fractional: bool = False
    acyclic: bool = False

    def __post_init__(self) -> None:
        if self.fractional and self.acyclic:
            raise InputError("--fractional and --acyclic clash: one order makes no random choices")
        if self.labels is not None:
            object.__setattr__(self, "labels", tuple(self.labels))

    @classmethod
    def of(cls, options: Mapping[str, Any], **fixed: Any) -> Self:
        """From a function's keywords, or from a stored question. Other keys are passed over."""
        given = {each.name: options[each.name] for each in fields(cls) if each.name in options}
        return cls(**given | fixed)

    def load(self, source: Source) -> HypothesisClass:
        return load(source).with_labels(self.labels)

    def to_json(self) -> dict[str, Any]:
        """As stored questions have it. The labels are stored with the class."""
        return {name: bool(value) for name, value in vars(self).items() if name != "labels"}

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}"


PLAIN = Setting()


class GraphOptions(TypedDict, total=False):
    agnostic: bool
    labels: Iterable[object] | None


class SettingOptions(GraphOptions, total=False):
    fractional: bool
    acyclic: bool


class GraphAndEngineOptions(GraphOptions, EngineOptions, total=False):
    """For a function that chooses the optimum itself."""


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
