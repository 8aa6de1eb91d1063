"""The kinds of restricted learner, by name. A new one is a module here, and an entry below."""

from oigsat.errors import InputError
from oigsat.questions.synthesis.kind import Kind
from oigsat.questions.synthesis.kinds.ordered import Global, Local
from oigsat.questions.synthesis.kinds.picking import Erm, Proper
from oigsat.questions.synthesis.kinds.uncoupled import Acyclic, Optimal, WorstErm
from oigsat.questions.synthesis.kinds.weighted import WeightedGlobal, WeightedLocal

_ALL: tuple[Kind, ...] = (Optimal(), Proper(), Erm(), Global(), Local(), Acyclic(), WorstErm())
_ALL += (WeightedGlobal(), WeightedLocal())
KINDS: dict[str, Kind] = {kind.name: kind for kind in _ALL}


def kind_named(name: object) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"unknown kind of learner {name!r}; use {', '.join(KINDS)}")
    return KINDS[name]


def never_worse(kind: Kind, other: Kind) -> bool:
    """Whether the hierarchy says that ``kind`` has at most the α of ``other`` on every class."""
    above = (k for k in KINDS.values() if k.name in kind.at_most or kind.name in k.at_least)
    return kind is other or any(never_worse(each, other) for each in above)
